//! All the requirements, contracts and records of a workspace, with where each stands.

use std::collections::HashMap;

use crate::contract::{Contract, Contracts};
use crate::governance::{ContractState, Records, Standing, Subject};
use crate::requirement::Knowledge;
use crate::{ContractId, RequirementId};

#[derive(Debug)]
pub struct Corpus {
    pub knowledge: Knowledge,
    pub contracts: Contracts,
    pub records: Records,
    standings: HashMap<RequirementId, Standing>,
    satisfying: HashMap<RequirementId, Vec<ContractId>>,
}

impl Corpus {
    pub fn new(knowledge: Knowledge, contracts: Contracts, records: Records) -> Corpus {
        let standing = |(id, requirement): (&RequirementId, _)| {
            (id.clone(), Standing::of(requirement, records.get(&Subject::Requirement(id.clone()))))
        };
        let standings = knowledge.requirements.iter().map(standing).collect();
        let mut satisfying: HashMap<RequirementId, Vec<ContractId>> = HashMap::new();
        for contract in contracts.contracts.values() {
            for link in &contract.satisfies {
                let known = satisfying.entry(link.id.clone()).or_default();
                known.extend(Some(contract.id.clone()).filter(|id| known.last() != Some(id)));
            }
        }
        Corpus { knowledge, contracts, records, standings, satisfying }
    }

    /// `id` must be in `knowledge.requirements`.
    pub fn standing(&self, id: &RequirementId) -> &Standing {
        &self.standings[id]
    }

    pub fn state(&self, contract: &Contract) -> ContractState {
        ContractState::of(contract, self.records.get(&Subject::Contract(contract.id.clone())))
    }

    /// The contracts that claim to satisfy `id`, but for those that were withdrawn.
    pub fn contracts_of(&self, id: &RequirementId) -> impl Iterator<Item = &Contract> {
        let claiming = self.satisfying.get(id).into_iter().flatten().map(|id| &self.contracts.contracts[id]);
        claiming.filter(|contract| self.state(contract) != ContractState::Withdrawn)
    }
}

/// The folder in which a workspace remembers the sources of its requirements.
pub const SOURCE_RECORDS: &str = "knowledge/sources";

pub fn is_source_record(path: &str) -> bool {
    path.rsplit_once('/').is_some_and(|(folder, name)| folder == SOURCE_RECORDS && name.ends_with(".toml"))
}
