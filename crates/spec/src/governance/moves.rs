//! Which way a status may move: proposed → accepted or rejected; accepted → superseded or deprecated.

use intentc_base::Diagnostic;

use super::{Action, Record, Subject};
use crate::requirement::{Requirement, Status};
use crate::{Corpus, RequirementId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Move {
    To(Status),
    ToBacklog,
}

impl Move {
    pub fn status(self) -> Status {
        if let Move::To(status) = self { status } else { Status::Accepted }
    }

    pub fn action(self) -> Action {
        match self {
            Move::ToBacklog => Action::Backlogged,
            Move::To(Status::Proposed) => Action::Proposed,
            Move::To(Status::Accepted) => Action::Accepted,
            Move::To(Status::Rejected) => Action::Rejected,
            Move::To(Status::Deprecated) => Action::Deprecated,
            Move::To(Status::Superseded) => Action::Superseded,
        }
    }
}

/// Gives the status that it moves from. A status can be given again, which is how edited text is accepted.
pub fn check_move(corpus: &Corpus, requirement: &Requirement, to: Status) -> Result<Status, Diagnostic> {
    use Status::*;
    let id = &requirement.id;
    let record = corpus.records.get(&Subject::Requirement(id.clone()));
    let from = record.and_then(Record::latest).and_then(|entry| entry.action.status()).unwrap_or(Proposed);
    let help = match (from, to) {
        (Proposed, Accepted | Rejected) | (Accepted, Deprecated | Superseded) => return Ok(from),
        _ if from == to => return Ok(from),
        (Proposed, _) => "a proposed requirement can be accepted or rejected",
        (Accepted, _) => {
            "an accepted requirement can be deprecated or superseded, or put in the backlog with `--to accepted --backlog`"
        }
        _ => "that is final; write a new requirement",
    };
    Err(Diagnostic::error("bad-transition", format!("{id} is {from}, and cannot become {to}")).help(help))
}

pub fn check_replacement(corpus: &Corpus, old: &RequirementId, new: &RequirementId) -> Result<(), Diagnostic> {
    match corpus.standing(new).governance {
        _ if old == new => Err(Diagnostic::error("bad-transition", format!("{old} cannot replace itself"))),
        Status::Proposed | Status::Accepted => Ok(()),
        status => Err(Diagnostic::error("bad-transition", format!("{new} is {status}, so it cannot replace {old}"))),
    }
}
