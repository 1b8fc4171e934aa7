//! Seeing a run through: asking for the approval and the answers that it waits for, where there is somebody to ask.

use intentc_engine::request::{OpenRun, RunView};
use intentc_engine::{ErrorKind, Result};

use crate::reply::Reply;
use crate::{Options, interrupts, show, terminal};

/// `view` is where the run stands, if the caller has already moved it.
pub fn attend(mut run: OpenRun, mut view: Option<RunView>, options: &Options) -> Result<Reply> {
    let mut earlier = Vec::new();
    loop {
        let view = attend_round(&mut run, view.take(), options)?;
        let Some(next) = run.next_round(&view)? else { return Ok(show::run::reply(view, &run.submission, &earlier)) };
        earlier.push((view, std::mem::replace(&mut run, next).submission));
    }
}

fn attend_round(run: &mut OpenRun, view: Option<RunView>, options: &Options) -> Result<RunView> {
    let mut view = view.map_or_else(|| interrupts::deferred(|| run.advance()), Ok)?;
    loop {
        let own_question =
            view.questions.first().filter(|_| view.diagnostics.iter().all(|note| note.code != "write-in-doubt"));
        view = match (run.submission.runnable(), own_question) {
            (Some(compiled), _) if view.awaits_approval.is_some() && (options.yes || terminal::is_attended()) => {
                terminal::tell(show::submission::plan(compiled));
                if options.yes || terminal::confirm("Run it?") {
                    interrupts::deferred(|| run.approve())?
                } else {
                    run.decline(None)?
                }
            }
            (_, Some(question)) if terminal::is_attended() => {
                terminal::tell(show::submission::question(question).into_iter().rev().skip(1).rev());
                let Some(answer) = terminal::ask("Answer, or press Enter to leave it for later:") else { break };
                match interrupts::deferred(|| run.answer(&question.id, &answer)) {
                    Err(error) if error.kind == ErrorKind::Refused => {
                        terminal::tell([error.to_string()]);
                        continue;
                    }
                    answered => answered?,
                }
            }
            _ => break,
        };
    }
    Ok(view)
}
