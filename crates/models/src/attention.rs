//! The keys and values of one head, and attention over them.

use std::array::from_fn;

use half::f16;
use half::slice::HalfFloatSliceExt;

use crate::nonlinear;

pub(crate) const STRIP: usize = 16;
pub(crate) type Strip = [f16; STRIP];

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
        // Reserved memory takes no room until it is written.
        Self {
            keys: Vec::with_capacity(capacity.div_ceil(STRIP) * width),
            values: (0..width / STRIP).map(|_| Vec::with_capacity(capacity)).collect(),
        }
    }

    fn width(&self) -> usize {
        self.values.len() * STRIP
    }

    fn grow(&mut self, length: usize) {
        if length > self.values[0].len() {
            self.keys.resize(length.div_ceil(STRIP) * self.width(), Strip::default());
            self.values.iter_mut().for_each(|column| column.resize(length, Strip::default()));
        }
    }

    pub(crate) fn set(&mut self, position: usize, key: &[f32], value: &[f32]) {
        self.grow(position + 1);
        for (strip, &part) in self.keys[position / STRIP * key.len()..].iter_mut().zip(key) {
            strip[position % STRIP] = f16::from_f32(part);
        }
        for (column, parts) in self.values.iter_mut().zip(value.as_chunks::<STRIP>().0) {
            column[position].convert_from_f32_slice(parts);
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
        self.grow(length);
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
        row.convert_to_f32_slice(&mut wide);
        for (sum, weights) in sums.iter_mut().zip(weights) {
            *sum = from_fn(|lane| sum[lane] + weights[index] * wide[lane]);
        }
    }
    sums
}

#[cfg(test)]
mod tests {
    use super::*;

    fn wave(count: usize, seed: usize) -> Vec<f32> {
        (0..count).map(|index| f16::from_f32(((index * 37 + seed * 101) as f32).sin()).to_f32()).collect()
    }

    #[test]
    fn attention_matches_its_definition_for_any_length_and_group() {
        let mut head = Head::new(32, 40);
        (0..40).for_each(|position| head.set(position, &wave(32, position), &wave(32, position + 50)));
        for (length, group) in [(1, 1), (15, 3), (16, 4), (17, 5), (40, 8)] {
            let (queries, mut outputs) = (wave(group * 32, 7), vec![0.0; group * 32]);
            head.attend(length, &queries, &mut outputs);
            for (query, output) in queries.chunks(32).zip(outputs.chunks(32)) {
                let score = |position| query.iter().zip(wave(32, position)).map(|(q, k)| q * k).sum::<f32>();
                let weights: Vec<f32> = (0..length).map(|position| (score(position) / 32f32.sqrt()).exp()).collect();
                for (dimension, found) in output.iter().enumerate() {
                    let mixed: f32 = (0..length).map(|at| weights[at] * wave(32, at + 50)[dimension]).sum();
                    assert!((found - mixed / weights.iter().sum::<f32>()).abs() < 1e-5);
                }
            }
        }
    }

    #[test]
    fn the_portable_sums_agree() {
        let rows: Vec<Strip> = (0..9).map(|row| from_fn(|lane| f16::from_f32((row * lane) as f32))).collect();
        let weights: [Vec<f32>; 4] = from_fn(|query| (0..9).map(|row| row as f32 - query as f32).collect());
        let weights = weights.each_ref().map(Vec::as_slice);
        assert_eq!(weighted_sums(weights, &rows), weighted_sums_portably(weights, &rows));
    }
}
