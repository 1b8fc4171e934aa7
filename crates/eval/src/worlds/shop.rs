//! The example shop, stocked anew in a temporary folder.

use std::fmt::Display;
use std::sync::Arc;

use intentc_base::{Diagnostic, Source};
use intentc_engine::{Error, Result, Workspace};
use intentc_ir::{Extension, Operation, Vocabulary};
use intentc_run::{Backend, Call, Failure};
use intentc_tools::BackendConfig;
use intentc_tools::shop::{Shop, VOCABULARY};
use serde_json::Value;
use tempfile::TempDir;

use crate::{Instance, World};

const DATABASE: &str = "shop.db";

/// Times are left out, and a ticket's summary, which has no one right wording.
const STATE: &str = "SELECT json_object(
    'orders', (SELECT json_group_object(id, status) FROM orders),
    'refunds', (SELECT json_group_array(json_array(order_id, amount, reason) ORDER BY id) FROM refunds),
    'outbox', (SELECT json_group_array(json_array(order_id, recipient, template) ORDER BY id) FROM outbox),
    'tickets', (SELECT json_group_array(json_array(order_id, priority) ORDER BY id) FROM tickets))";

pub(super) fn vocabulary() -> Result<Vocabulary> {
    Ok(Vocabulary::default().extended(&[Extension::read(&Source::new("the example shop", VOCABULARY))?])?)
}

pub(super) fn serves(op: &str, operation: &Operation, example: &Vocabulary, workspace: &Workspace) -> bool {
    let configured = operation.backend.as_deref().and_then(|name| workspace.backend_config(name));
    (example.operations().get(op))
        .is_some_and(|own| own == operation || matches!(configured, Some(BackendConfig::Shop { .. })))
}

pub(super) struct Example;

struct Stocked {
    shop: Shop,
    folder: TempDir,
}

impl World for Example {
    fn fresh(&self) -> Result<Arc<dyn Instance>> {
        let folder = tempfile::tempdir().map_err(unusable)?;
        let database = folder.path().join(DATABASE);
        Shop::stock(&database).map_err(unusable)?;
        Ok(Arc::new(Stocked { shop: Shop::open(&database).map_err(unusable)?, folder }))
    }
}

impl Backend for Stocked {
    fn call(&self, call: &Call) -> std::result::Result<Value, Failure> {
        self.shop.call(call)
    }
}

impl Instance for Stocked {
    fn state(&self) -> Result<Value> {
        rusqlite::Connection::open(self.folder.path().join(DATABASE))
            .and_then(|connection| connection.query_row(STATE, [], |row| row.get(0)))
            .map_err(unusable)
    }
}

fn unusable(fault: impl Display) -> Error {
    Error::environment(Diagnostic::error("unwritable", format!("cannot keep a shop in a temporary folder: {fault}")))
}
