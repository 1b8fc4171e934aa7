//! Source text as it goes into summaries and ids.

use intentc_base::shorten;

pub(super) fn first_sentence(comment: &str) -> String {
    let bare = |line: &'_ str| -> String {
        let line = line.trim_start_matches(|c: char| c.is_whitespace() || "/*!#\"'".contains(c)).trim_end();
        ["*/", "\"\"\"", "'''"].iter().find_map(|end| line.strip_suffix(end)).unwrap_or(line).trim_end().to_owned()
    };
    let lines = comment.lines().map(bare).skip_while(String::is_empty);
    let paragraph =
        lines.take_while(|line| !line.is_empty() && !line.starts_with('@')).take(4).collect::<Vec<_>>().join(" ");
    shorten(paragraph.split_inclusive(". ").next().unwrap_or_default().trim_end(), 240).into_owned()
}

/// Text that can follow `#` in an id, and so stand in a contract's bullet.
pub(crate) fn qualifier(text: &str) -> String {
    let spelt = without_spaces(text).replace(',', "+").replace('(', "[").replace(')', "]");
    shorten(&spelt, 120).into_owned()
}

pub(super) fn without_spaces(text: &str) -> String {
    text.split_whitespace().collect()
}
