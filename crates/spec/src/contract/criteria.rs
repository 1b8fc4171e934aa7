//! Completion Criteria: scenarios, and the tests that they are bound to.

use std::collections::{BTreeMap, HashSet};

use intentc_base::{Diagnostic, Diagnostics, Span, did_you_mean, nearest};
use serde::Serialize;
use serde_json::{Value, json};

use super::front::choice;
use super::lines::{self, Line};
use super::{BoundScenario, Selector};
use crate::scenario::cells;
use crate::{Keyword, Scenario, ScenarioStep, without_layout};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
enum Key {
    Scenario,
    Rule,
    Test,
    Filter,
    Package,
    Level,
    TestDouble,
    Targets,
    Tags,
    Review,
    Mode,
    Depends,
}

const KEYS: [(Key, &[&str]); 12] = [
    (Key::Scenario, &["Scenario", "场景", "Example", "示例", "例子"]),
    (Key::Rule, &["Rule", "规则"]),
    (Key::Test, &["Test", "测试"]),
    (Key::Filter, &["Filter", "过滤"]),
    (Key::Package, &["Package", "包"]),
    (Key::Level, &["Level", "层级"]),
    (Key::TestDouble, &["Test Double", "替身"]),
    (Key::Targets, &["Targets", "命中"]),
    (Key::Tags, &["Tags", "标签"]),
    (Key::Review, &["Review", "审核"]),
    (Key::Mode, &["Mode", "模式"]),
    (Key::Depends, &["Depends", "前置"]),
];

const STEPS: [(Keyword, &str, &str); 5] = [
    (Keyword::Given, "Given", "假设"),
    (Keyword::When, "When", "当"),
    (Keyword::Then, "Then", "那么"),
    (Keyword::And, "And", "并且"),
    (Keyword::But, "But", "但是"),
];

fn key_names() -> impl Iterator<Item = &'static str> {
    KEYS.iter().flat_map(|(_, names)| names.iter().copied())
}

fn undecorated(text: &str) -> &str {
    let text = text.trim_start_matches(['>', ' ']);
    let text = lines::heading(text).map_or(text, |(_, words)| words);
    let text = lines::bullet(text).unwrap_or(text);
    ["[ ] ", "[x] ", "[X] "].iter().find_map(|tick| text.strip_prefix(tick)).unwrap_or(text)
}

fn keyed(text: &str) -> Option<(Key, &str, &str)> {
    let (word, value) = lines::key_and_value(text)?;
    let (key, _) = KEYS.iter().find(|(_, names)| names.iter().any(|name| name.eq_ignore_ascii_case(word)))?;
    Some((*key, word, value))
}

pub fn has_key(text: &str) -> bool {
    keyed(text).is_some()
}

/// Whether a line, wherever it stands, can only be meant as a scenario, a selector or a demand for review.
pub fn binds(text: &str) -> bool {
    let is_bullet = lines::bullet(text).is_some();
    match keyed(undecorated(text)) {
        Some((Key::Scenario, word, _)) => !is_bullet && matches!(word, "Scenario" | "场景"),
        Some((Key::Test | Key::Filter, word, _)) if word.starts_with(char::is_lowercase) => false,
        Some((Key::Test | Key::Filter, _, "")) => !is_bullet,
        Some((Key::Test | Key::Filter, _, value)) => {
            let selector = Selector { test: lines::unquoted(value).to_owned(), package: None };
            selector.file().is_some() || selector.test.chars().all(|c| c.is_ascii_alphanumeric() || "_:".contains(c))
        }
        Some((Key::Review, _, value)) => value.eq_ignore_ascii_case("human"),
        _ => false,
    }
}

/// A keyword in lower case counts only where no step could be wrapping onto it.
fn step(text: &str, any_case: bool) -> Option<ScenarioStep> {
    let (word, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    let word = word.trim_matches(['*', '_', ':']);
    STEPS.iter().find_map(|(keyword, english, chinese)| {
        let is_english = word.eq_ignore_ascii_case(english) && (any_case || word.starts_with(char::is_uppercase));
        let text = if is_english || word == *chinese { rest } else { text.strip_prefix(chinese)? };
        Some(ScenarioStep { keyword: *keyword, text: text.trim().to_owned(), table: Vec::new() })
    })
}

struct Open {
    scenario: Scenario,
    fields: BTreeMap<Key, (String, Span)>,
}

#[derive(Default)]
pub struct Criteria {
    pub scenarios: Vec<BoundScenario>,
    /// Each scenario as it is hashed.
    hashed: Vec<Value>,
    /// The text that is neither a step nor a key.
    prose: String,
    depends: Vec<(String, Span)>,
    rule: Option<String>,
    open: Option<Open>,
    /// The indent of the step that the next line may continue.
    in_step: Option<usize>,
    /// Whether a line outside any scenario was just reported: those after it have the same cause.
    astray: bool,
}

impl Criteria {
    pub fn hashed(&self) -> Value {
        json!({ "scenarios": self.hashed, "prose": without_layout(&self.prose) })
    }

    pub fn blank(&mut self) {
        self.in_step = None;
    }

    fn last_step(&mut self) -> Option<&mut ScenarioStep> {
        self.open.as_mut()?.scenario.steps.last_mut()
    }

    /// Fenced text belongs to the step above it.
    pub fn code(&mut self, block: &[Line]) {
        let step = self.open.as_mut().and_then(|open| open.scenario.steps.last_mut());
        let text = step.map_or(&mut self.prose, |step| &mut step.text);
        block.iter().for_each(|line| lines::unwrap_onto(text, line.text));
        self.in_step = None;
    }

    pub fn line(&mut self, line: Line, faults: &mut Diagnostics) {
        if let Err(fault) = self.read(line, faults) {
            faults.push(fault.at(line.span));
        }
    }

    fn read(&mut self, line: Line, faults: &mut Diagnostics) -> Result<(), Diagnostic> {
        let text = undecorated(line.text);
        let is_heading = lines::heading(line.text).is_some();
        let in_step = self.in_step.take().filter(|_| !is_heading);
        let hangs = in_step.is_some_and(|indent| line.indent > indent);
        if let Some((key, word, value)) = keyed(text) {
            return self.key(key, word, value, line.span, faults);
        }
        if let Some(step) = step(text, in_step.is_none() && self.open.is_some()).filter(|_| !is_heading) {
            let Some(open) = &mut self.open else { return self.stray("step") };
            open.scenario.steps.push(step);
            self.in_step = Some(line.indent);
            return Ok(());
        }
        if text.starts_with('|') {
            let Some(step) = self.last_step() else { return self.stray("table") };
            let row = cells(text);
            if !row.iter().all(|cell| cell.contains("--") && cell.chars().all(|c| matches!(c, '-' | ':'))) {
                step.table.push(row);
            }
            return Ok(());
        }
        if let Some((word, _)) = lines::key_and_value(text).filter(|(word, _)| self.is_meant_as_key(word, hangs)) {
            // What follows must not be taken for part of the scenario above.
            if nearest(word, KEYS[0].1.iter().copied()).is_some() {
                self.close(faults);
            }
            self.astray = true;
            let fault = Diagnostic::error("unknown-key", format!("`{word}:` is not a keyword of a scenario"));
            return Err(fault.help(did_you_mean(word, key_names())));
        }
        let is_bullet = lines::bullet(line.text).is_some();
        match self.last_step() {
            Some(step) if in_step.is_some() && (hangs || !is_bullet) => {
                lines::unwrap_onto(&mut step.text, line.text);
                self.in_step = in_step;
                return Ok(());
            }
            None if !is_heading => {}
            _ => self.close(faults),
        }
        if is_bullet {
            let warning = Diagnostic::warning("rule-not-enforced", "this criterion is prose, so nothing checks it");
            faults.push(warning.at(line.span).help("write it as a scenario with a `Test:`"));
        }
        lines::unwrap_onto(&mut self.prose, text);
        Ok(())
    }

    fn is_meant_as_key(&self, word: &str, hangs: bool) -> bool {
        let is_short = word.split_whitespace().count() <= 2 && word.chars().all(|c| c.is_alphanumeric() || c == ' ');
        let is_capitalised = word.starts_with(char::is_uppercase);
        let before_steps = self.open.as_ref().is_some_and(|open| open.scenario.steps.is_empty());
        let is_scenario = ["Scenario", "Background", "场景"].iter().any(|name| word.starts_with(name));
        let is_slip = nearest(word, key_names()).is_some() && (is_capitalised || !hangs);
        is_short
            && (is_slip || is_scenario && !hangs || before_steps || is_capitalised && !hangs && self.open.is_some())
    }

    fn stray(&mut self, what: &str) -> Result<(), Diagnostic> {
        if std::mem::replace(&mut self.astray, true) {
            return Ok(());
        }
        let (place, help) = match self.open {
            Some(_) => ("under no step", "put it under the step that it belongs to"),
            None => ("in no scenario", "put `Scenario: NAME` above it; prose or a heading ends a scenario"),
        };
        Err(Diagnostic::error("outside-scenario", format!("this {what} is {place}")).help(help))
    }

    fn key(
        &mut self,
        key: Key,
        word: &str,
        value: &str,
        span: Span,
        faults: &mut Diagnostics,
    ) -> Result<(), Diagnostic> {
        if matches!(key, Key::Scenario | Key::Rule) {
            self.close(faults);
            if key == Key::Rule {
                let id = value.split('—').next().and_then(|id| id.split("  ").next()).unwrap_or(value);
                self.rule = Some(id.trim().to_owned());
            } else {
                let scenario = Scenario { name: value.to_owned(), steps: Vec::new(), rule: self.rule.clone(), span };
                (self.open, self.astray) = (Some(Open { scenario, fields: BTreeMap::new() }), false);
            }
            return match value {
                "" => Err(Diagnostic::error("bad-value", format!("`{word}:` needs a name"))),
                _ => Ok(()),
            };
        }
        let Some(open) = &mut self.open else { return self.stray(&format!("`{word}:`")) };
        if open.fields.contains_key(&key) {
            let fault = Diagnostic::error("repeated-key", format!("`{}` has `{word}:` twice", open.scenario.name));
            return Err(fault.help("a scenario has one test and one of each key; give the other a scenario of its own"));
        }
        let value = match key {
            Key::Review => choice(word, value, &["human", "auto"])?,
            Key::Mode => choice(word, value, &["standard", "optimize"])?,
            Key::Test | Key::Filter | Key::Package => lines::unquoted(value),
            _ => value,
        };
        open.fields.insert(key, (value.to_owned(), span));
        Ok(())
    }

    pub fn close(&mut self, faults: &mut Diagnostics) {
        self.in_step = None;
        let Some(Open { scenario, mut fields }) = self.open.take() else { return };
        let selector = selector(&mut fields).map_err(|fault| faults.push(fault)).ok().flatten();
        let (selector, selector_span) =
            selector.map_or((None, scenario.span), |(selector, span)| (Some(selector), span));
        let needs_review = fields.remove(&Key::Review).is_some_and(|(value, _)| value == "human");
        self.depends.extend(fields.get(&Key::Depends).cloned());
        fields.remove(&Key::Tags);
        let row = |row: &Vec<String>| row.iter().map(|cell| without_layout(cell)).collect::<Vec<_>>();
        let step = |step: &ScenarioStep| {
            json!([step.keyword, without_layout(&step.text), step.table.iter().map(row).collect::<Vec<_>>()])
        };
        self.hashed.push(json!({
            "name": without_layout(&scenario.name),
            "rule": scenario.rule.as_deref().map(without_layout),
            "steps": scenario.steps.iter().map(step).collect::<Vec<_>>(),
            "selector": selector,
            "review": needs_review,
            "keys": fields.iter().map(|(key, (value, _))| json!([key, without_layout(value)])).collect::<Vec<_>>(),
        }));
        self.scenarios.push(BoundScenario { scenario, selector, selector_span, needs_review });
    }

    pub fn finish(&mut self, faults: &mut Diagnostics) {
        self.close(faults);
        let mut keys = HashSet::new();
        for BoundScenario { scenario, .. } in &self.scenarios {
            if !keys.insert(scenario.key()) {
                let fault =
                    Diagnostic::error("duplicate-scenario", format!("two scenarios are named `{}`", scenario.name));
                faults.push(fault.at(scenario.span).help("a scenario's name is its identity; rename one"));
            }
        }
        for (names, span) in &self.depends {
            let is_known = |name: &str| {
                let name = lines::unquoted(name).to_owned();
                keys.contains(&Scenario { name, steps: Vec::new(), rule: None, span: *span }.key())
            };
            // A name may hold a comma or a bracket itself.
            let list = names.strip_prefix('[').and_then(|names| names.strip_suffix(']')).unwrap_or(names);
            let unknown = list.split([',', '，', '、']).map(str::trim).find(|name| !is_known(name));
            if let Some(name) = unknown.filter(|_| !is_known(names) && !is_known(list)) {
                // Bounded, so that a fault in each of thousands of scenarios does not take quadratic time.
                let help =
                    did_you_mean(name, self.scenarios.iter().take(200).map(|bound| bound.scenario.name.as_str()));
                let fault = Diagnostic::error("unknown-scenario", format!("this contract has no scenario `{name}`"));
                faults.push(fault.at(*span).help(help));
            }
        }
    }
}

fn selector(fields: &mut BTreeMap<Key, (String, Span)>) -> Result<Option<(Selector, Span)>, Diagnostic> {
    let refuse = |message: &str, span: Span| {
        Diagnostic::error("bad-selector", message)
            .at(span)
            .help("write `Test: NAME`, or `Test:` with `Filter: NAME` under it")
    };
    let package = fields.remove(&Key::Package);
    let test = match (fields.remove(&Key::Test), fields.remove(&Key::Filter)) {
        (None, None) if package.is_none() => return Ok(None),
        (Some((short, _)), Some((_, span))) if !short.is_empty() => {
            return Err(refuse("this scenario names a test twice, in `Test:` and in `Filter:`", span));
        }
        (_, Some(test)) | (Some(test), None) => test,
        (None, None) => (String::new(), package.as_ref().map(|(_, span)| *span).unwrap_or_default()),
    };
    for ((name, span), what) in
        [(Some(&test), "test"), (package.as_ref(), "package")].iter().filter_map(|(field, what)| field.zip(Some(what)))
    {
        if name.is_empty() {
            return Err(refuse(&format!("this selector names no {what}"), *span));
        }
        // A title may have commas of its own, but a list of names is several tests.
        let items: Vec<&str> = name.split([',', '，', '、', '|']).map(lines::unquoted).collect();
        let is_name = |item: &&str| item.chars().all(|c| c.is_alphanumeric() || "_:./-@".contains(c));
        if name.starts_with('-') || name.contains('`') || (items.len() > 1 && items.iter().all(is_name)) {
            return Err(refuse(&format!("`{name}` is not the name of one {what}"), *span));
        }
    }
    Ok(Some((Selector { test: test.0, package: package.map(|(name, _)| name) }, test.1)))
}
