//! Where a run stands.

use intentc_engine::request::{RunView, Submission};
use intentc_run::StepStatus;
use intentc_store::RunStatus;
use serde_json::Value;

use super::{Error, Plan};

#[derive(Debug)]
pub struct Run {
    view: RunView,
    next: Option<(String, Box<Submission>)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    Succeeded,
    /// It is over, and did not do all that was asked.
    Failed,
    /// For the answer to one of its [questions](Run::questions).
    Waiting,
    /// It stopped early, and can be resumed.
    Interrupted,
}

/// Which of several items is meant, or what became of a write whose outcome is unknown.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Question {
    pub id: String,
    pub text: String,
    pub options: Vec<String>,
}

impl Run {
    pub(super) fn of(view: RunView, next: Option<(String, Submission)>) -> Run {
        Run { view, next: next.map(|(run, submission)| (run, submission.into())) }
    }

    /// `intentc why` and `intentc replay` take it.
    pub fn id(&self) -> &str {
        self.view.id.as_str()
    }

    pub fn status(&self) -> Status {
        match self.view.status {
            RunStatus::Succeeded => Status::Succeeded,
            RunStatus::Failed | RunStatus::Refused | RunStatus::Declined => Status::Failed,
            RunStatus::Waiting => Status::Waiting,
            RunStatus::Running | RunStatus::Interrupted | RunStatus::Unavailable => Status::Interrupted,
        }
    }

    /// The label and the result of each step that succeeded.
    pub fn results(&self) -> impl Iterator<Item = (&str, &Value)> {
        let steps = self.view.report.iter().flat_map(|report| &report.steps);
        steps.filter(|step| step.status == StepStatus::Succeeded).map(|step| (step.label.as_str(), &step.result))
    }

    /// The code and the message of each fault or warning.
    pub fn faults(&self) -> impl Iterator<Item = (&str, &str)> {
        self.view.diagnostics.iter().map(|fault| (fault.code.as_str(), fault.message.as_str()))
    }

    pub fn questions(&self) -> Vec<Question> {
        let questions = self.view.questions.iter().cloned();
        questions.map(|asked| Question { id: asked.id, text: asked.text, options: asked.options }).collect()
    }

    /// If a parsed request had to read before it could be planned, the plan for the rest of it.
    pub fn next_plan(self) -> Result<Option<Plan>, Error> {
        self.next.map(|(run, submission)| Plan::of(*submission, Some(run))).transpose()
    }
}
