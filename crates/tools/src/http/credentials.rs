//! From environment variables to the credentials of one request.

use std::collections::{BTreeMap, HashSet};

use base64::Engine;
use intentc_import::openapi::{HttpCall, Location, Scheme, Service};
use intentc_run::Failure;
use serde::{Deserialize, Serialize};

use super::Config;
use crate::secrets::Secrets;

/// The environment variables that hold one scheme's credential.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, deny_unknown_fields, expecting = "a variable's name, or a table of `username` and `password`")]
pub enum Credential {
    /// A token or a key. For basic authentication, a key that is sent as the user, with no password.
    Secret(String),
    Login {
        username: String,
        password: String,
    },
}

/// A credential as it goes on the wire.
pub(super) struct Presented {
    pub location: Location,
    pub name: String,
    pub value: String,
}

pub(super) fn suggested(service: &Service, name: &str) -> BTreeMap<String, Credential> {
    let mut taken = HashSet::new();
    let mut variable = |ending: &str| {
        let mut stem = name.to_ascii_uppercase().replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        if stem.starts_with(|c: char| c.is_ascii_digit()) {
            stem.insert(0, '_');
        }
        let (mut variable, mut number) = (format!("{stem}_{ending}"), 1);
        while !taken.insert(variable.clone()) {
            number += 1;
            variable = format!("{stem}_{ending}_{number}");
        }
        variable
    };
    let schemes: BTreeMap<&String, &Scheme> = service.schemes.iter().collect();
    let mut credential = |scheme: &Scheme| match scheme {
        Scheme::Bearer => Credential::Secret(variable("TOKEN")),
        Scheme::Basic => Credential::Login { username: variable("USERNAME"), password: variable("PASSWORD") },
        Scheme::Header(_) | Scheme::Query(_) | Scheme::Cookie(_) => Credential::Secret(variable("KEY")),
    };
    schemes.into_iter().map(|(name, scheme)| (name.clone(), credential(scheme))).collect()
}

/// Each variable that the backend reads, with the key that names it.
pub(super) fn variables(config: &Config) -> impl Iterator<Item = (&String, &String)> {
    let credentials = config.credentials.iter().flat_map(|(key, credential)| match credential {
        Credential::Secret(variable) => vec![(key, variable)],
        Credential::Login { username, password } => vec![(key, username), (key, password)],
    });
    credentials.chain(&config.headers)
}

/// A secret pasted in place of a variable's name must not come back in "the variable … is not set".
pub(super) fn check_names(config: &Config) -> Result<(), Failure> {
    let is_name = |name: &str| !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    match variables(config).find(|(_, variable)| !is_name(variable)) {
        Some((key, _)) => Err(Failure::unavailable(format!("`{key}` must be the name of an environment variable"))),
        None => Ok(()),
    }
}

/// The configured headers, and the first of the operation's alternatives whose variables are all set.
pub(super) fn gather(config: &Config, call: &HttpCall, secrets: &mut Secrets) -> Result<Vec<Presented>, Failure> {
    // Any reply may echo a secret that this operation does not send. One that is not set is no fault yet.
    for Credential::Secret(variable) | Credential::Login { password: variable, .. } in config.credentials.values() {
        drop(secrets.read(variable));
    }
    let mut presented = Vec::new();
    for (name, variable) in &config.headers {
        let value = secrets.read(variable)?;
        if let Some((_, token)) = value.split_once(' ').filter(|_| name.eq_ignore_ascii_case("authorization")) {
            secrets.add(token);
        }
        presented.push(Presented { location: Location::Header, name: name.clone(), value });
    }
    let mut lacks = Vec::new();
    for alternative in call.security.iter().filter(|alternative| !alternative.is_empty()) {
        let schemes = alternative.iter().map(|(name, scheme)| present(config, name, scheme, secrets));
        match schemes.collect::<Result<Vec<_>, _>>() {
            Ok(credentials) => return Ok(credentials.into_iter().chain(presented).collect()),
            Err(lack) => lacks.push(lack.message),
        }
    }
    lacks.dedup();
    if lacks.is_empty() || call.security.iter().any(|alternative| alternative.is_empty()) {
        Ok(presented)
    } else {
        Err(Failure::unavailable(lacks.join("; as an alternative, ")))
    }
}

fn present(config: &Config, name: &str, scheme: &Scheme, secrets: &mut Secrets) -> Result<Presented, Failure> {
    let secret = match (config.credentials.get(name), scheme) {
        (Some(Credential::Secret(variable)), Scheme::Basic) => format!("{}:", secrets.read(variable)?),
        (Some(Credential::Secret(variable)), _) => secrets.read(variable)?,
        (Some(Credential::Login { username, password }), Scheme::Basic) => {
            // A user's name is often an account's id, which honest results hold, so it is not struck from them.
            let user = secrets.peek(username)?;
            if user.contains(':') {
                return Err(Failure::unavailable(format!("the user in {username} cannot have a `:`")));
            }
            format!("{user}:{}", secrets.read(password)?)
        }
        (Some(Credential::Login { .. }), _) => {
            return Err(Failure::unavailable(format!("`credentials.{name}` must name one variable")));
        }
        (None, _) => return Err(Failure::unavailable(format!("the backend's `credentials` has no `{name}`"))),
    };
    let (location, name, value) = match scheme {
        Scheme::Bearer => (Location::Header, "Authorization", format!("Bearer {secret}")),
        Scheme::Basic => {
            let encoded = base64::engine::general_purpose::STANDARD.encode(&secret);
            secrets.add(&encoded);
            (Location::Header, "Authorization", format!("Basic {encoded}"))
        }
        Scheme::Header(name) => (Location::Header, name.as_str(), secret),
        Scheme::Query(name) => (Location::Query, name.as_str(), secret),
        Scheme::Cookie(name) => (Location::Cookie, name.as_str(), secret),
    };
    Ok(Presented { location, name: name.to_owned(), value })
}
