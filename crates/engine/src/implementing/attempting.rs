//! `implement`: rounds of an agent and its judge. Requirements, contracts and the policy are read once, from the user's
//! own tree, before the agent runs.

use std::time::Duration;

use intentc_base::{Diagnostic, Diagnostics, Hash, quoted_list};
use intentc_spec::governance::Subject;
use intentc_verify::providers::ending;
use intentc_verify::tree::differences;
use intentc_verify::{CONFIG_FILE, Conclusion, Scope};

use super::agent::{Call, anchored};
use super::bundle::{Bundle, Bundled, Work};
use super::journal::{Attempt, Event, Start};
use super::round::{Judged, Judging};
use super::worktree::Worktree;
use crate::requirements::Verification;
use crate::{Result, Workspace};

pub struct Implement<'a> {
    pub unit: &'a str,
    /// With none, the latest attempt goes on with its own.
    pub command: &'a [String],
    /// At least one.
    pub rounds: u32,
    /// For each call of the agent.
    pub timeout: Duration,
    /// Go on with the latest attempt, under this command.
    pub resume: bool,
}

pub struct Implemented {
    pub attempt: Attempt,
    pub bundle: Hash,
    /// The commit that the work began from.
    pub start: String,
    pub changed: Vec<String>,
    /// Of the last round, with the attempt's warnings.
    pub verification: Verification,
}

/// An attempt that is under way.
struct Loop<'a> {
    judging: Judging<'a>,
    bundle: &'a Bundle,
    attempt: Attempt,
    warnings: Diagnostics,
    tell: &'a dyn Fn(&Event),
}

impl Workspace {
    /// Each event is journalled, and then passed to `tell`.
    pub fn implement(&self, asked: &Implement, tell: &dyn Fn(&Event)) -> Result<Implemented> {
        let corpus = self.corpus();
        let work = Work::of(&corpus, asked.unit)?;
        let (repository, _) = self.history("`implement`")?;
        let Bundled { bundle, faults: mut warnings } = self.bundle_of(&work)?.kept(self)?;
        let busy = || Diagnostic::error("busy", format!("an agent is at work on {} already", work.unit.id));
        let _lock = self.store()?.lock_unit(&work.unit.id)?.ok_or_else(busy)?;
        let (attempt, start) = self.attempt_for(asked, &work, &bundle, &mut warnings)?;
        let command = match attempt.last_round() {
            Some((_, command)) if asked.command.is_empty() => command.to_vec(),
            _ => anchored(asked.command),
        };

        let mut scope =
            Scope::new(&corpus, &self.config.verify, Some(&work.tasks), Some(repository.base_at(&start.commit)?));
        scope
            .contracts
            .retain(|one| start.contracts.contains(&one.id) || work.tasks.iter().any(|task| task.id == one.id));
        let worktree = Worktree { folder: start.worktree.clone(), root: start.worktree.join(repository.prefix()) };
        let (unit, hash) = (&work.unit, bundle.hash());
        let message =
            format!("Implement {}: {}\n\nBundle: {hash}\nAttempt: {}", unit.requirement, unit.title, attempt.id);
        let judging = Judging {
            workspace: self,
            work: &work,
            scope: &scope,
            worktree: &worktree,
            start: &start.commit,
            message,
            reference: attempt.reference(),
        };
        let mut running = Loop { judging, bundle: &bundle, attempt, warnings, tell };
        if running.attempt.events.is_empty() {
            repository.set_ref(&running.attempt.reference(), &start.commit)?;
            running.record(Event::Started(start.clone()))?;
        }
        let link = running.prepare()?;
        let judged = running.rounds(asked, &command, &link)?;
        running.finish(judged)
    }

    /// The latest attempt, if it is asked for or this very one was interrupted; or else a new one.
    fn attempt_for(
        &self,
        asked: &Implement,
        work: &Work,
        bundle: &Bundle,
        warnings: &mut Diagnostics,
    ) -> Result<(Attempt, Start)> {
        let ((repository, head), unit) = (self.history("`implement`")?, &work.unit.id);
        let latest = self.latest_attempt(unit)?.and_then(|attempt| Some((attempt.start()?.clone(), attempt)));
        if asked.resume || asked.command.is_empty() {
            let none = Diagnostic::error(
                "no-attempt",
                format!("no agent has worked on {unit}, so there is nothing to resume"),
            );
            let help = format!("name one: `intentc implement {} -- COMMAND…`", work.unit.requirement);
            let (start, attempt) =
                latest.filter(|(_, attempt)| attempt.last_round().is_some()).ok_or(none.help(help))?;
            return Ok((attempt, start));
        }
        let files = Hash::of("files", 1, &repository.whole().snapshot()?);
        if let Some((start, attempt)) = latest {
            let is_same = (start.files, start.bundle) == (files, bundle.hash())
                && attempt.last_round().is_some_and(|(_, command)| command == anchored(asked.command));
            if is_same && attempt.conclusion().is_none() {
                return Ok((attempt, start));
            }
            warnings.extend(self.put_away(&attempt, &start));
        }
        let (commit, uncommitted) =
            repository.whole().commit_all(head, &format!("What was uncommitted when the work on {unit} began"))?;
        if !uncommitted.is_empty() {
            let message =
                format!("your uncommitted changes to {} are the branch's first commit", quoted_list(&uncommitted));
            warnings.push(Diagnostic::warning("uncommitted", message).help("commit them before you merge it"));
        }
        let id = self.store()?.new_attempt_id()?;
        let scope = Scope::new(work.corpus, &self.config.verify, Some(&work.tasks), Some(Default::default()));
        let contracts = scope.contracts.iter().map(|contract| contract.id.clone()).collect();
        let start = Start { commit, files, bundle: bundle.hash(), contracts, worktree: self.place_for(&id)? };
        Ok((Attempt { id, unit: unit.clone(), events: Vec::new() }, start))
    }

    /// Removes an earlier attempt's worktree, once its ref has all that is in it.
    fn put_away(&self, attempt: &Attempt, start: &Start) -> Option<Diagnostic> {
        let keep_and_remove = || {
            if let Some(link) = attempt.link() {
                let worktree =
                    Worktree { folder: start.worktree.clone(), root: start.worktree.clone() }.repository(link)?;
                let (commit, _) =
                    worktree.commit_all(worktree.head().unwrap_or(&start.commit), "Work that was not judged")?;
                worktree.set_ref(&attempt.reference(), &commit)?;
            }
            self.remove_worktree(&start.worktree)
        };
        let fault = start.worktree.exists().then(keep_and_remove)?.err()?;
        let message = format!(
            "the last attempt's worktree is left in {}: {}",
            start.worktree.display(),
            fault.diagnostics.first()?.message
        );
        Some(Diagnostic::warning("worktree-left", message))
    }
}

impl Loop<'_> {
    fn record(&mut self, event: Event) -> Result<()> {
        self.judging.workspace.store()?.add_attempt_event(&self.attempt.id, &self.attempt.unit, &event)?;
        (self.tell)(&event);
        self.attempt.events.push(event);
        Ok(())
    }

    /// Gives the worktree's link. One that is gone is made again, from the work that was last judged.
    fn prepare(&mut self) -> Result<String> {
        let Judging { workspace, worktree, start, .. } = self.judging;
        if let Some(link) = self.attempt.link().filter(|_| worktree.folder.exists()) {
            return Ok(link.to_owned());
        }
        let commit = self.attempt.judgements().next_back().map_or(start, |last| &last.commit);
        let link = workspace.add_worktree(&worktree.folder, commit)?;
        self.judging
            .prepare(&self.bundle.quality_profile)
            .inspect_err(|_| drop(workspace.remove_worktree(&worktree.folder)))?;
        self.record(Event::Prepared { link: link.clone() })?;
        Ok(link)
    }

    fn judge(&mut self, round: u32, link: &str) -> Result<Judged> {
        let judged = self.judging.judge(round, link)?;
        self.record(Event::Judged(judged.judgement.clone()))?;
        Ok(judged)
    }

    /// A doubt goes back to the agent once, and then to a person.
    fn is_settled(&self, judged: &Judged) -> bool {
        let waits = self.attempt.judgements().filter(|one| one.conclusion == Conclusion::Waiting).count();
        match judged.judgement.conclusion {
            Conclusion::Passed | Conclusion::Unavailable => true,
            Conclusion::Waiting => waits > 1 || !judged.has_doubts(),
            Conclusion::Failed => false,
        }
    }

    fn rounds(&mut self, asked: &Implement, command: &[String], link: &str) -> Result<Judged> {
        let done = self.attempt.last_round().map_or(0, |(round, _)| round);
        let (mut round, mut feedback) = (done, String::new());
        if done > 0 {
            let judged = self.judge(done, link)?;
            if self.is_settled(&judged) {
                return Ok(judged);
            }
            feedback = judged.feedback();
        }
        loop {
            round += 1;
            let failure = self.call_agent(round, command, &feedback, asked.timeout)?;
            let judged = self.judge(round, link)?;
            // An agent that fails and writes nothing, as when it is not logged in, will do the same again.
            let is_stuck = failure.is_some() && judged.changed.iter().all(|path| path.ends_with("Cargo.lock"));
            self.warnings.extend(failure);
            if self.is_settled(&judged) || is_stuck || round - done >= asked.rounds {
                return Ok(judged);
            }
            feedback = judged.feedback();
        }
    }

    /// Gives a warning if the agent failed. That is no verdict on its work.
    fn call_agent(
        &mut self,
        round: u32,
        command: &[String],
        feedback: &str,
        timeout: Duration,
    ) -> Result<Option<Diagnostic>> {
        let Judging { workspace, worktree, .. } = self.judging;
        let log = workspace.private_folder()?.join(format!("attempts/{}/round-{round}.log", self.attempt.id));
        self.record(Event::Began {
            round,
            command: command.to_vec(),
            bundle: self.bundle.hash(),
            log: workspace.name_of(&log),
        })?;
        let finished =
            Call { command, bundle: self.bundle, feedback, round, root: &worktree.root, log: &log, timeout }.make()?;
        let (succeeded, ending) = (finished.succeeded(), ending(finished.ending, timeout));
        let failure = Diagnostic::warning("agent-failed", format!("in round {round}, the agent {ending}"));
        self.record(Event::Ended { round, succeeded, ending })?;
        Ok((!succeeded).then(|| failure.help(format!("its output is in {}", workspace.name_of(&log)))))
    }

    fn finish(mut self, judged: Judged) -> Result<Implemented> {
        let Judged { judgement, mut verification, changed } = judged;
        let (conclusion, Judging { workspace, worktree, start, .. }) = (judgement.conclusion, &self.judging);
        let (workspace, folder, start) = (*workspace, &worktree.folder, start.to_string());
        let (branch, commit) = match conclusion <= Conclusion::Waiting {
            true => self.leave_branch(&judgement.commit).map(|(branch, commit)| (Some(branch), commit))?,
            false => (None, judgement.commit),
        };
        if conclusion == Conclusion::Passed {
            let kept = workspace.remove_worktree(folder).err().and_then(|error| error.diagnostics.into_iter().next());
            self.warnings.extend(kept.map(|fault| Diagnostic::warning("worktree-left", &fault.message)));
        }
        self.record(Event::Finished { conclusion, branch, commit })?;
        for earlier in self.attempt.judgements().rev().skip(1).filter(|one| !one.tampering.is_empty()) {
            let message = format!("in round {}, this was put back:\n{}", earlier.round, earlier.tampering.join("\n"));
            self.warnings.push(Diagnostic::warning("tampered-earlier", message));
        }
        verification.faults.extend(self.warnings);
        Ok(Implemented { attempt: self.attempt, bundle: self.bundle.hash(), start, changed, verification })
    }

    /// The reviews and acceptances that a person has given since the start go on it too, so that it verifies by itself.
    fn leave_branch(&self, work: &str) -> Result<(String, String)> {
        let Judging { workspace, scope, start, .. } = self.judging;
        let (repository, _) = workspace.history("`implement`")?;
        let requirement = self.judging.work.requirement;
        let mut terms = vec![CONFIG_FILE.to_owned(), Subject::Policy.path(), requirement.source.name().to_owned()];
        terms.push(Subject::Requirement(requirement.id.clone()).path());
        terms.extend(self.bundle.contracts.iter().map(|one| one.document.file.clone()));
        terms.extend(scope.contracts.iter().map(|one| Subject::Contract(one.id.clone()).path()));
        let (before, now) = (repository.files_in(start)?, repository.snapshot()?);
        let mut given = differences(&before, &now);
        given.retain(|path| terms.iter().any(|term| term == path));
        let commit =
            repository.commit(work, &given, &format!("Record what a person settled for {}", requirement.id))?;

        let usual = format!("intentc/{}", requirement.id);
        let spare = format!("intentc-{}-{}", requirement.id, self.attempt.id);
        let earlier = self.attempt.branch();
        for name in earlier.map(|(name, _)| name).into_iter().chain([&*usual, &spare]) {
            if repository.make_branch(name, &commit, earlier.map(|(_, commit)| commit)).unwrap_or(false) {
                return Ok((name.to_owned(), commit));
            }
        }
        let name = format!("{spare}-{}", &commit[..8]);
        repository.make_branch(&name, &commit, None)?;
        Ok((name, commit))
    }
}
