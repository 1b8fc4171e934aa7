//! What an agent may not touch in its worktree. It is put back, and the round fails.

use std::collections::BTreeMap;
use std::path::{Component, Path};

use intentc_base::{Diagnostic, quoted_list};
use intentc_spec::contract::Contract;

use crate::harness::how;
use crate::providers::Finding;
use crate::tree::{Files, Repository, differences};
use crate::{Check, CheckKind, Harness, Policy, Verdict, is_guarded};

/// An ignore rule can hide another, which shows once the first is put back.
const MAX_PASSES: usize = 16;

pub struct Guard<'a> {
    pub policy: &'a Policy,
    pub tasks: &'a [&'a Contract],
    /// The worktree, from its top.
    pub worktree: &'a Repository,
    pub folder: &'a Path,
    /// The workspace's path from there.
    pub prefix: &'a Path,
    pub start: &'a str,
}

impl Guard<'_> {
    /// Gives the paths that still differ from the start, and a failed check if any was put back.
    pub fn put_back(&self) -> Result<(Vec<String>, Option<Check>), Diagnostic> {
        let (before, harness) = (self.worktree.files_in(self.start)?, Harness::of(self.policy));
        let (mut findings, mut now) = (Vec::new(), self.worktree.snapshot()?);
        for _ in 0..MAX_PASSES {
            let offences = self.offences(&harness, &before, &now)?;
            if offences.is_empty() {
                break;
            }
            self.worktree.put_back(self.start, &before, &offences.keys().map(String::as_str).collect::<Vec<_>>())?;
            findings.extend(offences.into_values());
            now = self.worktree.snapshot()?;
        }
        let files = quoted_list(findings.iter().flat_map(|finding: &Finding| &finding.file));
        let summary = format!("the agent changed what is not its to change, and that was put back: {files}");
        let help = "if the work needs a file of the harness, a person names it exactly under Allowed Changes";
        let check = Check {
            findings,
            help: Some(help.to_owned()),
            ..Check::new(CheckKind::Tampering, "tampering", Verdict::Fail, summary)
        };
        let changed = differences(&before, &now).into_iter().map(str::to_owned).collect();
        Ok((changed, Some(check).filter(|check| !check.findings.is_empty())))
    }

    fn inside<'p>(&self, path: &'p str) -> Option<&'p str> {
        Path::new(path).strip_prefix(self.prefix).ok()?.to_str()
    }

    /// By their paths from the top.
    fn offences(
        &self,
        harness: &Harness,
        before: &Files,
        now: &Files,
    ) -> Result<BTreeMap<String, Finding>, Diagnostic> {
        let offence = |path: &str| {
            let (name, why) = match self.inside(path) {
                // Cargo writes it, wherever the workspace's manifest is.
                None if path.ends_with("Cargo.lock") => return None,
                None => (path, "it is outside the workspace"),
                Some(name) if is_guarded(name) => {
                    (name, "only a person changes requirements, contracts, records and the policy")
                }
                Some(name) if self.leads_outside(path) => (name, "it is a link to something outside the repository"),
                Some(_) => return None,
            };
            Some((path.to_owned(), Finding::in_file(name, format!("{name} was {}, and {why}", how(path, before, now)))))
        };
        let mut offences: BTreeMap<_, _> = differences(before, now).into_iter().filter_map(offence).collect();
        let own = |files: &Files| {
            files.iter().filter_map(|(path, id)| Some((self.inside(path)?.to_owned(), id.clone()))).collect()
        };
        for (finding, _) in harness.changes(self.worktree, &self.folder.join(self.prefix), &own(before), &own(now))? {
            let name = finding.file.clone().unwrap_or_default();
            if !self.tasks.iter().any(|task| task.allowed.patterns().contains(&name)) {
                offences.insert(self.prefix.join(name).to_string_lossy().into_owned(), finding);
            }
        }
        Ok(offences)
    }

    fn leads_outside(&self, path: &str) -> bool {
        let Ok(target) = std::fs::read_link(self.folder.join(path)) else { return false };
        let step = |depth: usize, part| match part {
            Component::Normal(_) => Some(depth + 1),
            Component::CurDir => Some(depth),
            Component::ParentDir => depth.checked_sub(1),
            _ => None,
        };
        let is_elsewhere = self.folder.join(path).canonicalize().is_ok_and(|real| !real.starts_with(self.folder));
        is_elsewhere || target.components().try_fold(path.matches('/').count(), step).is_none()
    }
}
