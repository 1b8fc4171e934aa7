mod hashing;
mod linting;
mod public_data;
mod reading;
mod scheduling;

use intentc_base::{Diagnostics, Source};
use intentc_spec::governance::{Action, Entry, Move, Records, Subject};
use intentc_spec::requirement::{Knowledge, Requirement, Status};
use intentc_spec::{Corpus, RequirementId};

const WEIGHT: &str = "---
kind: requirement
id: REQ-WEIGHT
title: \"Weight limit\"
status: accepted
---
## Problem
Lockers jam under heavy parcels.
## Requirements
[REQ-WEIGHT-MAX] The locker MUST reject a parcel above 2000 grams.
## Scenarios
Scenario: Heavy parcel is rejected
  Given a parcel of 2001 grams
  When the locker checks it
  Then the check returns false
## Source Trace
- ticket 12
";

const CHINESE: &str = "---
kind: requirement
id: REQ-WEIGHT
title: 重量上限
status: accepted
---
## Problem
过重的包裹会卡住柜门。
## Requirements
[REQ-WEIGHT-MAX] 快递柜必须拒收超过 2000 克的包裹。
## Scenarios
场景: 拒收超重包裹
  假设 包裹超过当前上限
  当 快递柜称重
  那么 检查不通过
## Source Trace
- 工单 12
";

/// `text` with `from` replaced by `to` or, if `from` is empty, with `to` at its end.
fn edit(text: &str, from: &str, to: &str) -> String {
    assert!(text.contains(from), "`{from}` is not in the document");
    if from.is_empty() { format!("{text}{to}\n") } else { text.replacen(from, to, 1) }
}

fn id(text: &str) -> RequirementId {
    RequirementId::parse(text).unwrap()
}

fn knowledge(texts: &[String]) -> Knowledge {
    let source = |(n, text): (usize, &String)| Source::new(format!("knowledge/requirements/r{n}.md"), text.as_str());
    Knowledge::read(texts.iter().enumerate().map(source).collect())
}

/// The requirement in a document that must read without an error.
fn read(text: &str) -> Requirement {
    let knowledge = knowledge(&[text.to_owned()]);
    assert!(!knowledge.diagnostics.has_errors(), "{text}\n{}", knowledge.diagnostics);
    knowledge.requirements[0].clone()
}

/// A sound requirement `REQ-NAME`, with `more` at its end.
fn document(name: &str, status: &str, more: &str) -> String {
    WEIGHT.replace("WEIGHT", name).replace("accepted", status) + more
}

fn depending(name: &str, status: &str, on: &str) -> String {
    document(name, status, &format!("## Dependencies\n- {on}\n"))
}

fn entry(action: Action, requirement: &Requirement) -> Entry {
    Entry::new(action, requirement.hash(), "tester", "2026-01-01T00:00:00Z", None)
}

/// Records the status that each requirement says it has.
fn adopted(knowledge: Knowledge) -> Corpus {
    let mut records = Records::default();
    for requirement in knowledge.requirements.values() {
        if let Some(status) = requirement.status.filter(|status| *status != Status::Proposed) {
            records
                .append(&Subject::Requirement(requirement.id.clone()), [entry(Move::To(status).action(), requirement)]);
        }
    }
    Corpus::new(knowledge, Default::default(), records)
}

fn corpus(texts: &[String]) -> Corpus {
    adopted(knowledge(texts))
}

fn recording(corpus: Corpus, subject: &str, action: Action, replaced_by: Option<&str>) -> Corpus {
    let Corpus { knowledge, contracts, mut records, .. } = corpus;
    let entry = Entry { replaced_by: replaced_by.map(id), ..entry(action, &knowledge.requirements[&id(subject)]) };
    records.append(&Subject::Requirement(id(subject)), [entry]);
    Corpus::new(knowledge, contracts, records)
}

fn codes(diagnostics: &Diagnostics) -> String {
    let codes = diagnostics.iter().map(|found| format!("{:?} {}", found.severity, found.code).to_lowercase());
    codes.collect::<Vec<_>>().join(", ")
}
