//! Holds the reference pages to the code. `UPDATE_EXPECT=1 cargo test --bin intentc` writes them anew.

use std::fs;

use clap::{Arg, Command, CommandFactory};
use expect_test::expect_file;

const GENERATED: &str = "This page is generated from the code.";

fn root() -> Command {
    let mut root = crate::Cli::command();
    root.build();
    root
}

/// Every command that can be run, by its full name.
fn leaves(command: &Command, name: String) -> Vec<(String, Command)> {
    let own = command.get_subcommands().filter(|one| one.get_name() != "help");
    match command.has_subcommands() {
        true => own.flat_map(|one| leaves(one, format!("{name} {}", one.get_name()))).collect(),
        false => vec![(name, command.clone())],
    }
}

fn arguments(command: &Command, are_global: bool) -> impl Iterator<Item = &Arg> {
    let is_own = move |arg: &&Arg| arg.is_global_set() == are_global && arg.get_id() != "help";
    command.get_arguments().filter(is_own)
}

/// What it may be given, and what it is when it is not.
fn terms(arg: &Arg) -> String {
    let values: Vec<_> = arg.get_possible_values().iter().map(|value| format!("`{}`", value.get_name())).collect();
    let terms = [
        (arg.is_required_set() && !arg.is_positional()).then(|| "required".to_owned()),
        (!values.is_empty()).then(|| format!("one of {}", values.join(", "))),
        arg.get_env().map(|name| format!("or `{}`", name.display())),
        arg.get_default_values().first().map(|value| format!("by default `{}`", value.display())),
    ];
    let terms: Vec<String> = terms.into_iter().flatten().filter(|_| arg.get_action().takes_values()).collect();
    if terms.is_empty() { String::new() } else { format!(" ({})", terms.join("; ")) }
}

fn spelling(arg: &Arg) -> String {
    let short = arg.get_short().filter(|_| arg.get_long().is_some()).map(|short| format!("-{short}, "));
    format!("{}{}{arg}", short.unwrap_or_default(), if arg.is_last_set() { "-- " } else { "" })
}

fn table<'a>(arguments: impl Iterator<Item = &'a Arg>) -> String {
    let row = |arg: &Arg| {
        let help = arg.get_help().unwrap_or_else(|| panic!("`{arg}` has no help"));
        let cells = [format!("`{}`", spelling(arg)), format!("{help}{}", terms(arg))];
        format!("| {} |\n", cells.map(|cell| cell.replace('|', "\\|")).join(" | "))
    };
    let rows: String = arguments.map(row).collect();
    if rows.is_empty() { rows } else { format!("\n| Argument | Meaning |\n| --- | --- |\n{rows}") }
}

/// Scripts rely on every line, so one may be added, unless it is required, and none changed or taken away.
#[test]
fn the_commands_and_flags() {
    let root = root();
    let lines = |name: &str, command, are_global| -> String {
        arguments(command, are_global).map(|arg| format!("{name} {}{}\n", spelling(arg), terms(arg))).collect()
    };
    let aliases =
        root.get_subcommands().flat_map(|one| one.get_all_aliases().map(move |alias| (alias, one.get_name())));
    let mut outline = lines("intentc", &root, true);
    outline.extend(aliases.map(|(alias, name)| format!("intentc {alias} is {name}\n")));
    let leaves = leaves(&root, "intentc".to_owned());
    outline.extend(leaves.iter().map(|(name, command)| format!("{name}\n{}", lines(name, command, false))));
    insta::assert_snapshot!("commands", outline);
}

#[test]
fn the_page_of_commands() {
    let root = root();
    let is_temporal = |arg: &&Arg| ["temporal", "task-queue"].contains(&arg.get_long().unwrap_or_default());
    let section = |(name, command): (String, Command)| {
        let remote =
            if command.get_arguments().any(|arg| is_temporal(&arg)) { " It takes the Temporal options." } else { "" };
        let own = table(arguments(&command, false).filter(|arg| !is_temporal(arg)));
        format!("\n## {name}\n\n{}.{remote}\n{own}", command.get_about().unwrap())
    };
    let page = format!(
        "# Commands\n\n{GENERATED} `req` is short for `requirements`.\n\n{}\n\nEvery command takes these options:\n{}\n\
         Some take the [Temporal](temporal.md) options:\n{}{}",
        crate::EXIT_STATUS,
        table(arguments(&root, true)),
        table(root.find_subcommand("run").unwrap().get_arguments().filter(is_temporal)),
        leaves(&root, "intentc".to_owned()).into_iter().map(section).collect::<String>(),
    );
    expect_file!["../../../docs/commands.md"].assert_eq(&page);
}

/// A rule's file opens with its codes and its explanation.
fn rules(folder: &str) -> String {
    let files = fs::read_dir(format!("{}/../{folder}", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let entry = |file: std::io::Result<fs::DirEntry>| {
        let text = fs::read_to_string(file.unwrap().path()).unwrap();
        let lines: Vec<&str> = text.lines().map_while(|line| line.strip_prefix("//!")).map(str::trim).collect();
        let (codes, explanation) =
            lines.join("\n").split_once(": ").map(|(a, b)| (a.replace('\n', " "), b.to_owned()))?;
        let (first, rest) = explanation.split_at(1);
        codes.starts_with('`').then(|| format!("\n### {codes}\n\n{}{rest}\n", first.to_uppercase()))
    };
    let mut entries: Vec<String> = files.filter_map(entry).collect();
    entries.sort();
    entries.concat()
}

#[test]
fn the_page_of_rules() {
    let page = format!(
        "# Rules\n\n{GENERATED} Faults that keep a file from being read at all are listed with its format.\n\n\
         ## Intents\n\nEach of these is an error.\n{}\n## Requirements\n{}\n## Contracts\n{}",
        rules("ir/src/validate"),
        rules("spec/src/lint"),
        rules("spec/src/contract/lint"),
    );
    expect_file!["../../../docs/rules.md"].assert_eq(&page);
}
