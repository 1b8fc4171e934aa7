//! The shop's `calculate`. It follows Python's arithmetic, whose `**` and `//` an intent's expressions lack.

use super::records::rounded;

const MAX_DEPTH: usize = 100;

type Calculated = Result<f64, String>;

pub(super) fn calculate(expression: &str) -> Result<String, String> {
    let mut reader = Reader { rest: expression, depth: 0 };
    let value = reader.sum()?;
    reader.end_with("")?;
    if !value.is_finite() {
        return Err("the expression has no finite value".to_owned());
    }
    let value = rounded(value) + 0.0;
    Ok(if value.fract() == 0.0 { format!("{value:.1}") } else { value.to_string() })
}

struct Reader<'a> {
    rest: &'a str,
    depth: usize,
}

impl Reader<'_> {
    fn takes(&mut self, symbol: &str) -> bool {
        self.rest = self.rest.trim_start_matches(' ');
        self.rest.strip_prefix(symbol).map(|rest| self.rest = rest).is_some()
    }

    /// An empty `symbol` stands for the end of the text.
    fn end_with(&mut self, symbol: &str) -> Result<(), String> {
        let ends = self.takes(symbol) && (!symbol.is_empty() || self.rest.is_empty());
        if ends { Ok(()) } else { Err(self.fault()) }
    }

    fn fault(&self) -> String {
        format!("the expression cannot be read at `{}`", self.rest)
    }

    fn sum(&mut self) -> Calculated {
        let mut value = self.product()?;
        while let Some(sign) = ["+", "-"].into_iter().find(|sign| self.takes(sign)) {
            value += if sign == "+" { self.product()? } else { -self.product()? };
        }
        Ok(value)
    }

    fn product(&mut self) -> Calculated {
        let mut value = self.factor()?;
        while let Some(operator) = ["*", "//", "/"].into_iter().find(|operator| self.takes(operator)) {
            value = match (operator, self.factor()?) {
                ("*", factor) => value * factor,
                (_, 0.0) => return Err("the expression divides by zero".to_owned()),
                ("/", divisor) => value / divisor,
                (_, divisor) => (value / divisor).floor(),
            };
        }
        Ok(value)
    }

    fn factor(&mut self) -> Calculated {
        self.depth += 1;
        let value = if self.depth > MAX_DEPTH {
            return Err("the expression is nested too deeply".to_owned());
        } else if self.takes("-") {
            -self.factor()?
        } else if self.takes("+") {
            self.factor()?
        } else {
            let base = self.atom()?;
            if self.takes("**") { base.powf(self.factor()?) } else { base }
        };
        self.depth -= 1;
        Ok(value)
    }

    fn atom(&mut self) -> Calculated {
        if self.takes("(") {
            let value = self.sum()?;
            return self.end_with(")").map(|()| value);
        }
        let rest = self.rest.trim_start_matches(|character: char| character.is_ascii_digit() || character == '.');
        let number = self.rest[..self.rest.len() - rest.len()].parse().map_err(|_| self.fault())?;
        self.rest = rest;
        Ok(number)
    }
}
