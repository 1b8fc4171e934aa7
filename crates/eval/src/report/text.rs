//! A report for a terminal.

use super::Report;
use super::tables::{Table, failure};

impl Report {
    /// The failures come first, so that the figures are what stays on the screen.
    pub fn lines(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for (case, parsing, stage) in self.failures() {
            let id = if case.id == case.request { &case.group } else { &case.id };
            lines.push(format!("Failed at {} ({id}, confidence {:.2})", stage.label(), parsing.confidence));
            for (name, text) in failure(case, parsing) {
                let names = [name].into_iter().chain(std::iter::repeat(""));
                lines.extend(names.zip(text.lines()).map(|(name, line)| format!("  {name:9} {line}")));
            }
            lines.push(String::new());
        }
        let tables = self.group_tables().chain(self.other_tables()).chain(self.growth_table());
        lines.extend(tables.chain(self.answering_table()).chain(self.overall_table()).flat_map(Table::lines));
        lines.push(format!("{}: {}", self.suite, self.summary()));
        lines.extend(self.notes.iter().cloned());
        lines
    }
}

impl Table {
    fn lines(self) -> Vec<String> {
        let width = |column: usize| self.rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
        let line = |row: &Vec<String>| {
            let cells: Vec<String> =
                row.iter().enumerate().map(|(column, cell)| format!("{cell:0$}", width(column))).collect();
            format!("  {}", cells.join("   ").trim_end())
        };
        let title = if self.note.is_empty() { self.title.clone() } else { format!("{}. {}", self.title, self.note) };
        [title].into_iter().chain(self.rows.iter().map(line)).chain([String::new()]).collect()
    }
}
