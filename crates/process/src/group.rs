//! A child and everything that it starts.

use std::io::{self, PipeReader};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command};
use std::sync::{Mutex, MutexGuard, PoisonError};

use rustix::io::retry_on_intr;
use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process_group, waitid};

use crate::Ending;

static RUNNING: Mutex<Vec<Pid>> = Mutex::new(Vec::new());

fn running() -> MutexGuard<'static, Vec<Pid>> {
    RUNNING.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Ends every program that is running. Call it before exiting on an interrupt, because a terminal's Ctrl-C does not
/// reach other process groups. It takes a lock, so it belongs in a thread, not in a signal handler.
pub fn end_all() {
    for leader in running().iter() {
        let _ = kill_process_group(*leader, Signal::KILL);
    }
}

pub(crate) struct Group {
    pub leader: Child,
    /// Closes when the leader exits, so that one `poll` can wait for that and for output.
    pub exit: PipeReader,
}

impl Group {
    pub fn start(command: &mut Command) -> io::Result<Group> {
        let (exit, alive) = io::pipe()?;
        let leader = command.process_group(0).spawn()?;
        let id = Pid::from_child(&leader);
        running().push(id);
        std::thread::spawn(move || {
            // Left unreaped, the leader keeps its id, so a signal to the group cannot reach a stranger.
            let _ = retry_on_intr(|| waitid(WaitId::Pid(id), WaitIdOptions::EXITED | WaitIdOptions::NOWAIT));
            drop(alive);
        });
        Ok(Group { leader, exit })
    }

    pub fn kill(&mut self) {
        let _ = kill_process_group(Pid::from_child(&self.leader), Signal::KILL);
        // It may have moved to another group.
        let _ = self.leader.kill();
    }

    pub fn reap(mut self) -> Ending {
        let id = Pid::from_child(&self.leader);
        running().retain(|other| *other != id);
        match self.leader.wait().map(|status| (status.code(), status.signal())) {
            Ok((Some(code), _)) => Ending::Exited(code),
            Ok((_, Some(signal))) => Ending::Signalled(signal),
            // The status is lost if SIGCHLD is ignored, and an unknown status is no success.
            _ => Ending::Exited(-1),
        }
    }
}
