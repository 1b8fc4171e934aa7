//! What a caller gives beside a request or an intent: a context, and the values of inputs.

use std::path::Path;

use indexmap::IndexMap;
use intentc_base::{Diagnostic, Diagnostics, did_you_mean, from_json};
use intentc_ir::{Arguments, Context, Expr, ExprKind, Type, TypedValue, Vocabulary};
use intentc_run::Sender;
use serde_json::Value;

use super::{Correction, Submission};
use crate::{Result, files};

#[derive(Clone, Debug, Default)]
pub struct Given {
    pub context: Context,
    /// Each value as typed: a literal of the intent language, or bare text.
    pub inputs: IndexMap<String, String>,
    /// These two pass from a submission to those that follow from it.
    pub sender: Option<Sender>,
    pub corrections: Vec<Correction>,
}

impl Given {
    pub fn read(
        context_file: Option<&Path>,
        values: &[(String, String)],
        inputs: &[(String, String)],
    ) -> Result<Given> {
        let mut context: Context = context_file
            .map(|path| Ok::<_, crate::Error>(from_json(&files::read(path)?, "bad-context")?))
            .transpose()?
            .unwrap_or_default();
        for (name, text) in once_each(values)? {
            let typed = match literal(&text) {
                Some((Some(ty), value)) => TypedValue::new(ty, value),
                Some((None, value)) => TypedValue::plain(value),
                None => TypedValue::plain(text.into()),
            };
            context.values.insert(name, typed);
        }
        Ok(Given { context, inputs: once_each(inputs)?, ..Given::default() })
    }

    /// For a request that is parsed anew, in `context`.
    pub(super) fn following(earlier: &Submission, context: Context) -> Given {
        Given { context, sender: earlier.sender.clone(), ..Given::default() }
    }

    /// These on top of what an earlier submission had.
    pub(super) fn over(&self, context: &Context, inputs: &Arguments) -> Given {
        let mut joined = Given {
            context: context.clone(),
            inputs: inputs.iter().map(|(name, value)| (name.clone(), value.to_string())).collect(),
            ..Given::default()
        };
        joined.context.turns.extend(self.context.turns.iter().cloned());
        joined.context.values.extend(self.context.values.clone());
        joined.inputs.extend(self.inputs.clone());
        joined
    }

    /// The values of the `declared` inputs that were given and fit. `faults` gains all else.
    pub(super) fn bind(
        &self,
        declared: &IndexMap<String, Type>,
        vocabulary: &Vocabulary,
        faults: &mut Diagnostics,
    ) -> Arguments {
        for name in self.inputs.keys().filter(|name| !declared.contains_key(*name)) {
            let unknown = Diagnostic::error("bad-input", format!("the intent has no input `{name}`"));
            faults.push(unknown.help(did_you_mean(name, declared.keys().map(String::as_str))));
        }
        let value = |name: &String, ty: &Type| match self.inputs.get(name) {
            Some(text) => input(name, text, ty, vocabulary)
                .map_err(|why| Diagnostic::error("bad-input", format!("the input {why}"))),
            None => Err(Diagnostic::error("missing-input", format!("the input `{name}` has no value"))
                .help(format!("give {} with `--input {name}=VALUE`", ty.with_article()))),
        };
        declared
            .iter()
            .filter_map(|(name, ty)| Some((name.clone(), value(name, ty).map_err(|fault| faults.push(fault)).ok()?)))
            .collect()
    }
}

fn once_each(pairs: &[(String, String)]) -> Result<IndexMap<String, String>> {
    let mut named = IndexMap::new();
    match pairs.iter().find(|(name, value)| named.insert(name.clone(), value.clone()).is_some()) {
        Some((name, _)) => {
            Err(Diagnostic::error("bad-input", format!("`{name}` is given twice")).help("keep one").into())
        }
        None => Ok(named),
    }
}

/// The value of a literal, with its domain type if it is written with one.
fn literal(text: &str) -> Option<(Option<Type>, Value)> {
    // In an expression `#` starts a comment, but `12 # 3` typed as a value is all value.
    let expr = Expr::parse(text).ok().filter(|expr| expr.span.end - expr.span.start == text.trim().len())?;
    let domain = if let ExprKind::Domain(name, _) = &expr.kind { Some(Type::Named(name.clone())) } else { None };
    Some((domain, expr.constant()?))
}

/// A literal if it fits, and otherwise the text itself, so that `4582` serves for an id that is a string.
pub(super) fn input(name: &str, text: &str, ty: &Type, vocabulary: &Vocabulary) -> std::result::Result<Value, String> {
    let fitting = |value: Value| vocabulary.conform(&value, ty).map(|()| value).map_err(|misfit| misfit.explain(name));
    match literal(text) {
        Some((Some(given), _)) if !vocabulary.assignable(&given, ty) => {
            Err(format!("`{name}` needs {}, but this is {}", ty.with_article(), given.with_article()))
        }
        Some((None, value)) if !value.is_string() => {
            fitting(value).or_else(|refusal| fitting(text.into()).map_err(|_| refusal))
        }
        Some((_, value)) => fitting(value),
        None => fitting(text.into()),
    }
}
