//! A file as git lists it, and the text that stands for its name and its content.

use std::collections::BTreeMap;
use std::fmt::Write;

use intentc_base::Diagnostic;

use super::Files;
use super::git::{failed, records};

/// By path from the workspace's root. To git, a name is bytes.
pub(super) type Entries = BTreeMap<Vec<u8>, Entry>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mode {
    File = 0o100644,
    Executable = 0o100755,
    Link = 0o120000,
    Submodule = 0o160000,
}

#[derive(Clone, Debug)]
pub(super) struct Entry {
    pub mode: Mode,
    pub object: String,
    pub skips_worktree: bool,
}

impl Mode {
    const ALL: [Mode; 4] = [Mode::File, Mode::Executable, Mode::Link, Mode::Submodule];

    /// Governance records hold these, so the spelling is a stored format.
    fn suffix(self) -> &'static str {
        match self {
            Mode::File => "",
            Mode::Executable => "+x",
            Mode::Link => "+link",
            Mode::Submodule => "+submodule",
        }
    }

    pub fn of(files: &Files, path: &str) -> Option<Mode> {
        let id = files.get(path)?;
        Mode::ALL.into_iter().rfind(|mode| id.ends_with(mode.suffix()))
    }
}

impl Entry {
    pub fn id(&self) -> String {
        format!("{}{}", self.object, self.mode.suffix())
    }
}

/// Reads `ls-tree -r -z` (`MODE TYPE OBJECT\tPATH`) or `ls-files -t --stage -z` (`TAG MODE OBJECT STAGE\tPATH`).
pub(super) fn parse(listing: &[u8]) -> Result<Entries, Diagnostic> {
    let unreadable = |record| failed(format!("git listed a file in an unknown form: {}", name(record)));
    records(listing).map(|record| parse_record(record).ok_or_else(|| unreadable(record))).collect()
}

fn parse_record(record: &[u8]) -> Option<(Vec<u8>, Entry)> {
    let tab = record.iter().position(|byte| *byte == b'\t')?;
    let fields: Vec<&str> = str::from_utf8(&record[..tab]).ok()?.split(' ').collect();
    let (mode, object, skips_worktree) = match fields[..] {
        [mode, _, object] => (mode, object, false),
        [tag, mode, object, _] => (mode, object, tag == "S"),
        _ => return None,
    };
    let mode = u32::from_str_radix(mode, 8).ok()?;
    let mode = Mode::ALL.into_iter().find(|m| *m as u32 == mode)?;
    Some((record[tab + 1..].to_vec(), Entry { mode, object: object.to_owned(), skips_worktree }))
}

/// A path as text. A byte that is not UTF-8 becomes U+FFFD and two hex digits, and so do the bytes of U+FFFD itself,
/// so that no two paths share a name.
pub(super) fn name(path: &[u8]) -> String {
    let mut text = String::with_capacity(path.len());
    for chunk in path.utf8_chunks() {
        text.push_str(&chunk.valid().replace('\u{FFFD}', "\u{FFFD}EF\u{FFFD}BF\u{FFFD}BD"));
        for byte in chunk.invalid() {
            let _ = write!(text, "\u{FFFD}{byte:02X}");
        }
    }
    text
}
