//! Servers and security schemes.

use indexmap::{IndexMap, IndexSet};
use intentc_base::Diagnostic;

use super::{Endpoint, Importer, Node, Scheme, Version, spelling};

/// What a document says of reaching its service.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Service {
    /// Absent unless the document gives an absolute one.
    pub url: Option<String>,
    /// The servers that some operations name in its place.
    pub other_servers: IndexSet<String>,
    /// The security schemes that operations use, by name.
    pub schemes: IndexMap<String, Scheme>,
}

/// The first of `owner`'s servers, with its variables at their defaults.
fn first_server(owner: &Node) -> Result<Option<String>, Diagnostic> {
    let Some(server) = owner.items("servers")?.into_iter().next() else { return Ok(None) };
    let variables = server.get("variables");
    variables.as_ref().map(Node::own_members).transpose()?;
    // In one pass, since a default that names other variables could double the URL with each.
    let fill = |piece: &str| {
        let (before, name) = piece.strip_suffix('}')?.rsplit_once('{')?;
        Some(format!("{before}{}", spelling(variables.as_ref()?.get(name)?.get("default")?.value)))
    };
    let pieces = server.text("url").unwrap_or_default().trim().split_inclusive('}');
    let url: String = pieces.map(|piece| fill(piece).unwrap_or_else(|| piece.to_owned())).collect();
    Ok(Some(url.trim_end_matches('/').to_owned()))
}

fn named_server(endpoint: &Endpoint) -> Result<Option<String>, Diagnostic> {
    [&endpoint.operation]
        .into_iter()
        .chain(&endpoint.items)
        .find_map(|owner| first_server(owner).transpose())
        .transpose()
}

impl<'a> Importer<'a> {
    pub(super) fn find_server(&mut self, endpoints: &[Endpoint]) -> Result<(), Diagnostic> {
        self.server = match self.version {
            Version::Two => {
                let schemes = self.root.items("schemes")?;
                let offers = |scheme: &str| schemes.iter().any(|offered| offered.value == scheme);
                let scheme = if offers("http") && !offers("https") { "http" } else { "https" };
                let origin = self.root.text("host").map(|host| format!("{scheme}://{host}")).unwrap_or_default();
                let base = self.root.text("basePath").unwrap_or_default().trim_matches('/');
                Some(format!("{origin}/{base}").trim_end_matches('/').to_owned())
            }
            Version::Three => first_server(&self.root)?,
        };
        if self.server.is_none() {
            let named: Option<Vec<String>> = endpoints.iter().map(named_server).collect::<Result<_, _>>()?;
            self.server = named.and_then(|named| named.into_iter().next());
        }
        match self.server.as_deref().unwrap_or_default() {
            "" => {}
            url if (url.starts_with("https://") || url.starts_with("http://")) && !url.contains('{') => {
                self.service.url = Some(url.to_owned());
            }
            partial => {
                let warning = self.root.warning(format!("the document's server, `{partial}`, is not a whole URL"));
                self.warnings.push(warning.help("the backend's `url` must include this path"));
            }
        }
        Ok(())
    }

    pub(super) fn own_server(&mut self, endpoint: &Endpoint) -> Result<Option<String>, Diagnostic> {
        let own = named_server(endpoint)?.filter(|own| own != self.server.as_deref().unwrap_or_default());
        self.service.other_servers.extend(own.clone());
        Ok(own)
    }

    /// The alternatives that the backend can meet.
    pub(super) fn security(&mut self, endpoint: &Endpoint<'a>) -> Result<Vec<IndexMap<String, Scheme>>, Diagnostic> {
        let owner = if endpoint.operation.get("security").is_some() { &endpoint.operation } else { &self.root };
        let mut alternatives = Vec::new();
        for requirement in owner.items("security")? {
            let mut schemes = Vec::new();
            for (name, mention) in requirement.own_members()? {
                schemes.push(self.scheme(name, &mention)?.map(|scheme| (name.to_owned(), scheme)));
            }
            alternatives.extend(schemes.into_iter().collect::<Option<IndexMap<_, _>>>());
        }
        self.service.schemes.extend(alternatives.iter().flatten().map(|(name, scheme)| (name.clone(), scheme.clone())));
        Ok(alternatives)
    }

    fn scheme(&mut self, name: &str, mention: &Node) -> Result<Option<Scheme>, Diagnostic> {
        let definitions = match self.version {
            Version::Two => self.root.get("securityDefinitions"),
            Version::Three => self.root.get("components").and_then(|components| components.get("securitySchemes")),
        };
        let help = "no credential is sent for it; `headers` in the backend's settings can send one";
        let Some(definition) = definitions.and_then(|definitions| definitions.get(name)) else {
            self.warnings.push(mention.warning(format!("the security scheme `{name}` is not defined")).help(help));
            return Ok(None);
        };
        let definition = definition.resolved()?;
        let http_scheme = definition.text("scheme").unwrap_or_default().to_ascii_lowercase();
        Ok(Some(match (definition.needed_text("type")?, http_scheme.as_str()) {
            ("basic", _) | ("http", "basic") => Scheme::Basic,
            ("oauth2" | "openIdConnect", _) | ("http", "bearer") => Scheme::Bearer,
            ("apiKey", _) => {
                let key = definition.needed_text("name")?.to_owned();
                match definition.needed_text("in")? {
                    "header" => Scheme::Header(key),
                    "query" => Scheme::Query(key),
                    "cookie" => Scheme::Cookie(key),
                    other => return Err(definition.fault(format!("a key cannot be `in: {other}`"))),
                }
            }
            _ => {
                let warning = definition.warning("only bearer, basic and key authentication are supported");
                self.warnings.push(warning.help(help));
                return Ok(None);
            }
        }))
    }
}
