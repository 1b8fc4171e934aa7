//! Python's modules by their dotted paths.

use intentc_base::{Diagnostic, Source, from_toml};

use super::{Layout, has_test_folder, join, outwards, split};
use crate::sources::Sources;
use crate::syntax::Language;

pub(super) fn package_name(manifest: &Source) -> Result<Option<String>, Diagnostic> {
    let table: toml::Value = from_toml(manifest, "bad-manifest")?;
    let section = table.get("project").or_else(|| table.get("tool")?.get("poetry"));
    Ok(section.and_then(|section| Some(section.get("name")?.as_str()?.to_owned())))
}

fn initialiser(sources: &Sources, folder: &str) -> Option<usize> {
    ["__init__.py", "__init__.pyi"].iter().find_map(|name| sources.position(&format!("{folder}{name}")))
}

/// A path starts at the outermost folder with an `__init__.py`; with none, at the project's folder or its `src`.
pub(super) fn place(sources: &Sources, at: usize, layout: &mut Layout) {
    let path = sources.files[at].path.as_str();
    let (folder, file) = split(path);
    let project = layout.places[at].package.map_or("", |package| &layout.packages[package].folder);
    let below_project = outwards(folder).take_while(|folder| folder.len() > project.len());
    let top = below_project.filter(|folder| initialiser(sources, folder).is_some()).last();
    let start = match top {
        Some(top) => split(top.trim_end_matches('/')).0.len(),
        None if path[project.len()..].starts_with("src/") => project.len() + "src/".len(),
        None => project.len(),
    };
    let stem = path[start..].rsplit_once('.').map_or("", |(stem, _)| stem);
    let place = &mut layout.places[at];
    place.module = stem.strip_suffix("/__init__").unwrap_or(stem).replace('/', ".");
    place.name = place.module.rsplit('.').next().unwrap_or_default().to_owned();
    place.is_secondary = file.ends_with(".pyi");
    place.is_private = place.name.starts_with('_');
    place.is_test_code =
        has_test_folder(path) || file.starts_with("test_") || file.ends_with("_test.py") || file == "conftest.py";
    layout.modules.entry((Language::Python, place.module.clone())).or_default().push(at);
}

pub(super) fn nest(sources: &Sources, layout: &mut Layout) {
    for (at, file) in sources.files.iter().enumerate().filter(|(_, file)| file.language == Language::Python) {
        let (folder, name) = split(&file.path);
        let holder = outwards(folder).nth(usize::from(name.starts_with("__init__.")));
        let parent = holder.filter(|_| layout.places[at].module.contains('.')).and_then(|up| initialiser(sources, up));
        if let Some(parent) = parent {
            layout.places[at].parent = Some((parent, 0));
            layout.submodules.push((parent, 0, layout.places[at].name.clone(), at));
        }
    }
}

pub(super) fn imported(
    sources: &Sources,
    layout: &Layout,
    from: usize,
    module: &str,
    name: Option<&String>,
) -> Option<(usize, usize)> {
    let (dotted, folder) = (module.trim_start_matches('.'), split(&sources.files[from].path).0);
    let dots = module.len() - dotted.len();
    let beside = |dotted: &str| {
        let stem = join(outwards(folder).nth(dots.saturating_sub(1))?, &dotted.replace('.', "/"))?;
        let inside = if stem.is_empty() { String::new() } else { format!("{stem}/") };
        initialiser(sources, &inside).or_else(|| sources.position(&format!("{stem}.py")))
    };
    // A script's own folder is searched, and a package's is not.
    let find = |dotted: &str| match dots {
        0 if initialiser(sources, folder).is_some() => layout.module_near(Language::Python, dotted, from),
        0 => beside(dotted).or_else(|| layout.module_near(Language::Python, dotted, from)),
        _ => beside(dotted),
    };
    let in_namespace = || Some((find(format!("{dotted}.{}", name?).trim_start_matches('.'))?, 1));
    find(dotted).map(|file| (file, 0)).or_else(in_namespace)
}
