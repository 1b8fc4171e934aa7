//! Agents that do the work.

use serde_json::{Value, json};

use crate::parcel::*;
use crate::postage::*;
use crate::sandbox::*;

fn rounds(reply: &Value) -> String {
    let events = reply["attempt"]["events"].as_array().unwrap().iter().filter(|event| event["event"] == "judged");
    each(&events.cloned().collect(), "conclusion")
}

/// The user's tree is as it was, no worktree is left, and the branch verifies once it is merged.
#[track_caller]
fn merges(project: &Parcel, reply: &Value, changed: &[&str]) {
    assert_eq!((&reply["passed"], &reply["changed"]), (&json!(true), &json!(changed)));
    assert_eq!(project.git(&["status", "--porcelain", "--branch"]), "## main");
    assert_eq!(project.git(&["worktree", "list"]).lines().count(), 1);
    project.git(&["merge", "--ff-only", string(&reply["branch"])]);
    project.passes();
}

#[test]
fn a_rust_project_with_its_test_beside_a_new_function() {
    let parcel = Parcel::new();
    parcel.passes();
    parcel.json(0, &["archive"]);
    parcel.commit();
    parcel.require("fee", "- src/**\n### Symbols\n- rust-atlas: parcel::fee", &["charges_by_weight"]);
    parcel.commit();
    let work = "grep -q 'parcel::fee`, which you are to write'
        echo 'pub fn fee(grams: u32) -> u32 { grams / 10 }' >> src/lib.rs
        echo '#[test] fn charges_by_weight() { assert_eq!(fee(500), 50); }' >> src/lib.rs";
    let reply = parcel.implement(0, &["WU-REQ-FEE"], work);
    assert_eq!(reply["branch"], "intentc/REQ-FEE");
    assert!(reply["contracts"].to_string().contains("`charges_by_weight` fails on the code as it was"));
    merges(&parcel, &reply, &["src/lib.rs"]);
}

#[test]
fn a_python_project_in_three_rounds_of_feedback() {
    let project = postage();
    let work = format!(
        "case $INTENTC_ROUND in
        1) grep -q 'The system MUST keep the limit rule' $INTENTC_BRIEF; {WRITE_TEST};;
        2) grep -q 'DID NOT RAISE'; {WRITE_CODE} echo 'import os' >> src/postage.py; git add -A; git -c user.name=a -c user.email=a@example.com commit -qm mine;;
        3) grep -q 'src/postage.py:5' $INTENTC_FEEDBACK; {WRITE_CODE};;
        esac"
    );
    let reply = project.implement(0, &["REQ-LIMIT"], &work);
    assert_eq!((rounds(&reply), codes(&reply)), ("failed failed passed".to_owned(), String::new()));
    assert!(project.text(0, &["why", "REQ-LIMIT"]).contains("Round 3: full gates: passed"));
    project.json(0, &["replay", string(&reply["run"])]);
    merges(&project, &reply, &["src/postage.py", "tests/test_limit.py"]);
}

#[test]
fn a_typescript_workspace_with_a_runner_for_each_package() {
    let package =
        |name: &str, tools: &str| format!(r#"{{"name": "{name}", "type": "module", "devDependencies": {{{tools}}}}}"#);
    let settings = r#"{"compilerOptions": {"strict": true, "module": "esnext", "moduleResolution": "bundler", "skipLibCheck": true, "types": []}, "include": ["src"]}"#;
    let project = Parcel::of(&[
        (".gitignore", "node_modules\n"),
        ("package.json", r#"{"private": true, "workspaces": ["packages/*"]}"#),
        ("packages/core/package.json", &package("@shop/core", r#""vitest": "3""#)),
        ("packages/core/tsconfig.json", settings),
        ("packages/core/src/price.ts", "export const price = (kg: number): number => 300 * kg;\n"),
        ("packages/web/package.json", &package("@shop/web", r#""vitest": "3""#)),
        ("packages/web/src/label.ts", "export function label(kg: number): string {\n  return `${kg}`;\n}\n"),
    ]);
    let proposal = project.json(0, &["init"]);
    assert!(
        string(&proposal["proposal"])
            .contains(r#"required = ["vitest-packages-core", "vitest-packages-web", "tsc-packages-core"]"#)
    );
    let link = format!(r#""ln", "-s", "{SERVERS}/node_modules", "node_modules""#);
    project.edit("intentc.toml", r#""npm", "install", "--no-package-lock""#, &link);
    project.json(0, &["contract", "accept", "intentc.toml"]);
    project.require(
        "label",
        "- packages/*/src/**",
        &["packages/core/src/price.test.ts > price > refuses %i kg", "shown > has its unit"],
    );
    project.commit();
    assert!(string(&project.json(4, &["plan", "REQ-LABEL"])["missing"][0]["help"]).contains("npm install"));

    let work = r#"cd packages
        echo 'export const price = (kg: number): number => { if (kg > 30) throw new Error("heavy"); return 300 * kg; };' > core/src/price.ts
        echo 'import { describe, expect, it } from "vitest"; import { price } from "./price";
        describe("price", () => { it.each([31, 99])("refuses %i kg", (kg) => { expect(() => price(kg)).toThrow("heavy"); }); });' > core/src/price.test.ts
        echo 'import { price } from "../../core/src/price"; export function label(kg: number): string { return `${price(kg)} cents`; }' > web/src/label.ts
        echo 'import { describe, expect, it } from "vitest"; import { label } from "./label";
        describe("shown", () => { it("has its unit", () => { expect(label(2)).toBe("600 cents"); }); });' > web/src/label.test.ts"#;
    let reply = project.implement(0, &["REQ-LABEL"], work);
    project.shell(&format!("ln -s {SERVERS}/node_modules node_modules"));
    let changed = ["core/src/price.test.ts", "core/src/price.ts", "web/src/label.test.ts", "web/src/label.ts"]
        .map(|file| format!("packages/{file}"));
    merges(&project, &reply, &changed.each_ref().map(String::as_str));
}

#[test]
fn independent_units_run_side_by_side_and_one_unit_only_once() {
    let project = postage();
    project.require("stamp", "- src/stamp.py\n- tests/test_stamp.py", &["test_stamp"]);
    project.commit();
    let (first, second) =
        (project.outside("first").display().to_string(), project.outside("second").display().to_string());
    let meet = |own: &str, other: &str| format!("touch {own}; while [ ! -e {other} ]; do sleep 0.1; done\n");
    let stamp = "echo 'def stamp(): return 7' > src/stamp.py; printf 'from stamp import stamp\\ndef test_stamp(): assert stamp() == 7\\n' > tests/test_stamp.py";
    std::thread::scope(|threads| {
        threads.spawn(|| {
            project.implement(0, &["REQ-LIMIT", "--timeout", "200"], &(meet(&first, &second) + WRITE_CODE + WRITE_TEST))
        });
        while !project.outside("first").exists() {
            std::thread::sleep(std::time::Duration::from_millis(50));
        }
        assert_eq!(codes(&project.implement(1, &["REQ-LIMIT"], "true")), "busy");
        project.implement(0, &["REQ-STAMP"], &(meet(&second, &first) + stamp));
    });
    project.git(&["merge", "-m", "both", "intentc/REQ-LIMIT", "intentc/REQ-STAMP"]);
    project.passes();
}

#[test]
fn a_workspace_below_the_top_and_work_that_is_not_committed() {
    let project = postage();
    project.shell("rm -rf .git .intentc; mkdir app; mv README.md intentc.toml knowledge pyproject.toml specs src tests app; echo top > NOTES");
    project.git(&["init", "-q", "-b", "main"]);
    project.commit();
    project.append("app/README.md", "Unsaved thoughts\n");
    let work =
        format!("grep -q Unsaved README.md; {WRITE_CODE}{WRITE_TEST} [ $INTENTC_ROUND = 2 ] || echo mine > ../NOTES");
    let reply = project.implement(0, &["-C", "app", "REQ-LIMIT"], &work);
    assert_eq!(
        (rounds(&reply), codes(&reply)),
        ("failed passed".to_owned(), "uncommitted tampered-earlier".to_owned())
    );
    assert_eq!(
        project.git(&["diff", "--name-only", "main", "intentc/REQ-LIMIT"]),
        "app/README.md\napp/src/postage.py\napp/tests/test_limit.py"
    );
    assert_eq!(project.git(&["status", "--porcelain"]), "M app/README.md");
}

#[test]
fn an_agent_that_cannot_work_is_not_called_again() {
    let project = postage();
    assert_eq!(codes(&project.json(4, &["implement", "REQ-LIMIT", "--", "no-such-agent"])), "agent-unavailable");
    let reply = project.implement(1, &["REQ-LIMIT"], "echo 'Please log in' >&2; exit 7");
    assert_eq!((rounds(&reply).as_str(), &reply["branch"]), ("failed", &Value::Null));
    assert_eq!(project.read(string(&reply["attempt"]["events"][1]["log"])), "Please log in\n");

    let survivor = project.outside("survivor").display().to_string();
    let reply =
        project.implement(1, &["REQ-LIMIT", "--timeout", "1"], &format!("sleep 600 & echo $! > {survivor}; wait"));
    assert!(reply.to_string().contains("the agent timed out after 1 s"));
    let state = std::fs::read_to_string(format!("/proc/{}/stat", std::fs::read_to_string(survivor).unwrap().trim()));
    assert!(state.ok().is_none_or(|state| state.contains(") Z")));
    assert_eq!(project.git(&["worktree", "list"]).lines().count(), 2);
}

#[test]
fn work_may_be_in_a_file_of_data() {
    let project = postage();
    project.write("src/most.txt", "99");
    project.edit(
        "src/postage.py",
        "    return",
        "    if kg > int(open('src/most.txt').read()):\n        raise ValueError\n    return",
    );
    project.commit();
    project.implement(0, &["REQ-LIMIT", "--rounds", "1"], &format!("echo 30 > src/most.txt; {WRITE_TEST}"));
}
