//! The facade, as a Rust program uses it.

use std::sync::{Arc, Mutex};

use intentc::{Call, ErrorKind, Failure, Runtime, Status, Value, json};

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

fn run(runtime: &Runtime) -> intentc::Run {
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
