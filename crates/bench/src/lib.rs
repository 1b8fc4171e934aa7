//! Benchmarks and evaluations that need a real model.

pub mod fidelity;
pub mod speed;
pub mod suite;
mod unguided;

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;
