//! What a model has answered, one JSON line each, so that nothing is asked twice.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use intentc_base::{Diagnostic, Hash};
use intentc_engine::{Error, Result};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::json;

const VERSION: u32 = 1;

pub(crate) struct Record<T> {
    path: PathBuf,
    file: File,
    kept: HashMap<Hash, T>,
}

#[derive(Serialize, Deserialize)]
struct Line<T> {
    version: u32,
    /// Of everything that decides the answer.
    key: Hash,
    /// For people who read the file.
    case: String,
    #[serde(flatten)]
    answer: T,
}

#[derive(Deserialize)]
struct Versioned {
    version: u32,
}

impl<T: Clone + Serialize + DeserializeOwned> Record<T> {
    /// A line that ends too soon was torn as it was written, and is passed over.
    pub fn open(path: &Path) -> Result<Record<T>> {
        let read = || {
            std::fs::create_dir_all(path.parent().unwrap_or(Path::new(".")))?;
            let (mut file, mut bytes) = (File::options().read(true).append(true).create(true).open(path)?, Vec::new());
            file.read_to_end(&mut bytes)?;
            if bytes.last().is_some_and(|last| *last != b'\n') {
                file.write_all(b"\n")?;
            }
            Ok((file, bytes))
        };
        let (file, bytes) = read().map_err(|fault| unwritable(path, fault))?;
        let mut kept = HashMap::new();
        for (line, number) in bytes.split(|byte| *byte == b'\n').zip(1..) {
            if let Ok(Versioned { version }) = serde_json::from_slice(line)
                && version != VERSION
            {
                let message =
                    format!("{}:{number} has format version {version}, and only {VERSION} is known", path.display());
                return Err(Diagnostic::error("bad-record", message)
                    .help("upgrade intentc, or use another --out")
                    .into());
            }
            match serde_json::from_slice::<Line<T>>(line) {
                Ok(line) => drop(kept.insert(line.key, line.answer)),
                Err(cause) if cause.is_eof() => {}
                Err(cause) => {
                    let damaged =
                        Diagnostic::error("bad-record", format!("{}:{number} is damaged: {cause}", path.display()));
                    return Err(damaged.help("delete that line to have the model asked again").into());
                }
            }
        }
        Ok(Record { path: path.to_owned(), file, kept })
    }

    pub fn kept_or(&mut self, key: Hash, case: &str, ask: impl FnOnce() -> Result<T>) -> Result<T> {
        if let Some(answer) = self.kept.get(&key) {
            return Ok(answer.clone());
        }
        let answer = ask()?;
        // One write, so that two processes do not mix their lines.
        let line = format!("{}\n", json!(Line { version: VERSION, key, case: case.to_owned(), answer: &answer }));
        self.file.write_all(line.as_bytes()).map_err(|fault| unwritable(&self.path, fault))?;
        self.kept.insert(key, answer.clone());
        Ok(answer)
    }
}

fn unwritable(path: &Path, fault: io::Error) -> Error {
    Error::environment(Diagnostic::error("unwritable", format!("cannot write {}: {fault}", path.display())))
}
