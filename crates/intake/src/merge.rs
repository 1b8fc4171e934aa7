//! What a draft does to the workspace: a three-way comparison of the source, the document and its `source-hash`.

use std::collections::HashSet;

use intentc_base::{Diagnostic, Hash};

use super::draft::Draft;
use super::fingerprint::{Document, fingerprint, without_scenarios};
use super::writer::{TRACE, entry};
use crate::{Change, Imported, Workspace, delta};
use intentc_spec::RequirementId;
use intentc_spec::requirement::{Knowledge, Requirement};

pub struct Merge<'a> {
    sources: HashSet<String>,
    knowledge: &'a Knowledge,
    taken: &'a dyn Fn(&str) -> bool,
    new_files: HashSet<String>,
}

impl<'a> Merge<'a> {
    pub fn new(sources: HashSet<String>, workspace: Workspace<'a>) -> Merge<'a> {
        Merge { sources, knowledge: workspace.knowledge, taken: workspace.exists, new_files: HashSet::new() }
    }

    pub fn one(&mut self, draft: &Draft) -> Result<Imported, Diagnostic> {
        let id = &draft.candidate.id;
        let placed = |fault: Diagnostic| fault.at(draft.candidate.span).in_source(&draft.candidate.source);
        if self.knowledge.faulty.contains(id) {
            let fault = Diagnostic::error("import-conflict", format!("the workspace's document for {id} is at fault"));
            return Err(placed(fault.help("`intentc requirements lint` says why; mend it, and import again")));
        }
        if self.knowledge.other_ids.contains(id) {
            let message = format!("{id} is already the id of a decision, guidance or a proposal");
            return Err(placed(Diagnostic::error("import-duplicate-id", message).help("choose another id")));
        }
        let (file, (change, text)) = match self.knowledge.requirements.get(id) {
            Some(existing) => (existing.source.name().to_owned(), self.again(draft, existing).map_err(placed)?),
            None => (self.free_path(&draft.candidate.file_stem), (Change::Added, Some(draft.text(None, None, "\n")))),
        };
        let Requirement { source_id, title, .. } = &draft.requirement;
        Ok(Imported { id: id.clone(), source_id: source_id.clone(), title: title.clone(), file, change, text })
    }

    fn again(&self, draft: &Draft, existing: &Requirement) -> Result<(Change, Option<String>), Diagnostic> {
        let (id, source, file) = (&existing.id, draft.candidate.source.name(), existing.source.name());
        let document = Document::split(existing.source.text());
        let conflict = |message: String| {
            Diagnostic::error("import-conflict", message).help(format!(
                "make the two agree; or delete {file} to take the source's text; or, to keep the document as it is, \
                 give it the front matter `{}`; then import again",
                draft.hash_line()
            ))
        };
        let Some(recorded) = document.value("source-hash") else {
            let mut offered = draft.requirement.clone();
            offered.supersedes.clone_from(&existing.supersedes);
            return match offered.hash() == existing.hash() {
                true => Ok((Change::Unchanged, None)),
                false => Err(conflict(format!("{id} in {source} differs from {file}, which intentc did not import"))),
            };
        };
        let recorded = recorded.parse::<Hash>().ok();
        // Where the source gives no scenario, those that a person has added are no edit to its text.
        let own_scenarios = existing.scenarios_section.filter(|_| draft.requirement.scenarios.is_empty());
        let own_scenarios = own_scenarios.filter(|_| recorded != Some(fingerprint(existing)));
        let present = if own_scenarios.is_some() { without_scenarios(existing) } else { fingerprint(existing) };
        let own_scenarios = own_scenarios.map(|section| &existing.source.text()[section.start..section.end]);
        let (source_changed, edited) = (recorded != Some(draft.hash), recorded != Some(present));

        let earlier_source = existing.imported_from.as_deref().filter(|earlier| *earlier != source);
        // A file that is still there, and was not looked at, may well give this id to something else.
        let rival = earlier_source.filter(|earlier| !self.sources.contains(*earlier) && (self.taken)(earlier));
        let rival = rival.filter(|_| !draft.candidate.is_named_here);
        if let Some(rival) = rival.filter(|_| source_changed) {
            let message = format!("{id} in {source} differs from {file}, which was imported from {rival}");
            let help = "choose another id or, if the requirement has moved, import both files in one command";
            return Err(Diagnostic::error("import-duplicate-id", message).help(help));
        }
        let moved = earlier_source.is_some() && rival.is_none();

        match (source_changed, edited) {
            (false, false) if moved => Ok((Change::Moved, Some(restamped(draft, existing)))),
            (false, false) => Ok((Change::Unchanged, None)),
            (false, true) => Ok((Change::EditKept, moved.then(|| restamped(draft, existing)))),
            (true, false) => {
                Ok((Change::Updated, Some(draft.text(Some(&document), own_scenarios, line_end(existing)))))
            }
            // Without the new hash, the next change to the source would look like a conflict.
            (true, true) if present == draft.hash => Ok((Change::Updated, Some(restamped(draft, existing)))),
            (true, true) => Err(conflict(format!("{id} has changed both in {source} and in {file} since its import"))),
        }
    }

    /// A name that the workspace does not read, such as `…-template.md`, is as good as taken.
    fn free_path(&mut self, stem: &str) -> String {
        let mut path = format!("knowledge/requirements/{stem}.md");
        let mut number = 1;
        while !Knowledge::wants(&path) || (self.taken)(&path) || !self.new_files.insert(path.clone()) {
            number += 1;
            path = format!("knowledge/requirements/{stem}-{number}.md");
        }
        path
    }

    /// Warnings for what an earlier import of these sources gave, and this one does not.
    pub fn gone(&self, is_given: &dyn Fn(&RequirementId) -> bool) -> Vec<Diagnostic> {
        let gone = self.knowledge.requirements.values().filter(|kept| !is_given(&kept.id)).filter_map(|kept| {
            let source = kept.imported_from.as_ref().filter(|source| self.sources.contains(*source))?;
            let warning = delta::removal(kept, &format!("is no longer in {source}, and is kept"))?;
            Some(warning.at(kept.id_span).in_source(&kept.source))
        });
        gone.collect()
    }
}

fn line_end(document: &Requirement) -> &'static str {
    if document.source.text().split('\n').next().is_some_and(|line| line.ends_with('\r')) { "\r\n" } else { "\n" }
}

/// The document's own text, with the name and the hash that its source has now.
fn restamped(draft: &Draft, existing: &Requirement) -> String {
    let source = draft.candidate.source.name();
    let (file_line, hash_line, trace) = (entry("source-file", source), draft.hash_line(), format!("{TRACE}{source}"));
    let mut document = Document::split(existing.source.text());
    if let Some(earlier) = existing.imported_from.as_deref() {
        let naming = document.body.iter_mut().filter(|line| line.trim().strip_prefix(TRACE) == Some(earlier));
        naming.for_each(|line| *line = &trace);
    }
    document.set("source-file", [file_line.as_str()]);
    document.set("source-hash", [hash_line.as_str()]);
    document.join(line_end(existing))
}
