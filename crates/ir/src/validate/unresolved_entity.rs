//! `unresolved-entity`: a step looks up an id that names nothing.
//!
//! Found before the run, it stops the writes that would have come before the lookup. Correct the id.

use std::collections::{HashMap, HashSet};

use intentc_base::{Diagnostic, Diagnostics, Hash, Span};
use serde::{Deserialize, Serialize};

use super::Subject;
use crate::expr::CONTEXT;
use crate::{Arguments, Context, Expr, ExprKind, Intent, Step, Vocabulary};

/// A read that tells whether an id names something.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EntityQuery {
    pub op: String,
    pub args: Arguments,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EntityAnswer {
    pub query: EntityQuery,
    /// The tool's words, if it found nothing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub missing: Option<String>,
}

pub type Entities = [EntityAnswer];

impl EntityQuery {
    fn key(&self) -> Hash {
        Hash::of("query", 1, self)
    }
}

/// Each different lookup whose id is known before the run, and is well typed.
/// Validation is pure, so the caller makes them and passes the answers in. A query with no answer is not judged.
pub fn entity_queries(intent: &Intent, vocabulary: &Vocabulary, context: &Context) -> Vec<EntityQuery> {
    let mut seen = HashSet::new();
    located(intent, vocabulary, context)
        .into_iter()
        .map(|(query, _)| query)
        .filter(|query| seen.insert(query.key()))
        .collect()
}

fn located(intent: &Intent, vocabulary: &Vocabulary, context: &Context) -> Vec<(EntityQuery, Span)> {
    let scope = Arguments::from_iter([(CONTEXT.to_owned(), context.value())]);
    let types = HashMap::from([(CONTEXT.to_owned(), Some(context.ty()))]);
    // An earlier write that mentions an id may be what creates it.
    let mut written = HashSet::new();
    let mut queries = Vec::new();
    for step in &intent.steps {
        let Some(operation) = vocabulary.operations().get(&step.op.text) else { continue };
        let known = |expr: &Expr, param: &str| {
            let fits = vocabulary.faults_of(expr, &operation.params.get(param)?.ty, param, &types).is_empty();
            expr.evaluate(&scope).ok().filter(|_| fits)
        };
        let is_certain = step.guard.is_none() && step.fan_out.is_none() && literals(step).is_disjoint(&written);
        // A read is asked what its step will ask it, with whatever the vocabulary supplies.
        let query = |op: &str, mut args: Arguments| {
            let read = &vocabulary.operations()[op];
            let supplied: Vec<_> = read.supplying(|name| args.contains_key(name)).collect();
            for (name, supplied) in supplied {
                args.insert(name.clone(), supplied.value.evaluate(&scope).ok()?);
            }
            Some(EntityQuery { op: op.to_owned(), args })
        };
        for arg in
            step.args.iter().filter(|arg| is_certain && operation.sees.values().any(|param| *param == arg.name.text))
        {
            let id = vocabulary.resolver_for(operation, &arg.name.text).zip(known(&arg.value, &arg.name.text));
            let asked = id.and_then(|(resolver, id)| {
                let mut args = Arguments::from_iter([(resolver.param.to_owned(), id)]);
                for name in vocabulary.shared_operands(operation, resolver) {
                    let value =
                        match (step.args.iter().find(|arg| arg.name.text == *name), operation.supplied.get(name)) {
                            (Some(arg), _) => known(&arg.value, name)?,
                            (None, Some(supplied)) => supplied.value.evaluate(&scope).ok()?,
                            (None, None) => continue,
                        };
                    args.insert(name.clone(), value);
                }
                query(resolver.operation, args)
            });
            queries.extend(asked.map(|query| (query, arg.value.span)));
        }
        if operation.effect.writes() {
            written.extend(literals(step));
        } else if operation.resolves && is_certain {
            let args: Option<Arguments> =
                step.args.iter().map(|arg| Some((arg.name.text.clone(), known(&arg.value, &arg.name.text)?))).collect();
            let complete = |args: &Arguments| {
                operation.params.iter().all(|(name, param)| param.optional || args.contains_key(name))
            };
            queries.extend(
                args.filter(complete).and_then(|args| Some((query(&step.op.text, args)?, step.args[0].value.span))),
            );
        }
    }
    queries
}

fn literals(step: &Step) -> HashSet<String> {
    let mut found = HashSet::new();
    for expr in step.expressions() {
        expr.walk(&mut |part| {
            if matches!(part.kind, ExprKind::Literal(_) | ExprKind::Field(..)) {
                found.insert(part.to_string());
            }
        });
    }
    found
}

pub(super) fn check(subject: &Subject, entities: &Entities, faults: &mut Diagnostics) {
    let missing: HashMap<_, _> =
        entities.iter().filter_map(|answer| Some((answer.query.key(), answer.missing.as_ref()?))).collect();
    if missing.is_empty() {
        return;
    }
    for (query, span) in located(subject.intent, subject.vocabulary, subject.context) {
        if let Some(words) = missing.get(&query.key()) {
            let entity = &subject.vocabulary.operations()[&query.op].returns;
            let ids: Vec<String> = query.args.values().map(ToString::to_string).collect();
            let fault = Diagnostic::error("unresolved-entity", format!("there is no {entity} {}", ids.join(", ")));
            faults.push(fault.at(span).help(format!("check the id; `{}` said: {words}", query.op)));
        }
    }
}
