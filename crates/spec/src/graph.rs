//! How requirements depend on, contain and replace each other.

use std::collections::BTreeMap;

use intentc_base::printable;
use serde::Serialize;

use crate::requirement::Status;
use crate::{Corpus, RequirementId};

#[derive(Debug, Serialize)]
pub struct Graph {
    /// In the order of their ids.
    pub nodes: Vec<Node>,
    /// As they are written, in order. An end that is no node is a dangling link.
    pub edges: Vec<Edge>,
}

#[derive(Debug, Serialize)]
pub struct Node {
    pub id: RequirementId,
    pub title: String,
    pub governance: Status,
    pub file: String,
    pub clauses: usize,
    pub scenarios: usize,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Edge {
    pub from: RequirementId,
    pub kind: EdgeKind,
    pub to: RequirementId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum EdgeKind {
    DependsOn,
    Contains,
    Supersedes,
}

impl EdgeKind {
    fn words(self) -> &'static str {
        match self {
            EdgeKind::DependsOn => "depends on",
            EdgeKind::Contains => "contains",
            EdgeKind::Supersedes => "supersedes",
        }
    }
}

impl Graph {
    pub fn of(corpus: &Corpus) -> Graph {
        let (mut nodes, mut edges) = (Vec::new(), Vec::new());
        for (id, requirement) in &corpus.knowledge.requirements {
            let standing = corpus.standing(id);
            nodes.push(Node {
                id: id.clone(),
                title: requirement.title.clone(),
                governance: standing.governance,
                file: requirement.source.name().to_owned(),
                clauses: requirement.clauses.len(),
                scenarios: requirement.scenarios.len(),
            });
            for (kind, links) in [
                (EdgeKind::DependsOn, &requirement.dependencies[..]),
                (EdgeKind::Contains, &requirement.children[..]),
                (EdgeKind::Supersedes, requirement.supersedes.as_slice()),
            ] {
                edges.extend(links.iter().map(|link| Edge { from: id.clone(), kind, to: link.id.clone() }));
            }
            edges.extend(standing.replaced_by.clone().map(|from| Edge {
                from,
                kind: EdgeKind::Supersedes,
                to: id.clone(),
            }));
        }
        edges.sort();
        edges.dedup();
        Graph { nodes, edges }
    }

    /// Each requirement, with its own links under it. The lines are safe to print.
    pub fn text(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for node in &self.nodes {
            lines.push(format!("{} ({}) {}", node.id, node.governance, printable(&node.title)).trim_end().to_owned());
            let first = self.edges.partition_point(|edge| edge.from < node.id);
            for edge in self.edges[first..].iter().take_while(|edge| edge.from == node.id) {
                let is_known = self.nodes.binary_search_by(|node| node.id.cmp(&edge.to)).is_ok();
                lines.push(format!("  {} {}{}", edge.kind.words(), edge.to, if is_known { "" } else { " (missing)" }));
            }
        }
        lines
    }

    /// Nodes are named by number, because an id may hold one of Mermaid's own words, such as `END`.
    pub fn mermaid(&self) -> Vec<String> {
        let mut lines = vec!["flowchart TD".to_owned()];
        let mut numbers = BTreeMap::new();
        for (number, node) in self.nodes.iter().enumerate() {
            numbers.insert(&node.id, number);
            lines.push(format!("  n{number}[\"{} ({})<br>{}\"]", node.id, node.governance, mermaid_text(&node.title)));
        }
        for edge in &self.edges {
            let [from, to] = [&edge.from, &edge.to].map(|id| {
                let next = numbers.len();
                *numbers.entry(id).or_insert_with(|| {
                    lines.push(format!("  n{next}[\"{id} (missing)\"]"));
                    next
                })
            });
            let arrow = if edge.kind == EdgeKind::DependsOn { "-->" } else { "-.->" };
            lines.push(format!("  n{from} {arrow}|{}| n{to}", edge.kind.words()));
        }
        lines
    }
}

/// Writes as an entity whatever Mermaid, Markdown or HTML could take for syntax.
fn mermaid_text(text: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || " ,.-".contains(c);
    printable(text).chars().map(|c| if is_plain(c) { c.to_string() } else { format!("#{};", u32::from(c)) }).collect()
}
