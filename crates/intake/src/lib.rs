//! From documents as people write them to proposed requirements, and back out. Pure.
//!
//! A dialect turns a source into a [`Reading`] and knows nothing of the workspace. `naming` gives each of its items an
//! id, `draft` writes it as a document and proves that it reads back, and `merge` holds that against the workspace.

mod candidate;
mod delta;
mod dialects;
mod draft;
pub mod export;
mod fingerprint;
pub mod folder;
mod import;
mod item;
mod kin;
pub mod mapping;
mod merge;
mod naming;
mod reading;
mod record;
mod tracking;
mod wording;
mod writer;

pub use dialects::{Opened, Piece, Prose, Role, open};
pub use import::{Change, Import, Imported, Summary, Workspace, import};
pub use kin::folded;
pub use reading::{Dialect, LeftOut, Options, Reading};
pub use record::{Record, StoryScenario};
pub use tracking::drift;
