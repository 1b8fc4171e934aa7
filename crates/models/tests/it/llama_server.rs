//! The OpenAI client against llama.cpp's server. The model is too small to plan, so only the mechanics are tested.

use std::net::TcpListener;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use intentc_base::Source;
use intentc_ir::{Context, Extension, Role, Turn, Vocabulary};
use intentc_models::{Api, EndpointSettings, Readiness};
use intentc_parse::{Completion, HostedModel, Options, parse_hosted};
use serde_json::{Value, json};

const KEY: &str = "made-up-key-0123";

struct Server(Child);

impl Drop for Server {
    fn drop(&mut self) {
        drop(self.0.kill());
        drop(self.0.wait());
    }
}

#[test]
fn works_with_llama_server() {
    let Some(program) = std::env::var_os("LLAMA_SERVER") else {
        eprintln!("skipped: LLAMA_SERVER does not name llama.cpp's server");
        return;
    };
    crate::small_model(tempfile::tempdir().unwrap().path());
    let Readiness::Ready { path } = crate::small_source().readiness() else { panic!("the model is not there") };
    let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port().to_string();
    let mut command = Command::new(program);
    command.arg("-m").arg(path).args(["--host", "127.0.0.1", "--port", &port, "--api-key", KEY]);
    command.args(["-t", "1", "-c", "2048", "-np", "1", "--no-warmup"]).stdout(Stdio::null()).stderr(Stdio::null());
    let mut server = Server(command.spawn().unwrap());

    let open = |max_tokens, key: &str| {
        let settings = EndpointSettings {
            url: Some(format!("http://127.0.0.1:{port}")),
            key_from: Some("KEY".into()),
            timeout: Some(600.0),
            max_tokens: Some(max_tokens),
            ..EndpointSettings::new(Api::OpenAi, "small")
        };
        settings.open_with(|_| Some(key.to_owned())).unwrap()
    };
    let properties = json!({"colour": {"type": "string", "enum": ["red", "green"]}});
    let schema =
        json!({"type": "object", "properties": properties, "required": ["colour"], "additionalProperties": false});
    let ask = |max_tokens, key: &str, text: &str| {
        open(max_tokens, key).complete(
            "Answer in JSON.",
            &[Turn { role: Role::User, text: text.into() }],
            Some(&schema),
        )
    };

    let mut first = ask(60, KEY, "Pick a colour.");
    for _ in 0..20 {
        if first.is_err() && server.0.try_wait().unwrap().is_none() {
            std::thread::sleep(Duration::from_secs(1));
            first = ask(60, KEY, "Pick a colour.");
        }
    }
    let Ok(Completion::Text(text)) = &first else { panic!("{first:?}") };
    let reply: Value = serde_json::from_str(text).unwrap();
    assert!(reply == json!({"colour": "red"}) || reply == json!({"colour": "green"}), "{reply}");

    assert!(ask(2, KEY, "Pick a colour.").unwrap_err().0.contains("cut off"));
    assert!(ask(60, "another-key", "Pick a colour.").unwrap_err().0.contains("401"));
    assert!(matches!(ask(60, KEY, &"word ".repeat(3000)), Ok(Completion::TooLong(_))));

    // The server takes the parser's own schema and holds the model to it, whether or not the model finishes.
    let file = Source::new("lamp", "operations.light_lamp = { description = 'Turn the lamp on.' }");
    let vocabulary = Vocabulary::default().extended(&[Extension::read(&file).unwrap()]).unwrap();
    let watched = Watched(open(120, KEY));
    match parse_hosted("Turn the lamp on.", &Context::default(), &vocabulary, &watched, &Options::default()) {
        Ok(parse) => assert!(!parse.questions.is_empty() || parse.intent.steps[0].op.text == "light_lamp"),
        Err(error) => assert!(error.to_string().contains("cut off"), "{error}"),
    }
}

struct Watched(intentc_models::Endpoint);

impl HostedModel for Watched {
    fn room(&self) -> usize {
        self.0.room()
    }

    fn complete(
        &self,
        system: &str,
        turns: &[Turn],
        schema: Option<&Value>,
    ) -> Result<Completion, intentc_parse::ModelError> {
        let completion = self.0.complete(system, turns, schema).inspect_err(|error| eprintln!("{error}"))?;
        let Completion::Text(text) = &completion else { panic!("{completion:?}") };
        eprintln!("{text}");
        assert!(serde_json::from_str::<Value>(text).unwrap()["steps"].is_array());
        Ok(completion)
    }
}
