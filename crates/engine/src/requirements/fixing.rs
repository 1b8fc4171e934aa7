//! `verify --fix`. Transformations work on a copy, and only what the boundaries permit comes back.

use intentc_base::{Diagnostic, Diagnostics, quoted_list};
use intentc_verify::Scope;
use intentc_verify::providers::{Outcome, Role, Task};
use intentc_verify::tree::{self, Checkout, differences};

use crate::{Result, Workspace, files};

impl Workspace {
    /// Gives the files that it changed.
    pub(super) fn fix(&self, scope: &Scope, faults: &mut Diagnostics) -> Result<Vec<String>> {
        if scope.adapters.values().all(|adapter| adapter.role != Role::Transformation) {
            let idle = Diagnostic::warning("nothing-to-fix", "the policy has no transformation for `--fix` to apply");
            faults.push(idle.help("name one, such as `rustfmt`, in `required` under [verify]"));
            return Ok(Vec::new());
        }
        let (repository, head) = self.history("`--fix`")?;
        let ours = repository.snapshot()?;
        let (commit, _) = repository.whole().commit_all(head, "The tree to be transformed")?;
        let checkout = Checkout::of(repository, &commit)?;
        let copy = self.visiting(&checkout.root);
        copy.site().set_up(&scope.policy.setup).map_err(|why| Diagnostic::error("tool-unavailable", &why.summary))?;
        let before = tree::snapshot(&copy.root)?;
        for provider in copy.providers().0.iter().filter(|provider| provider.role() == Role::Transformation) {
            let evidence = provider.run(&Task::Transform);
            if evidence.outcome != Outcome::Pass {
                let message = format!("{} failed, so no file was changed: {}", provider.id(), evidence.summary);
                faults.push(Diagnostic::error("fix-failed", message));
                return Ok(Vec::new());
            }
        }
        let (after, ours_now) = (tree::snapshot(&copy.root)?, repository.snapshot()?);
        let may_change = |path: &&str| scope.permits(path) && ours.get(*path) == ours_now.get(*path);
        let (fixed, left): (Vec<&str>, Vec<&str>) = differences(&before, &after).into_iter().partition(may_change);
        for path in &fixed {
            let place = self.root.join(path);
            let folder = std::fs::create_dir_all(place.parent().unwrap_or(&self.root));
            let written = folder.and_then(|()| match after.contains_key(*path) {
                true => std::fs::copy(copy.root.join(path), &place).map(drop),
                false => std::fs::remove_file(&place),
            });
            written.map_err(|fault| files::unwritable(&place, &fault))?;
        }
        let message =
            format!("`--fix` left {} alone, as outside the boundaries or edited meanwhile", quoted_list(&left));
        faults.extend((!left.is_empty()).then(|| Diagnostic::warning("not-fixed", message)));
        Ok(fixed.into_iter().map(str::to_owned).collect())
    }
}
