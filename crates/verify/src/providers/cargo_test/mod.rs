//! `cargo-test`: builds once, then runs each bound test by its exact name in its own process.

mod launch;
mod report;
mod select;
mod suite;

use std::sync::{Arc, Condvar, Mutex, OnceLock, PoisonError};

use intentc_spec::contract::Selector;

use super::cargo::{Cargo, Stopped, error};
use super::{CARGO_TEST, Evidence, Outcome, Provider, Role, Task};
use suite::{Binary, Suite};

pub(super) struct CargoTest {
    cargo: Result<Arc<Cargo>, String>,
    suite: OnceLock<Result<Suite, Stopped>>,
    cores: Cores,
}

impl CargoTest {
    pub fn new(cargo: Result<Arc<Cargo>, String>) -> CargoTest {
        CargoTest { cargo, suite: OnceLock::new(), cores: Cores { free: Mutex::new(cores()), freed: Condvar::new() } }
    }

    fn attempt(&self, task: &Task) -> Result<Evidence, Stopped> {
        let cargo = self.cargo.as_ref().map_err(|cause| Evidence::new(Outcome::Unavailable, cause))?;
        let suite = self.suite.get_or_init(|| Suite::build(cargo)).as_ref().map_err(Stopped::clone)?;
        match task {
            Task::Test(selector) => self.test(cargo, suite, selector),
            Task::Whole => Ok(Evidence::new(
                Outcome::Pass,
                match suite.tests().count() {
                    1 => "built 1 test".to_owned(),
                    count => format!("built {count} tests"),
                },
            )),
        }
    }

    fn test(&self, cargo: &Cargo, suite: &Suite, selector: &Selector) -> Result<Evidence, Stopped> {
        let (binary, name) = select::resolve(suite, selector)?;
        let _core = self.cores.take();
        let evidence = run(cargo, binary, name).unwrap_or_else(|stopped| *stopped);
        Ok(Evidence { test: Some(binary.describe(name)), ..evidence })
    }
}

fn run(cargo: &Cargo, binary: &Binary, name: &str) -> Result<Evidence, Stopped> {
    // A test can print what it likes, so libtest also writes the result to a file of its own.
    let folder = cargo.metadata()?.own_folder();
    let log = std::fs::create_dir_all(&folder).and_then(|()| tempfile::NamedTempFile::new_in(&folder));
    let log = log.map_err(|cause| error(format!("cannot write in {}: {cause}", folder.display())))?;
    let program = binary.launch.program().args([name, "--exact", "--color=never", "--logfile"]).args([log.path()]);
    let finished = program.run().map_err(|cause| error(cause.to_string()))?;
    if binary.was_replaced() {
        return Err(error(format!("another build replaced the program that holds `{name}`; verify again")));
    }
    Ok(report::judge(cargo, name, &finished, &std::fs::read_to_string(log.path()).unwrap_or_default()))
}

impl Provider for CargoTest {
    fn id(&self) -> &str {
        CARGO_TEST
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
