//! Whether a run's story can be rebuilt from the store alone.

use intentc_base::Hash;
use intentc_engine::Workspace;

/// Follows the result whose provenance was sealed as `sealed` back through the plan, the intent and the parse to
/// `words`, and recomputes every hash on the way, in earlier rounds too. Says which link is missing or broken.
pub fn check(workspace: &Workspace, sealed: Hash, words: &str) -> Result<(), String> {
    let unreadable = |error: intentc_engine::Error| crate::trial::messages(&error.diagnostics);
    let provenance =
        workspace.why(&sealed.to_string()).map_err(unreadable)?.provenance.ok_or("the store has no such run")?;
    let request = provenance.submission.request().ok_or("the intent has no parse")?;
    provenance.submission.runnable().ok_or("the result has no plan")?;
    provenance.approval.as_ref().ok_or("the plan has no approval")?;
    provenance.report.as_ref().ok_or("the run has no result")?;
    if request.words != words {
        return Err("the parse is of other words than the request's".to_owned());
    }
    if let Some(difference) =
        workspace.replay(provenance.run.as_str()).map_err(unreadable)?.differences.into_iter().next()
    {
        return Err(difference);
    }
    if provenance.hash() != sealed {
        return Err("the provenance is not the one that was sealed when the run ended".to_owned());
    }
    Ok(())
}
