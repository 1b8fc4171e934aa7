//! One value of one type. The type says what may come next, and the model chooses among that.

use intentc_ir::{Expr, ExprKind, TextRules, Type};
use serde_json::Value;

use super::{Basis, Decoder, Noted};
use crate::grounding::{Candidate, is_named_as_id};
use crate::{Choice, ParseError};

const DEEPEST: usize = 8;
/// References are not tried where the model is less likely than this to begin one.
const LEAST_REFERENCE: f64 = 0.1;

/// Where a value goes.
#[derive(Clone)]
pub(super) struct Place {
    /// Such as `issue_refund.reason`.
    pub about: String,
    /// The name of the nearest parameter or field.
    pub name: String,
    /// What is written here must be copied.
    pub is_id: bool,
    pub depth: usize,
}

impl Place {
    pub fn field(&self, name: &str) -> Place {
        let about = format!("{}.{name}", self.about);
        Place { about, name: name.to_owned(), is_id: is_named_as_id(name), depth: self.depth + 1 }
    }

    pub fn item(&self, index: usize) -> Place {
        Place { about: format!("{}[{index}]", self.about), depth: self.depth + 1, ..self.clone() }
    }
}

/// One way to write a value of a type.
pub(super) struct Form {
    kind: Kind,
    /// What turns the written value into the wanted one, outermost first.
    wraps: Vec<Wrap>,
    is_id: bool,
}

enum Kind {
    Closed(Candidate, Basis),
    /// A string, a number, a list or a record.
    Open(Type),
}

#[derive(Clone)]
enum Wrap {
    Domain(String),
    /// The read that gives this entity for the id.
    Lookup(Type),
}

impl Form {
    /// How its text can begin. A number is spelt with what follows it, so that 1 is told from 12.
    pub fn openings(&self) -> Vec<String> {
        match &self.kind {
            Kind::Closed(Candidate { spelling, .. }, _) if spelling.ends_with(|c: char| c.is_ascii_digit()) => {
                [",", "]", "}"].map(|end| format!("{spelling}{end}")).into()
            }
            Kind::Closed(candidate, _) => vec![candidate.spelling.clone()],
            Kind::Open(Type::String(_)) => vec!["\"".to_owned()],
            Kind::Open(Type::List(..)) => vec!["[".to_owned()],
            Kind::Open(Type::Record { .. }) => vec!["{".to_owned()],
            Kind::Open(_) => "0123456789-".chars().map(String::from).collect(),
        }
    }

    pub fn is_result(&self) -> bool {
        matches!(&self.kind, Kind::Closed(candidate, _) if candidate.expr.free_names().iter().any(|name| *name != "context"))
    }

    fn is_closed(&self) -> bool {
        matches!(self.kind, Kind::Closed(..))
    }

    /// The kind of JSON value: `"`, `[`, `{`, `0` for a number, or a letter.
    fn mark(&self) -> char {
        let first = self.openings()[0].chars().next().unwrap_or_default();
        if first == '-' || first.is_ascii_digit() { '0' } else { first }
    }
}

impl Decoder<'_, '_> {
    pub(super) fn forms(&self, ty: &Type, place: &Place) -> Vec<Form> {
        let mut forms = Vec::new();
        self.add_forms(ty, Vec::new(), place.is_id, &mut forms);
        for list in self.steps.lists().iter().filter(|_| place.depth == 0) {
            let size = self.vocabulary.assignable(&Type::integer(), ty).then(|| list.size());
            let ones = list.selections(ty, |key| self.ground.asked(key), self.vocabulary);
            let parts = size.into_iter().chain(list.each(ty, self.vocabulary)).chain(ones);
            forms.extend(parts.map(|part| Form {
                kind: Kind::Closed(part, Basis::Copied),
                wraps: Vec::new(),
                is_id: false,
            }));
        }
        // Of two with one spelling the first stands, which prefers a reference to a copy of its value.
        let mut seen = std::collections::HashSet::new();
        forms.retain(|form| !form.is_closed() || seen.insert(form.openings()));
        forms
    }

    fn add_forms(&self, ty: &Type, mut wraps: Vec<Wrap>, is_id: bool, forms: &mut Vec<Form>) {
        let vocabulary = self.vocabulary;
        let ty = vocabulary.unalias(ty);
        let declared = if let Type::Named(name) = ty { vocabulary.types()[name].identifier } else { None };
        let is_id = declared.unwrap_or(is_id || vocabulary.is_identifier(ty));
        let resolver = vocabulary.resolver_of(ty).filter(|_| wraps.len() < DEEPEST);
        let closed = |candidates: Vec<Candidate>, basis: Basis| {
            let wraps = wraps.clone();
            let form =
                move |candidate| Form { kind: Kind::Closed(candidate, basis.clone()), wraps: wraps.clone(), is_id };
            candidates.into_iter().map(form)
        };
        if !matches!(wraps.last(), Some(Wrap::Domain(_))) && !matches!(ty, Type::Union(_) | Type::Null) {
            // An entity in the context may be stale, so it is read again by its id where it holds one.
            let is_reread = resolver.is_some_and(|resolver| vocabulary.key_field(resolver).is_some());
            let is_nominal = is_id || matches!(ty, Type::Named(_));
            let known = if is_nominal && !is_reread { self.ground.known(ty) } else { Vec::new() };
            forms.extend(closed(known, Basis::Copied));
            forms.extend(closed(self.steps.results(ty), Basis::Copied));
            forms.extend(closed(self.steps.plain_results(ty), Basis::Copied));
        }
        let literals = |values: &[Value]| values.iter().map(Candidate::literal).collect();
        match ty {
            Type::Named(name) => {
                wraps.push(resolver.map_or_else(|| Wrap::Domain(name.clone()), |_| Wrap::Lookup(ty.clone())));
                let inner = resolver.map_or(&vocabulary.types()[name].ty, |resolver| resolver.id);
                self.add_forms(inner, wraps, is_id || resolver.is_some(), forms);
            }
            Type::Union(alternatives) => {
                alternatives.iter().for_each(|ty| self.add_forms(ty, wraps.clone(), is_id, forms));
            }
            Type::Null => forms.extend(closed(literals(&[Value::Null]), Basis::Plain)),
            Type::Boolean => {
                let values = vec![true.into(), false.into()];
                forms.extend(closed(literals(&values), Basis::Set(values)));
            }
            Type::Enum(values) => {
                let basis = if values.len() > 1 { Basis::Set(values.clone()) } else { Basis::Plain };
                forms.extend(closed(literals(values), basis));
            }
            Type::String(_) | Type::Integer(_) | Type::Float(_) | Type::Any if is_id => {
                forms.extend(closed(self.ground.words(ty), Basis::Copied));
            }
            Type::Any => {
                let open = [Type::string(), Type::float(), Type::list(Type::Any), Type::map(Type::Any)];
                forms.extend(closed(literals(&[Value::Null, true.into(), false.into()]), Basis::Plain));
                forms.extend(open.map(|ty| Form { kind: Kind::Open(ty), wraps: wraps.clone(), is_id }));
            }
            _ => forms.push(Form { kind: Kind::Open(ty.clone()), wraps, is_id }),
        }
    }

    /// None if the model has no value of `ty` to give. The text is then left unfinished.
    pub(super) fn value(&mut self, ty: &Type, place: &Place) -> Result<Option<Expr>, ParseError> {
        let mut forms = self.forms(ty, place);
        if forms.is_empty() || place.depth > DEEPEST || self.fuel == 0 {
            return Ok(None);
        }
        self.fuel -= 1;
        if forms.iter().any(|form| !form.is_closed()) && forms.iter().any(|form| form.mark() != forms[0].mark()) {
            // First the kind of value. A reference, which is written as a string, stays in the running for any kind.
            let kinds = forms.iter().flat_map(|form| match form.mark() {
                '0' => "0123456789-".chars().map(|c| (c.to_string(), '0')).collect(),
                mark @ ('"' | '[' | '{') => vec![(mark.to_string(), mark)],
                mark => vec![(form.openings().remove(0), mark)],
            });
            let (texts, marks): (Vec<String>, Vec<char>) = kinds.collect::<indexmap::IndexSet<_>>().into_iter().unzip();
            let mark = marks[self.answer.pick(&texts)?.index];
            forms.retain(|form| form.mark() == mark);
        }
        let (closed, open): (Vec<Form>, Vec<Form>) = forms.into_iter().partition(Form::is_closed);
        let mut attempts: Vec<&[Form]> = open.chunks(1).collect();
        if !closed.is_empty() && (open.is_empty() || !closed.iter().all(Form::is_result) || self.may_refer()?) {
            attempts.insert(0, &closed);
        }
        self.best_of(&attempts, place)
    }

    /// Whether the model shows any wish to write a reference here.
    fn may_refer(&mut self) -> Result<bool, ParseError> {
        let span = self.answer.write("\"$");
        let probability = self.answer.probability(span.clone())?;
        self.answer.text.truncate(span.start);
        Ok(probability >= LEAST_REFERENCE)
    }

    /// Alternatives that begin alike, such as two records, are tried in turn until the model agrees with every token.
    fn best_of(&mut self, attempts: &[&[Form]], place: &Place) -> Result<Option<Expr>, ParseError> {
        if let [only] = attempts {
            return self.attempt(only, place);
        }
        let (start, noted) = (self.answer.text.len(), self.noted.len());
        let mut best: Option<(f64, Expr, String, Vec<Noted>)> = None;
        for forms in attempts {
            let expr = self.attempt(forms, place)?;
            let chances = self.answer.token_probabilities(start..self.answer.text.len())?;
            let weakest = chances.into_iter().fold(1.0, f64::min);
            let (text, notes) = (self.answer.text.split_off(start), self.noted.split_off(noted));
            if let Some(expr) = expr.filter(|_| best.as_ref().is_none_or(|best| weakest > best.0)) {
                best = Some((weakest, expr, text, notes));
                if weakest > 0.5 {
                    break;
                }
            }
        }
        Ok(best.map(|(_, expr, text, notes)| {
            self.answer.write(&text);
            self.noted.extend(notes);
            expr
        }))
    }

    /// `forms` are all closed, or one open one.
    fn attempt(&mut self, forms: &[Form], place: &Place) -> Result<Option<Expr>, ParseError> {
        let (form, expr) = match &forms[0].kind {
            Kind::Closed(..) => self.closed(forms, place)?,
            Kind::Open(ty) => (&forms[0], self.open(ty, &Place { is_id: forms[0].is_id, ..place.clone() })?),
        };
        let wrap = |expr, wrap: &Wrap| match wrap {
            Wrap::Domain(name) => ExprKind::Domain(name.clone(), Box::new(expr)).into(),
            Wrap::Lookup(entity) => self.steps.entity(entity, expr),
        };
        Ok(expr.map(|expr| form.wraps.iter().rev().fold(expr, wrap)))
    }

    fn closed<'f>(&mut self, forms: &'f [Form], place: &Place) -> Result<(&'f Form, Option<Expr>), ParseError> {
        let spelt = forms.iter().flat_map(|form| form.openings().into_iter().map(move |text| (text, form)));
        let (texts, owners): (Vec<String>, Vec<&Form>) = spelt.unzip();
        let pick = self.answer.pick(&texts)?;
        let form = owners[pick.index];
        let Kind::Closed(candidate, basis) = &form.kind else { return Ok((form, None)) };
        let mut span = self.answer.write(&candidate.spelling);
        span.end += texts[pick.index].len() - candidate.spelling.len();
        let other = pick.runner_up.and_then(|(index, probability)| match &owners[index].kind {
            Kind::Closed(other, _) if other.spelling != candidate.spelling => {
                Some((unquoted(&other.spelling), probability))
            }
            _ => None,
        });
        let choice = Choice {
            about: place.about.clone(),
            chosen: unquoted(&candidate.spelling),
            probability: 1.0,
            runner_up: other,
        };
        self.noted.push(Noted { choice, name: place.name.clone(), basis: basis.clone(), span: Some(span) });
        Ok((form, Some(candidate.expr.clone())))
    }

    fn open(&mut self, ty: &Type, place: &Place) -> Result<Option<Expr>, ParseError> {
        let after = match ty {
            _ if place.depth == 0 => &self.after_operand,
            Type::String(_) if place.about.ends_with(']') => ", \"",
            _ if place.about.ends_with(']') => ", ",
            _ => ", \"",
        };
        let (written, basis) = match ty {
            Type::List(item, rules) => return self.list(item, rules, place),
            Type::Record { fields, rest } => return self.record(fields, rest.as_deref(), place),
            Type::String(rules) => (self.answer.string(rules, self.request, after)?, text_basis(rules)),
            _ => (self.answer.number(matches!(ty, Type::Integer(_)), self.request, after)?, Basis::Exact),
        };
        let Some(written) = written else { return Ok(None) };
        let value = serde_json::from_str::<Value>(&written.text).ok();
        let Some(value) = value.filter(|value| self.vocabulary.conform(value, ty).is_ok()) else { return Ok(None) };
        let (about, chosen) = (place.about.clone(), unquoted(&written.text));
        let choice = Choice { about, chosen, probability: written.probability, runner_up: None };
        let text = value
            .as_str()
            .filter(|text| basis == Basis::Prose && text.contains('$'))
            .and_then(|text| self.with_references(text));
        self.noted.push(Noted { choice, name: place.name.clone(), basis, span: None });
        Ok(Some(text.unwrap_or_else(|| value.into())))
    }
}

fn text_basis(rules: &TextRules) -> Basis {
    if rules.pattern.is_some() || rules.format.is_some() { Basis::Exact } else { Basis::Prose }
}

fn unquoted(json: &str) -> String {
    serde_json::from_str(json).unwrap_or_else(|_| json.to_owned())
}
