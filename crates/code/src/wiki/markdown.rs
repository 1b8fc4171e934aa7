//! Puts text from code and requirements into a page so that it stays text.

use std::collections::BTreeSet;

/// A diagram with more arrows than this cannot be read, and is not drawn by every viewer.
const MOST_ARROWS: usize = 60;

pub(super) fn text(raw: &str) -> String {
    let (mut escaped, mut last) = (String::new(), ' ');
    for c in raw.split_whitespace().collect::<Vec<_>>().join(" ").chars() {
        match c {
            '<' => escaped += "&lt;",
            '&' => escaped += "&amp;",
            // Inside a word, an underscore is not emphasis.
            '_' if last.is_alphanumeric() => escaped.push(c),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '#' | '~' | '$' | '>' => escaped.extend(['\\', c]),
            c => escaped.push(c),
        }
        last = c;
    }
    escaped
}

pub(super) fn code(raw: &str) -> String {
    let is_plain = !raw.is_empty() && !raw.contains(['`', '|', '\n', '\r']) && !raw.contains("<!");
    if is_plain { format!("`{raw}`") } else { text(raw) }
}

/// A link from the page at `from` to the file at `to`, both from the workspace's root.
pub(super) fn link(label: &str, from: &str, to: &str, line: Option<u32>) -> String {
    let (from, to): (Vec<&str>, Vec<&str>) = (from.split('/').collect(), to.split('/').collect());
    let shared = from[..from.len() - 1].iter().zip(&to).take_while(|(a, b)| a == b).count();
    let path = "../".repeat(from.len() - 1 - shared) + &to[shared..].join("/");
    let spelt = |byte: u8| match byte.is_ascii_alphanumeric() || b"/._-".contains(&byte) {
        true => char::from(byte).to_string(),
        false => format!("%{byte:02X}"),
    };
    let anchor = line.map(|line| format!("#L{line}")).unwrap_or_default();
    format!("[{label}]({}{anchor})", path.bytes().map(spelt).collect::<String>())
}

/// Nothing, if there are no arrows.
pub(super) fn diagram(arrows: &BTreeSet<(&str, &str)>) -> Vec<String> {
    let drawn: Vec<_> = arrows.iter().take(MOST_ARROWS).collect();
    let names: Vec<&str> = drawn.iter().flat_map(|(a, b)| [*a, *b]).collect::<BTreeSet<_>>().into_iter().collect();
    let spelt =
        |c: char| if c.is_alphanumeric() || " _-./:@".contains(c) { c.to_string() } else { format!("#{};", c as u32) };
    let number = |name: &str| names.partition_point(|other| *other < name);
    let boxes =
        names.iter().map(|name| format!("  n{}[\"{}\"]", number(name), name.chars().map(spelt).collect::<String>()));
    let lines = boxes.chain(drawn.iter().map(|(from, to)| format!("  n{} --> n{}", number(from), number(to))));
    let mut block = vec![format!("```mermaid\nflowchart LR\n{}\n```", lines.collect::<Vec<_>>().join("\n"))];
    block.extend(
        (arrows.len() > drawn.len()).then(|| format!("{} more arrows are not drawn.", arrows.len() - drawn.len())),
    );
    if arrows.is_empty() { Vec::new() } else { block }
}
