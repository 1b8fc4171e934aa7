//! Source text as it goes into summaries and ids.

use intentc_base::shorten;

pub(super) fn first_line(comment: &str) -> String {
    let is_mark = |c: char| c.is_whitespace() || "/*!#\"'".contains(c);
    let mut lines = comment.lines().map(|line| line.trim_start_matches(is_mark).trim_end());
    let line = lines.find(|line| !line.is_empty()).unwrap_or_default();
    let line = ["*/", "\"\"\"", "'''"].iter().find_map(|end| line.strip_suffix(end)).unwrap_or(line);
    shorten(line.trim_end(), 160).into_owned()
}

/// Text that can follow `#` in an id, and so stand in a contract's bullet.
pub(crate) fn qualifier(text: &str) -> String {
    let spelt = without_spaces(text).replace(',', "+").replace('(', "[").replace(')', "]");
    shorten(&spelt, 120).into_owned()
}

pub(super) fn without_spaces(text: &str) -> String {
    text.split_whitespace().collect()
}
