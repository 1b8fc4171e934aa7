//! Whether an expression fits the type that its place wants.

use std::collections::HashMap;

use indexmap::IndexMap;
use intentc_base::{Diagnostic, Diagnostics, did_you_mean};

use super::{Expr, ExprKind, Typer};
use crate::{Field, Type, Vocabulary};

impl Expr {
    pub(super) fn is_written_out(&self) -> bool {
        matches!(self.kind, ExprKind::Literal(_) | ExprKind::List(_) | ExprKind::Record(_))
    }
}

impl Typer<'_> {
    /// Checks `expr` against `wanted`. Diagnostics call its place `place`.
    pub fn check(&mut self, expr: &Expr, wanted: &Type, place: &str) {
        if !expr.is_written_out() {
            return self.check_inferred(expr, wanted, place);
        }
        let vocabulary = self.vocabulary;
        match (vocabulary.unalias(wanted), &expr.kind) {
            (Type::Any, _) => drop(self.infer(expr)),
            (Type::Union(_), _) => self.check_alternatives(expr, wanted, place),
            (Type::List(item, rules), ExprKind::List(items)) => {
                items
                    .iter()
                    .enumerate()
                    .for_each(|(index, value)| self.check(value, item, &format!("{place}[{index}]")));
                let known: Vec<_> = items.iter().filter_map(Expr::constant).collect();
                if let Err(misfit) = rules.check(items.len(), &known) {
                    self.faults.push(misfit.diagnostic(place).at(expr.span));
                }
            }
            (Type::Record { fields, rest }, ExprKind::Record(members)) => {
                self.check_record(expr, members, fields, rest.as_deref(), place)
            }
            (Type::Named(_), _) => self.mismatch(expr, &plain_type(expr), wanted, place),
            _ => match expr.constant().map(|value| vocabulary.conform(&value, wanted)) {
                Some(Ok(())) => {}
                Some(Err(misfit)) if !misfit.wrong_kind => self.faults.push(misfit.diagnostic(place).at(expr.span)),
                _ => self.mismatch(expr, &plain_type(expr), wanted, place),
            },
        }
    }

    fn check_inferred(&mut self, expr: &Expr, wanted: &Type, place: &str) {
        if let Some(found) = self.infer(expr)
            && !self.vocabulary.assignable(&found, wanted)
        {
            self.mismatch(expr, &found, wanted, place);
        }
    }

    /// If no alternative fits, reports the faults against the nearest one of the value's own kind.
    fn check_alternatives(&mut self, expr: &Expr, wanted: &Type, place: &str) {
        let vocabulary = self.vocabulary;
        let key = (std::ptr::from_ref(expr), std::ptr::from_ref(wanted));
        if let Some(faults) = self.tried.get(&key) {
            return self.faults.extend(faults.iter().cloned());
        }
        let earlier = std::mem::take(&mut self.faults);
        let mut nearest: Option<Diagnostics> = None;
        for alternative in vocabulary.alternatives(wanted).into_iter().filter(|ty| vocabulary.could_hold(ty, expr)) {
            self.check(expr, alternative, place);
            let faults = std::mem::take(&mut self.faults);
            if nearest.as_ref().is_none_or(|nearest| faults.len() < nearest.len()) && nearest.insert(faults).is_empty()
            {
                break;
            }
        }
        match nearest {
            Some(faults) => self.faults.extend(faults),
            None => self.mismatch(expr, &plain_type(expr), wanted, place),
        }
        let faults = std::mem::replace(&mut self.faults, earlier);
        self.faults.extend(faults.iter().cloned());
        self.tried.insert(key, faults);
    }

    fn check_record(
        &mut self,
        expr: &Expr,
        members: &[(String, Expr)],
        fields: &IndexMap<String, Field>,
        rest: Option<&Type>,
        place: &str,
    ) {
        for (key, value) in members {
            match fields.get(key).map(|field| &field.ty).or(rest) {
                Some(ty) => self.check(value, ty, &format!("{place}.{key}")),
                None => self.faults.push(
                    Diagnostic::error("unknown-field", format!("`{place}` has no field `{key}`"))
                        .at(value.span)
                        .help(did_you_mean(key, fields.keys().map(String::as_str))),
                ),
            }
        }
        for (name, field) in
            fields.iter().filter(|(name, field)| !field.optional && members.iter().all(|(key, _)| key != *name))
        {
            let missing = Diagnostic::error("missing-field", format!("`{place}` needs the field `{name}`"));
            self.faults
                .push(missing.at(expr.span).help(format!("add `\"{name}\": …`, which is {}", field.ty.with_article())));
        }
    }

    fn mismatch(&mut self, expr: &Expr, found: &Type, wanted: &Type, place: &str) {
        let message = format!("`{place}` needs {}, but this is {}", wanted.with_article(), found.with_article());
        let help = self.remedy(expr, found, wanted);
        self.faults.push(Diagnostic::error("type-mismatch", message).at(expr.span).label(found.to_string()).help(help));
    }

    fn remedy(&self, expr: &Expr, found: &Type, wanted: &Type) -> String {
        let vocabulary = self.vocabulary;
        if *found != Type::Null && vocabulary.assignable(&vocabulary.without_null(found), wanted) {
            return format!("`required({expr})` stops the run if it is null");
        }
        let resolver = vocabulary.resolver_of(wanted);
        let fitting = |name: &str| {
            let path = vocabulary.paths(self.names.get(name)?.as_ref()?, wanted).into_iter().next()?;
            Some(path.iter().fold(Expr::name(name), |base, field| base.field(field)))
        };
        // Another field of the same result is likelier to be right than this one under another type.
        let nearby = expr.free_names().into_iter().find_map(fitting);
        if let (Type::Named(name), None, None) = (wanted, &resolver, &nearby)
            && vocabulary.types().get(name).is_some_and(|definition| vocabulary.assignable(found, &definition.ty))
        {
            return format!("write `{name}({expr})`");
        }
        let is_domain = matches!(vocabulary.unalias(wanted), Type::Named(_));
        // Searching every label for every fault would be quadratic in a long intent.
        let mut others: Vec<&str> =
            self.names.keys().map(String::as_str).filter(|_| is_domain && self.names.len() < 100).collect();
        others.sort_unstable();
        match (nearby.or_else(|| others.into_iter().find_map(fitting)), resolver, wanted) {
            (Some(reference), ..) => format!("`{reference}` is {}", wanted.with_article()),
            (None, Some(resolver), _) => {
                format!("add a step `{}({}=…)` and use its label", resolver.operation, resolver.param)
            }
            (None, None, Type::String(_)) if !expr.is_written_out() => format!("`text({expr})` is a string"),
            (None, None, _) => format!("give {}", vocabulary.example_of(wanted)),
        }
    }
}

fn plain_type(expr: &Expr) -> Type {
    match &expr.kind {
        ExprKind::Literal(value) => Type::of_scalar(value),
        ExprKind::List(_) => Type::list(Type::Any),
        _ => Type::map(Type::Any),
    }
}

impl Vocabulary {
    /// Whether `ty` has values of the same JSON kind as the written-out `expr`.
    pub(super) fn could_hold(&self, ty: &Type, expr: &Expr) -> bool {
        let kind = plain_type(expr);
        kind == *ty || self.shapes(ty).iter().any(|shape| *shape == Type::Any || shape.same_kind(&kind))
    }

    pub(crate) fn faults_of(
        &self,
        expr: &Expr,
        wanted: &Type,
        place: &str,
        names: &HashMap<String, Option<Type>>,
    ) -> Diagnostics {
        let mut typer = Typer::new(self, names);
        typer.check(expr, wanted, place);
        typer.faults
    }
}
