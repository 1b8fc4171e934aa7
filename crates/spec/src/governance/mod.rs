//! Who accepted what, and when. One tracked file a subject, so that branches merge.

mod moves;
mod record;
mod standing;

pub use moves::{Move, check_move, check_replacement};
pub use record::{Action, Base, Entry, FOLDER, HASH_VERSION, Record, Records, Review, Subject};
pub use standing::{ContractState, Standing};
