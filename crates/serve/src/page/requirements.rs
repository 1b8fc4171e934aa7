//! Requirements on their three axes, as a table and as a graph.

use indexmap::IndexSet;
use intentc_base::counted;
use intentc_engine::requirements::Overview;
use intentc_engine::{Result, Workspace};
use intentc_spec::RequirementId;
use intentc_spec::graph::{EdgeKind, Graph};
use intentc_verify::RequirementState;
use maud::{Markup, html};

use super::layers::{self, Edge, MOST_NODES, Node};
use super::parts::{Medium, badge, encoded, tone};
use super::{Asked, PAGE};
use crate::service::Session;

pub fn axes(state: &RequirementState) -> [Markup; 3] {
    [
        html! { (badge(state.governance)) @if state.backlog { " " (badge("backlog")) } },
        badge(state.execution),
        badge(state.liveness),
    ]
}

pub fn table(states: &[&RequirementState], medium: Medium) -> Markup {
    html! {
        table.axes {
            thead { tr { th { "Requirement" } th { "Governance" } th { "Execution" } th { "Liveness" } } }
            tbody {
                @for state in states {
                    tr {
                        td { a href=(medium.link("requirements", &state.id)) { code { (state.id) } " " (state.title) } }
                        @for axis in axes(state) { td { (axis) } }
                    }
                }
            }
        }
    }
}

/// What a requirement rests on stands above it.
pub fn picture(overview: &Overview, graph: &Graph, ids: &IndexSet<&RequirementId>, medium: Medium) -> Markup {
    let node = |id: &&RequirementId| {
        let state = &overview.states[*id];
        let (detail, link) = (format!("{} · {}", state.liveness, state.title), Some(medium.link("requirements", id)));
        Node { title: id.to_string(), detail, tone: tone(&state.liveness.to_string()).to_owned(), link }
    };
    let edges = graph.edges.iter().filter_map(|edge| {
        let (one, other) = (ids.get_index_of(&edge.from)?, ids.get_index_of(&edge.to)?);
        let (from, to) = if edge.kind == EdgeKind::Contains { (one, other) } else { (other, one) };
        Some(Edge { from, to, is_dashed: edge.kind != EdgeKind::DependsOn })
    });
    html! {
        (layers::draw("The requirements as a graph", &Vec::from_iter(ids.iter().map(node)), &Vec::from_iter(edges)))
        p.aside { "A solid arrow leads to what depends on it; a dashed one, to its part or its replacement." }
    }
}

/// `ids`, and those that are linked to one of them.
pub fn with_neighbours<'a>(
    overview: &'a Overview,
    graph: &'a Graph,
    ids: IndexSet<&'a RequirementId>,
) -> IndexSet<&'a RequirementId> {
    let touching = graph.edges.iter().filter(|edge| ids.contains(&edge.from) || ids.contains(&edge.to));
    let ends = touching.flat_map(|edge| [&edge.from, &edge.to]).filter(|id| overview.states.contains_key(*id));
    let mut all: IndexSet<_> = ids.iter().copied().chain(ends).collect();
    all.truncate(MOST_NODES);
    all
}

/// Those of `states` that have a link, as far as they fit in one picture.
pub fn linked_picture(overview: &Overview, states: &[&RequirementState], medium: Medium) -> Markup {
    let graph = Graph::of(&overview.corpus);
    let linked: IndexSet<_> = graph.edges.iter().flat_map(|edge| [&edge.from, &edge.to]).collect();
    let found: IndexSet<_> = states.iter().map(|state| &state.id).filter(|id| linked.contains(id)).collect();
    html! {
        @if found.len() > MOST_NODES { p.note.plain { "The first " (MOST_NODES) " of " (found.len()) " that have links." } }
        @if found.is_empty() {
            p.empty { "None of them depends on, contains or replaces another." }
        } @else {
            (picture(overview, &graph, &with_neighbours(overview, &graph, found), medium))
        }
    }
}

fn search_form(view: &str, search: &str, found: usize) -> Markup {
    html! {
        form data-go=(view) role="search" {
            label { "Id, title or state" input type="search" name="search" value=(search); }
            button { "Search" }
        }
        p.aside { (counted(found, "requirement")) }
    }
}

pub fn list(session: &Session, asked: Asked) -> Result<Markup> {
    let overview = session.visit(Workspace::overview)?;
    let found = overview.search(&asked.search);
    let (start, end) = (asked.offset.min(found.len()), asked.offset.saturating_add(PAGE).min(found.len()));
    let page = |offset: usize| format!("#/requirements?search={}&offset={offset}", encoded(&asked.search));
    Ok(html! {
        h1 { "Requirements" }
        (super::parts::notes(overview.unreadable().take(PAGE)))
        (search_form("requirements", &asked.search, found.len()))
        @if start < end { (table(&found[start..end], Medium::Served)) }
        nav.pages aria-label="Pages" {
            @if start > 0 { a href=(page(start.saturating_sub(PAGE))) { "Previous" } }
            @if end < found.len() { a href=(page(end)) { "Next" } }
        }
    })
}

pub fn graph(session: &Session, asked: Asked) -> Result<Markup> {
    let overview = session.visit(Workspace::overview)?;
    let found = overview.search(&asked.search);
    Ok(html! {
        h1 { "Graph" }
        (search_form("graph", &asked.search, found.len()))
        section.card { (linked_picture(&overview, &found, Medium::Served)) }
    })
}
