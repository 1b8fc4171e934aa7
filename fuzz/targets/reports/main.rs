//! What other programs say: the reports of test runners and linters, and a hosted model's replies.
#![no_main]

use intentc_fuzz::VOCABULARY;
use intentc_ir::{Context, Turn};
use intentc_parse::{Completion, HostedModel, ModelError, Options, parse_hosted};

mod providers;

struct Replying<'a>(&'a str);

impl HostedModel for Replying<'_> {
    fn room(&self) -> usize {
        100_000
    }

    fn complete(&self, _: &str, _: &[Turn], _: Option<&serde_json::Value>) -> Result<Completion, ModelError> {
        Ok(Completion::Text(self.0.to_owned()))
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    providers::read(&text);
    // As the request, it is searched for the numbers and ids that the reply may use.
    for request in [&text, "Refund order 4582, and pay 1,500.50."] {
        drop(parse_hosted(request, &Context::default(), &VOCABULARY, &Replying(&text), &Options::default()));
    }
});
