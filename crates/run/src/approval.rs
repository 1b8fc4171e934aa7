//! An approval names a hash, and only an approval makes something that the runtime takes.

use std::collections::BTreeMap;

use intentc_base::Hash;
use intentc_ir::{Arguments, Plan};
use serde::{Deserialize, Serialize};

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
}

/// A proposal that an approval names.
pub struct Approved<'a> {
    pub(crate) proposal: &'a Proposal,
    pub(crate) approval: &'a Approval,
}

impl Approval {
    /// `None` if this approval is for anything but exactly `proposal`.
    pub fn covering<'a>(&'a self, proposal: &'a Proposal) -> Option<Approved<'a>> {
        (self.hash_version == PROPOSAL_VERSION && self.proposal == proposal.hash())
            .then_some(Approved { proposal, approval: self })
    }
}
