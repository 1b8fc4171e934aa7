//! What a client sends, by any way in: one JSON document of a bounded size and depth, which is read as it is written.

use intentc_base::{Diagnostic, decode, from_json};
use intentc_run::{DEEPEST, is_too_deep};
use serde_json::Value;

pub(crate) const LARGEST: usize = 2 << 20;

pub(crate) fn too_large() -> Diagnostic {
    Diagnostic::error("too-large", format!("the request is over {} MB", LARGEST >> 20))
}

pub(crate) fn read(bytes: &[u8]) -> Result<Value, Diagnostic> {
    if bytes.len() > LARGEST {
        return Err(too_large());
    }
    let too_deep = || Diagnostic::error("bad-request", format!("the request's JSON nests more than {DEEPEST} deep"));
    match decode("the request", bytes).and_then(|source| from_json::<Value>(&source, "bad-request")) {
        Ok(value) if !is_too_deep(&value) => Ok(value),
        Ok(_) => Err(too_deep()),
        Err(fault) if fault.message == "recursion limit exceeded" => Err(too_deep()),
        Err(fault) => Err(Diagnostic::error("bad-request", format!("the request's JSON is faulty: {}", fault.message))),
    }
}
