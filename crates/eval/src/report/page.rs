//! A report as one page that needs no other file and runs no script.

use intentc_base::printable;
use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::tables::{Table, failure};
use super::{Report, plots};

const STYLE: &str = include_str!("page.css");

impl Report {
    pub fn page(&self) -> String {
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'";
                    title { "Evaluation of " (self.suite) }
                    style { (PreEscaped(STYLE)) }
                }
                body {
                    h1 { "Evaluation of " (self.suite) }
                    p { (self.summary()) }
                    @for note in &self.notes { p.note { (note) } }
                    @if let Some(table) = self.overall_table() { (section(&table, plots::intervals(&self.measures))) }
                    @if let Some(table) = self.answering_table() { (section(&table, plots::answering(self))) }
                    @if let Some(table) = self.growth_table() { (section(&table, plots::growth(&self.growth))) }
                    @for table in self.group_tables().chain(self.other_tables()) { (section(&table, html! {})) }
                    @if self.failures().next().is_some() { h2 { "Failures" } }
                    @for (case, parsing, stage) in self.failures() {
                        details {
                            summary { b { (stage.label()) } " " (printable(&case.id)) }
                            dl {
                                @for (name, text) in failure(case, parsing) { dt { (name) } dd { (printable(&text)) } }
                            }
                        }
                    }
                }
            }
        };
        page.into_string()
    }
}

fn section(table: &Table, plot: Markup) -> Markup {
    html! {
        h2 { (table.title) }
        @if !table.note.is_empty() { p.note { (table.note) } }
        (plot)
        div.wide {
            table {
                @for (index, row) in table.rows.iter().enumerate() {
                    tr { @for cell in row { @if index == 0 { th { (cell) } } @else { td { (printable(cell)) } } } }
                }
            }
        }
    }
}
