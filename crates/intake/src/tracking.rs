//! Whether a tracked source still means what it did when it was imported.

use std::collections::{BTreeSet, HashMap};

use intentc_base::{Diagnostic, Severity, quoted_list};

use crate::draft::Draft;
use crate::{Opened, Reading, Record, open};

/// `bytes` is the source as it is now, if it is still there. No model is asked.
pub fn drift(record: &Record, bytes: Option<&[u8]>) -> Option<Diagnostic> {
    let (file, command) = (&record.file, record.import_command());
    let Some(bytes) = bytes else {
        let help = match record.change {
            true => "import the main spec again, which then has the last word",
            false => "if it has moved, import it from there",
        };
        let missing = Diagnostic::warning("source-missing", format!("the tracked source {file} is not there"));
        return Some(missing.help(format!("{help}; if it is not needed, delete {}", record.path)));
    };
    let how = match open(file, bytes, &record.options) {
        Err(fault) => format!("it cannot be read: {}", fault.message),
        Ok(Opened::Prose(prose)) if prose.digests().eq(&record.passages.keys().cloned().collect::<BTreeSet<_>>()) => {
            return None;
        }
        Ok(Opened::Prose(_)) if record.passages.is_empty() => format!("it is no longer in the {} form", record.dialect),
        Ok(Opened::Prose(_)) => "its words are not the same".to_owned(),
        Ok(Opened::Read(reading)) => difference(record, &reading)?,
    };
    let changed = Diagnostic::error("source-changed", format!("{file} has changed since it was imported: {how}"));
    Some(changed.help(format!("run `{command}`; with `--untracked`, this is the last time")))
}

fn difference(record: &Record, reading: &Reading) -> Option<String> {
    if let Some(fault) = reading.found.iter().find(|fault| fault.severity == Severity::Error) {
        return Some(format!("it cannot be read: {}", fault.message));
    }
    let mut unmatched: HashMap<String, usize> = HashMap::new();
    let declared = reading.declared.iter().map(|one| Draft::of(one, &mut Default::default()).map(|one| one.meaning()));
    for meaning in reading.items.iter().map(|item| item.meaning()).chain(declared.map(Option::unwrap_or_default)) {
        *unmatched.entry(meaning).or_default() += 1;
    }
    let mut is_still_said =
        |meaning: &String| unmatched.get_mut(meaning).filter(|left| **left > 0).map(|left| *left -= 1);
    let lost: Vec<_> = record.requirements.iter().filter(|(_, then)| is_still_said(then).is_none()).collect();
    if !lost.is_empty() {
        return Some(format!("it words {} otherwise, or no longer", quoted_list(lost.iter().map(|(id, _)| id))));
    }
    if unmatched.values().any(|left| *left > 0) {
        return Some("it has a new requirement".to_owned());
    }
    let part = if record.change { "removals or renamings" } else { "scenarios" };
    (reading.rest() != record.rest).then(|| format!("its {part} are not the same"))
}
