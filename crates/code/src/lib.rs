//! The Code Graph IR, the providers that derive it, and the linker that joins requirements to it.

mod assemble;
mod cache;
mod change;
mod edges;
mod export;
mod graph;
mod impact;
mod layout;
pub mod link;
mod naming;
mod outside;
mod rebinding;
mod rewind;
mod scip;
mod scopes;
mod settings;
mod sources;
mod syntax;
mod test_body;
pub mod wiki;

pub use assemble::Project;
pub use change::{Change, How, SymbolChange};
pub use graph::{
    Capability, Edge, EdgeKind, File, Graph, Kind, Lines, Node, Package, Provenance, Provider, Symbol, Target,
};
pub use impact::Impact;
pub use rewind::Changed;
pub use settings::{OutsideProvider, Settings};
pub use test_body::Bodies;
