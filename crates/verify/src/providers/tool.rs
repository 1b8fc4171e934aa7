//! The provider that any adapter makes: it runs the command, and turns the report into evidence.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use intentc_base::Hash;
use intentc_code::Package;
use intentc_spec::contract::Selector;
use regex::Regex;

use super::cargo::Cargo;
use super::cases::Cases;
use super::invocation::{Invocation, Ran};
use super::output::how_many;
use super::reports::{self, Case, Remark};
use super::{Adapter, Asked, Evidence, Format, Outcome, Provider, Role, Site, Stopped, Task, error};

pub(super) struct Tool {
    id: String,
    adapter: Adapter,
    site: Site,
    cargo: Result<Arc<Cargo>, String>,
    /// The files that hold every test that will be asked for.
    only: OnceLock<BTreeSet<PathBuf>>,
    packages: OnceLock<Vec<Package>>,
    detected: OnceLock<Result<String, String>>,
    cases: OnceLock<Result<Cases, Stopped>>,
}

impl Tool {
    pub fn new(id: &str, adapter: Adapter, site: &Site, cargo: Result<Arc<Cargo>, String>) -> Tool {
        let (only, packages, detected, cases) = Default::default();
        Tool { id: id.to_owned(), adapter, site: site.clone(), cargo, only, packages, detected, cases }
    }

    fn cargo(&self) -> Result<Option<&Cargo>, String> {
        self.adapter.is_of_cargo().then(|| self.cargo.as_deref().map_err(String::clone)).transpose()
    }

    fn invocation(&self) -> Result<Invocation<'_>, String> {
        let (adapter, cargo) = (&self.adapter, self.cargo()?);
        let folder = cargo.map_or_else(|| self.site.root.join(adapter.prefix()), |cargo| cargo.folder.clone());
        Ok(Invocation { adapter, site: &self.site, folder, selection: cargo.map_or(&[], |cargo| &cargo.selection) })
    }

    fn ready(&self) -> Result<Invocation<'_>, Stopped> {
        let found = self.detect().and_then(|_| self.invocation());
        let help = self.adapter.install.clone();
        let invocation = found.map_err(|why| Evidence { help, ..Evidence::new(Outcome::Unavailable, why) })?;
        self.site.empty_caches(&self.adapter.caches).map_err(|fault| error(&fault.message))?;
        Ok(invocation)
    }

    fn describe(&self) -> Result<String, String> {
        let (adapter, invocation) = (&self.adapter, self.invocation()?);
        let version = match &adapter.version[..] {
            [] if self.site.has_program(&invocation.folder, &adapter.command[0]) => adapter.command[0].clone(),
            [] => return Err(format!("there is no program `{}`", adapter.command[0])),
            command => match invocation.run(command, &[]).map_err(|stopped| stopped.summary)? {
                ran if ran.status == 0 => ran.output().trim().to_owned(),
                ran => return Err(ran.told(Outcome::Unavailable, "").summary),
            },
        };
        let toolchain = self.cargo()?.map(Cargo::toolchain).transpose()?;
        // A later intentc may ship another command under the same name.
        let command = Hash::of("command", 1, &(adapter.gate_command(), &adapter.env)).short();
        Ok([version, command].into_iter().chain(toolchain).collect::<Vec<_>>().join("\n"))
    }

    fn read_cases(&self, invocation: &Invocation, ran: &Ran) -> Result<Vec<Case>, Stopped> {
        let cases = ran.read(&self.adapter, |report| reports::cases(self.adapter.report, report))?;
        let place = |case: Case| Case {
            file: case.file.map(|file| self.site.name_of(&invocation.folder, &file)),
            findings: case.findings.into_iter().map(|finding| invocation.place(finding)).collect(),
            ..case
        };
        // A failure outside every test, such as an unhandled rejection, may have cut any of them short.
        let is_unexplained =
            ran.status != 0 && cases.iter().all(|case| matches!(case.outcome, Outcome::Pass | Outcome::Skip));
        match is_unexplained && !(cases.is_empty() && self.adapter.statuses.contains(&ran.status)) {
            true => Err(ran.told(Outcome::Error, ", though its report has no failure").into()),
            false => Ok(cases.into_iter().map(place).collect()),
        }
    }

    fn cases(&self) -> Result<&Cases, Stopped> {
        let run = || {
            let invocation = self.ready()?;
            if let Ok(Some(cargo)) = self.cargo() {
                cargo.build_tests()?;
            }
            let (mut command, mut files) = (self.adapter.gate_command().to_vec(), Vec::new());
            if let Some((lead, only)) = self.adapter.only.as_ref().zip(self.only.get()) {
                if only.is_empty() {
                    return Ok(Cases::default());
                }
                command.extend_from_slice(lead);
                files.extend(only.iter().cloned());
            }
            Ok(Cases(self.read_cases(&invocation, &invocation.run(&command, &files)?)?))
        };
        self.cases.get_or_init(run).as_ref().map_err(Stopped::clone)
    }

    fn remarks(&self, invocation: &Invocation, ran: &Ran) -> Result<Vec<Remark>, Stopped> {
        let adapter = &self.adapter;
        match adapter.report {
            Format::Sarif => ran.read(adapter, reports::sarif),
            Format::Eslint => ran.read(adapter, reports::eslint),
            Format::Junit | Format::Jest | Format::Go => match Cases(self.read_cases(invocation, ran)?) {
                cases if cases.0.iter().all(|case| case.outcome == Outcome::Skip) => {
                    Err(ran.told(Outcome::Error, ", and ran no test").into())
                }
                cases => Ok(cases.failures().map(|finding| Remark { finding, is_error: true }).collect()),
            },
            _ => Ok(reports::lines(
                adapter.finding.as_deref().and_then(|pattern| Regex::new(pattern).ok()),
                &ran.output(),
            )),
        }
    }

    /// A pass needs both a clean exit and a report with no error.
    fn diagnose(&self) -> Result<Evidence, Stopped> {
        let invocation = self.ready()?;
        let ran = invocation.run(self.adapter.gate_command(), &[])?;
        let (errors, warnings): (Vec<_>, Vec<_>) =
            self.remarks(&invocation, &ran)?.into_iter().partition(|remark| remark.is_error);
        let is_of_cases = matches!(self.adapter.report, Format::Junit | Format::Jest | Format::Go);
        let placed = |remarks: Vec<Remark>| {
            remarks
                .into_iter()
                .map(|remark| if is_of_cases { remark.finding } else { invocation.place(remark.finding) })
                .collect()
        };
        let is_idle = self
            .adapter
            .expects
            .as_deref()
            .and_then(|pattern| Regex::new(pattern).ok())
            .is_some_and(|pattern| !pattern.is_match(&ran.output()));
        let found = |what: String| format!("{} found {what}", self.id);
        Ok(match (ran.status, errors.len(), warnings.len()) {
            (0, 0, _) if is_idle => ran.told(Outcome::Error, ", and checked nothing"),
            (0, 0, _) if self.adapter.report == Format::Exit => ran.told(Outcome::Pass, "").with_findings(Vec::new()),
            (0, 0, count) => {
                Evidence::new(Outcome::Pass, found(format!("no errors and {}", how_many(count, "warning"))))
            }
            (_, 0, 0) if self.adapter.report == Format::Exit => ran.told(Outcome::Fail, ""),
            (_, 0, 0) => ran.told(Outcome::Error, ", though its report has no finding"),
            (_, 0, count) => {
                Evidence::new(Outcome::Fail, found(how_many(count, "warning"))).with_findings(placed(warnings))
            }
            (_, count, _) => {
                Evidence::new(Outcome::Fail, found(how_many(count, "error"))).with_findings(placed(errors))
            }
        })
    }

    fn attempt(&self, task: &Task) -> Result<Evidence, Stopped> {
        match (task, self.adapter.role) {
            (Task::Whole, Role::Verification) => Ok(self.cases()?.overview()),
            (Task::Whole, Role::Transformation) => self.diagnose().map(|evidence| match evidence.outcome {
                Outcome::Fail => evidence.with_help("`intentc verify --fix` applies it, inside the boundaries"),
                _ => evidence,
            }),
            (Task::Whole, _) => self.diagnose(),
            (Task::Test(selector), Role::Verification) => {
                let is_own = self.adapter.package.is_some() && self.adapter.package == selector.package;
                let packages = self.packages.get().map_or(&[][..], Vec::as_slice);
                Ok(self.cases()?.judge(selector, &|case, name| is_own || case.is_in(packages, name)))
            }
            (Task::Transform, Role::Transformation) => {
                let ran = self.ready()?.run(&self.adapter.command, &[])?;
                Ok(ran.told(if ran.status == 0 { Outcome::Pass } else { Outcome::Fail }, ""))
            }
            _ => Err(error(format!("that is not the role of {}", self.id))),
        }
    }
}

impl Provider for Tool {
    fn id(&self) -> &str {
        &self.id
    }

    fn role(&self) -> Role {
        self.adapter.role
    }

    fn detect(&self) -> Result<String, String> {
        self.detected.get_or_init(|| self.describe()).clone()
    }

    fn settle(&self) {
        self.cargo().into_iter().flatten().for_each(Cargo::settle);
    }

    fn plan(&self, asked: &Asked) {
        let folder = self.site.root.join(self.adapter.prefix());
        let file_of = |selector: &Selector| {
            let readings = [&folder, &self.site.root].map(|start| Some(start.join(selector.file()?)));
            readings.into_iter().flatten().find(|file| file.is_file() && file.starts_with(&folder))
        };
        drop(self.packages.set(asked.packages.to_vec()));
        if let Some(files) = asked.tests.iter().map(file_of).collect::<Option<_>>().filter(|_| !asked.all) {
            drop(self.only.set(files));
        }
    }

    fn run(&self, task: &Task) -> Evidence {
        self.attempt(task).unwrap_or_else(|stopped| *stopped)
    }

    fn every_test(&self) -> Result<BTreeMap<String, Evidence>, Stopped> {
        Ok(self.cases()?.by_name())
    }
}
