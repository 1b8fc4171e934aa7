//! The workspace's files as they are now, and as they were at a base.

mod entry;
mod git;
mod ignore;
mod left_out;
mod repository;
mod snapshot;
mod walk;
mod writing;

use std::collections::BTreeMap;

pub(crate) use entry::Mode;
pub(crate) use git::REDIRECTIONS;
pub use git::is_git_installed;
pub use repository::Repository;
pub use snapshot::{list, snapshot};
pub use writing::Checkout;

/// Each file's content id, by its path from the workspace's root with `/`.
pub type Files = BTreeMap<String, String>;

/// The paths that were added, changed or removed, in order.
pub fn differences<'a>(before: &'a Files, after: &'a Files) -> Vec<&'a str> {
    let changed_or_removed = before.iter().filter(|(path, id)| after.get(*path) != Some(id)).map(|(path, _)| path);
    let added = after.keys().filter(|path| !before.contains_key(*path));
    let mut paths: Vec<&str> = changed_or_removed.chain(added).map(String::as_str).collect();
    paths.sort_unstable();
    paths
}
