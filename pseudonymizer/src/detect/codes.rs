//! Strings that mix letters and digits and mean nothing to a reader: keys, hashes, and the numbers of documents.

use super::labels::nearest_label;
use super::tokens::sub_words;
use super::{Scan, among, leading, line_after, line_before, pattern, range_of};
use crate::kind::Kind;
use crate::lexicon::Word;
use crate::script::Case;

pattern!(IBAN = r"\b[A-Za-z]{2}\d\d(?:[A-Za-z0-9]{11,30}|(?: [A-Za-z0-9]{4}){2,7}(?: [A-Za-z0-9]{1,3})?)\b");
pattern!(NATIONAL_INSURANCE = r"\b[A-Za-z]{2} ?\d\d ?\d\d ?\d\d ?[A-Da-d]\b");
pattern!(NUMBER_PLATE = r"\b[A-Z]{2}[0-27]\d [A-Z]{3}\b");
pattern!(UUID = r"\b[0-9A-Fa-f]{8}(?:-[0-9A-Fa-f]{4}){3}-[0-9A-Fa-f]{12}\b");
pattern!(RUN = r"[A-Za-z0-9][A-Za-z0-9+/_-]{5,}={0,2}");
// How people make passwords and handles: `Welcome2025`, `darkwolf88`.
pattern!(WORD_AND_NUMBER = r"\b[A-Za-z]{4,24}\d{2,8}\b");
pattern!(SYMBOLS = r"[A-Za-z0-9]*[!#$%&*@^][A-Za-z0-9!#$%&*@^]*");

/// Numbers under these name public things.
const PUBLIC_SERIES: &str =
    "cve cwe rfc iso iec ieee kb ora ts cs err errno sqlstate pep jsr icd ghsa rustsec usd eur jpy gbp fy x u v";

pub(super) fn find(scan: &mut Scan<'_>) {
    let text = scan.text;
    for found in IBAN.find_iter(text) {
        // A short word after the number looks like its last group.
        let shorter = found.as_str().rsplit_once(' ').map_or(found.as_str(), |(start, _)| start);
        let valid =
            [found.as_str(), shorter].into_iter().find(|iban| iban.to_ascii_uppercase().parse::<iban::Iban>().is_ok());
        let mistyped = found.as_str().trim_end_matches(|c: char| c.is_ascii_lowercase() || c == ' ');
        let is_mistyped =
            Case::of(mistyped) == Case::Upper && mistyped.bytes().filter(u8::is_ascii_digit).count() >= 12;
        if let Some(iban) = valid.or(is_mistyped.then_some(mistyped)) {
            scan.hide(range_of(text, iban), Kind::Iban);
        }
    }
    for found in NATIONAL_INSURANCE.find_iter(text).chain(NUMBER_PLATE.find_iter(text)) {
        scan.hide(found.range(), Kind::GovId);
    }
    for found in UUID.find_iter(text) {
        if !scan.is_settled(found.start()) {
            scan.hide(found.range(), Kind::Id);
        }
    }
    for found in RUN.find_iter(text).filter(|found| found.as_str().contains(char::is_alphabetic)) {
        if found.len() >= 20
            && !scan.is_settled(found.start())
            && !scan.is_settled(found.end() - 1)
            && is_random(scan, found.as_str())
        {
            let is_digest = found.as_str().bytes().all(|byte| byte.is_ascii_hexdigit()) && found.len() == 40;
            // A token may be several runs, joined by dots. A file's ending is none.
            let rest = leading(line_after(text, found.end(), 256), |c| c.is_ascii_alphanumeric() || "._~-".contains(c));
            let rest = if rest.len() > 6 { rest.trim_end_matches('.') } else { "" };
            scan.hide(found.start()..found.end() + rest.len(), if is_digest { Kind::Id } else { Kind::Credential });
        } else {
            found.as_str().split(['/', '+', '=']).for_each(|segment| code(scan, segment));
        }
    }
    for found in WORD_AND_NUMBER.find_iter(text) {
        let word = leading(found.as_str(), |c| c.is_ascii_alphabetic());
        let is_term = |word| {
            scan.lexicons.word(word).any(Word::VOCABULARY | Word::PART | Word::TECHNICAL) && !scan.is_name_word(word)
        };
        let is_plain = scan.is_vocabulary(found.as_str())
            || is_term(word) && found.len() < word.len() + 4
            || sub_words(word).count() > 1 && sub_words(word).any(is_term);
        if !is_plain && found.len() >= 8 && !scan.is_settled(found.start()) && !text[found.end()..].starts_with('(') {
            scan.hide(found.range(), Kind::Id);
        }
    }
    for found in SYMBOLS.find_iter(text).filter(|found| (8..=64).contains(&found.len())) {
        let word = found.as_str().trim_end_matches('!');
        let has_all = found.as_str().contains(char::is_numeric)
            && Case::of(word) == Case::Mixed
            && word.contains(char::is_alphabetic);
        if has_all
            && !word.starts_with(['#', '$', '@', '%', '&'])
            && !scan.is_settled(found.start())
            && !is_expression(scan, word)
        {
            scan.hide(found.range(), Kind::Credential);
        }
    }
}

/// `Outer$Inner$1` and `maxWidth*2` are code, where `Tr0ub4dor&3` is a password.
fn is_expression(scan: &Scan<'_>, word: &str) -> bool {
    word.contains(['$', '*', '%', '&', '^']) && scan.is_ordinary_identifier(word)
}

fn code(scan: &mut Scan<'_>, segment: &str) {
    let text = scan.text;
    let range = range_of(text, segment);
    let digits = segment.bytes().filter(u8::is_ascii_digit).count();
    if segment.len() < 6
        || scan.is_settled(range.start)
        || scan.is_settled(range.end - 1)
        || !segment.contains(char::is_alphabetic)
    {
        return;
    }
    if digits == 0 && segment.len() < 16 {
        return;
    }
    let series = leading(segment, |c| c.is_ascii_alphabetic());
    let is_time = super::numbers::date_at(segment).is_some()
        || segment.ends_with('Z') && segment.contains('T') && series.is_empty();
    let is_quantity = series.is_empty()
        && segment.trim_start_matches(|c: char| c.is_ascii_digit() || c == '-').chars().all(char::is_lowercase);
    let is_colour = text[..range.start].ends_with('#')
        && segment.len() <= 8
        && segment.bytes().all(|byte| byte.is_ascii_hexdigit());
    let is_pointer = segment.starts_with("0x") && segment.len() <= 18;
    if is_time || is_quantity && segment.len() < 12 {
        return;
    }
    if is_colour || is_pointer || among(series, PUBLIC_SERIES) && series.len() > 1 || scan.is_vocabulary(segment) {
        return scan.settle(range);
    }
    let is_capitals = Case::of(segment) == Case::Upper;
    if digits >= 4
        && let Some((kind, _)) = nearest_label(line_before(text, range.start, 48)).and_then(|field| field.number())
    {
        scan.hide(range, kind);
    } else if is_capitals && digits >= 5 && !segment.contains('_') && segment.len() >= 7 {
        scan.hide(range, Kind::Id);
    } else if segment.len() >= 20 && is_random(scan, segment) {
        scan.hide(range, Kind::Credential);
    } else {
        for part in segment.split(['-', '_']).filter(|part| part.len() >= 7) {
            if is_random(scan, part) && !scan.is_vocabulary(part) {
                scan.hide(range_of(text, part), if part.len() >= 16 { Kind::Credential } else { Kind::Id });
            }
        }
    }
}

/// Random text changes between capitals, small letters and digits every few characters, and holds few real words.
fn is_random(scan: &Scan<'_>, string: &str) -> bool {
    let (mut parts, mut in_words) = (0, 0);
    for part in sub_words(string) {
        parts += 1;
        let flags = Word::COMMON | Word::VOCABULARY | Word::ALSO_NAME | Word::NAME;
        if part.len() >= 4 && scan.lexicons.word(part).any(flags) || part.len() == 3 && scan.is_vocabulary(part) {
            in_words += part.len();
        }
    }
    let pieces = string.split(['/', '-', '_']).count();
    let is_hex = string.bytes().all(|byte| byte.is_ascii_hexdigit()) && string.contains(char::is_numeric);
    is_hex && parts >= 2 || parts >= pieces + 3 && string.len() < parts * 5 && in_words * 10 < string.len() * 3
}
