//! The forward pass in candle's tensor operations, for a GPU. The tests run it on candle's CPU device.

use candle_core::quantized::QMatMul;
use candle_core::utils::{cuda_is_available, metal_is_available};
use candle_core::{D, Device, Module, Result, Tensor, bail};
use intentc_parse::Token;

use crate::transformer::{Layer, Shape, Transformer};

/// Opens the first GPU and names its back end, if this build has one.
pub(crate) fn open() -> Option<(&'static str, Result<Device>)> {
    if cuda_is_available() {
        return Some(("CUDA", Device::new_cuda(0)));
    }
    // candle panics on a Mac that has no GPU, such as a virtual one.
    let metal = || std::panic::catch_unwind(|| Device::new_metal(0)).unwrap_or_else(|_| bail!("there is no GPU"));
    metal_is_available().then(|| ("Metal", metal()))
}

/// A copy of a `Transformer`'s weights on a device, and one sequence's attention state there.
pub(crate) struct DeviceCopy {
    device: Device,
    layers: Vec<(Layer<QMatMul, Tensor>, State)>,
    final_gains: Tensor,
    scorer: QMatMul,
}

/// A layer's keys and values, as `[head, position, dimension]`. They may run past the sequence's end.
#[derive(Default)]
struct State {
    keys: Option<Tensor>,
    values: Option<Tensor>,
}

impl DeviceCopy {
    pub(crate) fn new(source: &Transformer, device: Device) -> Result<Self> {
        let gains = |gains: &[f32]| Tensor::new(gains, &device);
        let layer = |layer: &Layer| {
            let layer = Layer {
                attention_gains: gains(&layer.attention_gains)?,
                query: layer.query.copy_to(&device)?,
                key: layer.key.copy_to(&device)?,
                value: layer.value.copy_to(&device)?,
                output: layer.output.copy_to(&device)?,
                inner_gains: gains(&layer.inner_gains)?,
                gate: layer.gate.copy_to(&device)?,
                up: layer.up.copy_to(&device)?,
                down: layer.down.copy_to(&device)?,
            };
            Ok((layer, State::default()))
        };
        let layers = source.layers.iter().map(layer).collect::<Result<_>>()?;
        let (final_gains, scorer) = (gains(&source.final_gains)?, source.scorer().copy_to(&device)?);
        Ok(Self { device, layers, final_gains, scorer })
    }

    /// Puts `tokens` at position `start`, and gives the logits after each of the last `scored`, end to end.
    pub(crate) fn pass(
        &mut self,
        source: &Transformer,
        start: usize,
        tokens: &[Token],
        scored: usize,
    ) -> Result<Vec<f32>> {
        let (shape, count, end) = (&source.shape, tokens.len(), start + tokens.len());
        let (sines, cosines): (Vec<_>, Vec<_>) = (start..end).flat_map(|position| shape.angles(position)).unzip();
        let by_pair = |parts| Tensor::from_vec(parts, (count, shape.head_width / 2, 1), &self.device);
        let (sines, cosines) = (by_pair(sines)?, by_pair(cosines)?);
        let mask = (start..end).flat_map(|at| (0..end).map(move |seen| if seen > at { f32::MIN } else { 0.0 }));
        let mask = Tensor::from_vec(mask.collect(), (count, end), &self.device)?;
        let mut stream = Tensor::from_vec(source.embed(tokens), (count, shape.width), &self.device)?;

        for (index, (layer, state)) in self.layers.iter_mut().enumerate() {
            let normed = rms_norm(&stream, &layer.attention_gains, shape)?;
            let by_head = |matrix: &QMatMul| {
                matrix.forward(&normed)?.reshape((count, (), shape.head_width))?.transpose(0, 1)?.contiguous()
            };
            let (mut queries, mut keys) = (by_head(&layer.query)?, by_head(&layer.key)?);
            if shape.rotates(index) {
                (queries, keys) = (rotate(&queries, &sines, &cosines)?, rotate(&keys, &sines, &cosines)?);
            }
            let keys = append(&mut state.keys, start, keys)?;
            let values = append(&mut state.values, start, by_head(&layer.value)?)?;
            stream = (stream + layer.output.forward(&attend(&queries, keys, values, &mask)?)?)?;

            let normed = rms_norm(&stream, &layer.inner_gains, shape)?;
            let inner = (layer.gate.forward(&normed)?.silu()? * layer.up.forward(&normed)?)?;
            stream = (stream + layer.down.forward(&inner)?)?;
        }
        if scored == 0 {
            return Ok(Vec::new());
        }
        let normed = rms_norm(&stream.narrow(0, count - scored, scored)?, &self.final_gains, shape)?;
        self.scorer.forward(&normed)?.flatten_all()?.to_vec1()
    }
}

fn rms_norm(rows: &Tensor, gains: &Tensor, shape: &Shape) -> Result<Tensor> {
    let size = (rows.sqr()?.mean_keepdim(D::Minus1)? + f64::from(shape.epsilon))?.sqrt()?;
    rows.broadcast_div(&size)?.broadcast_mul(gains)
}

fn rotate(heads: &Tensor, sines: &Tensor, cosines: &Tensor) -> Result<Tensor> {
    let pairs = heads.reshape((heads.dim(0)?, heads.dim(1)?, (), 2))?;
    let (x, y) = (pairs.narrow(3, 0, 1)?, pairs.narrow(3, 1, 1)?);
    let turned_x = (x.broadcast_mul(cosines)? - y.broadcast_mul(sines)?)?;
    let turned_y = (x.broadcast_mul(sines)? + y.broadcast_mul(cosines)?)?;
    Tensor::cat(&[turned_x, turned_y], 3)?.reshape(heads.shape())
}

/// Replaces what `held` has from position `start` on.
fn append(held: &mut Option<Tensor>, start: usize, new: Tensor) -> Result<&Tensor> {
    let joined = match &*held {
        Some(old) if start > 0 => Tensor::cat(&[old.narrow(1, 0, start)?.contiguous()?, new], 1)?,
        _ => new,
    };
    Ok(held.insert(joined))
}

/// Gives one row a token.
fn attend(queries: &Tensor, keys: &Tensor, values: &Tensor, mask: &Tensor) -> Result<Tensor> {
    let ((heads, count, width), (key_heads, length, _)) = (queries.dims3()?, keys.dims3()?);
    let scores = (queries.reshape((key_heads, (), width))?.matmul(&keys.t()?)? / (width as f64).sqrt())?;
    let scores = scores.reshape((heads, count, length))?.broadcast_add(mask)?;
    let weights = scores.broadcast_sub(&scores.max_keepdim(D::Minus1)?)?.exp()?;
    let weights = weights.broadcast_div(&weights.sum_keepdim(D::Minus1)?)?;
    let mixed = weights.reshape((key_heads, (), length))?.matmul(values)?;
    mixed.reshape((heads, count, width))?.transpose(0, 1)?.contiguous()?.reshape((count, ()))
}

#[cfg(test)]
mod tests {
    use intentc_parse::Model;

    use super::*;
    use crate::{ModelSource, nonlinear};

    /// The most probability that any position gives to other tokens than `expected` does.
    fn distance(found: &[Vec<f32>], expected: &[Vec<f32>]) -> f32 {
        assert_eq!(found.len(), expected.len());
        let chances = |logits: &Vec<f32>| {
            let mut weights = logits.clone();
            let total = nonlinear::exponentiate(&mut weights);
            weights.into_iter().map(move |weight| weight / total)
        };
        let moved = |(a, b)| chances(a).zip(chances(b)).map(|(a, b)| (a - b).abs()).sum::<f32>() / 2.0;
        found.iter().zip(expected).map(moved).fold(0.0, f32::max)
    }

    #[test]
    fn it_agrees_with_the_native_pass_however_it_is_fed() {
        let states = tempfile::tempdir().unwrap();
        let source = ModelSource::new("HuggingFaceTB/SmolLM2-135M-Instruct", ".".as_ref());
        let mut model = source.load(states.path()).unwrap();
        let story: String = (0..6).map(|day| format!("On day {day} the parcel moved on. ")).collect();
        let tokens = model.encode(&story).unwrap();
        model.run_on(None).unwrap();
        let expected = model.feed(&tokens, tokens.len()).unwrap();
        // The two round their inputs differently.
        let check = |found: Vec<Vec<f32>>, from: usize| {
            let distance = distance(&found, &expected[from..from + found.len()]);
            assert!(!found.is_empty() && distance < 0.15, "{distance} from position {from}");
        };

        model.run_on(Some(Device::Cpu)).unwrap();
        check(model.feed(&tokens, tokens.len()).unwrap(), 0);
        model.truncate(19);
        assert!(model.feed(&[500, 600, 700], 0).unwrap().is_empty());
        model.truncate(19);
        check(model.feed(&tokens[19..20], 1).unwrap(), 19);
        check(model.feed(&tokens[20..27], 3).unwrap(), 24);
        for prefix in [&tokens[..30], &[500, 600], &tokens[..9]] {
            model.prime(prefix).unwrap();
        }
        check(model.feed(&tokens[9..14], 5).unwrap(), 9);
        assert_eq!(std::fs::read_dir(states.path()).unwrap().count(), 0, "a device's state is not kept on disk");
    }
}
