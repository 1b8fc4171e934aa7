//! Making a run's calls in this process, with the store as its journal.

use std::sync::atomic::AtomicBool;

use intentc_base::{Diagnostic, Diagnostics, quoted_list};
use intentc_run::{Approval, Event, Stopped, drive};
use intentc_store::RunStatus;

use super::running::{Halt, damaged};
use super::{Compiled, OpenRun};
use crate::{Error, Result};

impl OpenRun<'_> {
    /// Makes sure that the backends are those that were approved, and their tools those that were imported.
    pub(super) fn check_tools(&self, Compiled { proposal, .. }: &Compiled) -> Result<()> {
        let sender = proposal.bindings.sender.as_ref();
        if !self.workspace.has_credentials_of(sender) {
            let brought = sender.filter(|sender| !sender.credentials.is_empty());
            let which = brought.map_or("none".to_owned(), |sender| quoted_list(&sender.credentials));
            let message =
                format!("run {} goes on only with the credentials that it was submitted with: {which}", self.id);
            let help = "they are never stored, so its client must send them again when it resumes the run";
            return Err(Diagnostic::error("credentials-needed", message).help(help).into());
        }
        if self.workspace.bind_backends(&proposal.plan, &mut Diagnostics::default()) != proposal.bindings.backends {
            let changed = Diagnostic::error(
                "backend-changed",
                format!("a backend of run {} has changed since it was approved", self.id),
            );
            return Err(changed.help("put its table in intentc.toml back as it was, and resume again").into());
        }
        let mut operations = proposal.plan.vocabulary.operations().iter();
        operations.try_for_each(|(op, operation)| self.workspace.confirm(self.backend, op, operation))
    }

    pub(super) fn execute(
        &self,
        approval: &Approval,
        compiled: &Compiled,
        mut news: Vec<Event>,
        interrupt: &AtomicBool,
    ) -> Result<Halt> {
        let store = self.workspace.store()?;
        let approved = approval
            .covering(&compiled.proposal)
            .ok_or_else(|| damaged("the plan is not the one that was approved".to_owned()))?;
        let lock = self.lock()?;
        store.set_status(&self.id, RunStatus::Running, None, None)?;
        loop {
            let history: Vec<Event> = store.entries(&self.id)?.into_iter().map(|entry| entry.event).collect();
            let news = std::mem::take(&mut news);
            match drive(&approved, &history, news, self.backend, &mut store.journal(lock)?, interrupt) {
                Ok(report) => return Ok(Halt::Rest(report)),
                Err(Stopped::HeldBy(holder)) if store.outwait(&holder)? => {}
                Err(Stopped::HeldBy(holder)) => return Ok(Halt::HeldBy(holder)),
                Err(Stopped::Mismatch(difference)) => return Err(damaged(difference)),
                Err(fault @ Stopped::Journal(_)) => {
                    return Err(Error::environment(Diagnostic::error("store", fault.to_string())));
                }
            }
        }
    }
}
