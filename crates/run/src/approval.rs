//! An approval names a hash, and only an approval makes something that the runtime takes.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use intentc_base::Hash;
use intentc_ir::{Arguments, Plan};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::CallId;

pub const PROPOSAL_VERSION: u32 = 1;

/// What a run depends on besides its plan.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Bindings {
    #[serde(skip_serializing_if = "Arguments::is_empty")]
    pub inputs: Arguments,
    #[serde(skip_serializing_if = "Arguments::is_empty")]
    pub context: Arguments,
    /// The hash of the configuration of each backend that the plan uses.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub backends: BTreeMap<String, Hash>,
    /// Whose run it is, if it is made for a user, or with a sender's own credentials or functions.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sender: Option<Sender>,
}

/// Who sent something in through a server.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Sender {
    pub client: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub user: Option<String>,
    /// The variables for which it brought values of its own. The values are never recorded.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub credentials: BTreeSet<String>,
}

impl Sender {
    pub fn name(&self) -> String {
        self.user.as_ref().map_or_else(|| self.client.clone(), |user| format!("{user} (through {})", self.client))
    }

    /// Whether the same plan from somebody else would be another action.
    pub fn is_particular(&self) -> bool {
        self.user.is_some() || !self.credentials.is_empty()
    }
}

/// A plan with its bindings: what a person approves.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Proposal {
    pub plan: Plan,
    pub bindings: Bindings,
}

impl Proposal {
    pub fn hash(&self) -> Hash {
        Hash::of("proposal", PROPOSAL_VERSION, &(self.plan.hash(), &self.bindings))
    }
}

/// Good for one run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Approval {
    pub id: String,
    pub proposal: Hash,
    pub hash_version: u32,
    /// A person's name, or `policy`.
    pub by: String,
    pub at: String,
    /// No call begins after this.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expires: Option<String>,
    /// Oldest first, the approvals by which its run went on after it had expired.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub renewals: Vec<Approval>,
}

/// A proposal that an approval names.
pub struct Approved<'a> {
    pub(crate) proposal: &'a Proposal,
    pub(crate) approval: &'a Approval,
}

impl Approval {
    /// Itself, or its last renewal.
    pub fn latest(&self) -> &Approval {
        self.renewals.last().unwrap_or(self)
    }

    pub fn has_expired(&self) -> bool {
        self.has_expired_at(Timestamp::now())
    }

    pub fn has_expired_at(&self, now: Timestamp) -> bool {
        self.latest().expires.as_ref().is_some_and(|end| !end.parse().is_ok_and(|end: Timestamp| end > now))
    }

    /// The same, but expiring no later than `lifetime` after it was given or last renewed.
    pub fn within(mut self, lifetime: Duration) -> Approval {
        let latest = if self.renewals.is_empty() { &mut self } else { self.renewals.last_mut().expect("there is one") };
        let given: Timestamp = latest.at.parse().unwrap_or(Timestamp::UNIX_EPOCH);
        let end = given.checked_add(lifetime).unwrap_or(Timestamp::MAX);
        if !latest.has_expired_at(end) {
            latest.expires = Some(format!("{end:.3}"));
        }
        self
    }

    /// The idempotency key of one call of its run.
    pub fn key_of(&self, call: CallId) -> String {
        format!("{}-{call}", self.id)
    }

    /// `None` if this approval is for anything but exactly `proposal`.
    pub fn covering<'a>(&'a self, proposal: &'a Proposal) -> Option<Approved<'a>> {
        (self.hash_version == PROPOSAL_VERSION && self.proposal == proposal.hash())
            .then_some(Approved { proposal, approval: self })
    }
}
