//! What an OpenSpec change does to the requirements that are there, and what keeps one change from undoing another.

use intentc_base::{Diagnostic, quoted_list};
use intentc_spec::Scenario;
use intentc_spec::requirement::{Requirement, Status};

use crate::candidate::Text;
use crate::item::{Item, statement_of};
use crate::kin::{Kin, folded};
use crate::{Reading, Workspace};

/// For each item, the requirement that it replaces. A renaming with no new text becomes an item here.
pub fn targets<'w>(reading: &mut Reading, kin: &Kin<'w>, found: &mut Vec<Diagnostic>) -> Vec<Option<&'w Requirement>> {
    let Some(delta) = &reading.delta else { return Vec::new() };
    let source = reading.source.clone();
    let mut target = |name: &Text| match kin.keyed(&name.value)[..] {
        [] => None,
        [one] => Some(one),
        ref several => {
            let ids = quoted_list(several.iter().map(|one| &one.id));
            let fault = Diagnostic::error("import-conflict", format!("“{}” is the name of {ids}", name.value));
            let help = "keep the change at `changes/NAME/specs/CAPABILITY/spec.md`, which tells the capability";
            found.push(fault.at(name.span).in_source(&source).help(help));
            None
        }
    };
    let mut named = |name: &Text| {
        let earlier = delta.renamed.iter().find(|(_, to)| folded(to) == folded(&name.value));
        target(name).or_else(|| target(&earlier?.0))
    };
    let key = |item: &Item| Text::new(item.key.clone().unwrap_or_default(), item.span);
    let mut targets: Vec<_> = reading.items.iter().map(|item| named(&key(item))).collect();
    let mut warnings = Vec::new();
    let unknown = |name: &Text, outcome: &str| {
        let message = format!("the workspace has no requirement “{}”, so {outcome}", name.value);
        Diagnostic::warning("import-unknown-target", message).at(name.span).help("import the main spec first")
    };
    for name in reading.items.iter().zip(&targets).filter(|(_, target)| target.is_none()).map(|(item, _)| key(item)) {
        let is_modified = delta.modified.iter().any(|modified| folded(modified) == folded(&name.value));
        warnings.extend(is_modified.then(|| unknown(&name, "it is added")));
    }
    for (from, to) in &delta.renamed {
        match named(&Text::new(to, from.span)) {
            Some(old) if targets.iter().flatten().any(|target| target.id == old.id) => {}
            Some(old) => {
                reading.items.push(Item { key: Some(to.clone()), title: to.clone(), ..Item::of(old, from.span) });
                targets.push(Some(old));
            }
            None => warnings.push(unknown(from, "nothing is renamed")),
        }
    }
    for name in &delta.removed {
        warnings.extend(match named(name) {
            Some(old) => removal(old, "is removed by this change, and is kept here").map(|fault| fault.at(name.span)),
            None => Some(unknown(name, "nothing is removed")),
        });
    }
    found.extend(warnings.into_iter().map(|warning| warning.in_source(&source)));
    targets
}

/// An import moves no status, so it only says how to end a requirement that its source has dropped.
pub fn removal(requirement: &Requirement, what: &str) -> Option<Diagnostic> {
    let (id, end) = match requirement.status {
        Some(Status::Accepted) => (&requirement.id, Status::Deprecated),
        None | Some(Status::Proposed) => (&requirement.id, Status::Rejected),
        Some(_) => return None,
    };
    let help = format!("if it is not wanted, run `intentc requirements transition {id} --to {end}`");
    Some(Diagnostic::warning("import-gone", format!("{id} {what}")).help(help))
}

/// Reports what `item` would take from `existing`. That is a conflict if a change that is still open put it there.
pub fn losses(reading: &Reading, item: &Item, existing: &Requirement, workspace: &Workspace) -> Option<Diagnostic> {
    let has_steps = |old: &Scenario| item.scenarios.iter().any(|new| new.steps_hash() == old.steps_hash());
    let has_name = |old: &Scenario| item.scenarios.iter().any(|new| new.key() == old.key());
    let altered = || existing.scenarios.iter().filter(|old| !has_steps(old));
    let giver = workspace.records.iter().find(|record| Some(&record.file) == existing.imported_from.as_ref());
    let open_change = giver.map(|record| (record.change, &record.file)).filter(|(change, file)| {
        *change && *file != reading.source.name() && !file.contains("changes/archive/") && (workspace.exists)(file)
    });
    let names = |lost: Vec<&Scenario>| quoted_list(lost.iter().map(|one| &one.name));
    let fault = match open_change {
        Some((_, file)) => {
            let lost = match altered().collect::<Vec<_>>() {
                lost if !lost.is_empty() => format!("the scenario {}", names(lost)),
                _ if !item.statement().contains(&statement_of(existing)) => "the wording".to_owned(),
                _ => return None,
            };
            let message = format!("“{}” was changed by {file}, and this text would undo {lost}", existing.title);
            Diagnostic::error("import-conflict", message)
                .help("add to this text what that change brought; or archive or delete that change, and import again")
        }
        None => {
            let lost = Some(altered().filter(|old| !has_name(old)).collect::<Vec<_>>());
            let lost = lost.filter(|lost| !lost.is_empty() && !item.scenarios.is_empty())?;
            Diagnostic::warning("import-gone", format!("{} loses the scenario {}", existing.id, names(lost)))
        }
    };
    Some(fault.at(item.span).in_source(&reading.source))
}
