//! The paths that a request names.
//!
//! Such a path is offered even if it does not exist or is hidden. Otherwise a mistyped name would force the model to
//! pick some other file, where the user should hear that there is none of that name.

const QUOTES: [(char, char); 7] =
    [('"', '"'), ('\'', '\''), ('`', '`'), ('“', '”'), ('‘', '’'), ('「', '」'), ('『', '』')];
const LONGEST_PATH: usize = 1024;
/// How many places within one run of unspaced text a path may span.
const LONGEST_RUN: usize = 48;

/// Every span of `request` that looks like a path. Japanese has no spaces, so one name may yield several.
pub(super) fn named_paths(request: &str) -> Vec<&str> {
    let quoted = QUOTES.into_iter().flat_map(|(open, close)| {
        request.split(open).skip(1).map(move |after| after.split_once(close).map_or(after, |(inside, _)| inside))
    });
    let divides = |c: char| c.is_whitespace() || "\"'`,;:!?()[]{}<>“”‘’「」『』、。！？（）".contains(c);
    let spans = request.split(divides).map(|word| word.trim_end_matches('.')).flat_map(spans_of);
    let quoted = quoted.filter(|span| span.trim() == *span && has_extension(span));
    quoted.chain(spans).filter(|path| path.len() <= LONGEST_PATH && !path.contains(char::is_control)).collect()
}

/// The spans of `word` that look like paths and cut no run of ASCII in two.
fn spans_of(word: &str) -> Vec<&str> {
    let bytes = word.as_bytes();
    let is_edge = |at: &usize| word.is_char_boundary(*at) && !(bytes[at - 1].is_ascii() && bytes[*at].is_ascii());
    let edges: Vec<usize> = [0].into_iter().chain((1..word.len()).filter(is_edge)).chain([word.len()]).collect();
    let mut spans = Vec::new();
    for (index, &start) in edges.iter().enumerate() {
        for &end in edges.iter().skip(index + 1).take(LONGEST_RUN) {
            let span = &word[start..end];
            if has_extension(span) || span.contains('/') {
                spans.push(span);
            }
            if has_extension(span) {
                break;
            }
        }
    }
    spans
}

fn has_extension(path: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(_, extension)| {
        !extension.is_empty() && extension.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '-')
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_are_found_without_the_punctuation_around_them() {
        let found = named_paths("Compare (a.txt), ../b/c.tar.gz and .env with `my notes.md` in docs/.");
        for path in ["a.txt", "../b/c.tar.gz", ".env", "my notes.md", "docs/"] {
            assert!(found.contains(&path), "{path} is not in {found:?}");
        }
        assert!(!found.iter().any(|path| ["Compare", "docs/.", "txt"].contains(path)), "{found:?}");
    }

    #[test]
    fn paths_are_found_between_japanese_particles() {
        let found = named_paths("昨日のmemo.txtと日記/三月.mdを開いて");
        assert!(found.contains(&"memo.txt") && found.contains(&"日記/三月.md"), "{found:?}");
        assert!(!found.contains(&"memo.txtと") && !found.contains(&"emo.txt"), "{found:?}");
    }
}
