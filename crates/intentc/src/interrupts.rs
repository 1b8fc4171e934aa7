//! Ctrl-C. While a run is being driven, the first one lets the calls under way finish. Any other ends the process, and
//! with it the programs that it started, which are in process groups of their own.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::iterator::Signals;

pub static ASKED_TO_STOP: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);
static DEFERRING: AtomicBool = AtomicBool::new(false);

pub fn watch() {
    // Without this a signal ends the process at once, which the journal survives.
    let Ok(mut signals) = Signals::new([SIGINT, SIGTERM, SIGHUP]) else { return };
    std::thread::spawn(move || {
        for signal in signals.forever() {
            if DEFERRING.swap(false, Ordering::SeqCst) {
                ASKED_TO_STOP.store(true, Ordering::SeqCst);
                crate::terminal::tell(["Letting the calls under way finish. Ctrl-C again ends it now.".to_owned()]);
            } else {
                intentc_process::end_all();
                drop(signal_hook::low_level::emulate_default_handler(signal));
            }
        }
    });
}

pub fn deferred<T>(drive: impl FnOnce() -> T) -> T {
    DEFERRING.store(true, Ordering::SeqCst);
    let result = drive();
    DEFERRING.store(false, Ordering::SeqCst);
    result
}
