//! A length of time, as a flag's value.

use std::time::Duration;

use jiff::{Span, SpanRelativeTo};

/// A day is 24 hours. Months and years have no one length, so they are refused.
pub fn parse(text: &str) -> Result<Duration, &'static str> {
    let time = text.parse::<Span>().and_then(|span| span.to_duration(SpanRelativeTo::days_are_24_hours()));
    let positive = time.ok().filter(|time| time.is_positive());
    positive
        .map(|time| time.unsigned_abs())
        .ok_or("write a time in days, hours, minutes or seconds, such as 90d or 15m")
}
