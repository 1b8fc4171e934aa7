//! A wiki of Markdown pages, generated from the graph and the requirements.

mod keeping;
mod markdown;
mod pages;

pub use keeping::{Page, PageState};
pub use pages::{Subject, pages};

/// From the workspace's root.
pub const FOLDER: &str = "knowledge/wiki";
