//! Random intents, and the seed that they come from.

use intentc_ir::{Argument, Binary, Expr, ExprKind, FanOut, Function, Input, Intent, Macro, Step, Type};
use proptest::collection::{btree_map, vec};
use proptest::option;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use serde_json::Value;

pub fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() }
}

fn label() -> impl Strategy<Value = String> {
    select(&["a", "b", "max", "input", "size", "größe", "_1", "iffy"][..]).prop_map(str::to_owned)
}

fn spelling() -> impl Strategy<Value = String> {
    let awkward = select(&["$ref", "$type", "value", "if", "input", "a.b-c", "", "true", "put"][..]);
    prop_oneof![awkward.prop_map(str::to_owned), vec(any::<char>(), 0..4).prop_map(String::from_iter)]
}

fn expression() -> BoxedStrategy<Expr> {
    use Binary::*;
    use Function::*;
    let literal = prop_oneof![
        any::<Option<bool>>().prop_map(Value::from),
        any::<i64>().prop_map(Value::from),
        any::<u64>().prop_map(Value::from),
        any::<f64>().prop_map(Value::from),
        spelling().prop_map(Value::from),
    ];
    let leaf = prop_oneof![literal.prop_map(Expr::from), label().prop_map(|name| Expr::name(&name))];
    let operators = vec![
        Or,
        And,
        Equal,
        NotEqual,
        LessOrEqual,
        GreaterOrEqual,
        Less,
        Greater,
        In,
        Add,
        Subtract,
        Multiply,
        Divide,
        Remainder,
    ];
    let nest = move |inner: BoxedStrategy<Expr>| {
        let one = || inner.clone().prop_map(Box::new);
        let not_a_key = one()
            .prop_filter("a literal key is a field", |key| !matches!(key.kind, ExprKind::Literal(Value::String(_))));
        let macros = select(&[Macro::All, Macro::Exists, Macro::Filter, Macro::Map, Macro::One][..]);
        prop_oneof![
            one().prop_map(|value| ExprKind::Domain("OrderId".into(), value)),
            (one(), spelling()).prop_map(|(base, name)| ExprKind::Field(base, name)),
            (one(), not_a_key).prop_map(|(base, index)| ExprKind::Index(base, index)),
            vec(inner.clone(), 0..3).prop_map(ExprKind::List),
            btree_map(spelling(), inner.clone(), 0..3).prop_map(|members| ExprKind::Record(Vec::from_iter(members))),
            one().prop_map(ExprKind::Not),
            one().prop_map(ExprKind::Negate),
            (select(operators.clone()), one(), one()).prop_map(|(how, a, b)| ExprKind::Binary(how, a, b)),
            (one(), one(), one()).prop_map(|(test, yes, no)| ExprKind::Choose(test, yes, no)),
            (select(&[Size, Text, Required, Values][..]), vec(inner.clone(), 1))
                .prop_map(|(how, a)| ExprKind::Call(how, a)),
            (select(&[Contains, StartsWith, EndsWith, Matches][..]), vec(inner.clone(), 2))
                .prop_map(|(how, a)| ExprKind::Call(how, a)),
            inner.clone().prop_map(|base| ExprKind::Call(Has, vec![base.field("a")])),
            (macros, one(), label(), one()).prop_map(|(how, list, item, body)| ExprKind::Each {
                how,
                list,
                item,
                body
            }),
        ]
        .prop_map(Expr::from)
    };
    leaf.prop_recursive(4, 24, 2, nest).boxed()
}

/// Uses the whole language, and is seldom valid.
pub fn any_intent() -> impl Strategy<Value = Intent> {
    let fan_out = (label(), expression(), any::<usize>()).prop_map(|(item, list, max)| FanOut { item, list, max });
    let clauses = (option::of(fan_out), option::of(expression()), vec(label(), 0..3));
    let step = (option::of(label()), spelling(), btree_map(spelling(), expression(), 0..3), clauses).prop_map(
        |(label, op, args, (fan_out, guard, after))| Step {
            label: label.map(Into::into),
            op: op.into(),
            args: args.into_iter().map(|(name, value)| Argument { name: name.into(), value }).collect(),
            fan_out,
            guard,
            after: after.into_iter().map(Into::into).collect(),
        },
    );
    let types = select(&["any", "OrderId", "map<list<float>>", "option<Order>", "'a' | 1 | true"][..]);
    (btree_map(label(), types, 0..3), vec(step, 0..4)).prop_map(|(inputs, steps)| {
        let input = |(name, ty): (String, &str)| Input { name: name.into(), ty: Type::parse(ty).unwrap() };
        Intent { inputs: inputs.into_iter().map(input).collect(), steps }
    })
}

/// A step of a valid intent. Its position is among its operands, so no two are equal.
#[derive(Clone, Debug)]
pub struct Sketch {
    pub id: usize,
    pub writes: bool,
    pub literal: u64,
    pub target: Option<usize>,
    pub guard: Option<u8>,
    pub bound: Option<u8>,
}

pub fn sketches() -> impl Strategy<Value = Vec<Sketch>> {
    let literal = prop_oneof![0..9u64, (1u64 << 53)..u64::MAX];
    let step = (any::<bool>(), literal, option::of(0..99usize), option::of(0..9u8), option::of(1..9u8));
    vec(step, 2..7).prop_map(|steps| {
        let sketch = |(id, (writes, literal, target, guard, bound)): (usize, (_, _, Option<usize>, _, _))| Sketch {
            id,
            writes,
            literal,
            target: target.filter(|_| id > 0).map(|target| target % id),
            guard,
            bound,
        };
        steps.into_iter().enumerate().map(sketch).collect()
    })
}

/// `restyled` changes labels, items' names, the order of operands and keys, layout, comments and how 1 is spelled.
pub fn written(sketches: &[Sketch], restyled: bool) -> String {
    let (prefix, item, inner, one, gap) =
        if restyled { ("other", "y", "x", "1.0", " # note\r\n\t") } else { ("s", "x", "y", "1", " ") };
    let joined = |mut parts: Vec<String>| {
        if restyled {
            parts.reverse();
        }
        parts.join(&format!(",{gap}"))
    };
    let line = |step: &Sketch| {
        let mut members = vec![format!("id: {}", step.id), format!("n: {}", step.literal)];
        members.extend(step.target.map(|target| format!("from: {prefix}{target}")));
        members.extend(step.bound.map(|_| format!("each: [{one}].map({inner}, {inner} - {item})")));
        let value = joined(members);
        let call = match step.writes {
            true => format!("put(value={{{value}}})"),
            false => format!("search({})", joined(vec![format!("query={{{value}}}"), format!("limit={one}")])),
        };
        let fan_out = step.bound.map(|max| format!("{gap}for {item} in [{one}] max {max}")).unwrap_or_default();
        let guard = step.guard.map(|n| format!("{gap}if context.user != 'u{n}'")).unwrap_or_default();
        format!("{prefix}{} = {call}{fan_out}{guard}\n", step.id)
    };
    sketches.iter().map(line).collect()
}
