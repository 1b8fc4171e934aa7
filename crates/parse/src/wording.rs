//! What can be told from English words alone: which phrases need no second look, and which hold a limit or a negation.

use std::sync::LazyLock;

use regex_automata::Input;
use regex_automata::meta::Regex;

/// Words that say nothing about what is wanted.
const FILLERS: &str = "a an the this that these those it its they them their he she him her his i me my we us our you \
your of for to in on at as with about from by is are be being s please pls kindly can could would will just now hi hello \
hey thanks thank and then also too so because since want wants need needs like number sort out handle go ahead";

/// Words that turn the meaning of those around them.
const NEGATIONS: &str = "not no never without t dont cannot except instead neither nor rather skip stop";

/// Words that limit how much is done, or when. A model drops them if the operation has no parameter for them.
const LIMITS: &str = "only except minus excluding half partial partially part portion percent tomorrow tonight later until till next schedule \
monday tuesday wednesday thursday friday saturday sunday if unless once when whenever provided assuming";

/// Verbs of an operation or a request that only finds something out.
const TELLING: &str = "get find search fetch retrieve list look lookup locate calculate calc compute solve estimate predict \
forecast determine identify analyze analyse count compare evaluate examine provide show display query read simulate \
recommend suggest detect measure translate describe browse view classify convert check obtain know tell explain derive";

/// Verbs that change something.
const ACTING: &str = "add append archive assign book buy cancel change charge close copy create delete deploy edit email \
erase install invite kill mark merge modify move notify order pay place post publish purchase push refund remove rename \
replace reserve reset restart save schedule sell send set ship store submit transfer update upload write";

/// What may stand between the start of a phrase and its verb.
const LEAD_INS: &str = "please pls kindly can could would will you i we d m am like want need to help me us also then \
first second third finally lastly next now additionally after that let s and";

/// Words with which a request speaks of itself.
const ASIDES: &str = "help assist assistance task question thing calculation function tool invoke use following both \
few several two three first second third finally lastly next additionally accomplish how all do";

const CONJUNCTIONS: [&str; 7] = ["and", "then", "but", "also", "plus", "so", "because"];

/// The lower-case words of a name or a text: `refundReason` and `refund_reason` give the same.
pub fn split_name(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut follows_lower = false;
    for c in name.chars() {
        if !c.is_alphanumeric() || (c.is_uppercase() && follows_lower) {
            spaced.push(' ');
        }
        spaced.extend(c.to_lowercase().filter(|_| c.is_alphanumeric()));
        follows_lower = c.is_lowercase();
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}

/// A name as words.
pub fn spoken(name: &str) -> String {
    split_name(name).join(" ")
}

/// The words of a text that carry meaning, without their endings.
pub(crate) fn stems(text: &str) -> Vec<String> {
    split_name(text).iter().filter(|word| !is_in(FILLERS, word)).map(|word| stem(word)).collect()
}

fn stem(word: &str) -> String {
    let endings = ["ications", "ication", "ations", "ation", "ies", "ied", "ing", "ed", "es", "ly", "s", "e", "y"];
    let root = endings.iter().find_map(|ending| word.strip_suffix(ending).filter(|root| root.len() >= 3));
    let mut letters: Vec<char> = root.unwrap_or(word).chars().collect();
    letters.dedup_by(|a, b| a == b && a.is_alphabetic());
    letters.into_iter().collect()
}

fn is_in(list: &str, word: &str) -> bool {
    list.split(' ').any(|known| known == word)
}

pub(crate) fn has_negation(text: &str) -> bool {
    split_name(text).iter().any(|word| is_in(NEGATIONS, word))
}

/// The request without its negations.
pub(crate) fn affirmed(request: &str) -> String {
    phrases(request).into_iter().filter(|phrase| !has_negation(phrase)).collect::<Vec<_>>().join("\n")
}

/// The words of `phrase` that limit what is done: amounts, times and conditions. "If you can" is only a courtesy.
pub(crate) fn limits(phrase: &str) -> Vec<String> {
    let words = split_name(phrase);
    let is_courtesy = |index: usize| words.get(index + 1).is_some_and(|next| is_in("you possible", next));
    let limits = words.iter().enumerate().filter(|(index, word)| is_in(LIMITS, word) && !is_courtesy(*index));
    limits.map(|(_, word)| word.clone()).collect()
}

pub(crate) fn is_condition(phrase: &str) -> bool {
    limits(phrase).iter().any(|word| is_in("if unless provided assuming", word))
        || split_name(phrase)
            .first()
            .is_some_and(|word| is_in("once when whenever", word) && limits(phrase).contains(word))
}

/// Whether `word` begins to say how something is done, or where it goes. "Due to" gives a reason instead.
pub(crate) fn opens_manner(before: &str, word: &str) -> bool {
    is_in("to into onto via using through by with in", word) && !is_in("due owing thanks", before)
}

/// Whether `word` can only begin to say by which means something is done.
pub(crate) fn opens_means(word: &str) -> bool {
    is_in("via using through", word)
}

/// The words that say what is done, how or where to, as against why or what about.
pub(crate) fn outside_reasons(words: &[String]) -> impl Iterator<Item = &String> {
    let mut is_reason = false;
    let kept = words.iter().enumerate().filter(move |(at, word)| {
        let (before, next) =
            (at.checked_sub(1).map_or("", |at| words[at].as_str()), words.get(at + 1).map_or("", String::as_str));
        if is_in("for because since due owing reason about re regarding that saying is was has", word)
            || (*word == "as" && is_in("it they the he she we", next))
        {
            is_reason = true;
        } else if opens_manner(before, word) || *word == "as" {
            is_reason = false;
        }
        !is_reason
    });
    kept.map(|(_, word)| word)
}

/// Whether two stems are the same but for one letter too few.
pub(crate) fn is_slip(typed: &str, known: &str) -> bool {
    let without =
        |at: usize| known.chars().enumerate().filter(move |(index, _)| *index != at).map(|(_, letter)| letter);
    typed == known || (0..known.len()).any(|at| without(at).eq(typed.chars()))
}

pub(crate) fn opens_as_command(phrase: &str) -> bool {
    let words = spoken(phrase);
    let verbs = "please pls kindly mark set flag change make put give tell let get show check raise add move send";
    words.split(' ').next().is_some_and(|first| is_in(verbs, first))
        || ["can you ", "could you ", "would you "].iter().any(|opening| words.starts_with(opening))
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Opening {
    Enquiry,
    Action,
    Ban,
    Other,
}

/// What the first words of a phrase show it to be.
pub(crate) fn opening(phrase: &str) -> Opening {
    let words = split_name(phrase);
    let mut rest = words.iter().map(String::as_str).skip_while(|word| is_in(LEAD_INS, word));
    match (rest.next().unwrap_or_default(), rest.next().unwrap_or_default()) {
        ("don" | "dont" | "never" | "stop", _) | ("do", "not") | ("no", "need") => Opening::Ban,
        (verb, _) if is_in(ACTING, verb) => Opening::Action,
        (verb, _) if is_in(TELLING, verb) || is_in("who where which give", verb) || is_enquiry(verb) => {
            Opening::Enquiry
        }
        _ => Opening::Other,
    }
}

pub(crate) fn is_aside(word_stem: &str) -> bool {
    ASIDES.split(' ').any(|word| stem(word) == word_stem)
}

pub(crate) fn is_telling(word_stem: &str) -> bool {
    TELLING.split(' ').any(|verb| stem(verb) == word_stem)
}

/// Whether an operation's name and description say that it only finds something out.
pub(crate) fn only_tells(name: &str, description: &str) -> bool {
    let (name, description) = (split_name(name), split_name(description.split(". ").next().unwrap_or_default()));
    let is_verb =
        |list: &str, word: &String| is_in(list, word) || word.strip_suffix('s').is_some_and(|verb| is_in(list, verb));
    let described = description.iter().find(|word| !is_in("this a the function tool method api will to", word));
    let is_telling =
        |word: &String| is_verb(TELLING, word) || word == "fetches" || word == "searches" || word == "returns";
    let mut joined = name.windows(2).chain(description.windows(2)).filter(|pair| is_in("and or then", &pair[0]));
    described.or(name.first()).is_some_and(is_telling)
        && !name.first().is_some_and(|word| is_in(ACTING, word))
        && !joined.any(|pair| is_verb(ACTING, &pair[1]))
        && !description.get(1).or(name.get(1)).is_some_and(|word| is_in("in out", word))
}

/// Whether `phrase` asks how things stand, whatever operation it names.
pub(crate) fn is_enquiry(phrase: &str) -> bool {
    let opener = |word: &String| is_in("is are was were has did does what why when how should", word);
    let words = split_name(phrase);
    // "… and is asking for one" only lacks its subject.
    let goes_on = words.get(1).is_some_and(|word| word.ends_with("ing"));
    words.first().is_some_and(opener) && !goes_on && !phrase.to_lowercase().starts_with("is it possible")
}

/// Cuts a request at punctuation and conjunctions, outside quotations. A piece that holds no more than ids stays with
/// its neighbour, so that "ship 12 and 13" is one phrase.
pub(crate) fn phrases(request: &str) -> Vec<String> {
    let pasted = request.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).filter(|inner| !inner.contains('"'));
    let request = pasted.unwrap_or(request);
    let mut pieces: Vec<Vec<&str>> = Vec::new();
    for line in request.lines() {
        let (mut is_cut, mut is_quoted) = (true, false);
        let can_quote = line.matches(['"', '“', '”']).count() % 2 == 0;
        for word in line.split_whitespace() {
            let starts =
                CONJUNCTIONS.contains(&word.to_lowercase().as_str()) || ["&", "+", "-", "–", "—", "->"].contains(&word);
            match pieces.last_mut() {
                Some(piece) if is_quoted || !(is_cut || starts) => piece.push(word),
                _ => pieces.push(vec![word]),
            }
            is_quoted ^= can_quote && word.matches(['"', '“', '”']).count() % 2 == 1;
            is_cut = word.ends_with(['.', ',', ';', ':', '!', '?', '。', '，', '؟']);
        }
    }
    let is_id = |stem: &String| stem.contains(|c: char| c.is_ascii_digit());
    let ends_with_id = |last: &str| last.trim_end_matches(',').ends_with(|c: char| c.is_ascii_digit());
    let (mut phrases, mut last_says_something) = (Vec::<String>::new(), false);
    for piece in pieces.into_iter().map(|piece| piece.join(" ")) {
        let stems = stems(&piece);
        let (says_something, starts_with_id) = (!stems.iter().all(is_id), stems.first().is_some_and(is_id));
        match phrases.last_mut() {
            Some(last) if !last_says_something || !says_something || (starts_with_id && ends_with_id(last)) => {
                last.extend([" ", &piece]);
            }
            _ => phrases.push(piece),
        }
        last_says_something |= says_something;
    }
    phrases.iter().map(|phrase| trimmed(phrase).to_owned()).collect()
}

/// Without the conjunction before it and the comma after it.
fn trimmed(mut phrase: &str) -> &str {
    loop {
        phrase =
            phrase.trim_end_matches([',', ';', ':', '.', '!']).trim_start_matches(['&', '+', '-', '–', '—', '>', ' ']);
        match phrase.split_once(' ') {
            Some((first, rest)) if CONJUNCTIONS.contains(&first.to_lowercase().as_str()) => phrase = rest,
            _ => return phrase,
        }
    }
}

/// The quotations of `text`, and its runs of capitalised words other than a sentence's first, in order.
pub(crate) fn names(text: &str) -> Vec<&str> {
    static NAMES: LazyLock<Regex> = LazyLock::new(|| {
        let quoted = r#"(?:^|[ (\[])(?:'[^'\n]{1,80}'|"[^"\n]{1,80}"|`[^`\n]{1,80}`)"#;
        let capitalised = r"[a-z0-9,](?: [A-Z][a-zA-Z0-9]+)+";
        Regex::new_many(&[quoted, capitalised]).expect("the patterns are fixed")
    });
    let (mut found, mut start) = (Vec::new(), 0);
    while let Some(name) = NAMES.find(Input::new(text).range(start..)) {
        let whole = &text[name.range()];
        found.push(match name.pattern().as_usize() {
            0 => whole.trim_start_matches([' ', '(', '[']).trim_matches(['\'', '"', '`']),
            _ => &whole[2..],
        });
        start = name.end();
    }
    found
}

#[cfg(test)]
mod tests {
    use super::phrases;

    #[test]
    fn pieces_that_say_nothing_join_a_phrase_however_many_they_are() {
        let request = "and ".repeat(100_000) + "ship 12 and 13, then tell her. Thanks";
        assert_eq!(phrases(&request), ["ship 12 and 13", "tell her. Thanks"]);
    }
}
