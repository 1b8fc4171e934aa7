//! Checks, requirements on their three axes, and the chain between them.

use intentc_code::Target;
use intentc_engine::requirements::{Trace, Verification};
use intentc_spec::governance::ContractState;
use intentc_spec::requirement::Status;
use intentc_spec::units::UnitStatus;
use intentc_verify::{Check, CheckKind, Execution, RequirementState, Verdict};
use serde_json::{Value, json};

use super::{indented, one_line, table};

fn check_row(check: &Check) -> [String; 3] {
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

/// A table of the checks that belong to no contract, and one for each contract.
pub fn check_tables(verification: &Verification) -> Vec<String> {
    let mut lines = table(verification.providers.iter().map(check_row));
    for (verdict, _) in verification.contracts.iter().filter(|(verdict, _)| !verdict.checks.is_empty()) {
        lines.push(format!("{} ({})", verdict.file, verdict.state));
        lines.extend(indented(table(verdict.checks.iter().map(check_row))));
    }
    lines
}

pub fn check_members(verification: &Verification) -> Value {
    let question = |check: &Check| {
        let text = format!("{}: {}", check.name, check.summary);
        json!({ "id": check.question, "kind": "review", "text": text, "options": ["pass", "fail"] })
    };
    json!({
        "run": verification.run,
        "providers": verification.providers,
        "contracts": verification.contracts.iter().map(|(verdict, _)| verdict).collect::<Vec<_>>(),
        "questions": verification.checks().filter(|check| check.outcome == Verdict::Waiting).map(question).collect::<Value>(),
    })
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
            intentc_base::word_for(entry.action),
            entry.by,
            entry.at,
            entry.hash.short()
        )
    })));
    if let Some(unit) = trace.requirement.as_ref().map(|state| &state.unit) {
        lines.push(format!("Unit {}: {}", unit.id, intentc_base::word_for(unit.status)));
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
    if let Some(attempt) = &trace.attempt {
        lines.push(format!("Attempt {}", attempt.id));
        lines.extend(indented(attempt.events.iter().flat_map(super::attempt::event_lines)));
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
        indented(test.chain(targets).chain([check.summary.clone()]).chain(check.finding_lines()).chain(evidence)),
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
