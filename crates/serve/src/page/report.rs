//! The requirements' views as one file with no script, for CI to keep.

use intentc_base::counted;
use intentc_engine::{Result, Workspace};
use intentc_spec::governance::Subject;
use maud::{DOCTYPE, PreEscaped, html};

use super::parts::{Medium, notes, time};
use super::{STYLE, document, legible, requirements};

pub fn report(workspace: &Workspace) -> Result<String> {
    let overview = workspace.overview()?;
    let states = overview.search("");
    let mut sections = Vec::new();
    for (id, state) in &overview.states {
        let (subject, found) = (Subject::Requirement(id.clone()), &overview.corpus.knowledge.requirements[id]);
        sections.push(html! {
            section.card id=(Medium::anchor("requirements", id)) {
                h2 { code { (id) } " " (state.title) }
                p { @for axis in requirements::axes(state) { (axis) " " } }
                @for reason in &state.reasons { p.aside { (reason) } }
                (document::difference(&workspace.since_acceptance(&overview.corpus, &subject)?))
                (document::demands(found))
                (document::trace(overview.verdicts_on(id), Medium::Report))
                (document::history(overview.history(&subject)))
            }
        });
    }
    Ok(legible(html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'";
                title { "Requirements" }
                style { (PreEscaped(STYLE)) }
            }
            body { main.report {
                h1 { "Requirements" }
                p.aside { (counted(states.len(), "requirement")) ", as of " (time(&intentc_store::now())) }
                (notes(overview.faults.iter().filter(|fault| fault.severity == intentc_base::Severity::Error)))
                (requirements::table(&states, Medium::Report))
                section.card { h2 { "Graph" } (requirements::linked_picture(&overview, &states, Medium::Report)) }
                @for section in sections { (section) }
            } }
        }
    }))
}
