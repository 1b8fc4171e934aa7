//! Downloads from a loopback server.

use std::io::{BufRead, BufReader};
use std::net::TcpListener;
use std::sync::mpsc::{Receiver, channel};

use super::*;

const BODY: &str = "0123456789abcdefghij";

fn reply(status: u16, length: usize, body: &str) -> String {
    format!("HTTP/1.1 {status} X\r\nconnection: close\r\ncontent-length: {length}\r\n\r\n{body}")
}

fn whole(status: u16, body: &str) -> String {
    reply(status, body.len(), body)
}

/// A hub that gives these replies in turn, and the requests that it got.
fn serve(replies: Vec<String>) -> (Hub, Receiver<String>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let hub = Hub::new(&format!("http://{}/", listener.local_addr().unwrap()), Some("secret".into())).unwrap();
    let (sender, requests) = channel();
    std::thread::spawn(move || {
        for reply in replies {
            let (mut stream, _) = listener.accept().unwrap();
            let lines = BufReader::new(&stream).lines().map(Result::unwrap).take_while(|line| !line.is_empty());
            let _ = sender.send(lines.collect::<Vec<_>>().join("\n"));
            stream.write_all(reply.as_bytes()).unwrap();
        }
    });
    (Hub { first_pause: Duration::ZERO, ..hub }, requests)
}

fn repository() -> Repository {
    Repository::parse("owner/model").unwrap()
}

fn listed() -> Listed {
    let lfs = Some(LargeFile { oid: format!("{:x}", Sha256::digest(BODY)) });
    Listed { path: "weights".into(), size: BODY.len() as u64, lfs }
}

/// Downloads over what an earlier run `left`. Gives the outcome, the file, and where each request started.
fn check(left: &str, replies: Vec<String>) -> (Result<(), String>, String, Vec<u64>) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("weights");
    fs::write(&path, left).unwrap();
    let (hub, requests) = serve(replies);
    let outcome = hub.download(&repository(), &listed(), folder.path()).map_err(|error| error.0);
    let start = |request: String| {
        assert!(request.starts_with("GET /owner/model/resolve/main/weights ") && request.contains("Bearer secret"));
        request.split_once("range: bytes=").map_or(0, |(_, rest)| rest.split('-').next().unwrap().parse().unwrap())
    };
    (outcome, fs::read_to_string(path).unwrap(), requests.try_iter().map(start).collect())
}

#[test]
fn a_dropped_connection_and_a_busy_server_are_resumed_from() {
    let replies = vec![reply(200, 20, &BODY[..5]), whole(503, ""), whole(206, &BODY[5..])];
    assert_eq!(check("", replies), (Ok(()), BODY.into(), vec![0, 5, 5]));
}

#[test]
fn an_earlier_run_is_continued() {
    assert_eq!(check(&BODY[..8], vec![whole(206, &BODY[8..])]), (Ok(()), BODY.into(), vec![8]));
    assert_eq!(check(BODY, vec![]), (Ok(()), BODY.into(), vec![]));
}

#[test]
fn a_server_that_ignores_ranges_starts_the_file_again() {
    assert_eq!(check(&BODY[..8], vec![whole(200, BODY)]), (Ok(()), BODY.into(), vec![8]));
}

#[test]
fn a_damaged_leftover_is_fetched_afresh() {
    assert_eq!(check("xxxx", vec![whole(206, &BODY[4..]), whole(200, BODY)]), (Ok(()), BODY.into(), vec![4, 0]));
    assert_eq!(check(&BODY.repeat(2), vec![whole(200, BODY)]), (Ok(()), BODY.into(), vec![0]));
}

#[test]
fn a_wrong_checksum_is_refused_and_discarded() {
    let (outcome, file, _) = check("", vec![whole(200, &BODY.to_uppercase())]);
    assert!(outcome.unwrap_err().contains("has the SHA-256"));
    assert_eq!(file, "");
}

#[test]
fn giving_up_keeps_what_arrived() {
    let replies = vec![reply(200, 20, &BODY[..5]), whole(503, ""), whole(503, ""), whole(503, "")];
    let (outcome, file, _) = check("", replies);
    assert!(outcome.unwrap_err().ends_with("503 Service Unavailable; run the command again to resume"));
    assert_eq!(file, BODY[..5]);
}

#[test]
fn a_pin_outranks_the_hub() {
    let pinned = Repository { pins: &[("weights", "00")], ..repository() };
    let error = serve(vec![]).0.download(&pinned, &listed(), tempfile::tempdir().unwrap().path()).unwrap_err();
    assert!(error.0.contains("not the file that this version of intentc expects"), "{error}");
}

#[test]
fn an_unknown_repository_says_what_to_check() {
    let error = serve(vec![whole(404, "")]).0.fetch(&repository(), tempfile::tempdir().unwrap().path()).unwrap_err();
    assert!(error.0.contains("owner/model") && error.0.contains("check the model's name"), "{error}");
}

#[test]
fn an_unsupported_model_is_refused_before_its_weights_are_fetched() {
    let config = r#"{"model_type":"gpt2"}"#;
    let listing =
        r#"[{"path":"config.json","size":21},{"path":"tokenizer.json","size":2},{"path":"model.safetensors"}]"#;
    let (hub, requests) = serve(vec![whole(200, listing), whole(200, config), whole(200, "{}")]);
    let error = hub.fetch(&repository(), tempfile::tempdir().unwrap().path()).unwrap_err();
    assert_eq!(error.0, r#"cannot use owner/model: the architecture "gpt2" is not supported; smollm3 and llama are"#);
    assert_eq!(requests.try_iter().count(), 3);
}

#[test]
fn a_list_of_files_is_read_only_so_far() {
    let endless = reply(200, usize::MAX / 2, &" ".repeat(LONGEST_LISTING as usize + 1));
    let error = serve(vec![endless]).0.fetch(&repository(), tempfile::tempdir().unwrap().path()).unwrap_err();
    assert!(error.0.ends_with("answered with more than 4194304 bytes"), "{error}");
}
