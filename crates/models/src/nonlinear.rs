//! The element-wise parts of a layer, written so that the compiler vectorises them.

use crate::native::vectorised;

/// e^x to about seven digits. `f32::exp` is a library call, which no loop can vectorise.
#[inline(always)]
fn exp(x: f32) -> f32 {
    // Adding this leaves the nearest integer in the low bits.
    const ROUNDER: f32 = 12_582_912.0;
    const LN_2_HIGH: f32 = 355.0 / 512.0;
    const LN_2_LOW: f32 = -2.121_944_4e-4;
    // The floor keeps later products clear of subnormal numbers, which are slow.
    let x = x.clamp(-60.0, 60.0);
    let shifted = x * std::f32::consts::LOG2_E + ROUNDER;
    let power = shifted - ROUNDER;
    let rest = x - power * LN_2_HIGH - power * LN_2_LOW;
    let series = [1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0].iter().fold(1.0 / 720.0, |sum, c| sum * rest + c);
    series * f32::from_bits(shifted.to_bits().wrapping_add(127) << 23)
}

/// Folds in eight lanes, in a fixed order.
#[inline(always)]
fn fold(values: &[f32], start: f32, each: impl Fn(f32) -> f32, join: impl Fn(f32, f32) -> f32) -> f32 {
    let (chunks, rest) = values.as_chunks::<8>();
    let lanes = chunks.iter().fold([start; 8], |lanes, chunk| std::array::from_fn(|i| join(lanes[i], each(chunk[i]))));
    lanes.into_iter().chain(rest.iter().map(|&value| each(value))).fold(start, &join)
}

/// Turns scores into weights, and gives the total that the weights are to be divided by.
pub(crate) fn exponentiate(scores: &mut [f32]) -> f32 {
    vectorised(
        #[inline(always)]
        || {
            let peak = fold(scores, f32::MIN, |score| score, |a, b| if a > b { a } else { b });
            for score in scores.iter_mut() {
                *score = exp(*score - peak);
            }
            fold(scores, 0.0, |weight| weight, |a, b| a + b)
        },
    )
}

/// SwiGLU: multiplies each value by the SiLU of its gate.
pub(crate) fn gate(values: &mut [f32], gates: &[f32]) {
    vectorised(
        #[inline(always)]
        || {
            for (value, &gate) in values.iter_mut().zip(gates) {
                *value *= gate / (1.0 + exp(-gate));
            }
        },
    );
}

pub(crate) fn rms_norm(rows: &[f32], gains: &[f32], epsilon: f32) -> Vec<f32> {
    let mut normed = Vec::with_capacity(rows.len());
    for row in rows.chunks_exact(gains.len()) {
        let scale = (fold(row, 0.0, |value| value * value, |a, b| a + b) / row.len() as f32 + epsilon).sqrt().recip();
        normed.extend(row.iter().zip(gains).map(|(value, gain)| value * scale * gain));
    }
    normed
}

#[cfg(test)]
mod tests {
    #[test]
    fn exp_agrees_with_the_standard_library() {
        for step in -6000..=6000 {
            let x = step as f32 / 100.0;
            assert!((super::exp(x) / x.exp() - 1.0).abs() < 1e-6, "at {x}");
        }
    }
}
