//! One judge's answer, read from its five lines.

use std::sync::LazyLock;

use regex::Regex;
use serde::Serialize;
use unicode_normalization::UnicodeNormalization;

use crate::report::says_none;

/// The most points kept from one list, so that merging them stays cheap.
const MAX_POINTS: usize = 40;

/// A key at the start of a line, under whatever Markdown a model has put around it.
static KEY: LazyLock<Regex> = LazyLock::new(|| {
    let keys = r"VERDICT|CONFIDENCE|CRITICAL\\?[_ ]ISSUES|WARNINGS|REASONING";
    let pattern = format!(r"(?i)^[\s#>*_`|+-]*(?:[0-9][.)]\s*)?[*_`]*({keys})[*_`]*\s*(?:[:：|][*_`]*(.*))?$");
    Regex::new(&pattern).expect("the pattern is fixed")
});
static BULLET: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^(?:[-*+•]\s+|・|[0-9]+[.)]\s+)").expect("the pattern is fixed"));
static OUT_OF_TEN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^\W*(10|[1-9])(?:\s*(?:/|out of)\s*10)?[\s*_`|.\]]*(?:$|[(—–]|- )").expect("the pattern is fixed")
});

/// A judge's vote.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "the names say it")]
pub enum Verdict {
    Approve,
    Conditional,
    Reject,
}

/// What one judge said.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Opinion {
    /// The vote.
    pub verdict: Verdict,
    /// From 1 to 10.
    pub confidence: u8,
    /// What must be mended.
    pub critical_issues: Vec<String>,
    /// What should be.
    pub warnings: Vec<String>,
    /// Why.
    pub reasoning: String,
}

impl Verdict {
    pub(super) const ALL: [Self; 3] = [Self::Approve, Self::Conditional, Self::Reject];

    /// The word that a judge writes.
    pub const fn word(self) -> &'static str {
        match self {
            Self::Approve => "APPROVE",
            Self::Conditional => "CONDITIONAL",
            Self::Reject => "REJECT",
        }
    }

    /// The one verdict that `text` is, perhaps with a remark in brackets or after a dash that names no other.
    fn parse(text: &str) -> Option<Self> {
        let text = text.to_uppercase();
        let (head, _) = text.split_once(['(', '—', '–']).or(text.split_once(" - ")).unwrap_or((&text, ""));
        let word = head.trim_matches(|c: char| !c.is_alphabetic());
        let verdict = Self::ALL.into_iter().find(|verdict| {
            word.strip_prefix(verdict.word()).is_some_and(|ending| matches!(ending, "" | "D" | "ED"))
        })?;
        Self::ALL.iter().all(|other| *other == verdict || !text.contains(other.word())).then_some(verdict)
    }
}

impl Opinion {
    /// Reads an answer, or gives `None` if it is out of form. Each key must stand exactly once: a judge who quotes
    /// a `VERDICT:` line from the subject must not have that line counted.
    pub fn parse(answer: &str) -> Option<Self> {
        let mut fields: [Option<Vec<&str>>; 5] = Default::default();
        let mut open = None;
        for line in answer.lines().map(str::trim).filter(|line| !line.starts_with("```")) {
            let mut value = line;
            if let Some(found) = KEY.captures(line) {
                let key = found[1].to_uppercase();
                let index = ["VER", "CON", "CRI", "WAR", "REA"].iter().position(|start| key.starts_with(start))?;
                if fields[index].replace(Vec::new()).is_some() {
                    return None;
                }
                open = Some(index);
                value = found.get(2).map_or("", |value| value.as_str().trim_matches([' ', '\t', '|']));
            }
            if value.contains(char::is_alphanumeric) {
                open.and_then(|index| fields[index].as_mut()).into_iter().for_each(|lines| lines.push(value));
            }
        }
        let [verdict, confidence, critical_issues, warnings, reasoning] = fields;
        let confidence: String = confidence?.first()?.nfkc().collect();
        Some(Self {
            verdict: Verdict::parse(verdict?.first()?)?,
            confidence: OUT_OF_TEN.captures(&confidence)?[1].parse().ok()?,
            critical_issues: points(&critical_issues?),
            warnings: points(&warnings?),
            reasoning: reasoning?.join(" "),
        })
    }
}

fn points(lines: &[&str]) -> Vec<String> {
    // Where a judge writes a list, a semicolon is punctuation. On one line it divides the points.
    let items: Vec<&str> = match lines {
        [line] if !BULLET.is_match(line) => line.split("; ").flat_map(|part| part.split('；')).collect(),
        _ => lines.to_vec(),
    };
    let items = items.into_iter().map(|item| BULLET.replace(item.trim(), "").replace("**", ""));
    items.filter(|item| item.contains(char::is_alphabetic) && !says_none(item)).take(MAX_POINTS).collect()
}
