use intentc_code::link::Binder;

use crate::languages::*;
use crate::project::*;

/// Each case is a declaration, and the ids that it binds to or a part of why it does not.
#[track_caller]
fn check_all(text: &str, cases: &[(&str, &str)]) {
    let folder = Folder::new(text);
    let graph = folder.graph();
    let binder = Binder::new(&graph);
    for (declaration, expected) in cases {
        let symbol = declared(declaration);
        match binder.bind(&symbol) {
            Ok(nodes) => {
                assert_eq!(nodes.iter().map(|node| &*graph[*node].id).collect::<Vec<_>>().join(" "), *expected)
            }
            Err(unbound) => {
                let said = binder.explain(&symbol, &unbound, None).render(false);
                assert!(expected.contains(' ') && said.contains(expected), "{declaration}: {said}");
            }
        }
    }
}

#[test]
fn a_declaration_binds_to_one_thing() {
    let code = "==> src/lib.rs
mod inner; pub use inner::Gust as Wind;
#[cfg(unix)] fn os() {} #[cfg(windows)] fn os() {}
#[cfg(test)] mod tests { fn helper() {} }
==> src/inner.rs
pub struct Gust { len: u8 }
impl Display for Gust { fn fmt() {} } impl Debug for Gust { fn fmt() {} } impl Drop for Gust { fn drop() {} }
==> src/forgotten.rs
pub fn lost() {}
==> tests/parcel.rs
fn gone() {}
";
    check_all(
        &format!("{PARCEL}{code}"),
        &[
            ("rust-atlas: parcel", "parcel"),
            ("rust-atlas: parcel::Wind", "parcel::inner::Gust"),
            ("rust-atlas: crate::Wind::drop", "parcel::inner::Gust::drop#Drop"),
            ("rust-atlas: src/inner.rs::Gust", "parcel::inner::Gust"),
            ("rust-atlas: Gust::fmt#Debug", "parcel::inner::Gust::fmt#Debug"),
            ("rust-atlas: parcel::os", "parcel::os parcel::os#2"),
            ("rust-atlas: Gust::fmt", "may be `parcel::inner::Gust::fmt#Display`, `parcel::inner::Gust::fmt#Debug`"),
            ("rust-atlas: parcel::inner::Gust::len", "did you mean `parcel::inner::Gust.len`"),
            ("rust-atlas: parcel::Gust", "did you mean `parcel::inner::Gust`"),
            ("rust-atlas: ust", "no symbol"),
            ("rust-atlas: helper", "no symbol"),
            ("rust-atlas: lost", "no symbol"),
            ("rust-atlas: parcel::gone", "no symbol"),
            ("rust-atlas: tests::helper", "parcel::tests::helper"),
            ("rust-atlas: parcel::forgotten::lost", "no symbol"),
            ("rust-atlas: src/forgotten.rs::lost", "no crate's"),
            ("python: parcel::os", "no symbol"),
        ],
    );
}

#[test]
fn in_every_language() {
    check_all(
        &[PYTHON, SCRIPT, GO, JAVA].concat(),
        &[
            ("python: shop.Cart.size", "shop.cart.Cart.size"),
            ("python: size", "is ambiguous"),
            ("typescript: Cart.size", "lib/src/cart.ts::Cart.size"),
            ("typescript: lib/src/index.ts::total", "lib/src/cart.ts::total"),
            ("go: cart.New", "example.com/shop/cart.New"),
            ("go: example.com/shop/cart", "example.com/shop/cart#cart.go example.com/shop/cart#size.go"),
            ("java: shop.Cart.size", "shop.Cart.size#void"),
            ("java: shop.Cart.add", "is ambiguous"),
            ("java: shop.Cart.add#int", "shop.Cart.add#int"),
            ("java: Cart.add(String, int...)", "shop.Cart.add#String+int..."),
            ("go: cart.(*Cart).Size()", "example.com/shop/cart.Cart.Size"),
        ],
    );
}

#[test]
fn nothing_binds_where_the_graph_is_in_doubt() {
    let code = "==> src/lib.rs\nmod torn; mod dented; fn sound() {}\n==> src/torn.rs\nfn a() {}\nnot rust at all\n==> src/dented.rs\nfn b() { let = ; }\nfn c() {}\n";
    check_all(
        &format!("{PARCEL}{code}"),
        &[
            ("rust-atlas: parcel::sound", "parcel::sound"),
            ("rust-atlas: parcel::dented::c", "parcel::dented::c"),
            ("rust-atlas: parcel::dented::b", "src/dented.rs does not parse"),
            ("rust-atlas: parcel::torn::a", "src/torn.rs does not parse"),
            ("rust-atlas: parcel::torn::hidden", "src/torn.rs does not parse"),
        ],
    );
    check_all(&format!("{PARCEL}[oops\n{code}"), &[("rust-atlas: sound", "Cargo.toml cannot be read")]);
}
