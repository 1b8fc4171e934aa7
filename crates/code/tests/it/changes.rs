use intentc_code::Change;

use crate::languages::{PYTHON, SCRIPT};
use crate::project::*;

const CODE: &str = r#"==> src/lib.rs
mod rain;
use rain::read;
pub enum Unit { Mm, Inch }
pub struct Gust(u32);
impl std::fmt::Display for Gust { fn fmt(&self) { label() } }
fn label() -> &'static str { "a b" }
pub fn report() -> u32 { read(1) }
#[test] fn reports() { report(); }
#[test] fn prints() { format!("{}", Gust(1)); }
#[test] fn converts() { Unit::Mm; }
==> src/rain.rs
pub fn read(pulses: u32) -> u32 { pulses * 2 }
pub fn other(_: u32) -> u32 { 7 }
==> data.json
{}
"#;

fn with_change<T>(before: &str, from: &str, to: &str, look: impl Fn(&Change) -> T) -> T {
    assert!(before.contains(from), "{from}");
    let (old, new) = (files(before), files(&before.replace(from, to)));
    let folder = Folder::new(&before.replace(from, to));
    let graph = folder.graph();
    let changed: Vec<&str> = new.keys().filter(|path| old[*path] != new[*path]).map(String::as_str).collect();
    let earlier =
        changed.iter().filter(|path| graph.reads(path)).map(|path| (path.to_string(), Some(old[*path].clone().into())));
    look(&graph.change(&changed, &earlier.collect()))
}

/// The changes, then the tests that they reach.
fn summary(change: &Change) -> String {
    let symbols = change.symbols.iter().map(|one| format!("{} {}", one.how, change.graph_of(*one)[one.node].name));
    let mut tests: Vec<&str> = change.impact().tests().map(|test| change.now[test].name.as_str()).collect();
    tests.sort();
    format!("{} -> {}", symbols.collect::<Vec<_>>().join(", "), tests.join(" ")).trim().to_owned()
}

#[test]
fn a_change_reaches_the_tests_that_depend_on_it() {
    for (from, to, expected) in [
        ("pulses * 2", "pulses * 3", "changed read -> reports"),
        ("pulses * 2 }", "\r\n  pulses*2 // twice\r\n}", "->"),
        ("\"a b\"", "\"a  b\"", "changed label -> prints"),
        ("Mm, Inch", "Inch, Mm", "changed Unit -> converts"),
        ("#[test] fn reports", "#[test] #[ignore] fn reports", "changed reports -> reports"),
        ("use rain::read;", "use rain::read; use std::fmt;", "imports parcel ->"),
        ("use rain::read;", "use rain::other as read;", "imports parcel, rebound report -> reports"),
        ("pub fn read(", "pub fn reed(", "added reed, removed read -> reports"),
        ("{}\n", "[]\n", "-> converts prints reports"),
    ] {
        assert_eq!(with_change(&format!("{PARCEL}{CODE}"), from, to, summary), expected, "{to}");
    }
}

#[test]
fn indentation_counts_only_where_it_has_meaning() {
    let code = "==> a.py\ndef f(x):\n    if x:\n        a()\n        b()\n";
    assert_eq!(with_change(code, "        b()", "    b()", summary), "changed f ->");
    assert_eq!(with_change(code, "    ", "  ", summary), "->");
    assert_eq!(with_change(PYTHON, "n * RATE", "n + RATE", summary), "changed add -> test_size");
    assert_eq!(with_change(SCRIPT, "return n;", "return\nn;", summary), "changed default -> adds up");
}

#[test]
fn a_renamed_symbol_is_told_from_another_that_was_added() {
    let successor = |to: &str| {
        with_change(&format!("{PARCEL}{CODE}"), "pub fn read(pulses: u32) -> u32 { pulses * 2 }", to, |change| {
            change.successor(&declared("rust-atlas: parcel::rain::read")).map(|node| change.now[node].name.clone())
        })
    };
    let unlike = "fn reads() { let total = other(9); }";
    assert_eq!(successor(&format!("{unlike} pub fn gauge(pulses: u32) -> u32 {{ pulses * 4 }}")).unwrap(), "gauge");
    assert_eq!(successor(unlike), None);
}

#[test]
fn a_symbol_changes_with_what_decides_its_meaning() {
    let rust = format!(
        "{PARCEL}==> src/lib.rs\n#[path = \"one.rs\"] mod weight;\nimpl T {{ fn f() {{}} }}\n==> src/one.rs\nconst LIMIT: u8 = 1;\n==> src/two.rs\nconst LIMIT: u8 = 2;\n"
    );
    let go = "==> a.go\npackage a\nconst (\n Guest = iota\n User\n Admin\n)\n//go:embed a.txt\nvar Key string\n";
    let python =
        "==> a.py\nLIMIT = 1\ndef accepts(): pass\nclass Cart:\n  def __init__(self):\n    self.limit = 5\n# end\n";
    let script = "==> a.ts\nclass C {\n  @Admin()\n  @Logged wipe() {}\n  list() {}\n}\n";
    for (code, from, to, expected) in [
        (&*rust, "\"one.rs\"", "\"two.rs\"", "changed LIMIT"),
        (&rust, "#[path", "#[cfg(any())] #[path", "changed weight, changed LIMIT"),
        (&rust, "impl T {", "impl T {} #[cfg(any())] impl T {", "changed f"),
        (go, " User\n Admin", " Admin\n User", "changed Admin, changed User"),
        (go, "iota", "iota + 5", "changed Admin"),
        (go, "a.txt", "b.txt", "changed Key"),
        (go, "package a", "//go:build never\n\npackage a", "changed Key"),
        (python, "= 5", "= 500", "changed limit"),
        (python, "# end", "from lax import accepts", "changed accepts"),
        (python, "# end", "LIMIT += 1", "added LIMIT"),
        (script, "  @Admin()\n", "", "changed wipe ->"),
    ] {
        let said = with_change(code, from, to, summary);
        assert!(said.contains(expected), "{to}: {said}");
    }
}

#[test]
fn a_test_is_reached_by_every_way_in() {
    let rust = |code: &str| {
        format!("{PARCEL}==> src/lib.rs\nmod a {{ pub fn f() {{}} }} mod b {{ pub fn f() {{}} }}\n{code}\n")
    };
    let go =
        |code: &str| format!("==> a_test.go\npackage a\nfunc TestT(t *T) {{ use() }}\n==> a.go\npackage a\n{code}\n");
    let script = |test: &str| {
        format!(
            "==> src/m.ts\nexport function m() {{ return OLD; }}\n==> tsconfig.json\n{{ // so\n\"compilerOptions\": {{\"paths\": {{\"@lib/*\": [\"src/*\"],}}}}}}\n==> m.test.tsx\n{test}\n"
        )
    };
    for (code, from, to) in [
        (rust("mod api { pub use crate::a::f; } #[test] fn t() { api::f() }"), "crate::a::f", "crate::b::f"),
        (rust("use a::*; #[test] fn t() { f() }"), "use a::*;", "use a::*; use b::f;"),
        (rust("const N: u8 = OLD; #[test] fn t() { format!(\"{N}\"); }"), "OLD", "NEW"),
        (rust("const N: u8 = OLD; #[test] fn t() { match x { Some(N) => {} } }"), "OLD", "NEW"),
        (rust("fn d() { OLD } struct S { #[serde(default = \"d\")] x: u8 } #[test] fn t() { S::new() }"), "OLD", "NEW"),
        (
            "==> test_a.py\nfrom a import A\ndef test_t(): A\n==> a.py\ndef base(): OLD\nA, B = base(), 2\n".into(),
            "OLD",
            "NEW",
        ),
        (
            "==> test_a.py\nfrom a import T\ndef test_t(): T\n==> a.py\ndef base(): OLD\nT = {}\nT[1] = base()\n"
                .into(),
            "OLD",
            "NEW",
        ),
        (
            "==> t/test_a.py\ndef test_t(): pass\n==> conftest.py\n@fixture(autouse=True)\ndef reset(): OLD\n".into(),
            "OLD",
            "NEW",
        ),
        (go("func init() { load() }\nfunc load() { OLD() }"), "OLD", "NEW"),
        (go("type C struct{}\nfunc (c C) String() string { OLD() }\nfunc use() { print(C{}) }"), "OLD", "NEW"),
        (
            go("import \"cart\"\nfunc use() { cart := cart.New() }\n==> cart/c.go\npackage cart\nfunc New() { OLD() }"),
            "OLD",
            "NEW",
        ),
        (
            script(
                "import { m } from '@lib/m'; test('t', () => { m(<a href=\"?a=1&b=2\">Q&A <i>R & D</i> &amp; &</a> && (x as A & B)) });",
            ),
            "OLD",
            "NEW",
        ),
        (script("test('t', async () => { const { m } = await import('./src/m'); m() });"), "OLD", "NEW"),
        (script("const Lazy = lazy(() => import('./src/m')); test('t', () => { render(<Lazy />) });"), "OLD", "NEW"),
    ] {
        let found =
            with_change(&code, from, to, |change| (change.impact().tests().count(), change.now.warnings.to_string()));
        assert_eq!(found, (1, String::new()), "{code}");
    }
}
