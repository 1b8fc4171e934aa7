//! Changes to what judges the code: the tools' configuration, ignore rules, and what bound tests lean on.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::LazyLock;

use intentc_base::{Diagnostic, Hash, quoted_list};
use intentc_code::link::Binder;
use intentc_code::{Bodies, Change};
use intentc_spec::contract::{Contract, Selector};
use intentc_spec::governance::Record;
use regex::bytes::Regex;
use serde_json::json;

use crate::old_tests::{is_in_test_folder, module_is_test_code};
use crate::providers::{Evidence, Finding, Outcome};
use crate::tree::{Files, Repository, differences};
use crate::watched::Watched;
use crate::{Policy, Scope};

const ALWAYS: [&str; 5] =
    ["**/.gitignore", "**/.gitattributes", "**/node_modules/**", "**/{.venv,venv}/**", "**/.npmrc"];
const CARGO_FILES: [&str; 2] = ["**/.cargo/config*", "**/rust-toolchain*"];
const CARGO_KEYS: [&str; 14] = [
    "lints",
    "workspace.lints",
    "workspace.members",
    "workspace.exclude",
    "profile",
    "patch",
    "replace",
    "features.default",
    "lib",
    "bin",
    "test",
    "package.autolib",
    "package.autobins",
    "package.autotests",
];
/// Words that stand before a script.
const LAUNCHERS: [&str; 11] = ["sh", "bash", "env", "exec", "run", "uv", "poetry", "npx", "pnpm", "tsx", "node"];
const NPM_KEYS: [&str; 4] = ["scripts", "overrides", "resolutions", "pnpm"];

/// Code that asks whether it is under test, or takes the place of a way to fail.
static AWARE_OF_TESTS: LazyLock<Regex> = LazyLock::new(|| {
    let signs = [
        r"cfg!\s*\(\s*(not\s*\(\s*)?test\b|cfg(_attr)?\s*\(\s*not\s*\(\s*test\b",
        r"(macro_rules!|\bas)\s+(assert(_eq|_ne)?|panic)\b",
        r#"PYTEST_CURRENT_TEST|["']pytest["']\s+(not\s+)?in\s+sys\.modules|(import|from)\s+_pytest\b"#,
        r"env\.VITEST|JEST_WORKER_ID|testing\.Testing\(\)|func\s+TestMain\(",
    ];
    Regex::new(&signs.join("|")).expect("the signs are patterns")
});

pub(crate) struct Harness(Watched);

impl Harness {
    pub fn of(policy: &Policy) -> Harness {
        let adapters = policy.adapters();
        let mut patterns: Vec<String> = ALWAYS.iter().chain(&CARGO_FILES).map(|&files| files.to_owned()).collect();
        patterns.extend(CARGO_KEYS.map(|key| format!("**/Cargo.toml#{key}")));
        patterns.extend(NPM_KEYS.map(|key| format!("**/package.json#{key}")));
        patterns.extend(policy.setup.iter().flat_map(|command| scripts("", command)));
        for adapter in adapters.values() {
            patterns.extend_from_slice(&adapter.harness);
            patterns.extend(scripts(&adapter.prefix(), adapter.gate_command()));
        }
        patterns.retain(|pattern| Watched::new(std::slice::from_ref(pattern)).is_ok());
        Harness(Watched::new(&patterns).expect("each pattern was tried"))
    }

    /// Each file of the harness that differs, with what it has become. `root` holds the files as they are `now`.
    pub fn changes(
        &self,
        repository: &Repository,
        root: &Path,
        before: &Files,
        now: &Files,
    ) -> Result<Vec<(Finding, Hash)>, Diagnostic> {
        let changed: Vec<&str> = differences(before, now).into_iter().filter(|path| self.0.covers(path)).collect();
        let earlier = repository.contents(before, changed.iter().copied().filter(|path| !self.0.covers_whole(path)))?;
        let change = |path: &str| {
            let finding =
                |what: String| Finding::in_file(path, format!("{path} {what}, and it sets how the code is judged"));
            let Some(earlier) = earlier.get(path) else {
                return Some((
                    finding(format!("was {}", how(path, before, now))),
                    Hash::of("harness", 1, &(path, now.get(path))),
                ));
            };
            let values =
                |content: Option<&Vec<u8>>| content.map(|bytes| self.0.values(path, bytes)).unwrap_or_default();
            let (was, is) = (values(earlier.as_ref()), values(std::fs::read(root.join(path)).ok().as_ref()));
            let keys: BTreeMap<_, _> = was
                .keys()
                .chain(is.keys())
                .filter(|key| was.get(*key) != is.get(*key))
                .map(|key| (key, is.get(key)))
                .collect();
            let what = if is.contains_key("") {
                "does not parse".to_owned()
            } else {
                format!("has another {}", quoted_list(keys.keys().filter(|key| !key.is_empty())))
            };
            (!keys.is_empty()).then(|| (finding(what), Hash::of("harness", 1, &(path, keys))))
        };
        Ok(changed.into_iter().filter_map(change).collect())
    }
}

pub(crate) fn how(path: &str, before: &Files, now: &Files) -> &'static str {
    match (before.contains_key(path), now.contains_key(path)) {
        (false, _) => "added",
        (_, true) => "changed",
        (_, false) => "removed",
    }
}

/// The words of a command that may be its script or its configuration, as paths.
fn scripts(folder: &str, command: &[String]) -> Vec<String> {
    let is_setting = |option: &str| option == "-c" || (option.starts_with("--") && option.contains("config"));
    let after_option = command.windows(2).filter(|pair| is_setting(&pair[0])).map(|pair| pair[1].as_str());
    let joined = command.iter().filter_map(|word| word.split_once('=')).filter(|(option, _)| is_setting(option));
    let leads_on = |word: &str| {
        word.starts_with('-') || word.contains('=') || word.starts_with("python") || LAUNCHERS.contains(&word)
    };
    let words = || command.iter().map(String::as_str);
    let script = words().find(|word| !leads_on(word));
    let words = words().take(2).chain(script).chain(after_option).chain(joined.map(|(_, file)| file));
    let is_file = |word: &&str| !word.contains([' ', '{', '*']) && Path::new(word).extension().is_some();
    let program = script.filter(|program| program.contains('/') && !program.contains(' '));
    let makefile = command.first().filter(|program| *program == "make").map(|_| "Makefile");
    words.filter(is_file).chain(program).chain(makefile).map(|file| format!("{folder}{file}")).collect()
}

impl Scope<'_> {
    pub(crate) fn judge_harness(
        &self,
        repository: &Repository,
        root: &Path,
        before: &Files,
        now: &Files,
        change: &Change,
    ) -> Result<Evidence, Diagnostic> {
        let mut changes = Harness::of(self.policy).changes(repository, root, before, now)?;
        let sources = differences(before, now).into_iter().filter(|path| change.now.file_at(path).is_some());
        let signs = repository
            .contents(before, sources)?
            .into_iter()
            .filter_map(|(path, earlier)| new_sign(root, &path, &earlier.unwrap_or_default()));
        let is_data = |path: &&str| {
            before.contains_key(*path) && is_in_test_folder(path) && module_is_test_code(change, path).is_none()
        };
        let data: Vec<&str> = differences(before, now).into_iter().filter(is_data).collect();
        let in_code = signs.chain(self.changes_to_bound_tests(change, root, &data));
        changes.extend(in_code.map(|finding| {
            let content =
                Hash::of("harness", 1, &json!([finding.message, finding.file.as_ref().and_then(|file| now.get(file))]));
            (finding, content)
        }));
        let (mut findings, contents): (Vec<Finding>, Vec<Hash>) = changes.into_iter().unzip();
        findings.dedup();
        if findings.is_empty() {
            return Ok(Evidence::new(Outcome::Pass, "nothing that judges the code has changed"));
        }
        let files = quoted_list(findings.iter().flat_map(|finding| &finding.file).collect::<indexmap::IndexSet<_>>());
        let evidence = Evidence::new(Outcome::Fail, format!("the change alters how the code is judged, in {files}"));
        Ok(Evidence { findings, content: Some(Hash::of("harness", 1, &contents)), ..evidence })
    }

    /// `data` are the files among the tests that have changed, and are not source code.
    fn changes_to_bound_tests(&self, change: &Change, root: &Path, data: &[&str]) -> Vec<Finding> {
        let (graph, earlier, binder) = (change.now, Binder::new(&change.before), Binder::new(change.now));
        let mut bodies = Bodies::new(graph);
        let mut of_test = |contract: &Contract, selector: &Selector| -> Vec<Finding> {
            let (was, is) = (earlier.tests(selector), binder.tests(selector));
            let is_judged = self.contracts.iter().any(|judged| judged.id == contract.id);
            let name = format!("`{}`, a test of {},", selector.test, contract.id);
            let (old, new) = match (was.first(), is.first()) {
                (Some(old), Some(new)) => (*old, *new),
                (Some(old), None) if !is_judged => {
                    return vec![Finding::in_file(&change.before.file_of(*old).path, format!("{name} was removed"))];
                }
                _ => return Vec::new(),
            };
            let around = change.around_test(old, new).into_iter().map(|symbol| {
                let graph = change.graph_of(symbol);
                let message = format!("{name} leans on `{}`, which is not as it was", graph[symbol.node].id);
                Finding::at(graph, symbol.node, message)
            });
            let read = data.iter().filter(|path| may_read(root, &graph.file_of(new).path, &graph[new].name, path));
            let around = around
                .chain(read.map(|path| Finding::in_file(path, format!("{name} may read {path}, which has changed"))));
            // The pin of a contract that is judged has a check of its own.
            let pin = self.record(contract).and_then(Record::pins).and_then(|pins| pins.get(&selector.to_string()));
            let is_rewritten = (was.len() != is.len() || change.rewrites_test(old, new))
                && pin.is_none_or(|pin| !is_judged && bodies.hash(&is) != Some(*pin));
            around.chain(is_rewritten.then(|| Finding::at(graph, new, format!("{name} was rewritten")))).collect()
        };
        let bound = self.in_force().flat_map(|contract| contract.selectors().map(move |selector| (contract, selector)));
        bound.flat_map(|(contract, selector)| of_test(contract, selector)).collect()
    }
}

/// Whether a test's file names the `data`, or that is named after the test or its file, as a snapshot is.
fn may_read(root: &Path, test_file: &str, test: &str, data: &str) -> bool {
    let stem =
        |path: &str| path.rsplit('/').next().and_then(|name| name.split('.').next()).unwrap_or_default().to_owned();
    let names_it = || std::fs::read_to_string(root.join(test_file)).is_ok_and(|text| text.contains(&stem(data)));
    data.contains(test) || stem(data) == stem(test_file) || names_it()
}

fn new_sign(root: &Path, path: &str, earlier: &[u8]) -> Option<Finding> {
    let text = std::fs::read(root.join(path)).ok()?;
    let sign = AWARE_OF_TESTS.find_iter(&text).nth(AWARE_OF_TESTS.find_iter(earlier).count())?;
    let message = format!("`{}` lets code change how it is tested", String::from_utf8_lossy(sign.as_bytes()));
    let line = text[..sign.start()].iter().filter(|byte| **byte == b'\n').count() + 1;
    Some(Finding { line: Some(line), ..Finding::in_file(path, message) })
}

#[test]
fn a_script_is_found_behind_its_launcher() {
    for (command, script) in [
        ("sh -e lint.sh src/a.py", "lint.sh"),
        ("uv run python3 check.py", "check.py"),
        ("env CI=1 bash tools/lint", "tools/lint"),
        ("tools/lint --all", "tools/lint"),
    ] {
        let found = scripts("", &Vec::from_iter(command.split(' ').map(str::to_owned)));
        assert!(!found.is_empty() && found.iter().all(|one| one == script), "{command}: {found:?}");
    }
    assert!(scripts("", &["ruff", "check", "src/a.py"].map(str::to_owned)).is_empty());
}
