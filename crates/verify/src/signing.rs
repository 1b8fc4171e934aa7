//! SSH signatures on the entries of governance records. OpenSSH makes and checks them, so any key of its own serves.

use std::collections::{BTreeMap, HashSet};
use std::ffi::OsStr;
use std::time::Duration;

use intentc_base::{Diagnostic, Hash};
use intentc_process::{Finished, Program};
use intentc_spec::governance::{Entry, Records, Subject};
use rayon::prelude::*;

use crate::providers::reason;

pub const KEY_VARIABLE: &str = "INTENTC_SIGNING_KEY";
const NAMESPACE: &str = "intentc";

pub(crate) fn objection(name: &str, key: &str) -> Option<String> {
    let is_public_key = match key.split_whitespace().collect::<Vec<_>>()[..] {
        [kind, text, ..] => {
            ["ssh-", "ecdsa-", "sk-"].iter().any(|start| kind.starts_with(start)) && text.starts_with("AAAA")
        }
        _ => false,
    };
    (!is_public_key)
        .then(|| format!("the signer `{name}` needs the text of a public key, such as \"ssh-ed25519 AAAA…\""))
}

fn run(program: Program) -> Result<Finished, Diagnostic> {
    let missing =
        |cause: String| Diagnostic::error("tool-unavailable", cause).help("signatures need OpenSSH 8.2 or later");
    program.timeout(Duration::from_secs(120)).run().map_err(|cause| missing(cause.to_string()))
}

/// `key` is a private key's file, or a public one's if ssh-agent holds the other half.
pub fn sign(key: &OsStr, seal: Hash) -> Result<String, Diagnostic> {
    let program = Program::new("ssh-keygen").args(["-Y", "sign", "-n", NAMESPACE, "-f"]).args([key]);
    // It has no terminal to ask on, and would be stopped if it tried.
    let finished = run(program.env("SSH_ASKPASS_REQUIRE", "force").input(seal.to_string().into_bytes()))?;
    if !finished.succeeded() {
        let message = format!("cannot sign with {}{}", key.display(), reason(&finished.stderr));
        return Err(
            Diagnostic::error("cannot-sign", message).help("add a key that has a passphrase with `ssh-add` first")
        );
    }
    Ok(String::from_utf8_lossy(&finished.stdout).into_owned())
}

/// The one of `signers` whose signature of `seal` this is.
pub fn signer<'s>(
    signers: &'s BTreeMap<String, String>,
    seal: Hash,
    signature: Option<&str>,
) -> Result<Option<&'s str>, Diagnostic> {
    let Some(signature) = signature.filter(|_| !signers.is_empty()) else { return Ok(None) };
    let unwritable =
        |cause: std::io::Error| Diagnostic::error("unwritable", format!("cannot write in a temporary folder: {cause}"));
    let folder = tempfile::tempdir().map_err(unwritable)?;
    let key_of = |key: &str| key.split_whitespace().take(2).collect::<Vec<_>>().join(" ");
    let allowed: String =
        signers.values().enumerate().map(|(place, key)| format!("{place} {}\n", key_of(key))).collect();
    std::fs::write(folder.path().join("signers"), allowed).map_err(unwritable)?;
    std::fs::write(folder.path().join("signature"), signature).map_err(unwritable)?;
    let ask = |verb: &str| {
        Program::new("ssh-keygen").args(["-Y", verb, "-f", "signers", "-s", "signature"]).folder(folder.path())
    };
    let found = String::from_utf8_lossy(&run(ask("find-principals"))?.stdout).into_owned();
    let Some(place) = found.lines().next().and_then(|place| place.parse::<usize>().ok()) else { return Ok(None) };
    let checked =
        run(ask("verify").args(["-n", NAMESPACE, "-I", &place.to_string()]).input(seal.to_string().into_bytes()))?;
    Ok(signers.keys().nth(place).filter(|_| checked.succeeded()).map(String::as_str))
}

pub struct Sealed<'a> {
    pub subject: &'a Subject,
    pub entry: &'a Entry,
    pub seal: Hash,
    pub signer: Option<&'a str>,
    /// Whether a signer's acceptance of the policy stands for it.
    pub is_vouched_for: bool,
}

/// The entries that are not among the `known`, each with its signer.
pub fn examine<'a>(
    records: &'a Records,
    known: &Records,
    signers: &'a BTreeMap<String, String>,
) -> Result<Vec<Sealed<'a>>, Diagnostic> {
    let known: HashSet<Hash> = known.sealed().map(|(.., seal)| seal).collect();
    let (old, new): (Vec<_>, Vec<_>) = records.sealed().partition(|(.., seal)| known.contains(seal));
    let examine = |(subject, entry, seal): (&'a Subject, &'a Entry, Hash)| {
        Ok(Sealed {
            subject,
            entry,
            seal,
            signer: signer(signers, seal, entry.signature.as_deref())?,
            is_vouched_for: false,
        })
    };
    let mut sealed: Vec<Sealed> = new.into_par_iter().map(examine).collect::<Result<_, Diagnostic>>()?;
    let signed = sealed.iter().filter(|one| one.signer.is_some()).map(|one| one.entry);
    let vouched: HashSet<Hash> =
        signed.chain(old.iter().map(|(_, entry, _)| *entry)).flat_map(|entry| entry.vouches.clone()).collect();
    sealed.iter_mut().for_each(|one| one.is_vouched_for = vouched.contains(&one.seal));
    Ok(sealed)
}

impl Sealed<'_> {
    pub fn describe(&self) -> String {
        format!("{} was {} by {} at {}", self.subject, self.entry.action, self.entry.by, self.entry.at)
    }

    /// For when the policy has signers.
    pub fn fault(&self) -> Option<Diagnostic> {
        let why = if self.entry.signature.is_some() {
            "its signature is not an allowed signer's of this entry"
        } else {
            "nobody signed that"
        };
        let help = "drop the commit that added it; or a signer, having read it, vouches for it with `intentc contract accept intentc.toml`";
        (self.signer.is_none() && !self.is_vouched_for)
            .then(|| Diagnostic::error("unsigned", format!("{}, and {why}", self.describe())).help(help))
    }
}
