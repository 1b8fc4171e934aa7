//! Drafting contracts for requirements.

use std::collections::HashSet;

use intentc_base::{Diagnostic, Diagnostics};
use intentc_spec::requirement::{Requirement, Status};
use intentc_spec::units::{UnitStatus, work_units};
use intentc_spec::{RequirementId, contract};
use serde::Serialize;

use super::corpus::requirement;
use crate::code::Grounder;
use crate::{Result, Workspace, files};

#[derive(Debug, Serialize)]
pub struct Drafted {
    pub requirement: RequirementId,
    pub file: String,
    /// False if a contract was there already, and was left as it is.
    pub written: bool,
}

impl Workspace {
    /// With no `ids`, a draft for each executable unit. No file is ever overwritten.
    pub fn draft(&self, ids: &[String]) -> Result<Vec<Drafted>> {
        let corpus = self.corpus();
        let units = work_units(&corpus);
        let mut wanted: Vec<&Requirement> = ids.iter().map(|id| requirement(&corpus, id)).collect::<Result<_>>()?;
        let refusal = |requirement: &&Requirement| {
            let (id, standing) = (&requirement.id, corpus.standing(&requirement.id));
            let can_start = standing.in_backlog && standing.fault.is_none() && !requirement.scenarios.is_empty();
            let unit = Some(&units[id]).filter(|unit| unit.status != UnitStatus::Executable && !can_start)?;
            let fault = Diagnostic::error("not-ready", format!("{id} gets no contract: {}", unit.reasons.join("; ")));
            Some(match standing.governance {
                Status::Proposed => fault.help(format!("`intentc requirements transition {id} --to accepted`")),
                _ => fault,
            })
        };
        wanted.iter().filter_map(refusal).collect::<Diagnostics>().or(())?;
        if ids.is_empty() {
            wanted.extend(
                corpus
                    .knowledge
                    .requirements
                    .values()
                    .filter(|requirement| units[&requirement.id].status == UnitStatus::Executable),
            );
        }
        let graph = self.code_graph()?;
        let mut grounder = Grounder::new(&graph);
        let together: HashSet<&RequirementId> = wanted.iter().map(|requirement| &requirement.id).collect();
        let draft = |requirement: &Requirement| {
            let (path, text) =
                contract::draft(requirement, &[&requirement.id], &corpus, &grounder.ground(requirement), &|id| {
                    together.contains(id)
                });
            let existing =
                corpus.contracts_of(&requirement.id).next().map(|contract| contract.source.name().to_owned());
            let written = existing.is_none() && !self.root.join(&path).exists();
            if written {
                files::write(&self.root.join(&path), &text)?;
            }
            Ok(Drafted { requirement: requirement.id.clone(), file: existing.unwrap_or(path), written })
        };
        wanted.into_iter().map(draft).collect()
    }

    /// One contract for all of a source's executable units that have none.
    pub fn draft_together(&self, source: &str) -> Result<Vec<Drafted>> {
        let (corpus, record) = (self.corpus(), self.source_named(source)?);
        let (units, all) = (work_units(&corpus), super::sources::requirements_of(&record, &corpus));
        let contract_of = |one: &Requirement| Some(corpus.contracts_of(&one.id).next()?.source.name().to_owned());
        let kept =
            |one: &&Requirement| Some(Drafted { requirement: one.id.clone(), file: contract_of(one)?, written: false });
        let mut drafted: Vec<Drafted> = all.iter().filter_map(kept).collect();
        let (ready, waiting): (Vec<&Requirement>, Vec<&Requirement>) = all
            .into_iter()
            .filter(|one| contract_of(one).is_none())
            .partition(|one| units[&one.id].status == UnitStatus::Executable);
        let is_in_the_way = |one: &&&Requirement| {
            units[&one.id].status == UnitStatus::Blocked || (ready.is_empty() && drafted.is_empty())
        };
        let refusal = |one: &&Requirement| {
            let help = format!(
                "`intentc requirements map {source}` gives scenarios, and `intentc requirements transition {source} --to accepted` accepts"
            );
            Diagnostic::error(
                "not-ready",
                format!("{} gets no contract: {}", one.id, units[&one.id].reasons.join("; ")),
            )
            .help(help)
        };
        waiting.iter().filter(is_in_the_way).map(refusal).collect::<Diagnostics>().or(())?;
        let Some(first) = ready.first() else { return Ok(drafted) };

        let id = RequirementId::parse(&format!("ALL-{}", record.prefix)).unwrap_or_else(|| first.id.clone());
        let (whole, graph) = (contract::together(id, record.file.clone(), &ready), self.code_graph()?);
        let ids: Vec<&RequirementId> = ready.iter().map(|one| &one.id).collect();
        let (_, text) = contract::draft(&whole, &ids, &corpus, &Grounder::new(&graph).ground(&whole), &|_| false);
        let stem = format!(
            "specs/generated/task-{}",
            if record.prefix.is_empty() { first.id.as_str() } else { &record.prefix }
        )
        .to_lowercase();
        let mut paths = std::iter::once(String::new()).chain((2..).map(|number| format!("-{number}")));
        let path = paths
            .by_ref()
            .map(|end| format!("{stem}{end}.spec.md"))
            .find(|path| !self.root.join(path).exists())
            .unwrap_or_default();
        files::write(&self.root.join(&path), &text)?;
        drafted.extend(ids.into_iter().map(|id| Drafted {
            requirement: id.clone(),
            file: path.clone(),
            written: true,
        }));
        Ok(drafted)
    }
}
