//! One run of an adapter's command, and the report that this very run wrote.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use intentc_base::decode;
use intentc_process::{Ending, Finished};

use super::output::{ending, excerpt, reason};
use super::site::{OUTPUT_LIMIT, before};
use super::{Adapter, Evidence, Finding, Outcome, Site, Stopped, error};

pub(super) struct Invocation<'a> {
    pub adapter: &'a Adapter,
    pub site: &'a Site,
    pub folder: PathBuf,
    /// What `{cargo}` stands for.
    pub selection: &'a [String],
}

pub(super) struct Ran {
    pub finished: Finished,
    pub status: i32,
    /// The text of each file of the report, or else standard output.
    pub reports: Vec<String>,
    shown: String,
}

impl Invocation<'_> {
    /// With its file named from the workspace's root.
    pub fn place(&self, finding: Finding) -> Finding {
        Finding { file: finding.file.map(|file| self.site.name_of(&self.folder, &file)), ..finding }
    }

    /// `files` are added as they are, with no placeholder filled in.
    pub fn run(&self, command: &[String], files: &[PathBuf]) -> Result<Ran, Stopped> {
        let (adapter, shown) =
            (self.adapter, command.iter().take(3).take_while(|word| !word.starts_with("--") && !word.contains('{')));
        let shown = format!("`{}`", shown.cloned().collect::<Vec<_>>().join(" "));
        let unwritable = |cause: std::io::Error| error(format!("cannot write in a temporary folder: {cause}"));
        let scratch = tempfile::tempdir().map_err(unwritable)?;
        let places = [("{report}", "report"), ("{settings}", "settings")];
        let fill = |text: &str| {
            places.iter().fold(text.to_owned(), |text, (mark, name)| {
                text.replace(mark, &scratch.path().join(name).to_string_lossy())
            })
        };
        if let Some(settings) = &adapter.settings {
            std::fs::write(scratch.path().join("settings"), fill(settings)).map_err(unwritable)?;
        }
        let words =
            command.iter().flat_map(|word| if word == "{cargo}" { self.selection.to_vec() } else { vec![fill(word)] });
        let words: Vec<OsString> = words.map(OsString::from).chain(files.iter().map(OsString::from)).collect();
        let timeout = adapter.timeout.map_or(self.site.timeout, Duration::from_secs);
        let mut program = self.site.program(&self.folder, &words).timeout(timeout);
        program = adapter.env.iter().fold(program, |program, (name, value)| program.env(name, fill(value)));
        for (name, folders) in &adapter.paths {
            program = program.env(name, before(name, folders.iter().map(|folder| self.folder.join(folder))));
        }
        program = adapter.output_limit.into_iter().fold(program, |program, limit| program.output_limit(limit));

        let is_told =
            command.iter().chain(&adapter.settings).chain(adapter.env.values()).any(|word| word.contains("{report}"));
        let place = is_told
            .then(|| scratch.path().join("report"))
            .or(adapter.report_at.as_ref().map(|at| self.folder.join(at)));
        let earlier = place.as_deref().map(stamps).unwrap_or_default();
        let finished = program.run().map_err(|cause| Evidence::new(Outcome::Unavailable, cause.to_string()))?;
        let Ending::Exited(status) = finished.ending else {
            return Err(error(format!("{shown} {}", ending(finished.ending, timeout))));
        };
        let reports = match &place {
            None => vec![String::from_utf8_lossy(&finished.stdout).into_owned()],
            Some(place) => {
                let written = stamps(place).into_iter().filter(|(file, stamp)| earlier.get(file) != Some(stamp));
                written
                    .map(|(file, _)| read(&file, adapter.output_limit.unwrap_or(OUTPUT_LIMIT)))
                    .collect::<Result<_, _>>()?
            }
        };
        Ok(Ran { finished, status, reports, shown })
    }
}

/// The report's files, each with what any write to it changes.
fn stamps(place: &Path) -> BTreeMap<PathBuf, (u64, i64, i64)> {
    let inside = std::fs::read_dir(place).into_iter().flatten().flatten().map(|entry| entry.path());
    let is_report =
        |file: &PathBuf| file.extension().is_some_and(|end| end == "xml" || end == "sarif" || end == "json");
    let stamp = |file: PathBuf| {
        let found = file.metadata().ok().filter(|found| found.is_file())?;
        Some((file, (found.ino(), found.ctime(), found.ctime_nsec())))
    };
    inside.filter(is_report).chain([place.to_owned()]).filter_map(stamp).collect()
}

fn read(file: &Path, limit: usize) -> Result<String, Stopped> {
    if file.metadata().is_ok_and(|found| found.len() > limit as u64) {
        return Err(error(format!("the report is larger than the `output_limit` of {limit} bytes")));
    }
    let bytes = std::fs::read(file).map_err(|cause| error(format!("cannot read the report: {cause}")))?;
    Ok(decode("the report", &bytes).map_err(|fault| error(&fault.message))?.text().to_owned())
}

impl Ran {
    pub fn output(&self) -> String {
        [&self.finished.stdout, &self.finished.stderr].map(|bytes| String::from_utf8_lossy(bytes)).join("\n")
    }

    /// Names the command and how it ended, with `what` else is wrong and the end of its output.
    pub fn told(&self, outcome: Outcome, what: &str) -> Evidence {
        let why = if self.status == 0 { String::new() } else { reason(&self.finished.stderr) };
        Evidence::new(outcome, format!("{} exited with status {}{what}{why}", self.shown, self.status))
            .with_findings(excerpt(&self.output()))
    }

    /// Each of the report's files, read. A report that an earlier run left is not among them.
    pub fn read<T>(&self, adapter: &Adapter, read: impl Fn(&str) -> Result<Vec<T>, String>) -> Result<Vec<T>, Stopped> {
        let stopped = |what: &str| Box::new(self.told(Outcome::Error, what));
        if self.reports.is_empty() {
            return Err(stopped(" and wrote no report; one from an earlier run is no evidence"));
        } else if !adapter.statuses.is_empty() && !adapter.statuses.contains(&self.status) {
            return Err(stopped(", so it did not finish"));
        }
        let all: Result<Vec<_>, _> = self.reports.iter().map(|report| read(report)).collect();
        Ok(all
            .map_err(|why| stopped(&format!(", and its report cannot be read ({why})")))?
            .into_iter()
            .flatten()
            .collect())
    }
}
