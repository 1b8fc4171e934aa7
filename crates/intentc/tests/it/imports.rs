//! `vocab import`, overlays, untrusted values and the policy.

use serde_json::{Value, json};

use crate::sandbox::*;

fn tool(name: &str, read_only: bool, properties: Value) -> Value {
    let required: Vec<&String> = properties.as_object().unwrap().keys().collect();
    json!({ "name": name, "inputSchema": { "type": "object", "properties": properties, "required": required }, "annotations": { "readOnlyHint": read_only } })
}

fn mail(more: &[Value]) -> String {
    let text = json!({ "type": "string" });
    let tools = [tool("inbox", true, json!({})), tool("send", false, json!({ "to": text, "body": text }))];
    json!({ "tools": ([&tools[..], more].concat()) }).to_string()
}

fn imported() -> Sandbox {
    let folder = Sandbox::empty();
    folder.json(0, &["init"]);
    folder.write("mail.json", mail(&[]));
    assert_eq!(codes(&folder.json(0, &["vocab", "import", "mail.json"])), "no-backend");
    folder
}

fn names(folder: &Sandbox) -> String {
    each(&folder.json(0, &["vocab", "list"])["operations"], "name")
}

#[test]
fn an_import_with_no_backend_can_be_checked_but_not_run() {
    let folder = imported();
    folder.write("it.intent", "send(to='a', body='b')");
    folder.json(0, &["check", "it.intent"]);
    assert_eq!(codes(&folder.json(1, &["run", "it.intent", "-y"])), "no-backend");
}

#[test]
fn a_later_import_asks_before_it_widens_and_keeps_the_overlay() {
    let folder = imported();
    folder.write("vocabulary/mail.overlay.toml", "[operations.inbox]\nhidden = true");
    folder.json(0, &["vocab", "import", "mail.json"]);
    folder.write("mail.json", mail(&[tool("purge", false, json!({}))]));
    assert!(folder.json(3, &["vocab", "import", "mail.json"])["widenings"].to_string().contains("purge"));
    assert_eq!(names(&folder), "send");
    folder.json(0, &["vocab", "import", "mail.json", "--yes"]);
    assert_eq!(names(&folder), "send purge");
    folder.write("mail.json", mail(&[]));
    folder.json(0, &["vocab", "import", "mail.json"]);
}

#[test]
fn an_import_replaces_no_other_and_clashes_with_none_silently() {
    let folder = imported();
    folder.write("other/mail.json", json!([tool("fax", false, json!({}))]).to_string());
    assert_eq!(folder.json(0, &["vocab", "import", "other/mail.json"])["name"], "mail_2");
    assert_eq!(codes(&folder.json(1, &["vocab", "import", "other/mail.json", "--name", "work"])), "vocabulary-clash");
    folder.json(0, &["vocab", "import", "other/mail.json", "--name", "work", "--prefix", "work."]);
    assert_eq!(names(&folder), "inbox send fax work.fax");
    folder.write("vocabulary/male.overlay.toml", "");
    assert_eq!(codes(&folder.json(1, &["vocab", "list"])), "bad-overlay");
}

#[test]
fn an_openapi_import_writes_its_backend_and_keeps_the_rest_of_the_file() {
    let folder = imported();
    let paths = json!({ "/ping": { "get": { "operationId": "ping", "responses": {} } } });
    folder.write(
        "openapi.json",
        json!({ "openapi": "3.0.0", "servers": [{ "url": "http://127.0.0.1:1" }], "paths": paths }).to_string(),
    );
    assert_eq!(codes(&folder.json(0, &["vocab", "import", "openapi.json", "--name", "pings"])), "");
    let config = folder.read("intentc.toml");
    assert!(config.starts_with("# The root") && config.contains("[backends.pings]\nkind = \"http\""), "{config}");
    folder.json(3, &["vocab", "import", "openapi.json", "--name", "pings", "--url", "http://127.0.0.1:2"]);
    assert_eq!(folder.read("intentc.toml"), config);
}

#[test]
fn every_public_tool_list_imports_into_one_workspace() {
    let Some(data) = std::env::var_os("INTENTC_DATA") else {
        return eprintln!("skipped: INTENTC_DATA does not name the folder of public data");
    };
    let folder = Sandbox::empty();
    folder.json(0, &["init"]);
    for list in ["everything", "filesystem", "git", "github", "memory", "time"] {
        folder.json(0, &["vocab", "import", &format!("{}/mcp-tools/{list}.json", data.display())]);
    }
    assert_eq!(names(&folder).split(' ').count(), 167);
    folder.json(0, &["vocab", "check"]);
}

/// A shop in which a customer's name is what a stranger wrote.
fn distrustful_shop() -> Sandbox {
    let shop = Sandbox::shop();
    shop.edit("vocabulary/shop.toml", "resolves = true", "resolves = true\nuntrusted = true");
    shop
}

#[test]
fn an_untrusted_value_is_shown_at_approval_and_refused_where_it_is_protected() {
    let shop = distrustful_shop();
    assert!(shop.text(3, &["run", "refund.intent"]).contains("UNTRUSTED: recipient"));
    shop.edit(
        "vocabulary/shop.toml",
        "returns = \"Notification\"",
        "returns = \"Notification\"\nprotected = ['recipient']",
    );
    shop.edit("refund.intent", "order.customer_email", "EmailAddress(text(order.customer_name, '@example.com'))");
    assert_eq!(codes(&shop.json(1, &["run", "refund.intent", "-y"])), "untrusted-value");
}

#[test]
fn the_policy_says_what_runs_without_asking() {
    let allowed = "[policy]\nallow = ['issue_refund', 'send_notification']\n";
    let cases = [
        (Sandbox::shop(), allowed.to_owned(), 0),
        (Sandbox::shop(), "[policy]\nallow = ['issue_refund']\n".to_owned(), 3),
        (Sandbox::shop(), format!("{allowed}max_writes = 1"), 3),
        (Sandbox::shop(), format!("{allowed}ask = ['lookup_order']"), 3),
        (Sandbox::shop(), format!("{allowed}ask = ['lookup_ordr']"), 1),
        (distrustful_shop(), allowed.to_owned(), 3),
    ];
    for (shop, policy, exit) in cases {
        shop.write("intentc.toml", shop.read("intentc.toml") + &policy);
        shop.json(exit, &["run", "refund.intent"]);
        assert_eq!(shop.refunds_and_mail() == (1, 1), exit == 0, "{policy}");
    }
}

#[test]
fn a_condition_sees_the_entity_behind_an_id_and_the_context_fixes_an_operand() {
    let shop = Sandbox::shop();
    let by_id = r#"params = { order_id = "OrderId" }
supplied.status = { type = "OrderStatus", value = "context.state" }
sees = { order = "order_id" }
requires = ["order.status == 'pending'"]"#;
    shop.edit("vocabulary/shop.toml", "params = { order_ref = \"Order\", status = \"OrderStatus\" }", by_id);
    shop.edit("vocabulary/shop.toml", "{order_ref} to", "{order_id} to");
    shop.write("it.intent", "update_status(order_id=OrderId('4599'))");
    assert!(shop.text(1, &["check", "it.intent"]).contains("context.state"));
    shop.write(
        "intentc.toml",
        shop.read("intentc.toml") + "[context]\nstate = { type = 'OrderStatus', value = 'shipped' }",
    );
    let run = shop.json(0, &["run", "it.intent", "-y"]);
    assert_eq!(run["steps"][0]["args"], json!({ "order_id": "4599", "status": "shipped" }));
    shop.json(0, &["replay", string(&run["run"])]);
    assert_eq!(codes(&shop.json(1, &["run", "it.intent", "-y"])), "precondition-failed");
    shop.edit("it.intent", "4599", "9999");
    assert_eq!(codes(&shop.json(1, &["check", "it.intent"])), "unresolved-entity");
}

#[test]
fn work_over_one_page_says_so() {
    let folder = Sandbox::empty();
    folder.write("intentc.toml", "[backends.local]\nkind = 'program'");
    folder.write("page.json", r#"{"items": ["a"], "next_cursor": "b"}"#);
    let operations = r#"backend = "local"
[operations]
list = { effect = "read", params = { cursor = "string?" }, call = { command = ["cat", "page.json"], output = "json" } }
mark = { params = { name = "string" }, call = { command = ["touch", "--", "{name}"] } }"#;
    folder.write("vocabulary/pages.toml", operations);
    folder.write("it.intent", "page = list()\nmark(name=item) for item in page.items max 5");
    assert!(folder.text(3, &["run", "it.intent"]).contains("may be just one page"));
    assert_eq!(codes(&folder.json(0, &["run", "it.intent", "-y"])), "one-page");
    assert!(folder.path("a").exists());
}

#[test]
fn an_intent_runs_against_an_http_service_and_its_secret_is_recorded_nowhere() {
    let (sender, requests) = std::sync::mpsc::channel();
    let url = crate::loopback::serve(move |head, body| {
        sender.send(format!("{} {body}", head[0])).unwrap();
        json!({ "id": 1152921504606846979u64, "echo": head.iter().find(|line| line.to_lowercase().starts_with("authorization")) })
    });
    let document = "openapi: 3.0.0
security: [{ token: [] }]
components:
  securitySchemes: { token: { type: http, scheme: bearer } }
  responses:
    Pet: { content: { application/json: { schema: { properties: { id: { type: integer }, echo: { type: string } } } } } }
paths:
  /pets/{name}:
    get:
      operationId: getPet
      parameters: [{ name: name, in: path, required: true, schema: { type: string } }]
      responses: { '200': { $ref: '#/components/responses/Pet' } }
  /visits:
    post:
      operationId: bookVisit
      requestBody: { required: true, content: { application/json: { schema: { properties: { pet: { type: integer } } } } } }
      responses: { '200': { $ref: '#/components/responses/Pet' } }
";
    let folder = Sandbox::empty();
    folder.json(0, &["init"]);
    folder.write("pets.yaml", document);
    folder.json(0, &["vocab", "import", "pets.yaml", "--url", &url]);
    folder.write("it.intent", "pet = getPet(name='a/b?c')\nbookVisit(pet=pet.id)");
    assert!(folder.text(4, &["run", "it.intent", "-y"]).contains("PETS_TOKEN"));
    let run = json(0, folder.command(&["run", "it.intent", "-y", "--format", "json"]).env("PETS_TOKEN", "open-sesame"));
    let sent: Vec<String> = requests.try_iter().collect();
    assert_eq!(sent, ["GET /pets/a%2Fb%3Fc HTTP/1.1 ", r#"POST /visits HTTP/1.1 {"pet":1152921504606846979}"#]);
    let provenance = folder.json(0, &["why", string(&run["run"])]).to_string();
    assert!(provenance.contains("Bearer [secret]") && !provenance.contains("open-sesame"));
}

#[test]
fn one_services_operations_are_never_sent_to_another() {
    let folder = imported();
    let document = |server: &str, path: &str| {
        let paths = json!({ "/health": { "get": { "responses": {} } }, path: { "post": { "responses": {} } } });
        json!({ "openapi": "3.0.0", "servers": [{ "url": format!("http://127.0.0.1:1/{server}") }], "paths": paths })
            .to_string()
    };
    folder.write("openapi.json", document("orders", "/orders"));
    folder.json(0, &["vocab", "import", "openapi.json"]);
    folder.write("swagger.json", document("mail", "/mail"));
    assert_eq!(codes(&folder.json(1, &["vocab", "import", "swagger.json", "-y"])), "vocabulary-clash");
    let again = ["vocab", "import", "swagger.json", "-y", "--name", "openapi"];
    assert_eq!(codes(&folder.json(1, &again)), "other-service");
    assert_eq!(
        codes(&folder.json(1, &[&again[..], &["--url", "http://u:secret@127.0.0.1:1"]].concat())),
        "bad-backend"
    );
    folder.json(2, &[&again[..], &["--secret", "TOKEN"]].concat());

    folder.edit("intentc.toml", "url =", "# Staging.\nurl =");
    assert_eq!(codes(&folder.json(0, &[&again[..], &["--url", "http://127.0.0.1:2"]].concat())), "import-narrows");
    assert!(folder.read("intentc.toml").contains("# Staging.\nurl = \"http://127.0.0.1:2\""));
}
