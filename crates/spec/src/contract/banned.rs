//! Text that a contract bans from source files: which bullets ban it, and how it is found.

use serde::{Deserialize, Serialize};

use super::lines::{find_phrase, mentions};
use super::path_list::is_clearly_path;
use crate::scenario::is_unspaced;

/// Text that no source file may hold.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Banned {
    pub fragment: String,
    /// The bullet that bans it.
    pub rule: String,
}

const SOURCE_EXTENSIONS: &str = "rs ts tsx mts cts js jsx mjs cjs vue svelte py pyi go java kt kts scala swift c h cc \
    cpp cxx hh hpp hxx m mm cs rb php dart lua zig ex exs erl hs ml sh bash zsh ps1 sql";

impl Banned {
    /// Whether files at `path` are searched.
    pub fn searches(path: &str) -> bool {
        let extension = path.rsplit_once('.').map_or("", |(_, extension)| extension);
        SOURCE_EXTENSIONS.split(' ').any(|known| known.eq_ignore_ascii_case(extension))
    }

    /// The lines, counted from one, on which it is in `text`.
    pub fn lines_in(&self, text: &str) -> Vec<usize> {
        let tokens = tokens(&self.fragment);
        let Some(first) = tokens.first() else { return Vec::new() };
        let (mut lines, mut line, mut counted) = (Vec::new(), 1, 0);
        for (at, _) in text.match_indices(first).filter(|(at, _)| stands_at(&tokens, text, *at)) {
            line += text[counted..at].matches('\n').count();
            counted = at;
            lines.push(line);
        }
        lines.dedup();
        lines
    }
}

fn is_word(c: char) -> bool {
    c == '_' || c.is_alphanumeric() && !is_unspaced(c)
}

/// Words and single marks. A call is banned whatever its arguments, and a macro whatever its brackets.
fn tokens(fragment: &str) -> Vec<&str> {
    let call = ["()", "(..)", "(...)", "(…)"].iter().find_map(|arguments| fragment.strip_suffix(arguments));
    let mut rest = match call.filter(|name| !name.is_empty()) {
        Some(name) if name.ends_with('!') => name,
        Some(name) => &fragment[..=name.len()],
        None => fragment,
    }
    .trim();
    let mut tokens = Vec::new();
    while let Some(c) = rest.chars().next() {
        let length = if is_word(c) { rest.find(|c| !is_word(c)).unwrap_or(rest.len()) } else { c.len_utf8() };
        tokens.push(&rest[..length]);
        rest = rest[length..].trim_start();
    }
    tokens
}

fn stands_at(tokens: &[&str], text: &str, at: usize) -> bool {
    let mut before = text[..at].chars().rev().take_while(|c| is_word(*c));
    // A number may come before it, as in `1.5f64`.
    let is_suffix = text[..at].trim_end_matches('_').ends_with(|c: char| c.is_ascii_digit());
    let starts_word = before.clone().next().is_none() || is_suffix && before.all(|c| c.is_ascii_digit() || c == '_');
    if tokens[0].starts_with(is_word) && !starts_word {
        return false;
    }
    let rest = tokens.iter().try_fold(&text[at..], |rest, token| {
        rest.trim_start().strip_prefix(token).filter(|rest| !(token.ends_with(is_word) && rest.starts_with(is_word)))
    });
    // `todo != 0` is no `todo!`.
    rest.is_some_and(|rest| !(tokens.last() == Some(&"!") && rest.starts_with('=')))
}

/// Where a bullet stands.
#[derive(Clone, Copy, PartialEq)]
pub enum Setting {
    /// Under Must Not or Forbidden, where the heading supplies the "not".
    Prohibition,
    Elsewhere,
}

const NEGATIONS: [&str; 9] = ["not", "never", "don't", "don’t", "dont", "mustn't", "shouldn't", "cannot", "can't"];
const VERBS: [&str; 9] =
    ["use", "ever use", "contain", "call", "import", "be used", "be called", "appear", "be present"];
const TRIGGERS: &[&str] = &[
    "no use of",
    "no calls to",
    "avoid",
    "is forbidden",
    "are forbidden",
    "is banned",
    "are banned",
    "is not allowed",
    "are not allowed",
    "禁止使用",
    "不要使用",
    "不得使用",
    "不能使用",
    "不应使用",
    "不允许使用",
    "严禁使用",
    "不使用",
    "不要用",
    "禁用",
    "禁止调用",
    "不要调用",
    "不得调用",
    "不应存在",
    "不得出现",
    "不应出现",
    "禁止出现",
    "不得包含",
];
/// What may come before the first fragment under Must Not.
const BARE_OPENINGS: [&str; 12] =
    ["", "no", "never", "use", "using", "use of", "any use of", "call", "calling", "contain", "使用", "调用"];
/// What follows these is what to write in its place.
const REMEDIES: [&str; 14] = [
    "; use",
    ", use",
    ". use",
    "(use",
    ": use",
    "— use",
    "- use",
    "prefer",
    "instead of",
    "改用",
    "请用",
    "请使用",
    "应使用",
    "而是",
];
/// Banned when named, even with no backticks.
const WELL_KNOWN: [&str; 8] = [".unwrap()", ".expect(", "panic!", "todo!", "unimplemented!", "dbg!", "f32", "f64"];

fn has_trigger(words: &str) -> bool {
    let negated = |negation: &&str| {
        find_phrase(words, negation).is_some()
            && VERBS.iter().any(|verb| find_phrase(words, &format!("{negation} {verb}")).is_some())
    };
    NEGATIONS.iter().any(negated) || mentions(words, TRIGGERS)
}

/// The fragments that a bullet bans.
pub fn fragments(bullet: &str, setting: Setting) -> Vec<String> {
    let bullet = bullet.split_whitespace().collect::<Vec<_>>().join(" ").replace("``", "`");
    // Prose and code take turns.
    let pieces: Vec<&str> = bullet.split('`').collect();
    let plain = |prose: &str| prose.to_ascii_lowercase().replace('*', "");
    let words = pieces.iter().step_by(2).map(|prose| plain(prose)).collect::<Vec<_>>().join("`");
    let first = WELL_KNOWN.iter().filter_map(|name| words.find(name)).chain(words.find('`')).min();
    let opening = first.map(|at| words[..at].trim().trim_end_matches([':', '：']));
    let is_bare = setting == Setting::Prohibition && opening.is_some_and(|opening| BARE_OPENINGS.contains(&opening));
    let is_no = opening == Some("no");
    if first.is_none() || !(is_bare || is_no || has_trigger(&words)) {
        return Vec::new();
    }
    let mut found: Vec<String> = Vec::new();
    let mut banning = !words.starts_with("use ") && !words.starts_with("prefer ") || !has_trigger(&words);
    for pair in pieces.chunks(2) {
        let prose = plain(pair[0]);
        let remedy = REMEDIES.iter().filter_map(|remedy| find_phrase(&prose, remedy)).min();
        let (before, after) = prose.split_at(remedy.unwrap_or(prose.len()));
        banning |= has_trigger(before);
        let named = if has_trigger(after) {
            &prose
        } else if banning {
            before
        } else {
            ""
        };
        found.extend(WELL_KNOWN.iter().filter(|name| find_phrase(named, name).is_some()).map(|name| name.to_string()));
        banning = if remedy.is_some() && !found.is_empty() { has_trigger(after) } else { banning };
        let Some(code) = pair.get(1).map(|code| code.trim()).filter(|code| banning && !code.is_empty()) else {
            continue;
        };
        let is_place = [" in", " under", " inside", " within", " outside", "在"]
            .iter()
            .any(|word| prose.trim_end().ends_with(word));
        if !(code.contains("/*") && !code.starts_with("/*") || is_place && is_clearly_path(code)) {
            found.push(code.to_owned());
        }
    }
    let mut seen = std::collections::HashSet::new();
    found.retain(|fragment| seen.insert(fragment.clone()));
    found
}

/// Whether a prohibition that bans nothing still reads as if it did.
pub fn seems_a_ban(bullet: &str) -> bool {
    mentions(bullet, &["introduce `", "add `", "write `", "引入 `", "引入`"]) || mentions(bullet, &WELL_KNOWN)
}
