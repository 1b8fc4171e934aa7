use std::path::PathBuf;

use intentc_base::{Diagnostic, Diagnostics, Severity};
use intentc_engine::{Result, Workspace, files};
use intentc_intake::export;
use serde_json::json;

use crate::reply::{Exit, Reply};
use crate::show::counted;

/// Write every requirement as CSV or YAML, or a report of where they stand as HTML
#[derive(clap::Args)]
pub struct Args {
    /// By default, standard output
    file: Option<PathBuf>,
    /// By default, the file's extension tells
    #[arg(long = "as", value_name = "FORM", value_enum, ignore_case = true)]
    form: Option<Form>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Form {
    Csv,
    #[value(alias = "yml")]
    Yaml,
    Html,
}

impl Args {
    pub fn run(self, workspace: &Workspace) -> Result<Reply> {
        let by_name =
            self.file.as_ref().and_then(|file| clap::ValueEnum::from_str(file.extension()?.to_str()?, true).ok());
        let Some(form) = self.form.or(by_name) else {
            let usage = Diagnostic::error("usage", "name a .csv, .yaml or .html file, or give the form with `--as`");
            return Ok(Reply::new(Exit::Usage).noting([usage]));
        };
        let corpus = workspace.corpus();
        // What cannot be read would be missing from the export. The report shows it as a fault.
        let unread = corpus.knowledge.diagnostics.iter().filter(|fault| fault.severity == Severity::Error);
        let whole = || unread.cloned().collect::<Diagnostics>().or(&corpus);
        let text = match form {
            Form::Csv => export::csv(whole()?),
            Form::Yaml => export::yaml(whole()?),
            Form::Html => intentc_serve::report(workspace)?,
        };
        let count = corpus.knowledge.requirements.len();
        let reply = Reply::new(Exit::Done).with(json!({ "count": count, "file": self.file }));
        let Some(file) = self.file.filter(|file| file.as_os_str() != "-") else {
            return Ok(reply.saying(text.lines().map(str::to_owned)).with(json!({ "text": text })));
        };
        workspace.refuse_to_overwrite_source(&file)?;
        // Without a BOM, Excel does not take CSV for UTF-8.
        files::write_output(&file, &format!("{}{text}", if form == Form::Csv { "\u{feff}" } else { "" }))?;
        Ok(reply.saying([format!("Wrote {} to {}", counted(count, "requirement"), file.display())]))
    }
}
