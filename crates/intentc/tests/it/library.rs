//! The facade, as a Rust program uses it.

use std::fmt::{Debug, Display};
use std::path::Path;
use std::sync::{Arc, Mutex};

use intentc::{Approved, Call, Error, ErrorKind, Failure, Plan, Question, Run, Runtime, Status, Value, json};

use crate::sandbox::*;

const VOCABULARY: &str = r#"
types.Room = { values = ["hall", "kitchen"] }
operations.switch_lamp = { effect = "write", params = { room = "Room" }, returns = "boolean" }"#;
const INTENT: &str = "input room: Room\nlit = switch_lamp(room=room)";

/// Also gives the operands of each call. The backend's `n`th outcome is `outcome(n)`.
fn open(folder: &Sandbox, outcome: fn(usize) -> Result<Value, Failure>) -> (Runtime, Arc<Mutex<Vec<Value>>>) {
    let calls = Arc::<Mutex<Vec<Value>>>::default();
    let noted = calls.clone();
    let backend = move |call: &Call| {
        noted.lock().unwrap().push(call.args.clone());
        let count = noted.lock().unwrap().len();
        outcome(count)
    };
    (Runtime::open(folder.path(""), VOCABULARY, backend).unwrap(), calls)
}

fn run(runtime: &Runtime) -> Run {
    let plan = runtime.validate(INTENT, &[("room", json!("hall"))]).unwrap();
    runtime.run(runtime.approve(plan, "the porter").unwrap()).unwrap()
}

#[test]
fn a_program_runs_its_own_operations_and_the_command_line_can_ask_why() {
    let folder = Sandbox::empty();
    let (runtime, calls) = open(&folder, |_| Ok(json!(true)));
    let refusal = runtime.validate(INTENT, &[("room", json!("roof"))]).unwrap_err();
    assert!(refusal.kind() == ErrorKind::Refused && refusal.to_string().contains("roof"), "{refusal}");
    let run = run(&runtime);
    assert_eq!((run.status(), Vec::from_iter(run.results())), (Status::Succeeded, vec![("lit", &json!(true))]));
    assert_eq!(runtime.resume(run.id()).unwrap().status(), Status::Succeeded);
    assert_eq!(*calls.lock().unwrap(), [json!({ "room": "hall" })]);
    folder.json(0, &["init"]);
    assert!(folder.text(0, &["why", run.id()]).contains("Approved by the porter"));
    folder.json(0, &["replay", run.id()]);
}

#[test]
fn a_write_that_panics_waits_for_a_person() {
    let folder = Sandbox::empty();
    let (runtime, calls) = open(&folder, |count| if count == 1 { panic!("the wire is cut") } else { Ok(json!(true)) });
    let waiting = runtime.resume(run(&runtime).id()).unwrap();
    assert_eq!((waiting.status(), calls.lock().unwrap().len()), (Status::Waiting, 1));
    assert_eq!(runtime.answer(&waiting.questions()[0], "retry", "the porter").unwrap().status(), Status::Succeeded);
}

#[test]
fn a_refusal_fails_the_run_and_an_absent_tool_only_interrupts_it() {
    let folder = Sandbox::empty();
    let (runtime, _) = open(&folder, |count| {
        Err(if count == 1 { Failure::unavailable("no power") } else { Failure::refused("no bulb") })
    });
    let stopped = run(&runtime);
    assert_eq!(stopped.status(), Status::Interrupted);
    let failed = runtime.resume(stopped.id()).unwrap();
    assert!(failed.status() == Status::Failed && failed.faults().any(|(_, message)| message.contains("no bulb")));
}

#[test]
fn it_parses_with_the_model_that_its_folder_names() {
    let model = crate::loopback::serve(|_, asked| {
        let args =
            Value::from_iter(asked.contains("the kitchen").then(|| json!({ "name": "room", "value": "\"kitchen\"" })));
        let step = json!({ "quote": "Light", "label": "lit", "op": "switch_lamp", "args": args, "for": "", "if": "", "after": [] });
        let plan = json!({ "steps": [step], "unserved": [], "background": [], "needs_results": false });
        json!({ "choices": [{ "finish_reason": "stop", "message": { "content": plan.to_string() } }] })
    });
    let folder = Sandbox::empty();
    folder.write("intentc.toml", format!("[model]\napi = 'openai'\nname = 'script'\nurl = '{model}/v1'"));
    let (runtime, _) = open(&folder, |_| Ok(json!(true)));
    assert_eq!(runtime.parse("Light it").unwrap_err().kind(), ErrorKind::Unclear);
    let plan = runtime.parse("Light the kitchen").unwrap();
    assert!(plan.writes() && plan.to_string().contains("kitchen"), "{plan}");
}

#[test]
fn an_approval_names_somebody_and_an_input_is_given_once() {
    let folder = Sandbox::empty();
    let (runtime, _) = open(&folder, |_| Ok(json!(true)));
    for by in ["", " ", "policy"] {
        let plan = runtime.validate(INTENT, &[("room", json!("hall"))]).unwrap();
        assert!(runtime.approve(plan, by).unwrap_err().faults().all(|(code, _)| code == "bad-name"));
    }
    let refusal = runtime.validate(INTENT, &[("room", json!("hall")), ("room", json!("kitchen"))]).unwrap_err();
    assert!(refusal.to_string().contains("`room` is given twice"), "{refusal}");
}

/// Every public item, with its signature and its traits. If this no longer compiles, nor do users' programs.
#[expect(dead_code, clippy::type_complexity, reason = "the compiler is the test, and each signature is spelt out")]
mod promised {
    use super::*;

    fn functions<Folder, Backend, Message>()
    where
        Folder: AsRef<Path>,
        Backend: Fn(&Call<'_>) -> Result<Value, Failure> + Send + Sync + 'static,
        Message: ToString,
    {
        let _: fn(Folder, &str, Backend) -> Result<Runtime, Error> = Runtime::open;
        let _: fn(&Runtime, &str) -> Result<Plan, Error> = Runtime::parse;
        let _: fn(&Runtime, &str, &[(&str, serde_json::Value)]) -> Result<Plan, Error> = Runtime::validate;
        let _: fn(&Runtime, Plan, &str) -> Result<Approved, Error> = Runtime::approve;
        let _: fn(&Runtime, Approved) -> Result<Run, Error> = Runtime::run;
        let _: fn(&Runtime, &str) -> Result<Run, Error> = Runtime::resume;
        let _: fn(&Runtime, &Question, &str, &str) -> Result<Run, Error> = Runtime::answer;
        let _: fn(&Plan) -> String = Plan::hash;
        let _: fn(&Plan) -> bool = Plan::writes;
        let _: fn(&Approved) -> &str = Approved::run;
        let _: fn(&Run) -> &str = Run::id;
        let _: fn(&Run) -> Status = Run::status;
        let _: fn(&Run) -> Vec<(&str, &Value)> = |run| Run::results(run).collect();
        let _: fn(&Run) -> Vec<(&str, &str)> = |run| Run::faults(run).collect();
        let _: fn(&Run) -> Vec<Question> = Run::questions;
        let _: fn(Run) -> Result<Option<Plan>, Error> = Run::next_plan;
        let _: fn(&Error) -> ErrorKind = Error::kind;
        let _: fn(&Error) -> Vec<(&str, &str)> = |error| Error::faults(error).collect();
        let _: [fn(Message) -> Failure; 3] = [Failure::refused, Failure::unavailable, Failure::unknown];
    }

    fn fields_and_variants<'a>(call: Call<'a>, question: Question) {
        let _: (&'a str, Value, &'a str) = (call.op, call.args, call.idempotency_key);
        let _: (String, String, Vec<String>) = (question.id, question.text, question.options);
        let _ = [Status::Succeeded, Status::Failed, Status::Waiting, Status::Interrupted];
        let _ = [ErrorKind::Refused, ErrorKind::Unclear, ErrorKind::Environment];
    }

    fn traits() {
        fn shared<T: Send + Sync + Unpin + 'static>() {}
        fn debugged<T: Debug>() {}
        fn displayed<T: Display>() {}
        fn cloned<T: Clone>() {}
        fn compared<T: Copy + Eq>() {}
        fn error<T: std::error::Error>() {}
        shared::<(Runtime, Plan, Approved, Run, Question, Status, Error, ErrorKind, Failure, Call<'static>)>();
        debugged::<(Plan, Approved, Run, Question, Status, ErrorKind, Failure, Call)>();
        displayed::<Plan>();
        cloned::<Question>();
        compared::<(Status, ErrorKind)>();
        error::<Error>();
    }
}

#[test]
fn every_public_item_is_promised_and_every_type_can_grow() {
    let promised = include_str!("library.rs").split("\nmod promised {").nth(1).unwrap().split("\n}").next().unwrap();
    let files = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/src/facade")).unwrap();
    let source: String = files.map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap()).collect();
    let word = |text: &str| text.chars().take_while(|c| c.is_alphanumeric() || *c == '_').collect::<String>();
    let (mut holder, mut is_enum, mut can_grow, mut last, mut items) = (String::new(), false, false, "", Vec::new());
    for line in source.lines() {
        let after = |start: &str| line.strip_prefix(start).map(word);
        if let Some(name) = after("pub struct ").or(after("pub enum ")) {
            (is_enum, can_grow) = (line.starts_with("pub enum"), last == "#[non_exhaustive]");
            assert!(can_grow || !(is_enum || line.contains("(pub ")), "{line}");
            items.push(name.clone());
            holder = name;
        } else if let Some(name) = after("impl ") {
            (holder, is_enum) = (name, false);
        } else if let Some(name) = after("    pub fn ").or(after("    ").filter(|name| is_enum && !name.is_empty())) {
            items.push(format!("{holder}::{name}"));
        } else if let Some(field) = after("    pub ") {
            assert!(can_grow, "{holder} has a public field");
            items.push(format!("{}.{field}", holder.to_lowercase()));
        } else {
            assert!(!line.starts_with("pub ") || line.starts_with("pub use self::"), "{line}");
            is_enum &= line != "}";
        }
        last = line;
    }
    let missing = Vec::from_iter(items.iter().filter(|item| !promised.contains(*item)));
    assert!(missing.is_empty() && items.len() > 40, "{missing:?} of {items:?}");
}
