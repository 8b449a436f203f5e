//! A word in katakana is hidden unless it is ordinary, or is made of ordinary words.

use super::{HONORIFICS, TITLES, is_subject, is_technical};
use crate::detect::{Scan, leading, line_after, line_before, range_of, trailing};
use crate::kind::Kind;
use crate::lexicon::{Lexicons, Term};
use crate::script::is_katakana;

pub(super) fn find(scan: &mut Scan<'_>) {
    for compound in scan.text.split(|c| !is_katakana(c) && !"・=".contains(c)) {
        katakana(scan, compound.trim_matches(['・', '=']).trim_start_matches('ー'));
    }
}

fn katakana(scan: &mut Scan<'_>, compound: &str) {
    let text = scan.text;
    let range = range_of(text, compound);
    if compound.chars().nth(1).is_none()
        || scan.is_settled(range.start)
        || scan.lexicons.term(compound).any(Term::VOCABULARY)
    {
        return;
    }
    let lexicons = scan.lexicons;
    let after = line_after(text, range.end, 24);
    let is_honoured = HONORIFICS.split(' ').any(|honorific| after.starts_with(honorific))
        && !after.starts_with("様々")
        && !after.starts_with("様式");
    let is_titled = TITLES.split(' ').any(|title| after.starts_with(title));
    let is_listed = |part: &str| lexicons.term(part).any(Term::ANY_NAME);
    let is_technical = is_technical(text, range.start);
    let is_subject = is_subject(text, range.clone()) || !is_technical && after.starts_with(['家', '師', '役', '王']);
    // Banks write a name in two halves: スズキ イチロウ.
    let beside = [
        leading(after.strip_prefix(' ').unwrap_or_default(), is_katakana),
        trailing(line_before(text, range.start, 30).strip_suffix(' ').unwrap_or_default(), is_katakana),
    ];
    let is_titled = is_titled
        || beside.into_iter().any(|half| {
            !half.is_empty() && !lexicons.is_ordinary(half)
                || is_read_as_name(half, lexicons) && is_read_as_name(compound, lexicons)
        });
    let is_drug = ["錠", "を処方", "を服用", "が処方", "を内服", "の副作用"].iter().any(|cue| after.starts_with(cue));
    let is_name = |part: &str| {
        let term = lexicons.term(part);
        match term.any(Term::ORDINARY) {
            _ if term.any(Term::VOCABULARY) || part.chars().nth(1).is_none() => false,
            true if is_honoured || is_titled => is_listed(part) || is_read_as_name(part, lexicons),
            true if is_technical => term.any(Term::FAMILY | Term::GIVEN) && term.any(Term::FAMOUS),
            true => {
                is_listed(part) && (is_subject || !term.any(Term::FREQUENT))
                    || term.any(Term::FAMOUS) && is_listed(part)
            }
            false => {
                is_listed(part)
                    || is_honoured
                    || is_titled
                    || is_subject
                    || !is_drug && !is_made_of_words(part, lexicons)
            }
        }
    };
    let parts: Vec<&str> = compound.split(['・', '=']).filter(|part| !part.is_empty()).collect();
    let is_term = parts.len() > 1 && lexicons.is_ordinary(&parts.concat());
    let names = parts.iter().filter(|part| is_name(part)).count();
    let all_listed = parts.len() > 1
        && (parts.iter().all(|part| is_listed(part)) || !is_technical && parts.iter().any(|part| is_listed(part)));
    if is_term || names == 0 && !all_listed {
        return;
    }
    let kind = if is_honoured || parts.iter().any(|part| is_listed(part)) { Kind::Person } else { Kind::Word };
    if parts.len() > 6 {
        parts.iter().filter(|part| is_name(part)).for_each(|part| scan.hide_words(range_of(text, part), kind));
        return;
    }
    // ジョン・F・ケネディ, J・スミス and ルイ14世.
    let before = line_before(text, range.start, 16);
    let initials = trailing(before, |c| c.is_ascii_uppercase() || "・.".contains(c)).trim_start_matches('.');
    let has_initials = initials.ends_with(['・', '.'])
        && initials.contains(char::is_uppercase)
        && !initials.as_bytes().windows(2).any(|pair| pair.iter().all(u8::is_ascii_uppercase));
    let number = leading(after, |c| c.is_ascii_digit());
    let reign = if !number.is_empty() && after[number.len()..].starts_with('世') {
        number.len() + '世'.len_utf8()
    } else {
        0
    };
    let given = if has_initials && initials.starts_with('・') {
        trailing(line_before(text, range.start - initials.len(), 45), is_katakana).len()
    } else {
        0
    };
    scan.hide_words(range.start - if has_initials { initials.len() + given } else { 0 }..range.end + reign, kind);
}

/// Whether a compound such as データベースサーバー can be cut into ordinary words.
fn is_made_of_words(compound: &str, lexicons: &Lexicons) -> bool {
    let cuts: Vec<usize> = compound.char_indices().map(|(at, _)| at).chain([compound.len()]).take(41).collect();
    let mut reached = vec![false; cuts.len()];
    reached[0] = true;
    for end in 1..cuts.len() {
        reached[end] = (end.saturating_sub(14)..end).filter(|&start| reached[start]).any(|start| {
            let word = &compound[cuts[start]..cuts[end]];
            // Long vowels at the end come and go: サーバー, サーバ.
            let term = lexicons.term(word) | lexicons.term(&format!("{word}ー"));
            term.any(Term::VOCABULARY)
                || end - start >= 3 && term.any(Term::FREQUENT) && term.any(Term::ORDINARY)
                || end - start >= 4 && term.any(Term::ORDINARY)
        });
    }
    cuts.last() == Some(&compound.len()) && reached[cuts.len() - 1]
}

fn is_read_as_name(katakana: &str, lexicons: &Lexicons) -> bool {
    let hiragana: String =
        katakana.chars().filter_map(|c| char::from_u32((c as u32).checked_sub('ァ' as u32 - 'ぁ' as u32)?)).collect();
    lexicons.term(&hiragana).any(Term::FAMILY_READING | Term::GIVEN_READING)
}
