//! Reads a Hugging Face checkpoint folder, a few rows at a time.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Path, PathBuf};

use half::{bf16, f16};
use safetensors::{Dtype, SafeTensors};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::explain::Explain;
use crate::failure::{Result, fail};
use crate::gguf::Gguf;

pub(crate) const CONFIG: &str = "config.json";
pub(crate) const TOKENIZER: &str = "tokenizer.json";
pub(crate) const INDEX: &str = "model.safetensors.index.json";

/// Whether `name` can stand as one part of a path or an address.
pub(crate) fn is_plain_name(name: &str) -> bool {
    name.starts_with(|first| first != '.') && name.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c))
}

pub(super) fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let bytes = fs::read(path).cannot("read", path)?;
    serde_json::from_slice(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes)).cannot("read", path)
}

pub(crate) fn shard_names(folder: &Path) -> Result<BTreeSet<String>> {
    #[derive(Deserialize)]
    struct Index {
        weight_map: BTreeMap<String, String>,
    }
    let path = folder.join(INDEX);
    if !path.exists() {
        return Ok(["model.safetensors".to_owned()].into());
    }
    let names: BTreeSet<_> = read_json::<Index>(&path)?.weight_map.into_values().collect();
    match names.iter().find(|name| !is_plain_name(name)) {
        Some(name) => fail!("{} names {name:?}, which is not a file beside it", path.display()),
        None => Ok(names),
    }
}

/// Every file that the quantised model depends on.
pub(crate) fn files(folder: &Path) -> Result<Vec<PathBuf>> {
    let names = [CONFIG, TOKENIZER].map(String::from).into_iter().chain(shard_names(folder)?);
    let find = |name: String| match folder.join(&name) {
        path if path.is_file() => Ok(path),
        _ => fail!("{} has no {name}; name a folder of safetensors, or a GGUF file itself", folder.display()),
    };
    names.map(find).collect()
}

#[derive(Clone, Copy)]
enum Precision {
    Single,
    Half,
    Brain,
}

pub(super) struct Tensor {
    pub(super) shape: Vec<usize>,
    path: PathBuf,
    start: usize,
    precision: Precision,
}

pub(super) fn tensors(folder: &Path) -> Result<BTreeMap<String, Tensor>> {
    let mut tensors = BTreeMap::new();
    for shard in shard_names(folder)? {
        let path = folder.join(&shard);
        let (header, metadata) = match SafeTensors::read_metadata(&Gguf::map(&path)?) {
            Ok(found) => found,
            Err(cause) => fail!("{shard} is cut short or is not a safetensors file ({cause})"),
        };
        for (name, info) in metadata.tensors() {
            let precision = match info.dtype {
                Dtype::F32 => Precision::Single,
                Dtype::F16 => Precision::Half,
                Dtype::BF16 => Precision::Brain,
                other => fail!("its tensor {name:?} holds {other:?}; only F32, F16 and BF16 are supported"),
            };
            let start = size_of::<u64>() + header + info.data_offsets.0;
            tensors.insert(name, Tensor { shape: info.shape.clone(), path: path.clone(), start, precision });
        }
    }
    Ok(tensors)
}

impl Tensor {
    /// Reads rather than maps, so that the weights never count towards the process's memory all at once.
    pub(super) fn read(&self, elements: Range<usize>) -> Result<Vec<f32>> {
        let size = if matches!(self.precision, Precision::Single) { 4 } else { 2 };
        let mut bytes = vec![0; elements.len() * size];
        let mut file = File::open(&self.path).cannot("read", &self.path)?;
        file.seek(SeekFrom::Start((self.start + elements.start * size) as u64)).cannot("read", &self.path)?;
        file.read_exact(&mut bytes).cannot("read", &self.path)?;
        let values: Vec<f32> = match self.precision {
            Precision::Single => bytes.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect(),
            Precision::Half => bytes.as_chunks().0.iter().map(|&bytes| f16::from_le_bytes(bytes).to_f32()).collect(),
            Precision::Brain => bytes.as_chunks().0.iter().map(|&bytes| bf16::from_le_bytes(bytes).to_f32()).collect(),
        };
        if values.iter().any(|value| !value.is_finite()) {
            fail!("{} is damaged: it holds weights that are not numbers", self.path.display());
        }
        Ok(values)
    }
}
