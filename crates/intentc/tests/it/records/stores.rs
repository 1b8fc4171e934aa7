//! Stores that other versions have written.

use serde_json::Value;

use crate::sandbox::*;

const STORE: &str = ".intentc/store.db";

/// A dump of a real store: a parsed request that ran, and a run that waits for approval.
const FIRST: &str = include_str!("../../fixtures/store-1.sql");
/// A dump of a real store: two rounds of a request, gates, a run on Temporal, a keyed run that was rejected, a run
/// whose approval was renewed, and a write in doubt.
const NEWEST: &str = include_str!("../../fixtures/store-5.sql");

pub fn texts(folder: &Sandbox, sql: &str) -> Vec<String> {
    let database = folder.database(STORE);
    let mut query = database.prepare(sql).unwrap();
    query.query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
}

pub fn count(folder: &Sandbox, table: &str) -> usize {
    folder.database(STORE).query_row(&format!("SELECT count(*) FROM {table}"), [], |row| row.get(0)).unwrap()
}

pub fn tables(folder: &Sandbox) -> Vec<String> {
    texts(folder, "SELECT name FROM sqlite_schema WHERE type = 'table' ORDER BY name")
}

fn shop_with(dump: &str) -> Sandbox {
    let shop = Sandbox::shop();
    shop.write("intentc.toml", include_str!("../../fixtures/intentc-1.toml"));
    shop.write(".intentc/.gitignore", "*");
    shop.database(STORE).execute_batch(dump).unwrap();
    shop
}

pub fn shop_with_every_kind_of_record() -> Sandbox {
    shop_with(NEWEST)
}

/// Lists, explains and replays each run.
fn open_whole(shop: &Sandbox) -> Value {
    let runs = shop.json(0, &["runs"])["runs"].take();
    for run in runs.as_array().unwrap() {
        assert_eq!(shop.json(0, &["replay", string(&run["run"])])["provenance"], run["provenance"]);
        assert_eq!(shop.json(0, &["why", string(&run["run"])])["hash"], run["provenance"]);
    }
    runs
}

#[test]
fn a_store_of_format_one_opens_whole() {
    let shop = shop_with(FIRST);
    let runs = open_whole(&shop);
    assert_eq!(each(&runs, "status"), "waiting succeeded");
    shop.json(0, &["resume", string(&runs[0]["run"]), "--yes"]);
}

#[test]
fn a_store_of_the_newest_format_opens_whole() {
    let (shop, fresh) = (shop_with(NEWEST), Sandbox::shop());
    fresh.json(0, &["runs"]);
    let schema = |folder| texts(folder, "SELECT sql FROM sqlite_schema WHERE sql IS NOT NULL ORDER BY name");
    assert_eq!(schema(&shop), schema(&fresh), "a new schema needs a fixture of its own");
    tables(&shop).iter().for_each(|table| assert_ne!(count(&shop, table), 0, "{table}"));
    assert_eq!(
        each(&open_whole(&shop), "status"),
        "waiting succeeded declined succeeded succeeded succeeded succeeded"
    );
}

#[test]
fn keys_and_rounds_are_carried_over_from_format_four() {
    let shop = shop_with(NEWEST);
    let rows =
        || texts(&shop, "SELECT key || run FROM submission_keys UNION SELECT submission || run FROM earlier_rounds");
    let (before, back) = (
        rows(),
        "DROP TABLE earlier_rounds; PRAGMA user_version = 4;
        UPDATE submission_keys SET run = (SELECT number FROM runs WHERE id = run)",
    );
    shop.database(STORE).execute_batch(back).unwrap();
    shop.json(0, &["runs"]);
    assert_eq!(rows(), before);
}

#[test]
fn a_store_from_a_newer_version_is_refused_untouched() {
    for has_log in [false, true] {
        let shop = Sandbox::shop();
        shop.json(0, &["run", "refund.intent", "-y"]);
        let newer = shop.database(STORE);
        newer.set_db_config(rusqlite::config::DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, has_log).unwrap();
        newer.execute_batch("CREATE TABLE later (it TEXT); PRAGMA user_version = 999").unwrap();
        drop(newer);
        let files = || [STORE, ".intentc/store.db-wal"].map(|file| std::fs::read(shop.path(file)).ok());
        let before = files();
        assert_eq!(before[1].is_some(), has_log);
        for command in [&["runs"][..], &["run", "refund.intent", "-y"], &["prune", "--older-than", "1ms", "-y"]] {
            let said = shop.text(4, command);
            assert!(said.contains("version 999") && said.contains("upgrade intentc"), "{said}");
            assert!(files() == before, "{command:?} changed the store");
        }
    }
}
