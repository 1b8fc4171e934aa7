//! Finds a table's header, and what each of its columns holds.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::Row;
use crate::Options;
use crate::wording::tidy;

/// How many rows with text may stand above the header.
pub const DEPTH: usize = 30;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Id,
    Title,
    Text,
    Reason,
    Acceptance,
    Depends,
    Questions,
    Status,
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

const REQUIREMENT: &str = "requirement,requirements,req,fr,nfr,functional requirement,non functional requirement,user story,\
    anforderung,anforderungen,exigence,exigences,requisito,requisitos,requerimiento,eis,krav,wymaganie,требование,需求,要求,要件,요구사항";

/// Each role's headings, the likeliest first.
const HEADINGS: [(Role, &str); 8] = [
    (
        Role::Id,
        "id,identifier,key,ref,reference,code,number,no,nr,n°,#,kennung,nummer,identifiant,código,编号,序号,番号,№",
    ),
    (Role::Title, "title,name,summary,feature,titel,titre,título,titulo,nombre,nom,название,标题,名称,タイトル,件名"),
    (
        Role::Text,
        "description,statement,text,details,beschreibung,descripción,descrição,descrizione,énoncé,описание,描述,说明,内容,説明",
    ),
    (Role::Reason, "rationale,reason,problem,why,justification,begründung,理由,背景"),
    (
        Role::Acceptance,
        "acceptance criteria,acceptance criterion,acceptance,acceptance signal,scenarios,scenario,fit criterion,\
         metric target,target,akzeptanzkriterien,abnahmekriterien,critères d acceptation,criterios de aceptación,验收标准,受入基準",
    ),
    (Role::Depends, "depends on,dependencies,depends,blocked by,依赖"),
    (Role::Questions, "open questions,questions,待澄清"),
    (Role::Status, "status,state,statut,estado,状态"),
];

pub struct Header {
    /// Its place among the rows.
    pub at: usize,
    pub names: Vec<String>,
    pub columns: BTreeMap<Role, usize>,
    /// Whether a heading says that the rows are requirements.
    pub is_sure: bool,
    /// Whether the column of text was chosen by its length, for want of a heading that is known.
    pub is_guessed: bool,
}

fn folded(name: &str) -> String {
    let name = tidy(name.split(['(', '（']).next().unwrap_or(name)).to_lowercase();
    name.split(|c: char| !c.is_alphanumeric() && !"#°№".contains(c))
        .filter(|it| !it.is_empty())
        .collect::<Vec<_>>()
        .join(" ")
}

pub fn speaks_of_requirements(name: &str) -> bool {
    after_requirement(&folded(name)).is_some()
}

/// `Requirement ID` gives `id`.
fn after_requirement(name: &str) -> Option<&str> {
    let rests = REQUIREMENT.split(',').filter_map(|word| name.strip_prefix(word)).map(str::trim);
    rests.filter(|rest| rest.is_empty() || role(rest).is_some()).min_by_key(|rest| rest.len())
}

/// The role of a heading, and its rank among that role's.
fn role(name: &str) -> Option<(Role, usize)> {
    HEADINGS.iter().find_map(|(role, names)| Some((*role, names.split(',').position(|known| known == name)? + 1)))
}

impl Header {
    /// The first of the top rows with the most headings that are known.
    pub fn find(rows: &[Row], options: &Options) -> Option<Header> {
        let top = rows.iter().enumerate().filter(|(_, row)| !row.is_empty()).take(DEPTH);
        let headers: Vec<Header> = top.filter_map(|(at, row)| Header::of(at, row, &rows[at + 1..], options)).collect();
        headers
            .into_iter()
            .rev()
            .max_by_key(|header| (header.known(), header.names.iter().filter(|it| !it.is_empty()).count().min(2)))
    }

    pub fn known(&self) -> usize {
        self.columns.len() - usize::from(self.is_guessed)
    }

    pub fn has(&self, role: Role) -> bool {
        self.columns.contains_key(&role)
    }

    fn of(at: usize, row: &Row, below: &[Row], options: &Options) -> Option<Header> {
        let names: Vec<String> = row.cells.iter().map(|cell| tidy(cell)).collect();
        let mut columns = BTreeMap::new();
        for (role, name) in &options.columns {
            columns.insert(*role, names.iter().position(|own| own.to_lowercase() == tidy(name).to_lowercase())?);
        }
        let (mut offers, mut is_sure) = (Vec::new(), !columns.is_empty());
        for (column, name) in names.iter().map(|name| folded(name)).enumerate() {
            let own = after_requirement(&name).map(|rest| role(rest).map_or(Role::Text, |(role, _)| role));
            is_sure |= own.is_some();
            let offer = own.map(|role| (role, 0)).or_else(|| role(&name));
            offers.extend(
                offer
                    .filter(|_| !columns.values().any(|told| *told == column))
                    .map(|(role, rank)| (role, rank, column)),
            );
        }
        offers.sort_unstable();
        let sample = |column: usize| below.iter().take(200).filter_map(move |row| row.cells.get(column));
        let length = |column: usize| sample(column).map(String::len).sum::<usize>();
        let demands =
            |cell: &&String| ["shall", "must", "should"].iter().any(|word| cell.to_lowercase().contains(word));
        let weight = |column: &usize| (sample(*column).filter(demands).count(), length(*column));
        // Of `Requirement` and `Description`, either may be the sentence, and the other its title or its reason.
        let mut texts: Vec<usize> = offers.iter().filter(|offer| offer.0 == Role::Text).map(|offer| offer.2).collect();
        texts.sort_by_key(|column| std::cmp::Reverse(weight(column)));
        let first_text = texts.first().map(|column| (Role::Text, *column));
        for (role, column) in first_text.into_iter().chain(offers.iter().map(|offer| (offer.0, offer.2))) {
            columns.entry(role).or_insert(column);
        }
        if let [text, other, ..] = texts[..] {
            let is_title = length(other) < length(text) && !columns.contains_key(&Role::Title);
            columns.entry(if is_title { Role::Title } else { Role::Reason }).or_insert(other);
        }
        let is_guessed = !columns.contains_key(&Role::Text) && !columns.contains_key(&Role::Title);
        if is_guessed {
            let unknown = (0..names.len()).filter(|column| !columns.values().any(|known| known == column));
            let longest =
                unknown.max_by_key(weight).filter(|column| length(*column) > 0 && columns.contains_key(&Role::Id))?;
            columns.insert(Role::Text, longest);
        }
        Some(Header { at, names, columns, is_sure, is_guessed })
    }
}
