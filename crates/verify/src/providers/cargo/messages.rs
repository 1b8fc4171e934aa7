//! Cargo's JSON messages.

use std::collections::HashSet;
use std::path::PathBuf;

use intentc_base::shorten;
use intentc_process::Finished;
use serde::Deserialize;

use super::Cargo;
use crate::providers::Finding;

pub struct Build {
    pub finished: Finished,
    pub artifacts: Vec<Artifact>,
    pub scripts: Vec<ScriptRun>,
    diagnostics: Vec<Diagnostic>,
    /// What cargo's closing message says, if it got that far.
    pub success: Option<bool>,
}

#[derive(Deserialize)]
#[serde(tag = "reason", rename_all = "kebab-case")]
enum Message {
    CompilerArtifact(Artifact),
    BuildScriptExecuted(ScriptRun),
    #[serde(rename = "compiler-message")]
    Diagnostic {
        message: Diagnostic,
    },
    BuildFinished {
        success: bool,
    },
}

#[derive(Deserialize)]
pub struct Artifact {
    pub package_id: String,
    pub manifest_path: PathBuf,
    pub target: Target,
    pub profile: Profile,
    pub filenames: Vec<PathBuf>,
    pub executable: Option<PathBuf>,
    /// Cargo reused it.
    pub fresh: bool,
}

#[derive(Deserialize)]
pub struct Target {
    pub name: String,
    kind: Vec<String>,
}

impl Target {
    /// The manifest's word for it, with every sort of library as `lib`.
    pub fn kind(&self) -> &'static str {
        let kinds = ["bin", "test", "bench", "example", "custom-build"];
        kinds.into_iter().find(|kind| self.kind.iter().any(|own| own == kind)).unwrap_or("lib")
    }
}

#[derive(Deserialize)]
pub struct Profile {
    pub test: bool,
}

#[derive(Deserialize)]
pub struct ScriptRun {
    pub package_id: String,
    pub linked_paths: Vec<String>,
    pub env: Vec<(String, String)>,
    pub out_dir: PathBuf,
}

#[derive(Deserialize)]
struct Diagnostic {
    message: String,
    level: String,
    code: Option<Code>,
    spans: Vec<Span>,
    children: Vec<Diagnostic>,
}

#[derive(Deserialize)]
struct Code {
    code: String,
}

#[derive(Deserialize)]
struct Span {
    file_name: String,
    line_start: usize,
    column_start: usize,
    is_primary: bool,
    label: Option<String>,
    expansion: Option<Box<Expansion>>,
}

#[derive(Deserialize)]
struct Expansion {
    span: Span,
}

impl Build {
    pub fn read(finished: Finished) -> Build {
        let (mut artifacts, mut scripts, mut diagnostics, mut success) = (Vec::new(), Vec::new(), Vec::new(), None);
        // Procedural macros print to the same stream, so not every line is a message.
        for line in finished.stdout.split(|byte| *byte == b'\n') {
            match serde_json::from_slice(line) {
                Ok(Message::CompilerArtifact(artifact)) => artifacts.push(artifact),
                Ok(Message::BuildScriptExecuted(script)) => scripts.push(script),
                Ok(Message::Diagnostic { message }) => diagnostics.push(message),
                Ok(Message::BuildFinished { success: said }) => success = Some(said),
                Err(_) => {}
            }
        }
        Build { finished, artifacts, scripts, diagnostics, success }
    }

    pub fn succeeded(&self) -> bool {
        self.finished.succeeded() && self.success == Some(true)
    }

    /// The compiler's diagnostics of one level, each once, though a file is compiled both with and without its tests.
    pub fn findings(&self, level: &str, cargo: &Cargo) -> Vec<Finding> {
        let mut seen = HashSet::new();
        let of_level = self.diagnostics.iter().filter(|diagnostic| diagnostic.level.starts_with(level));
        let mut findings: Vec<_> = of_level.map(|diagnostic| diagnostic.finding(cargo)).collect();
        findings.retain(|found| seen.insert((found.message.clone(), found.file.clone(), found.line, found.column)));
        findings.sort_by(|a, b| (&a.file, a.line, a.column).cmp(&(&b.file, b.line, b.column)));
        findings
    }
}

impl Diagnostic {
    fn finding(&self, cargo: &Cargo) -> Finding {
        let mut message = self.message.clone();
        let primary = self.spans.iter().find(|span| span.is_primary);
        message.extend(primary.and_then(|span| span.label.as_ref()).map(|label| format!(": {label}")));
        message.extend(self.code.as_ref().map(|code| format!(" [{}]", code.code)));
        let Some(mut span) = primary else {
            // A linker's error has no place, and says everything in its notes.
            message.extend(self.children.iter().map(|note| format!("\n{}", shorten(&note.message, 1000))));
            return Finding { message, file: None, line: None, column: None };
        };
        // The reader can change a macro's call, but seldom the macro.
        while let Some(expansion) = &span.expansion {
            span = &expansion.span;
        }
        cargo.finding(message, &span.file_name, span.line_start, span.column_start)
    }
}
