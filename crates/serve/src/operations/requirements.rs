//! Reading requirements and contracts.

use intentc_engine::{Result, Workspace};
use intentc_spec::governance::{Entry, Subject};
use intentc_verify::{Check, ContractVerdict, RequirementState};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Limit, Notes, Object, Operation, Spec};
use crate::service::Session;

/// List requirements on their three axes. It runs no test.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ListRequirements {
    /// Only those that have each of these words in their id, title or axes
    #[serde(default)]
    search: String,
    /// How many to pass over
    #[serde(default)]
    offset: u32,
    #[serde(default)]
    limit: Limit,
}

#[derive(Serialize, JsonSchema)]
pub struct Requirements {
    requirements: Vec<Standing>,
    /// On all pages
    total: usize,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Standing {
    id: String,
    title: String,
    /// `proposed`, `accepted`, `rejected`, `deprecated` or `superseded`
    governance: String,
    /// `unplanned`, `planned`, `ready`, `active`, `verified` or `archived`
    execution: String,
    /// `honored`, `violated`, `unproven` or `n/a`
    liveness: String,
    /// Why it is not honored, or not verified
    reasons: Vec<String>,
}

impl From<&RequirementState> for Standing {
    fn from(state: &RequirementState) -> Standing {
        Standing {
            id: state.id.to_string(),
            title: state.title.clone(),
            governance: state.governance.to_string(),
            execution: state.execution.to_string(),
            liveness: state.liveness.to_string(),
            reasons: state.reasons.clone(),
        }
    }
}

impl Operation for ListRequirements {
    const SPEC: Spec = Spec::reading("list_requirements", "/v1/requirements");
    type Reply = Requirements;

    fn perform(self, session: &Session) -> Result<Requirements> {
        let overview = session.visit(Workspace::overview)?;
        let found = overview.search(&self.search);
        let page = found.iter().skip(self.offset as usize).take(self.limit.0 as usize);
        Ok(Requirements { requirements: page.map(|state| Standing::from(*state)).collect(), total: found.len() })
    }
}

/// Give a requirement's text, where it stands, and the checks of its contracts. It runs no test.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GetRequirement {
    id: String,
}

#[derive(Serialize, JsonSchema)]
struct Document {
    file: String,
    text: String,
    /// What an acceptance names
    hash: String,
    /// Oldest first
    history: Vec<Decision>,
    diagnostics: Notes,
}

#[derive(Serialize, JsonSchema)]
struct Decision {
    action: String,
    by: String,
    at: String,
    /// Of the text at the time
    hash: String,
    reason: Option<String>,
}

impl From<&Entry> for Decision {
    fn from(entry: &Entry) -> Decision {
        Decision {
            action: entry.action.to_string(),
            by: entry.by.clone(),
            at: entry.at.clone(),
            hash: entry.hash.to_string(),
            reason: entry.reason.clone(),
        }
    }
}

#[derive(Serialize, JsonSchema)]
pub struct Requirement {
    #[serde(flatten)]
    standing: Standing,
    #[serde(flatten)]
    document: Document,
    /// Each has an `id`, a `state` and `checks`
    #[schemars(with = "Vec<Object>")]
    contracts: Vec<ContractVerdict>,
}

impl Document {
    fn of(
        overview: &intentc_engine::requirements::Overview,
        subject: Subject,
        source: &intentc_base::Source,
        hash: intentc_base::Hash,
    ) -> Document {
        Document {
            file: source.name().to_owned(),
            text: source.text().to_owned(),
            hash: hash.to_string(),
            history: overview.history(&subject).iter().map(Decision::from).collect(),
            diagnostics: Notes(overview.errors_in(source)),
        }
    }
}

impl Operation for GetRequirement {
    const SPEC: Spec = Spec::reading("get_requirement", "/v1/requirements/{id}");
    type Reply = Requirement;

    fn perform(self, session: &Session) -> Result<Requirement> {
        let overview = session.visit(Workspace::overview)?;
        let found = overview.requirement(&self.id)?;
        Ok(Requirement {
            standing: (&overview.states[&found.id]).into(),
            document: Document::of(&overview, Subject::Requirement(found.id.clone()), &found.source, found.hash()),
            contracts: overview.verdicts_on(&found.id).cloned().collect(),
        })
    }
}

/// Give a contract's text, its state and its checks. It runs no test.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GetContract {
    id: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Contract {
    id: String,
    /// `planned`, `draft`, `open`, `changed`, `archived` or `withdrawn`
    state: String,
    #[serde(flatten)]
    document: Document,
    /// Each has a `kind`, a `name` and an `outcome`; one that waits for a person has a `question`
    #[schemars(with = "Vec<Object>")]
    checks: Vec<Check>,
}

impl Operation for GetContract {
    const SPEC: Spec = Spec::reading("get_contract", "/v1/contracts/{id}");
    type Reply = Contract;

    fn perform(self, session: &Session) -> Result<Contract> {
        let overview = session.visit(Workspace::overview)?;
        let found = overview.contract(&self.id)?;
        let verdict = &overview.verdicts[&found.id];
        let document = Document::of(&overview, Subject::Contract(found.id.clone()), &found.source, found.hash);
        Ok(Contract {
            id: found.id.to_string(),
            state: verdict.state.to_string(),
            document,
            checks: verdict.checks.clone(),
        })
    }
}
