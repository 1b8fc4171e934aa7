//! Picks the kernels that this processor can run. They all give the same results, to the bit.

use candle_core::quantized::GgmlDType;

use super::avx2::{self, InputBlock, InputRun};
use super::avx512;
use crate::attention::{Strip, Sums};

/// Proof that this processor has AVX2, FMA and F16C, and if `wide`, AVX-512 with VNNI.
#[derive(Clone, Copy)]
pub(crate) struct Kernels {
    wide: bool,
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
            match (&self.inputs, self.kernels.wide) {
                (Inputs::Q4K(inputs), true) => avx512::multiply_q4k(weights, inputs, outputs),
                (Inputs::Q6K(inputs), true) => avx512::multiply_q6k(weights, inputs, outputs),
                (Inputs::Q4K(inputs), false) => avx2::multiply_q4k(weights, inputs, outputs),
                (Inputs::Q6K(inputs), false) => avx2::multiply_q6k(weights, inputs, outputs),
                (Inputs::Q8(inputs), _) => avx2::multiply_q8(weights, inputs, outputs),
            }
        }
    }
}

impl Kernels {
    pub(crate) fn detect() -> Option<Self> {
        let wide = is_x86_feature_detected!("avx512f")
            && is_x86_feature_detected!("avx512bw")
            && is_x86_feature_detected!("avx512vnni");
        (is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma") && is_x86_feature_detected!("f16c"))
            .then_some(Self { wide })
    }

    /// The AVX2 kernels, to compare the others with.
    #[cfg(test)]
    pub(crate) fn narrowed(self) -> Self {
        Self { wide: false }
    }

    pub(crate) fn name(self) -> &'static str {
        if self.wide { "AVX-512" } else { "AVX2" }
    }

    /// Rounds rows of `width` inputs for weights of this kind, if it has a kernel.
    pub(crate) fn prepare(self, kind: GgmlDType, inputs: &[f32], width: usize) -> Option<Product> {
        // SAFETY: `self` proves the features.
        let inputs = unsafe {
            let blocks = || match self.wide {
                true => by_block(inputs, width, |values| avx512::round_block(values)),
                false => by_block(inputs, width, |values| avx2::round_block(values)),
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
            match self.wide {
                true => avx512::add_weighted(weights, columns, sums),
                false => avx2::add_weighted(weights, columns, sums),
            }
        }
    }

    pub(crate) fn vectorised<T>(self, work: impl FnOnce() -> T) -> T {
        // SAFETY: `self` proves the features.
        unsafe { if self.wide { avx512::vectorised(work) } else { avx2::vectorised(work) } }
    }
}

fn by_block<T, const SIZE: usize>(inputs: &[f32], width: usize, round: impl Fn(&[f32; SIZE]) -> T) -> Vec<T> {
    let mut blocks = Vec::with_capacity(inputs.len() / SIZE);
    for block in 0..width / SIZE {
        blocks.extend(inputs.chunks_exact(width).map(|row| round(&row.as_chunks().0[block])));
    }
    blocks
}
