use intentc_base::Severity;
use intentc_engine::{Result, Workspace};
use intentc_spec::plan::WorkPlan;
use intentc_verify::PlannedTool;
use intentc_verify::providers::Role;
use serde_json::json;

use crate::reply::{Exit, Reply};
use crate::show::{indented, one_line, table};

/// Show the work: requirements, units and contracts in parallel batches, their code, collisions and gaps
#[derive(clap::Args)]
pub struct Args {
    /// Show this unit's quality plan: its tools, skills and gates, and what is missing
    unit: Option<String>,
}

impl Args {
    pub fn run(self) -> Result<Reply> {
        let workspace = super::workspace()?;
        if let Some(unit) = &self.unit {
            return quality_plan(&workspace, unit);
        }
        let corpus = workspace.corpus();
        let (mut plan, mut faults) = (WorkPlan::of(&corpus), workspace.lint(&corpus)?);
        let code = workspace.plan_code(&corpus, &mut plan)?;
        let bound = code.targets.iter().map(|(unit, targets)| {
            [unit.clone(), one_line(&targets.iter().map(|target| &*target.node_id).collect::<Vec<_>>().join(", "), 200)]
        });
        let heading = (!code.targets.is_empty()).then(|| "code".to_owned());
        faults.retain(|fault| fault.severity == Severity::Error);
        let next = plan.next.as_ref().filter(|_| faults.is_empty()).map(|next| format!("Next: `{next}`"));
        let reply = Reply::new(if faults.is_empty() { Exit::Done } else { Exit::Refused });
        let reply = reply
            .with(json!(plan))
            .with(json!(code))
            .saying(plan.text())
            .saying(heading)
            .saying(indented(table(bound)));
        Ok(reply.noting(faults).noting(plan.gaps).noting(code.warnings()).advising(next))
    }
}

fn quality_plan(workspace: &Workspace, unit: &str) -> Result<Reply> {
    let (bundled, missing) = workspace.quality_plan(unit)?;
    let (bundle, quality) = (&bundled.bundle, &bundled.bundle.quality_profile);
    let tool = |tool: &PlannedTool| {
        let notes = [(!tool.required, "optional"), (tool.fast, "every round"), (tool.network, "needs the network")];
        let is_missing = missing.iter().any(|one| one.capability == tool.id);
        let notes =
            notes.into_iter().chain([(is_missing, "MISSING")]).filter(|(holds, _)| *holds).map(|(_, note)| note);
        [tool.id.clone(), tool.role.to_string(), notes.collect::<Vec<_>>().join(", ")]
    };
    let skill = |id: &String| {
        let receipt = bundle.skill_receipts.iter().find(|receipt| receipt.id == *id);
        [id.clone(), Role::AgentGuidance.to_string(), receipt.map_or("MISSING".to_owned(), |one| one.source.clone())]
    };
    let mut lines = vec![format!("{}: {}", bundle.work_unit.id, one_line(&bundle.work_unit.title, 200))];
    lines.extend(quality.risk.map(|risk| format!("risk {risk}")));
    lines.extend(quality.profiles.iter().map(|name| format!("profile {name}")));
    lines.push("providers".to_owned());
    lines.extend(indented(table(quality.tools.iter().map(tool).chain(bundle.required_skills.iter().map(skill)))));
    lines.push("gates".to_owned());
    lines.extend(indented(table(
        bundle.acceptance_gates.iter().map(|one| [one.kind.to_string(), one_line(&one.reference, 110)]),
    )));
    let errors = || bundled.faults.iter().filter(|fault| fault.severity == Severity::Error);
    let exit = match errors().any(|fault| fault.code != "capability-missing") {
        true => Exit::Refused,
        false if errors().next().is_some() => Exit::Environment,
        false => Exit::Done,
    };
    let next = format!("Next: `intentc implement {} -- AGENT COMMAND…`", bundle.work_unit.requirement);
    let members = json!({
        "work_unit": bundle.work_unit,
        "quality_profile": quality,
        "required_skills": bundle.required_skills,
        "acceptance_gates": bundle.acceptance_gates,
        "missing": missing,
    });
    Ok(Reply::new(exit)
        .with(members)
        .saying(lines)
        .noting(bundled.faults)
        .advising((exit == Exit::Done).then_some(next)))
}
