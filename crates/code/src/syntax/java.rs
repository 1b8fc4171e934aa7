//! Java's declarations and imports.

use tree_sitter::Node;

use super::Binds;
use super::at::{At, named_children};
use super::mentions::Role;
use super::spelling::qualifier;
use super::walk::{Grammar, Step, Walk};
use crate::Kind;

pub(super) static GRAMMAR: Grammar = Grammar {
    visit,
    role,
    scopes: &["block", "method_declaration", "constructor_declaration", "lambda_expression", "catch_clause"],
    wraps: |_, _| false,
};

fn visit(walk: &mut Walk, at: At) -> Step {
    let mut names = Vec::new();
    let kind = match at.kind() {
        "class_declaration" | "record_declaration" => Kind::Class,
        "interface_declaration" | "annotation_type_declaration" => Kind::Interface,
        "enum_declaration" => Kind::Enum,
        "enum_constant" => Kind::Variant,
        "method_declaration" if modifiers(walk, at).iter().any(|word| marks_test(word)) => Kind::Test,
        "method_declaration"
        | "constructor_declaration"
        | "compact_constructor_declaration"
        | "annotation_type_element_declaration" => Kind::Method,
        "formal_parameter" if at.above(2) == "record_declaration" => Kind::Field,
        "field_declaration" | "constant_declaration" => {
            names.extend(at.children("declarator").iter().filter_map(|one| one.child_by_field_name("name")));
            Kind::Field
        }
        "superclass" | "type_list" if at.above(1) != "permits" => {
            named_children(at.node()).into_iter().for_each(|supertype| walk.extend(supertype));
            return Step::Into;
        }
        "package_declaration" => {
            walk.facts.package = dotted_name(walk, at).join(".");
            return Step::Over;
        }
        "import_declaration" => {
            let (path, parts) = (dotted_name(walk, at), named_children(at.node()));
            let binds = match path.last() {
                Some(name) if parts.iter().all(|part| part.kind() != "asterisk") => Binds::Name((*name).to_owned()),
                _ => Binds::Everything,
            };
            walk.import(at, Some(""), &path, binds);
            return walk.imported(at);
        }
        _ => return Step::Into,
    };
    names.extend(at.child("name"));
    let is_public = !modifiers(walk, at).contains(&"private");
    let parameters = at.child("parameters").filter(|_| kind.is_callable()).map(named_children).unwrap_or_default();
    let type_of = |parameter: &Node| match parameter.child_by_field_name("type") {
        Some(node) => walk.text_of(node).to_owned(),
        None => {
            let mut parts = named_children(*parameter).into_iter().filter(|part| part.kind() != "modifiers");
            format!("{}...", parts.next().map_or("", |node| walk.text_of(node)))
        }
    };
    let types = match &parameters[..] {
        [] if kind == Kind::Method => "void".to_owned(),
        parameters => qualifier(&parameters.iter().map(type_of).collect::<Vec<_>>().join(",")),
    };
    for definition in walk.define_each(at, &names, kind) {
        (definition.is_public, definition.qualifier) = (is_public, types.clone());
    }
    Step::Into
}

fn modifiers<'s>(walk: &Walk<'s>, at: At) -> Vec<&'s str> {
    let Some(list) = at.node().child(0).filter(|first| first.kind() == "modifiers") else { return Vec::new() };
    list.children(&mut list.walk()).map(|modifier| walk.text_of(modifier)).collect()
}

fn marks_test(modifier: &str) -> bool {
    let name = modifier.split('(').next().unwrap_or_default().trim_end();
    name.starts_with('@') && (name.ends_with("Test") || name.ends_with("TestFactory"))
}

fn dotted_name<'s>(walk: &Walk<'s>, at: At) -> Vec<&'s str> {
    let name = named_children(at.node()).into_iter().find(|part| part.kind().ends_with("identifier"));
    name.into_iter().flat_map(|name| walk.text_of(name).split('.')).map(str::trim).collect()
}

fn role(at: At, _: &str) -> Role {
    match (at.above(1), at.field()) {
        ("variable_declarator" | "formal_parameter" | "catch_formal_parameter" | "enhanced_for_statement", "name")
        | ("lambda_expression", "parameters")
        | ("inferred_parameters", _) => Role::Binds,
        ("element_value_pair", "key") => Role::Labels,
        _ => Role::Mentions,
    }
}
