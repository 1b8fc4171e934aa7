//! What a model's work costs, measured in the same way for the parser and the baseline.

use std::time::Instant;

use intentc_parse::{ChatFormat, Model, ModelError, Token};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Cost {
    /// Without `priming_seconds`.
    pub seconds: f64,
    /// Spent on the attention state of prompts that are kept.
    pub priming_seconds: f64,
    pub passes: f64,
    pub tokens: f64,
}

impl Cost {
    pub(crate) fn of<T>(model: &mut dyn Model, work: impl FnOnce(&mut dyn Model) -> T) -> (T, Cost) {
        let mut metered = Metered { model, cost: Cost::default() };
        let (result, whole) = Cost::timed(|| work(&mut metered));
        (result, Cost { seconds: whole.seconds - metered.cost.priming_seconds, ..metered.cost })
    }

    pub(crate) fn timed<T>(work: impl FnOnce() -> T) -> (T, Cost) {
        let start = Instant::now();
        (work(), Cost { seconds: start.elapsed().as_secs_f64(), ..Cost::default() })
    }

    /// The sum of `costs`, divided `among` some number of cases.
    pub(crate) fn shared(costs: impl IntoIterator<Item = Cost>, among: usize) -> Cost {
        let among = among.max(1) as f64;
        costs.into_iter().fold(Cost::default(), |sum, cost| Cost {
            seconds: sum.seconds + cost.seconds / among,
            priming_seconds: sum.priming_seconds + cost.priming_seconds / among,
            passes: sum.passes + cost.passes / among,
            tokens: sum.tokens + cost.tokens / among,
        })
    }
}

struct Metered<'a> {
    model: &'a mut dyn Model,
    cost: Cost,
}

impl Model for Metered<'_> {
    fn format(&self) -> ChatFormat {
        self.model.format()
    }

    fn capacity(&self) -> usize {
        self.model.capacity()
    }

    fn encode(&self, text: &str) -> Result<Vec<Token>, ModelError> {
        self.model.encode(text)
    }

    fn marker(&self, name: &str) -> Option<Token> {
        self.model.marker(name)
    }

    fn token_bytes(&self) -> &[Vec<u8>] {
        self.model.token_bytes()
    }

    fn prime(&mut self, prefix: &[Token]) -> Result<(), ModelError> {
        let (primed, cost) = Cost::timed(|| self.model.prime(prefix));
        self.cost.priming_seconds += cost.seconds;
        primed
    }

    fn feed(&mut self, tokens: &[Token], scored: usize) -> Result<Vec<Vec<f32>>, ModelError> {
        self.cost.passes += 1.0;
        self.cost.tokens += tokens.len() as f64;
        self.model.feed(tokens, scored)
    }

    fn truncate(&mut self, length: usize) {
        self.model.truncate(length);
    }
}
