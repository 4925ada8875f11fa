//! The counts for each source position that `apus explain --run` reads.
//!
//! They are in a file that the program maps, so they survive however it ends.

use crate::memo::{Memo, mix};
use crate::sync::Lock;
use crate::thread;
use apus_abi::Tally;
use core::ptr::null_mut;
use core::sync::atomic::Ordering::Relaxed;
use core::sync::atomic::{AtomicIsize, AtomicUsize};

static mut COUNTS: &[AtomicIsize] = &[];
/// The row of each task when it last suspended.
static TASK_ROWS: Memo<(usize, AtomicUsize)> = Memo::new();
static TASK_ROWS_LOCK: Lock = Lock::new();

/// Says whether the environment names a file for the counts.
pub unsafe fn start() -> bool {
    let path = libc::getenv(Tally::FILE_VARIABLE.as_ptr());
    if path.is_null() {
        return false;
    }
    let file = libc::open(path, libc::O_RDWR);
    let size = libc::lseek(file, 0, libc::SEEK_END) as usize;
    let counts = libc::mmap(null_mut(), size, libc::PROT_READ | libc::PROT_WRITE, libc::MAP_SHARED, file, 0);
    if counts == libc::MAP_FAILED {
        crate::trap::fail(b"The file for the counts of `apus explain` cannot be mapped");
    }
    libc::close(file);
    libc::unsetenv(Tally::FILE_VARIABLE.as_ptr());
    COUNTS = core::slice::from_raw_parts(counts.cast(), size / size_of::<isize>());
    true
}

pub fn add(column: usize, amount: isize) {
    let (counts, row) = unsafe { (COUNTS, (*thread::current()).shared.tally_row) };
    if let Some(count) = counts.get(row * Tally::COLUMNS + column) {
        count.fetch_add(amount, Relaxed);
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn apus_count_at_site(column: usize) {
    add(column, 1);
}

fn row_of(task: usize) -> &'static AtomicUsize {
    let hash = mix(0, task);
    loop {
        let find = || TASK_ROWS.find(hash, |(known, _)| *known == task);
        if let Some((_, row)) = find() {
            return row;
        }
        let guard = TASK_ROWS_LOCK.lock();
        if find().is_none() {
            TASK_ROWS.insert(&guard, hash, (task, AtomicUsize::new(0)));
        }
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_keep_tally_row(task: usize) {
    row_of(task).store((*thread::current()).shared.tally_row, Relaxed);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_restore_tally_row(task: usize) {
    (*thread::current()).shared.tally_row = row_of(task).load(Relaxed);
}
