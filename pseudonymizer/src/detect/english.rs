//! Names outside Japanese script. A word is hidden unless it is known to be ordinary; an ordinary word is hidden where
//! its context makes it a name.

use std::ops::Range;

use super::context;
use super::tokens::{Shape, Token, Tokens};
use super::{Scan, among, leading, line_after, line_before, trailing};
use crate::kind::Kind;
use crate::lexicon::Word;

const PARTICLES: &str =
    "de het op  del della der den di da do dos du la le van von bin binti ibn al el ben ter ten mac st";
const COMPANY_FORMS: &str =
    "ltd limited inc incorporated llc llp lp plc gmbh ag corp corporation co pty bv nv sa sarl srl oy kk holdings";

/// The most words in a company's name.
const MAX_COMPANY_WORDS: usize = 5;

pub(super) fn find(scan: &mut Scan<'_>, tokens: &[Token]) {
    let tokens = Tokens { text: scan.text, all: tokens };
    let mut marks: Vec<Option<Kind>> = (0..tokens.all.len()).map(|index| by_itself(tokens, index)).collect();
    // Twice, since a name may run on in either direction.
    for index in 0..marks.len() {
        if marks[index].is_none() && continues(tokens, &marks, index.wrapping_sub(1), index) {
            marks[index] = Some(Kind::Person);
        }
    }
    for index in (0..marks.len()).rev() {
        if marks[index].is_none() && continues(tokens, &marks, index + 1, index) {
            marks[index] = Some(Kind::Person);
        }
    }

    let mut first = 0;
    for (index, mark) in marks.iter().enumerate() {
        if tokens.at(index).is_word()
            && among(tokens.word(index), COMPANY_FORMS)
            && let Some(range) = company(tokens, index)
        {
            scan.hide_words(range, Kind::Org);
        }
        let is_joined =
            marks.get(index + 1).is_some_and(Option::is_some) && within_name(tokens, index + 1) && index - first < 8;
        if mark.is_some() && is_joined {
            continue;
        }
        if let Some(kind) = marks[first..=index].iter().flatten().min().filter(|_| mark.is_some()) {
            let range = tokens.span(first, index);
            let is_term = first < index && scan.is_vocabulary(&tokens.text[range.clone()]);
            let has_dot = among(tokens.word(index), "jr sr") && tokens.gap(index + 1).starts_with('.');
            if !is_term {
                scan.hide_words(with_digits(scan, range.start..range.end + usize::from(has_dot)), *kind);
            }
        }
        first = index + 1;
    }
}

/// In `mina87` and `n0tpublic` the digits are as telling as the word.
fn with_digits(scan: &Scan<'_>, word: Range<usize>) -> Range<usize> {
    let before = trailing(line_before(scan.text, word.start, 16), |c| c.is_ascii_alphanumeric());
    let after = leading(line_after(scan.text, word.end, 16), |c| c.is_ascii_alphanumeric());
    let start = word.start - if before.ends_with(char::is_numeric) { before.len() } else { 0 };
    start..word.end + if after.starts_with(char::is_numeric) { after.len() } else { 0 }
}

fn by_itself(tokens: Tokens<'_>, index: usize) -> Option<Kind> {
    let (token, word) = (tokens.at(index), tokens.word(index));
    if !token.is_word() || word.chars().nth(1).is_none() {
        return None;
    }
    // Most words of any text, for which none of the rules below can hold.
    let is_plain = token.shape == Shape::Lower
        && token.word.any(Word::COMMON | Word::VOCABULARY)
        && !token.word.any(Word::ALSO_NAME);
    if is_plain && tokens.gap(index + 1).is_ascii() && tokens.gap(index + 1) != "-" {
        return None;
    }
    if context::introduces_person(tokens, index) {
        return Some(Kind::Person);
    }
    if token.familiar {
        return context::makes_name(tokens, index).then_some(Kind::Person);
    }
    let is_name = token.word.any(Word::NAME | Word::MOSTLY_NAME);
    let is_listed = token.word.any(Word::ANY_NAME);
    let is_trade_name = token.word.any(Word::MEDICAL_NAME)
        && (token.technical || !is_listed)
        && !token.word.any(Word::PERSON | Word::ALSO_NAME);
    let letters = word.chars().count();
    let (before, after) = (tokens.gap(index), tokens.gap(index + 1));
    let in_code = before.is_empty() && index > 0
        || after.is_empty() && index + 1 < tokens.all.len()
        || before.ends_with(['_', '`', '$'])
        || before.ends_with("--")
        || before == "."
        || before == "::"
        || after.starts_with(['_', '(', '`', '=', '['])
        || [".", "::"].contains(&after) && index + 1 < tokens.all.len();
    let is_prose = !in_code
        && (tokens.previous(index).contains(char::is_alphabetic) || !tokens.next(index).is_empty())
        && tokens.at(index.wrapping_sub(1)).shape != Shape::Number;
    let is_abbreviation = word.is_ascii()
        && match token.shape {
            _ if !word.contains(['a', 'e', 'i', 'o', 'u', 'y', 'A', 'E', 'I', 'O', 'U', 'Y']) => {
                letters <= 6 && word != "Ng"
            }
            Shape::Upper => {
                letters <= 2 || letters <= 3 && !token.word.any(Word::MOSTLY_NAME) || letters <= 5 && !is_listed
            }
            Shape::Lower if letters <= 2 => {
                in_code || !token.word.any(Word::MOSTLY_NAME) || tokens.previous(index) == "et"
            }
            Shape::Lower => letters <= 4 && (!is_listed && (token.technical || !is_prose) || in_code && !is_name),
            _ => in_code && (letters <= 2 || letters <= 4 && !is_name && !token.word.any(Word::PERSON)),
        };
    // Few abbreviations have a J, and many people go by initials that do.
    let is_initials = token.shape == Shape::Upper && letters == 2 && word.contains('J') && is_prose;
    let is_abbreviation =
        is_abbreviation && (in_code || token.technical || !is_initials && !context::is_cued(tokens, index));
    let is_function = after.starts_with('(') && !is_listed;
    let is_symbol = letters <= 2 && word.contains(|c| ('α'..='ω').contains(&c));
    let is_safe = is_abbreviation || is_trade_name || is_function || is_symbol || context::is_eponym(tokens, index);
    (!is_safe).then_some(if is_listed { Kind::Person } else { Kind::Word })
}

/// Whether what parts this token from the one before can stand inside a name.
fn within_name(tokens: Tokens<'_>, index: usize) -> bool {
    let after_initial = tokens.word(index.wrapping_sub(1)).chars().count() == 1;
    match tokens.gap(index) {
        " " | "-" => true,
        "_" => tokens.at(index).word.any(Word::ANY_NAME) && tokens.at(index.wrapping_sub(1)).word.any(Word::ANY_NAME),
        "." | ". " => after_initial || among(tokens.word(index.wrapping_sub(1)), "st"),
        ", " => among(tokens.word(index), "jr sr"),
        "" => tokens.at(index.wrapping_sub(1)).is_capitalised(),
        _ => false,
    }
}

/// Whether the name at `name` takes in its neighbour at `index`.
fn continues(tokens: Tokens<'_>, marks: &[Option<Kind>], name: usize, index: usize) -> bool {
    let is_marked = |index: usize| marks.get(index).is_some_and(Option::is_some);
    let (token, word) = (tokens.at(index), tokens.word(index));
    let follows = name < index || name == usize::MAX;
    let step = |index: usize| if follows { index.wrapping_add(1) } else { index.wrapping_sub(1) };
    let is_name_word = token.word.any(Word::ALSO_NAME) && (token.is_capitalised() || !token.word.any(Word::FUNCTION));
    let back = if follows { name.wrapping_sub(1) } else { name + 1 };
    if !token.is_word() || !is_marked(name) && !is_marked(back) {
        return false;
    }
    let is_listed_with = is_marked(name)
        && [", ", ",", ";", "\t", "\",\""].contains(&tokens.gap(index.max(name)))
        && tokens.at(name).shape == token.shape
        || among(tokens.word(name), "and or n") && is_marked(back) && tokens.at(back).shape == token.shape
        || is_marked(name) && tokens.gap(index.max(name)) == " & ";
    if is_listed_with
        && is_name_word
        && (token.is_capitalised() || token.word.any(Word::ALSO_GIVEN) || !token.word.any(Word::EVERYDAY))
    {
        return follows || !context::begins_sentence(tokens, index) || token.word.any(Word::ALSO_GIVEN);
    }
    if !is_marked(name) || !within_name(tokens, index.max(name)) {
        return false;
    }
    let seed = tokens.at(name);
    let leads_on = within_name(tokens, index.max(step(index)).min(tokens.all.len()));
    let beyond = tokens.at(step(index));
    if word.chars().nth(1).is_none() {
        let has_dot = tokens.gap(index + 1).starts_with('.');
        let is_between =
            leads_on && (is_marked(step(index)) || beyond.is_capitalised() && beyond.word.any(Word::ALSO_NAME));
        let is_middle =
            word == "a" && marks[name] == Some(Kind::Person) && seed.shape == Shape::Lower && !beyond.familiar;
        return is_between && (has_dot || is_middle || token.is_capitalised() || !among(word, "a i u"))
            || token.is_capitalised()
                && seed.is_capitalised()
                && (has_dot && !follows || !among(word, "a i") && (follows || marks[name] == Some(Kind::Person)))
            || !follows && seed.word.any(Word::NAME) && token.is_capitalised() && !among(word, "a i");
    }
    let is_chained = among(tokens.word(step(index)), PARTICLES) && is_marked(step(step(index)));
    let is_prefixed = !follows && token.is_capitalised();
    if among(word, PARTICLES)
        && (is_prefixed || leads_on && (is_chained || is_marked(step(index)) || beyond.is_capitalised() && follows))
        || follows && among(word, "jr sr ii iii")
    {
        return true;
    }
    if among(word, context::TITLES) || among(word, COMPANY_FORMS) {
        return among(word, "lil dj");
    }
    let after_link = seed.familiar && (among(tokens.word(name), PARTICLES) || tokens.word(name).len() == 1);
    match (token.is_capitalised(), seed.is_capitalised() || after_link) {
        // "Ring Mina", as against "Rose Holt".
        (true, true) if is_name_word => {
            follows
                || token.word.any(Word::ALSO_GIVEN)
                || !among(word, "ring call page cook read love")
                || !context::begins_sentence(tokens, index)
        }
        (true, true) => {
            let is_plain = token.word.any(Word::FUNCTION)
                || token.word.any(Word::VOCABULARY) && !token.word.any(Word::NAME | Word::RARE_NAME);
            let is_second =
                !is_marked(back) || !within_name(tokens, back.max(name).min(tokens.all.len())) || after_link;
            let fits = token.shape == seed.shape && !tokens.gap(index.max(name)).is_empty() || after_link;
            (!token.familiar || !token.word.any(Word::USUAL) && follows) && fits
                || !is_plain
                    && fits
                    && marks[name] == Some(Kind::Person)
                    && (follows && is_second && !seed.word.any(Word::VOCABULARY)
                        || token.word.any(Word::ANY_NAME) && !context::begins_sentence(tokens, index))
        }
        (false, _) if seed.shape == Shape::Lower && marks[name] == Some(Kind::Person) => {
            let fits = token.word.any(if follows { Word::ALSO_FAMILY } else { Word::ALSO_GIVEN });
            let is_surname = follows
                && !token.technical
                && token.word.any(Word::NAME | Word::PERSON)
                && !token.word.any(Word::EVERYDAY | Word::FUNCTION | Word::VOCABULARY)
                && !context::is_verb(word)
                || follows
                    && seed.word.any(Word::NAME | Word::PERSON)
                    && !token.technical
                    && token.word.any(Word::NAME)
                    && context::is_verb(tokens.next(index))
                    && !token.word.any(Word::FUNCTION);
            !token.familiar && (word.len() > 2 || follows)
                || is_surname
                || is_name_word && fits
                || after_link && follows && !token.word.any(Word::FUNCTION)
        }
        (false, _) => !token.familiar && tokens.gap(index.max(name)) == "-",
        _ => false,
    }
}

/// The name before Ltd or Inc, even if each of its words is ordinary.
fn company(tokens: Tokens<'_>, form: usize) -> Option<Range<usize>> {
    let is_sure = among(tokens.word(form), "ltd inc llc llp plc gmbh pty");
    if !(is_sure || tokens.at(form).is_capitalised())
        || ![" ", ", ", " & "].contains(&tokens.gap(form))
        || tokens.gap(form + 1).starts_with(['-', '(', '_'])
    {
        return None;
    }
    let last = form.checked_sub(1)?;
    let capitalised = tokens.at(last).is_capitalised();
    let belongs = |index: &usize| {
        let token = tokens.at(*index);
        let is_linked = *index == last || [" ", " & ", "-", ""].contains(&tokens.gap(index + 1));
        let is_opening_word = *index < last
            && context::begins_sentence(tokens, *index)
            && among(tokens.word(*index), "ask call email tell invoice pay dear contact client");
        is_linked
            && token.is_word()
            && !token.word.any(Word::FUNCTION)
            && !is_opening_word
            && token.is_capitalised() == capitalised
    };
    let most = if capitalised { MAX_COMPANY_WORDS } else { 2 * usize::from(is_sure) };
    let first = (0..=last).rev().take(most).take_while(belongs).last()?;
    (first < last || !tokens.at(last).word.any(Word::VOCABULARY)).then(|| tokens.span(first, last))
}
