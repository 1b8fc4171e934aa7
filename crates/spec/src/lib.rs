//! The requirement half's representations: requirements, contracts and their governance, and what is derived from them
//! without looking at code. Pure.

pub mod contract;
mod corpus;
pub mod governance;
pub mod graph;
mod id;
pub mod lint;
pub mod plan;
pub mod requirement;
mod scenario;
pub mod search;
pub mod units;

pub use corpus::{Corpus, SOURCE_RECORDS, is_source_record};
pub use id::{ContractId, Link, RequirementId};
pub use scenario::{Keyword, Scenario, ScenarioStep, without_layout};
