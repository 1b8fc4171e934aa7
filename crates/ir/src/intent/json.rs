//! The JSON form of an intent. A value is plain JSON, `{"$ref": PATH}`, `{"$type": NAME, "value": …}` or
//! `{"$expr": TEXT}`.

use indexmap::IndexMap;
use intentc_base::{Diagnostic, Source};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::text::as_label;
use super::{FanOut, Input, Intent, Name, Step};
use crate::expr::Function;
use crate::scanner::is_word;
use crate::{Arguments, Expr, ExprKind, Type};

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Document {
    version: Option<u32>,
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    inputs: IndexMap<String, String>,
    steps: Vec<WrittenStep>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenStep {
    #[serde(skip_serializing_if = "Option::is_none")]
    label: Option<String>,
    op: String,
    #[serde(default)]
    args: Arguments,
    #[serde(rename = "for", skip_serializing_if = "Option::is_none")]
    fan_out: Option<FanOut>,
    #[serde(rename = "if", skip_serializing_if = "Option::is_none")]
    guard: Option<Expr>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    after: Vec<String>,
}

impl Intent {
    pub fn to_json(&self) -> Value {
        let written = |step: &Step| WrittenStep {
            label: step.label().map(str::to_owned),
            op: step.op.text.clone(),
            args: step.args.iter().map(|arg| (arg.name.text.clone(), arg.value.to_json())).collect(),
            fan_out: step.fan_out.clone(),
            guard: step.guard.clone(),
            after: step.after.iter().map(|label| label.text.clone()).collect(),
        };
        let inputs = self.inputs.iter().map(|input| (input.name.text.clone(), input.ty.to_string())).collect();
        json!(Document { version: Some(VERSION), inputs, steps: self.steps.iter().map(written).collect() })
    }

    pub fn from_json(source: &Source) -> Result<Intent, Diagnostic> {
        intentc_base::check_version(source, "intent", "syntax", VERSION)?;
        let document: Document = intentc_base::from_json(source, "syntax")?;
        let placed = |place: String| {
            move |mut fault: Diagnostic| {
                fault.message = format!("{place}: {}", fault.message);
                fault.span = None;
                fault.in_source(source)
            }
        };
        let input = |(name, ty): (String, String)| Ok(Input { name: as_label(name.into())?, ty: Type::parse(&ty)? });
        let steps = document.steps.into_iter().enumerate();
        Ok(Intent {
            inputs: document
                .inputs
                .into_iter()
                .map(input)
                .collect::<Result<_, _>>()
                .map_err(placed("inputs".to_owned()))?,
            steps: steps
                .map(|(index, step)| step.read().map_err(placed(format!("steps[{index}]"))))
                .collect::<Result<_, _>>()?,
        })
    }
}

impl WrittenStep {
    fn read(self) -> Result<Step, Diagnostic> {
        let label = |name: String| as_label(Name::from(name));
        self.fan_out.iter().try_for_each(|fan_out| label(fan_out.item.clone()).map(drop))?;
        let args: Vec<_> = self
            .args
            .into_iter()
            .map(|(name, value)| Ok((name, Expr::from_json(value)?)))
            .collect::<Result<_, Diagnostic>>()?;
        Ok(Step {
            label: self.label.map(label).transpose()?,
            fan_out: self.fan_out,
            guard: self.guard,
            after: self.after.into_iter().map(label).collect::<Result<_, _>>()?,
            ..Step::new(&self.op, args)
        })
    }
}

const MARKERS: [&str; 3] = ["$ref", "$expr", "$type"];

impl Expr {
    pub(super) fn to_json(&self) -> Value {
        match &self.kind {
            ExprKind::Literal(value) => value.clone(),
            ExprKind::Domain(name, value) => json!({ "$type": name, "value": value.to_json() }),
            ExprKind::List(items) => items.iter().map(Expr::to_json).collect(),
            ExprKind::Record(members) if members.iter().all(|(key, _)| !MARKERS.contains(&key.as_str())) => {
                members.iter().map(|(key, value)| (key.clone(), value.to_json())).collect()
            }
            _ if self.is_reference() => json!({ "$ref": self }),
            _ => json!({ "$expr": self }),
        }
    }

    /// Reads a value of the JSON form.
    pub fn from_json(value: Value) -> Result<Expr, Diagnostic> {
        let mut members = match value {
            Value::Array(items) => {
                return Ok(ExprKind::List(items.into_iter().map(Expr::from_json).collect::<Result<_, _>>()?).into());
            }
            Value::Object(members) => members,
            scalar => return Ok(scalar.into()),
        };
        let Some(marker) = MARKERS.into_iter().find(|marker| members.contains_key(*marker)) else {
            let members = members.into_iter().map(|(key, value)| Ok((key, Expr::from_json(value)?)));
            return Ok(ExprKind::Record(members.collect::<Result<_, Diagnostic>>()?).into());
        };
        match (marker, members.remove(marker), members.remove("value"), members.is_empty()) {
            ("$ref" | "$expr", Some(Value::String(text)), None, true) => Expr::parse(&text),
            ("$type", Some(Value::String(name)), Some(value), true)
                if is_word(&name) && Function::named(&name).is_none() =>
            {
                Ok(ExprKind::Domain(name, Expr::from_json(value)?.into()).into())
            }
            _ => Err(Diagnostic::error("syntax", format!("an object with `{marker}` is malformed"))
                .help(r#"write {"$ref": "label.field"}, {"$expr": "…"} or {"$type": "Name", "value": …}"#)),
        }
    }
}
