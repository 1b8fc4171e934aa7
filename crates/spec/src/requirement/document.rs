//! Reads one typed document.

use intentc_base::{Diagnostic, Source, Span, shorten};

use super::front_matter::{Field, FrontMatter};
use super::lines::{self, Line, Place};
use super::markup::{bare, heading};
use super::sections::{Section, Sections};
use super::{Guidance, Requirement, Status, clauses, lists, scenarios};
use crate::{Link, RequirementId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Requirement,
    Decision,
    Guidance,
    Proposal,
}

/// Each kind's name and folder.
const KINDS: [(Kind, &str, &str); 4] = [
    (Kind::Requirement, "requirement", "requirements"),
    (Kind::Decision, "decision", "decisions"),
    (Kind::Guidance, "guidance", "guidance"),
    (Kind::Proposal, "proposal", "proposals"),
];

const STATUSES: [(&str, Status); 5] = [
    ("proposed", Status::Proposed),
    ("accepted", Status::Accepted),
    ("rejected", Status::Rejected),
    ("deprecated", Status::Deprecated),
    ("superseded", Status::Superseded),
];

impl Kind {
    pub fn of_path(path: &str) -> Option<Kind> {
        let (folder, _) = path.strip_prefix("knowledge/")?.split_once('/')?;
        KINDS.iter().find(|entry| entry.2 == folder).map(|entry| entry.0)
    }
}

pub(super) enum Document {
    Requirement(Box<Requirement>),
    Other(Link<RequirementId>, Option<Guidance>),
}

/// `None` if the document's id cannot be told.
pub(super) fn read(source: &Source, found: &mut Vec<Diagnostic>) -> Option<Document> {
    let front = FrontMatter::read(source.text(), found);
    let has_front_matter = source.text()[..front.body].ends_with("---");
    let kind = kind(source, &front, has_front_matter, found);
    let id = match front.get("id") {
        Some(field) => link(field, found),
        None => id_from_name(source, found),
    };
    let status = front.choice("status", &STATUSES, found);
    let exempt = front.choice("liveness", &[("auto", false), ("n/a", true), ("na", true)], found).unwrap_or(false);
    let supersedes = front.get("supersedes").and_then(|field| link(field, found));
    let lines = lines::read(source.text(), front.body, found);
    let Link { id, span: id_span } = id?;
    if kind != Kind::Requirement {
        check_other(kind, status, &lines, id_span, found);
        let guides = kind == Kind::Guidance && matches!(status, None | Some(Status::Proposed | Status::Accepted));
        let guidance = guides.then(|| Guidance::read(&id, source.name(), &lines));
        return Some(Document::Other(Link { id, span: id_span }, guidance));
    }
    let value = |key| front.get(key).map(|field| field.value.clone());
    let title = value("title").unwrap_or_default();
    let mut sections = Sections::split(lines, &title, found);
    Some(Document::Requirement(Box::new(Requirement {
        id,
        title,
        status,
        supersedes,
        replacement_note: sections.take(Section::Preamble).iter().find_map(replacement_note),
        exempt,
        tags: front.tags(),
        problem: prose(&sections.take(Section::Problem)),
        clauses: clauses::read(sections.take(Section::Requirements), found),
        scenarios: scenarios::read(sections.take(Section::Scenarios), found),
        dependencies: lists::links(&sections.take(Section::Dependencies), found),
        children: lists::links(&sections.take(Section::Children), found),
        source_trace: lists::entries(&sections.take(Section::SourceTrace)),
        open_questions: lists::entries(&sections.take(Section::OpenQuestions)),
        imported_from: value("source-file"),
        source_id: value("source-id"),
        scenarios_section: sections.scenarios,
        source: source.clone(),
        id_span,
        status_span: front.get("status").map_or(id_span, |field| field.span),
    })))
}

/// A document counts as a requirement if either its folder or its `kind` says so, lest one be lost.
fn kind(source: &Source, front: &FrontMatter, has_front_matter: bool, found: &mut Vec<Diagnostic>) -> Kind {
    let written = front.choice("kind", &KINDS.map(|(kind, name, _)| (name, kind)), found);
    let by_folder = Kind::of_path(source.name()).or(written).unwrap_or(Kind::Requirement);
    let (_, name, folder) = KINDS[by_folder as usize];
    let fault = match front.get("kind") {
        Some(field) if written.is_some_and(|kind| kind != by_folder) => {
            Some((format!("`kind: {}` does not agree with the folder `{folder}`", field.value), field.span))
        }
        None if has_front_matter && by_folder != Kind::Decision => {
            Some(("this document has no `kind`".to_owned(), first_line(source)))
        }
        _ => None,
    };
    found.extend(fault.map(|(message, span)| {
        Diagnostic::error("wrong-kind", message).at(span).help(format!("write `kind: {name}`, or move the file"))
    }));
    written.filter(|kind| *kind == Kind::Requirement).unwrap_or(by_folder)
}

fn first_line(source: &Source) -> Span {
    (0..source.text().lines().next().map_or(0, str::len)).into()
}

fn link(field: &Field, found: &mut Vec<Diagnostic>) -> Option<Link<RequirementId>> {
    let id = RequirementId::parse(field.value.trim_matches(['[', ']']));
    if id.is_none() {
        let fault =
            Diagnostic::error("bad-id", format!("`{}` is not one id", shorten(&field.value, 60))).at(field.span);
        found.push(fault.help("an id is ASCII letters and digits joined by hyphens, such as `REQ-DOOR`"));
    }
    Some(Link { id: id?, span: field.span })
}

/// `req-7-door.md` gives `REQ-7`.
fn id_from_name(source: &Source, found: &mut Vec<Diagnostic>) -> Option<Link<RequirementId>> {
    let mut parts = source.name().rsplit('/').next().unwrap_or_default().split(['-', '.']);
    let id = parts.next().zip(parts.next()).filter(|(_, number)| number.chars().all(|c| c.is_ascii_digit()));
    let id = id.and_then(|(letters, number)| RequirementId::parse(&format!("{letters}-{number}")));
    if id.is_none() {
        let fault = Diagnostic::error("bad-id", "this document has no id").at(first_line(source));
        found.push(fault.help("add a line such as `id: REQ-DOOR` to the front matter"));
    }
    Some(Link { id: id?, span: first_line(source) })
}

fn check_other(kind: Kind, status: Option<Status>, lines: &[Line], at: Span, found: &mut Vec<Diagnostic>) {
    let needed: &[&str] = match (kind, status) {
        (Kind::Guidance, _) => &["Scope", "Instructions"],
        (Kind::Decision, Some(Status::Accepted)) => &["Context", "Decision", "Consequences", "Alternatives Considered"],
        _ => &["Context", "Decision", "Consequences"],
    };
    let headings = || lines.iter().filter(|line| line.place == Place::Text).filter_map(|line| heading(&line.text));
    for name in needed.iter().filter(|name| !headings().any(|(_, written)| written.eq_ignore_ascii_case(name))) {
        let message = format!("this {} has no `## {name}`", KINDS[kind as usize].1);
        found.push(Diagnostic::warning("missing-section", message).at(at));
    }
}

fn replacement_note(line: &Line) -> Option<Link<RequirementId>> {
    let (id, _) = lists::leading_id(bare(&line.text).strip_prefix("Superseded by ")?, true)?;
    Some(Link { id, span: line.span })
}

pub(super) fn prose(lines: &[Line]) -> String {
    let lines: Vec<String> = lines.iter().map(|line| " ".repeat(line.indent) + &line.text).collect();
    lines.iter().map(|line| line.trim_end()).collect::<Vec<_>>().join("\n").trim().to_owned()
}
