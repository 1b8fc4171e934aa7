//! Intents against real MCP servers, which `scripts/test` installs, and a real program.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

use crate::sandbox::*;

fn installed(file: &str) -> String {
    let path = format!("{SERVERS}/{file}");
    assert!(Path::new(&path).exists(), "{path} is missing: `scripts/test` installs it");
    path
}

fn import(sandbox: &Sandbox, server: &[&str]) {
    sandbox.json(0, &["init"]);
    sandbox.json(0, &[&["vocab", "import", "--name", "real", "--mcp"], server].concat());
}

#[track_caller]
fn run(sandbox: &Sandbox, exit: i32, intent: &str) -> Value {
    sandbox.write("test.intent", intent);
    sandbox.json(exit, &["run", "test.intent", "--yes"])
}

#[test]
fn filesystem() {
    let sandbox = Sandbox::empty();
    sandbox.write("files/a.txt", "rye");
    sandbox.write("files/b.txt", "[1.10]");
    import(&sandbox, &["--", &installed("node_modules/.bin/mcp-server-filesystem"), "files"]);
    let intent = r#"a = read_text_file(path="a.txt"); b = read_text_file(path="b.txt")
write_file(path="c.txt", content=text(a.content, " and ", b.content))"#;
    run(&sandbox, 0, intent);
    assert_eq!(sandbox.read("files/c.txt"), "rye and [1.10]");
    let failed = run(&sandbox, 1, &intent.replace("a.txt", "absent.txt").replace("c.txt", "d.txt"));
    assert!(failed.to_string().contains("ENOENT") && !sandbox.path("files/d.txt").exists(), "{failed}");
}

#[test]
fn memory() {
    let sandbox = Sandbox::empty();
    let file = format!("MEMORY_FILE_PATH={}", sandbox.path("memory.jsonl").display());
    import(&sandbox, &["--", "env", &file, &installed("node_modules/.bin/mcp-server-memory")]);
    let intent = r#"create_entities(entities=[{name: "kiln", entityType: "tool", observations: []},
                          {name: "clay", entityType: "stock", observations: []}])
found = search_nodes(query="tool")
add_observations(observations=[{entityName: entity.name, contents: ["checked"]}]) for entity in found.entities max 5"#;
    run(&sandbox, 0, intent);
    let entities = run(&sandbox, 0, "read_graph()")["steps"][0]["result"]["entities"].take();
    assert_eq!([&entities[0]["observations"], &entities[1]["observations"]], [&json!(["checked"]), &json!([])]);
}

#[test]
fn git() {
    let sandbox = Sandbox::empty();
    let git = |args: &[&str]| {
        let output = Command::new("git").args(args).current_dir(sandbox.path("repo")).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap()
    };
    sandbox.write("repo/notes.txt", "one\n");
    git(&["init"]);
    git(&["config", "user.name", "tester"]);
    git(&["config", "user.email", "tester@example.com"]);
    import(&sandbox, &["--", &installed("python/bin/mcp-server-git")]);
    let intent = r#"git_add(repo_path="repo", files=["notes.txt"])
git_commit(repo_path="repo", message="Add notes")
git_log(repo_path="repo")"#;
    let log = run(&sandbox, 0, intent)["steps"][2]["result"].to_string();
    assert!(log.contains(git(&["rev-parse", "HEAD"]).trim()), "{log}");
    assert_eq!(git(&["log", "--format=%s", "--name-only"]), "Add notes\n\nnotes.txt\n");
}

/// The server would listen on every interface, so this holds it to a free port on loopback, and prints the port.
const ON_LOOPBACK: &str = "
const { prototype } = require('net').Server, { listen } = prototype;
prototype.listen = function () { return listen.call(this, 0, '127.0.0.1', () => console.log(this.address().port)) };
import(process.argv[1])";

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        drop(self.0.kill());
        drop(self.0.wait());
    }
}

#[test]
fn everything_over_streamable_http() {
    let script = installed("node_modules/@modelcontextprotocol/server-everything/dist/transports/streamableHttp.js");
    let mut node = Command::new("node");
    let mut server = Running(node.args(["-e", ON_LOOPBACK, &script]).stdout(Stdio::piped()).spawn().unwrap());
    let mut lines = BufReader::new(server.0.stdout.take().unwrap()).lines();
    let port: u16 = lines.find_map(|line| line.unwrap().parse().ok()).unwrap();
    let sandbox = Sandbox::empty();
    import(&sandbox, &["--url", &format!("http://127.0.0.1:{port}/mcp")]);
    let intent = r#"sum = "get-sum"(a=2, b=40); echo(message=sum)"#;
    assert_eq!(run(&sandbox, 0, intent)["steps"][1]["result"], "Echo: The sum of 2 and 40 is 42.");
    drop(server);
    let failed = run(&sandbox, 4, intent).to_string();
    assert!(failed.contains("cannot connect") && failed.contains("refused"), "{failed}");
}

#[test]
fn the_program_in_the_manual() {
    let manual = include_str!("../../../../docs/backends.md");
    let block =
        |start: &str| manual.split("```toml\n").find(|block| block.starts_with(start)).unwrap().split("```").next();
    let sandbox = Sandbox::empty();
    sandbox.json(0, &["init"]);
    sandbox.write("intentc.toml", sandbox.read("intentc.toml") + "\n" + block("[backends.local]").unwrap());
    sandbox.write("vocabulary/local.toml", block("version = 1").unwrap());
    sandbox.write("my notes", "-a\nb\n-a\n");
    assert_eq!(run(&sandbox, 0, r#"count_lines(pattern="-a", file="my notes")"#)["steps"][0]["result"], 2);
}
