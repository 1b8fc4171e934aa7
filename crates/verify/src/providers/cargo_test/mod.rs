//! `cargo-test`: builds once, then runs each bound test by its exact name in its own process.

mod launch;
mod report;
mod select;
mod suite;
mod whole;

use std::collections::BTreeMap;
use std::sync::{Arc, Condvar, Mutex, OnceLock, PoisonError, RwLock};

use intentc_process::Finished;
use intentc_spec::contract::Selector;

use super::cargo::Cargo;
use super::output::how_many;
use super::{Asked, Evidence, NOT_CARGO, Outcome, Provider, Role, Stopped, Task, error};
use suite::{Binary, Suite};

pub(super) struct CargoTest {
    id: String,
    cargo: Result<Arc<Cargo>, String>,
    suite: OnceLock<Result<Suite, Stopped>>,
    cores: Cores,
    /// Keeps a test from running beside itself, alone and in its whole program.
    turn: RwLock<()>,
    bound: OnceLock<Vec<Selector>>,
    /// The verdict on each test that has run alone, by its description. None runs twice.
    alone: Mutex<BTreeMap<String, Arc<OnceLock<Evidence>>>>,
}

impl CargoTest {
    pub fn new(id: &str, cargo: Result<Arc<Cargo>, String>) -> CargoTest {
        let cores = Cores { free: Mutex::new(cores()), freed: Condvar::new() };
        let (suite, turn, bound, alone) = Default::default();
        CargoTest { id: id.to_owned(), cargo, suite, cores, turn, bound, alone }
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
                Ok(Evidence::new(Outcome::Pass, format!("built {}", how_many(suite.tests().count(), "test"))))
            }
            Task::Transform => Err(error(format!("that is not the role of {}", self.id))),
        }
    }

    /// The evidence of the first case that does not pass, or else of the last.
    fn test(&self, cargo: &Cargo, suite: &Suite, selector: &Selector) -> Result<Evidence, Stopped> {
        let mut evidence = Evidence::new(Outcome::Error, "no case ran");
        for (binary, name) in select::resolve(suite, selector)? {
            evidence = Evidence { test: Some(binary.describe(name)), ..self.alone(cargo, binary, name) };
            if evidence.outcome != Outcome::Pass {
                break;
            }
        }
        Ok(evidence)
    }

    fn alone(&self, cargo: &Cargo, binary: &Binary, name: &str) -> Evidence {
        let kept =
            self.alone.lock().unwrap_or_else(PoisonError::into_inner).entry(binary.describe(name)).or_default().clone();
        let verdict = kept.get_or_init(|| {
            let (_core, _shared) = (self.cores.take(), self.turn.read().unwrap_or_else(PoisonError::into_inner));
            run(cargo, binary, name).unwrap_or_else(|stopped| *stopped)
        });
        verdict.clone()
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

    fn plan(&self, asked: &Asked) {
        drop(self.bound.set(asked.tests.to_vec()));
    }

    fn run(&self, task: &Task) -> Evidence {
        self.attempt(task).unwrap_or_else(|stopped| *stopped)
    }

    fn every_test(&self) -> Result<BTreeMap<String, Evidence>, Stopped> {
        let (cargo, suite) = self.built()?;
        let selectors = self.bound.get().into_iter().flatten();
        let bound: Vec<_> =
            selectors.flat_map(|selector| select::resolve(suite, selector).unwrap_or_default()).collect();
        let mut verdicts: BTreeMap<_, _> =
            bound.iter().map(|(binary, name)| (binary.describe(name), self.alone(cargo, binary, name))).collect();
        let _alone = self.turn.write().unwrap_or_else(PoisonError::into_inner);
        for binary in &suite.binaries {
            let judged = binary.tests.iter().filter(|name| verdicts.contains_key(&binary.describe(name)));
            let rest = whole::run_program(cargo, binary, judged.map(String::as_str).collect())?;
            verdicts.extend(rest);
        }
        verdicts.extend(whole::run_doctests(cargo)?);
        Ok(verdicts)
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
