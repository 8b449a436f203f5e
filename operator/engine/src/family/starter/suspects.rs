//! The files that a failed command points to. The starter reads no output, so these names are all that it has.

use super::{exists, first_distinct};

/// The workspace's files that `output` names, each test followed by the file that it tests. A failed assertion names
/// only the test, and an analyst can mend only what is attached.
pub(super) fn suspects<'a>(output: &'a str, paths: &'a [String]) -> impl Iterator<Item = &'a str> {
    first_distinct(mentioned(output, paths))
        .into_iter()
        .flat_map(|file| [file].into_iter().chain(tested_by(file, paths)))
}

/// As in `src/lib.rs:3` or `File "/home/me/app/main.py"`.
fn mentioned<'a>(output: &'a str, paths: &'a [String]) -> impl Iterator<Item = &'a str> {
    let words = output.split(|c: char| c.is_whitespace() || "\"'`:,()[]".contains(c));
    words.filter(|word| word.contains('.')).filter_map(|word| {
        let suffixes = word.match_indices('/').filter_map(|(slash, _)| word.get(slash + 1..));
        [word].into_iter().chain(suffixes).find(|path| !path.ends_with('/') && exists(path, paths))
    })
}

/// By the usual ways to name a test: the file beside it, or else the only one of that name.
fn tested_by<'a>(test: &str, paths: &'a [String]) -> Option<&'a str> {
    let (stem, extension) = name(test).rsplit_once('.')?;
    let suffixed = || ["_test", "_spec", ".test", ".spec", "Test"].iter().find_map(|suffix| stem.strip_suffix(suffix));
    let wanted = format!("{}.{extension}", stem.strip_prefix("test_").or_else(suffixed)?);
    let beside = format!("{}{wanted}", test.strip_suffix(name(test))?);
    let namesakes: Vec<&str> = paths.iter().map(String::as_str).filter(|path| name(path) == wanted).collect();
    match namesakes[..] {
        [only] => Some(only),
        _ => namesakes.into_iter().find(|path| *path == beside),
    }
}

fn name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_test_brings_the_file_that_it_tests_unless_that_is_in_doubt() {
        let paths = ["a/cart.go", "a/cart_test.go", "b/cart.go", "c/cart_test.go", "src/tax.py", "tests/test_tax.py"];
        let paths = paths.map(String::from);
        let found = |output| suspects(output, &paths).collect::<Vec<_>>();
        assert_eq!(found("File \"/shop/tests/test_tax.py\", line 5"), ["tests/test_tax.py", "src/tax.py"]);
        assert_eq!(found("a/cart_test.go:9 and a/cart_test.go:12"), ["a/cart_test.go", "a/cart.go"]);
        assert_eq!(found("c/cart_test.go:9"), ["c/cart_test.go"]);
    }
}
