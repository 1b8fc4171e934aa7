//! An attempt is the events of its journal, and nothing else.

use std::path::PathBuf;

use intentc_base::Hash;
use intentc_spec::ContractId;
use intentc_store::RunId;
use intentc_verify::Conclusion;
use serde::{Deserialize, Serialize, Serializer};

use crate::{Result, Workspace};

/// The store holds these, so a member is never renamed or removed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum Event {
    Started(Start),
    /// The worktree is checked out and set up. `link` is the text of its `.git` file.
    Prepared {
        link: String,
    },
    Began {
        round: u32,
        command: Vec<String>,
        bundle: Hash,
        log: String,
    },
    Ended {
        round: u32,
        succeeded: bool,
        ending: String,
    },
    Judged(Judgement),
    Finished {
        conclusion: Conclusion,
        branch: Option<String>,
        commit: String,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Start {
    pub commit: String,
    /// Of the repository's files then.
    pub files: Hash,
    pub bundle: Hash,
    /// Those that judge it. One that is archived later has tests that the worktree lacks.
    pub contracts: Vec<ContractId>,
    pub worktree: PathBuf,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Judgement {
    pub round: u32,
    pub commit: String,
    /// Whether the full gates ran.
    pub full: bool,
    pub conclusion: Conclusion,
    pub run: Option<RunId>,
    /// A line for each check that did not pass.
    pub causes: Vec<String>,
    /// What was put back.
    pub tampering: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Attempt {
    pub id: String,
    pub unit: String,
    #[serde(serialize_with = "of_interest")]
    pub events: Vec<Event>,
}

fn of_interest<S: Serializer>(events: &[Event], serializer: S) -> std::result::Result<S::Ok, S::Error> {
    serializer.collect_seq(events.iter().filter(|event| !matches!(event, Event::Prepared { .. })))
}

impl Attempt {
    pub(super) fn start(&self) -> Option<&Start> {
        self.events.iter().find_map(|event| if let Event::Started(start) = event { Some(start) } else { None })
    }

    pub(super) fn link(&self) -> Option<&str> {
        self.events
            .iter()
            .rev()
            .find_map(|event| if let Event::Prepared { link } = event { Some(&**link) } else { None })
    }

    /// The last round that began, and its command.
    pub(super) fn last_round(&self) -> Option<(u32, &[String])> {
        self.events.iter().rev().find_map(|event| match event {
            Event::Began { round, command, .. } => Some((*round, &command[..])),
            _ => None,
        })
    }

    pub fn judgements(&self) -> impl DoubleEndedIterator<Item = &Judgement> {
        self.events.iter().filter_map(|event| if let Event::Judged(judgement) = event { Some(judgement) } else { None })
    }

    /// `None` if it was interrupted.
    pub fn conclusion(&self) -> Option<Conclusion> {
        if let Some(Event::Finished { conclusion, .. }) = self.events.last() { Some(*conclusion) } else { None }
    }

    /// The branch that it last left, and where.
    pub fn branch(&self) -> Option<(&str, &str)> {
        self.events.iter().rev().find_map(|event| match event {
            Event::Finished { branch: Some(branch), commit, .. } => Some((&**branch, &**commit)),
            _ => None,
        })
    }

    /// It holds the work so far, whatever became of it.
    pub fn reference(&self) -> String {
        format!("refs/intentc/{}", self.id)
    }
}

impl Workspace {
    pub(crate) fn latest_attempt(&self, unit: &str) -> Result<Option<Attempt>> {
        let store = self.store()?;
        let latest = store.latest_attempts()?.into_iter().find(|(own, _)| own == unit);
        latest.map(|(unit, id)| Ok(Attempt { events: store.attempt_events(&id)?, id, unit })).transpose()
    }
}
