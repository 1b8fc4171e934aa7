//! The tests that were there before an agent's work. Bound or not, they guard something, so only a person lets one go.

use std::collections::HashMap;

use intentc_base::{Diagnostic, Hash, quoted_list};
use intentc_code::link::Binder;
use intentc_code::{Change, Graph, Kind, Node};
use intentc_spec::contract::Contract;

use crate::providers::{Asked, Finding, Outcome, Providers};
use crate::tree::differences;
use crate::{Check, CheckKind, Trial, Verdict, is_guarded, regressions, run_test};

const TEST_FOLDERS: [&str; 8] =
    ["test", "tests", "__tests__", "testdata", "fixtures", "snapshots", "__snapshots__", "golden"];

pub(crate) fn is_in_test_folder(path: &str) -> bool {
    path.rsplit('/').skip(1).any(|folder| TEST_FOLDERS.contains(&folder))
}

/// `None` if the file is not source code.
pub(crate) fn module_is_test_code(change: &Change, path: &str) -> Option<bool> {
    [change.now, &change.before]
        .into_iter()
        .find_map(|graph| Some(graph[graph.files[graph.file_at(path)?].module].is_test_code))
}

impl Trial<'_> {
    /// `start` is the commit that the work began from. The first of the `tasks` takes the answer.
    pub fn judge_old_tests(&self, tasks: &[&Contract], start: &str) -> Result<Option<Check>, Diagnostic> {
        let mut touched = differences(self.before, self.now);
        let (findings, summary) = match self.rewritten(&touched) {
            findings if findings.is_empty() => {
                touched.retain(|path| {
                    module_is_test_code(self.change, path).unwrap_or_else(|| is_in_test_folder(path))
                        && !is_guarded(path)
                });
                let summary =
                    format!("tests that were there fail on this code without the change to {}", quoted_list(&touched));
                (self.failing_as_they_were(tasks, &touched, start)?, summary)
            }
            findings => {
                touched.retain(|path| findings.iter().any(|finding| finding.file.as_deref() == Some(path)));
                (findings, format!("tests that were there are gone or changed, in {}", quoted_list(&touched)))
            }
        };
        // An answer is about these tests on this code.
        let content = Hash::of("other tests", 1, &crate::tree_hash(self.now));
        let doubt = Check { findings, ..Check::new(CheckKind::OtherTests, "other tests", Verdict::Waiting, summary) };
        Ok((!doubt.findings.is_empty())
            .then(|| self.scope.ask(doubt, tasks.first().copied(), "other tests".to_owned(), content)))
    }

    /// Bound tests have checks of their own for this.
    fn rewritten(&self, changed: &[&str]) -> Vec<Finding> {
        let (now, before) = (self.change.now, &self.change.before);
        let tests_in = |graph: &Graph| -> Vec<Node> {
            let nodes = changed.iter().filter_map(|path| graph.file_at(path)).flat_map(|file| graph.nodes_in(file));
            nodes.filter(|node| graph[*node].kind == Kind::Test).collect()
        };
        let earlier = Binder::new(before);
        let bound: Vec<Node> =
            self.scope.in_force().flat_map(Contract::selectors).flat_map(|one| earlier.tests(one)).collect();
        let mut present = HashMap::<&str, Vec<Node>>::new();
        tests_in(now).into_iter().for_each(|test| present.entry(&now[test].name).or_default().push(test));
        let finding = |old: Node| {
            let namesakes = present.get(&*before[old].name).map_or(&[][..], Vec::as_slice);
            let what = match namesakes.iter().find(|new| !self.change.rewrites_test(old, **new)) {
                // Tests beside the code cannot be run as they were, so what they lean on is compared.
                Some(kept) if module_is_test_code(self.change, &now.file_of(*kept).path) == Some(true) => return None,
                Some(kept) => {
                    self.change.around_test(old, *kept).first().map(|_| "leans on something that is not as it was")?
                }
                None if namesakes.iter().any(|new| now[*new].id == before[old].id) => "was rewritten",
                None => "was removed",
            };
            Some(Finding::at(before, old, format!("the test `{}` {what}", before[old].path())))
        };
        tests_in(before).into_iter().filter(|test| !bound.contains(test)).filter_map(finding).collect()
    }

    /// Runs the new code with the tests' files as they were. That undoes a skip, a patch or a changed expectation, however
    /// it is spelt.
    fn failing_as_they_were(
        &self,
        tasks: &[&Contract],
        touched: &[&str],
        start: &str,
    ) -> Result<Vec<Finding>, Diagnostic> {
        let before = &self.change.before;
        let had_tests =
            (0..before.files.len()).flat_map(|file| before.nodes_in(file)).any(|node| before[node].kind == Kind::Test);
        // A new file of Rust cannot reach into other tests, and the code may declare it as a module.
        let undone = touched.iter().copied().filter(|path| self.before.contains_key(*path) || !path.ends_with(".rs"));
        let old = self.repository.stored(self.before, undone)?;
        if old.is_empty() || !had_tests {
            return Ok(Vec::new());
        }
        let present = self.lift(old.keys());
        self.lay(&old, self.before)?;
        let (providers, earlier) = (Providers::at(self.site, self.scope.policy), Binder::new(before));
        providers
            .0
            .iter()
            .for_each(|provider| provider.plan(&Asked { tests: &[], all: true, packages: &before.packages }));
        let mut results = Vec::new();
        for runner in self.scope.runners() {
            let at_base = || regressions::verdicts_at(self.repository, start, self.site, self.scope.policy, &runner);
            // A runner that gave no result at the start either has no old tests.
            let result = regressions::judge(&providers, &runner, at_base);
            results.extend(result.map_or_else(|stopped| at_base().is_ok().then_some(*stopped), Some));
        }
        let own = tasks.iter().flat_map(|task| task.selectors()).filter(|selector| !earlier.tests(selector).is_empty());
        results.extend(own.map(|selector| run_test(&providers, &earlier, &self.scope.runners_for(selector), selector)));
        self.lay(&present, self.now)?;
        let failures = results.into_iter().filter(|evidence| evidence.outcome != Outcome::Pass);
        let finding = |evidence: crate::providers::Evidence| Finding {
            message: evidence.summary,
            ..evidence.findings.into_iter().next().unwrap_or_default()
        };
        Ok(failures.map(finding).collect())
    }
}
