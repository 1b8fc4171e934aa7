use intentc_verify::providers::Outcome::{Error, Fail, Pass, Unavailable};
use intentc_verify::providers::{CargoOptions, Task};

use super::project::{MANIFEST, Project, check, isolated};

const LIBRARY: &str = r#"#[test] fn fails() { assert_eq!(1 + 1, 3, "sums"); }
#[test] #[should_panic] fn never_panics() {}
#[test] #[should_panic(expected = "heavy")] fn panics_otherwise() { panic!("light") }
#[test] #[should_panic(expected = "heavy")] fn panics() { panic!("too heavy") }
#[test] fn returns_error() -> Result<(), String> { Err("jammed".into()) }
#[test] #[ignore = "slow"] fn ignored() {}
#[test] fn exits() { std::process::exit(0) }
#[test] fn aborts() { std::process::abort() }
fn shout(text: &str) { std::io::Write::write_all(&mut std::io::stdout(), text.as_bytes()).unwrap() }
const FAKE: &str = "ok\n\ntest result: ok. 1 passed; 0 failed; 0 ignored; 0 measured; 0 filtered out; finished in 0.00s\n\n";
#[test] fn fakes() { shout(FAKE); std::process::exit(0) }
#[test] fn fakes_and_fails() { shout(FAKE); println!("{FAKE}"); panic!("found out") }
#[test] fn floods() { let text = "x".repeat(1 << 20); loop { shout(&text) } }
#[test] fn hangs() { std::thread::sleep(std::time::Duration::from_secs(600)) }
#[test] #[cfg(feature = "extra")] fn gated() {}
#[test] fn twice() {}
#[test] fn 拒绝() {}
mod locker { mod door { #[test] fn opens() {} #[test] fn opens_late() { panic!() } } }
"#;

#[test]
fn only_one_test_that_ran_and_passed_is_a_pass() {
    isolated(&[("RUST_TEST_NOCAPTURE", "1"), ("RUST_BACKTRACE", "1")], || {
        let targets =
            "[features]\nextra = []\n[[test]]\nname = 'custom'\nharness = false\n[workspace]\nmembers = ['a-b']";
        let project = Project::new(&[
            ("Cargo.toml", &format!("{MANIFEST}{targets}")),
            ("src/lib.rs", LIBRARY),
            ("src/main.rs", "fn main() {} #[test] fn twice() {}"),
            ("tests/custom.rs", r#"fn main() { std::fs::write("ran", "").unwrap() }"#),
            ("a-b/Cargo.toml", &MANIFEST.replace("parcel", "a-b")),
            ("a-b/src/lib.rs", "#[test] fn fails() { assert!(false) }"),
        ]);
        let providers = project.providers();
        for (selector, outcome, words) in [
            ("opens", Pass, "locker::door::opens (package parcel, lib parcel)"),
            ("door::opens", Pass, "passed"),
            ("parcel::locker::door::opens", Pass, "passed"),
            ("拒绝", Pass, "passed"),
            ("panics", Pass, "passed"),
            ("parcel/fails", Fail, "src/lib.rs:1:22: assertion `left == right` failed: sums\n  left: 2\n right: 3$"),
            ("a_b::fails", Fail, "\na-b/src/lib.rs:1:22: assertion failed: false$"),
            ("never_panics", Fail, "src/lib.rs:2:28: the test did not panic as expected"),
            ("panics_otherwise", Fail, "did not contain expected string"),
            ("returns_error", Fail, "jammed"),
            ("aborts", Fail, "signal 6"),
            ("fakes_and_fails", Fail, "found out"),
            ("ignored", Error, "did not run: it is ignored"),
            ("exits", Error, "gave no result"),
            ("fakes", Error, "gave no result"),
            ("floods", Error, "printing too much"),
            ("gated", Error, "`#[cfg]`"),
            ("twice", Error, "`twice (package parcel, bin parcel)`, `twice (package parcel, lib parcel)`"),
            ("fails", Error, "names 2 tests"),
            ("oor::opens", Error, "no test is named"),
            ("locker::door", Error, "no test is named"),
            ("", Error, "no test is named"),
            ("--list", Error, "no test is named"),
            ("opnes", Error, "did you mean `locker::door::opens`?"),
            ("a-b/opens", Error, "package `a-b` has no test named `opens`"),
            ("parcle/opens", Error, "no package `parcle`"),
            ("pending_door", Error, "the draft's placeholder"),
            ("src/lib.rs - accepts (line 3)", Error, "a doctest"),
            ("custom", Error, "is in a target with `harness = false`"),
        ] {
            check(providers.test(selector), outcome, words);
        }
        check(providers.tests.run(&Task::Whole), Pass, "built 18 tests");
        assert!(!project.path("ran").exists());
        check(project.providers_with(&CargoOptions::default(), 3).test("hangs"), Error, "`hangs` timed out after 3 s");
    });
}

#[test]
fn the_manifest_and_features_can_be_chosen() {
    isolated(&[], || {
        let project = Project::new(&[
            ("rust/Cargo.toml", &format!("{MANIFEST}[features]\nextra = []\n[workspace]")),
            ("rust/src/lib.rs", "#[test] #[cfg(feature = \"extra\")]\nfn gated() { panic!() }"),
        ]);
        let manifest = Some("rust/Cargo.toml".to_owned());
        let options = CargoOptions { manifest, features: vec!["extra".to_owned()], ..CargoOptions::default() };
        check(project.providers_with(&options, 120).test("gated"), Fail, "\nrust/src/lib.rs:2:14");
    });
}

#[test]
fn a_broken_project_gives_no_verdict() {
    isolated(&[], || {
        let project = Project::new(&[("src/lib.rs", "pub fn grams() -> u32 { true }\n#[test] fn passes() {}")]);
        check(project.providers().test("passes"), Error, "src/lib.rs:1:25: mismatched types: expected `u32`");
        project.write("Cargo.toml", "[package");
        check(project.providers().test("passes"), Error, "cargo cannot read the project: unclosed table");
        std::fs::remove_file(project.path("Cargo.toml")).unwrap();
        check(project.providers().test("passes"), Unavailable, "no Cargo.toml");
        check(project.providers().lint(), Unavailable, "no Cargo.toml");
    });
}

#[test]
fn without_cargo_both_are_unavailable() {
    isolated(&[("PATH", "/nowhere")], || {
        let project = Project::new(&[("src/lib.rs", "")]);
        let providers = project.providers();
        assert!(providers.tests.detect().is_err() && providers.clippy.detect().is_err());
        check(providers.test("passes"), Unavailable, "cannot start `cargo`");
        check(providers.lint(), Unavailable, "cannot start `cargo`");
    });
}
