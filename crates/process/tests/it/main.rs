use std::time::Duration;

use intentc_process::{Ending, Program};

fn shell(script: &str) -> Program {
    Program::new("sh").args(["-c", script])
}

#[test]
fn gives_the_status_and_both_streams() {
    let finished = shell("printf out; printf err >&2; exit 3").run().unwrap();
    assert_eq!((finished.ending, &*finished.stdout, &*finished.stderr), (Ending::Exited(3), &b"out"[..], &b"err"[..]));
    assert!(!finished.succeeded());
    assert_eq!(shell("kill -TERM $$").run().unwrap().ending, Ending::Signalled(15));
}

#[test]
fn arguments_stay_text() {
    let finished = Program::new("printf").args(["%s|"]).args(["a b", "$HOME; *", ""]).run().unwrap();
    assert_eq!(finished.stdout, b"a b|$HOME; *||");
}

#[test]
fn sets_the_folder_and_the_environment() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("here"), "here ").unwrap();
    let program = shell("cat here -; echo $ADDED ${CARGO_PKG_NAME-gone}").folder(folder.path());
    assert_eq!(program.env("ADDED", "added").without_env("CARGO_PKG_NAME").run().unwrap().stdout, b"here added gone\n");
}

#[test]
fn input_larger_than_a_pipe_may_be_read_or_not() {
    let input: Vec<u8> = (0..3_000_000u32).map(|n| n as u8).collect();
    assert!(Program::new("cat").input(input.clone()).timeout(Duration::MAX).run().unwrap().stdout == input);
    assert!(Program::new("true").input(input).run().unwrap().succeeded());
}

#[test]
fn passing_a_limit_ends_the_whole_group() {
    let folder = tempfile::tempdir().unwrap();
    let with_child = |rest| shell(&format!("(sleep 1; touch survived) & {rest}")).folder(folder.path());
    let flood = with_child("yes").output_limit(1000).run().unwrap();
    assert_eq!((flood.ending, flood.stdout.len()), (Ending::OutputLimit, 1000));
    let slow = with_child("exec >&- 2>&-; sleep 600").timeout(Duration::from_millis(50)).run().unwrap();
    assert_eq!(slow.ending, Ending::TimedOut);
    std::thread::sleep(Duration::from_millis(1500));
    assert!(!folder.path().join("survived").exists());
}

#[test]
fn the_output_limit_counts_both_streams_exactly() {
    let ending = |limit| shell("printf abc; printf de >&2").output_limit(limit).run().unwrap().ending;
    assert_eq!((ending(5), ending(4)), (Ending::Exited(0), Ending::OutputLimit));
}

#[test]
fn a_grandchild_that_holds_the_pipes_is_not_waited_for() {
    let finished = shell("sleep 600 & printf $!").run().unwrap();
    assert!(finished.succeeded());
    assert!(shell(&format!("kill {}", String::from_utf8(finished.stdout).unwrap())).run().unwrap().succeeded());
}

#[test]
fn says_what_is_missing() {
    let program = Program::new("no-such-program").run().unwrap_err();
    assert!(program.is_missing() && program.to_string().starts_with("cannot start `no-such-program`: "));
    let folder = Program::new("true").folder("no-such-folder".as_ref()).run().unwrap_err();
    assert!(!folder.is_missing());
    assert_eq!(folder.to_string(), "cannot start `true`: there is no folder `no-such-folder`");
}
