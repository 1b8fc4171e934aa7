//! The way from words to a run, on the real 135M model. It is too small to be right, so these test the mechanics.

use serde_json::Value;

use crate::sandbox::*;

fn with_model(sandbox: &Sandbox, exit: i32, args: &[&str]) -> Value {
    json(exit, with_small_model(sandbox.command(args).args(["--format", "json"])))
}

#[test]
fn a_doubtful_request_acts_on_nothing_even_with_yes() {
    let shop = Sandbox::shop();
    shop.edit("intentc.toml", "version = 1", "parse.threshold = 1.0");
    let words = "Refund order 4570, it came late.";
    let run = with_model(&shop, 3, &["do", words, "--yes"]);
    assert_eq!((each(&run["steps"], "op").as_str(), shop.refunds_and_mail()), ("", (0, 0)));
    let id = string(&run["run"]);
    let why = shop.json(0, &["why", id]);
    assert_eq!((string(&why["stage"]), string(&why["request"])), ("parse", words));
    shop.json(3, &["resume", id, "--yes"]);
    shop.json(0, &["replay", id]);

    // A second parse comes from the cache, with no attention state computed, and deleting the cache changes no answer.
    std::fs::remove_dir_all(shop.path(".intentc/cache/attention")).unwrap();
    let cached = with_model(&shop, 3, &["parse", words]);
    assert!(!shop.path(".intentc/cache/attention").exists());
    std::fs::remove_dir_all(shop.path(".intentc/cache")).unwrap();
    let fresh = with_model(&shop, 3, &["parse", words]);
    assert_eq!((&cached["steps"], &cached["confidence"]), (&fresh["steps"], &fresh["confidence"]));

    assert_eq!(shop.json(1, &["answer", string(&run["questions"][0]["id"]), "stop"])["status"], "declined");
}
