#![allow(clippy::disallowed_methods, reason = "public data is read from files")]

mod again;
mod declared;
mod dialects;
mod exporting;
mod misreads;
mod prose;
mod public_data;
mod savings;
mod tables;
mod workspace;
