//! `plan UNIT` and `bundle`.

use serde_json::{Value, json};

use crate::parcel::*;
use crate::postage::*;
use crate::sandbox::*;

#[test]
fn a_bundle_is_addressed_by_its_content_alone() {
    let [one, other] = [Parcel::new(), Parcel::new()].map(|parcel| {
        parcel.edit(CONTRACT, "## Completion", "### Symbols\n- rust-atlas: parcel::accepts\n## Completion");
        parcel.json(0, &["contract", "accept", CONTRACT]);
        parcel
    });
    let mut bundle = one.json(0, &["bundle", "WU-REQ-WEIGHT"]);
    assert_eq!(bundle, other.json(0, &["bundle", "req-weight"]));
    assert_eq!(one.text(0, &["bundle", "REQ-WEIGHT"]), string(&bundle["brief"]));
    other.break_code();
    assert_ne!(bundle["hash"], other.json(0, &["bundle", "REQ-WEIGHT"])["hash"]);
    bundle.as_object_mut().unwrap().remove("brief");
    assert_eq!(
        bundle,
        serde_json::from_str::<Value>(include_str!("../../fixtures/bundle-1.json")).unwrap(),
        "{bundle:#}"
    );
}

#[test]
fn a_symbol_that_was_renamed_gets_no_bundle() {
    let parcel = Parcel::new();
    parcel.edit(CONTRACT, "## Completion", "### Symbols\n- rust-atlas: parcel::accepts\n## Completion");
    parcel.json(0, &["contract", "accept", CONTRACT]);
    parcel.json(0, &["link"]);
    parcel.edit(CODE, "accepts", "admits");
    assert_names(&parcel.json(1, &["bundle", "REQ-WEIGHT"]), "parcel::admits");
    parcel.commit();
    assert_names(&parcel.implement(1, &["REQ-WEIGHT"], "true"), "symbol-missing");
}

#[test]
fn a_unit_that_is_not_accepted_and_ready_gets_no_bundle() {
    let refused = |edit: &dyn Fn(&Parcel), cause: &str| {
        let parcel = Parcel::new();
        edit(&parcel);
        let reply = parcel.json(1, &["bundle", "WU-REQ-WEIGHT"]);
        assert_names(&reply, cause);
        assert_eq!(reply["hash"], Value::Null);
    };
    refused(&|parcel| parcel.edit(REQUIREMENT, "status: accepted", "status: rejected"), "not-ready");
    refused(&|parcel| drop(parcel.json(0, &["req", "transition", "REQ-WEIGHT", "--to", "deprecated"])), "deprecated");
    refused(&|parcel| parcel.edit(REQUIREMENT, "MUST reject", "MUST NOT reject"), "changed");
    refused(&|parcel| parcel.edit(CONTRACT, "src/**", "**"), "acceptance-void");
    refused(&|parcel| parcel.write("knowledge/requirements/req-copy.md", parcel.read(REQUIREMENT)), "twice");
    refused(&|parcel| parcel.append("intentc.toml", "[verify]\nrequired = []\n"), "policy-not-accepted");
}

#[test]
fn the_quality_plan_follows_risk_and_paths_and_says_how_to_get_what_is_missing() {
    let project = postage();
    project.set_policy(
        "required = ['pytest']
        [verify.profiles.careful]\nrisk = ['B']\nrequired = ['audit']\nskills = ['money']
        [verify.profiles.site]\npaths = ['web/**']\nrequired = ['eslint']
        [verify.providers.audit]\ncommand = ['no-such-auditor']\ninstall = 'ask for the auditor'",
    );
    assert_eq!(each(&project.json(0, &["plan", "REQ-LIMIT"])["quality_profile"]["tools"], "id"), "pytest");

    project.edit(LIMIT, "spec: task", "spec: task\nrisk: B");
    project.json(0, &["contract", "accept", LIMIT]);
    let plan = project.json(4, &["plan", "REQ-LIMIT"]);
    assert_eq!(
        (&plan["quality_profile"]["profiles"], each(&plan["missing"], "role").as_str()),
        (&json!(["careful"]), "agent-guidance diagnostic")
    );
    assert_names(&plan, "ask for the auditor");
    assert_names(&project.json(1, &["bundle", "REQ-LIMIT"]), "put money/SKILL.md in");

    project.write(
        ".agents/skills/money/SKILL.md",
        "---\nname: money\nmetadata:\n  version: \"1.2\"\n---\nCount in cents.\n```\n",
    );
    let bundle = project.json(0, &["bundle", "REQ-LIMIT"]);
    let receipt = &bundle["skill_receipts"][0];
    assert_eq!((&receipt["version"], &receipt["source"]), (&json!("1.2"), &json!(".agents/skills/money/SKILL.md")));
    assert!(
        string(&bundle["brief"]).contains("Count in cents.\n```\n````")
            && !bundle["acceptance_gates"].to_string().contains("money")
    );
    project.write(".agents/skills/money/more.md", "And round down.");
    assert_ne!(receipt["content_hash"], project.json(0, &["bundle", "REQ-LIMIT"])["skill_receipts"][0]["content_hash"]);

    assert_names(&project.implement(4, &["REQ-LIMIT"], "true"), "ask for the auditor");
    assert_eq!(project.git(&["worktree", "list"]).lines().count(), 1);
}
