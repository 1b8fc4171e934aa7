//! `vague-wording` (warning): a clause or an expected result uses words that no test can settle.
//!
//! "The door MUST open quickly" is met or broken as the reader pleases. Write "within 2 seconds". A word of degree is
//! let pass beside a number, and text in quotes or backticks is not looked at.

use intentc_base::Diagnostic;

use crate::Keyword;
use crate::requirement::Requirement;

/// Words that a figure would make exact.
const DEGREES: &str = "quickly, be fast, is fast, be quick, promptly, timely, efficiently, be efficient, be scalable, \
    be responsive, be reliable, performant, high performance, good performance, 快速, 迅速, 尽快, 及时, 高效, 高性能, 足够快";

const OPINIONS: &str = "user friendly, easy to use, easily, intuitive, seamless, seamlessly, be robust, be flexible, \
    be secure, appropriate, appropriately, adequate, adequately, reasonable, reasonably, properly, gracefully, \
    as needed, as necessary, if possible, where possible, when possible, as possible, as expected, work correctly, \
    works correctly, work well, works well, it works, and so on, etc, tbd, \
    友好, 易用, 易于使用, 美观, 适当, 合理, 尽量, 尽可能, 必要时, 酌情, 等等, 待定, 良好, 流畅, 正常工作, 符合预期";

pub(super) fn check(requirement: &Requirement) -> Vec<Diagnostic> {
    let clauses = requirement.clauses.iter().map(|clause| (&clause.text, clause.span));
    let results = requirement.scenarios.iter().flat_map(|scenario| {
        scenario.steps.iter().skip_while(|step| step.keyword != Keyword::Then).map(|step| (&step.text, scenario.span))
    });
    let warn = |(text, span): (&String, _)| {
        let warning = Diagnostic::warning("vague-wording", format!("no test can settle `{}`", vague_phrase(text)?));
        Some(warning.at(span).help("say what can be observed, or give a figure"))
    };
    clauses.chain(results).filter_map(warn).collect()
}

/// Words of `text` that no test can settle.
pub fn vague_phrase(text: &str) -> Option<&'static str> {
    static PHRASES: std::sync::LazyLock<[Vec<&str>; 2]> =
        std::sync::LazyLock::new(|| [OPINIONS, DEGREES].map(|list| list.split(", ").collect()));
    let unquoted = text.split(['`', '"', '“', '”']).step_by(2).collect::<Vec<_>>().join(" ").to_lowercase();
    let words: Vec<&str> =
        unquoted.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let (spaced, is_english) = (words.join(" "), unquoted.is_ascii());
    let has_figure = words.iter().any(|word| word.starts_with(|c: char| c.is_ascii_digit()));
    let occurs = |phrase: &&str| match phrase.is_ascii() {
        true => spaced.contains(*phrase) && format!(" {spaced} ").contains(&format!(" {phrase} ")),
        false => !is_english && unquoted.contains(*phrase),
    };
    PHRASES[..if has_figure { 1 } else { 2 }].iter().flatten().copied().find(occurs)
}
