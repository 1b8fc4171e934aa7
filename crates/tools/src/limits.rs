//! How long a backend may take, and how much it may say.

use std::num::{NonZeroU32, NonZeroUsize};
use std::time::Duration;

use crate::secrets::Secrets;

const QUOTED_BYTES: usize = 2000;

#[derive(Clone, Copy)]
pub(crate) struct Limits {
    pub timeout: Duration,
    pub output: usize,
}

impl Limits {
    pub fn new(seconds: Option<NonZeroU32>, bytes: Option<NonZeroUsize>) -> Limits {
        let timeout = Duration::from_secs(seconds.map_or(60, NonZeroU32::get).into());
        Limits { timeout, output: bytes.map_or(16 << 20, NonZeroUsize::get) }
    }

    pub fn too_slow(self) -> String {
        format!("took longer than its `timeout` of {} s", self.timeout.as_secs())
    }

    pub fn too_long(self) -> String {
        format!("wrote more than its `output_limit` of {} bytes", self.output)
    }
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
