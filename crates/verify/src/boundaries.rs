//! Whether a change stays inside its contracts' boundaries.

use std::collections::HashSet;

use indexmap::IndexSet;
use intentc_base::{Hash, quoted_list};
use intentc_code::wiki;
use intentc_spec::contract::{Contract, Contracts, Level, PathSet};
use intentc_spec::governance::Subject;
use intentc_spec::requirement::Knowledge;

use crate::harness::how;
use crate::providers::{Evidence, Finding, Outcome};
use crate::tree::{Files, differences};
use crate::{Policy, Scope, SymbolBounds};

pub const CONFIG_FILE: &str = "intentc.toml";
pub const ARCHIVE_SUMMARY: &str = "knowledge/context/spec-archives.md";

/// Requirements, contracts, records and the policy are guarded by their hashes, and are no part of a change. Nor is
/// the wiki, which follows from the code.
pub fn is_guarded(path: &str) -> bool {
    [CONFIG_FILE, ARCHIVE_SUMMARY].contains(&path)
        || Subject::of_path(path).is_some()
        || intentc_spec::is_source_record(path)
        || Knowledge::wants(path)
        || Contracts::wants(path)
        || path.strip_prefix(wiki::FOLDER).is_some_and(|page| page.starts_with('/') && page.ends_with(".md"))
}

/// What evidence and reviews are tied to.
pub fn tree_hash(files: &Files) -> Hash {
    Hash::of("tree", 1, &files.iter().filter(|(path, _)| !is_guarded(path)).collect::<Vec<_>>())
}

/// How the tree differs from a base. Any number of contracts may be judged by one.
pub struct Delta {
    pub before: Files,
    /// The paths that differ, but for those that are guarded.
    pub changed: Vec<String>,
    /// Those that are as a contract left them which was archived since the base. They were judged then.
    settled: HashSet<String>,
}

impl Delta {
    pub(crate) fn new(before: Files, now: &Files, scope: &Scope) -> Delta {
        let (guarded, changed): (Vec<&str>, Vec<&str>) =
            differences(&before, now).into_iter().partition(|path| is_guarded(path));
        let archived = guarded.into_iter().filter_map(|path| scope.corpus.records.get(&Subject::of_path(path)?));
        let left = archived.flat_map(|record| &record.entries).flat_map(|entry| &entry.settled);
        let settled = left.filter(|(path, id)| *id == now.get(*path).map_or("", String::as_str));
        let (changed, settled) =
            (changed.into_iter().map(str::to_owned).collect(), settled.map(|(path, _)| path.clone()).collect());
        Delta { before, changed, settled }
    }
}

impl Scope<'_> {
    /// `is_source` says whether a path is a document that requirements were imported from.
    pub(crate) fn judge_change(
        &self,
        contract: &Contract,
        Delta { before, changed, settled }: &Delta,
        now: &Files,
        is_source: &dyn Fn(&str) -> bool,
        symbols: Option<&SymbolBounds>,
    ) -> Evidence {
        let (Ok(free), Ok(forbidden)) = (Policy::paths(&self.policy.free), Policy::paths(&self.policy.forbidden))
        else {
            return Evidence::new(Outcome::Error, "the policy's paths cannot be read");
        };
        // A branch writes its own records, so none of them outweighs the policy of a base that was named.
        let is_settled =
            |path: &str| settled.contains(path) && (self.base.is_none() || forbidden.covering(path).is_none());
        let judged: Vec<&str> = changed.iter().map(String::as_str).filter(|path| !is_settled(path)).collect();
        let finding = |path: &&str| {
            let cause = self.objection(
                contract,
                path,
                &forbidden,
                &|path| free.covering(path).is_some() || is_source(path),
                symbols,
            )?;
            Some(Finding::in_file(path, format!("{path} was {}, and {cause}", how(path, before, now))))
        };
        let mut findings: Vec<Finding> = judged.iter().filter_map(finding).collect();
        if let Some(symbols) = symbols {
            findings.extend(self.projects.iter().flat_map(|project| symbols.trespasses(project, &[], &is_settled)));
            if contract.level == Level::Task && self.is_open(contract) {
                findings.extend(symbols.trespasses(contract, &self.tasks, &is_settled));
            }
            // A task repeats what it inherits from the project.
            findings.sort_by(|a, b| (&a.file, a.line).cmp(&(&b.file, b.line)));
            findings.dedup_by(|a, b| a.line.is_some() && (&a.file, a.line) == (&b.file, b.line));
        }
        if findings.is_empty() {
            return Evidence::new(Outcome::Pass, format!("files changed, all inside the boundaries: {}", judged.len()));
        }
        let summary = format!(
            "the change goes outside the boundaries: {}",
            quoted_list(findings.iter().flat_map(|finding| &finding.file).collect::<IndexSet<_>>())
        );
        let help = "undo that, or allow the path in the contract and accept it again; if it came in with a merge, use `--base REF`, and add `--no-contract` for a fix that is under none";
        Evidence { findings, help: Some(help.to_owned()), ..Evidence::new(Outcome::Fail, summary) }
    }

    /// Whether all of the file may change.
    pub fn permits(&self, path: &str) -> bool {
        let (Ok(free), Ok(forbidden)) = (Policy::paths(&self.policy.free), Policy::paths(&self.policy.forbidden))
        else {
            return false;
        };
        let is_free = |path: &str| free.covering(path).is_some();
        !is_guarded(path)
            && forbidden.covering(path).is_none()
            && self
                .contracts
                .iter()
                .all(|contract| self.objection(contract, path, &forbidden, &is_free, None).is_none())
    }

    pub(crate) fn judge_forbidden(&self, before: &Files, now: &Files) -> Evidence {
        let mut changed = differences(before, now);
        changed.retain(|path| !is_guarded(path) && !self.permits(path));
        match changed.is_empty() {
            true => Evidence::new(Outcome::Pass, "nothing that the policy forbids has changed"),
            false => Evidence::new(Outcome::Fail, format!("the policy forbids changes to {}", quoted_list(changed))),
        }
    }

    fn objection(
        &self,
        contract: &Contract,
        path: &str,
        by_policy: &PathSet,
        is_free: &dyn Fn(&str) -> bool,
        symbols: Option<&SymbolBounds>,
    ) -> Option<String> {
        let forbids = |contract: &Contract| {
            contract.forbidden.covering(path).map(|pattern| format!("{} forbids `{pattern}`", contract.id))
        };
        let by_project = self.projects.iter().find_map(|project| forbids(project));
        let for_all =
            by_project.or_else(|| by_policy.covering(path).map(|pattern| format!("the policy forbids `{pattern}`")));
        if for_all.is_some() || contract.level != Level::Task || !self.is_open(contract) {
            return for_all;
        }
        let willing = self.tasks.iter().filter(|task| task.forbidden.covering(path).is_none());
        // Only a contract that names a path can outweigh another that forbids it.
        if willing.clone().any(|task| task.allowed.covering(path).is_some()) {
            return None;
        }
        forbids(contract).or_else(|| {
            if willing.clone().any(|task| !task.limits_changes()) || is_free(path) {
                return None;
            }
            let partly: Vec<&Contract> = willing
                .copied()
                .filter(|task| symbols.is_some_and(|symbols| symbols.allows_some_of(task, path)))
                .collect();
            if !partly.is_empty() {
                return symbols?.excess(&partly, path);
            }
            let allowed =
                contract.allowed.patterns().iter().chain(contract.allowed_symbols.iter().map(|symbol| &symbol.path));
            Some(format!("no open contract allows it; {} allows {}", contract.id, quoted_list(allowed)))
        })
    }
}
