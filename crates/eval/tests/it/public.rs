mod baseline;
mod bfcl;
mod nestful;
mod retail;

use std::path::Path;

use intentc_eval::{Case, Expected, Suite, ToolCall, public};
use intentc_ir::{Limits, validate};
use serde_json::Value;
use tempfile::TempDir;

fn folder(files: &[(&str, String)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, text)| intentc_engine::files::write(&folder.path().join(name), text).unwrap());
    folder
}

fn refusal(files: &[(&str, String)]) -> String {
    public::read(folder(files).path()).err().expect("the suite was not refused").to_string()
}

fn published(name: &str) -> Option<Suite> {
    let Some(data) = std::env::var_os("INTENTC_DATA") else {
        eprintln!("skipped: INTENTC_DATA is not set");
        return None;
    };
    Some(public::read(&Path::new(&data).join(name)).unwrap().expect("the suite was not recognised"))
}

/// From pairs of a name and its arguments.
fn calls(pairs: Value) -> Vec<ToolCall> {
    let pairs: Vec<_> = serde_json::from_value(pairs).unwrap();
    pairs.into_iter().map(|(name, arguments)| ToolCall { name, arguments }).collect()
}

fn is_valid(case: &Case) -> bool {
    let Expected::Intent(intent) = &case.expected else { return true };
    validate(intent.clone(), &case.vocabulary, &case.context, &[], &Limits::default()).is_ok()
}

#[test]
fn other_files_and_folders_are_no_public_suite() {
    let home = folder(&[("cases.json", r#"{"id": "a", "request": "b"}"#.to_owned()), ("tasks.json", "[]".to_owned())]);
    for path in ["", "cases.json", "absent"] {
        assert!(public::read(&home.path().join(path)).unwrap().is_none(), "{path}");
    }
}
