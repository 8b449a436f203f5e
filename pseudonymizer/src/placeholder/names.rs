//! Names that sound real and are in no list, so that they are nobody's and never turn up in an answer by chance.

use std::sync::LazyLock;

use unicode_script::{Script, UnicodeScript};

use super::pick;
use crate::lexicon::{Lexicons, Term, Word};
use crate::script::{Case, is_hiragana, is_kanji, is_katakana};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Given,
    Family,
}

/// Beginnings, middles and endings.
type Syllables = [&'static str; 3];

const LATIN_GIVEN: Syllables = [
    "Al Ar Bel Bren Cal Car Cor Dal Dar Del Dor Ed El Em Er Fel Fen Gal Gar Hal Hel Il Is Jan Jor Kal Kel Ker Lan Lor \
     Mal Mar Mer Nal Nor Ol Or Per Ral Ren Ros Sal Sel Tal Ter Tor Val Ver Wil Zel",
    "am ar el en il im in ol or ev ad is",
    "ana anna ara ella ena enna essa etta iana ika ila ina inda isa ita ona ora adan ando ario avin emon eric evan ian \
     idan ion omir oran ovan",
];
const LATIN_FAMILY: Syllables = [
    "Ash Bal Bar Bex Bram Brad Cal Car Chad Cran Dal Dun Eld Elm Fair Far Fen Gar Glad Had Hal Har Hol Kel Ken Kirk Lang \
     Lin Lock Mar Mel Mor New Nor Oak Pel Pen Rad Ram Red Rud Sal Sel Shel Stan Tal Thorn Tur Wal Wen Whit Win Wych Yar",
    "an en er in ing ol es am is el on ar",
    "borne bridge brook bury by combe cott croft dale den field ford gate grove hall ham holm hurst land leigh low mere \
     mont more ridge shaw stead ston thorpe ton vale ward well wick win wold wood worth",
];
const KANJI_FAMILY: Syllables = [
    "楢 樫 柊 梶 桐 椎 槙 榎 葛 蓮 萩 菱 篠 笹 鷹 鶴 鴨 鷲 熊 駒 磯 汐 滝 澄 霧 霜 朝 若 深 浅 広 真 早 柚 杉 栗 梅 藍 菊 稲",
    "ノ 野 見 之 井 ヶ",
    "峰 瀬 沢 浦 崎 岡 倉 森 原 里 橋 堀 塚 垣 園 畑 淵 江 浜 島 坂 谷 宮 城 戸 尾 岸 沼 磐 庭",
];
const KANJI_GIVEN: Syllables = [
    "悠 湊 颯 蒼 凛 澪 奏 律 紬 詩 遥 岳 峻 慧 暁 朔 瑛 琉 柾 梓 絢 綺 穂 燈 晄 皓 惺 碧 翠 凪",
    "乃 之 央 那 衣 実 由 久",
    "斗 哉 輔 吾 馬 矢 彦 樹 介 平 朗 音 香 菜 葉 花 帆 恵 代 璃 奈 世 緒 紀",
];
const KATAKANA: Syllables = [
    "アル エル オル カル ケル サル セル タル テル ドル ナル ノル ハル ベル マル メル ラン レン ロン ヴァル ガル ゼル フェル ブラン",
    "ミ ネ ラ リ ロ ベ デ ナ モ ガ ティ ヴィ",
    "トン ソン マン ディン ヴィク モンド リック ネス ダール ベック ノフ ティス ロワ ミラ セン ガード リオ ドール",
];
const HIRAGANA: Syllables = [
    "あさ いず かな きよ さえ しの すず たま ちさ なぎ はる ふみ まゆ みず ゆき りつ",
    "の み ほ よ ね ら せ ゆ",
    "のか ほみ ねか らみ せな よほ みえ ゆの",
];
const CYRILLIC: Syllables = [
    "Бел Вар Гор Дал Зор Кал Лад Мир Нев Рад Сел Тал",
    "ан ев ил ом ар ен ос ит",
    "анов евин ицын омов арин енко ович ельев",
];
const GREEK: Syllables =
    ["Αλ Βελ Δορ Θαλ Καλ Λεμ Μελ Νερ Παλ Σελ Ταρ Φιλ", "αν εμ ιν ολ αρ ιδ ον ατ", "άκη ίδη άτου ένου ώρα ίνα έλη άδη"];
const HANGUL: Syllables =
    ["강 남 도 류 문 배 서 안 윤 조 하 한", "가 다 라 미 보 서 예 재 채 하", "겸 담 람 린 솔 온 율 찬 휘 결"];

/// A name in the script and letter case of `like`. It grows with `attempt`, so there is always a free one.
pub(super) fn word(like: &str, role: Role, attempt: usize, lexicons: &Lexicons) -> String {
    static TABLES: LazyLock<[[Vec<&str>; 3]; 9]> = LazyLock::new(|| {
        [LATIN_GIVEN, LATIN_FAMILY, KANJI_GIVEN, KANJI_FAMILY, KATAKANA, HIRAGANA, CYRILLIC, GREEK, HANGUL]
            .map(|table| table.map(|syllables| syllables.split_whitespace().collect()))
    });
    let [latin_given, latin_family, kanji_given, kanji_family, katakana, hiragana, cyrillic, greek, hangul] = &*TABLES;
    let first = like.chars().find(|c| c.is_alphabetic()).unwrap_or('A');
    let [beginnings, middles, endings] = match (first.script(), role) {
        (_, Role::Given) if is_kanji(first) => kanji_given,
        _ if is_kanji(first) => kanji_family,
        _ if is_katakana(first) => katakana,
        _ if is_hiragana(first) => hiragana,
        (Script::Cyrillic, _) => cyrillic,
        (Script::Greek, _) => greek,
        (Script::Hangul, _) => hangul,
        (_, Role::Given) => latin_given,
        (_, Role::Family) => latin_family,
    };
    let mut tries = 0;
    loop {
        let length = attempt / 3 + tries / 12;
        let middle = std::iter::repeat_with(|| pick(middles)).take(length);
        let name: String = [pick(beginnings)].into_iter().chain(middle).chain([pick(endings)]).collect();
        let is_listed = if name.is_ascii() {
            lexicons.word(&name) != Word::default()
        } else {
            crate::script::is_japanese(first) && lexicons.term(&name) != Term::default()
        };
        if !is_listed {
            return Case::of(like).apply(&name);
        }
        tries += 1;
    }
}
