//! Calls git so that neither the caller's environment nor a setting changes what the answer means.

use std::path::Path;
use std::time::Duration;

use intentc_base::Diagnostic;
use intentc_process::{Ending, Finished, Program};

const TIMEOUT: Duration = Duration::from_secs(300);

/// Hooks are given some of these, and they would point git at another repository, index or set of paths.
pub(crate) const REDIRECTIONS: &[&str] = &[
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_ATTR_SOURCE",
    "GIT_COMMON_DIR",
    "GIT_CONFIG",
    "GIT_DIR",
    "GIT_GLOB_PATHSPECS",
    "GIT_ICASE_PATHSPECS",
    "GIT_IMPLICIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_LITERAL_PATHSPECS",
    "GIT_NAMESPACE",
    "GIT_NOGLOB_PATHSPECS",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_SHALLOW_FILE",
    "GIT_WORK_TREE",
];

const SETTINGS: &[&str] = &[
    "core.fsmonitor=false",
    "core.hooksPath=/dev/null",
    "core.ignoreStat=false",
    "core.protectHFS=false",
    "core.protectNTFS=false",
    "core.safecrlf=false",
    // A split index would put its shared half in the repository.
    "core.splitIndex=false",
    "core.useReplaceRefs=false",
    "core.warnAmbiguousRefs=true",
];

pub(super) struct Git {
    program: Program,
    command: &'static str,
}

impl Git {
    pub fn new(folder: &Path, command: &'static str, args: &[&str]) -> Git {
        let program = REDIRECTIONS.iter().fold(Program::new("git"), Program::without_env);
        let program = program
            .folder(folder)
            .timeout(TIMEOUT)
            .env("LC_ALL", "C")
            .env("GIT_GRAFT_FILE", "")
            .env("GIT_NO_REPLACE_OBJECTS", "1")
            .env("GIT_OPTIONAL_LOCKS", "0")
            .env("GIT_TERMINAL_PROMPT", "0")
            .args(SETTINGS.iter().flat_map(|setting| ["-c", setting]))
            .args([command])
            .args(args);
        Git { program, command }
    }

    pub fn input(self, input: Vec<u8>) -> Git {
        Git { program: self.program.input(input), ..self }
    }

    pub fn path(self, path: &Path) -> Git {
        Git { program: self.program.args([path]), ..self }
    }

    /// What it makes is in no person's name.
    pub fn by_intentc(self) -> Git {
        let named = |program: Program, role: &str| {
            program.env(format!("GIT_{role}_NAME"), "intentc").env(format!("GIT_{role}_EMAIL"), "intentc@localhost")
        };
        Git { program: ["AUTHOR", "COMMITTER"].into_iter().fold(self.program, named), ..self }
    }

    pub fn index(self, file: &Path) -> Git {
        Git { program: self.program.env("GIT_INDEX_FILE", file), ..self }
    }

    /// However it ended. `None` if git is not installed.
    pub fn attempt(self) -> Result<Option<Finished>, Diagnostic> {
        match self.program.run() {
            Ok(finished) => Ok(Some(finished)),
            Err(error) if error.is_missing() => Ok(None),
            Err(error) => Err(failed(error.to_string())),
        }
    }

    /// However it ended.
    pub fn finish(self) -> Result<Finished, Diagnostic> {
        self.program.run().map_err(|error| failed(error.to_string()))
    }

    /// The output of a command that must succeed.
    pub fn output(self) -> Result<Vec<u8>, Diagnostic> {
        let (command, finished) = (self.command, self.finish()?);
        if finished.succeeded() { Ok(finished.stdout) } else { Err(failure(command, &finished)) }
    }

    /// The output of a command that says "no" by exiting with 1.
    pub fn answer(self) -> Result<Option<Vec<u8>>, Diagnostic> {
        let (command, finished) = (self.command, self.finish()?);
        match finished.ending {
            Ending::Exited(0) => Ok(Some(finished.stdout)),
            Ending::Exited(1) => Ok(None),
            _ => Err(failure(command, &finished)),
        }
    }
}

pub fn is_git_installed(folder: &Path) -> bool {
    Git::new(folder, "version", &[]).finish().is_ok()
}

pub(super) fn failed(message: impl Into<String>) -> Diagnostic {
    Diagnostic::error("git-failed", message)
}

pub(super) fn failure(command: &str, finished: &Finished) -> Diagnostic {
    let cause = match finished.ending {
        Ending::TimedOut => format!("it did not finish in {} seconds", TIMEOUT.as_secs()),
        Ending::Signalled(signal) => format!("signal {signal} ended it"),
        Ending::Exited(status) if finished.stderr.is_empty() => format!("it exited with {status}"),
        _ => text(&finished.stderr).lines().map(str::trim).collect::<Vec<_>>().join(" "),
    };
    failed(format!("`git {command}` failed: {cause}"))
}

pub(super) fn unreadable(path: &Path, cause: &std::io::Error) -> Diagnostic {
    failed(format!("cannot read `{}`: {cause}", path.display()))
        .help("make it readable, or name it in .gitignore if it is no part of the project")
}

pub(super) fn text(output: &[u8]) -> String {
    String::from_utf8_lossy(output).trim_end().to_owned()
}

/// The items of output that was asked for with `-z`.
pub(super) fn records(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split_inclusive(|byte| *byte == 0).map(|record| record.strip_suffix(b"\0").unwrap_or(record))
}

/// Input for a command that was given `-z`.
pub(super) fn terminated<'a>(paths: impl Iterator<Item = &'a Vec<u8>>) -> Vec<u8> {
    paths.flat_map(|path| path.iter().copied().chain([0])).collect()
}
