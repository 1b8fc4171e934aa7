//! What a worker agrees to do.

use intentc_base::{Diagnostic, Diagnostics};
use intentc_ir::Effect;
use intentc_run::{Call, Failure, Outcome};

use super::{Job, Order, VERSION, definition_of};
use crate::request::replay::recompile;
use crate::request::running::POLICY;
use crate::{Result, Workspace};

fn refusal(cause: impl std::fmt::Display) -> Diagnostic {
    let fault = Diagnostic::error("worker-refused", format!("a worker refused this plan: {cause}"));
    fault.help("give the workers the same intentc.toml and vocabulary as the machine that submits")
}

impl Job {
    pub(super) fn check_version(&self) -> Result<()> {
        let newer =
            || Diagnostic::error("newer-format", format!("run {} is from a newer intentc; upgrade this one", self.run));
        if self.version > VERSION { Err(newer().into()) } else { Ok(()) }
    }
}

impl Workspace {
    /// Passes only a plan that this workspace would itself compile, bind and, if no person approved it, allow.
    pub fn admit(&self, job: &Job, retention: std::time::Duration) -> Result<()> {
        job.check_version()?;
        let refuse = |cause: &str| Err(refusal(cause).into());
        let Some(compiled) = job.submission.runnable() else { return refuse("it was never compiled") };
        let (approval, proposal) = (&job.approval, &compiled.proposal);
        if approval.covering(proposal).is_none() || approval.latest().proposal != approval.proposal {
            return refuse("its approval is of another plan");
        }
        if approval.clone().within(retention) != *approval {
            return refuse("its approval would outlast the namespace's retention");
        }
        match recompile(&job.submission, self.vocabulary()?) {
            Ok((_, plan)) if plan == proposal.plan.hash() => {}
            Ok(_) => return refuse("its own vocabulary gives another plan for that intent"),
            Err(fault) => return refuse(&format!("under its own vocabulary, {fault}")),
        }
        if self.bind_backends(&proposal.plan, &mut Diagnostics::default()) != proposal.bindings.backends {
            return refuse("its own backends are not those that were approved");
        }
        if approval.latest().by == POLICY && !self.runs_unasked(&job.submission) {
            return refuse("no person has approved it, and its own [policy] does not let it run unasked");
        }
        let mut operations = proposal.plan.vocabulary.operations().iter();
        operations.try_for_each(|(op, operation)| self.confirm(&self.backends, op, operation))
    }

    /// Also gives the microseconds that the call took. Another worker may have admitted the plan, so this checks again.
    pub fn fill(&self, order: &Order) -> (Outcome, u64) {
        let (op, args) = (&order.op, &order.args);
        let idempotency_key = order.approval.as_ref().map_or("", |(_, key)| key);
        let made = self.check_order(order).and_then(|()| {
            let operation = &*self.vocabulary()?.on_the_wire(op);
            Ok(Call { op, operation, args, idempotency_key }.make(&self.backends))
        });
        made.unwrap_or_else(|error| {
            let cause = error.diagnostics.first().map_or("", |fault| &fault.message);
            (Outcome::Failure(Failure::unavailable(cause)), 0)
        })
    }

    fn check_order(&self, Order { op, definition, backend, approval, .. }: &Order) -> Result<()> {
        let (vocabulary, refuse) = (self.vocabulary()?, |cause: String| Err(refusal(cause).into()));
        let own = vocabulary.operations().get(op).filter(|_| definition_of(op, vocabulary) == *definition);
        let Some(operation) = own else { return refuse(format!("its own vocabulary has another `{op}`, or none")) };
        if self.backends.identity(operation).map(|(_, hash)| hash) != *backend {
            return refuse(format!("its own backend for `{op}` is another"));
        }
        match approval {
            Some((approval, _)) if approval.has_expired() => {
                refuse("the approval expired while the call was queued".into())
            }
            None if operation.effect != Effect::Read || self.config.policy.ask.contains(op) => {
                refuse(format!("`{op}` needs an approval"))
            }
            _ => self.confirm(&self.backends, op, operation),
        }
    }
}
