//! The stored form of a subject's history.

use std::collections::BTreeMap;
use std::fmt;

use intentc_base::{Diagnostic, Diagnostics, Hash, Source, check_version, from_toml};
use serde::{Deserialize, Serialize};

use crate::requirement::Status;
use crate::{ContractId, RequirementId};

pub const FOLDER: &str = "knowledge/governance";
const VERSION: u32 = 1;
/// Of the hashes of requirements, contracts and the policy.
pub const HASH_VERSION: u32 = 1;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Subject {
    Requirement(RequirementId),
    Contract(ContractId),
    /// `[verify]` in `intentc.toml`.
    Policy,
}

impl Subject {
    /// Of its record, from the workspace's root.
    pub fn path(&self) -> String {
        match self {
            Subject::Requirement(id) => format!("{FOLDER}/requirements/{id}.toml"),
            Subject::Contract(id) => format!("{FOLDER}/contracts/{id}.toml"),
            Subject::Policy => format!("{FOLDER}/policy.toml"),
        }
    }

    pub fn of_path(path: &str) -> Option<Subject> {
        let subject = match path.strip_prefix(FOLDER)?.strip_suffix(".toml")?.split('/').collect::<Vec<_>>()[..] {
            ["", "requirements", id] => Subject::Requirement(RequirementId::parse(id)?),
            ["", "contracts", id] => Subject::Contract(ContractId::new(id)),
            ["", "policy"] => Subject::Policy,
            _ => return None,
        };
        (subject.path() == path).then_some(subject)
    }
}

impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Subject::Requirement(id) => id.fmt(f),
            Subject::Contract(id) => id.fmt(f),
            Subject::Policy => f.write_str("the verification policy"),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Record {
    version: u32,
    /// Oldest first.
    pub entries: Vec<Entry>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Entry {
    pub action: Action,
    pub by: String,
    pub at: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// Of the subject's text at the time.
    pub hash: Hash,
    pub hash_version: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replaced_by: Option<RequirementId>,
    /// What a contract's change is measured from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub base: Option<Base>,
    /// When a contract was accepted: its requirements, by id, and their scenarios' steps, by `ID/SCENARIO`.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub scenarios: BTreeMap<String, Hash>,
    /// When a contract was archived: each file that its work changed, as the work left it.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub settled: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub review: Option<Review>,
    /// When a contract was accepted or archived: the body of each bound test that there was, by its selector.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub tests: BTreeMap<String, Hash>,
    /// When the policy was accepted: the seals of the entries that none of its signers had signed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub vouches: Vec<Hash>,
    /// An SSH signature of its [seal](Record::seal).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub signature: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Proposed,
    Accepted,
    /// Accepted, with no work on it yet.
    Backlogged,
    /// Taken out of the backlog by the acceptance of a contract.
    Started,
    Rejected,
    Deprecated,
    Superseded,
    Archived,
    Withdrawn,
    Reviewed,
}

/// A tree: a commit, and how the files differed from it.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Base {
    /// Absent before a repository's first commit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commit: Option<String>,
    /// The commit's tree, by which it is found again if it is reworded or signed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tree: Option<String>,
    /// The content id of each file that differed, or an empty string if it was deleted.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub files: BTreeMap<String, String>,
}

/// A person's verdict on the code as it was.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Review {
    /// Absent for a review of the whole contract.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scenario: Option<String>,
    /// What was reviewed, if it was not the whole tree. `tree` is then the hash of that alone.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub part: Option<String>,
    pub tree: Hash,
    pub passed: bool,
}

impl Entry {
    pub fn new(action: Action, hash: Hash, by: &str, at: &str, reason: Option<&str>) -> Entry {
        Entry {
            action,
            by: by.to_owned(),
            at: at.to_owned(),
            reason: reason.map(str::to_owned),
            hash,
            hash_version: HASH_VERSION,
            replaced_by: None,
            base: None,
            scenarios: BTreeMap::new(),
            settled: BTreeMap::new(),
            review: None,
            tests: BTreeMap::new(),
            vouches: Vec::new(),
            signature: None,
        }
    }

    pub fn names(&self, hash: Hash) -> bool {
        self.hash_version == HASH_VERSION && self.hash == hash
    }
}

impl fmt::Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl Action {
    pub(super) fn status(self) -> Option<Status> {
        match self {
            Action::Proposed => Some(Status::Proposed),
            Action::Accepted | Action::Backlogged | Action::Started => Some(Status::Accepted),
            Action::Rejected => Some(Status::Rejected),
            Action::Deprecated => Some(Status::Deprecated),
            Action::Superseded => Some(Status::Superseded),
            Action::Archived | Action::Withdrawn | Action::Reviewed => None,
        }
    }
}

impl Record {
    /// The latest entry that is not a review.
    pub fn latest(&self) -> Option<&Entry> {
        self.entries.iter().rfind(|entry| entry.action != Action::Reviewed)
    }

    /// The latest entry in which a person accepted the text.
    pub fn acceptance(&self) -> Option<&Entry> {
        self.entries.iter().rfind(|entry| matches!(entry.action, Action::Accepted | Action::Backlogged))
    }

    /// The bodies of its tests, as they were when the contract was last accepted or archived.
    pub fn pins(&self) -> Option<&BTreeMap<String, Hash>> {
        let last = self.entries.iter().rfind(|entry| matches!(entry.action, Action::Accepted | Action::Archived));
        last.map(|entry| &entry.tests)
    }

    /// The latest review of this `part` with this `content`, and whether it passed.
    pub fn review_of(&self, part: &str, content: Hash) -> Option<(&Entry, bool)> {
        let reviews = self.entries.iter().filter_map(|entry| Some((entry, entry.review.as_ref()?)));
        let of_it = reviews.filter(|(_, review)| review.part.as_deref() == Some(part) && review.tree == content);
        of_it.max_by_key(|(entry, _)| &entry.at).map(|(entry, review)| (entry, review.passed))
    }

    /// What a signature covers: the entry, its subject and the last of the `earlier` ones, so that it cannot be moved or
    /// repeated. Reviews of parts are no links of that chain, since two branches may each add some.
    pub fn seal(subject: &Subject, earlier: &[Entry], entry: &Entry) -> Hash {
        let unsigned = |entry: &Entry| Entry { signature: None, ..entry.clone() };
        let is_link = |entry: &&Entry| entry.review.as_ref().is_none_or(|review| review.part.is_none());
        let previous = earlier.iter().rfind(is_link).filter(|_| is_link(&entry));
        Hash::of("governance entry", 1, &(subject.path(), previous.map(unsigned), unsigned(entry)))
    }

    /// The first base since the contract was last archived: accepting again does not move it.
    pub fn base(&self) -> Option<&Base> {
        let this_time = self.entries.iter().rev().take_while(|entry| entry.action != Action::Archived);
        this_time.filter_map(|entry| entry.base.as_ref()).last()
    }
}

#[derive(Clone, Debug, Default)]
pub struct Records {
    pub by_subject: BTreeMap<Subject, Record>,
    pub diagnostics: Diagnostics,
}

impl Records {
    pub fn read(sources: Vec<Source>) -> Records {
        let mut records = Records::default();
        for source in sources {
            match read_one(&source) {
                Ok((subject, record)) => drop(records.by_subject.insert(subject, record)),
                Err(fault) => records.diagnostics.push(fault.in_source(&source)),
            }
        }
        records
    }

    pub fn get(&self, subject: &Subject) -> Option<&Record> {
        self.by_subject.get(subject)
    }

    /// Every entry, with its subject and its seal.
    pub fn sealed(&self) -> impl Iterator<Item = (&Subject, &Entry, Hash)> {
        self.by_subject.iter().flat_map(|(subject, Record { entries, .. })| {
            entries
                .iter()
                .enumerate()
                .map(move |(at, entry)| (subject, entry, Record::seal(subject, &entries[..at], entry)))
        })
    }

    /// Adds `entries`, and gives the record's new text.
    pub fn append(&mut self, subject: &Subject, entries: impl IntoIterator<Item = Entry>) -> String {
        let record = self.by_subject.entry(subject.clone()).or_insert(Record { version: VERSION, entries: Vec::new() });
        record.entries.extend(entries);
        format!(
            "# Written by intentc. Commit it, and do not edit it.\n{}",
            toml::to_string(record).expect("a record is plain TOML")
        )
    }
}

fn read_one(source: &Source) -> Result<(Subject, Record), Diagnostic> {
    let refuse = |message: String| Diagnostic::error("bad-record", message);
    let subject = Subject::of_path(source.name())
        .ok_or_else(|| refuse("this is not the name of a governance record".to_owned()))?;
    check_version(source, "record", "bad-record", VERSION)?;
    let record: Record = from_toml(source, "bad-record")?;
    // Its subject would seem to have changed, and accepting that again would hide the newer acceptance.
    if let Some(newer) = record.entries.iter().map(|entry| entry.hash_version).find(|version| *version > HASH_VERSION) {
        let message = format!("this record has a hash of version {newer}, and only {HASH_VERSION} is known");
        return Err(refuse(message).help("upgrade intentc"));
    }
    // The default policy needs no acceptance, so its record may hold reviews alone.
    match record.latest().or(record.entries.first().filter(|_| subject == Subject::Policy)) {
        Some(_) => Ok((subject, record)),
        None => Err(refuse("this record has no entry".to_owned()).help("restore it from version control")),
    }
}
