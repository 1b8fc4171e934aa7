use intentc_code::link::{Binder, Unbound};
use intentc_code::{Graph, OutsideProvider};

use crate::project::*;

const PROGRAM: &str = r#"==> provider.py
import json, sys
files = json.load(sys.stdin)["files"]
symbol = lambda id, kind, **more: dict(id=id, name=id.split("/")[-1], kind=kind, file=files[0], lines=dict(start=1, end=2), **more)
answer = dict(version=1, capabilities=["symbols", "calls"],
    symbols=[symbol("Cart", "class"), symbol("Cart/total", "method", parent="Cart"), symbol("adds", "test")],
    edges=[{"from": "adds", "kind": "calls", "to": "Cart/total", "provenance": "guessed"}])
exec(sys.argv[1])
print(json.dumps(answer))
==> cart.rb
class Cart
"#;

fn graph(tampering: &str) -> Graph {
    let mut folder = Folder::new(PROGRAM);
    let command = ["python3", "provider.py", tampering].map(String::from).into();
    folder
        .settings
        .providers
        .insert("ruby".into(), OutsideProvider { command, files: vec!["**/*.rb".into()], timeout: 60 });
    folder.graph()
}

#[test]
fn a_program_is_a_provider() {
    let graph = graph("pass");
    check(&graph, "class Cart\nadds calls Cart/total (guessed)");
    let nodes = Binder::new(&graph).bind(&declared("ruby: Cart/total")).unwrap();
    assert_eq!((graph.target(nodes[0]).file.as_str(), graph.impact_of(&nodes).tests().count()), ("cart.rb", 1));
}

#[test]
fn a_bad_answer_binds_nothing_and_stops_nothing_else() {
    for (tampering, cause) in [
        ("sys.exit('no licence')", "exited with 1: no licence"),
        ("print('hello')", "cannot be read"),
        ("answer.update(version=2, macros=[])", "version 2"),
        ("answer['broken'] = ['./cart.rb']", "`broken` has ./cart.rb"),
        ("answer['symbols'][0]['file'] = '../x.rb'", "was not given"),
        ("answer['symbols'][2]['id'] = 'Cart'", "used twice"),
        ("answer['symbols'][0]['parent'] = 'Cart/total'", "does not come before"),
        ("answer['edges'][0]['to'] = 'Nope'", "no symbol"),
        ("answer['edges'][0]['provenance'] = 'resolved'", "not among its capabilities"),
        ("open('cart.rb', 'a').write('end')", "changed while it ran"),
    ] {
        let graph = graph(tampering);
        check(&graph, "variable provider.files\nnot Cart");
        let bound = Binder::new(&graph).bind(&declared("ruby: Cart"));
        assert!(matches!(&bound, Err(Unbound::Unsure(why)) if why.contains(cause)), "{tampering}: {bound:?}");
    }
}
