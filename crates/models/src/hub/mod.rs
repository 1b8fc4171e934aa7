//! Downloads a checkpoint from a Hugging Face hub, resumably and checked.

use std::error::Error;
use std::fmt;
use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::Path;
use std::time::Duration;

use intentc_parse::ModelError;
use reqwest::blocking::{Client, Response};
use reqwest::{StatusCode, header};
use serde::Deserialize;
use sha2::{Digest, Sha256};

use crate::convert::{self, checkpoint};
use crate::explain::Explain;
use crate::failure::{Result, fail};
use crate::progress::Progress;

/// Tries in a row that may bring no new bytes.
const TRIES: u32 = 4;
const LONGEST_LISTING: u64 = 4 << 20;

/// `owner/name`, or `owner/name@revision`.
#[derive(Clone, Debug)]
pub(crate) struct Repository {
    pub(crate) name: String,
    pub(crate) revision: String,
    /// File names and the SHA-256 that each must have, whatever the hub says.
    pub(crate) pins: &'static [(&'static str, &'static str)],
}

impl Repository {
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let (name, revision) = text.split_once('@').unwrap_or((text, "main"));
        let (owner, model) = name.split_once('/')?;
        let plain = [owner, model, revision].into_iter().all(checkpoint::is_plain_name);
        plain.then(|| Self { name: name.to_owned(), revision: revision.to_owned(), pins: &[] })
    }
}

impl fmt::Display for Repository {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.revision == "main" { f.write_str(&self.name) } else { write!(f, "{}@{}", self.name, self.revision) }
    }
}

#[derive(Deserialize)]
struct Listed {
    path: String,
    #[serde(default)]
    size: u64,
    lfs: Option<LargeFile>,
}

#[derive(Deserialize)]
struct LargeFile {
    /// The SHA-256. The hub states none for small files.
    oid: String,
}

enum Setback {
    /// Worth another try.
    Passing(String),
    Lasting(ModelError),
}

impl From<ModelError> for Setback {
    fn from(error: ModelError) -> Self {
        Self::Lasting(error)
    }
}

pub(crate) struct Hub {
    client: Client,
    endpoint: String,
    token: Option<String>,
    first_pause: Duration,
}

impl Hub {
    pub(crate) fn from_environment() -> Result<Self> {
        let variable =
            |name| std::env::var(name).ok().map(|text| text.trim().to_owned()).filter(|text| !text.is_empty());
        Self::new(variable("HF_ENDPOINT").as_deref().unwrap_or("https://huggingface.co"), variable("HF_TOKEN"))
    }

    fn new(endpoint: &str, token: Option<String>) -> Result<Self> {
        if !reqwest::Url::parse(endpoint).is_ok_and(|url| matches!(url.scheme(), "http" | "https")) {
            fail!("HF_ENDPOINT must be an http or https address, but is {endpoint:?}");
        }
        crate::choose_tls_provider();
        let client = Client::builder()
            .user_agent(concat!("intentc/", env!("CARGO_PKG_VERSION")))
            .connect_timeout(Duration::from_secs(15))
            // For the blocking client this bounds each read, not the whole download.
            .timeout(Duration::from_secs(120))
            .build()
            .map_err(|cause| ModelError(format!("cannot set up downloads: {}", causes(&cause))))?;
        let endpoint = endpoint.trim_end_matches('/').to_owned();
        Ok(Self { client, endpoint, token, first_pause: Duration::from_secs(1) })
    }

    /// Fills `folder` with what [`convert`] reads. The caller holds the folder's lock.
    pub(crate) fn fetch(&self, repository: &Repository, folder: &Path) -> Result<()> {
        let listing = self.list(repository)?;
        fs::create_dir_all(folder).cannot("create", folder)?;
        let fetch = |name: &str| match listing.iter().find(|file| file.path == name) {
            Some(file) => self.download(repository, file, folder),
            None => fail!("{repository} has no {name}, so it is not a safetensors checkpoint that intentc can use"),
        };
        fetch(checkpoint::CONFIG)?;
        fetch(checkpoint::TOKENIZER)?;
        // An unsupported model is refused before its weights are fetched.
        convert::describe(folder).map_err(|cause| ModelError(format!("cannot use {repository}: {cause}")))?;
        if listing.iter().any(|file| file.path == checkpoint::INDEX) {
            fetch(checkpoint::INDEX)?;
        }
        checkpoint::shard_names(folder)?.iter().try_for_each(|name| fetch(name))
    }

    fn list(&self, repository: &Repository) -> Result<Vec<Listed>> {
        let url = format!("{}/api/models/{}/tree/{}", self.endpoint, repository.name, repository.revision);
        let fetch = || {
            let mut body = Vec::new();
            let read = self.get(&url, 0)?.take(LONGEST_LISTING + 1).read_to_end(&mut body);
            read.map(|_| body).map_err(|cause| Setback::Passing(causes(&cause)))
        };
        let body = self.persist(&url, || 0, fetch)?;
        if body.len() as u64 > LONGEST_LISTING {
            fail!("{url} answered with more than {LONGEST_LISTING} bytes");
        }
        serde_json::from_slice(&body).map_err(|cause| ModelError(format!("{url} is not a list of files: {cause}")))
    }

    fn download(&self, repository: &Repository, listed: &Listed, folder: &Path) -> Result<()> {
        let name = &listed.path;
        let url = format!("{}/{}/resolve/{}/{name}", self.endpoint, repository.name, repository.revision);
        let pin = repository.pins.iter().find(|(file, _)| file == name).map(|(_, checksum)| *checksum);
        let stated = listed.lfs.as_ref().map(|file| file.oid.as_str());
        let changed = || format!("if its publisher changed it, name the model {}@main to accept that", repository.name);
        if pin.zip(stated).is_some_and(|(pin, stated)| pin != stated) {
            fail!("{url} is not the file that this version of intentc expects; {}", changed());
        }
        let expected = pin.or(stated);

        // The file is checked on every fetch, so it needs no other name while it is incomplete.
        let path = folder.join(name);
        let mut file =
            File::options().read(true).write(true).create(true).truncate(false).open(&path).cannot("write", &path)?;
        let length = || fs::metadata(&path).map_or(0, |metadata| metadata.len());
        if expected.is_none() || length() > listed.size {
            file.set_len(0).cannot("write", &path)?;
        }
        loop {
            let resumed = length() > 0;
            let progress = Progress::bytes(&format!("Fetching {name} of {repository}"), listed.size);
            self.persist(&url, length, || self.append(&url, &mut file, &path, listed.size, &progress))?;
            let Some(expected) = expected else { return Ok(()) };
            let found = sha256(&mut file).cannot("read", &path)?;
            if found == expected {
                return Ok(());
            }
            file.set_len(0).cannot("write", &path)?;
            // What an earlier run left may have been the damaged part.
            if !resumed {
                let advice = if pin.is_some() { format!("; {}", changed()) } else { String::new() };
                fail!("{url} has the SHA-256 {found}, not {expected}, and was discarded{advice}");
            }
        }
    }

    fn append(&self, url: &str, file: &mut File, path: &Path, size: u64, progress: &Progress) -> Result<(), Setback> {
        let mut done = file.seek(io::SeekFrom::End(0)).cannot("write", path)?;
        if done == size {
            return Ok(());
        }
        let response = self.get(url, done)?;
        if response.status() != StatusCode::PARTIAL_CONTENT {
            file.set_len(0).and_then(|()| file.rewind()).cannot("write", path)?;
            done = 0;
        }
        let mut body = response.take(size - done);
        let mut buffer = vec![0; 1 << 20];
        while done < size {
            let count = body.read(&mut buffer).map_err(|cause| Setback::Passing(causes(&cause)))?;
            if count == 0 {
                return Err(Setback::Passing(format!("it ended after {done} of {size} bytes")));
            }
            file.write_all(&buffer[..count]).cannot("write", path)?;
            done += count as u64;
            progress.set(done);
        }
        Ok(())
    }

    fn get(&self, url: &str, from: u64) -> Result<Response, Setback> {
        let mut request = self.client.get(url);
        if let Some(token) = &self.token {
            // reqwest drops this header when it is redirected to another host.
            request = request.bearer_auth(token);
        }
        if from > 0 {
            request = request.header(header::RANGE, format!("bytes={from}-"));
        }
        let response = request.send().map_err(|cause| Setback::Passing(causes(&cause.without_url())))?;
        let status = response.status();
        match status.as_u16() {
            200 | 206 => Ok(response),
            408 | 429 | 500.. => Err(Setback::Passing(status.to_string())),
            401 | 403 | 404 => Err(Setback::Lasting(ModelError(format!(
                "cannot fetch {url}: {status}; check the model's name, and set HF_TOKEN if it is private or gated"
            )))),
            _ => Err(Setback::Lasting(ModelError(format!("cannot fetch {url}: {status}")))),
        }
    }

    /// Repeats `attempt` for as long as `gained` keeps reaching new heights, and a few times more.
    fn persist<T>(
        &self,
        url: &str,
        gained: impl Fn() -> u64,
        mut attempt: impl FnMut() -> Result<T, Setback>,
    ) -> Result<T> {
        let (mut failures, mut best) = (0, gained());
        loop {
            let cause = match attempt() {
                Ok(result) => return Ok(result),
                Err(Setback::Lasting(error)) => return Err(error),
                Err(Setback::Passing(cause)) => cause,
            };
            failures = if gained() > best { 1 } else { failures + 1 };
            best = best.max(gained());
            if failures == TRIES {
                fail!("cannot fetch {url}: {cause}; run the command again to resume");
            }
            std::thread::sleep(self.first_pause * (1 << (failures - 1)));
        }
    }
}

fn sha256(file: &mut File) -> io::Result<String> {
    file.rewind()?;
    let mut hasher = Sha256::new();
    io::copy(&mut io::BufReader::with_capacity(1 << 20, file), &mut hasher)?;
    Ok(format!("{:x}", hasher.finalize()))
}

/// reqwest's own message leaves out the reason.
fn causes(error: &(dyn Error + 'static)) -> String {
    std::iter::successors(Some(error), |&error| error.source()).map(ToString::to_string).collect::<Vec<_>>().join(": ")
}

#[cfg(test)]
mod tests;
