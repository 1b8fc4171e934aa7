//! Fits Q4_K blocks by weighted least squares, which loses less than candle's fit.
//!
//! A block is eight runs of 32 weights, each stored as `step * level - depth` with a level from 0 to 15. The eight runs
//! are fitted side by side, so that the compiler vectorises the search.

use std::array::from_fn;

use half::f16;

type Lanes = [f32; 8];

#[inline]
fn nearest(value: f32, most: f32) -> f32 {
    // Adding and taking away 2^23 rounds with no library call.
    const ROUNDER: f32 = 8_388_608.0;
    let value = if value > 0.0 { value } else { 0.0 };
    (if value < most { value } else { most }) + ROUNDER - ROUNDER
}

fn inverse(value: f32) -> f32 {
    if value > 1e-30 { value.recip() } else { 0.0 }
}

#[inline]
fn sum(term: impl Fn(usize, usize) -> f32) -> Lanes {
    (0..32).fold([0.0; 8], |sums, index| from_fn(|run| sums[run] + term(index, run)))
}

/// Tries several spacings of the levels, solves each for its best step and depth, and keeps the closest.
fn fit(values: &[Lanes; 32]) -> (Lanes, Lanes) {
    let low = values.iter().fold([0.0f32; 8], |low, row| from_fn(|run| low[run].min(row[run])));
    let high = values.iter().fold(low, |high, row| from_fn(|run| high[run].max(row[run])));
    // Errors in large weights matter more.
    let typical = sum(|i, run| values[i][run] * values[i][run]).map(|squares| (squares / 32.0).sqrt());
    let importance = values.map(|row| -> Lanes { from_fn(|run| typical[run] + row[run].abs()) });
    let (total, x) = (sum(|i, run| importance[i][run]), sum(|i, run| importance[i][run] * values[i][run]));

    let mut steps: Lanes = from_fn(|run| (high[run] - low[run]) / 15.0);
    let mut depths = low.map(|low| -low);
    let mut least = [f32::INFINITY; 8];
    for trial in 0..=20 {
        let density: Lanes = from_fn(|run| (14.0 + 0.1 * trial as f32) * inverse(high[run] - low[run]));
        let (mut l, mut ll, mut lx) = ([0.0f32; 8], [0.0f32; 8], [0.0f32; 8]);
        for (row, importance) in values.iter().zip(&importance) {
            for run in 0..8 {
                let level = nearest((row[run] - low[run]) * density[run], 15.0);
                let weighted = importance[run] * level;
                l[run] += weighted;
                ll[run] += weighted * level;
                lx[run] += weighted * row[run];
            }
        }
        for run in 0..8 {
            let (total, x, l, ll, lx) = (total[run], x[run], l[run], ll[run], lx[run]);
            let depth = ((l * lx - ll * x) * inverse(total * ll - l * l)).max(0.0);
            let step = (lx + depth * l) * inverse(ll);
            // The squared error, less a part that is the same for every trial.
            let error = step * (step * ll - 2.0 * (lx + depth * l)) + depth * (depth * total + 2.0 * x);
            if error < least[run] && step > 0.0 {
                (least[run], steps[run], depths[run]) = (error, step, depth);
            }
        }
    }
    (steps, depths)
}

/// Stores eight numbers as 6-bit multiples of one factor.
fn share_factor(numbers: Lanes) -> (f16, [u8; 8]) {
    let factor = f16::from_f32(numbers.into_iter().fold(0.0, f32::max) / 63.0);
    (factor, numbers.map(|number| nearest(number * inverse(factor.to_f32()), 63.0) as u8))
}

pub(super) fn encode(weights: &[f32; 256]) -> [u8; 144] {
    let values: [Lanes; 32] = from_fn(|index| from_fn(|run| weights[32 * run + index]));
    let (steps, depths) = fit(&values);
    let ((step_factor, steps), (depth_factor, depths)) = (share_factor(steps), share_factor(depths));

    let mut block = [0; 144];
    block[..2].copy_from_slice(&step_factor.to_le_bytes());
    block[2..4].copy_from_slice(&depth_factor.to_le_bytes());
    for run in 0..4 {
        block[4 + run] = steps[run] | (steps[run + 4] >> 4) << 6;
        block[8 + run] = depths[run] | (depths[run + 4] >> 4) << 6;
        block[12 + run] = (steps[run + 4] & 15) | (depths[run + 4] & 15) << 4;
    }
    for (run, weights) in weights.chunks_exact(32).enumerate() {
        let density = inverse(step_factor.to_f32() * f32::from(steps[run]));
        let depth = depth_factor.to_f32() * f32::from(depths[run]);
        for (byte, weight) in block[16 + run / 2 * 32..].iter_mut().zip(weights) {
            *byte |= (nearest((weight + depth) * density, 15.0) as u8) << (run % 2 * 4);
        }
    }
    block
}
