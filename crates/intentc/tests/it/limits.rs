//! Input past a limit is refused by name, in a process that the system would end for too much memory or work.

use std::process::Command;

use crate::sandbox::*;

const MEGABYTES: usize = 700;
const PROCESSOR_SECONDS: usize = 30;

#[track_caller]
fn refused(folder: &Sandbox, args: &str, cause: &str) {
    let capped = format!("ulimit -d {}; ulimit -t {PROCESSOR_SECONDS}; exec \"$@\"", MEGABYTES << 10);
    let mut command = Command::new("sh");
    command.args(["-c", &capped, "sh", env!("CARGO_BIN_EXE_intentc"), "--format", "json"]).args(args.split(' '));
    let said = json(1, command.current_dir(folder.path("")))["diagnostics"].to_string();
    assert!(said.contains(cause) && said.len() < 100_000, "{args}: {}", &said[..said.floor_char_boundary(600)]);
}

#[test]
fn a_file_with_no_end() {
    let shop = Sandbox::shop();
    for command in ["check", "run", "vocab add", "vocab import", "eval", "check refund.intent --context"] {
        refused(&shop, &format!("{command} /dev/zero"), "larger than 64 MB");
    }
    std::fs::File::create(shop.path("huge.json")).unwrap().set_len(1 << 30).unwrap();
    refused(&shop, "req import huge.json", "larger than 64 MB");
    refused(&shop, "replay huge.json", "larger than 64 MB");
}

#[test]
fn nesting_with_no_end() {
    let (shop, deep) = (Sandbox::shop(), "[".repeat(200_000));
    for (command, file, text, cause) in [
        ("check", "a.intent", format!("lookup_order(order_id={deep}"), "64"),
        ("check", "a.intent", format!("lookup_order(order_id=1{})", "+1".repeat(200_000)), "64"),
        ("check", "a.json", format!(r#"{{"steps": [{{"op": "a", "args": {{"a": {deep}"#), "recursion limit"),
        ("vocab add", "a.toml", format!("a = {deep}"), "recurs"),
        ("vocab add", "a.toml", format!("types.A = '{}'", "list<".repeat(200_000)), "64"),
        ("vocab import", "a.json", deep.clone(), "recursion limit"),
        ("vocab import", "a.yaml", format!("a:\n{}", "- ".repeat(200_000)), "deep"),
        ("req import", "a.yaml", format!("requirements:\n{}", "- ".repeat(200_000)), "deep"),
    ] {
        shop.write(file, text);
        refused(&shop, &format!("{command} {file}"), cause);
    }
}

#[test]
fn too_many_steps_calls_or_bytes() {
    let (shop, step) = (Sandbox::shop(), "lookup_order(order_id=OrderId(\"4582\"))");
    let chain: String = (1..1_100).map(|n| format!("s{n} = {step} after s{}\n", n - 1)).collect();
    for (text, cause) in [
        (format!("{step}\n").repeat(10_001), "raise `steps`"),
        (format!("s0 = {step}\n{chain}"), "raise `depth`"),
        (format!("{step} for n in [1] max 100001"), "raise `calls`"),
        (format!("{step}\n").repeat(1_000_000), "raise `bytes`"),
    ] {
        shop.write("a.intent", text);
        refused(&shop, "run a.intent --yes", cause);
    }
}
