//! Where a requirement or a contract stands: its record, held against its text as it is now.

use intentc_base::Diagnostic;
use serde::Serialize;

use super::{Action, Record};
use crate::RequirementId;
use crate::contract::{Contract, Shelf};
use crate::requirement::{Requirement, Status};

#[derive(Clone, Debug)]
pub struct Standing {
    /// What counts. Text that nobody accepted as it is now is `proposed`, whatever its file says.
    pub governance: Status,
    pub in_backlog: bool,
    /// What the record names as its replacement.
    pub replaced_by: Option<RequirementId>,
    /// How the file and the record disagree. It fails the gate.
    pub fault: Option<Diagnostic>,
}

impl Standing {
    pub(crate) fn of(requirement: &Requirement, record: Option<&Record>) -> Standing {
        let id = &requirement.id;
        let latest = record.and_then(Record::latest);
        let recorded = latest.and_then(|entry| entry.action.status());
        let acceptance = record.and_then(Record::acceptance).filter(|_| recorded == Some(Status::Accepted));
        let voided = acceptance.filter(|entry| !entry.names(requirement.hash()));
        let accept = format!("`intentc requirements transition {id} --to accepted`");
        let fault = match (requirement.status, recorded, voided) {
            (None, ..) => {
                let status = recorded.unwrap_or(Status::Proposed);
                Some((
                    "status-missing",
                    format!("{id} has no status"),
                    format!("add `status: {status}`, or accept it with {accept}"),
                ))
            }
            (Some(written), Some(recorded), _) if written != recorded => Some((
                "status-edited",
                format!(
                    "{id} says `{written}`, but its record says `{recorded}`, and editing a status by hand authorises nothing"
                ),
                format!(
                    "put `status: {recorded}` back, and move it with `intentc requirements transition` or `supersede`"
                ),
            )),
            (Some(Status::Accepted), None, _) => Some((
                "not-accepted",
                format!("{id} says `accepted`, but no person's acceptance is recorded"),
                format!("accept it with {accept}, or a whole workspace with `intentc init --adopt`"),
            )),
            (Some(written), None, _) if written != Status::Proposed => Some((
                "status-unrecorded",
                format!("{id} says `{written}`, but no person's decision is recorded"),
                "put `status: proposed` back and move it with `intentc requirements transition`, or adopt a whole workspace with `intentc init --adopt`".to_owned(),
            )),
            (.., Some(entry)) => Some((
                "acceptance-void",
                format!(
                    "the text of {id} has changed since {} accepted it at {}, which voids the acceptance",
                    entry.by, entry.at
                ),
                format!("undo the edit, or accept the new text with {accept}"),
            )),
            _ => None,
        };
        let unrecorded = requirement.status.filter(|status| *status != Status::Accepted);
        Standing {
            governance: recorded
                .filter(|_| voided.is_none())
                .or(unrecorded.filter(|_| recorded.is_none()))
                .unwrap_or(Status::Proposed),
            in_backlog: latest.is_some_and(|entry| entry.action == Action::Backlogged),
            replaced_by: latest.and_then(|entry| entry.replaced_by.clone()),
            fault: fault.map(|(code, message, help)| {
                Diagnostic::error(code, message).at(requirement.status_span).in_source(&requirement.source).help(help)
            }),
        }
    }

    /// Whether `verify` holds the code to it.
    pub fn is_in_force(&self) -> bool {
        self.governance == Status::Accepted && !self.in_backlog
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ContractState {
    /// Not accepted, and in `roadmap/`.
    Planned,
    /// Not accepted.
    Draft,
    Open,
    /// Its text, or what it inherits, is not what was accepted.
    Changed,
    Archived,
    Withdrawn,
}

impl std::fmt::Display for ContractState {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

impl ContractState {
    /// Moving a contract's file changes nothing once it has a record.
    pub(crate) fn of(contract: &Contract, record: Option<&Record>) -> ContractState {
        match record.and_then(Record::latest) {
            None if contract.shelf == Shelf::Roadmap => ContractState::Planned,
            None => ContractState::Draft,
            Some(entry) if entry.action == Action::Withdrawn => ContractState::Withdrawn,
            Some(entry) if !entry.names(contract.hash) => ContractState::Changed,
            Some(entry) if entry.action == Action::Archived => ContractState::Archived,
            Some(_) => ContractState::Open,
        }
    }

    /// Whether a person accepted it as it is.
    pub fn is_accepted(self) -> bool {
        matches!(self, ContractState::Open | ContractState::Archived)
    }
}
