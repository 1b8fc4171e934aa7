//! What waits for a person.

use intentc_base::shorten;
use intentc_engine::request::{Origin, Submission};
use intentc_engine::requirements::Overview;
use intentc_engine::{Result, Workspace};
use intentc_spec::governance::ContractState;
use intentc_spec::requirement::Status;
use intentc_store::RunStatus;
use intentc_verify::Verdict;
use maud::{Markup, html};

use super::parts::{Medium, badge, notes, time};
use super::{Asked, PAGE};
use crate::operations::{Run, WaitsFor};
use crate::service::Session;

fn row(link: String, marks: Markup, what: &str, detail: Markup) -> Markup {
    html! { li { a href=(link) { span.marks { (marks) } span.what { (shorten(what, 240)) } small { (detail) } } } }
}

fn run_row(run: &Run, submission: &Submission, at: &str) -> Option<Markup> {
    let has_unknown = run.questions.iter().any(|question| question.kind == "unknown_outcome");
    let writes = || run.steps.iter().map(|step| &step.planned).filter(|step| step.effect != "read");
    let marks = match run.waits_for? {
        WaitsFor::Answer => badge(if has_unknown { "unknown outcome" } else { "question" }),
        WaitsFor::Approval => html! {
            (badge("plan"))
            @if writes().any(|step| !step.untrusted.is_empty()) { " " (badge("untrusted")) }
        },
        WaitsFor::Resume => {
            badge(if run.status == RunStatus::Waiting { "approved".into() } else { run.status.to_string() })
        }
        WaitsFor::Caller => return None,
    };
    let what = run.request.clone().unwrap_or_else(|| submission.gist());
    let sender = run.user.as_ref().or(run.client.as_ref());
    let detail = html! { @if let Some(sender) = sender { (sender) " · " } (time(at)) };
    Some(row(Medium::Served.link("runs", &run.run), marks, &what, detail))
}

fn section(heading: &str, rows: Vec<Markup>, more: Markup) -> Markup {
    html! { @if !rows.is_empty() || !more.0.is_empty() { h2 { (heading) } ul.rows { @for row in rows { (row) } } (more) } }
}

fn documents(overview: &Overview) -> Markup {
    let proposed: Vec<_> = overview.states.values().filter(|state| state.governance == Status::Proposed).collect();
    let requirement = |state: &&intentc_verify::RequirementState| {
        let has_changed =
            overview.corpus.standing(&state.id).fault.as_ref().is_some_and(|fault| fault.code == "acceptance-void");
        let mark = badge(if has_changed { "changed" } else { "proposed" });
        row(Medium::Served.link("requirements", &state.id), mark, &state.title, html! { code { (state.id) } })
    };
    let all = html! { @if proposed.len() > PAGE { nav.pages { a href="#/requirements?search=proposed" { "All " (proposed.len()) } } } };
    let mut contracts = overview.verdicts.values().filter_map(|verdict| {
        let mark = match verdict.state {
            ContractState::Draft | ContractState::Changed => badge(verdict.state),
            state if state.is_accepted() && verdict.checks.iter().any(|check| check.outcome == Verdict::Waiting) => {
                badge("review")
            }
            _ => return None,
        };
        let name = &overview.corpus.contracts.contracts[&verdict.id].name;
        Some(row(Medium::Served.link("contracts", &verdict.id), mark, name, html! { code { (verdict.file) } }))
    });
    let (first, others) = (contracts.by_ref().take(PAGE).collect(), contracts.count());
    html! {
        (section("Requirements", proposed.iter().take(PAGE).map(requirement).collect(), all))
        (section("Contracts", first, html! { @if others > 0 { p.aside { "And " (others) " more." } } }))
    }
}

pub fn view(session: &Session, asked: Asked) -> Result<Markup> {
    let open = session.visit(|workspace| workspace.runs_before(asked.before.as_deref(), true, PAGE + 1))?;
    let mut rows = Vec::new();
    for listed in open.iter().take(PAGE) {
        let (run, state) = session.run_with_state(listed.id.as_str())?;
        let submission = &state.record.submission;
        rows.extend(run_row(&run, submission, &listed.at).filter(|_| submission.origin != Origin::Verification));
    }
    let older = html! { @if open.len() > PAGE { nav.pages { a href={ "#/inbox?before=" (open[PAGE - 1].id) } { "Older runs" } } } };
    let runs = section("Runs", rows, older);
    // A fault among the requirements must not hide a plan that waits.
    let documents = session
        .visit(Workspace::overview)
        .map_or_else(|error| notes(error.diagnostics.iter()), |overview| documents(&overview));
    Ok(html! {
        h1 data-refresh="5" { "Inbox" }
        @if runs.0.is_empty() && documents.0.is_empty() { p.empty { "Nothing waits for you." } }
        (runs) (documents)
    })
}
