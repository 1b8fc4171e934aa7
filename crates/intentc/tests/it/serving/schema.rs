//! schemathesis, against the OpenAPI document.

use std::process::Command;

use super::server::*;
use crate::parcel::*;
use crate::sandbox::*;

#[test]
fn generated_requests_get_no_server_error_and_replies_fit_the_document() {
    let (parcel, shop) = (Parcel::new(), Sandbox::shop());
    let nothing = r#"{"steps":[],"unserved":[],"background":[],"needs_results":false}"#;
    let reply = serde_json::json!({ "choices": [{ "finish_reason": "stop", "message": { "content": nothing } }] });
    let model = crate::loopback::serve(move |_, _| reply.clone());
    let settings = format!("[model]\napi = 'openai'\nname = 'script'\nurl = '{model}/v1'\n");
    parcel.write("intentc.toml", settings + "[backends.shop]\nkind = 'shop'\ndatabase = 'target/shop.db'");
    parcel.write("target/shop.db", std::fs::read(shop.path("shop.db")).unwrap());
    parcel.write("vocabulary/shop.toml", shop.read("vocabulary/shop.toml"));
    parcel.commit();
    let server = Server::start(&parcel);
    let examples = std::env::var("INTENTC_API_EXAMPLES").unwrap_or("10".to_owned());
    for token in [SUBMIT, APPROVE] {
        // With real ids among the generated ones, requests get past "there is no such thing".
        let run = server.submit(REFUND);
        let ids = format!("['{}', '{}', 'REQ-WEIGHT', 'task-weight']", string(&run["run"]), string(&run["hash"]));
        let bound = ["run", "id", "unit", "body.hash"]
            .map(|name| format!("'{name}' = {{ dictionary = 'ids', probability = 0.7 }}\n"));
        let settings = format!(
            "[dictionaries.ids]\nvalues = {ids}\n[parameters]\n{}'query.wait' = 0\n'body.wait' = 0",
            bound.concat()
        );
        std::fs::write(parcel.outside("schemathesis.toml"), settings).unwrap();
        let checks = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance";
        let mut command = Command::new(format!("{SERVERS}/python/bin/schemathesis"));
        command.args([
            "run",
            &format!("{}/openapi.json", server.url),
            "--header",
            &format!("Authorization: Bearer {token}"),
        ]);
        command.args([
            "--checks",
            checks,
            "--max-examples",
            &examples,
            "--seed",
            "1",
            "--phases",
            "examples,coverage,fuzzing",
        ]);
        // The events of a run that waits never end.
        command.args(["--exclude-operation-id", "follow_run", "--request-timeout", "120"]);
        succeed(command.current_dir(parcel.outside("")).env("no_proxy", "*"));
    }
}
