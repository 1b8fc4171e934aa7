//! A workbook's sheets as rows, with a line of text for each, at which faults are shown.

use std::collections::BTreeMap;
use std::io::{self, Cursor, Read};

use calamine::{Data, Reader, SheetType, SheetVisible, Xlsx, XlsxError};
use intentc_base::{Diagnostic, Source};
use zip::ZipArchive;

use super::Row;
use crate::LeftOut;

/// A stray cell far to the right must not make every row that wide.
const WIDEST: u32 = 256;
/// Of the unpacked archive, and again of the cells, any number of which can repeat one shared string.
const MOST_BYTES: usize = 64 << 20;
/// Any number of them can name one part of the archive.
const MOST_SHEETS: usize = 256;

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
    let too_large = |how: String| {
        Diagnostic::error("limit-exceeded", format!("{name} {how}"))
            .help("save the sheet of requirements alone, as CSV")
    };
    if unpacked_size(bytes).map_err(unreadable)? > MOST_BYTES {
        return Err(too_large(format!("unpacks to more than {} MiB", MOST_BYTES >> 20)));
    }
    let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(unreadable)?;
    if workbook.sheets_metadata().len() > MOST_SHEETS {
        return Err(too_large(format!("has more than {MOST_SHEETS} sheets")));
    }
    let mut spare = MOST_BYTES;
    let mut spend = |cells: usize, text: usize| {
        let left = spare.checked_sub(cells * size_of::<String>() + text);
        left.map(|left| spare = left).ok_or_else(|| too_large(format!("has over {} MiB of cells", MOST_BYTES >> 20)))
    };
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
            spend(0, value.len())?;
            is_cut |= column >= WIDEST && !value.is_empty();
            if column < WIDEST && !value.is_empty() {
                let row = cells.entry(row).or_default();
                spend((column as usize + 1).saturating_sub(row.len()), 0)?;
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
            let gap = if sheets.is_empty() { (number - next).min(1 << 20) as usize } else { 0 };
            spend(width - cells.len(), gap + sheet.name.len())?;
            text.push_str(&"\n".repeat(gap));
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

/// Counts no further than the limit. The sizes that an archive declares may be false.
fn unpacked_size(bytes: &[u8]) -> Result<usize, XlsxError> {
    let (mut archive, mut size) = (ZipArchive::new(Cursor::new(bytes))?, 0);
    for at in 0..archive.len() {
        let part = archive.by_index(at)?;
        size += io::copy(&mut part.take((MOST_BYTES + 1 - size) as u64), &mut io::sink())? as usize;
    }
    Ok(size)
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
