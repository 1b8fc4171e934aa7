//! Keeps large payloads out of a history: each is cut into notes, and the history holds only their name.

use std::time::Duration;

use futures::future::{BoxFuture, try_join_all};
use intentc_engine::Result;
use serde::{Deserialize, Serialize};
use temporalio_client::Client;
use temporalio_common::data_converters::{PayloadCodec, PayloadConversionError, SerializationContextData};
use temporalio_common::protos::temporal::api::common::v1::Payload;

use crate::connection::{out_of_reach, unavailable};
use crate::notes;

/// A workflow task's 16 calls then fit in one 4 MB message.
pub(crate) const LARGEST_INLINE: usize = 128 << 10;
const PART: usize = 1 << 20;
const LIFETIME: Duration = Duration::from_secs(90 * 24 * 60 * 60);
/// In a payload's metadata: its data is a [`Reference`].
const MARK: &str = "intentc-parts";

/// With a client that has no codec.
pub(crate) struct Parts(pub Client);

#[derive(Serialize, Deserialize)]
struct Reference {
    name: String,
    parts: usize,
}

type Coded = BoxFuture<'static, std::result::Result<Vec<Payload>, PayloadConversionError>>;

fn each<F>(payloads: Vec<Payload>, code: impl Fn(Payload) -> F) -> Coded
where
    F: Future<Output = Result<Payload>> + Send + 'static,
{
    let all = try_join_all(payloads.into_iter().map(code));
    Box::pin(async { all.await.map_err(|error| PayloadConversionError::EncodingError(error.into())) })
}

impl PayloadCodec for Parts {
    fn encode(&self, _: &SerializationContextData, payloads: Vec<Payload>) -> Coded {
        each(payloads, |payload| cut(self.0.clone(), payload))
    }

    fn decode(&self, _: &SerializationContextData, payloads: Vec<Payload>) -> Coded {
        each(payloads, |payload| join(self.0.clone(), payload))
    }
}

pub(crate) fn random_name(kind: &str) -> Result<String> {
    let random = || getrandom::u64().map_err(|fault| out_of_reach(fault.to_string()));
    Ok(format!("intentc-{kind}-{:016x}{:016x}", random()?, random()?))
}

async fn cut(client: Client, mut payload: Payload) -> Result<Payload> {
    if payload.data.len() <= LARGEST_INLINE {
        return Ok(payload);
    }
    let reference = Reference { name: random_name("part")?, parts: payload.data.len().div_ceil(PART) };
    for (index, part) in payload.data.chunks(PART).enumerate() {
        notes::put(&client, &format!("{}-{index}", reference.name), part.to_vec(), Some(LIFETIME)).await?;
    }
    payload.data = serde_json::to_vec(&reference).map_err(unavailable)?;
    payload.metadata.insert(MARK.to_owned(), b"1".to_vec());
    Ok(payload)
}

async fn join(client: Client, mut payload: Payload) -> Result<Payload> {
    if payload.metadata.remove(MARK).is_none() {
        return Ok(payload);
    }
    let Reference { name, parts } = serde_json::from_slice(&std::mem::take(&mut payload.data)).map_err(unavailable)?;
    for index in 0..parts {
        let part = notes::get(&client, &format!("{name}-{index}")).await?;
        payload.data.extend(part.ok_or_else(|| out_of_reach(format!("Temporal no longer has {name}")))?.bytes);
    }
    Ok(payload)
}
