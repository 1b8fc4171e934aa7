//! Picks the kernels that this processor can run. They all give the same results, to the bit.

use candle_core::quantized::GgmlDType;

use super::avx2::{self, InputBlock, InputRun};
use super::{avx512, vnni};
use crate::attention::{Strip, Sums};

/// Proof that this processor has AVX2, FMA and F16C, and all that `level` names.
#[derive(Clone, Copy)]
pub(crate) struct Kernels {
    level: Level,
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Level {
    Avx2,
    Avx512,
    Vnni,
}

/// Ordered by block, and then by token.
enum Inputs {
    Q4K(Vec<InputBlock>),
    Q6K(Vec<InputBlock>),
    Q8(Vec<InputRun>),
}

/// One pass's inputs, ready to be multiplied by any of a matrix's rows.
pub(crate) struct Product {
    kernels: Kernels,
    inputs: Inputs,
}

impl Product {
    /// Sets `outputs[token][row]`, for whole tiles of rows.
    pub(crate) fn compute(&self, weights: &[u8], outputs: &mut [&mut [f32]]) {
        // SAFETY: `self.kernels` proves the features.
        unsafe {
            match (&self.inputs, self.kernels.level) {
                (Inputs::Q4K(inputs), Level::Vnni) => vnni::multiply_q4k(weights, inputs, outputs),
                (Inputs::Q6K(inputs), Level::Vnni) => vnni::multiply_q6k(weights, inputs, outputs),
                (Inputs::Q4K(inputs), Level::Avx512) => avx512::multiply_q4k(weights, inputs, outputs),
                (Inputs::Q6K(inputs), Level::Avx512) => avx512::multiply_q6k(weights, inputs, outputs),
                (Inputs::Q4K(inputs), Level::Avx2) => avx2::multiply_q4k(weights, inputs, outputs),
                (Inputs::Q6K(inputs), Level::Avx2) => avx2::multiply_q6k(weights, inputs, outputs),
                (Inputs::Q8(inputs), _) => avx2::multiply_q8(weights, inputs, outputs),
            }
        }
    }
}

impl Kernels {
    pub(crate) fn detect() -> Option<Self> {
        let level = match is_x86_feature_detected!("avx512f") && is_x86_feature_detected!("avx512bw") {
            true if is_x86_feature_detected!("avx512vnni") => Level::Vnni,
            true => Level::Avx512,
            false => Level::Avx2,
        };
        (is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma") && is_x86_feature_detected!("f16c"))
            .then_some(Self { level })
    }

    /// The plainer kernels, to compare these with.
    #[cfg(test)]
    pub(crate) fn plainer(self) -> impl Iterator<Item = Self> {
        [Level::Avx2, Level::Avx512].into_iter().filter(move |level| *level < self.level).map(|level| Self { level })
    }

    pub(crate) fn name(self) -> &'static str {
        match self.level {
            Level::Avx2 => "AVX2",
            Level::Avx512 => "AVX-512",
            Level::Vnni => "AVX-512 with VNNI",
        }
    }

    /// Rounds rows of `width` inputs for weights of this kind, if it has a kernel.
    pub(crate) fn prepare(self, kind: GgmlDType, inputs: &[f32], width: usize) -> Option<Product> {
        // SAFETY: `self` proves the features.
        let inputs = unsafe {
            let blocks = || match self.level {
                Level::Vnni => by_block(inputs, width, |values| vnni::round_block(values)),
                _ => by_block(inputs, width, |values| avx2::round_block(values)),
            };
            match kind {
                GgmlDType::Q4K => Inputs::Q4K(blocks()),
                GgmlDType::Q6K => Inputs::Q6K(blocks()),
                GgmlDType::Q8_0 => Inputs::Q8(by_block(inputs, width, |values| avx2::round_run(values))),
                _ => return None,
            }
        };
        Some(Product { kernels: self, inputs })
    }

    pub(crate) fn add_weighted(self, weights: [&[f32]; 4], columns: [&[Strip]; 4], sums: &mut Sums) {
        // SAFETY: `self` proves the features.
        unsafe {
            match self.level {
                Level::Avx2 => avx2::add_weighted(weights, columns, sums),
                _ => avx512::add_weighted(weights, columns, sums),
            }
        }
    }

    pub(crate) fn vectorised<T>(self, work: impl FnOnce() -> T) -> T {
        // SAFETY: `self` proves the features.
        unsafe { if self.level == Level::Avx2 { avx2::vectorised(work) } else { avx512::vectorised(work) } }
    }
}

fn by_block<T, const SIZE: usize>(inputs: &[f32], width: usize, round: impl Fn(&[f32; SIZE]) -> T) -> Vec<T> {
    let mut blocks = Vec::with_capacity(inputs.len() / SIZE);
    for block in 0..width / SIZE {
        blocks.extend(inputs.chunks_exact(width).map(|row| round(&row.as_chunks().0[block])));
    }
    blocks
}
