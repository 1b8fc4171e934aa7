//! Real documents, from the folder that INTENTC_DATA names.

use intentc_intake::{Change, Options};

use crate::workspace::*;

#[test]
fn real_documents_give_their_counts() {
    let Ok(data) = std::env::var("INTENTC_DATA") else { return eprintln!("skipped: INTENTC_DATA is not set") };
    let read = |path: &str| std::fs::read_to_string(format!("{data}/requirement-docs/{path}")).unwrap();
    let (table, mut workspace) = (read("SOURCES.tsv"), Workspace::default());
    let rows: Vec<Vec<&str>> = table.lines().skip(1).map(|row| row.split('\t').collect()).collect();
    assert_eq!(rows.len(), 20);
    for row in &rows {
        let (file, text) = (row[0], read(row[0]));
        let import = workspace.take(vec![reading(file, text.as_bytes(), &Options::default()).unwrap()]);
        let import = import.unwrap_or_else(|faults| panic!("{faults}"));
        let (found, counted) = (&import.sources[0], [row[5], row[6]].map(|count| count.parse::<usize>().unwrap()));
        if row[7].contains("approximate") {
            assert!(found.requirements.abs_diff(counted[0]) <= 2, "{file}: {}", found.requirements);
        } else if row[7].contains("distinct names") {
            // What a leftover section repeats is counted once.
            let main = text.rsplit_once("\n## Requirements").unwrap().1;
            let expected = ["### Requirement:", "#### Scenario:"].map(|heading| main.matches(heading).count());
            assert_eq!([found.requirements, found.scenarios], expected, "{file}");
        } else {
            // A PRD's column of acceptance gives scenarios, which the table does not count.
            let scenarios = if file.starts_with("prd/") { 0 } else { found.scenarios };
            assert_eq!([found.requirements, scenarios], counted, "{file}");
        }
        assert!(import.requirements.iter().all(|one| one.change == Change::Added), "{file}");
        assert!(
            workspace
                .changes(file, &text.replace('\n', "\r\n").replace("\r\r", "\r"))
                .iter()
                .all(|it| *it == Change::Unchanged)
        );
    }
    assert!(!workspace.knowledge().diagnostics.has_errors());
}
