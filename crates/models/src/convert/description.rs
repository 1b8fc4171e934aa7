//! Restates a checkpoint's configuration and tokenizer as GGUF metadata, under llama.cpp's names.

use std::collections::HashMap;
use std::path::Path;

use candle_core::quantized::gguf_file::Value;
use serde::Deserialize;
use serde_json::Value as Json;

use super::checkpoint::{CONFIG, TOKENIZER, read_json};
use crate::explain::Explain;
use crate::failure::{Result, fail};
use crate::gguf::Metadata;
use crate::tokenizer::{LLAMA3_WORDS, ORDINARY};
use crate::transformer::{Architecture, Shape, UNROTATED_EVERY};

const CONTROL: i32 = 3;
const USER_DEFINED: i32 = 4;
const UNUSED: i32 = 5;

#[derive(Deserialize)]
struct Config {
    vocab_size: usize,
    hidden_size: u32,
    intermediate_size: u32,
    num_hidden_layers: u32,
    num_attention_heads: u32,
    num_key_value_heads: Option<u32>,
    head_dim: Option<u32>,
    max_position_embeddings: u32,
    rms_norm_eps: f32,
}

#[derive(Deserialize)]
struct TokenizerFile {
    added_tokens: Vec<AddedToken>,
    normalizer: Json,
    pre_tokenizer: Json,
    model: Bpe,
}

#[derive(Deserialize)]
struct AddedToken {
    id: usize,
    content: String,
    special: bool,
}

#[derive(Deserialize)]
struct Bpe {
    vocab: HashMap<String, usize>,
    merges: Vec<Merge>,
    #[serde(default)]
    ignore_merges: bool,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Merge {
    Joined(String),
    Pair([String; 2]),
}

pub(crate) struct Description {
    pub(super) metadata: Metadata,
    pub(super) shape: Shape,
    pub(super) vocabulary: usize,
    pub(super) tied_embedding: bool,
}

/// Fails for any model that the forward pass or the tokenizer would get wrong.
pub(crate) fn describe(folder: &Path) -> Result<Description> {
    let path = folder.join(CONFIG);
    let json: Json = read_json(&path)?;
    let name = json["model_type"].as_str().unwrap_or_default();
    let architecture = Architecture::named(name)?;
    let config = Config::deserialize(&json).cannot("read", &path)?;
    if let Some(setting) = unsupported_setting(&json, architecture) {
        fail!("its setting of `{setting}` is not supported");
    }

    let base = json["rope_theta"].as_f64().or(json["rope_parameters"]["rope_theta"].as_f64()).unwrap_or(10_000.0);
    let head_width = config.head_dim.unwrap_or(config.hidden_size / config.num_attention_heads.max(1));
    let sizes = [
        ("context_length", Value::U32(config.max_position_embeddings)),
        ("embedding_length", Value::U32(config.hidden_size)),
        ("block_count", Value::U32(config.num_hidden_layers)),
        ("feed_forward_length", Value::U32(config.intermediate_size)),
        ("attention.head_count", Value::U32(config.num_attention_heads)),
        ("attention.head_count_kv", Value::U32(config.num_key_value_heads.unwrap_or(config.num_attention_heads))),
        ("attention.key_length", Value::U32(head_width)),
        ("attention.value_length", Value::U32(head_width)),
        ("attention.layer_norm_rms_epsilon", Value::F32(config.rms_norm_eps)),
        ("rope.dimension_count", Value::U32(head_width)),
        ("rope.freq_base", Value::F32(base as f32)),
    ];
    let mut entries: HashMap<_, _> = sizes.into_iter().map(|(key, value)| (format!("{name}.{key}"), value)).collect();
    entries.insert("general.architecture".into(), Value::String(name.into()));
    entries.insert("general.quantization_version".into(), Value::U32(2));
    for key in ["bos_token_id", "eos_token_id"] {
        entries.extend(json[key].as_u64().map(|id| (format!("tokenizer.ggml.{key}"), Value::U32(id as u32))));
    }
    let tokenizer = tokenizer_entries(read_json(&folder.join(TOKENIZER))?, config.vocab_size)?;
    entries.extend(tokenizer.into_iter().map(|(key, value)| (format!("tokenizer.ggml.{key}"), value)));

    let metadata = Metadata(entries);
    let shape = Shape::read(&metadata)?;
    Ok(Description {
        metadata,
        shape,
        vocabulary: config.vocab_size,
        tied_embedding: json["tie_word_embeddings"] == true,
    })
}

fn unsupported_setting(config: &Json, architecture: Architecture) -> Option<&'static str> {
    let is_usual = |(index, rotated): (usize, &Json)| (*rotated == 0) == (index + 1).is_multiple_of(UNROTATED_EVERY);
    let unusual_layers = match config["no_rope_layers"].as_array() {
        Some(layers) => !layers.iter().enumerate().all(is_usual),
        None => config["no_rope_layer_interval"].as_u64().is_some_and(|every| every != UNROTATED_EVERY as u64),
    };
    let settings = [
        ("hidden_act", config["hidden_act"].as_str().is_some_and(|name| name != "silu")),
        ("rope_scaling", !config["rope_scaling"].is_null()),
        ("rope_parameters", config["rope_parameters"]["rope_type"].as_str().is_some_and(|kind| kind != "default")),
        ("attention_bias", config["attention_bias"] == true),
        ("mlp_bias", config["mlp_bias"] == true),
        ("use_sliding_window", config["use_sliding_window"] == true),
        ("quantization_config", !config["quantization_config"].is_null()),
        ("no_rope_layers", architecture == Architecture::SmolLm3 && unusual_layers),
    ];
    settings.into_iter().find(|(_, unsupported)| *unsupported).map(|(setting, _)| setting)
}

fn splitter_name(file: &TokenizerFile) -> Option<&'static str> {
    let [first, bytes] = file.pre_tokenizer["pretokenizers"].as_array()?.as_slice() else { return None };
    if !file.normalizer.is_null() || bytes["type"] != "ByteLevel" || bytes["add_prefix_space"] == true {
        return None;
    }
    match (bytes["use_regex"] != false, file.model.ignore_merges) {
        (false, true) if first["pattern"]["Regex"] == LLAMA3_WORDS => Some("llama-bpe"),
        (true, false) if first["individual_digits"] == true => Some("smollm"),
        _ => None,
    }
}

fn tokenizer_entries(file: TokenizerFile, size: usize) -> Result<[(&'static str, Value); 6]> {
    let Some(splitter) = splitter_name(&file) else {
        fail!("its tokenizer is not supported; Llama 3's and SmolLM's are")
    };
    if !["<|im_start|>", "<|im_end|>"].iter().all(|name| file.added_tokens.iter().any(|token| token.content == *name)) {
        fail!("it has no <|im_start|> and <|im_end|> tokens, and only models trained on ChatML are supported");
    }
    if size > 2 * (file.model.vocab.len() + file.added_tokens.len()) {
        fail!("its vocab_size of {size} is far more than its tokenizer has");
    }
    let mut tokens: Vec<_> = (0..size).map(|id| (format!("[PAD{id}]"), UNUSED)).collect();
    let ordinary = file.model.vocab.into_iter().map(|(spelling, id)| (id, spelling, ORDINARY));
    let added = file.added_tokens.into_iter();
    let added = added.map(|token| (token.id, token.content, if token.special { CONTROL } else { USER_DEFINED }));
    for (id, spelling, kind) in ordinary.chain(added) {
        let Some(token) = tokens.get_mut(id) else {
            fail!("its tokenizer has a token {id}, but its vocab_size is {size}")
        };
        *token = (spelling, kind);
    }
    let (spellings, kinds) = tokens.into_iter().map(|(text, kind)| (Value::String(text), Value::I32(kind))).unzip();
    let merges = file.model.merges.into_iter().map(|merge| match merge {
        Merge::Joined(text) => Value::String(text),
        Merge::Pair(pair) => Value::String(pair.join(" ")),
    });
    Ok([
        ("model", Value::String("gpt2".into())),
        ("pre", Value::String(splitter.into())),
        ("add_bos_token", Value::Bool(false)),
        ("tokens", Value::Array(spellings)),
        ("token_type", Value::Array(kinds)),
        ("merges", Value::Array(merges.collect())),
    ])
}
