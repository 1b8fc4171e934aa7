//! Intake: sources in, proposed requirements out.

use std::path::{Path, PathBuf};

use intentc_base::{Diagnostic, Diagnostics, Hash, Severity};
use intentc_intake::{self as intake, Import, Opened, Options, Piece, Prose, Reading, Record, folder};
use intentc_ir::{Role, Turn};
use intentc_parse::{Completion, HostedModel, Labelling, ModelError};
use serde::Serialize;
use walkdir::WalkDir;

use crate::{ErrorKind, Result, Workspace, files};

pub struct Importing<'a> {
    /// Files, folders, and `-` for standard input.
    pub paths: &'a [PathBuf],
    pub options: Options,
    pub untracked: bool,
    /// Told before the model is asked about a piece: the source, the piece's number, and how many there are.
    pub progress: &'a dyn Fn(&str, usize, usize),
}

/// An import that is ready, and has written nothing yet.
pub struct Intake {
    pub import: Import,
    pub passed_over: Vec<PassedOver>,
}

/// A document in a folder that is not imported.
#[derive(Debug, Serialize)]
pub struct PassedOver {
    pub file: String,
    pub why: String,
}

impl Workspace {
    pub fn prepare_intake(&self, asked: &Importing) -> Result<Intake> {
        let (corpus, records) = (self.corpus(), self.source_records()?);
        let (mut opened, mut passed_over, mut faults) = (Vec::new(), Vec::new(), Diagnostics::default());
        for path in asked.paths {
            let files = match path.is_dir() {
                true => self.open_folder(path, asked, &mut passed_over),
                false => vec![self.open_source(path, asked)],
            };
            for file in files {
                match file {
                    Ok(file) => opened.push(file),
                    Err(error) if error.kind == ErrorKind::Refused => faults.extend(error.diagnostics),
                    Err(error) => return Err(error),
                }
            }
        }
        if opened.is_empty() && faults.is_empty() {
            let reasons = passed_over.iter().map(|one| format!("{} was passed over: {}", one.file, one.why));
            faults.push(Diagnostic::error("import-empty", "no file there has requirements in a form that is known"));
            faults.extend(reasons.map(|reason| Diagnostic::new(Severity::Note, "import-left-out", reason)));
        }
        // Before a model is fetched or asked.
        faults.or(())?;
        let reading = |(name, opened): (String, Opened)| {
            let mut reading = match opened {
                Opened::Read(reading) => *reading,
                Opened::Prose(prose) => self.draft_from(prose, &name, &records, asked)?,
            };
            let is_inside =
                Path::new(&name).is_relative() && !name.starts_with("..") && self.root.join(&name).is_file();
            reading.tracked = is_inside && !asked.untracked;
            Ok(reading)
        };
        let readings = opened.into_iter().map(reading).collect::<Result<Vec<Reading>>>()?;
        let exists = |path: &str| self.root.join(path).exists();
        let workspace = intake::Workspace { knowledge: &corpus.knowledge, records: &records, exists: &exists };
        Ok(Intake { import: intake::import(readings, workspace)?, passed_over })
    }

    /// Writes all of it or nothing.
    pub fn complete_intake(&self, import: &Import) -> Result<()> {
        let documents =
            import.requirements.iter().filter_map(|one| Some((one.file.as_str(), Some(one.text.as_deref()?))));
        let records = import.records.iter().map(|(path, text)| (path.as_str(), text.as_deref()));
        files::write_all(&self.root, documents.chain(records))
    }

    /// What it would do to the requirements' documents, as a unified diff.
    pub fn import_difference(&self, import: &Import) -> String {
        let difference = |one: &intake::Imported| {
            let (before, after) = (self.read(&one.file).ok(), one.text.as_deref()?);
            let diff = similar::TextDiff::from_lines(before.as_ref().map_or("", |source| source.text()), after);
            let old_name = if before.is_some() { &one.file } else { "/dev/null" };
            Some(diff.unified_diff().header(old_name, &one.file).to_string())
        };
        import.requirements.iter().filter_map(difference).collect()
    }

    fn open_source(&self, path: &Path, asked: &Importing) -> Result<(String, Opened)> {
        let is_piped = path.as_os_str() == "-";
        // From outside the workspace, only a whole path names the same file wherever a command is run.
        let whole = std::fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        let name = if is_piped { "standard input".to_owned() } else { self.name_of_typed(&whole) };
        let bytes = files::bytes(path, &name)?;
        let name = if is_piped { format!("stdin:{}", Hash::of("source", 1, &bytes).short()) } else { name };
        if intentc_spec::requirement::Knowledge::wants(&name) {
            let own = Diagnostic::error("import-empty", format!("{name} is in the workspace already"));
            return Err(own.help("`intentc requirements list` shows what is there").into());
        }
        let opened = intake::open(&name, &bytes, &asked.options)?;
        Ok((name, opened))
    }

    /// Only what has a form of its own: free text costs a model's time, so it is drafted from only when it is named.
    fn open_folder(
        &self,
        top: &Path,
        asked: &Importing,
        passed_over: &mut Vec<PassedOver>,
    ) -> Vec<Result<(String, Opened)>> {
        let enters = |entry: &walkdir::DirEntry| {
            entry.depth() == 0 || !entry.file_type().is_dir() || folder::enters(&entry.file_name().to_string_lossy())
        };
        let mut opened = Vec::new();
        for entry in WalkDir::new(top).sort_by_file_name().into_iter().filter_entry(enters) {
            let path = match entry {
                Ok(entry) => entry.into_path(),
                Err(fault) => {
                    opened.push(Err(Diagnostic::error("unreadable", fault.to_string()).into()));
                    continue;
                }
            };
            let name = self.name_of_typed(&std::fs::canonicalize(&path).unwrap_or_else(|_| path.clone()));
            if !path.is_file() || !folder::is_document(&name) {
                continue;
            }
            let is_asked_for = top.to_string_lossy().contains("changes/archive") && name.ends_with("/spec.md");
            let by_path = folder::passed_over(&name, &|path| self.root.join(path).exists()).filter(|_| !is_asked_for);
            let why = match by_path.ok_or_else(|| self.open_source(&path, asked)) {
                Ok(why) => why,
                Err(Ok((_, Opened::Prose(_)))) if asked.options.dialect.is_none() => {
                    "it is free text; name it to have the model draft from it"
                }
                Err(Ok((_, Opened::Read(reading)))) if reading.is_foreign() => "it has no requirements",
                Err(Err(error)) if error.diagnostics.iter().all(|fault| fault.code == "import-empty") => {
                    "it has no requirements"
                }
                Err(file) => {
                    opened.push(file);
                    continue;
                }
            };
            passed_over.push(PassedOver { file: name, why: why.to_owned() });
        }
        opened
    }

    fn draft_from(&self, mut prose: Prose, name: &str, records: &[Record], asked: &Importing) -> Result<Reading> {
        prose.recall(records);
        let pieces = prose.pieces();
        for (number, piece) in (1..).zip(&pieces) {
            (asked.progress)(name, number, pieces.len());
            // Only a hosted model can leave a passage out, and it may do better the second time.
            if prose.take(piece, &self.ask_about(piece)?) > 0 {
                prose.take(piece, &self.ask_about(piece)?);
            }
        }
        Ok(prose.reading())
    }

    fn ask_about(&self, piece: &Piece) -> Result<String> {
        let (instructions, example, question) = (Piece::INSTRUCTIONS, Piece::EXAMPLE, &piece.question);
        let Some(endpoint) = self.endpoint()? else {
            let task = Labelling { instructions, example, labels: &Piece::LABELS, question, lines: &piece.passages };
            return self.with_embedded_model(|model| Ok(intentc_parse::label_lines(&task, model)?));
        };
        let turns = [(Role::User, example.0), (Role::Assistant, example.1), (Role::User, question)];
        match endpoint.open()?.complete(
            instructions,
            &turns.map(|(role, text)| Turn { role, text: text.to_owned() }),
            None,
        )? {
            Completion::Text(reply) => Ok(reply),
            Completion::SchemaRefused(why) | Completion::TooLong(why) => Err(ModelError(why).into()),
        }
    }
}
