use intentc_engine::Result;
use intentc_engine::requirements::{Extent, Verification};
use intentc_verify::{Check, CheckKind, Execution, Liveness, Verdict};
use serde_json::{Value, json};

use crate::reply::{Exit, Reply};
use crate::show::verdicts::{check_row, diagnostic, state_rows};
use crate::show::{counted, indented, table};

/// Check acceptances, boundaries, symbols, banned text and every scenario's test. Only pass is pass
#[derive(clap::Args)]
pub struct Args {
    /// Only these contracts
    #[arg(value_name = "FILE")]
    files: Vec<String>,
    /// Judge the change since HEAD forked from this commit, in place of each contract's own base
    #[arg(long, value_name = "REF")]
    base: Option<String>,
    /// The quick loop: run only the tests that the change reaches. It is never a pass, and leaves no evidence
    #[arg(long)]
    affected: bool,
}

impl Args {
    pub fn run(self) -> Result<Reply> {
        let extent = if self.affected { Extent::Affected } else { Extent::Whole };
        let verification = super::workspace()?.verify(&self.files, self.base.as_deref(), extent)?;
        let exit = exit(&verification);
        let mut lines = table(verification.providers.iter().map(check_row));
        let mut faults: Vec<_> = verification
            .faults
            .iter()
            .cloned()
            .chain(verification.providers.iter().filter(is_news).map(|check| diagnostic(check, None)))
            .collect();
        // When the build is broken, that is said once, and not again for each test.
        let is_built = !verification
            .providers
            .iter()
            .any(|check| check.name == intentc_verify::providers::CARGO_TEST && check.blocks());
        for (verdict, source) in verification.contracts.iter().filter(|(verdict, _)| !verdict.checks.is_empty()) {
            lines.push(format!("{} ({})", verdict.file, verdict.state));
            lines.extend(indented(table(verdict.checks.iter().map(check_row))));
            let news =
                verdict.checks.iter().filter(is_news).filter(|check| is_built || check.kind != CheckKind::Scenario);
            faults.extend(news.map(|check| diagnostic(check, Some(source))));
        }
        lines.extend(state_rows(&verification.requirements));
        let questions = verification.checks().filter(|check| check.outcome == Verdict::Waiting).map(|check| {
            json!({ "id": check.question, "kind": "review", "text": format!("{}: {}", check.name, check.summary), "options": ["pass", "fail"] })
        });
        let members = json!({
            "passed": exit == Exit::Done && !self.affected,
        "partial": self.affected,
            "run": verification.run,
            "providers": verification.providers,
            "contracts": verification.contracts.iter().map(|(verdict, _)| verdict).collect::<Vec<_>>(),
            "requirements": verification.requirements,
            "questions": questions.collect::<Value>(),
        });
        Ok(Reply::new(exit).with(members).saying(lines).noting(faults).advising([conclusion(
            exit,
            &verification,
            extent,
        )]))
    }
}

fn is_news(check: &&Check) -> bool {
    !matches!(check.outcome, Verdict::Pass | Verdict::Skip | Verdict::NotRun)
}

fn exit(verification: &Verification) -> Exit {
    let of_check = |check: &Check| match (check.outcome, check.kind) {
        (Verdict::Waiting, _) => Exit::Waiting,
        (Verdict::Unavailable, CheckKind::Provider | CheckKind::Scenario) => Exit::Environment,
        _ => Exit::Refused,
    };
    let exits: Vec<Exit> = verification
        .checks()
        .filter(|check| check.blocks())
        .map(of_check)
        .chain(verification.faults.has_errors().then_some(Exit::Refused))
        .collect();
    [Exit::Refused, Exit::Environment, Exit::Waiting]
        .into_iter()
        .find(|exit| exits.contains(exit))
        .unwrap_or(Exit::Done)
}

fn conclusion(exit: Exit, verification: &Verification, extent: Extent) -> String {
    let passed = verification
        .checks()
        .filter(|check| check.kind == CheckKind::Scenario && check.outcome == Verdict::Pass)
        .count();
    let with = |liveness| {
        verification.requirements.iter().find(|state| state.liveness == liveness && !state.contracts.is_empty())
    };
    match (exit, with(Liveness::Honored), with(Liveness::Violated).or(with(Liveness::Unproven))) {
        (Exit::Done, ..) if extent == Extent::Affected => {
            format!(
                "Nothing failed in {} that the change reaches. That is not a full pass: run `intentc verify`",
                counted(passed, "scenario")
            )
        }
        (Exit::Done, ..) if passed == 0 => {
            "No test ran: the accepted requirements are in the backlog, and unproven.".to_owned()
        }
        (Exit::Done, Some(state), _) if state.execution == Execution::Verified => {
            format!(
                "Verified: {} passed. Next: `intentc requirements status {}`, or `intentc archive` once the work is finished",
                counted(passed, "scenario"),
                state.id
            )
        }
        (Exit::Done, ..) => format!("Verified: {} passed.", counted(passed, "scenario")),
        (Exit::Waiting, ..) => "Not verified: it waits for a person's review.".to_owned(),
        (_, _, Some(state)) => {
            format!("Not verified. `intentc why {}` traces it; then `intentc verify` again", state.id)
        }
        _ => "Not verified.".to_owned(),
    }
}
