//! A share of cases, and how sure it is.

use std::fmt;

use serde::Serialize;

/// The normal quantile for 95%.
const Z: f64 = 1.959964;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Rate {
    pub count: usize,
    pub of: usize,
    pub rate: f64,
    /// Wilson's 95% interval.
    pub interval: [f64; 2],
}

impl Rate {
    /// None of nothing.
    pub fn new(count: usize, of: usize) -> Option<Rate> {
        let (n, rate) = (of as f64, count as f64 / of as f64);
        let centre = rate + Z * Z / (2.0 * n);
        let spread = Z * (rate * (1.0 - rate) / n + Z * Z / (4.0 * n * n)).sqrt();
        let [low, high] = [centre - spread, centre + spread].map(|end| end / (1.0 + Z * Z / n));
        (of > 0).then(|| Rate { count, of, rate, interval: [low.clamp(0.0, rate), high.clamp(rate, 1.0)] })
    }

    pub(crate) fn of(marks: impl IntoIterator<Item = bool>) -> Option<Rate> {
        let (count, of) = marks.into_iter().fold((0, 0), |(count, of), holds| (count + usize::from(holds), of + 1));
        Rate::new(count, of)
    }
}

impl fmt::Display for Rate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [rate, low, high] = [self.rate, self.interval[0], self.interval[1]].map(|share| share * 100.0);
        write!(f, "{rate:.1}% ({low:.1}–{high:.1}) {}/{}", self.count, self.of)
    }
}

/// Of the cases that both sides were measured on, those of which a measure holds for just one.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Paired {
    pub only_parser: usize,
    pub only_baseline: usize,
    /// How likely so uneven a split is by chance: the exact, two-sided sign test.
    pub p: f64,
}

impl Paired {
    pub fn new(only_parser: usize, only_baseline: usize) -> Paired {
        let n = (only_parser + only_baseline) as f64;
        let logs = (0..=only_parser.min(only_baseline)).scan(n * 0.5f64.ln(), |log, k| {
            Some(std::mem::replace(log, *log + ((n - k as f64) / (k as f64 + 1.0)).ln()))
        });
        Paired { only_parser, only_baseline, p: (2.0 * logs.map(f64::exp).sum::<f64>()).min(1.0) }
    }
}
