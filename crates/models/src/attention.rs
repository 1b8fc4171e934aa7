//! The keys and values of one head, and attention over them.

use std::array::from_fn;

use half::f16;
use half::slice::{HalfBitsSliceExt, HalfFloatSliceExt};

use crate::nonlinear;

pub(crate) const STRIP: usize = 16;
/// The bits of half-precision numbers. A vector of zero integers is allocated without being touched.
pub(crate) type Strip = [u16; STRIP];

/// Laid out so that both scoring and mixing are weighted sums of consecutive strips.
/// It does not know its length: what lies past the sequence's end is never used, so truncating costs nothing.
pub(crate) struct Head {
    /// For each 16 positions, one strip a dimension.
    keys: Vec<Strip>,
    /// For each 16 dimensions, one strip a position.
    values: Vec<Vec<Strip>>,
}

impl Head {
    pub(crate) fn new(width: usize, capacity: usize) -> Self {
        // Zeroed memory takes no room until it is written.
        Self {
            keys: vec![[0; STRIP]; capacity.div_ceil(STRIP) * width],
            values: (0..width / STRIP).map(|_| vec![[0; STRIP]; capacity]).collect(),
        }
    }

    fn width(&self) -> usize {
        self.values.len() * STRIP
    }

    pub(crate) fn set(&mut self, position: usize, key: &[f32], value: &[f32]) {
        for (strip, &part) in self.keys[position / STRIP * key.len()..].iter_mut().zip(key) {
            strip[position % STRIP] = f16::from_f32(part).to_bits();
        }
        for (column, parts) in self.values.iter_mut().zip(value.as_chunks::<STRIP>().0) {
            column[position].reinterpret_cast_mut::<f16>().convert_from_f32_slice(parts);
        }
    }

    /// Attends over the first `length` positions, for each of the queries that share this head.
    pub(crate) fn attend(&self, length: usize, queries: &[f32], outputs: &mut [f32]) {
        let width = self.width();
        let scale = (width as f32).sqrt().recip();
        let padded = length.next_multiple_of(STRIP);
        let mut scores = vec![0.0; 4 * padded];
        for (queries, outputs) in queries.chunks(4 * width).zip(outputs.chunks_mut(4 * width)) {
            let count = queries.len() / width;
            let queries = from_fn(|index| &queries[index % count * width..][..width]);
            for (block, keys) in self.keys.chunks(width).take(padded / STRIP).enumerate() {
                for (index, sums) in weighted_sums(queries, keys).iter().enumerate() {
                    scores[index * padded + block * STRIP..][..STRIP].copy_from_slice(&sums.map(|sum| sum * scale));
                }
            }
            let totals: [f32; 4] = from_fn(|index| nonlinear::exponentiate(&mut scores[index * padded..][..length]));
            let weights = from_fn(|index| &scores[index * padded..][..length]);
            for (block, column) in self.values.iter().enumerate() {
                let mixed = weighted_sums(weights, &column[..length]);
                for ((output, sums), total) in outputs.chunks_mut(width).zip(mixed).zip(totals) {
                    output[block * STRIP..][..STRIP].copy_from_slice(&sums.map(|sum| sum / total));
                }
            }
        }
    }

    /// The memory that holds the first `length` positions, for saving and restoring.
    pub(crate) fn memory(&mut self, length: usize) -> impl Iterator<Item = &mut [u8]> {
        let keys = length.div_ceil(STRIP) * self.width();
        let values = self.values.iter_mut().map(move |column| &mut column[..length]);
        std::iter::once(&mut self.keys[..keys]).chain(values).map(bytemuck::cast_slice_mut)
    }
}

fn weighted_sums(weights: [&[f32]; 4], rows: &[Strip]) -> [[f32; STRIP]; 4] {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = crate::native::avx2::Avx2::detect() {
        return avx2.weighted_sums(weights, rows);
    }
    weighted_sums_portably(weights, rows)
}

fn weighted_sums_portably(weights: [&[f32]; 4], rows: &[Strip]) -> [[f32; STRIP]; 4] {
    let mut sums = [[0.0; STRIP]; 4];
    let mut wide = [0.0; STRIP];
    for (index, row) in rows.iter().enumerate() {
        row.reinterpret_cast::<f16>().convert_to_f32_slice(&mut wide);
        for (sum, weights) in sums.iter_mut().zip(weights) {
            *sum = from_fn(|lane| sum[lane] + weights[index] * wide[lane]);
        }
    }
    sums
}
