//! Rust's items, `use` trees and `mod` declarations.

use tree_sitter::{Node, Range};

use super::at::{At, line_of, named_children};
use super::facts::Submodule;
use super::mentions::Role;
use super::spelling::{qualifier, without_spaces};
use super::walk::{Grammar, Step, Walk};
use super::{Binds, Definition, Facts};
use crate::Kind;

const DEEPEST_MACRO: usize = 4;

pub(super) static GRAMMAR: Grammar = Grammar {
    visit,
    role,
    scopes: &["block", "function_item", "function_signature_item", "closure_expression", "match_arm"],
    wraps: |_, _| false,
};

fn visit(walk: &mut Walk, at: At) -> Step {
    let kind = match at.kind() {
        "function_item" | "function_signature_item" => function_kind(walk),
        "struct_item" | "union_item" => Kind::Struct,
        "enum_item" => Kind::Enum,
        "enum_variant" => Kind::Variant,
        "field_declaration" => Kind::Field,
        "trait_item" => Kind::Trait,
        "type_item" | "associated_type" => Kind::Type,
        "const_item" => Kind::Constant,
        "static_item" => Kind::Variable,
        "macro_definition" => Kind::Macro,
        "mod_item" if at.child("body").is_some() => Kind::Module,
        "mod_item" => return submodule(walk, at),
        "impl_item" => return implementation(walk, at),
        "use_declaration" => return use_tree(walk, at),
        "extern_crate_declaration" => {
            let [name, alias] = ["name", "alias"].map(|field| at.child(field).map(|node| walk.text_of(node)));
            if let Some((name, alias)) = name.zip(alias) {
                walk.import(at, None, &[name], Binds::Name(alias.to_owned()));
            }
            return walk.imported(at);
        }
        "inner_attribute_item" => {
            let (scope, setting) = (walk.scope() as usize, setting(&[walk.text_of(at.node())]));
            walk.facts.definitions[scope].setting += &setting;
            return Step::Over;
        }
        "string_content" if at.above(2) == "token_tree" => return captures(walk, at),
        "visibility_modifier" | "lifetime" | "label" => return Step::Over,
        "token_tree" if holds_items(walk, at) => return macro_body(walk, at),
        "fn" | "struct" | "enum" | "trait" if at.above(2) == "macro_invocation" && is_at_item_level(walk) => {
            return item_among_tokens(walk, at);
        }
        _ => return Step::Into,
    };
    let is_exported = walk.attributes.iter().any(|attribute| attribute.contains("macro_export"));
    let inherits =
        matches!(walk.inside().kind, Kind::Trait | Kind::Enum | Kind::Variant) || !walk.inside().qualifier.is_empty();
    let is_public = is_public(at) || is_exported || inherits;
    let (is_test_code, qualifier, setting) =
        (is_for_tests(walk), trait_of_impl(walk.inside()), setting(&walk.attributes));
    if let Some(item) = walk.define(at, at.child("name"), kind) {
        (item.is_public, item.qualifier, item.setting) = (is_public, qualifier, setting);
        item.is_test_code |= is_test_code;
    }
    // As in `#[serde(default = "zero")]`.
    for value in
        walk.attributes.clone().iter().filter(|one| !one.starts_with("#[cfg(")).flat_map(|one| one.split('=').skip(1))
    {
        let mut words = value.trim_start_matches([' ', '"']).split(|c: char| !is_in_name(c) && c != ':');
        walk.mention(words.next().unwrap_or_default(), line_of(at.node()));
    }
    Step::Into
}

fn is_in_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// The constants that a format string names, as in `"{LIMIT}"` and `"{:WIDTH$}"`.
fn captures(walk: &mut Walk, at: At) -> Step {
    let holes = walk.text_of(at.node()).split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0));
    for name in
        holes.flat_map(|hole| hole.split(|c| !is_in_name(c))).filter(|name| name.starts_with(char::is_uppercase))
    {
        walk.mention(name, line_of(at.node()));
    }
    Step::Over
}

/// The attributes that decide whether something is compiled.
fn setting(attributes: &[&str]) -> String {
    let all = attributes.iter().map(|attribute| without_spaces(attribute).replace("#![", "#["));
    all.filter(|one| one.starts_with("#[cfg(") || one.starts_with("#[cfg_attr(") && one.contains("cfg(")).collect()
}

fn trait_of_impl(holder: &Definition) -> String {
    if holder.kind == Kind::Impl { holder.qualifier.clone() } else { String::new() }
}

fn function_kind(walk: &Walk) -> Kind {
    match walk.inside().kind {
        _ if walk.attributes.iter().any(|attribute| marks_test(attribute)) => Kind::Test,
        Kind::Impl | Kind::Trait => Kind::Method,
        _ => Kind::Function,
    }
}

fn marks_test(attribute: &str) -> bool {
    let path = attribute.trim_start_matches(['#', '[', ' ']).split(['(', ']', '=']).next().unwrap_or_default();
    let name = path.rsplit(':').next().unwrap_or_default().trim();
    matches!(name, "test" | "rstest" | "test_case" | "proptest" | "quickcheck") || name.ends_with("_test")
}

fn is_for_tests(walk: &Walk) -> bool {
    let setting = setting(&walk.attributes);
    setting.contains("#[cfg(test)]") || setting.contains("#[cfg(all(test,")
}

fn is_public(at: At) -> bool {
    at.node().child(0).is_some_and(|first| first.kind() == "visibility_modifier")
}

fn submodule(walk: &mut Walk, at: At) -> Step {
    let path = |attribute: &&str| {
        let (before, after) = attribute.rsplit_once('=')?;
        let is_path = before.trim_end().strip_suffix("path")?.ends_with(['[', ',', ' ']);
        Some(after.split('"').nth(1).filter(|_| is_path)?.to_owned())
    };
    if let Some(name) = at.child("name") {
        walk.facts.submodules.push(Submodule {
            scope: walk.scope(),
            name: walk.text_of(name).to_owned(),
            paths: walk.attributes.iter().filter_map(path).collect(),
            has_usual_place: walk.attributes.iter().all(|one| one.contains("cfg_attr") || path(one).is_none()),
            setting: setting(&walk.attributes),
            is_public: is_public(at),
            is_test_code: walk.inside().is_test_code || is_for_tests(walk),
        });
    }
    Step::Over
}

fn implementation(walk: &mut Walk, at: At) -> Step {
    let Some(mut subject) = at.child("type") else { return Step::Into };
    while let Some(inner) = subject.child_by_field_name("type").or_else(|| subject.child_by_field_name("trait")) {
        subject = inner;
    }
    let is_named = subject.kind().ends_with("identifier");
    let path = if is_named { walk.type_path(subject) } else { qualifier(walk.text_of(subject)).replace("::", ".") };
    let implemented = at.child("trait");
    let trait_name = implemented.map(|node| {
        let text = walk.text_of(node);
        let head = text.split('<').next().unwrap_or_default();
        qualifier(&text[head.rfind(':').map_or(0, |colon| colon + 1)..])
    });
    let (is_test_code, setting) = (is_for_tests(walk), setting(&walk.attributes));
    if let Some(item) = walk.define_as(at, path.rsplit(':').next().unwrap_or_default(), Kind::Impl) {
        (item.qualifier, item.setting) = (trait_name.unwrap_or_default(), setting);
        item.subject = if is_named { path.clone() } else { String::new() };
        item.is_test_code |= is_test_code;
        implemented.into_iter().for_each(|node| walk.extend(node));
    }
    Step::Into
}

fn use_tree(walk: &mut Walk, at: At) -> Step {
    let mut pending = Vec::from_iter(at.child("argument").map(|node| (Vec::new(), node)));
    while let Some((mut path, node)) = pending.pop() {
        let own = match node.kind() {
            "scoped_use_list" | "use_as_clause" => node.child_by_field_name("path"),
            "use_wildcard" => node.named_child(0),
            "use_list" => None,
            _ => Some(node),
        };
        let names = own.into_iter().flat_map(|own| walk.text_of(own).split("::"));
        path.extend(names.map(|name| name.trim().trim_start_matches("r#")).filter(|name| !name.is_empty()));
        if path.len() > 1 && path.last() == Some(&"self") {
            path.pop();
        }
        let binds = match node.kind() {
            "scoped_use_list" | "use_list" => {
                let list = node.child_by_field_name("list").unwrap_or(node);
                pending.extend(named_children(list).into_iter().rev().map(|item| (path.clone(), item)));
                continue;
            }
            "use_wildcard" => Binds::Everything,
            _ => match node.child_by_field_name("alias").map(|alias| walk.text_of(alias)).or(path.last().copied()) {
                None | Some("_") => Binds::Nothing,
                Some(name) => Binds::Name(name.to_owned()),
            },
        };
        walk.import(at, None, &path, binds);
    }
    walk.imported(at)
}

fn is_at_item_level(walk: &Walk) -> bool {
    matches!(walk.inside().kind, Kind::Module | Kind::Impl | Kind::Trait)
}

/// Whether the tokens are a macro's body, or a branch of `cfg_if!`, where an item may stand.
fn holds_items(walk: &Walk, at: At) -> bool {
    let is_branch = || {
        let name = at.inside(&["macro_invocation"]).and_then(|call| call.child_by_field_name("macro"));
        at.above(2) == "macro_invocation" && name.is_some_and(|name| walk.text_of(name).ends_with("cfg_if"))
    };
    is_at_item_level(walk) && walk.macro_depth < DEEPEST_MACRO && (at.above(1) == "macro_invocation" || is_branch())
}

/// A macro is not expanded, but one that is given plain items is taken to put them there.
fn macro_body(walk: &mut Walk, at: At) -> Step {
    let node = at.node();
    let (Some(open), Some(close)) = (node.child(0), node.child(node.child_count().saturating_sub(1))) else {
        return Step::Into;
    };
    let inside = Range {
        start_byte: open.end_byte(),
        start_point: open.end_position(),
        end_byte: close.start_byte(),
        end_point: close.start_position(),
    };
    if inside.start_byte >= inside.end_byte {
        return Step::Into;
    }
    let tree = walk.language.parse(walk.path, walk.source(), &[inside]);
    if tree.root_node().has_error() {
        return Step::Into;
    }
    walk.macro_depth += 1;
    walk.through(&tree);
    walk.macro_depth -= 1;
    Step::Over
}

/// `fn name … { … }` in a macro whose body is not plain Rust, such as `proptest!`.
fn item_among_tokens(walk: &mut Walk, at: At) -> Step {
    let following = std::iter::successors(at.node().next_sibling(), Node::next_sibling).take(64);
    let name = at.node().next_sibling().filter(|name| name.kind() == "identifier");
    let Some(last) = following.into_iter().find(|node| walk.text_of(*node).starts_with(['{', ';'])) else {
        return Step::Into;
    };
    let before = std::iter::successors(at.node().prev_sibling(), Node::prev_sibling).take(16);
    let mut lead = before.map(|node| walk.text_of(node)).take_while(|text| !text.starts_with(['{', ';']));
    let kind = match at.kind() {
        "struct" => Kind::Struct,
        "enum" => Kind::Enum,
        "trait" => Kind::Trait,
        _ if lead.any(|text| text.starts_with('[') && marks_test(text)) => Kind::Test,
        _ => function_kind(walk),
    };
    if let Some(item) = walk.define(at, name, kind) {
        (item.bytes.end, item.lines.end) = (last.end_byte() as u32, last.end_position().row as u32 + 1);
    }
    Step::Into
}

/// A name in a pattern that begins with a capital is a constant or a variant.
fn role(at: At, name: &str) -> Role {
    let is_pattern = at.field() == "pattern"
        || at.kind() == "shorthand_field_identifier"
        || at.field().is_empty()
            && matches!(
                at.above(1),
                "closure_parameters" | "tuple_pattern" | "tuple_struct_pattern" | "mut_pattern" | "reference_pattern"
            );
    if is_pattern && !name.starts_with(char::is_uppercase) { Role::Binds } else { Role::Mentions }
}

/// The grammar refuses a few forms that are valid, such as a variable called `union`. If syn accepts every function that
/// has an error in it, there is none.
pub(super) fn clear_doubts(facts: &mut Facts, text: &str) {
    let is_valid = |function: &Definition| {
        text.get(function.bytes.start as usize..function.bytes.end as usize)
            .is_some_and(|text| syn::parse_str::<syn::Item>(text).is_ok())
    };
    if facts.definitions.iter().filter(|one| one.is_in_doubt && one.kind.is_callable()).all(is_valid) {
        facts.definitions.iter_mut().for_each(|definition| definition.is_in_doubt = false);
        facts.broken_at = None;
    }
}
