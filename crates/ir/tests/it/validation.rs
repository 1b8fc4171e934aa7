use intentc_base::Source;
use intentc_ir::{EntityAnswer, Intent, Limits, entity_queries, validate};

use crate::stages::{VOCABULARY, WHOLE_LANGUAGE, checked, codes, context, hashes};

fn check(name: &str, text: &str) {
    insta::assert_snapshot!(name, checked(text).unwrap_err().to_string());
}

#[test]
fn each_rule_reports_all_its_faults() {
    check("names", "a = ordr(id=OrderId('1'))\na = latest()\nput(value=damaged)");
    check("nested_steps", "put(value=latest().id)\nput(value=order(id=OrderId('1')))");
    check("moved_read", "put(value=r)\nnote(text='a')\nr = latest()");
    check("patterns", "latest() if 'a'.matches('(')");
    check("operands", "o = latest()\nrefund(order=o, reson=Reason('late'))\nnote(text='a', text='b')\nfetch()");
    check("labels", "first = latest()\nfirst = cart()\nput(value=frist) after firts\nput(value=True)");
    check(
        "types",
        "u = user(id=context.user)\norder(id=u.id)\norder(id='12')\nrefund(order=OrderId('1'), reason=Reason('lat'))",
    );
    check(
        "values",
        "input n: int\no = order(id=OrderId('x'))\nnote(text=o.coupon, about={di: 1}) if o.status == 'shiped'\nput(value=o.emial)",
    );
    check(
        "cycles",
        "a = search(query=b)\nb = search(query=a)\nput(value=w)\nw = put(value=r)\nlog(value=1)\nr = latest()",
    );
    check(
        "syntax",
        "order('1')\nnote(text=“a”)\nput(value=99999999999999999999)\nput(value=x) for x in [1]\nnote(text='a)",
    );
    check("block_if", "o = latest()\nif !o.refunded\n    refund(order=o, reason=Reason('late'))");
    check("bounds", "put(value=x) for x in [1, 2] max 1\nput(value=x) for x in [1] max 200000");
    check("empty", "# nothing");
}

#[test]
fn limits_are_the_callers() {
    let check = |limits: Limits| {
        let source = Source::new("test.intent", "a = latest()\nput(value=a)");
        let faults = validate(Intent::parse(&source).unwrap(), &VOCABULARY, &context(), &[], &limits).unwrap_err();
        faults.in_source(&source).to_string()
    };
    let usual = Limits::default;
    let tight = [Limits { steps: 1, ..usual() }, Limits { depth: 1, ..usual() }, Limits { bytes: 9, ..usual() }];
    insta::assert_snapshot!("limits", tight.map(check).join("\n"));
}

#[test]
fn an_id_must_resolve_unless_a_write_may_create_it() {
    let source = Source::new("test.intent", "order(id=OrderId('1'))\nput(value='2')\norder(id=OrderId('2'))");
    let intent = Intent::parse(&source).unwrap();
    let queries = entity_queries(&intent, &VOCABULARY, &context()).into_iter();
    let answers: Vec<_> = queries.map(|query| EntityAnswer { query, missing: Some("not found".into()) }).collect();
    let faults = validate(intent, &VOCABULARY, &context(), &answers, &Limits::default()).unwrap_err();
    insta::assert_snapshot!("unresolved", faults.in_source(&source).to_string());
}

#[track_caller]
fn check_codes(step: &str, expected: &str) {
    let text = format!("u = user(id=context.user)\no = latest()\nunknown = search(query=1)\n{step}");
    assert_eq!(checked(&text).err().map(|faults| codes(&faults)).unwrap_or_default(), expected, "{step}");
}

#[test]
fn a_domain_type_is_not_laundered() {
    for route in [
        "order(id=[#][0])",
        "order(id=[o.id, #][0])",
        "order(id={a: #}.a)",
        "order(id=o.refunded ? o.id : #)",
        "order(id=required(#))",
        "order(id=x) for x in [o.id, #] max 2",
        "order(id=u.orders.map(x, #)[0])",
        "order(id=[#].one(x, true))",
        "search(query=1, ids=[#])",
        "search(query=1, ids=u.orders + [#])",
        "note(text='', about={id: #})",
        "note(text='', about=[{id: #}][0])",
    ] {
        check_codes(&route.replace('#', "u.last_order"), "");
        for impostor in ["u.id", "'12'", "unknown", "unknown.id", "text(o.id)"] {
            check_codes(&route.replace('#', impostor), "type-mismatch");
        }
    }
    check_codes("order(id=OrderId(u.id))", "type-mismatch");
    check_codes("put(value=Order(unknown))", "type-mismatch");
}

#[test]
fn different_domain_types_never_compare() {
    for guard in ["o.id == #", "# in u.orders", "# in [o.id]", "[#] == u.orders", "{a: #} != {a: o.id}"] {
        check_codes(&format!("latest() if {}", guard.replace('#', "u.last_order")), "");
        check_codes(&format!("latest() if {}", guard.replace('#', "u.id")), "type-mismatch");
    }
    check_codes("latest() if (true ? u.id : o.email) == o.id", "type-mismatch");
}

#[test]
fn a_float_that_may_be_rounded_is_no_integer() {
    check_codes("search(query=1, limit=5.0)", "");
    check_codes("search(query=1, limit=-9007199254740993.0)", "type-mismatch");
}

#[test]
fn an_item_cannot_hide_a_label() {
    check_codes("put(value=o) for o in [1] max 1", "duplicate-label");
    check_codes("put(value=[1].map(o, o))", "duplicate-label");
}

#[test]
fn line_ends_and_tabs_change_nothing() {
    let wrapped = WHOLE_LANGUAGE.replace(" if ", " # why\n\tif ").replace(", ", ",\n\t").replace(" = ", "\t=\t");
    let wrapped = wrapped.replace("\"refunded \",\n\t", "\"refunded \", ");
    for end in ["\n", "\r\n", "\r", " \r\n\r\n"] {
        assert_eq!(hashes(&wrapped.replace('\n', end)), hashes(WHOLE_LANGUAGE), "{end:?}");
    }
}
