//! Types in one line: `list<Order>`, `OrderId | null`, `"low" | "high"`.

use std::fmt::{self, Display, Formatter};

use intentc_base::{Diagnostic, shorten};

use super::Type;
use crate::scanner::{Parsed, Scanner};

pub(crate) const BUILT_IN: [&str; 11] =
    ["any", "null", "boolean", "integer", "float", "string", "list", "map", "option", "true", "false"];

pub(crate) fn notation_error<E: serde::de::Error>(fault: Diagnostic) -> E {
    match &fault.help {
        Some(help) => E::custom(format!("{}; {help}", fault.message)),
        None => E::custom(&fault.message),
    }
}

pub(crate) fn type_notation(scanner: &mut Scanner) -> Parsed<Type> {
    scanner.nested(|scanner| {
        let mut alternatives = vec![single(scanner)?];
        while scanner.eat("|") {
            alternatives.push(single(scanner)?);
        }
        Ok(Type::union(alternatives))
    })
}

fn single(scanner: &mut Scanner) -> Parsed<Type> {
    if scanner.at_number() {
        return Ok(Type::Enum(vec![scanner.number()?.into()]));
    }
    if matches!(scanner.peek(), Some('"' | '\'')) {
        return Ok(Type::Enum(vec![scanner.string()?.into()]));
    }
    let name = scanner.word("a type")?;
    let mut inner = || scanner.expect("<").and_then(|()| scanner.enclosed(">", type_notation));
    Ok(match name {
        "any" => Type::Any,
        "null" => Type::Null,
        "boolean" => Type::Boolean,
        "integer" => Type::integer(),
        "float" => Type::float(),
        "string" => Type::string(),
        "true" | "false" => Type::Enum(vec![(name == "true").into()]),
        "list" => Type::list(inner()?),
        "map" => Type::map(inner()?),
        "option" => Type::union([inner()?, Type::Null]),
        name => Type::Named(name.to_owned()),
    })
}

impl Type {
    pub fn parse(text: &str) -> Result<Type, Diagnostic> {
        Scanner::whole(text, type_notation)
    }

    /// The type as a noun in a sentence.
    pub fn with_article(&self) -> String {
        let name = shorten(&self.to_string(), 120).into_owned();
        match self {
            Type::Any => "of unknown type".to_owned(),
            Type::Null => name,
            Type::Enum(values) if values.len() == 1 => name,
            Type::Enum(_) | Type::Union(_) => format!("one of {name}"),
            Type::Record { fields, .. } if !fields.is_empty() => "a record".to_owned(),
            // Names that begin with U are mostly said with a "you": a UserId, a Url.
            _ if name.starts_with(['A', 'E', 'I', 'O', 'a', 'e', 'i', 'o']) => format!("an {name}"),
            _ => format!("a {name}"),
        }
    }
}

/// Bounds, patterns and a record's details have no notation, so this is lossy.
impl Display for Type {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        fn joined(items: impl IntoIterator<Item = impl Display>, between: &str) -> String {
            items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(between)
        }
        match self {
            Type::Any => f.write_str("any"),
            Type::Null => f.write_str("null"),
            Type::Boolean => f.write_str("boolean"),
            Type::Integer(_) => f.write_str("integer"),
            Type::Float(_) => f.write_str("float"),
            Type::String(_) => f.write_str("string"),
            Type::Enum(values) => f.write_str(&joined(values, " | ")),
            Type::List(item, _) => write!(f, "list<{item}>"),
            Type::Record { fields, rest: Some(value) } if fields.is_empty() => write!(f, "map<{value}>"),
            Type::Record { fields, .. } => {
                write!(f, "{{{}}}", joined(fields.iter().map(|(name, field)| format!("{name}: {}", field.ty)), ", "))
            }
            Type::Union(alternatives) => f.write_str(&joined(alternatives, " | ")),
            Type::Named(name) => f.write_str(name),
        }
    }
}
