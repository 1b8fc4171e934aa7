//! The scenarios under `## Scenarios`.

use std::collections::HashSet;

use intentc_base::{Diagnostic, nearest, shorten};

use super::lines::{Line, Place, unfence};
use super::markup::{append, bare, heading, labelled, says_none};
use crate::{Keyword, Scenario, ScenarioStep};

pub(super) const EXAMPLE_LABELS: [&str; 3] = ["Example", "示例", "例子"];
const CONTRACT_LABELS: [&str; 12] =
    ["Test", "Filter", "Package", "Tags", "Review", "Depends", "测试", "过滤", "包", "标签", "审核", "前置"];
const GHERKIN_LABELS: [&str; 5] = ["Background", "Scenario Outline", "Examples", "背景", "场景大纲"];
const KEYWORDS: [(Keyword, &str, &[&str]); 5] = [
    (Keyword::Given, "Given", &["假设", "假如", "给定"]),
    (Keyword::When, "When", &["当"]),
    (Keyword::Then, "Then", &["那么"]),
    (Keyword::And, "And", &["并且", "而且"]),
    (Keyword::But, "But", &["但是"]),
];

/// How a step's keyword is written.
#[derive(Clone, Copy, PartialEq)]
enum Spelling {
    Plain,
    LowerCase,
    /// Chinese, with no space after it.
    Joined,
}

/// What the next line may add to.
#[derive(Clone, Copy, PartialEq)]
enum Open {
    Nothing,
    /// Steps whose scenario was refused, or that have none. They are reported once.
    Strays,
    Scenario,
    Step {
        indent: usize,
        spelling: Spelling,
    },
}

struct Reader<'a> {
    scenarios: Vec<Scenario>,
    rule: Option<String>,
    open: Open,
    after_blank: bool,
    found: &'a mut Vec<Diagnostic>,
}

pub(super) fn read(mut lines: Vec<Line>, found: &mut Vec<Diagnostic>) -> Vec<Scenario> {
    unfence(&mut lines, |line| {
        opens_scenario(line) || is_surely_step(line) || line.starts_with("Feature:") || line.starts_with("Rule:")
    });
    let mut reader = Reader { scenarios: Vec::new(), rule: None, open: Open::Nothing, after_blank: false, found };
    for line in &lines {
        if !line.text.is_empty() {
            reader.line(line);
        }
        reader.after_blank = line.text.is_empty();
    }
    let scenarios = reader.scenarios;
    let mut seen = HashSet::new();
    for scenario in scenarios.iter().filter(|scenario| !seen.insert(scenario.key())) {
        let message = format!("duplicate scenario name `{}`", shorten(&scenario.name, 80));
        let fault = Diagnostic::error("duplicate-scenario", message).at(scenario.span);
        found.push(fault.help("a scenario is known by its name, so give each its own"));
    }
    scenarios
}

impl Reader<'_> {
    fn line(&mut self, line: &Line) {
        let text = line.text.as_str();
        let (label, value) = labelled(text).unwrap_or_default();
        if line.place == Place::Fenced {
            self.wrapped(line);
        } else if opens_scenario(text) {
            if value.is_empty() {
                return self.refuse(line, "this scenario has no name", "write `Scenario: NAME`");
            }
            let rule = self.rule.clone();
            self.scenarios.push(Scenario { name: value.to_owned(), steps: Vec::new(), rule, span: line.span });
            self.open = Open::Scenario;
        } else if matches!(label, "Rule" | "规则") {
            let id = value.split([' ', '—']).next().unwrap_or(value).trim_matches(['[', ']', '`']);
            (self.rule, self.open) = (Some(id.to_uppercase()).filter(|id| !id.is_empty()), Open::Nothing);
        } else if let Some((keyword, text, spelling)) = step(text).filter(|step| self.begins_step(line, step)) {
            self.step(line, ScenarioStep { keyword, text: text.to_owned(), table: Vec::new() }, spelling);
        } else if CONTRACT_LABELS.contains(&label) {
            let fault = Diagnostic::error("bad-scenario", format!("`{label}:` has no effect in a requirement"));
            self.found.push(fault.at(line.span).help("it belongs to the scenario in the contract"));
        } else if GHERKIN_LABELS.contains(&label) {
            self.refuse(line, &format!("`{label}:` is not supported"), "write each case out as a `Scenario:`");
        } else if misspells_scenario(text) {
            self.refuse(
                line,
                &format!("`{}` does not open a scenario", shorten(text, 60)),
                "did you mean `Scenario: NAME`?",
            );
        } else if heading(text).is_some() || label == "Feature" {
            self.open = Open::Nothing;
        } else if let Some(meant) = misspelt_keyword(text) {
            let fault = Diagnostic::error("bad-scenario", "this step's keyword is misspelt");
            self.found.push(fault.at(line.span).help(format!("did you mean `{meant}`?")));
        } else if let Some(step) = self.last_step().filter(|_| text.starts_with('|')) {
            let row = text[1..].strip_suffix('|').unwrap_or(&text[1..]);
            // The row under a table's head is layout.
            if !(step.table.len() == 1 && row.contains("--") && row.chars().all(|c| "|-: ".contains(c))) {
                step.table.push(crate::scenario::cells(text));
            }
        } else {
            self.wrapped(line);
        }
    }

    /// Whether a line that begins like a step is one, and not the rest of the step before it.
    fn begins_step(&self, line: &Line, &(keyword, text, spelling): &(Keyword, &str, Spelling)) -> bool {
        let Open::Step { indent, spelling: before } = self.open else { return true };
        if self.after_blank || bare(&line.text) != line.text {
            return true;
        }
        let steps = self.scenarios.last().map_or(&[][..], |scenario| &scenario.steps);
        let has = |keyword| steps.iter().any(|step| step.keyword == keyword);
        match spelling {
            Spelling::Plain => true,
            Spelling::LowerCase => before == Spelling::LowerCase && line.indent <= indent,
            // 当 also begins ordinary words, such as 当前, "current".
            Spelling::Joined if keyword == Keyword::When => {
                let is_word = text.starts_with(['前', '时', '地', '天', '日', '月', '年', '中', '作', '成', '然']);
                line.indent <= indent && !(is_word && (before != Spelling::Joined || has(Keyword::When)))
            }
            Spelling::Joined => before == Spelling::Joined || line.indent <= indent,
        }
    }

    fn step(&mut self, line: &Line, step: ScenarioStep, spelling: Spelling) {
        match (self.open, self.scenarios.last_mut()) {
            (Open::Scenario | Open::Step { .. }, Some(scenario)) => {
                scenario.steps.push(step);
                self.open = Open::Step { indent: line.indent, spelling };
            }
            (Open::Strays, _) => {}
            _ => self.refuse(line, "this step is outside any scenario", "put `Scenario: NAME` above it"),
        }
    }

    fn wrapped(&mut self, line: &Line) {
        let fenced = line.place == Place::Fenced;
        match self.open {
            Open::Step { indent, .. } if fenced || !self.after_blank || line.indent > indent => {
                let text = if fenced {
                    &line.text
                } else {
                    line.text
                        .strip_prefix(['-', '*', '+'])
                        .filter(|rest| rest.starts_with(' '))
                        .map_or(&line.text[..], str::trim_start)
                };
                self.last_step().into_iter().for_each(|step| append(&mut step.text, text));
            }
            Open::Strays => {}
            Open::Nothing if says_none(bare(&line.text)) => {}
            Open::Nothing
                if super::clauses::strength(&line.text).is_none() && !fenced && !line.text.starts_with('|') =>
            {
                let message = "this line is part of no scenario, and does not count";
                self.found.push(Diagnostic::warning("unread-text", message).at(line.span));
            }
            _ => self.refuse(
                line,
                "this line is neither a step nor part of one",
                "begin it with Given, When, Then, And or But, or make it a comment",
            ),
        }
    }

    fn last_step(&mut self) -> Option<&mut ScenarioStep> {
        self.scenarios.last_mut().filter(|_| matches!(self.open, Open::Step { .. }))?.steps.last_mut()
    }

    fn refuse(&mut self, line: &Line, message: &str, help: &str) {
        self.found.push(Diagnostic::error("bad-scenario", message).at(line.span).help(help));
        self.open = Open::Strays;
    }
}

pub(super) fn opens_scenario(line: &str) -> bool {
    labelled(line).is_some_and(|(label, _)| {
        let word = label.trim_end_matches(|c: char| c.is_ascii_digit() || " .一二三四五六七八九十".contains(c));
        word.eq_ignore_ascii_case("scenario") || matches!(word, "场景" | "場景") || EXAMPLE_LABELS.contains(&label)
    })
}

/// `Senario: name`, or `Scenario name`.
fn misspells_scenario(line: &str) -> bool {
    let line = bare(line).trim_start_matches(['*', '_']);
    let word = line.split([':', '：', ' ', '*']).next().unwrap_or(line);
    let has_colon = line[word.len()..].trim_start_matches(['*', ' ']).starts_with([':', '：']);
    let is_near = nearest(word, ["Scenario"]).is_some() || (word.chars().count() == 2 && word.contains(['场', '景']));
    matches!(word, "Scenario" | "场景") || (has_colon && is_near)
}

fn misspelt_keyword(line: &str) -> Option<&'static str> {
    let word = bare(line).split(' ').next()?;
    let letters =
        |word: &str| word.bytes().map(|byte| byte.to_ascii_lowercase()).collect::<std::collections::BTreeSet<_>>();
    let is_slip = |meant: &&str| {
        letters(word).is_subset(&letters(meant))
            && word.len().abs_diff(meant.len()) <= 1
            && nearest(word, [*meant]).is_some()
    };
    let is_word = ["The", "Ten", "Hen", "Give", "Thee", "Teen"].contains(&word);
    ["Given", "When", "Then"]
        .into_iter()
        .find(is_slip)
        .filter(|meant| *meant != word && word.starts_with(char::is_uppercase) && !is_word)
}

fn step(line: &str) -> Option<(Keyword, &str, Spelling)> {
    let line = bare(line);
    let opened = line.trim_start_matches(['*', '_']);
    let emphasis = &line[..line.len() - opened.len()];
    KEYWORDS.iter().find_map(|&(keyword, english, chinese)| {
        let word = opened.get(..english.len()).filter(|word| word.eq_ignore_ascii_case(english));
        let word = word.or_else(|| chinese.iter().copied().find(|word| opened.starts_with(word)))?;
        let after = &opened[word.len()..];
        let text = after.strip_prefix([':', '：']).unwrap_or(after);
        let text = text.strip_prefix(emphasis).unwrap_or(text).trim_start_matches([':', '：']).trim_start();
        let spelling = match (word.is_ascii(), text.len() < after.len() || after.is_empty()) {
            (true, false) if after.starts_with(|c: char| c.is_ascii()) => return None,
            (true, _) if word.starts_with(char::is_lowercase) => Spelling::LowerCase,
            (false, false) => Spelling::Joined,
            _ => Spelling::Plain,
        };
        Some((keyword, text, spelling))
    })
}

/// A step that prose would hardly begin like.
pub(super) fn is_surely_step(line: &str) -> bool {
    step(line).is_some_and(|(keyword, text, spelling)| {
        matches!(keyword, Keyword::Given | Keyword::Then)
            && spelling == Spelling::Plain
            && !text.contains([',', '，'])
            && !text.ends_with(['.', '。'])
    })
}
