//! All that a dialect finds in one source.

use std::collections::{BTreeMap, HashMap};
use std::fmt;

use intentc_base::{Diagnostic, Diagnostics, Source, Span};
use intentc_spec::Scenario;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::Role;
use crate::candidate::{Candidate, Text};
use crate::item::{Item, scenario_meaning, settle_scenarios};
use crate::wording::digest;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Dialect {
    SpecKit,
    Openspec,
    Kiro,
    Gherkin,
    Rfc2119,
    Table,
    List,
    Marked,
    Yaml,
    Text,
}

impl fmt::Display for Dialect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// What a person may say about a source, where its content does not tell.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Options {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub encoding: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dialect: Option<Dialect>,
    /// The headings of a table's columns.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub columns: BTreeMap<Role, String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct LeftOut {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
    pub what: String,
    pub why: String,
}

/// What an OpenSpec change does beside giving text.
#[derive(Default)]
pub(crate) struct Delta {
    /// The keys of the items that are meant to replace one.
    pub modified: Vec<String>,
    pub removed: Vec<Text>,
    /// From, and to.
    pub renamed: Vec<(Text, String)>,
}

/// A scenario that belongs to a user story, and names no requirement.
pub(crate) struct Story {
    pub number: String,
    pub title: String,
    pub scenario: Scenario,
}

pub struct Reading {
    pub(crate) source: Source,
    pub(crate) dialect: Dialect,
    pub(crate) options: Options,
    /// Whether `verify` is to watch it.
    pub tracked: bool,
    /// What its ids should begin with, in any words.
    pub(crate) scope: String,
    /// The folder that a tool keeps this feature or capability in. Another folder holds another one, however alike.
    pub(crate) home: Option<String>,
    pub(crate) items: Vec<Item>,
    /// Requirements that come with the id that they are to have.
    pub(crate) declared: Vec<Candidate>,
    pub(crate) stories: Vec<Story>,
    pub(crate) delta: Option<Delta>,
    /// What the model said of each passage of a free text, by its digest.
    pub(crate) passages: BTreeMap<String, String>,
    pub(crate) left_out: Vec<LeftOut>,
    pub(crate) found: Diagnostics,
}

impl Reading {
    pub(crate) fn new(source: &Source, dialect: Dialect) -> Reading {
        Reading {
            source: source.clone(),
            dialect,
            options: Options::default(),
            tracked: true,
            scope: String::new(),
            home: None,
            items: Vec::new(),
            declared: Vec::new(),
            stories: Vec::new(),
            delta: None,
            passages: BTreeMap::new(),
            left_out: Vec::new(),
            found: Diagnostics::default(),
        }
    }

    pub(crate) fn line(&self, span: Span) -> usize {
        self.source.line(span.start)
    }

    pub(crate) fn leave_out(&mut self, span: Span, what: impl Into<String>, why: &str) {
        self.left_out.push(LeftOut { line: Some(self.line(span)), what: what.into(), why: why.to_owned() });
    }

    /// What every dialect needs done to what it found.
    pub(crate) fn settled(mut self, options: &Options) -> Reading {
        self.options = options.clone();
        self.items.iter_mut().for_each(Item::settle);
        let mut scenarios: Vec<Scenario> = self.stories.iter().map(|story| story.scenario.clone()).collect();
        settle_scenarios(&mut scenarios);
        self.stories.iter_mut().zip(scenarios).for_each(|(story, scenario)| story.scenario = scenario);
        self.left_out.sort_by_key(|one| one.line);

        let mut first_lines = HashMap::new();
        for (key, span) in self.items.iter().filter_map(|item| Some((item.key.as_ref()?, item.span))) {
            let line = self.line(span);
            if let Some(first) = first_lines.insert(key.to_lowercase(), line) {
                let message = format!("`{key}` is given twice, at lines {first} and {line}");
                self.found.push(Diagnostic::error("import-duplicate-id", message).at(span).help("give each its own"));
            }
        }
        self.found.sort_by_key(|fault| fault.span);
        self.found = self.found.in_source(&self.source);
        self
    }

    pub fn is_empty(&self) -> bool {
        let changes = self.delta.as_ref().is_some_and(|delta| delta.removed.len() + delta.renamed.len() > 0);
        self.items.is_empty() && self.declared.is_empty() && !changes
    }

    /// Whether it is a table or a YAML file that is about something else.
    pub fn is_foreign(&self) -> bool {
        let is_other_yaml = self.dialect == Dialect::Yaml && !self.source.text().to_uppercase().contains("ATOMIC");
        is_other_yaml || self.found.iter().any(|fault| fault.code == "import-empty")
    }

    /// The digest of what it means beside its requirements, if anything.
    pub(crate) fn rest(&self) -> Option<String> {
        let mut rest: Vec<Value> = self.stories.iter().map(|story| scenario_meaning(&story.scenario)).collect();
        rest.sort_by_cached_key(Value::to_string);
        for delta in self.delta.iter() {
            rest.extend(delta.removed.iter().map(|name| json!(name.value)));
            rest.extend(delta.renamed.iter().map(|(from, to)| json!([from.value, to])));
        }
        (!rest.is_empty()).then(|| digest(&rest))
    }
}
