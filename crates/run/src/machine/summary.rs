//! The machine's state as a report.

use super::{Machine, Pause, Phase, StepState, TaskState};
use crate::{Progress, Report, StepReport, StepStatus, Wait};

impl StepState {
    fn pauses(&self) -> impl Iterator<Item = &Pause> {
        let of_tasks = self
            .tasks
            .iter()
            .filter_map(|task| if let TaskState::Paused(pause) = &task.state { Some(pause) } else { None });
        self.pause.iter().chain(of_tasks)
    }

    fn status(&self) -> StepStatus {
        match (&self.phase, self.pauses().next()) {
            _ if self.tasks.iter().any(|task| task.in_doubt) => StepStatus::Unknown,
            (Phase::Succeeded, _) => StepStatus::Succeeded,
            (Phase::Skipped, _) => StepStatus::Skipped,
            (Phase::Failed(_), _) | (_, Some(Pause::Unavailable(_))) => StepStatus::Failed,
            (_, Some(Pause::Person(_))) => StepStatus::Waiting,
            _ if self.tasks.iter().any(|task| task.attempts > 0) => StepStatus::Unfinished,
            _ => StepStatus::NotRun,
        }
    }
}

impl Machine<'_> {
    pub fn report(&self) -> Report {
        let any = |test: fn(&Phase) -> bool| self.steps.iter().any(|state| test(&state.phase));
        let pauses = || self.steps.iter().flat_map(StepState::pauses);
        let failed = any(|phase| matches!(phase, Phase::Failed(_)));
        // Once the run has failed a choice is moot, but an unknown outcome still has to be settled.
        let waits: Vec<Wait> = pauses()
            .filter_map(|pause| if let Pause::Person(wait) = pause { Some(wait.clone()) } else { None })
            .filter(|wait| !failed || matches!(wait, Wait::UnknownOutcome { .. }))
            .collect();
        let progress = if !waits.is_empty() {
            Progress::Waiting
        } else if !self.in_flight.is_empty() || self.next().is_some() {
            Progress::Unfinished
        } else if failed {
            Progress::Failed
        } else if pauses().next().is_some() {
            Progress::Unavailable
        } else {
            Progress::Succeeded
        };
        let steps = self.plan.steps.iter().zip(&self.steps).map(|(step, state)| StepReport {
            label: step.label.clone(),
            op: step.op.clone(),
            status: state.status(),
            args: state
                .tasks
                .first()
                .filter(|task| step.fan_out.is_none() && task.attempts > 0)
                .map(|task| task.args.clone()),
            result: state.result.clone(),
            conditions: state.conditions.clone(),
            fault: match (&state.phase, state.pauses().next()) {
                (Phase::Failed(fault), _) | (_, Some(Pause::Unavailable(fault))) => Some(fault.clone()),
                _ => None,
            },
            micros: state.micros,
        });
        Report { progress, steps: steps.collect(), waits }
    }
}
