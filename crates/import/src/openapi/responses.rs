//! What an operation returns.

use intentc_base::Diagnostic;
use intentc_ir::Type;

use super::body::is_file;
use super::{Endpoint, Format, HttpCall, Importer};
use crate::schema::Direction;

impl<'a> Importer<'a> {
    /// The union of the successful responses. Also says in `call` which media type to ask for.
    pub(super) fn returns(&mut self, endpoint: &Endpoint<'a>, call: &mut HttpCall) -> Result<Type, Diagnostic> {
        if call.method == "HEAD" {
            return Ok(Type::Null);
        }
        let responses = endpoint.operation.members("responses")?;
        let mut types = Vec::new();
        let mut accepted = Vec::new();
        for (status, response) in responses.iter().filter(|(status, _)| status.starts_with('2')) {
            let content = self.content(endpoint, &response.resolved()?, "produces")?;
            let Some(content) = content.filter(|_| !matches!(*status, "204" | "205")) else {
                types.push(Type::Null);
                continue;
            };
            let is_json = content.format() == Format::Json;
            types.push(match &content.schema {
                _ if !is_json => Type::string(),
                Some(schema) if !is_file(schema) => {
                    self.schemas.convert(schema.value, &schema.place, Direction::Received)?
                }
                _ => Type::Any,
            });
            let is_range = content.media_type.contains('*');
            let media_type = if is_json && is_range { "application/json, */*;q=0.5" } else { content.media_type };
            if !accepted.contains(&media_type) {
                accepted.push(media_type);
            }
        }
        call.accept = Some(accepted.join(", ")).filter(|accept| !accept.is_empty());
        // A `default` response may describe a success or an error, so its schema promises nothing.
        if let Some((_, default)) = responses.iter().find(|(status, _)| types.is_empty() && *status == "default") {
            types.extend(self.content(endpoint, &default.resolved()?, "produces")?.map(|_| Type::Any));
        }
        Ok(match types {
            none if none.is_empty() => Type::Null,
            some if some.contains(&Type::Any) => Type::Any,
            some => Type::union(some),
        })
    }
}
