//! One file as a contract, and how a parent's rules are added to it.

use intentc_base::{Diagnostic, Diagnostics, Hash, Source};
use serde_json::{Value, json};

use super::body::{self, Body, Part};
use super::lines::{self, Form, Item};
use super::{Contract, Shelf, Symbol, boundaries, front};
use crate::governance::HASH_VERSION;
use crate::{ContractId, Link, without_layout};

/// A contract, with the hashes of the two things that it hands down.
pub struct Written {
    pub contract: Contract,
    pub inherits: Option<Link<String>>,
    /// Constraints, decisions, forbidden paths and banned text.
    rules: Hash,
    allowed: Hash,
    /// All that stays with this contract.
    own: Hash,
}

fn hash(content: Value) -> Hash {
    Hash::of("contract", HASH_VERSION, &content)
}

fn with_symbols(symbols: &[Symbol], mut content: Value) -> Hash {
    if !symbols.is_empty() {
        content["symbols"] = json!(symbols);
    }
    hash(content)
}

impl Written {
    /// `None` if the file is at fault.
    pub fn read(id: &ContractId, source: &Source, diagnostics: &mut Diagnostics) -> Option<Written> {
        let mut faults = Diagnostics::default();
        let written = Written::parse(id, source, &mut faults).filter(|_| !faults.has_errors());
        faults.sort_by_key(|fault| fault.span);
        diagnostics.extend(faults.in_source(source));
        written
    }

    fn parse(id: &ContractId, source: &Source, faults: &mut Diagnostics) -> Option<Written> {
        let lines = lines::split(source.text(), faults);
        let (front, rest) = front::read(&lines, faults)?;
        let body = body::read(rest, faults);
        let boundaries = boundaries::read(&body, faults);
        let texts = |part| body.under(part).map(|item| without_layout(&item.text)).collect::<Vec<_>>();
        let bullets = |part| body.under(part).filter(|item| item.form == Form::Bullet).count();
        let set = |mut ids: Vec<String>| {
            ids.sort();
            ids.dedup();
            ids
        };
        // Both the words and what was made of them, so that equal hashes mean equal checks.
        let rules = with_symbols(
            &boundaries.forbidden_symbols,
            json!({
                "must": texts(Part::Must),
                "must_not": texts(Part::MustNot),
                "decided": texts(Part::Decided),
                "decisions": texts(Part::Decisions),
                "forbidden": texts(Part::Forbidden),
                "paths": boundaries.forbidden.patterns(),
                "banned": boundaries.banned.iter().map(|banned| without_layout(&banned.fragment)).collect::<Vec<_>>(),
            }),
        );
        let allowed = with_symbols(
            &boundaries.allowed_symbols,
            json!({ "allowed": texts(Part::Allowed), "paths": boundaries.allowed.patterns() }),
        );
        let own = hash(json!({
            "level": front.level,
            "satisfies": set(front.satisfies.iter().map(|link| link.id.to_string()).collect()),
            "depends": set(front.depends.iter().map(|link| link.id.to_string()).collect()),
            "risk": front.risk,
            "intent": without_layout(&texts(Part::Intent).join(" ")),
            "symbols": boundaries.symbols,
            "criteria": body.criteria.hashed(),
        }));
        let contract = Contract {
            id: id.clone(),
            level: front.level,
            name: front.name.unwrap_or_else(|| id.to_string()),
            shelf: Shelf::of(source.name()),
            ancestors: Vec::new(),
            satisfies: front.satisfies,
            depends: front.depends,
            tags: front.tags,
            risk: front.risk,
            allowed: boundaries.allowed,
            forbidden: boundaries.forbidden,
            symbols: boundaries.symbols,
            allowed_symbols: boundaries.allowed_symbols,
            forbidden_symbols: boundaries.forbidden_symbols,
            labels: boundaries.labels,
            banned: boundaries.banned,
            allowed_bullets: bullets(Part::Allowed),
            forbidden_bullets: bullets(Part::Forbidden),
            open_questions: open_questions(&body).map(|item| item.span).collect(),
            scenarios: body.criteria.scenarios,
            span: front.span,
            hash: hash(json!([own, rules, allowed])),
            source: source.clone(),
        };
        Some(Written { contract, inherits: front.inherits, rules, allowed, own })
    }

    /// `parent` must have taken what it inherits already. Gives a warning if its allowed paths are not applied.
    pub fn inherit(&mut self, parent: &Written) -> Option<Diagnostic> {
        let (child, from) = (&mut self.contract, &parent.contract);
        child.ancestors = [&from.id].into_iter().chain(&from.ancestors).cloned().collect();
        child.forbidden.include(&from.forbidden);
        child.forbidden_symbols.extend_from_slice(&from.forbidden_symbols);
        child.banned.extend_from_slice(&from.banned);
        self.rules = hash(json!([self.rules, parent.rules]));
        if !child.limits_changes() {
            (child.allowed, self.allowed) = (from.allowed.clone(), parent.allowed);
            child.allowed_symbols = from.allowed_symbols.clone();
        }
        child.hash = hash(json!([self.own, self.rules, self.allowed]));
        let is_same = from.allowed.patterns() == child.allowed.patterns()
            && json!(from.allowed_symbols) == json!(child.allowed_symbols);
        let is_set_aside = from.limits_changes() && !is_same;
        let link = self.inherits.as_ref().filter(|_| is_set_aside)?;
        let message = format!("the allowed paths of `{}` are not applied, because this contract has its own", from.id);
        let warning = Diagnostic::warning("allowed-not-inherited", message).at(link.span).in_source(&child.source);
        Some(warning.help("forbidden paths always come down"))
    }
}

fn open_questions(body: &Body) -> impl Iterator<Item = &Item> {
    body.under(Part::Questions).filter(|item| {
        let text = item.text.to_lowercase();
        let is_none = matches!(text.trim_end_matches(['.', '。']), "" | "none" | "n/a" | "无");
        let is_settled =
            ["[x]", "resolved", "[resolved]", "已解决", "[已解决]"].iter().any(|mark| text.starts_with(mark));
        item.form != Form::Code && !is_none && !is_settled
    })
}
