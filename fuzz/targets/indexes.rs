//! What others add to a code graph: a SCIP index, given in protobuf's text form, and a provider's answer.
#![no_main]

use std::fs;
use std::sync::LazyLock;

use intentc_code::{OutsideProvider, Project, Settings};
use protobuf::Message;
use tempfile::TempDir;

const FILES: [(&str, &str); 3] = [
    ("main.ts", "import { Gust as Wind } from './gauges';\nfunction report(wind: Wind) { /* é😀 */ wind.read(); }\n"),
    ("gauges.ts", "export class Gust { read() {} }\r\nexport interface Gauge {}\r\n"),
    ("notes.sql", "create table gusts (speed);\n"),
];

static ROOT: LazyLock<TempDir> = LazyLock::new(|| {
    let root = tempfile::tempdir().unwrap();
    FILES.iter().for_each(|(path, content)| fs::write(root.path().join(path), content).unwrap());
    root
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (root, mut settings) = (ROOT.path(), Settings::default());
    if let Ok(index) = protobuf::text_format::parse_from_str::<scip::types::Index>(&String::from_utf8_lossy(bytes)) {
        fs::write(root.join("given"), index.write_to_bytes().unwrap()).unwrap();
        settings.scip = Some(vec!["given".into()]);
    } else if serde_json::from_slice::<serde_json::Value>(bytes).is_ok() {
        fs::write(root.join("given"), bytes).unwrap();
        // It reads its question, since libFuzzer's `main` does not ignore SIGPIPE as Rust's does.
        let command = ["sh", "-c", "cat >/dev/null; cat given"].map(String::from).into();
        settings.providers.insert("sql".into(), OutsideProvider { command, files: vec!["*.sql".into()], timeout: 5 });
    } else {
        return;
    }
    let paths = FILES.map(|(path, _)| path.to_owned());
    let graph = Project { root, paths: &paths, settings: &settings, cache: None }.graph().unwrap();
    intentc_fuzz::show(&graph.warnings);
    graph.to_json();
    graph.impact_of(&graph.nodes().collect::<Vec<_>>()).tests().count();
});
