//! Traps, and the checks of exclusive access that lead to them.

use std::mem::offset_of;

use apus_abi::{self as abi, Entry, ThreadState, symbol};
use apus_machine::{Attribute, Block, Position, Value};
use apus_sil::AccessKind;
use smallvec::smallvec;
use ustr::Ustr;

use super::{Emitter, Odds};
use crate::options::Optimization;
use crate::unit::Region;

impl Emitter<'_, '_> {
    /// The record of the current source position.
    pub fn site(&mut self, message: Option<Ustr>) -> Value {
        self.unit.site(message, self.loc)
    }

    pub fn thread(&mut self) -> Value {
        let thread = self.unit.runtime_global(symbol::THREAD);
        self.module.set_thread_local(thread);
        thread
    }

    /// Leaves the current position for any trap in the library code about to be called, which has none of its own.
    pub fn note_call_site(&mut self) {
        if self.loc.file.is_some() {
            let (site, thread) = (self.site(None), self.thread());
            self.tagged(self.store_word(site, thread, offset_of!(ThreadState, site)), Region::Site);
        }
    }

    pub fn is_checked(&self) -> bool {
        self.unit.options.optimization != Optimization::Unchecked
    }

    pub fn trap_block(&mut self, message: Ustr) -> Block {
        let site = self.site(Some(message));
        if let Some(&block) = self.traps.get(&site) {
            return block;
        }
        let (current, block) = (self.b.block(), self.module.add_block(self.function));
        self.b.enter(block);
        self.runtime(Entry::Trap, &[site]);
        self.b.unreachable();
        self.b.enter(current);
        self.traps.insert(site, block);
        block
    }

    pub fn trap_if(&mut self, condition: Value, message: Ustr) {
        if !condition.is_zero() {
            let (trap, next) = (self.trap_block(message), self.b.next_block());
            self.b.branch(condition, trap, next);
            self.b.enter(next);
        }
    }

    /// Traps, and carries on in a block that never runs.
    pub fn trap(&mut self, message: &str) {
        self.trap_if(self.module.int(1, 1), message.into());
    }

    pub fn open_accesses(&mut self) -> Value {
        let thread = self.thread();
        self.tagged(self.load_pointer(thread, offset_of!(ThreadState, accesses)), Region::Accesses)
    }

    pub fn set_open_accesses(&mut self, innermost: Value) {
        let thread = self.thread();
        self.tagged(self.store_word(innermost, thread, offset_of!(ThreadState, accesses)), Region::Accesses);
    }

    pub fn check_access(&mut self, address: Value, kind: AccessKind) {
        let arguments = [address, self.module.int(1, (kind == AccessKind::Modify).into()), self.site(None)];
        if !self.optimizes() {
            self.runtime(Entry::CheckAccess, &arguments);
            return;
        }
        let open = self.open_accesses();
        self.when(self.b.is_nonzero(open), Odds::Rare, |e| {
            let check = e.runtime(Entry::CheckAccess, &arguments);
            e.module.add_attribute(check, Position::Function, Attribute::ReadsOrExits);
            e.tagged(check, Region::Accesses);
        });
    }

    /// Checks an access and records it. Gives the record, for `end_access`.
    pub fn begin_access(&mut self, address: Value, kind: AccessKind) -> Value {
        let record = self.buffer(size_of::<abi::Access>() as u64, 8);
        let (modifies, site) = (u64::from(kind == AccessKind::Modify), self.site(None));
        if !self.optimizes() {
            self.runtime(Entry::BeginAccess, &[record, address, self.module.int(1, modifies), site]);
            return record;
        }
        self.check_access(address, kind);
        let fields = [
            (address, offset_of!(abi::Access, address)),
            (self.open_accesses(), offset_of!(abi::Access, next)),
            (site, offset_of!(abi::Access, site)),
            (self.module.int(8, modifies), offset_of!(abi::Access, modifies)),
        ];
        for (value, offset) in fields {
            self.tagged(self.store_word(value, record, offset), Region::Accesses);
        }
        self.set_open_accesses(record);
        record
    }

    pub fn end_access(&mut self, record: Value) {
        let is_buried = match self.optimizes() {
            true => {
                let innermost = self.open_accesses();
                self.b.not(self.b.equal(innermost, record))
            }
            false => self.module.int(1, 1),
        };
        let unlink = |e: &mut Self| {
            let call = e.runtime(Entry::EndAccess, &[record]);
            e.tagged(call, Region::Accesses);
            smallvec![]
        };
        self.choose(is_buried, Odds::Rare, unlink, |e| {
            let next = e.tagged(e.load_pointer(record, offset_of!(abi::Access, next)), Region::Accesses);
            e.set_open_accesses(next);
            smallvec![]
        });
    }
}
