//! Turns an expression into a place: a root and a path from it.
//!
//! This evaluates the bases and indices that are values, in source order. The access itself begins later, in `access`.

use apus_sil::optional::SOME;
use apus_sil::{Op, Value};
use apus_typed::{Expr, ExprKind, LocalId, StorageRef};
use apus_types::{Callable, DeclFlags, DeclId, Entry, Substitutions, Ty};

use super::Emitter;
use super::access::{Intent, Location};
use super::call::Dispatch;
use super::local::{Binding, Memory, referent};
use crate::analysis::mutation::mutates_base;
use crate::initialization::Shape;
use crate::unit::is_global;

/// Every value in a place is borrowed from the scope that made it.
#[derive(Clone)]
pub(super) struct Place {
    pub root: Root,
    pub path: Vec<Component>,
}

#[derive(Clone, Copy)]
pub(super) enum Root {
    /// What computed storage with no `self` starts from.
    Nothing,
    Value(Value),
    Memory(Memory, Option<LocalId>),
    Global(DeclId),
}

#[derive(Clone)]
pub(super) enum Component {
    /// Of a struct or tuple.
    Field(u32),
    /// A stored property of a class.
    Property(DeclId),
    /// The payload of an optional, trapping on `nil`.
    Force(apus_sil::Loc),
    /// The contents of an existential, of this opened type.
    Open(Ty),
    /// The reference of this type that weak or unowned memory holds.
    Referent(Ty),
    Accessor(Accessor),
}

/// A property or subscript that is reached by calls.
#[derive(Clone)]
pub(super) struct Accessor {
    pub decl: DeclId,
    pub substitutions: Substitutions,
    pub indices: Vec<Value>,
    pub ty: Ty,
    pub dispatch: Dispatch,
}

impl From<Root> for Place {
    fn from(root: Root) -> Self {
        Self { root, path: Vec::new() }
    }
}

impl Place {
    pub fn then(mut self, component: Component) -> Self {
        self.path.push(component);
        self
    }

    fn holding(self, stored: Ty) -> Self {
        match referent(stored) {
            Some(ty) => self.then(Component::Referent(ty)),
            None => self,
        }
    }
}

/// Whether an expression names storage rather than computing a value.
pub(super) fn is_place(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Local(_) | ExprKind::Storage(_) => true,
        ExprKind::TupleElement(base, _) | ExprKind::Force(base) => is_place(base),
        _ => false,
    }
}

impl<'a> Emitter<'a> {
    pub(super) fn place(&mut self, expr: &'a Expr, intent: Intent) -> Place {
        let is_write = intent != Intent::Read;
        let base_intent = if is_write { Intent::Modify } else { Intent::Read };
        match &expr.kind {
            ExprKind::Local(local) | ExprKind::Super(local) => {
                self.at(expr.span);
                self.local_place(*local)
            }
            ExprKind::Storage(storage) => self.storage_place(expr, storage, intent),
            ExprKind::TupleElement(base, index) => self.place(base, base_intent).then(Component::Field(*index as u32)),
            ExprKind::Force(base) if is_write || is_place(base) => {
                self.place(base, base_intent).then(Component::Force(self.family.unit.loc(expr.span.last_byte())))
            }
            ExprKind::BindOptional(base) if is_write => {
                let optional = self.place(base, Intent::Modify);
                let address = self.address_of(&optional);
                let failed = self.chain_failure();
                self.require_case(address, SOME, failed);
                let payload = self.b.address(Op::PayloadAddr(SOME), &[address], self.lower(expr.ty));
                Root::Memory(Memory::at(payload), None).into()
            }
            ExprKind::Open { existential, local, body } if is_write => {
                self.open(existential, *local);
                self.place(body, intent)
            }
            ExprKind::InOut(place) => self.place(place, intent),
            ExprKind::Convert(place) if is_write => self.place(place, intent),
            _ => Root::Value(self.value(expr).value).into(),
        }
    }

    pub(super) fn local_place(&mut self, local: LocalId) -> Place {
        let root = match self.bindings.get(&local) {
            Some(Binding::Value(value)) => Root::Value(value.value),
            Some(Binding::Memory(memory)) => Root::Memory(*memory, Some(local)),
            Some(Binding::Alias(place)) => return place.clone(),
            None => {
                self.error(format!("'{}' is used before its declaration", self.local(local).name));
                Root::Value(self.b.undefined(self.stored_type(local)))
            }
        };
        Place::from(root).holding(self.stored_type(local))
    }

    /// Makes `local` stand for the contents of an existential.
    pub(super) fn open(&mut self, existential: &'a Expr, local: LocalId) {
        let opened = self.stored_type(local);
        let binding = if self.family.variables.usage(local).is_changed {
            Binding::Alias(self.place(existential, Intent::Modify).then(Component::Open(opened)))
        } else {
            let existential = self.value(existential);
            Binding::Value(self.b.emit(Op::Open, &[existential.value], opened, apus_sil::Ownership::Borrowed).into())
        };
        self.bindings.insert(local, binding);
    }

    fn storage_place(&mut self, expr: &'a Expr, storage: &'a StorageRef, intent: Intent) -> Place {
        let base = match &storage.base {
            Some(base) => self.base_place(base, storage.decl, intent),
            None => Root::Nothing.into(),
        };
        let substitutions = storage.substitutions.map(|ty| self.lower(ty));
        let indices = self.indices(storage, substitutions);
        self.at(expr.span);
        let is_super = storage.base.as_ref().is_some_and(|base| matches!(base.kind, ExprKind::Super(_)));
        let dispatch = if is_super { Dispatch::Static } else { Dispatch::Dynamic };
        let accessor = Accessor { decl: storage.decl, substitutions, indices, ty: self.lower(expr.ty), dispatch };
        if intent == Intent::Read
            && !self.bypasses_observers(storage)
            && let Some(value) = self.isolated_read(&base, &accessor)
        {
            return Root::Value(value.value).into();
        }
        if self.bypasses_observers(storage) {
            self.underlying_place(base, accessor)
        } else {
            self.member(base, accessor, intent)
        }
    }

    fn base_place(&mut self, base: &'a Expr, member: DeclId, intent: Intent) -> Place {
        let is_write = intent != Intent::Read;
        let is_initialized = is_write && self.cx.decl(member).storage.is_let && self.is_self(base);
        if mutates_base(self.cx, member, is_write) || (is_initialized && !self.is_object_being_built(base)) {
            return self.place(base, Intent::Modify);
        }
        // Storage that can change is read when the access begins, after the indices.
        let is_fixed = match &base.kind {
            ExprKind::Storage(storage) => {
                let storage = self.cx.decl(storage.decl).storage;
                !storage.is_stored && !storage.is_settable() && storage.written.contains(apus_types::Accessors::GET)
            }
            _ => false,
        };
        if self.is_object_being_built(base) || !(is_write || is_fixed) {
            return self.place(base, Intent::Read);
        }
        Root::Value(self.operand(base).value).into()
    }

    pub(super) fn is_self(&self, expr: &Expr) -> bool {
        matches!(expr.kind, ExprKind::Local(local) if Some(local) == self.role.self_local)
    }

    fn is_object_being_built(&self, expr: &Expr) -> bool {
        let variable = match self.role.self_local.and_then(|local| self.bindings.get(&local)) {
            Some(Binding::Memory(memory)) => memory.tracked.map(|variable| self.tracker.variable(variable)),
            _ => None,
        };
        self.is_self(expr) && variable.is_some_and(|variable| matches!(variable.shape, Shape::Object(_)))
    }

    /// A type's initializers and deinitializer, and a property's own observers, reach its memory directly.
    fn bypasses_observers(&self, storage: &StorageRef) -> bool {
        if matches!(storage.base.as_ref(), Some(&Expr { kind: ExprKind::Local(local), .. }) if Some(local) == self.role.stored_self)
        {
            return true;
        }
        let Some(Callable { decl: current, entry }) = self.role.callable else { return false };
        let decl = self.cx.decl(storage.decl);
        let on_self = storage.base.as_ref().is_some_and(|base| self.is_self(base));
        match entry {
            Entry::WillSet | Entry::DidSet => {
                current == storage.decl && !decl.storage.is_lazy && (on_self || is_global(self.cx, current))
            }
            Entry::Allocate | Entry::Initialize | Entry::Wrap | Entry::Deinit => {
                on_self
                    && decl.storage.is_stored
                    && !decl.storage.is_lazy
                    && !decl.is_static()
                    && !(self.targets.is_deferred && decl.storage.has_observers())
                    && self.cx.parent_nominal(current) == decl.parent
            }
            _ => false,
        }
    }

    /// The place of a property or subscript of `base`.
    pub(super) fn member(&mut self, base: Place, mut accessor: Accessor, intent: Intent) -> Place {
        let decl = self.cx.decl(accessor.decl);
        if !self.family.unit.is_dispatched(accessor.decl) {
            accessor.dispatch = Dispatch::Static;
        }
        let storage = decl.storage;
        let is_direct = storage.is_plain() || (storage.is_stored && !storage.is_lazy && intent == Intent::Read);
        if is_direct && accessor.dispatch == Dispatch::Static && !decl.has(DeclFlags::LOCAL) {
            return self.memory_place(base, accessor.decl, accessor.substitutions);
        }
        base.then(Component::Accessor(accessor))
    }

    /// What an observed property observes: its memory, or the property that it overrides.
    pub(super) fn underlying_place(&mut self, base: Place, accessor: Accessor) -> Place {
        let Accessor { decl, substitutions, .. } = accessor;
        let Some(inherited) = self.cx.overridden(decl).filter(|_| !self.cx.decl(decl).storage.is_stored) else {
            return self.memory_place(base, decl, substitutions);
        };
        let substitutions = self.inherited_substitutions(decl, substitutions, inherited);
        self.member(
            base,
            Accessor { decl: inherited, substitutions, dispatch: Dispatch::Static, ..accessor },
            Intent::Modify,
        )
    }

    pub(super) fn memory_place(&mut self, base: Place, variable: DeclId, substitutions: Substitutions) -> Place {
        let place = match self.cx.parent_nominal(variable) {
            Some(nominal) if !is_global(self.cx, variable) && self.cx.is_class(nominal) => {
                base.then(Component::Property(variable))
            }
            Some(nominal) if !is_global(self.cx, variable) => {
                let index = self.cx.stored_properties(nominal).binary_search(&variable);
                base.then(Component::Field(index.expect("a stored property is among its type's fields") as u32))
            }
            _ => Root::Global(variable).into(),
        };
        let stored = self.cx.storage_type(variable);
        if referent(stored).is_none() {
            return place;
        }
        place.holding(self.b.typing.substitute(stored, self.cx.generic_signature(variable), substitutions))
    }

    /// Begins a modification that lasts until the scope ends.
    pub(super) fn address_of(&mut self, place: &Place) -> Value {
        match self.access(place, Intent::Modify) {
            Location::Address { address, .. } => address,
            Location::Value(value) => self.temporary(value),
        }
    }
}
