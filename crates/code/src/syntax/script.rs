//! TypeScript's and JavaScript's definitions and tests.

use tree_sitter::Node;

use super::at::{At, named_children};
use super::mentions::Role;
use super::script_modules as modules;
use super::walk::{Grammar, Step, Walk};
use crate::Kind;

const FUNCTIONS: &[&str] = &["arrow_function", "function_expression", "generator_function"];

pub(super) static GRAMMAR: Grammar = Grammar {
    visit,
    role,
    scopes: &[
        "statement_block",
        "arrow_function",
        "function_expression",
        "function_declaration",
        "function_signature",
        "function_type",
        "method_definition",
        "method_signature",
        "for_in_statement",
        "for_statement",
        "catch_clause",
    ],
    wraps: |kind, children| match kind {
        "export_statement" | "ambient_declaration" | "expression_statement" => true,
        "lexical_declaration" | "variable_declaration" => children == 1,
        _ => false,
    },
};

fn visit(walk: &mut Walk, at: At) -> Step {
    let holder = walk.inside().kind;
    let is_in_type = matches!(holder, Kind::Interface | Kind::Type | Kind::Field);
    let holds_function = |field| at.child(field).is_some_and(|value| FUNCTIONS.contains(&value.kind()));
    let mut name = None;
    let kind = match at.kind() {
        "function_declaration" | "generator_function_declaration" | "function_signature" => Kind::Function,
        "class_declaration" | "abstract_class_declaration" => Kind::Class,
        "interface_declaration" => Kind::Interface,
        "type_alias_declaration" => Kind::Type,
        "enum_declaration" => Kind::Enum,
        "enum_assignment" => Kind::Variant,
        "property_identifier" | "string" if at.above(1) == "enum_body" => {
            name = Some(at.node());
            Kind::Variant
        }
        "internal_module" | "module" if at.node().is_named() => Kind::Module,
        "method_definition" | "abstract_method_signature" => Kind::Method,
        "method_signature" if is_in_type || holder == Kind::Class => Kind::Method,
        "property_signature" if is_in_type => Kind::Field,
        "public_field_definition" | "field_definition" => {
            name = at.child("property");
            if holds_function("value") { Kind::Method } else { Kind::Field }
        }
        "pair" if holder == Kind::Variable && holds_function("value") => {
            name = at.child("key");
            Kind::Method
        }
        "required_parameter" | "optional_parameter" if holder == Kind::Method => return parameter_field(walk, at),
        "variable_declarator" => return variable(walk, at),
        "assignment_expression" if at.above(2) == "program" => return modules::assignment(walk, at),
        "call_expression" => return call(walk, at),
        "import_statement" => return modules::import(walk, at),
        "export_statement" => return modules::export(walk, at),
        "class_heritage" | "extends_clause" | "implements_clause" | "extends_type_clause" => {
            let is_type = |node: &Node| !node.kind().ends_with("_clause") && node.kind() != "type_arguments";
            named_children(at.node()).into_iter().filter(is_type).for_each(|supertype| walk.extend(supertype));
            return Step::Into;
        }
        _ => return Step::Into,
    };
    let is_public = if holder == Kind::Module { is_exported(at) } else { !is_private(walk, at) };
    let name = name.or_else(|| at.child("name"));
    if let Some(definition) = walk.define(at, name, kind) {
        definition.is_public = is_public && !definition.name.starts_with('#');
    }
    Step::Into
}

fn is_exported(at: At) -> bool {
    (1..=3).any(|up| at.above(up) == "export_statement")
}

fn is_private(walk: &Walk, at: At) -> bool {
    at.node().child(0).is_some_and(|first| walk.text_of(first) == "private")
}

/// `constructor(private name: T)` defines a field of the class.
fn parameter_field(walk: &mut Walk, at: At) -> Step {
    let node = at.node();
    let is_field =
        node.children(&mut node.walk()).any(|child| matches!(child.kind(), "accessibility_modifier" | "readonly"));
    let (class, is_public) = (walk.inside().parent, !is_private(walk, at));
    if let Some(field) = walk.define(at, at.child("pattern").filter(|_| is_field), Kind::Field) {
        (field.parent, field.is_public) = (class, is_public);
    }
    Step::Into
}

fn variable(walk: &mut Walk, at: At) -> Step {
    if modules::require(walk, at) {
        return walk.imported(at);
    }
    let up = (2..5).find(|up| !matches!(at.above(*up), "export_statement" | "ambient_declaration")).unwrap_or(2);
    let is_top =
        at.above(up) == "program" || matches!(at.above(up + 1), "internal_module" | "module" | "ambient_declaration");
    let kind = match at.child("value").map(|value| value.kind()) {
        Some(value) if FUNCTIONS.contains(&value) => Kind::Function,
        Some("class") => Kind::Class,
        _ if is_top => Kind::Variable,
        _ => return Step::Into,
    };
    let (mut pending, mut names) = (Vec::from_iter(at.child("name")), Vec::new());
    while let Some(node) = pending.pop() {
        match node.kind() {
            "identifier" | "shorthand_property_identifier_pattern" => names.push(node),
            "pair_pattern" => pending.extend(node.child_by_field_name("value")),
            "assignment_pattern" | "object_assignment_pattern" => pending.extend(node.child_by_field_name("left")),
            _ => pending.extend(named_children(node).into_iter().rev()),
        }
    }
    walk.define_each(at, &names, kind).iter_mut().for_each(|definition| definition.is_public = is_exported(at));
    Step::Into
}

/// `test("title", …)`, `describe.each(rows)("title", …)` and the like.
fn call(walk: &mut Walk, at: At) -> Step {
    let callee = at.child("function").map_or("", |callee| walk.text_of(callee));
    let arguments = at.child("arguments").map(named_children).unwrap_or_default();
    let [title, rest @ ..] = &arguments[..] else { return Step::Into };
    if !matches!(title.kind(), "string" | "template_string") {
        return Step::Into;
    }
    let mut words = callee.split(['(', '`']).next().unwrap_or_default().split('.');
    let kind = match (words.next(), words.next()) {
        (Some("describe" | "suite"), _) | (Some("test"), Some("describe")) => Kind::Suite,
        (Some("test" | "it"), _) => Kind::Test,
        (Some("import" | "require"), None) => {
            walk.import(at, Some(modules::unquoted(walk, *title)), &[], super::Binds::Nothing);
            return Step::Into;
        }
        _ => return Step::Into,
    };
    if !rest.is_empty() {
        walk.define(at, Some(*title), kind);
    }
    Step::Into
}

fn role(at: At, _: &str) -> Role {
    match (at.above(1), at.field()) {
        _ if at.kind() == "shorthand_property_identifier_pattern" => Role::Binds,
        (_, "pattern" | "parameter")
        | ("formal_parameters" | "array_pattern" | "rest_pattern", _)
        | ("variable_declarator", "name")
        | ("pair_pattern", "value")
        | ("assignment_pattern" | "for_in_statement", "left") => Role::Binds,
        _ => Role::Mentions,
    }
}
