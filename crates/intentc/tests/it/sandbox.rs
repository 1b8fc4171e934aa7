//! A temporary folder to run the binary in.

use std::path::PathBuf;
use std::process::{Command, Stdio};

use serde_json::Value;

/// The second folder is for what must lie outside the first.
pub struct Sandbox(tempfile::TempDir, tempfile::TempDir);

pub const REPOSITORY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");
pub const SERVERS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../target/servers");

pub const REFUND: &str = r#"order = lookup_order(order_id=OrderId("4582"))
refund = issue_refund(order_ref=order, reason=RefundReason("damaged_item"))
send_notification(recipient=order.customer_email, template=NotificationTemplate("refund_processing"), context=order)
"#;

pub fn repository_file(path: &str) -> String {
    std::fs::read_to_string(format!("{REPOSITORY}/{path}")).unwrap()
}

impl Sandbox {
    pub fn empty() -> Sandbox {
        Sandbox(tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap())
    }

    /// The example shop, with [`REFUND`] in `refund.intent`.
    pub fn shop() -> Sandbox {
        let sandbox = Sandbox::empty();
        sandbox.json(0, &["init", "--example", "shop"]);
        sandbox.write("refund.intent", REFUND);
        sandbox
    }

    pub fn path(&self, file: &str) -> PathBuf {
        self.0.path().join(file)
    }

    pub fn outside(&self, file: &str) -> PathBuf {
        self.1.path().join(file)
    }

    pub fn write(&self, file: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(file).parent().unwrap()).unwrap();
        std::fs::write(self.path(file), content).unwrap();
    }

    pub fn read(&self, file: &str) -> String {
        std::fs::read_to_string(self.path(file)).unwrap()
    }

    pub fn edit(&self, file: &str, old: &str, new: &str) {
        assert!(self.read(file).contains(old), "{file} has no {old:?}");
        self.write(file, self.read(file).replace(old, new));
    }

    /// The model is one that does not exist, so a command that should not load one fails if it tries.
    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_intentc"));
        command.args(args).current_dir(self.0.path()).stdin(Stdio::null()).env("INTENTC_USER", "tester");
        command
            .env("INTENTC_MODEL", "./no-such-model.gguf")
            .env("GIT_CONFIG_GLOBAL", "/dev/null")
            .env("XDG_CACHE_HOME", self.outside("cache"))
            .env("PATH", format!("{SERVERS}/python/bin:{}", std::env::var("PATH").unwrap()))
            // The plugins that come with the other tools take eight times as long to load as pytest itself.
            .env("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
            .env_remove("INTENTC_SIGNING_KEY")
            .env_remove("CARGO_TARGET_DIR");
        command
    }

    /// Standard output and then standard error, after checking the exit status.
    #[track_caller]
    pub fn text(&self, exit: i32, args: &[&str]) -> String {
        let (output, errors) = finish(exit, &mut self.command(args));
        output + &errors
    }

    #[track_caller]
    pub fn json(&self, exit: i32, args: &[&str]) -> Value {
        json(exit, &mut self.command(&[&["--format", "json"], args].concat()))
    }

    pub fn database(&self, file: &str) -> rusqlite::Connection {
        rusqlite::Connection::open(self.path(file)).unwrap()
    }

    /// How many refunds and notifications the shop has made.
    pub fn refunds_and_mail(&self) -> (i64, i64) {
        let sql = "SELECT (SELECT count(*) FROM refunds), (SELECT count(*) FROM outbox)";
        self.database("shop.db").query_row(sql, [], |row| Ok((row.get(0)?, row.get(1)?))).unwrap()
    }
}

/// The real 135M model, from the user's own cache so that it is fetched once.
pub fn with_small_model(command: &mut Command) -> &mut Command {
    command.env("INTENTC_MODEL", "HuggingFaceTB/SmolLM2-135M-Instruct").env_remove("XDG_CACHE_HOME")
}

#[track_caller]
fn finish(exit: i32, command: &mut Command) -> (String, String) {
    let finished = command.output().unwrap();
    let (output, errors) =
        (String::from_utf8(finished.stdout).unwrap(), String::from_utf8_lossy(&finished.stderr).into_owned());
    assert_eq!(finished.status.code(), Some(exit), "{command:?}\n{output}\n{errors}");
    (output, errors)
}

#[track_caller]
pub fn json(exit: i32, command: &mut Command) -> Value {
    let document: Value = serde_json::from_str(&finish(exit, command).0).unwrap();
    assert!(document["diagnostics"].is_array());
    document
}

/// One member of each item of a list, joined by spaces.
pub fn each(list: &Value, member: &str) -> String {
    list.as_array().unwrap().iter().map(|item| item[member].as_str().unwrap()).collect::<Vec<_>>().join(" ")
}

pub fn codes(reply: &Value) -> String {
    each(&reply["diagnostics"], "code")
}

#[track_caller]
pub fn string(value: &Value) -> &str {
    value.as_str().unwrap()
}
