//! The examples in docs/ are real.

use intentc_ir::Vocabulary;

use crate::stages::load;

fn blocks<'a>(page: &'a str, language: &str) -> Vec<&'a str> {
    let found: Vec<_> = page.split("```").skip(1).step_by(2).filter_map(|block| block.strip_prefix(language)).collect();
    assert!(!found.is_empty(), "no {language} example");
    found
}

#[test]
fn the_examples_are_valid() {
    let files = blocks(include_str!("../../../../docs/vocabulary.md"), "toml").into_iter();
    let vocabulary = files.fold(Vocabulary::default(), |known, text| load(&known, text).unwrap());
    let page = include_str!("../../../../docs/language.md");
    let hash = |text: &&str| {
        let source = intentc_base::Source::new("docs/language.md", *text);
        let (intent, _) = intentc_ir::Intent::read(&source, &vocabulary).unwrap();
        intentc_ir::validate(intent, &vocabulary, &Default::default(), &[], &Default::default()).unwrap().hash()
    };
    let texts: Vec<_> = blocks(page, "intent").iter().map(hash).collect();
    assert_eq!(hash(&blocks(page, "json")[0]), texts[0]);
}
