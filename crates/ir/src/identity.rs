//! What goes into the hash of a step, an intent and a plan.
//!
//! A step's *hash* covers what it does, and a reference in it counts by its target's hash. Its *identity* also covers
//! its place among the writes, and a reference in it counts by its target's identity: two equal reads on either side
//! of a write are different things to refer to. An intent or a plan is the sorted list of its steps' identities.

use std::collections::{BTreeSet, HashMap};

use intentc_base::Hash;
use serde_json::{Map, Value, json};

use crate::{Expr, ExprKind, FanOut};

pub(crate) const VERSION: u32 = 1;

/// The parts of a step that the steps of intents and of plans share.
pub(crate) struct Parts<'a> {
    pub op: &'a str,
    pub args: Vec<(&'a str, &'a Expr)>,
    pub fan_out: Option<&'a FanOut>,
    pub guard: Option<&'a Expr>,
    /// The labels of steps that it waits for and takes nothing from.
    pub after: Vec<&'a str>,
}

impl Parts<'_> {
    /// Hashes the step. `targets` says what each label counts as, and `place` holds what it is ordered after.
    pub fn hash(&self, targets: &HashMap<&str, Hash>, place: BTreeSet<Hash>) -> Hash {
        let mut spelling = Spelling { targets, bound: Vec::new() };
        let mut content = Map::from_iter([("op".to_owned(), json!(self.op))]);
        let mut add = |key: &str, value: Value| content.insert(key.to_owned(), value);
        if let Some(FanOut { item, list, max }) = self.fan_out {
            add("for", json!({ "in": spelling.of(list), "max": max }));
            spelling.bound.push(item);
        }
        add("args", self.args.iter().map(|(name, value)| (*name, spelling.of(value))).collect());
        if let Some(guard) = self.guard {
            add("if", spelling.of(guard));
        }
        let referred: BTreeSet<&str> = (self.args.iter().map(|(_, value)| *value).chain(self.guard))
            .chain(self.fan_out.map(|fan_out| &fan_out.list))
            .flat_map(Expr::free_names)
            .collect();
        let after: BTreeSet<_> = self
            .after
            .iter()
            .filter(|label| !referred.contains(*label))
            .filter_map(|label| targets.get(label))
            .collect();
        if !after.is_empty() {
            add("after", json!(after));
        }
        if !place.is_empty() {
            add("place", json!(place));
        }
        Hash::of("step", VERSION, &content)
    }
}

/// Tells apart equal steps that are both run: a reference to one is not a reference to the other.
#[derive(Default)]
pub(crate) struct Repeats(HashMap<Hash, usize>);

impl Repeats {
    pub fn distinct(&mut self, identity: Hash) -> Hash {
        let count = self.0.entry(identity).or_default();
        *count += 1;
        if *count == 1 { identity } else { Hash::of("repeat", VERSION, &(identity, *count)) }
    }
}

/// Spells expressions with no label and no variable's name in them.
struct Spelling<'a> {
    targets: &'a HashMap<&'a str, Hash>,
    bound: Vec<&'a str>,
}

impl<'a> Spelling<'a> {
    fn of(&mut self, expr: &'a Expr) -> Value {
        let head = match &expr.kind {
            ExprKind::Literal(value) => return value.clone(),
            ExprKind::Name(name) => {
                return match (self.bound.iter().rposition(|bound| bound == name), self.targets.get(name.as_str())) {
                    (Some(depth), _) => json!(["item", depth]),
                    (None, Some(target)) => json!(["step", target]),
                    (None, None) => json!(["given", name]),
                };
            }
            ExprKind::Record(members) => {
                return members.iter().map(|(key, value)| (key.as_str(), self.of(value))).collect();
            }
            ExprKind::Each { how, list, item, body } => {
                let list = self.of(list);
                self.bound.push(item);
                let body = self.of(body);
                self.bound.pop();
                return json!([how.name(), list, body]);
            }
            ExprKind::Domain(name, _) => format!("type {name}"),
            ExprKind::Field(_, name) => format!("field {name}"),
            ExprKind::Index(..) => "index".to_owned(),
            ExprKind::List(_) => "list".to_owned(),
            ExprKind::Not(_) => "not".to_owned(),
            ExprKind::Negate(_) => "negate".to_owned(),
            ExprKind::Choose(..) => "choose".to_owned(),
            ExprKind::Binary(operator, ..) => operator.symbol().to_owned(),
            ExprKind::Call(function, _) => function.name().to_owned(),
        };
        std::iter::once(Value::from(head)).chain(expr.children().into_iter().map(|child| self.of(child))).collect()
    }
}
