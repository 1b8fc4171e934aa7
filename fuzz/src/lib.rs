//! What several targets ask of what they read.

pub mod intake;

use std::sync::LazyLock;

use intentc_base::{Diagnostics, Source};
use intentc_ir::{Extension, Vocabulary};

pub static VOCABULARY: LazyLock<Vocabulary> = LazyLock::new(|| {
    let source = Source::new("test.toml", include_str!("../../crates/ir/tests/it/fixtures/vocabulary.toml"));
    Vocabulary::default().extended(&[Extension::read(&source).unwrap()]).unwrap()
});

/// Puts faults into both forms in which a user meets them.
pub fn show(faults: &Diagnostics) {
    for fault in faults.iter().take(5) {
        assert!(!fault.render(false).is_empty() && serde_json::json!(fault).is_object());
    }
}

/// The value, or nothing once the faults have been shown.
pub fn shown<T>(result: Result<T, impl Into<Diagnostics>>) -> Option<T> {
    result.map_err(|faults| show(&faults.into())).ok()
}

/// Admits `extension`. What is admitted must mean the same once it has been stored.
pub fn admitted(extension: Extension) -> Option<Vocabulary> {
    let vocabulary = shown(Vocabulary::default().extended(&[extension]))?;
    let stored = serde_json::to_string(&vocabulary).unwrap();
    let again: Vocabulary = serde_json::from_str(&stored).unwrap();
    assert_eq!(serde_json::to_string(&again).unwrap(), stored);
    Some(vocabulary)
}
