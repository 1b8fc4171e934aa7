//! The one check that everything passes on its way into a vocabulary.

use std::collections::{HashMap, HashSet};

use intentc_base::{Diagnostic, Diagnostics, did_you_mean};

use super::{Condition, Effect, Extension, Operation, Vocabulary};
use crate::expr::{CONTEXT, Function, Typer, is_label};
use crate::scanner::{MAX_NESTING, is_word};
use crate::types::BUILT_IN;
use crate::{Type, TypeDef};

/// To find the place of a fault takes a pass over its file, so only this many are reported.
const MAX_FAULTS: usize = 50;

impl Vocabulary {
    /// This vocabulary with `extensions`, which may refer to each other, or the reasons why they do not fit.
    pub fn extended(&self, extensions: &[Extension]) -> Result<Vocabulary, Diagnostics> {
        self.admit(extensions, &[Effect::Read, Effect::Idempotent, Effect::Write])
    }

    /// A vocabulary of intentc's own, which may have gates.
    pub fn built_in(extension: Extension) -> Result<Vocabulary, Diagnostics> {
        Vocabulary::default().admit(&[extension], &[Effect::Read, Effect::Idempotent, Effect::Write, Effect::Check])
    }

    fn admit(&self, extensions: &[Extension], effects: &[Effect]) -> Result<Vocabulary, Diagnostics> {
        let mut joined = self.clone();
        let mut faults = Diagnostics::default();
        for extension in extensions {
            joined.join(extension, &mut faults);
        }
        // The other checks follow names, so a circle of names must be broken first.
        let circles: HashSet<String> = joined.types.keys().filter(|name| joined.is_circular(name)).cloned().collect();
        for name in &circles {
            joined.types[name].ty = Type::Any;
        }
        for extension in extensions {
            let mut check = Check { vocabulary: &joined, extension, faults: &mut faults };
            for (name, definition) in &extension.types {
                check.definition(name, definition, circles.contains(name));
            }
            for (name, operation) in &extension.operations {
                if check.faults.len() >= MAX_FAULTS {
                    break;
                }
                check.operation(name, operation, effects);
            }
        }
        faults.or(joined)
    }

    /// Saying the same thing twice is fine; saying it differently is a clash.
    fn join(&mut self, extension: &Extension, faults: &mut Diagnostics) {
        let mut clash = |section: &str, what: &str, name: &str, difference: String| {
            if faults.len() >= MAX_FAULTS {
                return;
            }
            let fault =
                Diagnostic::error("vocabulary-clash", format!("the {what} `{name}` is already defined, {difference}"));
            faults.push(
                extension.locate(fault.help("give this one another name, or make the two agree"), &[section, name]),
            );
        };
        for (name, new) in &extension.types {
            let old = self.types.entry(name.clone()).or_insert_with(|| new.clone());
            if let Some(difference) = difference(old, new) {
                clash("types", "type", name, difference);
            }
        }
        for (name, new) in &extension.operations {
            let new = Operation { backend: new.backend.clone().or_else(|| extension.backend.clone()), ..new.clone() };
            let old = self.operations.entry(name.clone()).or_insert_with(|| new.clone());
            if let Some(difference) = difference(old, &new) {
                clash("operations", "operation", name, difference);
            }
        }
    }

    /// Whether following `name` through names and unions goes on for ever, or nearly.
    fn is_circular(&self, name: &str) -> bool {
        let mut level = vec![name];
        for _ in 0..MAX_NESTING {
            let members =
                level.iter().filter_map(|name| self.types.get(*name)).flat_map(|definition| match &definition.ty {
                    Type::Union(alternatives) => &alternatives[..],
                    single => std::slice::from_ref(single),
                });
            level =
                members.filter_map(|ty| if let Type::Named(name) = ty { Some(name.as_str()) } else { None }).collect();
            level.sort_unstable();
            level.dedup();
            if level.is_empty() {
                return false;
            }
        }
        true
    }
}

/// The first member in which two definitions differ, in words. Descriptions do not count.
fn difference<T: serde::Serialize + PartialEq>(old: &T, new: &T) -> Option<String> {
    use serde_json::{Value, json};
    fn first(path: &str, old: &Value, new: &Value) -> Option<String> {
        let as_table = |value: &Value| {
            if value.is_string() && (old.is_object() || new.is_object()) {
                json!({ "type": value })
            } else {
                value.clone()
            }
        };
        match (as_table(old), as_table(new)) {
            (Value::Object(old), Value::Object(new)) => old.keys().chain(new.keys()).find_map(|key| {
                let (old, new) = (old.get(key).unwrap_or(&Value::Null), new.get(key).unwrap_or(&Value::Null));
                let is_prose = key == "description" && !path.ends_with("fields") && !path.ends_with("params");
                if is_prose { None } else { first(format!("{path}.{key}").trim_start_matches('.'), old, new) }
            }),
            _ if old == new => None,
            _ => {
                let shown = |value: &Value| if value.is_null() { "absent".to_owned() } else { value.to_string() };
                let member = if path.is_empty() { "it".to_owned() } else { format!("`{path}`") };
                Some(format!("and there {member} is {}, but here it is {}", shown(old), shown(new)))
            }
        }
    }
    if old == new { None } else { first("", &json!(old), &json!(new)) }
}

struct Check<'a> {
    vocabulary: &'a Vocabulary,
    extension: &'a Extension,
    faults: &'a mut Diagnostics,
}

impl Check<'_> {
    fn report(&mut self, path: &[&str], mut fault: Diagnostic) {
        if self.faults.len() >= MAX_FAULTS {
            return;
        }
        fault.message = format!("{}: {}", path[1], fault.message);
        self.faults.push(self.extension.locate(fault, path));
    }

    fn refuse(&mut self, path: &[&str], message: &str, help: impl Into<String>) {
        self.report(path, Diagnostic::error("bad-vocabulary", message).help(help));
    }

    fn definition(&mut self, name: &str, definition: &TypeDef, circular: bool) {
        let path = ["types", name];
        if !is_word(name) || BUILT_IN.contains(&name) || Function::named(name).is_some() {
            self.refuse(&path, "this cannot be a type's name", "use letters, digits and `_`, beginning with a capital");
        }
        if circular {
            self.refuse(
                &path,
                "the type is defined as itself",
                "a type may hold itself only inside a list, a map or a field",
            );
        }
        self.ty(&path, &definition.ty);
    }

    fn ty(&mut self, path: &[&str], ty: &Type) {
        match ty {
            _ if self.faults.len() >= MAX_FAULTS => {}
            Type::Named(name) if !self.vocabulary.types.contains_key(name) => {
                self.report(path, self.vocabulary.unknown_type(name))
            }
            Type::String(rules) => {
                if let Some(Err(why)) = rules.pattern.as_ref().map(|pattern| pattern.finds("")) {
                    let fault = Diagnostic::error("bad-pattern", why).help("correct the regular expression");
                    self.report(&[path, &["pattern"]].concat(), fault);
                }
            }
            Type::List(item, _) => self.ty(path, item),
            Type::Union(alternatives) => alternatives.iter().for_each(|ty| self.ty(path, ty)),
            Type::Record { fields, rest } => {
                fields.iter().for_each(|(name, field)| self.ty(&[path, &["fields", name]].concat(), &field.ty));
                rest.iter().for_each(|rest| self.ty(path, rest));
            }
            _ => {}
        }
    }

    fn operation(&mut self, name: &str, operation: &Operation, effects: &[Effect]) {
        let at = |key| ["operations", name, key];
        let faults_before = self.faults.len();
        for (param, field) in &operation.params {
            self.ty(&["operations", name, "params", param], &field.ty);
        }
        for (param, supplied) in &operation.supplied {
            self.ty(&["operations", name, "supplied", param], &supplied.ty);
        }
        self.ty(&at("returns"), &operation.returns);
        if self.faults.len() == faults_before {
            self.operands(name, operation);
            self.conditions(name, operation);
        }
        if name.is_empty() {
            self.refuse(&at(""), "an operation needs a name", "name it");
        }
        if !effects.contains(&operation.effect) {
            self.refuse(
                &at("effect"),
                "only intentc's own gates have the effect `check`",
                "use `read`, `idempotent` or `write`",
            );
        }
        let needed = operation.params.values().filter(|param| !param.optional).count();
        if operation.resolves
            && (operation.effect != Effect::Read || needed != 1 || !matches!(operation.returns, Type::Named(_)))
        {
            self.refuse(
                &at("resolves"),
                "this cannot resolve an id",
                "it must be a read that needs one parameter and returns a named type",
            );
        }
        let operations = &self.vocabulary.operations;
        for other in operation.independent_of.iter().filter(|other| !operations.contains_key(*other)) {
            let help = did_you_mean(other, operations.keys().map(String::as_str));
            self.refuse(&at("independent_of"), &format!("there is no operation `{other}`"), help);
        }
        let placeholders = operation
            .says
            .iter()
            .flat_map(|says| says.split('{').skip(1))
            .filter_map(|rest| Some(rest.split_once('}')?.0));
        for unknown in placeholders.filter(|param| operation.operand_type(param).is_none()) {
            let help = did_you_mean(unknown, operation.params.keys().map(String::as_str));
            self.refuse(&at("says"), &format!("there is no parameter `{unknown}`"), help);
        }
    }

    /// What `supplied`, `protected` and `sees` say of the operands.
    fn operands(&mut self, name: &str, operation: &Operation) {
        // The context's type is known only when an intent is validated.
        let context = HashMap::from([(CONTEXT.to_owned(), None)]);
        for (param, supplied) in &operation.supplied {
            let path = ["operations", name, "supplied", param, "value"];
            for fault in self.vocabulary.faults_of(&supplied.value, &supplied.ty, param, &context) {
                self.report(&path, fault);
            }
            if operation.params.get(param).is_some_and(|declared| !declared.optional || declared.ty != supplied.ty) {
                self.refuse(
                    &path[..4],
                    &format!("`{param}` has a default"),
                    "make it optional, and give both one type",
                );
            }
        }
        for (key, param) in operation
            .protected
            .iter()
            .map(|param| ("protected", param))
            .chain(operation.sees.values().map(|param| ("sees", param)))
        {
            if operation.operand_type(param).is_none() {
                let help = did_you_mean(param, operation.params.keys().map(String::as_str));
                self.refuse(&["operations", name, key], &format!("there is no parameter `{param}`"), help);
            }
        }
        for (entity, param) in operation.sees.iter().filter(|(_, param)| operation.operand_type(param).is_some()) {
            let path = ["operations", name, "sees", entity];
            if !is_label(entity) || entity == "result" || operation.operand_type(entity).is_some() {
                self.refuse(
                    &path,
                    &format!("`{entity}` cannot name an entity here"),
                    "choose a word that no parameter has",
                );
            } else if let Some(resolver) = self.vocabulary.resolver_for(operation, param) {
                let read = &self.vocabulary.operations[resolver.operation];
                let fixed = |operation: &Operation, name: &str| {
                    let supplied = operation.supplied.get(name).filter(|_| !operation.params.contains_key(name));
                    supplied.map(|supplied| supplied.value.clone().erased())
                };
                for shared in self.vocabulary.shared_operands(operation, resolver) {
                    if fixed(read, shared).is_some_and(|value| Some(value) != fixed(operation, shared)) {
                        let message = format!(
                            "`{}` has a fixed `{shared}`, so it may find another `{entity}`",
                            resolver.operation
                        );
                        self.refuse(
                            &path,
                            &message,
                            format!("fix `{shared}` to the same value here, or make it a default there"),
                        );
                    }
                }
            } else {
                let help = "give it a domain type, and mark the read that takes that type with `resolves = true`";
                self.refuse(&path, &format!("no read resolves `{param}`"), help);
            }
        }
    }

    fn conditions(&mut self, name: &str, operation: &Operation) {
        let seen = |field: &crate::Field| match field.optional && field.default.is_none() {
            true => Type::union([field.ty.clone(), Type::Null]),
            false => field.ty.clone(),
        };
        let mut names: HashMap<_, _> =
            operation.params.iter().map(|(name, field)| (name.clone(), Some(seen(field)))).collect();
        names.extend(operation.supplied.iter().map(|(name, supplied)| (name.clone(), Some(supplied.ty.clone()))));
        for (entity, param) in &operation.sees {
            let may_be_absent = !operation.supplied.contains_key(param)
                && operation.params.get(param).is_some_and(|param| param.optional);
            let found = self.vocabulary.resolver_for(operation, param).map(|resolver| resolver.entity.clone());
            names
                .insert(entity.clone(), found.map(|ty| if may_be_absent { Type::union([ty, Type::Null]) } else { ty }));
        }
        self.each_condition(name, "requires", &operation.requires, &names);
        if names.insert("result".to_owned(), Some(operation.returns.clone())).is_some() && !operation.ensures.is_empty()
        {
            self.refuse(
                &["operations", name, "ensures"],
                "`result` would mean both a parameter and the result",
                "rename the parameter",
            );
        }
        self.each_condition(name, "ensures", &operation.ensures, &names);
    }

    fn each_condition(
        &mut self,
        name: &str,
        key: &str,
        conditions: &[Condition],
        names: &HashMap<String, Option<Type>>,
    ) {
        for (index, condition) in conditions.iter().enumerate() {
            let mut typer = Typer::new(self.vocabulary, names);
            typer.boolean(&condition.that);
            for fault in typer.faults {
                self.report(&["operations", name, key, &index.to_string(), "that"], fault);
            }
        }
    }
}
