use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use intentc_eval::{Case, Expected, Instance, ToolCall, public};
use intentc_ir::{Expr, Intent, Limits, Step, compile, validate};
use intentc_run::{
    Approval, Batch, Bindings, Call, Journal, JournalError, PROPOSAL_VERSION, Progress, Proposal, Recorded, drive,
};
use serde_json::{Value, json};

use super::{calls, folder, published, refusal};

fn address(zip: &str) -> Value {
    json!({"address1": "1 Kiln Lane", "address2": "", "city": "Clay", "country": "USA", "state": "OH", "zip": zip})
}

/// Each order holds two of mug 11 and one of jug 21. `#W1` is pending, `#W2` delivered and `#W3` processed.
fn files(domain: &str, reason: &str) -> [(&'static str, String); 2] {
    let variants = |all: &[(&str, f64)]| -> Value {
        let variant = |(id, price): &(&str, f64)| {
            (id.to_string(), json!({"item_id": id, "options": {"glaze": id}, "available": *id != "14", "price": price}))
        };
        all.iter().map(variant).collect()
    };
    let line = |product: &str, id: &str, price: f64| json!({"name": "", "product_id": product, "item_id": id, "price": price, "options": {"glaze": id}});
    let order = |id: &str, status: &str| {
        json!({
            "order_id": id, "user_id": "test_buyer_1", "address": address("11111"), "status": status, "fulfillments": [],
            "items": [line("1", "11", 10.1), line("1", "11", 10.1), line("2", "21", 20.0)],
            "payment_history": [{"transaction_type": "payment", "amount": 40.2, "payment_method_id": "paypal_1"}],
        })
    };
    let database = json!({
        "products": {
            "1": {"name": "Mug", "product_id": "1", "variants": variants(&[("11", 10.1), ("12", 10.3), ("13", 9.1), ("14", 1.0)])},
            "2": {"name": "Jug", "product_id": "2", "variants": variants(&[("21", 20.0), ("22", 25.0)])},
        },
        "users": {"test_buyer_1": {
            "user_id": "test_buyer_1", "name": {"first_name": "Test", "last_name": "Buyer"}, "address": address("11111"),
            "email": "buyer@example.com", "orders": ["#W1", "#W2", "#W3"],
            "payment_methods": {
                "paypal_1": {"source": "paypal", "id": "paypal_1"},
                "credit_card_1": {"source": "credit_card", "id": "credit_card_1", "brand": "visa", "last_four": "0000"},
                "gift_card_1": {"source": "gift_card", "id": "gift_card_1", "balance": 50},
                "gift_card_2": {"source": "gift_card", "id": "gift_card_2", "balance": 0.2},
            },
        }},
        "orders": {"#W1": order("#W1", "pending"), "#W2": order("#W2", "delivered"), "#W3": order("#W3", "processed")},
    });
    let script = json!({"domain": domain, "known_info": "You name is Test Buyer.", "reason_for_call": reason});
    let tasks = json!([{"id": "0", "user_scenario": {"instructions": script}, "evaluation_criteria": {"actions": []}}]);
    [("db.json", database.to_string()), ("tasks.json", tasks.to_string())]
}

fn case(reason: &str) -> Case {
    public::read(folder(&files("retail", reason)).path()).unwrap().unwrap().cases.remove(0)
}

struct Shop<'a>(&'a Case, Arc<dyn Instance>);

struct Unkept;

impl Journal for Unkept {
    fn record(&mut self, _: &Batch) -> Result<Recorded, JournalError> {
        Ok(Recorded::All)
    }
}

impl Shop<'_> {
    fn of(case: &Case) -> Shop<'_> {
        Shop(case, case.world.as_ref().unwrap().fresh().unwrap())
    }

    fn state(&self) -> Value {
        self.1.state().unwrap()
    }

    /// Straight to the tool, whose result must be of the declared type and whose failure must change nothing.
    fn call(&self, ToolCall { name, arguments }: &ToolCall) -> Result<Value, String> {
        let (operation, before) = (&self.0.vocabulary.operations()[name], self.state());
        let result = self.1.call(&Call { op: name, operation, args: arguments, idempotency_key: "" });
        match &result {
            Ok(value) => assert!(self.0.vocabulary.conform(value, &operation.returns).is_ok(), "{value}"),
            Err(_) => assert_eq!(self.state(), before),
        }
        result.map_err(|failure| failure.message)
    }

    /// Through the validator and the runtime. Says whether it succeeded, and whether a precondition failed.
    fn run(&self, call: &ToolCall) -> (bool, bool) {
        let step = Step::new(&call.name, call.arguments.iter().map(|(name, value)| (name, Expr::from(value.clone()))));
        let intent = Intent { inputs: Vec::new(), steps: vec![step] }.annotated(&self.0.vocabulary);
        let Ok(valid) = validate(intent, &self.0.vocabulary, &self.0.context, &[], &Limits::default()) else {
            return (false, true);
        };
        let proposal = Proposal { plan: compile(&valid), bindings: Bindings::default() };
        let (id, by, at) = ("a".to_owned(), "policy".to_owned(), String::new());
        let approval = Approval {
            id,
            proposal: proposal.hash(),
            hash_version: PROPOSAL_VERSION,
            by,
            at,
            expires: None,
            renewals: Vec::new(),
        };
        let approved = approval.covering(&proposal).unwrap();
        let report = drive(&approved, &[], Vec::new(), &*self.1, &mut Unkept, &AtomicBool::new(false)).unwrap();
        let is_barred = report.steps.iter().flat_map(|step| &step.conditions).any(|condition| !condition.held);
        (report.progress == Progress::Succeeded, is_barred)
    }

    fn balance(&self, card: &str) -> Value {
        let user = self.call(&tool("get_user_details", json!({"user_id": "test_buyer_1"}))).unwrap();
        user["payment_methods"][card]["balance"].clone()
    }
}

fn tool(name: &str, arguments: Value) -> ToolCall {
    calls(json!([[name, arguments]])).remove(0)
}

fn swap(name: &str, order: &str, old: &[&str], new: &[&str], method: &str) -> ToolCall {
    tool(name, json!({"order_id": order, "item_ids": old, "new_item_ids": new, "payment_method_id": method}))
}

fn modify(order: &str, old: &[&str], new: &[&str], method: &str) -> ToolCall {
    swap("modify_pending_order_items", order, old, new, method)
}

fn exchange(order: &str, old: &[&str], new: &[&str], method: &str) -> ToolCall {
    swap("exchange_delivered_order_items", order, old, new, method)
}

fn give_back(order: &str, items: &[&str], method: &str) -> ToolCall {
    tool("return_delivered_order_items", json!({"order_id": order, "item_ids": items, "payment_method_id": method}))
}

fn pay(order: &str, method: &str) -> ToolCall {
    tool("modify_pending_order_payment", json!({"order_id": order, "payment_method_id": method}))
}

fn cancel(order: &str, reason: &str) -> ToolCall {
    tool("cancel_pending_order", json!({"order_id": order, "reason": reason}))
}

fn readdress(id: &str, zip: &str) -> ToolCall {
    let (name, key) = if id.starts_with('#') {
        ("modify_pending_order_address", "order_id")
    } else {
        ("modify_user_address", "user_id")
    };
    let mut arguments = address(zip);
    arguments[key] = id.into();
    tool(name, arguments)
}

fn column(list: &Value, field: &str) -> Value {
    list.as_array().unwrap().iter().map(|item| item[field].clone()).collect()
}

#[test]
fn the_script_becomes_the_customers_own_words() {
    let case =
        case("You are young, and you're sure your_id is yours. If it helps you, you'd say you were out. Your call.");
    assert_eq!(
        case.request,
        "My name is Test Buyer. I am young, and I'm sure your_id is mine. If it helps me, I'd say I was out. My call."
    );
    assert_eq!(case.native.unwrap().tools.len(), 16);
    assert!(refusal(&files("airline", "")).contains("task `0` is of the domain `airline`"));
    assert!(refusal(&files("retail", "")[1..]).contains("db.json"));
}

#[test]
fn reads_find_what_is_there_now() {
    let case = case("");
    let shop = Shop::of(&case);
    let read = |name: &str, arguments: Value| shop.call(&tool(name, arguments)).ok();
    let by_name =
        |zip: &str| read("find_user_id_by_name_zip", json!({"first_name": "TEST", "last_name": "buyer", "zip": zip}));
    assert_eq!(read("find_user_id_by_email", json!({"email": "Buyer@Example.com"})).unwrap(), "test_buyer_1");
    assert_eq!(read("list_all_product_types", json!({})).unwrap(), r#"{"Jug":"2","Mug":"1"}"#);
    assert_eq!(read("get_item_details", json!({"item_id": "22"})).unwrap()["price"], 25.0);
    assert_eq!(read("get_product_details", json!({"product_id": "1"})).unwrap()["variants"]["14"]["available"], false);
    assert_eq!(read("get_order_details", json!({"order_id": "#W1"})).unwrap().get("return_items"), Some(&Value::Null));
    for wrong in [json!({"order_id": "W1"}), json!({}), json!({"order_id": "#W1", "more": 1})] {
        assert_eq!(read("get_order_details", wrong), None);
    }

    let untouched = shop.state();
    shop.call(&readdress("test_buyer_1", "22222")).unwrap();
    assert_eq!((by_name("11111"), by_name("22222")), (None, Some("test_buyer_1".into())));
    assert_eq!(Shop::of(&case).state(), untouched);
    assert_ne!(shop.state(), untouched);
    shop.call(&readdress("test_buyer_1", "11111")).unwrap();
    assert_eq!(shop.state(), untouched);
}

#[test]
fn the_calculator_follows_python() {
    let case = case("");
    let value = |expression: &str| Shop::of(&case).call(&tool("calculate", json!({"expression": expression}))).ok();
    let sums = [("2 + 2", "4.0"), ("1/3", "0.33"), ("-2**2", "-4.0"), ("2**3**2", "512.0"), ("-7 // 2", "-4.0")];
    let more = [("(1+2)*3-4-.5", "4.5"), ("0.125", "0.12"), ("0.375", "0.38"), ("2.675", "2.67")];
    for (expression, expected) in sums.into_iter().chain(more) {
        assert_eq!(value(expression).unwrap(), expected, "{expression}");
    }
    for wrong in ["", "1/0", "1//0", "1e3", "2 3", "(1", "1.2.3", "2 * * 3", "9**999", &"(".repeat(5000)] {
        assert_eq!(value(wrong), None, "{wrong}");
    }
}

#[test]
fn each_precondition_refuses_in_the_tool_and_where_it_can_in_the_vocabulary() {
    let case = case("");
    let (paid, modified) = (pay("#W1", "credit_card_1"), modify("#W1", &["21"], &["22"], "paypal_1"));
    let check = |first: Option<&ToolCall>, call: ToolCall, cause: &str, is_barred: bool| {
        let shop = Shop::of(&case);
        first.into_iter().for_each(|first| drop(shop.call(first).unwrap()));
        let message = shop.call(&call).unwrap_err();
        assert!(message.contains(cause), "{call:?}: {message}");
        assert_eq!(shop.run(&call), (false, is_barred), "{call:?}");
    };
    check(None, readdress("no_one_1", "1"), "no user", false);
    check(None, readdress("#W3", "1"), "status", true);
    check(None, pay("#W2", "gift_card_1"), "status", true);
    check(None, pay("#W1", "paypal_9"), "no payment method", false);
    check(None, pay("#W1", "paypal_1"), "already paid", true);
    check(None, pay("#W1", "gift_card_2"), "too low", false);
    check(Some(&paid), pay("#W1", "gift_card_1"), "exactly one", true);
    check(Some(&modified), pay("#W1", "gift_card_1"), "exactly one", true);
    check(Some(&modified), cancel("#W1", "no longer needed"), "status", true);
    check(Some(&modified), modify("#W1", &["11"], &["12"], "paypal_1"), "status", true);
    check(None, cancel("#W1", "too dear"), "reason", true);
    check(None, modify("#W1", &["11"], &["11"], "paypal_1"), "same", true);
    check(None, give_back("#W1", &["11"], "paypal_1"), "status", true);
    check(None, give_back("#W2", &["11"], "credit_card_1"), "original", true);
    check(None, give_back("#W2", &["11"], "gift_card_9"), "no payment method", false);
    check(None, give_back("#W2", &["21", "21"], "paypal_1"), "has 1 of", true);
    for (name, order) in [("modify_pending_order_items", "#W1"), ("exchange_delivered_order_items", "#W2")] {
        check(None, swap(name, "#W3", &["11"], &["12"], "paypal_1"), "status", true);
        check(None, swap(name, order, &["11"; 3], &["12"; 3], "paypal_1"), "has 2 of", true);
        check(None, swap(name, order, &["11"], &["12", "13"], "paypal_1"), "length", true);
        check(None, swap(name, order, &["11"], &["14"], "paypal_1"), "no available", false);
        check(None, swap(name, order, &["11"], &["22"], "paypal_1"), "no available", false);
        check(None, swap(name, order, &["11"], &["12"], "paypal_9"), "no payment method", false);
        check(None, swap(name, order, &["21"], &["22"], "gift_card_2"), "too low", false);
    }
    // 10.3 - 10.1 is a little over 0.2, and only an exchange rounds it.
    check(None, modify("#W1", &["11"], &["12"], "gift_card_2"), "too low", false);
    assert_eq!(Shop::of(&case).run(&exchange("#W2", &["11"], &["12"], "gift_card_2")), (true, false));
}

#[test]
fn a_cancellation_refunds_even_refunds() {
    let case = case("");
    let shop = Shop::of(&case);
    assert_eq!(shop.call(&pay("#W1", "gift_card_1")).unwrap()["status"], "pending");
    assert_eq!(shop.balance("gift_card_1"), 9.8);
    let order = shop.call(&cancel("#W1", "ordered by mistake")).unwrap();
    let history = &order["payment_history"];
    assert_eq!(
        column(history, "transaction_type"),
        json!(["payment", "payment", "refund", "refund", "refund", "refund"])
    );
    assert_eq!(column(history, "payment_method_id"), json!(["paypal_1", "gift_card_1", "paypal_1"].repeat(2)));
    assert_eq!(json!([order["status"], order["cancel_reason"]]), json!(["cancelled", "ordered by mistake"]));
    assert_eq!(shop.balance("gift_card_1"), 50.0);
}

#[test]
fn every_changed_line_gets_the_last_variants_price() {
    let case = case("");
    let shop = Shop::of(&case);
    let order = shop.call(&modify("#W1", &["11", "21"], &["13", "22"], "gift_card_1")).unwrap();
    assert_eq!(column(&order["items"], "item_id"), json!(["13", "11", "22"]));
    assert_eq!(column(&order["items"], "price"), json!([25.0, 10.1, 25.0]));
    assert_eq!(order["items"][0]["options"], json!({"glaze": "22"}));
    assert_eq!(shop.balance("gift_card_1"), 46.0);
    assert_eq!(shop.call(&readdress("#W1", "22222")).unwrap()["status"], "pending (item modified)");

    let shop = Shop::of(&case);
    let order = shop.call(&modify("#W1", &["11"], &["13"], "gift_card_2")).unwrap();
    let refund = json!({"transaction_type": "refund", "amount": 1.0, "payment_method_id": "gift_card_2"});
    assert_eq!((&order["payment_history"][1], shop.balance("gift_card_2")), (&refund, json!(1.2)));
}

#[test]
fn returns_and_exchanges_are_only_noted_with_their_lists_sorted() {
    let case = case("");
    let shop = Shop::of(&case);
    let order = shop.call(&give_back("#W2", &["21", "11", "11"], "gift_card_1")).unwrap();
    assert_eq!(json!([order["status"], order["return_items"]]), json!(["return requested", ["11", "11", "21"]]));
    assert_eq!(shop.state()["users"], json!({}));

    let shop = Shop::of(&case);
    let order = shop.call(&exchange("#W2", &["21", "11"], &["21", "13"], "gift_card_1")).unwrap();
    let noted = ["status", "exchange_items", "exchange_new_items", "exchange_price_difference"].map(|key| &order[key]);
    assert_eq!(json!(noted), json!(["exchange requested", ["11", "21"], ["13", "21"], -1.0]));
    assert_eq!((column(&order["items"], "item_id"), &shop.state()["users"]), (json!(["11", "11", "21"]), &json!({})));
}

#[test]
fn the_published_calls_fare_the_same_in_the_tools_and_through_the_runtime() {
    let Some(suite) = published("tau-retail") else { return };
    let (mut count, mut failed_reads, mut failed_writes, mut idle) = (0, Vec::new(), Vec::new(), Vec::new());
    for case in &suite.cases {
        let Expected::StateAfter(gold) = &case.expected else { panic!() };
        let (direct, compiled) = (Shop::of(case), Shop::of(case));
        for call in gold {
            let succeeds = direct.call(call).is_ok();
            assert_eq!(compiled.run(call).0, succeeds, "task {}: {call:?}", case.id);
            let writes = case.vocabulary.operations()[&call.name].effect.writes();
            let failed = if writes { &mut failed_writes } else { &mut failed_reads };
            failed.extend((!succeeds).then_some(&*case.id));
        }
        assert_eq!(compiled.state(), direct.state());
        idle.extend((direct.state() == Shop::of(case).state()).then_some(&*case.id));
        count += gold.len();
    }
    failed_reads.dedup();
    assert_eq!((suite.cases.len(), count), (74, 365));
    assert_eq!(failed_reads, ["2", "3", "4", "35", "37", "46", "47", "54", "67"]);
    assert_eq!(failed_writes, ["105"]);
    assert_eq!(idle, ["10", "24", "25", "50", "57", "67", "105"]);
}
