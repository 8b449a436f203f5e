//! Street addresses in Latin and other alphabets. One telling piece anchors an address, which then takes in all the
//! numbers and names around it: a house number or a town left beside a placeholder would give the place away.

use std::collections::HashSet;
use std::sync::LazyLock;

use super::tokens::{Shape, Token, Tokens};
use super::{Scan, among, line_before, pattern, range_of};
use crate::kind::Kind;
use crate::lexicon::Word;
use crate::script::{folded, is_line_break};

const STREETS: &str =
    "street st road rd avenue ave lane ln boulevard blvd crescent cres terrace parkway pkwy highway hwy mews sq str";
/// Street types that are also everyday words.
const VAGUE_STREETS: &str = "drive dr way court ct place pl close square circle cir row walk grove gardens hill park plaza trail \
    loop alley quay wharf parade rise view heights ridge green gate path pike crossing cove broadway esplanade vale bridge \
    gateway turnpike expressway freeway causeway pass run point landing meadows manor chase croft mount springs";
const STREETS_BEFORE_NAME: &str = "rue rua rúa via viale calle carrer avenida avda av avenue piazza piazzale corso strada ul ulica \
    aleja chemin allée impasse quai paseo praça travessa largo vicolo jalan οδός λεωφόρος πλατεία улица ул";
const STREETS_AFTER_NAME: &str = "u utca út útja tér rkp krt kapu strasse straße gate gade vei vej tee põik chome";
const STREET_ENDINGS: [&str; 24] = [
    "strasse", "straße", "gasse", "platz", "allee", "damm", "weg", "straat", "laan", "gracht", "plein", "gatan",
    "vägen", "gata", "veien", "vegen", "vej", "gade", "stræde", "katu", "ntie", "kuja", "braut", "vegur",
];
const UNITS: &str = "apt apartment suite ste unit flat box postbox psc pmb";
const LINKS: &str = "de del della des di da do dos das du la le les el l d e y z u na nad pod am an der den im van von ten upon sur \
    of floor fl room no st nd rd th po p o apo fpo dpo ku shi cho";
const STATES: &str = "al ak az ar ca co ct de dc fl ga hi id il in ia ks ky la me md ma mi mn ms mo mt ne nv nh nj nm ny nc nd oh ok or \
    pa pr ri sc sd tn tx ut vt va wa wv wi wy aa ae ap nsw vic qld";

static ANCHORS: LazyLock<HashSet<&str>> = LazyLock::new(|| {
    let lists = [STREETS, VAGUE_STREETS, STREETS_BEFORE_NAME, STREETS_AFTER_NAME, UNITS, "corner"];
    lists.into_iter().flat_map(str::split_whitespace).collect()
});

/// How many tokens an address reaches to either side of its anchor.
const REACH: usize = 24;

pattern!(
    POSTCODE = r"\b(?:[A-PR-UWYZ][A-HK-Y]?\d[A-Z0-9]? ?\d[ABD-HJLNP-UW-Z]{2}|[a-z]{1,2}\d[a-z0-9]? \d[abd-hjlnp-uw-z]{2}|[A-Z]\d[A-Z] ?\d[A-Z]\d)\b"
);

pub(super) fn find(scan: &mut Scan<'_>, tokens: &[Token]) {
    let tokens = Tokens { text: scan.text, all: tokens };
    let is_unit = |postcode: &str| among(&postcode[postcode.len() - 2..], "gb tb mb st nd rd th hz");
    let mut postcodes =
        POSTCODE.find_iter(scan.text).filter(|found| !is_unit(found.as_str())).map(|found| found.range()).peekable();
    let (mut index, mut floor) = (0, 0);
    while index < tokens.all.len() {
        let start = tokens.at(index).range().start;
        while postcodes.next_if(|postcode| postcode.start < start).is_some() {}
        let postcode = postcodes.peek().filter(|postcode| postcode.start == start && tokens.at(index).is_word());
        let postcode = postcode.and_then(|postcode| {
            Some((
                index,
                (index..index + 8).take_while(|&at| (1..=postcode.end).contains(&tokens.at(at).range().end)).last()?,
            ))
        });
        let Some((first, last)) = postcode.or_else(|| anchor(tokens, index)) else {
            index += 1;
            continue;
        };
        let (first, last) = (reach_back(tokens, first.max(floor), floor), reach_on(tokens, last));
        let mut range = tokens.span(first, last);
        let after = &scan.text[range.end..];
        let is_open = scan.text[range.clone()].matches('(').count() > scan.text[range.clone()].matches(')').count();
        range.end += usize::from(
            is_open && after.starts_with(')')
                || after.starts_with('.') && is_abbreviated(tokens, last) && !among(tokens.word(last), STREETS),
        );
        for line in scan.text[range].split(is_line_break) {
            let line = line.trim_start_matches([' ', '\t', '>', '?', '*']).trim_end();
            scan.hide(range_of(scan.text, line), Kind::Address);
        }
        index = last.max(index) + 1;
        floor = index;
    }
}

/// The tokens around `index` that are surely an address.
fn anchor(tokens: Tokens<'_>, index: usize) -> Option<(usize, usize)> {
    let (token, word) = (tokens.at(index), tokens.word(index));
    let is_number = |index: usize| tokens.at(index).shape == Shape::Number && tokens.word(index).len() <= 6;
    let is_spaced = |index: usize| [" ", ". ", ", ", " #", ". #", "."].contains(&tokens.gap(index));
    let is_name = |index: usize| {
        let token = tokens.at(index);
        token.is_word() && !token.word.any(Word::FUNCTION) && (token.is_capitalised() || !token.familiar)
    };
    if token.shape == Shape::Number {
        return numbered(tokens, index);
    }
    if !token.is_word() || tokens.gap(index).is_empty() && index > 0 {
        return None;
    }
    if token.familiar && token.shape == Shape::Lower && !ANCHORS.contains(word) {
        return None;
    }
    let number_after = is_number(index + 1) && is_spaced(index + 1) && is_house_number(tokens, index + 1);

    let is_street = among(word, STREETS) && word != "str";
    if (is_street || among(word, VAGUE_STREETS)) && tokens.gap(index) == " " {
        let is_part = |at: &usize| {
            let token = tokens.at(*at);
            let is_lower_name = token.shape == Shape::Lower
                && !token.word.any(Word::FUNCTION)
                && (is_street || token.word.any(Word::ALSO_NAME));
            (is_name(*at) || is_lower_name || among(tokens.word(*at), "st nd rd th n s e w"))
                && [" ", ". ", "-"].contains(&tokens.gap(at + 1))
        };
        let first = (0..index).rev().take(4).take_while(is_part).last().unwrap_or(index);
        let number = first.wrapping_sub(
            if tokens.word(first).len() == 1 || !tokens.gap(first).is_empty() || first == 0 || is_number(first - 1) {
                1
            } else {
                2
            },
        );
        let is_measure =
            among(tokens.word(first), "minute minutes min hour hours mile miles km lane way gb tb day year");
        let is_cased = is_street || token.is_capitalised() == tokens.at(index.wrapping_sub(1)).is_capitalised();
        if is_number(number)
            && (first < index || is_street && token.is_capitalised())
            && tokens.gap(first).len() <= 2
            && !is_measure
            && is_cased
        {
            return Some((number, index));
        }
        let is_named =
            first < index && tokens.at(index - 1).is_capitalised() && !among(tokens.word(index - 1), "wall main silk");
        let is_proper = token.is_capitalised()
            && !token.technical
            && !tokens.at(index - 1).familiar
            && !token.word.any(Word::ALSO_NAME);
        if is_named && (is_proper || is_street && (token.is_capitalised() && word.len() > 2 || number_after)) {
            return Some((index - 1, index));
        }
    }
    if among(word, STREETS_BEFORE_NAME) && is_spaced(index + 1) {
        let has_name = (index + 1..index + 4).any(|at| is_name(at) && !tokens.at(at).word.any(Word::VOCABULARY));
        let after_number = is_number(index.wrapping_sub(1)) && is_spaced(index);
        let before_number =
            (index + 2..index + 7).take_while(|&at| is_spaced(at) && is_part(tokens, at - 1)).any(is_number);
        if has_name && (after_number || before_number) && (word != "via" || after_number && before_number) {
            return Some((index, index + 1));
        }
    }
    let has_ending = || !token.familiar && STREET_ENDINGS.iter().any(|ending| folded(word).ends_with(ending));
    if number_after
        && (has_ending()
            || among(word, STREETS_AFTER_NAME) && is_name(index.wrapping_sub(1)) && !tokens.at(index - 1).familiar)
    {
        return Some((index, index + 1));
    }
    if number_after && among(word, UNITS) {
        let is_sure = among(word, "apt postbox psc") || among(tokens.word(index.wrapping_sub(1)), "po o");
        let goes_on = token.is_capitalised()
            && (reach_on(tokens, index + 1) > index + 2 || reach_back(tokens, index, 0) + 2 < index);
        return (is_sure || goes_on).then_some((index, index + 1));
    }
    let is_zip = is_number(index + 1)
        && tokens.gap(index + 1) == " "
        && tokens.word(index + 1).len() == 4 + usize::from(word.len() == 2);
    if is_zip
        && token.shape == Shape::Upper
        && among(word, STATES)
        && is_name(index.wrapping_sub(1))
        && (word != "ID" || tokens.gap(index) == ", ")
    {
        return Some((index - 1, index + 1));
    }
    // The post offices of the American forces, whose first line may be a ship.
    if among(word, "uss usns usnv uscgc") && token.shape == Shape::Upper && among(tokens.word(index + 2), "apo fpo dpo")
    {
        return Some((index, index + 2));
    }
    let is_corner = word == "corner"
        && tokens.next(index) == "of"
        && (is_name(index + 2) || tokens.at(index + 2).is_capitalised() || is_number(index + 2));
    is_corner.then(|| (index - usize::from(tokens.previous(index) == "the"), index + 2))
}

/// A name and a number, in either order, where the sentence or the layout says that it is a place.
fn numbered(tokens: Tokens<'_>, index: usize) -> Option<(usize, usize)> {
    let is_strange = |at: usize| {
        let token = tokens.at(at);
        token.is_word()
            && (!token.familiar || token.is_capitalised() && !token.word.any(Word::USUAL))
            && tokens.word(at).len() > 3
            && token.shape != Shape::Upper
    };
    let after_name = tokens.gap(index) == " " && is_strange(index.wrapping_sub(1));
    let before_name = tokens.gap(index + 1) == " "
        && (is_strange(index + 1)
            || tokens.at(index + 1).shape == Shape::Capitalised && !tokens.at(index + 1).word.any(Word::VOCABULARY));
    if !(after_name || before_name) || tokens.word(index).len() > 5 || !is_house_number(tokens, index) {
        return None;
    }
    let (first, last) = (reach_back(tokens, index, 0), reach_on(tokens, index));
    let numbers = (first..=last).filter(|&at| tokens.at(at).shape == Shape::Number).count();
    let before = line_before(tokens.text, tokens.at(first).range().start, 40).to_ascii_lowercase();
    let is_stated = ["address", "lives", "live ", "lived", "located", "moved", "ship", "deliver"]
        .iter()
        .any(|cue| before.contains(cue));
    let is_year = tokens.word(index).len() == 4 && ("1900".."2040").contains(&tokens.word(index));
    let is_placed = among(tokens.previous(first), "at on to in is")
        && after_name
        && !is_year
        && tokens.at(index - 1).is_capitalised();
    let is_laid_out = after_name
        && numbers >= 2
        && (tokens.at(first).shape == Shape::Number || last > index + 1)
        && tokens.at(index - 1).is_capitalised();
    (is_stated || is_placed || is_laid_out || after_name && among(tokens.next(index), STREETS)).then_some((first, last))
}

/// Not a piece of a time, a version or an amount.
fn is_house_number(tokens: Tokens<'_>, index: usize) -> bool {
    let touches = |gap: usize, other: usize| {
        [".", ":", ","].contains(&tokens.gap(gap))
            && tokens.at(other).shape == Shape::Number
            && tokens.word(gap).len() < 5
    };
    !touches(index, index.wrapping_sub(1))
        && !touches(index + 1, index + 1)
        && !tokens.gap(index + 1).starts_with('%')
        && !among(tokens.word(index + 1), "mg mcg ml ms am pm gb mb years")
}

fn is_part(tokens: Tokens<'_>, index: usize) -> bool {
    let (token, word) = (tokens.at(index), tokens.word(index));
    let is_key = tokens.gap(index + 1).starts_with([':', '=']);
    match token.shape {
        Shape::Settled => false,
        Shape::Number => word.len() <= 6 && !is_key && tokens.gap(index) != ":",
        _ if is_key => false,
        _ if tokens.gap(index).is_empty() && index > 0 => true,
        Shape::Lower
            if word.len() <= 2 && tokens.gap(index + 1).is_empty() && tokens.at(index + 1).shape == Shape::Number =>
        {
            true
        }
        Shape::Lower => {
            !token.familiar
                || [LINKS, STREETS, UNITS, STREETS_BEFORE_NAME, STREETS_AFTER_NAME].iter().any(|list| among(word, list))
                    && word != "via"
                || token.word.any(Word::NAME) && token.word.any(Word::VOCABULARY) && !token.word.any(Word::COMMON)
        }
        _ => {
            !token.word.any(Word::FUNCTION)
                || word.len() <= 2 && word != "I" && token.shape == Shape::Upper
                || among(word, LINKS)
                || word == "Via"
        }
    }
}

fn is_abbreviated(tokens: Tokens<'_>, index: usize) -> bool {
    let token = tokens.at(index);
    let after_type = token.shape == Shape::Number && among(tokens.word(index.wrapping_sub(1)), STREETS_AFTER_NAME);
    after_type
        || token.is_word()
            && (tokens.word(index).len() <= 3 && !token.word.any(Word::COMMON)
                || tokens.word(index).len() == 1
                || among(tokens.word(index), "apt ave blvd avda"))
}

/// Whether what stands before this token can stand inside an address.
fn is_inner_gap(tokens: Tokens<'_>, index: usize) -> bool {
    let gap = tokens.gap(index);
    let is_full_stop = gap.starts_with('.')
        && tokens.word(index) != "and"
        && !is_abbreviated(tokens, index - 1)
        && !among(tokens.word(index), UNITS);
    let is_quoted_line = gap.contains('\n') && gap.chars().all(|c| "\r\n >?*,.)".contains(c));
    gap.len() <= 10 && !is_full_stop && (is_quoted_line || gap.chars().all(|c| " ,.-/#()'\r".contains(c)))
}

fn reach_back(tokens: Tokens<'_>, anchor: usize, floor: usize) -> usize {
    let mut first = anchor;
    for index in (floor..anchor).rev().take(REACH) {
        let gap = tokens.gap(index + 1);
        let is_joining = tokens.word(index) == "and"
            && tokens.at(index.wrapping_sub(1)).is_capitalised()
            && tokens.at(first).is_word();
        // The house number is where an address begins, unless a flat's number stands before it.
        let is_past_number = tokens.at(first).shape == Shape::Number
            && tokens.at(index).is_word()
            && first < anchor
            && gap != " "
            && !gap.is_empty();
        let opens_sentence = super::context::begins_sentence(tokens, index)
            && tokens.at(index).word.any(Word::COMMON)
            && !tokens.at(index).word.any(Word::ANY_NAME)
            && !among(tokens.word(index), UNITS);
        if !(is_part(tokens, index) || is_joining)
            || !is_inner_gap(tokens, index + 1)
            || gap.contains(is_line_break)
            || gap == ","
            || is_past_number
            || opens_sentence
        {
            break;
        }
        if !(is_joining || tokens.at(index).shape == Shape::Lower && among(tokens.word(index), "of no")) {
            first = index;
        }
    }
    first
}

fn reach_on(tokens: Tokens<'_>, anchor: usize) -> usize {
    let mut last = anchor;
    for index in (anchor + 1..tokens.all.len()).take(REACH) {
        let (token, gap) = (tokens.at(index), tokens.gap(index));
        let is_joining =
            tokens.word(index) == "and" && tokens.at(index + 1).is_capitalised() && tokens.word(index + 1) != "I";
        // In lower case, a town is known only by its place between commas or before a postcode.
        let is_town = token.shape == Shape::Lower
            && !token.word.any(Word::FUNCTION)
            && tokens.at(anchor).shape != Shape::Capitalised
            && token.word.any(Word::NAME)
            && gap.starts_with(',');
        if !(is_part(tokens, index) || is_joining || is_town)
            || !is_inner_gap(tokens, index)
            || gap == "," && token.shape == Shape::Number && tokens.word(index).len() != 5
        {
            break;
        }
        // A new line belongs only if all of it does, or if it ends the address with a postcode.
        if gap.contains(is_line_break)
            || gap.starts_with(". ") && token.word.any(Word::COMMON) && !among(tokens.word(index), UNITS)
        {
            let line = (index..index + 12)
                .take_while(|&at| is_part(tokens, at) && (at == index || !tokens.gap(at).contains(is_line_break)));
            let end = line.clone().last().unwrap_or(index);
            let is_whole = tokens.gap(end + 1).contains(is_line_break) && gap.matches('\n').count() < 2
                || end + 1 == tokens.all.len();
            if !is_whole
                && !line.into_iter().any(|at| tokens.at(at).shape == Shape::Number && tokens.word(at).len() >= 3)
            {
                break;
            }
        }
        let is_dangling = token.shape == Shape::Lower && token.word.any(Word::FUNCTION) && !gap.is_empty();
        if !is_dangling {
            last = index;
        }
    }
    last
}
