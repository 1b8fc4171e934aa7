//! Bullets of the form `provider: symbol`.

use intentc_base::{Diagnostic, Span, did_you_mean, nearest};
use serde::Serialize;

use super::lines;
use super::symbol_providers::{BUILT_IN, RUST, built_in};

#[derive(Clone, Debug, Serialize)]
pub struct Symbol {
    pub provider: String,
    pub path: String,
    /// Its bullet.
    #[serde(skip)]
    pub span: Span,
}

impl std::fmt::Display for Symbol {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}: {}", self.provider, self.path)
    }
}

/// The provider and the path. A remark in brackets or after a dash is dropped, unless it is inside the backticks.
fn parts(text: &str) -> Option<(String, String)> {
    let quoted = lines::key_and_value(text).filter(|(key, _)| !key.starts_with('`') || key.ends_with('`'));
    if let Some((provider, (path, _))) =
        quoted.and_then(|(key, value)| Some((key, value.strip_prefix('`')?.split_once('`')?)))
    {
        let rest = text.rsplit_once(&format!("{path}`")).map_or("", |(_, rest)| rest.trim());
        let path = path.trim().trim_end_matches("()");
        return (!path.is_empty() && !rest.starts_with([',', '`']))
            .then(|| (provider.replace('`', ""), path.to_owned()));
    }
    let text = text.replace('`', "");
    let (provider, value) = lines::key_and_value(&text).filter(|(_, path)| !path.starts_with(':'))?;
    let path = value.split(['(', '（', '—']).next()?.trim();
    (!path.is_empty() && !path.contains(',')).then(|| (provider.to_owned(), path.to_owned()))
}

/// A bullet under Symbols, and a warning about it. Whether a provider that is not built in exists is for lint to say.
pub(super) fn declared(text: &str, span: Span) -> Result<(Symbol, Option<Diagnostic>), Diagnostic> {
    let Some((provider, path)) = parts(text) else {
        let fault = Diagnostic::error("bad-symbol", "this is not one provider and one symbol");
        return Err(fault.help(format!("write `- {RUST}: crate_name::item`")));
    };
    let is_its_crate = built_in(&provider).is_none() && path.split("::").next() == Some(&provider.replace('-', "_"));
    let warning = is_its_crate.then(|| {
        Diagnostic::warning("unknown-provider", format!("`{provider}` is the symbol's crate, not a provider"))
            .help(format!("it is read as `{RUST}: {path}`"))
    });
    let provider = if is_its_crate { RUST } else { built_in(&provider).unwrap_or(&provider) }.to_owned();
    Ok((Symbol { provider, path, span }, warning))
}

/// A bullet among allowed or forbidden paths. `None` if it is a path or prose.
pub(super) fn bounding(text: &str, span: Span) -> Option<Result<Symbol, Diagnostic>> {
    let (key, value) = lines::key_and_value(text).filter(|(_, value)| !value.starts_with(':'))?;
    let key = key.trim_matches('`');
    let first = value.split_whitespace().next()?;
    let is_provider = built_in(key).is_some();
    let is_misspelt = nearest(key, BUILT_IN).is_some() && !value.contains(char::is_whitespace);
    match parts(text).filter(|(_, path)| !path.contains(char::is_whitespace) || value.starts_with('`')) {
        Some((_, path)) if is_provider && path.contains('*') => {
            Some(Err(Diagnostic::error("bad-symbol", "a symbol is not a pattern")
                .help("name a module or a type, which covers all that is in it")))
        }
        Some((_, path)) if is_provider => Some(Ok(Symbol { provider: built_in(key)?.to_owned(), path, span })),
        None if is_provider && first.contains("::") => {
            Some(Err(Diagnostic::error("bad-symbol", "this is not one provider and one symbol")
                .help("give each symbol a bullet, and put a remark in brackets")))
        }
        Some(_) if is_misspelt => {
            Some(Err(Diagnostic::error("unknown-provider", format!("`{key}` is not a built-in provider of symbols"))
                .help(did_you_mean(key, BUILT_IN))))
        }
        _ => None,
    }
}
