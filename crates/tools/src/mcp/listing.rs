//! The pages of `tools/list`.

use std::collections::{HashMap, HashSet};

use intentc_run::Failure;
use serde_json::Value;

use crate::limits::Limits;

const MOST_PAGES: usize = 1000;

/// Every tool once, in the server's order. `page` gives the result for a cursor.
pub fn all_tools(
    limits: Limits,
    mut page: impl FnMut(Option<String>) -> Result<Value, Failure>,
) -> Result<Vec<Value>, Failure> {
    let (mut tools, mut places) = (Vec::new(), HashMap::new());
    let (mut cursor, mut cursors, mut bytes) = (None, HashSet::new(), 0);
    for _ in 0..MOST_PAGES {
        let page = page(cursor)?;
        bytes += page.to_string().len();
        if bytes > limits.output {
            return Err(Failure::refused(format!("in listing its tools, the server {}", limits.too_long())));
        }
        let listed = page["tools"].as_array().ok_or_else(|| Failure::refused("the server's list has no `tools`"))?;
        for tool in listed {
            let name = tool["name"].as_str().ok_or_else(|| Failure::refused("the server lists a tool with no name"))?;
            let place = *places.entry(name.to_owned()).or_insert(tools.len());
            match tools.get(place) {
                None => tools.push(tool.clone()),
                Some(earlier) if earlier == tool => {}
                Some(_) => return Err(Failure::refused(format!("the server lists two different tools as `{name}`"))),
            }
        }
        cursor = match &page["nextCursor"] {
            Value::Null => return Ok(tools),
            Value::String(next) if cursors.insert(next.clone()) => Some(next.clone()),
            next @ Value::String(_) => {
                return Err(Failure::refused(format!("the server repeated the cursor {next}, so its list has no end")));
            }
            next => return Err(Failure::refused(format!("the server's cursor {next} is not a string"))),
        };
    }
    Err(Failure::refused(format!("the server's list of tools goes on for more than {MOST_PAGES} pages")))
}
