//! Python's definitions and imports.

use tree_sitter::Node;

use super::at::{At, line_of, named_children};
use super::mentions::Role;
use super::spelling::without_spaces;
use super::walk::{Grammar, Step, Walk};
use super::{Binds, Definition};
use crate::{Kind, Lines};

const SCOPES: &[&str] =
    &["function_definition", "lambda", "list_comprehension", "dictionary_comprehension", "generator_expression"];

const SET_UPS: [&str; 4] = ["setup_module", "setup_function", "setUpModule", "pytest_configure"];

pub(super) static GRAMMAR: Grammar = Grammar {
    visit,
    role,
    scopes: SCOPES,
    wraps: |kind, _| matches!(kind, "decorated_definition" | "expression_statement"),
};

fn visit(walk: &mut Walk, at: At) -> Step {
    let holder = walk.inside().kind;
    match at.kind() {
        "function_definition" => {
            let name = at.child("name");
            let is_collected = walk.file_name().starts_with("test") || walk.file_name().ends_with("_test.py");
            let is_test = is_collected
                && !holder.is_callable()
                && name.is_some_and(|name| walk.text_of(name).starts_with("test"));
            let kind = match holder {
                _ if is_test => Kind::Test,
                Kind::Class => Kind::Method,
                _ => Kind::Function,
            };
            let decorators = at.inside(&["decorated_definition"]).filter(|_| at.above(1) == "decorated_definition");
            let decorators = decorators.map_or("", |all| &walk.source()[all.start_byte()..at.node().start_byte()]);
            if let Some(function) = walk.define(at, name, kind) {
                mark_private(function);
                function.is_set_up = decorators.contains("autouse") || SET_UPS.contains(&function.name.as_str());
            }
            if is_collected || walk.file_name() == "conftest.py" {
                fixtures(walk, at);
            }
        }
        "class_definition" => {
            walk.define(at, at.child("name"), Kind::Class).into_iter().for_each(mark_private);
            let bases = at.child("superclasses").map(named_children).unwrap_or_default();
            bases.into_iter().filter(|base| base.kind() != "keyword_argument").for_each(|base| walk.extend(base));
        }
        "type_alias_statement" => {
            let name = std::iter::successors(at.child("left"), |node| node.named_child(0)).last();
            walk.define(at, name, Kind::Type);
        }
        "assignment" | "augmented_assignment" if at.above(1) != "assignment" => assignment(walk, at),
        "string" if is_docstring(at) => walk.summarise(walk.text_of(at.node()).trim_start_matches(['r', 'u'])),
        "import_statement" | "import_from_statement" => return import(walk, at),
        "future_import_statement" => return walk.imported(at),
        _ => {}
    }
    Step::Into
}

fn mark_private(definition: &mut Definition) {
    definition.is_public = !definition.name.starts_with('_') || definition.name.ends_with("__");
}

/// In pytest's files, a parameter names the fixture that fills it.
fn fixtures(walk: &mut Walk, at: At) {
    for parameter in at.child("parameters").map(named_children).unwrap_or_default() {
        let name = parameter.named_child(0).unwrap_or(parameter);
        walk.mention(walk.text_of(name), line_of(name));
    }
}

fn is_docstring(at: At) -> bool {
    let is_body = at.above(2) == "module" || at.above(3).ends_with("_definition");
    let first = || {
        let body = at.inside(&["module", "block"])?;
        body.named_children(&mut body.walk()).find(|child| !child.is_extra()).map(|child| child.start_byte())
    };
    at.above(1) == "expression_statement" && is_body && first() == Some(at.node().start_byte())
}

fn assignment(walk: &mut Walk, at: At) {
    let is_chained = |node: &Node| node.kind() == "assignment";
    let chain = std::iter::successors(Some(at.node()), |node| node.child_by_field_name("right").filter(is_chained));
    let mut pending: Vec<Node> = chain.filter_map(|node| node.child_by_field_name("left")).collect();
    pending.reverse();
    let mut names = Vec::new();
    while let Some(target) = pending.pop() {
        match target.kind() {
            "identifier" => names.push(target),
            "attribute" => attribute(walk, target, at.node()),
            kind if kind.contains("pattern") => pending.extend(named_children(target).into_iter().rev()),
            _ => {}
        }
    }
    let kind = match walk.inside().kind {
        Kind::Module => Kind::Variable,
        Kind::Class => Kind::Field,
        _ => return,
    };
    walk.define_each(at, &names, kind).iter_mut().for_each(mark_private);
}

/// The first `self.name = …` in a class's methods defines a field. Each such statement stays the method's
/// text, and is the field's setting.
fn attribute(walk: &mut Walk, target: Node, statement: Node) {
    let [object, name] = ["object", "attribute"].map(|field| target.child_by_field_name(field));
    let (Some(name), Some("self" | "cls"), Kind::Method) =
        (name, object.map(|object| walk.text_of(object)), walk.inside().kind)
    else {
        return;
    };
    let (class, text, line) = (walk.inside().parent, walk.text_of(name), line_of(name));
    let setting = without_spaces(walk.text_of(statement));
    match walk.facts.definitions[class as usize..].iter_mut().find(|other| other.parent == class && other.name == text)
    {
        Some(field) if field.bytes.is_empty() => field.setting += &setting,
        Some(_) => {}
        None => {
            let mut field = Definition {
                parent: class,
                setting,
                ..Definition::new(text, Kind::Field, Lines { start: line, end: line })
            };
            mark_private(&mut field);
            walk.facts.definitions.push(field);
        }
    }
}

fn import(walk: &mut Walk, at: At) -> Step {
    let from = at.child("module_name").map(|module| walk.text_of(module));
    let names = at.children("name");
    if names.is_empty() {
        walk.import(at, from, &[], Binds::Everything);
    }
    for node in names {
        let name = walk.text_of(node.child_by_field_name("name").unwrap_or(node));
        let alias = node.child_by_field_name("alias").map(|alias| walk.text_of(alias));
        let binds = Binds::Name(alias.unwrap_or(name).to_owned());
        match (from, name.split_once('.').filter(|_| alias.is_none())) {
            (Some(_), _) => walk.import(at, from, &[name], binds),
            (None, Some((top, _))) => {
                walk.import(at, Some(top), &[], Binds::Name(top.to_owned()));
                walk.import(at, Some(name), &[], Binds::Nothing);
            }
            (None, None) => walk.import(at, Some(name), &[], binds),
        }
    }
    walk.imported(at)
}

fn role(at: At, _: &str) -> Role {
    match (at.above(1), at.field()) {
        ("keyword_argument", "name") => Role::Labels,
        ("parameters" | "lambda_parameters" | "typed_parameter" | "as_pattern_target", _)
        | ("pattern_list" | "tuple_pattern" | "list_splat_pattern" | "dictionary_splat_pattern", _)
        | ("default_parameter" | "typed_default_parameter" | "named_expression", "name")
        | ("assignment" | "for_statement" | "for_in_clause", "left") => Role::Binds,
        _ => Role::Mentions,
    }
}
