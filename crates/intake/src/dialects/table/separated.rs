//! The rows of a CSV or TSV file, whatever parts its cells.

use intentc_base::{Diagnostic, Source};

use super::Row;
use super::header::{DEPTH, Header};
use crate::Options;

/// The separator under which the most headings are known, and that header.
pub fn header(source: &Source, options: &Options) -> Option<(u8, Header)> {
    let under = |separator: &u8| {
        let top: Vec<Row> = records(source.text(), *separator).filter(|row| !row.is_empty()).take(2 * DEPTH).collect();
        Some((*separator, Header::find(&top, options)?))
    };
    b"|\t;,".iter().filter_map(under).max_by_key(|(_, header)| (header.known(), header.names.len()))
}

pub fn rows(source: &Source, separator: u8) -> Result<Vec<Row>, Diagnostic> {
    let checked = |mut row: Row| {
        let raw = &source.text()[row.span.start..row.span.end];
        let refuse = |message: &str, help: &str| {
            Err(Diagnostic::error("import-bad-row", message).at(row.span.start..row.span.start + 1).help(help))
        };
        if !is_well_quoted(raw, char::from(separator)) {
            return refuse(
                "a quoted cell of this row does not end at its quote",
                "close it, and double each quote in it",
            );
        }
        // After a space, a quote is text to the reader, and a separator inside it parts the cell.
        for cell in row.cells.iter_mut().filter(|cell| cell.starts_with(' ') && cell.trim_start().starts_with('"')) {
            match cell.trim()[1..].strip_suffix('"') {
                Some(inside) => *cell = inside.replace("\"\"", "\""),
                None if cell.matches('"').count() % 2 == 0 => {}
                None => return refuse("a quoted cell of this row has a space before its quote", "remove the space"),
            }
        }
        Ok(row)
    };
    records(source.text(), separator).map(checked).collect()
}

fn records(text: &str, separator: u8) -> impl Iterator<Item = Row> {
    let mut reader =
        csv::ReaderBuilder::new().has_headers(false).flexible(true).delimiter(separator).from_reader(text.as_bytes());
    let mut record = csv::StringRecord::new();
    std::iter::from_fn(move || {
        let from = reader.position().byte() as usize;
        // Text in memory, in rows of any length, has no way to fail.
        reader.read_record(&mut record).ok().filter(|is_read| *is_read)?;
        let raw = &text[from..reader.position().byte() as usize];
        let start = from + raw.len() - raw.trim_start_matches('\n').len();
        let span = (start..start + raw.trim_matches('\n').len()).into();
        Some(Row { cells: record.iter().map(str::to_owned).collect(), span })
    })
}

/// The reader never fails: with a quote left open, it takes the rows below for part of the cell.
fn is_well_quoted(mut row: &str, separator: char) -> bool {
    loop {
        if let Some(mut inside) = row.strip_prefix('"') {
            row = loop {
                let Some((_, after)) = inside.split_once('"') else { return false };
                match after.strip_prefix('"') {
                    Some(more) => inside = more,
                    None => break after.trim_start_matches(' '),
                }
            };
            if !row.is_empty() && !row.starts_with(separator) {
                return false;
            }
        }
        let Some((_, rest)) = row.split_once(separator) else { return true };
        row = rest;
    }
}
