//! Which runners may have a selector's test, and the verdict of the one that has.

use std::collections::BTreeMap;

use intentc_base::quoted_list;
use intentc_code::link::Binder;
use intentc_spec::contract::Selector;

use crate::providers::{Adapter, Evidence, Outcome, Providers, Role, Task};

/// By the file's kind, then by the package, then by the file's folder.
pub(crate) fn runners_for(adapters: &BTreeMap<String, Adapter>, selector: &Selector) -> Vec<String> {
    let extension = selector.file().and_then(|file| file.rsplit('.').next());
    let reads = |adapter: &Adapter| {
        extension.is_none_or(|end| adapter.extensions.is_empty() || adapter.extensions.iter().any(|own| own == end))
    };
    let mut runners: Vec<_> = adapters.iter().filter(|(_, one)| one.role == Role::Verification && reads(one)).collect();
    let nearness = |adapter: &Adapter| {
        let folder = adapter.prefix();
        let is_named = |name: &String| {
            adapter.package.as_ref() == Some(name) || format!("/{folder}").ends_with(&format!("/{name}/"))
        };
        let depth = selector.file().filter(|file| file.starts_with(&folder)).map_or(0, |_| folder.len());
        (selector.package.as_ref().is_some_and(is_named), depth)
    };
    let nearest = runners.iter().map(|(_, adapter)| nearness(adapter)).max();
    runners.retain(|(_, adapter)| Some(nearness(adapter)) == nearest);
    runners.into_iter().map(|(name, _)| name.clone()).collect()
}

/// Exactly one of the `runners` must have the test.
pub fn run_test(providers: &Providers, binder: &Binder, runners: &[String], selector: &Selector) -> Evidence {
    let graph = binder.graph;
    // Rust's runners know a test's path, and not its file.
    let selector = match (selector.file().filter(|file| file.ends_with(".rs")), &binder.tests(selector)[..]) {
        (None, _) => selector.clone(),
        (Some(_), [test]) => Selector {
            test: graph[*test].path().to_owned(),
            package: graph.package_of(*test).map(|package| package.name.clone()),
        },
        (Some(file), tests) => {
            let summary =
                format!("{} tests in {file} are named `{}`, and there must be one", tests.len(), selector.title());
            return Evidence::new(Outcome::Error, summary);
        }
    };
    let answers = runners.iter().map(|runner| (runner, providers.run(runner, &Task::Test(&selector))));
    let (mut found, mut missed): (Vec<_>, Vec<_>) = answers.partition(|(_, evidence)| evidence.test.is_some());
    if found.len() > 1 {
        let owners = quoted_list(found.iter().map(|(runner, _)| runner));
        return Evidence::new(Outcome::Error, format!("{owners} each have a test `{}`", selector.test))
            .with_help("lead it with its file, or give its package");
    }
    missed.sort_by_key(|(_, evidence)| evidence.findings.len());
    found.pop().or(missed.pop()).map(|(_, evidence)| evidence).unwrap_or_else(|| {
        Evidence::new(Outcome::Unavailable, format!("no runner is set up for `{}`", selector.test))
            .with_help("name one in `required` under [verify]; `intentc init` proposes them")
    })
}
