//! The name on either side of 株式会社 and its like.

use std::ops::Range;

use crate::detect::{Scan, among, leading, line_after, line_before, pattern, range_of, trailing};
use crate::kind::Kind;
use crate::script::{is_hiragana, is_kanji, is_katakana, is_letter_or_digit};

pattern!(
    COMPANY_FORM = r"株式会社|有限会社|合同会社|合資会社|合名会社|\([株有同]\)|(?:医療|学校|社会福祉|弁護士|税理士|(?:一般|公益)[社財]団|NPO)法人(?:社団)?"
);

pub(super) fn find(scan: &mut Scan<'_>) {
    for form in COMPANY_FORM.find_iter(scan.text) {
        company(scan, form.range());
    }
}

fn company(scan: &mut Scan<'_>, form: Range<usize>) {
    let text = scan.text;
    let in_name = |c: char| is_kanji(c) || is_katakana(c) || is_letter_or_digit(c) || "・&".contains(c);
    let before = trailing(line_before(text, form.start, 90), in_name);
    let rest = line_after(text, form.end, 90);
    let rest = if before.is_empty() { rest.trim_start_matches(' ') } else { rest };
    let kana = leading(rest, is_hiragana);
    let kana = if kana.starts_with(['の', 'は', 'が', 'を', 'に', 'と', 'で', 'へ', 'も', 'や'])
        || kana.starts_with("から")
        || !before.is_empty()
    {
        ""
    } else {
        kana
    };
    let after = &rest[..kana.len() + leading(&rest[kana.len()..], in_name).len()];
    let after =
        ["御中", "様", "代表", "営業部"].iter().fold(after, |name, ending| name.split(ending).next().unwrap_or(name));
    let before = match before {
        "" if after.is_empty() => trailing(line_before(text, form.start, 90).trim_end_matches(' '), in_name),
        _ => before,
    };
    let name = if before.is_empty() { after } else { before };
    if name.chars().nth(1).is_some() && !among(name, "設立 化 登記 形態") {
        scan.hide_words(range_of(text, name), Kind::Org);
    }
}
