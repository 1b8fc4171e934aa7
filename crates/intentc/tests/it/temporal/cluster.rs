//! A Temporal server on loopback, its workers, and workspaces for both ends.

use std::io::{BufRead, BufReader};
use std::net::TcpListener;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::sandbox::*;

const LOCAL: &str = r#"backend = "local"
[operations]
echo = { effect = "read", params = { text = "string" }, returns = "string", call = { command = ["echo", "{text}"] } }
count = { effect = "read", params = { to = "integer" }, returns = "list<string>", call = { command = ["seq", "{to}"], output = "lines" } }
fill = { effect = "read", params = { bytes = "integer" }, returns = "string", call = { command = ["sh", "-c", "head -c $0 /dev/zero | tr '\\0' x", "{bytes}"] } }
measure = { params = { text = "string" }, returns = "integer", call = { command = ["wc", "-c"], stdin = "{text}", output = "json" } }
flaky = { effect = "read", returns = "string", call = { command = ["sh", "-c", "echo >> tries; [ $(wc -l < tries) -ge 3 ] || kill -9 $$; echo up"] } }
down = { effect = "idempotent", call = { command = ["sh", "-c", "[ -e mended ] || kill -9 $$"] } }
note = { params = { text = "string" }, call = { command = ["sh", "-c", "echo $0 >> made", "{text}"] } }
lose = { call = { command = ["sh", "-c", "echo lost >> made; [ -e mended ] || kill -9 $$"] } }
gated = { call = { command = ["sh", "-c", "echo gated >> made; until [ -e open ] || [ ! -e made ]; do sleep 0.1; done"] } }
reveal = { effect = "read", returns = "string", call = { command = ["sh", "-c", "echo $SHOP_KEY; echo $SHOP_KEY > seen"] } }"#;

pub const SECRET: &str = "key-of-the-workers";

/// The shop, and programs that write to the file `made`.
pub fn workspace() -> Sandbox {
    let folder = Sandbox::shop();
    folder.write(
        "intentc.toml",
        folder.read("intentc.toml") + "[backends.local]\nkind = 'program'\nsecrets = ['SHOP_KEY']\n",
    );
    folder.write("vocabulary/local.toml", LOCAL);
    folder.write("made", "");
    folder
}

/// With neither the shop's database nor its secret.
pub fn submitter() -> Sandbox {
    let folder = workspace();
    std::fs::remove_file(folder.path("shop.db")).unwrap();
    folder
}

pub struct Process(pub Child);

impl Process {
    /// Ctrl-C, and waits for it to end.
    pub fn interrupt(&mut self) {
        Command::new("kill").args(["-INT", &self.0.id().to_string()]).status().unwrap();
        self.0.wait().unwrap();
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        drop((self.0.kill(), self.0.wait()));
    }
}

#[track_caller]
pub fn until(is_so: impl Fn() -> bool) {
    let start = Instant::now();
    while !is_so() {
        assert!(start.elapsed() < Duration::from_secs(180), "it never happened");
        std::thread::sleep(Duration::from_millis(100));
    }
}

pub fn free_address() -> String {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string()
}

pub struct Cluster {
    server: Option<Process>,
    pub address: String,
    home: Sandbox,
}

impl Cluster {
    pub fn start() -> Cluster {
        let mut cluster = Cluster { server: None, address: free_address(), home: Sandbox::empty() };
        cluster.restart();
        cluster
    }

    /// Kills the server, and starts it on the same database.
    pub fn restart(&mut self) {
        self.server = None;
        let port = self.address.rsplit(':').next().unwrap();
        let mut server = Command::new("temporal");
        server.args([
            "server",
            "start-dev",
            "--headless",
            "--ip",
            "127.0.0.1",
            "--port",
            port,
            "--db-filename",
            "temporal.db",
        ]);
        let server = server.current_dir(self.home.path("")).stdout(Stdio::null()).stderr(Stdio::null()).spawn();
        self.server = Some(Process(server.expect("`scripts/test` installs `temporal`")));
        until(|| self.temporal(&["operator", "namespace", "describe", "--namespace", "default"]).is_some());
    }

    pub fn wipe(&mut self) {
        self.home = Sandbox::empty();
        self.restart();
    }

    /// What Temporal's own command prints, if it succeeds.
    pub fn temporal(&self, args: &[&str]) -> Option<String> {
        let output = Command::new("temporal").args(args).args(["--address", &self.address]).output().unwrap();
        output.status.success().then(|| String::from_utf8(output.stdout).unwrap())
    }

    pub fn command(&self, folder: &Sandbox, args: &[&str]) -> Command {
        folder.command(&[args, &["--temporal", &self.address, "--format", "json"]].concat())
    }

    #[track_caller]
    pub fn json(&self, folder: &Sandbox, exit: i32, args: &[&str]) -> Value {
        json(exit, &mut self.command(folder, args))
    }

    #[track_caller]
    pub fn run(&self, folder: &Sandbox, exit: i32, intent: &str) -> Value {
        folder.write("test.intent", intent);
        self.json(folder, exit, &["run", "test.intent", "--yes"])
    }

    /// Leaves `run` following it.
    pub fn begin(&self, folder: &Sandbox, intent: &str) -> Process {
        folder.write("test.intent", intent);
        let mut command = self.command(folder, &["run", "test.intent", "--yes"]);
        Process(command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap())
    }

    pub fn worker(&self, folder: &Sandbox) -> Process {
        Cluster::worker_of(self.command(folder, &["worker"]).env("SHOP_KEY", SECRET))
    }

    pub fn worker_of(command: &mut Command) -> Process {
        let mut worker = Process(command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap());
        let mut said = BufReader::new(worker.0.stderr.take().unwrap()).lines();
        assert!(said.next().unwrap().unwrap().starts_with("Working for"));
        std::thread::spawn(move || said.map_while(Result::ok).for_each(|line| eprintln!("{line}")));
        worker
    }
}

/// Of the newest run.
pub fn last(folder: &Sandbox) -> String {
    string(&folder.json(0, &["runs"])["runs"][0]["run"]).to_owned()
}

pub fn workflow_of(folder: &Sandbox, run: &str) -> String {
    format!("intentc-{}", string(&folder.json(0, &["why", run])["provenance"]["approval"]["id"]))
}
