//! Local programs, as argument arrays.

mod template;

use std::path::{Path, PathBuf};

use intentc_base::{decode, from_json};
use intentc_ir::Operation;
use intentc_process::{Ending, Program};
use intentc_run::{Backend, Call, Failure};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::limits::{Limits, OutputLimit, Timeout, brief, quoting};
use crate::secrets::{Credentials, Secrets};
use template::Template;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// Environment variables that the programs need. Their values are secrets.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub secrets: Vec<String>,
    /// In seconds, for each call.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timeout: Option<Timeout>,
    /// In bytes, for both streams together.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output_limit: Option<OutputLimit>,
}

impl Config {
    pub(crate) fn connect(&self, root: &Path, supplied: &Credentials) -> Result<Box<dyn Backend>, Failure> {
        let mut secrets = Secrets::new(supplied);
        for variable in &self.secrets {
            secrets.read(variable)?;
        }
        Ok(Box::new(Programs { root: root.to_owned(), limits: Limits::new(self.timeout, self.output_limit), secrets }))
    }
}

/// An operation's `call`, as it is written.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    command: Vec<String>,
    stdin: Option<String>,
    #[serde(default)]
    output: Output,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Output {
    #[default]
    Text,
    Json,
    Lines,
}

impl Output {
    fn read(self, stdout: &[u8]) -> Result<Value, String> {
        let source = decode("its output", stdout).map_err(|fault| fault.message.clone())?;
        let text = source.text();
        match self {
            Output::Text => Ok(text.strip_suffix("\r\n").or(text.strip_suffix('\n')).unwrap_or(text).into()),
            Output::Lines => Ok(text.lines().collect()),
            Output::Json => from_json(&source, "output")
                .map_err(|fault| format!("its output is not usable JSON: {}", fault.message)),
        }
    }
}

/// A `call` whose placeholders all name operands, and whose executable has none.
struct Invocation {
    executable: String,
    arguments: Vec<Template>,
    stdin: Option<Template>,
    output: Output,
}

impl Invocation {
    fn of(op: &str, operation: &Operation) -> Result<Invocation, Failure> {
        let wrong = |cause: String| Failure::refused(format!("the `call` of `{op}` is wrong: {cause}"));
        let call = operation.call.clone().ok_or_else(|| wrong("it needs `call = { command = [\"…\"] }`".into()))?;
        let Written { command, stdin, output } = serde_json::from_value(call).map_err(|e| wrong(e.to_string()))?;
        let parse = |text: &String| Template::parse(text, operation).map_err(wrong);
        let (executable, arguments) = command.split_first().ok_or_else(|| wrong("`command` is empty".into()))?;
        let executable = parse(executable)?;
        let executable = executable.literal().ok_or_else(|| wrong("an operand cannot choose the executable".into()))?;
        let arguments = arguments.iter().map(parse).collect::<Result<_, _>>()?;
        Ok(Invocation { executable, arguments, stdin: stdin.as_ref().map(parse).transpose()?, output })
    }
}

struct Programs {
    root: PathBuf,
    limits: Limits,
    secrets: Secrets,
}

impl Programs {
    fn run(&self, call: &Call) -> Result<Value, Failure> {
        let Invocation { executable, arguments, stdin, output } = Invocation::of(call.op, call.operation)?;
        let mut program = Program::new(&executable)
            .args(template::arguments(&arguments, call.args).map_err(Failure::refused)?)
            .folder(&self.root)
            .env("INTENTC_IDEMPOTENCY_KEY", call.idempotency_key)
            .timeout(self.limits.timeout)
            .output_limit(self.limits.output);
        for (variable, value) in self.secrets.supplied() {
            program = program.env(variable, value);
        }
        if let Some(input) = stdin.and_then(|stdin| stdin.fill(call.args)) {
            program = program.input(input.into_bytes());
        }
        let finished = program.run().map_err(Failure::unavailable)?;
        let told = |what: String| quoting(&format!("`{executable}` {what}"), &finished.stderr, &self.secrets);
        match finished.ending {
            Ending::Exited(0) => output.read(&finished.stdout).map_err(|cause| {
                let message = format!("`{executable}` succeeded, but {cause}");
                // A refusal would say that the write was not made.
                if call.operation.effect.writes() { Failure::unknown(message) } else { Failure::refused(message) }
            }),
            Ending::Exited(status) => Err(Failure::refused(told(format!("exited with status {status}")))),
            Ending::Signalled(signal) => Err(Failure::unknown(told(format!("was ended by signal {signal}")))),
            Ending::TimedOut => Err(Failure::unknown(told(self.limits.too_slow()))),
            // Its output is not quoted, because the limit may have cut a secret in two.
            Ending::OutputLimit => Err(Failure::unknown(format!("`{executable}` {}", self.limits.too_long()))),
        }
    }
}

impl Backend for Programs {
    fn call(&self, call: &Call) -> Result<Value, Failure> {
        self.secrets.strike_outcome(self.run(call)).map_err(brief)
    }

    fn confirm(&self, op: &str, operation: &Operation) -> Result<(), Failure> {
        Invocation::of(op, operation).map(drop)
    }
}
