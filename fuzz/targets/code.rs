//! Source files and manifests, each from a line `==> path`, and a change to them.
#![no_main]

use std::collections::BTreeMap;
use std::fs;

use intentc_code::{Bodies, Changed, Project, Settings};

fn is_plain(path: &str) -> bool {
    let is_name = |part: &str| {
        part.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
            && part.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c))
    };
    path.split('/').all(is_name)
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (root, text) = (tempfile::tempdir().unwrap(), String::from_utf8_lossy(bytes));
    let mut files: BTreeMap<&str, &str> = text.split("==> ").filter_map(|part| part.split_once('\n')).collect();
    files.retain(|path, content| {
        let place = root.path().join(path);
        is_plain(path) && fs::create_dir_all(place.parent().unwrap()).and_then(|()| fs::write(&place, content)).is_ok()
    });
    let paths: Vec<String> = files.keys().map(|path| (*path).to_owned()).collect();
    let graph = Project { root: root.path(), paths: &paths, settings: &Settings::default(), cache: None }.graph();
    let graph = graph.unwrap();
    intentc_fuzz::show(&graph.warnings);
    graph.to_json();
    let mut bodies = Bodies::new(&graph);
    for node in graph.nodes().filter(|node| graph[*node].is_test_code).take(8) {
        bodies.hash(&[node]);
        bodies.judges(node);
    }

    let changed: Vec<&str> = files.keys().copied().collect();
    let change_from = |earlier: fn(&str) -> &str| {
        let earlier = files.iter().map(|(path, content)| ((*path).to_owned(), Some(earlier(content).into())));
        graph.change(&changed, &earlier.collect())
    };
    assert_eq!(change_from(|content| content).symbols, [], "the same text is no change");
    fn first_half(content: &str) -> &str {
        &content[..content.floor_char_boundary(content.len() / 2)]
    }
    let change = change_from(first_half);
    change.impact().tests().count();
    for (path, content) in &files {
        change.rewound(path, first_half(content), Changed::Reverted);
        change.rewound(path, first_half(content), Changed::Failing);
    }
});
