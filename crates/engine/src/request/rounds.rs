//! When the next step depends on what a read returns: run the reads, and parse again with their results in the context.
//! Each round is a run of its own, whose provenance names that of the round before.

use intentc_base::{Diagnostic, Hash};
use intentc_ir::{Step, Type, TypedValue};
use intentc_store::{RunId, RunStatus};
use serde::{Deserialize, Serialize};

use super::{Given, Lookups, OpenRun, Origin, RunView};
use crate::{Result, Workspace};

const MAX_ROUNDS: usize = 4;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Round {
    pub run: RunId,
    pub provenance: Hash,
}

impl Workspace {
    /// The run that follows `run` as the next round of its request, if it has been begun.
    pub(super) fn round_after(&self, run: &RunId) -> Result<Option<RunId>> {
        for later in self.store()?.submissions_after(run)? {
            if let Some(next) = self.store()?.runs_of(later.hash)?.pop()
                && self.submission(later.hash)?.rounds().last().is_some_and(|round| round.run == *run)
            {
                return Ok(Some(next.id));
            }
        }
        Ok(None)
    }
}

impl<'a> OpenRun<'a> {
    /// The round after this one, if it succeeded and the request needs another. It is begun only once.
    pub fn next_round(&self, view: &RunView) -> Result<Option<OpenRun<'a>>> {
        let (workspace, submission) = (self.workspace, &self.submission);
        let request =
            submission.request().filter(|request| request.parse.continues && view.status == RunStatus::Succeeded);
        let (Some(request), Some(compiled), Some(report)) = (request, submission.runnable(), &view.report) else {
            return Ok(None);
        };
        if let Some(run) = workspace.round_after(&view.id)? {
            return workspace.reopen_run(run.as_str()).map(Some);
        }
        // Rounds are pruned together, so if this one is still here, no next one has been made and forgotten.
        workspace.existing_run(view.id.as_str())?;
        if request.rounds.len() + 1 >= MAX_ROUNDS {
            let message = format!(
                "after {MAX_ROUNDS} rounds of reading the request is still not served, and nothing was written"
            );
            return Err(Diagnostic::error("too-many-rounds", message).help("split the request").into());
        }

        let (plan, mut context) = (&compiled.proposal.plan, submission.context.clone());
        for (step, reported) in plan
            .steps
            .iter()
            .zip(&report.steps)
            .filter(|(_, reported)| reported.status == intentc_run::StepStatus::Succeeded)
        {
            let operation = plan.operation(step);
            let ty =
                if step.fan_out.is_some() { Type::list(operation.returns.clone()) } else { operation.returns.clone() };
            let sent = reported.args.iter().flatten().filter(|(name, _)| operation.params.contains_key(*name));
            let call = Step::new(&step.op, sent.map(|(name, value)| (name.as_str(), value.clone().into()))).to_string();
            let untrusted = operation.untrusted || !step.untrusted.is_empty();
            let mut names = (1..).map(|n| if n == 1 { step.label.clone() } else { format!("{}_{n}", step.label) });
            let name = names.find(|name| !context.values.contains_key(name)).unwrap_or_default();
            context.values.insert(
                name,
                TypedValue { untrusted, result_of: Some(call), ..TypedValue::new(ty, reported.result.clone()) },
            );
        }
        let mut next = workspace.parse(&request.words, request.answers.clone(), &context)?;
        if next.parse.intent.steps.is_empty() && next.parse.questions.is_empty() {
            return Ok(None);
        }
        next.rounds = [&request.rounds[..], &[Round { run: view.id.clone(), provenance: view.provenance }]].concat();
        let text = next.parse.intent.to_string();
        let submission = workspace.submit_at(
            self.place.as_ref(),
            Origin::Request(next.into()),
            text,
            &Given::following(submission, context),
            Lookups::Make,
        )?;
        workspace.begin_run_at(self.place.as_ref(), submission).map(Some)
    }
}
