//! Gates, as steps of a plan and as keys to the evidence that their runs gave.

use std::collections::HashMap;

use indexmap::IndexSet;
use intentc_base::{Hash, Source};
use intentc_ir::{Arguments, Expr, Extension, Intent, Step, Vocabulary};
use intentc_run::Report;
use intentc_spec::ContractId;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::providers::{Evidence, Outcome};

/// With the tree, the tools and the policy, a gate says everything that its evidence depends on.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(tag = "op", content = "args", rename_all = "snake_case")]
pub enum Gate {
    Provider {
        provider: String,
    },
    Advisory {
        provider: String,
    },
    Test {
        runners: Vec<String>,
        test: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        package: Option<String>,
    },
    /// `rules` covers the base and the boundaries of every contract that shares the change.
    Boundaries {
        contract: ContractId,
        rules: Hash,
    },
    /// The contract's base is where a symbol that has vanished is looked for.
    Symbol {
        contract: ContractId,
        provider: String,
        symbol: String,
    },
    BannedText {
        fragment: String,
        rule: String,
    },
    /// What the policy forbids, where there is no contract whose boundaries would say so.
    Forbidden {
        base: Hash,
    },
    /// `bound` covers the base and every contract in force.
    Harness {
        bound: Hash,
    },
    Regressions {
        runner: String,
        base: Hash,
    },
    AllTests {
        runner: String,
    },
}

pub fn vocabulary() -> Vocabulary {
    let extension =
        Extension::read(&Source::new("gates.toml", include_str!("gates.toml"))).expect("the built-in vocabulary reads");
    Vocabulary::built_in(extension).expect("the built-in vocabulary is consistent")
}

impl Gate {
    pub(crate) fn of_call(op: &str, args: &Arguments) -> Option<Gate> {
        serde_json::from_value(json!({ "op": op, "args": args })).ok()
    }

    /// The gates that build what this one runs.
    pub(crate) fn builds(&self) -> impl Iterator<Item = Gate> {
        self.runners().iter().map(|runner| Gate::Provider { provider: runner.clone() })
    }

    pub fn runners(&self) -> &[String] {
        match self {
            Gate::Test { runners, .. } => runners,
            Gate::Regressions { runner, .. } | Gate::AllTests { runner } => std::slice::from_ref(runner),
            _ => &[],
        }
    }
}

/// A name of one word might be a keyword.
fn label(provider: &str) -> String {
    if provider.contains('-') { provider.replace('-', "_") } else { format!("{provider}_") }
}

/// One step for each different gate. A test comes after its provider's build.
pub fn lower(gates: impl IntoIterator<Item = Gate>) -> Intent {
    let gates: IndexSet<Gate> =
        gates.into_iter().flat_map(|gate| gate.builds().collect::<Vec<_>>().into_iter().chain([gate])).collect();
    let step = |gate: &Gate| {
        let call = json!(gate);
        let args = call["args"]
            .as_object()
            .into_iter()
            .flatten()
            .map(|(name, value)| (name.as_str(), Expr::from(value.clone())));
        let step = Step::new(call["op"].as_str().unwrap_or_default(), args);
        match gate {
            Gate::Provider { provider } | Gate::Advisory { provider } => step.labelled(&label(provider)),
            _ => Step { after: gate.runners().iter().map(|runner| label(runner).into()).collect(), ..step },
        }
    };
    Intent { inputs: Vec::new(), steps: gates.iter().map(step).collect() }
}

/// Evidence, and where it came from.
#[derive(Clone, Debug)]
pub struct Proof {
    pub evidence: Evidence,
    pub run: String,
    /// The state of version control when it ran.
    pub commit: Option<String>,
}

#[derive(Debug, Default)]
pub struct Proofs(HashMap<Gate, Proof>);

impl Proofs {
    /// Runs are added newest first, and the newest evidence for a gate is the one that counts.
    pub fn add_older(&mut self, run: &str, commit: Option<&str>, report: &Report) {
        for step in &report.steps {
            let Some(gate) = step.args.as_ref().and_then(|args| Gate::of_call(&step.op, args)) else { continue };
            let evidence = match (&step.result, &step.fault) {
                (Value::Null, Some(fault)) => Some(Evidence::new(Outcome::Error, &fault.message)),
                (result, _) => Evidence::deserialize(result).ok(),
            };
            if let Some(evidence) = evidence {
                self.0.entry(gate).or_insert(Proof {
                    evidence,
                    run: run.to_owned(),
                    commit: commit.map(str::to_owned),
                });
            }
        }
    }

    pub fn get(&self, gate: &Gate) -> Option<&Proof> {
        self.0.get(gate)
    }
}
