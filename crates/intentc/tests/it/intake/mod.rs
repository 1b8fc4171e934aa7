//! Requirements as people write them, through the command line.

mod cases;
mod flows;

use serde_json::Value;

use crate::parcel::Parcel;

/// A repository that holds a copy of a case, and is a workspace.
pub fn case(name: &str) -> Parcel {
    let project = Parcel::of(&[]);
    project.shell(&format!("cp -r {}/tests/cases/{name}/. .", env!("CARGO_MANIFEST_DIR")));
    project.json(0, &["init", "--adopt"]);
    project
}

impl Parcel {
    #[track_caller]
    pub fn import(&self, exit: i32, args: &[&str]) -> Value {
        self.json(exit, &[&["req", "import"], args].concat())
    }

    /// The document of a requirement.
    #[track_caller]
    pub fn document(&self, id: &str) -> String {
        self.read(crate::sandbox::string(&self.json(0, &["req", "status", id])["file"]))
    }

    /// Maps and accepts all of a source, and accepts one contract for it with these tests in order.
    pub fn bind_feature(&self, source: &str, tests: &[&str]) -> String {
        self.json(0, &["req", "map", source, "--yes"]);
        self.json(0, &["req", "transition", source, "--to", "accepted"]);
        let drafted = self.json(0, &["contract", "draft", "--feature", source]);
        let file = crate::sandbox::string(&drafted["contracts"][0]["file"]);
        let mut tests = tests.iter();
        let bind = |line: &str| match line.starts_with("  Test: ") {
            true => format!("  Test: {}\n", tests.next().unwrap()),
            false => format!("{line}\n"),
        };
        self.write(file, self.read(file).lines().map(bind).collect::<String>());
        assert_eq!(tests.next(), None);
        self.json(0, &["contract", "accept", file]);
        file.to_owned()
    }
}
