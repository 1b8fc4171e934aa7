//! A suite's own backend: a test system that one command resets and another describes.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use intentc_base::{Diagnostic, Source, decode, from_json, shorten};
use intentc_engine::{Error, Result, Workspace};
use intentc_ir::Operation;
use intentc_process::{Ending, Program};
use intentc_run::{Backend, Call, Failure};
use intentc_tools::BackendConfig;
use serde::Deserialize;
use serde_json::Value;

use crate::{Instance, World};

const TIMEOUT: Duration = Duration::from_secs(120);
const OUTPUT_LIMIT: usize = 64 << 20;

/// One `[backends.NAME]` table of a suite.
#[derive(Clone, Deserialize)]
pub(crate) struct TestSystem {
    reset: Command,
    state: Command,
    #[serde(flatten)]
    config: BackendConfig,
}

#[derive(Clone, Deserialize)]
#[serde(try_from = "Vec<String>")]
struct Command(Vec<String>);

impl TryFrom<Vec<String>> for Command {
    type Error = &'static str;

    fn try_from(words: Vec<String>) -> std::result::Result<Command, &'static str> {
        if words.is_empty() { Err("a command needs at least a program") } else { Ok(Command(words)) }
    }
}

impl Command {
    fn output(&self, folder: &Path) -> Result<Source> {
        let name = format!("`{}`", self.0.join(" "));
        let program = Program::new(&self.0[0]).args(&self.0[1..]).folder(folder);
        let finished = program.timeout(TIMEOUT).output_limit(OUTPUT_LIMIT).run().map_err(failed)?;
        let how = match finished.ending {
            Ending::Exited(0) => return Ok(decode(&name, &finished.stdout)?),
            Ending::Exited(status) => format!("exited with status {status}"),
            Ending::Signalled(signal) => format!("was ended by signal {signal}"),
            Ending::TimedOut => format!("took more than {} seconds", TIMEOUT.as_secs()),
            Ending::OutputLimit => format!("wrote more than {} MB", OUTPUT_LIMIT >> 20),
        };
        let said = decode(&name, &finished.stderr).map(|said| shorten(said.text().trim(), 400).into_owned());
        Err(failed(format!("{name} {how}: {}", said.unwrap_or_default())))
    }
}

fn failed(cause: impl std::fmt::Display) -> Error {
    Error::environment(Diagnostic::error("tool-unavailable", format!("the suite's backend cannot be used: {cause}")))
}

impl TestSystem {
    pub(super) fn at(&self, folder: &Path) -> Commanded {
        Commanded { system: self.clone(), folder: folder.to_owned() }
    }

    /// Whether it may be the very backend that the workspace calls `name`. Another folder proves nothing, since a
    /// program can reach anything.
    pub fn is_real(&self, name: &str, workspace: &Workspace) -> bool {
        workspace.backend_config(name) == Some(&self.config)
    }
}

#[derive(Clone)]
pub(super) struct Commanded {
    system: TestSystem,
    folder: PathBuf,
}

struct Connected {
    world: Commanded,
    backend: Box<dyn Backend>,
}

impl World for Commanded {
    fn fresh(&self) -> Result<Arc<dyn Instance>> {
        self.system.reset.output(&self.folder)?;
        let backend = self.system.config.connect(&self.folder).map_err(failed)?;
        Ok(Arc::new(Connected { world: self.clone(), backend }))
    }
}

impl Backend for Connected {
    fn call(&self, call: &Call) -> std::result::Result<Value, Failure> {
        self.backend.call(call)
    }

    fn confirm(&self, op: &str, operation: &Operation) -> std::result::Result<(), Failure> {
        self.backend.confirm(op, operation)
    }
}

impl Instance for Connected {
    fn state(&self) -> Result<Value> {
        let output = self.world.system.state.output(&self.world.folder)?;
        Ok(from_json(&output, "bad-state").unwrap_or_else(|_| output.text().into()))
    }
}
