//! How long a backend may take, and how much it may say.

use std::time::Duration;

use intentc_base::shorten;
use intentc_run::Failure;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};

use crate::secrets::Secrets;

const LONGEST_MESSAGE: usize = 4000;
const QUOTED_BYTES: usize = 2000;

/// A backend's `timeout`, in seconds.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Timeout(u32);

/// A backend's `output_limit`, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct OutputLimit(u32);

impl<'de> Deserialize<'de> for Timeout {
    fn deserialize<D: Deserializer<'de>>(setting: D) -> Result<Timeout, D::Error> {
        count(setting, "timeout", "seconds", 86_400).map(Timeout)
    }
}

impl<'de> Deserialize<'de> for OutputLimit {
    fn deserialize<D: Deserializer<'de>>(setting: D) -> Result<OutputLimit, D::Error> {
        count(setting, "output_limit", "bytes", 256 << 20).map(OutputLimit)
    }
}

/// It names the key, because a fault in a tagged table is shown at the table's heading.
fn count<'de, D: Deserializer<'de>>(setting: D, key: &str, unit: &str, most: u32) -> Result<u32, D::Error> {
    let count = u32::deserialize(setting).ok().filter(|count| (1..=most).contains(count));
    count.ok_or_else(|| D::Error::custom(format!("`{key}` must be a whole number of {unit}, from 1 to {most}")))
}

#[derive(Clone, Copy)]
pub(crate) struct Limits {
    pub timeout: Duration,
    pub output: usize,
}

impl Limits {
    pub fn new(timeout: Option<Timeout>, output: Option<OutputLimit>) -> Limits {
        Limits {
            timeout: Duration::from_secs(timeout.map_or(60, |Timeout(seconds)| seconds.into())),
            output: output.map_or(16 << 20, |OutputLimit(bytes)| bytes as usize),
        }
    }

    pub fn too_slow(self) -> String {
        format!("took longer than its `timeout` of {} s", self.timeout.as_secs())
    }

    pub fn too_long(self) -> String {
        format!("wrote more than its `output_limit` of {} bytes", self.output)
    }
}

/// Every backend's failure goes through here, after its secrets are struck.
pub(crate) fn brief(failure: Failure) -> Failure {
    Failure { message: shorten(&failure.message, LONGEST_MESSAGE).into_owned(), ..failure }
}

/// `message`, and then the end of `output`. Secrets are struck before the cut, which could otherwise halve one.
pub(crate) fn quoting(message: &str, output: &[u8], secrets: &Secrets) -> String {
    let output = secrets.strike(&String::from_utf8_lossy(output));
    let output = output.trim();
    match output.ceil_char_boundary(output.len().saturating_sub(QUOTED_BYTES)) {
        _ if output.is_empty() => message.to_owned(),
        0 => format!("{message}: {output}"),
        start => format!("{message}: …{}", &output[start..]),
    }
}
