use crate::project::*;

pub const PYTHON: &str = r#"==> pyproject.toml
[project]
name = "shop"
==> src/shop/__init__.py
from .cart import Cart
==> src/shop/tax.py
RATE, FLOOR = 2, 0
def add(n): return n * RATE
def total(): pass
==> src/shop/cart.py
import os.path
from . import tax
class Base:
    def size(self): ...
class Cart(Base):
    """Holds things."""
    limit: int = 3
    def __init__(self):
        self.items = []
    @tax.add
    def size(self, total):
        return self.join(os.path.join(total, RATE=1))
    def join(self): return self.items
==> tests/conftest.py
from shop import Cart
def cart(): return Cart()
==> tests/test_cart.py
def test_size(cart):
    assert cart.size()
"#;

pub const SCRIPT: &str = r#"==> lib/package.json
{"name": "@shop/lib", "main": "dist/index.js"}
==> lib/src/index.ts
export * from "./cart.js";
export { default as tax } from "./tax";
==> lib/src/tax.ts
export default function (n: number) { return n; }
==> lib/src/cart.ts
export interface Sized { size(): number; }
export enum Colour { Red, Blue = 2 }
export class Cart implements Sized {
  constructor(private readonly limit: number) {}
  size() { return this.limit; }
}
export const total = (cart: Cart) => { const inner = 1; return cart.size() + inner; };
==> app/view.test.tsx
import { total, tax as levy } from "@shop/lib";
const { old } = require("./old");
describe("a cart", () => { it.each([1])("adds up", () => { levy(total(<b />)); old(); }); });
==> app/old.js
function Old() {}
Old.prototype.run = function () {};
exports.old = () => new Old();
"#;

pub const GO: &str = r#"==> go.mod
module example.com/shop
==> cart/cart.go
package cart
type Sized interface { Size() int }
type Cart struct { a, b int }
const Limit = 3
==> cart/size.go
package cart
func (c *Cart) Size() int { return Limit }
func New() *Cart { return &Cart{} }
==> main_test.go
package main
import ("testing"; "example.com/shop/cart")
func TestSize(t *testing.T) { c := cart.New(); c.Size() }
"#;

pub const JAVA: &str = r#"==> src/main/java/shop/Sized.java
package shop;
public interface Sized { int size(); }
==> src/main/java/shop/Cart.java
package shop;
public class Cart implements Sized {
  private int limit, count;
  public int size() { return add(limit); }
  static int add(int n) { return n; }
  static int add(String s, int... rest) { return 0; }
}
==> src/test/java/other/CartTest.java
package other;
import shop.Cart;
class CartTest { @Test void adds() { Cart.add(1); } }
"#;

#[test]
fn python() {
    let graph = Folder::new(PYTHON).graph();
    check(
        &graph,
        "variable shop.tax.FLOOR
        field shop.cart.Cart.limit
        shop.cart.Cart.join references shop.cart.Cart.items (inferred)
        shop.cart.Cart implements shop.cart.Base (inferred)
        shop.cart.Cart.size implements shop.cart.Base.size (inferred)
        shop.cart.Cart.size references shop.tax.add (inferred)
        shop.cart.Cart.size calls shop.cart.Cart.join (inferred)
        tests.conftest.cart references shop.cart.Cart (inferred)
        test tests.test_cart.test_size
        tests.test_cart.test_size references tests.conftest.cart (inferred)
        tests.test_cart.test_size calls shop.cart.Cart.size (guessed)
        not references shop.tax.total
        not join (guessed)",
    );
    for line_end in ["\r\n", "\r"] {
        let folder = Folder::new(PYTHON);
        folder.write("src/shop/cart.py", files(PYTHON)["src/shop/cart.py"].replace('\n', line_end));
        assert_eq!(facts(&folder.graph()), facts(&graph));
    }
    assert!(graph.symbols.iter().any(|symbol| symbol.name == "Cart" && symbol.summary == "Holds things."));
}

#[test]
fn typescript_and_javascript() {
    check(
        &Folder::new(SCRIPT).graph(),
        "variant lib/src/cart.ts::Colour.Red
        lib/src/cart.ts::Cart.size references lib/src/cart.ts::Cart.limit (inferred)
        lib/src/cart.ts::Cart.size implements lib/src/cart.ts::Sized.size (inferred)
        lib/src/cart.ts::total calls lib/src/cart.ts::Cart.size (guessed)
        app/view.test.tsx::a cart > adds up calls lib/src/cart.ts::total (inferred)
        app/view.test.tsx::a cart > adds up calls lib/src/tax.ts::default (inferred)
        app/view.test.tsx::a cart > adds up calls app/old.js::old (inferred)
        method app/old.js::Old.run
        not inner",
    );
}

#[test]
fn go() {
    check(
        &Folder::new(GO).graph(),
        "field example.com/shop/cart.Cart.a
        example.com/shop/cart.Cart.Size references example.com/shop/cart.Limit (inferred)
        example.com/shop/cart.Cart implements example.com/shop/cart.Sized (guessed)
        test example.com/shop.TestSize
        example.com/shop.TestSize calls example.com/shop/cart.New (inferred)
        example.com/shop.TestSize calls example.com/shop/cart.Cart.Size (guessed)",
    );
}

#[test]
fn java() {
    check(
        &Folder::new(JAVA).graph(),
        "field shop.Cart.count
        method shop.Cart.add#String+int...
        shop.Cart implements shop.Sized (inferred)
        shop.Cart.size#void implements shop.Sized.size#void (inferred)
        shop.Cart.size#void references shop.Cart.limit (inferred)
        other.CartTest.adds calls shop.Cart.add#int (inferred)
        test other.CartTest.adds",
    );
}
