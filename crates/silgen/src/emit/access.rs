//! Reads, writes and modifies places. An access lasts until the scope in which it begins ends.

use apus_sil::optional::SOME;
use apus_sil::{AccessKind, LoadMode, Mode, Op, Origin, Ownership, StoreMode, Value};
use apus_typed::LocalId;
use apus_types::{Accessors, Callable, DeclFlags, DeclId, Entry, Ty};

use super::Emitter;
use super::call::{Dispatch, Target};
use super::cleanup::{Cleanup, Managed};
use super::place::{Accessor, Component, Place, Root};
use crate::analysis::mutation::{may_change, mutates_base};
use crate::initialization::{Action, Shape, Tracked};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Intent {
    Read,
    /// Replaces the value, with nothing else happening during the access.
    Assign,
    Modify,
}

#[derive(Clone, Copy)]
pub(super) enum Location {
    Value(Managed),
    /// The memory is stable if it cannot change during a read, which can then borrow from it.
    Address {
        address: Value,
        is_stable: bool,
    },
}

/// Stores a modified temporary back where its value came from.
#[derive(Clone)]
pub(super) struct Writeback {
    temporary: Value,
    base: Option<Value>,
    /// `None` for weak or unowned memory, which is then at `base`.
    accessor: Option<Accessor>,
}

fn stable(address: Value) -> Location {
    Location::Address { address, is_stable: true }
}

impl Emitter<'_> {
    /// The value of a place, valid for the rest of the scope whatever happens to the place.
    pub(super) fn read(&mut self, place: &Place) -> Managed {
        let is_constant = |component: &Component| match component {
            Component::Field(_) | Component::Force(_) => true,
            Component::Property(property) => self.cx.decl(*property).storage.is_let,
            _ => false,
        };
        let root_is_constant = match place.root {
            Root::Value(_) => true,
            Root::Global(variable) => self.cx.decl(variable).storage.is_let,
            Root::Nothing | Root::Memory(..) => false,
        };
        if root_is_constant && place.path.iter().all(is_constant) {
            return self.borrow(place);
        }
        let value = self.scoped_result(|this| match this.access(place, Intent::Read) {
            Location::Value(value) => value,
            Location::Address { address, .. } => {
                this.check_copyable(address);
                let value = this.b.load(address, LoadMode::Copy);
                this.manage(value)
            }
        });
        self.manage(value)
    }

    /// The value of a place, valid for the rest of the scope unless the variable at its root changes.
    pub(super) fn borrow(&mut self, place: &Place) -> Managed {
        let location = self.access(place, Intent::Read);
        self.value_at(location)
    }

    /// The value of a place, for the current operation alone.
    pub(super) fn read_operand(&mut self, place: &Place, ty: Ty) -> Managed {
        let may_change = |local: LocalId| self.operation.is_none_or(|operation| may_change(self.cx, operation, local));
        let must_copy = self.b.typing.is_trivial(ty)
            || match place.root {
                Root::Memory(_, Some(local)) => may_change(local),
                _ => false,
            };
        let is_tracked = |variable: &Tracked| self.role.built != Some(*variable);
        let tracked = match place.root {
            Root::Memory(memory, _) => memory.tracked.filter(is_tracked),
            _ => None,
        };
        if (must_copy || tracked.is_some()) && !self.is_noncopyable(ty) {
            return self.read(place);
        }
        if let Some(variable) = tracked {
            self.cleanups.push(Cleanup::EndBorrow(variable, self.tracked_elements(variable, &place.path).0));
        }
        self.borrow(place)
    }

    /// Moves the value out of a variable, or out of one of its fields. Anything else is read.
    pub(super) fn take(&mut self, place: &Place) -> Managed {
        if let Root::Memory(memory, _) = place.root
            && let Some(variable) = memory.tracked
            && let (elements, used) = self.tracked_elements(variable, &place.path)
            && !matches!(self.tracker.variable(variable).shape, Shape::Object(_))
        {
            let rest = &place.path[used..];
            if matches!(rest, [] | [Component::Force(_)]) {
                self.tracker.note(&self.b, variable, elements, Action::Consume, self.span);
                let address = self.tracked_address(variable, &place.path[..used]);
                let value = self.b.load(address, LoadMode::Take);
                let value = self.manage(value);
                return if rest.is_empty() { value } else { self.force(value) };
            }
        }
        self.read(place)
    }

    pub(super) fn assign(&mut self, place: &Place, value: Managed) {
        self.scoped(|this| this.assign_path(place.root, &place.path, value));
    }

    fn assign_path(&mut self, root: Root, path: &[Component], value: Managed) {
        match path {
            [base @ .., Component::Accessor(accessor)] if self.entry(accessor, Intent::Assign) == Entry::Set => {
                let base = self.accessor_base(root, base, accessor, Entry::Set);
                return self.call_setter(accessor, base, value);
            }
            [base @ .., Component::Referent(_)] => {
                let address = self.address_for_store(root, base);
                let weak = self.for_storage(value, self.b.ty(address));
                return self.store(root, base, address, weak);
            }
            _ => {}
        }
        // The value may be borrowed from what the access is about to change.
        let value = self.ensure_owned(value);
        let address = self.address_for_store(root, path);
        let value = self.convert(value, self.b.ty(address));
        self.store(root, path, address, value);
    }

    /// The elements of a tracked variable that a store replaces outright, and so may initialize.
    fn replaced_elements(&self, root: Root, path: &[Component]) -> Option<(Tracked, std::ops::Range<usize>)> {
        let Root::Memory(memory, _) = root else { return None };
        let (elements, used) = self.tracked_elements(memory.tracked?, path);
        (used == path.len()).then_some((memory.tracked?, elements))
    }

    fn address_for_store(&mut self, root: Root, path: &[Component]) -> Value {
        if let Some((variable, _)) = self.replaced_elements(root, path) {
            return self.tracked_address(variable, path);
        }
        match self.project(root, path, Intent::Assign) {
            Location::Address { address, .. } => address,
            Location::Value(value) => {
                self.error("cannot assign to a value that is not mutable");
                self.temporary(value)
            }
        }
    }

    fn store(&mut self, root: Root, path: &[Component], address: Value, value: Managed) {
        let value = self.forward(value);
        let Some((variable, elements)) = self.replaced_elements(root, path) else {
            return self.b.store(value, address, StoreMode::Assign);
        };
        let is_whole_self = path.is_empty() && self.role.built == Some(variable);
        self.tracker.note(
            &self.b,
            variable,
            elements,
            if is_whole_self { Action::Replace } else { Action::Assign },
            self.span,
        );
        self.b.store(value, address, StoreMode::Initialize);
    }

    /// As much of a path as selects elements of a tracked variable, in the variable's own terms.
    fn tracked_path(&self, variable: Tracked, path: &[Component]) -> Vec<u32> {
        let (variable, mut selected) = (self.tracker.variable(variable), Vec::new());
        for component in path {
            let index = match (component, variable.shape) {
                (Component::Property(property), Shape::Object(own)) if selected.is_empty() => {
                    own.binary_search(property).ok().map(|index| index as u32)
                }
                (Component::Field(index), _) => Some(*index),
                _ => None,
            };
            let Some(index) = index else { break };
            selected.push(index);
            if variable.within(&selected).is_empty() {
                selected.pop();
                break;
            }
        }
        selected
    }

    /// The elements that a path touches, and how many of its components it takes to select them.
    fn tracked_elements(&self, variable: Tracked, path: &[Component]) -> (std::ops::Range<usize>, usize) {
        let path = self.tracked_path(variable, path);
        (self.tracker.variable(variable).within(&path), path.len())
    }

    fn tracked_address(&mut self, variable: Tracked, path: &[Component]) -> Value {
        let path = self.tracked_path(variable, path);
        self.tracker.variable(variable).address_of(&mut self.b, &path)
    }

    pub(super) fn access(&mut self, place: &Place, intent: Intent) -> Location {
        self.project(place.root, &place.path, intent)
    }

    fn project(&mut self, root: Root, path: &[Component], intent: Intent) -> Location {
        if let Root::Memory(memory, local) = root
            && let Some(variable) = memory.tracked
            && let (elements, used) = self.tracked_elements(variable, path)
            && used == path.len()
        {
            let is_whole_self = used == 0 && self.role.built == Some(variable);
            let action = if intent == Intent::Read || is_whole_self { Action::Read } else { Action::Modify };
            self.tracker.note(&self.b, variable, elements, action, self.span);
            let is_object = used > 0 && matches!(self.tracker.variable(variable).shape, Shape::Object(_));
            let is_stable = !is_object && (self.role.built == Some(variable) || self.is_private(local));
            return Location::Address { address: self.tracked_address(variable, path), is_stable };
        }
        let Some((last, base)) = path.split_last() else { return self.project_root(root, intent) };
        match last {
            Component::Field(index) => match self.project(root, base, intent) {
                Location::Value(value) => Location::Value(self.b.field(value.value, *index).into()),
                Location::Address { address, is_stable } => {
                    Location::Address { address: self.b.field_addr(address, *index), is_stable }
                }
            },
            Component::Property(property) => {
                let object = self.project(root, base, Intent::Read);
                let object = self.value_at(object).value;
                self.project_property(object, *property, intent)
            }
            Component::Force(loc) => {
                let optional = self.project(root, base, intent);
                let outer = std::mem::replace(&mut self.b.loc, *loc);
                let payload = self.project_payload(optional);
                self.b.loc = outer;
                payload
            }
            Component::Open(opened) => match self.project(root, base, intent) {
                Location::Address { address, .. } if intent != Intent::Read => {
                    stable(self.b.address(Op::OpenAddr, &[address], *opened))
                }
                existential => {
                    let existential = self.value_at(existential).value;
                    Location::Value(self.b.emit(Op::Open, &[existential], *opened, Ownership::Borrowed).into())
                }
            },
            Component::Referent(ty) => {
                let memory = self.project(root, base, intent);
                self.project_referent(memory, *ty, intent)
            }
            Component::Accessor(accessor) => self.project_accessor(root, base, accessor, intent),
        }
    }

    fn is_private(&self, local: Option<LocalId>) -> bool {
        local.is_none_or(|local| !self.family.variables.usage(local).is_shared)
    }

    fn project_root(&mut self, root: Root, intent: Intent) -> Location {
        match root {
            Root::Nothing => Location::Value(self.b.unit().into()),
            Root::Value(value) => Location::Value(value.into()),
            Root::Memory(memory, _) if memory.boxed.is_some() => self.shared_memory(memory.address, false, intent),
            Root::Memory(memory, local) => {
                Location::Address { address: memory.address, is_stable: self.is_private(local) }
            }
            Root::Global(variable) => {
                if !self.cx.decl(variable).has(DeclFlags::SCRIPT_VARIABLE) {
                    self.b.effect(Op::Once(Box::new(Origin::GlobalInitializer(variable).into())), &[]);
                }
                let address = self.global_address(variable);
                self.shared_memory(address, self.cx.decl(variable).storage.is_let, intent)
            }
        }
    }

    pub(super) fn global_address(&mut self, variable: DeclId) -> Value {
        self.b.address(Op::GlobalAddr(variable), &[], self.lower(self.cx.storage_type(variable)))
    }

    fn project_property(&mut self, mut object: Value, property: DeclId, intent: Intent) -> Location {
        let ty = self.b.ty(object);
        if ty.nominal_decl().is_none()
            && let Some(class) = self.cx.superclass_of(ty, self.signature.generics)
        {
            object = self.convert(object.into(), self.lower(class)).value;
        }
        let address = self.b.property_addr(object, property);
        self.shared_memory(address, self.cx.decl(property).storage.is_let, intent)
    }

    /// Checks at run time that an access to a class property, a global or a boxed variable is exclusive.
    fn shared_memory(&mut self, address: Value, is_let: bool, intent: Intent) -> Location {
        if !is_let && !self.family.unit.options.is_library {
            match intent {
                Intent::Read => self.b.effect(Op::CheckAccess(AccessKind::Read), &[address]),
                Intent::Assign => self.b.effect(Op::CheckAccess(AccessKind::Modify), &[address]),
                Intent::Modify => {
                    let token = self.b.owned(Op::BeginAccess(AccessKind::Modify), &[address], Ty::void());
                    self.cleanups.push(Cleanup::EndAccess(token));
                }
            }
        }
        Location::Address { address, is_stable: is_let }
    }

    fn project_payload(&mut self, optional: Location) -> Location {
        match optional {
            Location::Value(value) => Location::Value(self.force(value)),
            Location::Address { address, is_stable } => {
                self.trap_if_nil(address);
                let ty = self.b.ty(address).optional_payload().expect("only an optional is forced");
                Location::Address { address: self.b.address(Op::PayloadAddr(SOME), &[address], ty), is_stable }
            }
        }
    }

    fn project_referent(&mut self, memory: Location, ty: Ty, intent: Intent) -> Location {
        let (weak, base) = match memory {
            Location::Value(weak) => (weak.value, None),
            Location::Address { address, .. } => (self.b.load(address, LoadMode::Borrow), Some(address)),
        };
        let strong = self.b.owned(Op::Strengthen, &[weak], ty);
        let strong = self.manage(strong);
        if intent == Intent::Read { Location::Value(strong) } else { self.modifiable_copy(strong, base, None) }
    }

    fn modifiable_copy(&mut self, value: Managed, base: Option<Value>, accessor: Option<Accessor>) -> Location {
        let (value, temporary) = (self.forward(value), self.b.alloc_stack(self.b.ty(value.value)));
        self.b.store(value, temporary, StoreMode::Initialize);
        self.cleanups.push(Cleanup::Writeback(Box::new(Writeback { temporary, base, accessor })));
        stable(temporary)
    }

    pub(super) fn write_back(&mut self, writeback: &Writeback) {
        self.scoped(|this| {
            let value = this.b.load(writeback.temporary, LoadMode::Take);
            let value = this.manage(value);
            match (&writeback.accessor, writeback.base) {
                (Some(accessor), base) => this.call_setter(accessor, base.map(Managed::from), value),
                (None, Some(address)) => {
                    let weak = this.for_storage(value, this.b.ty(address));
                    let weak = this.forward(weak);
                    this.b.store(weak, address, StoreMode::Assign);
                }
                (None, None) => {}
            }
        });
    }

    /// Memory that holds a value until the scope ends.
    pub(super) fn temporary(&mut self, value: Managed) -> Value {
        let value = self.forward(value);
        let address = self.b.alloc_stack(self.b.ty(value));
        self.b.store(value, address, StoreMode::Initialize);
        self.cleanups.push(Cleanup::DestroyAddr(address));
        address
    }

    pub(super) fn value_at(&mut self, location: Location) -> Managed {
        match location {
            Location::Value(value) => value,
            Location::Address { address, is_stable } if is_stable || self.is_noncopyable(self.b.ty(address)) => {
                self.b.load(address, LoadMode::Borrow).into()
            }
            Location::Address { address, .. } => {
                let value = self.b.load(address, LoadMode::Copy);
                self.manage(value)
            }
        }
    }

    /// The accessor that serves an intent. `Set` for a modification means a `Get` and then a `Set`.
    fn entry(&self, accessor: &Accessor, intent: Intent) -> Entry {
        let decl = self.cx.decl(accessor.decl);
        let storage = decl.storage;
        let available = if decl.has(DeclFlags::LOCAL) {
            storage.written
        } else if accessor.dispatch == Dispatch::Dynamic
            && intent == Intent::Read
            && self.family.unit.lends_through_table(accessor.decl)
        {
            Accessors::READ | Accessors::SET | Accessors::MODIFY
        } else if accessor.dispatch == Dispatch::Dynamic || storage.has_observers() || storage.is_lazy {
            Accessors::GET | Accessors::SET | Accessors::MODIFY
        } else {
            storage.written
        };
        let preferred: &[(Accessors, Entry)] = match intent {
            Intent::Read => &[(Accessors::ADDRESS, Entry::Address), (Accessors::READ, Entry::Read)],
            Intent::Assign if available.contains(Accessors::SET) => &[],
            _ => &[(Accessors::MUTABLE_ADDRESS, Entry::MutableAddress), (Accessors::MODIFY, Entry::Modify)],
        };
        let found = preferred.iter().find(|(accessor, _)| available.contains(*accessor));
        found.map_or(if intent == Intent::Read { Entry::Get } else { Entry::Set }, |&(_, entry)| entry)
    }

    fn accessor_base(&mut self, root: Root, path: &[Component], accessor: &Accessor, entry: Entry) -> Option<Managed> {
        if matches!(root, Root::Nothing) && path.is_empty() {
            return None;
        }
        let is_write = matches!(entry, Entry::Set | Entry::Modify | Entry::MutableAddress);
        let intent = if mutates_base(self.cx, accessor.decl, is_write) { Intent::Modify } else { Intent::Read };
        Some(match self.project(root, path, intent) {
            Location::Address { address, .. } if intent == Intent::Modify => address.into(),
            location => self.value_at(location).value.into(),
        })
    }

    pub(super) fn accessor_target(&mut self, accessor: &Accessor, entry: Entry) -> (Target, Vec<Managed>) {
        let target = self.target(Callable::new(accessor.decl, entry), accessor.substitutions, accessor.dispatch);
        (target, accessor.indices.iter().map(|&index| index.into()).collect())
    }

    fn call_setter(&mut self, accessor: &Accessor, base: Option<Managed>, value: Managed) {
        let (target, mut arguments) = self.accessor_target(accessor, Entry::Set);
        arguments.insert(0, value);
        self.invoke(&target, arguments, base);
    }

    fn project_accessor(&mut self, root: Root, path: &[Component], accessor: &Accessor, intent: Intent) -> Location {
        let entry = self.entry(accessor, intent);
        let base = self.accessor_base(root, path, accessor, entry);
        if entry != Entry::Set {
            return self.run_accessor(accessor, entry, base);
        }
        let value = self.scoped_result(|this| {
            let location = this.run_accessor(accessor, this.entry(accessor, Intent::Read), base);
            this.value_at(location)
        });
        let value = self.manage(value);
        self.modifiable_copy(value, base.map(|base| base.value), Some(accessor.clone()))
    }

    fn run_accessor(&mut self, accessor: &Accessor, entry: Entry, base: Option<Managed>) -> Location {
        let (target, arguments) = self.accessor_target(accessor, entry);
        match entry {
            Entry::Modify => stable(self.begin(&target, arguments, base)),
            Entry::Read => Location::Value(self.begin(&target, arguments, base).into()),
            Entry::Address | Entry::MutableAddress => {
                let pointer = self.invoke(&target, arguments, base).value;
                let raw = self.b.field(pointer, 0);
                // Only a container that is a value keeps its elements unchanged while it is borrowed.
                let is_stable = !self.cx.decl(accessor.decl).storage.nonmutating_setter
                    && base.is_some_and(|base| {
                        let ty = self.b.ty(base.value);
                        !self.b.typing.is_trivial(ty) && !self.cx.is_class_bound(ty, self.signature.generics)
                    });
                Location::Address { address: self.b.address(Op::PointerToAddress, &[raw], accessor.ty), is_stable }
            }
            _ => {
                let value = self.invoke(&target, arguments, base);
                Location::Value(self.convert(value, accessor.ty))
            }
        }
    }

    /// The payload of an enum that is known to hold `case`, owned if the enum was.
    pub(super) fn payload(&mut self, subject: Managed, case: u32) -> Managed {
        if subject.cleanup.is_none() {
            return self.b.payload(subject.value, case, Mode::Borrow).into();
        }
        let subject = self.forward(subject);
        let payload = self.b.payload(subject, case, Mode::Take);
        self.manage(payload)
    }
}
