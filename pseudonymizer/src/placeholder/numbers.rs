//! Numbers, codes and credentials, in the layout of the real ones.

use rand::random_range;

use super::{pick, separators};
use crate::detect::{credentials, numbers::luhn_remainder};
use crate::kind::Kind;
use crate::script::{Case, is_japanese};

/// The longest layout that is copied.
const MAX_CODE_CHARS: usize = 128;

const MONTHS: [&str; 11] =
    ["January", "February", "March", "April", "June", "July", "August", "September", "October", "November", "December"];

pub(super) fn of_kind(kind: Kind, value: &str, real: &str, attempt: usize) -> String {
    let digits: String = value.chars().filter(char::is_ascii_digit).collect();
    match kind {
        _ if attempt > 20 || value.len() > MAX_CODE_CHARS => code(value, real, attempt),
        Kind::Phone if digits.len() >= 7 => laid_out(value, real, &phone(value, &digits, attempt)),
        Kind::Card if digits.len() >= 12 => laid_out(value, real, &card(digits.len())),
        // No social security number begins with 9.
        Kind::GovId if digits.len() == 9 => laid_out(value, real, &padded("9", 9)),
        Kind::Iban if value.is_ascii() && value.len() > 8 => iban(value, real),
        Kind::Mac if value.is_ascii() && value.len() > 8 => format!("02{}", scramble_with(&value[2..], real, true)),
        Kind::BirthDate => date(value, real),
        _ => code(value, real, attempt),
    }
}

/// The same layout with other characters, and longer once the short ones have run out.
pub(super) fn code(value: &str, real: &str, attempt: usize) -> String {
    let mut code = scramble(&value[..value.floor_char_boundary(MAX_CODE_CHARS)], real);
    code.extend(std::iter::repeat_with(digit).take(attempt / 4));
    code
}

/// Only a token's public prefix is kept. A password's length and alphabet would help to guess it.
pub(super) fn credential(value: &str, attempt: usize) -> String {
    let alphabet = b"ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz23456789";
    let noise = |len| (0..len).map(|_| char::from(pick(alphabet))).collect::<String>();
    match credentials::public_prefix(value) {
        _ if value.len() < 20 && value.bytes().all(|byte| byte.is_ascii_digit()) => code(value, value, attempt),
        _ if value.starts_with("-----") => format!("KEY_BLOCK_{}", noise(12)),
        Some("eyJ") => format!("eyJ{}.{}.{}", noise(8), noise(8), noise(8)),
        Some(prefix) => format!("{prefix}{}", noise(16)),
        None => format!("{}{}", char::from(random_range(b'a'..=b'z')), noise(13)),
    }
}

pub(super) fn scramble(value: &str, real: &str) -> String {
    let is_hex = value.len() >= 8 && value.chars().all(|c| c.is_ascii_hexdigit() || !c.is_alphanumeric());
    scramble_with(value, real, is_hex)
}

fn scramble_with(value: &str, real: &str, is_hex: bool) -> String {
    let last = if is_hex { b'f' } else { b'z' };
    let upper_hex = is_hex && Case::of(value) == Case::Upper;
    let all_digits = !value.contains(char::is_alphabetic);
    let mut fake = String::new();
    for c in value.chars() {
        let letter = char::from(random_range(b'a'..=last));
        match c {
            // A JSON number has no leading zero.
            '0'..='9' if fake.is_empty() && all_digits => fake.push(char::from(random_range(b'1'..=b'9'))),
            _ if is_hex && !all_digits && c.is_ascii_hexdigit() => {
                let digit = char::from(pick(b"0123456789abcdef"));
                fake.push(if upper_hex { digit.to_ascii_uppercase() } else { digit });
            }
            _ if c.is_numeric() || "一二三四五六七八九十".contains(c) => fake.push(digit()),
            _ if c.is_uppercase() => fake.push(letter.to_ascii_uppercase()),
            _ if c.is_alphabetic() => fake.push(letter),
            _ => fake.push_str(&separators(c.encode_utf8(&mut [0; 4]), real)),
        }
    }
    fake
}

/// Ranges that regulators keep for fiction, or have not assigned. Elsewhere, the reserved country code 999.
fn phone(value: &str, digits: &str, attempt: usize) -> String {
    let area = || format!("{}{}{}", random_range(2..10), random_range(0..9), random_range(2..10));
    let international = value.trim_start_matches('(').starts_with('+');
    let start = match (digits.as_bytes(), digits.len()) {
        _ if attempt > 8 => "999".to_owned(),
        ([b'1', ..], 11) => format!("1{}55501", area()),
        ([b'4', b'4', ..], 12) if international => "447700900".to_owned(),
        ([b'8', b'1', ..], _) if international => "81900".to_owned(),
        _ if international => "999".to_owned(),
        ([b'0', b'7', b'1'..=b'9', ..], 11) => "07700900".to_owned(),
        ([b'0', ..], 11) => "0900".to_owned(),
        ([b'0', ..], _) => "030".to_owned(),
        (_, 10) => format!("{}55501", area()),
        _ => "55501".to_owned(),
    };
    padded(&start, digits.len())
}

/// In a range that payment networks use for tests, with a right check digit.
fn card(len: usize) -> String {
    let body = padded("400000", len - 1);
    format!("{body}{}", (10 - luhn_remainder(&format!("{body}0"))) % 10)
}

/// The country decides the layout, so it stays. The check digits are right.
fn iban(value: &str, real: &str) -> String {
    let (country, account) = (&value[..2], scramble_with(&value[4..], real, false));
    let rearranged = account.chars().chain(country.chars()).chain(['0', '0']).filter_map(|c| c.to_digit(36));
    let remainder = rearranged.fold(0, |sum, digit| (sum * if digit < 10 { 10 } else { 100 } + digit) % 97);
    format!("{}{:02}{account}", country.replace(|c: char| !c.is_ascii_alphabetic(), "X"), 98 - remainder)
}

/// Days and months are both at most 12, so the date is valid whichever comes first.
fn date(value: &str, real: &str) -> String {
    let characters: Vec<char> = value.chars().collect();
    let class = |c: char| (c.is_ascii_digit(), c.is_alphabetic(), is_japanese(c));
    let mut fake = String::new();
    for run in characters.chunk_by(|&a, &b| class(a) == class(b)) {
        let text: String = run.iter().collect();
        let (year, month, day) = (random_range(1950..2005), random_range(1..13), random_range(1..13));
        fake.push_str(&match (class(run[0]), run.len()) {
            ((true, ..), 8) => format!("{year}{month:02}{day:02}"),
            ((true, ..), 4) => year.to_string(),
            ((true, ..), 2) => format!("{day:02}"),
            ((true, ..), _) => random_range(1..10).to_string(),
            ((.., true), _) if ["年", "月", "日"].contains(&text.as_str()) => text,
            ((.., true), _) => "平成".to_owned(),
            ((_, true, _), 3) => pick(&MONTHS)[..3].to_owned(),
            ((_, true, _), 4..) => pick(&MONTHS).to_owned(),
            ((_, true, _), _) if text == "of" => text,
            _ => separators(&text, real),
        });
    }
    fake
}

/// Puts new digits where the value has its own.
fn laid_out(value: &str, real: &str, digits: &str) -> String {
    let mut digits = digits.chars();
    let mut fake = String::new();
    for c in value.chars() {
        match c {
            '0'..='9' => fake.extend(digits.next()),
            _ if c.is_alphabetic() => fake.push(if c.is_uppercase() { 'X' } else { 'x' }),
            _ => fake.push_str(&separators(c.encode_utf8(&mut [0; 4]), real)),
        }
    }
    fake
}

fn padded(start: &str, len: usize) -> String {
    start.chars().chain(std::iter::repeat_with(digit)).take(len).collect()
}

fn digit() -> char {
    char::from(random_range(b'0'..=b'9'))
}
