//! Text with `{operand}` placeholders. It is parsed before any value is known, so no value is read as a placeholder.

use intentc_ir::{Arguments, Operation};
use serde_json::Value;

pub struct Template(Vec<Piece>);

enum Piece {
    Text(String),
    Operand(String),
}

impl Template {
    /// `{{word}}` is the text `{word}`. Braces around anything but a word, as in `{print $1}` or `{}`, are text.
    pub fn parse(text: &str, operation: &Operation) -> Result<Template, String> {
        let is_operand = |name: &str| operation.operand_type(name).is_some();
        let is_word = |name: &str| {
            is_operand(name)
                || name.starts_with(|c: char| c.is_alphabetic() || c == '_')
                    && name.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '-'))
        };
        let (mut pieces, mut rest) = (Vec::new(), text);
        while let Some(first) = rest.chars().next() {
            let enclosed =
                |open: &str, close: &str| rest.strip_prefix(open)?.split_once(close).filter(|(name, _)| is_word(name));
            let (piece, after) = match (enclosed("{{", "}}"), enclosed("{", "}")) {
                (Some((word, after)), _) => (Piece::Text(format!("{{{word}}}")), after),
                (_, Some((name, after))) if is_operand(name) => (Piece::Operand(name.to_owned()), after),
                (_, Some((name, _))) => {
                    return Err(format!("`{{{name}}}` names no parameter; write `{{{{{name}}}}}` for the text itself"));
                }
                _ => (Piece::Text(first.into()), &rest[first.len_utf8()..]),
            };
            pieces.push(piece);
            rest = after;
        }
        Ok(Template(pieces))
    }

    /// Its text, if it has no placeholder.
    pub fn literal(&self) -> Option<String> {
        self.fill(&Arguments::new())
    }

    /// Nothing if one of its operands is absent or null.
    pub fn fill(&self, args: &Arguments) -> Option<String> {
        let filled = self.0.iter().map(|piece| match piece {
            Piece::Text(text) => Some(text.clone()),
            Piece::Operand(name) => args.get(name).filter(|value| !value.is_null()).map(spelled),
        });
        filled.collect()
    }

    fn operands(&self) -> impl Iterator<Item = &String> {
        self.0.iter().filter_map(|piece| if let Piece::Operand(name) = piece { Some(name) } else { None })
    }

    fn words(&self, args: &Arguments) -> Result<Vec<String>, String> {
        match self.operands().find_map(|name| Some((name, args.get(name)?.as_array()?))) {
            Some((_, items)) if self.0.len() == 1 => Ok(items.iter().map(spelled).collect()),
            Some((name, _)) => Err(format!("`{name}` is a list, so `{{{name}}}` must be a whole argument")),
            None => Ok(self.fill(args).into_iter().collect()),
        }
    }
}

fn spelled(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

pub fn arguments(templates: &[Template], args: &Arguments) -> Result<Vec<String>, String> {
    let (mut arguments, mut options_ended) = (Vec::new(), false);
    for template in templates {
        for word in template.words(args)? {
            if let Some(Piece::Operand(name)) = template.0.first()
                && word.starts_with('-')
                && !options_ended
            {
                return Err(format!(
                    "`{name}` would begin an argument with `-`, and be taken for an option; if the program allows it, \
                     put \"--\" before it in `command`"
                ));
            }
            if word.contains('\0') {
                return Err("an argument cannot hold a NUL character".to_owned());
            }
            arguments.push(word);
        }
        options_ended |= template.literal().is_some_and(|text| text == "--");
    }
    Ok(arguments)
}
