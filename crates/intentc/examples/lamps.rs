use intentc::{Call, Failure, Runtime, json};

const VOCABULARY: &str = r#"
[types.Room]
values = ["hall", "kitchen"]

[operations.switch_lamp]
description = "Switch the lamp of a room on or off."
effect = "write"
params = { room = "Room", on = "boolean" }
returns = "boolean"
"#;

fn main() -> Result<(), intentc::Error> {
    let runtime = Runtime::open("lamps", VOCABULARY, |call: &Call| match call.op {
        "switch_lamp" => Ok(json!(call.args["on"])),
        other => Err(Failure::refused(format!("there is no `{other}`"))),
    })?;
    let plan = match std::env::args().nth(1) {
        Some(request) => runtime.parse(&request)?,
        None => {
            runtime.validate("input room: Room\nlit = switch_lamp(room=room, on=true)", &[("room", json!("hall"))])?
        }
    };
    print!("{plan}");
    let run = runtime.run(runtime.approve(plan, "the example")?)?;
    println!("{:?}: {:?}", run.status(), Vec::from_iter(run.results()));
    Ok(())
}
