//! An adapter is data: a command, and the format of its report.

use std::collections::BTreeMap;
use std::path::{Component, Path};
use std::sync::LazyLock;

use intentc_base::did_you_mean;
use regex::Regex;
use serde::{Deserialize, Serialize};
use toml::{Table, Value};

use super::Role;
use crate::watched::Watched;

static SHIPPED: LazyLock<Table> =
    LazyLock::new(|| include_str!("adapters.toml").parse().expect("the shipped adapters are TOML"));

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Adapter {
    pub role: Role,
    /// A program and its arguments. No shell reads them.
    pub command: Vec<String>,
    /// What a transformation runs as a gate. It must change nothing.
    pub check: Vec<String>,
    /// Prints the tool's version, and fails if it is not installed.
    pub version: Vec<String>,
    pub report: Format,
    /// Where a tool that cannot be told `{report}` writes: a file or a folder of them.
    pub report_at: Option<String>,
    /// The text of the file `{settings}`.
    pub settings: Option<String>,
    /// The exit statuses with which a report is complete. With none, any.
    pub statuses: Vec<i32>,
    /// A pattern for a line of output that is a finding, with the groups `message`, `file`, `line` and `column`.
    pub finding: Option<String>,
    /// A pattern that the output has if anything was checked.
    pub expects: Option<String>,
    /// What goes before the files to which a runner is limited. Without it, all tests are run.
    pub only: Option<Vec<String>>,
    pub folder: String,
    pub package: Option<String>,
    /// Of the files whose tests it runs.
    pub extensions: Vec<String>,
    pub env: BTreeMap<String, String>,
    /// Folders to put first in variables such as `PYTHONPATH`.
    pub paths: BTreeMap<String, Vec<String>>,
    /// Folders in which it keeps what it derives from the files beside them. They are emptied before it runs.
    pub caches: Vec<String>,
    /// In seconds.
    pub timeout: Option<u64>,
    /// In bytes.
    pub output_limit: Option<usize>,
    pub network: bool,
    /// Whether it is quick enough for every round of the loop.
    pub fast: bool,
    /// The files, and `FILE#KEY`s, that configure it.
    pub harness: Vec<String>,
    /// Files and keys that show that a project uses it.
    pub markers: Vec<String>,
    /// The files that mark a package which may have it to itself.
    pub manifests: Vec<String>,
    pub install: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Format {
    #[default]
    Exit,
    Cargo,
    Junit,
    Sarif,
    Jest,
    Go,
    Eslint,
    /// intentc drives cargo's test programs itself.
    Libtest,
}

impl Adapter {
    pub fn shipped_names() -> impl Iterator<Item = &'static str> {
        SHIPPED.keys().map(String::as_str)
    }

    /// The keys that were `written`, over those of the shipped adapter that they name in `uses`, or that has `name`.
    pub(crate) fn resolve(name: &str, written: Option<&Table>) -> Result<Adapter, String> {
        let mut own = written.cloned().unwrap_or_default();
        let shipped = |name: &str| SHIPPED.get(name).and_then(Value::as_table).cloned();
        let mut keys = match own.remove("uses") {
            Some(used) => used.as_str().and_then(shipped).ok_or_else(|| {
                let hint = did_you_mean(used.as_str().unwrap_or_default(), Adapter::shipped_names());
                format!("`uses` names no adapter that intentc ships; {hint}")
            })?,
            None => shipped(name).unwrap_or_default(),
        };
        if keys.get("report").and_then(Value::as_str) == Some("libtest") && own.contains_key("command") {
            return Err("intentc runs cargo's tests itself; set features under [verify.cargo]".to_owned());
        }
        if let Some(key) = ["command", "check", "version"].iter().find(|key| own.get(**key).is_some_and(Value::is_str))
        {
            return Err(format!("`{key}` is a list such as [\"make\", \"lint\"], since no shell reads it"));
        }
        let given: Vec<String> = own.keys().cloned().collect();
        // More arguments, variables or files to guard take nothing away from the shipped ones.
        if let Some(args) = own.remove("args") {
            for key in ["command", "check"] {
                let words = own.get(key).or(keys.get(key)).map(|words| joined(Some(words), args.clone()));
                own.extend(words.map(|words| (key.to_owned(), words)));
            }
        }
        for (key, value) in own {
            let is_added = matches!(key.as_str(), "env" | "paths" | "harness");
            let value = if is_added { joined(keys.get(&key), value) } else { value };
            keys.insert(key, value);
        }
        let adapter: Adapter = keys.try_into().map_err(|fault| fault.to_string().trim().replace('\n', " "))?;
        let ignored =
            || given.iter().find_map(|key| Some(format!("`{key}` would have no effect {}", adapter.ignores(key)?)));
        adapter.objection().or_else(ignored).map_or(Ok(adapter), Err)
    }

    /// Where `key` has no effect, if this is such a place. Whoever wrote it would think that more is checked than is.
    fn ignores(&self, key: &str) -> Option<&'static str> {
        const OF_A_COMMAND: [&str; 10] = [
            "env",
            "paths",
            "caches",
            "output_limit",
            "report_at",
            "settings",
            "statuses",
            "finding",
            "expects",
            "only",
        ];
        let is_runner = self.role == Role::Verification;
        match (key, self.report) {
            ("markers" | "manifests", _) => Some("outside a shipped adapter"),
            (_, Format::Libtest | Format::Cargo) if OF_A_COMMAND.contains(&key) => {
                Some("where intentc drives cargo; use [verify.cargo] or .cargo/config.toml")
            }
            ("args" | "version", Format::Libtest) => Some("where intentc drives cargo's tests; use [verify.cargo]"),
            ("finding", report) if report != Format::Exit => Some("with a `report`, which has the findings"),
            ("expects", _) if is_runner => Some("on a runner"),
            ("only" | "extensions" | "package", _) if !is_runner => Some("on anything but a runner"),
            _ => None,
        }
    }

    fn objection(&self) -> Option<String> {
        let names_tests = matches!(self.report, Format::Junit | Format::Jest | Format::Go | Format::Libtest);
        let stays_inside = |path: &String| {
            Path::new(path).components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
        };
        let fault = match self.role {
            Role::CodeIntelligence => "a provider of symbols goes under [code.providers]",
            Role::AgentGuidance => "guidance for agents is a skill; name it in `skills`",
            _ if self.command.is_empty() => "it needs a `command`",
            Role::Verification if !names_tests => "a runner's `report` must name each test: `junit`, `jest` or `go`",
            Role::Diagnostic | Role::Transformation if self.report == Format::Libtest => {
                "`libtest` is a runner's report"
            }
            _ if self.report == Format::Cargo && (self.command[0] != "cargo" || self.command.len() < 2) => {
                "the report `cargo` needs a `command` such as [\"cargo\", \"build\"]"
            }
            _ if self.role != Role::Transformation && !self.check.is_empty() => "only a transformation has a `check`",
            _ if self.role == Role::Transformation && self.report == Format::Cargo => {
                "a transformation cannot have the report `cargo`"
            }
            _ if !self.report_at.iter().chain([&self.folder]).all(stays_inside) => {
                "`folder` and `report_at` must lie inside the workspace"
            }
            _ if self.caches.iter().any(|name| name.contains('/') || ["", ".", "..", ".git"].contains(&&**name)) => {
                "each of `caches` is the name of a folder, such as \"__pycache__\""
            }
            _ if self.timeout == Some(0) => "`timeout` must be at least 1 second",
            _ => {
                let patterns = self.finding.iter().chain(&self.expects).find_map(|pattern| Regex::new(pattern).err());
                return patterns.map(|fault| fault.to_string()).or(Watched::new(&self.harness).err());
            }
        };
        Some(fault.to_owned())
    }

    /// What it runs as a gate.
    pub fn gate_command(&self) -> &[String] {
        if self.role == Role::Transformation { &self.check } else { &self.command }
    }

    pub fn is_of_cargo(&self) -> bool {
        self.command[0] == "cargo"
    }

    /// From the workspace's root: empty, or ending with `/`.
    pub fn prefix(&self) -> String {
        self.folder.split('/').filter(|part| !matches!(*part, "" | ".")).map(|part| format!("{part}/")).collect()
    }
}

fn joined(first: Option<&Value>, more: Value) -> Value {
    match (first.cloned(), more) {
        (Some(Value::Array(first)), Value::Array(more)) => Value::Array([first, more].concat()),
        (Some(Value::Table(first)), Value::Table(more)) => Value::Table(first.into_iter().chain(more).collect()),
        (_, more) => more,
    }
}
