#![allow(clippy::disallowed_methods, reason = "cases and public data are read from files")]

mod growth;
mod openapi;
mod overlay;
mod tools;
