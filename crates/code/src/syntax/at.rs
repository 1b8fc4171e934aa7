//! A place in a syntax tree. tree-sitter finds a parent by searching from the root, so the walk keeps the way down.

use std::ops::Range;

use tree_sitter::Node;

/// How far above a name its scope is looked for.
const DEEPEST_SEARCH: usize = 64;

pub(super) struct Frame<'t> {
    pub node: Node<'t>,
    pub kind: &'t str,
    /// Only a name's is looked up.
    pub field: Option<&'t str>,
    pub lead: Option<Lead>,
}

/// The comments and attributes just before a node.
#[derive(Clone)]
pub(super) struct Lead {
    pub byte: usize,
    pub rows: Range<usize>,
    pub comment: Option<Range<usize>>,
}

/// A node, with those above it.
#[derive(Clone, Copy)]
pub(super) struct At<'a, 't>(pub &'a [Frame<'t>]);

impl<'t> At<'_, 't> {
    fn frame(&self, up: usize) -> Option<&Frame<'t>> {
        self.0.iter().rev().nth(up)
    }

    pub fn node(&self) -> Node<'t> {
        self.0[self.0.len() - 1].node
    }

    pub fn kind(&self) -> &'t str {
        self.above(0)
    }

    /// The kind of the node that is `up` levels above.
    pub fn above(&self, up: usize) -> &'t str {
        self.frame(up).map_or("", |frame| frame.kind)
    }

    pub fn field(&self) -> &'t str {
        self.frame(0).and_then(|frame| frame.field).unwrap_or_default()
    }

    pub fn child(&self, field: &str) -> Option<Node<'t>> {
        self.node().child_by_field_name(field)
    }

    pub fn children(&self, field: &str) -> Vec<Node<'t>> {
        let node = self.node();
        node.children_by_field_name(field, &mut node.walk()).filter(Node::is_named).collect()
    }

    /// The nearest node above that is of one of these kinds.
    pub fn inside(&self, kinds: &[&str]) -> Option<Node<'t>> {
        let mut above = self.0.iter().rev().skip(1).take(DEEPEST_SEARCH);
        above.find(|frame| kinds.contains(&frame.kind)).map(|frame| frame.node)
    }
}

pub(super) fn named_children<'t>(node: Node<'t>) -> Vec<Node<'t>> {
    node.named_children(&mut node.walk()).filter(|child| !child.is_extra()).collect()
}

pub(super) fn line_of(node: Node) -> u32 {
    node.start_position().row as u32 + 1
}
