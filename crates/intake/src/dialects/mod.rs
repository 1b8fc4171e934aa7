//! Tells a source's dialect from its content, and has that dialect read it.

mod feature;
mod list;
mod markdown;
mod marked;
mod numbered;
mod openspec;
mod page;
mod prose;
mod rfc2119;
mod spec_kit;
mod steps;
mod table;
mod yaml;

use intentc_base::{Diagnostic, Source, decode_as};

use self::page::Page;
pub use self::prose::{Piece, Prose};
pub use self::table::Role;
use crate::{Dialect, Options, Reading};

type Reader<'a> = &'a dyn Fn(&mut Page);

pub enum Opened {
    Read(Box<Reading>),
    /// It has no structure, so a model must draft from it.
    Prose(Prose),
}

pub fn open(name: &str, bytes: &[u8], options: &Options) -> Result<Opened, Diagnostic> {
    let read = |reading: Reading| Ok(Opened::Read(Box::new(reading.settled(options))));
    if table::is_workbook(bytes) {
        return read(table::workbook(name, bytes, options)?);
    }
    let source = text(name, bytes, options)?;
    let is = |dialect, seems: &dyn Fn() -> bool| options.dialect.map_or_else(seems, |told| told == dialect);
    let declaring = |dialect, read: fn(&Source, &mut _) -> _| {
        let mut reading = Reading::new(&source, dialect);
        reading.declared = read(&source, &mut reading.found);
        reading
    };
    if is(Dialect::Yaml, &|| yaml::recognises(&source)) {
        return read(declaring(Dialect::Yaml, yaml::read));
    }
    if is(Dialect::Text, &|| prose::is_json(&source)) {
        return Prose::new(&source, options).map(Opened::Prose);
    }
    if is(Dialect::Marked, &|| marked::recognises(&source)) {
        return read(declaring(Dialect::Marked, marked::read));
    }
    if is(Dialect::Gherkin, &|| feature::recognises(&source)) {
        return read(feature::read(&source));
    }
    if options.dialect.is_none_or(|told| told == Dialect::Table) && table::is_delimited(&source, options) {
        return read(table::delimited(&source, options));
    }
    let blocks = markdown::blocks(&source)?;
    let readers: [(&[Dialect], Reader); 8] = [
        (&[Dialect::Openspec], &openspec::read),
        (&[Dialect::SpecKit], &|page| spec_kit::read(page, options.dialect.is_some())),
        (&[Dialect::Kiro, Dialect::Rfc2119], &numbered::read),
        (&[Dialect::Table], &|page| table::in_page(page, options, true)),
        (&[Dialect::List], &|page| list::read(page, options.dialect.is_some())),
        (&[Dialect::SpecKit], &|page| spec_kit::read(page, true)),
        (&[Dialect::Rfc2119], &|page| rfc2119::read(page, options.dialect.is_some())),
        (&[Dialect::Table], &|page| table::in_page(page, options, false)),
    ];
    for (dialects, reader) in readers.iter().filter(|(of, _)| options.dialect.is_none_or(|told| of.contains(&told))) {
        let mut page = Page::new(&source, &blocks, dialects[0]);
        reader(&mut page);
        if !page.reading.is_empty() || page.reading.found.has_errors() {
            return read(page.finish());
        }
    }
    match options.dialect {
        None => Prose::new(&source, options).map(Opened::Prose),
        Some(told) => Err(Diagnostic::error("import-empty", format!("{name} has no requirement in the {told} form"))
            .help("without `--as`, the content tells the form")),
    }
}

fn text(name: &str, bytes: &[u8], options: &Options) -> Result<Source, Diagnostic> {
    let help = "name the file's encoding, as in `--encoding windows-1252`, or save it as UTF-8";
    if let Some((_, kind)) = [(&b"%PDF"[..], "a PDF"), (b"\xd0\xcf\x11\xe0", "an old or encrypted Office file")]
        .iter()
        .find(|(opening, _)| bytes.starts_with(opening))
    {
        let fault = Diagnostic::error("unreadable", format!("{name} is {kind}, which intentc does not read"));
        return Err(fault.help("save it as text, Markdown, CSV or xlsx"));
    }
    let source = decode_as(name, bytes, options.encoding.as_deref(), help)?;
    if let Some(at) = source.text().find('\0') {
        let message = format!("line {} of {name} has a zero byte, so it is not text", source.line(at));
        return Err(Diagnostic::error("encoding", message).help("for UTF-16 with no BOM, add `--encoding utf-16le`"));
    }
    // In front of a heading or an item, it would hide that from the reader of any form.
    if let Some(at) = source.text().find('\u{1b}') {
        let fault = Diagnostic::error("import-bad-text", "this line has U+001B, as a terminal's colour codes do");
        return Err(fault.at(at..at + 1).in_source(&source).help("remove it, or save the text without colours"));
    }
    let lines = source.text().trim_start_matches('\u{feff}').trim_end_matches('\u{1a}').replace("\r\n", "\n");
    Ok(Source::new(name, lines.replace('\r', "\n")))
}
