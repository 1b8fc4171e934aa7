mod boundaries;
mod planning;
mod reading;

use intentc_base::{Diagnostics, Source};
use intentc_spec::contract::{Contract, Contracts};

const TASK: &str = "spec: task
name: \"Weight limit\"
satisfies: [REQ-WEIGHT]
---
## Intent
Turn away parcels above 2000 grams.
## Boundaries
### Allowed Changes
- src/**
## Completion Criteria
Scenario: Heavy parcel is rejected
  Test: rejects_heavy_parcel
  Given a parcel of 2001 grams
  When the locker checks it
  Then the check returns false
";

fn read(files: &[(&str, &str)]) -> Contracts {
    Contracts::read(files.iter().map(|(path, text)| Source::new(*path, *text)).collect())
}

fn edited(from: &str, to: &str) -> String {
    assert!(TASK.contains(from), "{from}");
    TASK.replacen(from, to, 1)
}

fn sound(text: &str) -> Contract {
    let mut read = read(&[("specs/task.spec.md", text)]);
    read.contracts.pop().unwrap_or_else(|| panic!("{text}\n{}", read.diagnostics)).1
}

fn codes(diagnostics: &Diagnostics) -> Vec<&str> {
    diagnostics.iter().map(|diagnostic| diagnostic.code.as_str()).collect()
}
