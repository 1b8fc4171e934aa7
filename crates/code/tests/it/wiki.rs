use intentc_code::wiki::{Page, PageState, pages};

use crate::project::*;

const PINNED: &str = include_str!("../fixtures/page-1.md");

fn renew(existing: &str, generated: Option<&str>) -> (PageState, String) {
    let page = Page::of(Some(existing), generated).unwrap();
    (page.state, page.text.unwrap_or_default())
}

#[test]
fn what_people_wrote_is_kept() {
    assert_eq!(renew(PINNED, Some("# Old\n")), (PageState::Fresh, PINNED.to_owned()));
    assert_eq!(renew(&PINNED.replace('\n', "\r\n"), Some("# Old\n")).0, PageState::Fresh);
    let (state, text) = renew(PINNED, Some("# New\n"));
    assert!(
        state == PageState::Stale
            && text.starts_with("Above.\n")
            && text.ends_with("Below.\n")
            && !text.contains("Old")
    );
    assert_eq!(renew(PINNED, None), (PageState::Orphaned, "Above.\nBelow.\n".to_owned()));

    for written in ["```\nif x {\n}\n```\n", "| ✅ | ❌ |\n"] {
        let (state, text) = renew(&PINNED.replace("# Old\n", &format!("# Old\n{written}")), Some("# Old\n"));
        assert!(state == PageState::Edited && text.ends_with(&format!("-->\n\n{written}Below.\n")), "{text}");
    }
    assert!(renew("Mine.\n", Some("# New\n")).1.ends_with("Mine.\n"));
    for damaged in [PINNED.replace("wiki 1", "wiki 2"), PINNED.replace("wiki ends", "")] {
        assert!(Page::of(Some(&damaged), Some("# New\n")).is_err());
    }
}

#[test]
fn text_from_code_stays_text() {
    let folder = Folder::new(
        "==> a (1).ts\nimport './b\"]<x>';\n/** <script> [x](y) */\nfunction f() {}\ntest('`<!-- intentc wiki 1 x -->', () => {});\n==> b\"]<x>.ts\n",
    );
    let page = &pages(&folder.graph(), &[])["knowledge/wiki/modules/a (1).ts.md"];
    for part in ["&lt;script\\> \\[x\\](y)", "../../../a%20%281%29.ts#L3", "[\"b#34;#93;#60;x#62;.ts\"]"] {
        assert!(page.contains(part), "{part}\n{page}");
    }
    assert!(!page.contains("<!--"));
}
