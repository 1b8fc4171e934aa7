//! Replacing parts of a step's expressions.

use intentc_ir::{Expr, ExprKind, Step};

/// Replaces each outermost expression for which `replacement` has another.
pub(crate) fn rewrite(step: &mut Step, replacement: &dyn Fn(&Expr) -> Option<Expr>) {
    let lists = step.fan_out.iter_mut().map(|fan_out| &mut fan_out.list);
    let mut pending: Vec<&mut Expr> =
        step.args.iter_mut().map(|arg| &mut arg.value).chain(&mut step.guard).chain(lists).collect();
    while let Some(expr) = pending.pop() {
        if let Some(other) = replacement(expr) {
            *expr = other;
            continue;
        }
        match &mut expr.kind {
            ExprKind::Literal(_) | ExprKind::Name(_) => {}
            ExprKind::Domain(_, a) | ExprKind::Field(a, _) | ExprKind::Not(a) | ExprKind::Negate(a) => pending.push(a),
            ExprKind::Index(a, b) | ExprKind::Binary(_, a, b) | ExprKind::Each { list: a, body: b, .. } => {
                pending.extend([&mut **a, &mut **b]);
            }
            ExprKind::Choose(a, b, c) => pending.extend([&mut **a, &mut **b, &mut **c]),
            ExprKind::List(items) | ExprKind::Call(_, items) => pending.extend(items),
            ExprKind::Record(members) => pending.extend(members.iter_mut().map(|(_, value)| value)),
        }
    }
}
