//! The keys and values of one head, and attention over them.

use std::array::from_fn;

use half::f16;
use half::slice::HalfFloatSliceExt;

use crate::nonlinear;

pub(crate) const STRIP: usize = 16;
pub(crate) type Strip = [f16; STRIP];
/// For each of four columns of strips, four weighted sums.
pub(crate) type Sums = [[[f32; STRIP]; 4]; 4];
/// Four columns of this many values stay in the first-level cache while each token reads them.
const STRETCH: usize = 128;

/// Queries of one token that share a head, and attend over its first `length` positions.
pub(crate) struct Queries<'a> {
    pub(crate) length: usize,
    /// One to four, end to end.
    pub(crate) queries: &'a [f32],
    pub(crate) outputs: &'a mut [f32],
}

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

    /// Reads the head once for the whole batch. An output does not depend on the rest of the batch, to the bit.
    pub(crate) fn attend(&self, batch: &mut [Queries]) {
        let mut scores = self.score(batch);
        let totals: Vec<[f32; 4]> = (batch.iter().zip(&mut scores))
            .map(|(token, rows)| rows.each_mut().map(|row| nonlinear::exponentiate(&mut row[..token.length])))
            .collect();
        let longest = batch.iter().map(|token| token.length).max().unwrap_or(0);
        for (index, columns) in self.values.chunks(4).enumerate() {
            let mut mixed = vec![Sums::default(); batch.len()];
            for start in (0..longest).step_by(STRETCH) {
                for ((token, rows), sums) in batch.iter().zip(&scores).zip(&mut mixed) {
                    let stretch = start.min(token.length)..token.length.min(start + STRETCH);
                    let columns = from_fn(|column| &columns[column.min(columns.len() - 1)][stretch.clone()]);
                    add_weighted(from_fn(|query| &rows[query][stretch.clone()]), columns, sums);
                }
            }
            for ((token, sums), totals) in batch.iter_mut().zip(&mixed).zip(&totals) {
                for (query, output) in token.outputs.chunks_mut(self.width()).enumerate() {
                    for (strip, sums) in output.as_chunks_mut().0[4 * index..].iter_mut().zip(sums) {
                        *strip = sums[query].map(|sum| sum / totals[query]);
                    }
                }
            }
        }
    }

    /// Gives four rows for each member of the batch, which may run past its length.
    fn score(&self, batch: &[Queries]) -> Vec<[Vec<f32>; 4]> {
        let width = self.width();
        let scale = (width as f32).sqrt().recip();
        let strips = batch.iter().map(|token| token.length.div_ceil(STRIP)).max().unwrap_or(0);
        let empty = |_| Vec::with_capacity(strips.next_multiple_of(4) * STRIP);
        let mut scores: Vec<[Vec<f32>; 4]> = batch.iter().map(|_| from_fn(empty)).collect();
        for keys in self.keys[..strips * width].chunks(4 * width) {
            let columns = from_fn(|column| &keys[(column * width).min(keys.len() - width)..][..width]);
            for (Queries { queries, .. }, rows) in batch.iter().zip(&mut scores) {
                let queries = from_fn(|query| &queries[(query * width).min(queries.len() - width)..][..width]);
                let mut sums = Sums::default();
                add_weighted(queries, columns, &mut sums);
                for column in &sums {
                    for (row, strip) in rows.iter_mut().zip(column) {
                        row.extend_from_slice(&strip.map(|sum| sum * scale));
                    }
                }
            }
        }
        scores
    }

    /// The memory that holds the first `length` positions, for saving and restoring.
    pub(crate) fn memory(&mut self, length: usize) -> impl Iterator<Item = &mut [u8]> {
        self.grow(length);
        let keys = length.div_ceil(STRIP) * self.width();
        let values = self.values.iter_mut().map(move |column| &mut column[..length]);
        std::iter::once(&mut self.keys[..keys]).chain(values).map(bytemuck::cast_slice_mut)
    }
}

fn add_weighted(weights: [&[f32]; 4], columns: [&[Strip]; 4], sums: &mut Sums) {
    #[cfg(target_arch = "x86_64")]
    if let Some(kernels) = crate::native::x86::Kernels::detect() {
        return kernels.add_weighted(weights, columns, sums);
    }
    add_weighted_portably(weights, columns, sums);
}

fn add_weighted_portably(weights: [&[f32]; 4], columns: [&[Strip]; 4], sums: &mut Sums) {
    let mut wide = [0.0; STRIP];
    for (column, sums) in columns.into_iter().zip(sums) {
        let mut held = *sums;
        for (index, row) in column.iter().enumerate() {
            row.convert_to_f32_slice(&mut wide);
            for (sum, weights) in held.iter_mut().zip(weights) {
                *sum = from_fn(|lane| sum[lane] + weights[index] * wide[lane]);
            }
        }
        *sums = held;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn wave(count: usize, seed: usize) -> Vec<f32> {
        (0..count).map(|index| f16::from_f32(((index * 37 + seed * 101) as f32).sin()).to_f32()).collect()
    }

    #[test]
    fn attention_matches_its_definition_for_any_length_and_group() {
        const WIDTH: usize = 80;
        let (keys, values): (Vec<_>, Vec<_>) = (0..150).map(|at| (wave(WIDTH, at), wave(WIDTH, at + 200))).unzip();
        let mut head = Head::new(WIDTH, 150);
        (0..150).for_each(|position| head.set(position, &keys[position], &values[position]));
        let (queries, mut outputs) = (wave(4 * WIDTH, 7), [[0.0; 4 * WIDTH]; 5]);
        let cases = [(1, 1), (15, 3), (150, 4), (17, 2), (128, 4)].into_iter().zip(&mut outputs);
        let mut batch: Vec<_> = cases
            .map(|((length, group), outputs)| Queries {
                length,
                queries: &queries[..group * WIDTH],
                outputs: &mut outputs[..group * WIDTH],
            })
            .collect();
        head.attend(&mut batch);
        for Queries { length, queries, outputs } in batch {
            for (query, output) in queries.chunks(WIDTH).zip(outputs.chunks(WIDTH)) {
                let score = |key: &Vec<f32>| query.iter().zip(key).map(|(q, k)| q * k).sum::<f32>();
                let weights: Vec<f32> = keys[..length].iter().map(|key| (score(key) / 80f32.sqrt()).exp()).collect();
                for (dimension, found) in output.iter().enumerate() {
                    let mixed: f32 = (0..length).map(|at| weights[at] * values[at][dimension]).sum();
                    assert!((found - mixed / weights.iter().sum::<f32>()).abs() < 1e-5);
                }
            }
        }
    }

    #[cfg(target_arch = "x86_64")]
    #[test]
    fn every_width_of_kernel_gives_the_same_sums() {
        let Some(kernels) = crate::native::x86::Kernels::detect() else { return eprintln!("skipped: no AVX2") };
        let strips: Vec<Strip> = (0..12).map(|row| from_fn(|lane| f16::from_f32((row * lane) as f32))).collect();
        let weights: [Vec<f32>; 4] = from_fn(|query| (0..9).map(|row| row as f32 - query as f32).collect());
        let (weights, columns) = (weights.each_ref().map(Vec::as_slice), from_fn(|column| &strips[column..][..9]));
        let mut portable = [[[1.0; STRIP]; 4]; 4];
        add_weighted_portably(weights, columns, &mut portable);
        for kernels in kernels.plainer().chain([kernels]) {
            let mut sums = [[[1.0; STRIP]; 4]; 4];
            kernels.add_weighted(weights, columns, &mut sums);
            assert_eq!(sums, portable, "{}", kernels.name());
        }
    }
}
