//! Where a build's time goes, for `-time-passes`.

use std::cell::RefCell;
use std::time::{Duration, Instant};

use indexmap::IndexMap;

#[derive(Default)]
struct Clock {
    totals: IndexMap<&'static str, Duration>,
    /// The time of the stages that have run inside the current one.
    nested: Duration,
}

thread_local! {
    // One thread drives a build. It waits while others help with a stage.
    static CLOCK: RefCell<Clock> = RefCell::default();
}

/// Counts the time of `work` for a stage, less that of the stages inside it.
pub fn timed<T>(stage: &'static str, work: impl FnOnce() -> T) -> T {
    let outer = CLOCK.with_borrow_mut(|clock| std::mem::take(&mut clock.nested));
    let start = Instant::now();
    let result = work();
    let elapsed = start.elapsed();
    CLOCK.with_borrow_mut(|clock| {
        *clock.totals.entry(stage).or_default() += elapsed.saturating_sub(clock.nested);
        clock.nested = outer + elapsed;
    });
    result
}

pub fn report() -> String {
    CLOCK.with_borrow(|clock| {
        let total: Duration = clock.totals.values().sum();
        let line = |(stage, time): (&&str, &Duration)| {
            format!("{:>9.1} ms {:>5.1}%  {stage}\n", 1e3 * time.as_secs_f64(), 1e2 * time.div_duration_f64(total))
        };
        clock.totals.iter().chain([(&"in all", &total)]).map(line).collect()
    })
}
