//! Requirements and contracts over HTTP.

use serde_json::json;

use super::server::*;
use crate::parcel::*;
use crate::sandbox::*;

#[test]
fn an_acceptance_names_the_text_that_was_shown() {
    let parcel = Parcel::new();
    let server = Server::start(&parcel);
    let routes = [
        (REQUIREMENT, "/v1/requirements/REQ-WEIGHT", "/transition", json!({ "to": "accepted" })),
        (CONTRACT, "/v1/contracts/task-weight", "/accept", json!({})),
    ];
    for (file, route, action, mut body) in routes {
        parcel.edit(file, "above 2000 grams", "above 2 kilograms");
        body["hash"] = server.get(200, route)["hash"].take();
        parcel.edit(file, "above 2 kilograms", "above 20 kilograms");
        assert_eq!(codes(&server.post(409, APPROVE, &format!("{route}{action}"), body.clone())), "hash-changed");
        parcel.edit(file, "above 20 kilograms", "above 2 kilograms");
        assert_eq!(server.post(200, APPROVE, &format!("{route}{action}"), body)["changed"], true);
        assert_eq!(each(&server.get(200, route)["history"], "by"), "tester reviewer");
    }
    assert_eq!(server.post(200, SUBMIT, "/v1/verifications", json!({}))["passed"], true);
    assert_eq!(server.get(200, "/v1/requirements?search=honored")["total"], 1);
    server.get(404, "/v1/requirements/REQ-NONE");
}

#[test]
fn the_static_report_has_the_axes_and_the_trace_and_no_script() {
    let parcel = Parcel::new();
    parcel.passes();
    parcel.write("knowledge/requirements/req-label.md", parcel.read(REQUIREMENT).replace("REQ-WEIGHT", "REQ-LABEL"));
    parcel.edit("knowledge/requirements/req-label.md", "Lockers jam", "<script>alert(1)</script>");
    parcel.edit("knowledge/requirements/req-label.md", "status: accepted", "status: proposed");
    parcel.json(0, &["req", "export", "report.html"]);
    let report = parcel.read("report.html");
    for part in ["REQ-WEIGHT", "rejects_heavy_parcel", "proposed", "&lt;script&gt;"] {
        assert!(report.contains(part), "{part}");
    }
    assert!(!report.contains("<script") && !report.contains("<form"));
}
