//! `[verify]` in `intentc.toml`. It bears on every verdict, so a person accepts it by its hash.

use std::collections::{BTreeMap, BTreeSet};

use intentc_base::{Diagnostic, Diagnostics, Hash, did_you_mean};
use intentc_spec::contract::PathSet;
use intentc_spec::governance::HASH_VERSION;
use serde::{Deserialize, Serialize};

use crate::providers::{CARGO_CLIPPY, CARGO_TEST, CargoOptions};

/// What judges declared symbols.
pub const CODE_GRAPH: &str = "code-graph";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Policy {
    /// Providers that must pass. Bound tests must pass whatever this says.
    pub required: BTreeSet<String>,
    /// Providers that run and are reported, and fail nothing.
    pub optional: BTreeSet<String>,
    /// Providers that are not run, each with the reason.
    pub skip: BTreeMap<String, String>,
    /// Paths that may change under any contract.
    pub free: BTreeSet<String>,
    /// Paths that may change under none.
    pub forbidden: BTreeSet<String>,
    /// For each process, in seconds.
    pub timeout: u64,
    pub cargo: CargoOptions,
    /// `[code]`, which decides what symbols there are.
    #[serde(skip_deserializing)]
    pub code: intentc_code::Settings,
}

impl Default for Policy {
    fn default() -> Policy {
        Policy {
            required: [CARGO_TEST, CARGO_CLIPPY].map(str::to_owned).into(),
            optional: BTreeSet::new(),
            skip: BTreeMap::new(),
            free: ["**/Cargo.lock".to_owned()].into(),
            forbidden: BTreeSet::new(),
            timeout: 1800,
            cargo: CargoOptions::default(),
            code: intentc_code::Settings::default(),
        }
    }
}

impl Policy {
    /// Of what differs from the default, so that a new key changes no old hash. The timeout can turn no failure into
    /// a pass, and is left out.
    pub fn hash(&self) -> Hash {
        let (mut set, usual) = (serde_json::json!(self), serde_json::json!(Policy::default()));
        if let Some(members) = set.as_object_mut() {
            members.retain(|key, value| key != "timeout" && usual[key] != *value);
        }
        Hash::of("verification policy", HASH_VERSION, &set)
    }

    pub fn is_default(&self) -> bool {
        self.hash() == Policy::default().hash()
    }

    pub(crate) fn paths(patterns: &BTreeSet<String>) -> Result<PathSet, String> {
        PathSet::new(&patterns.iter().cloned().collect::<Vec<_>>())
    }

    pub fn check(&self) -> Diagnostics {
        let refuse = |message: String| Diagnostic::error("bad-policy", format!("[verify]: {message}"));
        let mut faults = Diagnostics::default();
        let lists: [(&str, Vec<&String>, &[&str]); 3] = [
            ("required", self.required.iter().collect(), &[CARGO_TEST, CARGO_CLIPPY]),
            ("optional", self.optional.iter().collect(), &[CARGO_CLIPPY]),
            ("skip", self.skip.keys().collect(), &[CARGO_CLIPPY, CODE_GRAPH]),
        ];
        let mut seen = BTreeMap::new();
        for (key, names, known) in lists {
            for name in names {
                if !known.contains(&name.as_str()) {
                    faults.push(
                        refuse(format!("`{name}` cannot be in `{key}`"))
                            .help(did_you_mean(name, known.iter().copied())),
                    );
                } else if let Some(other) = seen.insert(name, key) {
                    faults.push(
                        refuse(format!("`{name}` is in both `{other}` and `{key}`"))
                            .help(format!("write `{other}` without it")),
                    );
                }
            }
        }
        faults.extend(
            [&self.free, &self.forbidden].into_iter().filter_map(|patterns| Policy::paths(patterns).err()).map(refuse),
        );
        faults.extend((self.timeout == 0).then(|| refuse("`timeout` must be at least 1 second".to_owned())));
        faults
    }
}
