//! The names of the built-in providers of symbols, which a contract puts before each symbol.

pub const RUST: &str = "rust-atlas";
pub const PYTHON: &str = "python";
pub const TYPESCRIPT: &str = "typescript";
pub const GO: &str = "go";
pub const JAVA: &str = "java";

pub const BUILT_IN: [&str; 5] = [RUST, PYTHON, TYPESCRIPT, GO, JAVA];

/// The provider that `name` is, or is another name for.
pub fn built_in(name: &str) -> Option<&'static str> {
    match name.to_ascii_lowercase().as_str() {
        "rust" => Some(RUST),
        "javascript" => Some(TYPESCRIPT),
        name => BUILT_IN.into_iter().find(|known| *known == name),
    }
}
