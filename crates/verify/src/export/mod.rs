//! Verdicts in the formats that CI services read.

mod junit;
mod sarif;

use intentc_base::Source;

pub use junit::junit;
pub use sarif::sarif;

use crate::Check;

/// The checks of one contract, or with none, those that belong to no contract.
pub type Group<'a> = (Option<&'a Source>, &'a [Check]);
