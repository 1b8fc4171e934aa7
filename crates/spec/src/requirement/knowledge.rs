//! Reads all the typed documents of a workspace.

use std::collections::HashMap;

use intentc_base::{Diagnostic, Severity, Source};

use super::Knowledge;
use super::document::{self, Document, Kind};
use crate::RequirementId;

impl Knowledge {
    /// Whether the file at `path`, from the workspace's root, is a typed document.
    pub fn wants(path: &str) -> bool {
        let name = path.rsplit('/').next().unwrap_or(path).to_ascii_lowercase();
        let is_skipped = name == "readme.md" || name.ends_with("-template.md") || name.starts_with('.');
        Kind::of_path(path).is_some() && name.ends_with(".md") && !is_skipped
    }

    pub fn read(mut sources: Vec<Source>) -> Knowledge {
        sources.sort_by(|a, b| a.name().cmp(b.name()));
        let mut knowledge = Knowledge::default();
        let mut owners: HashMap<RequirementId, &str> = HashMap::new();
        for source in &sources {
            let mut found = Vec::new();
            if let Some(document) = document::read(source, &mut found) {
                let (id, span) = match &document {
                    Document::Requirement(requirement) => (requirement.id.clone(), requirement.id_span),
                    Document::Other(link, _) => (link.id.clone(), link.span),
                };
                if let Some(first) = owners.get(&id) {
                    let fault =
                        Diagnostic::error("duplicate-id", format!("duplicate id: {id} is also the id of {first}"));
                    found.push(fault.at(span).help("give one of them another id"));
                }
                owners.entry(id.clone()).or_insert(source.name());
                match document {
                    Document::Requirement(requirement) => {
                        knowledge.requirements.entry(id.clone()).or_insert(*requirement);
                    }
                    Document::Other(_, guidance) => {
                        knowledge.other_ids.insert(id.clone());
                        knowledge.guidance.extend(guidance);
                    }
                }
                if knowledge.requirements.contains_key(&id)
                    && found.iter().any(|fault| fault.severity == Severity::Error)
                {
                    knowledge.faulty.insert(id);
                }
            }
            found.sort_by_key(|diagnostic| diagnostic.span);
            knowledge.diagnostics.extend(found.into_iter().map(|diagnostic| diagnostic.in_source(source)));
        }
        knowledge.requirements.sort_keys();
        knowledge
    }
}
