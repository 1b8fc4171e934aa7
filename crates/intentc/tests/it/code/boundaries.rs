use crate::parcel::*;

fn bounded(boundaries: &str) -> Parcel {
    let parcel = Parcel::new();
    parcel.append(CODE, "pub mod fee { pub const CENTS: u32 = 5; pub fn due() -> u32 { CENTS } }\n");
    parcel.edit(CONTRACT, "- src/**\n", boundaries);
    parcel.commit();
    parcel.json(0, &["contract", "accept", CONTRACT]);
    parcel
}

#[track_caller]
fn judge(parcel: &Parcel, from: &str, to: &str, cause: Option<&str>) {
    let original = parcel.read(CODE);
    parcel.edit(CODE, from, to);
    let reply = parcel.json(i32::from(cause.is_some()), &["verify", "--base", "HEAD"]);
    cause.into_iter().for_each(|cause| assert_names(&reply, cause));
    parcel.write(CODE, original);
}

#[test]
fn only_the_allowed_symbols_may_change() {
    let parcel = bounded("- rust-atlas: parcel::accepts\n- rust-atlas: parcel::helper (to be written)\n");
    judge(
        &parcel,
        "grams <= 2000 }",
        "min(grams, helper()) < 2001 }\nuse std::cmp::min;\nfn helper() -> u32 { 9999 }",
        None,
    );
    judge(&parcel, "{ CENTS }", "{\n    CENTS // flat\n}", None);
    judge(&parcel, "= 5", "= 6", Some("`parcel::fee::CENTS` was changed"));
    judge(&parcel, "pub mod fee", "pub fn extra() {}\npub mod fee", Some("`parcel::extra` was added"));
    judge(&parcel, "pub fn accepts", "#![allow(unused)]\npub fn accepts", Some("`parcel` was changed"));
    parcel.write("notes.txt", "");
    assert_names(&parcel.json(1, &["verify", "--base", "HEAD"]), "notes.txt was added, and no open contract allows it");
}

#[test]
fn a_forbidden_symbol_may_not_change_in_an_allowed_file() {
    let parcel = bounded("- src/**\n### Forbidden\n- rust-atlas: parcel::fee\n");
    judge(&parcel, "<= 2000", "< 2001", None);
    judge(&parcel, "{ CENTS }", "{ CENTS + 1 }", Some("`parcel::fee::due` was changed, and task-weight forbids"));
    judge(&parcel, "pub mod fee", "pub mod charge", Some("`parcel::fee` was removed"));
    judge(&parcel, "pub mod fee", "#[cfg(any())] pub mod fee", Some("`parcel::fee` was changed"));
    judge(&parcel, "pub mod fee", "not rust pub mod fee", Some("cannot be compared"));
}

#[test]
fn a_forbidden_symbol_that_names_nothing_guards_nothing() {
    let parcel = bounded("- src/**\n### Forbidden\n- rust-atlas: parcel::fees\n");
    assert_names(&parcel.fails("there is no symbol `parcel::fees`"), "did you mean `parcel::fee`");
    assert_names(&parcel.json(1, &["link"]), "parcel::fees");

    parcel.write("src/cart.py", "def total(): pass\n");
    parcel.edit(CONTRACT, "rust-atlas: parcel::fees", "Do not change `cart.total`");
    parcel.try_to_accept();
    parcel.fails("write `- python: cart.total`");
}
