//! The forward pass of the Llama family, over one sequence.

use candle_core::quantized::gguf_file::Value;
use intentc_parse::Token;
use rayon::prelude::*;

use crate::attention::{Head, Queries, STRIP};
use crate::failure::{Result, fail};
use crate::gguf::{Gguf, Metadata};
use crate::matrix::Matrix;
use crate::nonlinear;

/// With the default model's weights, this keeps the process under 4.5 GB.
const MOST_STATE_BYTES: usize = 2_000_000_000;
/// Tokens that share one read of a head. The scores of more would outgrow the second-level cache.
const ATTENDING_TOGETHER: usize = 8;
/// SmolLM3 gives every fourth layer no positions.
pub(crate) const UNROTATED_EVERY: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Architecture {
    Llama,
    SmolLm3,
}

impl Architecture {
    pub(crate) fn named(name: &str) -> Result<Self> {
        match name {
            "llama" => Ok(Self::Llama),
            "smollm3" => Ok(Self::SmolLm3),
            _ => fail!("the architecture {name:?} is not supported; smollm3 and llama are"),
        }
    }
}

pub(crate) struct Shape {
    pub(crate) architecture: Architecture,
    pub(crate) layers: usize,
    pub(crate) width: usize,
    pub(crate) inner_width: usize,
    pub(crate) query_heads: usize,
    pub(crate) key_heads: usize,
    pub(crate) head_width: usize,
    context: usize,
    pub(crate) epsilon: f32,
    rotation_base: f32,
}

impl Shape {
    pub(crate) fn read(metadata: &Metadata) -> Result<Self> {
        let name = metadata.required("general.architecture", Value::to_string)?;
        let architecture = Architecture::named(name)?;
        let size = |key: &str, default: Option<usize>| {
            let key = format!("{name}.{key}");
            match metadata.optional(&key, Value::to_u64)?.map(|size| size as usize).or(default) {
                Some(size @ 1..=0xff_ffff) => Ok(size),
                _ => fail!("its `{key}` is missing or out of range"),
            }
        };
        let (width, query_heads) = (size("embedding_length", None)?, size("attention.head_count", None)?);
        let head_width = size("attention.key_length", Some(width / query_heads))?;
        let key_heads = size("attention.head_count_kv", Some(query_heads))?;
        if !head_width.is_multiple_of(STRIP) || !query_heads.is_multiple_of(key_heads) {
            fail!("{query_heads} heads of width {head_width} over {key_heads} key heads are not supported");
        }
        let scaling = metadata.optional(&format!("{name}.rope.scaling.type"), Value::to_string)?;
        if scaling.is_some_and(|kind| kind != "none") || size("rope.dimension_count", Some(head_width))? != head_width {
            fail!("scaled or partial rotary positions are not supported");
        }
        Ok(Self {
            architecture,
            layers: size("block_count", None)?,
            width,
            inner_width: size("feed_forward_length", None)?,
            query_heads,
            key_heads,
            head_width,
            context: size("context_length", None)?,
            epsilon: metadata.required(&format!("{name}.attention.layer_norm_rms_epsilon"), Value::to_f32)?,
            rotation_base: metadata.optional(&format!("{name}.rope.freq_base"), Value::to_f32)?.unwrap_or(10_000.0),
        })
    }

    pub(crate) fn capacity(&self) -> usize {
        let bytes_a_token = self.layers * self.key_heads * self.head_width * 2 * size_of::<half::f16>();
        self.context.min(MOST_STATE_BYTES / bytes_a_token)
    }

    pub(crate) fn rotates(&self, layer: usize) -> bool {
        self.architecture != Architecture::SmolLm3 || !(layer + 1).is_multiple_of(UNROTATED_EVERY)
    }

    /// The sine and cosine that each pair of a head's dimensions is turned by.
    pub(crate) fn angles(&self, position: usize) -> Vec<(f32, f32)> {
        let angle = |pair: usize| {
            let speed = f64::from(self.rotation_base).powf(-2.0 * pair as f64 / self.head_width as f64);
            let (sine, cosine) = (position as f64 * speed).sin_cos();
            (sine as f32, cosine as f32)
        };
        (0..self.head_width / 2).map(angle).collect()
    }
}

pub(crate) struct Layer<Weights = Matrix, Gains = Vec<f32>> {
    pub(crate) attention_gains: Gains,
    pub(crate) query: Weights,
    pub(crate) key: Weights,
    pub(crate) value: Weights,
    pub(crate) output: Weights,
    pub(crate) inner_gains: Gains,
    pub(crate) gate: Weights,
    pub(crate) up: Weights,
    pub(crate) down: Weights,
}

pub(crate) struct Transformer {
    pub(crate) shape: Shape,
    embedding: Matrix,
    pub(crate) layers: Vec<Layer>,
    pub(crate) final_gains: Vec<f32>,
    /// Absent when the embedding scores the tokens too.
    scorer: Option<Matrix>,
}

/// The tokens so far, and their attention state: every key head of the first layer, then of the second, and so on.
pub(crate) struct Sequence {
    pub(crate) tokens: Vec<Token>,
    pub(crate) heads: Vec<Head>,
    pub(crate) capacity: usize,
}

impl Transformer {
    pub(crate) fn new(mut file: Gguf, shape: Shape, vocabulary: usize) -> Result<Self> {
        let Shape { width, inner_width, .. } = shape;
        let (queries, keys) = (shape.query_heads * shape.head_width, shape.key_heads * shape.head_width);
        let layer = |index| {
            let name = |part| format!("blk.{index}.{part}.weight");
            Ok(Layer {
                attention_gains: file.take_vector(&name("attn_norm"), width)?,
                query: file.take_matrix(&name("attn_q"), [queries, width])?,
                key: file.take_matrix(&name("attn_k"), [keys, width])?,
                value: file.take_matrix(&name("attn_v"), [keys, width])?,
                output: file.take_matrix(&name("attn_output"), [width, queries])?,
                inner_gains: file.take_vector(&name("ffn_norm"), width)?,
                gate: file.take_matrix(&name("ffn_gate"), [inner_width, width])?,
                up: file.take_matrix(&name("ffn_up"), [inner_width, width])?,
                down: file.take_matrix(&name("ffn_down"), [width, inner_width])?,
            })
        };
        let layers = (0..shape.layers).map(layer).collect::<Result<_>>()?;
        let embedding = file.take_matrix("token_embd.weight", [vocabulary, width])?;
        let final_gains = file.take_vector("output_norm.weight", width)?;
        let scorer = file.has("output.weight").then(|| file.take_matrix("output.weight", [vocabulary, width]));
        let scorer = scorer.transpose()?;
        if let Some(name) = file.left_over() {
            fail!("its tensor {name:?} belongs to a variant of the architecture that is not supported");
        }
        Ok(Self { shape, embedding, layers, final_gains, scorer })
    }

    pub(crate) fn empty_sequence(&self) -> Sequence {
        let capacity = self.shape.capacity();
        let heads = (0..self.shape.layers * self.shape.key_heads).map(|_| Head::new(self.shape.head_width, capacity));
        Sequence { tokens: Vec::new(), heads: heads.collect(), capacity }
    }

    pub(crate) fn embed(&self, tokens: &[Token]) -> Vec<f32> {
        tokens.iter().flat_map(|&token| self.embedding.row(token as usize)).collect()
    }

    pub(crate) fn scorer(&self) -> &Matrix {
        self.scorer.as_ref().unwrap_or(&self.embedding)
    }

    /// Appends `tokens`, and gives the logits after each of the last `scored`, end to end.
    pub(crate) fn pass(&self, sequence: &mut Sequence, tokens: &[Token], scored: usize) -> Vec<f32> {
        let shape = &self.shape;
        let start = sequence.tokens.len();
        let angles: Vec<_> = (start..start + tokens.len()).map(|position| shape.angles(position)).collect();
        let mut stream = self.embed(tokens);

        for (index, (layer, heads)) in self.layers.iter().zip(sequence.heads.chunks_mut(shape.key_heads)).enumerate() {
            // Of the last layer, tokens that are not scored need only their keys and values.
            let skipped = if index + 1 == shape.layers { tokens.len() - scored } else { 0 };
            let normed = nonlinear::rms_norm(&stream, &layer.attention_gains, shape.epsilon);
            let (mut queries, (mut keys, values)) = rayon::join(
                || layer.query.multiply(&normed[skipped * shape.width..]),
                || rayon::join(|| layer.key.multiply(&normed), || layer.value.multiply(&normed)),
            );
            if shape.rotates(index) {
                rotate(&mut queries, shape.query_heads, &angles[skipped..]);
                rotate(&mut keys, shape.key_heads, &angles);
            }
            for (slot, (key, value)) in keys.chunks(shape.head_width).zip(values.chunks(shape.head_width)).enumerate() {
                heads[slot % shape.key_heads].set(start + slot / shape.key_heads, key, value);
            }
            stream.drain(..skipped * shape.width);
            add(&mut stream, &layer.output.multiply(&self.attend(heads, start + skipped, &queries)));

            let normed = nonlinear::rms_norm(&stream, &layer.inner_gains, shape.epsilon);
            let (gates, mut inner) = rayon::join(|| layer.gate.multiply(&normed), || layer.up.multiply(&normed));
            let rows = inner.par_chunks_mut(shape.inner_width).zip(gates.par_chunks(shape.inner_width));
            rows.for_each(|(values, gates)| nonlinear::gate(values, gates));
            add(&mut stream, &layer.down.multiply(&inner));
        }
        sequence.tokens.extend_from_slice(tokens);
        let normed = nonlinear::rms_norm(&stream, &self.final_gains, shape.epsilon);
        self.scorer().multiply(&normed)
    }

    fn attend(&self, heads: &[Head], start: usize, queries: &[f32]) -> Vec<f32> {
        let group = self.shape.query_heads / heads.len() * self.shape.head_width;
        let mut mixed = vec![0.0; queries.len()];
        let mut by_head: Vec<_> = heads.iter().map(|_| Vec::new()).collect();
        for (slot, (queries, outputs)) in queries.chunks(group).zip(mixed.chunks_mut(group)).enumerate() {
            let (length, four) = (start + slot / heads.len() + 1, 4 * self.shape.head_width);
            let fours = queries.chunks(four).zip(outputs.chunks_mut(four));
            by_head[slot % heads.len()].extend(fours.map(|(queries, outputs)| Queries { length, queries, outputs }));
        }
        by_head.par_iter_mut().zip(heads).for_each(|(tokens, head)| {
            tokens.par_chunks_mut(ATTENDING_TOGETHER).for_each(|batch| head.attend(batch));
        });
        mixed
    }
}

/// GGUF orders a head's dimensions so that neighbours turn together.
fn rotate(rows: &mut [f32], heads: usize, angles: &[Vec<(f32, f32)>]) {
    let mut pairs = rows.as_chunks_mut::<2>().0.iter_mut();
    for angles in angles.iter().flat_map(|angles| std::iter::repeat_n(angles, heads)) {
        for ((sine, cosine), [x, y]) in angles.iter().zip(&mut pairs) {
            (*x, *y) = (*x * cosine - *y * sine, *x * sine + *y * cosine);
        }
    }
}

fn add(stream: &mut [f32], update: &[f32]) {
    stream.iter_mut().zip(update).for_each(|(value, update)| *value += update);
}
