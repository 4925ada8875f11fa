//! Run-time checks that no two accesses to a variable overlap unless both only read.

use crate::{thread, trap};
use alloc::vec::Vec;
use apus_abi::{Access, Site};

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_check_access(address: *const u8, modifies: bool, site: *const Site) {
    let mut next = (*thread::current()).shared.accesses;
    while let Some(access) = next.as_ref() {
        if access.address == address && (modifies || access.modifies) {
            conflict(access, site);
        }
        next = access.next;
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_begin_access(access: *mut Access, address: *const u8, modifies: bool, site: *const Site) {
    apus_check_access(address, modifies, site);
    let innermost = &mut (*thread::current()).shared.accesses;
    access.write(Access { address, next: *innermost, site, modifies });
    *innermost = access;
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_end_access(access: *mut Access) {
    let mut link = &raw mut (*thread::current()).shared.accesses;
    while *link != access {
        link = &raw mut (**link).next;
    }
    *link = (*access).next;
}

#[cold]
unsafe fn conflict(earlier: &Access, site: *const Site) -> ! {
    let mut message = Vec::from(b"Simultaneous accesses to a variable, but modification requires exclusive access");
    let mut position = Vec::new();
    if trap::push_position(&mut position, earlier.site) {
        message.extend(b"; the other access began at ");
        message.extend(position);
    }
    trap::fail_at(site, &message)
}
