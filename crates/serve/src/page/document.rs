//! One requirement or contract: its text, its difference since acceptance, its trace to code and tests, and its history.

use intentc_base::Source;
use intentc_engine::Result;
use intentc_engine::requirements::{Difference, Overview};
use intentc_spec::governance::{ContractState, Entry, Subject};
use intentc_spec::graph::Graph;
use intentc_spec::requirement::{Requirement, Status};
use intentc_verify::{Check, ContractVerdict, Verdict};
use maud::{Markup, html};

use super::parts::{Medium, badge, encoded, hash, notes, time};
use super::{Asked, requirements};
use crate::service::Session;

pub fn difference(difference: &Difference) -> Markup {
    html! {
        @match difference {
            Difference::NeverAccepted | Difference::None => {},
            Difference::Unknown => p.note.wary { "It has changed since it was accepted. The accepted text is neither in this store nor in git's history." },
            Difference::Lines(lines) if lines.iter().all(|(mark, _)| *mark == ' ') => p.note.wary { "What it inherits has changed since it was accepted." },
            Difference::Lines(lines) => section.card {
                h2 { "Changed since it was accepted" }
                pre.difference tabindex="0" {
                    @for (mark, line) in lines {
                        @match mark {
                            '+' => ins { "+ " (line) "\n" },
                            '-' => del { "- " (line) "\n" },
                            _ => { "  " (line) "\n" },
                        }
                    }
                }
            },
        }
    }
}

pub fn demands(requirement: &Requirement) -> Markup {
    html! {
        p.prose { (requirement.problem.trim()) }
        ul { @for clause in &requirement.clauses { li { (clause.text) } } }
        @for scenario in &requirement.scenarios {
            h3 { "Scenario: " (scenario.name) }
            ul.scenario {
                @for step in &scenario.steps {
                    li {
                        strong { (format!("{:?}", step.keyword)) } " " (step.text)
                        @for row in &step.table { small { (row.join(" | ")) } }
                    }
                }
            }
        }
        @for question in &requirement.open_questions { p.note.wary { "Open question: " (question) } }
        @if requirement.exempt { p.note.wary { "It is exempt from being proven by tests." } }
    }
}

fn check(check: &Check, medium: Medium) -> Markup {
    html! {
        li {
            (badge(check.outcome)) " " strong { (check.name) }
            @if let Some(test) = &check.test { small { "Test " code { (test) } } }
            @for target in &check.targets { small { (target.kind) " " code { (target.node_id) } " in " (target.file) ":" (target.line) } }
            small { (check.summary) }
            @for finding in check.finding_lines() { small { (finding) } }
            @if let Some(run) = &check.run {
                small {
                    "Evidence: "
                    @if medium == Medium::Served { a href=(medium.link("runs", run)) { (run) } } @else { (run) }
                    @if let Some(commit) = &check.commit { ", commit " (commit) }
                }
            }
            @if let Some(id) = check.question.as_ref().filter(|_| check.outcome == Verdict::Waiting && medium == Medium::Served) {
                form data-post={ "/v1/reviews/" (encoded(id)) } {
                    button name="verdict" value="pass" { "It passes" }
                    button name="verdict" value="fail" { "It fails" }
                }
            }
        }
    }
}

pub fn trace<'a>(verdicts: impl Iterator<Item = &'a ContractVerdict>, medium: Medium) -> Markup {
    html! {
        @for verdict in verdicts {
            h3 {
                @if medium == Medium::Served { a href=(medium.link("contracts", &verdict.id)) { (verdict.file) } } @else { (verdict.file) }
                " " (badge(verdict.state))
            }
            ul.steps { @for one in &verdict.checks { (check(one, medium)) } }
        }
    }
}

pub fn history(entries: &[Entry]) -> Markup {
    html! {
        ol.timeline {
            @for entry in entries {
                li {
                    (time(&entry.at))
                    div { (badge(entry.action)) " by " (entry.by) ", text " (hash(entry.hash)) @if let Some(reason) = &entry.reason { ": " (reason) } }
                }
            }
        }
    }
}

fn file(source: &Source) -> Markup {
    html! { pre tabindex="0" { (source.text()) } }
}

fn acceptance(action: String, shown: intentc_base::Hash, buttons: Markup) -> Markup {
    html! {
        section.card.decision {
            h2 { "Accept " (hash(shown)) "?" }
            form data-post=(action) data-no-enter {
                input type="hidden" name="hash" value=(shown);
                label.wide { "Reason, for the record" input name="reason" data-optional; }
                (buttons)
            }
        }
    }
}

fn overview_of(
    session: &Session,
    subject: impl FnOnce(&Overview) -> Result<Subject>,
) -> Result<(Overview, Subject, Difference)> {
    session.visit(|workspace| {
        let overview = workspace.overview()?;
        let subject = subject(&overview)?;
        let difference = workspace.since_acceptance(&overview.corpus, &subject)?;
        Ok((overview, subject, difference))
    })
}

pub fn requirement(session: &Session, asked: Asked) -> Result<Markup> {
    let (overview, subject, change) =
        overview_of(session, |all| Ok(Subject::Requirement(all.requirement(&asked.id)?.id.clone())))?;
    let (found, graph) = (overview.requirement(&asked.id)?, Graph::of(&overview.corpus));
    let (state, near) =
        (&overview.states[&found.id], requirements::with_neighbours(&overview, &graph, [&found.id].into()));
    let buttons = html! {
        button.primary name="to" value="accepted" { "Accept" }
        button name="to" value="backlog" { "Accept into the backlog" }
        @if matches!(change, Difference::NeverAccepted) { button name="to" value="rejected" { "Reject" } }
    };
    Ok(html! {
        header.title {
            h1 { (found.title) }
            p { code { (found.id) } @for axis in requirements::axes(state) { " " (axis) } }
        }
        (notes(overview.errors_in(&found.source).iter()))
        div.beside {
            div {
                (difference(&change))
                section.card { h2 { "What it asks" } (demands(found)) details { summary { (state.file) } (file(&found.source)) } }
                @if near.len() > 1 { section.card { h2 { "Links" } (requirements::picture(&overview, &graph, &near, Medium::Served)) } }
            }
            div {
                @if state.governance == Status::Proposed {
                    (acceptance(format!("/v1/requirements/{}/transition", encoded(&found.id)), found.hash(), buttons))
                }
                section.card {
                    h2 { "Trace to code and tests" }
                    @for reason in &state.reasons { p.aside { (reason) } }
                    @if state.contracts.is_empty() { p { "No contract claims it." } }
                    (trace(overview.verdicts_on(&found.id), Medium::Served))
                }
                @if !overview.history(&subject).is_empty() { section.card { h2 { "History" } (history(overview.history(&subject))) } }
            }
        }
    })
}

pub fn contract(session: &Session, asked: Asked) -> Result<Markup> {
    let (overview, subject, change) =
        overview_of(session, |all| Ok(Subject::Contract(all.contract(&asked.id)?.id.clone())))?;
    let found = overview.contract(&asked.id)?;
    let verdict = &overview.verdicts[&found.id];
    let above = found.ancestors.iter().filter_map(|id| overview.corpus.contracts.contracts.get(id));
    Ok(html! {
        header.title {
            h1 { (found.name) }
            p {
                (badge(verdict.state))
                @for link in &found.satisfies { " " a href=(Medium::Served.link("requirements", &link.id)) { (link.id) } }
            }
        }
        (notes(overview.errors_in(&found.source).iter()))
        div.beside {
            div {
                (difference(&change))
                section.card { h2 { (verdict.file) } (file(&found.source)) }
                @for one in above { section.card { h2 { "It inherits " (one.source.name()) } (file(&one.source)) } }
            }
            div {
                @if matches!(verdict.state, ContractState::Draft | ContractState::Planned | ContractState::Changed) {
                    (acceptance(format!("/v1/contracts/{}/accept", encoded(&found.id)), found.hash, html! { button.primary { "Accept" } }))
                }
                @if !verdict.checks.is_empty() {
                    section.card { h2 { "Checks" } ul.steps { @for one in &verdict.checks { (check(one, Medium::Served)) } } }
                }
                @if !overview.history(&subject).is_empty() { section.card { h2 { "History" } (history(overview.history(&subject))) } }
            }
        }
    })
}
