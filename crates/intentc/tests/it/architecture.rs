//! `ARCHITECTURE.md`, held against the crates.

use std::collections::BTreeSet;

use crate::sandbox::{REPOSITORY, repository_file};

/// Each crate in the order of its paragraph, and whether it is marked as pure.
fn listed() -> Vec<(String, bool)> {
    let paragraph = |line: &str| {
        let (name, rest) = line.strip_prefix("**`")?.split_once("`**")?;
        Some((name.to_owned(), rest.starts_with(" (pure)")))
    };
    repository_file("ARCHITECTURE.md").lines().filter_map(paragraph).collect()
}

fn dependencies(name: &str) -> Vec<String> {
    let own = |line: &str| Some(line.strip_prefix("intentc-")?.split(['.', ' ']).next()?.to_owned());
    repository_file(&format!("crates/{name}/Cargo.toml")).lines().filter_map(own).collect()
}

#[test]
fn every_crate_is_listed_after_its_dependencies() {
    let mut seen = BTreeSet::new();
    for (name, _) in listed() {
        for dependency in dependencies(&name) {
            assert!(seen.contains(&dependency), "{name} depends on {dependency}, which is not listed before it");
        }
        seen.insert(name);
    }
    let folders = std::fs::read_dir(format!("{REPOSITORY}/crates")).unwrap();
    assert_eq!(seen, folders.map(|folder| folder.unwrap().file_name().into_string().unwrap()).collect());
}

#[test]
fn pure_crates_are_barred_from_input_and_output() {
    let pure: Vec<String> = listed().into_iter().filter_map(|(name, is_pure)| is_pure.then_some(name)).collect();
    assert!(pure.iter().any(|name| name == "ir"));
    for name in &pure {
        let lints = repository_file(&format!("crates/{name}/clippy.toml"));
        for barred in ["std::fs::File", "std::process::Command", "std::net::TcpStream", "std::time::SystemTime"] {
            assert!(lints.contains(barred), "{name} may use {barred}");
        }
        assert!(
            dependencies(name).iter().all(|dependency| pure.contains(dependency)),
            "{name} has an impure dependency"
        );
    }
}
