//! A candidate's document, proved to read back as the candidate.

use intentc_base::{Diagnostic, Diagnostics, Hash, Source, Span, shorten};

use super::candidate::{Body, Candidate, Fields, Text};
use super::fingerprint::{Document, fingerprint};
use super::writer;
use intentc_spec::requirement::{Knowledge, Requirement};
use intentc_spec::{RequirementId, without_layout};

/// An id is part of file names, which most file systems keep under 256 bytes.
const LONGEST_ID: usize = 120;

pub struct Draft<'a> {
    pub candidate: &'a Candidate,
    pub requirement: Requirement,
    pub hash: Hash,
    origins: Origins,
}

impl<'a> Draft<'a> {
    pub fn of(candidate: &'a Candidate, found: &mut Diagnostics) -> Option<Draft<'a>> {
        let (lines, trace) = (writer::lines(candidate), writer::trace(candidate));
        let mut faults = Diagnostics::default();
        let mut draft = Draft::read_back(candidate, lines.iter().chain(&trace), &mut faults);
        if faults.has_errors() && matches!(candidate.body, Body::Markdown(_)) {
            // It may have a Source Trace of its own, under any of the headings that are read as one.
            faults.clear();
            draft = Draft::read_back(candidate, lines.iter(), &mut faults);
        }
        let draft = draft.filter(|_| !faults.has_errors());
        found.extend(faults.in_source(&candidate.source));
        draft
    }

    fn read_back<'l>(
        candidate: &'a Candidate,
        lines: impl Iterator<Item = &'l Text>,
        faults: &mut Diagnostics,
    ) -> Option<Draft<'a>> {
        let id = &candidate.id;
        if id.as_str().len() > LONGEST_ID {
            let message = format!("this id has more than {LONGEST_ID} characters");
            faults.push(Diagnostic::error("import-bad-id", message).at(candidate.span));
        }
        let (mut text, mut origins) = (String::new(), Origins(Vec::new()));
        for line in lines {
            if let Some(control) = line.value.chars().find(|c| c.is_control() && *c != '\t') {
                let message = format!("{id} would hold the control character U+{:04X}", u32::from(control));
                let help = "remove it from the text, or from the file's name";
                faults.push(Diagnostic::error("import-bad-text", message).at(line.span).help(help));
            }
            origins.0.push((text.len(), line.span));
            text.extend([&line.value, "\n"]);
        }
        if faults.has_errors() {
            return None;
        }

        let mut read = Knowledge::read(vec![Source::new("knowledge/requirements/imported.md", text)]);
        for mut fault in read.diagnostics {
            fault.span = Some(fault.span.map_or(candidate.span, |span| origins.of(span)));
            fault.source = None;
            faults.push(fault);
        }
        if faults.has_errors() {
            return None;
        }
        let requirement = read.requirements.swap_remove(id);
        let difference =
            requirement.as_ref().map_or(Some((id.as_str(), candidate.span)), |read| misread(candidate, read));
        if let Some((text, span)) = difference {
            let message = format!("`{}` would not be read from the document of {id} as it is meant", shorten(text, 60));
            let help = "part of it looks like the document's own syntax, such as a comment or a bracket; reword it";
            faults.push(Diagnostic::error("import-bad-text", message).at(span).help(help));
        }
        requirement.map(|requirement| Draft { candidate, hash: fingerprint(&requirement), requirement, origins })
    }

    /// Changes whenever the candidate asks for something else.
    pub fn meaning(&self) -> String {
        crate::wording::digest(&self.requirement.hash())
    }

    pub fn hash_line(&self) -> String {
        format!("source-hash: {}", self.hash)
    }

    /// The whole document, to stand in the place of `existing` if there is one, and to keep its own `scenarios`.
    pub fn text(&self, existing: Option<&Document>, scenarios: Option<&str>, line_end: &str) -> String {
        let hash_line = self.hash_line();
        let with_scenarios = scenarios.map(|section| self.requirement.text_with_scenarios(section));
        let mut document = Document::split(with_scenarios.as_deref().unwrap_or(self.requirement.source.text()));
        document.set("source-hash", [hash_line.as_str()]);
        if let Some(existing) = existing {
            document.set("status", existing.line("status").into_iter().chain(existing.line("supersedes")));
        }
        document.join(line_end)
    }

    pub fn dangling_links(&self, is_known: &dyn Fn(&RequirementId) -> bool) -> Vec<Diagnostic> {
        let links = self.requirement.dependencies.iter().chain(&self.requirement.children);
        let dangling = links.filter(|link| !is_known(&link.id)).map(|link| {
            let message = format!(
                "{} names {}, which is neither in this import nor in the workspace",
                self.candidate.id, link.id
            );
            Diagnostic::error("import-dangling-link", message)
                .at(self.origins.of(link.span))
                .in_source(&self.candidate.source)
                .help("correct the id, or import the file that has it in the same command")
        });
        dangling.collect()
    }
}

/// Where each line of a document starts, and where in the source it came from.
struct Origins(Vec<(usize, Span)>);

impl Origins {
    fn of(&self, span: Span) -> Span {
        self.0[self.0.partition_point(|(start, _)| *start <= span.start) - 1].1
    }
}

fn same(a: &str, b: &str) -> bool {
    without_layout(a) == without_layout(b)
}

/// The first text of `candidate` that `read` does not have as it is.
fn misread<'a>(candidate: &'a Candidate, read: &Requirement) -> Option<(&'a str, Span)> {
    let file = candidate.source.name();
    if !same(&candidate.title, &read.title) {
        return Some((&candidate.title, candidate.span));
    }
    if read.imported_from.as_deref() != Some(file) {
        return Some((file, candidate.span));
    }
    if !same(&candidate.tags.join(","), &read.tags.join(",")) {
        return Some(("tags", candidate.span));
    }
    let Body::Fields(fields) = &candidate.body else { return None };
    let has_the_same_parts = fields.clauses.len() == read.clauses.len()
        && fields.scenarios.len() == read.scenarios.len()
        && fields.dependencies.iter().map(|link| &link.id).eq(read.dependencies.iter().map(|link| &link.id))
        && read.children.is_empty()
        && read.open_questions.len() == fields.questions.len();
    misread_field(fields, read).or((!has_the_same_parts).then_some((candidate.id.as_str(), candidate.span)))
}

fn misread_field<'a>(fields: &'a Fields, read: &Requirement) -> Option<(&'a str, Span)> {
    let problem = writer::prose(&fields.problem.value).collect::<Vec<_>>().join("\n");
    let problem = (!same(&problem, &read.problem)).then_some(&fields.problem);
    let clause = fields.clauses.iter().enumerate().find_map(|(at, clause)| {
        let read = read.clauses.get(at).filter(|read| read.id.as_ref() == Some(&clause.id));
        read.is_none_or(|read| !same(&read.text, &clause.text.value)).then_some(&clause.text)
    });
    let scenario = fields.scenarios.iter().enumerate().find_map(|(at, scenario)| {
        let read = read.scenarios.get(at).filter(|read| read.steps.len() == scenario.steps.len());
        let Some(read) = read.filter(|read| same(&read.name, &scenario.name.value)) else {
            return Some(&scenario.name);
        };
        let mut steps = scenario.steps.iter().zip(&read.steps);
        let differing = steps.find(|(step, read)| {
            step.keyword != read.keyword || !same(&step.text.value, &read.text) || step.table != read.table
        });
        differing.map(|(step, _)| &step.text)
    });
    problem.or(clause).or(scenario).map(|text| (text.value.as_str(), text.span))
}
