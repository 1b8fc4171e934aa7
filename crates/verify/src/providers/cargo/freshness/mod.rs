//! Keeps cargo from reusing what was built from other sources.
//!
//! Cargo rebuilds only when a source is newer than its product, which `cp -p`, `mv` or a shared target folder defeats.
//! So each local unit that intentc sees built gets a stamp of its sources. One that cargo reuses without a matching
//! stamp loses its fingerprint, and cargo is run again.

mod unit;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs;
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use intentc_base::Hash;
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use super::{Build, Metadata};
use unit::Unit;

#[derive(Serialize, Deserialize)]
struct Stamp {
    package: PathBuf,
    /// These change when anything else rebuilds the unit.
    built: Vec<Option<SystemTime>>,
    /// `None` stands for a file that is absent.
    sources: BTreeMap<PathBuf, Option<Hash>>,
}

pub struct Audit<'a> {
    metadata: &'a Metadata,
    settings: &'a [&'a str],
    /// The products that were built during this audit.
    witnessed: HashSet<PathBuf>,
    discarded: HashSet<PathBuf>,
    digests: HashMap<PathBuf, Option<Hash>>,
}

impl<'a> Audit<'a> {
    pub fn new(metadata: &'a Metadata, settings: &'a [&'a str]) -> Audit<'a> {
        Audit { metadata, settings, witnessed: HashSet::new(), discarded: HashSet::new(), digests: HashMap::new() }
    }

    /// Whether all that `build` reused is sound. If not, the next build remakes it. No unit is discarded twice, so
    /// building until this holds comes to an end.
    pub fn accepts(&mut self, build: &Build, started: SystemTime) -> Result<bool, String> {
        self.digests.clear();
        let mut doubted = Vec::new();
        for unit in Unit::local(build, self.metadata) {
            let discarded = self.discarded.contains(&unit.product);
            if unit.was_built(started, discarded) {
                // Without its stamp a unit is merely built again.
                let _ = self.stamp(&unit);
                self.witnessed.insert(unit.product);
            } else if !self.witnessed.contains(&unit.product) && !self.matches_stamp(&unit) {
                if discarded {
                    let product = unit.product.display();
                    return Err(format!("cargo reused {product}, which may be stale; run `cargo clean` and try again"));
                }
                doubted.push(unit);
            }
        }
        for unit in &doubted {
            let product = unit.product.display();
            unit.discard().map_err(|cause| format!("cannot discard {product}, which may be stale: {cause}"))?;
            self.discarded.insert(unit.product.clone());
        }
        Ok(doubted.is_empty())
    }

    fn stamp_file(&self, unit: &Unit) -> PathBuf {
        let name = Hash::of_bytes(unit.product.as_os_str().as_encoded_bytes());
        self.metadata.own_folder().join(format!("{}.json", name.short()))
    }

    fn stamp(&mut self, unit: &Unit) -> io::Result<()> {
        let Some(mut sources) = unit.sources(&self.metadata.workspace_root) else { return Ok(()) };
        sources.extend(unit.package.ancestors().flat_map(|folder| self.settings.iter().map(|name| folder.join(name))));
        let sources: BTreeMap<_, _> = sources.into_iter().map(|path| (path.clone(), self.digest(path, unit))).collect();
        // The compiler may have read a file before an edit that the digest includes.
        if let Some(start) = unit.compilation_start()
            && sources.keys().any(|path| changed(path).is_some_and(|time| time > start))
        {
            return Ok(());
        }
        let stamp = Stamp { package: unit.package.clone(), built: unit.built(), sources };
        fs::create_dir_all(self.metadata.own_folder())?;
        fs::write(self.stamp_file(unit), serde_json::to_vec(&stamp)?)
    }

    fn matches_stamp(&mut self, unit: &Unit) -> bool {
        let stamp = fs::read(self.stamp_file(unit)).ok().and_then(|bytes| serde_json::from_slice::<Stamp>(&bytes).ok());
        stamp.is_some_and(|stamp| {
            (&stamp.package, stamp.built) == (&unit.package, unit.built())
                && stamp.sources.into_iter().all(|(path, digest)| self.digest(path, unit) == digest)
        })
    }

    fn digest(&mut self, path: PathBuf, unit: &Unit) -> Option<Hash> {
        *self.digests.entry(path).or_insert_with_key(|path| {
            if !path.is_dir() {
                return Some(Hash::of_bytes(&fs::read(path).ok()?));
            }
            // A script that names nothing to watch depends on its package's files, less those that git ignores.
            let package = (*path == unit.package).then(|| crate::tree::snapshot(path).ok()).flatten();
            Some(package.map_or_else(|| folder_digest(path, self.metadata), |files| Hash::of("package", 1, &files)))
        })
    }
}

/// A folder that a build script watches may be large, so its files go by inode and change time, which no copy keeps.
fn folder_digest(folder: &Path, metadata: &Metadata) -> Hash {
    let products = [&metadata.target_directory, metadata.build_folder()];
    let walk = WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter();
    let mut listing = String::new();
    for entry in walk.filter_entry(|entry| !products.contains(&entry.path())).flatten() {
        if let Some(file) = entry.metadata().ok().filter(fs::Metadata::is_file) {
            listing += &format!("{:?}", (entry.path(), file.ino(), file.len(), file.ctime(), file.ctime_nsec()));
        }
    }
    Hash::of_bytes(listing.as_bytes())
}

/// When a file last changed, by the clock that programs cannot set.
fn changed(path: &Path) -> Option<SystemTime> {
    let file = fs::metadata(path).ok()?;
    let since_epoch = std::time::Duration::new(file.ctime().try_into().ok()?, file.ctime_nsec().try_into().ok()?);
    SystemTime::UNIX_EPOCH.checked_add(since_epoch)
}
