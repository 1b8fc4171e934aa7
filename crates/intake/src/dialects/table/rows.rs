//! The rows below a header, as items.

use intentc_base::{Diagnostic, Span};
use intentc_spec::Scenario;

use super::{Header, Role, Row};
use crate::Reading;
use crate::candidate::{Text, claimed_status};
use crate::dialects::steps;
use crate::export::is_formula;
use crate::item::{Item, scenario, step};
use crate::wording::{opening, tidy};

const SPREADSHEET_ERRORS: [&str; 7] = ["#REF!", "#NAME?", "#VALUE!", "#DIV/0!", "#N/A", "#NUM!", "#NULL!"];
const NOTHING: [&str; 8] = ["", "-", "–", "—", "none", "n/a", "na", "无"];

pub fn read(reading: &mut Reading, header: &Header, rows: &[Row]) {
    let words = |row: &Row| format!("“{}”", opening(&tidy(&row.cells.join(" ")), 50));
    for row in rows[..header.at].iter().filter(|row| !row.is_empty()) {
        reading.leave_out(row.span, words(row), "it stands above the header");
    }
    if let Some(column) = header.columns.get(&Role::Text).filter(|_| header.is_guessed) {
        let message = format!("the column `{}` is taken for the requirements' text", header.names[*column]);
        let warning = Diagnostic::warning("import-column", message).at(rows[header.at].span);
        reading.found.push(warning.help("`--column text=NAME` names another"));
    }
    let (mut status, mut unkeyed) = (None, None);
    for row in rows[header.at + 1..].iter().filter(|row| !row.is_empty()) {
        let cell = |role| header.columns.get(&role).and_then(|at| row.cells.get(*at)).map_or("", |cell| as_typed(cell));
        let (key, title, text) = (cell(Role::Id), cell(Role::Title), cell(Role::Text));
        let is_header = |(cell, name): (&String, &String)| tidy(cell) == *name;
        if row.cells.iter().zip(&header.names).all(is_header) {
            reading.leave_out(row.span, "a row", "it repeats the header");
        } else if let Some(fault) = fault_in(row, header, [key, title, text]) {
            reading.found.push(fault.at(row.span));
        } else if text.is_empty() && (title.is_empty() || (key.is_empty() && header.has(Role::Text))) {
            reading.leave_out(row.span, words(row), "it has no requirement's text");
        } else if text.starts_with("~~") && text.ends_with("~~") {
            reading.leave_out(row.span, words(row), "it is struck through");
        } else {
            status = status.or_else(|| claimed_status(&Text::new(cell(Role::Status), row.span)));
            unkeyed = unkeyed.or((key.is_empty() && header.has(Role::Id)).then_some(row.span));
            let filled = |role| Some(cell(role)).filter(|cell| !NOTHING.contains(&cell.to_lowercase().as_str()));
            let paragraphs = |text: &str| text.split("\n\n").map(str::to_owned).collect();
            let named = filled(Role::Depends).into_iter().flat_map(|ids| ids.split([',', ';', '，', '、', '\n']));
            reading.items.push(Item {
                key: Some(key.trim_matches('`').to_owned()),
                title: title.to_owned(),
                problem: filled(Role::Reason).map(paragraphs).unwrap_or_default(),
                clauses: paragraphs(text),
                scenarios: filled(Role::Acceptance).map(|text| scenarios(text, row.span)).unwrap_or_default(),
                dependencies: named.map(tidy).filter(|id| !id.is_empty()).map(|id| Text::new(id, row.span)).collect(),
                questions: filled(Role::Questions).into_iter().flat_map(str::lines).map(str::to_owned).collect(),
                trace: remarks(row, header),
                span: row.span,
            });
        }
    }
    reading.found.extend(status);
    reading.found.extend(unkeyed.map(|span| {
        let message = "a row with no id, such as this one, is taken as a requirement of its own";
        Diagnostic::warning("import-no-id", message).at(span).help("if it continues the row above, join the two cells")
    }));
}

/// Without the apostrophe that keeps a spreadsheet from taking it for a formula.
fn as_typed(cell: &str) -> &str {
    let cell = cell.trim();
    cell.strip_prefix('\'').filter(|rest| is_formula(rest.trim_start_matches('\''))).unwrap_or(cell)
}

fn fault_in(row: &Row, header: &Header, needed: [&str; 3]) -> Option<Diagnostic> {
    if row.cells.iter().skip(header.names.len()).any(|cell| !cell.trim().is_empty()) {
        let message = format!("this row has more cells than the header's {}", header.names.len());
        let help = "put text that has the separator in double quotes; in Markdown, write `\\|`";
        return Some(Diagnostic::error("import-bad-row", message).help(help));
    }
    let error = needed.into_iter().find(|cell| SPREADSHEET_ERRORS.contains(cell))?;
    Some(Diagnostic::error("import-bad-row", format!("a cell holds the spreadsheet's error `{error}` for its text")))
}

fn remarks(row: &Row, header: &Header) -> Vec<String> {
    let has_role = |at: &usize| header.columns.values().any(|column| column == at);
    let cells = row
        .cells
        .iter()
        .zip(&header.names)
        .enumerate()
        .filter(|(at, (cell, _))| !has_role(at) && !cell.trim().is_empty());
    cells
        .map(|(_, (cell, name))| format!("{}: {}", if name.is_empty() { "Remark" } else { name }, as_typed(cell)))
        .collect()
}

/// A cell holds scenarios step by step, or a criterion to each bullet or paragraph.
fn scenarios(cell: &str, span: Span) -> Vec<Scenario> {
    if cell.starts_with("Scenario:") {
        let written = |text: &str| {
            let (name, lines) = text.split_once('\n').unwrap_or((text, ""));
            let mut steps: Vec<intentc_spec::ScenarioStep> = Vec::new();
            for line in lines.lines().map(str::trim).filter(|line| !line.is_empty()) {
                match (steps::leading(line), steps.last_mut()) {
                    (Some((keyword, words)), _) => steps.push(step(keyword, words)),
                    (None, Some(last)) => last.text.extend(["\n", line]),
                    (None, None) => steps.extend(steps::of_criterion(line)),
                }
            }
            if steps.is_empty() { scenario("", steps::of_criterion(name), span) } else { scenario(name, steps, span) }
        };
        return format!("\n{cell}").split("\nScenario:").filter(|text| !text.trim().is_empty()).map(written).collect();
    }
    let mut criteria = vec![String::new()];
    for line in cell.lines().map(str::trim) {
        let unnumbered = line.trim_start_matches(|c: char| c.is_ascii_digit());
        let item = ["- ", "* ", "• "].iter().find_map(|bullet| line.strip_prefix(bullet));
        let item = item.or_else(|| unnumbered.strip_prefix(". ").or(unnumbered.strip_prefix(") ")));
        let is_given = steps::leading(line).is_some_and(|(keyword, _)| keyword == intentc_spec::Keyword::Given);
        match criteria.last_mut() {
            Some(last) if item.is_none() && !line.is_empty() && !is_given => last.extend(["\n", line]),
            _ => criteria.push(item.unwrap_or(line).to_owned()),
        }
    }
    criteria
        .iter()
        .filter(|text| !text.trim().is_empty())
        .map(|text| scenario("", steps::of_criterion(text), span))
        .collect()
}
