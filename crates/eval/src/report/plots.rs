//! The page's plots, as inline SVG.

use maud::{Markup, html};

use super::{Answering, Growth, Measures, Rate, Report};

const WIDTH: f64 = 720.0;
const RIGHT: f64 = 690.0;
/// The edges of a plot of errors.
const LEFT: f64 = 60.0;
const TOP: f64 = 30.0;
const BOTTOM: f64 = 240.0;
const QUARTERS: [f64; 5] = [0.0, 0.25, 0.5, 0.75, 1.0];

fn between(start: f64, end: f64, share: f64) -> f64 {
    ((start + (end - start) * share) * 10.0).round() / 10.0
}

fn percent(share: f64) -> String {
    format!("{:.0}%", share * 100.0)
}

/// A row for each measure, with a dot and an interval for each side.
pub(super) fn intervals(measures: &Measures) -> Markup {
    let x = |share: f64| between(220.0, RIGHT, share);
    let bottom = 30.0 * (measures.len() + 1) as f64;
    let mark = |class: &str, rate: Option<Rate>, y: f64| {
        html! {
            @if let Some(rate) = rate {
                g class=(class) {
                    title { (rate) }
                    line.range x1=(x(rate.interval[0])) x2=(x(rate.interval[1])) y1=(y) y2=(y) {}
                    circle cx=(x(rate.rate)) cy=(y) r="3.5" {}
                }
            }
        }
    };
    let has_baseline = measures.values().any(|compared| compared.baseline.is_some());
    let apart = if has_baseline { 5.0 } else { 0.0 };
    html! {
        svg viewBox=(format!("0 0 {WIDTH} {}", bottom + 24.0)) role="img" aria-label="Each measure with its interval" {
            g.ours { text x=(x(0.0)) y="14" { "● intentc" } }
            @if has_baseline { g.theirs { text x=(x(0.2)) y="14" { "● baseline" } } }
            @for share in QUARTERS {
                line.rule x1=(x(share)) x2=(x(share)) y1="28" y2=(bottom) {}
                text x=(x(share)) y=(bottom + 18.0) text-anchor="middle" { (percent(share)) }
            }
            @for (row, (measure, compared)) in measures.iter().enumerate() {
                @let y = 45.0 + 30.0 * row as f64;
                text x="0" y=(y + 4.0) { (measure.label()) }
                (mark("ours", compared.parser, y - apart))
                (mark("theirs", compared.baseline, y + apart))
            }
        }
    }
}

struct Point {
    /// From 0 at the left to 1 at the right.
    across: f64,
    error: Rate,
    is_estimated: bool,
    label: Option<String>,
}

pub(super) fn answering(report: &Report) -> Markup {
    let configured = report.answering.as_ref().map(|point| point.threshold);
    let point = |point: &Answering| {
        let right = point.right_of_answered?;
        Some(Point {
            across: point.answered_of_all.rate,
            error: Rate::new(right.of - right.count, right.of)?,
            is_estimated: point.estimated,
            label: (Some(point.threshold) == configured).then(|| format!("threshold {}", point.threshold)),
        })
    };
    let points: Vec<Point> = report.curve.iter().filter_map(point).collect();
    errors(&points, &QUARTERS.map(|share| (share, percent(share))), "Wrong, of answered", "Answered, of all")
}

pub(super) fn growth(sizes: &[Growth]) -> Markup {
    let log = |size: Option<&Growth>| size.map_or(0.0, |size| (size.operations as f64).ln());
    let (low, high) = (log(sizes.first()) - 0.2, log(sizes.last()) + 0.2);
    let across = |size: &Growth| (log(Some(size)) - low) / (high - low);
    let point = |size: &Growth| Point { across: across(size), error: size.missed, is_estimated: false, label: None };
    let ticks: Vec<_> = sizes.iter().map(|size| (across(size), size.operations.to_string())).collect();
    errors(
        &sizes.iter().map(point).collect::<Vec<_>>(),
        &ticks,
        "Wanted operations missed",
        "Operations in the vocabulary",
    )
}

fn errors(points: &[Point], ticks: &[(f64, String)], upward: &str, along: &str) -> Markup {
    // The interval of a few cases would flatten all else, so it may run off the top.
    let reach = |error: Rate| if error.of < 20 { error.rate } else { error.interval[1] };
    let highest = points.iter().map(|point| reach(point.error)).fold(0.0, f64::max);
    let top = [0.04, 0.08, 0.2, 0.4].into_iter().find(|top| highest <= *top).unwrap_or(1.0);
    let (x, y) = (|across: f64| between(LEFT, RIGHT, across), |error: f64| between(BOTTOM, TOP, error.min(top) / top));
    let place = |point: &Point| format!("{},{}", x(point.across), y(point.error.rate));
    html! {
        svg viewBox=(format!("0 0 {WIDTH} {}", BOTTOM + 46.0)) role="img" aria-label=(format!("{upward}, by {along}")) {
            text x="0" y="14" { (upward) }
            text x=(x(0.5)) y=(BOTTOM + 40.0) text-anchor="middle" { (along) }
            @for error in QUARTERS.map(|share| share * top) {
                line.rule x1=(LEFT) x2=(RIGHT) y1=(y(error)) y2=(y(error)) {}
                text x=(LEFT - 8.0) y=(y(error) + 4.0) text-anchor="end" { (percent(error)) }
            }
            @for (across, label) in ticks { text x=(x(*across)) y=(BOTTOM + 20.0) text-anchor="middle" { (label) } }
            g.ours {
                @for pair in points.windows(2) {
                    polyline.estimated[pair[0].is_estimated] points=(format!("{} {}", place(&pair[0]), place(&pair[1]))) {}
                }
                @for point in points {
                    @let (cx, cy, [low, high]) = (x(point.across), y(point.error.rate), point.error.interval);
                    line.range x1=(cx) x2=(cx) y1=(y(low)) y2=(y(high)) {}
                    circle cx=(cx) cy=(cy) r=(if point.label.is_some() { 6 } else { 3 }) { title { (point.error) } }
                    @if let Some(label) = &point.label { text x=(cx - 9.0) y=(cy - 9.0) text-anchor="end" { (label) } }
                }
            }
        }
    }
}
