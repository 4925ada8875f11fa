//! What a program was doing when it trapped: the calls on its thread's stack, and then the awaits of its task.
//!
//! Names come from the executable's symbol table, and positions from its DWARF.

mod executable;
mod lines;

use crate::text::push_number;
use crate::{thread, trap};
use alloc::vec::Vec;
use apus_abi::AsyncFrame;
use core::ffi::{CStr, c_void};
use core::sync::atomic::{AtomicBool, Ordering::Relaxed};
use executable::Executable;

/// How many calls, and how many awaits, are looked at.
const DEEPEST: usize = 256;
const MOST_ENTRIES: usize = 48;

/// One function that was running, waiting for a call, or suspended.
#[derive(PartialEq)]
struct Entry {
    name: Vec<u8>,
    /// `file:line:column`, or empty.
    position: Vec<u8>,
    is_awaiting: bool,
}

/// Gives the entries of the code at each address, innermost first. The one that was not inlined has no name.
type LineReader = fn(&Executable, &[usize]) -> Vec<Vec<Entry>>;

static mut LINE_READER: Option<LineReader> = None;

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_use_debug_info() {
    // Seeing the only value that is ever stored, the optimizer would call it directly and so link it into every program.
    LINE_READER = core::hint::black_box(Some(lines::read));
}

/// Runs async code, `function(first, task, third)`, as the bottom of a backtrace.
#[inline(always)]
pub unsafe fn run_async(function: *const c_void, first: *mut AsyncFrame, task: *mut c_void, third: usize) {
    let shared = &raw mut (*thread::current()).shared;
    let outer = (core::mem::take(&mut (*shared).awaiter), (*shared).tally_row);
    // A `tailcc` function pops stack space that C's convention does not give it.
    core::arch::asm!(
        ".cfi_remember_state", ".cfi_undefined rip",
        "mov r12, rsp", "sub rsp, 16", "call {function}", "mov rsp, r12",
        ".cfi_restore_state",
        function = in(reg) function, in("rdi") first, in("rsi") task, in("rdx") third, out("r12") _,
        clobber_abi("C"),
    );
    ((*shared).awaiter, (*shared).tally_row) = outer;
}

/// An address within each call, innermost first. They start at the instruction `fault` if a signal stopped there.
unsafe fn calls(fault: Option<usize>) -> Vec<usize> {
    let mut returns = alloc::vec![0usize; DEEPEST];
    let count = libc::backtrace(returns.as_mut_ptr().cast(), DEEPEST as i32);
    returns.truncate(count as usize);
    let start = returns.iter().position(|&address| Some(address) == fault).map_or(0, |handler| handler + 1);
    fault.into_iter().chain(returns[start..].iter().map(|address| address.wrapping_sub(1))).collect()
}

/// Where each suspended function will go on. Optimized code can leave the chain stale, so the kernel reads it.
unsafe fn awaits() -> Vec<usize> {
    let memory = libc::open(c"/proc/self/mem".as_ptr(), libc::O_RDONLY);
    let read = |address: *const AsyncFrame| {
        let mut frame: AsyncFrame = core::mem::zeroed();
        let read = libc::pread(memory, (&raw mut frame).cast(), size_of::<AsyncFrame>(), address as i64);
        (read == size_of::<AsyncFrame>() as isize).then_some(frame)
    };
    let frames = core::iter::successors(read((*thread::current()).shared.awaiter), |frame| read(frame.parent));
    frames.take(DEEPEST).map(|frame| frame.resume as usize).collect()
}

/// A symbol as the source names it. None for the runtime, and for the code that only joins functions together.
fn source_name(symbol: &[u8]) -> Option<&[u8]> {
    let Some(name) = ["$", "resume ", "await in "].iter().find_map(|prefix| symbol.strip_prefix(prefix.as_bytes()))
    else {
        let is_c = symbol.iter().all(|&byte| byte == b'_' || byte.is_ascii_alphanumeric());
        return (is_c && !symbol.starts_with(b"_") && !symbol.starts_with(b"apus_") && symbol != b"main")
            .then_some(symbol);
    };
    // What makes a symbol unique follows its name: a space outside any brackets, or a dot and a number.
    let mut depth = 0;
    let ends = |(index, &byte): (usize, &u8)| {
        let is_arrow = index > 0 && name[index - 1] == b'-';
        depth += i32::from(byte == b'<') - i32::from(byte == b'>' && !is_arrow);
        depth <= 0 && (byte == b' ' || (byte == b'.' && name.get(index + 1).is_some_and(u8::is_ascii_digit)))
    };
    Some(&name[..name.iter().enumerate().position(ends).unwrap_or(name.len())])
}

unsafe fn entries(executable: &Executable, fault: Option<usize>) -> Vec<Entry> {
    let calls = calls(fault);
    let addresses = [&calls[..], &awaits()].concat();
    let mut positions = LINE_READER.map(|read| read(executable, &addresses)).unwrap_or_default().into_iter();
    let mut entries = Vec::new();
    for (index, &address) in addresses.iter().enumerate() {
        let mut found = positions.next().unwrap_or_default();
        let position = found.pop().map(|outermost| outermost.position).unwrap_or_default();
        entries.extend(found);
        let Some(name) = executable.symbol(address).and_then(source_name) else { continue };
        // The library's own workings would only be in the way.
        let is_internal =
            position.is_empty() && name.split(|&byte| byte == b'.').take(2).any(|it| it.starts_with(b"_"));
        entries.extend((!is_internal).then(|| Entry {
            name: name.into(),
            position,
            is_awaiting: index >= calls.len(),
        }));
    }
    entries
}

/// `SWIFT_BACKTRACE=enable=no` turns this off. Only the first thread to fail prints one.
#[cold]
pub unsafe fn print(fault: Option<usize>) {
    static HAS_STARTED: AtomicBool = AtomicBool::new(false);
    let setting = libc::getenv(c"SWIFT_BACKTRACE".as_ptr());
    let is_off = !setting.is_null()
        && CStr::from_ptr(setting).to_bytes().split(|&byte| byte == b',').any(|part| part == b"enable=no");
    if is_off || HAS_STARTED.swap(true, Relaxed) {
        return;
    }
    let Some(executable) = Executable::open() else { return };
    let entries = entries(&executable, fault);
    let mut report = Vec::from(if entries.is_empty() { "" } else { "Backtrace:\n" });
    for (number, run) in entries.chunk_by(Entry::eq).enumerate() {
        if number == MOST_ENTRIES {
            report.extend(b"  ...\n");
            break;
        }
        let Entry { name, position, is_awaiting } = &run[0];
        report.extend([if *is_awaiting { &b"  awaited in "[..] } else { b"  " }, name].concat());
        if !position.is_empty() {
            report.extend([&b" at "[..], position].concat());
        }
        if run.len() > 1 {
            report.extend(if entries.len() < DEEPEST / 2 { " (" } else { " (at least " }.bytes());
            push_number(&mut report, run.len() as u64);
            report.extend(b" times)");
        }
        report.push(b'\n');
    }
    trap::write_to_stderr(&report);
}
