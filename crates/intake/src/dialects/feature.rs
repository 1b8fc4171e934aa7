//! Gherkin: each `Rule` is a requirement, and so is the `Feature`, if it has scenarios outside any rule.

use gherkin::{Background, Feature, GherkinEnv, StepType};
use intentc_base::{Diagnostic, Source, Span};
use intentc_spec::{Keyword, Scenario, ScenarioStep};

use super::page::has_keyword;
use super::steps;
use crate::item::{Item, scenario, step};
use crate::{Dialect, Reading};

const HELP: &str =
    "keywords begin with a capital, and a step stays on one line; another language needs `# language: xx`";

pub fn recognises(source: &Source) -> bool {
    let mut lines = source.text().lines().map(str::trim).filter(|line| !line.is_empty());
    let names_language = lines.clone().next().is_some_and(|line| line.replace(' ', "").starts_with("#language:"));
    let first = lines.find(|line| !line.starts_with(['#', '@'])).unwrap_or_default();
    let has_scenario = || lines.any(|line| ["Scenario", "Example", "Rule:"].iter().any(|word| line.starts_with(word)));
    source.name().to_lowercase().ends_with(".feature")
        || names_language
        || (first.starts_with("Feature:") && { has_scenario }())
}

pub fn read(source: &Source) -> Reading {
    let mut reading = Reading::new(source, Dialect::Gherkin);
    // The parser takes spaces after the name of a language for part of it.
    let mut text: String = source.text().split_inclusive('\n').map(without_trailing_spaces).collect();
    // Two spaces take the bytes of one that does not break.
    text = text.replace('\u{a0}', "  ");
    // It adds a last line end if there is none, and its spans count that.
    text.extend((!text.ends_with('\n')).then_some('\n'));
    let feature = match Feature::parse(&text, GherkinEnv::default()) {
        Ok(feature) => feature,
        Err(fault) => {
            // Its position is only in its message.
            let line = fault.to_string().split([' ', ':']).find_map(|word| word.parse().ok()).unwrap_or(1);
            reading.found.push(bad("this line is not Gherkin", source.span_at(line, 1)));
            return reading;
        }
    };
    reading.scope.clone_from(&feature.name);
    let source = Source::new(source.name(), text);
    let mut reader = Reader { source: &source, reading: &mut reading };
    let shared: Vec<&Background> = feature.background.iter().collect();
    if !feature.scenarios.is_empty() || feature.rules.is_empty() {
        reader.requirement(
            (&feature.name, &feature.description, &feature.tags),
            feature.span,
            &shared,
            &feature.scenarios,
        );
    }
    for rule in &feature.rules {
        let backgrounds: Vec<&Background> = shared.iter().copied().chain(&rule.background).collect();
        reader.requirement((&rule.name, &rule.description, &rule.tags), rule.span, &backgrounds, &rule.scenarios);
    }
    reading
}

/// They move to the start of the next line, so that places stay the same.
fn without_trailing_spaces(line: &str) -> String {
    let words = line.trim_end_matches([' ', '\t', '\n']);
    let is_directive = words.starts_with('#') && line.ends_with('\n');
    if is_directive { format!("{words}\n{}", " ".repeat(line.len() - words.len() - 1)) } else { line.to_owned() }
}

/// A doc string's line ends and indentation may be what it means, so they stay visible.
fn on_one_line(text: &str) -> String {
    let lines = text.lines().map(str::trim_end).skip_while(|line| line.is_empty());
    let indent = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let least = lines.clone().filter(|line| !line.is_empty()).map(indent).min().unwrap_or(0);
    let shown = lines.map(|line| "·".repeat(indent(line).saturating_sub(least)) + line.trim_start());
    shown.collect::<Vec<_>>().join("⏎").trim_end_matches('⏎').to_owned()
}

fn bad(message: &str, at: Span) -> Diagnostic {
    Diagnostic::error("import-bad-text", message).at(at).help(HELP)
}

struct Reader<'a> {
    source: &'a Source,
    reading: &'a mut Reading,
}

impl Reader<'_> {
    fn requirement(
        &mut self,
        (name, description, tags): (&str, &Option<String>, &[String]),
        span: gherkin::Span,
        backgrounds: &[&Background],
        scenarios: &[gherkin::Scenario],
    ) {
        let span = self.first_line(span);
        if name.trim().is_empty() {
            self.reading.found.push(Diagnostic::error("import-bad-id", "this has no name").at(span));
        }
        let description = self.description(description, span, false);
        let mut item = Item { key: Some(name.to_owned()), title: name.to_owned(), span, ..Item::default() };
        if has_keyword(&description) { &mut item.clauses } else { &mut item.problem }.push(description);
        item.trace.extend((!tags.is_empty()).then(|| format!("Tagged @{}", tags.join(" @"))));
        for background in backgrounds {
            self.description(&background.description, self.first_line(background.span), true);
        }
        item.scenarios = scenarios.iter().map(|one| self.scenario(one, backgrounds)).collect();
        self.reading.items.push(item);
    }

    fn scenario(&mut self, written: &gherkin::Scenario, backgrounds: &[&Background]) -> Scenario {
        let span = self.first_line(written.span);
        self.description(&written.description, span, true);
        if written.steps.is_empty() {
            self.reading.found.push(bad("this scenario has no step", span));
        }
        let (mut steps, mut last) = (Vec::new(), None);
        for one in backgrounds.iter().flat_map(|background| &background.steps).chain(&written.steps) {
            let keyword = match one.ty {
                _ if one.keyword.trim() == "But" => Keyword::But,
                // The parser takes `*` for Given, wherever it stands.
                _ if one.keyword.trim() == "*" && last.is_some() => Keyword::And,
                kind if last == Some(kind) => Keyword::And,
                StepType::Given => Keyword::Given,
                StepType::When => Keyword::When,
                StepType::Then => Keyword::Then,
            };
            last = Some(one.ty);
            let text =
                one.docstring.iter().fold(one.value.clone(), |text, long| format!("{text} “{}”", on_one_line(long)));
            steps.push(ScenarioStep { table: self.rows(&one.table), ..step(keyword, &text) });
        }
        for examples in &written.examples {
            let name = examples.name.as_ref().map(|name| format!(" ({name})")).unwrap_or_default();
            let each = step(Keyword::And, &format!("this holds for each of these examples{name}"));
            steps.push(ScenarioStep { table: self.rows(&examples.table), ..each });
        }
        scenario(&written.name, steps, span)
    }

    /// The parser cuts a long row short without a word.
    fn rows(&mut self, table: &Option<gherkin::Table>) -> Vec<Vec<String>> {
        let Some(table) = table else { return Vec::new() };
        let lines = self.source.text()[table.span.start..table.span.end].lines().map(str::trim);
        let mut bars = lines
            .filter(|line| line.starts_with('|'))
            .map(|line| line.replace(r"\\", "").replace(r"\|", "").matches('|').count());
        if bars.any(|bars| bars != table.row_width() + 1) {
            let fault = Diagnostic::error("import-bad-text", "a row of this table has more cells than its first");
            let first = self.first_line(table.span);
            self.reading.found.push(fault.at(first));
        }
        table.rows.clone()
    }

    /// Gherkin takes any line that it does not know for a description, a mistyped step or scenario too.
    fn description(&mut self, description: &Option<String>, span: Span, before_steps: bool) -> String {
        let text = description.clone().unwrap_or_default();
        let is_mistyped = |line: &&str| {
            let label = line.split_once(':').map_or("", |(label, _)| label.trim());
            let word = line.split(' ').next().unwrap_or_default();
            let is_step = steps::leading(line).is_some() || intentc_base::nearest(word, ["Given"]).is_some();
            (before_steps && is_step)
                || intentc_base::nearest(label, ["Scenario", "Scenario Outline", "Background"]).is_some()
        };
        if let Some(line) = text.lines().map(str::trim).find(is_mistyped) {
            let start = self.source.text()[span.start..].find(line).map_or(span.start, |at| span.start + at);
            self.reading
                .found
                .push(bad("Gherkin would take this line for a remark", (start..start + line.len()).into()));
        } else if before_steps && !text.is_empty() {
            self.reading.leave_out(span, "a scenario's description", "it is not a step");
        }
        text
    }

    fn first_line(&self, span: gherkin::Span) -> Span {
        let text = self.source.text();
        let start = text.floor_char_boundary(span.start);
        (start..start + text[start..].find('\n').unwrap_or(0)).into()
    }
}
