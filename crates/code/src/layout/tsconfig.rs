//! The names that a `tsconfig.json` gives to folders. `extends` is not followed, but the files above count too.

use intentc_base::{Diagnostic, Source};
use serde_json::Value;

use super::{join, split};

pub(super) fn is_config(name: &str) -> bool {
    (name.starts_with("tsconfig") || name.starts_with("jsconfig")) && name.ends_with(".json")
}

/// A pattern with at most one `*`, and a path from the workspace's root to put in its place.
pub(super) struct Alias(String, String);

pub(super) fn aliases(config: &Source) -> Result<Vec<Alias>, Diagnostic> {
    let unreadable = |fault| Diagnostic::error("bad-manifest", format!("{} cannot be read: {fault}", config.name()));
    let read: Option<Value> =
        jsonc_parser::parse_to_serde_value(config.text(), &Default::default()).map_err(unreadable)?;
    let options = &read.unwrap_or_default()["compilerOptions"];
    let base = options["baseUrl"].as_str();
    let folder = join(split(config.name()).0, base.unwrap_or(".")).unwrap_or_default();
    let paths = options["paths"].as_object().into_iter().flatten();
    let targets = paths.flat_map(|(pattern, targets)| {
        targets.as_array().into_iter().flatten().map(move |to| (&**pattern, to.as_str()))
    });
    let all = targets.chain(base.map(|_| ("*", Some("*"))));
    let mut aliases: Vec<Alias> =
        all.filter_map(|(pattern, to)| Some(Alias(pattern.to_owned(), join(&folder, to?)?))).collect();
    // The longest start wins.
    aliases.sort_by_key(|Alias(pattern, _)| std::cmp::Reverse(pattern.find('*').unwrap_or(usize::MAX)));
    Ok(aliases)
}

impl Alias {
    pub fn applied_to(&self, specifier: &str) -> Option<String> {
        let Alias(pattern, target) = self;
        match pattern.split_once('*') {
            Some((start, end)) => Some(target.replacen('*', specifier.strip_prefix(start)?.strip_suffix(end)?, 1)),
            None => (pattern == specifier).then(|| target.clone()),
        }
    }
}
