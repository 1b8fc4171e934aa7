//! The guides, as a reader follows them: each `sh` block is run, and the `text` block after it must be in its output.

use std::process::Command;

use crate::parcel::*;
use crate::sandbox::*;

struct Reader {
    home: Sandbox,
    /// All that has been printed.
    transcript: String,
}

impl Reader {
    /// The last word that came after `lead`.
    fn last(&self, lead: &str) -> &str {
        let rest = self.transcript.rsplit(lead).next().unwrap();
        rest.split(|c: char| !c.is_ascii_hexdigit()).next().unwrap()
    }

    fn run(&mut self, block: &str) -> String {
        let line = |line: &str| match line.split_once("# exits ") {
            Some((command, status)) => format!("status=0; {command} || status=$?; test $status = {status}\n"),
            // The small model stands in for the real one, and may well ask what is meant.
            None if line.starts_with("intentc do ") => format!("{line} || test $? = 3\n"),
            None => format!("{line}\n"),
        };
        let script: String = block.lines().map(line).collect();
        let script = script.replace(" RUN", &format!(" r-{}", self.last("Run r-")));
        let script = script.replace(" HASH", &format!(" {}", self.last("`intentc approve ")));
        let place = self.home.outside("folder");
        let programs = std::path::Path::new(env!("CARGO_BIN_EXE_intentc")).parent().unwrap();
        let mut shell = Command::new("sh");
        shell.args(["-ec", &format!("exec 2>&1\n{script}pwd > {}", place.display())]);
        shell.current_dir(std::fs::read_to_string(&place).map_or(self.home.path(""), |folder| folder.trim().into()));
        shell.env("PATH", format!("{}:{}", programs.display(), std::env::var("PATH").unwrap()));
        self.home.write("gitconfig", "[user]\nname = reader\nemail = reader@example.com");
        shell.env("GIT_CONFIG_GLOBAL", self.home.path("gitconfig")).env_remove("CARGO_TARGET_DIR");
        let finished = with_small_model(shell.env_remove("INTENTC_SIGNING_KEY")).output().unwrap();
        let said = String::from_utf8(finished.stdout).unwrap();
        assert!(finished.status.success(), "{block}\n{said}");
        self.transcript += &said;
        said
    }
}

/// `…` stands for whatever differs from run to run.
fn follow(page: &str) {
    let (mut reader, mut said, mut checked) =
        (Reader { home: Sandbox::empty(), transcript: String::new() }, String::new(), 0);
    for block in repository_file(page).split("```").skip(1).step_by(2) {
        match block.split_once('\n').unwrap() {
            ("sh", commands) => said = reader.run(commands),
            ("text", shown) => {
                for part in shown.split(['\n', '…']).map(str::trim) {
                    assert!(said.contains(part), "{page} shows {part:?}, which is not in:\n{said}");
                    checked += 1;
                }
            }
            (other, _) => panic!("{page} has a block of `{other}`, which nothing checks"),
        }
    }
    assert!(checked > 5);
}

#[test]
fn the_guide_to_requests() {
    follow("docs/guide-requests.md");
}

#[test]
fn the_guide_to_requirements() {
    follow("docs/guide-requirements.md");
}

#[test]
fn the_recipe_for_ci_passes_finished_work_and_fails_a_regression() {
    let (project, page) = (Parcel::new(), repository_file("docs/installing.md"));
    let steps: Vec<&str> = page.lines().filter_map(|line| line.trim().strip_prefix("run: intentc ")).collect();
    assert_eq!(steps.len(), 2);
    project.passes();
    project.json(0, &["archive"]);
    project.commit();
    let runner = Sandbox::empty();
    project.git(&["clone", "-q", ".", runner.path("").to_str().unwrap()]);
    for (limit, exit) in [("2000", 0), ("9000", 1)] {
        runner.edit(CODE, "2000", limit);
        for step in &steps {
            let step = step.replace('"', "").replace("$GITHUB_BASE_REF", "main");
            let step = step.replace("$RUNNER_TEMP", runner.outside("").to_str().unwrap());
            runner.json(exit, &Vec::from_iter(step.split(' ')));
        }
    }
}
