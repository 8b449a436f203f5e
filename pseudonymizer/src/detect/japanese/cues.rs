//! Names that only their place in the sentence gives away. Most are in hiragana, which the analyser takes for grammar.

use super::{ROLES, ends_in_particle, is_technical, is_title};
use crate::detect::{Scan, among, leading, line_after, line_before, pattern, range_of, trailing};
use crate::kind::Kind;
use crate::lexicon::Term;
use crate::script::{is_hiragana, is_japanese, is_kanji, is_katakana};

pattern!(HONORIFIC = r"ちゃん|くん|さん|さま|君|様|先生|先輩|と申し|といいます");
pattern!(
    ROLE = r"(?:息子|娘|[長次三][男女]|[夫妻兄姉弟妹孫甥姪嫁]|祖[父母]|旦那|彼氏|彼女|親友|友人|友達|同僚|上司|部下|[先後]輩|担当|代表|主人公"
    r"|[弊当]社|シェフ|オーナー|管理人|スタッフ|メンバー|ヒロイン|[店院社部課]長|[作画築治業飾]家|[作著記]者|[講医]師|[歌選]手|[俳女声]優|宰相)(?:の|・|、|\()?|(?:名前|名|担当|後任|講師|司会|通訳)は"
 r"|(?:お疲れ(?:様|さま)です|おります|こんにちは|はじめまして)[、。!]"
);
// A mention, and who speaks in a chat.
pattern!(
    IN_CHAT = r"(?m)@([々ぁ-ヺー一-龥]{1,8})(?: |$)|(?:^|:\d\d\]?[ \t])([々ぁ-ヺー一-龥]{1,8})(?:[:\t「]| \d\d?:\d\d)"
);
pattern!(INTRODUCED = r"[々ァ-ヺー一-龥A-Za-z]の([一-龥])(?:です|でございます)");
pattern!(INITIALS = r"\b([A-Z][・.][A-Z]\.?) ?(?:様|さん|氏|くん|ちゃん)");
pattern!(READING = r"[々一-龥] ?\(([ぁ-ゖァ-ヺー]{1,8}[ ・]?[ぁ-ゖァ-ヺー]{1,8})[)、,]");

const PARTICLES: [char; 10] = ['は', 'が', 'を', 'に', 'の', 'と', 'で', 'へ', 'も', 'や'];

/// No name in hiragana is longer.
const MAX_KANA_BYTES: usize = 8 * 'あ'.len_utf8();

pub(super) fn find(scan: &mut Scan<'_>) {
    let text = scan.text;
    let mut names = Vec::new();
    names.extend(HONORIFIC.find_iter(text).filter_map(|honorific| before_honorific(scan, honorific.range())));
    names.extend(ROLE.find_iter(text).filter_map(|role| after_role(scan, role.end())));
    names.extend(text.split(|c| !is_hiragana(c)).filter(|run| !run.is_empty()).filter_map(|run| opening(scan, run)));
    for name in IN_CHAT.captures_iter(text).filter_map(|groups| groups.get(1).or(groups.get(2))) {
        let (name, term) = (name.as_str(), scan.lexicons.term(name.as_str()));
        let is_listed = term.any(Term::FAMILY | Term::GIVEN) && !term.any(Term::FREQUENT)
            || is_kana_name(scan, name) && !name.contains(is_kanji);
        names.extend((is_listed && !term.any(Term::VOCABULARY) && !among(name, ROLES)).then_some(name));
    }
    for reading in READING.captures_iter(text).filter_map(|groups| groups.get(1)) {
        let written = trailing(line_before(text, reading.start() - 1, 15).trim_end(), is_kanji);
        let is_name = reading.as_str().contains(' ')
            || !scan.lexicons.is_ordinary(written) && is_kana_name(scan, reading.as_str());
        names.extend(is_name.then_some(reading.as_str()));
    }
    names.extend(
        INTRODUCED
            .captures_iter(text)
            .filter_map(|groups| groups.get(1))
            .map(|name| name.as_str())
            .filter(|name| is_short_name(name)),
    );
    names.extend(INITIALS.captures_iter(text).filter_map(|groups| groups.get(1)).map(|name| name.as_str()));
    let known = scan.findings.iter().filter(|finding| finding.kind == Kind::Person).map(|finding| finding.range());
    let known: Vec<_> = known.chain(names.iter().map(|name| range_of(text, name))).collect();
    names.extend(known.into_iter().filter_map(|name| companion(scan, name.end)));
    for name in names {
        let range = range_of(text, name);
        if !scan.is_settled(range.start) {
            scan.hide_words(range, Kind::Person);
        }
    }
}

/// A given name, a family name, or one after the other.
fn is_kana_name(scan: &Scan<'_>, kana: &str) -> bool {
    let is = |kana: &str, kinds| kana.len() > 3 && scan.lexicons.term(kana).any(kinds);
    let (family, given) = (Term::FAMILY | Term::FAMILY_READING, Term::GIVEN | Term::GIVEN_READING);
    is(kana, family | given | Term::WHOLE_NAME)
        || kana.char_indices().any(|(at, _)| is(&kana[..at], family) && is(&kana[at..], Term::GIVEN))
}

/// A family name of one kanji. Nearly all are everyday words too, so these are the ones that many people bear.
fn is_short_name(name: &str) -> bool {
    among(
        name,
        "林 森 原 東 西 南 北 関 堀 辻 岡 谷 星 島 岸 泉 平 中 沖 畑 浜 菅 秦 柳 桂 藤 榊 堺 橘 楠 滝 牧 巽 乾 轟 金 李 王 張 陳 劉 朴 崔 楊",
    )
}

/// The next in a list of people: 岡と藤も, 田中、平.
fn companion<'t>(scan: &Scan<'t>, at: usize) -> Option<&'t str> {
    let after = line_after(scan.text, at, 36);
    let after = ["さん", "くん", "ちゃん"].iter().find_map(|honorific| after.strip_prefix(honorific)).unwrap_or(after);
    let rest = after.strip_prefix(['と', '、', '・', '&', 'や'])?;
    let run = leading(rest, if rest.starts_with(is_kanji) { is_kanji } else { is_katakana });
    let term = scan.lexicons.term(run);
    let is_listed = term.any(Term::ANY_NAME)
        && !term.any(Term::VOCABULARY)
        && (run.starts_with(is_katakana) || !term.any(Term::FREQUENT));
    (is_short_name(run) || is_listed && !among(run, ROLES)).then_some(run)
}

fn is_word(scan: &Scan<'_>, kana: &str) -> bool {
    scan.lexicons.term(kana).any(Term::ORDINARY | Term::WORD_READING)
}

/// ゆかりちゃん and さとうさん, but not たくさん, おかあさん or これはちゃんと.
fn before_honorific<'t>(scan: &Scan<'t>, honorific: std::ops::Range<usize>) -> Option<&'t str> {
    let text = scan.text;
    let run = trailing(line_before(text, honorific.start, MAX_KANA_BYTES), |c| is_hiragana(c) || c == 'ー');
    let (title, after) = (&text[honorific.clone()], &text[honorific.end..]);
    let is_grammar = title == "ちゃん"
        && after.starts_with('と')
        && (ends_in_particle(run) || run.ends_with(['ら', 'ば']) && run.len() != 9)
        || title == "くん"
            && after.starts_with(['だ', 'で'])
            && text[..honorific.start - run.len()].ends_with(is_kanji)
        || among(title, "君 様 先生 先輩")
            && (ends_in_particle(run)
                || run.ends_with(['な', 'た', 'る', 'い', 'う'])
                    && is_japanese_before(text, honorific.start - run.len()));
    let with_title = |name: &'t str| &text[honorific.start - name.len()..honorific.end];
    let endings = || run.char_indices().map(|(at, _)| &run[at..]).filter(|name| name.len() > 3);
    if is_grammar || endings().any(|name| name.len() > 6 && is_word(scan, with_title(name))) || among(run, ROLES) {
        return None;
    }
    // A name begins the run of kana, or follows a particle.
    let starts_word = |name: &&str| {
        let before = &text[..honorific.start - name.len()];
        if name.len() == run.len() {
            !(before.ends_with(|c| is_kanji(c) || is_katakana(c)) && name.starts_with(PARTICLES))
        } else {
            ends_in_particle(before)
        }
    };
    let is_pet_name = |name: &str| among(title, "ちゃん くん") && name.len() <= 12 && name.ends_with(['っ', 'ー']);
    let name = endings()
        .filter(starts_word)
        .find(|name| is_pet_name(name) || is_kana_name(scan, name) || among(title, "ちゃん くん") && name.len() <= 9)?;
    let is_role = among(name, ROLES) || is_word(scan, with_title(name));
    (!is_role).then(|| if is_pet_name(name) { with_title(name) } else { name })
}

fn is_japanese_before(text: &str, at: usize) -> bool {
    text[..at].ends_with(is_japanese)
}

/// 息子のはると, スタッフのマイ, 担当・林.
fn after_role<'t>(scan: &Scan<'t>, at: usize) -> Option<&'t str> {
    let after = line_after(scan.text, at, MAX_KANA_BYTES + 6);
    let first = after.chars().next()?;
    let script = [is_hiragana, is_katakana, is_kanji].into_iter().find(|script| script(first))?;
    let run = leading(after, script);
    let is_linked = scan.text[..at].ends_with(['の', '・', '(', 'は']);
    let is_greeting = scan.text[..at].ends_with(['、', '。', '!']) && after[run.len()..].starts_with("です");
    if !is_hiragana(first) {
        let term = scan.lexicons.term(run);
        let is_introduced = is_greeting
            || is_linked
                && ["です", "でござ", "と申", "(", ")"].iter().any(|ending| after[run.len()..].starts_with(ending));
        let is_likely = is_katakana(first)
            && (is_introduced || !term.any(Term::FREQUENT) || after[run.len()..].starts_with(['は', 'と']))
            || is_linked && (is_introduced || !term.any(Term::FREQUENT) || is_short_name(run));
        let is_name = term.any(Term::ANY_NAME) && !term.any(Term::VOCABULARY) && !is_title(run) && !among(run, ROLES);
        return (is_name && is_likely && !is_technical(scan.text, at) || is_name && is_introduced).then_some(run);
    }
    let before_copula = run.split_once("です").map(|(name, _)| name);
    if let Some(name) = before_copula.filter(|name| is_linked && (6..=15).contains(&name.len()) && !is_word(scan, name))
    {
        return Some(name);
    }
    kana_names(after, run).filter(|_| is_linked).find(|name| {
        let is_given = scan.lexicons.term(name).any(Term::GIVEN);
        (is_given || name.len() > 6 && is_kana_name(scan, name))
            && (!is_word(scan, name)
                || is_given
                    && !is_technical(scan.text, at)
                    && !among(name, "ところ ように ような こと ため もの よう なか ほう とき まえ うち いえ もと"))
    })
}

/// A given name that opens a clause, or follows another name: ゆうとも一緒, みっちゃんとりなと.
fn opening<'t>(scan: &Scan<'t>, run: &'t str) -> Option<&'t str> {
    let start = range_of(scan.text, run).start;
    let rest = match ["ちゃんと", "くんと", "さんと"].iter().find_map(|honorific| run.split_once(honorific)) {
        Some((_, rest)) => rest,
        None if is_japanese_before(scan.text, start) => return None,
        None => run,
    };
    let after = line_after(scan.text, range_of(scan.text, rest).start, MAX_KANA_BYTES);
    let begins_with_word = |name: &str| {
        rest.char_indices()
            .take(7)
            .map(|(at, c)| &rest[..at + c.len_utf8()])
            .any(|start| start.len() >= name.len() && is_word(scan, start))
    };
    kana_names(after, rest).find(|name| {
        name.len() <= 12
            && name.len() < rest.len()
            && scan.lexicons.term(name).any(
                if name.len() == 9 && name.ends_with(['た', 'と', 'こ', 'な', 'み', 'き']) {
                    Term::GIVEN | Term::GIVEN_READING
                } else {
                    Term::GIVEN
                },
            )
            && !begins_with_word(name)
            && !name.char_indices().any(|(at, _)| {
                at > 3
                    && is_word(scan, &name[..at])
                    && name[at..].starts_with(PARTICLES)
                    && name.len() == at + 3
                    && !name.ends_with('と')
            })
    })
}

/// The beginnings of a run of kana that a particle or the run's end follows, longest first.
fn kana_names<'t>(text: &'t str, run: &'t str) -> impl Iterator<Item = &'t str> {
    let run = &run[..run.floor_char_boundary(text.len())];
    let ends = run.char_indices().rev().map(|(at, c)| at + c.len_utf8());
    ends.filter(move |&end| end > 3 && (end == run.len() || run[end..].starts_with(PARTICLES)))
        .map(move |end| &run[..end])
        .filter(|name| !name.ends_with(['が', 'を', 'で']))
}
