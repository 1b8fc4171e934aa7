//! What a model's name means, and how it becomes a running model.

use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use sha2::{Digest, Sha256};

use crate::DEFAULT_MODEL;
use crate::convert::{self, RECIPE, checkpoint};
use crate::embedded::{EmbeddedModel, Network};
use crate::explain::Explain;
use crate::failure::{Result, fail};
use crate::gguf::Gguf;
use crate::hub::{Hub, Repository};
use crate::store::{self, Slot};

const DEFAULT_MODEL_PINS: &[(&str, &str)] = &[
    ("config.json", "c72b1031274ff4626e434d0019e88e95a767460135db9ee492eb80652b786af1"),
    ("tokenizer.json", "7b6a500b662a34eb3f0374db856ba4ad7de4c81040571d78dc0d357238930005"),
    ("model.safetensors.index.json", "e3a7254c086c4a78f95ad5864f435d165ffed1ed8998326ce5107b4423c15b76"),
    ("model-00001-of-00002.safetensors", "e5eed4113a925264c33e3cdf76cd9f547c06a207ef2270914a7274a2bf685ffd"),
    ("model-00002-of-00002.safetensors", "6c3ad90646457295723e4da5ee8afac47006e20407b122df5174693dd8d68a43"),
];

/// Where a model comes from: a Hugging Face repository, a folder of safetensors, or a GGUF file.
#[derive(Clone, Debug)]
pub struct ModelSource {
    origin: Origin,
    store: Option<PathBuf>,
}

#[derive(Clone, Debug)]
enum Origin {
    Hub(Repository),
    Folder(PathBuf),
    File(PathBuf),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Readiness {
    Ready {
        path: PathBuf,
    },
    /// The next load fetches it or, for a local folder, quantises it.
    NotFetched,
    Broken {
        reason: String,
    },
}

impl ModelSource {
    /// `owner/name` means a repository, unless `relative_to` has a folder `owner`. Anything else is a path.
    pub fn new(name: &str, relative_to: &Path) -> Self {
        let name = name.trim();
        let path = match name.strip_prefix("~/").zip(dirs::home_dir()) {
            Some((rest, home)) => home.join(rest),
            None => relative_to.join(name),
        };
        let is_gguf = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gguf"));
        let origin = match Repository::parse(name) {
            _ if path.is_dir() => Origin::Folder(path),
            Some(repository) if name == DEFAULT_MODEL => {
                Origin::Hub(Repository { pins: DEFAULT_MODEL_PINS, ..repository })
            }
            Some(repository) if !is_gguf && !path.parent().is_some_and(Path::is_dir) => Origin::Hub(repository),
            _ => Origin::File(path),
        };
        Self { origin, store: store::default_root() }
    }

    /// Keeps quantised models in `folder`, not in the user's cache.
    pub fn kept_in(self, folder: &Path) -> Self {
        Self { store: Some(folder.to_owned()), ..self }
    }

    /// Names these weights at this quantisation. It uses no network and reads no weights, so local files are told
    /// apart by their sizes and times of change.
    pub fn identity(&self) -> Result<String> {
        let name = match &self.origin {
            Origin::Hub(repository) => repository.to_string(),
            Origin::Folder(path) | Origin::File(path) => path.file_name().unwrap_or_default().display().to_string(),
        };
        Ok(format!("{name}:{}", self.version()?))
    }

    /// Checks the model's files, with no network.
    pub fn readiness(&self) -> Readiness {
        let check = || {
            if let Origin::File(path) = &self.origin {
                self.version()?;
                return open(path).map(|_| Readiness::Ready { path: path.clone() });
            }
            let slot = self.slot()?;
            if slot.file.exists() {
                return slot.open().map(|_| Readiness::Ready { path: slot.file });
            }
            if let Origin::Folder(folder) = &self.origin {
                convert::Conversion::plan(folder).cannot("use", folder)?;
            }
            Ok(Readiness::NotFetched)
        };
        check().unwrap_or_else(|error| Readiness::Broken { reason: error.0 })
    }

    /// Fetches and quantises the model on first use, with progress on stderr. Attention state is kept in `state_cache`.
    pub fn load(&self, state_cache: &Path) -> Result<EmbeddedModel> {
        let identity = self.identity()?;
        let quantise =
            |folder: &Path, output: &Path| convert::Conversion::plan(folder).cannot("use", folder)?.write(output);
        let stored = match &self.origin {
            Origin::File(path) => return Ok(EmbeddedModel::new(open(path)?, &identity, state_cache)),
            Origin::Folder(folder) => self.slot()?.open_or_make(|_, output| quantise(folder, output))?,
            Origin::Hub(repository) => self.slot()?.open_or_make(|downloads, output| {
                Hub::from_environment()?.fetch(repository, downloads)?;
                quantise(downloads, output)
            })?,
        };
        Ok(EmbeddedModel::new(stored.network, &format!("{identity} {}", stored.checksum), state_cache))
    }

    fn version(&self) -> Result<String> {
        Ok(match &self.origin {
            Origin::Hub(Repository { pins: [], .. }) => RECIPE.to_owned(),
            Origin::Hub(Repository { pins, .. }) => {
                format!("{RECIPE}-{:.12x}", Sha256::digest(pins.iter().map(|(_, pin)| *pin).collect::<String>()))
            }
            Origin::Folder(folder) => format!("{RECIPE}-{}", stamp(&checkpoint::files(folder)?)?),
            Origin::File(path) if !path.exists() => fail!(
                "there is no model at {}; name a GGUF file, a folder of safetensors, or a Hugging Face repository such \
                 as {DEFAULT_MODEL}",
                path.display()
            ),
            Origin::File(path) => stamp(std::slice::from_ref(path))?,
        })
    }

    fn slot(&self) -> Result<Slot> {
        let Some(store) = &self.store else { fail!("this user has no cache folder; set INTENTC_MODELS to a folder") };
        let name = match &self.origin {
            Origin::Hub(repository) if repository.pins.is_empty() => {
                format!("{}@{}", repository.name, repository.revision)
            }
            Origin::Hub(repository) => repository.name.clone(),
            Origin::Folder(path) | Origin::File(path) => {
                let path = path.canonicalize().cannot("read", path)?;
                format!("local-{:.16x}", Sha256::digest(path.as_os_str().as_encoded_bytes()))
            }
        };
        Ok(Slot::new(store.join(name.replace('/', "--")), &self.version()?))
    }
}

fn open(path: &Path) -> Result<Network> {
    Network::read(Gguf::map(path)?).cannot("use", path)
}

fn stamp(files: &[PathBuf]) -> Result<String> {
    let mut hasher = Sha256::new();
    for path in files {
        let metadata = path.metadata().cannot("read", path)?;
        let changed = metadata.modified().cannot("read", path)?.duration_since(UNIX_EPOCH).unwrap_or_default();
        hasher.update(format!("{} {}\n", metadata.len(), changed.as_nanos()));
    }
    Ok(format!("{:.12x}", hasher.finalize()))
}
