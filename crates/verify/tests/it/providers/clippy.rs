use intentc_verify::providers::Outcome::{Error, Fail, Pass};

use super::project::{Project, check, isolated};

#[test]
fn errors_fail_and_warnings_are_counted() {
    isolated(&[], || {
        let project = Project::new(&[("src/lib.rs", "pub fn one() -> u32 { return 1; }")]);
        check(project.providers().lint(), Pass, "no errors and 1 warning\n");
        project.restore("src/lib.rs", "pub fn same(n: u32) -> bool { n == n }");
        let evidence = project.providers().lint();
        assert_eq!(evidence.findings.len(), 1);
        check(evidence, Fail, "src/lib.rs:1:31: equal expressions as operands to `==` [clippy::eq_op]");
        project.write(".cargo/config.toml", "[alias]\nclippy = 'check'");
        check(project.providers().lint(), Error, "alias");
    });
}

#[test]
fn a_new_settings_file_counts() {
    isolated(&[], || {
        let project = Project::new(&[("src/lib.rs", "#![deny(clippy::disallowed_names)] pub fn f(x: u8) -> u8 { x }")]);
        check(project.providers().lint(), Pass, "no warnings");
        project.restore("clippy.toml", "disallowed-names = ['x']");
        check(project.providers().lint(), Fail, "disallowed_names");
    });
}
