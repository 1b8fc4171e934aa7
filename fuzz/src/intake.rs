//! Takes a source through an import, into an empty workspace and then into the one that this made.

use intentc_base::Source;
use intentc_intake::{Change, Dialect, Opened, Options, Reading, Record, Workspace, export, import, open};
use intentc_spec::Corpus;
use intentc_spec::requirement::Knowledge;

use crate::{show, shown};

/// Reads `bytes` as whatever they seem to be, and as each of `dialects`.
pub fn check(name: &str, bytes: &[u8], dialects: &[Dialect]) {
    twice(name, bytes, &Options::default());
    for dialect in dialects {
        let options = Options { dialect: Some(*dialect), ..Options::default() };
        if let Some(reading) = read(name, bytes, &options) {
            shown(import(
                vec![reading],
                Workspace { knowledge: &Knowledge::default(), records: &[], exists: &|_| false },
            ));
        }
    }
}

fn read(name: &str, bytes: &[u8], options: &Options) -> Option<Reading> {
    match shown(open(name, bytes, options))? {
        Opened::Read(reading) => Some(*reading),
        Opened::Prose(mut prose) => {
            // The source is the model's reply too.
            let reply = String::from_utf8_lossy(bytes) + "\n1. requirement: The door must latch.\n2. other";
            for piece in prose.pieces() {
                prose.take(&piece, &reply);
            }
            Some(prose.reading())
        }
    }
}

/// What an import writes must read without an error, and a second import must change none of it.
fn twice(name: &str, bytes: &[u8], options: &Options) -> Option<()> {
    let empty = Workspace { knowledge: &Knowledge::default(), records: &[], exists: &|_| false };
    let first = shown(import(vec![read(name, bytes, options)?], empty))?;
    show(&first.warnings);
    let documents = first.requirements.iter().filter_map(|one| Some(Source::new(&*one.file, one.text.as_deref()?)));
    let knowledge = Knowledge::read(documents.collect());
    assert!(!knowledge.diagnostics.has_errors(), "{}", knowledge.diagnostics);
    let records = first.records.iter().filter_map(|(path, text)| Some(Source::new(&**path, text.as_deref()?)));
    let records: Vec<Record> = records.map(|source| Record::read(&source).unwrap()).collect();

    let exists = |path: &str| path == name || first.requirements.iter().any(|one| one.file == path);
    let workspace = Workspace { knowledge: &knowledge, records: &records, exists: &exists };
    let second = shown(import(vec![read(name, bytes, options)?], workspace))?;
    assert!(second.requirements.iter().all(|one| one.change == Change::Unchanged), "{:#?}", second.requirements);

    let corpus = Corpus::new(knowledge, Default::default(), Default::default());
    read("export.csv", export::csv(&corpus).as_bytes(), options);
    read("export.yaml", export::yaml(&corpus).as_bytes(), options).map(drop)
}
