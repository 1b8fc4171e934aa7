//! A workspace in memory: its files by their paths.

use std::collections::BTreeMap;

use intentc_base::{Diagnostics, Source};
use intentc_intake::{self as intake, Change, Import, Opened, Options, Reading, Record};
use intentc_spec::requirement::{Knowledge, Requirement};
use intentc_spec::{RequirementId, is_source_record};

#[derive(Clone, Debug, Default)]
pub struct Workspace(pub BTreeMap<String, String>, pub Vec<Record>);

impl PartialEq for Workspace {
    fn eq(&self, other: &Workspace) -> bool {
        self.0 == other.0
    }
}

pub fn reading(name: &str, bytes: &[u8], options: &Options) -> Result<Reading, Diagnostics> {
    match intake::open(name, bytes, options)? {
        Opened::Read(reading) => Ok(*reading),
        Opened::Prose(_) => Err(intentc_base::Diagnostic::error("free-text", format!("{name} is free text")).into()),
    }
}

impl Workspace {
    #[track_caller]
    pub fn of(name: &str, text: &str) -> Workspace {
        let mut workspace = Workspace::default();
        workspace.changes(name, text);
        workspace
    }

    pub fn knowledge(&self) -> Knowledge {
        let documents = self.0.iter().filter(|(path, _)| Knowledge::wants(path));
        Knowledge::read(documents.map(|(path, text)| Source::new(path.as_str(), text.as_str())).collect())
    }

    #[track_caller]
    pub fn requirement(&self, id: &str) -> Requirement {
        let knowledge = self.knowledge();
        assert!(!knowledge.diagnostics.has_errors(), "{}", knowledge.diagnostics);
        let found = knowledge.requirements.get(&RequirementId::parse(id).unwrap());
        found.unwrap_or_else(|| panic!("no {id} in {:?}", knowledge.requirements.keys())).clone()
    }

    pub fn take(&mut self, readings: Vec<Reading>) -> Result<Import, Diagnostics> {
        let (knowledge, exists) = (self.knowledge(), |path: &str| self.0.contains_key(path));
        let import =
            intake::import(readings, intake::Workspace { knowledge: &knowledge, records: &self.1, exists: &exists })?;
        self.0.extend(import.requirements.iter().filter_map(|one| Some((one.file.clone(), one.text.clone()?))));
        for (path, text) in &import.records {
            assert!(is_source_record(path));
            self.1.retain(|record| record.path != *path);
            self.1.extend(text.iter().map(|text| Record::read(&Source::new(path.as_str(), text.as_str())).unwrap()));
        }
        Ok(import)
    }

    pub fn import(&mut self, sources: &[(&str, &str)]) -> Result<(Vec<Change>, Diagnostics), Diagnostics> {
        let readings = sources.iter().map(|(name, text)| reading(name, text.as_bytes(), &Options::default()));
        let import = self.take(readings.collect::<Result<_, _>>()?)?;
        Ok((import.requirements.iter().map(|one| one.change).collect(), import.warnings))
    }

    #[track_caller]
    pub fn changes(&mut self, name: &str, text: &str) -> Vec<Change> {
        match self.import(&[(name, text)]) {
            Ok((changes, _)) => changes,
            Err(faults) => panic!("{faults}"),
        }
    }

    #[track_caller]
    pub fn edit(&mut self, path: &str, from: &str, to: &str) {
        self.0.insert(path.to_owned(), edited(&self.0[path], from, to));
    }

    /// Each requirement's id, key and title, and under them all that it demands.
    pub fn outline(&self) -> String {
        let knowledge = self.knowledge();
        assert!(knowledge.diagnostics.is_empty(), "{}", knowledge.diagnostics);
        let mut lines = Vec::new();
        for one in knowledge.requirements.values() {
            lines.push(format!("{} ({}) {}", one.id, one.source_id.as_deref().unwrap_or("-"), one.title));
            lines.extend(one.clauses.iter().map(|clause| format!("  = {}", clause.text)));
            for scenario in &one.scenarios {
                let table =
                    |rows: &Vec<Vec<String>>| if rows.is_empty() { String::new() } else { format!(" {rows:?}") };
                let steps =
                    scenario.steps.iter().map(|step| format!("{:?} {}{}", step.keyword, step.text, table(&step.table)));
                lines.push(format!("  > {}", steps.collect::<Vec<_>>().join(" / ")));
            }
            lines.extend(one.dependencies.iter().map(|link| format!("  + {}", link.id)));
            lines.extend(one.open_questions.iter().map(|question| format!("  ? {question}")));
        }
        lines.join("\n")
    }
}

#[track_caller]
pub fn edited(text: &str, from: &str, to: &str) -> String {
    assert!(text.contains(from), "no `{from}` in {text}");
    text.replacen(from, to, 1)
}

pub fn lines_and_messages(found: &Diagnostics) -> Vec<(usize, String)> {
    let line = |one: &intentc_base::Diagnostic| Some(one.source.as_ref()?.line_and_column(one.span?.start).0);
    found.iter().map(|one| (line(one).unwrap_or(0), one.message.clone())).collect()
}

/// Each case is an edit to `text`, and the line and some of the words of an error that it must cause.
pub fn check_refusals(name: &str, text: &str, cases: &[(&str, &str, usize, &str)]) {
    for (from, to, line, words) in cases {
        let Err(faults) = Workspace::default().import(&[(name, &edited(text, from, to))]) else {
            panic!("`{to}` for `{from}` was imported");
        };
        let is_expected = |(at, message): &(usize, String)| at == line && message.contains(words);
        assert!(lines_and_messages(&faults).iter().any(is_expected), "no `{words}` at line {line}:\n{faults}");
        assert!(faults.iter().all(|fault| fault.source.as_ref().unwrap().name() == name));
    }
}
