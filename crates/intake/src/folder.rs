//! Which of a folder's files may hold requirements, as far as their paths tell.

use intentc_spec::contract::Contracts;

const EXTENSIONS: [&str; 9] = ["md", "markdown", "txt", "feature", "csv", "tsv", "xlsx", "yaml", "yml"];
const OTHER_PURPOSES: [&str; 11] = [
    "readme",
    "changelog",
    "license",
    "contributing",
    "agents",
    "claude",
    "proposal",
    "tasks",
    "design",
    "plan",
    "project",
];

/// Whether to look inside a folder of this name.
pub fn enters(name: &str) -> bool {
    (name == ".kiro" || !name.starts_with('.')) && !["node_modules", "target", "venv"].contains(&name)
}

/// Whether the file is a document at all, and not one of the workspace's own.
pub fn is_document(path: &str) -> bool {
    let (name, lower) = (path.rsplit('/').next().unwrap_or(path), path.to_lowercase());
    let is_own = path.starts_with("knowledge/") || Contracts::wants(path);
    !is_own && !name.starts_with(['.', '~']) && EXTENSIONS.iter().any(|known| lower.ends_with(&format!(".{known}")))
}

/// Why a document is passed over, if it is. `exists` tells what stands beside it.
pub fn passed_over(path: &str, exists: &dyn Fn(&str) -> bool) -> Option<&'static str> {
    let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
    let stem = name.split('.').next().unwrap_or(name).to_lowercase();
    let is_main = ["spec.md", "requirements.md"].contains(&name) && !folder.ends_with("/checklists");
    let folders = path.match_indices('/').map(|(at, _)| &path[..at]).filter(|folder| folder.contains("specs/"));
    let is_companion =
        || folders.clone().any(|it| ["spec.md", "requirements.md"].iter().any(|main| exists(&format!("{it}/{main}"))));
    if path.contains("changes/archive/") {
        Some("it is part of an archived change")
    } else if OTHER_PURPOSES.contains(&stem.as_str()) || stem.ends_with("template") || path.contains(".kiro/steering/")
    {
        Some("by its name, it serves another purpose")
    } else {
        (!is_main && is_companion()).then_some("it only accompanies a specification")
    }
}
