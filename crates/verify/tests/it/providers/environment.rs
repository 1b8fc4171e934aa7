use std::fs;

use intentc_verify::providers::Outcome::{Error, Pass};

use super::project::{MANIFEST, Project, check, isolated};

const RECORDER: &str = r#"#[test] fn records() {
    let mut lines: Vec<_> = std::env::vars().map(|(name, value)| format!("{name}={value}\n")).collect();
    lines.retain(|line| !line.starts_with("RUST") && !line.starts_with("CARGO_HOME") && !line.starts_with("SSL_"));
    lines.sort();
    std::fs::write("target-seen", lines.concat()).unwrap();
}"#;

const SCRIPT: &str = r#"fn main() {
    println!("cargo::rerun-if-changed=build.rs\ncargo::rustc-env=FROM_SCRIPT=yes");
    println!("cargo::rustc-link-search=native={}", std::env::var("OUT_DIR").unwrap());
}"#;

#[test]
fn a_test_sees_what_it_would_under_cargo() {
    isolated(&[("KEPT", "outer"), ("FORCED", "outer")], || {
        let member = MANIFEST.replace("0.1.0", "1.2.3-rc.1+build-7") + "authors = ['A', 'B']\nlicense = 'MIT'";
        let config = "include = ['more.toml']\n[env]\nKEPT = 'inner'\nFORCED = { value = 'inner', force = true }\n\
                      [target.'cfg(unix)']\nrunner = 'env RUNNER=yes'\n[target.'cfg(windows)']\nrunner = 'false'";
        let project = Project::new(&[
            ("Cargo.toml", "[workspace]\nmembers = ['member']\nresolver = '2'"),
            (".cargo/config.toml", config),
            (".cargo/more.toml", "[env]\nDATA = { value = 'data', relative = true }"),
            ("member/Cargo.toml", &member),
            ("member/build.rs", SCRIPT),
            ("member/src/main.rs", "fn main() {}"),
            ("member/tests/seen.rs", RECORDER),
        ]);
        let seen = || fs::read_to_string(project.path("member/target-seen")).unwrap();
        check(project.providers().test("seen::records"), Pass, "passed");
        let ours = seen();
        assert!(ours.contains("RUNNER=yes") && ours.contains("FROM_SCRIPT=yes"));
        assert!(project.bare_cargo(&["test"]));
        let theirs = seen();
        // Only rustup adds the toolchain's own libraries, and older versions of cargo set fewer variables.
        let ours: Vec<_> = ours.lines().collect();
        for line in theirs.lines().filter(|line| !line.starts_with("PATH=")) {
            let is_same = |our: &&str| *our == line || line.contains("LIBRARY_PATH=") && our.starts_with(line);
            assert!(ours.iter().any(is_same), "{line} differs");
        }

        project.write(".cargo/config.toml", "[target.'cfg(all())']\nrunner = 'true'");
        check(project.providers().test("records"), Error, "printed no list");
    });
}

#[test]
fn detecting_changes_nothing_and_settling_makes_the_lock_file() {
    isolated(&[("RUSTFLAGS", "--cfg secret")], || {
        let project = Project::new(&[("src/lib.rs", "")]);
        let before = project.providers().clippy.detect().unwrap();
        assert!(
            ["clippy 0.", "cargo 1.", "rustc 1.", "RUSTFLAGS"].iter().all(|part| before.contains(part)),
            "{before}"
        );
        assert!(!before.contains("secret") && !project.path("Cargo.lock").exists() && !project.path("target").exists());
        project.write(".cargo/config.toml", "[net]\nretry = 1");
        assert_eq!(project.providers().clippy.detect().unwrap(), before);
        project.write(".cargo/config.toml", "[profile.dev]\noverflow-checks = false");
        assert_ne!(project.providers().clippy.detect().unwrap(), before);

        for version in ["0.1.0", "0.2.0"] {
            project.write("Cargo.toml", &MANIFEST.replace("0.1.0", version));
            project.providers().tests.settle();
            assert!(fs::read_to_string(project.path("Cargo.lock")).unwrap().contains(version));
        }
    });
}
