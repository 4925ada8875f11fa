//! Stopping the program, with a cause and a source position.

use crate::text::{Text, c_bytes, push_number};
use crate::thread;
use alloc::vec::Vec;
use apus_abi::Site;
use core::ffi::c_char;
use core::ptr::null;

/// Appends `file:line:column`, if the site or the program's last call of the library gives one.
pub unsafe fn push_position(report: &mut Vec<u8>, site: *const Site) -> bool {
    let candidates = [site, (*thread::current()).shared.site];
    let Some(site) = candidates.iter().filter_map(|site| site.as_ref()).find(|site| !site.file.is_null()) else {
        return false;
    };
    report.extend(c_bytes(site.file));
    for number in [site.line, site.column].into_iter().filter(|&number| number != 0) {
        report.push(b':');
        push_number(report, number.into());
    }
    true
}

unsafe fn report(site: *const Site, prefix: &[u8], message: &[u8]) -> ! {
    let mut report = Vec::new();
    if push_position(&mut report, site) {
        report.extend(b": ");
    }
    report.extend(prefix);
    if !message.is_empty() {
        report.extend(b": ");
        report.extend(message);
    }
    report.push(b'\n');
    write_to_stderr(&report);
    crate::backtrace::print(None);
    core::arch::asm!("ud2", options(noreturn));
}

pub unsafe fn write_to_stderr(words: &[u8]) {
    crate::io::flush();
    libc::write(libc::STDERR_FILENO, words.as_ptr().cast(), words.len());
}

#[cold]
#[inline(never)]
pub unsafe fn fail_at(site: *const Site, message: &[u8]) -> ! {
    report(site, b"Fatal error", message)
}

#[cold]
pub fn fail(message: &[u8]) -> ! {
    unsafe { fail_at(null(), message) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_trap(site: *const Site) -> ! {
    fail_at(site, site.as_ref().map_or(b"", |site| c_bytes(site.message)))
}

/// `fatalError` and its kin. A `line` of zero means that the library itself failed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_fail(prefix: *const c_char, message: Text, file: *const c_char, line: usize) -> ! {
    let site = Site { message: null(), file: if line == 0 { null() } else { file }, line: line as u32, column: 0 };
    report(&site, c_bytes(prefix), message.bytes())
}

#[cfg(not(test))]
#[panic_handler]
fn panic(info: &core::panic::PanicInfo) -> ! {
    let mut message = Vec::from(b"Internal error in the runtime");
    if let Some(location) = info.location() {
        message.extend(b" at ");
        message.extend(location.file().as_bytes());
        message.push(b':');
        push_number(&mut message, location.line().into());
    }
    fail(&message)
}

/// The precompiled `alloc` refers to this, though nothing unwinds.
#[cfg(not(test))]
#[unsafe(no_mangle)]
extern "C" fn rust_eh_personality() {}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_warn(message: Text) {
    write_to_stderr(message.bytes());
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_abort(message: *const c_char) -> ! {
    fail(c_bytes(message))
}
