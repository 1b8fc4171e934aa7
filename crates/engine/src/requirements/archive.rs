//! Closing contracts whose work is done. Their boundaries stop applying; their tests go on judging the tree.

use std::collections::BTreeMap;

use intentc_base::{Diagnostic, Diagnostics};
use intentc_spec::ContractId;
use intentc_spec::contract::{Contract, Level, Shelf};
use intentc_spec::governance::{Action, ContractState, Entry, Subject};
use intentc_verify::tree::Files;
use intentc_verify::{ARCHIVE_SUMMARY, Check, ContractVerdict, Scope, Survey, SymbolBounds, Verdict};
use serde::Serialize;

use crate::{Result, Workspace, files};

const FOLDER: &str = "specs/archive";

#[derive(Debug, Serialize)]
pub struct Archived {
    pub id: ContractId,
    pub from: String,
    pub file: String,
}

impl Workspace {
    /// With no `names`: the open tasks that are tagged `done` or `completed` or, if none is, every one that passes.
    pub fn archive(&self, names: &[String], base: Option<&str>) -> Result<Vec<Archived>> {
        let (corpus, _lock) = self.corpus_to_govern()?;
        let branch = base.map(|reference| self.branch_from(reference)).transpose()?;
        let (judging, fork) =
            (branch.as_ref().map_or(self, |branch| &branch.judging), branch.as_ref().map(|branch| &branch.fork));
        let named = self.contracts_named(&corpus, names)?;
        let scope = Scope::new(
            &corpus,
            &judging.config.verify,
            Some(&named[..]).filter(|named| !named.is_empty()),
            fork.cloned(),
        );
        let present = judging.present()?;
        let judge = present.judge(&scope);
        let providers = judge.shared();
        let refusals = |contract: &Contract| refusal(&judge.contract(contract), &providers);

        let is_open_task =
            |contract: &&Contract| contract.level == Level::Task && corpus.state(contract) == ContractState::Open;
        let is_tagged = |contract: &&Contract| {
            contract.tags.iter().any(|tag| ["done", "completed"].contains(&tag.to_lowercase().as_str()))
        };
        let open = || scope.contracts.iter().copied().filter(is_open_task);
        let choices = [
            named,
            open().filter(is_tagged).collect(),
            open().filter(|contract| refusals(contract).is_none()).collect(),
            open().collect(),
        ];
        let chosen = choices.into_iter().find(|chosen| !chosen.is_empty()).unwrap_or_default();

        let of_chosen = Scope::new(&corpus, scope.policy, Some(&chosen), fork.cloned());
        let mut faults = self.gate_faults(&self.lint_on(&corpus, branch.as_ref())?, &of_chosen, &chosen);
        faults.extend(chosen.iter().filter_map(|contract| match is_open_task(contract) {
            true => refusals(contract).or_else(|| self.occupied(contract)),
            false => Some(Diagnostic::error("not-archivable", format!("{} is not an open task", contract.id))),
        }));
        if chosen.is_empty() {
            faults.push(Diagnostic::error("not-archivable", "there is no open contract to archive"));
        }
        Diagnostics::or(faults, ())?;

        let (by, at, mut records) = (self.person(), intentc_store::now(), corpus.records.clone());
        let mut summary = match self.root.join(ARCHIVE_SUMMARY).exists() {
            true => self.read(ARCHIVE_SUMMARY)?.text().to_owned(),
            false => "# Archived contracts\n".to_owned(),
        };
        let graph = self.code_graph()?;
        let survey = Survey::new(&graph, self.repository()?, &present.files);
        let close = |(contract, tests): (&&Contract, _)| {
            let (from, file) = (contract.source.name().to_owned(), resting_place(contract));
            let reason = base
                .zip(fork.and_then(|fork| fork.commit.as_ref()))
                .map(|(name, commit)| format!("judged against {name}, at {commit}"));
            let entry = Entry::new(Action::Archived, contract.hash, &by, &at, reason.as_deref());
            let settled = Workspace::work_of(&scope, &survey, contract, &present.files)?;
            self.append(&mut records, &Subject::Contract(contract.id.clone()), [Entry { settled, tests, ..entry }])?;
            summary += &summarise(contract, &judge.contract(contract), &file, &format!("{at}, by {by}"));
            let moved = std::fs::create_dir_all(self.root.join(FOLDER))
                .and_then(|()| std::fs::rename(self.root.join(&from), self.root.join(&file)));
            moved.map_err(|fault| files::unwritable(file.as_ref(), &fault))?;
            Ok(Archived { id: contract.id.clone(), from, file })
        };
        let archived: Result<Vec<Archived>> = chosen.iter().zip(self.pins(&corpus, &chosen)?).map(close).collect();
        // It tells of those that were closed, even if a later one could not be.
        files::write(&self.root.join(ARCHIVE_SUMMARY), &summary)?;
        archived
    }

    fn occupied(&self, contract: &Contract) -> Option<Diagnostic> {
        let file = resting_place(contract);
        (file != contract.source.name() && self.root.join(&file).exists())
            .then(|| Diagnostic::error("not-archivable", format!("{file} exists already")))
    }

    /// The files that changed inside the contract's own boundaries, as they are now.
    fn work_of(scope: &Scope, survey: &Survey, contract: &Contract, now: &Files) -> Result<BTreeMap<String, String>> {
        let Some(base) = scope.base_of(contract) else { return Ok(BTreeMap::new()) };
        let delta = survey.files_since(base, scope)?;
        let change = if contract.allowed_symbols.is_empty() { None } else { survey.change_since(base)? };
        let symbols = change.as_ref().map(|change| SymbolBounds::new(change, &[contract])).transpose()?;
        let is_own = |path: &&str| {
            let is_allowed = !contract.limits_changes()
                || contract.allowed.covering(path).is_some()
                || symbols.as_ref().is_some_and(|symbols| symbols.allows_some_of(contract, path));
            is_allowed && contract.forbidden.covering(path).is_none()
        };
        let changed = delta.iter().flat_map(|delta| &delta.changed).map(String::as_str).filter(is_own);
        Ok(changed.map(|path| (path.to_owned(), now.get(path).cloned().unwrap_or_default())).collect())
    }
}

/// A contract that inherits from one in a subfolder stays beside it, since its parent is found by its place.
fn resting_place(contract: &Contract) -> String {
    let path = contract.source.name();
    let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
    let stays = contract.shelf == Shelf::Archive
        || (!contract.ancestors.is_empty() && !["specs", "specs/generated"].contains(&folder));
    if stays { path.to_owned() } else { format!("{FOLDER}/{name}") }
}

fn refusal(verdict: &ContractVerdict, providers: &[Check]) -> Option<Diagnostic> {
    let blocking = verdict.checks.iter().chain(providers).find(|check| check.blocks())?;
    let (code, why) = match blocking.outcome {
        Verdict::NotRun => {
            ("stale-evidence", "there is no evidence for the code as it is now; any that there is, is stale".to_owned())
        }
        _ => ("not-verified", format!("{}: {}", blocking.name, blocking.summary)),
    };
    Some(
        Diagnostic::error(code, format!("{} cannot be archived: {why}", verdict.id))
            .help("`intentc verify` must pass first; if it needs `--base`, so does this"),
    )
}

fn summarise(contract: &Contract, verdict: &ContractVerdict, file: &str, when: &str) -> String {
    let joined = |items: Vec<String>| if items.is_empty() { "none".to_owned() } else { items.join(", ") };
    let tests = || verdict.checks.iter().filter(|check| check.test.is_some());
    let evidence = tests().next().map(|check| {
        let commit = check.commit.as_ref().map(|commit| format!(", at commit {commit}")).unwrap_or_default();
        format!("passed in run {}{commit}", check.run.as_deref().unwrap_or_default())
    });
    let bullets = [
        ("Source", contract.source.name().to_owned()),
        ("Archive", format!("{file} ({when})")),
        ("Satisfies", joined(contract.satisfies.iter().map(|link| link.id.to_string()).collect())),
        ("Depends", joined(contract.depends.iter().map(|link| link.id.to_string()).collect())),
        ("Tags", joined(contract.tags.clone())),
        ("Last verification", evidence.unwrap_or_default()),
        ("Scenarios", joined(tests().map(|check| check.name.clone()).collect())),
        (
            "Test selectors",
            joined(
                contract
                    .scenarios
                    .iter()
                    .flat_map(|bound| &bound.selector)
                    .map(|selector| format!("`{}`", selector.test))
                    .collect(),
            ),
        ),
    ];
    let line = |(name, text): (&str, String)| {
        format!("- {name}: {}\n", text.replace(['\n', '\r'], " ").replace('<', "\\<").replace('[', "\\["))
    };
    format!("\n### {}\n\n{}", contract.id, bullets.map(line).concat())
}
