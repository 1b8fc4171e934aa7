//! The JSON that each command prints, and its exit status. Scripts rely on every line of the snapshot, so one may be
//! added, and none changed or taken away.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::parcel::*;
use crate::postage::*;
use crate::sandbox::*;
use crate::shapes::shape;

const GROUPS: [&str; 4] = ["vocab", "requirements", "contract", "code"];
/// They run until they are stopped. What `serve` prints is pinned with its routes.
const ENDLESS: [&str; 3] = ["serve", "worker", "help"];
/// What lies under these is the user's own data, or a stored format that a fixture pins.
const OPAQUE: [&str; 9] = ["args", "result", "provenance", "types", "params", "history", "groups", "measures", "cases"];

#[derive(Default)]
struct Tour(BTreeMap<String, Vec<(i32, Value)>>);

impl Tour {
    #[track_caller]
    fn ask(&mut self, folder: &Sandbox, exit: i32, line: &str) -> Value {
        let words: Vec<&str> = line.split(' ').collect();
        self.note(&words[..1 + usize::from(GROUPS.contains(&words[0]))].join(" "), exit, folder.json(exit, &words))
    }

    fn note(&mut self, command: &str, exit: i32, reply: Value) -> Value {
        self.0.entry(command.to_owned()).or_default().push((exit, without_data(reply.clone())));
        reply
    }

    fn intents(&mut self) {
        let shop = Sandbox::empty();
        self.ask(&shop, 0, "init --example shop");
        shop.write("refund.intent", REFUND);
        shop.write("other.intent", REFUND.replace("damaged", "wrong"));
        shop.write("more.toml", "[operations.wave]\neffect = 'read'");
        shop.write("tools.json", r#"[{"name": "ring", "inputSchema": {"type": "object"}}]"#);
        for line in ["vocab add more.toml", "vocab import tools.json", "vocab list", "vocab check"] {
            self.ask(&shop, 0, line);
        }
        for line in ["vocab coverage lookup_order --no-parse", "check refund.intent", "compile refund.intent"] {
            self.ask(&shop, 0, line);
        }
        self.ask(&shop, 0, "diff refund.intent other.intent");
        let waiting = self.ask(&shop, 3, "run refund.intent");
        let run = string(&waiting["run"]);
        self.ask(&shop, 0, &format!("approve {} --expires-in 1h", string(&waiting["hash"])));
        for line in ["resume RUN", "runs", "why RUN", "replay RUN", "export RUN --out run.json"] {
            self.ask(&shop, 0, &line.replace("RUN", run));
        }
        let failed = self.ask(&shop, 1, "run refund.intent --yes");
        self.ask(&shop, 0, &format!("why {}", string(&failed["run"])));
        self.ask(&shop, 3, "prune --older-than 1ms");
        self.ask(&shop, 0, "prune --older-than 1ms --yes");
        shop.write("wrong.intent", "lookup_ordre()");
        let diagnostics = self.ask(&shop, 1, "check wrong.intent")["diagnostics"].take();
        self.0.insert("(any) diagnostics[]".to_owned(), vec![(1, diagnostics[0].clone())]);
        self.ask(&shop, 4, "doctor");
        self.ask(&shop, 0, "completions bash");
    }

    fn words(&mut self) {
        let folder = crate::rounds::workspace(crate::rounds::VOCABULARY);
        self.ask(&folder, 0, &format!("parse {}", crate::rounds::REQUEST));
        let done = self.ask(&folder, 0, &format!("do --yes {}", crate::rounds::REQUEST));
        self.ask(&folder, 0, &format!("save {} --case suite.toml", string(&done["rounds"][0]["run"])));
        self.ask(&folder, 0, "eval suite.toml");
        let shop = Sandbox::shop();
        let run = crate::approvals::killed_in_a_write(&shop);
        self.ask(&shop, 3, &format!("resume {run}"));
        self.ask(&shop, 0, &format!("answer {run} done"));
    }

    fn requirements(&mut self) {
        let project = postage();
        project.edit(LIMIT, "## Completion", "### Symbols\n- python: postage.price\n## Completion");
        for line in [
            "contract accept task-limit",
            "requirements list",
            "requirements status REQ-PRICE",
            "requirements lint",
            "requirements graph",
            "code build",
            "code find price",
            "code show postage.price",
            "code impact src/postage.py",
            "link",
            "link REQ-LIMIT",
            "plan",
            "plan REQ-LIMIT",
            "bundle REQ-LIMIT",
        ] {
            self.ask(&project, 0, line);
        }
        self.ask(&project, 1, "verify");
        project.commit();
        self.note("implement", 0, project.implement(0, &["REQ-LIMIT"], &format!("{WRITE_CODE}{WRITE_TEST}")));
        project.git(&["switch", "-q", "intentc/REQ-LIMIT"]);
        for line in ["verify", "why REQ-LIMIT", "replay REQ-LIMIT", "archive", "wiki", "verify --base main"] {
            self.ask(&project, 0, line);
        }
        project.edit("tests/test_limit.py", "31", "32");
        let waiting = self.ask(&project, 3, "verify");
        self.ask(&project, 0, &format!("answer {} pass", string(&waiting["questions"][0]["id"])));
    }

    fn sources(&mut self) {
        let parcel = Parcel::new();
        let story =
            "### User Story 1 - Label\n1. **Given** a parcel, **When** it is left, **Then** a label is printed\n";
        let needs = "## Requirements\n- **FR-001**: The locker MUST print a label.\n";
        parcel.write(
            "specs/001-label/spec.md",
            format!("# Feature Specification: Label\n## User Scenarios\n{story}{needs}"),
        );
        for line in [
            "requirements import specs/001-label",
            "requirements map 001-label --yes",
            "requirements transition LABEL-FR-001 --to accepted",
            "contract draft LABEL-FR-001",
            "contract withdraw task-weight",
            "requirements supersede REQ-WEIGHT --by LABEL-FR-001",
            "requirements export all.csv",
        ] {
            self.ask(&parcel, 0, line);
        }
    }
}

fn without_data(value: Value) -> Value {
    let member = |(name, value): (String, Value)| match value {
        Value::Object(_) if OPAQUE.contains(&&*name) => (name, serde_json::json!({})),
        Value::Array(_) if OPAQUE.contains(&&*name) || name == "diagnostics" => (name, serde_json::json!([])),
        value => (name, without_data(value)),
    };
    match value {
        Value::Object(members) => members.into_iter().map(member).collect(),
        Value::Array(items) => items.into_iter().map(without_data).collect(),
        other => other,
    }
}

fn commands(folder: &Sandbox, group: &[&str]) -> Vec<String> {
    let help = folder.text(0, &[group, &["-h"]].concat());
    let rows = help.split_once("Commands:\n").unwrap().1.lines().take_while(|line| !line.is_empty());
    let names = rows.filter_map(|row| row.split_whitespace().next()).filter(|name| !ENDLESS.contains(name));
    let within = |name| {
        if GROUPS.contains(&name) { commands(folder, &[name]) } else { vec![[group, &[name]].concat().join(" ")] }
    };
    names.flat_map(within).collect()
}

#[test]
fn the_members_of_every_command() {
    let mut tour = Tour::default();
    [Tour::intents, Tour::words, Tour::requirements, Tour::sources].iter().for_each(|part| part(&mut tour));
    for command in commands(&Sandbox::empty(), &[]) {
        assert!(tour.0.contains_key(&command), "the tour leaves out `{command}`");
    }
    let outline = |(command, replies): (&String, &Vec<(i32, Value)>)| {
        let exits = std::collections::BTreeSet::from_iter(replies.iter().map(|(exit, _)| exit));
        shape(&format!("{command}, exiting {exits:?}"), 3, replies.iter().map(|(_, reply)| reply))
    };
    insta::assert_snapshot!("members", tour.0.iter().map(outline).collect::<String>());
}
