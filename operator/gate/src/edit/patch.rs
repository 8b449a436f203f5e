//! Patches as models write them: unified diffs whose numbers are wrong or absent, in fences and among prose.
//!
//! Counts are ignored and line numbers only break ties, so a hunk is placed by its text.

use super::hunk::{Document, Hunk, Op};
use crate::error::EditProblem;

/// What a patch does to one file.
#[derive(Debug, Default)]
pub(crate) struct FilePatch {
    /// As the patch spells it. `None` where it has hunks and no header.
    pub(crate) name: Option<String>,
    pub(crate) deletes: bool,
    hunks: Vec<Hunk>,
}

/// The files that `text` patches, in its order.
pub(crate) fn parse(text: &str) -> Vec<FilePatch> {
    let mut files = Vec::<FilePatch>::new();
    let (mut in_hunk, mut in_fence) = (false, false);
    // Lines without a marker are context if more of the hunk follows, and prose if not.
    let mut unmarked = Vec::new();
    let mut lines = text.trim_start_matches('\u{feff}').lines().peekable();
    while let Some(line) = lines.next() {
        // In a patch that no fence surrounds, a fence is a line of the file that has lost its marker.
        let is_fence = ["```", "~~~"].iter().any(|fence| line.starts_with(fence)) && (in_fence || !in_hunk);
        in_fence ^= is_fence;
        let header = if let Some(old) = line.strip_prefix("--- ")
            && let Some(new) = lines.next_if(|next| next.starts_with("+++ "))
        {
            let (old, new) = (file_name(old), file_name(&new[4..]));
            Some(if new == "/dev/null" { (old, true) } else { (new, false) })
        } else if let Some(name) = line.strip_prefix("*** Update File:") {
            Some((file_name(name), false))
        } else if let Some(name) = line.strip_prefix("*** Add File:") {
            Some((file_name(name), false))
        } else {
            line.strip_prefix("*** Delete File:").map(|name| (file_name(name), true))
        };

        if let Some((name, deletes)) = header {
            files.push(FilePatch { name: Some(name), deletes, hunks: vec![Hunk::default()] });
            (in_hunk, unmarked) = (true, Vec::new());
        } else if line.starts_with("@@") || line.trim_end() == "```diff" {
            in_fence |= !line.starts_with("@@");
            if files.is_empty() {
                files.push(FilePatch::default());
            }
            files.last_mut().into_iter().for_each(|file| file.hunks.push(hunk_header(line)));
            (in_hunk, unmarked) = (true, Vec::new());
        } else if is_fence || ["diff ", "*** End"].iter().any(|end| line.starts_with(end)) || line == "-- " {
            in_hunk = false;
        } else if in_hunk && let Some(hunk) = files.last_mut().and_then(|file| file.hunks.last_mut()) {
            let op = match line.bytes().next() {
                Some(b' ') => Op::Keep,
                Some(b'-') => Op::Remove,
                Some(b'+') => Op::Add,
                Some(b'\\') if line.starts_with("\\ No newline") => {
                    hunk.ends_line = hunk.lines.last().map(|last| last.0 == Op::Remove);
                    continue;
                }
                _ => {
                    unmarked.push((Op::Keep, line.to_owned()));
                    continue;
                }
            };
            hunk.lines.append(&mut unmarked);
            hunk.lines.push((op, line[1..].to_owned()));
        }
    }
    for file in &mut files {
        file.hunks.retain(|hunk| hunk.lines.iter().any(|line| line.0 != Op::Keep));
    }
    files.retain(|file| file.deletes || !file.hunks.is_empty());
    files
}

impl FilePatch {
    /// `text` with every hunk applied, or the first reason why one cannot be.
    pub(crate) fn apply(&self, text: &str) -> Result<String, EditProblem> {
        if self.deletes {
            return Ok(String::new());
        }
        let document = Document::new(text);
        let mut placed = Vec::<(usize, usize)>::new();
        for (index, hunk) in self.hunks.iter().enumerate() {
            let after = placed.last().map_or(0, |previous| previous.0 + 1);
            placed.push((place(&document, hunk, after, index + 1)?, index));
        }
        placed.sort_unstable();
        let hunks: Vec<_> = placed.iter().map(|&(start, index)| (start, &self.hunks[index])).collect();
        document.apply(&hunks).map_err(|position| EditProblem::HunkOverlaps(placed[position].1 + 1))
    }
}

/// The line where hunk `number` applies. Hunks usually come in order, so `after` breaks a tie that numbers do not.
fn place(document: &Document<'_>, hunk: &Hunk, after: usize, number: usize) -> Result<usize, EditProblem> {
    let ambiguous = EditProblem::HunkAmbiguous(number);
    if hunk.old_lines().next().is_none() {
        let line = if document.len() == 0 { Some(0) } else { hunk.hint };
        return line.map(|line| line.min(document.len())).ok_or(ambiguous);
    }
    let mut places = document.find(hunk);
    if places.len() < 2 {
        return places.pop().ok_or(EditProblem::HunkNotFound(number));
    }
    if let Some(exact) = places.iter().find(|&&place| Some(place + 1) == hunk.hint) {
        return Ok(*exact);
    }
    if let Some(heading) = document.line_starting(&hunk.heading) {
        return places.into_iter().find(|&place| place >= heading.max(after)).ok_or(ambiguous);
    }
    places.retain(|&place| place >= after);
    let distance = |place: &usize| hunk.hint.map(|hint| hint.abs_diff(place + 1));
    places.sort_by_key(distance);
    match &places[..] {
        [only] => Ok(*only),
        [best, second, ..] if distance(best) < distance(second) => Ok(*best),
        _ => Err(ambiguous),
    }
}

/// Reads `@@ -12,3 +12,4 @@ heading`, `@@ ... @@` and `@@ heading`.
fn hunk_header(line: &str) -> Hunk {
    let Some(rest) = line.strip_prefix("@@") else { return Hunk::default() };
    let digits =
        rest.trim_start().strip_prefix('-').and_then(|range| range.split(|c: char| !c.is_ascii_digit()).next());
    let heading = rest.split_once("@@").map_or(rest, |(_, heading)| heading).trim().to_owned();
    Hunk { hint: digits.and_then(|digits| digits.parse().ok()), heading, ..Hunk::default() }
}

/// A header's name without its timestamp, and without the quoting that git gives names outside ASCII.
fn file_name(field: &str) -> String {
    let name = field.split('\t').next().unwrap_or_default().trim().trim_matches('`');
    let Some(quoted) = name.strip_prefix('"').and_then(|name| name.strip_suffix('"')) else { return name.into() };
    let (mut bytes, mut rest) = (Vec::new(), quoted);
    while let Some((plain, escaped)) = rest.split_once('\\') {
        bytes.extend(plain.bytes());
        let octal = escaped.get(..3).and_then(|digits| u8::from_str_radix(digits, 8).ok());
        let length = if octal.is_some() { 3 } else { escaped.chars().next().map_or(0, char::len_utf8) };
        bytes.extend(octal.map_or_else(|| escaped.as_bytes()[..length].to_vec(), |byte| vec![byte]));
        rest = &escaped[length..];
    }
    bytes.extend(rest.bytes());
    String::from_utf8_lossy(&bytes).into_owned()
}
