//! Bases, and what else is read from a repository.

use super::*;

#[test]
fn a_base_round_trips_in_a_fresh_clone() {
    isolated(|home| {
        for format in ["sha1", "sha256"] {
            let project = home.at(format);
            project.git(&format!("init --object-format={format}"));
            project.write("file", "1").write("folder/a", "1").write("gone", "1").write("same", "1");
            assert_eq!(project.repository().head(), None);
            let (first, first_files) = (project.base(), project.files());
            project.commit();
            project.remove("file").write("file/a", "").remove("gone").write("free", "");
            fs::remove_dir_all(project.0.join("folder")).unwrap();
            let mut files = project.write("folder", "").files();
            let base = project.repository().base_of(&files, &|path| path != "free").unwrap();
            assert_eq!(base.files.keys().collect::<Vec<_>>(), ["file", "file/a", "folder", "folder/a", "gone"]);
            project.commit();
            let clone = home.cloned("", &project, &format!("{format}-clone"));
            assert_eq!(clone.files(), files);
            files.remove("free");
            assert_eq!(clone.files_at(&base), Some(files));
            assert_eq!(clone.files_at(&first), Some(first_files));
        }
    });
}

#[test]
fn a_base_survives_a_rewording_but_not_a_squash_or_a_shallow_clone() {
    isolated(|home| {
        let project = home.project("p");
        let workspace = project.at("src");
        let (base, inner, files) = (project.base(), workspace.base(), project.files());
        project.git("commit --amend -m reworded");
        project.write("src/lib.rs", "later").commit();
        assert_eq!(project.files_at(&base), Some(files));
        assert_eq!(home.cloned("--depth 1", &project, "shallow").files_at(&base), None);

        project.git("checkout --orphan squashed");
        project.write("src/lib.rs", "2000\n").write("outside", "").commit();
        assert_eq!(project.files_at(&base), None);
        assert_eq!(workspace.files_at(&inner), Some(workspace.files()));
    });
}

#[test]
fn replacements_and_grafts_do_not_rewrite_history() {
    isolated(|home| {
        let project = home.project("p");
        let (base, files) = (project.base(), project.files());
        let head = project.write("secret", "").commit();
        project.git(&format!("replace {} {head}", base.commit.as_ref().unwrap()));
        project.write(".git/info/grafts", &format!("{head}\n"));
        assert_eq!(project.files_at(&base), Some(files));
    });
}

#[test]
fn a_bases_text_is_never_a_ref_or_an_option() {
    isolated(|home| {
        let project = home.project("p");
        for text in ["HEAD", "main", "--output=written", "", "a\0b", &"0".repeat(40)] {
            let base = Base { commit: Some(text.into()), tree: Some(text.into()), files: Files::new() };
            assert_eq!(project.files_at(&base), None, "{text}");
        }
        assert_eq!(project.changes(), NONE);
    });
}

#[test]
fn a_named_base_is_where_head_forked() {
    isolated(|home| {
        let project = home.project("p");
        let fork = project.base();
        project.git("branch work");
        project.write("on-main", "").commit();
        project.git("checkout work");
        project.write("on-work", "").commit();
        assert_eq!(project.repository().base_named("main").unwrap(), fork);

        let refused = |folder: &Folder, reference: &str, cause: &str| {
            let error = folder.repository().base_named(reference).unwrap_err();
            assert!(error.code == "bad-base" && error.message.contains(cause) && error.help.is_some(), "{error:?}");
        };
        refused(&project, "mian", "names no commit");
        refused(&project, "main..work", "names no commit");
        refused(&project, "--all", "not the name");
        refused(
            &home.cloned("--depth 1 --no-single-branch", &project, "shallow"),
            "origin/main",
            "no history in common",
        );
        project.git("tag main");
        refused(&project, "main", "ambiguous");
    });
}

#[test]
fn history_remembers_files_of_merged_branches_and_old_names() {
    isolated(|home| {
        let project = home.project("p");
        let workspace = project.at("w");
        workspace.write("records/old", "text").write("records-too/other", "").commit();
        project.git("checkout -b side");
        workspace.write("records/brief", "").commit();
        workspace.remove("records/brief").commit();
        project.git("checkout -b unmerged");
        workspace.write("records/unmerged", "").commit();
        project.git("checkout main");
        workspace.git("mv records/old records/new");
        project.commit();
        project.git("merge --no-commit side");
        workspace.write("records/merged", "").commit();
        let expected = ["records/brief", "records/merged", "records/new", "records/old"];
        assert_eq!(workspace.repository().ever_committed("records").unwrap().into_keys().collect::<Vec<_>>(), expected);
        assert_eq!(workspace.repository().ever_committed("").unwrap().len(), 5);
        assert_eq!(workspace.repository().ever_committed("absent/").unwrap().into_keys().collect::<Vec<_>>(), NONE);
    });
}

#[test]
fn the_person_is_as_much_as_is_set() {
    isolated(|home| {
        let project = home.project("p");
        assert_eq!(project.repository().person().as_deref(), Some("Test <test@example.com>"));
        home.git("config --global --unset user.email");
        assert_eq!(project.repository().person().as_deref(), Some("Test"));
        home.remove(".gitconfig");
        assert_eq!(project.repository().person(), None);
    });
}
