//! `init`, `vocab`, `doctor` and the conventions of the command line.

use crate::sandbox::*;

#[test]
fn init_adds_no_sample_and_replaces_nothing() {
    let folder = Sandbox::empty();
    assert_eq!(codes(&folder.json(1, &["runs"])), "no-workspace");
    folder.write("intentc.toml", "# mine\n");
    folder.json(0, &["init"]);
    assert_eq!(each(&folder.json(0, &["vocab", "list"])["operations"], "name"), "");
    folder.write("shop.db", "mine");
    assert_eq!(codes(&folder.json(1, &["init", "--example", "shop"])), "in-the-way");
    assert_eq!((folder.read("intentc.toml").as_str(), folder.read("shop.db").as_str()), ("# mine\n", "mine"));
}

#[test]
fn a_second_init_keeps_the_shops_state() {
    let shop = Sandbox::shop();
    shop.json(0, &["run", "refund.intent", "-y"]);
    shop.json(0, &["init", "--example", "shop"]);
    assert_eq!(shop.refunds_and_mail(), (1, 1));
    assert_eq!(
        each(&shop.json(0, &["-C", "vocabulary", "vocab", "list"])["operations"], "effect"),
        "read idempotent write write read write"
    );
}

#[test]
fn an_extension_is_admitted_only_if_it_fits_by_any_way_in() {
    let shop = Sandbox::shop();
    shop.write("clash.toml", "[types.OrderId]\nbase = 'integer'");
    shop.write("rule.toml", "[operations.gift]\nparams = { to = 'Order' }\nrequires = ['to.totl > 5']");
    assert_eq!(codes(&shop.json(1, &["vocab", "add", "clash.toml"])), "vocabulary-clash");
    assert_eq!(codes(&shop.json(1, &["vocab", "add", "rule.toml"])), "unknown-field");
    shop.edit("rule.toml", "totl", "total");
    assert_eq!(shop.json(0, &["vocab", "add", "rule.toml"])["file"], "vocabulary/rule.toml");
    assert!(shop.json(0, &["vocab", "add", "rule.toml"])["file"].is_null());
    assert_eq!(codes(&shop.json(0, &["vocab", "check"])), "no-backend");
    shop.write("vocabulary/zz.toml", shop.read("clash.toml"));
    assert_eq!(codes(&shop.json(1, &["check", "refund.intent"])), "vocabulary-clash");
}

#[test]
fn failures_print_one_document_with_the_fixed_members() {
    let shop = Sandbox::shop();
    assert_eq!(codes(&shop.json(2, &["run"])), "usage");
    let missing = shop.json(1, &["run", "none.intent"]);
    assert_eq!((codes(&missing).as_str(), each(&missing["steps"], "op").as_str()), ("unreadable", ""));
    assert_eq!(codes(&shop.json(4, &["parse", "refund it"])), "model-unavailable");
    assert_eq!(codes(&shop.json(1, &["do", " "])), "empty-request");
    shop.edit("intentc.toml", "version = 1", "[limit]\nsteps = 1");
    assert_eq!(shop.json(1, &["runs"])["diagnostics"][0]["span"]["line"], 2);
}

#[test]
fn doctor_names_what_is_missing() {
    let checks = Sandbox::shop().json(4, &["doctor"])["checks"].take();
    assert_eq!(each(&checks, "name"), "processor workspace vocabulary store model backend shop");
    assert_eq!(each(&checks, "status"), "ok ok ok ok unavailable ok");
}

#[test]
fn doctor_names_each_missing_program_and_how_to_get_it() {
    let parcel = crate::parcel::Parcel::new();
    let said = json(4, parcel.command(&["doctor", "--format", "json"]).env("PATH", "")).to_string();
    assert!(said.contains("install git") && said.contains("install Rust"), "{said}");
}
