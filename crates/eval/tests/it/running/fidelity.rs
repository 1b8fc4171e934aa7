//! When a guess is the expected intent, and how it is shown to a suite's own rules.

use intentc_eval::{Case, Fidelity, FreeText, calls};
use intentc_ir::{Context, TypedValue};

use super::*;

#[test]
fn fidelity_forgives_only_spelling() {
    let exact = Bench::new().shop(&[case("a", "")]).cases.remove(0);
    let case = &mut Case { free_text: FreeText(vec!["create_ticket.summary".to_owned()]), ..exact.clone() };
    case.context = serde_json::from_value(json!({"values": {"mine": {"type": "OrderId", "value": "7"}}})).unwrap();
    let status = "update_status(order_ref=order, status=\"shipped\")";
    let ticket = |rest: &str| format!("create_ticket(order_ref=order, priority=\"low\"{rest})");
    let (plain, wordy, word) = (ticket(""), ticket(", summary=\"the lid broke\""), ticket(", summary=\"lid\""));
    let both = format!("{status}\n{plain}");
    let mail = |to: &str| format!("send_notification(recipient={to}, template=\"apology\", context=order)");
    let report = |kind: &str| format!("generate_report(kind={kind}, period=\"day\")");
    let reports = format!("{}\n{}", report("\"sales\""), report("\"refunds\""));
    for (guess, expected, fidelity) in [
        (&format!("x = {}", ticket(", summary=\"broken lid\"")), &wordy, Fidelity::Strict),
        (&wordy, &plain, Fidelity::Strict),
        (&plain, &word, Fidelity::Strict),
        (&format!("{} for k in [\"refunds\", \"sales\"] max 2", report("k")), &reports, Fidelity::Strict),
        (&format!("{plain}\n{status}"), &both, Fidelity::Loose),
        (&plain.replace("low", "high"), &plain, Fidelity::Loose),
        (&format!("{plain} if order.refunded"), &plain, Fidelity::Loose),
        (&format!("s = {status}\n{plain} after s"), &both, Fidelity::OtherDependencies),
        (&format!("{plain}\n{plain}"), &plain, Fidelity::OtherOperations),
        (&mail("\"someone@example.com\""), &mail("order.customer_email"), Fidelity::Loose),
    ] {
        let [got, wanted] = [guess, expected].map(|text| intent(&format!("{LOOKUP}\n{text}")));
        assert_eq!(Fidelity::of(&got, &wanted, case), Some(fidelity), "{guess}");
    }
    for guess in [&plain, &word] {
        let [got, wanted] = [guess, &wordy].map(|text| intent(&format!("{LOOKUP}\n{text}")));
        assert_eq!(Fidelity::of(&got, &wanted, &exact), Some(Fidelity::Loose), "only the suite says what is free text");
    }
    let [spelt, named] = ["\"7\"", "context.mine"].map(|id| intent(&format!("lookup_order(order_id={id})")));
    assert_eq!(Fidelity::of(&spelt, &named, case), Some(Fidelity::Strict));
    let [ill_typed, right] = ["order.id", "order.customer_email"].map(|to| intent(&format!("{LOOKUP}\n{}", mail(to))));
    assert!(matches!(Fidelity::of(&ill_typed, &right, case), Some(Fidelity::Invalid(_))));
    assert_eq!(Fidelity::of(&right, &ill_typed, case), None);
}

#[test]
fn references_are_spelt_by_the_number_of_their_call() {
    let written = r#"each = f(n=n) for n in [1, 2] max 2
b = g(id=Id("7"), price="$5", who=context.me)
h(x=[required(b.items[0]).id], y={"k": each[1].v}, z=text("to ", b.name, " at ", 3), whole=b)"#;
    let context = Context { values: [("me".to_owned(), TypedValue::plain("ann".into()))].into(), ..Context::default() };
    let spelt = calls::of_intent(&intent(written), &Default::default(), &context);
    let arguments = json!([
        { "n": 1 },
        { "n": 2 },
        { "id": "7", "price": "$5", "who": "ann" },
        { "x": ["$var3.items[0].id$"], "y": { "k": "$var2.v$" }, "z": "to $var3.name$ at 3", "whole": "$var3$" },
    ]);
    assert_eq!(spelt.iter().map(|call| json!(call.arguments)).collect::<Value>(), arguments);
    assert_eq!(calls::of_intent(&calls::as_intent(&spelt), &Default::default(), &context), spelt);
}
