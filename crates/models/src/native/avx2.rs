//! AVX2 kernels that read Q4_K, Q6_K and Q8_0 weights where they lie in the mapped file.
//!
//! candle's batched kernels need a repacked copy of every matrix, which costs seconds and gigabytes at each start.
//! Here a block of 256 weights is unpacked in registers once for all the tokens of a pass, and transposed so that each
//! 32-bit lane holds one run of 32 weights. Products then add up in 16 bits, and are scaled once a block.
//!
//! A token's result comes from the same operations in the same order whatever else is in the pass.

use std::arch::x86_64::*;
use std::array::from_fn;

use bytemuck::{Pod, Zeroable, cast, cast_slice, pod_read_unaligned};

use crate::attention::{Strip, Sums};

pub(super) const BLOCK: usize = 256;
pub(super) const Q4K_BYTES: usize = 144;
pub(super) const Q6K_BYTES: usize = 210;
const Q8_BYTES: usize = 34;
/// Rows that share one read of the inputs into the first-level cache.
pub(crate) const TILE_ROWS: usize = 8;

/// 256 inputs of one token, rounded to 8 bits. Lane `j` of each field belongs to inputs `32j..32j + 32`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct InputBlock {
    pub(super) quants: [__m256i; 8],
    pub(super) scales: __m256,
    /// What Q4_K's minimums are multiplied by.
    pub(super) sums: __m256,
    /// What Q6_K's bias of 32 adds to each half's 16-bit sums.
    pub(super) biases: [__m256i; 2],
}

/// 32 inputs of one token, rounded to 8 bits.
pub(super) struct InputRun {
    quants: __m256i,
    scale: __m256,
}

#[target_feature(enable = "avx2,fma,f16c")]
pub(super) fn multiply_q4k(weights: &[u8], inputs: &[InputBlock], outputs: &mut [&mut [f32]]) {
    multiply::<_, _, 1, Q4K_BYTES>(weights, inputs, outputs, |[block], inputs, sums| add_q4k(block, inputs, sums));
}

#[target_feature(enable = "avx2,fma,f16c")]
pub(super) fn multiply_q6k(weights: &[u8], inputs: &[InputBlock], outputs: &mut [&mut [f32]]) {
    multiply::<_, _, 1, Q6K_BYTES>(weights, inputs, outputs, |[block], inputs, sums| add_q6k(block, inputs, sums));
}

#[target_feature(enable = "avx2,fma,f16c")]
pub(super) fn multiply_q8(weights: &[u8], inputs: &[InputRun], outputs: &mut [&mut [f32]]) {
    multiply::<_, _, 1, Q8_BYTES>(weights, inputs, outputs, |[block], inputs, sums| add_q8(block, inputs, sums));
}

/// Walks the tiles. `add` takes one block of `ROWS` rows, and keeps eight lanes a row in each token's `Lanes`.
#[inline]
#[target_feature(enable = "avx2,fma,f16c")]
pub(super) fn multiply<Input, Lanes: Pod, const ROWS: usize, const BYTES: usize>(
    weights: &[u8],
    inputs: &[Input],
    outputs: &mut [&mut [f32]],
    add: impl Fn([&[u8; BYTES]; ROWS], &[Input], &mut [Lanes]),
) {
    let tokens = outputs.len();
    let blocks_in_row = inputs.len() / tokens;
    let mut sums = vec![Lanes::zeroed(); TILE_ROWS / ROWS * tokens];
    for (index, tile) in weights.as_chunks().0.chunks_exact(TILE_ROWS * blocks_in_row).enumerate() {
        // A tile is read across its rows, which the processor cannot predict, so the next is fetched in file order.
        let mut ahead = tile.as_ptr_range().end.cast::<i8>();
        for (column, inputs) in inputs.chunks_exact(tokens).enumerate() {
            for group in 0..TILE_ROWS / ROWS {
                for line in 0..(ROWS * BYTES).div_ceil(64) {
                    _mm_prefetch::<_MM_HINT_T1>(ahead.wrapping_add(64 * line));
                }
                ahead = ahead.wrapping_add(ROWS * BYTES);
                let blocks = from_fn(|row| &tile[(group * ROWS + row) * blocks_in_row + column]);
                add(blocks, inputs, &mut sums[group * tokens..][..tokens]);
            }
        }
        let rows: &[__m256i] = cast_slice(&sums);
        for (token, output) in outputs.iter_mut().enumerate() {
            let lanes = transpose(from_fn(|row| rows[(row / ROWS * tokens + token) * ROWS + row % ROWS]));
            let mut total = _mm256_setzero_ps();
            for lane in lanes {
                total = _mm256_add_ps(total, cast(lane));
            }
            output[index * TILE_ROWS..][..TILE_ROWS].copy_from_slice(&cast::<_, [f32; 8]>(total));
        }
        sums.fill(Lanes::zeroed());
    }
}

/// A Q4_K block: two f16 factors, eight 6-bit scales and minimums in 12 bytes, and 128 bytes of nibbles.
#[inline]
#[target_feature(enable = "avx2,fma,f16c")]
fn add_q4k(block: &[u8], inputs: &[InputBlock], sums: &mut [__m256]) {
    let [factors, a, b, c]: [u32; 4] = pod_read_unaligned(&block[..16]);
    let factors = _mm_cvtph_ps(_mm_cvtsi32_si128(factors as i32));
    let widen = |first: u32, top: u32| {
        let (low, high) = (first & 0x3f3f_3f3f, (top & 0x0f0f_0f0f) | ((first >> 2) & 0x3030_3030));
        _mm256_cvtepi32_ps(_mm256_cvtepu8_epi32(_mm_cvtsi64_si128(i64::from(low) | i64::from(high) << 32)))
    };
    let scales = _mm256_mul_ps(widen(a, c), _mm256_broadcastss_ps(factors));
    let minimums = _mm256_mul_ps(widen(b, c >> 4), _mm256_broadcastss_ps(_mm_movehdup_ps(factors)));

    let packed: [__m256i; 4] = pod_read_unaligned(&block[16..Q4K_BYTES]);
    let mut runs = [_mm256_setzero_si256(); 8];
    for (pair, bytes) in packed.into_iter().enumerate() {
        runs[2 * pair] = _mm256_and_si256(bytes, _mm256_set1_epi8(15));
        runs[2 * pair + 1] = _mm256_and_si256(_mm256_srli_epi16::<4>(bytes), _mm256_set1_epi8(15));
    }
    let weights = transpose(runs);

    for (input, sum) in inputs.iter().zip(sums) {
        // At most 16 * 15 * 127, which fits 16 bits.
        let products = _mm256_add_epi16(half_products(&weights, input, 0), half_products(&weights, input, 4));
        let products = _mm256_cvtepi32_ps(_mm256_madd_epi16(products, _mm256_set1_epi16(1)));
        let lowered = _mm256_fnmadd_ps(minimums, input.sums, *sum);
        *sum = _mm256_fmadd_ps(_mm256_mul_ps(products, scales), input.scales, lowered);
    }
}

/// A Q6_K block: 128 bytes of low nibbles, 64 of high bit pairs, sixteen 8-bit scales and an f16 factor.
#[inline]
#[target_feature(enable = "avx2,fma,f16c")]
fn add_q6k(block: &[u8], inputs: &[InputBlock], sums: &mut [__m256]) {
    let low: [__m256i; 4] = pod_read_unaligned(&block[..128]);
    let high: [__m256i; 2] = pod_read_unaligned(&block[128..192]);
    let join = |low, high| {
        _mm256_or_si256(_mm256_and_si256(low, _mm256_set1_epi8(15)), _mm256_and_si256(high, _mm256_set1_epi8(0x30)))
    };
    let mut runs = [_mm256_setzero_si256(); 8];
    for half in 0..2 {
        let (first, second, high) = (low[2 * half], low[2 * half + 1], high[half]);
        runs[4 * half] = join(first, _mm256_slli_epi16::<4>(high));
        runs[4 * half + 1] = join(second, _mm256_slli_epi16::<2>(high));
        runs[4 * half + 2] = join(_mm256_srli_epi16::<4>(first), high);
        runs[4 * half + 3] = join(_mm256_srli_epi16::<4>(second), _mm256_srli_epi16::<2>(high));
    }
    let weights = transpose(runs);

    // Each run has two scales. Each is repeated to fill its lane.
    let scales = _mm256_cvtepi8_epi16(pod_read_unaligned(&block[192..208]));
    let first_scales = _mm256_shufflehi_epi16::<0xa0>(_mm256_shufflelo_epi16::<0xa0>(scales));
    let second_scales = _mm256_shufflehi_epi16::<0xf5>(_mm256_shufflelo_epi16::<0xf5>(scales));
    let factor = _mm256_cvtph_ps(_mm_set1_epi16(pod_read_unaligned(&block[208..Q6K_BYTES])));

    for (input, sum) in inputs.iter().zip(sums) {
        // The sums may wrap, but without the bias they are at most 8 * 32 * 127, which fits 16 bits.
        let first = _mm256_sub_epi16(half_products(&weights, input, 0), input.biases[0]);
        let second = _mm256_sub_epi16(half_products(&weights, input, 4), input.biases[1]);
        let products =
            _mm256_add_epi32(_mm256_madd_epi16(first, first_scales), _mm256_madd_epi16(second, second_scales));
        *sum = _mm256_fmadd_ps(_mm256_mul_ps(_mm256_cvtepi32_ps(products), factor), input.scales, *sum);
    }
}

/// A Q8_0 block: an f16 factor and 32 signed bytes.
#[inline]
#[target_feature(enable = "avx2,fma,f16c")]
fn add_q8(block: &[u8], inputs: &[InputRun], sums: &mut [__m256]) {
    let factor = _mm256_cvtph_ps(_mm_set1_epi16(pod_read_unaligned(&block[..2])));
    let weights: __m256i = pod_read_unaligned(&block[2..Q8_BYTES]);
    let magnitudes = _mm256_abs_epi8(weights);
    for (input, sum) in inputs.iter().zip(sums) {
        let products = _mm256_maddubs_epi16(magnitudes, _mm256_sign_epi8(input.quants, weights));
        let products = _mm256_cvtepi32_ps(_mm256_madd_epi16(products, _mm256_set1_epi16(1)));
        *sum = _mm256_fmadd_ps(products, _mm256_mul_ps(factor, input.scale), *sum);
    }
}

#[inline]
#[target_feature(enable = "avx2,fma,f16c")]
fn half_products(weights: &[__m256i; 8], input: &InputBlock, start: usize) -> __m256i {
    let product = |index: usize| _mm256_maddubs_epi16(weights[start + index], input.quants[start + index]);
    _mm256_add_epi16(_mm256_add_epi16(product(0), product(1)), _mm256_add_epi16(product(2), product(3)))
}

/// Transposes eight rows of eight 32-bit lanes.
#[inline]
#[target_feature(enable = "avx2,fma,f16c")]
fn transpose(rows: [__m256i; 8]) -> [__m256i; 8] {
    let within_halves = |a, b, c, d| {
        let (low_ab, high_ab) = (_mm256_unpacklo_epi32(a, b), _mm256_unpackhi_epi32(a, b));
        let (low_cd, high_cd) = (_mm256_unpacklo_epi32(c, d), _mm256_unpackhi_epi32(c, d));
        [
            _mm256_unpacklo_epi64(low_ab, low_cd),
            _mm256_unpackhi_epi64(low_ab, low_cd),
            _mm256_unpacklo_epi64(high_ab, high_cd),
            _mm256_unpackhi_epi64(high_ab, high_cd),
        ]
    };
    let top = within_halves(rows[0], rows[1], rows[2], rows[3]);
    let bottom = within_halves(rows[4], rows[5], rows[6], rows[7]);
    let mut columns = rows;
    for index in 0..4 {
        columns[index] = _mm256_permute2x128_si256::<0x20>(top[index], bottom[index]);
        columns[index + 4] = _mm256_permute2x128_si256::<0x31>(top[index], bottom[index]);
    }
    columns
}

#[inline]
#[target_feature(enable = "avx2,fma,f16c")]
pub(super) fn round_run(values: &[f32; 32]) -> InputRun {
    // Magnitudes are compared as integers, so that a NaN wins and reaches the logits.
    let peak = f32::from_bits(values.iter().fold(1e-30f32.to_bits(), |peak, value| peak.max(value.abs().to_bits())));
    let parts: [__m256; 4] = cast(*values);
    let round = |part: usize| _mm256_cvtps_epi32(_mm256_mul_ps(parts[part], _mm256_set1_ps(127.0 / peak)));
    let bytes = _mm256_packs_epi16(_mm256_packs_epi32(round(0), round(1)), _mm256_packs_epi32(round(2), round(3)));
    let quants = _mm256_permutevar8x32_epi32(bytes, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
    InputRun { quants, scale: _mm256_set1_ps(peak / 127.0) }
}

#[inline]
#[target_feature(enable = "avx2,fma,f16c")]
pub(super) fn round_block(values: &[f32; BLOCK]) -> InputBlock {
    let (mut runs, mut scales) = ([_mm256_setzero_si256(); 8], [0.0; 8]);
    for (index, values) in values.as_chunks().0.iter().enumerate() {
        let run = round_run(values);
        (runs[index], scales[index]) = (run.quants, _mm256_cvtss_f32(run.scale));
    }
    let scales = cast(scales);
    let mut block = InputBlock { quants: transpose(runs), scales, ..Zeroable::zeroed() };
    let ones = [_mm256_set1_epi8(1); 8];
    let (first, second) = (half_products(&ones, &block, 0), half_products(&ones, &block, 4));
    let totals = _mm256_madd_epi16(_mm256_add_epi16(first, second), _mm256_set1_epi16(1));
    block.sums = _mm256_mul_ps(_mm256_cvtepi32_ps(totals), scales);
    block.biases = [_mm256_slli_epi16::<5>(first), _mm256_slli_epi16::<5>(second)];
    block
}

#[target_feature(enable = "avx2,fma,f16c")]
pub(super) fn add_weighted(weights: [&[f32]; 4], columns: [&[Strip]; 4], sums: &mut Sums) {
    let [a, b, c, d] = weights;
    for (column, sums) in columns.into_iter().zip(sums) {
        let mut held: [[__m256; 2]; 4] = cast(*sums);
        for ((((row, a), b), c), d) in column.iter().zip(a).zip(b).zip(c).zip(d) {
            let [left, right]: [__m128i; 2] = cast(*row);
            let (left, right) = (_mm256_cvtph_ps(left), _mm256_cvtph_ps(right));
            for (sum, &weight) in held.iter_mut().zip([a, b, c, d]) {
                let weight = _mm256_set1_ps(weight);
                *sum = [_mm256_fmadd_ps(weight, left, sum[0]), _mm256_fmadd_ps(weight, right, sum[1])];
            }
        }
        *sums = cast(held);
    }
}

#[target_feature(enable = "avx2,fma,f16c")]
pub(super) fn vectorised<T>(work: impl FnOnce() -> T) -> T {
    work()
}
