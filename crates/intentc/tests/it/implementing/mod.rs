//! Bundles, and the loop with scripted agents and the real test runners.

mod bundles;
mod cheating;
mod honest;
mod resuming;
