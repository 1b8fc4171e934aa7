//! The commands, one to a file.

mod answer;
mod approve;
mod archive;
mod attend;
mod bundle;
mod check;
mod code;
mod compile;
mod completions;
mod contract;
mod diff;
mod r#do;
mod doctor;
mod duration;
mod eval;
mod export;
mod given;
mod implement;
mod init;
mod link;
mod parse;
mod plan;
mod prune;
mod replay;
mod requirements;
mod resume;
mod run;
mod runs;
mod save;
mod serve;
mod temporal;
mod verify;
mod vocab;
mod why;
mod wiki;
mod worker;

use std::path::PathBuf;

use intentc_base::Diagnostic;
use intentc_engine::{Error, Result, Workspace};
use serde_json::{Value, json};

use crate::reply::{Exit, Reply};
use crate::{Format, Options};

#[derive(clap::Subcommand)]
pub enum Command {
    Init(init::Args),
    Do(r#do::Args),
    Parse(parse::Args),
    Check(check::Args),
    Compile(compile::Args),
    Approve(approve::Args),
    Run(run::Args),
    Resume(resume::Args),
    Answer(answer::Args),
    Runs(runs::Args),
    Why(why::Args),
    Replay(replay::Args),
    Diff(diff::Args),
    Export(export::Args),
    Prune(prune::Args),
    Eval(eval::Args),
    Save(save::Args),
    /// List, check, extend, import or try out the vocabulary
    #[command(subcommand)]
    Vocab(vocab::Command),
    /// Import, list, lint and accept requirements
    #[command(subcommand, visible_alias = "req")]
    Requirements(requirements::Command),
    /// Draft, accept or withdraw Task Contracts
    #[command(subcommand)]
    Contract(contract::Command),
    /// Build and query the graph of the code
    #[command(subcommand)]
    Code(code::Command),
    Link(link::Args),
    Plan(plan::Args),
    Bundle(bundle::Args),
    Implement(implement::Args),
    Verify(verify::Args),
    Archive(archive::Args),
    Wiki(wiki::Args),
    Serve(serve::Args),
    Worker(worker::Args),
    Doctor(doctor::Args),
    Completions(completions::Args),
}

impl Command {
    pub fn run(self, options: &Options) -> Result<Reply> {
        match self {
            Command::Requirements(requirements::Command::Graph(mut args)) if options.format == Format::Mermaid => {
                args.mermaid = true;
                args.run(&workspace()?)
            }
            _ if options.format == Format::Mermaid => Ok(Reply::new(Exit::Usage)
                .noting([Diagnostic::error("usage", "only `requirements graph` has the format `mermaid`")])),
            Command::Init(args) => args.run(),
            Command::Do(args) => args.run(options),
            Command::Parse(args) => args.run(),
            Command::Check(args) => args.run(),
            Command::Compile(args) => args.run(),
            Command::Approve(args) => args.run(),
            Command::Run(args) => args.run(options),
            Command::Resume(args) => args.run(options),
            Command::Answer(args) => args.run(options),
            Command::Runs(args) => args.run(),
            Command::Why(args) => args.run(),
            Command::Replay(args) => args.run(),
            Command::Diff(args) => args.run(),
            Command::Export(args) => args.run(),
            Command::Prune(args) => args.run(options),
            Command::Eval(args) => args.run(),
            Command::Save(args) => args.run(),
            Command::Vocab(command) => command.run(options),
            Command::Requirements(command) => command.run(options),
            Command::Contract(command) => command.run(),
            Command::Code(command) => command.run(),
            Command::Link(args) => args.run(),
            Command::Wiki(args) => args.run(),
            Command::Plan(args) => args.run(),
            Command::Bundle(args) => args.run(),
            Command::Implement(args) => args.run(),
            Command::Verify(args) => args.run(),
            Command::Archive(args) => args.run(),
            Command::Serve(args) => args.run(options),
            Command::Worker(args) => args.run(),
            Command::Doctor(args) => args.run(),
            Command::Completions(args) => Ok(args.run()),
        }
    }

    /// The members that scripts rely on, as they are when the command gets nowhere.
    pub fn fixed_members(&self) -> Value {
        match self {
            Command::Do(_) | Command::Run(_) | Command::Resume(_) => {
                json!({ "run": null, "status": "not_started", "steps": [] })
            }
            Command::Parse(_) => json!({ "hash": null, "steps": [], "confidence": 0.0, "questions": [] }),
            Command::Check(_) => json!({ "hash": null, "steps": [] }),
            Command::Vocab(vocab::Command::List(_) | vocab::Command::Coverage(_)) => json!({ "operations": [] }),
            Command::Requirements(requirements::Command::List(_) | requirements::Command::Import(_)) => {
                json!({ "requirements": [] })
            }
            Command::Requirements(requirements::Command::Status(_)) => {
                json!({ "governance": null, "execution": null, "liveness": null })
            }
            Command::Eval(_) => json!({ "complete": false, "measures": {} }),
            Command::Code(code::Command::Find(_)) => json!({ "symbols": [] }),
            Command::Verify(_) => json!({ "passed": false, "conclusion": null }),
            Command::Bundle(_) => json!({ "hash": null }),
            Command::Implement(_) => json!({ "passed": false, "branch": null }),
            _ => json!({}),
        }
    }
}

fn here() -> Result<PathBuf> {
    let gone =
        |fault| Error::environment(Diagnostic::error("unreadable", format!("cannot find the current folder: {fault}")));
    std::env::current_dir().map_err(gone)
}

fn workspace() -> Result<Workspace> {
    let mut workspace = Workspace::find(&here()?)?;
    workspace.interrupt = crate::interrupts::ASKED_TO_STOP.clone();
    workspace.progress = |line| crate::terminal::tell([line.to_owned()]);
    workspace.set_remote(temporal::remote(None));
    Ok(workspace)
}
