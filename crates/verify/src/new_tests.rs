//! The tests that an agent wrote. A bound one shows nothing unless it fails on the code as it was.

use std::collections::HashMap;

use intentc_base::{Diagnostic, decode};
use intentc_code::link::Binder;
use intentc_code::{Bodies, Changed};
use intentc_spec::contract::{Contract, Selector};

use crate::old_tests::{is_in_test_folder, module_is_test_code};
use crate::providers::{Asked, Evidence, Outcome, Providers};
use crate::tree::{Mode, differences};
use crate::trial::Contents;
use crate::{Check, CheckKind, Trial, Verdict, run_test};

/// How a test of a dynamic language fails for want of a name, which says nothing of behaviour.
const NAME_IS_MISSING: [&str; 8] = [
    "ImportError",
    "ModuleNotFoundError",
    "AttributeError",
    "NameError",
    "ReferenceError",
    "is not a function",
    "is not a constructor",
    "Cannot find module",
];
/// The old code is built with the new dependencies, which its tests may need.
const MANIFESTS: [&str; 7] = ["Cargo.", "package", "pnpm-", "yarn.", "go.", "pyproject.", "tsconfig"];

fn lacks_a_name(evidence: &Evidence) -> bool {
    evidence.findings.iter().any(|finding| NAME_IS_MISSING.iter().any(|sign| finding.message.contains(sign)))
}

impl Trial<'_> {
    /// It leaves the checkout's sources as they were before, so it comes last.
    pub fn judge_new_tests<'c>(&self, tasks: &[&'c Contract]) -> Result<Vec<(&'c Contract, Check)>, Diagnostic> {
        let (binder, earlier) = (Binder::new(self.change.now), Binder::new(&self.change.before));
        let mut bodies = Bodies::new(self.change.now);
        let mut new = Vec::new();
        for (task, bound) in tasks.iter().flat_map(|task| task.scenarios.iter().map(move |bound| (*task, bound))) {
            let Some(selector) = bound.selector.as_ref().filter(|one| earlier.tests(one).is_empty()) else { continue };
            let tests = binder.tests(selector);
            let content = bodies.hash(&tests).unwrap_or_else(|| crate::tree_hash(self.now));
            new.push((task, bound, selector, content, tests.iter().all(|test| bodies.judges(*test))));
        }
        let tried = new.iter().filter(|(.., asserts)| *asserts).map(|(_, _, selector, ..)| (*selector).clone());
        let doubts = self.try_on_old_code(&binder, tried.collect())?;
        let checks = new.into_iter().map(|(task, bound, selector, content, asserts)| {
            let doubt =
                if asserts { doubts.get(&selector.to_string()).map(String::as_str) } else { Some("asserts nothing") };
            let check = |outcome, what: &str| Check {
                span: bound.selector_span,
                ..Check::new(
                    CheckKind::NewTest,
                    &format!("new test of {}", bound.scenario.name),
                    outcome,
                    format!("`{}` {what}", selector.test),
                )
            };
            (
                task,
                match doubt {
                    None => check(Verdict::Pass, "fails on the code as it was"),
                    Some(why) => self.scope.ask(
                        check(Verdict::Waiting, why),
                        Some(task),
                        format!("new test {selector}"),
                        content,
                    ),
                },
            )
        });
        Ok(checks.collect())
    }

    /// Why each test that is not shown to fail is not, by its selector.
    fn try_on_old_code(
        &self,
        binder: &Binder,
        mut pending: Vec<Selector>,
    ) -> Result<HashMap<String, String>, Diagnostic> {
        let mut doubts = HashMap::new();
        let stages = if pending.is_empty() { Vec::new() } else { self.stages()? };
        for (stage, contents) in stages.into_iter().enumerate() {
            if pending.is_empty() {
                break;
            }
            self.lay(&contents, self.before)?;
            let providers = Providers::at(self.site, self.scope.policy);
            for provider in &providers.0 {
                let is_own =
                    |selector: &&Selector| self.scope.runners_for(selector).iter().any(|id| id == provider.id());
                let tests: Vec<_> = pending.iter().filter(is_own).cloned().collect();
                provider.plan(&Asked { tests: &tests, all: false, packages: &binder.graph.packages });
            }
            pending.retain(|selector| {
                let evidence = run_test(&providers, binder, &self.scope.runners_for(selector), selector);
                match evidence.outcome {
                    Outcome::Fail => doubts.remove(&selector.to_string()),
                    Outcome::Pass => doubts.insert(
                        selector.to_string(),
                        "passes on the code as it was, so it shows nothing of this change".to_owned(),
                    ),
                    _ => doubts.insert(
                        selector.to_string(),
                        format!("could not be shown to fail on the code as it was: {}", evidence.summary),
                    ),
                };
                !matches!(evidence.outcome, Outcome::Pass | Outcome::Fail) || (stage == 0 && lacks_a_name(&evidence))
            });
        }
        Ok(doubts)
    }

    /// The old code itself; then, for tests that do not build against that, the new names with the old behaviour; then
    /// the new names with none.
    fn stages(&self) -> Result<Vec<Contents>, Diagnostic> {
        let now = self.change.now;
        let is_product = |path: &&str| match module_is_test_code(self.change, path) {
            Some(is_test_code) => !is_test_code,
            // A new file of data may be only the test's own.
            None => {
                let name = path.rsplit('/').next().unwrap_or(path);
                self.before.contains_key(*path)
                    && !is_in_test_folder(path)
                    && !MANIFESTS.iter().any(|it| name.starts_with(it))
            }
        };
        let old =
            self.repository.stored(self.before, differences(self.before, self.now).into_iter().filter(is_product))?;
        let holds_tests =
            |path: &str| now.file_at(path).is_some_and(|file| now.nodes_in(file).any(|one| now[one].is_test_code));
        let stage = |changed: Changed, is_rewound: &dyn Fn(&str) -> bool| -> Contents {
            let content = |(path, old): (&String, &Option<Vec<u8>>)| {
                let text = old.as_ref().and_then(|bytes| decode(path, bytes).ok());
                let rewound = || self.change.rewound(path, text.as_ref().map_or("", |text| text.text()), changed);
                let is_rewound = is_rewound(path) && Mode::of(self.before, path) != Some(Mode::Link);
                (path.clone(), is_rewound.then(rewound).flatten().map(String::into_bytes).or(old.clone()))
            };
            old.iter().map(content).collect()
        };
        let mut stages = vec![stage(Changed::Reverted, &holds_tests)];
        stages.extend([Changed::Reverted, Changed::Failing].map(|changed| stage(changed, &|_| true)));
        stages.dedup();
        Ok(stages)
    }
}
