use intentc_ir::{Type, Vocabulary};
use serde_json::json;

use crate::stages::{VOCABULARY, VOCABULARY_TEXT, load};

fn check(name: &str, files: &[&str]) {
    let rendered: Vec<_> = files.iter().map(|text| load(&VOCABULARY, text).unwrap_err().to_string()).collect();
    insta::assert_snapshot!(name, rendered.join("\n\n"));
}

#[test]
fn each_fault_has_its_place() {
    check("clashes", &["[types]\nUserId = 'integer'\n[operations.latest]\neffect = 'write'\nreturns = 'Order'"]);
    check(
        "types",
        &[
            "[types]\nA = 'B | null'\nB = 'A'\nlist = 'string'\nC.fields.n = 'int'\nD = { type = 'string', pattern = '(' }",
        ],
    );
    check(
        "operations",
        &[
            "[operations.a]\neffect = 'check'\nresolves = true\nsays = 'Do {ordr}'\nindependent_of = ['refnd']\nparams.order = 'Ordr'",
        ],
    );
    check(
        "conditions",
        &[
            "[operations.a]\nparams.o = 'Order'\nrequires = ['!o.refnded', { that = 'o.total', otherwise = 'no' }]\nensures = ['o.id == o.owner']",
        ],
    );
    check(
        "unreadable",
        &[
            "version = 2",
            "[operations.a]\nrequire = []",
            "[operations.a]\nrequires = ['1 <']",
            "[types.A]\ntype = 'integer'\npattern = 'a'",
            "[types]\nA.values = []",
        ],
    );
}

#[test]
fn saying_the_same_again_is_no_clash() {
    assert_eq!(load(&VOCABULARY, &VOCABULARY_TEXT.replace('\n', "\r\n").replace(" = ", "\t=\t")).unwrap(), *VOCABULARY);
    assert!(load(&VOCABULARY, "types.UserId = { type = 'string', description = 'Who.' }").is_ok());
}

#[test]
fn a_default_of_null_leaves_a_parameter_optional() {
    let text = r#"{"operations": {"a": {"params": {"b": {"type": "string | null", "default": null}}}}}"#;
    let stored = json!(load(&Vocabulary::default(), text).unwrap());
    assert!(serde_json::from_value::<Vocabulary>(stored).unwrap().operations()["a"].params["b"].optional);
}

#[test]
fn a_title_is_not_taken_for_a_key() {
    let text = "types.Page.fields.title = 'string'\n\
                operations.page = { effect = 'read', resolves = true, params.slug = 'string', returns = 'Page' }";
    let vocabulary = load(&Vocabulary::default(), text).unwrap();
    assert_eq!(vocabulary.key_field(vocabulary.resolver_of(&Type::Named("Page".into())).unwrap()), None);
}
