//! Opens a GGUF file without reading its weights.

use std::collections::HashMap;
use std::fs::File;
use std::io::Cursor;
use std::path::Path;
use std::sync::Arc;

use candle_core::quantized::gguf_file::{Content, Value};
use intentc_parse::ModelError;
use memmap2::Mmap;

use crate::explain::Explain;
use crate::failure::{Result, fail};
use crate::matrix::Matrix;
use crate::native;

/// A GGUF file's key-value pairs.
pub(crate) struct Metadata(pub(crate) HashMap<String, Value>);

impl Metadata {
    /// Gives `None` if the key is absent, and an error if `read` finds another type there.
    pub(crate) fn optional<'a, T>(
        &'a self,
        key: &str,
        read: fn(&'a Value) -> candle_core::Result<T>,
    ) -> Result<Option<T>> {
        self.0.get(key).map(read).transpose().map_err(|_| ModelError(format!("its `{key}` has the wrong type")))
    }

    pub(crate) fn required<'a, T>(&'a self, key: &str, read: fn(&'a Value) -> candle_core::Result<T>) -> Result<T> {
        self.optional(key, read)?.ok_or_else(|| ModelError(format!("it has no `{key}`")))
    }

    /// Moves a list of strings out, since the tokenizer's lists are too long to copy at each start.
    pub(crate) fn take_strings(&mut self, key: &str) -> Result<Vec<String>> {
        let Some(Value::Array(values)) = self.0.remove(key) else { fail!("it has no list `{key}`") };
        let text = |value| match value {
            Value::String(text) => Ok(text),
            _ => fail!("its `{key}` has the wrong type"),
        };
        values.into_iter().map(text).collect()
    }
}

pub(crate) struct Gguf {
    pub(crate) metadata: Metadata,
    content: Content,
    file: Arc<Mmap>,
}

impl Gguf {
    pub(crate) fn map(path: &Path) -> Result<Arc<Mmap>> {
        File::open(path).and_then(|file| native::map(&file)).map(Arc::new).cannot("read", path)
    }

    pub(crate) fn read(file: Arc<Mmap>) -> Result<Self> {
        if !file.starts_with(b"GGUF") {
            fail!("it is not a GGUF file");
        }
        let mut content = Content::read(&mut Cursor::new(&file[..])).map_err(|cause| {
            ModelError(format!("its header is cut short, damaged or of an unsupported kind: {cause}"))
        })?;
        Ok(Self { metadata: Metadata(std::mem::take(&mut content.metadata)), content, file })
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.content.tensor_infos.contains_key(name)
    }

    /// A tensor that nothing took. The model would be wrong without it.
    pub(crate) fn left_over(&self) -> Option<&String> {
        self.content.tensor_infos.keys().min()
    }

    pub(crate) fn take_vector(&mut self, name: &str, width: usize) -> Result<Vec<f32>> {
        Ok(self.take_matrix(name, [1, width])?.row(0))
    }

    pub(crate) fn take_matrix(&mut self, name: &str, shape: [usize; 2]) -> Result<Matrix> {
        let Some(tensor) = self.content.tensor_infos.remove(name) else { fail!("it has no tensor `{name}`") };
        let (kind, found, [rows, width]) = (tensor.ggml_dtype, tensor.shape.dims(), shape);
        if found != shape && !(rows == 1 && found == [width]) {
            fail!("its tensor `{name}` has the shape {found:?}, not {shape:?}");
        }
        let start = self.content.tensor_data_offset.saturating_add(tensor.offset) as usize;
        let end = start.saturating_add(rows.saturating_mul(width / kind.block_size() * kind.type_size()));
        if end > self.file.len() {
            fail!("it is cut short: it has {} bytes, but the tensor `{name}` ends at {end}", self.file.len());
        }
        if !start.is_multiple_of(8) || !width.is_multiple_of(kind.block_size()) {
            fail!("its tensor `{name}` is not aligned");
        }
        Matrix::new(self.file.clone(), start..end, kind, shape)
            .ok_or_else(|| ModelError(format!("its tensor `{name}` has the unsupported type {kind:?}")))
    }
}
