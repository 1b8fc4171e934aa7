//! Tables, in Markdown, CSV, TSV or xlsx: each row below the header is a requirement.

mod header;
mod rows;
mod separated;
mod xlsx;

use intentc_base::{Diagnostic, Source, Span, quoted_list};

use self::header::Header;
pub use self::header::Role;
pub use self::xlsx::is_workbook;
use super::list::is_announced;
use super::markdown::Kind;
use super::page::Page;
use crate::{Dialect, Options, Reading};

#[derive(Clone, PartialEq)]
pub struct Row {
    pub cells: Vec<String>,
    pub span: Span,
}

impl Row {
    fn is_empty(&self) -> bool {
        self.cells.iter().all(|cell| cell.trim().is_empty())
    }

    /// Markdown drops the cells that a bar in the text pushes past the last column.
    pub fn keep_surplus(&mut self, line: &str) {
        let line = line.replace(r"\|", "");
        let line = line.trim().trim_start_matches(['>', ' ']);
        let cells = line.strip_prefix('|').unwrap_or(line).split('|');
        self.cells.extend(cells.skip(self.cells.len()).filter(|cell| !cell.trim().is_empty()).map(str::to_owned));
    }
}

pub fn is_delimited(source: &Source, options: &Options) -> bool {
    let name = source.name().to_lowercase();
    let is_markdown =
        name.ends_with(".md") || source.text().lines().any(|line| line.starts_with("## ") || line.contains("---"));
    let has_header = || separated::header(source, options).is_some_and(|(_, header)| header.known() >= 2);
    name.ends_with(".csv") || name.ends_with(".tsv") || (!is_markdown && has_header())
}

pub fn delimited(source: &Source, options: &Options) -> Reading {
    let mut reading = Reading::new(source, Dialect::Table);
    let separator = separated::header(source, options).map_or(b',', |(separator, _)| separator);
    match separated::rows(source, separator) {
        Ok(rows) => sheets(&mut reading, &[(None, rows)], options),
        Err(fault) => reading.found.push(fault),
    }
    reading
}

pub fn workbook(name: &str, bytes: &[u8], options: &Options) -> Result<Reading, Diagnostic> {
    let book = xlsx::read(name, bytes)?;
    let mut reading = Reading::new(&book.source, Dialect::Table);
    reading.left_out = book.left_out;
    sheets(&mut reading, &book.sheets, options);
    Ok(reading)
}

fn sheets(reading: &mut Reading, sheets: &[(Option<String>, Vec<Row>)], options: &Options) {
    let headers: Vec<_> = sheets.iter().map(|(_, rows)| Header::find(rows, options)).collect();
    // Beside a sheet that says that it has requirements, one of risks or changes may have ids and descriptions too.
    let is_sure = |name: &Option<String>, header: &Header| {
        header.is_sure || name.as_deref().is_some_and(header::speaks_of_requirements)
    };
    let any_sure =
        sheets.iter().zip(&headers).any(|((name, _), header)| header.as_ref().is_some_and(|it| is_sure(name, it)));
    for ((name, rows), header) in sheets.iter().zip(headers) {
        match (header.filter(|header| !any_sure || is_sure(name, header)), name, rows.first()) {
            (Some(header), ..) => rows::read(reading, &header, rows),
            (None, Some(name), Some(first)) => {
                reading.leave_out(
                    first.span,
                    format!("the sheet “{name}”"),
                    "no column of it is headed as requirements",
                );
            }
            _ => {}
        }
    }
    if reading.is_empty() && !reading.found.has_errors() {
        let rows = sheets.iter().flat_map(|(_, rows)| rows.iter().take(header::DEPTH)).rev();
        let widest = rows.max_by_key(|row| row.cells.iter().filter(|cell| !cell.trim().is_empty()).count());
        let seen = widest
            .filter(|row| !row.is_empty())
            .map(|row| quoted_list(row.cells.iter().map(|cell| intentc_base::shorten(cell, 40))));
        let message = format!("{} has no rows under a column of requirements", reading.source.name());
        let help = seen.map_or("it is empty".to_owned(), |seen| {
            format!("if its columns are {seen}, say which is which, as in `--column text=NAME --column id=NAME`")
        });
        reading.found.push(Diagnostic::error("import-empty", message).help(help));
    }
}

/// The tables that have ids or else, without `needs_ids`, any that can only be of requirements.
pub fn in_page(page: &mut Page, options: &Options, needs_ids: bool) {
    let blocks = page.blocks;
    let tables = blocks.iter().enumerate().filter_map(|(at, block)| match &block.kind {
        Kind::Table(rows) => Some((at, rows)),
        _ => None,
    });
    let is_alone = tables.clone().count() == 1 && !page.has_sections;
    for (at, rows) in tables {
        let Some(header) = Header::find(rows, options) else { continue };
        let is_placed = is_announced(page, at) || !options.columns.is_empty() || options.dialect.is_some();
        let is_wanted = match needs_ids {
            true => header.has(Role::Id) && (header.is_sure || is_placed),
            false => is_alone || (header.is_sure && is_placed),
        };
        if is_wanted {
            page.take(at..at + 1);
            rows::read(&mut page.reading, &header, rows);
        }
    }
}
