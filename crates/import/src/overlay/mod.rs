//! What a person adds to an import. It is a file of its own, so it survives a new import.

mod apply;
mod file;
mod inclusion;
mod observed;
mod suggest;
mod widen;

pub use apply::apply;
pub use suggest::suggestions;
pub use widen::widenings;
