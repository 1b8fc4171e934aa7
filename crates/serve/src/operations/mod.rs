//! The operations. A struct is one's input, and its comment is the description that agents and the OpenAPI document get.

mod calls;
mod code;
mod deciding;
mod governing;
mod requirements;
mod run;
mod runs;
mod submitting;
mod vocabulary;
mod work;

use std::borrow::Cow;

use intentc_base::{Diagnostic, Diagnostics};
use intentc_engine::Result;
use schemars::generate::SchemaSettings;
use schemars::transform::RestrictFormats;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

pub(crate) use self::run::{Run, Step, WaitsFor};
use crate::clients::Right;
use crate::service::Session;

pub(crate) static OPERATIONS: [Entry; 24] = [
    Entry::of::<vocabulary::ListOperations>(),
    Entry::of::<submitting::CheckIntent>(),
    Entry::of::<submitting::Submit<submitting::Intent>>(),
    Entry::of::<submitting::Submit<submitting::Request>>(),
    Entry::of::<runs::ListRuns>(),
    Entry::of::<runs::GetRun>(),
    Entry::of::<runs::ResumeRun>(),
    Entry::of::<runs::Why>(),
    Entry::of::<calls::TakeCalls>(),
    Entry::of::<calls::GiveOutcome>(),
    Entry::of::<deciding::Approve>(),
    Entry::of::<deciding::Reject>(),
    Entry::of::<deciding::Correct>(),
    Entry::of::<deciding::Answer>(),
    Entry::of::<requirements::ListRequirements>(),
    Entry::of::<requirements::GetRequirement>(),
    Entry::of::<requirements::GetContract>(),
    Entry::of::<governing::MoveRequirement>(),
    Entry::of::<governing::AcceptContract>(),
    Entry::of::<governing::GiveReview>(),
    Entry::of::<code::FindCode>(),
    Entry::of::<code::ShowCode>(),
    Entry::of::<work::Bundle>(),
    Entry::of::<work::Verify>(),
];

trait Operation: DeserializeOwned + JsonSchema {
    const SPEC: Spec;
    type Reply: Serialize + JsonSchema;

    fn perform(self, session: &Session) -> Result<Self::Reply>;
}

pub(crate) struct Spec {
    pub name: &'static str,
    pub is_post: bool,
    /// `{member}` stands for a member of the input. The others are in the query or, for a POST, in the body.
    pub path: &'static str,
    /// Any client may use one that needs none.
    pub right: Option<Right>,
    pub tool: Option<Reach>,
}

/// What a tool can touch, from which its annotations follow.
#[derive(Clone, Copy)]
pub(crate) enum Reach {
    ReadsWorkspace,
    ReadsTools,
    RunsPrograms,
}

impl Spec {
    const fn reading(name: &'static str, path: &'static str) -> Spec {
        Spec { name, is_post: false, path, right: None, tool: Some(Reach::ReadsWorkspace) }
    }

    const fn submitting(name: &'static str, path: &'static str, tool: Option<Reach>) -> Spec {
        Spec { name, is_post: true, path, right: Some(Right::Submit), tool }
    }

    /// No such operation is ever a tool.
    const fn approving(name: &'static str, path: &'static str) -> Spec {
        Spec { name, is_post: true, path, right: Some(Right::Approve), tool: None }
    }
}

pub(crate) enum Input {
    Json(Map<String, Value>),
    /// Encoded as a URL's query is.
    Query(String),
}

pub(crate) struct Entry {
    pub spec: Spec,
    input: fn(&mut SchemaGenerator) -> Schema,
    pub reply: fn(&mut SchemaGenerator) -> Schema,
    perform: fn(&Session, Input) -> Result<Value>,
}

pub(crate) fn inline_schemas() -> SchemaSettings {
    SchemaSettings::draft2020_12()
        .with(|settings| settings.inline_subschemas = true)
        .with_transform(RestrictFormats::default())
}

/// A schema that stands alone, or refers only to what `generator` collects.
fn schema_of<T: JsonSchema>(generator: &mut SchemaGenerator) -> Schema {
    let mut schema = generator.subschema_for::<T>();
    generator.transforms_mut().for_each(|transform| transform.transform(&mut schema));
    schema
}

fn perform<O: Operation>(session: &Session, input: Input) -> Result<Value> {
    fn explain<E: std::fmt::Display>(fault: serde_path_to_error::Error<E>) -> Diagnostic {
        let is_secret = fault.path().iter().next().is_some_and(|member| member.to_string() == "credentials");
        let unquoted = "credentials: give an object from the names of variables to strings";
        Diagnostic::error("bad-request", if is_secret { unquoted.to_owned() } else { fault.to_string() })
    }
    let operation: O = match input {
        Input::Json(members) => serde_path_to_error::deserialize(Value::Object(members)).map_err(explain)?,
        Input::Query(query) => {
            let pairs = form_urlencoded::parse(query.as_bytes());
            serde_path_to_error::deserialize(serde_urlencoded::Deserializer::new(pairs)).map_err(explain)?
        }
    };
    Ok(json!(operation.perform(session)?))
}

impl Entry {
    const fn of<O: Operation>() -> Entry {
        Entry { spec: O::SPEC, input: schema_of::<O>, reply: schema_of::<O::Reply>, perform: perform::<O> }
    }

    pub fn input_schema(&self) -> Schema {
        (self.input)(&mut inline_schemas().into_generator())
    }

    pub fn description(&self) -> String {
        self.input_schema().get("description").and_then(Value::as_str).unwrap_or_default().replace('\n', " ")
    }

    pub fn perform(&self, session: &Session, input: Input) -> Result<Value> {
        match self.spec.right {
            Some(right) if right != session.client.right => {
                let (has, needs) = (session.client.right.verb(), right.verb());
                Err(Diagnostic::error(
                    "forbidden",
                    format!("this token may {has}, and that needs one which may {needs}"),
                )
                .into())
            }
            _ => (self.perform)(session, input),
        }
    }
}

/// A number from `LEAST` to `MOST`, which is `USUAL` unless it is given.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(try_from = "u32")]
struct Bounded<const LEAST: u32, const USUAL: u32, const MOST: u32>(u32);

impl<const LEAST: u32, const USUAL: u32, const MOST: u32> Default for Bounded<LEAST, USUAL, MOST> {
    fn default() -> Self {
        Bounded(USUAL)
    }
}

impl<const LEAST: u32, const USUAL: u32, const MOST: u32> TryFrom<u32> for Bounded<LEAST, USUAL, MOST> {
    type Error = String;

    fn try_from(number: u32) -> std::result::Result<Self, String> {
        if (LEAST..=MOST).contains(&number) {
            Ok(Bounded(number))
        } else {
            Err(format!("{number} is not from {LEAST} to {MOST}"))
        }
    }
}

impl<const LEAST: u32, const USUAL: u32, const MOST: u32> JsonSchema for Bounded<LEAST, USUAL, MOST> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        format!("From{LEAST}To{MOST}").into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "integer", "minimum": LEAST, "maximum": MOST })
    }
}

/// In seconds.
type Wait<const USUAL: u32> = Bounded<0, USUAL, 300>;
type Limit = Bounded<1, 50, 1000>;

impl<const USUAL: u32> Wait<USUAL> {
    fn time(self) -> std::time::Duration {
        std::time::Duration::from_secs(self.0.into())
    }
}

/// A person's or a user's name, or a key.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(inline, with = "String", description = "", extend("minLength" = 1, "maxLength" = 200))]
struct Name(String);

impl TryFrom<String> for Name {
    type Error = &'static str;

    fn try_from(name: String) -> std::result::Result<Name, &'static str> {
        let is_plain = !name.trim().is_empty() && name.chars().count() <= 200 && !name.contains(char::is_control);
        if is_plain { Ok(Name(name)) } else { Err("it must be one line of 1 to 200 characters") }
    }
}

/// Faults and warnings.
#[derive(Default, Serialize)]
pub(crate) struct Notes(pub Diagnostics);

impl JsonSchema for Notes {
    fn schema_name() -> Cow<'static, str> {
        "Diagnostics".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        let text = json!({ "type": "string" });
        let properties = json!({
            "code": text, "severity": { "enum": ["error", "warning", "note"] }, "message": text, "help": text, "file": text,
            "span": { "type": "object", "description": "`line` and `column`, from 1" },
        });
        json_schema!({ "type": "array", "items": { "type": "object", "properties": properties, "required": ["code", "severity", "message"] } })
    }
}

/// The schema of an object whose members are as the command line's JSON has them.
type Object = Map<String, Value>;
