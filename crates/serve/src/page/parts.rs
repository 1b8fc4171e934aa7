//! What several views show.

use std::fmt::Display;

use intentc_base::{Diagnostic, shorten};
use maud::{Markup, html};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');
const LONGEST_VALUE: usize = 20_000;

/// The served page has a view for each thing, and the report a section.
#[derive(Clone, Copy, PartialEq)]
pub enum Medium {
    Served,
    Report,
}

impl Medium {
    pub fn link(self, kind: &str, id: impl Display) -> String {
        match self {
            Medium::Served => format!("#/{kind}/{}", encoded(id)),
            Medium::Report => format!("#{}", Medium::anchor(kind, id)),
        }
    }

    pub fn anchor(kind: &str, id: impl Display) -> String {
        format!("{kind}-{}", encoded(id))
    }
}

pub fn encoded(text: impl Display) -> String {
    utf8_percent_encode(&text.to_string(), RESERVED).to_string()
}

pub fn tone(word: &str) -> &'static str {
    match word {
        "succeeded" | "accepted" | "honored" | "verified" | "archived" | "pass" => "good",
        "failed" | "refused" | "violated" | "fail" | "error" | "unknown" | "untrusted" | "unknown outcome" => "bad",
        "waiting" | "interrupted" | "unavailable" | "proposed" | "unproven" | "changed" | "draft" | "warning"
        | "uncertain" | "question" | "review" => "wary",
        "write" | "idempotent" => "write",
        _ => "plain",
    }
}

/// Its word says what its colour does.
pub fn badge(word: impl Display) -> Markup {
    let word = word.to_string().replace('_', " ");
    html! { span class={ "badge " (tone(&word)) } { (word) } }
}

pub fn time(at: &str) -> Markup {
    let shown = at.parse::<jiff::Timestamp>().map(|time| time.strftime("%Y-%m-%d %H:%M:%S UTC").to_string());
    html! { time datetime=(at) { (shown.as_deref().unwrap_or(at)) } }
}

pub fn hash(hash: impl Display) -> Markup {
    let whole = hash.to_string();
    html! { code title=(whole) { (whole.get(..12).unwrap_or(&whole)) } }
}

pub fn value(value: &Value) -> Markup {
    html! { pre tabindex="0" { (shorten(&format!("{value:#}"), LONGEST_VALUE)) } }
}

pub fn notes<'a>(diagnostics: impl IntoIterator<Item = &'a Diagnostic>) -> Markup {
    html! {
        @for note in diagnostics {
            @let severity = serde_json::json!(note.severity);
            p class={ "note " (tone(severity.as_str().unwrap_or_default())) } {
                (note.message)
                @if let Some(help) = &note.help { small { (help) } }
            }
        }
    }
}
