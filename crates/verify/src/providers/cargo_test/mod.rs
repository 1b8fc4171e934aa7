//! `cargo-test`: builds once, then runs each bound test by its exact name in its own process.

mod launch;
mod report;
mod select;
mod suite;

use std::collections::BTreeMap;
use std::sync::{Arc, Condvar, Mutex, OnceLock, PoisonError, RwLock};

use intentc_process::Finished;
use intentc_spec::contract::Selector;

use super::cargo::Cargo;
use super::output::counted;
use super::{Evidence, NOT_CARGO, Outcome, Provider, Role, Stopped, Task, error};
use suite::{Binary, Suite};

/// How many failures of a whole program are run again alone, for their assertions.
const FAILURES_EXPLAINED: usize = 10;

pub(super) struct CargoTest {
    id: String,
    cargo: Result<Arc<Cargo>, String>,
    suite: OnceLock<Result<Suite, Stopped>>,
    cores: Cores,
    /// Keeps a test from running beside itself, alone and in its whole program.
    turn: RwLock<()>,
}

impl CargoTest {
    pub fn new(id: &str, cargo: Result<Arc<Cargo>, String>) -> CargoTest {
        let cores = Cores { free: Mutex::new(cores()), freed: Condvar::new() };
        CargoTest { id: id.to_owned(), cargo, suite: OnceLock::new(), cores, turn: RwLock::default() }
    }

    fn built(&self) -> Result<(&Cargo, &Suite), Stopped> {
        let cargo =
            self.cargo.as_ref().map_err(|cause| Evidence::new(Outcome::Unavailable, cause).with_help(NOT_CARGO))?;
        Ok((cargo, self.suite.get_or_init(|| Suite::build(cargo)).as_ref().map_err(Stopped::clone)?))
    }

    fn attempt(&self, task: &Task) -> Result<Evidence, Stopped> {
        let (cargo, suite) = self.built()?;
        match task {
            Task::Test(selector) => self.test(cargo, suite, selector),
            Task::Whole => {
                Ok(Evidence::new(Outcome::Pass, format!("built {}", counted(suite.tests().count(), "test"))))
            }
            Task::Transform => Err(error(format!("that is not the role of {}", self.id))),
        }
    }

    /// The evidence of the first case that does not pass, or else of the last.
    fn test(&self, cargo: &Cargo, suite: &Suite, selector: &Selector) -> Result<Evidence, Stopped> {
        let (cases, _core) = (select::resolve(suite, selector)?, self.cores.take());
        let _shared = self.turn.read().unwrap_or_else(PoisonError::into_inner);
        let mut evidence = Evidence::new(Outcome::Error, "no case ran");
        for (binary, name) in cases {
            evidence = Evidence {
                test: Some(binary.describe(name)),
                ..run(cargo, binary, name).unwrap_or_else(|stopped| *stopped)
            };
            if evidence.outcome != Outcome::Pass {
                break;
            }
        }
        Ok(evidence)
    }
}

fn run(cargo: &Cargo, binary: &Binary, name: &str) -> Result<Evidence, Stopped> {
    let (finished, log) = launch(cargo, binary, &[name, "--exact"])?;
    Ok(report::judge(cargo, name, &finished, &log))
}

/// A test can print what it likes, so libtest also writes the results to a file of its own.
fn launch(cargo: &Cargo, binary: &Binary, filter: &[&str]) -> Result<(Finished, String), Stopped> {
    let folder = cargo.metadata()?.own_folder();
    let log = std::fs::create_dir_all(&folder).and_then(|()| tempfile::NamedTempFile::new_in(&folder));
    let log = log.map_err(|cause| error(format!("cannot write in {}: {cause}", folder.display())))?;
    let program = binary.launch.program().args(filter).args(["--color=never", "--logfile"]).args([log.path()]);
    let finished = program.run().map_err(|cause| error(cause.to_string()))?;
    if binary.was_replaced() {
        return Err(error(format!("another build replaced the tests of {}; verify again", binary.target)));
    }
    Ok((finished, std::fs::read_to_string(log.path()).unwrap_or_default()))
}

fn run_whole(cargo: &Cargo, binary: &Binary) -> Result<Vec<(String, Evidence)>, Stopped> {
    let (log, mut explained) = (launch(cargo, binary, &[])?.1, 0..FAILURES_EXPLAINED);
    let results: BTreeMap<&str, &str> = log.lines().filter_map(|line| Some((line.rsplit(' ').next()?, line))).collect();
    let verdict = |name: &String| {
        let (outcome, what) = match results.get(name.as_str()) {
            Some(line) if line.starts_with("ok ") => (Outcome::Pass, "passed"),
            Some(line) if line.starts_with("ignored") => (Outcome::Skip, "is ignored"),
            Some(_) => (Outcome::Fail, "failed"),
            None => (Outcome::Error, "gave no result"),
        };
        let is_explained = matches!(outcome, Outcome::Fail | Outcome::Error) && explained.next().is_some();
        let alone = is_explained.then(|| run(cargo, binary, name).ok()).flatten();
        let findings = alone.map(|alone| alone.findings).unwrap_or_default();
        (binary.describe(name), Evidence::new(outcome, format!("`{name}` {what}")).with_findings(findings))
    };
    Ok(binary.tests.iter().map(verdict).collect())
}

impl Provider for CargoTest {
    fn id(&self) -> &str {
        &self.id
    }

    fn role(&self) -> Role {
        Role::Verification
    }

    fn detect(&self) -> Result<String, String> {
        self.cargo.as_ref()?.toolchain()
    }

    fn settle(&self) {
        self.cargo.iter().for_each(|cargo| cargo.settle());
    }

    fn run(&self, task: &Task) -> Evidence {
        self.attempt(task).unwrap_or_else(|stopped| *stopped)
    }

    fn every_test(&self) -> Result<BTreeMap<String, Evidence>, Stopped> {
        let (cargo, suite) = self.built()?;
        let _alone = self.turn.write().unwrap_or_else(PoisonError::into_inner);
        let binaries = suite.binaries.iter().filter(|binary| !binary.tests.is_empty());
        let results: Result<Vec<_>, _> = binaries.map(|binary| run_whole(cargo, binary)).collect();
        Ok(results?.into_iter().flatten().collect())
    }
}

fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// Lets as many tests run at once as there are cores.
struct Cores {
    free: Mutex<usize>,
    freed: Condvar,
}

struct Core<'a>(&'a Cores);

impl Cores {
    fn take(&self) -> Core<'_> {
        let free = self.free.lock().unwrap_or_else(PoisonError::into_inner);
        *self.freed.wait_while(free, |free| *free == 0).unwrap_or_else(PoisonError::into_inner) -= 1;
        Core(self)
    }
}

impl Drop for Core<'_> {
    fn drop(&mut self) {
        *self.0.free.lock().unwrap_or_else(PoisonError::into_inner) += 1;
        self.0.freed.notify_one();
    }
}
