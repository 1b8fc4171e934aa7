//! Holds code to its contracts: the tree and its history, the providers that give evidence, the gates that are lowered to
//! a plan, and the verdicts, which are a pure function of the evidence.

mod axes;
mod boundaries;
mod check;
pub mod export;
mod gaps;
mod gate;
mod harness;
mod judge;
mod new_tests;
mod old_tests;
mod policy;
mod proposal;
pub mod providers;
mod quality;
mod regressions;
mod review;
mod routing;
mod runner;
mod scope;
pub mod signing;
mod skills;
mod survey;
mod symbol_bounds;
mod tampering;
pub mod tree;
mod watched;

pub use axes::{Execution, Liveness, RequirementState};
pub use boundaries::{ARCHIVE_SUMMARY, CONFIG_FILE, is_guarded, tree_hash};
pub use check::{Check, CheckKind, Conclusion, Verdict};
pub use gaps::scenarios_claimed;
pub use gate::{Gate, Proof, Proofs, lower, vocabulary};
pub use harness::Harness;
pub use judge::{ContractVerdict, Judge};
pub use new_tests::Trial;
pub use policy::{Policy, Profile};
pub use proposal::propose_policy;
pub use quality::{Missing, PlannedTool, Quality};
pub use review::Question;
pub use routing::run_test;
pub use runner::GateRunner;
pub use scope::Scope;
pub use skills::Receipt;
pub use survey::Survey;
pub use symbol_bounds::SymbolBounds;
pub use tampering::Guard;
