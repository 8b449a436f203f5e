//! What the words around an ordinary word say about it: whether Bill is a man or a debt.

use super::among;
use super::tokens::{Shape, Tokens};
use crate::lexicon::Word;
use crate::script::{is_japanese, is_line_break};

pub(super) const TITLES: &str = "mr mrs ms miss mx dr prof professor doctor sir dame madam rev sgt capt lt officer judge nurse \
    senator sen governor gov president mayor coach aunt auntie uncle grandma grandpa";
const RELATIONS: &str = "wife husband son daughter brother sister friend boyfriend girlfriend bf gf partner cousin nephew niece \
    boss manager colleague coworker neighbour neighbor roommate landlord tenant client patient kid buddy mate ex fiance fiancee";
const GREETINGS: &str = "hi hey hello dear thanks thx ty cheers morning bye congrats sorry welcome yo cc attn rip";
const SIGN_OFFS: &str = "regards sincerely cheers thanks best yours faithfully warmly love wishes you";
/// These take a person as their object.
const BEFORE_PERSON: &str = "ask asked tell told call called text texted email emailed met meet ping pinged thank invite invited \
    remind married dating saw with from by cc dm messaged miss love hate blame";
/// These take a person as their subject.
const AFTER_PERSON: &str = "said says told tells asked asks wrote writes thinks thought wants wanted called texted replied knows \
    knew loves likes hates lives lived died went came emailed mentioned agreed joined owes needs gave got took looks himself herself";
const DETERMINERS: &str = "the a an this that these those my your his her its our their some any no each every another";
const NAMED_THINGS: &str = "disease syndrome disorder palsy sign reflex test score scale criteria lymphoma sarcoma thyroiditis tendon \
    maneuver manoeuvre procedure fracture cyst algorithm theorem law principle distance equation formula distribution \
    transform method ratio index model effect paradox conjecture constant series coefficient correlation tree sort filter";

/// Whether a title, an introduction or a signature makes this word a name, whatever it is.
pub(super) fn introduces_person(tokens: Tokens<'_>, index: usize) -> bool {
    let token = tokens.at(index);
    let back = |count: usize| tokens.word(index.wrapping_sub(count));
    let (gap, previous) = (tokens.gap(index), back(1));
    let is_name_word = token.word.any(Word::ALSO_NAME) || !token.familiar;
    if token.word.any(Word::FUNCTION) && !(is_name_word && token.is_capitalised()) || among(tokens.word(index), TITLES)
    {
        return false;
    }
    let is_proper = token.shape == Shape::Capitalised && !token.word.any(Word::VOCABULARY);
    let after_number = tokens.at(index.wrapping_sub(2)).shape == Shape::Number;
    let is_titled = match gap {
        " " | ". " | "." if among(previous, "mr mrs mx dr prof") || previous == "Ms" => {
            !after_number && (token.is_capitalised() || is_name_word)
        }
        " " => {
            among(previous, TITLES)
                && (is_proper && tokens.at(index - 1).is_capitalised() || is_name_word && token.is_capitalised())
        }
        _ => false,
    };
    let is_introduced = gap == " "
        && (among(previous, "is")
            && among(back(2), "name surname")
            && among(back(3), "my his her last first whose")
            && (is_name_word || is_proper)
            || among(previous, "named called") && is_proper && token.word.any(Word::ANY_NAME));
    let after = tokens.gap(index + 1);
    let has_honorific = ["さん", "様", "氏", "くん", "ちゃん", "先生"]
        .iter()
        .any(|honorific| after.trim_start().starts_with(honorific))
        || after == "-" && among(tokens.word(index + 1), "san sama kun chan sensei");
    let signs = gap.contains(is_line_break)
        && gap.len() < 6
        && among(previous, SIGN_OFFS)
        && gap.starts_with([',', '\n', '\r', '!'])
        && ends_line(tokens, index);
    is_titled || is_introduced || has_honorific || signs && (is_name_word || is_proper)
}

/// Whether an ordinary word is used as a name here.
pub(super) fn makes_name(tokens: Tokens<'_>, index: usize) -> bool {
    let token = tokens.at(index);
    if !token.word.any(Word::ANY_NAME) || is_eponym(tokens, index) {
        return false;
    }
    let (gap, after) = (tokens.gap(index), tokens.gap(index + 1));
    let (previous, next) = (tokens.previous(index), tokens.next(index));
    let (before, following) = (tokens.at(index.wrapping_sub(1)), tokens.at(index + 1));
    let is_given = token.word.any(Word::ALSO_GIVEN);
    let is_usual = token.word.any(Word::ALSO_NAME);
    let is_public = token.word.any(Word::VOCABULARY);
    let is_function = token.word.any(Word::FUNCTION);
    let after_determiner = among(previous, DETERMINERS) && previous != "that";
    let in_identifier = index > 0 && ["", "_", ".", "::", "/"].contains(&gap)
        || index + 1 < tokens.all.len() && ["", "_", ".", "::", "("].contains(&after);

    // Bill Gates, mark brown, rose.hill.
    let is_full_name = is_given
        && following.word.any(Word::ALSO_FAMILY)
        && !following.word.any(Word::FUNCTION)
        && following.is_capitalised() == token.is_capitalised()
        && (after == " " || token.shape == Shape::Lower && [".", "_"].contains(&after) && !is_public)
        && (token.is_capitalised() || !is_function && !after_determiner);
    if is_full_name {
        return true;
    }
    if in_identifier || after_determiner && !after.starts_with("'s") {
        return false;
    }
    let greeted = among(tokens.word(index.wrapping_sub(1)), GREETINGS) && [" ", ", ", ": "].contains(&gap);
    let is_speaker = speaks(tokens, index);
    let acts = among(next, AFTER_PERSON);
    let is_owner = after.starts_with("'s");
    let is_relation = among(tokens.word(index.wrapping_sub(1)), RELATIONS) && [" ", ", "].contains(&gap);
    let is_alone = next.is_empty() || following.word.any(Word::FUNCTION) && !among(next, DETERMINERS);

    if token.shape != Shape::Capitalised {
        let is_paired = among(next, "and") && among(tokens.next(index + 1), "i me")
            || among(previous, "and") && among(tokens.previous(index - 1), "me");
        let is_cued = greeted && is_alone
            || is_speaker
            || acts
            || is_relation && is_alone
            || is_paired
            || among(previous, BEFORE_PERSON) && is_alone
            || is_owner && !after_determiner;
        return is_given
            && is_cued
            && (!is_function || is_speaker || acts && next.ends_with(['s', 'd']) || greeted && next.is_empty());
    }
    if is_public {
        let is_addressed = among(previous, "ask asked tell told met thank invite remind married");
        return is_usual
            && (greeted
                || is_speaker
                || is_relation
                || is_addressed
                || among(next, "said told asked wrote thinks texted replied emailed"));
    }
    if is_function && !is_usual {
        return false;
    }
    if greeted || is_relation || is_speaker && is_usual {
        return is_usual || !token.word.any(Word::COMMON);
    }
    if begins_sentence(tokens, index) {
        // "Mark is late" against "Mark the file", and "Will said" against "Will it rain".
        let is_subject = acts
            || is_owner
            || among(next, "is was has had and will can from")
            || after.starts_with(',')
            || ends_line(tokens, index);
        let is_rare = !token.word.any(Word::COMMON) && token.word.any(Word::NAME);
        return is_rare
            || is_given && (is_subject || next.ends_with("ed"))
            || is_usual && (acts || is_owner || next == "began");
    }
    // In a heading every word has a capital.
    let is_titled = |token: super::tokens::Token| {
        token.shape == Shape::Capitalised && token.familiar && !token.word.any(Word::ALSO_NAME)
    };
    let in_heading = !next.is_empty() && next != "I" && is_titled(following)
        || !previous.is_empty() && is_titled(before) && !begins_sentence(tokens, index - 1);
    is_given && !(in_heading && is_function)
        || !in_heading && (is_usual || !token.word.any(Word::COMMON) || acts || is_owner)
}

/// Parkinson's disease and Dijkstra's algorithm are named after people, and name none.
pub(super) fn is_eponym(tokens: Tokens<'_>, index: usize) -> bool {
    let is_possessive = ["'s ", "' "].contains(&tokens.gap(index + 1));
    let thing = tokens.word(index + 1);
    // Mina's test and Holt's disease may be somebody's own.
    let is_known = tokens.at(index).word.any(Word::MEDICAL_NAME)
        && among(thing, "disease syndrome palsy thyroiditis lymphoma sarcoma");
    is_possessive && (is_known || among(thing, "algorithm theorem law paradox conjecture"))
        || tokens.gap(index + 1) == " "
            && among(thing, NAMED_THINGS)
            && tokens.at(index).is_capitalised()
            && (is_known || among(tokens.previous(index), "the a an"))
}

pub(super) fn begins_sentence(tokens: Tokens<'_>, index: usize) -> bool {
    let gap = tokens.gap(index);
    index == 0
        || gap.contains(['.', '!', '?', ':', '"', '\n', '\r', '\t', '|', '*', '[', '(', '>', '=', '#'])
        || gap.contains("- ")
        || gap.ends_with('\'')
        || gap == ","
        || gap.contains(is_japanese)
}

fn ends_line(tokens: Tokens<'_>, index: usize) -> bool {
    let after = tokens.gap(index + 1).trim_start_matches(' ');
    after.starts_with(is_line_break) || after.is_empty() && index + 1 == tokens.all.len()
}

/// `Bill: …`, `[10:02] bill: …`, `<bill> …` and `Bill  10:02 AM`.
fn speaks(tokens: Tokens<'_>, index: usize) -> bool {
    let (gap, after) = (tokens.gap(index), tokens.gap(index + 1));
    let after_time =
        tokens.at(index.wrapping_sub(1)).shape == Shape::Number || among(tokens.word(index.wrapping_sub(1)), "am pm");
    let opens = index == 0 || gap.ends_with(is_line_break) || after_time && gap.ends_with([' ', '\t']);
    let before_time = tokens.at(index + 1).shape == Shape::Number && tokens.gap(index + 2) == ":";
    opens && (after.starts_with(':') && tokens.at(index + 1).is_word() || before_time)
        || gap.ends_with('<') && after.starts_with("> ")
}
