//! Measures how faithfully requests are compiled, on a user's own suite or a public one.

pub mod baseline;
pub mod calls;
mod case;
pub mod coverage;
mod evaluation;
pub mod faults;
mod fidelity;
pub mod growth;
mod metered;
pub mod provenance;
pub mod public;
mod record;
pub mod report;
mod rewriting;
pub mod samples;
pub mod saving;
mod selection;
mod standard;
mod subject;
pub mod suite_file;
mod trial;
mod verdict;
mod worlds;

pub use case::{Case, Expected, FreeText, Instance, Native, Rules, Suite, ToolCall, World};
pub use evaluation::{Settings, Sides, evaluate, read_suite};
pub use fidelity::Fidelity;
pub use report::Report;
pub use selection::{Part, Selection};
pub use subject::Subject;
pub use verdict::{Measure, StageAtFault, Verdict};
