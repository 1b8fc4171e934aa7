mod coverage;
mod faults;
mod public;
mod running;
