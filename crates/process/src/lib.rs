//! The one subprocess runner: argument arrays, timeouts and output limits. No shell reads anything given to it.

mod group;
mod watch;

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use group::Group;
pub use group::end_all;

/// A program to run in a process group of its own. It has no timeout and no output limit unless given them.
#[derive(Debug)]
#[must_use]
pub struct Program {
    command: Command,
    input: Option<Vec<u8>>,
    timeout: Option<Duration>,
    output_limit: usize,
    log: Option<File>,
    ends_group: bool,
}

impl Program {
    pub fn new(executable: impl AsRef<OsStr>) -> Program {
        let command = Command::new(executable);
        Program { command, input: None, timeout: None, output_limit: usize::MAX, log: None, ends_group: false }
    }

    /// Adds to the arguments.
    pub fn args(mut self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Program {
        self.command.args(args);
        self
    }

    pub fn folder(mut self, folder: &Path) -> Program {
        self.command.current_dir(folder);
        self
    }

    pub fn env(mut self, key: impl AsRef<OsStr>, value: impl AsRef<OsStr>) -> Program {
        self.command.env(key, value);
        self
    }

    pub fn without_env(mut self, key: impl AsRef<OsStr>) -> Program {
        self.command.env_remove(key);
        self
    }

    /// Its standard input, which is otherwise empty.
    pub fn input(mut self, input: Vec<u8>) -> Program {
        self.input = Some(input);
        self
    }

    pub fn timeout(mut self, timeout: Duration) -> Program {
        self.timeout = Some(timeout);
        self
    }

    /// The most that it may write, to both streams together.
    pub fn output_limit(mut self, bytes: usize) -> Program {
        self.output_limit = bytes;
        self
    }

    /// Both streams go straight to the file, with no limit, and are not kept.
    pub fn logged(mut self, file: File) -> Program {
        self.log = Some(file);
        self
    }

    /// What it leaves running in its process group ends with it.
    pub fn leaving_nothing(mut self) -> Program {
        self.ends_group = true;
        self
    }

    /// Waits for the program. Passing a limit ends its whole process group.
    pub fn run(mut self) -> Result<Finished, NotStarted> {
        let stdin = if self.input.is_some() { Stdio::piped() } else { Stdio::null() };
        self.command.stdin(stdin).stdout(Stdio::piped()).stderr(Stdio::piped());
        if let Some(log) = self.log.take() {
            let errors = log.try_clone().map_err(|cause| self.not_started(cause))?;
            self.command.stdout(log).stderr(errors);
        }
        let mut group = Group::start(&mut self.command).map_err(|cause| self.not_started(cause))?;
        if let Some((mut pipe, input)) = group.leader.stdin.take().zip(self.input) {
            // A program is free not to read its input, so a failed write is no fault.
            std::thread::spawn(move || pipe.write_all(&input));
        }
        Ok(watch::until_end(group, self.timeout, self.output_limit, self.ends_group))
    }

    fn not_started(&self, cause: io::Error) -> NotStarted {
        // The system reports a missing folder and a missing program alike.
        let cause = match self.command.get_current_dir() {
            Some(folder) if !folder.is_dir() => io::Error::other(format!("there is no folder `{}`", folder.display())),
            _ => cause,
        };
        NotStarted { program: self.command.get_program().to_string_lossy().into_owned(), cause }
    }
}

/// How a program ended, and what it had written by then.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finished {
    pub ending: Ending,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}

impl Finished {
    pub fn succeeded(&self) -> bool {
        self.ending == Ending::Exited(0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Exited(i32),
    Signalled(i32),
    TimedOut,
    OutputLimit,
}

/// The program never ran, so it had no effect.
#[derive(Debug, thiserror::Error)]
#[error("cannot start `{program}`: {cause}")]
pub struct NotStarted {
    program: String,
    cause: io::Error,
}

impl NotStarted {
    /// Whether there is no such program.
    pub fn is_missing(&self) -> bool {
        self.cause.kind() == io::ErrorKind::NotFound
    }
}
