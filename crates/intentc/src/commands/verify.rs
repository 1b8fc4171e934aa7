use std::path::{Path, PathBuf};

use intentc_base::Diagnostic;
use intentc_engine::requirements::{Acceptance, Extent, Verification, Verify};
use intentc_engine::{Result, files};
use intentc_verify::{CheckKind, Execution, Liveness, Verdict, export};
use serde_json::json;

use crate::reply::{Exit, Reply};
use crate::show::verdicts::{check_members, check_tables, state_rows};
use crate::show::{counted, indented, one_line, table};

/// Check acceptances, boundaries, symbols, banned text and every scenario's test. Only pass is pass
#[derive(clap::Args)]
pub struct Args {
    /// Only these contracts
    #[arg(value_name = "FILE")]
    files: Vec<String>,
    /// Judge the change since HEAD forked from this commit, under that commit's policy and signers
    #[arg(long, value_name = "REF")]
    base: Option<String>,
    /// The quick loop: run only the tests that the change reaches. It is never a pass, and leaves no evidence
    #[arg(long)]
    affected: bool,
    /// The change claims no contract: hold it to the policy, the finished work and all the tests
    #[arg(long, requires = "base", conflicts_with = "files")]
    no_contract: bool,
    /// First apply the policy's formatters and generators, inside the boundaries
    #[arg(long)]
    fix: bool,
    /// Write the findings as SARIF
    #[arg(long, value_name = "FILE", conflicts_with = "affected")]
    sarif: Option<PathBuf>,
    /// Write the checks as JUnit XML
    #[arg(long, value_name = "FILE", conflicts_with = "affected")]
    junit: Option<PathBuf>,
}

impl Args {
    pub fn run(self) -> Result<Reply> {
        let extent = if self.affected { Extent::Affected } else { Extent::Whole };
        let contracts = (self.no_contract || !self.files.is_empty()).then_some(&self.files[..]);
        // An earlier report must not outlive a run that is cut short, or be taken for part of the change.
        self.sarif.iter().try_for_each(|file| clear(file, "sarif-"))?;
        self.junit.iter().try_for_each(|file| clear(file, "<testsuite"))?;
        let asked = Verify { contracts, base: self.base.as_deref(), extent, fix: self.fix };
        let verification = match super::workspace().and_then(|workspace| workspace.verify(&asked)) {
            Ok(verification) => verification,
            Err(error) => {
                self.export(&Verification { faults: error.diagnostics.clone(), ..Verification::default() })?;
                return Err(error);
            }
        };
        self.export(&verification)?;
        let exit = Exit::from(verification.conclusion());
        let members = json!({
            "passed": exit == Exit::Done && !self.affected,
            "conclusion": verification.conclusion(),
            "partial": self.affected,
            "requirements": verification.requirements,
            "acceptances": verification.acceptances,
            "fixed": verification.fixed,
        });
        Ok(Reply::new(exit)
            .with(members)
            .with(check_members(&verification))
            .saying(verification.fixed.iter().map(|file| format!("Fixed {file}")))
            .saying(check_tables(&verification))
            .saying(state_rows(&verification.requirements))
            .saying(acceptance_lines(&verification.acceptances))
            .noting(verification.diagnostics())
            .noting(self.reports_in_tree()?)
            .advising([match exit {
                Exit::Done if self.no_contract && !self.affected => {
                    "Verified, as a change under no contract.".to_owned()
                }
                _ => conclusion(exit, &verification, extent),
            }]))
    }

    fn reports_in_tree(&self) -> Result<Vec<Diagnostic>> {
        let mut warnings = Vec::new();
        for file in self.sarif.iter().chain(&self.junit) {
            if super::workspace()?.is_in_tree(file)? {
                let message = format!("{} is now part of the tree, so this run's evidence is stale", file.display());
                warnings.push(
                    Diagnostic::warning("report-in-tree", message).help("have git ignore it, or write it elsewhere"),
                );
            }
        }
        Ok(warnings)
    }

    fn export(&self, verification: &Verification) -> Result<()> {
        let (groups, faults) = (verification.groups(), &verification.faults);
        self.sarif.iter().try_for_each(|file| files::write(file, &export::sarif(&groups, faults)))?;
        self.junit.iter().try_for_each(|file| files::write(file, &export::junit(&groups, faults)))
    }
}

/// Removes an earlier report, which has `mark` near its start. Any other file was named by mistake.
fn clear(file: &Path, mark: &str) -> Result<()> {
    let Some(bytes) = file.is_file().then(|| std::fs::read(file).ok()).flatten() else { return Ok(()) };
    if !bytes.is_empty() && !String::from_utf8_lossy(&bytes[..bytes.len().min(1000)]).contains(mark) {
        let message = format!("{} is not such a report, and would be overwritten", file.display());
        return Err(Diagnostic::error("not-a-report", message).help("name another file for the report").into());
    }
    drop(std::fs::remove_file(file));
    Ok(())
}

fn acceptance_lines(acceptances: &[Acceptance]) -> Vec<String> {
    let row = |one: &Acceptance| {
        let signed =
            one.signer.as_ref().map_or("no allowed signature".to_owned(), |signer| format!("signed by {signer}"));
        [one.subject.clone(), one.action.to_string(), one_line(&one.by, 60), one_line(&one.at, 30), signed]
    };
    let heading = (!acceptances.is_empty()).then(|| "The branch adds these to the records:".to_owned());
    heading.into_iter().chain(indented(table(acceptances.iter().map(row)))).collect()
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
            "No scenario was tested: the accepted requirements are in the backlog, and unproven.".to_owned()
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
