//! Whether an expression fits the type that its place wants, and the domain types that plain JSON takes from its place.

use std::collections::HashMap;

use indexmap::IndexMap;
use intentc_base::{Diagnostic, Diagnostics, did_you_mean};

use super::{Expr, ExprKind, Typer};
use crate::{Field, Type, Vocabulary};

impl Expr {
    fn is_written_out(&self) -> bool {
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
        self.faults = earlier;
        match nearest {
            Some(faults) => self.faults.extend(faults),
            None => self.mismatch(expr, &plain_type(expr), wanted, place),
        }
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
        if let (Type::Named(name), None) = (wanted, &resolver)
            && vocabulary.types().get(name).is_some_and(|definition| vocabulary.assignable(found, &definition.ty))
        {
            return format!("write `{name}({expr})`");
        }
        let fitting = |name: &str| {
            let path = vocabulary.paths(self.names.get(name)?.as_ref()?, wanted).into_iter().next()?;
            Some(path.iter().fold(Expr::name(name), |base, field| base.field(field)))
        };
        let is_domain = matches!(vocabulary.unalias(wanted), Type::Named(_));
        // Searching every label for every fault would be quadratic in a long intent.
        let mut others: Vec<&str> =
            self.names.keys().map(String::as_str).filter(|_| is_domain && self.names.len() < 100).collect();
        others.sort_unstable();
        match (expr.free_names().into_iter().chain(others).find_map(fitting), resolver, wanted) {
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
    fn could_hold(&self, ty: &Type, expr: &Expr) -> bool {
        let kind = plain_type(expr);
        kind == *ty || self.shapes(ty).iter().any(|shape| *shape == Type::Any || shape.same_kind(&kind))
    }

    /// Gives each bare literal in `expr` the domain type that its place in `wanted` has.
    pub fn annotate(&self, expr: Expr, wanted: &Type) -> Expr {
        if !expr.is_written_out() {
            return expr;
        }
        let span = expr.span;
        let kind = match (self.unalias(wanted), expr.kind) {
            (Type::Named(name), kind) if self.types().contains_key(name) => {
                ExprKind::Domain(name.clone(), self.annotate(Expr { kind, span }, &self.types()[name].ty).into())
            }
            (Type::Union(_), kind) => return self.annotate_alternatives(Expr { kind, span }, wanted),
            (Type::List(item, _), ExprKind::List(items)) => {
                ExprKind::List(items.into_iter().map(|value| self.annotate(value, item)).collect())
            }
            (Type::Record { fields, rest }, ExprKind::Record(members)) => {
                let annotated = members.into_iter().map(|(key, value)| {
                    let value = self.annotate(
                        value,
                        fields.get(&key).map(|field| &field.ty).or(rest.as_deref()).unwrap_or(&Type::Any),
                    );
                    (key, value)
                });
                ExprKind::Record(annotated.collect())
            }
            (_, kind) => kind,
        };
        Expr { kind, span }
    }

    /// A literal that fits as it is, or that fits two domain types, is left bare: the second must not be guessed.
    fn annotate_alternatives(&self, expr: Expr, wanted: &Type) -> Expr {
        let mut readings: Vec<(Expr, &Type)> = (self.alternatives(wanted).into_iter())
            .filter(|ty| self.could_hold(ty, &expr))
            .map(|ty| (self.annotate(expr.clone(), ty), ty))
            .collect();
        if readings.len() > 1 {
            let unknown = expr.free_names().into_iter().map(|name| (name.to_owned(), None)).collect();
            readings.retain(|(reading, ty)| self.faults_of(reading, ty, "", &unknown).is_empty());
            readings.dedup_by(|a, b| a.0 == b.0);
        }
        if readings.len() == 1 { readings.remove(0).0 } else { expr }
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
