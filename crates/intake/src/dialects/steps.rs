//! Sentences as the steps of a scenario: Given, When and Then, or a criterion in EARS.

use std::sync::LazyLock;

use intentc_spec::{Keyword, ScenarioStep};
use regex::Regex;

use crate::item::step;
use crate::wording::{masked, tidy};

const WORDS: [(Keyword, &[&str]); 5] = [
    (
        Keyword::Given,
        &["given", "dado", "dada", "étant donné", "soit", "angenommen", "gegeben", "假设", "给定", "假如"],
    ),
    (Keyword::When, &["when", "cuando", "quando", "quand", "lorsque", "wenn", "当"]),
    (Keyword::Then, &["then", "entonces", "então", "alors", "dann", "那么", "则"]),
    (Keyword::And, &["and", "并且"]),
    (Keyword::But, &["but", "但是"]),
];

/// The keyword that `text` opens with, in any case, and what follows it.
pub fn leading(text: &str) -> Option<(Keyword, &str)> {
    WORDS.iter().flat_map(|(keyword, words)| words.iter().map(move |word| (*keyword, word))).find_map(
        |(keyword, word)| {
            let (start, rest) = text.split_at_checked(word.len())?;
            let is_whole = rest
                .starts_with(|c: char| c.is_whitespace() || ":：".contains(c) || (word.is_ascii() && c > '\u{2e7f}'));
            (is_whole && start.to_lowercase() == **word)
                .then(|| (keyword, rest.trim_start_matches([':', '：']).trim_start()))
        },
    )
}

/// `Given a, When b, Then c`, unless the text does not open like that.
pub fn in_sentence(text: &str) -> Option<Vec<ScenarioStep>> {
    let text = tidy(text);
    leading(&text).filter(|(keyword, _)| matches!(keyword, Keyword::Given | Keyword::When))?;
    let shown = masked(&text, &['`', '"', '“']);
    let starts = |any_case: bool| -> Vec<(usize, Keyword)> {
        let opens = |at: usize| {
            let (before, (keyword, _)) = (&shown[..at], leading(&shown[at..])?);
            let is_after_stop = before.trim_end().ends_with([',', ';', '.', '，', '；', '。', '、']);
            let is_capital = !shown[at..].starts_with(char::is_lowercase);
            let is_link = matches!(keyword, Keyword::And | Keyword::But);
            let is_apart = is_after_stop || (before.ends_with(' ') && !is_link);
            (at == 0 || (is_apart && (is_capital || (any_case && !is_link)))).then_some((at, keyword))
        };
        shown.char_indices().filter_map(|(at, _)| opens(at)).collect()
    };
    let expects = |starts: &Vec<(usize, Keyword)>| starts.iter().any(|(_, keyword)| *keyword == Keyword::Then);
    let starts = Some(starts(false)).filter(expects).or_else(|| Some(starts(true)).filter(expects))?;
    let ends = starts.iter().skip(1).map(|(at, _)| *at).chain([text.len()]);
    let part = |((start, keyword), end): (&(usize, Keyword), usize)| {
        let words = leading(&text[*start..end]).map_or("", |(_, words)| words);
        step(*keyword, words.trim_end_matches([',', ';', '，', '；', '、', ' ']))
    };
    Some(starts.iter().zip(ends).map(part).collect())
}

/// Any sentence that says what is expected. One that has no condition is a single `Then`.
pub fn of_criterion(text: &str) -> Vec<ScenarioStep> {
    static EARS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
        [r"[,\s]\s*THEN\b[,\s]*()", r"[,\s]\s*()THE\b.*\bSHALL", r"(?i),\s*(?:then\s+|()the\b[^,]*\bshall)"]
            .map(|pattern| Regex::new(pattern).expect("it is a pattern"))
    });
    let text = tidy(text);
    let (first, rest) = text.split_once(' ').unwrap_or_default();
    let keyword = match first.to_uppercase().as_str() {
        "WHEN" | "IF" => Some(Keyword::When),
        "WHILE" | "WHERE" => Some(Keyword::Given),
        _ => None,
    };
    let shown = masked(rest, &['`', '"', '“']);
    let ears = keyword.zip(EARS.iter().find_map(|pattern| pattern.captures(&shown))).map(|(keyword, found)| {
        let whole = found.get_match();
        let (condition, response) =
            (&rest[..whole.start()], &rest[found.get(1).map_or(whole.end(), |at| at.start())..]);
        vec![step(keyword, condition.trim_end_matches([',', ' '])), step(Keyword::Then, response)]
    });
    ears.or_else(|| in_sentence(&text)).unwrap_or_else(|| vec![step(Keyword::Then, &text)])
}
