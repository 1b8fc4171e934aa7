//! Splits a requirement into its sections, and finds rules that stand where nothing would read them.

use intentc_base::{Diagnostic, Span, nearest, shorten};

use super::lines::{Line, Place};
use super::markup::{bare, heading, is_divider, labelled};
use super::{clauses, lists, scenarios};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Section {
    Problem,
    Requirements,
    Scenarios,
    Dependencies,
    Children,
    SourceTrace,
    OpenQuestions,
    StateMachine,
    /// What stands before the first section.
    Preamble,
    Unknown,
}

/// Each section's names, and then headings that are surely meant for it.
const NAMES: [(Section, &[&str], &[&str]); 8] = [
    (Section::Problem, &["Problem", "问题", "问题描述"], &["Problem Statement"]),
    (Section::Requirements, &["Requirements", "需求", "要求"], &["Clauses", "Rules", "Constraints", "约束", "规则"]),
    (
        Section::Scenarios,
        &["Scenarios", "场景"],
        &["Acceptance Criteria", "Completion Criteria", "Acceptance Tests", "验收标准", "完成条件", "验收场景"],
    ),
    (
        Section::Dependencies,
        &["Dependencies", "依赖", "依赖项", "依赖关系"],
        &["Depends On", "Depends", "Deps", "Requires", "Prerequisites", "Blocked By", "前置条件", "前置依赖"],
    ),
    (Section::Children, &["Child Requirements", "子需求"], &["Children", "Sub-requirements"]),
    (Section::SourceTrace, &["Source Trace", "来源", "来源追溯"], &[]),
    (
        Section::OpenQuestions,
        &["Open Questions", "开放问题", "待澄清", "未决问题", "待解决问题"],
        &["Questions", "Unresolved Questions", "Open Issues", "Open Points", "待确认", "待定", "疑问"],
    ),
    (Section::StateMachine, &["State Machine", "状态机"], &[]),
];

#[derive(Default)]
pub(super) struct Sections {
    lines: [Option<Vec<Line>>; 10],
    /// Where that section is.
    pub scenarios: Option<Span>,
}

impl Sections {
    pub fn split(lines: Vec<Line>, title: &str, found: &mut Vec<Diagnostic>) -> Sections {
        let mut sections = Sections::default();
        let mut current = Section::Preamble;
        // One misnamed heading is one fault, whatever stands under it.
        let mut reported = false;
        for mut line in lines {
            if line.place == Place::Text && is_divider(&line.text) {
                line.text.clear();
            }
            if line.place == Place::Text
                && let Some((level, name)) = heading(&line.text).or_else(|| unmarked_heading(&line.text))
                && !(current == Section::Preamble && level == 1 && (name == title || named(name).is_none()))
            {
                let is_rule = scenarios::opens_scenario(&line.text) || clauses::is_clause(&line.text);
                if let Some(section) = named(name) {
                    if sections.lines[section as usize].is_some() {
                        let fault =
                            Diagnostic::error("repeated-section", format!("there is already a section `{name}`"));
                        found.push(fault.at(line.span).help("move what is under this heading to the first one"));
                    }
                    sections.lines[section as usize].get_or_insert_default();
                    (current, reported) = (section, false);
                    sections.scenarios = sections.scenarios.or((section == Section::Scenarios).then_some(line.span));
                    continue;
                } else if !is_rule && let Some(meant) = meant_by(name, level, current) {
                    let message =
                        format!("`{}` is not the name of a section, so nothing under it counts", shorten(name, 60));
                    let fault = Diagnostic::error("unknown-section", message).at(line.span);
                    found.push(fault.help(format!("did you mean `## {meant}`?")));
                    (current, reported) = (Section::Unknown, true);
                    continue;
                } else if level <= 2 && !is_rule {
                    (current, reported) = (Section::Unknown, false);
                }
            }
            if current == Section::Scenarios && !line.text.is_empty() {
                sections.scenarios = sections.scenarios.map(|section| section.to(line.span));
            }
            found.extend(misplaced(&line, current).filter(|_| !reported));
            if line.place != Place::Comment {
                sections.lines[current as usize].get_or_insert_default().push(line);
            }
        }
        sections
    }

    pub fn take(&mut self, section: Section) -> Vec<Line> {
        self.lines[section as usize].take().unwrap_or_default()
    }
}

fn plain(name: &str) -> String {
    let name = bare(name).trim_matches(['*', '_', '#', ':', '：', ' ']);
    name.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn named(name: &str) -> Option<Section> {
    let name = plain(name);
    NAMES.iter().find(|(_, names, _)| names.iter().any(|known| known.eq_ignore_ascii_case(&name))).map(|entry| entry.0)
}

/// `**Dependencies**`, `Dependencies:` or `#Dependencies`, alone on a line.
fn unmarked_heading(line: &str) -> Option<(usize, &str)> {
    let name = line.trim_matches(['*', '#', ':', '：']);
    let is_known = |(_, names, others): &(Section, &[&str], &[&str])| names.contains(&name) || others.contains(&name);
    let is_marked = line.starts_with(['*', '#']) || (name.is_ascii() && name.len() < line.len());
    (is_marked && NAMES.iter().any(is_known)).then_some((3, name))
}

fn meant_by(name: &str, level: usize, current: Section) -> Option<&'static str> {
    let name = plain(name);
    let lower = name.to_lowercase();
    let is_like = |known: &&str| {
        let extends = level <= 2 && lower.starts_with(&known.to_lowercase()) && known.len() > 7;
        extends || (known.len().abs_diff(name.len()) <= 3 && nearest(&name, [*known]).is_some())
    };
    let listed = NAMES.iter().find(|(.., others)| others.iter().any(|other| other.eq_ignore_ascii_case(&name)));
    let (section, names, _) = listed.or_else(|| NAMES.iter().find(|(_, names, _)| names.iter().any(is_like)))?;
    // A subheading may fairly restate its own section, or head a part of the problem.
    let is_part = level > 2
        && (current == *section
            || (current == Section::Problem && listed.is_some() && *section == Section::Requirements));
    (!is_part).then_some(names[0])
}

fn misplaced(line: &Line, section: Section) -> Option<Diagnostic> {
    let text = line.text.as_str();
    let unread = matches!(section, Section::Preamble | Section::Unknown);
    let is_title = section == Section::Preamble && heading(text).is_some();
    let (what, home) = if scenarios::opens_scenario(text) && !is_example(text) {
        ("a scenario", Section::Scenarios)
    } else if clauses::is_clause(text) || (unread && !is_title && clauses::english_strength(text).is_some()) {
        ("a clause", Section::Requirements)
    } else if (unread || section == Section::SourceTrace) && scenarios::is_surely_step(text) {
        ("a step", Section::Scenarios)
    } else if unread && !is_title && (clauses::strength(text).is_some() || lists::is_only_an_id(text)) {
        let message = "this may be meant as a rule or a link, but nothing reads it here";
        return (line.place == Place::Text).then(|| Diagnostic::warning("unread-text", message).at(line.span));
    } else {
        return None;
    };
    let fault = match line.place {
        Place::Comment if unread && !clauses::is_clause(text) => return None,
        Place::Comment => Diagnostic::warning("unread-text", format!("{what} in a comment does not count")),
        _ if section == home => return None,
        Place::Text => {
            Diagnostic::error("misplaced-rule", format!("this looks like {what}, but here it would not count"))
        }
        _ if unread => Diagnostic::warning("unread-text", format!("{what} in a code fence here does not count")),
        _ => return None,
    };
    let name = NAMES.iter().find(|entry| entry.0 == home)?.1[0];
    Some(fault.at(line.span).help(format!("put it under `## {name}`, or reword it")))
}

/// Outside the scenarios, `Example:` is ordinary prose.
fn is_example(text: &str) -> bool {
    labelled(text).is_some_and(|(label, _)| scenarios::EXAMPLE_LABELS.contains(&label))
}

/// Whether a line of prose would be taken for a heading, a fence or a rule that is out of its place.
pub fn reads_as_structure(text: &str) -> bool {
    let line = Line { text: text.to_owned(), indent: 0, span: Span::default(), place: Place::Text };
    ["#", "```", "~~~", "\"\"\"", "---", "===", "***", "___"].iter().any(|opening| text.starts_with(opening))
        || unmarked_heading(text).is_some()
        || misplaced(&line, Section::SourceTrace).is_some()
}
