//! `[code]` in `intentc.toml`.

use std::collections::BTreeMap;

use intentc_base::Diagnostic;
use intentc_spec::contract::{PathSet, symbol_providers};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// Paths that no provider reads.
    pub exclude: Vec<String>,
    /// SCIP indexes, in place of each `index.scip` at the root or beside a manifest. No verdict depends on one.
    #[serde(skip_serializing)]
    pub scip: Option<Vec<String>>,
    pub providers: BTreeMap<String, OutsideProvider>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct OutsideProvider {
    /// A program and its arguments. No shell reads them.
    pub command: Vec<String>,
    /// The paths that it is given.
    pub files: Vec<String>,
    /// In seconds.
    #[serde(default = "ten_minutes", skip_serializing)]
    pub timeout: u64,
}

fn ten_minutes() -> u64 {
    600
}

impl Settings {
    /// The names that a contract may put before a symbol.
    pub fn provider_names(&self) -> Vec<&str> {
        symbol_providers::BUILT_IN.into_iter().chain(self.providers.keys().map(String::as_str)).collect()
    }

    pub fn check(&self) -> Result<(), Diagnostic> {
        paths(&self.exclude)?;
        for (name, provider) in &self.providers {
            let is_plain = name.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-');
            let fault = match () {
                _ if symbol_providers::built_in(name).is_some() || name == crate::scip::PROVIDER => {
                    "has a built-in name"
                }
                _ if !is_plain || name.is_empty() => "needs a name of small letters, digits and hyphens",
                _ if provider.command.is_empty() => "has an empty `command`",
                _ if paths(&provider.files)?.patterns().is_empty() => "has no `files`",
                _ => continue,
            };
            return Err(refusal(format!("the provider `{name}` {fault}")));
        }
        Ok(())
    }
}

pub(crate) fn paths(patterns: &[String]) -> Result<PathSet, Diagnostic> {
    PathSet::new(patterns).map_err(refusal)
}

fn refusal(why: String) -> Diagnostic {
    Diagnostic::error("bad-config", format!("[code] in intentc.toml: {why}"))
}
