//! Each adapter against its real tool, and adapters that users write.

use std::process::Command;

use serde_json::Value;

use crate::parcel::*;
use crate::sandbox::*;

fn project(files: &[(&str, &str)], policy: &str, tests: &[&str]) -> Parcel {
    let project =
        Parcel::of(&[files, &[(".gitignore", "node_modules\ntarget\nreports\n"), ("intentc.toml", "")]].concat());
    project.shell(&format!("ln -s {SERVERS}/node_modules node_modules"));
    project.set_policy(policy);
    project.require("rule", "- **", tests);
    project
}

fn outcomes(reply: &Value) -> String {
    let checks = reply["contracts"][0]["checks"].as_array().unwrap().iter().filter(|check| check["kind"] == "scenario");
    each(&checks.cloned().collect(), "outcome")
}

/// The provider's outcome, and where its first finding is.
fn verdict(reply: &Value, name: &str) -> String {
    let check = reply["providers"].as_array().unwrap().iter().find(|check| check["name"] == name).unwrap();
    let place = check["findings"][0]["file"].as_str().map(|file| format!(" {file}:{}", check["findings"][0]["line"]));
    format!("{}{}", string(&check["outcome"]), place.unwrap_or_default())
}

/// If the tool is not there, it must be said to be unavailable.
fn is_installed(project: &Parcel, name: &str, version: &[&str]) -> bool {
    let found = Command::new(version[0])
        .args(&version[1..])
        .env("RUSTUP_AUTO_INSTALL", "0")
        .output()
        .is_ok_and(|output| output.status.success());
    if !found {
        eprintln!("{name} is not installed, so it is only tested to say so");
        let reply: Value =
            serde_json::from_slice(&project.command(&["verify", "--format=json"]).output().unwrap().stdout).unwrap();
        assert_eq!((verdict(&reply, name).as_str(), &reply["passed"]), ("unavailable", &Value::Bool(false)));
    }
    found
}

#[test]
fn pytest_and_ruff() {
    let tests = "import os, pytest
class TestA:
    def test_same(self): assert 1
class TestB:
    def test_same(self): assert 0
@pytest.mark.parametrize('n', [1, 2])
def test_all(n): assert n
@pytest.mark.parametrize('n', [1, 0])
def test_some(n): assert n
@pytest.mark.parametrize('n', [])
def test_none(n): assert n
";
    let selectors = [
        "TestA::test_same",
        "t/test_a.py::TestB::test_same",
        "test_same",
        "test_all",
        "test_some",
        "test_none",
        "test_al",
    ];
    let project = project(
        &[("t/test_a.py", tests), ("ruff.toml", "lint.select = ['F']")],
        "required = ['pytest', 'ruff']",
        &selectors,
    );
    let reply = project.json(1, &["verify"]);
    assert_eq!(
        (outcomes(&reply).as_str(), verdict(&reply, "ruff").as_str()),
        ("pass fail error pass fail skip error", "fail t/test_a.py:1")
    );
}

#[test]
fn compiled_python_is_not_trusted() {
    let files =
        [("code_of.py", "LIMIT = 30\n"), ("test_a.py", "import code_of\ndef test_a(): assert code_of.LIMIT == 30\n")];
    let project = project(&files, "required = ['pytest']", &["test_a"]);
    project.shell("python3 -m compileall -q --invalidation-mode unchecked-hash code_of.py");
    project.edit("code_of.py", "30", "99");
    project.fails("`test_a` failed");
}

#[test]
fn vitest_jest_tsc_and_eslint() {
    let tests = "describe('cart', () => {
  describe('total', () => { it('adds up', () => { expect(1).toBe(1); }); });
  it('rounds', () => { expect(1).toBe(2); });
  it.skip('waits', () => {});
  it.each([1, 2])('takes %i', (n) => { expect(n).toBe(n); });
  it.each([1, 2])('halves %i', (n) => { expect(n).toBe(1); });
});\n";
    let selectors = ["cart > total > adds up", "a.test.js > cart > rounds", "waits", "takes %i", "halves %i", "adds"];
    for (runner, lead) in [("jest", ""), ("vitest", "import { describe, expect, it } from 'vitest';\n")] {
        let files = [("package.json", "{}"), ("a.test.js", &format!("{lead}{tests}"))];
        let reply = project(&files, &format!("required = ['{runner}']"), &selectors).json(1, &["verify"]);
        assert_eq!(outcomes(&reply), "pass fail skip pass fail error", "{runner}");
    }
    let files = [
        ("package.json", "{}"),
        ("a.test.js", "it('runs', () => { expect(1).toBe(1); });\n"),
        ("src/a.ts", "\nexport const n: number = 'one';\n"),
        ("src/b.js", "\n\ndebugger;\n"),
        ("tsconfig.json", r#"{"compilerOptions": {"types": []}, "include": ["src"]}"#),
        ("eslint.config.js", "module.exports = [{ rules: { 'no-debugger': 'error' } }];"),
    ];
    let project = project(&files, "required = ['jest', 'tsc', 'eslint']", &["runs"]);
    let reply = project.json(1, &["verify"]);
    assert_eq!([verdict(&reply, "tsc"), verdict(&reply, "eslint")], ["fail src/a.ts:2", "fail src/b.js:3"]);
    project.edit("src/a.ts", "'one'", "1");
    project.write("src/b.js", "");
    project.passes();
}

#[test]
fn go_test() {
    let tests = "package shop
import \"testing\"
func TestGood(t *testing.T) { t.Run(\"no weight\", func(t *testing.T) {}) }
func TestMixed(t *testing.T) { t.Run(\"one\", func(t *testing.T) {}); t.Run(\"two\", func(t *testing.T) { t.Error(\"no\") }) }
func TestLater(t *testing.T) { t.Skip() }\n";
    let selectors = ["TestGood", "TestGood > no weight", "TestMixed", "TestMixed/one", "TestLater", "TestGoo"];
    let project = project(
        &[("go.mod", "module example.com/shop\n"), ("shop_test.go", tests)],
        "required = ['go-test']",
        &selectors,
    );
    if is_installed(&project, "go-test", &["go", "version"]) {
        assert_eq!(outcomes(&project.json(1, &["verify"])), "pass pass fail pass skip error");
    }
}

#[test]
fn nextest() {
    let parcel = Parcel::new();
    parcel.set_policy("required = ['cargo-nextest']");
    if is_installed(&parcel, "cargo-nextest", &["cargo", "nextest", "--version"]) {
        parcel.passes();
        parcel.break_code();
        assert_eq!(outcomes(&parcel.fails("assertion failed")), "fail");
        parcel.edit(CODE, "#[test]", "#[test] #[ignore]");
        assert_ne!(outcomes(&parcel.json(1, &["verify"])), "pass");
    }
}

#[test]
fn cargo_deny() {
    let parcel = Parcel::new();
    parcel.edit(CONTRACT, "src/**", "**");
    parcel.json(0, &["contract", "accept", CONTRACT]);
    parcel.write("deny.toml", "");
    parcel.set_policy("required = ['cargo-deny']\nproviders.cargo-deny.args = ['bans']");
    if is_installed(&parcel, "cargo-deny", &["cargo", "deny", "--version"]) {
        parcel.passes();
        parcel.write("deny.toml", "[bans]\ndeny = ['parcel']\n");
        assert!(verdict(&parcel.fails("banned"), "cargo-deny").starts_with("fail"));
    }
}

#[test]
fn miri_and_semver_checks_say_when_they_are_missing() {
    let parcel = Parcel::new();
    parcel.set_policy("required = ['miri']");
    if is_installed(&parcel, "miri", &["cargo", "+nightly", "miri", "--version"]) {
        parcel.passes();
    }
    parcel
        .set_policy("required = ['cargo-semver-checks']\nproviders.cargo-semver-checks.args = ['--baseline-rev=HEAD']");
    if is_installed(&parcel, "cargo-semver-checks", &["cargo", "semver-checks", "--version"]) {
        parcel.passes();
    }
}

#[test]
fn a_formatter_changes_files_only_when_asked_and_inside_the_boundaries() {
    let parcel = Parcel::bare();
    parcel.write("examples/rough.rs", "fn main(){}");
    parcel.json(0, &["init"]);
    parcel.commit();
    parcel.set_policy("required = ['cargo-check', 'rustfmt']");
    parcel.require("rule", "- src/**", &["rejects_heavy_parcel"]);
    let rough = parcel.read(CODE);
    assert_eq!(verdict(&parcel.fails("verify --fix"), "cargo-check"), "pass");
    assert_eq!(parcel.read(CODE), rough);
    let reply = parcel.json(1, &["verify", "--fix"]);
    assert_eq!(
        (reply["fixed"].to_string().as_str(), codes(&reply).as_str()),
        (r#"["src/lib.rs"]"#, "not-fixed provider-fail")
    );
    assert_eq!(
        (verdict(&reply, "rustfmt").as_str(), parcel.read("examples/rough.rs").as_str()),
        ("fail examples/rough.rs:1", "fn main(){}")
    );
    parcel.append(CODE, "fn wrong() -> u8 { \"\" }");
    assert!(verdict(&parcel.json(1, &["verify"]), "cargo-check").starts_with("fail src/lib.rs:"));
}

#[test]
fn a_users_own_adapter_gives_evidence_only_by_what_this_run_did() {
    let report = "<testsuite><testcase classname='a' name='works'/></testsuite>";
    let runner = "[verify.providers.own]\nrole = 'verification'\nreport = 'junit'\nreport_at = 'reports'\ntimeout = 2\noutput_limit = 100000\ncommand = ['sh', 'run.sh', '$(touch injected)']";
    let project = project(&[("run.sh", "")], &format!("required = ['own']\n{runner}"), &["works"]);
    let write = format!("mkdir -p reports; echo \"{report}\" > reports/all.xml\n");
    project.write("run.sh", &write);
    project.passes();
    for (script, cause) in [
        ("true".to_owned(), "one from an earlier run is no evidence"),
        (format!("{write}exit 1"), "though its report has no failure"),
        (format!("{write}sleep 60"), "timed out after 2 s"),
        (format!("{write}yes"), "printing too much"),
        ("echo '<testsuite' > reports/all.xml".to_owned(), "its report cannot be read"),
    ] {
        project.write("run.sh", script);
        project.fails(cause);
    }
    assert!(!project.path("injected").exists());
    project.edit("intentc.toml", "['sh', 'run.sh', '$(touch injected)']", "'sh run.sh'");
    project.fails("no shell reads it");
}

#[test]
fn verify_writes_sarif_and_junit() {
    let parcel = Parcel::new();
    parcel.edit(CODE, "grams <= 2000", "panic!(\"<b>&[x](y) {grams}\")");
    let written = ["verify", "--sarif", "out.sarif", "--junit", "out.xml"];
    parcel.json(1, &written);
    assert_eq!(codes(&parcel.json(1, &written)), "scenario-fail report-in-tree report-in-tree");
    let sarif: Value = serde_json::from_str(&parcel.read("out.sarif")).unwrap();
    let result = &sarif["runs"][0]["results"][0];
    assert_eq!(result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"], CODE);
    assert!(string(&result["message"]["text"]).contains("<b>&\\[x\\](y) 2001"));
    parcel.shell("python3 -c \"import xml.etree.ElementTree as t; assert '<b>&[x]' in t.parse('out.xml').find('.//failure').text\"");
    parcel.json(1, &[&written[..], &["--base", "nowhere"]].concat());
    assert!(parcel.read("out.xml").contains("bad-base"));
}

#[test]
fn a_report_replaces_only_a_report() {
    let parcel = Parcel::new();
    let contract = parcel.read(CONTRACT);
    for flag in ["--sarif", "--junit"] {
        assert_names(&parcel.json(1, &["verify", flag, CONTRACT]), "would be overwritten");
    }
    assert_eq!(parcel.read(CONTRACT), contract);
    assert!(parcel.text(0, &["verify", "--junit", "/dev/stdout"]).contains("<testsuites"));
}

#[test]
fn a_key_that_would_have_no_effect_is_refused() {
    let parcel = Parcel::new();
    for (provider, key) in [
        ("cargo-test", "args = ['--release']"),
        ("cargo-test", "env = { A = '1' }"),
        ("cargo-clippy", "env = { RUSTFLAGS = '-Dwarnings' }"),
        ("pytest", "expects = 'passed'"),
        ("ruff", "finding = 'E'"),
        ("ruff", "extensions = ['py']"),
        ("tsc", "markers = ['a']"),
    ] {
        parcel.write(
            "intentc.toml",
            format!("[verify]\nrequired = ['{provider}']\n[verify.providers.{provider}]\n{key}"),
        );
        assert_names(&parcel.json(1, &["contract", "accept", "intentc.toml"]), "would have no effect");
    }
}

#[test]
fn tests_and_tools_get_no_signing_key_and_no_hooks_repository() {
    let parcel = Parcel::new();
    let unset =
        "assert!(std::env::var_os(\"INTENTC_SIGNING_KEY\").or(std::env::var_os(\"GIT_INDEX_FILE\")).is_none());";
    parcel.edit(CODE, "assert!(!", &format!("{unset} assert!(!"));
    parcel.try_to_accept();
    parcel.set_policy("required = ['cargo-test', 'own']\n[verify.providers.own]\ncommand = ['sh', '-c', 'test -z $INTENTC_SIGNING_KEY$GIT_INDEX_FILE']");
    json(
        0,
        parcel
            .command(&["verify", "--format", "json"])
            .env("INTENTC_SIGNING_KEY", "key")
            .env("GIT_INDEX_FILE", "index"),
    );
}
