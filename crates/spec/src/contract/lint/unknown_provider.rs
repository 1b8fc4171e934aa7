//! `unknown-provider`: a symbol is declared under a provider that is neither built in nor in `intentc.toml`.
//!
//! Nothing could find it. Correct the name, or configure the provider under `[code.providers]`. Only a built-in
//! provider can bound a change, since only it can read a file as it was.

use intentc_base::{Diagnostic, did_you_mean};

use crate::contract::symbol_providers::built_in;
use crate::contract::{Contract, Symbol};

pub fn check(contract: &Contract, providers: &[&str]) -> Vec<Diagnostic> {
    let unknown = |Symbol { provider, span, .. }: &Symbol| {
        let fault = Diagnostic::error("unknown-provider", format!("`{provider}` is not a provider of symbols"));
        fault.at(*span).help(did_you_mean(provider, providers.iter().copied()))
    };
    let declared = contract.symbols.iter().filter(|symbol| !providers.contains(&symbol.provider.as_str()));
    // `ruby: Cart` among paths has been read as the path `ruby` and a remark.
    let paths = contract.allowed.patterns().iter().chain(contract.forbidden.patterns());
    let is_outside = |name: &&String| {
        providers.contains(&name.as_str())
            && built_in(name).is_none()
            && contract.source.text().contains(&format!("- {name}:"))
    };
    let unable = |name| {
        Diagnostic::error("unknown-provider", format!("the symbols of `{name}` cannot bound a change"))
            .at(contract.span)
            .help("allow or forbid their files instead")
    };
    declared.map(unknown).chain(paths.filter(is_outside).map(unable)).collect()
}
