//! Taking changes back. All is checked before anything is touched, and each file is replaced in one step.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::{fs, io};

use super::{Change, Snapshots, State};
use crate::error::{At, Refusal, Result};
use crate::text::MAX_TEXT_BYTES;
use crate::tree::{Kind, Node, Tree};
use crate::workspace::{PARTIAL, Workspace};

/// What reverting some changes would come to.
#[derive(Default)]
pub(crate) struct Review {
    /// What can be reverted, in tree order.
    pub(crate) due: Vec<Change>,
    /// What somebody has changed since.
    pub(crate) later: Vec<PathBuf>,
    /// What no snapshot holds.
    pub(crate) lost: Vec<PathBuf>,
}

/// Folders that were opened to their owner, and get their modes back when this is dropped.
pub(crate) struct Unlocked<'a> {
    workspace: &'a Workspace,
    modes: BTreeMap<PathBuf, u32>,
}

impl Snapshots {
    pub(crate) fn review(&self, workspace: &Workspace, tree: &Tree, changes: Vec<Change>) -> Result<Review> {
        let _unlocked = Unlocked::around(workspace, changes.iter().map(|change| change.path.as_path()));
        let (mut review, mut due) = (Review::default(), BTreeMap::<PathBuf, Change>::new());
        for change in changes {
            let node = tree.get(&change.path);
            let read = node.and_then(|node| State::read(workspace, node, self.limits.file.max(MAX_TEXT_BYTES as u64)));
            let now = [node.map(State::unread), read.map(|read| read.0)];
            let is_now = |state: &State| now.iter().flatten().any(|now| now.same_as(state));
            if change.before.as_ref().map_or(node.is_none(), is_now) {
                continue;
            }
            // Nothing is overwritten where there is nothing, or only a folder's mode.
            let is_folder = |state: &State| state.kind.is_folder();
            let untouched = node.is_none_or(|node| {
                change.after.as_ref().is_some_and(is_now)
                    || node.kind.is_folder() && change.before.iter().chain(&change.after).any(is_folder)
            });
            let in_the_way = |above: &Path| tree.get(above).is_some_and(|node| !node.kind.is_folder());
            if !untouched || change.path.ancestors().skip(1).any(|above| in_the_way(above) && !due.contains_key(above))
            {
                review.later.push(change.path);
            } else if let Some(before) = &change.before
                && before.kind != Kind::Folder
                && self.content(before)?.is_none()
            {
                review.lost.push(change.path);
            } else {
                due.insert(change.path.clone(), change);
            }
        }
        // A file that the step made may be the lost one under a new name.
        due.retain(|_, change| review.lost.is_empty() || change.before.is_some());
        review.empty_folders(tree, &mut due);
        review.due = due.into_values().collect();
        Ok(review)
    }

    /// Gives each path its state from `before`, whatever is there now. One failure does not stop the others.
    pub(crate) fn revert(&self, workspace: &Workspace, changes: &[Change]) -> Result<()> {
        let mut unlocked = Unlocked::around(workspace, changes.iter().map(|change| change.path.as_path()));
        let mut outcome = Ok(());
        for change in changes.iter().rev() {
            outcome = outcome.and(make_way(workspace, change).at(&change.path));
        }
        for change in changes {
            let Some(before) = &change.before else { continue };
            outcome = outcome.and(self.restore(workspace, &change.path, before));
            if before.kind == Kind::Folder {
                unlocked.modes.insert(change.path.clone(), before.mode);
            }
        }
        outcome
    }

    fn restore(&self, workspace: &Workspace, path: &Path, state: &State) -> Result<()> {
        if state.kind == Kind::Folder {
            return workspace.make_folders(path).at(path);
        }
        let bytes = self.content(state)?.ok_or_else(|| Refusal::SnapshotLost(vec![path.into()]))?;
        workspace.make_folders(path.parent().unwrap_or(path)).at(path)?;
        match state.kind {
            Kind::Link => workspace.put_link(path, &bytes).at(path),
            _ => workspace.put(path, &bytes, state.mode).at(path),
        }
    }
}

impl Review {
    /// A folder that is to go takes its build products with it, and stays if it holds anything else.
    fn empty_folders(&mut self, tree: &Tree, due: &mut BTreeMap<PathBuf, Change>) {
        let goes = |change: &&Change| change.before.is_none_or(|before| before.kind != Kind::Folder);
        let going: Vec<_> = due.values().filter(goes).filter_map(|change| tree.position(&change.path)).collect();
        let mut covered_until = 0;
        for index in going {
            if index < covered_until {
                continue;
            }
            covered_until = index + 1 + tree.nodes[index].descendants;
            let others: Vec<&Node> =
                tree.nodes[index + 1..covered_until].iter().filter(|node| !due.contains_key(&node.path)).collect();
            let (products, later): (Vec<_>, Vec<_>) =
                others.into_iter().partition(|node| node.built || node.path.ends_with(PARTIAL));
            for node in &later {
                for above in node.path.ancestors().take_while(|above| above.starts_with(&tree.nodes[index].path)) {
                    due.remove(above);
                }
                self.later.push(node.path.clone());
            }
            for node in products.into_iter().filter(|_| later.is_empty()) {
                let removal = Change { path: node.path.clone(), before: None, after: Some(State::unread(node)) };
                due.insert(node.path.clone(), removal);
            }
        }
        self.later.sort();
        self.later.dedup();
    }
}

impl<'a> Unlocked<'a> {
    /// Opens every folder above `paths`, since `chmod 0` must not put a change beyond undoing.
    pub(crate) fn around<'p>(workspace: &'a Workspace, paths: impl Iterator<Item = &'p Path>) -> Self {
        let folders: BTreeSet<_> = paths.flat_map(|path| path.ancestors().skip(1)).collect();
        let unlock = |folder: &Path| {
            let stat = workspace.stat(folder).ok()??;
            let mode = stat.st_mode & 0o7777;
            let is_locked = Kind::of(&stat) == Kind::Folder && mode & 0o700 != 0o700;
            (is_locked && workspace.set_folder_mode(folder, mode | 0o700).is_ok()).then(|| (folder.to_owned(), mode))
        };
        Self { workspace, modes: folders.into_iter().filter_map(unlock).collect() }
    }
}

impl Drop for Unlocked<'_> {
    fn drop(&mut self) {
        for (folder, mode) in self.modes.iter().rev() {
            // It may be gone by now.
            let _ = self.workspace.set_folder_mode(folder, *mode);
        }
    }
}

/// Removes what is at the path, unless its earlier state can take its place in one step.
fn make_way(workspace: &Workspace, change: &Change) -> io::Result<()> {
    let Some(stat) = workspace.stat(&change.path)? else { return Ok(()) };
    let is_folder = Kind::of(&stat).is_folder();
    match change.before {
        Some(before) if before.kind.is_folder() == is_folder => Ok(()),
        // It lies deeper than a scan goes.
        _ if change.after.is_some_and(|after| after.kind == Kind::Sealed) => {
            fs::remove_dir_all(workspace.root().join(&change.path))
        }
        _ => workspace.remove(&change.path, is_folder),
    }
}
