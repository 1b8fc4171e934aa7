//! The Requirement IR, and the documents under `knowledge/` that it is read from.

mod clauses;
mod document;
mod front_matter;
mod guidance;
mod identity;
mod knowledge;
mod lines;
mod lists;
mod markup;
pub(crate) mod relations;
mod scenarios;
mod sections;

use std::fmt;

use indexmap::IndexMap;
use intentc_base::{Diagnostics, Hash, Source, Span};
use serde::{Deserialize, Serialize};

pub use self::clauses::english_strength;
pub use self::guidance::Guidance;
pub use self::markup::unwrapped;
pub use self::sections::reads_as_structure;
use crate::{Link, RequirementId, Scenario};

#[derive(Clone, Debug)]
pub struct Requirement {
    pub id: RequirementId,
    pub title: String,
    /// What the file says. Only its governance record makes that count.
    pub status: Option<Status>,
    pub supersedes: Option<Link<RequirementId>>,
    /// What a line `Superseded by ID` above the first section names. It is a remark, and replaces nothing.
    pub replacement_note: Option<Link<RequirementId>>,
    /// `liveness: n/a`
    pub exempt: bool,
    pub tags: Vec<String>,
    pub problem: String,
    pub clauses: Vec<Clause>,
    pub scenarios: Vec<Scenario>,
    pub dependencies: Vec<Link<RequirementId>>,
    pub children: Vec<Link<RequirementId>>,
    pub source_trace: Vec<String>,
    pub open_questions: Vec<String>,
    /// The file that it was imported from, by its path from the workspace's root.
    pub imported_from: Option<String>,
    /// Its id, number or name there, as written.
    pub source_id: Option<String>,
    /// From the heading `Scenarios` to the last line under it.
    pub scenarios_section: Option<Span>,
    /// Named by its path from the workspace's root, with `/`.
    pub source: Source,
    pub id_span: Span,
    /// The status, or the id if there is none.
    pub status_span: Span,
}

#[derive(Clone, Debug, Serialize)]
pub struct Clause {
    pub id: Option<String>,
    pub text: String,
    pub strength: Option<Strength>,
    /// The subheading that it stands under.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub heading: Option<String>,
    #[serde(skip)]
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Strength {
    Must,
    MustNot,
    Should,
    ShouldNot,
    May,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Proposed,
    Accepted,
    Rejected,
    Deprecated,
    Superseded,
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl Requirement {
    /// What an acceptance names.
    pub fn hash(&self) -> Hash {
        identity::hash(self)
    }

    /// The file's text with this status, and all else, line ends included, as it was.
    pub fn text_with_status(&self, status: Status) -> String {
        front_matter::with_field(self.source.text(), "status", &status.to_string())
    }

    /// The file's text with this `section`, heading included, in the place of its scenarios.
    pub fn text_with_scenarios(&self, section: &str) -> String {
        let text = self.source.text();
        let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
        let place = text.rfind("\n## Source Trace").unwrap_or(text.len());
        let Span { start, end } = self.scenarios_section.unwrap_or((place..place).into());
        let section = section.lines().collect::<Vec<_>>().join(line_end);
        let parts = [&text[..start], &section, &text[end..]].map(str::trim).into_iter().filter(|part| !part.is_empty());
        parts.collect::<Vec<_>>().join(&line_end.repeat(2)) + line_end
    }

    /// The file's text with `supersedes: OLD`, and all else as it was.
    pub fn text_superseding(&self, old: &RequirementId) -> String {
        front_matter::with_field(self.source.text(), "supersedes", old.as_str())
    }
}

/// Every typed document under `knowledge/`.
#[derive(Clone, Debug, Default)]
pub struct Knowledge {
    /// In the order of their ids. Of documents that share an id, the first.
    pub requirements: IndexMap<RequirementId, Requirement>,
    /// The ids of decisions, guidance and proposals.
    pub other_ids: std::collections::BTreeSet<RequirementId>,
    /// The guidance that has not been ended.
    pub guidance: Vec<Guidance>,
    /// Requirements whose document is at fault or whose id is used twice, as far as their ids can be told.
    pub faulty: std::collections::BTreeSet<RequirementId>,
    /// What could not be read, or not understood.
    pub diagnostics: Diagnostics,
}
