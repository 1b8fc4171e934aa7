//! The command line. Each command is a file under `commands/` that calls the engine and gives a [`Reply`].

mod commands;
mod interrupts;
#[cfg(test)]
mod reference;
mod reply;
mod show;
mod terminal;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, ValueEnum};
use intentc_base::Diagnostic;

use commands::Command;
use reply::{Exit, Reply};

/// Compiles intent before anything acts on it: a request becomes a typed, hashed plan that is validated, approved and
/// run with full provenance. A requirement passes a human gate, and becomes a contract that real tools verify.
#[derive(Parser)]
#[command(version, after_help = EXIT_STATUS)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    options: Options,
}

const EXIT_STATUS: &str =
    "Exit status: 0 done; 1 refused, or did not pass; 2 wrong usage; 3 waiting for a person; 4 the environment failed.";

#[derive(clap::Args)]
#[command(next_help_heading = "Options of every command")]
struct Options {
    /// Work as if started in this folder
    #[arg(short = 'C', global = true, value_name = "FOLDER")]
    folder: Option<PathBuf>,
    /// Print text, or one JSON document
    #[arg(long, global = true, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// Give the approval or confirmation that the command would ask for; it never answers a question
    #[arg(short, long, global = true)]
    yes: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    Text,
    Json,
    /// Only for `requirements graph`
    #[value(hide = true)]
    Mermaid,
}

fn main() -> ExitCode {
    match Cli::try_parse() {
        Ok(Cli { command, options }) => {
            interrupts::watch();
            let fixed_members = command.fixed_members();
            let reply = options.enter_folder().and_then(|()| command.run(&options)).unwrap_or_else(Reply::from);
            reply.with_defaults(fixed_members).print(options.format)
        }
        Err(usage) if usage.use_stderr() && asks_for_json() => {
            let message = usage.to_string().trim_start_matches("error: ").trim_end().to_owned();
            Reply::new(Exit::Usage).noting([Diagnostic::error("usage", message)]).print(Format::Json)
        }
        Err(usage) => usage.exit(),
    }
}

/// Looks at the raw arguments, for when they cannot be parsed.
fn asks_for_json() -> bool {
    let arguments: Vec<_> = std::env::args_os().take_while(|argument| argument != "--").collect();
    arguments.iter().any(|argument| argument == "--format=json")
        || arguments.windows(2).any(|pair| pair == ["--format", "json"])
}

impl Options {
    fn enter_folder(&self) -> intentc_engine::Result<()> {
        let Some(folder) = &self.folder else { return Ok(()) };
        let unusable = |fault| Diagnostic::error("unreadable", format!("cannot work in {}: {fault}", folder.display()));
        Ok(std::env::set_current_dir(folder).map_err(unusable)?)
    }
}
