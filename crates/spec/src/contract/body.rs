//! A contract's sections, and the bullets and paragraphs under each heading.

use intentc_base::{Diagnostic, Diagnostics, Span, did_you_mean};

use super::banned::{self, Setting};
use super::criteria::{self, Criteria};
use super::lines::{self, Form, Item, Line};

#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    Intent,
    Must,
    MustNot,
    Decided,
    Decisions,
    Allowed,
    Forbidden,
    Symbols,
    Criteria,
    OutOfScope,
    Questions,
    /// Under a heading that was refused.
    Unknown,
}

/// Each with the part that it opens on, and its names, the usual one first.
const SECTIONS: [(Part, &[&str]); 7] = [
    (Part::Intent, &["Intent", "意图"]),
    (Part::Must, &["Constraints", "Constraint", "约束"]),
    (Part::Decisions, &["Decisions", "Decision", "已定决策", "决策"]),
    (Part::Forbidden, &["Boundaries", "Boundary", "边界"]),
    (
        Part::Criteria,
        &[
            "Completion Criteria",
            "Acceptance Criteria",
            "Completion Criterion",
            "Acceptance Criterion",
            "完成条件",
            "验收标准",
        ],
    ),
    (Part::OutOfScope, &["Out of Scope", "排除范围"]),
    (Part::Questions, &["Questions", "Open Questions", "问题", "待澄清"]),
];

const PROHIBITIONS: &[&str] = &[
    "Forbidden",
    "Must Not",
    "Forbidden Changes",
    "Forbidden Paths",
    "Disallowed",
    "Not Allowed",
    "禁止",
    "禁止做",
    "禁止修改",
    "不允许",
    "不允许修改",
];
const CONSTRAINTS: [(Part, &[&str]); 3] =
    [(Part::Must, &["Must", "必须做", "必须"]), (Part::MustNot, PROHIBITIONS), (Part::Decided, &["Decided", "已定"])];
const BOUNDARIES: [(Part, &[&str]); 3] = [
    (Part::Allowed, &["Allowed Changes", "Allowed", "Allowed Paths", "Allow", "允许修改", "允许"]),
    (Part::Forbidden, PROHIBITIONS),
    (Part::Symbols, &["Symbols", "符号"]),
];

fn named(table: &[(Part, &[&str])], words: &str) -> Option<Part> {
    let title = lines::title(words);
    table.iter().find(|(_, names)| names.iter().any(|name| name.eq_ignore_ascii_case(&title))).map(|(part, _)| *part)
}

#[derive(Default)]
pub struct Body {
    pub items: Vec<(Part, Item)>,
    pub criteria: Criteria,
    pub allowed_heading: Option<Span>,
}

impl Body {
    pub fn under(&self, part: Part) -> impl Iterator<Item = &Item> {
        self.items.iter().filter(move |(of, _)| *of == part).map(|(_, item)| item)
    }
}

struct Reader<'f> {
    body: Body,
    section: Option<Part>,
    part: Part,
    /// Whether the line before was text that the next may continue.
    in_text: bool,
    faults: &'f mut Diagnostics,
}

/// A section that is given twice is read as one.
pub fn read(mut rest: &[Line], faults: &mut Diagnostics) -> Body {
    let mut reader = Reader { body: Body::default(), section: None, part: Part::Unknown, in_text: false, faults };
    while let Some((line, after)) = rest.split_first() {
        rest = after;
        let Some(fence) = lines::opening_fence(line.text) else {
            reader.line(*line);
            continue;
        };
        let Some(length) = rest.iter().position(|line| lines::closes_fence(line.text, fence)) else {
            reader.faults.push(Diagnostic::error("unclosed-fence", "this code fence is never closed").at(line.span));
            break;
        };
        reader.fenced(&rest[..length]);
        rest = &rest[length + 1..];
    }
    reader.body.criteria.finish(reader.faults);
    reader.body
}

impl Reader<'_> {
    /// A fence hides no rule: what it holds is read, or reported.
    fn fenced(&mut self, block: &[Line]) {
        self.in_text = false;
        let is_binding = |line: &Line| criteria::binds(line.text);
        match self.section {
            Some(Part::Criteria) if !block.iter().any(is_binding) => self.body.criteria.code(block),
            None | Some(Part::Criteria | Part::Forbidden) => block.iter().for_each(|line| self.line(*line)),
            Some(section) => {
                let is_ban = |line: &Line| !banned::fragments(line.text, Setting::Elsewhere).is_empty();
                let is_section = |line: &Line| lines::heading(line.text).is_some_and(|(_, words)| is_ours(words));
                if let Some(line) = block.iter().find(|line| is_binding(line) || is_ban(line) || is_section(line)) {
                    let report = if section == Part::Must { Diagnostic::error } else { Diagnostic::warning };
                    let fault = report("rule-in-fence", "this is in a code fence, so it is not enforced");
                    self.faults.push(fault.at(line.span).help("if it is a rule, write it in its section, unfenced"));
                }
                let code = |line: &Line| Item { text: line.text.to_owned(), form: Form::Code, ..Item::opening(*line) };
                self.body.items.extend(block.iter().map(|line| (self.part, code(line))));
            }
        }
        self.in_text = false;
    }

    fn line(&mut self, line: Line) {
        let was_in_text = std::mem::take(&mut self.in_text);
        if lines::is_break(line.text) {
            return self.body.criteria.blank();
        }
        if self.opens_part(line, was_in_text) {
            return self.body.criteria.close(self.faults);
        }
        self.in_text = true;
        match self.section {
            Some(Part::Criteria) => self.body.criteria.line(line, self.faults),
            Some(Part::Unknown) => {}
            Some(_) => self.text(line, was_in_text),
            None => {
                let fault = Diagnostic::error("outside-section", "this text is in no section");
                self.faults.push(fault.at(line.span).help("put a heading such as `## Intent` above it"));
                self.section = Some(Part::Unknown);
            }
        }
    }

    fn opens_part(&mut self, line: Line, was_in_text: bool) -> bool {
        let heading = lines::heading(line.text);
        let words = heading.map_or(line.text, |(_, words)| words);
        let subheadings: &[_] = match self.section {
            Some(Part::Must) => &CONSTRAINTS,
            Some(Part::Forbidden) => &BOUNDARIES,
            _ => &[],
        };
        // A word alone on a line may be the end of a wrapped sentence.
        let is_label = words.ends_with([':', '：']) || words.ends_with("**");
        let label = lines::bullet(words).filter(|_| is_label).unwrap_or(words);
        if let Some(part) = named(subheadings, label).filter(|_| heading.is_some() || is_label || !was_in_text) {
            self.part = part;
            if part == Part::Allowed {
                self.body.allowed_heading.get_or_insert(line.span);
            }
            return true;
        }
        let stands_alone = heading.is_some() || !was_in_text && line.indent == 0 && lines::bullet(words).is_none();
        if let Some(section) = named(&SECTIONS, words).filter(|_| stands_alone) {
            (self.section, self.part) = (Some(section), section);
            return true;
        }
        let Some((level, _)) = heading.filter(|_| !criteria::has_key(words)) else { return false };
        let (message, known) = match () {
            _ if self.section == Some(Part::Unknown) && level > 2 => return true,
            _ if subheadings.is_empty() && named(&BOUNDARIES, words).is_some() => {
                let fault = Diagnostic::error("misplaced-rule", format!("`{words}` has no effect in this section"));
                self.faults.push(fault.at(line.span).help("put it under `## Boundaries`, with `###`"));
                return true;
            }
            _ if level <= 2 => {
                self.section = Some(Part::Unknown);
                (format!("`{words}` is not a section of a contract"), &SECTIONS[..])
            }
            _ if subheadings.is_empty() => return false,
            _ => (format!("`{words}` is not a subheading of this section"), subheadings),
        };
        self.part = Part::Unknown;
        let help = did_you_mean(words, known.iter().map(|(_, names)| names[0]));
        self.faults.push(Diagnostic::error("unknown-heading", message).at(line.span).help(help));
        true
    }

    fn text(&mut self, mut line: Line, was_in_text: bool) {
        if criteria::binds(line.text) && !line.text.starts_with('>') {
            let fault = Diagnostic::error("misplaced-rule", "a scenario or a test in this section would never run");
            return self.faults.push(fault.at(line.span).help("put it under `## Completion Criteria`"));
        }
        if let Some((_, words)) = lines::heading(line.text) {
            line.text = words;
            self.in_text = false;
        }
        let open = self.body.items.last_mut().filter(|_| was_in_text && self.in_text).map(|(_, item)| item);
        // A bullet whose space was forgotten.
        let tight = line.text.strip_prefix('-').filter(|rest| !rest.starts_with(['-', ' ']) && !rest.is_empty());
        let holds_rules = matches!(self.section, Some(Part::Must | Part::Forbidden));
        match tight.filter(|_| holds_rules && open.as_ref().is_none_or(|open| line.indent <= open.indent)) {
            Some(text) => {
                let item = Item { text: text.to_owned(), form: Form::Bullet, ..Item::opening(line) };
                self.body.items.push((self.part, item));
            }
            None if open.is_some_and(|open| open.absorbs(line)) => {}
            None => self.body.items.push((self.part, Item::opening(line))),
        }
    }
}

fn is_ours(words: &str) -> bool {
    named(&SECTIONS, words).or(named(&BOUNDARIES, words)).is_some()
}
