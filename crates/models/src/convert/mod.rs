//! Quantises a checkpoint into a standard GGUF file, holding only a few rows in memory at a time.

pub(crate) mod checkpoint;
mod description;
mod encoding;
mod header;
mod q4k;

use std::fs::File;
use std::io::Write;
use std::path::Path;

use rayon::prelude::*;

pub(crate) use self::description::describe;
pub(crate) use self::encoding::Encoding;
use crate::explain::Explain;
use crate::failure::{Result, fail};
use crate::gguf::Metadata;
use crate::progress::Progress;

/// Names the choice of encodings and how they are fitted. It is part of a model's identity, so change it with them.
pub(crate) const RECIPE: &str = "q4km1";
const HEADS_AT_ONCE: usize = 16;

/// A tensor of the checkpoint, and what it becomes.
struct Planned {
    name: String,
    source: checkpoint::Tensor,
    encoding: Encoding,
    /// Whether its rows are the dimensions of heads that rotate.
    rotates: bool,
}

impl Planned {
    fn elements(&self) -> usize {
        self.source.shape.iter().product()
    }

    fn bytes(&self) -> usize {
        self.encoding.bytes(self.elements())
    }
}

pub(crate) struct Conversion {
    metadata: Metadata,
    head_width: usize,
    tensors: Vec<Planned>,
}

impl Conversion {
    pub(crate) fn plan(folder: &Path) -> Result<Self> {
        let description::Description { metadata, shape, vocabulary, tied_embedding } = describe(folder)?;
        let mut found = checkpoint::tensors(folder)?;
        if tied_embedding {
            found.remove("lm_head.weight");
        }
        let untied = !tied_embedding && found.contains_key("lm_head.weight");
        let mut tensors = Vec::new();
        let mut plan = |from: &str, name: &str, expected: &[usize], wanted: Encoding| {
            let Some(source) = found.remove(&format!("{from}.weight")) else {
                fail!("it has no tensor `{from}.weight`")
            };
            if source.shape != expected {
                fail!(
                    "its tensor `{from}.weight` has the shape {:?}, but its settings mean {expected:?}",
                    source.shape
                );
            }
            let encoding = wanted.or_finer_for(expected[expected.len() - 1]);
            let rotates = name.ends_with("attn_q") || name.ends_with("attn_k");
            tensors.push(Planned { name: format!("{name}.weight"), source, encoding, rotates });
            Ok(())
        };

        let (width, inner, layers) = (shape.width, shape.inner_width, shape.layers);
        let (queries, keys) = (shape.query_heads * shape.head_width, shape.key_heads * shape.head_width);
        plan("model.embed_tokens", "token_embd", &[vocabulary, width], Encoding::Q6K)?;
        for layer in 0..layers {
            // As in llama.cpp's Q4_K_M: more bits in the outer eighths of the layers, and in every third between.
            let sensitive = layer < layers / 8 || layer >= 7 * layers / 8 || (layer - layers / 8) % 3 == 2;
            let mixed = if sensitive { Encoding::Q6K } else { Encoding::Q4K };
            let parts: [(_, _, &[usize], _); 9] = [
                ("input_layernorm", "attn_norm", &[width], Encoding::F32),
                ("self_attn.q_proj", "attn_q", &[queries, width], Encoding::Q4K),
                // Keys and values are few, so more bits cost almost nothing there.
                ("self_attn.k_proj", "attn_k", &[keys, width], Encoding::Q6K),
                ("self_attn.v_proj", "attn_v", &[keys, width], Encoding::Q6K),
                ("self_attn.o_proj", "attn_output", &[width, queries], Encoding::Q4K),
                ("post_attention_layernorm", "ffn_norm", &[width], Encoding::F32),
                ("mlp.gate_proj", "ffn_gate", &[inner, width], Encoding::Q4K),
                ("mlp.up_proj", "ffn_up", &[inner, width], Encoding::Q4K),
                ("mlp.down_proj", "ffn_down", &[width, inner], mixed),
            ];
            for (from, name, expected, wanted) in parts {
                plan(&format!("model.layers.{layer}.{from}"), &format!("blk.{layer}.{name}"), expected, wanted)?;
            }
        }
        plan("model.norm", "output_norm", &[width], Encoding::F32)?;
        if untied {
            plan("lm_head", "output", &[vocabulary, width], Encoding::Q6K)?;
        }
        if let Some(name) = found.keys().find(|name| !name.ends_with("rotary_emb.inv_freq")) {
            fail!("its tensor {name:?} belongs to a variant of the architecture that is not supported");
        }
        Ok(Self { metadata, head_width: shape.head_width, tensors })
    }

    /// Writes the file, and after it a CRC-32, which other readers of GGUF never look at.
    pub(crate) fn write(&self, path: &Path) -> Result<()> {
        let mut file = File::create(path).cannot("write", path)?;
        let mut checksum = crc32fast::Hasher::new();
        let mut put = |bytes: &[u8]| {
            checksum.update(bytes);
            file.write_all(bytes).cannot("write", path)
        };
        put(&header::encode(&self.metadata, &self.tensors))?;
        let total = self.tensors.iter().map(|tensor| tensor.bytes() as u64).sum();
        let progress = Progress::bytes("Quantising the model, which is done once", total);
        for tensor in &self.tensors {
            let width = tensor.source.shape[tensor.source.shape.len() - 1];
            let step = self.head_width * width;
            let starts: Vec<_> = (0..tensor.elements()).step_by(step).collect();
            for starts in starts.chunks(HEADS_AT_ONCE.max(rayon::current_num_threads())) {
                let encode = |&start: &usize| {
                    let rows = tensor.source.read(start..tensor.elements().min(start + step))?;
                    Ok(tensor.encoding.encode(&if tensor.rotates { pair_halves(&rows, width) } else { rows }))
                };
                for bytes in starts.par_iter().map(encode).collect::<Result<Vec<_>>>()? {
                    put(&bytes)?;
                    progress.advance(bytes.len() as u64);
                }
            }
            put(&vec![0; tensor.bytes().next_multiple_of(header::ALIGNMENT) - tensor.bytes()])?;
        }
        file.write_all(&checksum.finalize().to_le_bytes()).and_then(|()| file.sync_all()).cannot("write", path)
    }
}

/// A checkpoint turns each dimension in a head's first half with its match in the second. GGUF turns neighbours.
fn pair_halves(head: &[f32], width: usize) -> Vec<f32> {
    let (first, second) = head.split_at(head.len() / 2);
    first.chunks(width).zip(second.chunks(width)).flat_map(|(a, b)| [a, b]).collect::<Vec<_>>().concat()
}
