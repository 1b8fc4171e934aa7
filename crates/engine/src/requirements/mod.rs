//! Requirements: from intake, through the human gate, to verified and archived contracts.

mod archive;
mod contracts;
mod corpus;
mod evidence;
mod governing;
mod import;
mod trace;
mod verifying;

pub use archive::Archived;
pub use contracts::{Accepted, Drafted};
pub(crate) use corpus::requirement;
pub use governing::{Adopted, Moved};
pub use trace::Trace;
pub use verifying::{Extent, Verification};
