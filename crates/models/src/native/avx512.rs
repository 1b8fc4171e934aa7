//! AVX-512 kernels for Q4_K and Q6_K weights.
//!
//! Each half of a register does for one row what the AVX2 kernels do: the integer sums are exact, and the float
//! operations are the same. Two such pairs of rows stay in registers while the tokens go by.

use std::arch::x86_64::*;
use std::array::from_fn;

use bytemuck::{Pod, Zeroable, cast, pod_read_unaligned};

use super::avx2::{self, InputBlock, Q4K_BYTES, Q6K_BYTES};
use crate::attention::{Strip, Sums};

/// A constant register, from a formula in the row (0 or 1) and the run (0 to 7) of each lane.
macro_rules! lanes {
    (|$row:ident, $run:ident| $formula:expr) => {{
        let mut lanes = [0u32; 16];
        let mut lane = 0;
        while lane < 16 {
            let ($row, $run) = (lane / 8, lane % 8);
            lanes[lane as usize] = $formula;
            lane += 1;
        }
        load(bytemuck::bytes_of(&lanes))
    }};
}

/// Running sums. bytemuck knows 512-bit registers only with a feature that the rest of the build does not use.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(super) struct Floats(pub(super) __m512);

// SAFETY: any 64 bytes are sixteen floats.
unsafe impl Zeroable for Floats {}
// SAFETY: as above.
unsafe impl Pod for Floats {}

/// One block of two rows. Lane `j` of a half of `weights[k]` holds weights `4k..4k + 4` of run `j`.
pub(super) struct Pair<Scales> {
    pub(super) weights: [__m512i; 8],
    pub(super) scales: Scales,
}

#[target_feature(enable = "avx512f,avx512bw")]
pub(super) fn multiply_q4k(weights: &[u8], inputs: &[InputBlock], outputs: &mut [&mut [f32]]) {
    avx2::multiply::<_, _, 4, Q4K_BYTES>(weights, inputs, outputs, |[a, b, c, d], inputs, sums: &mut [[Floats; 2]]| {
        let pairs = [unpack_q4k::<false>(a, b), unpack_q4k::<false>(c, d)];
        for (input, sums) in inputs.iter().zip(sums) {
            for (pair, Floats(sum)) in pairs.iter().zip(sums) {
                let [scales, minimums] = pair.scales;
                let products = _mm512_add_epi16(half_products(pair, input, 0), half_products(pair, input, 4));
                let products = _mm512_cvtepi32_ps(_mm512_madd_epi16(products, _mm512_set1_epi16(1)));
                let lowered = _mm512_fnmadd_ps(minimums, twice(input.sums), *sum);
                *sum = _mm512_fmadd_ps(_mm512_mul_ps(products, scales), twice(input.scales), lowered);
            }
        }
    });
}

#[target_feature(enable = "avx512f,avx512bw")]
pub(super) fn multiply_q6k(weights: &[u8], inputs: &[InputBlock], outputs: &mut [&mut [f32]]) {
    avx2::multiply::<_, _, 4, Q6K_BYTES>(weights, inputs, outputs, |[a, b, c, d], inputs, sums: &mut [[Floats; 2]]| {
        let repeated = |scales| {
            let scales = _mm512_cvttps_epi32(scales);
            _mm512_mask_blend_epi16(0xaaaa_aaaa, scales, _mm512_slli_epi32::<16>(scales))
        };
        let pairs = [unpack_q6k(a, b), unpack_q6k(c, d)];
        let scales = [0, 1].map(|pair| [repeated(pairs[pair].scales[0]), repeated(pairs[pair].scales[1])]);
        for (input, sums) in inputs.iter().zip(sums) {
            for ((pair, scales), Floats(sum)) in pairs.iter().zip(&scales).zip(sums) {
                let half = |half: usize| {
                    let bias = _mm512_broadcast_i64x4(input.biases[half]);
                    _mm512_madd_epi16(_mm512_sub_epi16(half_products(pair, input, 4 * half), bias), scales[half])
                };
                let products = _mm512_cvtepi32_ps(_mm512_add_epi32(half(0), half(1)));
                *sum = _mm512_fmadd_ps(_mm512_mul_ps(products, pair.scales[2]), twice(input.scales), *sum);
            }
        }
    });
}

#[inline]
#[target_feature(enable = "avx512f,avx512bw")]
fn half_products<Scales>(pair: &Pair<Scales>, input: &InputBlock, start: usize) -> __m512i {
    let product = |step: usize| _mm512_maddubs_epi16(pair.weights[step], _mm512_broadcast_i64x4(input.quants[step]));
    let two = |step: usize| _mm512_add_epi16(product(step), product(step + 1));
    _mm512_add_epi16(two(start), two(start + 2))
}

/// Gives the scales and the minimums. If `IN_PLACE`, high nibbles are not shifted down, which needs sums of 32 bits.
#[inline]
#[target_feature(enable = "avx512f,avx512bw")]
pub(super) fn unpack_q4k<const IN_PLACE: bool>(a: &[u8; Q4K_BYTES], b: &[u8; Q4K_BYTES]) -> Pair<[__m512; 2]> {
    let header = |block: &[u8; Q4K_BYTES]| _mm256_broadcastsi128_si256(pod_read_unaligned(&block[..16]));
    let headers = _mm512_inserti64x4::<1>(_mm512_castsi256_si512(header(a)), header(b));
    let byte = |index| _mm512_shuffle_epi8(headers, _mm512_or_si512(index, _mm512_set1_epi32(0x8080_8000u32 as i32)));
    let six_bits = |low, high| {
        let high = _mm512_srlv_epi32(high, lanes!(|_row, run| run / 4 * 2));
        _mm512_cvtepi32_ps(join(low, high))
    };
    let scales = six_bits(byte(lanes!(|_row, run| 4 + run + run / 4 * 4)), byte(lanes!(|_row, run| 4 + run % 4)));
    let low = _mm512_srlv_epi32(byte(lanes!(|_row, run| 8 + run)), lanes!(|_row, run| run / 4 * 4));
    let minimums = six_bits(low, byte(lanes!(|_row, run| 8 + run % 4)));
    let factors = _mm512_permutexvar_epi32(lanes!(|_row, run| run / 4 * 8), headers);
    let factors = _mm512_cvtph_ps(_mm512_castsi512_si256(factors));

    let mut weights = spread(&a[16..], &b[16..], lanes!(|_row, run| run / 2));
    for weights in &mut weights {
        *weights = match IN_PLACE {
            true => _mm512_and_si512(*weights, lanes!(|_row, run| 0x0f0f_0f0f << (run % 2 * 4))),
            false => {
                _mm512_and_si512(_mm512_srlv_epi32(*weights, lanes!(|_row, run| run % 2 * 4)), _mm512_set1_epi8(15))
            }
        };
    }
    let mut scales = _mm512_mul_ps(scales, _mm512_moveldup_ps(factors));
    if IN_PLACE {
        // Dividing by 16 is exact.
        scales = _mm512_mul_ps(scales, cast::<_, Floats>([[1.0f32, 0.0625]; 8]).0);
    }
    Pair { weights, scales: [scales, _mm512_mul_ps(minimums, _mm512_movehdup_ps(factors))] }
}

/// Gives the scales of each run's two halves, and the factor.
#[inline]
#[target_feature(enable = "avx512f,avx512bw")]
pub(super) fn unpack_q6k(a: &[u8; Q6K_BYTES], b: &[u8; Q6K_BYTES]) -> Pair<[__m512; 3]> {
    let mut weights = spread(&a[..128], &b[..128], lanes!(|_row, run| run / 4 * 2 + run % 2));
    let (high_a, high_b) = (load(&a[128..]), load(&b[128..]));
    for (step, weights) in (0..).zip(&mut weights) {
        let low = _mm512_srlv_epi32(*weights, lanes!(|_row, run| run / 2 % 2 * 4));
        let high = _mm512_permutex2var_epi32(high_a, lanes!(|row, run| 16 * row + run / 4 * 8 + step), high_b);
        *weights = join(low, _mm512_rolv_epi32(high, lanes!(|_row, run| (36 - run % 4 * 2) % 32)));
    }
    let scales = _mm256_set_m128i(pod_read_unaligned(&b[192..208]), pod_read_unaligned(&a[192..208]));
    let scales = _mm512_cvtepi8_epi16(scales);
    let half = |scales| _mm512_cvtepi32_ps(_mm512_srai_epi32::<16>(scales));
    let factor = |block: &[u8; Q6K_BYTES]| _mm_set1_epi16(pod_read_unaligned(&block[208..]));
    let factors = _mm512_cvtph_ps(_mm256_set_m128i(factor(b), factor(a)));
    Pair { weights, scales: [half(_mm512_slli_epi32::<16>(scales)), half(scales), factors] }
}

/// Of two rows' 128 bytes, gives each lane the eight 32-bit words of the quarter that `quarters` names.
#[inline]
#[target_feature(enable = "avx512f,avx512bw")]
fn spread(a: &[u8], b: &[u8], quarters: __m512i) -> [__m512i; 8] {
    let (a0, a1, b0, b1) = (load(a), load(&a[64..]), load(b), load(&b[64..]));
    let early = (_mm512_shuffle_i32x4::<0x88>(a0, a1), _mm512_shuffle_i32x4::<0x88>(b0, b1));
    let late = (_mm512_shuffle_i32x4::<0xdd>(a0, a1), _mm512_shuffle_i32x4::<0xdd>(b0, b1));
    let mut words = [a0; 8];
    for step in 0..4 {
        let index = _mm512_add_epi32(_mm512_slli_epi32::<2>(quarters), lanes!(|row, _run| 16 * row + step as u32));
        words[step] = _mm512_permutex2var_epi32(early.0, index, early.1);
        words[step + 4] = _mm512_permutex2var_epi32(late.0, index, late.1);
    }
    words
}

#[inline]
fn load(bytes: &[u8]) -> __m512i {
    // SAFETY: the slice has the 64 bytes that are read.
    unsafe { bytes[..64].as_ptr().cast::<__m512i>().read_unaligned() }
}

/// In each byte, the low four bits of `low` and the next two of `high`.
#[inline]
#[target_feature(enable = "avx512f,avx512bw")]
fn join(low: __m512i, high: __m512i) -> __m512i {
    _mm512_or_si512(_mm512_and_si512(low, _mm512_set1_epi8(15)), _mm512_and_si512(high, _mm512_set1_epi8(0x30)))
}

#[inline]
#[target_feature(enable = "avx512f,avx512bw")]
pub(super) fn twice(values: __m256) -> __m512 {
    _mm512_castsi512_ps(_mm512_broadcast_i64x4(_mm256_castps_si256(values)))
}

#[target_feature(enable = "avx512f,avx512bw")]
pub(super) fn add_weighted(weights: [&[f32]; 4], columns: [&[Strip]; 4], sums: &mut Sums) {
    let length = weights[0].len();
    let (weights, columns): ([_; 4], [_; 4]) = (from_fn(|i| &weights[i][..length]), from_fn(|i| &columns[i][..length]));
    let mut held: [[Floats; 4]; 4] = cast(*sums);
    for row in 0..length {
        for (held, column) in held.iter_mut().zip(columns) {
            let strip = _mm512_cvtph_ps(cast(column[row]));
            for (Floats(sum), weights) in held.iter_mut().zip(weights) {
                *sum = _mm512_fmadd_ps(_mm512_set1_ps(weights[row]), strip, *sum);
            }
        }
    }
    *sums = cast(held);
}

#[target_feature(enable = "avx512f,avx512bw")]
pub(super) fn vectorised<T>(work: impl FnOnce() -> T) -> T {
    work()
}
