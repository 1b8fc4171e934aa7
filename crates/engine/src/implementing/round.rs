//! Judges what the agent left: first quickly where it worked, then in full in a checkout that it has never seen.

use intentc_base::Diagnostic;
use intentc_spec::contract::Contract;
use intentc_verify::tree::{self, Checkout, Repository, differences};
use intentc_verify::{Check, CheckKind, Conclusion, Guard, Scope, Survey, Trial, Verdict};

use super::bundle::Work;
use super::journal::Judgement;
use super::worktree::Worktree;
use crate::requirements::{Extent, Verification};
use crate::{Result, Workspace};

pub(super) struct Judging<'a> {
    pub workspace: &'a Workspace,
    pub work: &'a Work<'a>,
    /// Its base is the start.
    pub scope: &'a Scope<'a>,
    pub worktree: &'a Worktree,
    pub start: &'a str,
    pub message: String,
    /// The ref that keeps the work.
    pub reference: String,
}

pub(super) struct Judged {
    pub judgement: Judgement,
    pub verification: Verification,
    /// Of the files as they were judged.
    pub changed: Vec<String>,
}

impl Judging<'_> {
    pub fn judge(&self, round: u32, link: &str) -> Result<Judged> {
        let (ours, _) = self.workspace.history("`implement`")?;
        let worktree = self.worktree.repository(link)?;
        let there = self.workspace.visiting(&self.worktree.root);
        there.providers().side_by_side(|provider| provider.settle());
        let (policy, tasks, folder) = (self.scope.policy, &self.work.tasks[..], &self.worktree.folder);
        let guard = Guard { policy, tasks, worktree: &worktree, folder, prefix: ours.prefix(), start: self.start };
        let (changed, tampering) = guard.put_back()?;
        let commit =
            worktree.commit(self.start, &changed.iter().map(String::as_str).collect::<Vec<_>>(), &self.message)?;
        ours.set_ref(&self.reference, &commit)?;
        worktree.stand_at(&commit)?;

        let is_changed = |file: &str| changed.iter().any(|path| ours.prefix().join(file).as_os_str() == path.as_str());
        let mut verification = there.run_checks(self.scope, Extent::AffectedAndOpen)?;
        let put_back = tampering.iter().flat_map(|check| &check.findings).map(|one| one.message.clone()).collect();
        verification.providers.extend(tampering);
        fail_edited_pins(&mut verification, &is_changed);
        let full = verification.conclusion() <= Conclusion::Waiting;
        if full {
            verification = self.full_gates(ours, &commit)?;
            fail_edited_pins(&mut verification, &is_changed);
        }
        self.workspace.keep_questions(verification.checks())?;
        let faults = verification.faults.iter().map(|fault| fault.message.clone());
        let blocking = verification.news().filter(|(_, check)| check.blocks());
        let causes = faults.chain(blocking.map(|(_, check)| format!("{}: {}", check.name, check.summary))).collect();
        let (conclusion, run) = (verification.conclusion(), verification.run.clone());
        Ok(Judged {
            judgement: Judgement { round, commit, full, conclusion, run, causes, tampering: put_back },
            verification,
            changed,
        })
    }

    fn full_gates(&self, ours: &Repository, commit: &str) -> Result<Verification> {
        let checkout = Checkout::of(ours, commit)?;
        let fresh = self.workspace.visiting(&checkout.root);
        let (site, (repository, _)) = (fresh.site(), fresh.history("`implement`")?);
        if let Err(why) = site.set_up(&self.scope.policy.setup) {
            let summary = format!("in a fresh checkout of the work, {}", why.summary);
            let failure =
                Check { findings: why.findings, ..Check::new(CheckKind::Provider, "setup", Verdict::Fail, summary) };
            return Ok(Verification { providers: vec![failure], ..Verification::default() });
        }
        let mut verification = fresh.run_checks(self.scope, Extent::Whole)?;
        if verification.conclusion() > Conclusion::Waiting {
            return Ok(verification);
        }
        let (graph, before, now) =
            (fresh.code_graph()?, repository.files_in(self.start)?, tree::snapshot(&fresh.root)?);
        let lost = || Diagnostic::error("git-failed", "the commit that the work began from cannot be read");
        let change = Survey::new(&graph, Some(repository), &now)
            .change_since(&repository.base_at(self.start)?)?
            .ok_or_else(lost)?;
        let trial = Trial { scope: self.scope, site: &site, repository, before: &before, now: &now, change: &change };
        let task: &Contract = self.work.tasks[0];
        let others = trial.judge_old_tests(&self.work.tasks, self.start)?.map(|check| (task, check));
        for (task, check) in trial.judge_new_tests(&self.work.tasks)?.into_iter().chain(others) {
            let verdict = verification.contracts.iter_mut().find(|(verdict, _)| verdict.id == task.id);
            verdict.map_or(&mut verification.providers, |(verdict, _)| &mut verdict.checks).push(check);
        }
        Ok(verification)
    }

    /// Before any agent has run: sets the worktree up, and refuses what no round could mend.
    pub fn prepare(&self, quality: &intentc_verify::Quality) -> Result<()> {
        let there = self.workspace.visiting(&self.worktree.root);
        let before = tree::snapshot(&there.root)?;
        there
            .site()
            .set_up(&self.scope.policy.setup)
            .map_err(|why| Diagnostic::error("tool-unavailable", &why.summary))?;
        let after = tree::snapshot(&there.root)?;
        let made: Vec<&str> =
            differences(&before, &after).into_iter().filter(|path| !path.ends_with("Cargo.lock")).collect();
        if !made.is_empty() {
            let message =
                format!("the setup changes {}, which would count as the agent's work", intentc_base::quoted_list(made));
            return Err(Diagnostic::error("bad-policy", message)
                .help("commit those files, or name them in .gitignore")
                .into());
        }
        let missing = quality.not_installed(self.scope, &there.providers());
        let mut diagnostics: intentc_base::Diagnostics =
            missing.iter().filter(|one| one.required).map(|one| one.diagnostic()).collect();
        if diagnostics.is_empty() {
            return Ok(());
        } else if self.scope.policy.setup.is_empty() {
            let note = Diagnostic::warning("no-setup", "a fresh worktree has only the files that git tracks");
            diagnostics.push(note.help(
                "if a tool is installed in the project, say how under [verify], as in `setup = [[\"npm\", \"ci\"]]`",
            ));
        }
        Err(crate::Error { kind: crate::ErrorKind::Environment, diagnostics })
    }
}

/// A pinned test that the agent edited is no open question. One that differed at the start is.
fn fail_edited_pins(verification: &mut Verification, is_changed: &dyn Fn(&str) -> bool) {
    let checks = verification.contracts.iter_mut().flat_map(|(verdict, _)| &mut verdict.checks);
    for pin in checks.filter(|check| check.kind == CheckKind::Pin && check.outcome == Verdict::Waiting) {
        if pin.targets.is_empty() || pin.targets.iter().any(|test| is_changed(&test.file)) {
            pin.outcome = Verdict::Fail;
        }
    }
}

impl Judged {
    /// For the agent, who is not told how to answer for a person.
    pub fn feedback(&self) -> String {
        let told = self.verification.news().filter(|(_, check)| check.kind != CheckKind::Review);
        let told = told.map(|(_, check)| {
            Check {
                question: None,
                help: check.help.clone().filter(|help| !help.contains("intentc ") && !help.contains("--base")),
                ..check.clone()
            }
            .diagnostic(None)
        });
        self.verification.faults.iter().cloned().chain(told).map(|fault| fault.render(false) + "\n\n").collect()
    }

    /// Whether the agent could settle something that waits for a person.
    pub fn has_doubts(&self) -> bool {
        let is_its_own =
            |check: &Check| matches!(check.kind, CheckKind::NewTest | CheckKind::OtherTests | CheckKind::Harness);
        self.verification.checks().any(|check| check.outcome == Verdict::Waiting && is_its_own(check))
    }
}
