//! A person's word on a requirement or a contract.

use intentc_base::Diagnostics;
use intentc_engine::{Result, Workspace};
use intentc_spec::governance::Move;
use intentc_spec::requirement::Status;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Name, Notes, Operation, Spec};
use crate::service::{Session, locked};

#[derive(Serialize, JsonSchema)]
pub struct Recorded {
    /// False if the record said so already
    changed: bool,
    diagnostics: Notes,
}

impl Session {
    fn record(
        &self,
        user: Option<Name>,
        work: impl FnOnce(&Workspace) -> Result<(bool, Diagnostics)>,
    ) -> Result<Recorded> {
        let _alone = locked(&self.service.records);
        let (changed, warnings) = self.service.host.visit(&self.visitor(user.map(|Name(user)| user)), work)?;
        Ok(Recorded { changed, diagnostics: Notes(warnings) })
    }
}

/// Accept, reject or deprecate a requirement.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct MoveRequirement {
    id: String,
    to: Destination,
    /// The requirement's `hash`, as the person was shown it
    hash: String,
    reason: Option<String>,
    /// The person, if the client speaks for one
    user: Option<Name>,
}

/// `backlog` is accepted, with no work on it yet
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Destination {
    Accepted,
    Backlog,
    Rejected,
    Deprecated,
}

impl Operation for MoveRequirement {
    const SPEC: Spec = Spec::approving("move_requirement", "/v1/requirements/{id}/transition");
    type Reply = Recorded;

    fn perform(self, session: &Session) -> Result<Recorded> {
        let to = match self.to {
            Destination::Accepted => Move::To(Status::Accepted),
            Destination::Backlog => Move::ToBacklog,
            Destination::Rejected => Move::To(Status::Rejected),
            Destination::Deprecated => Move::To(Status::Deprecated),
        };
        session.record(self.user, |workspace| {
            let moved = workspace.transition(&[self.id], to, self.reason.as_deref(), Some(&self.hash))?;
            Ok((moved.iter().any(|one| one.changed), Diagnostics::default()))
        })
    }
}

/// Accept a contract as it is written.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AcceptContract {
    id: String,
    /// The contract's `hash`, as the person was shown it
    hash: String,
    reason: Option<String>,
    /// The person, if the client speaks for one
    user: Option<Name>,
}

impl Operation for AcceptContract {
    const SPEC: Spec = Spec::approving("accept_contract", "/v1/contracts/{id}/accept");
    type Reply = Recorded;

    fn perform(self, session: &Session) -> Result<Recorded> {
        session.record(self.user, |workspace| {
            let (accepted, warnings) = workspace.accept(&[self.id], self.reason.as_deref(), Some(&self.hash))?;
            Ok((accepted.iter().any(|one| one.changed), warnings))
        })
    }
}

/// Give a verdict on a check that waits for a person. It holds only for the code that was asked about.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GiveReview {
    /// The check's `question`
    id: String,
    verdict: Verdict,
    /// The person, if the client speaks for one
    user: Option<Name>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Verdict {
    Pass,
    Fail,
}

impl Operation for GiveReview {
    const SPEC: Spec = Spec::approving("give_review", "/v1/reviews/{id}");
    type Reply = Recorded;

    fn perform(self, session: &Session) -> Result<Recorded> {
        let verdict = if matches!(self.verdict, Verdict::Pass) { "pass" } else { "fail" };
        session
            .record(self.user, |workspace| workspace.review(&self.id, verdict).map(|_| (true, Diagnostics::default())))
    }
}
