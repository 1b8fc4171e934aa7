//! A matrix of weights that stays quantised, in the mapped file.

use std::ops::Range;
use std::sync::Arc;

use candle_core::Device;
use candle_core::quantized::ggml_file::qtensor_from_ggml;
use candle_core::quantized::k_quants::{
    BlockQ2K, BlockQ3K, BlockQ4_0, BlockQ4_1, BlockQ4K, BlockQ5_0, BlockQ5_1, BlockQ5K, BlockQ6K, BlockQ8_0,
};
use candle_core::quantized::{GgmlDType, GgmlType, QMatMul};
use half::{bf16, f16};
use memmap2::Mmap;
use rayon::prelude::*;

use crate::native;

/// Few enough to balance the cores, and enough to hide the cost of a task.
const TASK_ROWS: usize = 256;

pub(crate) struct Matrix {
    file: Arc<Mmap>,
    range: Range<usize>,
    rows: usize,
    width: usize,
    kind: GgmlDType,
    portable: Routines,
}

/// candle's routines for one kind of block.
struct Routines {
    expand: fn(&[u8], &mut [f32]),
    multiply: fn(&Matrix, &[f32]) -> Vec<f32>,
}

impl Routines {
    fn of<T: GgmlType>() -> Self {
        Self { expand: |bytes, row| T::to_float(native::blocks(bytes), row), multiply: Matrix::multiply_portably::<T> }
    }
}

impl Matrix {
    /// Gives `None` for the kinds that only ever hold inputs.
    pub(crate) fn new(
        file: Arc<Mmap>,
        range: Range<usize>,
        kind: GgmlDType,
        [rows, width]: [usize; 2],
    ) -> Option<Self> {
        let portable = match kind {
            GgmlDType::F32 => Routines::of::<f32>(),
            GgmlDType::F16 => Routines::of::<f16>(),
            GgmlDType::BF16 => Routines::of::<bf16>(),
            GgmlDType::Q4_0 => Routines::of::<BlockQ4_0>(),
            GgmlDType::Q4_1 => Routines::of::<BlockQ4_1>(),
            GgmlDType::Q5_0 => Routines::of::<BlockQ5_0>(),
            GgmlDType::Q5_1 => Routines::of::<BlockQ5_1>(),
            GgmlDType::Q8_0 => Routines::of::<BlockQ8_0>(),
            GgmlDType::Q2K => Routines::of::<BlockQ2K>(),
            GgmlDType::Q3K => Routines::of::<BlockQ3K>(),
            GgmlDType::Q4K => Routines::of::<BlockQ4K>(),
            GgmlDType::Q5K => Routines::of::<BlockQ5K>(),
            GgmlDType::Q6K => Routines::of::<BlockQ6K>(),
            GgmlDType::Q8_1 | GgmlDType::Q8K => return None,
        };
        Some(Self { file, range, rows, width, kind, portable })
    }

    pub(crate) fn row(&self, index: usize) -> Vec<f32> {
        let mut row = vec![0.0; self.width];
        (self.portable.expand)(&self.bytes()[index * self.row_bytes()..][..self.row_bytes()], &mut row);
        row
    }

    pub(crate) fn copy_to(&self, device: &Device) -> candle_core::Result<QMatMul> {
        QMatMul::from_qtensor(qtensor_from_ggml(self.kind, self.bytes(), vec![self.rows, self.width], device)?)
    }

    /// Multiplies each token's row of `inputs`. A token's result does not depend on the other tokens, to the bit.
    pub(crate) fn multiply(&self, inputs: &[f32]) -> Vec<f32> {
        if inputs.is_empty() {
            return Vec::new();
        }
        #[cfg(target_arch = "x86_64")]
        if let Some(kernels) = native::x86::Kernels::detect()
            && self.rows.is_multiple_of(native::avx2::TILE_ROWS)
            && let Some(product) = kernels.prepare(self.kind, inputs, self.width)
        {
            return self.in_parallel(inputs.len() / self.width, |weights, outputs| product.compute(weights, outputs));
        }
        (self.portable.multiply)(self, inputs)
    }

    fn multiply_portably<T: GgmlType>(&self, inputs: &[f32]) -> Vec<f32> {
        let round = |input| {
            let mut blocks = vec![T::VecDotType::zeros(); self.width / T::VecDotType::BLCK_SIZE];
            T::VecDotType::from_float(input, &mut blocks);
            blocks
        };
        let rounded: Vec<_> = inputs.par_chunks(self.width).map(round).collect();
        self.in_parallel(rounded.len(), |weights, outputs| {
            for (index, row) in native::blocks::<T>(weights).chunks(self.width / self.kind.block_size()).enumerate() {
                for (input, output) in rounded.iter().zip(outputs.iter_mut()) {
                    output[index] = T::vec_dot(self.width, row, input);
                }
            }
        })
    }

    /// Gives each task some rows, and the part of every token's output that those rows fill.
    fn in_parallel(&self, tokens: usize, task: impl Fn(&[u8], &mut [&mut [f32]]) + Sync) -> Vec<f32> {
        let share = self.rows.div_ceil(4 * rayon::current_num_threads());
        let task_rows = share.next_multiple_of(16).min(TASK_ROWS);
        let mut outputs = vec![0.0; tokens * self.rows];
        let mut parts: Vec<_> = (0..self.rows.div_ceil(task_rows)).map(|_| Vec::with_capacity(tokens)).collect();
        for output in outputs.chunks_mut(self.rows) {
            for (part, piece) in parts.iter_mut().zip(output.chunks_mut(task_rows)) {
                part.push(piece);
            }
        }
        let weights = self.bytes().par_chunks(task_rows * self.row_bytes());
        weights.zip(parts).with_max_len(1).for_each(|(weights, mut part)| task(weights, &mut part));
        outputs
    }

    fn bytes(&self) -> &[u8] {
        &self.file[self.range.clone()]
    }

    fn row_bytes(&self) -> usize {
        self.range.len() / self.rows
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::convert::Encoding;

    const WIDTH: usize = 512;

    fn matrix(encoding: Encoding, weights: &[f32]) -> Matrix {
        let bytes = encoding.encode(weights);
        let mut memory = memmap2::MmapMut::map_anon(bytes.len()).unwrap();
        memory.copy_from_slice(&bytes);
        let file = Arc::new(memory.make_read_only().unwrap());
        Matrix::new(file, 0..bytes.len(), encoding.kind(), [weights.len() / WIDTH, WIDTH]).unwrap()
    }

    fn check(encoding: Encoding, weights: &[f32], inputs: &[f32]) {
        let matrix = matrix(encoding, weights);
        let batch = matrix.multiply(inputs);
        assert_eq!(batch, inputs.chunks(WIDTH).flat_map(|input| matrix.multiply(input)).collect::<Vec<_>>());
        let length = |values: &[f32]| values.iter().map(|value| value * value).sum::<f32>().sqrt();
        for (index, (fast, portable)) in batch.iter().zip((matrix.portable.multiply)(&matrix, inputs)).enumerate() {
            let (row, input) = (matrix.row(index % matrix.rows), &inputs[index / matrix.rows * WIDTH..][..WIDTH]);
            let exact: f32 = row.iter().zip(input).map(|(weight, value)| weight * value).sum();
            let allowed = 1e-3 * length(&row) * length(input);
            assert!((fast - exact).abs() <= allowed, "{encoding:?}: {fast} for {exact}");
            assert!((portable - exact).abs() <= allowed, "{encoding:?}: portably, {portable} for {exact}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 16, rng_seed: RngSeed::Fixed(1), max_shrink_iters: 0, ..Default::default() })]

        #[test]
        fn products_match_exact_arithmetic(
            weights in (23..=24usize).prop_flat_map(|rows| prop::collection::vec(-1f32..1.0, rows * WIDTH)),
            inputs in (1..11usize).prop_flat_map(|tokens| prop::collection::vec(-9f32..9.0, tokens * WIDTH)),
        ) {
            for encoding in [Encoding::Q4K, Encoding::Q6K, Encoding::Q8, Encoding::F32] {
                check(encoding, &weights, &inputs);
            }
        }

        #[test]
        fn our_q4k_fit_is_closer_than_candles(draws in prop::collection::vec([-1f32..1.0, -1f32..1.0, -1f32..1.0], 8 * WIDTH)) {
            let weights: Vec<f32> = draws.iter().map(|draw| draw.iter().sum()).collect();
            let error = |stored: &[f32]| stored.iter().zip(&weights).map(|(a, b)| (a - b).powi(2)).sum::<f32>();
            let ours = matrix(Encoding::Q4K, &weights);
            let ours: Vec<f32> = (0..8).flat_map(|index| ours.row(index)).collect();
            let (mut blocks, mut candles) = (vec![BlockQ4K::zeros(); weights.len() / 256], vec![0.0; weights.len()]);
            BlockQ4K::from_float(&weights, &mut blocks);
            BlockQ4K::to_float(&blocks, &mut candles);
            prop_assert!(error(&ours) < error(&candles), "{} and {}", error(&ours), error(&candles));
        }
    }

    /// Any bytes are valid blocks, so noise reaches every scale and every bit of a weight.
    #[cfg(target_arch = "x86_64")]
    #[test]
    fn every_width_of_kernel_gives_the_same_bits() {
        let Some(kernels) = native::x86::Kernels::detect() else { return eprintln!("skipped: no AVX2") };
        let noise = |index: usize| ((index * index).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 56) as u8;
        let mut inputs: Vec<f32> = (0..7 * WIDTH).map(|index| f32::from(noise(index)) - 128.0).collect();
        inputs[..WIDTH].fill(-1.0);
        for (kind, factors) in [(GgmlDType::Q4K, 0..4), (GgmlDType::Q6K, 208..210)] {
            let mut weights: Vec<u8> = (0..32 * kind.type_size()).map(noise).collect();
            weights[..2 * kind.type_size()].fill(0xff);
            for block in weights.chunks_mut(kind.type_size()) {
                // Keeps the f16 factors finite.
                block[factors.clone()].iter_mut().for_each(|byte| *byte &= 0xbf);
            }
            let multiplied = |kernels: native::x86::Kernels| {
                let mut outputs = vec![0.0; 7 * 16];
                let product = kernels.prepare(kind, &inputs, WIDTH).unwrap();
                product.compute(&weights, &mut outputs.chunks_mut(16).collect::<Vec<_>>());
                outputs
            };
            for plainer in kernels.plainer() {
                assert_eq!(multiplied(kernels), multiplied(plainer), "{kind:?} with {}", plainer.name());
            }
        }
    }

    #[test]
    fn the_largest_weights_and_inputs_do_not_overflow() {
        for encoding in [Encoding::Q4K, Encoding::Q6K, Encoding::Q8] {
            for (weight, input) in [(1.0, 1.0), (1.0, -1.0), (-1.0, 1.0), (0.0, 1.0), (1.0, 0.0)] {
                check(encoding, &[weight; 8 * WIDTH], &[input; WIDTH]);
                assert!((matrix(encoding, &[weight; WIDTH]).row(0)[7] - weight).abs() < 0.01);
            }
        }
    }
}
