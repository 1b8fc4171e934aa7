//! Requirements: from intake, through the human gate, to verified and archived contracts.

mod archive;
mod branch;
mod contracts;
mod corpus;
mod drafting;
mod evidence;
mod fixing;
mod governing;
mod import;
mod linting;
mod mapping;
mod overview;
mod pins;
mod reviewing;
mod signatures;
mod sources;
mod trace;
mod verification;
mod verifying;

pub use archive::Archived;
pub use branch::Acceptance;
pub use contracts::Accepted;
pub(crate) use corpus::requirement;
pub use drafting::Drafted;
pub use governing::{Adopted, Moved};
pub use import::{Importing, Intake, PassedOver};
pub use mapping::Mapping;
pub use overview::{Difference, Overview};
pub use trace::Trace;
pub use verification::Verification;
pub use verifying::{Extent, Verify};
