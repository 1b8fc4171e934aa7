//! Skills, and the receipts that say which text an agent was given. A receipt is never evidence.

use std::collections::BTreeMap;
use std::path::Path;

use intentc_base::{Hash, decode};
use serde::Serialize;
use walkdir::WalkDir;

pub(crate) const FOLDERS: [&str; 3] = ["skills", ".agents/skills", ".claude/skills"];

#[derive(Clone, Debug, Serialize)]
pub struct Receipt {
    pub id: String,
    /// As its front matter states it.
    pub version: Option<String>,
    /// Its `SKILL.md`, from the workspace's root.
    pub source: String,
    /// Of every file in its folder.
    pub content_hash: Hash,
    #[serde(skip)]
    pub text: String,
}

/// The skill in the first of the usual folders that has it, or why there is none.
pub(crate) fn find(root: &Path, id: &str) -> Result<Receipt, String> {
    if id.is_empty() || id.starts_with('.') || id.contains(['/', '\\']) {
        return Err("that is not the name of a skill".to_owned());
    }
    let mut sources = FOLDERS.iter().map(|folder| format!("{folder}/{id}/SKILL.md"));
    let source = sources.find(|source| root.join(source).is_file()).ok_or("there is no such skill")?;
    let (file, mut hashes) = (root.join(&source), BTreeMap::new());
    let folder = file.parent().unwrap_or(root);
    let read = |file: &Path| std::fs::read(file).map_err(|cause| format!("cannot read {}: {cause}", file.display()));
    for entry in WalkDir::new(folder) {
        let path = entry.map_err(|cause| cause.to_string())?.into_path();
        if let Some(name) = path.strip_prefix(folder).ok().filter(|_| path.is_file()) {
            hashes.insert(name.to_string_lossy().into_owned(), Hash::of_bytes(&read(&path)?));
        }
    }
    let text = decode(&source, &read(&file)?).map_err(|fault| fault.message.clone())?.text().to_owned();
    Ok(Receipt {
        id: id.to_owned(),
        version: version(&text),
        source,
        content_hash: Hash::of("skill", 1, &hashes),
        text,
    })
}

/// It stands at the top of the front matter, or under `metadata`.
fn version(text: &str) -> Option<String> {
    let mut lines = text.lines().map(str::trim);
    lines.next().filter(|first| *first == "---")?;
    let value = lines.take_while(|line| *line != "---").find_map(|line| line.strip_prefix("version:"))?;
    Some(value.trim().trim_matches(['"', '\'']).to_owned())
}
