//! A small Python project, with finished work on the price and an open contract for a weight limit.

use serde_json::Value;

use crate::parcel::Parcel;

pub const LIMIT: &str = "specs/task-limit.spec.md";

/// Shell commands that do the work, and that write its test.
pub const WRITE_CODE: &str = "printf 'def price(kg):\\n    if kg > 30:\\n        raise ValueError(kg)\\n    return 300 * kg\\n' > src/postage.py\n";
pub const WRITE_TEST: &str = "printf 'import pytest\\nfrom postage import price\\n\\n\\ndef test_limit():\\n    with pytest.raises(ValueError):\\n        price(31)\\n' > tests/test_limit.py\n";

pub fn postage() -> Parcel {
    let tests = "from postage import price\n\n\ndef test_price():\n    assert price(2) == 600\n\n\ndef test_nothing_is_free():\n    assert price(1) > 0\n";
    let project = Parcel::of(&[
        ("pyproject.toml", "[project]\nname = 'postage'\nversion = '1'\n[tool.ruff]\nlint.select = ['F']\n"),
        ("src/postage.py", "def price(kg):\n    return 300 * kg\n"),
        ("tests/test_price.py", tests),
        ("README.md", "Postage\n"),
    ]);
    project.json(0, &["init", "--adopt"]);
    project.require("price", "- src/**\n- tests/**", &["test_price"]);
    project.json(0, &["verify"]);
    project.json(0, &["archive"]);
    project.commit();
    project.require("limit", "- src/**\n- tests/**", &["tests/test_limit.py::test_limit"]);
    project.commit();
    project
}

impl Parcel {
    /// The agent is a shell script, in which `$INTENTC` is the program.
    #[track_caller]
    pub fn implement(&self, exit: i32, options: &[&str], script: &str) -> Value {
        let script = format!("INTENTC={}\n{script}", env!("CARGO_BIN_EXE_intentc"));
        self.json(exit, &[&["implement"], options, &["--", "sh", "-ec", &script]].concat())
    }

    pub fn shell(&self, script: &str) {
        assert!(
            std::process::Command::new("sh")
                .args(["-ec", script])
                .current_dir(self.path(""))
                .status()
                .unwrap()
                .success()
        );
    }
}
