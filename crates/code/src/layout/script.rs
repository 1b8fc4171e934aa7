//! A script's module is its file. Imports are followed as bundlers and `tsc` usually do.

use intentc_base::{Diagnostic, Source, from_json};
use serde_json::Value;

use super::{Layout, Place, has_test_folder, join, outwards, split};
use crate::sources::Sources;
use crate::syntax::Language;

const ENDINGS: [&str; 9] = [".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs", ".d.ts"];

/// Its name, and the file that importing it gives.
pub(super) fn package(
    manifest: &Source,
    folder: &str,
    sources: &Sources,
) -> Result<(Option<String>, Option<usize>), Diagnostic> {
    let manifest: Value = from_json(manifest, "bad-manifest")?;
    let places = ["/source", "/exports", "/exports/.", "/exports/./import", "/module", "/main", "/types"];
    let named = places.iter().filter_map(|pointer| manifest.pointer(pointer)?.as_str());
    let entry = named.chain(["src/index", "index"]).find_map(|entry| file_for(sources, folder, entry));
    Ok((manifest["name"].as_str().map(str::to_owned), entry))
}

pub(super) fn place(path: &str, place: &mut Place) {
    let name = split(path).1;
    (place.module, place.name) = (path.to_owned(), name.to_owned());
    place.is_test_code = has_test_folder(path) || name.contains(".test.") || name.contains(".spec.");
}

fn file_for(sources: &Sources, folder: &str, specifier: &str) -> Option<usize> {
    let path = join(folder, specifier)?;
    // TypeScript is imported under the name that it will have once it is compiled.
    let stem = [".js", ".jsx", ".mjs", ".cjs"].iter().find_map(|ending| path.strip_suffix(ending)).unwrap_or(&path);
    let with_ending = |stem: &str| ENDINGS.iter().find_map(|ending| sources.position(&format!("{stem}{ending}")));
    sources.position(&path).or_else(|| with_ending(stem)).or_else(|| with_ending(&join(&path, "index")?))
}

pub(super) fn imported(sources: &Sources, layout: &Layout, from: usize, specifier: &str) -> Option<usize> {
    if specifier.starts_with('.') {
        return file_for(sources, split(&sources.files[from].path).0, specifier);
    }
    let mut aliases =
        outwards(split(&sources.files[from].path).0).filter_map(|folder| layout.aliases.get(folder)).flatten();
    if let Some(file) = aliases.find_map(|alias| file_for(sources, "", &alias.applied_to(specifier)?)) {
        return Some(file);
    }
    let within = |package: Option<usize>, rest: &str| {
        let folder = package.map_or("", |package| &layout.packages[package].folder);
        file_for(sources, &format!("{folder}src"), rest).or_else(|| file_for(sources, folder, rest))
    };
    let own = layout.places[from].package;
    if let Some(rest) = ["@/", "~/", "#/", "#", "src/"].iter().find_map(|alias| specifier.strip_prefix(alias)) {
        return within(own, rest);
    }
    let slash = specifier.match_indices('/').nth(usize::from(specifier.starts_with('@')));
    let (name, rest) = slash.map_or((specifier, ""), |(at, _)| (&specifier[..at], &specifier[at + 1..]));
    let package = *layout.modules.get(&(Language::Script, name.to_owned()))?.first()?;
    if rest.is_empty() { layout.entries[package] } else { within(Some(package), rest) }
}
