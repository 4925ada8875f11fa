//! Where local variables live.

use apus_diagnostics::Diagnostic;
use apus_sil::{Convention, Inst, Op, Ownership, Param, StoreMode, Typing, Value};
use apus_typed::{Local, LocalId, LocalKind, Strength};
use apus_types::{DeclId, Entry, Ty, TyKind};

use super::cleanup::{Cleanup, Managed};
use super::place::Place;
use super::{Emitter, Family};
use crate::initialization::{Action, Element, Shape, Tracked, Variable};

#[derive(Clone)]
pub(super) enum Binding {
    /// A local that never changes. Uses borrow it.
    Value(Managed),
    Memory(Memory),
    /// The contents of an existential that is being mutated.
    Alias(Place),
}

#[derive(Clone, Copy)]
pub(super) struct Memory {
    pub address: Value,
    /// The box that the address is in.
    pub boxed: Option<Value>,
    /// Present if it might hold no value.
    pub tracked: Option<Tracked>,
}

impl Memory {
    pub fn at(address: Value) -> Self {
        Self { address, boxed: None, tracked: None }
    }
}

/// How a local is passed to a closure or a local function.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Capture {
    Value,
    Address,
    Box,
}

impl Family<'_> {
    /// The type of a local's memory.
    pub(super) fn stored_type(&self, typing: Typing<'_>, local: LocalId) -> Ty {
        let Some(local) = self.variables.locals.get(local.index()) else { return self.dynamic_self };
        let ty = typing.lower(local.ty);
        match local.strength {
            Strength::Strong => ty,
            Strength::Weak => Ty::new(TyKind::Weak(ty)),
            Strength::Unowned => Ty::new(TyKind::Unowned(ty)),
            Strength::Unmanaged => Ty::new(TyKind::Unmanaged(ty)),
        }
    }

    pub(super) fn capture(&self, local: LocalId) -> Capture {
        let usage = self.variables.usage(local);
        match self.variables.locals.get(local.index()).map(|local| local.kind) {
            Some(LocalKind::Inout) => Capture::Address,
            Some(LocalKind::Var) if usage.is_changed || usage.is_deferred || self.is_built_self(local) => {
                if usage.escapes && !self.is_built_self(local) { Capture::Box } else { Capture::Address }
            }
            // What cannot be copied into a closure is shared with it.
            Some(_)
                if usage.escapes
                    && !self.unit.cx.is_copyable(self.variables.locals[local.index()].ty, self.generics) =>
            {
                Capture::Box
            }
            _ => Capture::Value,
        }
    }
}

impl<'a> Emitter<'a> {
    pub(super) fn local(&self, local: LocalId) -> &'a Local {
        &self.family.variables.locals[local.index()]
    }

    pub(super) fn set_binding(&mut self, local: LocalId, binding: Binding) {
        let named = match binding {
            Binding::Value(value) => Some(value.value),
            Binding::Memory(memory) => Some(memory.address),
            Binding::Alias(_) => None,
        };
        self.bindings.insert(local, binding);
        let Some(Local { name, span, .. }) = self.family.variables.locals.get(local.index()) else { return };
        // The type checker's temporaries have names like `$iterator`.
        let is_hidden =
            name.strip_prefix('$').is_some_and(|rest| !rest.starts_with(|first: char| first.is_ascii_digit()));
        if let Some(value) = named.filter(|_| self.family.unit.options.names_variables && !is_hidden) {
            self.b.push(Inst::new(Op::Variable(*name), [value], [], self.family.unit.loc(*span)));
        }
    }

    pub(super) fn stored_type(&self, local: LocalId) -> Ty {
        self.family.stored_type(self.b.typing, local)
    }

    /// A value as memory of type `stored` holds it.
    pub(super) fn for_storage(&mut self, value: Managed, stored: Ty) -> Managed {
        let Some(referent) = referent(stored) else { return self.convert(value, stored) };
        let strong = self.convert(value, referent);
        let weak = self.b.owned(Op::Weaken, &[strong.value], stored);
        self.discard(strong);
        self.manage(weak)
    }

    /// Ends the life of a value now, if it is owned.
    pub(super) fn discard(&mut self, value: Managed) {
        if value.cleanup.is_some() {
            let value = self.forward(value);
            self.b.destroy(value);
        }
    }

    pub(super) fn is_noncopyable(&self, ty: Ty) -> bool {
        !self.cx.is_copyable(ty, self.signature.generics)
    }

    /// `value` may be an address.
    pub(super) fn check_copyable(&self, value: Value) {
        let ty = self.b.ty(value);
        if !self.is_noncopyable(ty) {
            return;
        }
        let holds = |binding: &Binding| match binding {
            Binding::Value(managed) => managed.value == value,
            Binding::Memory(memory) => memory.address == value,
            Binding::Alias(_) => false,
        };
        let holders = self.bindings.iter().filter(|(_, binding)| holds(binding)).map(|(&local, _)| local);
        match holders
            .filter(|&local| {
                self.family.variables.locals.get(local.index()).is_some_and(|it| !it.name.starts_with('$'))
            })
            .min()
        {
            Some(local) => self.report_consumed_borrow(local, ""),
            None => {
                self.error(format!("a borrowed value of noncopyable type '{}' cannot be consumed", self.type_name(ty)))
            }
        }
    }

    pub(super) fn report_consumed_borrow(&self, local: LocalId, advice: &str) {
        let Local { name, span, .. } = *self.local(local);
        let error = Diagnostic::error(span, format!("'{name}' is borrowed and cannot be consumed{advice}"));
        // A closure borrows what it captures, however that is declared.
        if self.role.isolation.is_some() && self.family.variables.usage(local).is_shared {
            return self.error(format!("'{name}' is captured and cannot be consumed{advice}"));
        }
        self.family.unit.diagnostics.emit(error.with_note(self.span, "it is consumed here"));
    }

    /// Whether a local of a copyable type is treated as if it were not.
    pub(super) fn needs_explicit_copy(&self, local: LocalId) -> bool {
        let ty = self.stored_type(local);
        self.local(local).needs_explicit_copy
            && !self.family.unit.options.is_library
            && !self.b.typing.is_trivial(ty)
            && !self.is_noncopyable(ty)
    }

    fn can_be_consumed(&self, local: LocalId) -> bool {
        let is_moved = self.needs_explicit_copy(local) && self.local(local).kind == LocalKind::Var;
        is_moved || self.family.variables.usage(local).is_consumed || self.is_noncopyable(self.stored_type(local))
    }

    /// Declares a local that lasts until the scope ends. A borrowed value must last that long.
    pub(super) fn bind(&mut self, local: LocalId, value: Managed) {
        let value = self.for_storage(value, self.stored_type(local));
        let is_borrowed = value.cleanup.is_none()
            && self.b.body.ownership(value.value) != Ownership::Trivial
            && self.is_noncopyable(self.b.ty(value.value));
        let is_tracked = self.can_be_consumed(local) && !is_borrowed;
        if !is_tracked && self.family.capture(local) == Capture::Value {
            self.set_binding(local, Binding::Value(value));
            return;
        }
        let value = self.forward(value);
        let memory = self.allocate(local, is_tracked);
        self.b.store(value, memory.address, StoreMode::Initialize);
        memory.tracked.into_iter().for_each(|variable| self.note_all(variable, Action::Fill));
    }

    /// Gives a local memory. Unless it is tracked, the next instruction must initialize it.
    pub(super) fn allocate(&mut self, local: LocalId, is_tracked: bool) -> Memory {
        let ty = self.stored_type(local);
        let boxed =
            (self.family.capture(local) == Capture::Box).then(|| self.b.owned(Op::AllocBox, &[], Ty::boxed(ty)));
        let address = match boxed {
            Some(boxed) => self.b.project_box(boxed),
            None => self.b.alloc_stack(ty),
        };
        let tracked = is_tracked.then(|| self.track(local, address, boxed));
        match (tracked, boxed) {
            (Some(variable), _) => self.cleanups.push(Cleanup::Release(variable)),
            (None, Some(boxed)) => self.cleanups.push(Cleanup::Destroy(boxed)),
            (None, None) if self.b.typing.is_trivial(ty) => {}
            (None, None) => self.cleanups.push(Cleanup::DestroyAddr(address)),
        }
        let memory = Memory { address, boxed, tracked };
        self.set_binding(local, Binding::Memory(memory));
        memory
    }

    fn track(&mut self, local: LocalId, address: Value, boxed: Option<Value>) -> Tracked {
        let Local { name, kind, span, .. } = *self.local(local);
        let (ty, is_let) = (self.b.ty(address), kind == LocalKind::Let);
        let whole = Element { name, is_let, path: Vec::new() };
        let is_dying = self.role.self_local == Some(local)
            && self.role.callable.is_some_and(|callable| callable.entry == Entry::Deinit)
            && self.is_noncopyable(ty);
        let (shape, elements) = match (boxed, ty.nominal_decl()) {
            (Some(boxed), _) => (Shape::Boxed(boxed), vec![whole]),
            (None, Some(decl))
                if is_dying
                    || self.is_noncopyable(ty)
                        && !self.b.typing.fields(ty).is_empty()
                        && !self.b.typing.has_deinit(ty) =>
            {
                let field = |(index, &property): (u32, &DeclId)| Element {
                    name: format!("{name}.{}", self.cx.decl(property).name).as_str().into(),
                    is_let,
                    path: vec![index],
                };
                (
                    if is_dying { Shape::Dying } else { Shape::Fields },
                    (0..).zip(self.cx.stored_properties(decl)).map(field).collect(),
                )
            }
            (None, _) => (if ty.as_tuple().is_some() { Shape::Fields } else { Shape::Whole }, whole.divide(ty)),
        };
        self.tracker.declare(&self.b, Variable { address, shape, name, span, is_being_built: false, elements })
    }

    /// The function's parameters, with the owned ones managed.
    pub(super) fn parameters(&mut self) -> Vec<Managed> {
        self.b.body.params().to_vec().into_iter().map(|value| self.manage(value)).collect()
    }

    pub(super) fn bind_parameter(&mut self, local: LocalId, value: Managed, param: Param) {
        if param.convention != Convention::Inout {
            return self.bind(local, value);
        }
        self.bind_lent(local, value.value, self.can_be_consumed(local));
    }

    /// Binds memory that must hold a value again when the function returns.
    pub(super) fn bind_lent(&mut self, local: LocalId, address: Value, can_be_consumed: bool) {
        let tracked = can_be_consumed.then(|| self.track(local, address, None));
        if let Some(variable) = tracked {
            self.note_all(variable, Action::Fill);
            self.cleanups.push(Cleanup::GiveBack(variable, self.tracker.all(variable)));
        }
        self.set_binding(local, Binding::Memory(Memory { tracked, ..Memory::at(address) }));
    }
}

/// The type of reference that a weak, unowned or unmanaged value stands for.
pub(super) fn referent(stored: Ty) -> Option<Ty> {
    match *stored.kind() {
        TyKind::Weak(ty) | TyKind::Unowned(ty) | TyKind::Unmanaged(ty) => Some(ty),
        _ => None,
    }
}
