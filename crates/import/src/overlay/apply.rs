//! Lays an overlay over an import. A guard that silently stops applying is the worst case, so whatever an entry names
//! must be there.

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;
use intentc_base::{Diagnostic, Diagnostics, Source, check_version, did_you_mean, from_toml, nearest, shorten};
use intentc_ir::{Expr, Extension, Field, ListRules, Operation, Supplied, Type, Vocabulary};
use serde_json::{Value, json};

use super::file::{Entry, Overlay, VERSION};
use super::inclusion::Inclusion;

const CODE: &str = "bad-overlay";

/// Lays the overlay in `source` over `imported`.
pub fn apply(mut imported: Extension, source: &Source) -> Result<Extension, Diagnostics> {
    check_version(source, "overlay", CODE, VERSION)?;
    let overlay: Overlay = from_toml(source, CODE).map_err(with_quoting_help)?;
    let originals = std::mem::take(&mut imported.operations);
    imported.source = Some(source.clone());
    let mut faults = Faults { extension: &imported, found: Diagnostics::default() };
    for name in overlay.types.keys().filter(|name| imported.types.contains_key(*name)) {
        faults.refuse(&["types", name], format!("the import has a type `{name}` already"), "choose another name");
    }
    faults.found.or(())?;
    imported.types.extend(overlay.types.clone());
    let types = Vocabulary::default().extended(std::slice::from_ref(&imported))?;

    let mut layer = Layer {
        overlay: &overlay,
        originals: &originals,
        types: &types,
        inclusion: Inclusion::new(&types, &types),
        faults: Faults { extension: &imported, found: Diagnostics::default() },
        offered: IndexMap::new(),
        operations: IndexMap::new(),
    };
    for (name, original) in &originals {
        let draft = Draft {
            original,
            operation: original.clone(),
            is_hidden: false,
            is_listed: overlay.only.is_none(),
            retyped: HashSet::new(),
            places: HashMap::new(),
        };
        layer.lay(name, draft);
    }
    layer.refuse_stale_names();
    layer.follow_independence();
    let operations = layer.faults.found.or(layer.operations)?;
    imported.operations = operations;
    Ok(imported)
}

/// `[operations.a.b]` reads as the key `b` of the operation `a`.
fn with_quoting_help(fault: Diagnostic) -> Diagnostic {
    let line = fault
        .source
        .as_ref()
        .zip(fault.span)
        .and_then(|(source, span)| source.text().lines().nth(source.line(span.start) - 1));
    match line.is_some_and(|line| line.trim_start().starts_with("[operations."))
        && fault.message.starts_with("unknown field")
    {
        true => fault.help("a name with a dot goes in quotes, as in `[operations.\"issue_write.create\"]`"),
        false => fault,
    }
}

struct Faults<'a> {
    /// Knows the overlay's text.
    extension: &'a Extension,
    found: Diagnostics,
}

impl Faults<'_> {
    fn refuse(&mut self, path: &[&str], message: String, help: impl Into<String>) {
        let fault = self.extension.locate(Diagnostic::error(CODE, message).help(help), path);
        // The parts of a split operation share their parent's entry, and so its faults.
        if !self.found.iter().any(|known| known.message == fault.message && known.span == fault.span) {
            self.found.push(fault);
        }
    }
}

/// An operation with the entries so far laid over it.
#[derive(Clone)]
struct Draft<'a> {
    original: &'a Operation,
    operation: Operation,
    is_hidden: bool,
    /// `only` names it, or what it was split from.
    is_listed: bool,
    /// Operands that `[params]` leaves alone.
    retyped: HashSet<&'a str>,
    /// Where each supplied value is written.
    places: HashMap<&'a str, [&'a str; 4]>,
}

struct Layer<'a> {
    overlay: &'a Overlay,
    originals: &'a IndexMap<String, Operation>,
    types: &'a Vocabulary,
    inclusion: Inclusion<'a>,
    faults: Faults<'a>,
    /// Each name that an entry may have, with the operations that it has become.
    offered: IndexMap<String, Vec<String>>,
    operations: IndexMap<String, Operation>,
}

impl<'a> Layer<'a> {
    fn lay(&mut self, name: &str, mut draft: Draft<'a>) {
        let before = self.operations.len();
        draft.is_listed |= self.overlay.only.iter().flatten().any(|listed| listed == name);
        let entry = self.overlay.operations.get_key_value(name);
        if let Some((name, entry)) = entry {
            self.reshape_params(name, entry, &mut draft);
            self.supply(name, entry, &mut draft);
            self.describe(name, entry, &mut draft);
        }
        match entry.and_then(|(_, entry)| entry.split.as_deref()) {
            Some(param) => self.split(name, param, &draft),
            None if draft.is_listed && !draft.is_hidden => self.finish(name, draft),
            None => {}
        }
        self.offered.insert(name.to_owned(), self.operations.keys().skip(before).cloned().collect());
    }

    /// Reports a parameter that the operation lacks. `path` begins with `operations` and the operation's name.
    fn param<'o>(&mut self, path: &[&str], param: &str, operation: &'o mut Operation) -> Option<&'o mut Field> {
        if !operation.params.contains_key(param) {
            let help = match operation.supplied.contains_key(param) {
                true => "it is fixed already".to_owned(),
                false => did_you_mean(param, operation.params.keys().map(String::as_str)),
            };
            self.faults.refuse(path, format!("`{}` has no parameter `{param}`", path[1]), help);
        }
        operation.params.get_mut(param)
    }

    fn reshape_params(&mut self, name: &str, entry: &'a Entry, draft: &mut Draft<'a>) {
        for (param, ty) in &entry.params {
            let path = ["operations", name, "params", param];
            if draft.operation.supplied.contains_key(param) || self.param(&path, param, &mut draft.operation).is_some()
            {
                self.retype(&path, name, param, ty.clone(), draft);
                draft.retyped.insert(param);
            }
        }
        for (index, param) in entry.required.iter().enumerate() {
            let path = ["operations", name, "required", &index.to_string()];
            if let Some(field) = self.param(&path, param, &mut draft.operation) {
                (field.optional, field.default) = (false, None);
                draft.operation.supplied.shift_remove(param);
            }
        }
        for (index, param) in entry.without.iter().enumerate() {
            let path = ["operations", name, "without", &index.to_string()];
            if self.param(&path, param, &mut draft.operation).is_none() {
                continue;
            }
            if draft.original.params.get(param).is_some_and(|field| !field.optional) {
                self.faults.refuse(
                    &path,
                    format!("`{name}` cannot be called without `{param}`"),
                    "give it a value in `fixed`",
                );
            }
            draft.operation.params.shift_remove(param);
            draft.operation.supplied.shift_remove(param);
            draft.operation.protected.remove(param);
        }
    }

    fn retype(&mut self, path: &[&str], name: &str, param: &str, mut ty: Type, draft: &mut Draft) {
        let Some(imported) = draft.original.operand_type(param) else { return };
        if let Some(unknown) = ty.names().into_iter().find(|name| !self.types.types().contains_key(*name)) {
            let help = match nearest(unknown, self.types.types().keys().map(String::as_str)) {
                Some(near) => format!("did you mean `{near}`?"),
                None => format!("define it in this file, under `[types.{unknown}]`"),
            };
            return self.faults.refuse(
                path,
                format!("there is no type `{unknown}` in this overlay or its import"),
                help,
            );
        }
        keep_list_rules(&mut ty, self.types.unalias(&self.types.without_null(imported)));
        if !self.inclusion.holds(&ty, imported) {
            let message = format!("`{ty}` accepts values that `{param}` of `{name}` does not");
            let rules = json!(self.types.unalias(imported)).to_string();
            let help = format!("the import has {}; keep its kind, bounds, pattern and values", shorten(&rules, 400));
            return self.faults.refuse(path, message, help);
        }
        if let Some(supplied) = draft.operation.supplied.get_mut(param) {
            supplied.ty = ty.clone();
        }
        if let Some(field) = draft.operation.params.get_mut(param) {
            field.ty = ty;
        }
    }

    fn supply(&mut self, name: &'a str, entry: &'a Entry, draft: &mut Draft<'a>) {
        for (key, values) in [("fixed", &entry.fixed), ("defaults", &entry.defaults)] {
            for (param, written) in values {
                let path = ["operations", name, key, param.as_str()];
                let Some(field) = self.param(&path, param, &mut draft.operation) else { continue };
                let Some(value) = expression(written) else {
                    let help =
                        format!("a string here is an expression; for that text itself, write {}", as_literal(written));
                    self.faults.refuse(
                        &path,
                        format!("{written} is not an expression of literals and `context`"),
                        help,
                    );
                    continue;
                };
                (field.optional, field.default) = (true, None);
                let supplied = Supplied { ty: field.ty.clone(), value };
                draft.operation.supplied.insert(param.clone(), supplied);
                draft.places.insert(param, path);
                if key == "fixed" {
                    draft.operation.params.shift_remove(param);
                }
            }
        }
    }

    fn describe(&mut self, name: &str, entry: &Entry, draft: &mut Draft) {
        let operation = &mut draft.operation;
        let protected =
            entry.protected.iter().enumerate().map(|(index, param)| ("protected", index.to_string(), param));
        for (key, at, param) in
            protected.chain(entry.sees.iter().map(|(entity, param)| ("sees", entity.clone(), param)))
        {
            if !operation.supplied.contains_key(param) {
                self.param(&["operations", name, key, &at], param, operation);
            }
        }
        draft.is_hidden = entry.hidden.unwrap_or(draft.is_hidden);
        if let Some(description) = &entry.description {
            operation.description.clone_from(description);
        }
        if let Some(returns) = &entry.returns {
            operation.returns = returns.clone();
        }
        operation.says = entry.says.clone().or(operation.says.take());
        operation.effect = entry.effect.unwrap_or(operation.effect);
        operation.effect_assumed &= entry.effect.is_none();
        operation.resolves = entry.resolves.unwrap_or(operation.resolves);
        operation.untrusted = entry.untrusted.unwrap_or(operation.untrusted);
        // An entry's own conditions go first, so that admission finds each at its index in the file.
        operation.requires.splice(..0, entry.requires.iter().cloned());
        operation.ensures.splice(..0, entry.ensures.iter().cloned());
        operation.sees.extend(entry.sees.clone());
        operation.protected.extend(entry.protected.iter().cloned());
        operation.independent_of.extend(entry.independent_of.iter().cloned());
    }

    fn split(&mut self, name: &str, param: &'a str, whole: &Draft<'a>) {
        let path = ["operations", name, "split"];
        let mut whole = whole.clone();
        let Some(field) = self.param(&path, param, &mut whole.operation) else { return };
        let present = self.types.without_null(&field.ty);
        let Type::Enum(values) = self.types.underlying(&present) else {
            let help = format!("give it one here: `params.{param} = {{ values = [\"…\"] }}`");
            return self.faults.refuse(&path, format!("`{param}` of `{name}` has no closed set of values"), help);
        };
        whole.operation.params.shift_remove(param);
        whole.retyped.insert(param);
        for value in values.iter().filter(|value| !value.is_null()) {
            let part = format!("{name}.{}", value.as_str().map_or_else(|| value.to_string(), str::to_owned));
            if self.originals.contains_key(&part) || self.offered.contains_key(&part) {
                let help = format!("leave this value out with `params.{param} = {{ values = [\"…\"] }}`");
                self.faults.refuse(&path, format!("there is an operation `{part}` already"), help);
                continue;
            }
            let mut draft = whole.clone();
            let supplied = Supplied { ty: Type::Enum(vec![value.clone()]), value: value.clone().into() };
            draft.operation.supplied.insert(param.to_owned(), supplied);
            draft.operation.description =
                format!("{} ({param}: {value})", whole.operation.description).trim().to_owned();
            self.lay(&part, draft);
        }
    }

    /// Only now are the operands' types final.
    fn finish(&mut self, name: &str, mut draft: Draft<'a>) {
        for (param, ty) in &self.overlay.params {
            let Some(current) = draft.operation.operand_type(param).filter(|_| !draft.retyped.contains(param.as_str()))
            else {
                continue;
            };
            let mut ty = ty.clone();
            keep_list_rules(&mut ty, self.types.unalias(&self.types.without_null(current)));
            if self.types.alternatives(current).contains(&&Type::Null) {
                ty = Type::union([ty, Type::Null]);
            }
            self.retype(&["params", param], name, param, ty, &mut draft);
        }
        for (param, supplied) in &mut draft.operation.supplied {
            let Some(path) = draft.places.get(param.as_str()) else { continue };
            if let Some(Err(misfit)) = supplied.value.constant().map(|value| self.types.conform(&value, &supplied.ty)) {
                self.faults.refuse(path, format!("`{param}{}` {}", misfit.path, misfit.problem), misfit.help);
            }
            supplied.value = self.types.annotate(supplied.value.clone(), &supplied.ty);
        }
        self.operations.insert(name.to_owned(), draft.operation);
    }

    fn refuse_stale_names(&mut self) {
        let offered = || self.offered.keys().map(String::as_str);
        let mut check = |path: &[&str], name: &str| {
            if !self.offered.contains_key(name) {
                self.faults.refuse(
                    path,
                    format!("the import has no operation `{name}`"),
                    did_you_mean(name, offered()),
                );
            }
        };
        for (index, name) in self.overlay.only.iter().flatten().enumerate() {
            check(&["only", &index.to_string()], name);
        }
        for (name, entry) in &self.overlay.operations {
            // What is gone need not be hidden, but a misspelt name would leave its operation in reach.
            let in_reach = self.offered.iter().filter(|(_, became)| !became.is_empty()).map(|(name, _)| name.as_str());
            if !entry.only_hides() || nearest(name, in_reach).is_some() {
                check(&["operations", name], name);
            }
        }
        let params = || self.originals.values().flat_map(|operation| operation.params.keys()).map(String::as_str);
        for param in self.overlay.params.keys().filter(|param| params().all(|known| known != *param)) {
            let help = did_you_mean(param, params().collect::<indexmap::IndexSet<_>>());
            self.faults.refuse(&["params", param], format!("no imported operation has a parameter `{param}`"), help);
        }
    }

    /// A name in `independent_of` stands for what its operation has become. Admission judges names from other files.
    fn follow_independence(&mut self) {
        for operation in self.operations.values_mut() {
            let named = std::mem::take(&mut operation.independent_of).into_iter();
            operation.independent_of =
                named.flat_map(|name| self.offered.get(&name).cloned().unwrap_or_else(|| vec![name])).collect();
        }
    }
}

/// `list<OrderId>` speaks of the items alone, so the list's own bounds stay.
fn keep_list_rules(ty: &mut Type, imported: &Type) {
    if let (Type::List(_, rules), Type::List(_, kept)) = (ty, imported)
        && *rules == ListRules::default()
    {
        rules.clone_from(kept);
    }
}

fn expression(written: &Value) -> Option<Expr> {
    match written {
        Value::String(text) => {
            Expr::parse(text).ok().filter(|expr| expr.free_names().iter().all(|name| *name == "context"))
        }
        literal => Some(literal.clone().into()),
    }
}

/// The TOML string that holds `text` as a literal of the expression language.
fn as_literal(text: &Value) -> String {
    match text.as_str().filter(|text| !text.contains(['\'', '"', '\\']) && !text.contains(char::is_control)) {
        Some(plain) => format!("\"'{plain}'\""),
        None => Value::from(text.to_string()).to_string(),
    }
}
