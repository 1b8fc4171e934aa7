//! Every test, bound or not: none may fail, or none that did not fail at the base.

use std::collections::BTreeMap;

use intentc_base::quoted_list;

use crate::Policy;
use crate::providers::{Evidence, Finding, Outcome, Providers, Site, Stopped, how_many};
use crate::tree::{Checkout, Repository};

type Verdicts = BTreeMap<String, Evidence>;

fn has_failed(evidence: &Evidence) -> bool {
    matches!(evidence.outcome, Outcome::Fail | Outcome::Error)
}

fn finding((name, evidence): (&String, &Evidence)) -> Finding {
    let first = evidence.findings.first().cloned();
    let first = first.unwrap_or_else(|| Finding { message: evidence.summary.clone(), ..Finding::default() });
    Finding { message: format!("`{name}`: {}", first.message), ..first }
}

pub(crate) fn judge_all(providers: &Providers, runner: &str) -> Result<Evidence, Stopped> {
    let verdicts = providers.get(runner)?.every_test()?;
    let failed: Vec<_> = verdicts.iter().filter(|(_, evidence)| has_failed(evidence)).collect();
    let passed = verdicts.values().filter(|evidence| evidence.outcome == Outcome::Pass).count();
    Ok(match (failed.len(), passed, verdicts.len() - passed) {
        (0, 0, _) => Evidence::new(Outcome::Error, "no test ran"),
        (0, _, 0) => Evidence::new(Outcome::Pass, format!("{} passed", how_many(passed, "test"))),
        (0, _, skipped) => {
            Evidence::new(Outcome::Pass, format!("{} passed, {skipped} skipped", how_many(passed, "test")))
        }
        _ => Evidence::new(Outcome::Fail, format!("{} failed", quoted_list(failed.iter().map(|(name, _)| name))))
            .with_findings(failed.into_iter().map(finding).collect()),
    })
}

pub(crate) fn judge(
    providers: &Providers,
    runner: &str,
    at_base: impl FnOnce() -> Result<Verdicts, Stopped>,
) -> Result<Evidence, Stopped> {
    let now = providers.get(runner)?.every_test()?;
    let mut failed: Vec<_> = now.iter().filter(|(_, evidence)| has_failed(evidence)).collect();
    let (total, failures) = (how_many(now.len(), "test"), failed.len());
    if failures == 0 {
        return Ok(Evidence::new(Outcome::Pass, format!("{total}, and none fails")));
    }
    let earlier = at_base();
    failed.retain(|(name, _)| !earlier.as_ref().is_ok_and(|earlier| earlier.get(*name).is_some_and(has_failed)));
    if failed.is_empty() {
        return Ok(Evidence::new(
            Outcome::Pass,
            format!("{total}, with {} that the base has too", how_many(failures, "failure")),
        ));
    }
    let names = quoted_list(failed.iter().map(|(name, _)| name));
    let summary = match earlier {
        Ok(_) => format!("{names} failed, and did not at the base"),
        Err(stopped) => format!("{names} failed, and the base could not be tested: {}", stopped.summary),
    };
    Ok(Evidence::new(Outcome::Fail, summary).with_findings(failed.into_iter().map(finding).collect()))
}

/// A runner's verdicts in a checkout of `commit`.
pub(crate) fn verdicts_at(
    repository: &Repository,
    commit: &str,
    site: &Site,
    policy: &Policy,
    runner: &str,
) -> Result<Verdicts, Stopped> {
    let checkout = Checkout::of(repository, commit).map_err(|fault| Evidence::new(Outcome::Error, &fault.message))?;
    let site = Site::new(&checkout.root, &site.home, site.timeout);
    site.set_up(&policy.setup)?;
    Providers::at(&site, policy).get(runner)?.every_test()
}
