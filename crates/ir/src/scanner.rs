//! The words, strings and numbers that intents, conditions and type notation share.

use intentc_base::{Diagnostic, Span};
use serde_json::Number;

pub(crate) type Parsed<T> = Result<T, Diagnostic>;

/// The deepest that a value, an expression or a type may nest.
pub(crate) const MAX_NESTING: usize = 64;

pub(crate) fn starts_word(c: char) -> bool {
    c.is_alphabetic() || c == '_'
}

pub(crate) fn continues_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

pub(crate) fn is_word(text: &str) -> bool {
    text.starts_with(starts_word) && text.chars().all(continues_word)
}

/// Operations and parameters keep their source's spelling, which often has dots and dashes.
pub(crate) fn continues_name(c: char) -> bool {
    continues_word(c) || matches!(c, '.' | '-')
}

fn ends_line(c: char) -> bool {
    matches!(c, '\n' | '\r')
}

#[derive(Clone)]
pub(crate) struct Scanner<'a> {
    text: &'a str,
    at: usize,
    /// Where the last thing read ended, before any space.
    last_end: usize,
    nesting: usize,
    open_brackets: usize,
}

impl<'a> Scanner<'a> {
    /// A scanner to which a line end outside brackets is not space.
    pub fn of_lines(text: &'a str) -> Scanner<'a> {
        Scanner { text, at: 0, last_end: 0, nesting: 0, open_brackets: 0 }
    }

    /// Reads all of `text` as one thing.
    pub fn whole<T>(text: &'a str, read: impl FnOnce(&mut Scanner<'a>) -> Parsed<T>) -> Parsed<T> {
        let mut scanner = Scanner { open_brackets: 1, ..Scanner::of_lines(text) };
        let value = read(&mut scanner)?;
        if scanner.peek().is_some() { Err(scanner.expected("the end")) } else { Ok(value) }
    }

    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn take(&mut self, length: usize) -> &'a str {
        let taken = &self.rest()[..length];
        self.at += length;
        self.last_end = self.at;
        taken
    }

    fn skip_space(&mut self, lines_too: bool) {
        loop {
            let rest = self.rest().trim_start_matches(|c: char| c.is_whitespace() && (lines_too || !ends_line(c)));
            self.at = self.text.len() - rest.len();
            if !rest.starts_with('#') {
                return;
            }
            self.at += rest.find(ends_line).unwrap_or(rest.len());
        }
    }

    pub fn skip_blank_lines(&mut self) {
        self.skip_space(true);
    }

    /// After a fault, goes on to the next line that is not indented and does not close a bracket.
    pub fn skip_statement(&mut self, statement_start: usize) {
        (self.nesting, self.open_brackets) = (0, 0);
        self.at = self.last_end.max(statement_start);
        loop {
            self.at += self.rest().find(ends_line).map_or(self.rest().len(), |end| end + 1);
            if !self.rest().starts_with(|c: char| c.is_whitespace() || matches!(c, ')' | ']' | '}')) {
                return;
            }
        }
    }

    pub fn peek(&mut self) -> Option<char> {
        self.skip_space(self.open_brackets > 0);
        self.rest().chars().next()
    }

    pub fn at_line_end(&mut self) -> bool {
        self.peek().is_none_or(ends_line)
    }

    /// Where the next thing starts.
    pub fn start(&mut self) -> usize {
        self.peek();
        self.at
    }

    /// Whether a line ends between the last thing read and the next.
    pub fn on_later_line(&self) -> bool {
        self.text[self.last_end..self.at].contains(ends_line)
    }

    /// The space before the line that holds `offset`.
    pub fn indentation(&self, offset: usize) -> &'a str {
        let line = self.text[..offset].rsplit(ends_line).next().unwrap_or_default();
        &line[..line.len() - line.trim_start().len()]
    }

    pub fn since(&self, start: usize) -> Span {
        Span { start, end: self.last_end }
    }

    pub fn eat(&mut self, symbol: &str) -> bool {
        self.peek();
        let found = self.rest().starts_with(symbol);
        if found {
            self.take(symbol.len());
        }
        found
    }

    pub fn expect(&mut self, symbol: &str) -> Parsed<()> {
        if self.eat(symbol) { Ok(()) } else { Err(self.expected(&format!("`{symbol}`"))) }
    }

    pub fn eat_keyword(&mut self, keyword: &str) -> bool {
        self.peek();
        self.rest().strip_prefix(keyword).is_some_and(|after| !after.starts_with(continues_name)) && self.eat(keyword)
    }

    fn run(&mut self, continues: fn(char) -> bool) -> Option<&'a str> {
        self.peek().filter(|c| starts_word(*c))?;
        Some(self.take(self.rest().find(|c| !continues(c)).unwrap_or(self.rest().len())))
    }

    pub fn word(&mut self, what: &str) -> Parsed<&'a str> {
        self.run(continues_word).ok_or_else(|| self.expected(what))
    }

    /// The name of an operation or a parameter, bare or in quotes.
    pub fn name(&mut self, what: &str) -> Parsed<String> {
        match self.peek() {
            Some('"' | '\'') => self.string(),
            _ => self.run(continues_name).map(str::to_owned).ok_or_else(|| self.expected(what)),
        }
    }

    /// A JSON string, in double quotes or in single ones.
    pub fn string(&mut self) -> Parsed<String> {
        let start = self.start();
        let quote = if self.take(1) == "'" { '\'' } else { '"' };
        let mut json = String::from('"');
        let mut characters = self.rest().char_indices();
        let length = loop {
            match characters.next() {
                Some((at, c)) if c == quote => break at + 1,
                Some((_, '\\')) => match characters.next() {
                    Some((_, '\'')) => json.push('\''),
                    escaped => json.extend(std::iter::once('\\').chain(escaped.map(|(_, c)| c))),
                },
                Some((_, '"')) => json.push_str("\\\""),
                Some((_, '\t')) => json.push_str("\\t"),
                Some((_, c)) if !ends_line(c) => json.push(c),
                _ => {
                    return Err(Diagnostic::error("syntax", "this string has no closing quote on its line")
                        .at(self.since(start))
                        .help("close it, and write any line break inside it as \\n"));
                }
            }
        };
        self.take(length);
        json.push('"');
        serde_json::from_str(&json).map_err(|_| {
            Diagnostic::error("syntax", "this string has an escape or a control character that JSON does not allow")
                .at(self.since(start))
                .help("write a backslash as \\\\")
        })
    }

    pub fn at_number(&mut self) -> bool {
        self.peek();
        self.rest().strip_prefix('-').unwrap_or(self.rest()).starts_with(|c: char| c.is_ascii_digit())
    }

    /// A JSON number. A whole one that 64 bits cannot hold is refused, never rounded.
    pub fn number(&mut self) -> Parsed<Number> {
        let start = self.start();
        let bytes = self.rest().as_bytes();
        let belongs = |at: usize| match bytes[at] {
            b'+' | b'-' => at == 0 || matches!(bytes[at - 1], b'e' | b'E'),
            byte => byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'_'),
        };
        let written = self.take((0..bytes.len()).find(|at| !belongs(*at)).unwrap_or(bytes.len()));
        let refuse = |why: &str| Diagnostic::error("syntax", format!("`{written}` {why}")).at(self.since(start));
        match written.parse::<Number>() {
            Err(_) => Err(refuse("is not a number").help("if it is text, put it in quotes")),
            Ok(number) if number.is_f64() && written != "-0" && !written.contains(['.', 'e', 'E']) => {
                Err(refuse("does not fit in 64 bits").help("if it is an id, put it in quotes"))
            }
            Ok(number) => Ok(number),
        }
    }

    pub fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.nesting == MAX_NESTING {
            let start = self.start();
            return Err(too_deep(Span { start, end: start + 1 }));
        }
        self.nesting += 1;
        let value = read(self)?;
        self.nesting -= 1;
        Ok(value)
    }

    /// Reads what lies between a bracket that was just eaten and `close`.
    pub fn enclosed<T>(&mut self, close: &str, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.open_brackets += 1;
        let value = read(self)?;
        self.expect(close)?;
        self.open_brackets -= 1;
        Ok(value)
    }

    /// Like [`Scanner::enclosed`], for items between commas. A last comma is allowed.
    pub fn items<T>(&mut self, close: char, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        self.enclosed(&close.to_string(), |scanner| {
            let mut items = Vec::new();
            while scanner.peek() != Some(close) {
                items.push(item(scanner)?);
                if !scanner.eat(",") && scanner.peek() != Some(close) {
                    return Err(scanner.expected(&format!("`,` or `{close}`")));
                }
            }
            Ok(items)
        })
    }

    pub fn expected(&mut self, what: &str) -> Diagnostic {
        let next = self.peek();
        let (found, span) = match next {
            None => ("the text ends".to_owned(), self.last_end.saturating_sub(1)..self.last_end),
            Some(c) if ends_line(c) => ("the line ends".to_owned(), self.last_end.saturating_sub(1)..self.last_end),
            Some(c) => (format!("found `{c}`"), self.at..self.at + c.len_utf8()),
        };
        let fault = Diagnostic::error("syntax", format!("expected {what}, but {found}")).at(span);
        match next {
            Some('“' | '”' | '‘' | '’' | '„' | '«') => {
                fault.help("this is a curly quote; use a straight one: \"")
            }
            Some('\u{ff01}'..='\u{ff5e}') => fault.help("this is a full-width character; use its ASCII form"),
            _ => fault,
        }
    }
}

pub(crate) fn too_deep(span: Span) -> Diagnostic {
    Diagnostic::error("limit-exceeded", format!("this is nested more than {MAX_NESTING} deep"))
        .at(span)
        .help("flatten it")
}
