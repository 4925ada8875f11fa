//! What the user sees of a fault in the compiler. The stage that it happened in names the declaration.

use std::backtrace::{Backtrace, BacktraceStatus};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;

use crate::failure::{Failure, Outcome};

/// Where in the compiler each panic was, since the last report.
static PLACES: Mutex<Vec<String>> = Mutex::new(Vec::new());

/// Runs a job. A panic that nothing in it catches becomes a failure.
pub fn guarded(job: impl FnOnce() -> Outcome<()>) -> Outcome<()> {
    std::panic::set_hook(Box::new(|panic| {
        let backtrace = Backtrace::capture();
        if backtrace.status() == BacktraceStatus::Captured {
            eprintln!("{panic}\n{backtrace}");
        }
        PLACES.lock().into_iter().for_each(|mut places| places.extend(panic.location().map(ToString::to_string)));
    }));
    catch_unwind(AssertUnwindSafe(job))
        .unwrap_or_else(|panic| Err(Failure::new(format!("internal error: {}", apus_diagnostics::cause_of(&*panic)))))
}

/// Says what to do, if the compiler was at fault.
pub fn advise() {
    if let Some(place) = PLACES.lock().ok().and_then(|places| places.first().cloned()) {
        eprintln!(
            "note: this is a bug in Apus {}, at {place}. Please report it in the project's issue tracker, with this \
             output, the command and the source that it names.",
            env!("CARGO_PKG_VERSION")
        );
    }
}
