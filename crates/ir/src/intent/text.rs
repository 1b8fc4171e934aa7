//! The readable form of an intent.

use std::fmt::{self, Display, Formatter};

use intentc_base::{Diagnostic, Diagnostics, Source};

use super::{Argument, FanOut, Input, Intent, Name, Step};
use crate::expr::{KEYWORDS, expression, is_label};
use crate::scanner::{Parsed, Scanner, continues_name, starts_word};
use crate::types::type_notation;

/// Past this many faults, the text is surely not an intent.
const MAX_FAULTS: usize = 50;

impl Intent {
    /// Reports every line that is at fault.
    pub fn parse(source: &Source) -> Result<Intent, Diagnostics> {
        let mut scanner = Scanner::of_lines(source.text());
        let mut intent = Intent::default();
        let mut faults = Diagnostics::default();
        loop {
            scanner.skip_blank_lines();
            if scanner.peek().is_none() || faults.len() == MAX_FAULTS {
                return faults.in_source(source).or(intent);
            }
            let start = scanner.start();
            if let Err(fault) = statement(&mut scanner, &mut intent) {
                faults.push(fault);
                scanner.skip_statement(start);
            }
        }
    }
}

fn statement(scanner: &mut Scanner, intent: &mut Intent) -> Parsed<()> {
    let mut ahead = scanner.clone();
    if ahead.eat_keyword("input") && ahead.peek().is_some_and(starts_word) {
        *scanner = ahead;
        let name = label(scanner)?;
        scanner.expect(":")?;
        intent.inputs.push(Input { name, ty: type_notation(scanner)? });
    } else {
        intent.steps.push(step(scanner)?);
    }
    if scanner.eat(";") || scanner.at_line_end() { Ok(()) } else { Err(scanner.expected("the end of the line")) }
}

fn name(scanner: &mut Scanner, what: &str) -> Parsed<Name> {
    let start = scanner.start();
    Ok(Name { text: scanner.name(what)?, span: scanner.since(start) })
}

fn label(scanner: &mut Scanner) -> Parsed<Name> {
    name(scanner, "a name").and_then(as_label)
}

pub(crate) fn as_label(name: Name) -> Parsed<Name> {
    match is_label(&name.text) {
        true => Ok(name),
        false => Err(Diagnostic::error("syntax", format!("`{}` cannot be used as a name", name.text))
            .at(name.span)
            .help("use letters, digits and `_`, and neither a keyword nor `context`")),
    }
}

fn step(scanner: &mut Scanner) -> Parsed<Step> {
    let start = scanner.start();
    let mut step = Step { op: name(scanner, "a step such as `operation(name=value)`")?, ..Step::default() };
    if scanner.eat("=") {
        step.label = Some(as_label(step.op)?);
        step.op = name(scanner, "an operation")?;
    }
    scanner.expect("(")?;
    step.args = scanner.items(')', |scanner| {
        let named = name(scanner, "a parameter's name").and_then(|name| scanner.expect("=").map(|()| name));
        let name = named.map_err(|fault| {
            if fault.help.is_some() { fault } else { fault.help("write each operand as `name=value`") }
        })?;
        Ok(Argument { name, value: expression(scanner)? })
    })?;
    while clause(scanner, &mut step, start)? {}
    Ok(step)
}

/// Reads one `for`, `if` or `after`, which may be on a later line that is indented further than the step.
fn clause(scanner: &mut Scanner, step: &mut Step, step_start: usize) -> Parsed<bool> {
    let mut ahead = scanner.clone();
    ahead.skip_blank_lines();
    let start = ahead.start();
    let on_later_line = ahead.on_later_line();
    let Some(keyword) = ["for", "if", "after"].into_iter().find(|keyword| ahead.eat_keyword(keyword)) else {
        return Ok(false);
    };
    *scanner = ahead;
    let span = scanner.since(start);
    // An `if` that heads a block, as in Python, would guard the step above it and leave the one below unguarded.
    if on_later_line && scanner.indentation(start).len() <= scanner.indentation(step_start).len() {
        return Err(Diagnostic::error("syntax", format!("it is not clear which step this `{keyword}` belongs to"))
            .at(span)
            .help(format!("write `{keyword} …` after its step: on the same line, or indented on the next")));
    }
    let repeated = match keyword {
        "for" => step.fan_out.replace(fan_out(scanner)?).is_some(),
        "if" => step.guard.replace(expression(scanner)?).is_some(),
        _ => loop {
            step.after.push(label(scanner)?);
            if !scanner.eat(",") {
                break false;
            }
        },
    };
    if repeated {
        Err(Diagnostic::error("syntax", format!("a step can have only one `{keyword}`")).at(span))
    } else {
        Ok(true)
    }
}

fn fan_out(scanner: &mut Scanner) -> Parsed<FanOut> {
    let item = label(scanner)?.text;
    if !scanner.eat_keyword("in") {
        return Err(scanner.expected("`in`"));
    }
    let list = expression(scanner)?;
    let bound = if scanner.eat_keyword("max") && scanner.at_number() { scanner.number()?.as_u64() } else { None };
    match bound.and_then(|max| usize::try_from(max).ok()) {
        Some(max) => Ok(FanOut { item, list, max }),
        None => Err(Diagnostic::error("syntax", "a fan-out must state its bound as a whole number")
            .at(list.span)
            .help(format!("write `for {item} in {list} max 20`"))),
    }
}

fn spelled(name: &Name) -> String {
    let text = name.text.as_str();
    let bare = text.starts_with(starts_word) && text.chars().all(continues_name) && !KEYWORDS.contains(&text);
    if bare { text.to_owned() } else { serde_json::Value::from(text).to_string() }
}

impl Display for Step {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if let Some(label) = self.label() {
            write!(f, "{label} = ")?;
        }
        let args: Vec<_> = self.args.iter().map(|arg| format!("{}={}", spelled(&arg.name), arg.value)).collect();
        write!(f, "{}({})", spelled(&self.op), args.join(", "))?;
        if let Some(FanOut { item, list, max }) = &self.fan_out {
            write!(f, " for {item} in {list} max {max}")?;
        }
        if let Some(guard) = &self.guard {
            write!(f, " if {guard}")?;
        }
        if !self.after.is_empty() {
            write!(f, " after {}", self.after.iter().map(|label| label.text.as_str()).collect::<Vec<_>>().join(", "))?;
        }
        Ok(())
    }
}

impl Display for Intent {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.inputs.iter().try_for_each(|input| writeln!(f, "input {}: {}", input.name.text, input.ty))?;
        self.steps.iter().try_for_each(|step| writeln!(f, "{step}"))
    }
}
