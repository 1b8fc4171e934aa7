//! Seeing a run through: asking for the approval and the answers that it waits for, where there is somebody to ask.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use intentc_engine::request::{OpenRun, RunView};
use intentc_engine::{ErrorKind, Result, Workspace};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

use crate::reply::Reply;
use crate::{Options, show, terminal};

/// While a run is being driven, the first Ctrl-C lets the calls under way finish. At any other time it ends the process.
pub struct Interrupts {
    fatal: Arc<AtomicBool>,
}

impl Interrupts {
    pub fn watch(workspace: &Workspace) -> Interrupts {
        let fatal = Arc::new(AtomicBool::new(true));
        for signal in [SIGINT, SIGTERM] {
            // Without these a signal ends the process at once, which the journal survives.
            drop(flag::register_conditional_default(signal, fatal.clone()));
            drop(flag::register(signal, fatal.clone()));
            drop(flag::register(signal, workspace.interrupt.clone()));
        }
        Interrupts { fatal }
    }

    fn deferred<T>(&self, drive: impl FnOnce() -> T) -> T {
        self.fatal.store(false, Ordering::SeqCst);
        let result = drive();
        self.fatal.store(true, Ordering::SeqCst);
        result
    }
}

/// `view` is where the run stands, if the caller has already moved it.
pub fn attend(workspace: &Workspace, mut run: OpenRun, view: Option<RunView>, options: &Options) -> Result<Reply> {
    let interrupts = Interrupts::watch(workspace);
    let mut view = view.map_or_else(|| interrupts.deferred(|| run.advance()), Ok)?;
    loop {
        let own_question =
            view.questions.first().filter(|_| view.diagnostics.iter().all(|note| note.code != "write-in-doubt"));
        view = match (run.submission.runnable(), own_question) {
            (Some(compiled), _) if view.awaits_approval.is_some() && (options.yes || terminal::is_attended()) => {
                terminal::tell(show::submission::plan(compiled));
                if options.yes || terminal::confirm("Run it?") {
                    interrupts.deferred(|| run.approve())?
                } else {
                    run.decline()?
                }
            }
            (_, Some(question)) if terminal::is_attended() => {
                terminal::tell(show::submission::question(question).into_iter().rev().skip(1).rev());
                let Some(answer) = terminal::ask("Answer, or press Enter to leave it for later:") else { break };
                match run.answer(&question.id, &answer) {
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
    Ok(show::run::reply(view, &run.submission))
}
