//! The ways in which weights are stored.

use candle_core::quantized::GgmlDType;

use super::q4k;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Encoding {
    Q4K,
    Q6K,
    Q8,
    F32,
}

impl Encoding {
    pub(crate) fn kind(self) -> GgmlDType {
        match self {
            Self::Q4K => GgmlDType::Q4K,
            Self::Q6K => GgmlDType::Q6K,
            Self::Q8 => GgmlDType::Q8_0,
            Self::F32 => GgmlDType::F32,
        }
    }

    /// Its number in a GGUF file.
    pub(super) fn code(self) -> u32 {
        match self {
            Self::Q4K => 12,
            Self::Q6K => 14,
            Self::Q8 => 8,
            Self::F32 => 0,
        }
    }

    /// A row must be a whole number of blocks.
    pub(super) fn or_finer_for(self, width: usize) -> Self {
        let fits = |encoding: &Self| width.is_multiple_of(encoding.kind().block_size());
        [self, Self::Q8].into_iter().find(fits).unwrap_or(Self::F32)
    }

    pub(super) fn bytes(self, elements: usize) -> usize {
        elements / self.kind().block_size() * self.kind().type_size()
    }

    pub(crate) fn encode(self, weights: &[f32]) -> Vec<u8> {
        if self == Self::Q4K {
            return weights.as_chunks().0.iter().flat_map(q4k::encode).collect();
        }
        let mut blocks = self.kind().cpu_zeros(weights.len());
        blocks.from_float(weights);
        let storage = candle_core::quantized::QStorage::Cpu(blocks);
        let tensor = candle_core::quantized::QTensor::new(storage, weights.len());
        tensor.and_then(|tensor| Ok(tensor.data()?.into_owned())).expect("the weights are whole blocks in memory")
    }
}
