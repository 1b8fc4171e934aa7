//! What the workspace remembers of a source: one file for each, under `knowledge/sources/`.

use std::collections::BTreeMap;

use intentc_base::{Diagnostic, Source, Span, check_version, from_toml, shell_word};
use intentc_spec::{Keyword, RequirementId, Scenario};
use serde::{Deserialize, Serialize};

use crate::item::{scenario, step};
use crate::{Dialect, Options};

const VERSION: u32 = 1;
const HEAD: &str = "# Written by `intentc requirements import`. Commit it.\n";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Record {
    /// Where the record itself is.
    #[serde(skip)]
    pub path: String,
    version: u32,
    pub file: String,
    pub dialect: Dialect,
    pub tracked: bool,
    /// What the ids of its requirements begin with.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub prefix: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) home: Option<String>,
    /// Whether it is an OpenSpec change.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) change: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) rest: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub options: Options,
    /// The digest of what the source said for each.
    #[serde(default)]
    pub requirements: BTreeMap<RequirementId, String>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) passages: BTreeMap<String, String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub scenarios: Vec<StoryScenario>,
}

/// A user story's scenario, and the requirements that it proves.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StoryScenario {
    /// The story's number, and its own.
    pub number: String,
    pub story: String,
    pub name: String,
    pub steps: Vec<(Keyword, String)>,
    pub proves: Vec<RequirementId>,
    /// Until then, `proves` is a suggestion.
    pub accepted: bool,
}

impl StoryScenario {
    pub(crate) fn scenario(&self) -> Scenario {
        scenario(&self.name, self.steps.iter().map(|(keyword, text)| step(*keyword, text)).collect(), Span::default())
    }
}

fn is_default(options: &Options) -> bool {
    *options == Options::default()
}

impl Record {
    pub(crate) fn new(path: String, reading: &crate::Reading) -> Record {
        Record {
            path,
            version: VERSION,
            file: reading.source.name().to_owned(),
            dialect: reading.dialect,
            tracked: reading.tracked,
            prefix: String::new(),
            home: reading.home.clone(),
            change: reading.delta.is_some(),
            rest: reading.rest(),
            options: reading.options.clone(),
            requirements: BTreeMap::new(),
            passages: reading.passages.clone(),
            scenarios: Vec::new(),
        }
    }

    pub fn read(source: &Source) -> Result<Record, Diagnostic> {
        let help = "restore it from git, or delete it and import its source again";
        check_version(source, "record", "bad-source-record", VERSION)?;
        let record: Record = from_toml(source, "bad-source-record").map_err(|fault| fault.help(help))?;
        Ok(Record { path: source.name().to_owned(), ..record })
    }

    pub fn text(&self) -> String {
        HEAD.to_owned() + &toml::to_string(self).expect("a record is made of text, lists and tables")
    }

    /// Whether a person who typed `name` means this source: by its file, a folder that it is in, or its prefix.
    pub fn answers_to(&self, name: &str) -> bool {
        let name = name.trim_start_matches("./").trim_end_matches('/');
        let folder = self.file.rsplit_once('/').map_or("", |(folder, _)| folder);
        let ends = |path: &str| path.strip_suffix(name).is_some_and(|rest| rest.is_empty() || rest.ends_with('/'));
        !name.is_empty() && (ends(&self.file) || ends(folder) || self.prefix.eq_ignore_ascii_case(name))
    }

    /// A word for a command line that means this source.
    pub fn name(&self) -> String {
        shell_word(&self.file)
    }

    /// The command that imports it as before.
    pub fn import_command(&self) -> String {
        let Options { encoding, dialect, columns } = &self.options;
        let mut words = vec![format!("intentc requirements import {}", shell_word(&self.file))];
        words.extend(encoding.iter().map(|encoding| format!("--encoding {}", shell_word(encoding))));
        words.extend(dialect.iter().map(|dialect| format!("--as {dialect}")));
        words.extend(columns.iter().map(|(role, name)| format!("--column {}", shell_word(&format!("{role}={name}")))));
        words.join(" ")
    }
}
