//! Sample values, and the cases that are made of them.

use intentc_base::{Source, decode};
use intentc_eval::coverage::{Generated, generate};
use intentc_eval::samples;
use intentc_ir::{Context, Extension, Intent, Limits, Type, Vocabulary, compile, validate};
use serde_json::json;

pub fn vocabulary(text: &str) -> Vocabulary {
    let extension = Extension::read(&Source::new("vocabulary", text)).unwrap_or_else(|fault| panic!("{fault:?}"));
    Vocabulary::default().extended(&[extension]).unwrap_or_else(|faults| panic!("{faults}"))
}

/// The case for `op`, once its intent has been written, read back, validated and compiled.
fn compiled(vocabulary: &Vocabulary, op: &str) -> Result<Generated, String> {
    let case = generate(vocabulary, op, &Context::default()).map_err(|fault| fault.message.clone())?;
    let valid = Intent::parse(&Source::new(op, case.intent.to_string()))
        .and_then(|intent| validate(intent, vocabulary, &case.context, &[], &Limits::default()))
        .map_err(|faults| format!("{faults}\n{}", case.intent))?;
    assert!(compile(&valid).steps.iter().any(|step| step.op == op));
    Ok(case)
}

#[test]
fn samples_meet_the_rules_of_their_types() {
    let vocabulary = vocabulary(
        r#"[types]
        Sid = { base = "string", pattern = '^AC[0-9a-fA-F]{32}$' }
        Long = { base = "string", pattern = '^k_\w+$', min_length = 40, max_length = 40 }
        Short = { base = "string", max_length = 2 }
        Password = { base = "string", pattern = '^(?=.*[A-Z])(?=.*\d)(?!.*\s).{8,}$' }
        Greek = { base = "string", pattern = '^\p{Greek}+$' }
        Step = { base = "integer", exclusive_minimum = 1000, maximum = 1020, multiple_of = 7 }
        Share = { base = "float", exclusive_minimum = 0, exclusive_maximum = 0.01 }
        Cents = { base = "float", maximum = -1, multiple_of = 0.01 }
        Huge = { base = "integer", minimum = 9007199254740993 }
        Set = { items = { type = "integer", minimum = 1, maximum = 3 }, min_items = 3, unique = true }
        Tree = { fields = { left = "Tree | null", rest = "list<Tree>", name = "string?" } }"#,
    );
    for (name, variant) in vocabulary.types().keys().flat_map(|name| [0, 7, usize::MAX].map(|variant| (name, variant)))
    {
        let ty = Type::Named(name.clone());
        for sample in [samples::least, samples::full] {
            let value = sample(&vocabulary, &ty, "", variant).unwrap_or_else(|| panic!("no {name} for {variant}"));
            assert_eq!(vocabulary.conform(&value, &ty), Ok(()), "{name}");
        }
    }
    let tree =
        |sample: fn(&Vocabulary, &Type, &str, usize) -> _| sample(&vocabulary, &Type::Named("Tree".into()), "", 0);
    assert_eq!(tree(samples::least), Some(json!({"left": null, "rest": []})));
    assert_eq!(tree(samples::full), Some(json!({"left": null, "rest": [], "name": "lantern"})));
}

#[test]
fn a_type_without_values_is_reported() {
    let vocabulary = vocabulary(
        r#"types.Loop.fields = { next = "Loop" }
        operations.a.params = { n = { type = "integer", minimum = 5, maximum = 4 } }
        operations.b.params = { n = "Loop" }
        operations.c.params = { n = { type = "string", pattern = "^a$", min_length = 2 } }
        operations.d.params = { n = { items = "boolean", min_items = 4000000000, unique = true } }"#,
    );
    for op in vocabulary.operations().keys() {
        assert!(compiled(&vocabulary, op).is_err_and(|why| why.contains("no value was found for `n`")), "{op}");
    }
}

#[test]
fn entities_are_looked_up_or_made_and_the_context_has_what_is_supplied() {
    let vocabulary = vocabulary(
        r#"[types]
        BookId = { base = "string", pattern = "^[0-9]+$" }
        Book.fields = { id = "BookId" }
        Shelf.fields = { size = "integer" }
        [operations]
        find = { effect = "read", resolves = true, params = { id = "BookId" }, returns = "Book" }
        build = { description = "Builds a shelf. It takes a day.", params = { size = "integer" }, returns = "Shelf" }
        [operations.stack]
        says = "Stack {books} on {shelf}"
        params = { books = { items = "Book", min_items = 2 }, shelf = "Shelf", side = { values = ["top_left"] }, note = "string?" }
        supplied = { by = { type = "integer", value = "context.user.id" } }"#,
    );
    let case = compiled(&vocabulary, "stack").unwrap();
    assert_eq!(
        case.request,
        "Build a shelf, with size 7. Then: Stack book 4822 and book 4823 on that shelf, with side top left."
    );
    let steps = [
        r#"book = find(id=BookId("4822"))"#,
        r#"book_2 = find(id=BookId("4823"))"#,
        "shelf = build(size=7)",
        r#"stack(books=[book, book_2], shelf=shelf, side="top_left")"#,
    ];
    assert_eq!(case.intent.to_string().lines().collect::<Vec<_>>(), steps);
    assert_eq!(case.context.value(), json!({"user": {"id": 9}}));
}

#[test]
fn every_operation_of_public_tools_and_services_gets_a_case_that_compiles() {
    let Some(data) = std::env::var_os("INTENTC_DATA") else { return println!("skipped: INTENTC_DATA is not set") };
    let tools =
        ["everything", "filesystem", "git", "github", "memory", "time"].map(|name| format!("mcp-tools/{name}.json"));
    let services = [
        "kratos/api.json",
        "meilisearch/open-api.json",
        "netlify/swagger.yml",
        "petstore/openapi.yaml",
        "twilio/twilio_api_v2010.json",
    ];
    let (mut count, mut failed) = (0, Vec::new());
    for file in tools.into_iter().chain(services.map(|file| format!("openapi/{file}"))) {
        let bytes = std::fs::read(std::path::Path::new(&data).join(&file)).unwrap();
        let import = intentc_import::import(&decode(&file, &bytes).unwrap(), "api").unwrap();
        let vocabulary = Vocabulary::default().extended(&[import.extension]).unwrap();
        for op in vocabulary.operations().keys() {
            count += 1;
            failed.extend(compiled(&vocabulary, op).err().map(|why| format!("{file} {op}: {why}")));
        }
    }
    assert_eq!((count, failed), (730, Vec::new()));
}
