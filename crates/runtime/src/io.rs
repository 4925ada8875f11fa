//! Standard input and output. They go through C's streams, to stay in order with C code in the same program.

use crate::sync::is_single_threaded;
use crate::text::Text;
use core::ffi::{c_char, c_void};
use libc::FILE;

unsafe extern "C" {
    static stdin: *mut FILE;
    static stdout: *mut FILE;
    fn flockfile(file: *mut FILE);
    fn funlockfile(file: *mut FILE);
    fn fwrite_unlocked(bytes: *const c_void, size: usize, count: usize, file: *mut FILE) -> usize;
}

const BUFFER_BYTES: usize = 64 << 10;

pub unsafe fn start() {
    static mut BUFFER: [c_char; BUFFER_BYTES] = [0; BUFFER_BYTES];
    if libc::isatty(libc::STDOUT_FILENO) == 0 {
        libc::setvbuf(stdout, (&raw mut BUFFER).cast(), libc::_IOFBF, BUFFER_BYTES);
    }
}

pub unsafe fn flush() {
    libc::fflush(stdout);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_print(text: Text) {
    let write = if is_single_threaded() { fwrite_unlocked } else { libc::fwrite };
    write(text.bytes().as_ptr().cast(), 1, text.len(), stdout);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_lock_output() {
    flockfile(stdout);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_unlock_output() {
    funlockfile(stdout);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_read_line(target: &mut Text, strips_newline: bool) -> bool {
    // Guarded by the stream's lock.
    static mut LINE: (*mut c_char, usize) = (core::ptr::null_mut(), 0);
    flockfile(stdin);
    let length = libc::getline(&raw mut LINE.0, &raw mut LINE.1, stdin);
    if length > 0 {
        let mut line = core::slice::from_raw_parts(LINE.0.cast::<u8>(), length as usize);
        if strips_newline && let Some(rest) = line.strip_suffix(b"\n") {
            line = rest.strip_suffix(b"\r").unwrap_or(rest);
        }
        target.push_repairing(line);
    }
    funlockfile(stdin);
    length > 0
}
