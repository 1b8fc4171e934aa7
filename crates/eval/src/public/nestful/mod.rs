//! NESTFUL: requests whose answer is a chain of calls. Plans are compared, and no API is ever called.

mod score;
mod spec;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use intentc_base::{Hash, Source, from_json};
use intentc_engine::{Result, files};
use intentc_ir::{Context, ExprKind, Function, Intent, Limits, Step, Type, Vocabulary, validate};
use serde::Deserialize;
use serde_json::{Map, Value};

use super::reference::{Part, Piece, Reference, pieces, substituted};
use super::{BAD_SUITE, bad_suite, beginning, imported, json_files};
use crate::calls::expression;
use crate::{Case, Expected, Native, Suite, ToolCall};
use score::Sequence;
use spec::Api;

const NAME: &str = "nestful";

/// The last entry of an answer, which names the values to hand back and is no API.
const HAND_BACK: &str = "var_result";

/// How many APIs a case is offered, unless its answer needs more.
const OFFERED: usize = 5;

const INSTRUCTIONS: &str = "Answer the request with function calls. Write all the calls at once, in order, each in its \
own <tool_call> block; you will not see their results. The result of the first call is var1, that of the second is \
var2, and so on. To use an output parameter of an earlier call as an argument, write the string \"$var1.field$\", where \
field is one of that function's output_parameters.";

const NOTES: [&str; 2] = [
    "NESTFUL v1 is by Kinjal Basu and co-authors at IBM Research, and their annotators (arXiv 2409.03797, Apache-2.0).",
    "A case is right if its whole sequence of calls matches, with independent calls in any order and scalars compared \
     leniently. Each case is offered the APIs of its answer and others up to five, and no example is shown, so the \
     figures cannot be compared with published ones.",
];

#[derive(Deserialize)]
struct Sample {
    input: String,
    output: Vec<Labelled>,
}

#[derive(Deserialize)]
struct Labelled {
    name: String,
    arguments: Map<String, Value>,
    label: Option<String>,
}

/// `path` is a folder with pairs of `…-data.json` and `…-spec.json`, in it or one level down.
pub(super) fn read(path: &Path) -> Result<Option<Suite>> {
    let below = std::fs::read_dir(path).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut folders: Vec<PathBuf> = below.chain([path.to_owned()]).collect();
    folders.sort();
    let with_spec = |data: PathBuf| {
        let stem = data.file_name()?.to_str()?.strip_suffix("-data.json")?.to_owned();
        let start = beginning(&data);
        let spec = data.with_file_name(format!("{stem}-spec.json"));
        (start.contains("\"input\"") && start.contains("\"output\"")).then_some((stem, data, spec))
    };
    let parts: Vec<_> = folders.iter().flat_map(|folder| json_files(folder)).filter_map(with_spec).collect();
    if parts.is_empty() {
        return Ok(None);
    }
    let (mut cases, mut left_out, mut groups) = (Vec::new(), Vec::new(), Vec::new());
    for (stem, data, spec) in &parts {
        let group = stem.strip_prefix("non-executable-").unwrap_or(stem);
        if groups.contains(&group) {
            return Err(bad_suite(data.display(), format!("another file also has the cases of `{group}`")));
        }
        groups.push(group);
        let apis: Vec<Api> = from_json(&files::read(spec)?, BAD_SUITE)?;
        let samples: Vec<Sample> = from_json(&files::read(data)?, BAD_SUITE)?;
        for (index, sample) in samples.into_iter().enumerate() {
            let id = format!("{group}-{index}");
            match case(&id, group, sample, &apis, spec)? {
                Some(case) => cases.push(case),
                None => left_out.push(id),
            }
        }
    }
    let mut notes = NOTES.map(str::to_owned).to_vec();
    if !left_out.is_empty() {
        let (count, all) = (left_out.len(), left_out.len() + cases.len());
        let cause = "because the answer does not fit its own APIs";
        notes.push(format!("Left out, {cause}: {count} of {all} cases ({}).", left_out.join(", ")));
    }
    Ok(Some(Suite { name: NAME.to_owned(), cases, notes }))
}

/// None if the answer cannot be a valid intent.
fn case(id: &str, group: &str, sample: Sample, apis: &[Api], spec: &Path) -> Result<Option<Case>> {
    let Some(calls) = numbered(sample.output) else { return Ok(None) };
    let offered = offered(id, &calls, apis);
    let tools = Value::from_iter(offered.iter().map(|api| api.tool())).to_string();
    let vocabulary = imported(&Source::new(format!("{} (as tools)", spec.display()), tools), NAME)?;
    let intent = intent(&calls, &vocabulary);
    if validate(intent.clone(), &vocabulary, &Context::default(), &[], &Limits::default()).is_err() {
        return Ok(None);
    }
    let defaults = offered.iter().map(|api| (api.name.clone(), api.defaults())).collect();
    Ok(Some(Case {
        id: id.to_owned(),
        group: group.to_owned(),
        request: sample.input,
        context: Context::default(),
        vocabulary: Arc::new(vocabulary),
        expected: Expected::Intent(intent),
        rules: Some(Arc::new(Sequence { calls, defaults })),
        world: None,
        free_text: Default::default(),
        native: Some(Native {
            tools: offered.iter().map(|api| api.function()).collect(),
            instructions: INSTRUCTIONS.to_owned(),
        }),
    }))
}

/// The calls, with references that go by position. None if a label is repeated, or a reference names no earlier call.
fn numbered(answer: Vec<Labelled>) -> Option<Vec<ToolCall>> {
    let (mut calls, mut labels) = (Vec::new(), Vec::<Option<String>>::new());
    for Labelled { name, arguments, label } in answer.into_iter().filter(|call| call.name != HAND_BACK) {
        let place = |reference: &Reference| labels.iter().position(|known| *known == Some(self::label(reference.call)));
        let arguments = Value::from(arguments);
        let rest = substituted(&arguments, &|reference| place(reference).map(|_| Value::Null));
        if rest.to_string().contains("$var") || (label.is_some() && labels.contains(&label)) {
            return None;
        }
        let moved = |reference: &Reference| {
            Some(Reference { call: place(reference)?, path: reference.path.clone() }.to_string().into())
        };
        calls.push(ToolCall { name, arguments: substituted(&arguments, &moved).as_object()?.clone() });
        labels.push(label);
    }
    Some(calls)
}

fn label(call: usize) -> String {
    format!("var{}", call + 1)
}

/// The choice and the order are drawn apart, so that an API's place does not tell whether it is needed.
fn offered<'a>(id: &str, calls: &[ToolCall], apis: &'a [Api]) -> Vec<&'a Api> {
    let lot = |draw: &str, api: &Api| Hash::of(draw, 1, &(id, &api.name)).to_string();
    let (mut offered, mut others): (Vec<_>, Vec<_>) =
        apis.iter().partition(|api| calls.iter().any(|call| call.name == api.name));
    others.sort_by_cached_key(|api| lot("choice", api));
    others.truncate(OFFERED.saturating_sub(offered.len()));
    offered.extend(others);
    offered.sort_by_cached_key(|api| lot("order", api));
    offered
}

fn intent(calls: &[ToolCall], vocabulary: &Vocabulary) -> Intent {
    let type_of = |reference: &Reference| {
        let returns = vocabulary.operations().get(&calls.get(reference.call)?.name)?.returns.clone();
        reference.path.iter().try_fold(returns, |ty, part| match part {
            Part::Field(name) => vocabulary.field_type(&ty, name),
            Part::Index(_) => vocabulary.item_type(&ty),
        })
    };
    let step = |(index, call): (usize, &ToolCall)| {
        let operand = |(name, value): (&String, &Value)| {
            let wanted = vocabulary.operations().get(&call.name).and_then(|operation| operation.operand_type(name));
            // The answers pass numbers where text is declared.
            let needs_text = |reference: &Reference| {
                matches!(wanted, Some(Type::String(_)))
                    && matches!(type_of(reference), Some(Type::Integer(_) | Type::Float(_) | Type::Boolean))
            };
            let expr = match &pieces(value.as_str().unwrap_or_default())[..] {
                [Piece::Reference(reference)] if needs_text(reference) => {
                    ExprKind::Call(Function::Text, vec![expression(value)]).into()
                }
                _ => expression(value),
            };
            (name.clone(), expr)
        };
        Step::new(&call.name, call.arguments.iter().map(operand)).labelled(&label(index))
    };
    Intent { inputs: Vec::new(), steps: calls.iter().enumerate().map(step).collect() }.annotated(vocabulary)
}
