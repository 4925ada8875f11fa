//! Closures, and the captures that they share with local functions.

use apus_diagnostics::Span;
use apus_sil::{Attributes, Convention, FunctionId, Inlining, LoadMode, Op, Ownership, Param, Signature, Value};
use apus_typed::{Closure, Function, LocalId, LocalKind};
use apus_types::Ty;

use super::Emitter;
use super::cleanup::Managed;
use super::local::{Binding, Capture, Memory};
use crate::analysis::self_reads::properties_read;
use crate::initialization::{Action, Shape};

impl<'a> Emitter<'a> {
    pub(super) fn closure(&mut self, closure: &'a Closure, ty: Ty) -> Managed {
        let function = &closure.function;
        let on_stack = self.family.variables.is_on_stack(function);
        let form = |this: &mut Self| {
            for (local, value) in &closure.capture_list {
                let value = this.scoped_value(|this| this.value(value));
                this.bind(*local, value);
            }
            this.at(function.span);
            this.check_closure(function, ty, on_stack);
            let function_type = ty.as_function().expect("a closure has a function type");
            let mut signature = Signature::of_function(function_type, this.signature.generics);
            let captures_of_function = this.family.variables.captures(function);
            let captures = this.capture_params(function);
            let count = captures.len();
            signature.params.extend(captures);
            let reads = on_stack.then(|| this.early_reads(closure)).flatten();
            let inherited = this.role.stored_self.filter(|_| on_stack && closure.is_implicit());
            let id = this.define_closure(signature, count, function.span, |inner| {
                inner.role.isolation = Some(closure.isolation);
                inner.role.stored_self = reads.as_ref().map(|reads| reads.0).or(inherited);
                inner.function(function);
            });
            let capture = |local| match &reads {
                Some((self_local, positions)) if *self_local == local => this.partly_built_self(local, positions),
                _ => this.captured_value(local),
            };
            let values = captures_of_function.into_iter().map(capture).collect();
            this.make_closure(id, values, ty, on_stack)
        };
        if on_stack { form(self) } else { self.scoped_value(form) }
    }

    /// In an initializer: `self`, and the stored properties that are all that an autoclosure needs of it.
    fn early_reads(&self, closure: &Closure) -> Option<(LocalId, Vec<u32>)> {
        let (variable, self_local) = (self.tracker.variable(self.role.built?), self.role.self_local?);
        let properties = match variable.shape {
            Shape::Object(properties) => properties,
            Shape::Fields => self.cx.stored_properties(self.b.ty(variable.address).nominal_decl()?),
            _ => return None,
        };
        Some((self_local, properties_read(self.cx, closure, self_local, properties)?))
    }

    /// Captures `self`, of which only these properties need values.
    fn partly_built_self(&mut self, local: LocalId, positions: &[u32]) -> Managed {
        let tracked = self.role.built.expect("only an initializer has early reads");
        let variable = self.tracker.variable(tracked);
        let reference =
            matches!(variable.shape, Shape::Object(_)).then(|| variable.inherited() + 1..variable.inherited() + 2);
        let needed: Vec<_> = positions.iter().map(|&position| variable.within(&[position])).chain(reference).collect();
        let address = variable.address;
        needed.into_iter().for_each(|elements| self.tracker.note(&self.b, tracked, elements, Action::Read, self.span));
        self.captured_memory(local, Memory::at(address))
    }

    fn check_closure(&self, function: &Function, ty: Ty, on_stack: bool) {
        let captures = self.family.variables.captures(function);
        let is_c = ty.as_function().is_some_and(|ty| ty.convention == apus_types::Convention::C);
        if is_c && !captures.is_empty() {
            self.error("a C function pointer cannot be formed from a closure that captures context");
        }
        for local in captures.into_iter().filter(|&local| local != self.family.variables.dynamic_self()) {
            let name = self.local(local).name;
            if on_stack && !self.family.variables.is_named(function) {
                continue;
            }
            if self.family.capture(local) == Capture::Address
                && (self.local(local).kind == LocalKind::Inout || self.family.is_built_self(local))
            {
                let what = if name == "self" { "mutating" } else { "'inout' parameter" };
                self.error(format!("an escaping closure cannot capture {what} '{name}'"));
            } else if !on_stack && !self.cx.is_escapable(self.local(local).ty, self.signature.generics) {
                self.error(format!("an escaping closure cannot capture '{name}', which is not escapable"));
            } else if !on_stack && self.needs_explicit_copy(local) && self.local(local).kind == LocalKind::Let {
                self.error(format!("an escaping closure cannot capture the borrowed '{name}'; capture 'copy {name}'"));
            } else if self.local(local).ty.as_function().is_some_and(|ty| !ty.is_escaping) {
                self.error(format!("an escaping closure cannot capture the non-escaping parameter '{name}'"));
            }
        }
    }

    pub(super) fn define_closure(
        &mut self,
        signature: Signature,
        captures: usize,
        span: Span,
        emit: impl FnOnce(&mut Emitter<'a>),
    ) -> FunctionId {
        let id = self.family.next_closure();
        // It opens such a type again for itself, and a caller would take that for another type.
        let is_opened = signature.params.iter().any(|param| param.ty.has_opened()) || signature.result.has_opened();
        let inlining = if is_opened { Inlining::Never } else { Inlining::Default };
        self.family.define(
            id,
            signature,
            Attributes { captures: captures as u32, inlining, ..Attributes::default() },
            span,
            emit,
        );
        id
    }

    pub(super) fn make_closure(
        &mut self,
        function: FunctionId,
        captures: Vec<Managed>,
        ty: Ty,
        on_stack: bool,
    ) -> Managed {
        let on_stack = on_stack && !captures.is_empty();
        let ownership = if captures.is_empty() { Ownership::Trivial } else { Ownership::Owned };
        let keep = |capture: Managed| match self.b.body.ownership(capture.value) {
            Ownership::Owned | Ownership::Borrowed if !on_stack => self.forward(capture),
            _ => capture.value,
        };
        let values: Vec<Value> = captures.into_iter().map(keep).collect();
        let substitutions = self.cx.identity(self.signature.generics);
        let closure = apus_sil::Closure { function, substitutions, on_stack };
        let value = self.b.emit(Op::MakeClosure(Box::new(closure)), &values, ty, ownership);
        self.manage(value)
    }

    pub(super) fn capture_params(&self, function: &Function) -> Vec<Param> {
        self.family.capture_params(self.b.typing, function)
    }

    /// What to pass for the captures of a closure or local function.
    pub(super) fn captured_values(&mut self, function: &Function) -> Vec<Managed> {
        self.family.variables.captures(function).into_iter().map(|local| self.captured_value(local)).collect()
    }

    fn captured_value(&mut self, local: LocalId) -> Managed {
        let memory = match self.bindings.get(&local).cloned() {
            Some(Binding::Value(value)) => return value.value.into(),
            Some(Binding::Memory(memory)) => memory,
            Some(Binding::Alias(place)) => return self.read(&place),
            None => {
                self.error(format!("'{}' is captured before it is declared", self.local(local).name));
                return self.b.undefined(self.stored_type(local)).into();
            }
        };
        memory.tracked.into_iter().for_each(|variable| self.note_all(variable, Action::Read));
        self.captured_memory(local, memory)
    }

    fn captured_memory(&mut self, local: LocalId, memory: Memory) -> Managed {
        match self.family.capture(local) {
            Capture::Value if self.is_noncopyable(self.b.ty(memory.address)) => {
                self.b.load(memory.address, LoadMode::Borrow).into()
            }
            Capture::Value => {
                let value = self.b.load(memory.address, LoadMode::Copy);
                self.manage(value)
            }
            Capture::Address | Capture::Box => memory.boxed.unwrap_or(memory.address).into(),
        }
    }

    pub(super) fn bind_capture(&mut self, local: LocalId, value: Value) {
        let binding = match self.family.capture(local) {
            Capture::Value => Binding::Value(value.into()),
            Capture::Address => return self.bind_lent(local, value, self.is_noncopyable(self.b.ty(value))),
            Capture::Box => Binding::Memory(Memory { boxed: Some(value), ..Memory::at(self.b.project_box(value)) }),
        };
        self.set_binding(local, binding);
    }
}

impl super::Family<'_> {
    pub(super) fn capture_params(&self, typing: apus_sil::Typing<'_>, function: &Function) -> Vec<Param> {
        let param = |local: LocalId| {
            let ty = self.stored_type(typing, local);
            match self.capture(local) {
                Capture::Value => Param { ty, convention: Convention::Borrowed },
                Capture::Address => Param { ty, convention: Convention::Inout },
                Capture::Box => Param { ty: Ty::boxed(ty), convention: Convention::Borrowed },
            }
        };
        self.variables.captures(function).into_iter().map(param).collect()
    }
}
