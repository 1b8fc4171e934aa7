//! Finds uses of names in the stream of tokens. That works alike in every language, and inside macros.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::at::{At, line_of};
use super::walk::Grammar;
use super::{Form, Mention};

/// A longer chain is cut here, and goes on as one on an unknown value.
const LONGEST: usize = 300;

/// What a name does where it stands.
#[derive(PartialEq)]
pub(super) enum Role {
    Mentions,
    /// It becomes a local name, which hides any other.
    Binds,
    /// It names a parameter or a key.
    Labels,
}

/// The names that have been met in a row, with `::` or `.` between them.
#[derive(Default)]
pub(super) struct Chain<'s> {
    path: String,
    owner: u32,
    line: u32,
    begins_with_local: bool,
    /// Each with the bytes in which it holds.
    locals: FxHashMap<&'s str, Range<usize>>,
}

impl<'s> Chain<'s> {
    pub fn feed(
        &mut self,
        at: At,
        token: &'s str,
        is_defined: bool,
        owner: u32,
        grammar: &Grammar,
        found: &mut Vec<Mention>,
    ) {
        let awaits_name = self.path.ends_with([':', '.']);
        match at.kind() {
            "::" | "." | "?." | "optional_chain" => {
                if awaits_name || self.path.len() > LONGEST {
                    self.end(Form::Use, found);
                }
                let is_path = token == "::" && !self.path.is_empty() && at.above(1) != "method_reference";
                if self.path.is_empty() {
                    (self.owner, self.line) = (owner, line_of(at.node()));
                }
                self.path.push(if is_path { ':' } else { '.' });
            }
            "(" => self.end(Form::Call, found),
            "<" if awaits_name || at.above(1) == "type_arguments" => self.end(Form::Call, found),
            "!" if matches!(at.above(1), "macro_invocation" | "token_tree") => self.end(Form::MacroCall, found),
            kind if is_name(kind) && !is_defined && awaits_name => self.path.push_str(token),
            kind if is_name(kind) && !is_defined => {
                self.end(Form::Use, found);
                self.begin(at, token, owner, grammar);
            }
            _ => self.end(Form::Use, found),
        }
    }

    fn begin(&mut self, at: At, name: &'s str, owner: u32, grammar: &Grammar) {
        let is_own = matches!(name, "self" | "cls" | "this");
        match (grammar.role)(at, name) {
            Role::Binds if !is_own => {
                let scope = at.inside(grammar.scopes).map_or(0..0, |scope| scope.byte_range());
                // In `cart := cart.New()`, the second is not yet the local name.
                let declaration = at.inside(&["short_var_declaration", "let_declaration"]);
                let start =
                    declaration.filter(|node| node.start_byte() >= scope.start).map_or(0, |node| node.end_byte());
                let known = self.locals.entry(name).or_default();
                *known = if known.contains(&at.node().start_byte()) {
                    known.start..scope.end.max(known.end)
                } else {
                    start..scope.end
                };
            }
            Role::Mentions if !matches!(at.kind(), "field_identifier" | "property_identifier") => {
                (self.owner, self.line) = (owner, line_of(at.node()));
                self.begins_with_local =
                    self.locals.get(name).is_some_and(|bytes| bytes.contains(&at.node().start_byte()));
                self.path.push_str(name);
            }
            _ => {}
        }
    }

    pub fn end(&mut self, form: Form, found: &mut Vec<Mention>) {
        if self.path.is_empty() {
            return;
        }
        let mut path = self.path.trim_end_matches([':', '.']);
        // A local name that is called may hold the function of that name.
        if std::mem::take(&mut self.begins_with_local) && !path.contains(':') {
            path = path.find('.').map_or(if form == Form::Use { "" } else { path }, |dot| &path[dot..]);
        }
        if !matches!(path, "" | "self" | "cls" | "this" | "Self") {
            found.push(Mention { owner: self.owner, path: path.to_owned(), form, line: self.line });
        }
        self.path.clear();
    }
}

fn is_name(kind: &str) -> bool {
    kind.ends_with("identifier")
        || matches!(kind, "self" | "this" | "super" | "crate" | "shorthand_property_identifier_pattern")
}
