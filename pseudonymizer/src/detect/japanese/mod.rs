//! Names in Japanese. The text is cut into words, and each run of nouns is judged by its parts of speech, by the lists
//! of words and names, and by the honorific or title after it.

mod company;
mod cues;
mod katakana;

use std::ops::Range;

use super::{Scan, among, leading, line_after, line_before, pattern, range_of, trailing};
use crate::kind::Kind;
use crate::lexicon::{Class, Lexicons, Term};
use crate::script::{is_hiragana, is_japanese, is_kanji, is_katakana};

/// The analyser's memory grows with a sentence, so a longer one is read in parts that overlap.
const MAX_STRETCH_BYTES: usize = 3000;
const OVERLAP_BYTES: usize = 90;

const HONORIFICS: &str = "さん さま 様 氏 くん 君 ちゃん 殿 先生 先輩 サン たん 夫妻 夫人 嬢";
const TITLES: &str = "社長 部長 課長 係長 会長 専務 常務 主任 店長 所長 院長 校長 教授 准教授 博士 医師 弁護士 税理士 監督 選手 投手 議員 知事 \
    市長 首相 大臣 大統領 容疑者 被告 記者 代表 理事 委員長 取締役 次長 室長 局長 コーチ アナ 師匠 将軍 大佐 中将 少将 大将 親王 内親王 天皇 宛";
/// These take an honorific and are nobody's name.
const ROLES: &str = "客 皆 みな お客 奥 母 父 兄 姉 娘 息子 嫁 旦那 医者 患者 神 仏 王 姫 子 孫 婆 爺 赤 同 各 両 彼 諸 何 担当 業者 大家 店員 \
    疲れ 苦労 世話 馳走 互い 陰 たく おじ おば じい ばあ 妹 弟 主人 多 一 模 仕 異 貴 某 上 下 殿 お子 本 花 パン 魚";

pattern!(
    TECHNICAL = r"[薬症痛血癌炎税株債]|病気|検査|治療|処方|服用|栄養|ワクチン|投資|金利|保険|年金|控除|ローン|資産|口座|手数料"
    r"|エラー|サーバ|コード|データ|ファイル|コマンド|アプリ|プログラ|インストール|関数|変数|配列|設定|実装|実行|接続|環境"
);

#[derive(Clone)]
struct Morpheme<'t> {
    text: &'t str,
    class: Class,
    is_known: bool,
    term: Term,
}

pub(super) fn find(scan: &mut Scan<'_>, tokenizer: &vibrato::Tokenizer) {
    let text = scan.text;
    let mut worker = tokenizer.new_worker();
    let stretches = text.split(|c: char| !is_japanese(c) && !c.is_ascii_digit() && !"・、「」".contains(c));
    for mut rest in stretches.filter(|stretch| stretch.contains(is_japanese)) {
        loop {
            let stretch = &rest[..rest.floor_char_boundary(MAX_STRETCH_BYTES)];
            worker.reset_sentence(stretch);
            worker.tokenize();
            let words = worker.token_iter().map(|token| {
                let text = &stretch[token.range_byte()];
                let is_known = token.lex_type() != vibrato::dictionary::LexType::Unknown;
                Morpheme { text, class: Class::of(token.feature()), is_known, term: scan.lexicons.term(text) }
            });
            let words: Vec<_> = words.collect();
            kanji_and_hiragana(scan, &words);
            if stretch.len() == rest.len() {
                break;
            }
            rest = &rest[rest.floor_char_boundary(stretch.len() - OVERLAP_BYTES)..];
        }
    }
    katakana::find(scan);
    cues::find(scan);
    company::find(scan);
}

/// Where a whole name in kanji parts into a family and a given name.
pub(crate) fn family_name_len(name: &str, lexicons: &Lexicons) -> Option<usize> {
    if !name.chars().all(is_kanji) || !(3..=6).contains(&name.chars().count()) {
        return None;
    }
    let is_one_name = name.chars().count() == 3 && lexicons.term(name).any(Term::FAMILY | Term::GIVEN);
    split_name(name, lexicons).filter(|_| !is_one_name)
}

fn split_name(name: &str, lexicons: &Lexicons) -> Option<usize> {
    [2, 3, 1].into_iter().filter_map(|count| name.char_indices().nth(count)).map(|(at, _)| at).find(|&at| {
        lexicons.term(&name[..at]).any(Term::FAMILY) && lexicons.term(&name[at..]).any(Term::GIVEN | Term::OTHER_NAME)
    })
}

fn kanji_and_hiragana(scan: &mut Scan<'_>, words: &[Morpheme<'_>]) {
    let text = scan.text;
    let span =
        |words: &[Morpheme<'_>]| range_of(text, words[0].text).start..range_of(text, words[words.len() - 1].text).end;
    let mut index = 0;
    while index < words.len() {
        let (word, start) = (&words[index], range_of(text, words[index].text).start);
        let mut found = None;
        if !scan.is_settled(start) && word.text.starts_with(|c| is_kanji(c) || is_hiragana(c)) {
            found = listed_name(scan, &words[index..])
                .or_else(|| addressed(scan, words, index))
                .or_else(|| tagged(scan, words, index));
        }
        let Some((mut count, kind)) = found else {
            index += 1;
            continue;
        };
        // An unlisted name falls apart into single characters, so those on either side are taken too.
        let mut first = index;
        while first > 0
            && index - first < 2
            && is_fragment(&words[first - 1])
            && word.text.starts_with(is_kanji)
            && words[first - 1].class != Class::Suffix
        {
            first -= 1;
        }
        while count < 6 && words.get(index + count).is_some_and(|next| goes_on(&words[index + count - 1], next, kind)) {
            count += 1;
        }
        let mut range = span(&words[first..index + count]);
        if kind == Kind::Person {
            range = whole_name(scan, range);
            range.end += given_name_after(scan, range.clone()).len();
        }
        scan.hide_words(range, kind);
        index += count;
    }
}

/// The analyser may take a half of a name for something else: 南口 of 南口重太郎, ら of 望月あきら, 氏 of 尊氏.
fn whole_name(scan: &Scan<'_>, mut found: Range<usize>) -> Range<usize> {
    let (text, term) = (scan.text, |text| scan.lexicons.term(text));
    let name = &text[found.clone()];
    let before = trailing(line_before(text, found.start, 9), |c| {
        if name.starts_with(is_kanji) { is_kanji(c) } else { is_hiragana(c) }
    });
    if let Some(spaced) = line_before(text, found.start, 13).strip_suffix(' ').filter(|_| term(name).any(Term::GIVEN)) {
        let family = trailing(spaced, is_kanji);
        found.start -= if term(family).any(Term::FAMILY) && !is_title(family) { family.len() + 1 } else { 0 };
    } else if term(name).any(Term::GIVEN | Term::GIVEN_READING) {
        let is_family = |family| {
            term(family).any(Term::FAMILY) && !term(family).any(Term::FREQUENT)
                || before.len() == family.len() && term(family).any(Term::FAMILY_READING) && !ends_in_particle(family)
        };
        let families =
            before.char_indices().map(|(at, _)| &before[at..]).filter(|family| family.len() > 3 && !is_title(family));
        found.start -= families.into_iter().find(|family| is_family(family)).map_or(0, str::len);
    }
    let kana = trailing(name, is_hiragana);
    let given = if kana.is_empty() { name } else { kana };
    let longer = &text[found.end - given.len()..text.ceil_char_boundary(found.end + 1)];
    if longer.ends_with(['ら', 'こ', 'み', 'え', 'お', 'り', '氏'])
        && term(longer).any(Term::GIVEN)
        && (!kana.is_empty() || name.len() == 3)
    {
        found.end = range_of(text, longer).end;
    }
    found
}

fn ends_in_particle(text: &str) -> bool {
    text.ends_with(['は', 'が', 'を', 'に', 'の', 'と', 'で', 'へ', 'も', 'て'])
}

/// Whether a word is a whole subject or companion, in a sentence that is not about code, medicine or money.
fn is_subject(text: &str, word: Range<usize>) -> bool {
    let is_whole = !text[..word.start].ends_with(is_kanji);
    is_whole && text[word.end..].starts_with(['は', 'が', 'と', 'も', '、']) && !is_technical(text, word.start)
}

/// There an odd word is more likely a term than a name.
fn is_technical(text: &str, at: usize) -> bool {
    TECHNICAL.is_match(line_before(text, at, 90).rsplit('。').next().unwrap_or_default())
        || TECHNICAL.is_match(line_after(text, at, 120).split('。').next().unwrap_or_default())
}

fn is_title(word: &str) -> bool {
    among(word, HONORIFICS) || among(word, TITLES)
}

fn is_fragment(word: &Morpheme<'_>) -> bool {
    let is_single = word.text.chars().count() == 1
        && !among(
            word.text,
            "家 役 宛 方 達 等 側 邸 宅 派 系 的 戦 作 著 編 訳 元 前 故 現 兼 対 妻 夫 父 母 兄 弟 姉 妹",
        );
    word.text.chars().all(is_kanji) && !is_title(word.text) && (is_single || !word.is_known)
}

fn goes_on(last: &Morpheme<'_>, next: &Morpheme<'_>, kind: Kind) -> bool {
    let is_named = matches!(next.class, Class::Family | Class::Given | Class::Person);
    let is_rank = kind != Kind::Person && next.class == Class::Suffix;
    let completes = last.class != Class::Given
        && next.term.any(Term::GIVEN)
        && next.text.starts_with(is_kanji)
        && !is_title(next.text)
        && (kind == Kind::Person && last.class == Class::Family || !next.term.any(Term::FREQUENT));
    is_named || completes || is_fragment(next) && !(is_rank && among(next.text, "市 区 町 村 県 駅 郡 川 山 線"))
}

/// Words that together spell a listed name, where the analyser saw something else.
fn listed_name(scan: &Scan<'_>, words: &[Morpheme<'_>]) -> Option<(usize, Kind)> {
    let text = scan.text;
    let start = range_of(text, words[0].text).start;
    let in_kanji = words
        .iter()
        .take(5)
        .take_while(|word| word.text.chars().all(is_kanji) && !among(word.text, HONORIFICS))
        .count();
    let after_number = text[..start].ends_with(|c: char| c.is_ascii_digit());
    (1..=in_kanji).rev().filter(|_| !after_number).find_map(|count| {
        let parts = &words[..count];
        let name = &text[start..range_of(text, parts[count - 1].text).end];
        let (term, length) = (scan.lexicons.term(name), name.chars().count());
        let is_odd = |word: &Morpheme<'_>| {
            let is_single = word.text.chars().count() == 1
                && !matches!(word.class, Class::Suffix | Class::Prefix | Class::Number | Class::Other);
            is_single
                || !word.is_known
                || !word.term.any(Term::ORDINARY) && word.class != Class::Country
                || matches!(word.class, Class::Family | Class::Given)
        };
        let is_name = match length {
            _ if term.any(Term::VOCABULARY) || length > 6 => false,
            3.. if term.any(Term::WHOLE_NAME) && !term.any(Term::FREQUENT) => true,
            _ if term.any(Term::ORDINARY) || !parts.iter().any(is_odd) => false,
            2.. if term.any(Term::FAMILY | Term::GIVEN) && !term.any(Term::FREQUENT) => true,
            3.. => split_name(name, scan.lexicons).is_some_and(|at| {
                let is_word = |half: &str| scan.lexicons.term(half).any(Term::FREQUENT | Term::VOCABULARY);
                !is_word(&name[..at]) && !is_word(&name[at..]) || parts.iter().filter(|word| is_odd(word)).count() >= 2
            }),
            _ => false,
        };
        is_name.then_some((count, Kind::Person))
    })
}

/// Whatever stands before an honorific or と申します, unless it is a role such as お客様.
fn addressed(scan: &Scan<'_>, words: &[Morpheme<'_>], index: usize) -> Option<(usize, Kind)> {
    let text = scan.text;
    let start = range_of(text, words[index].text).start;
    let is_polite = index > 0 && words[index - 1].class == Class::Prefix && among(words[index - 1].text, "お ご 御");
    let after_hiragana_word = words[index].class == Class::Particle && index > 0 || is_polite;
    (1..=3).filter(|_| !after_hiragana_word).find_map(|count| {
        let parts = words.get(index..index + count)?;
        let end = range_of(text, parts[count - 1].text).end;
        let (name, after) = (&text[start..end], line_after(text, end, 24).trim_start_matches(' '));
        let next = words.get(index + count).map_or(leading(after, is_japanese), |next| next.text);
        let term = scan.lexicons.term(name);
        let is_listed = term.any(Term::FAMILY | Term::GIVEN);
        let is_plain = term.any(Term::ORDINARY);
        let is_introduced = after.starts_with("と申し") || after.starts_with("といいます");
        let is_name = match name.chars().count() {
            _ if among(name, ROLES)
                || is_title(name)
                || term.any(Term::VOCABULARY)
                || parts[0].class == Class::Prefix && count > 1 =>
            {
                false
            }
            ..=4 if name.chars().all(is_kanji) && (among(next, HONORIFICS) || is_introduced) => {
                is_listed
                    || !is_plain
                        && parts.iter().all(|part| is_fragment(part) || !part.term.any(Term::ORDINARY))
                        && !name.ends_with(['屋', '者'])
            }
            1..=3 if name.chars().all(is_kanji) && among(next, TITLES) => {
                let is_single = count == 1 && name.len() == 3 && !text[..start].ends_with(is_kanji);
                term.any(Term::FAMILY)
                    && if is_single {
                        !among(name, "前 元 新 現 副 総 名 本 当 正 助 全 大 女 男")
                    } else {
                        name.len() > 3 && !term.any(Term::FREQUENT)
                    }
            }
            _ => false,
        };
        is_name.then_some((count, Kind::Person))
    })
}

/// What the analyser takes for a proper noun, or does not know.
fn tagged(scan: &Scan<'_>, words: &[Morpheme<'_>], index: usize) -> Option<(usize, Kind)> {
    let word = &words[index];
    let length = word.text.chars().count();
    let in_kanji = word.text.starts_with(is_kanji);
    let beside = |offset: isize| index.checked_add_signed(offset).and_then(|index| words.get(index));
    let after_number = scan.text[..range_of(scan.text, word.text).start].ends_with(|c: char| c.is_ascii_digit());
    // The analyser is older than many words, and cuts them up: 糖化, 脂質異常症.
    let makes_word = [(-1, 0), (0, 1), (-1, 1), (0, 2), (-2, 0)].into_iter().any(|(from, to)| {
        let range = beside(from)
            .zip(beside(to))
            .map(|(from, to)| range_of(scan.text, from.text).start..range_of(scan.text, to.text).end);
        range.is_some_and(|range| {
            scan.text[range.clone()].chars().all(is_kanji) && scan.lexicons.is_ordinary(&scan.text[range])
        })
    });
    let kind = match word.class {
        _ if word.term.any(Term::VOCABULARY) || after_number && length == 1 || makes_word => return None,
        Class::Family | Class::Given | Class::Person if in_kanji => Kind::Person,
        Class::Family | Class::Given if length >= 3 && word.is_known && !word.term.any(Term::ORDINARY) => Kind::Person,
        Class::Proper
            if in_kanji
                && (!word.term.any(Term::ORDINARY)
                    || word.term.any(Term::FAMILY) && !word.term.any(Term::FREQUENT)) =>
        {
            if word.term.any(Term::FAMILY) { Kind::Person } else { Kind::Word }
        }
        Class::Noun
            if in_kanji
                && word.term.any(Term::FAMILY | Term::GIVEN)
                && !word.term.any(Term::FREQUENT)
                && is_subject(scan.text, range_of(scan.text, word.text)) =>
        {
            Kind::Person
        }
        _ if in_kanji && !word.is_known && !word.term.any(Term::ORDINARY) && word.class != Class::Number => Kind::Word,
        _ => return None,
    };
    Some((1, kind))
}

/// A given name after a space, or one in kana, which the analyser takes for grammar.
fn given_name_after<'t>(scan: &Scan<'t>, family: Range<usize>) -> &'t str {
    let after = line_after(scan.text, family.end, 30);
    let rest = after.strip_prefix(' ').unwrap_or(after);
    let is_spaced = rest.len() < after.len();
    let run = match rest.chars().next() {
        Some(c) if is_kanji(c) && is_spaced => leading(rest, is_kanji),
        Some(c) if is_katakana(c) => leading(rest, is_katakana),
        _ => leading(rest, is_hiragana),
    };
    let mut ends: Vec<usize> = run.char_indices().map(|(at, c)| at + c.len_utf8()).take(4).collect();
    ends.reverse();
    let given = ends.into_iter().map(|end| &run[..end]).find(|given| {
        let remainder = &rest[given.len()..];
        let is_listed = scan.lexicons.term(given).any(Term::GIVEN) && !is_title(given);
        if given.starts_with(is_hiragana) {
            let is_grammar = given.starts_with(['は', 'が', 'を', 'に', 'の', 'と', 'で', 'へ', 'も', 'や', 'ら'])
                && given.chars().count() < 3
                || [
                    "さん", "さま", "くん", "ちゃ", "から", "まで", "より", "など", "です", "とも", "との", "にも",
                    "たち", "こと", "なら",
                ]
                .iter()
                .any(|start| given.starts_with(start));
            let ends_word = !remainder.starts_with(is_hiragana)
                || remainder
                    .starts_with(['は', 'が', 'を', 'に', 'の', 'と', 'で', 'へ', 'も', 'や', 'ら', 'さ', 'ち', 'く']);
            return is_listed && given.len() > 3 && !is_grammar && ends_word;
        }
        let is_whole = given.len() == run.len()
            || HONORIFICS.split(' ').chain(TITLES.split(' ')).any(|title| remainder.starts_with(title));
        is_whole && !is_title(given) && (is_listed || is_spaced && !scan.lexicons.is_ordinary(given))
    });
    given.filter(|_| scan.text[family].chars().count() <= 3).map_or("", |given| &after[..range_of(after, given).end])
}
