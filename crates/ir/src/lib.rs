//! The request half's representations: a [`Vocabulary`] of typed operations, an [`Intent`] written over it, the
//! [`ValidIntent`] that only [`validate`] makes, and the [`Plan`] that [`compile`] gives. Pure.

mod context;
mod expr;
mod identity;
mod intent;
mod plan;
mod scanner;
mod types;
mod validate;
mod vocabulary;

pub use context::{Context, Role, Turn, TypedValue};
pub use expr::{Binary, EvalError, Expr, ExprKind, Function, Macro, Scope, is_label};
pub use intent::{Argument, FanOut, Input, Intent, Name, ShownStep, Step};
pub use plan::{Downgrade, Lookup, Plan, PlanStep, compile};
pub use types::{Bounds, Field, ListRules, Misfit, Pattern, TextRules, Type};
pub use validate::{Entities, EntityAnswer, EntityQuery, Limits, ValidIntent, entity_queries, validate};
pub use vocabulary::{Condition, Effect, Extension, Operation, Resolver, Supplied, TypeDef, Vocabulary};

/// Named JSON values: the arguments of a call, or the inputs of a run.
pub type Arguments = serde_json::Map<String, serde_json::Value>;
