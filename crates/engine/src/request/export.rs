//! A run as one document, which can be checked where there is no workspace.

use std::path::Path;

use intentc_base::{Diagnostic, Hash, Source, from_json};
use intentc_spec::ContractId;
use intentc_store::RunId;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Provenance, Replay, Why};
use crate::{Result, Workspace, files};

const FORMAT: &str = "intentc-run";
const VERSION: u32 = 1;
const UNREADABLE: &str = "bad-export";

#[derive(Serialize, Deserialize)]
struct Document {
    format: String,
    version: u32,
    /// Of `provenance`, which has the hashes of the earlier rounds.
    hash: Hash,
    provenance: Provenance,
    /// Oldest first.
    earlier_rounds: Vec<Provenance>,
}

/// An exported run, as it was read from its file.
pub struct Export {
    document: Document,
    /// With whatever [`Document`] has no place for, and no hash therefore covers.
    written: Value,
}

impl Export {
    /// Where a command takes an export or an id: whether `name` is meant as an export.
    pub fn is_named_by(name: &str) -> bool {
        name == "-" || name.ends_with(".json") || (Path::new(name).is_file() && ContractId::of_path(name).is_none())
    }

    pub fn read(path: &Path) -> Result<Export> {
        let source = files::read(path)?;
        let not_one = |fault: Diagnostic| fault.help("`intentc export RUN --out FILE` writes a run to a file");
        let written: Value = from_json(&source, UNREADABLE).map_err(not_one)?;
        if written["format"] != FORMAT {
            return Err(not_one(Diagnostic::error(UNREADABLE, format!("{} is no exported run", source.name()))).into());
        }
        check_versions(&written, &source)?;
        let mut document: Document = from_json(&source, UNREADABLE)?;
        for provenance in document.earlier_rounds.iter_mut().chain([&mut document.provenance]) {
            provenance.submission.place_faults();
        }
        Ok(Export { document, written })
    }

    pub fn replay(&self) -> Replay {
        let Document { hash, provenance, earlier_rounds, .. } = &self.document;
        let mut replay = Replay::of(provenance, Some(*hash));
        replay.rounds(&provenance.submission, earlier_rounds);
        replay.compare_json("the file", &self.written, &json!(self.document));
        replay
    }

    /// Fails if replaying it shows a difference, since its story could then be anybody's.
    pub fn why(self) -> Result<Why> {
        if let Some(difference) = self.replay().differences.into_iter().next() {
            return Err(Diagnostic::error("replay-differs", difference).help("`intentc replay` lists them all").into());
        }
        let provenance = self.document.provenance;
        let submission = provenance.submission.clone();
        Ok(Why { submission, provenance: Some(provenance), step: None, same_intent: Vec::new() })
    }
}

/// Before anything else is read, so that a newer file is not refused for its new members.
fn check_versions(written: &Value, source: &Source) -> Result<()> {
    let runs = written["earlier_rounds"].as_array().into_iter().flatten().chain([&written["provenance"]]);
    let parts = runs.flat_map(|run| {
        [
            ("provenance", run, super::provenance::VERSION),
            ("submission", &run["submission"], super::submission::VERSION),
        ]
    });
    for (kind, part, known) in std::iter::once(("export", written, VERSION)).chain(parts) {
        let (name, version) = (source.name(), &part["version"]);
        if version.as_u64().is_some_and(|version| version > known.into()) {
            let message = format!("{name} has {kind} format version {version}, and this intentc knows only {known}");
            return Err(Diagnostic::error("newer-format", message).help("upgrade intentc").into());
        }
        if *version != known {
            return Err(Diagnostic::error(UNREADABLE, format!("{name} has no valid version of its {kind}")).into());
        }
    }
    Ok(())
}

impl Workspace {
    /// Writes the run that `id` names to `out`. Gives its id and the hash of its provenance.
    pub fn export_run(&self, id: &str, out: &Path) -> Result<(RunId, Hash)> {
        let run = self.existing_run(id)?;
        let Some(hash) = run.provenance else {
            let unsealed = Diagnostic::error("run-busy", format!("run {} is under way, or was cut short", run.id));
            return Err(unsealed
                .help(format!("wait for it, or bring it to rest with `intentc resume {}`", run.id))
                .into());
        };
        let provenance = self.stored_provenance(&run)?;
        if provenance.hash() != hash {
            let changed = format!("the record of run {} is not what it was when the run last came to rest", run.id);
            return Err(Diagnostic::error("record-damaged", changed)
                .help("`intentc replay` says how it differs")
                .into());
        }
        let earlier_rounds = self.earlier_rounds(&provenance.submission)?;
        let document = Document { format: FORMAT.to_owned(), version: VERSION, hash, provenance, earlier_rounds };
        let text = format!("{:#}\n", json!(document));
        if text.len() as u64 > files::MAX_BYTES {
            let message = format!("run {} takes more than the {} MB that a file can", run.id, files::MAX_BYTES >> 20);
            return Err(Diagnostic::error("limit-exceeded", message).into());
        }
        files::write_output(out, &text)?;
        Ok((run.id, hash))
    }
}
