//! Evaluations from end to end, with models whose answers a test writes.

mod fidelity;
mod measures;
mod provenance;
mod public_data;
mod real_model;
mod resuming;
mod selecting;
mod suites;

use std::cell::Cell;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use intentc_base::Source;
use intentc_engine::{LoadedModel, Result, Workspace};
use intentc_eval::{Measure, Report, Settings, Subject, Suite, evaluate, read_suite};
use intentc_ir::{Intent, Turn};
use intentc_parse::{ChatFormat, Completion, HostedModel, Model, ModelError, Token};
use serde_json::{Value, json};

const LOOKUP: &str = r#"order = lookup_order(order_id="4582")"#;

fn intent(text: &str) -> Intent {
    Intent::parse(&Source::new("test", text)).unwrap()
}

fn refund(reason: &str) -> String {
    format!("{LOOKUP}\nissue_refund(order_ref=order, reason=\"{reason}\")")
}

/// A case of a suite file. With no intent it cannot be served.
fn case(request: &str, expected: &str) -> String {
    let expected = if expected.is_empty() { String::new() } else { format!("expected = '''\n{expected}'''\n") };
    format!("[[cases]]\nrequest = '{request}'\n{expected}")
}

/// A folder that is no workspace, with the shop's vocabulary in `shop.toml`.
struct Bench {
    folder: tempfile::TempDir,
    workspace: Workspace,
    loads: Rc<Cell<usize>>,
}

impl Bench {
    fn new() -> Bench {
        let folder = tempfile::tempdir().unwrap();
        let workspace = Workspace::find_or_default(folder.path()).unwrap();
        let bench = Bench { folder, workspace, loads: Rc::default() };
        bench.write("shop.toml", intentc_tools::shop::VOCABULARY);
        bench
    }

    fn path(&self, file: &str) -> PathBuf {
        self.folder.path().join(file)
    }

    fn write(&self, file: &str, text: &str) {
        std::fs::write(self.path(file), text).unwrap();
    }

    fn read(&self, text: &str) -> Result<Suite> {
        self.write("suite.toml", text);
        read_suite(&self.path("suite.toml"), &self.workspace)
    }

    fn shop(&self, cases: &[String]) -> Suite {
        self.read(&format!("vocabulary = 'shop.toml'\n{}", cases.concat())).unwrap()
    }

    fn evaluate(
        &self,
        suite: &Suite,
        settings: &Settings,
        model: impl Fn() -> LoadedModel + 'static,
    ) -> Result<Report> {
        let loads = self.loads.clone();
        let load = move || {
            loads.set(loads.get() + 1);
            Ok(model())
        };
        let subject = Subject::new("scripted".to_owned(), load, &self.path("out"))?;
        evaluate(suite, settings, &self.workspace, subject, &mut drop)
    }

    fn report(&self, suite: &Suite, script: &Script) -> Report {
        self.evaluate(suite, &Settings::default(), script.model()).unwrap()
    }
}

/// A hosted model that gives the last reply whose cue is in its prompt, and is down for any other.
#[derive(Clone, Default)]
struct Script(Vec<(String, Value)>);

impl Script {
    fn plan(mut self, request: &str, text: &str) -> Script {
        let step = |step: &intentc_ir::Step| {
            let args = step.args.iter().map(|arg| json!({ "name": arg.name.text, "value": arg.value }));
            let label = step.label().unwrap_or_default();
            json!({ "quote": request, "label": label, "op": step.op.text, "args": args.collect::<Value>() })
        };
        self.0.push((request.to_owned(), json!({ "steps": intent(text).steps.iter().map(step).collect::<Value>() })));
        self
    }

    /// Sets a member of the last reply.
    fn with(mut self, member: &str, value: Value) -> Script {
        self.0.last_mut().unwrap().1[member] = value;
        self
    }

    fn once_it_sees(mut self, cue: &str) -> Script {
        cue.clone_into(&mut self.0.last_mut().unwrap().0);
        self
    }

    fn model(&self) -> impl Fn() -> LoadedModel + 'static {
        let script = self.clone();
        move || LoadedModel::Hosted(Box::new(script.clone()))
    }
}

impl HostedModel for Script {
    fn room(&self) -> usize {
        100_000
    }

    fn complete(&self, _: &str, turns: &[Turn], _: Option<&Value>) -> std::result::Result<Completion, ModelError> {
        let reply = self.0.iter().rfind(|(cue, _)| turns.iter().any(|turn| turn.text.contains(cue)));
        reply.map(|(_, reply)| Completion::Text(reply.to_string())).ok_or(ModelError("it is down".to_owned()))
    }
}

/// An embedded model, with a token for each byte, that answers every request with one text.
struct Reciting {
    text: Vec<u8>,
    said: usize,
    bytes: Vec<Vec<u8>>,
}

const MARKERS: [&str; 2] = ["<|im_end|>", "<|im_start|>"];

fn calling(name: &str, arguments: Value) -> impl Fn() -> LoadedModel + 'static {
    let text = format!("<tool_call>\n{}\n</tool_call>", json!({ "name": name, "arguments": arguments })).into_bytes();
    let bytes: Vec<Vec<u8>> = (0..=255).map(|byte| vec![byte]).chain(MARKERS.map(|_| Vec::new())).collect();
    move || LoadedModel::Embedded(Box::new(Reciting { text: text.clone(), said: 0, bytes: bytes.clone() }))
}

impl Model for Reciting {
    fn format(&self) -> ChatFormat {
        ChatFormat::ChatMl
    }

    fn capacity(&self) -> usize {
        100_000
    }

    fn encode(&self, text: &str) -> std::result::Result<Vec<Token>, ModelError> {
        Ok(text.bytes().map(Token::from).collect())
    }

    fn marker(&self, name: &str) -> Option<Token> {
        MARKERS.iter().position(|marker| *marker == name).map(|index| 256 + index as Token)
    }

    fn token_bytes(&self) -> &[Vec<u8>] {
        &self.bytes
    }

    fn prime(&mut self, _: &[Token]) -> std::result::Result<(), ModelError> {
        self.said = 0;
        Ok(())
    }

    fn feed(&mut self, _: &[Token], _: usize) -> std::result::Result<Vec<Vec<f32>>, ModelError> {
        let mut logits = vec![0.0; self.bytes.len()];
        logits[self.text.get(self.said).map_or(256, |byte| usize::from(*byte))] = 1.0;
        self.said += 1;
        Ok(vec![logits])
    }

    fn truncate(&mut self, _: usize) {}
}

/// The parser's count, and what it is of.
#[track_caller]
fn share(report: &Report, measure: Measure) -> (usize, usize) {
    let rate = report.measures[&measure].parser.unwrap();
    (rate.count, rate.of)
}

fn shipped_suite(name: &str) -> Suite {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../evals").join(name);
    read_suite(&path, &Bench::new().workspace).unwrap_or_else(|fault| panic!("{fault}"))
}
