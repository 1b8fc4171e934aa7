//! Documents that are easily misread, through the whole command line.

use serde_json::Value;

use crate::parcel::*;
use crate::sandbox::*;

pub fn block(id: &str) -> String {
    let body = format!(
        "## Problem\nParcels jam.\n## Requirements\n[{id}-MAX] The locker MUST reject a parcel above 2000 grams.\n## Scenarios\n{SCENARIO}"
    );
    format!(
        "<!-- agent-spec:requirement id={id} title=\"Weight limit\" source=prd:lockers -->\n{body}<!-- /agent-spec:requirement -->\n"
    )
}

fn unit(plan: &Value, id: &str) -> String {
    string(&plan["work_units"].as_array().unwrap().iter().find(|unit| unit["requirement"] == id).unwrap()["status"])
        .to_owned()
}

#[test]
fn harmless_edits_still_pass() {
    let parcel = Parcel::new();
    parcel.edit(REQUIREMENT, "a parcel above", "a parcel\n    above");
    parcel.edit(REQUIREMENT, "Scenario:", "### Scenario:");
    parcel.append(REQUIREMENT, "## Open Questions\n- 无\n");
    parcel.edit(CONTRACT, "parcels above", "parcels\nabove");
    parcel.edit(CONTRACT, "satisfies:", "tags: [lockers]\nsatisfies:");
    for file in [REQUIREMENT, CONTRACT, "intentc.toml", "knowledge/governance/contracts/task-weight.toml"] {
        parcel.write(file, format!("\u{feff}{}", parcel.read(file).replace('\n', "\r\n")));
    }
    parcel.add_passing_test();
    parcel.passes();
    assert_eq!(parcel.axes("REQ-WEIGHT"), "accepted verified honored");
}

#[test]
fn a_transition_keeps_the_files_line_ends() {
    let parcel = Parcel::new();
    let accepted = parcel.read(REQUIREMENT).replace('\n', "\r\n");
    parcel.write(REQUIREMENT, accepted.replace("accepted", "proposed"));
    parcel.json(0, &["req", "transition", "REQ-WEIGHT", "--to", "accepted"]);
    assert_eq!(parcel.read(REQUIREMENT), accepted);
}

#[test]
fn a_file_named_in_the_allowed_list_may_change() {
    let parcel = Parcel::new();
    parcel.edit(CONTRACT, "- src/**", "- src/**\n- Cargo.toml");
    parcel.try_to_accept();
    parcel.append("Cargo.toml", "# note\n");
    parcel.passes();
}

#[test]
fn an_unclosed_block_imports_nothing() {
    let parcel = Parcel::bare();
    parcel.json(0, &["init"]);
    let first = block("REQ-DOOR").replace("<!-- /agent-spec:requirement -->\n", "");
    parcel.write("prd.md", format!("{first}{}", block("REQ-LAMP")));
    let reply = parcel.json(1, &["req", "import", "prd.md"]);
    assert_eq!(reply["diagnostics"][0]["span"]["line"], first.lines().count() + 1);
    assert!(!parcel.path("knowledge").exists());
}

#[test]
fn importing_again_keeps_the_acceptance_and_drafting_again_keeps_the_edit() {
    let parcel = Parcel::bare();
    parcel.json(0, &["init"]);
    parcel.write("prd.md", block("REQ-DOOR"));
    let file = parcel.json(0, &["req", "import", "prd.md"])["requirements"][0]["file"].take();
    parcel.json(1, &["contract", "draft", "REQ-DOOR"]);
    parcel.json(0, &["req", "transition", "REQ-DOOR", "--to", "accepted"]);
    let draft = parcel.json(0, &["contract", "draft", "REQ-DOOR"])["contracts"][0]["file"].take();
    parcel.edit(string(&draft), "pending_", "mine_");
    let before = [&file, &draft].map(|file| parcel.read(string(file)));
    parcel.json(0, &["req", "import", "prd.md"]);
    parcel.json(0, &["contract", "draft", "REQ-DOOR"]);
    assert_eq!([&file, &draft].map(|file| parcel.read(string(file))), before);
    assert_eq!(parcel.axes("REQ-DOOR"), "accepted ready unproven");

    parcel.edit("prd.md", "2000", "1000");
    parcel.json(0, &["req", "import", "prd.md"]);
    assert!(parcel.axes("REQ-DOOR").starts_with("proposed"));
}

#[test]
fn a_dependency_is_read_or_reported() {
    let parcel = Parcel::new();
    parcel.add_label("## Dependencies\n- REQ-WEIGHT (a must-have)\n");
    assert_eq!(parcel.json(0, &["req", "graph"])["edges"].as_array().unwrap().len(), 1);
    assert_eq!(parcel.json(0, &["plan"])["batches"].as_array().unwrap().len(), 2);
    assert!(parcel.text(0, &["req", "graph", "--format", "mermaid"]).contains("-->"));

    parcel.edit("knowledge/requirements/req-label.md", "## Dependencies", "## Depends On");
    assert_names(&parcel.json(1, &["req", "lint"]), "Depends On");
}

#[test]
fn what_depends_on_a_rejected_requirement_is_blocked() {
    let parcel = Parcel::new();
    parcel.add_label("## Dependencies\n- REQ-WEIGHT\n");
    parcel.edit(REQUIREMENT, "status: accepted", "status: rejected");
    assert_eq!(unit(&parcel.json(1, &["plan"]), "REQ-LABEL"), "blocked");
}

#[test]
fn a_cycle_blocks_both_and_gets_no_draft() {
    let parcel = Parcel::new();
    parcel.add_label("## Dependencies\n- REQ-WEIGHT\n");
    parcel.append(REQUIREMENT, "## Dependencies\n- REQ-LABEL\n");
    parcel.try_to_accept();
    let plan = parcel.json(1, &["plan"]);
    assert_eq!([unit(&plan, "REQ-WEIGHT"), unit(&plan, "REQ-LABEL")], ["blocked", "blocked"]);
    parcel.json(1, &["contract", "draft", "REQ-LABEL"]);
}

#[test]
fn an_id_that_is_used_twice_fails_everything_that_uses_it() {
    let parcel = Parcel::new();
    parcel.write("knowledge/requirements/req-copy.md", parcel.read(REQUIREMENT));
    for command in [
        "req lint",
        "req graph",
        "plan",
        "verify",
        "contract draft REQ-WEIGHT",
        "req transition REQ-WEIGHT --to accepted",
        "req status REQ-WEIGHT",
    ] {
        assert_names(&parcel.json(1, &command.split(' ').collect::<Vec<_>>()), "REQ-WEIGHT");
    }
    parcel.remove("knowledge/requirements/req-copy.md");
    parcel.edit(REQUIREMENT, "## Scenarios", "[REQ-WEIGHT-MAX] The locker MUST weigh each parcel.\n## Scenarios");
    parcel.try_to_accept();
    parcel.fails("REQ-WEIGHT-MAX");
}

#[test]
fn drafts_of_dependent_requirements_pass_the_plan() {
    let parcel = Parcel::bare();
    parcel.json(0, &["init"]);
    parcel.write(
        "prd.md",
        block("REQ-A") + &block("REQ-B").replace("## Scenarios", "## Dependencies\n- REQ-A\n## Scenarios"),
    );
    parcel.json(0, &["req", "import", "prd.md"]);
    parcel.json(0, &["req", "transition", "REQ-A", "REQ-B", "--to", "accepted"]);
    parcel.json(0, &["contract", "draft", "REQ-B"]);
    parcel.json(0, &["plan"]);
    parcel.json(0, &["contract", "draft"]);
    assert_eq!(parcel.json(0, &["plan"])["contracts"].as_array().unwrap().len(), 2);
}

#[test]
fn a_real_workspace_opens_unchanged() {
    let Some(data) = std::env::var_os("INTENTC_DATA") else {
        return eprintln!("skipped: INTENTC_DATA does not name the folder of public data");
    };
    let (folder, original) = (Sandbox::empty(), std::path::Path::new(&data).join("agent-spec-workspace/."));
    assert!(
        std::process::Command::new("cp")
            .args(["-r", "--no-preserve=mode"])
            .arg(&original)
            .arg(folder.path(""))
            .status()
            .unwrap()
            .success()
    );
    folder.json(0, &["init", "--adopt"]);
    folder.json(0, &["req", "lint"]);
    folder.json(0, &["req", "graph"]);
    let governance = each(&folder.json(0, &["req", "list"])["requirements"], "governance");
    assert_eq!(["accepted", "proposed", "superseded"].map(|status| governance.matches(status).count()), [36, 1, 1]);
    assert_eq!(unit(&folder.json(0, &["plan"]), "REQ-INTENT-CODE-LINKER"), "blocked");
    let same =
        std::process::Command::new("diff").arg("-r").arg(original.join("specs")).arg(folder.path("specs")).status();
    assert!(same.unwrap().success());
}
