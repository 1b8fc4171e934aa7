//! Text to expressions, with CEL's precedence.

use intentc_base::{Diagnostic, did_you_mean};
use serde_json::Value;

use super::{Binary, Expr, ExprKind, Function, Macro, is_label};
use crate::scanner::{MAX_NESTING, Parsed, Scanner, too_deep};

impl Expr {
    pub fn parse(text: &str) -> Result<Expr, Diagnostic> {
        Scanner::whole(text, expression)
    }

    pub(crate) fn depth(&self) -> usize {
        1 + self.children().into_iter().map(Expr::depth).max().unwrap_or(0)
    }
}

/// A chain such as `a + b + c` deepens the tree without nesting the parser, so depth is checked as nodes are made.
fn node(scanner: &Scanner, start: usize, kind: ExprKind) -> Parsed<Expr> {
    let expr = Expr { kind, span: scanner.since(start) };
    if expr.depth() > MAX_NESTING { Err(too_deep(expr.span)) } else { Ok(expr) }
}

pub(crate) fn expression(scanner: &mut Scanner) -> Parsed<Expr> {
    scanner.nested(|scanner| {
        let start = scanner.start();
        let test = binary(scanner, 1)?;
        if !scanner.eat("?") {
            return Ok(test);
        }
        let yes = binary(scanner, 1)?;
        scanner.expect(":")?;
        let no = expression(scanner)?;
        node(scanner, start, ExprKind::Choose(test.into(), yes.into(), no.into()))
    })
}

fn binary(scanner: &mut Scanner, loosest: u8) -> Parsed<Expr> {
    let start = scanner.start();
    let mut left = unary(scanner)?;
    while let Some((operator, _, tightness)) = Binary::ALL.into_iter().find(|(operator, symbol, tightness)| {
        *tightness >= loosest && if *operator == Binary::In { scanner.eat_keyword(symbol) } else { scanner.eat(symbol) }
    }) {
        let right = binary(scanner, tightness + 1)?;
        left = node(scanner, start, ExprKind::Binary(operator, left.into(), right.into()))?;
    }
    Ok(left)
}

fn unary(scanner: &mut Scanner) -> Parsed<Expr> {
    let start = scanner.start();
    let wrap = if scanner.eat("!") {
        ExprKind::Not
    } else if !scanner.at_number() && scanner.eat("-") {
        ExprKind::Negate
    } else {
        return postfix(scanner);
    };
    let operand = scanner.nested(unary)?;
    node(scanner, start, wrap(operand.into()))
}

fn postfix(scanner: &mut Scanner) -> Parsed<Expr> {
    let start = scanner.start();
    let mut base = primary(scanner)?;
    loop {
        let kind = if scanner.eat(".") {
            let name_start = scanner.start();
            let name = scanner.word("a field's name")?;
            if scanner.eat("(") {
                method(scanner, base, name, name_start)?
            } else {
                ExprKind::Field(base.into(), name.to_owned())
            }
        } else if scanner.eat("[") {
            match scanner.enclosed("]", expression)? {
                Expr { kind: ExprKind::Literal(Value::String(name)), .. } => ExprKind::Field(base.into(), name),
                index => ExprKind::Index(base.into(), index.into()),
            }
        } else {
            return Ok(base);
        };
        base = node(scanner, start, kind)?;
    }
}

fn method(scanner: &mut Scanner, receiver: Expr, name: &str, start: usize) -> Parsed<ExprKind> {
    let mut operands = scanner.items(')', expression)?;
    let span = scanner.since(start);
    if let Some(function) = Function::named(name) {
        operands.insert(0, receiver);
        return call(function, operands).map_err(|fault| fault.at(span));
    }
    let Some((how, _)) = Macro::ALL.into_iter().find(|(_, known)| *known == name) else {
        let known = Function::ALL.map(|(_, name)| name).into_iter().chain(Macro::ALL.map(|(_, name)| name));
        return Err(Diagnostic::error("syntax", format!("there is no function `{name}`"))
            .at(span)
            .help(did_you_mean(name, known)));
    };
    match <[Expr; 2]>::try_from(operands) {
        Ok([Expr { kind: ExprKind::Name(item), .. }, body]) if is_label(&item) => {
            Ok(ExprKind::Each { how, list: receiver.into(), item, body: body.into() })
        }
        _ => Err(Diagnostic::error("syntax", format!("`{name}` takes a name for the item, then an expression"))
            .at(span)
            .help(format!("write `list.{name}(item, …)`"))),
    }
}

fn call(function: Function, operands: Vec<Expr>) -> Parsed<ExprKind> {
    let (fits, takes) = match function {
        Function::Text => (!operands.is_empty(), "at least one value"),
        Function::Has => {
            (matches!(&operands[..], [Expr { kind: ExprKind::Field(..), .. }]), "one field, as in `has(a.b)`")
        }
        _ if function.is_method() => (operands.len() == 2, "two strings"),
        _ => (operands.len() == 1, "one value"),
    };
    match fits {
        true => Ok(ExprKind::Call(function, operands)),
        false => Err(Diagnostic::error("syntax", format!("`{}` takes {takes}", function.name()))),
    }
}

fn primary(scanner: &mut Scanner) -> Parsed<Expr> {
    let start = scanner.start();
    let kind = if scanner.at_number() {
        ExprKind::Literal(scanner.number()?.into())
    } else if matches!(scanner.peek(), Some('"' | '\'')) {
        ExprKind::Literal(scanner.string()?.into())
    } else if scanner.eat("(") {
        return scanner.enclosed(")", expression);
    } else if scanner.eat("[") {
        ExprKind::List(scanner.items(']', expression)?)
    } else if scanner.eat("{") {
        ExprKind::Record(record(scanner)?)
    } else {
        match scanner.word("a value")? {
            "true" => ExprKind::Literal(true.into()),
            "false" => ExprKind::Literal(false.into()),
            "null" => ExprKind::Literal(Value::Null),
            name if scanner.eat("(") => applied(scanner, name, start)?,
            name => ExprKind::Name(name.to_owned()),
        }
    };
    node(scanner, start, kind)
}

fn record(scanner: &mut Scanner) -> Parsed<Vec<(String, Expr)>> {
    let mut keys = std::collections::HashSet::new();
    scanner.items('}', |scanner| {
        let start = scanner.start();
        let key = scanner.name("a field's name")?;
        if !keys.insert(key.clone()) {
            let twice = Diagnostic::error("syntax", format!("the field `{key}` is given twice"));
            return Err(twice.at(scanner.since(start)).help("keep one"));
        }
        scanner.expect(":")?;
        Ok((key, expression(scanner)?))
    })
}

/// What follows `name(`: a function's operands, or the one value of a domain type.
fn applied(scanner: &mut Scanner, name: &str, start: usize) -> Parsed<ExprKind> {
    let mut ahead = scanner.clone();
    let takes_nothing = Function::named(name).is_none() && ahead.peek() == Some(')');
    if takes_nothing || (ahead.name("").is_ok() && !ahead.eat("==") && ahead.eat("=")) {
        return Err(Diagnostic::error("syntax", format!("`{name}(…)` is a step inside a value"))
            .at(scanner.since(start))
            .help("give it a line and a label of its own, and use the label here"));
    }
    let operands = scanner.items(')', expression)?;
    let span = scanner.since(start);
    match Function::named(name) {
        Some(function) => call(function, operands).map_err(|fault| fault.at(span)),
        None => match <[Expr; 1]>::try_from(operands) {
            Ok([value]) => Ok(ExprKind::Domain(name.to_owned(), value.into())),
            Err(_) => Err(Diagnostic::error("syntax", format!("`{name}` is no function, and a type takes one value"))
                .at(span)
                .help(did_you_mean(name, Function::ALL.map(|(_, name)| name)))),
        },
    }
}
