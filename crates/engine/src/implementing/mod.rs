//! From a work unit to a branch: its bundle, and the loop that holds an agent to it.

mod agent;
mod attempting;
mod brief;
mod bundle;
mod journal;
mod round;
mod worktree;

pub use attempting::{Implement, Implemented};
pub use bundle::{Bundle, Bundled, GateName};
pub use journal::{Attempt, Event};
