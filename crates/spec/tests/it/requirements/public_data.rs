//! agent-spec's own workspace, from the folder that INTENTC_DATA names.

use std::fs;
use std::path::{Path, PathBuf};

use intentc_spec::lint::lint;
use intentc_spec::units::{UnitStatus, work_units};

use super::*;

fn open(root: &Path) -> Knowledge {
    let (mut folders, mut sources) = (vec![root.join("knowledge")], Vec::new());
    while let Some(folder) = folders.pop() {
        for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            let name = path.strip_prefix(root).unwrap().to_str().unwrap().replace('\\', "/");
            if path.is_dir() {
                folders.push(path);
            } else if Knowledge::wants(&name) {
                sources.push(intentc_base::decode(&name, &fs::read(path).unwrap()).unwrap());
            }
        }
    }
    Knowledge::read(sources)
}

#[test]
fn a_real_workspace_opens_with_its_counts() {
    let Some(data) = std::env::var_os("INTENTC_DATA") else { return eprintln!("skipped: INTENTC_DATA is not set") };
    let root = PathBuf::from(data).join("agent-spec-workspace");
    let corpus = adopted(open(&root));
    let knowledge = &corpus.knowledge;
    assert!(knowledge.diagnostics.is_empty(), "{}", knowledge.diagnostics);
    assert_eq!((knowledge.requirements.len(), knowledge.other_ids.len()), (38, 1));
    let counts = fs::read_to_string(root.join("counts.tsv")).unwrap();
    for row in counts.lines().map(|row| row.split('\t').collect::<Vec<_>>()).filter(|row| row[0] == "requirement") {
        let requirement = &knowledge.requirements[&id(row[2])];
        let mut dependencies: Vec<_> = requirement.dependencies.iter().map(|link| link.id.as_str()).collect();
        dependencies.sort();
        let dependencies = if dependencies.is_empty() { "-".to_owned() } else { dependencies.join(",") };
        let (clauses, scenarios) = (requirement.clauses.len().to_string(), requirement.scenarios.len().to_string());
        // The table counts each line of this document's wrapped clauses.
        let expected = if row[2] == "REQ-CODE-GRAPH-PROVIDER-KIT" { "8" } else { row[4] };
        assert_eq!(
            [requirement.status.unwrap().to_string(), clauses, scenarios, dependencies],
            [row[3], expected, row[5], row[6]]
        );
    }

    let found = lint(&corpus);
    let count = |code: &str| found.iter().filter(|found| found.code == code).count();
    // Its superseded requirement names a replacement only in a remark.
    assert_eq!(["no-replacement", "no-scenario", "no-keyword", "shared-clause-id"].map(count), [1, 9, 2, 3]);
    assert_eq!(found.len(), 15, "{found}");

    let units = work_units(&corpus);
    assert_eq!(units[&id("REQ-INTENT-CODE-LINKER")].reasons, ["it depends on REQ-CODE-GRAPH-IR, which is blocked"]);
    let count = |status| units.values().filter(|unit| unit.status == status).count();
    // Six of the 27 units that agent-spec calls ready depend on one that is blocked or proposed.
    assert_eq!([UnitStatus::Executable, UnitStatus::Blocked, UnitStatus::Informational].map(count), [21, 15, 2]);
}
