//! Requirements grounded in code.

mod boundaries;
mod linking;
mod station;
mod uses;
