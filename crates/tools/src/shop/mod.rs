//! The example shop: orders in a SQLite database of its own, with an outbox table in place of email.

use std::path::{Path, PathBuf};

use intentc_run::{Backend, Call, Failure};
use rusqlite::{Connection, OpenFlags, OptionalExtension, Params};
use serde_json::Value;

pub const VOCABULARY: &str = include_str!("vocabulary.toml");

pub struct Shop {
    database: PathBuf,
}

impl Shop {
    /// Makes a new shop's database.
    pub fn stock(database: &Path) -> rusqlite::Result<()> {
        let stocked =
            Connection::open(database)?.execute_batch(concat!("BEGIN;", include_str!("stock.sql"), "COMMIT;"));
        // An empty file would pass for a shop the next time.
        stocked.inspect_err(|_| drop(std::fs::remove_file(database)))
    }

    pub fn open(database: &Path) -> Result<Shop, Failure> {
        let shop = Shop { database: database.to_owned() };
        shop.connect()?;
        Ok(shop)
    }

    fn connect(&self) -> Result<Connection, Failure> {
        Connection::open_with_flags(&self.database, OpenFlags::SQLITE_OPEN_READ_WRITE).map_err(|fault| {
            Failure::unavailable(format!("{fault}; `intentc init --example shop` makes the shop's database"))
        })
    }

    /// Runs one statement, which is one transaction, and gives the JSON in its first column.
    fn query(&self, sql: &str, params: impl Params) -> Result<Option<Value>, Failure> {
        let connection = self.connect()?;
        let row = || {
            let transaction = connection.unchecked_transaction()?;
            let row = transaction.query_row(sql, params, |row| row.get(0)).optional()?;
            transaction.commit().map(|()| row)
        };
        row().map_err(|fault| match fault.sqlite_error_code() {
            Some(rusqlite::ErrorCode::ConstraintViolation) => Failure::refused(fault),
            _ => Failure::unavailable(fault),
        })
    }
}

const ORDER: &str =
    "json_object('id', id, 'customer_name', customer_name, 'customer_email', customer_email, 'item', item,
    'total', total, 'status', status,
    'refunded', json(iif(orders.id IN (SELECT order_id FROM refunds), 'true', 'false')))";

impl Backend for Shop {
    fn call(&self, call: &Call) -> Result<Value, Failure> {
        let text = |name: &str| call.args.get(name).and_then(Value::as_str);
        let order =
            ["order_ref", "context"].iter().find_map(|name| call.args.get(*name)?["id"].as_str()).or(text("order_id"));
        let found = match call.op {
            "lookup_order" => self.query(&format!("SELECT {ORDER} FROM orders WHERE id = ?"), [order]),
            "update_status" => self.query(&format!("UPDATE orders SET status = ? WHERE id = ? RETURNING {ORDER}"), [text("status"), order]),
            "issue_refund" => self.query(
                "INSERT INTO refunds (order_id, amount, reason) SELECT id, total, ? FROM orders WHERE id = ?
                RETURNING json_object('id', id, 'order_id', order_id, 'amount', amount, 'reason', reason)",
                [text("reason"), order],
            ),
            "send_notification" => self.query(
                "INSERT INTO outbox (recipient, template, order_id, subject) SELECT ?, ?, id, ? || id FROM orders WHERE id = ?
                RETURNING json_object('id', id, 'recipient', recipient, 'subject', subject)",
                [text("recipient"), text("template"), Some(subject(text("template"))), order],
            ),
            "create_ticket" => self.query(
                "INSERT INTO tickets (order_id, priority, summary) SELECT id, ?, ? FROM orders WHERE id = ?
                RETURNING json_object('id', id, 'order_id', order_id, 'priority', priority)",
                [text("priority"), text("summary"), order],
            ),
            "generate_report" => self.query(
                "SELECT json_object('kind', ?1, 'period', ?2, 'count', count(*), 'total', round(total(amount), 2))
                FROM (SELECT 'sales' AS kind, total AS amount, created_at FROM orders WHERE status != 'cancelled'
                    UNION ALL SELECT 'refunds', amount, created_at FROM refunds)
                WHERE kind = ?1 AND created_at >= datetime('now', iif(?2 = 'week', '-7 days', '-1 ' || ?2))",
                [text("kind"), text("period")],
            ),
            other => return Err(Failure::refused(format!("the shop has no operation `{other}`"))),
        };
        found?.ok_or_else(|| Failure::refused(format!("the shop has no order {}", order.unwrap_or_default())))
    }
}

fn subject(template: Option<&str>) -> &'static str {
    match template {
        Some("refund_processing") => "We are processing your refund for order ",
        Some("order_shipped") => "We have shipped order ",
        Some("order_cancelled") => "We have cancelled order ",
        Some("apology") => "We are sorry about order ",
        _ => "About order ",
    }
}
