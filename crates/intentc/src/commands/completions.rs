use clap::CommandFactory;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap_complete::Shell;
use serde_json::json;

use crate::reply::{Exit, Reply};

/// Print a script with which a shell completes intentc's commands and flags
#[derive(clap::Args)]
pub struct Args {
    /// The shell that will read it
    #[arg(value_parser = PossibleValuesParser::new(["bash", "fish", "zsh"]).try_map(|name| name.parse::<Shell>()))]
    shell: Shell,
}

impl Args {
    pub fn run(self) -> Reply {
        let script = script(self.shell);
        Reply::new(Exit::Done).saying(script.lines().map(str::to_owned)).with(json!({ "script": script }))
    }
}

fn script(shell: Shell) -> String {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut crate::Cli::command(), "intentc", &mut script);
    String::from_utf8_lossy(&script).into_owned()
}

#[test]
fn bash_completes_a_command_and_a_flag() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, script(Shell::Bash)).unwrap();
    let complete = r#"source "$0"; COMP_WORDS=(intentc "$@"); COMP_CWORD=$#
        _intentc intentc "${COMP_WORDS[$#]}" "${COMP_WORDS[$# - 1]}"; echo "${COMPREPLY[*]}""#;
    for (typed, offered) in [("ver", "verify"), ("verify --aff", "--affected"), ("req trans", "transition")] {
        let mut bash = std::process::Command::new("bash");
        let said = bash.args(["-c", complete]).arg(file.path()).args(typed.split(' ')).output().unwrap().stdout;
        assert_eq!(String::from_utf8_lossy(&said).trim(), offered);
    }
}
