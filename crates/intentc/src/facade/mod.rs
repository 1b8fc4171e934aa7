//! The library. Its types are its own, so that the crates behind them can change.

mod backend;
mod error;
mod plan;
mod run;

use std::path::Path;
use std::sync::Arc;

use intentc_base::{Diagnostic, Source};
use intentc_engine::request::{Given, Lookups, OpenRun, SENT_INTENT};
use intentc_engine::{Host, Visitor, Workspace};
use serde_json::Value;

pub use self::backend::{Call, Failure};
pub use self::error::{Error, ErrorKind};
pub use self::plan::{Approved, Plan};
pub use self::run::{Question, Run, Status};

/// A vocabulary, its backend, and a folder that keeps the journal. Threads can share one.
pub struct Runtime(Host);

impl Runtime {
    /// `vocabulary` is TOML or JSON, and `backend` gets the calls of every operation that names no other. An
    /// `intentc.toml` and a `vocabulary/` in `folder` count too, so they can name a hosted model and further backends.
    pub fn open(
        folder: impl AsRef<Path>,
        vocabulary: &str,
        backend: impl Fn(&Call) -> Result<Value, Failure> + Send + Sync + 'static,
    ) -> Result<Runtime, Error> {
        let sources = vec![Source::new("the program's vocabulary", vocabulary)];
        let runtime = Runtime(Host::embedding(folder.as_ref(), sources, Arc::new(backend::Function(backend))));
        runtime.visit(None, |workspace| workspace.vocabulary().map(drop))?;
        Ok(runtime)
    }

    /// From a request in plain words. If the parser is unsure, the error is [`ErrorKind::Unclear`] and has its questions.
    pub fn parse(&self, request: &str) -> Result<Plan, Error> {
        Plan::of(
            self.visit(None, |workspace| workspace.submit_request(request, &Given::default(), Lookups::Make))?,
            None,
        )
    }

    /// From the intent language. Values from users belong in `inputs`, one for each `input` line, and never in the text.
    pub fn validate(&self, intent: &str, inputs: &[(&str, Value)]) -> Result<Plan, Error> {
        let mut given = Given::default();
        for (name, value) in inputs {
            if given.inputs.insert((*name).to_owned(), value.to_string()).is_some() {
                let fault = Diagnostic::error("bad-input", format!("the input `{name}` is given twice"));
                return Err(Error::of(fault.into()));
            }
        }
        Plan::of(self.visit(None, |workspace| workspace.submit_text(Source::new(SENT_INTENT, intent), &given))?, None)
    }

    /// Records that `by` approves one run of the plan.
    pub fn approve(&self, plan: Plan, by: &str) -> Result<Approved, Error> {
        self.visit(Some(by), |workspace| {
            let hash = plan.hash();
            let mut run = match &plan.run {
                Some(id) => workspace.take_run(id)?,
                None => workspace.new_run(*plan.submission)?,
            };
            run.approve_shown(&hash, None)?;
            Ok(Approved(run.id().to_string()))
        })
    }

    /// Goes as far as it can without a person. A step that fails is no `Err`: look at [`Run::status`].
    pub fn run(&self, approved: Approved) -> Result<Run, Error> {
        self.resume(&approved.0)
    }

    /// Takes up a run that was interrupted, or whose tool was unavailable. No finished step is repeated.
    pub fn resume(&self, run: &str) -> Result<Run, Error> {
        self.visit(None, |workspace| finish(workspace.take_run(run)?))
    }

    /// Gives the answer of `by` to one of a run's questions, and goes on.
    pub fn answer(&self, question: &Question, answer: &str, by: &str) -> Result<Run, Error> {
        self.visit(Some(by), |workspace| {
            let mut run = workspace.take_run(question.id.split('.').next().unwrap_or_default())?;
            run.hear(&question.id, answer)?;
            finish(run)
        })
    }

    fn visit<T>(
        &self,
        person: Option<&str>,
        work: impl FnOnce(&Workspace) -> intentc_engine::Result<T>,
    ) -> Result<T, Error> {
        if let Some(name) = person.filter(|name| !Visitor::may_be_called(name)) {
            let fault = Diagnostic::error("bad-name", format!("`by` must name a person or a program, and is `{name}`"));
            return Err(Error::of(fault.into()));
        }
        self.0.visit(&Visitor { client: person.map(str::to_owned), ..Visitor::default() }, work).map_err(Error::of)
    }
}

fn finish(mut run: OpenRun) -> intentc_engine::Result<Run> {
    let view = run.advance()?;
    let next = run.next_round(&view)?.map(|next| (next.id().to_string(), next.submission));
    Ok(Run::of(view, next))
}
