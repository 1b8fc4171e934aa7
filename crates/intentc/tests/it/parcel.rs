//! A small Rust project with one requirement and one contract, in a real git repository.

use std::ops::Deref;
use std::process::Command;

use serde_json::Value;

use crate::sandbox::*;

pub const CODE: &str = "src/lib.rs";
pub const REQUIREMENT: &str = "knowledge/requirements/req-weight.md";
pub const CONTRACT: &str = "specs/task-weight.spec.md";

/// A scenario for the test that [`Parcel::add_failing_test`] adds.
pub const EMPTY: &str = "Scenario: Empty parcel is refused
Test: refuses_empty_parcel
Given a parcel of 0 grams
When the locker checks it
Then the check returns false
";

pub const SCENARIO: &str = "Scenario: Heavy parcel is rejected
  Given a parcel of 2001 grams
  When the locker checks it
  Then the check returns false
";

pub struct Parcel(Sandbox);

impl Deref for Parcel {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.0
    }
}

impl Parcel {
    /// A repository with these files committed.
    pub fn of(files: &[(&str, &str)]) -> Parcel {
        let parcel = Parcel(Sandbox::empty());
        files.iter().for_each(|(file, text)| parcel.write(file, text));
        parcel.git(&["init", "-q", "-b", "main"]);
        parcel.commit();
        parcel
    }

    /// Adds and accepts `REQ-NAME`, and a contract that has a scenario for each of the `tests`.
    pub fn require(&self, name: &str, boundaries: &str, tests: &[&str]) {
        let id = format!("REQ-{}", name.to_uppercase());
        let scenarios = |is_bound: bool| -> String {
            let scenario = |(number, test): (usize, &&str)| {
                let binding = if is_bound { format!("  Test: {test}\n") } else { String::new() };
                format!(
                    "Scenario: Case {number} of {name}\n{binding}  Given a parcel\n  When it is checked\n  Then the result is right\n"
                )
            };
            tests.iter().enumerate().map(scenario).collect()
        };
        let head = format!(
            "---\nkind: requirement\nid: {id}\ntitle: \"The {name} rule\"\nstatus: proposed\n---\n## Problem\nIt is missing.\n"
        );
        let text = format!(
            "{head}## Requirements\n[{id}-A] The system MUST keep the {name} rule.\n## Scenarios\n{}",
            scenarios(false)
        );
        self.write(&format!("knowledge/requirements/req-{name}.md"), text);
        let head = format!("spec: task\nname: \"{name}\"\nsatisfies: [{id}]\n---\n## Intent\nKeep the {name} rule.\n");
        let text = format!(
            "{head}## Boundaries\n### Allowed Changes\n{boundaries}\n## Completion Criteria\n{}",
            scenarios(true)
        );
        self.write(&format!("specs/task-{name}.spec.md"), text);
        self.json(0, &["req", "transition", &id, "--to", "accepted"]);
        self.json(0, &["contract", "accept", &format!("specs/task-{name}.spec.md")]);
    }

    /// Replaces `[verify]`, and accepts it.
    pub fn set_policy(&self, keys: &str) {
        self.write("intentc.toml", format!("version = 1\n[verify]\n{keys}\n"));
        self.json(0, &["contract", "accept", "intentc.toml"]);
    }

    /// Answers each question of the `reply`.
    pub fn answer(&self, reply: &Value, verdict: &str) {
        let questions = reply["questions"].as_array().unwrap();
        assert!(!questions.is_empty());
        questions.iter().for_each(|question| drop(self.json(0, &["answer", string(&question["id"]), verdict])));
    }

    /// The code alone, committed.
    pub fn bare() -> Parcel {
        let parcel = Parcel(Sandbox::empty());
        parcel.write("Cargo.toml", "[package]\nname = \"parcel\"\nversion = \"0.1.0\"\nedition = \"2021\"\n");
        parcel.write(".gitignore", "target/\n.agent-spec/\n");
        parcel.write(CODE, "pub fn accepts(grams: u32) -> bool { grams <= 2000 }\n#[test]\nfn rejects_heavy_parcel() { assert!(!accepts(2001)); }\n");
        parcel.git(&["init", "-q", "-b", "main"]);
        parcel.commit();
        parcel
    }

    /// With the requirement and the contract, adopted and committed.
    pub fn new() -> Parcel {
        let parcel = Parcel::bare();
        let head = "---\nkind: requirement\nid: REQ-WEIGHT\ntitle: \"Weight limit\"\nstatus: accepted\n---\n## Problem\nLockers jam under heavy parcels.\n";
        let clauses = "## Requirements\n[REQ-WEIGHT-MAX] The locker MUST reject a parcel above 2000 grams.\n";
        parcel.write(REQUIREMENT, format!("{head}{clauses}## Scenarios\n{SCENARIO}## Source Trace\n- ticket 12\n"));
        let head = "spec: task\nname: \"Weight limit\"\nsatisfies: [REQ-WEIGHT]\n---\n## Intent\nTurn away parcels above 2000 grams.\n";
        let bound = SCENARIO.replacen('\n', "\n  Test: rejects_heavy_parcel\n", 1);
        parcel.write(
            CONTRACT,
            format!("{head}## Boundaries\n### Allowed Changes\n- src/**\n## Completion Criteria\n{bound}"),
        );
        parcel.commit();
        parcel.json(0, &["init", "--adopt"]);
        parcel.commit();
        parcel
    }

    pub fn git(&self, args: &[&str]) -> String {
        let mut git = Command::new("git");
        git.args(["-c", "user.name=tester", "-c", "user.email=tester@example.com"])
            .args(args)
            .current_dir(self.path(""));
        let output = git.env("GIT_CONFIG_GLOBAL", "/dev/null").output().unwrap();
        assert!(output.status.success(), "git {args:?}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap().trim().to_owned()
    }

    pub fn commit(&self) {
        self.git(&["add", "-A"]);
        self.git(&["commit", "-qm", "work", "--allow-empty"]);
    }

    pub fn append(&self, file: &str, text: &str) {
        self.write(file, self.read(file) + text);
    }

    pub fn remove(&self, file: &str) {
        std::fs::remove_file(self.path(file)).unwrap();
    }

    pub fn rename(&self, from: &str, to: &str) {
        self.write(to, self.read(from));
        self.remove(from);
    }

    pub fn break_code(&self) {
        self.edit(CODE, "<= 2000", "<= 9000");
    }

    pub fn add_failing_test(&self) {
        self.append(CODE, "#[test] fn refuses_empty_parcel() { assert!(!accepts(0)); }\n");
    }

    pub fn add_passing_test(&self) {
        self.append(CODE, "#[test] fn takes_light_parcel() { assert!(accepts(1)); }\n");
    }

    /// A second requirement and contract, `REQ-LABEL`, accepted as far as they can be.
    pub fn add_label(&self, more: &str) {
        let copy = |file| self.read(file).replace("REQ-WEIGHT", "REQ-LABEL");
        self.write("knowledge/requirements/req-label.md", copy(REQUIREMENT) + more);
        self.write("specs/task-label.spec.md", copy(CONTRACT));
        self.attempt(&["init", "--adopt"]);
    }

    pub fn attempt(&self, args: &[&str]) {
        self.command(args).output().unwrap();
    }

    /// Accepts the edits if it can, so that a failure has to name its own cause and not just a changed hash.
    pub fn try_to_accept(&self) {
        self.attempt(&["init", "--adopt"]);
        self.attempt(&["req", "transition", "REQ-WEIGHT", "--to", "accepted"]);
        self.attempt(&["contract", "accept", CONTRACT]);
    }

    /// `verify` exits 1, and one of its errors has `cause` in its code, message or help.
    #[track_caller]
    pub fn fails(&self, cause: &str) -> Value {
        let reply = self.json(1, &["verify"]);
        assert_names(&reply, cause);
        reply
    }

    #[track_caller]
    pub fn passes(&self) -> Value {
        self.json(0, &["verify"])
    }

    /// Governance, execution and liveness.
    pub fn axes(&self, id: &str) -> String {
        let status = self.json(0, &["req", "status", id]);
        ["governance", "execution", "liveness"].map(|axis| string(&status[axis])).join(" ")
    }
}

#[track_caller]
pub fn assert_names(reply: &Value, cause: &str) {
    let mut errors = reply["diagnostics"].as_array().unwrap().iter().filter(|fault| fault["severity"] == "error");
    assert!(
        errors.any(|fault| fault.to_string().contains(cause)),
        "no error names {cause:?}: {:#}",
        reply["diagnostics"]
    );
}
