//! Taking a unit of work, and having it judged.

use intentc_base::Diagnostic;
use intentc_engine::Result;
use intentc_engine::implementing::{self, Bundled};
use intentc_engine::requirements::{self, Extent};
use intentc_verify::{Check, Conclusion};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::requirements::Standing;
use super::{Notes, Object, Operation, Reach, Spec};
use crate::service::{Session, locked};

/// Give all that an agent needs to implement one accepted requirement: a brief to read, and the Execution Bundle.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Bundle {
    /// A requirement, or its work unit
    unit: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Brief {
    hash: String,
    brief: String,
    #[schemars(with = "Object")]
    bundle: implementing::Bundle,
    diagnostics: Notes,
}

impl Operation for Bundle {
    const SPEC: Spec = Spec::reading("bundle", "/v1/bundles/{unit}");
    type Reply = Brief;

    fn perform(self, session: &Session) -> Result<Brief> {
        let Bundled { bundle, faults } = session.visit(|workspace| workspace.bundle(&self.unit))?;
        Ok(Brief { hash: bundle.hash().to_string(), brief: bundle.brief(), bundle, diagnostics: Notes(faults) })
    }
}

/// Run the project's tests and other gates against the accepted contracts. Only `passed` says that the work is done.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Verify {
    /// Only these contracts, by id
    #[serde(default)]
    contracts: Vec<String>,
    /// Judge the change since HEAD forked from this commit
    base: Option<String>,
    /// The quick loop: only the tests that the change reaches. It is never a pass
    #[serde(default)]
    affected: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct Verdicts {
    passed: bool,
    /// `passed`, `failed`, `waiting` for a person, or `unavailable`; with `affected`, `partial` in place of `passed`
    conclusion: String,
    /// Each has a `kind`, `name`, `outcome` and `summary`
    #[schemars(with = "Vec<Object>")]
    checks: Vec<Check>,
    requirements: Vec<Standing>,
    diagnostics: Notes,
}

impl Operation for Verify {
    const SPEC: Spec = Spec::submitting("verify", "/v1/verifications", Some(Reach::RunsPrograms));
    type Reply = Verdicts;

    fn perform(self, session: &Session) -> Result<Verdicts> {
        if self.base.iter().any(|base| base.contains(char::is_control)) {
            return Err(Diagnostic::error("bad-base", "the name of a commit has no control character").into());
        }
        let asked = requirements::Verify {
            contracts: Some(&self.contracts[..]).filter(|contracts| !contracts.is_empty()),
            base: self.base.as_deref(),
            extent: if self.affected { Extent::Affected } else { Extent::Whole },
            fix: false,
        };
        let _alone = locked(&session.service.gates);
        let verification = session.visit(|workspace| workspace.verify(&asked))?;
        let conclusion = match verification.conclusion() {
            Conclusion::Passed if self.affected => "partial",
            Conclusion::Passed => "passed",
            Conclusion::Failed => "failed",
            Conclusion::Waiting => "waiting",
            Conclusion::Unavailable => "unavailable",
        };
        Ok(Verdicts {
            passed: conclusion == "passed",
            conclusion: conclusion.to_owned(),
            checks: verification.checks().cloned().collect(),
            diagnostics: Notes(verification.diagnostics().into_iter().collect()),
            requirements: verification.requirements.iter().map(Standing::from).collect(),
        })
    }
}
