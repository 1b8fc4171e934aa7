//! What a script imports and exports, as an ECMAScript or a CommonJS module.

use tree_sitter::Node;

use super::Binds;
use super::at::{At, named_children};
use super::walk::{Step, Walk};
use crate::Kind;

const DEFAULT: &str = "default";

pub(super) fn unquoted<'s>(walk: &Walk<'s>, node: Node) -> &'s str {
    walk.text_of(node).trim_matches(['"', '\'', '`'])
}

fn named(name: &str) -> Binds {
    Binds::Name(name.to_owned())
}

pub(super) fn import(walk: &mut Walk, at: At) -> Step {
    let source = at.child("source").map(|source| unquoted(walk, source));
    let mut pending = named_children(at.node());
    if pending.len() == 1 && source.is_some() {
        walk.import(at, source, &[], Binds::Nothing);
    }
    while let Some(node) = pending.pop() {
        let first = node.named_child(0).map_or("", |name| walk.text_of(name));
        match node.kind() {
            "identifier" => walk.import(at, source, &[DEFAULT], named(walk.text_of(node))),
            "namespace_import" => walk.import(at, source, &[], named(first)),
            "import_require_clause" => {
                let source = node.child_by_field_name("source").map(|source| unquoted(walk, source));
                walk.import(at, source, &[], named(first));
            }
            "import_specifier" => specifier(walk, at, source, node),
            "import_clause" | "named_imports" => pending.extend(named_children(node)),
            _ => {}
        }
    }
    walk.imported(at)
}

fn specifier(walk: &mut Walk, at: At, source: Option<&str>, node: Node) {
    let [name, alias] = ["name", "alias"].map(|field| node.child_by_field_name(field).map(|node| unquoted(walk, node)));
    if let Some(name) = name {
        walk.import(at, source, &[name], named(alias.unwrap_or(name)));
    }
}

pub(super) fn export(walk: &mut Walk, at: At) -> Step {
    let (node, source) = (at.node(), at.child("source").map(|source| unquoted(walk, source)));
    let has = |kind: &str| node.children(&mut node.walk()).find(|child| child.kind() == kind);
    if let Some(clause) = has("export_clause") {
        named_children(clause).into_iter().for_each(|node| specifier(walk, at, source, node));
    } else if let Some(name) = has("namespace_export").and_then(|all| all.named_child(0)) {
        walk.import(at, source, &[], named(unquoted(walk, name)));
    } else if source.is_some() {
        walk.import(at, source, &[], Binds::Everything);
    } else {
        if let Some(value) = at.child("declaration").or(at.child("value")).filter(|_| has(DEFAULT).is_some()) {
            export_default(walk, at, value);
        }
        return Step::Into;
    }
    walk.imported(at)
}

fn export_default(walk: &mut Walk, at: At, value: Node) {
    let is_declared = value.kind().ends_with("declaration") || value.kind().ends_with("signature");
    let name = if is_declared { value.child_by_field_name("name") } else { Some(value) };
    match name.filter(|name| name.kind().ends_with("identifier")) {
        Some(name) => walk.import(at, None, &[walk.text_of(name)], named(DEFAULT)),
        None => _ = walk.define_as(at, DEFAULT, kind_of(value)),
    }
}

fn kind_of(value: Node) -> Kind {
    match value.kind() {
        "class" => Kind::Class,
        kind if kind.contains("function") => Kind::Function,
        _ => Kind::Variable,
    }
}

/// Reads `name = require("…")` and `{ a, b: c } = await import("…")`, and says whether it was one.
pub(super) fn require<'t>(walk: &mut Walk, at: At<'_, 't>) -> bool {
    let awaited = |value: Node<'t>| if value.kind() == "await_expression" { value.named_child(0) } else { Some(value) };
    let call = at.child("value").and_then(awaited).filter(|value| value.kind() == "call_expression");
    let is_require = |call: &Node| {
        call.child_by_field_name("function").is_some_and(|f| matches!(walk.text_of(f), "require" | "import"))
    };
    let argument = call.filter(is_require).and_then(|call| call.child_by_field_name("arguments")?.named_child(0));
    let Some((source, target)) = argument.filter(|argument| argument.kind() == "string").zip(at.child("name")) else {
        return false;
    };
    let source = Some(unquoted(walk, source));
    if target.kind() == "identifier" {
        walk.import(at, source, &[], named(walk.text_of(target)));
    }
    for part in named_children(target) {
        let [key, value] = ["key", "value"].map(|field| walk.text_of(part.child_by_field_name(field).unwrap_or(part)));
        walk.import(at, source, &[key], named(value));
    }
    true
}

/// `exports.name = …`, `module.exports = …` and `Type.prototype.name = function …`, at the top of a file.
pub(super) fn assignment(walk: &mut Walk, at: At) -> Step {
    let Some((left, value)) = at.child("left").zip(at.child("right")) else { return Step::Into };
    let (name, object) = (left.child_by_field_name("property"), left.child_by_field_name("object"));
    let is_alias = value.kind() == "identifier";
    match (object.map_or("", |object| walk.text_of(object)), name.map(|name| walk.text_of(name))) {
        ("module", Some("exports")) if value.kind() != "object" => export_default(walk, at, value),
        ("exports" | "module.exports", Some(name)) if is_alias => {
            walk.import(at, None, &[walk.text_of(value)], named(name));
        }
        ("exports" | "module.exports", _) => _ = walk.define(at, name, kind_of(value)),
        (object, _) if kind_of(value) == Kind::Function => {
            if let Some(method) = walk.define(at, name, Kind::Method) {
                method.subject = object.trim_end_matches(".prototype").to_owned();
            }
        }
        _ => {}
    }
    Step::Into
}
