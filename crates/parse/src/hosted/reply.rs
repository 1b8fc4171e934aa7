//! The form of a reply, and what is wrong with one. Its schema has no union, option, bound or recursion, whatever the
//! vocabulary, so that every provider can enforce it.

use intentc_base::{Diagnostic, Source, from_json};
use intentc_ir::{
    Argument, Context, Expr, FanOut, Intent, Limits, Name, Role, Step, Turn, Type, Vocabulary, is_label, validate,
};
use serde::Deserialize;
use serde_json::{Value, json};

use super::grounding::Sources;
use crate::Options;

/// The value of an operand that the request does not give.
const UNKNOWN: &str = "?";

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Strictness {
    /// `op` is one of the operations' names.
    Named,
    Shaped,
    /// Only the prompt says what is wanted.
    Unenforced,
}

impl Strictness {
    /// Strict schemas limit the length of an enum's text, and refuse values that need escapes.
    pub fn most_for(names: &[&str]) -> Strictness {
        let text = names.concat();
        let is_plain = !text.contains(|c: char| c.is_control() || c == '"' || c == '\\');
        if is_plain && text.len() <= 15_000 { Strictness::Named } else { Strictness::Shaped }
    }

    pub fn looser(self) -> Option<Strictness> {
        [Strictness::Shaped, Strictness::Unenforced].into_iter().find(|other| *other > self)
    }

    pub fn schema(self, names: &[&str]) -> Option<Value> {
        let text = json!({"type": "string"});
        let op = match self {
            Strictness::Named => json!({"type": "string", "enum": names}),
            Strictness::Shaped => text.clone(),
            Strictness::Unenforced => return None,
        };
        let list = |item: &Value| json!({"type": "array", "items": item});
        let object = |properties: Value| {
            let required: Vec<&String> =
                properties.as_object().into_iter().flat_map(|members| members.keys()).collect();
            json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false})
        };
        let args = list(&object(json!({"name": text, "value": text})));
        let step = object(
            json!({"quote": text, "label": text, "op": op, "args": args, "for": text, "if": text, "after": list(&text)}),
        );
        Some(object(json!({
            "steps": list(&step),
            "unserved": list(&text),
            "background": list(&text),
            "needs_results": {"type": "boolean"},
        })))
    }
}

/// An unknown key is refused, since it may be a misspelt guard.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Reply {
    pub steps: Vec<WrittenStep>,
    #[serde(default)]
    pub unserved: Vec<String>,
    #[serde(default)]
    pub background: Vec<String>,
    #[serde(default)]
    pub needs_results: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct WrittenStep {
    pub quote: String,
    label: String,
    op: String,
    args: Vec<WrittenOperand>,
    #[serde(rename = "for")]
    fan_out: String,
    #[serde(rename = "if")]
    guard: String,
    after: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenOperand {
    name: String,
    value: String,
}

/// An operand that only the user can give.
pub(super) struct Gap {
    pub step: usize,
    pub param: String,
    /// What the model is told, unless it pointed the gap out itself.
    complaint: Option<String>,
}

#[derive(Default)]
pub(super) struct Draft {
    pub reply: Reply,
    pub intent: Intent,
    pub gaps: Vec<Gap>,
    /// With any of these, the intent is of no use.
    pub faults: Vec<String>,
}

impl Draft {
    pub fn complaints(&self) -> Vec<String> {
        self.faults.iter().cloned().chain(self.gaps.iter().filter_map(|gap| gap.complaint.clone())).collect()
    }
}

pub(super) struct Reader<'a> {
    pub request: &'a str,
    /// With the request as its last turn.
    pub context: Context,
    pub vocabulary: &'a Vocabulary,
    pub options: &'a Options,
    sources: Sources<'a>,
}

impl<'a> Reader<'a> {
    pub fn new(request: &'a str, context: &'a Context, vocabulary: &'a Vocabulary, options: &'a Options) -> Reader<'a> {
        let sources = Sources::new(request, context, vocabulary);
        let mut context = context.clone();
        context.turns.push(Turn { role: Role::User, text: request.to_owned() });
        Reader { request, context, vocabulary, options, sources }
    }

    pub fn read(&self, text: &str) -> Draft {
        // With no schema to hold it, a model often fences its JSON.
        let fenced = text.trim().strip_prefix("```").and_then(|rest| rest.strip_suffix("```"));
        let json = fenced.map_or(text, |inner| inner.trim_start_matches("json"));
        let mut draft = match from_json::<Reply>(&Source::new("reply", json.to_owned()), "syntax") {
            Ok(reply) => Draft { reply, ..Draft::default() },
            Err(fault) => {
                let faults = vec![format!("the reply is not the JSON object that was asked for: {}", fault.message)];
                return Draft { faults, ..Draft::default() };
            }
        };
        let mut steps = Vec::new();
        for (index, written) in draft.reply.steps.iter().enumerate() {
            match self.step(written) {
                Ok(step) => steps.push(step),
                Err(fault) => draft.faults.push(format!("step {}: {fault}", index + 1)),
            }
        }
        if draft.faults.is_empty() && !steps.is_empty() {
            draft.intent = Intent { inputs: Vec::new(), steps }.annotated(self.vocabulary);
            self.ground(&mut draft);
            self.check(&mut draft);
        }
        draft
    }

    /// Each part is read alone, so that none can spill into another.
    fn step(&self, written: &WrittenStep) -> Result<Step, String> {
        let label = |name: &str| match is_label(name) {
            true => Ok(Name::from(name)),
            false => Err(format!("`{name}` cannot be a label; use letters, digits and `_`")),
        };
        let operand = |arg: &WrittenOperand| -> Result<Argument, String> {
            Ok(Argument { name: arg.name.as_str().into(), value: expression(&arg.name, &arg.value)? })
        };
        let given = written.args.iter().filter(|arg| arg.value.trim() != UNKNOWN);
        Ok(Step {
            label: filled(&written.label).map(label).transpose()?,
            op: self.operation_named(&written.op).into(),
            args: given.map(operand).collect::<Result<_, _>>()?,
            fan_out: filled(&written.fan_out).map(fan_out).transpose()?,
            guard: filled(&written.guard).map(|guard| expression("if", guard)).transpose()?,
            after: written.after.iter().map(|name| label(name)).collect::<Result<_, _>>()?,
        })
    }

    /// Anthropic's enforcement may change the case of an enum's value.
    fn operation_named(&self, written: &str) -> String {
        let alike: Vec<&String> =
            self.vocabulary.operations().keys().filter(|name| name.eq_ignore_ascii_case(written)).collect();
        if let [only] = alike[..] { only.clone() } else { written.to_owned() }
    }

    /// Takes out each operand with a made-up id, and notes every one that is lacking.
    fn ground(&self, draft: &mut Draft) {
        for (index, (step, written)) in draft.intent.steps.iter_mut().zip(&draft.reply.steps).enumerate() {
            let Some(operation) = self.vocabulary.operations().get(&step.op.text) else { continue };
            let number = index + 1;
            let made_up = |id: String| {
                format!(
                    "step {number}: the id `{id}` is not in the request or the context; refer to where it is, or write \"?\""
                )
            };
            let is_unknown =
                |name: &str| written.args.iter().any(|arg| arg.name == name && arg.value.trim() == UNKNOWN);
            for (name, param) in &operation.params {
                let complaint = match step.args.iter().position(|arg| arg.name.text == *name) {
                    Some(place) => {
                        let Some(id) = self.sources.invented(&step.args[place].value, name, &param.ty) else {
                            continue;
                        };
                        step.args.remove(place);
                        Some(made_up(id))
                    }
                    None if is_unknown(name) => None,
                    None if param.optional => continue,
                    None => Some(format!("step {number}: `{name}` is needed; give it, or write \"?\"")),
                };
                draft.gaps.push(Gap { step: index, param: name.clone(), complaint });
            }
            let strays =
                written.args.iter().filter(|arg| is_unknown(&arg.name) && !operation.params.contains_key(&arg.name));
            draft.faults.extend(strays.map(|arg| format!("step {number}: there is no parameter `{}`", arg.name)));

            let any = Type::Any;
            let in_guard = step.guard.iter().filter_map(|guard| self.sources.invented(guard, "", &any));
            draft.faults.extend(in_guard.map(made_up));
            // A list that is written out gives its items to the operands that are the item itself.
            if let Some(FanOut { item, list, .. }) = &step.fan_out {
                let takers = step.args.iter().filter(|arg| arg.value.free_names().contains(item.as_str()));
                let takers = takers.filter_map(|arg| operation.params.get_key_value(&arg.name.text));
                let as_operand =
                    takers.filter_map(|(name, param)| self.sources.invented(list, name, &Type::list(param.ty.clone())));
                draft.faults.extend(as_operand.chain(self.sources.invented(list, "", &any)).take(1).map(made_up));
            }
        }
    }

    fn check(&self, draft: &mut Draft) {
        // The text form is what is recorded, and its spans say which step a fault is in.
        let source = Source::new("plan", draft.intent.to_string());
        let checked = Intent::parse(&source)
            .and_then(|intent| validate(intent, self.vocabulary, &self.context, &[], &Limits::default()));
        for fault in checked.err().into_iter().flatten().filter(|fault| fault.code != "missing-operand") {
            let before = fault.span.and_then(|span| source.text().get(..span.start));
            let place = before.map(|before| format!("step {}: ", before.matches('\n').count() + 1));
            draft.faults.push(place.unwrap_or_default() + &told(&fault));
        }
        let operations =
            || draft.intent.steps.iter().filter_map(|step| self.vocabulary.operations().get(&step.op.text));
        if draft.reply.needs_results && operations().any(|operation| operation.effect.writes()) {
            draft.faults.push("with `needs_results`, every step must be a read".to_owned());
        }
        if operations().filter(|operation| !operation.resolves).count() > self.options.max_calls {
            draft.faults.push(format!("a plan may have at most {} steps", self.options.max_calls));
        }
    }
}

fn filled(text: &str) -> Option<&str> {
    Some(text.trim()).filter(|text| !text.is_empty())
}

fn told(fault: &Diagnostic) -> String {
    fault.help.as_ref().map_or_else(|| fault.message.clone(), |help| format!("{}; {help}", fault.message))
}

fn expression(place: &str, text: &str) -> Result<Expr, String> {
    Expr::parse(text).map_err(|fault| format!("`{place}` is not an expression (text needs quotes): {}", told(&fault)))
}

fn fan_out(text: &str) -> Result<FanOut, String> {
    let parts = text.strip_prefix("for ").unwrap_or(text).split_once(" in ").and_then(|(item, rest)| {
        let (list, max) = rest.rsplit_once(" max ")?;
        Some((item.trim(), list, max.trim().parse::<usize>().ok()?))
    });
    match parts {
        Some((item, list, max)) if is_label(item) => {
            Ok(FanOut { item: item.to_owned(), list: expression("for", list)?, max })
        }
        _ => Err("`for` must be \"\" or like \"item in LIST max 20\"".to_owned()),
    }
}
