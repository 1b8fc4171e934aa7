//! Follows `mod` declarations from each crate's root, by the rules of the Rust Reference's chapter on modules.

use rustc_hash::FxHashSet;

use super::cargo::{Target, TargetKind};
use super::{Layout, Place, join, split};
use crate::sources::Sources;
use crate::syntax::Language;

pub(super) fn place_all(sources: &Sources, mut targets: Vec<Target>, layout: &mut Layout) {
    let with_targets: FxHashSet<_> = targets.iter().map(|target| layout.places[target.root].package).collect();
    let rust = || sources.files.iter().enumerate().filter(|(_, file)| file.language == Language::Rust);
    // With no manifest to say so, these two are still the roots of crates.
    for (root, file) in rust().filter(|(at, _)| !with_targets.contains(&layout.places[*at].package)) {
        let kind = match split(&file.path).1 {
            "lib.rs" => TargetKind::Library,
            "main.rs" => TargetKind::Program,
            _ => continue,
        };
        let name = layout.places[root].package.map_or("crate", |package| &layout.packages[package].name);
        targets.push(Target { root, name: name.replace('-', "_"), kind });
    }
    targets.sort_by_key(|target| target.kind);
    let mut placed = FxHashSet::default();
    for Target { root, name, kind } in targets {
        if placed.insert(root) {
            let place = &mut layout.places[root];
            (place.module, place.name) = (name.clone(), name);
            (place.is_secondary, place.is_test_code) = (kind != TargetKind::Library, kind == TargetKind::Test);
            descend(sources, root, layout, &mut placed);
        }
    }
    for (at, file) in rust().filter(|(at, _)| !placed.contains(at)) {
        let place = &mut layout.places[at];
        (place.module, place.name, place.is_detached) = (file.path.clone(), split(&file.path).1.to_owned(), true);
    }
}

fn descend(sources: &Sources, root: usize, layout: &mut Layout, placed: &mut FxHashSet<usize>) {
    // Each file, and whether its submodules are beside it or in a folder of its name.
    let mut pending = vec![(root, true)];
    while let Some((at, owns_folder)) = pending.pop() {
        let (file, holder) = (&sources.files[at], layout.places[at].clone());
        let folder = split(&file.path).0;
        let below = if owns_folder { folder } else { file.path.trim_end_matches(".rs") };
        for submodule in &file.facts.submodules {
            let holders =
                std::iter::successors(Some(submodule.scope), |at| Some(file.facts.definitions[*at as usize].parent));
            let mut inline: Vec<&str> =
                holders.take_while(|at| *at != 0).map(|at| file.facts.definitions[at as usize].name.as_str()).collect();
            inline.reverse();
            let (name, inside) = (submodule.name.as_str(), format!("{below}/{}", inline.join("/")));
            let mut candidates: Vec<(Option<String>, bool)> = submodule
                .paths
                .iter()
                .map(|path| (join(if inline.is_empty() { folder } else { &inside }, path), true))
                .collect();
            if submodule.has_usual_place {
                candidates.push((join(&inside, &format!("{name}.rs")), false));
                candidates.push((join(&inside, &format!("{name}/mod.rs")), true));
            }
            for (child, owns_folder) in
                candidates.into_iter().filter_map(|(path, owns)| Some((sources.position(&path?)?, owns)))
            {
                layout.submodules.push((at, submodule.scope, name.to_owned(), child));
                if placed.insert(child) {
                    layout.places[child] = Place {
                        module: [&[holder.module.as_str()], &inline[..], &[name]].concat().join("::"),
                        name: name.to_owned(),
                        parent: Some((at, submodule.scope)),
                        setting: submodule.setting.clone(),
                        is_private: !submodule.is_public,
                        is_test_code: holder.is_test_code || submodule.is_test_code,
                        ..holder.clone()
                    };
                    pending.push((child, owns_folder));
                }
            }
        }
    }
}
