//! Holds code to its contracts: the tree and its history, the providers that give evidence, the gates that are lowered to
//! a plan, and the verdicts, which are a pure function of the evidence.

mod axes;
mod boundaries;
mod gaps;
mod gate;
mod judge;
mod policy;
pub mod providers;
mod runner;
mod scope;
mod survey;
mod symbol_bounds;
pub mod tree;

pub use axes::{Execution, Liveness, RequirementState};
pub use boundaries::{ARCHIVE_SUMMARY, CONFIG_FILE, is_guarded, tree_hash};
pub use gaps::scenarios_claimed;
pub use gate::{Gate, Proof, Proofs, lower, vocabulary};
pub use judge::{Check, CheckKind, ContractVerdict, Judge, Verdict};
pub use policy::Policy;
pub use runner::GateRunner;
pub use scope::Scope;
pub use survey::Survey;
pub use symbol_bounds::SymbolBounds;
