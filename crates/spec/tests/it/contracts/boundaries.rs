use intentc_spec::contract::{Banned, PathSet};

use super::{codes, edited, read, sound};

#[test]
fn a_prohibition_forbids_paths_or_bans_text() {
    let cases: [(&str, &[&str], &[&str]); 21] = [
        ("- secret/", &["secret/"], &[]),
        ("+ secret", &["secret"], &[]),
        ("* Cargo.toml, .gitignore and Makefile", &["Cargo.toml", ".gitignore", "Makefile"], &[]),
        ("1. `secret/**` (keys live here)", &["secret/**"], &[]),
        ("- a.rs、b/**（备注)", &["a.rs", "b/**"], &[]),
        ("-secret\\keys", &["secret/keys"], &[]),
        ("```\n- secret/**\n```", &["secret/**"], &[]),
        ("- Do not modify\n  `secret/**`; it is private.", &["secret/**"], &[]),
        ("- Never touch any files under secret/ or keys/", &["secret/", "keys/"], &[]),
        ("- `secret/**` must not be changed", &["secret/**"], &[]),
        ("- 不要修改secret/**目录", &["secret/**"], &[]),
        ("- 不要改动 src/a.rs 中的验证逻辑", &[], &[]),
        ("- Do not change the meaning of `version`", &[], &[]),
        ("- Do not use `.unwrap()` or\n  `unsafe`", &[], &[".unwrap()", "unsafe"]),
        ("- Never use `f64`; use `Decimal`", &[], &["f64"]),
        ("- don't use panic! in `src/api/`", &[], &["panic!"]),
        ("- No `unsafe`", &[], &["unsafe"]),
        ("- no `console.log`", &[], &["console.log"]),
        ("- `dbg!`", &[], &["dbg!"]),
        ("- 禁止\n  使用 `todo!` 宏", &[], &["todo!"]),
        ("- Do not use:\n  - `eval`\n  - `exec`", &[], &["eval", "exec"]),
    ];
    let mut wrong = Vec::new();
    for (bullet, paths, fragments) in cases {
        let contract = sound(&edited("- src/**", &format!("- src/**\n### Not allowed\n{bullet}")));
        let banned: Vec<&str> = contract.banned.iter().map(|banned| banned.fragment.as_str()).collect();
        if contract.forbidden.patterns() != paths || banned != fragments || contract.allowed.patterns() != ["src/**"] {
            wrong.push(format!("{bullet}: {:?} {banned:?}", contract.forbidden.patterns()));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn patterns_cover() {
    for (pattern, inside, outside) in [
        ("src", "src/a/b.rs", "src2/a.rs"),
        ("./src/", "src/a.rs", "a/src/a.rs"),
        ("src/*", "src/a.rs", "src/a/b.rs"),
        ("src/**.rs", "src/a/b.rs", "src/a.md"),
        ("**/*.md", "README.md", "a.rs"),
        ("app/[id].tsx", "app/[id].tsx", "app/i.tsx"),
        ("t/{{name}}", "t/{{name}}/a", "t/name/a"),
        ("*.{rs,toml}", "Cargo.toml", "a.md"),
        ("key[0-9]", "key1", "keys"),
    ] {
        let set = PathSet::new(&[pattern.to_owned()]).unwrap();
        assert_eq!((set.covering(inside), set.covering(outside)), (Some(pattern), None));
    }
}

#[test]
fn banned_text_is_found_whatever_its_spacing() {
    let lines = |fragment: &str, text| Banned { fragment: fragment.to_owned(), rule: String::new() }.lines_in(text);
    assert_eq!(lines(".unwrap()", "a.unwrap_or(1);\nb . unwrap ( );\nc.\nunwrap()"), [2, 3]);
    assert_eq!(lines(".expect()", "a.expect(\"b\")"), [1]);
    assert_eq!(lines("f64", "buf64\nf64x\n1.0f64\nas f64"), [3, 4]);
    assert_eq!(lines("todo!", "todo != 1\ntodo !{}"), [2]);
    assert!(Banned::searches("a/b.tsx") && !Banned::searches("specs/a.spec.md"));
}

#[test]
fn a_rule_that_is_too_large_to_check_is_refused() {
    let nested = format!("- `{}a,b{}`", "{".repeat(300), "}".repeat(300));
    for (bullet, code) in [(nested, "bad-path"), (format!("- {}", "a/b, ".repeat(100_000)), "bad-value")] {
        assert_eq!(codes(&read(&[("specs/task.spec.md", &edited("- src/**", &bullet))]).diagnostics), [code]);
    }
}
