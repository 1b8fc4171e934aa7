//! Models in a user's own folders and files, and what can go wrong with them.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use candle_core::{Device, Tensor};
use intentc_models::{DEFAULT_MODEL, ModelSource, Readiness};
use intentc_parse::Model;
use serde_json::json;
use tempfile::{TempDir, tempdir};

/// A project whose folder `tiny` holds a one-layer checkpoint that is wide enough for K-quants.
struct Project(TempDir);

impl Project {
    fn new() -> Self {
        let project = Self(tempdir().unwrap());
        fs::create_dir(project.path("tiny")).unwrap();
        let config = json!({
            "model_type": "llama", "vocab_size": 8, "hidden_size": 256, "intermediate_size": 256, "num_hidden_layers": 1,
            "num_attention_heads": 4, "max_position_embeddings": 64, "rms_norm_eps": 1e-5,
        });
        let tokenizer = json!({
            "added_tokens": [
                {"id": 3, "content": "<|im_start|>", "special": true}, {"id": 4, "content": "<|im_end|>", "special": true},
            ],
            "normalizer": null,
            "pre_tokenizer": {"pretokenizers": [{"individual_digits": true}, {"type": "ByteLevel"}]},
            "model": {"vocab": {"a": 0, "b": 1, "ab": 2}, "merges": [["a", "b"]]},
        });
        fs::write(project.path("tiny/config.json"), config.to_string()).unwrap();
        fs::write(project.path("tiny/tokenizer.json"), tokenizer.to_string()).unwrap();
        project.write_weights(1.0);
        project
    }

    fn write_weights(&self, seed: f64) {
        let wave = |rows: usize| {
            let counts = Tensor::arange(0.0, rows as f32 * 256.0, &Device::Cpu).unwrap();
            counts.affine(seed, 0.0).unwrap().sin().unwrap().reshape((rows, 256)).unwrap().squeeze(0).unwrap()
        };
        let matrices = ["q", "k", "v", "o"].map(|part| format!("self_attn.{part}_proj"));
        let matrices = matrices.into_iter().chain(["gate", "up", "down"].map(|part| format!("mlp.{part}_proj")));
        let gains = ["input_layernorm", "post_attention_layernorm"].map(|name| (name.to_owned(), 1));
        let layer = matrices.map(|name| (name, 256)).chain(gains);
        let mut tensors: HashMap<_, _> =
            layer.map(|(name, rows)| (format!("model.layers.0.{name}.weight"), wave(rows))).collect();
        for (name, rows) in [("model.embed_tokens", 8), ("model.norm", 1), ("lm_head", 8)] {
            tensors.insert(format!("{name}.weight"), wave(rows));
        }
        candle_core::safetensors::save(&tensors, self.path("tiny/model.safetensors")).unwrap();
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn source(&self, name: &str) -> ModelSource {
        ModelSource::new(name, self.0.path()).kept_in(&self.path("store"))
    }

    fn logits(&self, name: &str) -> Vec<Vec<f32>> {
        let mut model = self.source(name).load(&self.path("states")).unwrap();
        model.prime(&model.encode("abba").unwrap()).unwrap();
        model.feed(&[0], 1).unwrap()
    }

    fn quantised(&self) -> PathBuf {
        let Readiness::Ready { path } = self.source("tiny").readiness() else { panic!("it is not ready") };
        path
    }

    /// Both `doctor` and a load must say so.
    #[track_caller]
    fn assert_refused(&self, name: &str, expected: &str) {
        let reason = self.source(name).load(Path::new("unused")).err().expect("it loaded").0;
        assert!(reason.contains(expected), "{reason}");
        assert_eq!(self.source(name).readiness(), Readiness::Broken { reason });
    }
}

#[test]
fn a_folder_is_quantised_once_and_its_gguf_works_alone() {
    let project = Project::new();
    let identity = project.source("tiny").identity().unwrap();
    assert_eq!(project.source("tiny").readiness(), Readiness::NotFetched);
    let logits = project.logits("tiny");
    assert_eq!(project.source("tiny").identity().unwrap(), identity);
    assert!(project.path("tiny/model.safetensors").exists());

    let written = || project.quantised().metadata().unwrap().modified().unwrap();
    let first = written();
    assert_eq!((project.logits("./tiny/"), written()), (logits.clone(), first));
    fs::copy(project.quantised(), project.path("copy.gguf")).unwrap();
    assert_eq!(project.logits("copy.gguf"), logits);
}

#[test]
fn new_weights_are_a_new_model() {
    let project = Project::new();
    let (identity, logits, old) =
        (project.source("tiny").identity().unwrap(), project.logits("tiny"), project.quantised());
    project.write_weights(0.7);
    assert_ne!(project.source("tiny").identity().unwrap(), identity);
    assert_ne!(project.logits("tiny"), logits);
    assert!(!old.exists());
}

#[test]
fn loads_at_once_agree() {
    let project = Project::new();
    let results = std::thread::scope(|scope| {
        [(); 4].map(|()| scope.spawn(|| project.logits("tiny"))).map(|thread| thread.join().unwrap())
    });
    assert!(results.iter().all(|logits| *logits == results[0]));
}

#[test]
fn a_damaged_store_is_reported_and_made_again() {
    let project = Project::new();
    let (logits, path) = (project.logits("tiny"), project.quantised());
    let good = fs::read(&path).unwrap();
    let mut flipped = good.clone();
    flipped[good.len() / 2] ^= 1;
    for damaged in [&flipped[..], &good[..good.len() / 2], b""] {
        fs::write(&path, damaged).unwrap();
        let reason = format!("{} is damaged or cut short", path.display());
        assert_eq!(project.source("tiny").readiness(), Readiness::Broken { reason });
        assert_eq!(project.logits("tiny"), logits);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_reported_and_the_next_load_recovers() {
    let project = Project::new();
    let (logits, path) = (project.logits("tiny"), project.quantised());
    fs::remove_file(&path).unwrap();
    std::os::unix::fs::symlink("/dev/full", path.with_file_name("unfinished")).unwrap();
    let error = project.source("tiny").load(Path::new("unused")).err().unwrap();
    assert!(error.0.starts_with("cannot write") && error.0.contains("No space left"), "{error}");
    assert_eq!(project.logits("tiny"), logits);
}

#[test]
fn bad_gguf_files_are_explained() {
    let project = Project::new();
    project.logits("tiny");
    let good = fs::read(project.quantised()).unwrap();
    let mut other = good.clone();
    let at = other.windows(5).position(|window| window == b"llama").unwrap();
    other[at..at + 5].copy_from_slice(b"mamba");
    let cases: [(&[u8], _); 5] = [
        (b"", "not a GGUF file"),
        (b"<html>", "not a GGUF file"),
        (&good[..200], "its header is cut short"),
        (&good[..good.len() - 100], "it is cut short"),
        (&other, "the architecture \"mamba\" is not supported"),
    ];
    for (bytes, expected) in cases {
        fs::write(project.path("bad.gguf"), bytes).unwrap();
        project.assert_refused("bad.gguf", expected);
    }
}

#[test]
fn bad_folders_are_explained() {
    let project = Project::new();
    let config = fs::read_to_string(project.path("tiny/config.json")).unwrap();
    for (from, to, expected) in [
        ("llama", "gpt2", "the architecture \"gpt2\" is not supported"),
        ("{", r#"{"rope_scaling":{"factor":2},"#, "`rope_scaling` is not supported"),
        (r#"heads":4"#, r#"heads":0"#, "head_count` is missing or out of range"),
        (r#"intermediate_size":256"#, r#"intermediate_size":512"#, "its settings mean [512, 256]"),
        ("}", "", "config.json: EOF"),
    ] {
        fs::write(project.path("tiny/config.json"), config.replace(from, to)).unwrap();
        project.assert_refused("tiny", expected);
    }
    fs::write(project.path("tiny/config.json"), config).unwrap();
    let weights = project.path("tiny/model.safetensors");
    fs::File::options().write(true).open(&weights).unwrap().set_len(50_000).unwrap();
    project.assert_refused("tiny", "model.safetensors is cut short");
    fs::remove_file(weights).unwrap();
    project.assert_refused("tiny", "has no model.safetensors");
}

#[test]
fn a_mistyped_path_is_not_taken_for_a_repository() {
    let project = Project::new();
    for name in ["tinny", "./tinny", "tiny/v2", "models/tiny.gguf", "../a/b", "a/b/c"] {
        project.assert_refused(name, "there is no model at");
    }
}

#[test]
fn a_repository_has_an_identity_before_it_is_fetched() {
    let project = Project::new();
    assert_eq!(project.source(DEFAULT_MODEL).identity().unwrap(), "HuggingFaceTB/SmolLM3-3B:q4km1-53543c076182");
    assert_eq!(project.source("owner/model@v2").identity().unwrap(), "owner/model@v2:q4km1");
    assert_eq!(project.source(DEFAULT_MODEL).readiness(), Readiness::NotFetched);
}
