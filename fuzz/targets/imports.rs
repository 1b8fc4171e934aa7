//! Tool lists, JSON Schema and OpenAPI, in JSON and in YAML, and overlays.
#![no_main]

use std::sync::LazyLock;

use intentc_base::{Source, decode};
use intentc_fuzz::{admitted, show, shown};
use intentc_import::{import, import_tools, overlay};
use intentc_ir::{Extension, Vocabulary};
use serde_json::{Value, json};

/// What the overlays of the tests and of the manual are written for.
const TRACKER: &str = r#"
[operations]
get_issue = { effect = "read", params = { owner = "string", repo = "string", issue_number = "float" } }
delete_repository.params = { owner = "string", repo = "string" }

[operations.issue_write.params]
method = { values = ["create", "update"] }
owner = { type = "string", max_length = 39 }
repo = "string"
issue_number = "float?"
title = "string?"
labels = { items = "string", max_items = 3, optional = true }
"#;

static IMPORTED: LazyLock<(Extension, Vocabulary)> = LazyLock::new(|| {
    let extension = Extension::read(&Source::new("tracker.toml", TRACKER)).unwrap();
    (extension.clone(), admitted(extension).unwrap())
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some(source) = shown(decode("input", bytes)) else { return };
    let schema = serde_json::from_str::<Value>(source.text()).ok();
    let tool = schema.map(|it| json!({"name": "a", "inputSchema": {"properties": {"p": it}}, "outputSchema": it}));
    for imported in [shown(import(&source, "Api")), tool.and_then(|tool| shown(import_tools(&[tool], "Api")))] {
        let Some(imported) = imported else { continue };
        show(&imported.warnings);
        // An import takes effect with no further editing.
        let vocabulary = Vocabulary::default().extended(std::slice::from_ref(&imported.extension)).unwrap();
        admitted(imported.extension);
        overlay::suggestions(&vocabulary, &[]);
    }
    if let Some(laid) = shown(overlay::apply(IMPORTED.0.clone(), &source)).and_then(admitted) {
        overlay::widenings(&IMPORTED.1, &laid);
        overlay::widenings(&laid, &IMPORTED.1);
    }
});
