//! A workbook's sheets as rows, with a line of text for each, at which faults are shown.

use std::collections::BTreeMap;
use std::io::Cursor;

use calamine::{Data, Reader, SheetType, SheetVisible, Xlsx, XlsxError};
use intentc_base::{Diagnostic, Source};

use super::Row;
use crate::LeftOut;

/// A stray cell far to the right must not make every row that wide.
const WIDEST: u32 = 256;

pub struct Book {
    pub source: Source,
    pub sheets: Vec<(Option<String>, Vec<Row>)>,
    pub left_out: Vec<LeftOut>,
}

pub fn is_workbook(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PK\x03\x04")
}

pub fn read(name: &str, bytes: &[u8]) -> Result<Book, Diagnostic> {
    let unreadable = |fault: XlsxError| {
        let fault = Diagnostic::error("unreadable", format!("{name} cannot be read as an xlsx workbook: {fault}"));
        fault.help("save it as xlsx, CSV, Markdown or text")
    };
    let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(unreadable)?;
    let (mut text, mut sheets, mut left_out) = (String::new(), Vec::new(), Vec::new());
    for sheet in workbook.sheets_metadata().to_vec().into_iter().filter(|sheet| sheet.typ == SheetType::WorkSheet) {
        let mut leave_out = |what: String, why: &str| left_out.push(LeftOut { line: None, what, why: why.to_owned() });
        if sheet.visible != SheetVisible::Visible {
            leave_out(format!("the sheet “{}”", sheet.name), "it is hidden");
            continue;
        }
        let (mut cells, mut is_cut) = (BTreeMap::<u32, Vec<String>>::new(), false);
        let mut reader = workbook.worksheet_cells_reader(&sheet.name).map_err(unreadable)?;
        while let Some(cell) = reader.next_cell().map_err(unreadable)? {
            let ((row, column), value) = (cell.get_position(), shown(cell.get_value().clone().into()));
            is_cut |= column >= WIDEST && !value.is_empty();
            if column < WIDEST && !value.is_empty() {
                let row = cells.entry(row).or_default();
                row.resize(row.len().max(column as usize + 1), String::new());
                row[column as usize] = value;
            }
        }
        if is_cut {
            leave_out(format!("cells of the sheet “{}”", sheet.name), &format!("they are past column {WIDEST}"));
        }
        let (width, mut rows, mut next) = (cells.values().map(Vec::len).max().unwrap_or(0), Vec::new(), 0);
        for (number, mut cells) in cells {
            // On the first sheet, a row's number is its line's.
            text.push_str(&"\n".repeat(if sheets.is_empty() { (number - next).min(1 << 20) as usize } else { 0 }));
            let start = text.len();
            text.push_str(&format!(
                "{}, row {}: {}\n",
                sheet.name,
                u64::from(number) + 1,
                cells.join(" | ").replace('\n', " ")
            ));
            cells.resize(width, String::new());
            rows.push(Row { cells, span: (start..text.len() - 1).into() });
            next = number.saturating_add(1);
        }
        sheets.push((Some(sheet.name), rows));
    }
    Ok(Book { source: Source::new(name, text), sheets, left_out })
}

fn shown(value: Data) -> String {
    match value {
        Data::DateTime(date) if !date.is_duration() => match date.to_ymd_hms_milli() {
            (year, month, day, 0, 0, 0, _) => format!("{year}-{month:02}-{day:02}"),
            (year, month, day, hour, minute, ..) => format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}"),
        },
        other => other.to_string().replace("\r\n", "\n").replace('\r', "\n"),
    }
}
