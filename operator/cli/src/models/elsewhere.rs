//! The models that Ollama and LM Studio have already downloaded. They are read where they lie.

use std::env;
use std::fs;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::Located;

/// Every such model, named `ollama:NAME:TAG` or `lmstudio:FILE`.
pub(crate) fn installed_elsewhere() -> Vec<Located> {
    let home = env::home_dir().unwrap_or_else(|| "/".into());
    let services = ["/usr/share/ollama/.ollama/models", "/var/lib/ollama/models", "/var/lib/ollama"].map(PathBuf::from);
    let stores = env::var_os("OLLAMA_MODELS").map(PathBuf::from).into_iter().chain([home.join(".ollama/models")]);
    let mut models: Vec<Located> = stores.chain(services).flat_map(|store| ollama(&store)).collect();
    models
        .extend([".lmstudio/models", ".cache/lm-studio/models"].iter().flat_map(|store| lm_studio(&home.join(store))));
    models.sort_by(|a, b| a.name.cmp(&b.name));
    models.dedup_by(|a, b| a.name == b.name);
    models
}

/// Those of `models` that `name` could mean. The program's prefix and Ollama's `:latest` may be left off.
pub(super) fn matching(name: &str, mut models: Vec<Located>) -> Vec<Located> {
    models.retain(|model| {
        let short = model.name.split_once(':').map_or("", |(_, short)| short);
        let mut spellings = [&*model.name, short].into_iter().flat_map(|full| [full, full.trim_end_matches(":latest")]);
        spellings.any(|spelling| spelling.eq_ignore_ascii_case(name))
    });
    models
}

#[derive(Deserialize)]
struct Manifest {
    layers: Vec<Layer>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Layer {
    media_type: String,
    digest: String,
}

/// A manifest lies at `manifests/REGISTRY/OWNER/NAME/TAG`, and names a GGUF file among the blobs.
fn ollama(store: &Path) -> Vec<Located> {
    let manifests = store.join("manifests");
    let model = |manifest: PathBuf| {
        let Manifest { layers } = serde_json::from_slice(&fs::read(&manifest).ok()?).ok()?;
        let weights = layers.into_iter().find(|layer| layer.media_type == "application/vnd.ollama.image.model")?;
        let (name, tag) = manifest.strip_prefix(&manifests).ok()?.to_str()?.rsplit_once('/')?;
        let name = name.trim_start_matches("registry.ollama.ai/").trim_start_matches("library/");
        let path = store.join("blobs").join(weights.digest.replace([':', '/'], "-"));
        path.is_file().then(|| Located { name: format!("ollama:{name}:{tag}"), path })
    };
    entries_at(&manifests, 4).into_iter().filter_map(model).collect()
}

/// A model lies at `PUBLISHER/REPOSITORY/FILE.gguf`, perhaps beside a projector for images.
fn lm_studio(store: &Path) -> Vec<Located> {
    let model = |path: PathBuf| {
        let stem = path.file_name()?.to_str()?.strip_suffix(".gguf").filter(|stem| !stem.contains("mmproj"))?;
        Some(Located { name: format!("lmstudio:{stem}"), path })
    };
    entries_at(store, 3).into_iter().filter_map(model).collect()
}

/// What lies exactly `depth` levels under `root`. A folder that cannot be read holds nothing.
fn entries_at(root: &Path, depth: usize) -> Vec<PathBuf> {
    (0..depth).fold(vec![root.to_owned()], |folders, _| {
        folders.iter().flat_map(fs::read_dir).flatten().flatten().map(|entry| entry.path()).collect()
    })
}
