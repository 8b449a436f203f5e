//! What the words around an ordinary word say about it: whether Bill is a man or a debt.

use super::among;
use super::tokens::{Shape, Tokens};
use crate::lexicon::Word;
use crate::script::{is_japanese, is_line_break};

pub(super) const TITLES: &str = "mr mrs ms miss mx dr prof professor doctor sir dame madam rev sgt capt lt officer judge nurse \
    senator sen governor gov president mayor coach aunt auntie uncle grandma grandpa granny nana cousin lil dj pastor father sister";
const RELATIONS: &str = "wife husband son daughter brother sister friend boyfriend girlfriend bf gf partner cousin nephew niece \
    boss manager colleague coworker neighbour neighbor roommate landlord tenant client patient kid buddy mate ex fiance fiancee \
    sis bro bestie baby boy girl man mom dad mum niece teacher hubby";
const GREETINGS: &str = "hi hey hello dear thanks thx ty cheers morning bye congrats sorry welcome yo cc attn rip \
    bday birthday ily poor omg lol night goodnight gn luck";
const SIGN_OFFS: &str = "regards sincerely cheers thanks best yours faithfully warmly love wishes you";
/// These take a person as their object.
const BEFORE_PERSON: &str = "ask asked tell told call called text texted email emailed met meet ping pinged thank invite invited \
    remind married dating saw with w from by cc dm messaged miss love hate blame txt texting calling seeing naming give gave \
    sent bring brought follow like visit visiting vote";
/// These take a person as their subject.
const AFTER_PERSON: &str = "said says told tells asked asks wrote writes thinks thought wants wanted called texted replied knows \
    knew loves likes hates lives lived died went came emailed mentioned agreed joined owes needs gave got took looks himself herself who \
    scored plays played posted tweeted sings sang broke quit forgot promised kept keeps lied laughed cried seems";
const DETERMINERS: &str = "the a an this that these those my your his her its our their some any no each every another";
const NAMED_THINGS: &str = "disease syndrome disorder palsy sign reflex test score scale criteria lymphoma sarcoma thyroiditis tendon \
    maneuver manoeuvre procedure fracture cyst algorithm theorem law principle distance equation formula distribution \
    transform method ratio index model effect paradox conjecture constant series coefficient correlation tree sort filter \
    virus diet vaccine cycle curve rule";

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
                && (is_proper && tokens.at(index - 1).is_capitalised()
                    || is_name_word && (token.is_capitalised() || !token.word.any(Word::EVERYDAY)))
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

/// Whether the words around are those that stand around a person.
pub(super) fn is_cued(tokens: Tokens<'_>, index: usize) -> bool {
    let (previous, next) = (tokens.previous(index), tokens.next(index));
    let is_alone = next.is_empty() || tokens.at(index + 1).word.any(Word::FUNCTION) && !among(next, DETERMINERS);
    let is_paired = among(next, "and n") && among(tokens.next(index + 1), "i me his her")
        || among(previous, "and n") && among(tokens.previous(index - 1), "me");
    let is_object = comes_after(tokens, index, GREETINGS)
        || comes_after(tokens, index, RELATIONS)
        || among(previous, BEFORE_PERSON)
        || previous == "to" && among(tokens.previous(index - 1), "shoutout thanks talk talked talking spoke married");
    let is_addressed = tokens.gap(index + 1).trim() == "," && among(tokens.word(index + 1), "u you ur your");
    !after_determiner(tokens, index)
        && (is_object && is_alone
            || is_addressed
            || is_paired
            || among(next, AFTER_PERSON)
            || is_owner(tokens, index)
            || speaks(tokens, index))
}

/// Whether an ordinary word is used as a name here.
pub(super) fn makes_name(tokens: Tokens<'_>, index: usize) -> bool {
    let token = tokens.at(index);
    if !token.word.any(Word::ANY_NAME) {
        return is_stray_capital(tokens, index);
    }
    if is_eponym(tokens, index) || is_month(tokens, index) {
        return false;
    }
    let (gap, after) = (tokens.gap(index), tokens.gap(index + 1));
    let in_identifier = index > 0 && ["", "_", ".", "::", "/"].contains(&gap)
        || index + 1 < tokens.all.len() && ["", "_", ".", "::", "("].contains(&after);
    match token.shape {
        _ if begins_full_name(tokens, index) => true,
        _ if in_identifier => token.word.any(Word::OFTEN_NAME) && !token.technical,
        _ if after_determiner(tokens, index) && !is_owner(tokens, index) => false,
        Shape::Capitalised => capitalised_name(tokens, index),
        _ => uncapitalised_name(tokens, index),
    }
}

/// Bill Gates, mark brown, rose.hill, Carol_King.
fn begins_full_name(tokens: Tokens<'_>, index: usize) -> bool {
    let (token, following, after) = (tokens.at(index), tokens.at(index + 1), tokens.gap(index + 1));
    let is_public = token.word.any(Word::VOCABULARY);
    let is_plainly_given =
        token.shape == Shape::Capitalised && !token.technical && !is_public && !token.word.any(Word::FUNCTION);
    let is_surname =
        following.word.any(Word::ALSO_FAMILY) || is_plainly_given && following.word.any(Word::NAME | Word::PERSON);
    token.word.any(Word::ALSO_GIVEN)
        && is_surname
        && !following.word.any(Word::FUNCTION)
        && following.is_capitalised() == token.is_capitalised()
        && (after == " "
            || token.shape != Shape::Upper
                && [".", "_", "-"].contains(&after)
                && !is_public
                && !token.word.any(Word::PART))
        && (token.is_capitalised() || !token.word.any(Word::FUNCTION) && !after_determiner(tokens, index))
}

fn uncapitalised_name(tokens: Tokens<'_>, index: usize) -> bool {
    let (word, previous, next) = (tokens.at(index).word, tokens.previous(index), tokens.next(index));
    if word.any(Word::FUNCTION) {
        let acts = among(next, AFTER_PERSON) && next.ends_with(['s', 'd']);
        let is_greeted = comes_after(tokens, index, GREETINGS) && next.is_empty();
        // No auxiliary follows a preposition.
        let is_object = among(previous, "from with for about");
        return word.any(Word::ALSO_GIVEN) && (acts || is_greeted || is_object || speaks(tokens, index));
    }
    // A noun needs an article, and a verb an object: "the big jack", "to rob a bank".
    let has_article =
        among(tokens.previous(index.wrapping_sub(1)), "a an the") && !previous.is_empty() && !is_verb(previous);
    let is_verb =
        among(next, DETERMINERS) || among(next, "me him them us it you up") || among(previous, "i we they you");
    let is_seldom_word = word.any(Word::NAME) && word.any(Word::PERSON) && !word.any(Word::COMMON | Word::VOCABULARY);
    let is_bare = (word.any(Word::OFTEN_NAME) || is_seldom_word)
        && !has_article
        && !is_verb
        && (!tokens.at(index).technical || word.any(Word::OFTEN_NAME) && is_whole_phrase(tokens, index));
    let is_family =
        word.any(Word::ALSO_FAMILY) && !word.any(Word::EVERYDAY | Word::VOCABULARY) && !tokens.at(index).technical;
    let is_unattached = word.any(Word::ALSO_GIVEN)
        && !word.any(Word::EVERYDAY)
        && !tokens.at(index).technical
        && !is_verb
        && is_whole_phrase(tokens, index)
        && !among(previous, "in on of at by into to be is are was so too very");
    is_bare
        || is_unattached
        || !is_verb && is_bare_subject(tokens, index)
        || word.any(Word::ALSO_GIVEN) && is_cued(tokens, index)
        || is_family && (among(next, AFTER_PERSON) || is_owner(tokens, index))
}

/// "musk ruined it", "is summer still coming": a thing would have an article, and a person needs none.
fn is_bare_subject(tokens: Tokens<'_>, index: usize) -> bool {
    let (token, previous, next) = (tokens.at(index), tokens.previous(index), tokens.next(index));
    let is_name = token.word.any(Word::ALSO_GIVEN)
        || !token.word.any(Word::EVERYDAY)
            && (token.word.any(Word::ALSO_FAMILY) || token.word.any(Word::NAME) && token.word.any(Word::PERSON));
    let opens_clause = previous.is_empty()
        || previous.ends_with("ly")
        || among(
            previous,
            "and but so when if because cuz that think thought believe bet guess heard said is does did why how",
        );
    let acts = next.ends_with("ed") || among(next, "is was has will should would can just still never always really");
    is_name && opens_clause && acts && !token.technical && !token.word.any(Word::VOCABULARY)
}

fn capitalised_name(tokens: Tokens<'_>, index: usize) -> bool {
    let (token, previous, next) = (tokens.at(index), tokens.previous(index), tokens.next(index));
    let (is_given, is_usual) = (token.word.any(Word::ALSO_GIVEN), token.word.any(Word::ALSO_NAME));
    let is_function = token.word.any(Word::FUNCTION);
    let is_addressed = comes_after(tokens, index, GREETINGS) || comes_after(tokens, index, RELATIONS);
    if token.word.any(Word::VOCABULARY) {
        let is_object = among(previous, "ask asked tell told met thank invite remind married");
        let acts = among(next, "said told asked wrote thinks texted replied emailed");
        return is_usual
            && (is_addressed
                || is_object
                || acts
                || speaks(tokens, index)
                || !token.technical && !begins_sentence(tokens, index));
    }
    if is_function && !is_usual {
        return false;
    }
    let after_initial = tokens.word(index.wrapping_sub(1)).len() == 1
        && tokens.at(index - 1).is_capitalised()
        && !among(previous, "a i")
        && [" ", ". "].contains(&tokens.gap(index));
    if is_addressed
        || speaks(tokens, index) && is_usual
        || after_initial
            && (!token.technical || tokens.word(index.wrapping_sub(2)).len() == 1 || tokens.gap(index) == ". ")
    {
        return is_usual || !token.word.any(Word::EVERYDAY);
    }
    let acts = among(next, AFTER_PERSON) || is_owner(tokens, index);
    let is_rare = !token.word.any(Word::COMMON);
    if begins_sentence(tokens, index) {
        // "Mark is late" against "Mark the file", and "Will said" against "Will it rain".
        let is_subject = acts
            || next.ends_with("ed")
            || among(
                next,
                "is was has had and to will can from should would could might must does did didn't doesn't isn't wasn't won't can't too also just never always",
            )
            || tokens.gap(index + 1).starts_with(',')
            || ends_line(tokens, index);
        let is_bare = token.word.any(Word::OFTEN_NAME)
            && (!token.technical || is_whole_phrase(tokens, index))
            && !among(next, DETERMINERS);
        return is_bare
            || is_rare && token.word.any(Word::NAME | Word::PERSON) && (is_subject || !token.technical)
            || is_subject
                && (is_given
                    || !token.technical
                        && token.word.any(Word::NAME)
                        && token.word.any(Word::PERSON)
                        && !token.word.any(Word::EVERYDAY))
            || is_usual
                && (acts
                    || !token.technical
                        && (next.ends_with("ed") || among(next, "is was has and") && !token.word.any(Word::EVERYDAY)));
    }
    let in_heading = in_heading(tokens, index);
    is_given && !(in_heading && is_function)
        || !in_heading
            && (acts
                || is_rare
                || is_usual && !token.word.any(Word::TECHNICAL)
                || !token.technical && !token.word.any(Word::EVERYDAY))
}

/// A less common word with a capital, in the middle of a sentence.
fn is_stray_capital(tokens: Tokens<'_>, index: usize) -> bool {
    let token = tokens.at(index);
    token.shape == Shape::Capitalised
        && !token.technical
        && !token.word.any(Word::EVERYDAY | Word::VOCABULARY | Word::FUNCTION)
        && tokens.gap(index) == " "
        && tokens.at(index.wrapping_sub(1)).shape == Shape::Lower
        && !after_determiner(tokens, index)
        && !in_heading(tokens, index)
}

/// In a heading every word has a capital.
fn in_heading(tokens: Tokens<'_>, index: usize) -> bool {
    let is_titled = |index: usize| {
        let token = tokens.at(index);
        token.shape == Shape::Capitalised
            && token.familiar
            && !token.word.any(Word::ALSO_NAME)
            && tokens.word(index).len() > 1
    };
    !tokens.next(index).is_empty() && is_titled(index + 1)
        || !tokens.previous(index).is_empty() && is_titled(index - 1) && !begins_sentence(tokens, index - 1)
}

/// "Assigned to rob" and "jack will do it", as against "round robin", "grace period" and `GRANT ALL`.
fn is_whole_phrase(tokens: Tokens<'_>, index: usize) -> bool {
    let is_edge = |word: &str, index: usize| {
        let known = tokens.at(index).word;
        word.is_empty()
            || known.any(Word::FUNCTION)
            || known.any(Word::VOCABULARY) && !known.any(Word::TECHNICAL)
            || is_verb(word)
    };
    tokens.at(index).shape != Shape::Upper
        && is_edge(tokens.previous(index), index.wrapping_sub(1))
        && is_edge(tokens.next(index), index + 1)
        && !tokens.gap(index).ends_with('-')
        && !tokens.gap(index + 1).starts_with('-')
}

fn is_month(tokens: Tokens<'_>, index: usize) -> bool {
    let is_day = |other: usize, gap: usize| {
        tokens.at(other).shape == Shape::Number && [" ", "/", "-"].contains(&tokens.gap(gap))
    };
    among(tokens.word(index), "jan april may june august")
        && (among(
            tokens.previous(index),
            "in since until till last next this early late mid every during of before after",
        ) || is_day(index + 1, index + 1) && tokens.gap(index + 2) != ":"
            || is_day(index.wrapping_sub(1), index) && tokens.gap(index - 1) != ":")
}

pub(super) fn is_verb(word: &str) -> bool {
    among(word, AFTER_PERSON) || among(word, BEFORE_PERSON) || word.ends_with("ed") || word.ends_with("ing")
}

fn comes_after(tokens: Tokens<'_>, index: usize, words: &str) -> bool {
    among(tokens.word(index.wrapping_sub(1)), words) && [" ", ", ", ": "].contains(&tokens.gap(index))
}

fn after_determiner(tokens: Tokens<'_>, index: usize) -> bool {
    let previous = tokens.previous(index);
    among(previous, DETERMINERS) && previous != "that" && !(previous == "her" && is_verb(tokens.previous(index - 1)))
}

fn is_owner(tokens: Tokens<'_>, index: usize) -> bool {
    tokens.gap(index + 1).starts_with("'s") || tokens.gap(index + 1) == " '" && tokens.word(index + 1) == "s"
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
