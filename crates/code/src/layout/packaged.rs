//! Go and Java, where the files of a package share its scope.

use super::{Layout, has_test_folder, split};
use crate::sources::SourceFile;
use crate::syntax::Language;

pub(super) fn go_module(manifest: &str) -> Option<String> {
    let line = manifest.lines().find_map(|line| line.trim().strip_prefix("module"))?;
    Some(line.split_whitespace().next()?.trim_matches('"').to_owned())
}

pub(super) fn place(file: &SourceFile, at: usize, layout: &mut Layout) {
    let (folder, name) = split(&file.path);
    let (package, declared) = (layout.places[at].package, file.facts.package.as_str());
    let module = match (file.language, package.map(|package| &layout.packages[package])) {
        (Language::Java, _) => declared.to_owned(),
        (_, Some(module)) => format!("{}/{}", module.name, &folder[module.folder.len()..]),
        (_, None) if folder.is_empty() => declared.to_owned(),
        (_, None) => folder.to_owned(),
    };
    let is_outside_test = file.language == Language::Go && declared.ends_with("_test");
    let module = format!("{}{}", module.trim_end_matches('/'), if is_outside_test { "_test" } else { "" });
    let firsts = layout.modules.entry((file.language, module.clone())).or_default();
    let unit = firsts.iter().copied().find(|first| layout.places[*first].package == package).unwrap_or(at);
    firsts.extend((unit == at).then_some(at));
    let place = &mut layout.places[at];
    (place.module, place.name, place.qualifier) = (module, declared.to_owned(), name.to_owned());
    place.unit = unit;
    place.is_test_code = name.ends_with("_test.go") || has_test_folder(&file.path);
}
