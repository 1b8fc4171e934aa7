#![allow(clippy::disallowed_methods, reason = "public data is read from files")]

mod contracts;
mod requirements;
