//! The dialects of Markdown, Gherkin, and free text.
#![no_main]

use intentc_intake::Dialect::{Gherkin, Kiro, List, Marked, Openspec, Rfc2119, SpecKit, Table, Text};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let dialects = [Gherkin, Kiro, List, Marked, Openspec, Rfc2119, SpecKit, Table, Text];
    intentc_fuzz::intake::check("specs/001-door/spec.md", bytes, &dialects);
});
