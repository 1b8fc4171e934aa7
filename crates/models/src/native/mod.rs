//! All of the crate's unsafe code, behind safe functions: mapping a file, viewing bytes as blocks, and x86 kernels.
#![allow(unsafe_code)]

#[cfg(target_arch = "x86_64")]
pub(crate) mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
#[cfg(target_arch = "x86_64")]
mod vnni;
#[cfg(target_arch = "x86_64")]
pub(crate) mod x86;

use std::fs::File;

use candle_core::quantized::GgmlType;
use memmap2::Mmap;

/// The vector instructions that the model uses on this processor.
pub fn vector_instructions() -> &'static str {
    #[cfg(target_arch = "x86_64")]
    if let Some(kernels) = x86::Kernels::detect() {
        return kernels.name();
    }
    if cfg!(target_feature = "neon") { "NEON" } else { "none" }
}

/// Lets the compiler use this processor's widest vectors for `work`, which must be `#[inline(always)]` for that.
pub(crate) fn vectorised<T>(work: impl FnOnce() -> T) -> T {
    #[cfg(target_arch = "x86_64")]
    if let Some(kernels) = x86::Kernels::detect() {
        return kernels.vectorised(work);
    }
    work()
}

pub(crate) fn map(file: &File) -> std::io::Result<Mmap> {
    // SAFETY: the store replaces models by renaming and never writes in place. The manual tells users not to overwrite
    // their own GGUF file while it is in use.
    unsafe { Mmap::map(file) }
}

/// Views aligned bytes as candle's blocks, which candle itself offers only by copying.
pub(crate) fn blocks<T: GgmlType>(bytes: &[u8]) -> &[T] {
    // SAFETY: every GgmlType is a `repr(C)` record of numbers, for which any bytes are valid.
    let (before, blocks, after) = unsafe { bytes.align_to::<T>() };
    assert!(before.is_empty() && after.is_empty(), "tensors are checked for alignment when a file is opened");
    blocks
}
