//! The pieces of Markdown that people put around what they mean.

use crate::without_layout;

/// Tells a list's bullets from wrapped text that happens to begin with a number.
#[derive(Default)]
pub(super) struct Bullets {
    in_sentence: bool,
    number: Option<u32>,
}

impl Bullets {
    /// What follows the bullet of `line`, if it has one. Give it every line, blank ones too.
    pub fn strip<'a>(&mut self, line: &'a str) -> Option<&'a str> {
        let follows = |n: u32| self.number.is_some_and(|last| n == last + 1 || (n, last) == (1, 1));
        let item = numbered(line).filter(|(n, rest)| !self.in_sentence || follows(*n) || rest.starts_with('['));
        self.number = item.map(|(n, _)| n).or(self.number);
        self.in_sentence = !line.is_empty() && !ends_sentence(line) && !line.ends_with([':', '：', ';', '；']);
        item.map(|(_, rest)| rest).or_else(|| marked(line))
    }
}

fn marked(line: &str) -> Option<&str> {
    let rest = line.strip_prefix(['-', '*', '+', '•'])?;
    let tight =
        line.starts_with(['-', '•']) && rest.starts_with(|c: char| c == '[' || !c.is_ascii() || c.is_uppercase());
    (rest.is_empty() || tight || rest.starts_with(char::is_whitespace)).then(|| rest.trim_start())
}

fn numbered(line: &str) -> Option<(u32, &str)> {
    let after = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let number: u16 = line[..line.len() - after.len()].parse().ok()?;
    let spaced = after.strip_prefix(['.', ')']).filter(|rest| rest.starts_with(char::is_whitespace));
    Some((number.into(), spaced.or_else(|| after.strip_prefix(['、', '）']))?.trim_start()))
}

/// `line` without a bullet or the marks of a heading or a quotation.
pub(super) fn bare(line: &str) -> &str {
    let line = line.trim_start_matches(['#', '>', ' ']);
    marked(line).or_else(|| numbered(line).map(|(_, rest)| rest)).unwrap_or(line)
}

/// A heading's level and name.
pub(super) fn heading(line: &str) -> Option<(usize, &str)> {
    let name = line.trim_start_matches('#');
    let level = line.len() - name.len();
    let is_heading = level >= 2 || (level == 1 && name.starts_with(char::is_whitespace));
    is_heading.then(|| (level, name.trim()))
}

/// The two sides of `Label: value`, however it is bulleted or emphasised.
pub(super) fn labelled(line: &str) -> Option<(&str, &str)> {
    let (label, value) = bare(line).split_once([':', '：'])?;
    let emphasis = &label[..label.len() - label.trim_start_matches(['*', '_']).len()];
    let closed = label[emphasis.len()..].ends_with(emphasis);
    let value = value.trim();
    let value =
        if closed { value } else { value.strip_prefix(emphasis).or(value.strip_suffix(emphasis)).unwrap_or(value) };
    Some((label.trim_matches(['*', '_', ' ']), value.trim()))
}

/// A horizontal rule, or the line under a heading.
pub(super) fn is_divider(line: &str) -> bool {
    line.len() >= 3 && ['-', '*', '_', '='].iter().any(|&mark| line.chars().all(|c| c == mark))
}

pub(super) fn ends_sentence(text: &str) -> bool {
    text.ends_with(['.', '?', '!', '。', '？', '！'])
}

/// Whether `text` only says that its section is empty.
pub(super) fn says_none(text: &str) -> bool {
    let word = text.trim_matches(['.', '。', '*', '_', '(', ')', '（', '）', ' ']);
    ["none", "n/a", "无", "暂无", "没有", "無"].iter().any(|none| word.eq_ignore_ascii_case(none))
}

/// Joins a wrapped line to the text before it.
pub(super) fn append(text: &mut String, line: &str) {
    let seam = text.chars().next_back().zip(line.chars().next());
    if seam.is_some_and(|(last, first)| without_layout(&format!("{last} {first}")).contains(' '))
        && !ends_in_hyphen(text)
    {
        text.push(' ');
    }
    text.push_str(line);
}

/// A line may wrap after the hyphen inside a word.
pub(super) fn ends_in_hyphen(text: &str) -> bool {
    text.strip_suffix('-').is_some_and(|word| word.ends_with(char::is_alphabetic))
}

/// Wrapped text on one line, with single spaces.
pub fn unwrapped(text: &str) -> String {
    let mut joined = String::with_capacity(text.len());
    text.lines().for_each(|line| append(&mut joined, &line.split_whitespace().collect::<Vec<_>>().join(" ")));
    joined
}
