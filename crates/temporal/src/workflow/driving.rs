//! Connects the machine to activities, as `drive` connects it to threads.

use std::time::Duration;

use futures::FutureExt;
use futures::future::{LocalBoxFuture, select_all};
use intentc_base::{Diagnostic, Hash};
use intentc_engine::request::remote::{Job, Order, definition_of};
use intentc_run::{CallId, Command, Event, Failure, Ledger, MOST_SIDE_BY_SIDE, Progress, Proposal, opening};
use intentc_store::Entry;
use jiff::Timestamp;
use temporalio_sdk::{
    ActivityExecutionError, ApplicationFailure, WorkflowContext, WorkflowResult, WorkflowTermination,
};

use super::Run;
use crate::activities::{Activities, Errand, Made, once, until_done};
use crate::claims::Claim;

/// How many times, a second apart, a run looks whether another has finished the same write.
const LOOKS: u32 = 15;

fn unfit(cause: impl std::fmt::Display) -> WorkflowTermination {
    ApplicationFailure::non_retryable(format!("the journal does not fit the plan: {cause}")).into()
}

struct Driver<'a> {
    context: &'a WorkflowContext<Run>,
    proposal: &'a Proposal,
    ledger: Ledger<'a>,
    /// The run that has a write which was therefore not made, with its claim if it is on Temporal too.
    held: Option<(Option<Claim>, String)>,
}

pub(super) async fn see_through(context: &WorkflowContext<Run>) -> WorkflowResult<()> {
    let proposal = context.state(|run| run.job.submission.runnable().map(|compiled| compiled.proposal.clone()));
    let proposal = proposal.ok_or_else(|| unfit("there is no plan"))?;
    let mut driver = Driver { context, proposal: &proposal, ledger: Ledger::new(&proposal), held: None };
    context.state(|run| {
        run.journal.iter().try_for_each(|line| {
            let entry: Entry = serde_json::from_str(line).map_err(unfit)?;
            driver.ledger.apply(&entry.event).map(drop).map_err(unfit)
        })
    })?;
    loop {
        context.wait_condition(|run| !run.standing.is_at_rest || run.must_close).await?;
        if context.state(|run| run.must_close) {
            return Ok(());
        }
        if let Some(news) = context.state_mut(|run| run.news.take()) {
            driver.take_up(news).await?;
        }
        while driver.drive().await? {}
        let holder = driver.held.take().map(|(_, holder)| holder);
        context.state_mut(|run| {
            let standing = &mut run.standing;
            (standing.rests, standing.is_at_rest, standing.holder, run.must_pause) =
                (standing.rests + 1, true, holder, false);
        });
    }
}

impl<'a> Driver<'a> {
    fn now(&self) -> Timestamp {
        self.context.workflow_time().and_then(|time| time.try_into().ok()).unwrap_or(Timestamp::MAX)
    }

    fn claim_of(&self, claim: &intentc_run::Claim) -> Claim {
        self.context.state(|run| Claim::new(self.context.task_queue(), claim.as_sent, run.job.run.as_str()))
    }

    /// Gives how the event does not fit, if it does not.
    async fn record(&mut self, event: Event) -> WorkflowResult<Result<(), String>> {
        let closed = match self.ledger.apply(&event) {
            Ok(closed) => closed,
            Err(difference) => return Ok(Err(difference)),
        };
        let line = serde_json::to_string(&Entry { at: format!("{:.3}", self.now()), event }).map_err(unfit)?;
        self.context.state_mut(|run| run.journal.push(line));
        // Only now that the outcome is in the history: a worker that let go itself could die before it had told.
        if let Some(claim) = closed {
            self.context.execute_activity(Activities::release, self.claim_of(&claim), until_done()).await?;
        }
        Ok(Ok(()))
    }

    async fn take_up(&mut self, news: Vec<Event>) -> WorkflowResult<()> {
        let job = self.context.state(|run| Job { approval: run.standing.approval.clone(), ..run.job.clone() });
        let mut obstacle = self.context.execute_activity(Activities::admit, job, until_done()).await?;
        // An answer is recorded whatever has become of the tools, or a write would stay in doubt for ever.
        let has_begun = self.context.state(|run| !run.journal.is_empty());
        let is_wanted = obstacle.is_none() || !news.is_empty();
        for event in opening(has_begun, news).filter(|_| is_wanted) {
            let is_answer = !matches!(event, Event::Started { .. } | Event::Finished { .. });
            let recorded = if is_answer { self.record(event).await? } else { Err("that is no answer".to_owned()) };
            obstacle = recorded.err().map(|cause| Diagnostic::error("not-waiting", cause).into()).or(obstacle);
        }
        self.context.state_mut(|run| run.standing.obstacle = obstacle);
        Ok(())
    }

    fn may_call(&self) -> bool {
        self.context.state(|Run { must_pause, standing, .. }| {
            !must_pause && standing.obstacle.is_none() && !standing.approval.has_expired_at(self.now())
        })
    }

    fn send(&self, command: &Command) -> LocalBoxFuture<'a, (CallId, Option<Claim>, Made)> {
        let (Proposal { plan, bindings }, call) = (self.proposal, command.call);
        let backend = plan.vocabulary.operations()[&command.op].backend.as_ref();
        let approval = self.context.state(|run| run.standing.approval.clone());
        let order = Order {
            op: command.op.clone(),
            args: command.args.clone(),
            definition: definition_of(&command.op, &plan.vocabulary),
            backend: backend.and_then(|name| bindings.backends.get(name).copied()),
            approval: Some((approval.clone(), approval.key_of(call))),
        };
        let write = self.ledger.machine.claim(command);
        let is_this = |doubted: &Hash| write.as_ref().is_some_and(|write| write.as_sent == *doubted);
        if let Some((_, holder)) =
            self.context.state(|run| run.doubts.iter().find(|(write, _)| is_this(write)).cloned())
        {
            return std::future::ready((call, None, Made::held_by(holder.to_string()))).boxed_local();
        }
        let claim = write.map(|write| self.claim_of(&write));
        let errand = Errand { order, back_off: command.back_off(), claim: claim.clone() };
        let made = self.context.execute_activity(Activities::call, errand, once(&command.op));
        let lost = |fault: ActivityExecutionError| match fault.as_timeout() {
            Some(_) => Made::failed(Failure::unknown("its worker was lost before the tool answered")),
            None => Made::failed(Failure::unknown(format!("its outcome did not get through Temporal: {fault}"))),
        };
        made.map(move |made| (call, claim, made.unwrap_or_else(lost))).boxed_local()
    }

    /// Makes calls until there is none to make. True if it can now go further.
    async fn drive(&mut self) -> WorkflowResult<bool> {
        let mut flights = Vec::new();
        loop {
            while flights.len() < MOST_SIDE_BY_SIDE
                && self.may_call()
                && !self.context.continue_as_new_suggested()
                && let Some(command) = self.ledger.machine.next().cloned()
            {
                self.record(command.started()).await?.map_err(unfit)?;
                flights.push(self.send(&command));
            }
            if flights.is_empty() {
                break;
            }
            let ((call, claim, Made { outcome, micros, holder }), _, rest) = select_all(flights).await;
            flights = rest;
            if claim.is_some() || holder.is_some() {
                self.held = holder.map(|holder| (claim, holder));
            }
            self.record(Event::Finished { call, outcome, micros }).await?.map_err(unfit)?;
        }
        if self.may_call() && self.ledger.machine.next().is_some() {
            self.context.continue_as_new(self.context.state(Run::clone), Default::default())?;
        }
        self.outwait().await
    }

    /// Once the other run's write is known, this one's preconditions are judged afresh.
    async fn outwait(&mut self) -> WorkflowResult<bool> {
        self.held.take_if(|_| self.ledger.machine.report().progress != Progress::Unavailable);
        for _ in 0..LOOKS {
            let Some((Some(claim), _)) = self.held.clone().filter(|_| self.may_call()) else { break };
            if self.context.execute_activity(Activities::is_free, claim, until_done()).await? {
                self.held = None;
                return self.record(Event::Resumed).await?.map(|()| true).map_err(unfit);
            }
            self.context.timer(Duration::from_secs(1)).await;
        }
        Ok(false)
    }
}
