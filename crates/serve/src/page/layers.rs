//! Draws a graph from the top down, in layers. An edge that skips a layer gets a lane of its own through it.

use intentc_base::shorten;
use maud::{Markup, html};

const WIDTH: usize = 196;
const HEIGHT: usize = 52;
const LANE: usize = 14;
const GAP: usize = 14;
const DROP: usize = 34;
const MARGIN: usize = 4;
const LETTERS: usize = 24;
pub const MOST_NODES: usize = 150;

pub struct Node {
    pub title: String,
    pub detail: String,
    /// CSS classes.
    pub tone: String,
    pub link: Option<String>,
}

pub struct Edge {
    pub from: usize,
    pub to: usize,
    pub is_dashed: bool,
}

#[derive(Default)]
struct Place {
    layer: usize,
    width: usize,
    above: Vec<usize>,
    left: usize,
}

/// One more than the deepest node that leads to it. The edge that closes a cycle does not count.
fn layers(count: usize, edges: &[Edge]) -> Vec<usize> {
    fn depth(node: usize, edges: &[Edge], known: &mut [Option<usize>], is_open: &mut [bool]) -> Option<usize> {
        if known[node].is_none() && !std::mem::replace(&mut is_open[node], true) {
            let above =
                edges.iter().filter(|edge| edge.to == node).filter_map(|edge| depth(edge.from, edges, known, is_open));
            known[node] = Some(above.map(|depth| depth + 1).max().unwrap_or(0));
        }
        known[node]
    }
    let (mut known, mut is_open) = (vec![None; count], vec![false; count]);
    (0..count).map(|node| depth(node, edges, &mut known, &mut is_open).unwrap_or(0)).collect()
}

/// The nodes' places and then the lanes', each edge's way through them, and the width of it all.
fn arrange(count: usize, edges: &[Edge]) -> (Vec<Place>, Vec<Vec<usize>>, usize) {
    let place = |layer| Place { layer, width: WIDTH, ..Place::default() };
    let mut places: Vec<Place> = layers(count, edges).into_iter().map(place).collect();
    let mut way_of = |edge: &Edge| {
        let mut way = vec![edge.from];
        for layer in places[edge.from].layer + 1..places[edge.to].layer {
            places.push(Place { layer, width: LANE, above: way[way.len() - 1..].to_vec(), left: 0 });
            way.push(places.len() - 1);
        }
        places[edge.to].above.push(way[way.len() - 1]);
        way.push(edge.to);
        way
    };
    let ways = edges.iter().map(&mut way_of).collect();
    let mut rows = vec![Vec::new(); places.iter().map(|place| place.layer + 1).max().unwrap_or(0)];
    places.iter().enumerate().for_each(|(index, place)| rows[place.layer].push(index));
    let span =
        |row: &[usize], places: &[Place]| row.iter().map(|index| places[*index].width + GAP).sum::<usize>() - GAP;
    let width = rows.iter().map(|row| span(row, &places)).max().unwrap_or(0);
    for row in &mut rows {
        // Each goes under the middle of what leads to it, which keeps most edges from crossing.
        row.sort_by_key(|index| {
            let above = &places[*index].above;
            above.iter().map(|above| places[*above].middle()).sum::<usize>().checked_div(above.len())
        });
        let mut left = MARGIN + (width - span(row, &places)) / 2;
        for index in row.iter() {
            places[*index].left = left;
            left += places[*index].width + GAP;
        }
    }
    (places, ways, width + 2 * MARGIN)
}

impl Place {
    fn middle(&self) -> usize {
        self.left + self.width / 2
    }

    fn top(&self) -> usize {
        MARGIN + self.layer * (HEIGHT + DROP)
    }
}

fn line(way: &[usize], places: &[Place]) -> String {
    let segment = |pair: &[usize]| {
        let (from, to) = (&places[pair[0]], &places[pair[1]]);
        let (x, y, end_x, end_y) = (from.middle(), from.top() + HEIGHT, to.middle(), to.top());
        let bend = (y + end_y) / 2;
        format!("L{x} {y}C{x} {bend} {end_x} {} {end_x} {end_y}", bend.min(end_y.saturating_sub(DROP * 2 / 3)))
    };
    let start = &places[way[0]];
    format!("M{} {}{}", start.middle(), start.top() + HEIGHT, way.windows(2).map(segment).collect::<String>())
}

pub fn draw(label: &str, nodes: &[Node], edges: &[Edge]) -> Markup {
    let (places, ways, width) = arrange(nodes.len(), edges);
    let height = places.iter().map(|place| place.top() + HEIGHT + MARGIN).max().unwrap_or(0);
    let shape = |node: &Node, place: &Place| {
        html! {
            g class={ "node " (node.tone) } transform={ "translate(" (place.left) " " (place.top()) ")" } {
                title { (node.title) ": " (node.detail) }
                rect width=(WIDTH) height=(HEIGHT) rx="8" {}
                // An inner picture clips wide letters to the box.
                svg width=(WIDTH - 6) height=(HEIGHT) {
                    text.title x="10" y="22" { (shorten(&node.title, LETTERS)) }
                    text.detail x="10" y="40" { (shorten(&node.detail, LETTERS + 7)) }
                }
            }
        }
    };
    html! {
        div.picture tabindex="0" role="group" aria-label=(label) {
            svg width=(width) height=(height) {
                @for (edge, way) in edges.iter().zip(&ways) {
                    @let end = &places[edge.to];
                    path.edge.dashed[edge.is_dashed] d=(line(way, &places)) {}
                    path.head d={ "M" (end.middle()) " " (end.top()) "l-4 -7h8z" } {}
                }
                @for (node, place) in nodes.iter().zip(&places) {
                    @match &node.link {
                        Some(link) => a href=(link) { (shape(node, place)) },
                        None => (shape(node, place)),
                    }
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn edges(pairs: &[(usize, usize)]) -> Vec<Edge> {
        pairs.iter().map(|&(from, to)| Edge { from, to, is_dashed: false }).collect()
    }

    #[test]
    fn an_edge_that_skips_a_layer_passes_beside_the_node_there() {
        let (places, ways, _) = arrange(3, &edges(&[(0, 1), (1, 2), (0, 2)]));
        let (node, lane) = (&places[1], &places[ways[2][1]]);
        assert_eq!((node.layer, lane.layer), (1, 1));
        assert!(lane.left >= node.left + node.width || lane.left + lane.width <= node.left);
    }

    #[test]
    fn a_cycle_is_drawn() {
        assert_eq!(layers(3, &edges(&[(0, 1), (1, 2), (2, 0), (1, 1)])), [2, 0, 1]);
        assert_eq!(arrange(3, &edges(&[(0, 1), (1, 2), (2, 0), (1, 1)])).1.len(), 4);
    }
}
