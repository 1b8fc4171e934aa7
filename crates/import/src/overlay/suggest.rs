//! Overlay entries that a vocabulary would gain by. Each help is whole lines with dotted keys, so that any number of
//! them can stand together at the top of an overlay.

use std::collections::HashSet;

use indexmap::{IndexMap, IndexSet};
use intentc_base::{Diagnostic, Diagnostics, Severity, quoted_list};
use intentc_ir::{Effect, Operation, Type, TypeDef, Vocabulary};
use serde::Serialize;
use serde_json::Value;

use super::inclusion::Inclusion;
use super::observed::shape_of;

const ID_WORDS: [&str; 5] = ["id", "sid", "uid", "uuid", "guid"];
const ID_FORMATS: [&str; 3] = ["uuid", "guid", "email"];

/// Warnings of ids with no domain type, each with the overlay entry that would mend it, and result types for
/// operations that declare none. `observed` holds results of past calls, each with its operation's name.
pub fn suggestions(vocabulary: &Vocabulary, observed: &[(String, Value)]) -> Diagnostics {
    let mut adviser =
        Adviser { vocabulary, inclusion: Inclusion::new(vocabulary, vocabulary), proposed: IndexMap::new() };
    let operations = || vocabulary.operations().iter();
    let params: IndexSet<&String> = operations().flat_map(|(_, operation)| operation.params.keys()).collect();
    let mut found: Vec<_> = params.into_iter().filter_map(|param| adviser.untyped_id(param)).collect();
    let mut resolved: HashSet<String> = vocabulary.resolvers().map(|resolver| resolver.id.to_string()).collect();
    found.extend(operations().filter_map(|(name, operation)| adviser.resolver(name, operation, &mut resolved)));
    for (name, _) in operations().filter(|(_, operation)| operation.returns == Type::Any) {
        let results: Vec<_> = observed.iter().filter(|(op, _)| op == name).map(|(_, result)| result).collect();
        found.extend(adviser.returns(name, &results));
    }
    found.into_iter().collect()
}

struct Adviser<'a> {
    vocabulary: &'a Vocabulary,
    inclusion: Inclusion<'a>,
    /// The types that have been suggested so far, so that no two suggestions give one name two meanings.
    proposed: IndexMap<String, TypeDef>,
}

impl Adviser<'_> {
    fn untyped_id(&mut self, param: &str) -> Option<Diagnostic> {
        let vocabulary = self.vocabulary;
        let users = || vocabulary.operations().iter().filter(|(_, operation)| operation.operand_type(param).is_some());
        let (mut lines, mut untyped) = (IndexSet::new(), Vec::new());
        for (name, operation) in users() {
            let Some(field) = operation.params.get(param) else { continue };
            let present = vocabulary.without_null(&field.ty);
            let (id, is_list) = match vocabulary.unalias(&present) {
                Type::List(item, _) => (vocabulary.unalias(item), true),
                single => (single, false),
            };
            if self.is_plain_id(param, id) {
                let definition = TypeDef { ty: id.clone(), identifier: Some(true), ..TypeDef::default() };
                let named = self.define(&id_type_name(param, name), definition, &mut lines);
                untyped.push((name, if is_list { Type::list(named) } else { named }, field));
            }
        }
        let (_, first, _) = untyped.first()?;
        if untyped.len() == users().count() && untyped.iter().all(|(_, ty, _)| ty == first) {
            lines.extend(line(&["params", param], first));
        } else {
            for (name, ty, field) in &untyped {
                let null = vocabulary.alternatives(&field.ty).contains(&&Type::Null).then_some(Type::Null);
                let mut ty = ty.clone();
                if let (Type::List(_, rules), Type::List(_, kept)) =
                    (&mut ty, vocabulary.unalias(&vocabulary.without_null(&field.ty)))
                {
                    rules.clone_from(kept);
                }
                lines.extend(line(&["operations", name, "params", param], &Type::union([ty].into_iter().chain(null))));
            }
        }
        let names = quoted_list(untyped.iter().map(|(name, ..)| name));
        let message = format!("`{param}` has no domain type, so any other id fits it, in {names}");
        Some(Diagnostic::warning("untyped-id", message).help(joined(lines)))
    }

    fn is_plain_id(&self, param: &str, ty: &Type) -> bool {
        let alternatives = self.vocabulary.alternatives(ty);
        let has_format = |ty: &&Type| matches!(ty, Type::String(rules) if rules.format.as_deref().is_some_and(|format| ID_FORMATS.contains(&format)));
        alternatives.iter().all(|ty| matches!(ty, Type::String(_) | Type::Integer(_) | Type::Float(_)))
            && (words(param).last().is_some_and(|word| is_id_word(word)) || alternatives.iter().all(has_format))
    }

    /// A read that needs one id, and is named after it or gives a record that holds it.
    fn resolver(&mut self, name: &str, operation: &Operation, resolved: &mut HashSet<String>) -> Option<Diagnostic> {
        let vocabulary = self.vocabulary;
        let mut needed = operation.params.values().filter(|field| !field.optional);
        let (Some(id), None) = (needed.next().map(|field| vocabulary.unalias(&field.ty)), needed.next()) else {
            return None;
        };
        let Type::Named(id_name) = id else { return None };
        let Type::Record { fields, .. } = vocabulary.underlying(&operation.returns) else { return None };
        let entity = words(id_name).into_iter().rfind(|word| !is_id_word(word));
        let is_named_after = entity.is_some() && entity == noun(name) && !words(name).iter().any(|word| word == "list");
        let is_likely = is_named_after || fields.get("id").is_some_and(|field| field.ty == *id);
        if !is_likely
            || fields.is_empty()
            || operation.effect != Effect::Read
            || !vocabulary.is_identifier(id)
            || resolved.contains(id_name)
        {
            return None;
        }
        let mut lines = IndexSet::new();
        if !matches!(operation.returns, Type::Named(_)) {
            toml::Value::try_from(&operation.returns).ok()?;
            self.name_result(name, operation.returns.clone(), &mut lines);
        }
        lines.extend(line(&["operations", name, "resolves"], &true));
        resolved.insert(id_name.clone());
        Some(note(format!("`{name}` looks like the read that resolves {}", id.with_article()), lines))
    }

    fn returns(&mut self, name: &str, results: &[&Value]) -> Option<Diagnostic> {
        let mut lines = IndexSet::new();
        match shape_of(results) {
            Type::Any => return None,
            record @ Type::Record { rest: None, .. } => self.name_result(name, record, &mut lines),
            other => lines.extend(line(&["operations", name, "returns"], &other)),
        }
        let calls = if results.len() == 1 {
            "its one past call".to_owned()
        } else {
            format!("its {} past calls", results.len())
        };
        Some(note(format!("`{name}` declares no result type; this one fits {calls}"), lines))
    }

    fn name_result(&mut self, operation: &str, ty: Type, lines: &mut IndexSet<String>) {
        let name = type_name(words(operation).into_iter().chain(["result".to_owned()]));
        let named = self.define(&name, TypeDef { ty, alias: true, ..TypeDef::default() }, lines);
        lines.extend(line(&["operations", operation, "returns"], &named));
    }

    /// The type `name`, or `name` with a number if that means something else. A domain type that fits is used as it is.
    fn define(&mut self, name: &str, definition: TypeDef, lines: &mut IndexSet<String>) -> Type {
        let mut candidate = name.to_owned();
        for number in 2_usize.. {
            match self.vocabulary.types().get(&candidate) {
                Some(known) if !known.alias && !definition.alias && self.inclusion.holds(&known.ty, &definition.ty) => {
                    break;
                }
                None if self.proposed.get(&candidate).is_none_or(|known| *known == definition) => {
                    lines.extend(line(&["types", &candidate], &definition));
                    self.proposed.insert(candidate.clone(), definition);
                    break;
                }
                _ => candidate = format!("{name}{number}"),
            }
        }
        Type::Named(candidate)
    }
}

fn note(message: String, lines: IndexSet<String>) -> Diagnostic {
    Diagnostic::new(Severity::Note, "suggestion", message).help(joined(lines))
}

fn joined(lines: IndexSet<String>) -> String {
    lines.into_iter().collect::<Vec<_>>().join("\n")
}

/// None if TOML cannot hold the value.
fn line(path: &[&str], value: &impl Serialize) -> Option<String> {
    let is_bare = |key: &str| !key.is_empty() && key.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '-');
    let keys: Vec<_> =
        path.iter().map(|key| if is_bare(key) { (*key).to_owned() } else { Value::from(*key).to_string() }).collect();
    Some(format!("{} = {}", keys.join("."), toml::Value::try_from(value).ok()?))
}

/// The words of a name in any case convention, in lower case.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut follows_lower = false;
    for c in name.chars() {
        if c.is_uppercase() && follows_lower {
            spaced.push(' ');
        }
        follows_lower = c.is_lowercase() || c.is_numeric();
        spaced.extend(c.to_lowercase());
    }
    spaced.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

fn singular(word: &str) -> &str {
    word.strip_suffix('s').filter(|stem| !stem.is_empty() && !stem.ends_with(['s', 'u'])).unwrap_or(word)
}

fn is_id_word(word: &str) -> bool {
    ID_WORDS.contains(&singular(word))
}

/// What an operation is about: `order` for `getOrderById`.
fn noun(operation: &str) -> Option<String> {
    const FILLERS: [&str; 12] =
        ["by", "get", "read", "fetch", "retrieve", "list", "create", "update", "delete", "put", "post", "patch"];
    let word = words(operation).into_iter().rfind(|word| !is_id_word(word) && !FILLERS.contains(&word.as_str()))?;
    Some(singular(&word).to_owned())
}

/// A bare `id` names a different kind of thing in each operation.
fn id_type_name(param: &str, operation: &str) -> String {
    let mut words = words(param);
    if let Some(last) = words.last_mut() {
        *last = singular(last).to_owned();
    }
    let owner = noun(operation).filter(|_| words.iter().all(|word| is_id_word(word)));
    type_name(owner.into_iter().chain(words))
}

fn type_name(words: impl Iterator<Item = String>) -> String {
    let mut name = String::new();
    for word in words {
        let mut letters = word.chars().filter(char::is_ascii_alphanumeric);
        name.extend(letters.next().map(|first| first.to_ascii_uppercase()).into_iter().chain(letters));
    }
    if name.starts_with(char::is_alphabetic) { name } else { format!("Id{name}") }
}
