//! JSON Schema, in all its dialects, to types.
//!
//! What is converted is always a [`Conjunction`], the schemas that one value must meet together, so `allOf`, the
//! siblings of `$ref` and the siblings of `anyOf` are all one case.

mod compound;
mod conjunction;
mod keywords;
mod reference;
mod scalar;

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;
use intentc_base::{Diagnostic, Diagnostics};
use intentc_ir::{Pattern, Type, TypeDef};
use serde_json::Value;

use crate::document::nodes;
use conjunction::{Conjunction, Part};
use keywords::Kind;
use reference::Root;

/// What is nested deeper becomes an alias, which keeps the stack short and the stored form readable.
const DEEPEST_INLINE: usize = 16;
/// Of `$ref`, `allOf` and `anyOf` that lead straight to each other.
const LONGEST_CHAIN: usize = 64;
/// Unions that apply together multiply. Past this many combinations, some are left to the tool.
const MOST_COMBINATIONS: usize = 256;
/// The work that is allowed grows only with the input, whatever its references and unions would expand to.
const BASE_STEPS: usize = 200_000;
const STEPS_A_NODE: usize = 50;

type Converted<T> = Result<T, Diagnostic>;

/// Converts the schemas of one document. What a `$ref` names becomes an alias, once.
pub(crate) struct Schemas<'a> {
    root: Root<'a>,
    prefix: String,
    types: IndexMap<String, TypeDef>,
    names: IndexMap<AliasKey, String>,
    /// The last number that was put after each name to make it unique.
    numbers: HashMap<String, usize>,
    patterns: HashMap<String, Pattern>,
    warnings: Diagnostics,
    warned: HashSet<String>,
    conversions: usize,
    steps_left: usize,
}

/// Which way a value travels, for `readOnly` and `writeOnly`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Direction {
    Sent,
    Received,
}

#[derive(PartialEq, Eq, Hash)]
struct AliasKey {
    addresses: Vec<*const Value>,
    direction: Direction,
    /// A caller's own schema may be freed after its conversion, and its address used again.
    conversion: Option<usize>,
}

impl<'a> Schemas<'a> {
    /// `$ref`s are resolved against `root`, and the names of aliases begin with `prefix`.
    pub fn new(root: &'a Value, prefix: &str) -> Schemas<'a> {
        Schemas {
            root: Root::new(root, "#"),
            prefix: prefix.to_owned(),
            types: IndexMap::new(),
            names: IndexMap::new(),
            numbers: HashMap::new(),
            patterns: HashMap::new(),
            warnings: Diagnostics::default(),
            warned: HashSet::new(),
            conversions: 0,
            steps_left: BASE_STEPS + STEPS_A_NODE * nodes(root),
        }
    }

    /// Converts a schema that is the root of its own `$ref`s, as each one in a tool list is.
    pub fn convert_root(
        &mut self,
        root: &'a Value,
        place: &str,
        prefix: &str,
        direction: Direction,
    ) -> Converted<Type> {
        (self.root, self.prefix) = (Root::new(root, place), prefix.to_owned());
        self.convert(root, place, direction)
    }

    /// `schema` is at the JSON pointer `place`, which faults name. The result is never itself an alias, nor is any of
    /// its alternatives, so that the fields of a record can become parameters.
    pub fn convert(&mut self, schema: &Value, place: &str, direction: Direction) -> Converted<Type> {
        self.conversions += 1;
        self.steps_left += STEPS_A_NODE * (nodes(schema) + 20);
        let place = if place.is_empty() || place.starts_with('/') { format!("#{place}") } else { place.to_owned() };
        let known = self.types.len();
        let part = Part { schema, place: place.into(), in_root: false };
        let converted = Conversion { schemas: self, direction, undefined: Vec::new() }.run(part);
        if converted.is_err() {
            self.types.truncate(known);
            self.names.truncate(known);
        }
        converted
    }

    /// The warnings so far, for a caller that says whose they are.
    pub fn take_warnings(&mut self) -> Diagnostics {
        std::mem::take(&mut self.warnings)
    }

    /// The aliases, and warnings about what is left to the tool to check.
    pub fn finish(self) -> (IndexMap<String, TypeDef>, Diagnostics) {
        (self.types, self.warnings)
    }

    fn unused_name(&mut self, hint: &str, direction: Direction) -> String {
        let ending = if direction == Direction::Sent { "input" } else { "" };
        let mut stem = String::new();
        for word in [&self.prefix, hint, ending].join(" ").split(|c: char| !c.is_ascii_alphanumeric()) {
            let (first, rest) = word.split_at(word.len().min(1));
            stem.extend([&first.to_ascii_uppercase(), rest]);
        }
        if !stem.starts_with(|c: char| c.is_ascii_uppercase()) {
            stem.insert_str(0, "Type");
        }
        let number = self.numbers.entry(stem.clone()).or_insert(1);
        let mut name = stem.clone();
        while self.types.contains_key(&name) {
            *number += 1;
            name = format!("{stem}{number}");
        }
        name
    }
}

#[derive(Clone, Copy)]
enum Position {
    /// The whole of a result or of an alias, or an alternative of it. No name may stand here.
    Head { chain: usize },
    /// Inside a list or a record.
    Inner { depth: usize },
}

impl Position {
    fn inside(self) -> Position {
        match self {
            Position::Head { .. } => Position::Inner { depth: 1 },
            Position::Inner { depth } => Position::Inner { depth: depth + 1 },
        }
    }

    fn alternative(self) -> Position {
        match self {
            Position::Head { chain } => Position::Head { chain: chain + 1 },
            Position::Inner { .. } => self.inside(),
        }
    }
}

/// One call of [`Schemas::convert`]. Its methods give `None` for a schema that no value meets.
struct Conversion<'c, 'a, 's> {
    schemas: &'c mut Schemas<'a>,
    direction: Direction,
    /// Aliases are named at once and defined later, so that a long chain of them takes no stack.
    undefined: Vec<(String, Conjunction<'s>)>,
}

impl<'a: 's, 's> Conversion<'_, 'a, 's> {
    fn run(&mut self, part: Part<'s>) -> Converted<Type> {
        let head = Position::Head { chain: 0 };
        let impossible = |place: &str| bad_schema(place, "no value can meet this schema");
        let all = self.conjunction(std::slice::from_ref(&part))?;
        let ty = self.ty(all, head)?.ok_or_else(|| impossible(&part.place))?;
        while let Some((name, all)) = self.undefined.pop() {
            let place = all.place.clone();
            self.schemas.types[&name].ty = self.ty(all, head)?.ok_or_else(|| impossible(&place))?;
        }
        Ok(ty)
    }

    fn ty(&mut self, mut all: Conjunction<'s>, position: Position) -> Converted<Option<Type>> {
        self.spend(1 + all.size(), &all.place)?;
        let nullable = std::mem::take(&mut all.nullable);
        let kinds = Kind::declared(&all.plain)?;
        let ty = match position {
            _ if all.impossible || kinds.as_ref().is_some_and(Vec::is_empty) => None,
            Position::Head { chain } if chain > LONGEST_CHAIN => return Err(too_deep(&all.place)),
            Position::Inner { depth } if all.is_constrained() && (all.name.is_some() || depth > DEEPEST_INLINE) => {
                Some(self.alias(all))
            }
            _ => match all.choices.pop() {
                Some(choice) => self.choose(all, &choice, position)?,
                None => self.plain(&all.plain, kinds, position)?,
            },
        };
        Ok(either(ty.into_iter().chain(nullable.then_some(Type::Null))))
    }

    fn alias(&mut self, all: Conjunction<'s>) -> Type {
        let parts = || all.plain.iter().chain(&all.choices);
        let key = AliasKey {
            addresses: parts().map(Part::address).collect(),
            direction: self.direction,
            conversion: parts().any(|part| !part.in_root).then_some(self.schemas.conversions),
        };
        if let Some(name) = self.schemas.names.get(&key) {
            return Type::Named(name.clone());
        }
        let name = self.schemas.unused_name(all.name.as_deref().unwrap_or("part"), self.direction);
        self.schemas.names.insert(key, name.clone());
        self.schemas.types.insert(name.clone(), TypeDef { alias: true, ..TypeDef::default() });
        self.undefined.push((name.clone(), all));
        Type::Named(name)
    }

    /// The union of each alternative of `choice` taken together with `rest`.
    fn choose(&mut self, rest: Conjunction<'s>, choice: &Part<'s>, position: Position) -> Converted<Option<Type>> {
        let width = |choice: &Part| choice.schema.as_array().map_or(1, Vec::len);
        let combinations = rest.choices.iter().map(width).fold(width(choice), usize::saturating_mul);
        if !rest.choices.is_empty() && combinations > MOST_COMBINATIONS {
            self.leave(&choice.place, "too many unions apply here at once");
            return self.ty(rest, position.alternative());
        }
        let mut branches = Vec::new();
        for alternative in choice.items() {
            self.spend(1 + rest.size(), &alternative.place)?;
            let mut branch = Conjunction { name: None, circled: false, ..rest.clone() };
            self.add(&mut branch, &alternative, &mut Vec::new())?;
            // A subtype that extends a base which lists its subtypes has made the choice already.
            if branch.circled && branch.plain.len() == rest.plain.len() && branch.choices.len() == rest.choices.len() {
                return match self.ty(rest, position.alternative())? {
                    Some(Type::Any) => Err(circular(&alternative.place)),
                    ty => Ok(ty),
                };
            }
            branches.push(branch);
        }
        let mut types = Vec::new();
        for branch in branches {
            types.extend(self.ty(branch, position.alternative())?);
        }
        Ok(either(types))
    }

    /// The type of schemas with no references or unions left in them.
    fn plain(&mut self, parts: &[Part<'s>], kinds: Option<Vec<Kind>>, position: Position) -> Converted<Option<Type>> {
        for part in parts {
            for keyword in keywords::UNHELD.into_iter().filter(|keyword| part.has(keyword)) {
                self.leave(&format!("{}/{keyword}", part.place), &format!("a type cannot hold `{keyword}`"));
            }
        }
        if let Some(values) = self.values(parts)? {
            return self.closed_set(values, parts, kinds.as_deref());
        }
        let kinds = kinds.unwrap_or_else(|| Kind::inferred(parts));
        if kinds.is_empty() {
            return Ok(Some(Type::Any));
        }
        let mut types = Vec::new();
        for kind in kinds {
            types.extend(match kind {
                Kind::Array => Some(self.list(parts, position)?),
                Kind::Object => self.record(parts, position)?,
                scalar => Some(self.scalar(scalar, parts)?),
            });
        }
        Ok(either(types))
    }

    fn spend(&mut self, steps: usize, place: &str) -> Converted<()> {
        let too_large = || bad_schema(place, "the unions and references here expand to a type that is too large");
        self.schemas.steps_left = self.schemas.steps_left.checked_sub(steps).ok_or_else(too_large)?;
        Ok(())
    }

    /// Warns of a rule that only the tool will check. Results are not held to such rules, so they need no warning.
    fn leave(&mut self, place: &str, cause: &str) {
        if self.direction == Direction::Sent && self.schemas.warned.insert(place.to_owned()) {
            let message = format!("at `{place}`: {cause}, so this is left to the tool to check");
            self.schemas.warnings.push(Diagnostic::warning("unchecked-schema", message));
        }
    }
}

/// A union that may have no alternatives, and that `any` swallows.
pub(crate) fn either(types: impl IntoIterator<Item = Type>) -> Option<Type> {
    let mut types: Vec<Type> = types.into_iter().collect();
    match types.len() {
        0 | 1 => types.pop(),
        _ if types.contains(&Type::Any) => Some(Type::Any),
        _ => Some(Type::union(types)),
    }
}

fn bad_schema(place: &str, cause: &str) -> Diagnostic {
    Diagnostic::error("bad-schema", format!("at `{place}`: {cause}"))
}

fn circular(place: &str) -> Diagnostic {
    bad_schema(place, "the schema is defined as itself").help("a schema may hold itself only in an array or an object")
}

fn too_deep(place: &str) -> Diagnostic {
    bad_schema(place, &format!("more than {LONGEST_CHAIN} references or unions lead straight to each other"))
}
