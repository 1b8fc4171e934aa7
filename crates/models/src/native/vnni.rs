//! The AVX-512 kernels for processors with VNNI, which multiplies and adds in one instruction.

use std::arch::x86_64::*;

use super::avx2::{self, BLOCK, InputBlock, Q4K_BYTES, Q6K_BYTES};
use super::avx512::{Floats, Pair, twice, unpack_q4k, unpack_q6k};

/// Tokens that are multiplied at once, so that no `vpdpbusd` waits for the one before.
const TOGETHER: usize = 4;

#[target_feature(enable = "avx512f,avx512bw,avx512vnni")]
pub(super) fn multiply_q4k(weights: &[u8], inputs: &[InputBlock], outputs: &mut [&mut [f32]]) {
    avx2::multiply::<_, _, 4, Q4K_BYTES>(weights, inputs, outputs, |[a, b, c, d], inputs, sums| {
        let pairs = [unpack_q4k::<true>(a, b), unpack_q4k::<true>(c, d)];
        let ((groups, rest), (group_sums, rest_sums)) = (inputs.as_chunks::<TOGETHER>(), sums.as_chunks_mut());
        for (inputs, sums) in groups.iter().zip(group_sums) {
            add_q4k(&pairs, inputs, sums);
        }
        for (input, sum) in rest.iter().zip(rest_sums) {
            add_q4k(&pairs, std::array::from_ref(input), std::array::from_mut(sum));
        }
    });
}

#[target_feature(enable = "avx512f,avx512bw,avx512vnni")]
pub(super) fn multiply_q6k(weights: &[u8], inputs: &[InputBlock], outputs: &mut [&mut [f32]]) {
    avx2::multiply::<_, _, 4, Q6K_BYTES>(weights, inputs, outputs, |[a, b, c, d], inputs, sums| {
        let pairs = [unpack_q6k(a, b), unpack_q6k(c, d)];
        for (input, sums) in inputs.iter().zip(sums) {
            add_q6k(&pairs, input, sums);
        }
    });
}

#[inline]
#[target_feature(enable = "avx512f,avx512bw,avx512vnni")]
fn add_q4k<const N: usize>(pairs: &[Pair<[__m512; 2]>; 2], inputs: &[InputBlock; N], sums: &mut [[Floats; 2]; N]) {
    let mut products = [[_mm512_setzero_si512(); 2]; N];
    for step in 0..8 {
        for (products, input) in products.iter_mut().zip(inputs) {
            let quants = _mm512_broadcast_i64x4(input.quants[step]);
            for (product, pair) in products.iter_mut().zip(pairs) {
                *product = _mm512_dpbusd_epi32(*product, pair.weights[step], quants);
            }
        }
    }
    for ((products, input), sums) in products.iter().zip(inputs).zip(sums) {
        for ((&product, pair), Floats(sum)) in products.iter().zip(pairs).zip(sums) {
            let [scales, minimums] = pair.scales;
            let lowered = _mm512_fnmadd_ps(minimums, twice(input.sums), *sum);
            *sum = _mm512_fmadd_ps(_mm512_mul_ps(_mm512_cvtepi32_ps(product), scales), twice(input.scales), lowered);
        }
    }
}

#[inline]
#[target_feature(enable = "avx512f,avx512bw,avx512vnni")]
fn add_q6k(pairs: &[Pair<[__m512; 3]>; 2], input: &InputBlock, sums: &mut [Floats; 2]) {
    let mut products = [[_mm512_broadcast_i64x4(input.biases[0]), _mm512_broadcast_i64x4(input.biases[1])]; 2];
    for step in [0, 4, 1, 5, 2, 6, 3, 7] {
        let quants = _mm512_broadcast_i64x4(input.quants[step]);
        for (halves, pair) in products.iter_mut().zip(pairs) {
            halves[step / 4] = _mm512_dpbusd_epi32(halves[step / 4], pair.weights[step], quants);
        }
    }
    for ((&[first, second], pair), Floats(sum)) in products.iter().zip(pairs).zip(sums) {
        let [first_scales, second_scales, factors] = pair.scales;
        // At most 32 * 32 * 127 * 128, which a float holds exactly.
        let first = _mm512_mul_ps(_mm512_cvtepi32_ps(first), first_scales);
        let product = _mm512_fmadd_ps(_mm512_cvtepi32_ps(second), second_scales, first);
        *sum = _mm512_fmadd_ps(_mm512_mul_ps(product, factors), twice(input.scales), *sum);
    }
}

/// These kernels sum in 32 bits, and start from the negated bias.
#[target_feature(enable = "avx512f,avx512bw,avx512vnni")]
pub(super) fn round_block(values: &[f32; BLOCK]) -> InputBlock {
    let mut block = avx2::round_block(values);
    for bias in &mut block.biases {
        *bias = _mm256_madd_epi16(*bias, _mm256_set1_epi16(-1));
    }
    block
}
