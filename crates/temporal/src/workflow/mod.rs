//! A run as a workflow. It stays open until its record has been copied out, since Temporal forgets only closed ones.
//!
//! What this sends to Temporal, and in which order, is a stored format: open workflows are replayed against it.

mod driving;
mod pages;

use intentc_engine::request::remote::{Doubts, Job, Standing, Word};
use intentc_run::Event;
use serde::{Deserialize, Serialize};
use temporalio_macros::{workflow, workflow_methods};
use temporalio_sdk::{SyncWorkflowContext, WorkflowContext, WorkflowContextView, WorkflowResult};

pub(crate) use self::pages::{Cursor, Page};

pub(crate) const TYPE: &str = "intentc-run";

/// All of its state, which is also what one history hands to the next.
#[workflow]
#[derive(Clone, Serialize, Deserialize)]
pub struct Run {
    job: Job,
    /// Each entry as JSON.
    journal: Vec<String>,
    standing: Standing,
    /// The answers with which it is to be taken up, until it has been.
    news: Option<Vec<Event>>,
    doubts: Doubts,
    must_pause: bool,
    must_close: bool,
}

impl Run {
    pub(crate) fn of(job: Job, doubts: Doubts) -> Run {
        let (run, approval) = (job.run.clone(), job.approval.clone());
        let standing =
            Standing { run, approval, rests: 0, is_at_rest: false, obstacle: None, holder: None, rejection: None };
        Run { job, journal: Vec::new(), standing, news: Some(Vec::new()), doubts, must_pause: false, must_close: false }
    }
}

#[workflow_methods]
impl Run {
    #[init]
    fn new(_: &WorkflowContextView, state: Run) -> Self {
        state
    }

    #[run(name = "intentc-run")]
    pub async fn run(context: &mut WorkflowContext<Self>) -> WorkflowResult<()> {
        driving::see_through(context).await
    }

    #[signal(name = "word")]
    pub fn hear(&mut self, _: &mut SyncWorkflowContext<Self>, word: Word) {
        let standing = &mut self.standing;
        let is_still_at = |rests| standing.is_at_rest && rests == standing.rests && standing.rejection.is_none();
        match word {
            _ if self.must_close => {}
            Word::GoOn { rests, approval, news, doubts }
                if is_still_at(rests) && approval.id == standing.approval.id =>
            {
                (standing.approval, standing.is_at_rest, self.news, self.doubts) =
                    (approval, false, Some(news), doubts);
            }
            Word::Reject { rests, rejection } if is_still_at(rests) => standing.rejection = Some(rejection),
            Word::Pause if !standing.is_at_rest => self.must_pause = true,
            Word::Close if standing.is_at_rest => self.must_close = true,
            _ => {}
        }
    }

    #[query(name = "journal")]
    pub fn read_journal(&self, _: &WorkflowContextView, from: Cursor) -> Page {
        Page::of(&self.journal, from, &self.standing)
    }

    #[query(name = "job")]
    pub fn read_job(&self, _: &WorkflowContextView, from: Cursor) -> Page {
        Page::of(&Vec::from_iter(serde_json::to_string(&self.job)), from, &self.standing)
    }
}

#[cfg(test)]
mod tests {
    use prost::Message;
    use temporalio_common::protos::temporal::api::history::v1::History;
    use temporalio_sdk::workflow_replayer::{WorkflowReplayError, WorkflowReplayer, WorkflowReplayerOptions};

    /// Two reads side by side, a write whose outcome is unknown, the answer `retry`, and the word to close.
    const RUN: &[u8] = include_bytes!("../../tests/fixtures/run-history-1.pb");
    const LOOKUP: &[u8] = include_bytes!("../../tests/fixtures/lookup-history-1.pb");

    fn replay(history: &[u8]) -> Result<(), WorkflowReplayError> {
        let options = WorkflowReplayerOptions::new().register_workflow::<super::Run>().unwrap();
        let options = options.register_workflow::<crate::lookup::Lookup>().unwrap().build();
        let history = History::decode(history).unwrap();
        let replayer = WorkflowReplayer::new(options).unwrap();
        crate::connection::runtime().unwrap().block_on(replayer.replay_workflow(history.into()))
    }

    #[test]
    fn histories_of_format_one_replay() {
        replay(RUN).unwrap();
        replay(LOOKUP).unwrap();
    }

    #[test]
    fn a_history_with_other_activities_does_not() {
        let mut other = RUN.to_vec();
        other[RUN.windows(15).position(|name| name == b"intentc-release").unwrap()] = b'x';
        let outcome = replay(&other);
        assert!(matches!(outcome, Err(WorkflowReplayError::Replay(_))), "{outcome:?}");
    }
}
