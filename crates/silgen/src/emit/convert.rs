//! Conversions between types, found from the two types alone.
//!
//! Besides the language's implicit conversions there are their inverses, which a call through a vtable slot needs when
//! the override's type is more precise than the slot's.

use apus_sil::optional::{NONE, SOME};
use apus_sil::{Convention, Exit, Mode, Op, Ownership, Param, Signature, Typing, Value};
use apus_types::{Callable, DeclId, Entry, Existential, FunctionIsolation, FunctionType, Known, List, Ty, TyKind};

use super::Emitter;
use super::call::Dispatch;
use super::cleanup::Managed;
use super::isolation::Executor;

/// Opened types made here are numbered from this, above those of the type checker.
const FIRST_OPENED: u32 = 1 << 24;

fn opened_types(ty: Ty) -> Vec<Ty> {
    let mut found = Vec::new();
    ty.walk(&mut |part| {
        if matches!(part.kind(), TyKind::Opened { .. }) && !found.contains(&part) {
            found.push(part);
        }
        part.has_opened()
    });
    found
}

fn optional_depth(ty: Ty) -> usize {
    std::iter::successors(ty.optional_payload(), |ty| ty.optional_payload()).count()
}

impl Emitter<'_> {
    pub(super) fn convert(&mut self, value: Managed, to: Ty) -> Managed {
        let from = self.b.ty(value.value);
        if from == to {
            return value;
        }
        if from.is_never() || to.is_never() {
            self.unreachable();
            return self.b.undefined(to).into();
        }
        if from.as_function().is_some() && to.as_function().is_some() {
            return self.convert_function(value, to, false);
        }
        if Typing::representation(from) == Typing::representation(to) {
            return self.reinterpret(value, to);
        }
        if let Some(payload) = to.optional_payload() {
            if optional_depth(from) >= optional_depth(to) {
                return self.map_optional(value, to, |this, value| this.convert(value, payload));
            }
            let payload = self.convert(value, payload);
            return self.some(payload, to);
        }
        let to_any_hashable = to.nominal_decl().is_some_and(|decl| self.cx.is_known(decl, Known::AnyHashable));
        match (from.kind(), to.kind()) {
            _ if from.is_existential() => self.convert_existential(value, to, to_any_hashable),
            _ if to.is_existential() => {
                let value = self.forward(value);
                let existential = self.b.owned(Op::Erase, &[value], to);
                self.manage(existential)
            }
            _ if to_any_hashable => self.any_hashable(value, to),
            (TyKind::Nominal { decl: DeclId::OPTIONAL, .. }, _) => {
                let payload = self.force(value);
                self.convert(payload, to)
            }
            (TyKind::Tuple(_), TyKind::Tuple(elements)) => {
                let parts = self.parts(value).into_iter().zip(elements.iter());
                let parts = parts.map(|(part, element)| self.convert(part, element.ty)).collect();
                self.aggregate(parts, to)
            }

            (&TyKind::Nominal { decl, args: old }, &TyKind::Nominal { args: new, .. }) if !self.cx.is_class(decl) => {
                let upcast = match self.cx.as_known(decl) {
                    Some(Known::Array) => Known::ArrayUpcast,
                    Some(Known::Set) => Known::SetUpcast,
                    Some(Known::Dictionary) => Known::DictionaryUpcast,
                    // The types differ as a class and its dynamic subclass do.
                    _ if from.has_opened() || to.has_opened() => return self.reinterpret(value, to),
                    _ => panic!("no conversion from '{}' to '{}'", self.type_name(from), self.type_name(to)),
                };
                self.call_known(upcast, &[&old[..], &new[..]].concat(), vec![value])
            }
            _ => self.reinterpret(value, to),
        }
    }

    /// Converts between types of the source, where an opaque type may hide an optional that must not be looked into.
    pub(super) fn convert_written(&mut self, value: Managed, from: Ty, to: Ty) -> Managed {
        match to.optional_payload() {
            Some(payload) if from.has_opaque() && optional_depth(from) < optional_depth(to) => {
                let payload = self.convert_written(value, from, payload);
                self.some(payload, self.lower(to))
            }
            _ => self.convert(value, self.lower(to)),
        }
    }

    pub(super) fn reinterpret(&mut self, value: Managed, to: Ty) -> Managed {
        if value.cleanup.is_none() {
            return self.b.convert(value.value, to, Mode::Borrow).into();
        }
        let value = self.forward(value);
        let converted = self.b.convert(value, to, Mode::Take);
        self.manage(converted)
    }

    fn convert_existential(&mut self, value: Managed, to: Ty, to_any_hashable: bool) -> Managed {
        let from = self.b.ty(value.value);
        let is_bound = self.cx.is_subclass(from.innermost_instance(), to.innermost_instance(), self.signature.generics);
        if !(to.is_existential() || to_any_hashable || is_bound) {
            let cast = self.b.owned(Op::ForcedCast, &[value.value], to);
            return self.manage(cast);
        }
        let contents = self.open_value(value.value);
        self.convert(contents.into(), to)
    }

    /// The contents of an existential or existential metatype, of a new opened type.
    pub(super) fn open_value(&mut self, existential: Value) -> Value {
        fn opened(ty: Ty, id: u32) -> Ty {
            match *ty.kind() {
                TyKind::ExistentialMetatype(instance) => Ty::metatype(opened(instance, id)),
                _ => Ty::new(TyKind::Opened { id, existential: ty }),
            }
        }
        let id = FIRST_OPENED + self.family.opened_count.replace(self.family.opened_count.get() + 1);
        self.b.emit(Op::Open, &[existential], opened(self.b.ty(existential), id), Ownership::Borrowed)
    }

    /// A type that stands for the subclass of `class` that a metatype names.
    pub(super) fn open_class(&mut self, metatype: Value, class: Ty) -> Ty {
        let bound = Ty::new(TyKind::Existential(Existential { superclass: Some(class), ..Existential::default() }));
        let erased = self.b.owned(Op::Erase, &[metatype], Ty::existential_metatype(bound));
        let opened = self.open_value(erased);
        self.b.ty(opened).metatype_instance().unwrap_or(class)
    }

    fn any_hashable(&mut self, value: Managed, to: Ty) -> Managed {
        let initializer = to.nominal_decl().and_then(|decl| self.cx.member_with_full_name(decl, "init(_:)"));
        let callable = Callable::new(initializer.expect("AnyHashable has an initializer"), Entry::Allocate);
        let target = self.target(callable, List::new(&[self.b.ty(value.value)]), Dispatch::Static);
        self.invoke(&target, vec![value], None)
    }

    /// With `on_stack`, the result borrows the function and must not outlive the scope.
    pub(super) fn convert_function(&mut self, function: Managed, to: Ty, on_stack: bool) -> Managed {
        let from = self.b.ty(function.value);
        let (Some(old), Some(new)) = (from.as_function(), to.as_function()) else { return self.convert(function, to) };
        let shape = |ty: &FunctionType| {
            let params =
                ty.params.map(|param| apus_types::FunctionParam { is_variadic: false, is_autoclosure: false, ..param });
            Typing::representation(Ty::function(
                FunctionType { params, thrown: Ty::never(), ..*ty }.without_concurrency(),
            ))
        };
        if from == to {
            return function;
        }
        // A value of an ordinary async type goes to its executor by itself.
        let switches = |ty: &FunctionType| {
            ty.is_async && ty.isolation != FunctionIsolation::Caller && !ty.params.iter().any(|param| param.is_isolated)
        };
        let must_switch = switches(new) && !switches(old);
        if !must_switch && shape(old) == shape(new) && (!old.throws() || old.thrown == new.thrown) {
            return self.reinterpret(if on_stack { function.value.into() } else { function }, to);
        }
        if new.convention == apus_types::Convention::C {
            self.error("a C function pointer can only be formed from a function or a closure literal");
        }
        let mut signature = Signature::of_function(new, self.signature.generics);
        signature.params.push(Param { ty: from, convention: Convention::Borrowed });
        let opened = opened_types(Ty::tuple([from, to]));
        let mut captures = vec![function];
        for &ty in &opened {
            let TyKind::Opened { existential, .. } = *ty.kind() else { continue };
            let (metatype, erased) = (self.b.metatype(ty), Ty::existential_metatype(existential));
            captures.push(self.b.owned(Op::Erase, &[metatype], erased).into());
            signature.params.push(Param { ty: erased, convention: Convention::Borrowed });
        }
        let id = self.define_closure(signature, captures.len(), self.span, |thunk| {
            let mut arguments = thunk.parameters();
            for (metatype, &ty) in arguments.split_off(arguments.len() - opened.len()).into_iter().zip(&opened) {
                thunk.b.owned(Op::Open, &[metatype.value], Ty::metatype(ty));
            }
            let function = arguments.pop().expect("the thunk captures its function").value;
            let target = thunk.value_target(function);
            // A function of several parameters and one of their tuple convert to each other.
            let arguments = match (&arguments[..], &target.signature.params[..]) {
                (arguments, params) if arguments.len() == params.len() => arguments.to_vec(),
                (&[tuple], _) => thunk.parts(tuple),
                _ => {
                    let ty = Ty::tuple(arguments.iter().map(|argument| thunk.b.ty(argument.value)));
                    vec![thunk.aggregate(arguments, ty)]
                }
            };
            let executor = thunk.executor_of_value(function, &arguments);
            thunk.switch_to(if must_switch && executor == Executor::Inherited {
                Executor::Concurrent
            } else {
                executor
            });
            let mut result = thunk.invoke(&target, arguments, None);
            if new.result.is_void() {
                result = thunk.b.unit().into();
            }
            thunk.return_value(result);
        });
        self.make_closure(id, captures, to, on_stack)
    }

    /// The elements of a tuple, owned if it was.
    pub(super) fn parts(&mut self, tuple: Managed) -> Vec<Managed> {
        if tuple.cleanup.is_none() {
            let count = self.b.typing.fields(self.b.ty(tuple.value)).len() as u32;
            return (0..count).map(|index| self.b.field(tuple.value, index).into()).collect();
        }
        let tuple = self.forward(tuple);
        self.b.destructure(tuple).into_iter().map(|part| self.manage(part)).collect()
    }

    /// A tuple or struct, borrowed if all its parts are.
    pub(super) fn aggregate(&mut self, parts: Vec<Managed>, ty: Ty) -> Managed {
        if parts.iter().all(|part| part.cleanup.is_none()) && self.can_borrow(&parts, ty) {
            let values: Vec<Value> = parts.iter().map(|part| part.value).collect();
            return self.b.aggregate(ty, &values, Mode::Borrow).into();
        }
        let values: Vec<Value> = parts.into_iter().map(|part| self.forward(part)).collect();
        let aggregate = self.b.aggregate(ty, &values, Mode::Take);
        self.manage(aggregate)
    }

    /// A noncopyable value made of parts that can be copied is made owned, since it could not be copied later.
    fn can_borrow(&self, parts: &[Managed], ty: Ty) -> bool {
        !self.is_noncopyable(ty) || parts.iter().any(|part| self.is_noncopyable(self.b.ty(part.value)))
    }

    pub(super) fn some(&mut self, payload: Managed, ty: Ty) -> Managed {
        self.make_enum(ty, SOME, payload)
    }

    pub(super) fn make_enum(&mut self, ty: Ty, case: u32, payload: Managed) -> Managed {
        if payload.cleanup.is_none() && self.can_borrow(&[payload], ty) {
            return self.b.make_enum(ty, case, Some(payload.value), Mode::Borrow).into();
        }
        let payload = self.forward(payload);
        let value = self.b.make_enum(ty, case, Some(payload), Mode::Take);
        self.manage(value)
    }

    pub(super) fn none(&mut self, ty: Ty) -> Value {
        self.b.make_enum(ty, NONE, None, Mode::Take)
    }

    pub(super) fn map_optional(
        &mut self,
        optional: Managed,
        to: Ty,
        map: impl FnOnce(&mut Self, Managed) -> Managed,
    ) -> Managed {
        let (is_owned, source) = (optional.cleanup.is_some(), optional.value);
        if is_owned {
            self.forward(optional);
        }
        let (empty, done) = (self.b.new_block(), self.b.new_block());
        self.require_case(source, SOME, empty);
        let mapped = self.scoped_result(|this| {
            let optional = if is_owned { this.manage(source) } else { source.into() };
            let payload = this.payload(optional, SOME);
            let payload = map(this, payload);
            this.some(payload, to)
        });
        self.b.jump(done, &[mapped]);
        self.b.block = empty;
        if is_owned {
            self.b.destroy(source);
        }
        let none = self.none(to);
        self.b.jump(done, &[none]);
        self.join(done, to)
    }

    pub(super) fn force(&mut self, optional: Managed) -> Managed {
        self.trap_if_nil(optional.value);
        self.payload(optional, SOME)
    }

    pub(super) fn trap_if_nil(&mut self, optional: Value) {
        let empty = self.b.new_block();
        self.require_case(optional, SOME, empty);
        let message = "Unexpectedly found nil while unwrapping an Optional value";
        self.aside(empty, |this| this.b.set_terminator(Exit::Trap(message.into()), &[], &[]));
    }
}
