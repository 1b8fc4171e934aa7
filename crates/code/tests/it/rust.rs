use std::collections::BTreeSet;

use crate::project::*;

fn parcel(text: &str) -> intentc_code::Graph {
    Folder::new(&format!("{PARCEL}{text}")).graph()
}

#[test]
fn module_paths_are_the_compilers() {
    let graph = parcel(
        r#"==> src/lib.rs
#[path = "elsewhere/odd.rs"] mod moved;
mod a; mod inline { pub mod deep; #[path = "x.rs"] mod y; }
#[cfg_attr(windows, path = "win.rs")] mod os;
wrapper! { pub mod wrapped; pub fn made() {} }
==> src/moved.rs
fn decoy() {}
==> src/elsewhere/odd.rs
mod beside; fn f() {}
==> src/elsewhere/beside.rs
==> src/a.rs
mod b; #[path = "sibling.rs"] mod c; mod r#type;
==> src/a/b/mod.rs
fn g() {}
==> src/a/type.rs
==> src/sibling.rs
==> src/inline/deep.rs
==> src/inline/x.rs
==> src/os.rs
==> src/win.rs
==> src/wrapped.rs
==> src/main.rs
fn main() { parcel::made(); }
==> tests/whole/main.rs
#[tokio::test] async fn works() {}
"#,
    );
    check(
        &graph,
        "function parcel::moved::f
        module parcel::moved::beside
        function src/moved.rs::decoy
        function parcel::a::b::g
        module parcel::a::c
        module parcel::a::type
        module parcel::inline::deep
        module parcel::inline::y
        module parcel::os
        module parcel::os#2
        module parcel::wrapped
        module parcel@src/main.rs
        parcel::main calls parcel::made (inferred)
        test whole::works",
    );
}

#[test]
fn impls_traits_and_calls() {
    let graph = parcel(
        "==> src/lib.rs
mod shapes; mod more;
pub use shapes::{Square as Box2, *};
pub fn total(len: u32, one: &dyn Area) -> u32 { std::fs::read(len); one.area() + Box2::new().len }
pub fn len() {}
pub fn read() {}
#[cfg(test)] mod tests { use super::*; #[test] fn adds() { assert_eq!(total(1, &Square::new()), 2); } }
proptest! { #[test] fn holds(n in 0..9) { total(n); } }
==> src/shapes.rs
pub trait Area { fn area(&self) -> u32; }
pub struct Square { pub len: u32 }
impl Square { pub fn len(&self) -> u32 { self.len } }
==> src/more.rs
use crate::{Area, Box2};
impl Box2 { pub fn new() -> Self { todo!() } }
impl Area for Box2 { fn area(&self) -> u32 { self.len() } }
impl<T> From<(T, u8)> for Box2 { fn from(_: (T, u8)) -> Self { Self::new() } }
",
    );
    check(
        &graph,
        "method parcel::shapes::Square::new
        field parcel::shapes::Square.len
        parcel::shapes::Square implements parcel::shapes::Area (inferred)
        parcel::shapes::Square::area#Area implements parcel::shapes::Area::area (inferred)
        parcel::shapes::Square::area#Area calls parcel::shapes::Square::len (inferred)
        parcel::shapes::Square::len references parcel::shapes::Square.len (inferred)
        parcel::shapes::Square::from#From<[T+u8]> calls parcel::shapes::Square::new (inferred)
        parcel::total calls parcel::shapes::Square::new (inferred)
        parcel::total calls parcel::shapes::Area::area (guessed)
        parcel::more imports parcel::shapes::Square (inferred)
        parcel::tests::adds calls parcel::total (inferred)
        test parcel::holds
        parcel::holds calls parcel::total (inferred)
        not references parcel::len
        not calls parcel::read
        not (resolved)",
    );
}

#[test]
fn packages_own_their_files_and_reach_their_dependencies() {
    let folder = Folder::new(
        r#"==> Cargo.toml
[workspace]
members = ["a", "b"]
[workspace.package]
edition = "2021"
[workspace.dependencies]
scale = { path = "b", package = "b-lib" }
==> a/Cargo.toml
[package]
name = "a"
edition.workspace = true
[dependencies]
scale.workspace = true
==> a/src/lib.rs
fn f() { scale::weigh().up().hidden(); }
impl A { pub fn down(&self) {} }
==> b/Cargo.toml
[package]
name = "b-lib"
[lib]
name = "bee"
path = "code/root.rs"
==> b/code/root.rs
pub fn weigh() { a::f().down() }
impl B { pub fn up(&self) {} fn hidden(&self) {} }
"#,
    );
    let graph = folder.graph();
    check(
        &graph,
        "a::f calls bee::weigh (inferred)\na::f calls bee::B::up (guessed)\nnot calls a::\nnot calls bee::B::hidden",
    );
    let owners: Vec<&str> =
        graph.files.iter().map(|file| graph.package_of(file.module).unwrap().name.as_str()).collect();
    assert_eq!(owners, ["a", "b-lib"]);
}

#[test]
fn targets_are_those_that_cargo_finds() {
    let paths =
        ["src/lib.rs", "src/main.rs", "src/bin/x-y.rs", "src/bin/z/main.rs", "tests/t.rs", "examples/e.rs", "build.rs"];
    let sources: String = paths.iter().chain(&["tests/shared/mod.rs"]).map(|path| format!("==> {path}\n")).collect();
    let folder = Folder::new(&format!("{PARCEL}[workspace]\n{sources}"));
    let mut cargo = std::process::Command::new("cargo");
    let output =
        cargo.args(["metadata", "--no-deps", "--format-version=1"]).current_dir(folder.path("")).output().unwrap();
    let metadata: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    let targets = metadata["packages"][0]["targets"].as_array().unwrap().iter();
    let theirs: BTreeSet<String> = targets.map(|target| target["name"].as_str().unwrap().replace('-', "_")).collect();
    let graph = folder.graph();
    let ours = graph.symbols.iter().map(|symbol| symbol.path().to_owned()).filter(|path| !path.ends_with(".rs"));
    assert_eq!((ours.collect::<BTreeSet<_>>(), theirs.len()), (theirs.clone(), 6));
}

#[test]
fn valid_code_that_the_grammar_lacks_is_no_warning() {
    let code = "==> src/lib.rs\n/// Weighs a\n/// parcel. Twice.\nfn f() { let S { #[cfg(x)] a, b } = s; match t { (union @ T(_), _) => {} } }\n";
    let graph = parcel(code);
    assert_eq!((graph.warnings.len(), graph.symbols[1].summary.as_str()), (0, "Weighs a parcel."));
    assert_eq!(parcel(&code.replace("= s;", "= ;")).warnings.len(), 1);
    assert_eq!(parcel(&code.replace("= s;", &format!("= {}s;", "!".repeat(50_000)))).warnings.len(), 1);
}
