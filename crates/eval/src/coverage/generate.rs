//! A request that asks for one operation, and the intent that it should give.

use intentc_base::{Diagnostic, shorten};
use intentc_ir::{Context, Expr, ExprKind, Field, Intent, Operation, Step, Type, TypedValue, Vocabulary, is_label};
use intentc_parse::{split_name, spoken};
use serde_json::{Map, Value};

use super::sentence::{sentence, value_in_words};
use crate::samples;

/// How many operations may be chained to give an operand.
const LONGEST_CHAIN: usize = 3;

pub struct Generated {
    pub request: String,
    pub context: Context,
    pub intent: Intent,
}

/// `op` must be in `vocabulary`. The context is `standing`, with whatever else the operation takes from there.
pub fn generate(vocabulary: &Vocabulary, op: &str, standing: &Context) -> Result<Generated, Diagnostic> {
    let (steps, sentences) = (Vec::new(), Vec::new());
    let mut writer = Writer { vocabulary, context: standing.clone(), steps, sentences, chain: Vec::new(), drawn: 0 };
    let last = writer.step(op)?;
    writer.steps.push(last);
    let intent = Intent { inputs: Vec::new(), steps: writer.steps };
    Ok(Generated { request: writer.sentences.join(" Then: "), context: writer.context, intent })
}

struct Writer<'a> {
    vocabulary: &'a Vocabulary,
    context: Context,
    steps: Vec<Step>,
    /// One for each step but the lookups, which a request does not mention.
    sentences: Vec<String>,
    /// The operations whose operands are being written.
    chain: Vec<String>,
    /// How many samples were drawn. Each gets its own variant, so that operands in the wrong places show.
    drawn: usize,
}

/// An operand, and how a request says it.
type Operand = (Expr, String);

impl Writer<'_> {
    fn step(&mut self, op: &str) -> Result<Step, Diagnostic> {
        let operation = &self.vocabulary.operations()[op];
        let is_said = |name: &str| operation.says.as_ref().is_some_and(|says| says.contains(&format!("{{{name}}}")));
        self.chain.push(op.to_owned());
        let (mut args, mut said) = (Vec::new(), Vec::new());
        for (name, param) in operation.params.iter().filter(|(name, param)| !param.optional || is_said(name)) {
            let value = self.sample(&param.ty, name)?;
            let (expr, words) = self.operand(value, &param.ty)?;
            args.push((name.as_str(), expr));
            said.push((name.as_str(), words));
        }
        self.chain.pop();
        let step = Step::new(op, args);
        self.supply(operation, &step)?;
        let scope = Map::from_iter([("context".to_owned(), self.context.value())]);
        for (name, fixed) in &operation.supplied {
            if is_said(name) && !operation.params.contains_key(name) {
                let value = fixed.value.evaluate(&scope).unwrap_or_default();
                said.push((name.as_str(), value_in_words(&value, &fixed.ty, self.vocabulary)));
            }
        }
        self.sentences.push(sentence(op, operation, &said));
        Ok(step)
    }

    fn sample(&mut self, ty: &Type, name: &str) -> Result<Value, Diagnostic> {
        self.drawn += 1;
        samples::least(self.vocabulary, ty, name, self.drawn - 1).ok_or_else(|| {
            let message = format!("no value was found for `{name}`, which is {}", shorten(&ty.with_article(), 80));
            Diagnostic::error("no-sample", message)
                .help("check that some value meets all the type's rules; if one does, write this case in a suite")
        })
    }

    /// `value` with its domain types, and with a step's result in the place of each entity.
    fn operand(&mut self, value: Value, ty: &Type) -> Result<Operand, Diagnostic> {
        let vocabulary = self.vocabulary;
        let words = value_in_words(&value, ty, vocabulary);
        Ok(match (vocabulary.unalias(ty), value) {
            (ty @ Type::Named(name), value) => match self.entity(name, ty)? {
                Some(operand) => operand,
                None => {
                    let (inner, words) = self.operand(value, &vocabulary.types()[name].ty)?;
                    (ExprKind::Domain(name.clone(), inner.into()).into(), words)
                }
            },
            (Type::Union(_), value) => {
                let fitting = vocabulary.alternatives(ty).into_iter().find(|ty| vocabulary.conform(&value, ty).is_ok());
                self.operand(value, fitting.unwrap_or(&Type::Any))?
            }
            (Type::List(ty, _), Value::Array(items)) if !items.is_empty() => {
                let items = items.into_iter().map(|item| self.operand(item, ty));
                let (items, words): (Vec<_>, Vec<_>) = items.collect::<Result<_, _>>()?;
                (ExprKind::List(items).into(), words.join(" and "))
            }
            (Type::Record { fields, rest }, Value::Object(members)) if !members.is_empty() => {
                let (mut written, mut words) = (Vec::new(), Vec::new());
                for (key, value) in members {
                    let ty = fields.get(&key).map(|field| &field.ty).or(rest.as_deref()).unwrap_or(&Type::Any);
                    let (expr, said) = self.operand(value, ty)?;
                    words.push(format!("{} {said}", spoken(&key)));
                    written.push((key, expr));
                }
                (ExprKind::Record(written).into(), format!("({})", words.join(", ")))
            }
            (_, value) => (value.into(), words),
        })
    }

    /// The result of a lookup, or else of an operation that gives such a record. None if it is to be written out.
    fn entity(&mut self, name: &str, ty: &Type) -> Result<Option<Operand>, Diagnostic> {
        let vocabulary = self.vocabulary;
        let is_free = |op: &str| !self.chain.iter().any(|open| open == op);
        if let Some(resolver) = vocabulary.resolver_of(ty).filter(|resolver| is_free(resolver.operation)) {
            let id = self.sample(resolver.id, resolver.param)?;
            self.chain.push(resolver.operation.to_owned());
            let (id, words) = self.operand(id, resolver.id)?;
            self.chain.pop();
            let lookup = Step::new(resolver.operation, [(resolver.param, id)]);
            self.supply(&vocabulary.operations()[resolver.operation], &lookup)?;
            return Ok(Some((self.push(lookup, name), format!("{} {words}", spoken(name)))));
        }
        let produces = |(op, operation): &(&String, &Operation)| {
            let needs_one = |param: &Field| !param.optional && vocabulary.unalias(&param.ty) == ty;
            vocabulary.unalias(&operation.returns) == ty && is_free(op) && !operation.params.values().any(needs_one)
        };
        let is_record = matches!(vocabulary.underlying(ty), Type::Record { .. });
        let producer = vocabulary.operations().iter().filter(produces).min_by_key(|(_, found)| found.effect.writes());
        let Some((op, _)) = producer.filter(|_| is_record && self.chain.len() < LONGEST_CHAIN) else { return Ok(None) };
        let step = self.step(op)?;
        Ok(Some((self.push(step, name), format!("that {}", spoken(name)))))
    }

    fn push(&mut self, step: Step, type_name: &str) -> Expr {
        let stem = split_name(type_name).join("_");
        let labels = (1..).map(|number| if number == 1 { stem.clone() } else { format!("{stem}_{number}") });
        let is_free = |label: &String| is_label(label) && self.steps.iter().all(|step| step.label() != Some(label));
        let label = labels.take(self.steps.len() + 2).find(is_free);
        let label = label.unwrap_or_else(|| format!("result_{}", self.steps.len()));
        self.steps.push(step.labelled(&label));
        Expr::name(&label)
    }

    /// Adds to the context what the vocabulary takes from there for `step`.
    fn supply(&mut self, operation: &Operation, step: &Step) -> Result<(), Diagnostic> {
        let is_given = |name: &String| step.args.iter().any(|arg| arg.name.text == *name);
        for (name, supplied) in operation.supplied.iter().filter(|(name, _)| !is_given(name)) {
            let mut paths = Vec::new();
            supplied.value.walk(&mut |part| paths.extend(context_path(part)));
            // Inside a larger expression, such as `text(context.team, "/site")`, it is taken to be a string.
            let ty = if supplied.value.is_reference() { supplied.ty.clone() } else { Type::string() };
            let is_whole = |path: &&Vec<&str>| !paths.iter().any(|other| other != *path && other.starts_with(path));
            for path in paths.iter().filter(is_whole) {
                let Some((key, inner)) = path.split_first() else { continue };
                let value = self.sample(&ty, name)?;
                let mut typed =
                    self.context.values.get(*key).cloned().unwrap_or(TypedValue::new(Type::Null, Value::Null));
                place(&mut typed.ty, &mut typed.value, inner, (&ty, value));
                self.context.values.insert((*key).to_owned(), typed);
            }
        }
        Ok(())
    }
}

/// The fields of `context.user.id`.
fn context_path(expr: &Expr) -> Option<Vec<&str>> {
    match &expr.kind {
        ExprKind::Name(name) => (name == "context").then(Vec::new),
        ExprKind::Field(base, field) => Some([context_path(base)?, vec![field]].concat()),
        _ => None,
    }
}

/// Puts `new` at `path`, unless something is there. The type null marks a free place.
fn place(ty: &mut Type, value: &mut Value, path: &[&str], new: (&Type, Value)) {
    if *ty == Type::Null && path.is_empty() {
        (*ty, *value) = (new.0.clone(), new.1);
        return;
    }
    if *ty == Type::Null {
        (*ty, *value) = (Type::Record { fields: Default::default(), rest: None }, Map::new().into());
    }
    if let (Type::Record { fields, rest: None }, Value::Object(members), [key, inner @ ..]) = (ty, value, path) {
        let field = fields.entry((*key).to_owned()).or_insert_with(|| Field::new(Type::Null));
        place(&mut field.ty, members.entry(*key).or_insert(Value::Null), inner, new);
    }
}
