//! What can be told from words alone. It only decides which phrases need no second look, so in a language other than
//! English parsing is slower, and no less careful.

/// Words that say nothing about what is wanted.
const FILLERS: &str = "a an the this that these those it its they them their he she him her his i me my we us our you \
your of for to in on at as with about from by is are be being s please pls kindly can could would will just now hi hello \
hey thanks thank and then also too so because since want wants need needs like number";

/// Words that turn the meaning of those around them.
const NEGATIONS: &str = "not no never without t dont cannot except instead neither nor rather skip stop";

const CONJUNCTIONS: [&str; 9] = ["and", "then", "but", "also", "plus", "so", "because", "if", "unless"];

/// The lower-case words of a name or a text: `refundReason` and `refund_reason` give the same.
pub(crate) fn split_name(name: &str) -> Vec<String> {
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
pub(crate) fn spoken(name: &str) -> String {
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

/// Cuts a request at punctuation and conjunctions, outside quotations. A piece that holds no more than ids stays with
/// its neighbour, so that "ship 12 and 13" is one phrase.
pub(crate) fn phrases(request: &str) -> Vec<String> {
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
    let says_something = |text: &str| stems(text).iter().any(|stem| !stem.contains(|c: char| c.is_ascii_digit()));
    let mut phrases: Vec<String> = Vec::new();
    for piece in pieces.into_iter().map(|piece| piece.join(" ")) {
        let starts_with_id = stems(&piece).first().is_some_and(|stem| stem.contains(|c: char| c.is_ascii_digit()));
        let ends_with_id = |last: &str| last.trim_end_matches(',').ends_with(|c: char| c.is_ascii_digit());
        match phrases.last_mut() {
            Some(last)
                if !says_something(last) || !says_something(&piece) || (starts_with_id && ends_with_id(last)) =>
            {
                *last = format!("{last} {piece}");
            }
            _ => phrases.push(piece),
        }
    }
    phrases.iter().map(|phrase| trimmed(phrase).to_owned()).collect()
}

/// Without the conjunction before it and the comma after it. A condition keeps its first word.
fn trimmed(phrase: &str) -> &str {
    let phrase =
        phrase.trim_end_matches([',', ';', ':', '.', '!']).trim_start_matches(['&', '+', '-', '–', '—', '>', ' ']);
    match phrase.split_once(' ') {
        Some((first, rest)) if CONJUNCTIONS[..6].contains(&first.to_lowercase().as_str()) => trimmed(rest),
        _ => phrase,
    }
}
