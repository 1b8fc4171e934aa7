use std::fs;

use intentc_verify::providers::Outcome::{Error, Fail, Pass};

use super::project::{MANIFEST, Project, check, isolated};

const GOOD: &str = "pub const LIMIT: u32 = 2000; #[test] fn holds() { assert_eq!(LIMIT, 2000) }";
const BAD: &str = "pub const LIMIT: u32 = 9000; #[test] fn holds() { assert_eq!(LIMIT, 2000) }";

#[test]
fn an_edit_with_an_old_time_is_seen() {
    isolated(&[], || {
        let project = Project::new(&[("src/lib.rs", GOOD)]);
        assert!(project.bare_cargo(&["test", "--lib"]));
        project.restore("src/lib.rs", BAD);
        assert!(project.bare_cargo(&["test", "--lib"]), "cargo itself should miss the edit");
        check(project.providers().test("holds"), Fail, "9000");

        // The sources are as last stamped, but something else has built others meanwhile.
        project.write("src/lib.rs", GOOD);
        assert!(project.bare_cargo(&["test", "--lib"]));
        project.restore("src/lib.rs", BAD);
        check(project.providers().test("holds"), Fail, "9000");

        project.restore("src/lib.rs", GOOD);
        check(project.providers().test("holds"), Pass, "passed");
    });
}

#[test]
fn a_shared_target_folder_does_not_lend_its_pass() {
    isolated(&[], || {
        let shared = tempfile::tempdir().unwrap();
        let config = format!("[build]\ntarget-dir = '{0}/target'\nbuild-dir = '{0}/build'", shared.path().display());
        let code = [GOOD, BAD].map(|code| format!("{code}\n#[test] fn other() {{}}"));
        let [good, bad] = code.map(|code| Project::new(&[("src/lib.rs", &code), (".cargo/config.toml", &config)]));
        let first = good.providers();
        check(first.test("other"), Pass, "passed");
        check(bad.providers().test("holds"), Fail, "9000");
        check(first.test("holds"), Error, "another build replaced");
    });
}

const SCRIPT: &str = r#"fn main() { println!("cargo::rustc-env=DATA={}", std::fs::read_to_string("data").unwrap()) }"#;
const PROGRAM: &str = r#"fn main() { print!("a{}{}", env!("DATA"), part::TEXT) }"#;
const PRINTS: &str = r#"#[test] fn prints() {
    let output = std::process::Command::new(env!("CARGO_BIN_EXE_parcel")).output().unwrap();
    panic!("<{}>", String::from_utf8(output.stdout).unwrap())
}"#;

#[test]
fn programs_scripts_and_dependencies_are_rebuilt_only_when_changed() {
    isolated(&[], || {
        let project = Project::new(&[
            ("Cargo.toml", &format!("{MANIFEST}[dependencies]\npart.path = 'part'")),
            ("build.rs", SCRIPT),
            ("data", "a"),
            ("src/main.rs", PROGRAM),
            ("tests/prints.rs", PRINTS),
            ("examples/shown.rs", "fn main() {}"),
            ("part/Cargo.toml", &(MANIFEST.replace("parcel", "part") + "[lib]\ncrate-type = ['cdylib', 'rlib']")),
            ("part/src/lib.rs", r#"pub const TEXT: &str = include_str!("some text");"#),
            ("part/src/some text", "a"),
        ]);
        let verify = || {
            let providers = project.providers();
            std::thread::scope(|scope| {
                scope.spawn(|| check(providers.lint(), Pass, "no errors"));
                check(providers.test("prints"), Fail, "<aaa>");
            });
            let units = fs::read_dir(project.path("target/debug/.fingerprint")).unwrap();
            let mut built: Vec<_> = units
                .map(|unit| unit.unwrap().path())
                .map(|unit| (unit.metadata().unwrap().modified().unwrap(), unit))
                .collect();
            built.sort();
            built
        };
        assert_eq!(verify(), verify());

        project.restore("data", "b");
        check(project.providers().test("prints"), Fail, "<aba>");
        project.restore("build.rs", &SCRIPT.replace("DATA={}", "DATA={}\\ncargo::rerun-if-changed=data"));
        project.restore("part/src/some text", "b");
        check(project.providers().test("prints"), Fail, "<abb>");
        project.restore("src/main.rs", &PROGRAM.replace("a{}", "b{}"));
        check(project.providers().test("prints"), Fail, "<bbb>");
        project.restore("data", "c");
        check(project.providers().test("prints"), Fail, "<bcb>");
    });
}
