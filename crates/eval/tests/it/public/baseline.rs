use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use intentc_base::Source;
use intentc_eval::baseline::{attempt, calls_in};
use intentc_eval::{Case, Expected, Native};
use intentc_ir::{Context, Extension, Role, Turn, Vocabulary};
use intentc_parse::{ChatFormat, Model, ModelError, Token};
use intentc_run::{Backend, Call, Failure};
use serde_json::{Value, json};

use super::calls;

const MARKERS: [&str; 4] = ["<|im_start|>", "<|im_end|>", "<tool_call>", "</tool_call>"];

/// Writes its turns whatever it is told. A token is a byte or a marker.
struct Reciter {
    bytes: Vec<Vec<u8>>,
    script: VecDeque<Token>,
    sequence: Vec<Token>,
    primed: Vec<usize>,
    capacity: usize,
}

impl Reciter {
    fn new(turns: &[String]) -> Reciter {
        let mut script: String = turns.iter().map(|turn| format!("{turn}<|im_end|>")).collect();
        for (index, name) in (1..).zip(MARKERS) {
            script = script.replace(name, &char::from(index).to_string());
        }
        Reciter {
            bytes: (0..=255).map(|byte| if byte <= 4 { Vec::new() } else { vec![byte] }).collect(),
            script: script.bytes().map(Token::from).collect(),
            sequence: Vec::new(),
            primed: Vec::new(),
            capacity: usize::MAX,
        }
    }

    fn transcript(&self) -> String {
        let spelt = |token: &Token| match token {
            1..=4 => MARKERS[*token as usize - 1].as_bytes(),
            _ => &self.bytes[*token as usize],
        };
        String::from_utf8(self.sequence.iter().flat_map(spelt).copied().collect()).unwrap()
    }
}

impl Model for Reciter {
    fn format(&self) -> ChatFormat {
        ChatFormat::SmolLm3
    }

    fn capacity(&self) -> usize {
        self.capacity
    }

    fn encode(&self, text: &str) -> Result<Vec<Token>, ModelError> {
        Ok(text.bytes().map(Token::from).collect())
    }

    fn marker(&self, name: &str) -> Option<Token> {
        (1..).zip(MARKERS).find(|(_, known)| *known == name).map(|(token, _)| token)
    }

    fn token_bytes(&self) -> &[Vec<u8>] {
        &self.bytes
    }

    fn prime(&mut self, prefix: &[Token]) -> Result<(), ModelError> {
        self.sequence = prefix.to_vec();
        self.primed.push(prefix.len());
        Ok(())
    }

    fn feed(&mut self, tokens: &[Token], _: usize) -> Result<Vec<Vec<f32>>, ModelError> {
        self.sequence.extend(tokens);
        assert!(self.sequence.len() <= self.capacity);
        let next = self.script.pop_front().unwrap();
        Ok(vec![(0..256).map(|token| f32::from(token == next)).collect()])
    }

    fn truncate(&mut self, length: usize) {
        self.sequence.truncate(length);
    }
}

const LIBRARY: &str = r#"
[types]
LoanId = { base = "string" }
Email = { base = "string" }
Loan.fields = { id = "LoanId", reader = "Email", notes = "string" }

[operations]
find_loan = { effect = "read", resolves = true, params = { loan_id = "LoanId" }, returns = "Loan" }
remind = { params = { loan = "Loan", to = "Email" }, supplied.branch = { type = "string", value = "'north'" } }
"#;

fn case() -> Case {
    let extension = Extension::read(&Source::new("library.toml", LIBRARY)).unwrap();
    Case {
        id: "one".to_owned(),
        group: String::new(),
        request: "Remind them.".to_owned(),
        context: Context::default(),
        vocabulary: Arc::new(Vocabulary::default().extended(&[extension]).unwrap()),
        expected: Expected::Question,
        rules: None,
        world: None,
        free_text: Default::default(),
        native: None,
    }
}

#[derive(Default)]
struct Library(Mutex<Vec<Value>>);

impl Backend for Library {
    fn call(&self, call: &Call) -> Result<Value, Failure> {
        self.0.lock().unwrap().push(json!([call.op, call.args]));
        match call.args.get("loan_id").and_then(Value::as_str) {
            Some("none") => Err(Failure::refused("no such loan")),
            Some("down") => Err(Failure::unavailable("no connection")),
            Some("long") => Ok("x".repeat(3000).into()),
            Some(id) => Ok(json!({"id": id, "reader": "r@example.com", "notes": ""})),
            None => Ok("sent".into()),
        }
    }
}

fn block(name: &str, loan_id: impl Into<Value>) -> String {
    format!("<tool_call>\n{}\n</tool_call>", json!({"name": name, "arguments": {"loan_id": loan_id.into()}}))
}

#[test]
fn calls_are_read_generously() {
    let one = json!([["f", {"a": [1, true, null], "b": "it's \"None\""}]]);
    for text in [
        r#"Sure. <tool_call>{"name": "f", "arguments": {"a": [1, true, null], "b": "it's \"None\""}}</tool_call>"#,
        r#"<tool_call>{'name': 'f', 'parameters': {'a': (1, True, None,), 'b': 'it\'s "None"'}}"#,
        r#"<tool_call>{"name": "f", "arguments": {"a": [1, true, null], "b": "it's \"None\""}</tool_call>"#,
        r#"```json {"function": {"name": "f", "arguments": "{\"a\": [1, true, null], \"b\": \"it's \\\"None\\\"\"}"}} ```"#,
    ] {
        assert_eq!(calls_in(text), calls(one.clone()), "{text}");
    }
    for text in [
        r#"<tool_call>{"name": "f"}</tool_call> and <tool_call>{"name": "g", "arguments": {}}</tool_call>"#,
        r#"<tool_call>{"name": "f"}, {"name": "g"}}</tool_call>"#,
        r#"<tool_call>[{"name": "f"}, {"name": "g"}, {"name": "cut", "argum"#,
    ] {
        assert_eq!(calls_in(text), calls(json!([["f", {}], ["g", {}]])), "{text}");
    }
    for text in
        [r#"It is {"name": "Tea"} [sic]."#, r#"<tool_call>{"name": "f", "arguments": {"a": {"name": "x"}, "b": 1"#]
    {
        assert_eq!(calls_in(text), [], "{text}");
    }
}

proptest::proptest! {
    #[test]
    fn any_arguments_are_read_back_and_no_text_is_fatal(text in "[a-zTN'\"\\\\(){}\\[\\],:é\n ]{0,40}") {
        let written = format!("<tool_call>{}</tool_call>", json!({"name": "f", "arguments": {"a": text}}));
        assert_eq!(calls_in(&written), calls(json!([["f", {"a": text}]])));
        assert_eq!(calls_in(&text), []);
    }
}

#[test]
fn the_prompt_is_the_template_and_nothing_else() {
    let mut case = case();
    case.native = Some(Native { tools: vec![json!({"name": "f", "strict": true})], instructions: String::new() });
    let mut model = Reciter::new(&[String::new()]);
    attempt(&case, &mut model, None).unwrap();
    let transcript = model.transcript();
    let (system, rest) = transcript.split_once("<|im_end|>\n").unwrap();
    assert!(
        system.contains("Instructions\n\nYou are a helpful AI assistant named SmolLM, trained by Hugging Face.\n\n#")
    );
    assert!(system.contains("<tools>\n{'name': 'f', 'strict': True}\n</tools>"));
    assert_eq!(rest, "<|im_start|>user\nRemind them.<|im_end|>\n<|im_start|>assistant\n<think>\n\n</think>\n");

    case.native.as_mut().unwrap().instructions = "Be brief.".to_owned();
    case.context.turns.push(Turn { role: Role::User, text: "Be brief.".to_owned() });
    let mut model = Reciter::new(&[String::new()]);
    attempt(&case, &mut model, None).unwrap();
    assert_eq!(model.transcript().matches("Be brief.").count(), 1);
    assert!(model.transcript().contains("Instructions\n\nBe brief.\n\n"));
}

#[test]
fn an_id_stands_for_its_entity() {
    let turn = [block("remind", 7), block("find_loan", "8"), block("remind", "$var2$"), block("remind", "7")].concat();
    let made = attempt(&case(), &mut Reciter::new(&[turn]), None).unwrap().calls;
    let remind = |n: u8| json!(["remind", {"loan": format!("$var{n}$"), "to": format!("$var{n}.reader$")}]);
    let find = |id: &str| json!(["find_loan", {"loan_id": id}]);
    assert_eq!(made, calls(json!([find("7"), remind(1), find("8"), remind(3), remind(1)])));
}

#[test]
fn a_reference_may_be_spelt_loosely() {
    let read = |reference: &str| {
        let turn = [block("find_loan", "7"), block("find_loan", "8"), block("find_loan", reference)].concat();
        attempt(&case(), &mut Reciter::new(&[turn]), None).unwrap().calls[2].arguments["loan_id"].clone()
    };
    for loose in ["$find_loan.id", "$find_loan.id$", "$var2.id", "var2.id"] {
        assert_eq!(read(loose), "$var2.id$", "{loose}");
    }
    for text in ["$2.50", "var3.id", "find_loan.id", "var2"] {
        assert_eq!(read(text), text);
    }
}

#[test]
fn with_a_backend_results_are_shown_and_the_sequence_only_grows() {
    let first = [block("remind", "none"), block("shred", "7"), block("find_loan", "long")].concat();
    let mut model = Reciter::new(&[first, block("remind", "7"), "Done.".to_owned()]);
    let library = Library::default();
    assert!(attempt(&case(), &mut model, Some(&library)).unwrap().text.ends_with("</tool_call>\nDone."));
    let loan = json!({"id": "7", "reader": "r@example.com", "notes": ""});
    let sent = library.0.into_inner().unwrap();
    assert_eq!(sent.len(), 4);
    assert_eq!(sent[3], json!(["remind", {"loan": loan, "to": "r@example.com", "branch": "north"}]));
    let transcript = model.transcript();
    assert!(transcript.contains("</tool_call><|im_end|>\n<|im_start|>user\n<tool_response>\nError: no such loan\n"));
    assert!(transcript.contains("Error: there is no function `shred`"));
    assert!(transcript.contains(&format!(">\n{}\n[the rest is left out]", "x".repeat(2000))));
    assert_eq!(model.primed.len(), 1);
}

#[test]
fn a_tool_that_is_down_is_not_held_against_the_model() {
    let fault = attempt(&case(), &mut Reciter::new(&[block("find_loan", "down")]), Some(&Library::default())).err();
    assert_eq!(fault.unwrap().kind, intentc_engine::ErrorKind::Environment);
}

#[test]
fn turns_and_conversations_are_bounded() {
    let written = |text: String| attempt(&case(), &mut Reciter::new(&[text]), None).unwrap().text;
    assert_eq!(written("a".repeat(200)).len(), 80);
    assert_eq!(written(block("find_loan", "7".repeat(900))).len(), "<tool_call>".len() + 599);

    let made = |model: &mut Reciter| attempt(&case(), model, Some(&Library::default())).unwrap().calls.len();
    let endless: Vec<_> = (0..20).map(|id| block("find_loan", id.to_string())).collect();
    assert_eq!(made(&mut Reciter::new(&[&endless[..2], &endless[..]].concat())), 2);
    let mut model = Reciter::new(&endless);
    assert_eq!(made(&mut model), 8);
    assert_eq!(made(&mut Reciter { capacity: model.primed[0] + 200, ..Reciter::new(&endless) }), 1);
}

#[test]
fn a_hastened_attempt_writes_what_a_plain_one_does() {
    let states = tempfile::tempdir().unwrap();
    let source = intentc_models::ModelSource::new("HuggingFaceTB/SmolLM2-135M-Instruct", ".".as_ref());
    let mut model = source.load(states.path()).unwrap();
    let case = Case { request: "Say this five times: remind the reader of loan 12.".to_owned(), ..case() };
    let plain = attempt(&case, &mut model, None).unwrap().text;
    assert!(plain.len() > 20, "{plain}");
    assert_eq!(intentc_eval::baseline::hastened_attempt(&case, &mut model, None).unwrap().text, plain);
}
