//! The quality plan: the tools, skills and policy that a piece of work needs, and which of them are missing.

use std::collections::BTreeSet;
use std::path::Path;

use intentc_base::{Diagnostic, Hash};
use intentc_code::Target;
use intentc_spec::contract::{Contract, PathSet};
use intentc_spec::requirement::Guidance;
use serde::Serialize;

use crate::Scope;
use crate::providers::{Adapter, Providers, Role};
use crate::skills::{self, Receipt};

/// What is serialised does not depend on the machine.
#[derive(Debug, Serialize)]
pub struct Quality {
    pub policy: Hash,
    /// The highest of its contracts' classes.
    pub risk: Option<&'static str>,
    pub profiles: Vec<String>,
    pub tools: Vec<PlannedTool>,
    pub setup: Vec<Vec<String>>,
    pub guidance: Vec<Guidance>,
    #[serde(skip)]
    pub skills: BTreeSet<String>,
    #[serde(skip)]
    pub receipts: Vec<Receipt>,
    /// What the workspace lacks, on any machine.
    #[serde(skip)]
    pub missing: Vec<Missing>,
}

#[derive(Debug, Default, Serialize)]
pub struct PlannedTool {
    pub id: String,
    pub role: Role,
    pub required: bool,
    /// Whether every round of the loop runs it.
    pub fast: bool,
    pub network: bool,
    pub command: Vec<String>,
    pub folder: String,
}

#[derive(Clone, Debug, Serialize)]
pub struct Missing {
    pub capability: String,
    pub role: Role,
    pub required: bool,
    pub why: String,
    /// How to get it.
    pub help: Option<String>,
}

impl Missing {
    pub fn diagnostic(&self) -> Diagnostic {
        let new = if self.required { Diagnostic::error } else { Diagnostic::warning };
        let fault = new("capability-missing", format!("{} is missing: {}", self.capability, self.why));
        self.help.iter().fold(fault, Diagnostic::help)
    }
}

fn bears_on(guidance: &Guidance, tasks: &[&Contract], targets: &[&Target]) -> bool {
    // Guidance whose paths cannot be read is given, and not lost.
    let Some(paths) = PathSet::new(&guidance.applies_to).ok().filter(|paths| !paths.patterns().is_empty()) else {
        return true;
    };
    tasks.iter().any(|task| !task.limits_changes() || paths.may_meet(&task.allowed))
        || targets.iter().any(|target| paths.covering(&target.file).is_some())
}

impl Quality {
    /// For `tasks`, which are the contracts that `scope` claims, and the `targets` that they are bound to.
    pub fn plan(scope: &Scope, tasks: &[&Contract], targets: &[&Target], root: &Path) -> Quality {
        let (policy, required) = (scope.policy, scope.required());
        let profiles: Vec<_> =
            policy.profiles.iter().filter(|(_, one)| tasks.iter().any(|task| one.applies_to(task))).collect();
        let runners = tasks.iter().flat_map(|task| task.selectors()).flat_map(|selector| scope.runners_for(selector));
        let asked = profiles.iter().flat_map(|(_, profile)| profile.required.iter().cloned());
        let required: BTreeSet<String> = required.into_iter().chain(runners).chain(asked).collect();
        let tool = |(id, adapter): (&String, &Adapter)| {
            let is_used = required.contains(id) || policy.optional.contains(id) || adapter.gate_command().is_empty();
            is_used.then(|| PlannedTool {
                id: id.clone(),
                role: adapter.role,
                required: required.contains(id),
                fast: adapter.fast || adapter.role == Role::Verification,
                network: adapter.network,
                command: adapter.command.clone(),
                folder: adapter.prefix(),
            })
        };
        let symbols = tasks
            .iter()
            .flat_map(|task| task.symbols.iter().chain(&task.allowed_symbols).chain(&task.forbidden_symbols));
        let graphs = symbols.map(|symbol| symbol.provider.clone()).collect::<BTreeSet<_>>().into_iter();
        let graphs = graphs.map(|id| PlannedTool {
            id,
            role: Role::CodeIntelligence,
            required: true,
            fast: true,
            ..Default::default()
        });
        let guidance: Vec<Guidance> =
            scope.corpus.knowledge.guidance.iter().filter(|one| bears_on(one, tasks, targets)).cloned().collect();
        let skills = policy.skills.iter().chain(profiles.iter().flat_map(|(_, profile)| &profile.skills));
        let mut quality = Quality {
            policy: policy.hash(),
            risk: tasks.iter().filter_map(|task| task.risk).min(),
            profiles: profiles.iter().map(|(name, _)| (*name).clone()).collect(),
            tools: scope.adapters.iter().filter_map(tool).chain(graphs).collect(),
            setup: policy.setup.clone(),
            skills: skills.chain(guidance.iter().flat_map(|one| &one.skills)).cloned().collect(),
            guidance,
            receipts: Vec::new(),
            missing: Vec::new(),
        };
        quality.look_for_skills(root);
        let unserved = tasks.iter().flat_map(|task| task.selectors()).filter(|one| scope.runners_for(one).is_empty());
        quality.missing.extend(unserved.map(|selector| Missing {
            capability: format!("a runner for `{}`", selector.test),
            role: Role::Verification,
            required: true,
            why: "none in the policy runs such a file".to_owned(),
            help: Some("name one in `required` under [verify]; `intentc init` proposes them".to_owned()),
        }));
        quality
    }

    fn look_for_skills(&mut self, root: &Path) {
        for id in &self.skills {
            match skills::find(root, id) {
                Ok(receipt) => self.receipts.push(receipt),
                Err(why) => self.missing.push(Missing {
                    capability: format!("the skill `{id}`"),
                    role: Role::AgentGuidance,
                    required: true,
                    why,
                    help: Some(format!("put {id}/SKILL.md in one of {}", skills::FOLDERS.join(", "))),
                }),
            }
        }
    }

    /// The tools that the `providers` do not find.
    pub fn not_installed(&self, scope: &Scope, providers: &Providers) -> Vec<Missing> {
        let missing = providers.side_by_side(|provider| {
            let tool = self.tools.iter().find(|tool| tool.id == provider.id())?;
            let (why, help) = (provider.detect().err()?, scope.adapters.get(&tool.id)?.install.clone());
            Some(Missing { capability: tool.id.clone(), role: tool.role, required: tool.required, why, help })
        });
        missing.into_iter().flatten().collect()
    }
}
