//! `[verify]` in `intentc.toml`. It bears on every verdict, so a person accepts it by its hash.

use std::collections::{BTreeMap, BTreeSet};

use intentc_base::{Diagnostic, Diagnostics, Hash, did_you_mean};
use intentc_spec::Corpus;
use intentc_spec::contract::{Contract, PathSet};
use intentc_spec::governance::{HASH_VERSION, Record, Subject};
use serde::{Deserialize, Serialize};

use crate::CONFIG_FILE;
use crate::providers::{Adapter, CARGO_CLIPPY, CARGO_TEST, CargoOptions, Role};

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
    /// Whether every test must pass, bound or not.
    pub all_tests: bool,
    /// Paths that may change under any contract.
    pub free: BTreeSet<String>,
    /// Paths that may change under none.
    pub forbidden: BTreeSet<String>,
    /// For each process, in seconds.
    pub timeout: u64,
    pub cargo: CargoOptions,
    /// The keys of each adapter, as they were written.
    pub providers: BTreeMap<String, toml::Table>,
    pub profiles: BTreeMap<String, Profile>,
    /// Commands that make a fresh checkout ready.
    pub setup: Vec<Vec<String>>,
    pub skills: BTreeSet<String>,
    /// Each one's public SSH key. If there are any, one of them must have signed every entry of the records.
    pub signers: BTreeMap<String, String>,
    /// `[code]`, which decides what symbols there are.
    #[serde(skip_deserializing)]
    pub code: intentc_code::Settings,
}

/// What is asked on top of the policy, of tasks with some risk or in some paths.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Profile {
    pub risk: BTreeSet<String>,
    pub paths: BTreeSet<String>,
    pub required: BTreeSet<String>,
    pub skills: BTreeSet<String>,
}

impl Profile {
    /// A task may reach any path unless it allows paths alone.
    pub fn applies_to(&self, task: &Contract) -> bool {
        let is_anywhere = self.paths.is_empty() || !task.limits_changes() || !task.allowed_symbols.is_empty();
        (self.risk.is_empty() || task.risk.is_some_and(|risk| self.risk.contains(risk)))
            && (is_anywhere || Policy::paths(&self.paths).is_ok_and(|paths| paths.may_meet(&task.allowed)))
    }
}

impl Default for Policy {
    fn default() -> Policy {
        Policy {
            required: [CARGO_TEST, CARGO_CLIPPY].map(str::to_owned).into(),
            optional: BTreeSet::new(),
            skip: BTreeMap::new(),
            all_tests: false,
            free: ["**/Cargo.lock".to_owned()].into(),
            forbidden: BTreeSet::new(),
            timeout: 1800,
            cargo: CargoOptions::default(),
            providers: BTreeMap::new(),
            profiles: BTreeMap::new(),
            setup: Vec::new(),
            skills: BTreeSet::new(),
            signers: BTreeMap::new(),
            code: intentc_code::Settings::default(),
        }
    }
}

impl Policy {
    /// Of what differs from the default, so that a new key changes no old hash. A limit can turn no failure into a
    /// pass, and is left out.
    pub fn hash(&self) -> Hash {
        let mut policy = self.clone();
        policy.providers.values_mut().for_each(|keys| keys.retain(|key, _| key != "timeout" && key != "output_limit"));
        policy.providers.retain(|_, keys| !keys.is_empty());
        let (mut set, usual) = (serde_json::json!(policy), serde_json::json!(Policy::default()));
        if let Some(members) = set.as_object_mut() {
            members.retain(|key, value| key != "timeout" && usual[key] != *value);
        }
        Hash::of("verification policy", HASH_VERSION, &set)
    }

    pub fn is_default(&self) -> bool {
        self.hash() == Policy::default().hash()
    }

    pub fn unaccepted(&self, corpus: &Corpus) -> Option<Diagnostic> {
        let is_accepted = match corpus.records.get(&Subject::Policy).and_then(Record::acceptance) {
            Some(entry) => entry.names(self.hash()),
            None => self.is_default(),
        };
        let message = format!("nobody has accepted [verify] and [code] in {CONFIG_FILE} as they are now");
        let help = format!("read it, then `intentc contract accept {CONFIG_FILE}`");
        (!is_accepted).then(|| Diagnostic::error("policy-not-accepted", message).help(help))
    }

    pub(crate) fn paths(patterns: &BTreeSet<String>) -> Result<PathSet, String> {
        PathSet::new(&patterns.iter().cloned().collect::<Vec<_>>())
    }

    fn ever_required(&self) -> impl Iterator<Item = &String> {
        self.required.iter().chain(self.profiles.values().flat_map(|profile| &profile.required))
    }

    /// Those that may run, but for any that is at fault. If none is a runner, cargo's is added.
    pub fn adapters(&self) -> BTreeMap<String, Adapter> {
        let resolve = |name: &str| Some((name.to_owned(), Adapter::resolve(name, self.providers.get(name)).ok()?));
        let names: BTreeSet<_> = self.ever_required().chain(&self.optional).chain(self.providers.keys()).collect();
        let mut adapters: BTreeMap<_, _> =
            names.into_iter().filter(|name| !self.skip.contains_key(*name)).filter_map(|name| resolve(name)).collect();
        if adapters.values().all(|adapter| adapter.role != Role::Verification) {
            adapters.extend(resolve(CARGO_TEST));
        }
        adapters
    }

    pub fn check(&self) -> Diagnostics {
        let mut faults: Vec<Diagnostic> = self.providers.keys().filter_map(|name| self.misdefined(name)).collect();
        let lists = [
            ("required", Vec::from_iter(&self.required)),
            ("optional", Vec::from_iter(&self.optional)),
            ("skip", Vec::from_iter(self.skip.keys())),
        ];
        let mut seen = BTreeMap::new();
        for (key, name) in lists.iter().flat_map(|(key, names)| names.iter().map(move |name| (*key, *name))) {
            let twice = seen.insert(name, key).map(|other| {
                refuse(format!("`{name}` is in both `{other}` and `{key}`")).help(format!("write `{other}` without it"))
            });
            faults.extend(self.misplaced(name, key).or(twice));
        }
        for (title, profile) in &self.profiles {
            let skipped = profile.required.iter().filter(|name| self.skip.contains_key(*name));
            faults.extend(
                skipped.map(|name| refuse(format!("the profile `{title}` requires `{name}`, which is in `skip`"))),
            );
            faults.extend(profile.required.iter().filter_map(|name| self.misplaced(name, "required")));
            let unknown = profile.risk.iter().filter(|risk| !["A", "B", "C"].contains(&risk.as_str()));
            faults.extend(
                unknown.map(|risk| refuse(format!("the profile `{title}` has the risk `{risk}`, not A, B or C"))),
            );
        }
        let paths = [&self.free, &self.forbidden].into_iter().chain(self.profiles.values().map(|one| &one.paths));
        faults.extend(paths.filter_map(|patterns| Policy::paths(patterns).err()).map(refuse));
        faults.extend(self.signers.iter().filter_map(|(name, key)| crate::signing::objection(name, key)).map(refuse));
        faults.extend(self.setup.iter().any(Vec::is_empty).then(|| refuse("a command of `setup` is empty".to_owned())));
        faults.extend((self.timeout == 0).then(|| refuse("`timeout` must be at least 1 second".to_owned())));
        faults.into_iter().collect()
    }

    fn misdefined(&self, name: &String) -> Option<Diagnostic> {
        let refuse = |why: &str| Diagnostic::error("bad-policy", format!("[verify.providers.{name}]: {why}"));
        let is_word =
            |word: &str| !word.is_empty() && word.bytes().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit());
        if !name.starts_with(char::is_alphabetic) || !name.split('-').all(is_word) || name == CODE_GRAPH {
            return Some(refuse("a provider's name is small letters and digits, with hyphens between words"));
        }
        let is_listed = self.ever_required().chain(&self.optional).chain(self.skip.keys()).any(|listed| listed == name);
        match Adapter::resolve(name, self.providers.get(name)) {
            Err(why) => Some(refuse(&why)),
            Ok(adapter) if is_listed || adapter.role == Role::Transformation => None,
            Ok(_) => Some(refuse("it would never run").help("name it in `required` or `optional` under [verify]")),
        }
    }

    fn misplaced(&self, name: &str, key: &str) -> Option<Diagnostic> {
        let known =
            || Adapter::shipped_names().map(|name| name as &str).chain(self.providers.keys().map(String::as_str));
        let help = match Adapter::resolve(name, self.providers.get(name)) {
            _ if (name, key) == (CODE_GRAPH, "skip") => return None,
            _ if !known().any(|known| known == name) => did_you_mean(name, known()),
            Ok(adapter) if adapter.role == Role::Verification && key != "required" => {
                "it runs the bound tests, which must pass".to_owned()
            }
            Ok(adapter) if adapter.gate_command().is_empty() && key != "skip" => {
                "give it a `check`, which changes nothing; `intentc verify --fix` runs it without one".to_owned()
            }
            _ => return None,
        };
        Some(refuse(format!("`{name}` cannot be in `{key}`")).help(help))
    }
}

fn refuse(message: String) -> Diagnostic {
    Diagnostic::error("bad-policy", format!("[verify]: {message}"))
}
