//! The paths that a bullet opens with, told from the remarks and the prose around them.

use super::lines::mentions;
use crate::scenario::is_unspaced;

const BARE_NAMES: [&str; 9] =
    ["Makefile", "Dockerfile", "Justfile", "Gemfile", "LICENSE", "NOTICE", "README", "CHANGELOG", "CODEOWNERS"];
const JOINERS: [&str; 12] = [",", "，", "、", ";", "；", "and ", "or ", "nor ", "& ", "和", "或", "以及"];

pub struct PathList {
    pub paths: Vec<String>,
    /// What follows the paths, but for remarks in brackets.
    pub rest: String,
    /// Two names had only a space between them, and may be one.
    pub ambiguous: bool,
}

fn has_extension(word: &str) -> bool {
    word.rsplit_once('.').is_some_and(|(_, extension)| {
        extension.starts_with(|c: char| c.is_ascii_alphabetic())
            && extension.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_'))
    })
}

fn is_code(word: &str) -> bool {
    word.contains("::") || word.contains(['=', '<', '>', '"', '#']) || word.ends_with(['(', ')', '!'])
}

/// Whether `word` is a path even in the middle of a sentence.
pub fn is_clearly_path(word: &str) -> bool {
    let is_pattern = word.contains(['/', '\\', '*']) && word.contains(|c: char| c.is_alphanumeric() || c == '*');
    !is_code(word)
        && !matches!(word, "e.g" | "i.e")
        && (is_pattern || has_extension(word) || BARE_NAMES.contains(&word))
}

/// Whether `text` names a file, a folder or a pattern. A lone slash, as in "input/output", is not enough.
pub fn names_path(text: &str) -> bool {
    let words = text.split(|c: char| c.is_whitespace() || is_unspaced(c) || "`,;()".contains(c));
    words.map(|word| word.trim_end_matches('.')).any(|word| {
        is_clearly_path(word)
            && (word.contains("/*") || word.ends_with('/') || has_extension(word) || BARE_NAMES.contains(&word))
    })
}

/// `text` without its remarks in brackets. The brackets of `app/(shop)/` and `unwrap()` stay.
fn without_remarks(text: &str) -> String {
    let (mut kept, mut depth, mut in_code) = (String::new(), 0, false);
    for (at, c) in text.char_indices() {
        in_code ^= c == '`';
        let is_in_name =
            || c == '(' && (kept.ends_with(['/', '\\']) && text[at..].contains(")/") || text[at..].starts_with("()"));
        match c {
            '(' | '（' if !in_code && (depth > 0 || !is_in_name()) => depth += 1,
            ')' | '）' if !in_code && depth > 0 => depth -= 1,
            _ if depth == 0 => kept.push(c),
            _ => {}
        }
    }
    kept
}

/// The name that `text` opens with, whether it is quoted, and what follows it.
fn name(text: &str) -> (&str, bool, &str) {
    for (open, close) in [("**`", "`**"), ("[`", "`]"), ("`", "`"), ("\"", "\""), ("'", "'"), ("“", "”")] {
        if let Some((name, rest)) = text.strip_prefix(open).and_then(|rest| rest.split_once(close)) {
            return (name.trim(), true, rest);
        }
    }
    let mut in_braces = false;
    let mut ends = |&(at, c): &(usize, char)| {
        in_braces = c == '{' || in_braces && c != '}';
        let (before, after) = text.split_at(at);
        let is_chinese_prose = is_unspaced(c)
            && (before.ends_with('*')
                || !before.ends_with('/') && has_extension(before)
                || before.ends_with('/') && matches!(c, '目' | '下' | '中'));
        c.is_whitespace()
            || "，、；。：—`".contains(c)
            || !in_braces && ",;".contains(c)
            || after.starts_with(": ")
            || is_chinese_prose
    };
    let end = text.char_indices().find(&mut ends).map_or(text.len(), |(at, _)| at);
    let name = match &text[..end] {
        dots @ ("." | "..") => dots,
        name => name.trim_end_matches(['.', ':']),
    };
    let emphasised = name.strip_prefix("**").and_then(|name| name.strip_suffix("**"));
    let emphasised = emphasised.filter(|inside| inside.starts_with(char::is_alphanumeric));
    (emphasised.unwrap_or(name), false, &text[name.len()..])
}

/// Reads the names at the start of `text`. A plain word such as `docs` counts only in a list that no prose follows.
pub fn read(text: &str) -> PathList {
    let text = without_remarks(text);
    let mut rest = text.trim();
    let mut names: Vec<(&str, &str)> = Vec::new();
    let mut ambiguous = false;
    let mut next = rest;
    let mut runs_on = false;
    loop {
        let (name, quoted, after) = name(next);
        let is_plain = name.chars().all(|c| c.is_ascii_alphanumeric() || "-_./".contains(c) || quoted && c != ' ');
        let is_name = is_clearly_path(name) || is_plain && !name.is_empty() && !is_code(name) && !runs_on;
        if !is_name {
            break;
        }
        ambiguous |= runs_on
            && !quoted
            && names
                .last()
                .is_some_and(|(last, _)| last.contains('/') && !last.ends_with(['*', '/']) && !has_extension(last));
        names.push((name, after));
        next = after.trim_start();
        runs_on = true;
        while let Some(joined) = JOINERS.iter().find_map(|joiner| next.strip_prefix(joiner)) {
            (next, runs_on) = (joined.trim_start(), false);
        }
        if runs_on && !is_clearly_path(name) {
            break;
        }
    }
    let is_over = |after: &str| {
        let after = after.trim_start();
        after.is_empty()
            || after.starts_with(['.', '。', ':', '：', '—', '–', '#', ';', '；'])
            || after.starts_with("- ")
            || after.starts_with("-- ")
    };
    if names.last().is_some_and(|(_, after)| !is_over(after)) {
        names.truncate(names.iter().rposition(|(name, _)| is_clearly_path(name)).map_or(0, |last| last + 1));
    }
    rest = names.last().map_or(rest, |(_, after)| after.trim());
    PathList { paths: names.iter().map(|(name, _)| spelled(name)).collect(), rest: rest.to_owned(), ambiguous }
}

/// With `/` between segments. Beside a `/`, a backslash before `*` or `_` is Markdown's escape.
fn spelled(name: &str) -> String {
    let name = if name.contains('/') { name.replace("\\*", "*").replace("\\_", "_") } else { name.to_owned() };
    name.replace('\\', "/")
}

/// Whether `text` takes some path out of a rule.
pub fn makes_exception(text: &str) -> bool {
    const EXCEPT: [&str; 10] =
        ["except", "excluding", "but not", "other than", "apart from", "(not", ", not", "除了", "不含", "不包括"];
    let lower = text.to_ascii_lowercase();
    let excepts = |word: &&str| {
        super::lines::find_phrase(&lower, word).is_some_and(|at| text[at..].contains('/') || names_path(&text[at..]))
    };
    EXCEPT.iter().any(excepts) || mentions(text, &["除外"])
}
