//! Operations and their types as a hosted model reads them. Every bound is told here, since the schema has none.

use indexmap::IndexMap;
use intentc_base::shorten;
use intentc_ir::{Bounds, Context, Field, Type, Vocabulary};
use serde_json::json;

/// How many names deep the types of parameters, and of results, are defined.
const PARAMETER_DEPTH: usize = 4;
const RESULT_DEPTH: usize = 2;
const LONGEST_DESCRIPTION: usize = 600;

pub(super) fn describe(vocabulary: &Vocabulary, names: &[&str], context: &Context) -> String {
    let mut text = "Operations (? marks what is optional):\n".to_owned();
    let (mut taken, mut given) = (Vec::new(), Vec::new());
    for name in names {
        let operation = &vocabulary.operations()[*name];
        let (params, returns) = (fields(&operation.params), notation(&operation.returns));
        let effect = if operation.effect.writes() { "write" } else { "read" };
        text += &format!("{name}({params}) -> {returns} [{effect}]{}\n", remark(&operation.description));
        taken.extend(operation.params.values().map(|param| &param.ty));
        given.push(&operation.returns);
    }
    given.extend(context.values.values().map(|typed| &typed.ty));

    let mut types = reached(vocabulary, taken, PARAMETER_DEPTH);
    types.extend(reached(vocabulary, given, RESULT_DEPTH));
    if !types.is_empty() {
        text += "\nTypes:\n";
    }
    for (name, ty) in types {
        let description = vocabulary.types()[name].description.as_deref().unwrap_or_default();
        text += &format!("{name} = {}{}\n", notation(ty), remark(description));
    }
    text
}

fn reached<'a>(vocabulary: &'a Vocabulary, mut level: Vec<&'a Type>, depth: usize) -> IndexMap<&'a str, &'a Type> {
    let mut found = IndexMap::new();
    for _ in 0..depth {
        let names = level.into_iter().flat_map(Type::names);
        let defined = names.filter_map(|name| Some((name, &vocabulary.types().get(name)?.ty)));
        level = defined.filter(|(name, ty)| found.insert(*name, *ty).is_none()).map(|(_, ty)| ty).collect();
    }
    found
}

/// Descriptions come from tools' makers, so they are quoted.
fn remark(description: &str) -> String {
    if description.is_empty() {
        String::new()
    } else {
        format!(" # {}", json!(shorten(description, LONGEST_DESCRIPTION)))
    }
}

fn fields(fields: &IndexMap<String, Field>) -> String {
    let field = |(name, field): (&String, &Field)| {
        let mark = if field.optional { "?" } else { "" };
        let default = field.default.as_ref().map(|value| format!(" = {value}")).unwrap_or_default();
        let remark = remark(field.description.as_deref().unwrap_or_default());
        format!("{name}{mark}: {}{default}{remark}", notation(&field.ty))
    };
    fields.iter().map(field).collect::<Vec<_>>().join(", ")
}

fn notation(ty: &Type) -> String {
    match ty {
        Type::Integer(bounds) | Type::Float(bounds) => ruled(ty.to_string(), numeric(bounds)),
        Type::String(rules) => ruled(
            ty.to_string(),
            [
                rule("format", rules.format.as_ref()),
                rule("matching", rules.pattern.as_ref().map(|pattern| pattern.as_str())),
                rule("length >=", rules.min_length),
                rule("length <=", rules.max_length),
            ],
        ),
        Type::List(item, rules) => ruled(
            format!("list<{}>", notation(item)),
            [rule("size >=", rules.min_items), rule("size <=", rules.max_items), rules.unique.then(|| "unique".into())],
        ),
        Type::Record { fields: named, rest: Some(value) } if named.is_empty() => format!("map<{}>", notation(value)),
        Type::Record { fields: named, .. } => format!("{{{}}}", fields(named)),
        Type::Union(alternatives) => alternatives.iter().map(notation).collect::<Vec<_>>().join(" | "),
        _ => ty.to_string(),
    }
}

fn numeric(bounds: &Bounds) -> [Option<String>; 5] {
    [
        rule(">=", bounds.minimum.as_ref()),
        rule(">", bounds.exclusive_minimum.as_ref()),
        rule("<=", bounds.maximum.as_ref()),
        rule("<", bounds.exclusive_maximum.as_ref()),
        rule("multiple of", bounds.multiple_of.as_ref()),
    ]
}

fn rule(name: &str, value: Option<impl std::fmt::Display>) -> Option<String> {
    value.map(|value| format!("{name} {value}"))
}

fn ruled(name: String, rules: impl IntoIterator<Item = Option<String>>) -> String {
    let rules: Vec<String> = rules.into_iter().flatten().collect();
    if rules.is_empty() { name } else { format!("{name}({})", rules.join(", ")) }
}
