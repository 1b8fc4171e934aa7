//! Joins what contracts and requirements say to the graph. Nothing here writes to either.

mod bind;
mod collisions;
mod explain;
mod region;
mod successor;
mod suggest;
mod tests;

pub use bind::{Binder, Unbound};
pub use collisions::{Claim, Collision, collisions};
pub use region::Region;
pub use suggest::{Suggester, Suggestion};
