//! Go's declarations and imports.

use super::Binds;
use super::at::At;
use super::mentions::Role;
use super::spelling::without_spaces;
use super::walk::{Grammar, Step, Walk};
use crate::Kind;

pub(super) static GRAMMAR: Grammar = Grammar {
    visit,
    role,
    scopes: &["block", "function_declaration", "method_declaration", "func_literal", "function_type", "method_elem"],
    wraps: |kind, children| {
        children == 1 && matches!(kind, "type_declaration" | "var_declaration" | "const_declaration")
    },
};

fn visit(walk: &mut Walk, at: At) -> Step {
    let holder = walk.inside().kind;
    let kind = match at.kind() {
        "function_declaration" if is_test(walk, at) => Kind::Test,
        "function_declaration" => Kind::Function,
        "method_declaration" | "method_elem" => Kind::Method,
        "type_spec" | "type_alias" => match at.child("type").map(|node| node.kind()) {
            Some("struct_type") => Kind::Struct,
            Some("interface_type") => Kind::Interface,
            _ => Kind::Type,
        },
        "const_spec" if holder == Kind::Module => Kind::Constant,
        "var_spec" if holder == Kind::Module => Kind::Variable,
        "field_declaration" if matches!(holder, Kind::Struct | Kind::Field) => Kind::Field,
        "const_declaration" => {
            walk.constants = (0, "");
            return Step::Into;
        }
        "package_clause" => {
            walk.facts.package = at.node().named_child(0).map_or("", |name| walk.text_of(name)).to_owned();
            return Step::Over;
        }
        "import_spec" => return import(walk, at),
        "import_declaration" => {
            walk.imported(at);
            return Step::Into;
        }
        _ => return Step::Into,
    };
    let receiver = at.child("receiver").and_then(|list| list.named_child(0)?.child_by_field_name("type"));
    let subject = receiver.map(|receiver| walk.type_path(receiver)).unwrap_or_default();
    let mut names = at.children("name");
    names.retain(|name| walk.text_of(*name) != "_");
    let setting = if kind == Kind::Constant { implied_value(walk, at) } else { String::new() };
    for definition in walk.define_each(at, &names, kind) {
        definition.setting = setting.clone();
        definition.is_set_up = kind == Kind::Function && matches!(definition.name.as_str(), "init" | "TestMain");
        definition.is_public = definition.name.starts_with(char::is_uppercase);
        definition.subject = subject.clone();
    }
    Step::Into
}

/// A constant with no value repeats the last one, and `iota` is its place in its group.
fn implied_value(walk: &mut Walk, at: At) -> String {
    let (place, last) = walk.constants;
    let written = if at.child("value").is_some() { walk.text_of(at.node()) } else { last };
    walk.constants = (place + 1, written);
    let value = without_spaces(written.split_once(char::is_whitespace).map_or(written, |(_, value)| value));
    if value.contains("iota") { format!("{value} {place}") } else { value }
}

fn is_test(walk: &Walk, at: At) -> bool {
    let name = at.child("name").map_or("", |name| walk.text_of(name));
    let rest = ["Test", "Fuzz", "Example"].iter().find_map(|prefix| name.strip_prefix(prefix));
    walk.path.ends_with("_test.go")
        && name != "TestMain"
        && rest.is_some_and(|rest| !rest.starts_with(char::is_lowercase))
}

fn import(walk: &mut Walk, at: At) -> Step {
    let path = at.child("path").map_or("", |path| walk.text_of(path)).trim_matches(['"', '`']);
    let is_version = |part: &&str| part.strip_prefix('v').is_some_and(|number| number.parse::<u32>().is_ok());
    let usual = path.rsplit('/').find(|part| !is_version(part)).unwrap_or(path);
    let binds = match at.child("name").map_or(usual, |name| walk.text_of(name)) {
        "_" => Binds::Nothing,
        "." => Binds::Everything,
        name => Binds::Name(name.to_owned()),
    };
    walk.import(at, Some(path), &[], binds);
    Step::Over
}

fn role(at: At, _: &str) -> Role {
    let is_left = || {
        let left =
            at.inside(&["short_var_declaration", "range_clause"]).and_then(|node| node.child_by_field_name("left"));
        left.is_some_and(|left| left.byte_range().contains(&at.node().start_byte()))
    };
    match (at.above(1), at.field()) {
        ("parameter_declaration" | "variadic_parameter_declaration" | "var_spec" | "const_spec", "name") => Role::Binds,
        ("expression_list", _) if is_left() => Role::Binds,
        _ => Role::Mentions,
    }
}
