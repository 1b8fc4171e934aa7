//! `unknown-provider`: a symbol is declared under a provider that is neither built in nor in `intentc.toml`.
//!
//! Nothing could find it. Correct the name, or configure the provider under `[code.providers]`. Only a built-in
//! provider can bound a change, since only it can read a file as it was. It is only a warning where the name is that of
//! the symbol's own crate.

use intentc_base::{Diagnostic, Span, did_you_mean};

use crate::contract::symbol_providers::built_in;
use crate::contract::{Contract, Symbol};

pub fn check(contract: &Contract, providers: &[&str]) -> Vec<Diagnostic> {
    let unknown = |Symbol { provider, span, .. }: &Symbol| {
        let fault = Diagnostic::error("unknown-provider", format!("`{provider}` is not a provider of symbols"));
        fault.at(*span).help(did_you_mean(provider, providers.iter().copied()))
    };
    let declared = contract.symbols.iter().filter(|symbol| !providers.contains(&symbol.provider.as_str()));
    let is_outside = |(name, _): &&(String, Span)| providers.contains(&name.as_str()) && built_in(name).is_none();
    let unable = |(name, span): &(String, Span)| {
        let fault = Diagnostic::error("unknown-provider", format!("the symbols of `{name}` cannot bound a change"));
        fault.at(*span).help("allow or forbid their files instead")
    };
    declared.map(unknown).chain(contract.labels.iter().filter(is_outside).map(unable)).collect()
}
