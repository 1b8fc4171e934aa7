//! The cases that a runner reported, and the one test among them that a selector names.

use std::collections::BTreeMap;

use intentc_base::{nearest, quoted_list};
use intentc_code::Package;
use intentc_spec::contract::Selector;

use super::output::how_many;
use super::reports::Case;
use super::{Evidence, Finding, Outcome};

#[derive(Default)]
pub(super) struct Cases(pub Vec<Case>);

impl Case {
    /// A file or a package that could not be loaded stands as a case with no name.
    fn is_test(&self) -> bool {
        !self.names.is_empty()
    }

    fn place(&self) -> &str {
        self.file.as_ref().or(self.package.as_ref()).map_or("", String::as_str)
    }

    fn describe(&self) -> String {
        let own = self.names[self.module.min(self.names.len())..].join(" > ");
        [self.place(), &own].into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" > ")
    }

    pub fn is_in(&self, packages: &[Package], name: &str) -> bool {
        let ends_with_name = |package: &String| format!("/{package}").ends_with(&format!("/{name}"));
        self.package.as_ref().is_some_and(ends_with_name)
            || self.file.as_ref().is_some_and(|file| Package::holds(packages, file, name))
    }

    /// A runner that names no files is held to the file's folder, where its package is a path.
    fn may_be_in_file_of(&self, selector: &Selector) -> bool {
        match (&self.file, selector.file().and_then(|file| file.strip_suffix(".go")?.rsplit_once('/'))) {
            (Some(file), _) => selector.may_be_in(file),
            (None, Some((folder, _))) => folder.rsplit('/').next().is_some_and(|last| self.is_in(&[], last)),
            (None, None) => true,
        }
    }
}

impl Cases {
    fn tests(&self) -> impl Iterator<Item = &Case> {
        self.0.iter().filter(|case| case.is_test())
    }

    fn failed(&self) -> impl Iterator<Item = &Case> {
        self.0.iter().filter(|case| matches!(case.outcome, Outcome::Fail | Outcome::Error))
    }

    /// That it ran. Each test counts for the scenarios that are bound to it.
    pub fn overview(&self) -> Evidence {
        let failed = self.failed().count();
        let rest = if failed == 0 { String::new() } else { format!(", with {}", how_many(failed, "failure")) };
        Evidence::new(Outcome::Pass, format!("ran {}{rest}", how_many(self.tests().count(), "test")))
    }

    pub fn failures(&self) -> impl Iterator<Item = Finding> {
        self.failed().map(|case| {
            let first = case.findings.first().cloned().unwrap_or_default();
            Finding { message: format!("`{}{}` failed: {}", case.describe(), case.case, first.message), ..first }
        })
    }

    pub fn by_name(&self) -> BTreeMap<String, Evidence> {
        let mut named = BTreeMap::<String, Vec<&Case>>::new();
        self.0.iter().for_each(|case| named.entry(case.describe() + &case.case).or_default().push(case));
        named.into_iter().map(|(name, cases)| (name.clone(), verdict(&name, &cases))).collect()
    }

    /// No reading is preferred to another: a new test must never quietly take over a scenario.
    pub fn judge(&self, selector: &Selector, is_in: &dyn Fn(&Case, &str) -> bool) -> Evidence {
        let in_scope = |case: &&Case| {
            case.may_be_in_file_of(selector) && selector.package.as_ref().is_none_or(|name| is_in(case, name))
        };
        let mut tests = BTreeMap::<_, Vec<&Case>>::new();
        let names_case = selector.case_matcher();
        for case in self.tests() {
            if let Some(unsaid) = names_case(&case.names, &case.case).filter(|_| in_scope(&case)) {
                tests.entry((case.place(), &case.names[..unsaid])).or_default().push(case);
            }
        }
        let (wanted, tests) = (&selector.test, Vec::from_iter(tests.into_values()));
        let unloaded: Vec<&Case> = self.0.iter().filter(|case| !case.is_test()).filter(in_scope).collect();
        match &tests[..] {
            [cases] => Evidence { test: Some(cases[0].describe()), ..verdict(wanted, cases) },
            [] if !unloaded.is_empty() => {
                let places = quoted_list(unloaded.iter().map(|case| case.place()));
                let findings = unloaded.iter().flat_map(|case| case.findings.clone()).collect();
                Evidence::new(Outcome::Error, format!("`{wanted}` did not run, and {places} could not be loaded"))
                    .with_findings(findings)
            }
            [] => {
                let last = selector.title().rsplit([':', '>']).next().unwrap_or_default().trim();
                let near = nearest(last, self.tests().filter_map(|case| case.names.last()).map(String::as_str));
                let near = self.tests().find(|case| case.names.last().map(String::as_str) == near);
                let help =
                    near.map_or("write the test".to_owned(), |case| format!("did you mean `{}`?", case.describe()));
                Evidence::new(Outcome::Error, format!("no test is named `{wanted}`")).with_help(help)
            }
            several => {
                let candidates = quoted_list(several.iter().map(|cases| cases[0].describe()));
                let summary = format!("`{wanted}` names {} tests: {candidates}", several.len());
                Evidence { test: Some(wanted.clone()), ..Evidence::new(Outcome::Error, summary) }
                    .with_help("lead it with its file or its suite, give its package, or rename one")
            }
        }
    }
}

/// Every case of a parameterised test must pass.
fn verdict(name: &str, cases: &[&Case]) -> Evidence {
    let with = |outcome| cases.iter().filter(move |case| case.outcome == outcome);
    let worst =
        [Outcome::Fail, Outcome::Error, Outcome::Skip].into_iter().find(|outcome| with(*outcome).next().is_some());
    let worst = worst.unwrap_or(Outcome::Pass);
    let what = match worst {
        Outcome::Pass => "passed",
        Outcome::Fail => "failed",
        Outcome::Skip => "did not run: it is skipped, or expected to fail",
        _ => "gave no result",
    };
    let which = match cases.len() {
        1 => String::new(),
        all if worst == Outcome::Pass => format!(" in all {all} cases"),
        _ => format!(
            " ({})",
            quoted_list(with(worst).map(|case| format!(
                "{}{}",
                case.names.last().map_or("", String::as_str),
                case.case
            )))
        ),
    };
    Evidence::new(worst, format!("`{name}` {what}{which}"))
        .with_findings(with(worst).flat_map(|case| case.findings.clone()).take(20).collect())
}
