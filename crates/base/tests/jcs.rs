//! The published RFC 8785 test vectors.
#![allow(clippy::disallowed_methods, reason = "the vectors are files")]

use std::path::Path;

#[test]
fn canonical_json_matches_the_published_vectors() {
    let Some(data) = std::env::var_os("INTENTC_DATA") else {
        return eprintln!("skipped: INTENTC_DATA does not name the folder of public data");
    };
    let vectors = Path::new(&data).join("jcs");
    let inputs: Vec<_> = std::fs::read_dir(vectors.join("input")).unwrap().map(Result::unwrap).collect();
    assert!(!inputs.is_empty());
    for input in inputs {
        let value = serde_json::from_slice(&std::fs::read(input.path()).unwrap()).unwrap();
        let expected = std::fs::read_to_string(vectors.join("output").join(input.file_name())).unwrap();
        assert_eq!(intentc_base::canonical_json(&value), expected, "{:?}", input.file_name());
    }
}
