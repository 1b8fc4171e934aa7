//! A recorded run, saved as a case or as an example for the parser.

mod suite_text;

use std::path::{Path, PathBuf};

use intentc_base::{Diagnostic, Source, quoted_list};
use intentc_engine::request::Submission;
use intentc_engine::{Error, Result, Workspace, files, stands_alone};
use intentc_ir::Intent;

pub(crate) use suite_text::{Entry, SuiteText};

/// What the person says that the request should give.
pub enum Right<'a> {
    AsRecorded,
    /// The intent in this file.
    Corrected(&'a Path),
    Question,
}

pub struct Saved {
    pub file: PathBuf,
    /// The words, and each answer that added to them.
    pub request: String,
    pub expected: Option<Intent>,
    pub replaced: bool,
    pub warnings: Vec<Diagnostic>,
}

/// Saves the request that `id` names in `suite`, or without one among the workspace's examples.
pub fn save(workspace: &Workspace, id: &str, right: &Right, suite: Option<&Path>) -> Result<Saved> {
    let submission = request_named(workspace, id)?;
    let answers = submission.request().into_iter().flat_map(|request| &request.answers);
    let added = answers.filter(|answer| answer.adds).map(|answer| answer.answer.as_str());
    let request = std::iter::once(submission.origin.words()).chain(added).collect::<Vec<_>>().join("\n");
    let context = &submission.context;

    let file = suite.map_or_else(|| workspace.examples_path(), Path::to_owned);
    let written = match right {
        Right::Question if is_examples(workspace, &file) => {
            let empty = Diagnostic::error("unsavable", "an example needs an intent");
            return Err(empty.help("save it as a case of another suite").into());
        }
        Right::Question => None,
        Right::Corrected(path) => Some(files::read(path)?),
        Right::AsRecorded => match submission.questions().first() {
            Some(open) => {
                let message = format!("this is only a guess, and it still asks: {}", open.text);
                let help = format!(
                    "give the right intent with `--intent FILE`, mark it `--unservable`, or use `intentc answer {} …`",
                    open.id
                );
                return Err(Diagnostic::error("open-question", message).help(help).into());
            }
            None => Some(Source::new("the parsed intent", submission.text.as_str())),
        },
    };
    let valid = |written: Source| -> Result<Intent> {
        let (intent, text) = Intent::read(&written, workspace.vocabulary()?)?;
        if let Some(input) = intent.inputs.first() {
            let fault = Diagnostic::error("unsavable", "the intent of a request has no inputs").at(input.name.span);
            return Err(fault.in_source(&text).help("write the value in its place").into());
        }
        let valid = workspace.validate_unrecorded(intent, &request, context);
        Ok(valid.map_err(|error| Error::from(error.diagnostics.in_source(&text)))?.intent().clone())
    };
    let expected = written.map(valid).transpose()?;

    let entry = Entry { id: None, request: &request, context, expected: expected.as_ref() };
    let replaced = SuiteText::open(&file)?.put(&[entry], workspace)? > 0;
    let unused = (is_examples(workspace, &file) && !stands_alone(context)).then(|| {
        Diagnostic::warning("unused-example", "this request rests on earlier turns or results, so no model is shown it")
            .help("`intentc eval examples.toml` still measures it")
    });
    Ok(Saved { file, request, expected, replaced, warnings: unused.into_iter().collect() })
}

fn is_examples(workspace: &Workspace, file: &Path) -> bool {
    let folder = |file: &Path| std::path::absolute(file).ok()?.parent()?.canonicalize().ok();
    let examples = workspace.examples_path();
    file.file_name() == examples.file_name() && folder(file) == folder(&examples)
}

/// The hash of an intent or a plan may stand for several requests, and to save the wrong one would go unnoticed.
fn request_named(workspace: &Workspace, id: &str) -> Result<Submission> {
    let why = workspace.why(id)?;
    let start = id.split(['/', '.']).next().unwrap_or(id).to_lowercase();
    let of_run = why.provenance.iter().flat_map(|story| [story.run.to_string(), story.hash().to_string()]);
    let is_exact = of_run.chain([why.submission.hash().to_string()]).any(|name| name.starts_with(&start));
    let mut found = vec![why.submission];
    for row in why.same_intent.iter().filter(|_| !is_exact) {
        if row.origin != found[0].origin.words() {
            found.push(workspace.why(&row.hash.to_string())?.submission);
        }
    }
    found.retain(|submission| submission.request().is_some());
    if found.len() > 1 {
        let message = format!("`{id}` was given by more than one request");
        let names = quoted_list(found.iter().map(|submission| submission.hash().short()));
        let help = format!("name one of {names}; `intentc why HASH` shows each");
        return Err(Diagnostic::error("ambiguous-id", message).help(help).into());
    }
    let wordless = || {
        Diagnostic::error("unsavable", format!("`{id}` did not come from a request, so it has no words to save"))
            .help("name what `intentc do` or `intentc parse` gave")
    };
    Ok(found.pop().ok_or_else(wordless)?)
}
