use std::path::PathBuf;

use intentc_engine::requirements::{Importing, Intake};
use intentc_engine::{Result, Workspace};
use intentc_intake::{Change, Dialect, Import, Options, Role, Summary};
use serde_json::json;

use crate::reply::{Exit, Reply};
use crate::show::{counted, indented, one_line, table};
use crate::terminal;

/// Turn documents as they are into proposed requirements. Importing again loses no edit
#[derive(clap::Args)]
pub struct Args {
    /// Files, folders, or - for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Show the difference, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// The files' encoding, if it is not UTF-8 and they have no BOM
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
    /// Read them as spec-kit, openspec, kiro, gherkin, rfc2119, table, list, marked, yaml or text, whatever they look like
    #[arg(long = "as", value_name = "FORM", value_parser = dialect)]
    dialect: Option<Dialect>,
    /// Name a table's column of id, title, text, reason, acceptance, depends, questions or status
    #[arg(long, value_name = "ROLE=HEADING", value_parser = column)]
    column: Vec<(Role, String)>,
    /// Do not have `verify` fail when they change
    #[arg(long)]
    untracked: bool,
}

fn dialect(text: &str) -> serde_json::Result<Dialect> {
    serde_json::from_value(text.to_lowercase().into())
}

fn column(text: &str) -> std::result::Result<(Role, String), String> {
    let (role, heading) = text.split_once('=').ok_or("write it as in `text=Description`")?;
    Ok((serde_json::from_value(role.to_lowercase().into()).map_err(|fault| fault.to_string())?, heading.to_owned()))
}

impl Args {
    pub fn run(self, workspace: &Workspace) -> Result<Reply> {
        let options =
            Options { encoding: self.encoding, dialect: self.dialect, columns: self.column.into_iter().collect() };
        let progress =
            |name: &str, number, count| terminal::tell([format!("Drafting from {name}: piece {number} of {count}")]);
        let asked = Importing { paths: &self.paths, options, untracked: self.untracked, progress: &progress };
        let Intake { import, passed_over } = workspace.prepare_intake(&asked)?;
        let diff = self.dry_run.then(|| workspace.import_difference(&import));
        if !self.dry_run {
            workspace.complete_intake(&import)?;
        }
        let word = |change| intentc_base::word_for(change).replace('_', " ");
        let rows =
            import.requirements.iter().map(|one| [word(one.change), one.id.to_string(), one_line(&one.title, 70)]);
        let next = if self.dry_run { "Nothing was written.".to_owned() } else { next_step(&import) };
        Ok(Reply::new(Exit::Done)
            .saying(diff.iter().flat_map(|diff| diff.lines().chain([""])).map(str::to_owned))
            .saying(import.sources.iter().flat_map(summary))
            .saying(passed_over.iter().map(|one| format!("{}: passed over, as {}", one.file, one.why)))
            .saying(std::iter::once(String::new()).chain(table(rows)))
            .advising([next])
            .with(json!({ "requirements": import.requirements, "sources": import.sources, "passed_over": passed_over, "diff": diff }))
            .noting(import.warnings))
    }
}

fn summary(source: &Summary) -> Vec<String> {
    let counts = [counted(source.requirements, "requirement"), counted(source.scenarios, "scenario")].join(" and ");
    let left_out = source.left_out.iter().map(|one| {
        let place = one.line.map(|line| format!(" at line {line}")).unwrap_or_default();
        format!("left out{place}: {}, as {}", one.what, one.why)
    });
    std::iter::once(format!("{}: {}, with {counts}", source.file, source.dialect)).chain(indented(left_out)).collect()
}

fn next_step(import: &Import) -> String {
    let new = import.requirements.iter().filter(|one| matches!(one.change, Change::Added | Change::Updated));
    let new: Vec<&str> = new.map(|one| one.id.as_str()).collect();
    let read = "Next: read knowledge/requirements/, then `intentc requirements";
    let unproved = |one: &&Summary| {
        one.unmapped > 0 || (one.scenarios == 0 && import.requirements.iter().any(|it| it.change == Change::Added))
    };
    match (import.sources.iter().find(unproved), &import.sources[..]) {
        (Some(source), _) => format!("{read} map {}` to give them scenarios", source.name),
        _ if new.is_empty() => "Nothing changed in meaning. Next: `intentc plan`".to_owned(),
        _ if new.len() <= 4 => format!("{read} transition {} --to accepted`", new.join(" ")),
        (_, [source]) => format!("{read} transition {} --to accepted`", source.name),
        _ => format!("{read} transition ID… --to accepted`, where a source stands for all its ids"),
    }
}
