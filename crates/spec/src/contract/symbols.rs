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

fn provider_and_rest(text: &str) -> Option<(&str, &str)> {
    let whole = text.strip_prefix('`').and_then(|text| text.strip_suffix('`')).filter(|inside| !inside.contains('`'));
    let (key, rest) = lines::key_and_value(whole.unwrap_or(text)).filter(|(_, rest)| !rest.starts_with(':'))?;
    Some((key.trim_matches('`'), rest)).filter(|(key, _)| !key.contains(char::is_whitespace))
}

/// The one symbol that `text` names. Only a remark, in brackets or after a dash, may follow it.
fn sole(text: &str) -> Option<&str> {
    let quoted = |(open, close)| text.strip_prefix(open)?.split_once(close);
    let (path, rest) = [("**`", "`**"), ("`", "`"), ("**", "**")].into_iter().find_map(quoted).unwrap_or_else(|| {
        let mut depth = 0;
        let is_end = |c: char| {
            depth += i32::from(c == '(') - i32::from(c == ')');
            depth == 0 && (c.is_whitespace() || ",;，、（—".contains(c))
        };
        let (path, rest) = text.split_at(text.find(is_end).unwrap_or(text.len()));
        (if path.ends_with("...") { path } else { path.trim_end_matches(['.', '。']) }, rest)
    });
    let rest = rest.trim().trim_end_matches(['.', '。']);
    let is_bracketed = rest.starts_with(['(', '（']) && rest.ends_with([')', '）']);
    let is_remark =
        rest.is_empty() || is_bracketed || ["—", "–", "- ", "-- ", "# "].iter().any(|dash| rest.starts_with(dash));
    Some(path.trim()).filter(|path| is_remark && !path.is_empty())
}

fn malformed() -> Diagnostic {
    Diagnostic::error("bad-symbol", "this is not one provider and one symbol")
        .help(format!("write `- {RUST}: crate_name::item`, with a bullet for each symbol and any remark in brackets"))
}

/// A bullet under Symbols, and a warning about it. Whether a provider that is not built in exists is for lint to say.
pub(super) fn declared(text: &str, span: Span) -> Result<(Symbol, Option<Diagnostic>), Diagnostic> {
    let (provider, path) =
        provider_and_rest(text).and_then(|(key, rest)| Some((key, sole(rest)?))).ok_or_else(malformed)?;
    let is_its_crate = built_in(provider).is_none() && path.split("::").next() == Some(&provider.replace('-', "_"));
    let warning = is_its_crate.then(|| {
        Diagnostic::warning("unknown-provider", format!("`{provider}` is the symbol's crate, not a provider"))
            .help(format!("it is read as `{RUST}: {path}`"))
    });
    let provider = if is_its_crate { RUST } else { built_in(provider).unwrap_or(provider) }.to_owned();
    Ok((Symbol { provider, path: path.to_owned(), span }, warning))
}

/// The word before the colon, which may be the name of an outside provider.
pub(super) fn label(text: &str) -> Option<&str> {
    provider_and_rest(text).map(|(key, _)| key)
}

/// A bullet among what is allowed or forbidden, less any opening such as "Do not change". `None` if it is a path or
/// prose. A Rust path needs no provider where the bullet `is_about_change`, and so cannot be banning text.
pub(super) fn bounding(text: &str, is_about_change: bool, span: Span) -> Option<Result<Symbol, Diagnostic>> {
    let symbol = |provider: &str, path: &str| match path.ends_with('*') {
        true => Err(Diagnostic::error("bad-symbol", "a symbol is not a pattern")
            .help("name a module or a type, which covers all that is in it")),
        false => Ok(Symbol { provider: provider.to_owned(), path: path.to_owned(), span }),
    };
    let first_word =
        |text: &str| text.split_whitespace().next().unwrap_or_default().trim_end_matches(['.', ',']).to_owned();
    let Some((key, rest)) = provider_and_rest(text) else {
        return match sole(text).filter(|path| path.contains("::") && !path.contains(char::is_whitespace)) {
            Some(path) if is_about_change => Some(symbol(RUST, path)),
            None if is_about_change
                && first_word(text).contains("::")
                && [", ", " and ", " or "].iter().any(|joiner| text.contains(joiner)) =>
            {
                Some(Err(malformed()))
            }
            _ => None,
        };
    };
    match (built_in(key), sole(rest)) {
        (Some(provider), Some(path)) => Some(symbol(provider, path)),
        (Some(_), None) if first_word(rest).contains(['.', ':', '`', '_']) => Some(Err(malformed())),
        (None, Some(_)) if nearest(key, BUILT_IN).is_some() => {
            let fault = Diagnostic::error("unknown-provider", format!("`{key}` is not a built-in provider of symbols"));
            Some(Err(fault.help(did_you_mean(key, BUILT_IN))))
        }
        _ => None,
    }
}

/// A Rust path alone under Forbidden could mean either of two rules.
pub(super) fn refuse_bare(text: &str) -> Result<(), Diagnostic> {
    match sole(text).filter(|path| path.contains("::") && !path.contains(char::is_whitespace)) {
        Some(path) => Err(Diagnostic::error("bad-symbol", "this may forbid changing a symbol, or using it")
            .help(format!("write “Do not change `{path}`”, or “Do not use `{path}`”"))),
        None => Ok(()),
    }
}
