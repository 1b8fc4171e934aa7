//! While a write's outcome is not known, a note named after it holds up the same write of any other run.

use intentc_base::Hash;
use intentc_engine::Result;
use serde::{Deserialize, Serialize};
use temporalio_client::Client;

use crate::notes;

const PREFIX: &str = "intentc-write-";

#[derive(Clone, Serialize, Deserialize)]
pub struct Claim {
    name: String,
    run: String,
}

pub enum Taken {
    Now,
    Before,
    /// Another run has it.
    By(String),
}

impl Claim {
    pub fn new(task_queue: &str, write: Hash, run: &str) -> Claim {
        Claim { name: format!("{PREFIX}{}", Hash::of("claim", 1, &(task_queue, write))), run: run.to_owned() }
    }

    pub async fn take(&self, client: &Client) -> Result<Taken> {
        if notes::put(client, &self.name, self.run.clone().into_bytes(), None).await? {
            return Ok(Taken::Now);
        }
        let holder =
            notes::get(client, &self.name).await?.map(|note| String::from_utf8_lossy(&note.bytes).into_owned());
        Ok(Some(holder.unwrap_or_default()).filter(|holder| *holder != self.run).map_or(Taken::Before, Taken::By))
    }

    pub async fn release(&self, client: &Client) -> Result<()> {
        match notes::get(client, &self.name).await?.filter(|note| note.bytes == self.run.as_bytes()) {
            Some(note) => notes::remove(client, &self.name, note).await,
            None => Ok(()),
        }
    }
}

pub(crate) async fn release_all(client: &Client, run: &str) -> Result<()> {
    for name in notes::names(client, PREFIX).await? {
        Claim { name, run: run.to_owned() }.release(client).await?;
    }
    Ok(())
}
