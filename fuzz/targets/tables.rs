//! Requirements in YAML, in CSV and in workbooks.
#![no_main]

use std::io::{Cursor, Write};

use intentc_fuzz::intake::check;
use intentc_intake::Dialect;
use zip::write::{SimpleFileOptions, ZipWriter};

const BOOK: &str = r#"<workbook xmlns:r="r"><sheets><sheet name="A" sheetId="1" r:id="a"/></sheets></workbook>"#;
const PARTS: &str = r#"<Relationships><Relationship Id="a" Target="worksheets/a.xml"
Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/worksheet"/></Relationships>"#;
const ROOT: &str = r#"<Relationships><Relationship Id="a" Target="xl/workbook.xml"
Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/officeDocument"/></Relationships>"#;
const STRINGS: &str = "<sst><si><t>ID</t></si><si><t>Requirement</t></si></sst>";
const STYLES: &str =
    r#"<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/><xf numFmtId="46"/></cellXfs></styleSheet>"#;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    check("requirements", bytes, &[Dialect::Yaml, Dialect::Table]);
    check("requirements.xlsx", &workbook(bytes), &[]);
});

/// Hardly any changed archive would get past its checksums, so the input is packed as a sheet, and then its strings.
fn workbook(bytes: &[u8]) -> Vec<u8> {
    let (sheet, strings) = match bytes.windows(4).position(|tag| tag == b"<sst") {
        Some(at) => bytes.split_at(at),
        None => (bytes, STRINGS.as_bytes()),
    };
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in [
        ("_rels/.rels", ROOT.as_bytes()),
        ("xl/workbook.xml", BOOK.as_bytes()),
        ("xl/_rels/workbook.xml.rels", PARTS.as_bytes()),
        ("xl/styles.xml", STYLES.as_bytes()),
        ("xl/sharedStrings.xml", strings),
        ("xl/worksheets/a.xml", sheet),
    ] {
        archive
            .start_file(name, SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored))
            .unwrap();
        archive.write_all(content).unwrap();
    }
    archive.finish().unwrap().into_inner()
}
