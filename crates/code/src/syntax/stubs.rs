//! Edits that make functions fail as soon as they are called, and leave them compiling.

use std::ops::Range;

use tree_sitter::Node;

use super::{Language, with_line_feeds};

/// For each of the `functions`, by its bytes: the bytes to replace, and their replacement.
pub(crate) fn stubbed(
    language: Language,
    path: &str,
    text: &str,
    functions: &[Range<usize>],
) -> Vec<(Range<usize>, String)> {
    let tree = language.parse(path, &with_line_feeds(language, text), &[]);
    let edit = |function: &Range<usize>| {
        let body = body_within(tree.root_node(), function)?;
        let (start, is_block) = (body.start_byte(), text[body.start_byte()..].starts_with('{'));
        // The old body stays behind a condition, so that types are inferred and imports are used as before.
        let failure = match language {
            Language::Python => {
                let lead = &text[text[..start].rfind(['\n', '\r']).map_or(0, |end| end + 1)..start];
                let joint = if lead.trim().is_empty() { format!("\n{lead}") } else { "; ".to_owned() };
                return Some((start..start, format!("raise NotImplementedError{joint}")));
            }
            Language::Script if !is_block => {
                return Some((body.byte_range(), "{ throw new Error(\"not written yet\"); }".to_owned()));
            }
            Language::Rust => " if true { panic!(\"not written yet\") }",
            Language::Go => " if true { panic(\"not written yet\") };",
            Language::Script => " if (Date.now()) throw new Error(\"not written yet\");",
            Language::Java => " if (true) throw new Error(\"not written yet\");",
        };
        is_block.then(|| (start + 1..start + 1, failure.to_owned()))
    };
    functions.iter().filter_map(edit).collect()
}

/// The outermost body of anything that lies wholly in `bytes`.
fn body_within<'t>(root: Node<'t>, bytes: &Range<usize>) -> Option<Node<'t>> {
    let mut pending = std::collections::VecDeque::from([root]);
    while let Some(node) = pending.pop_front() {
        let is_inside = bytes.start <= node.start_byte() && node.end_byte() <= bytes.end;
        if let Some(body) = node.child_by_field_name("body").filter(|_| is_inside && !node.kind().starts_with("class"))
        {
            return Some(body);
        }
        let overlaps = |child: &Node| child.start_byte() < bytes.end && bytes.start < child.end_byte();
        pending.extend(node.named_children(&mut node.walk()).filter(overlaps));
    }
    None
}
