//! The same source, saved in other ways or damaged.

use intentc_intake::{Change, Options};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::dialects::*;
use crate::tables::CSV;
use crate::workspace::*;

const SAMPLES: [(&str, &str); 7] = [
    ("spec.md", SPEC_KIT),
    ("spec.md", OPENSPEC),
    ("requirements.md", KIRO),
    ("a.feature", GHERKIN),
    ("protocol.md", RFC),
    ("prd.md", LIST),
    ("a.csv", CSV),
];

const PIECES: [&str; 24] = [
    "\n",
    "\n\n",
    "\n- ",
    "\n1. ",
    "\n## ",
    "**",
    "`",
    "\"",
    "“",
    "|",
    "<!--",
    "-->",
    "```",
    "(",
    "[X] ",
    "：",
    "门",
    "\\",
    "<br>",
    "\nScenario: ",
    " Then ",
    "\t",
    "~~",
    "\n---\n",
];

fn imported(name: &str, bytes: &[u8]) -> Result<Workspace, intentc_base::Diagnostics> {
    let mut workspace = Workspace::default();
    workspace.take(vec![reading(name, bytes, &Options::default())?])?;
    Ok(workspace)
}

#[test]
fn another_saving_gives_the_same_documents() {
    for (name, text) in SAMPLES {
        let utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect();
        let texts = [
            text.replace('\n', "\r\n"),
            text.replace('\n', "\r"),
            format!("\u{feff}\n\n{}", text.trim_end()),
            text.replace('\n', "  \n"),
            text.replace('é', "e\u{301}"),
            text.replace(" MUST ", "\u{a0}MUST  "),
            text.replace("\n- ", "\n* "),
        ];
        for bytes in texts.map(String::into_bytes).into_iter().chain([utf16]) {
            assert_eq!(
                imported(name, &bytes).unwrap(),
                Workspace::of(name, text),
                "{}",
                String::from_utf8_lossy(&bytes)
            );
        }
    }
}

#[test]
fn headings_and_keywords_may_be_typed_loosely() {
    let loose = OPENSPEC.replace("### Requirement: ", "###REQUIREMENT：").replace("#### Scenario", "### scenario");
    assert_eq!(Workspace::of("spec.md", &loose.replace("**WHEN**", "When:")), Workspace::of("spec.md", OPENSPEC));
    let loose = SPEC_KIT
        .replace("**FR-001**:", "[x] **FR-001:**")
        .replace("**FR-002**:", "FR-002 -")
        .replace("**When**", "WHEN");
    assert_eq!(Workspace::of("spec.md", &loose), Workspace::of("spec.md", SPEC_KIT));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 600, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_damaged_source_is_refused_or_imported_for_good(
        sample in 0..SAMPLES.len(),
        damage in prop::collection::vec((0..900usize, prop::sample::select(&PIECES[..])), 1..4),
    ) {
        let (name, mut text) = (SAMPLES[sample].0, SAMPLES[sample].1.to_owned());
        damage.iter().for_each(|(at, piece)| text.insert_str(text.floor_char_boundary(at % text.len()), piece));
        match imported(name, text.as_bytes()) {
            Ok(mut workspace) => {
                prop_assert!(!workspace.knowledge().diagnostics.has_errors());
                prop_assert_eq!(intentc_intake::drift(&workspace.1[0], Some(text.as_bytes())), None);
                prop_assert!(workspace.changes(name, &text).iter().all(|change| *change == Change::Unchanged));
            }
            Err(faults) => prop_assert!(!faults.to_string().contains("would not be read"), "{}", faults),
        }
    }
}
