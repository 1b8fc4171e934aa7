//! What makes two writes the same write.

use intentc_base::Hash;
use intentc_ir::{Arguments, PlanStep};

use super::{Command, Machine};
use crate::{Claim, Proposal};

impl Proposal {
    /// Each write of the plan, as [`Claim::as_planned`] would name it.
    pub fn planned_writes(&self) -> impl Iterator<Item = Hash> {
        self.plan.steps.iter().filter(|step| self.plan.operation(step).effect.writes()).map(|step| self.planned(step))
    }

    fn planned(&self, step: &PlanStep) -> Hash {
        self.in_account(match self.bindings.inputs.is_empty() && self.bindings.context.is_empty() {
            true => step.hash,
            false => Hash::of("planned write", 1, &(step.hash, &self.bindings.inputs, &self.bindings.context)),
        })
    }

    /// The same call with another user's credentials is another write.
    fn in_account(&self, write: Hash) -> Hash {
        let owner = self.bindings.sender.as_ref().filter(|sender| !sender.credentials.is_empty());
        owner.map_or(write, |owner| Hash::of("own write", 1, &(write, owner.user.as_ref().unwrap_or(&owner.client))))
    }
}

impl Machine<'_> {
    /// `None` if the command is no write.
    pub fn claim(&self, command: &Command) -> Option<Claim> {
        let vocabulary = &self.plan.vocabulary;
        let operation = Some(&vocabulary.operations()[&command.op]).filter(|operation| operation.effect.writes())?;
        // An entity counts by its id alone, since the write in doubt may itself have changed the rest of it.
        let identifying = command.args.iter().map(|(name, value)| {
            let key = operation
                .operand_type(name)
                .and_then(|ty| vocabulary.resolver_of(ty))
                .and_then(|resolver| vocabulary.key_field(resolver));
            (name.clone(), key.and_then(|key| value.get(key)).unwrap_or(value).clone())
        });
        let as_sent = Hash::of("sent write", 1, &(&command.op, identifying.collect::<Arguments>()));
        Some(Claim {
            call: command.call,
            as_planned: self.proposal.planned(&self.plan.steps[command.call.step]),
            as_sent: self.proposal.in_account(as_sent),
        })
    }
}
