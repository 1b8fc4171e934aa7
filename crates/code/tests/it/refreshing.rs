use std::collections::HashSet;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::languages::*;
use crate::project::*;

#[test]
fn an_edit_that_keeps_size_and_time_is_seen() {
    let folder = Folder::new(&format!("{PARCEL}==> src/lib.rs\nfn old() {{}}\n==> a.py\n"));
    let (first, file) = (folder.graph(), folder.path("src/lib.rs"));
    assert_eq!((first.parsed, folder.graph().parsed), (2, 0));
    let time = file.metadata().unwrap().modified().unwrap();
    folder.write("src/lib.rs", "fn new() {}\n");
    std::fs::File::options().write(true).open(&file).unwrap().set_modified(time).unwrap();
    let second = folder.graph();
    check(&second, "function parcel::new\nnot old");
    assert!(second.parsed == 1 && second.fingerprint != first.fingerprint);
}

#[test]
fn neither_the_place_nor_the_cache_shows() {
    let text = [PYTHON, SCRIPT, GO, JAVA, "==> src/lib.rs\nfn f() {}\n"].concat();
    let (one, other) = (Folder::new(&text), Folder::new(&text));
    let expected = one.graph().to_json();
    assert_eq!(other.graph().to_json(), expected);
    let mut cache = std::fs::read(other.path("cache")).unwrap();
    let name = cache.windows(4).position(|bytes| bytes == b"RATE").unwrap();
    cache[name] = b'L';
    other.write("cache", cache);
    assert_eq!(other.graph().to_json(), expected);
}

#[test]
fn the_exported_format_is_pinned() {
    let graph =
        Folder::new(&format!("{PARCEL}==> src/lib.rs\n/// Weighs.\npub fn a() {{ b() }}\nfn b() {{}}\n")).graph();
    let pinned: serde_json::Value = serde_json::from_str(include_str!("../fixtures/graph-1.json")).unwrap();
    assert_eq!(graph.to_json(), pinned, "{}", graph.to_json());
}

/// Governance records hold these, and a grammar that splits tokens anew would void them.
#[test]
fn the_hashes_of_test_bodies_are_pinned() {
    let folder = Folder::new(include_str!("../fixtures/test-bodies-1.txt"));
    let graph = folder.graph();
    let mut bodies = intentc_code::Bodies::new(&graph);
    let tests = graph.nodes().filter(|node| graph[*node].kind == intentc_code::Kind::Test);
    let hashes: String = tests.map(|test| format!("{} {}\n", bodies.hash(&[test]).unwrap(), graph[test].id)).collect();
    assert_eq!(hashes, include_str!("../fixtures/test-bodies-1.hashes"), "\n{hashes}");
}

#[test]
fn a_bad_file_is_a_warning_and_stops_nothing_else() {
    let folder = Folder::new("==> good.py\ndef f(): pass\n==> torn.py\n\ndef (:\n");
    folder.write("latin.py", b"# cr\xe8me\n");
    folder.write("wide.py", b"\xff\xfex\0=\x001\0");
    folder.write("deep.js", format!("x = {}{}\n", "[\n".repeat(20_000), "]".repeat(20_000)));
    folder.write("nested.js", format!("{}{}", "function f() {\n".repeat(5_000), "}".repeat(5_000)));
    std::os::unix::fs::symlink("/dev/null", folder.path("go.mod")).unwrap();
    let graph = folder.graph();
    check(&graph, "function good.f\nvariable wide.x");
    let warnings: Vec<&str> = graph.warnings.iter().map(|warning| warning.message.as_str()).collect();
    assert_eq!(
        warnings,
        [
            "cannot read go.mod: it is not a plain file",
            "line 1 of latin.py is not valid UTF-8",
            "torn.py:2 does not parse, so symbols may be missing"
        ]
    );
    assert!(!graph.warnings.has_errors());
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 96, rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..Default::default() })]

    #[test]
    fn after_any_edit_a_refreshed_graph_is_a_new_one(file: usize, start: usize, length in 0..40usize, put in "[{}();:.,\"#!é a-c\n]{0,6}") {
        let rust = "==> src/lib.rs\nuse a::{b::*, C as D};\nmod a { pub struct C; impl C { fn f(&self) { m! { fn g() {} } } } }\nm! { fn h() {} }\n";
        let text = [PARCEL, rust, PYTHON, SCRIPT, GO, JAVA].concat();
        let (path, mut content) = files(&text).into_iter().nth(file % files(&text).len()).unwrap();
        let (old, start) = (content.clone(), start % (content.len() + 1));
        content.replace_range(start..content.len().min(start + length), &put);
        let (refreshed, fresh) = (Folder::new(&text), Folder::new(&text));
        refreshed.graph();
        [&refreshed, &fresh].iter().for_each(|folder| folder.write(&path, &content));
        let graph = refreshed.graph();
        prop_assert_eq!(graph.to_json(), fresh.graph().to_json());
        prop_assert_eq!(graph.symbols.iter().map(|symbol| &symbol.id).collect::<HashSet<_>>().len(), graph.symbols.len());
        let change = graph.change(&[&path], &[(path.clone(), Some(old.into()))].into());
        let impact = change.impact();
        let mut added = change.symbols.iter().filter(|symbol| symbol.how == intentc_code::How::Added);
        prop_assert!(added.all(|symbol| impact.reaches(symbol.node)));
    }
}
