//! Indenting new lines as the file does, where a model has indented the old ones another way.

use std::collections::BTreeMap;

use super::hunk::Op;

/// Each indent as the model wrote it, and as the file has it.
pub(super) struct Indents<'a>(BTreeMap<&'a str, &'a str>);

impl<'a> Indents<'a> {
    /// Learns from lines that were matched: each as the model wrote it, and as the file has it.
    pub(super) fn new(matched: impl Iterator<Item = (Op, &'a str, &'a str)>) -> Self {
        let mut pairs: Vec<_> = matched
            .filter(|(_, written, _)| !written.trim().is_empty())
            .map(|(op, written, real)| (op, indent(written), indent(real)))
            // A context line that lacks its leading blank only seems to be indented by one less.
            .filter(|&(op, written, real)| op != Op::Keep || real.strip_prefix(' ') != Some(written))
            .collect();
        // A line that is being replaced is the better witness, so it goes in last.
        pairs.sort_by_key(|pair| pair.0 == Op::Remove);
        Self(pairs.into_iter().map(|(_, written, real)| (written, real)).collect())
    }

    pub(super) fn fit(&self, line: &str) -> String {
        let (own, rest) = line.split_at(indent(line).len());
        if rest.is_empty() || self.0.iter().all(|(written, real)| written == real) {
            return line.into();
        }
        let above = self.0.iter().rev().find(|(written, _)| own.starts_with(**written));
        let Some((written, real)) = above.or_else(|| self.0.first_key_value()) else { return line.into() };
        let (from, to, unit) = self.step();
        let columns = own.len().abs_diff(written.len()) * to / from;
        if own.len() >= written.len() {
            [real, unit.repeat(columns).as_str(), rest].concat()
        } else {
            [&real[..real.len().saturating_sub(columns)], rest].concat()
        }
    }

    /// How many of the model's columns make how many of the file's, and what the file indents with.
    fn step(&self) -> (usize, usize, &'static str) {
        let unit = |tabs| if tabs { "\t" } else { " " };
        let tabs_written = self.0.keys().any(|written| written.contains('\t'));
        let tabs_real = self.0.values().any(|real| real.contains('\t'));
        match (self.0.first_key_value(), self.0.last_key_value()) {
            (Some(low), Some(high)) if high.0.len() > low.0.len() && high.1.len() > low.1.len() => {
                (high.0.len() - low.0.len(), high.1.len() - low.1.len(), unit(tabs_real))
            }
            _ => (
                if tabs_real && !tabs_written { 4 } else { 1 },
                if tabs_written && !tabs_real { 4 } else { 1 },
                unit(tabs_real),
            ),
        }
    }
}

fn indent(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}
