//! Checks, requirements on their three axes, and the chain between them.

use intentc_base::{Diagnostic, Severity, Source};
use intentc_code::Target;
use intentc_engine::requirements::Trace;
use intentc_spec::governance::ContractState;
use intentc_spec::requirement::Status;
use intentc_spec::units::UnitStatus;
use intentc_verify::providers::Finding;
use intentc_verify::{Check, CheckKind, Execution, RequirementState, Verdict};
use serde_json::json;

use super::{indented, one_line, table};

/// How many of a check's findings a diagnostic spells out. JSON has them all.
const FINDINGS_SHOWN: usize = 20;

pub fn check_row(check: &Check) -> [String; 3] {
    let detail = check
        .test
        .as_ref()
        .filter(|_| matches!(check.outcome, Verdict::Pass | Verdict::NotRun))
        .unwrap_or(&check.summary);
    [check.outcome.to_string().replace('_', " "), one_line(&check.name, 60), one_line(detail, 110)]
}

pub fn state_rows<'a>(states: impl IntoIterator<Item = &'a RequirementState>) -> Vec<String> {
    let row = |state: &RequirementState| {
        let governance = if state.backlog { "accepted (backlog)".to_owned() } else { state.governance.to_string() };
        [
            state.id.to_string(),
            governance,
            state.execution.to_string(),
            state.liveness.to_string(),
            one_line(&state.title, 70),
        ]
    };
    let heading = ["REQUIREMENT", "GOVERNANCE", "EXECUTION", "LIVENESS", "TITLE"].map(str::to_owned);
    let rows: Vec<_> = states.into_iter().map(row).collect();
    if rows.is_empty() { Vec::new() } else { table([heading].into_iter().chain(rows)) }
}

fn finding_lines(check: &Check) -> Vec<String> {
    let lines = |Finding { message, file, line, column }: &Finding| {
        let numbers: String = line.iter().chain(column).map(|number| format!(":{number}")).collect();
        let place = file
            .as_ref()
            .filter(|file| !message.starts_with(*file))
            .map(|file| format!("{file}{numbers}: "))
            .unwrap_or_default();
        format!("{place}{message}").lines().take(40).map(str::to_owned).collect::<Vec<_>>()
    };
    let more = check.findings.len().checked_sub(FINDINGS_SHOWN + 1).map(|more| format!("and {} more", more + 1));
    check.findings.iter().take(FINDINGS_SHOWN).flat_map(lines).chain(more).collect()
}

/// A check that did not pass, with the assertion and where it is.
pub fn diagnostic(check: &Check, contract: Option<&Source>) -> Diagnostic {
    let kind = json!(check.kind).as_str().unwrap_or_default().replace('_', "-");
    let subject = match check.kind {
        CheckKind::Scenario => format!("the scenario “{}”", check.name),
        _ => check.name.clone(),
    };
    let message = [vec![format!("{subject}: {}", check.summary)], finding_lines(check)].concat().join("\n");
    let severity = if check.required { Severity::Error } else { Severity::Warning };
    let mut fault =
        Diagnostic::new(severity, &format!("{kind}-{}", check.outcome.to_string().replace('_', "-")), message)
            .at(check.span);
    fault.source = contract.cloned();
    fault.help = check
        .question
        .as_ref()
        .map(|id| format!("review it, then `intentc answer {id} pass`, or `fail`"))
        .or(check.help.clone());
    fault
}

pub fn chain(trace: &Trace) -> Vec<String> {
    let mut lines = Vec::new();
    if let Some(state) = &trace.requirement {
        lines.push(format!("Requirement {}: {} ({})", state.id, one_line(&state.title, 200), state.file));
        lines.push(format!(
            "  governance {}, execution {}, liveness {}",
            state.governance, state.execution, state.liveness
        ));
        lines.extend(indented(state.reasons.iter().map(|reason| format!("because {}", one_line(reason, 300)))));
    }
    lines.extend(indented(trace.history.iter().map(|entry| {
        let reason = entry.reason.as_ref().map(|reason| format!(": {}", one_line(reason, 200))).unwrap_or_default();
        format!(
            "{} by {} at {} (text {}){reason}",
            json!(entry.action).as_str().unwrap_or_default(),
            entry.by,
            entry.at,
            entry.hash.short()
        )
    })));
    if let Some(unit) = trace.requirement.as_ref().map(|state| &state.unit) {
        lines.push(format!("Unit {}: {}", unit.id, json!(unit.status).as_str().unwrap_or_default()));
        lines.extend(indented(unit.reasons.iter().cloned()));
    }
    for verdict in &trace.chain {
        lines.push(format!("Contract {}: {} ({})", verdict.id, verdict.state, verdict.file));
        lines.extend(indented(verdict.checks.iter().flat_map(check_lines)));
    }
    for (heading, checks) in [
        ("Providers", &trace.providers),
        ("Stale evidence, which was for other code and counts for nothing", &trace.stale),
    ] {
        lines.extend((!checks.is_empty()).then(|| heading.to_owned()));
        lines.extend(indented(checks.iter().flat_map(check_lines)));
    }
    lines
}

fn check_lines(check: &Check) -> Vec<String> {
    let heading = format!(
        "{}{}: {}",
        if check.kind == CheckKind::Scenario { "Scenario " } else { "" },
        check.name,
        check.outcome.to_string().replace('_', " ")
    );
    let test = check.test.iter().map(|test| format!("test {test}"));
    let targets = check.targets.iter().map(|target| {
        let Target { node_id, provider, kind, file, line, provenance, graph_fingerprint } = target;
        format!(
            "target {kind} {node_id} in {file}:{line} ({provider}, {provenance}, graph {})",
            graph_fingerprint.short()
        )
    });
    let evidence = check.run.iter().map(|run| {
        format!(
            "evidence {run}{}",
            check.commit.as_ref().map(|commit| format!(", commit {commit}")).unwrap_or_default()
        )
    });
    [
        vec![heading],
        indented(test.chain(targets).chain([check.summary.clone()]).chain(finding_lines(check)).chain(evidence)),
    ]
    .concat()
}

/// The command that moves a requirement on.
pub fn next_step(trace: &Trace) -> Option<String> {
    let state = trace.requirement.as_ref()?;
    let unaccepted = trace.chain.iter().find(|verdict| {
        matches!(verdict.state, ContractState::Draft | ContractState::Changed | ContractState::Planned)
    });
    let id = &state.id;
    Some(match (state.governance, unaccepted, state.execution) {
        (Status::Proposed, ..) => format!("Next: `intentc requirements transition {id} --to accepted`"),
        (Status::Accepted, Some(verdict), _) => format!("Next: `intentc contract accept {}`", verdict.file),
        (Status::Accepted, None, _)
            if trace.chain.is_empty() && (state.unit.status == UnitStatus::Executable || state.backlog) =>
        {
            format!("Next: `intentc contract draft {id}`")
        }
        (Status::Accepted, None, Execution::Verified) => {
            "Next, once the work is finished: `intentc archive`".to_owned()
        }
        (Status::Accepted, None, _) if !trace.chain.is_empty() && !state.reasons.is_empty() => {
            format!("Next: `intentc verify`; `intentc why {id}` shows the evidence")
        }
        _ => return None,
    })
}
