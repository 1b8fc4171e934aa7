//! Vocabularies, the notation of types, patterns and conditions.
#![no_main]

use intentc_base::{Source, decode};
use intentc_fuzz::{VOCABULARY, admitted, shown};
use intentc_ir::{Extension, Pattern, Type};
use serde_json::json;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some(source) = shown(decode("input", bytes)) else { return };
    vocabulary(&source);
    if let Some(ty) = shown(Type::parse(source.text())) {
        assert_eq!(Type::parse(&ty.to_string()).unwrap(), ty);
    }
    Pattern::new(source.text()).in_rust_syntax();
    let operation = json!({
        "params": {"order": "Order", "amount": "float", "ids": "list<OrderId>?"},
        "returns": "User",
        "ensures": [source.text()],
    });
    let file = json!({"operations": {"fuzzed": operation}}).to_string();
    if let Some(extension) = shown(Extension::read(&Source::new("condition.json", file))) {
        shown(VOCABULARY.extended(&[extension]));
    }
});

fn vocabulary(source: &Source) -> Option<()> {
    let extension = shown(Extension::read(source))?;
    shown(VOCABULARY.extended(std::slice::from_ref(&extension)));
    let vocabulary = admitted(extension)?;
    let params = vocabulary.operations().values().flat_map(|operation| operation.params.values());
    let types: Vec<&Type> = params.map(|param| &param.ty).take(6).collect();
    for ty in &types {
        for value in [json!(null), json!(1), json!(-0.5), json!("a1"), json!([[], 1]), json!({"id": "1"})] {
            drop(vocabulary.conform(&value, ty).map_err(|misfit| misfit.explain("it")));
        }
        assert!(vocabulary.assignable(ty, ty), "{ty}");
        types.iter().for_each(|other| drop(vocabulary.paths(ty, other)));
    }
    vocabulary.operations().keys().for_each(|name| drop(vocabulary.on_the_wire(name)));
    Some(())
}
