//! A matrix of weights that stays quantised, in the mapped file.

use std::ops::Range;
use std::sync::Arc;

use candle_core::quantized::k_quants::{
    BlockQ2K, BlockQ3K, BlockQ4_0, BlockQ4_1, BlockQ4K, BlockQ5_0, BlockQ5_1, BlockQ5K, BlockQ6K, BlockQ8_0,
};
use candle_core::quantized::{GgmlDType, GgmlType};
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

    /// Multiplies each token's row of `inputs`. A token's result does not depend on the other tokens, to the bit.
    pub(crate) fn multiply(&self, inputs: &[f32]) -> Vec<f32> {
        if inputs.is_empty() {
            return Vec::new();
        }
        #[cfg(target_arch = "x86_64")]
        if let Some(avx2) = native::avx2::Avx2::detect()
            && matches!(self.kind, GgmlDType::Q4K | GgmlDType::Q6K)
            && self.rows.is_multiple_of(native::avx2::TILE_ROWS)
        {
            let rounded = avx2.round_inputs(inputs, self.width);
            return self.in_parallel(inputs.len() / self.width, |weights, outputs| match self.kind {
                GgmlDType::Q4K => avx2.multiply_q4k(weights, &rounded, outputs),
                _ => avx2.multiply_q6k(weights, &rounded, outputs),
            });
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
