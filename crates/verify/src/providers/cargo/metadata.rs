//! The parts of `cargo metadata --no-deps` that are used.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::{Map, Value};

#[derive(Deserialize)]
pub struct Metadata {
    pub packages: Vec<Package>,
    pub workspace_root: PathBuf,
    pub target_directory: PathBuf,
    build_directory: Option<PathBuf>,
}

impl Metadata {
    /// Where cargo keeps intermediate files: the target folder, unless `build.build-dir` is set.
    pub fn build_folder(&self) -> &Path {
        self.build_directory.as_ref().unwrap_or(&self.target_directory)
    }

    /// Where intentc keeps its own, so that `cargo clean` removes them.
    pub fn own_folder(&self) -> PathBuf {
        self.build_folder().join("intentc")
    }
}

#[derive(Deserialize)]
pub struct Package {
    pub id: String,
    pub name: String,
    pub version: String,
    pub authors: Vec<String>,
    pub manifest_path: PathBuf,
    #[serde(flatten)]
    pub other: Map<String, Value>,
}

impl Package {
    /// `None` if it has no library.
    pub fn has_doctests(&self) -> Option<bool> {
        let is_library = |target: &&serde_json::Value| {
            !["bin", "test", "bench", "example", "custom-build"].iter().any(|kind| target["kind"][0] == *kind)
        };
        Some(self.other.get("targets")?.as_array()?.iter().find(is_library)?["doctest"] == true)
    }

    pub fn folder(&self) -> &Path {
        self.manifest_path.parent().unwrap_or(&self.manifest_path)
    }
}
