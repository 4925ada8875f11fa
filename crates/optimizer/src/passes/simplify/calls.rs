//! Dynamic calls that can only reach one function.

use apus_sil::{Call, Callee, Exit, Op, Terminator, Value, Values, dispatch};
use apus_types::{Callable, DeclFlags, DeclId, Substitutions, Ty, TyKind};

use super::Simplifier;
use crate::Level;

impl Simplifier<'_, '_> {
    pub(super) fn make_direct(&mut self, call: &mut Call, args: &mut Values) -> bool {
        let direct = match call.callee {
            Callee::Function(..) => None,
            Callee::Witness(slot, substitutions) => self.only_witness(slot, substitutions),
            Callee::Method(..) if self.level == Level::None => None,
            Callee::Method(slot, substitutions) => self.only_method(slot, substitutions, args),
            Callee::Value => self.known_closure(call, args),
        };
        call.callee = direct.unwrap_or(call.callee);
        direct.is_some()
    }

    /// A superclass's witness is written for that class, so its types are not those of a call on a subclass.
    fn only_witness(&self, slot: Callable, substitutions: Substitutions) -> Option<Callee> {
        let target = dispatch::witness(self.builder.typing, slot, substitutions)?;
        (target.0.decl() == substitutions[0].nominal_decl()).then(|| direct(target))
    }

    fn only_method(&mut self, slot: Callable, substitutions: Substitutions, args: &mut Values) -> Option<Callee> {
        let (typing, receiver) = (self.builder.typing, *args.last()?);
        let source = self.unconverted(receiver);
        let source_ty = self.builder.ty(source);
        let class = source_ty.metatype_instance().unwrap_or(source_ty);
        let implementation = typing.cx.vtable_implementation(class.nominal_decl()?, slot);
        let is_fresh = self
            .definition(source)
            .is_some_and(|inst| matches!(inst.op, Op::Metatype | Op::AllocObject) && inst.args.is_empty());
        if !is_fresh && self.is_overridden_below(class.nominal_decl()?, slot, implementation) {
            return None;
        }
        let target = dispatch::method(typing, class, slot, substitutions)?;
        let owner = typing.cx.upcast(class, typing.cx.parent_nominal(implementation.decl)?, typing.generics)?;
        let self_ty = if class == source_ty { owner } else { Ty::metatype(owner) };
        if self_ty != self.builder.ty(receiver) {
            *args.last_mut()? = self.builder.convert(receiver, self_ty, apus_sil::Mode::Borrow);
        }
        Some(direct(target))
    }

    fn is_overridden_below(&self, class: DeclId, slot: Callable, implementation: Callable) -> bool {
        let cx = self.builder.typing.cx;
        cx.direct_subclasses(class).into_iter().any(|subclass| {
            cx.vtable_implementation(subclass, slot) != implementation
                || self.is_overridden_below(subclass, slot, implementation)
        })
    }

    /// The captures of a closure on the stack are alive for as long as it is, so a direct call can pass them.
    fn known_closure(&mut self, call: &mut Call, args: &mut Values) -> Option<Callee> {
        let made = self.definition(self.unconverted(*args.last()?))?;
        let Op::MakeClosure(closure) = &made.op else { return None };
        if !closure.on_stack && !made.args.iter().all(|&capture| self.builder.is_trivial(capture)) {
            return None;
        }
        args.pop();
        args.extend(made.args.iter().copied());
        call.consumes.resize(args.len(), false);
        Some(Callee::Function(closure.function, closure.substitutions))
    }

    fn unconverted(&self, value: Value) -> Value {
        match self.definition(value) {
            Some(inst) if matches!(inst.op, Op::Convert(_)) && !self.is_downcast(inst.args[0], value) => {
                self.unconverted(inst.args[0])
            }
            _ => value,
        }
    }

    fn is_downcast(&self, from: Value, to: Value) -> bool {
        let instance = |value| self.builder.ty(value).metatype_instance().unwrap_or(self.builder.ty(value));
        let typing = self.builder.typing;
        instance(to).as_function().is_none()
            && !(instance(from).nominal_decl().is_some()
                && typing.cx.is_subclass(instance(from), instance(to), typing.generics))
    }

    pub(super) fn drop_error_edge(&mut self, terminator: &Terminator) -> Option<Terminator> {
        let Exit::TryApply(call) = &terminator.exit else { return None };
        let [result, error] =
            [0, 1].map(|index| self.builder.ty(self.builder.body.blocks[terminator.targets[index]].params[0]));
        let result = error.is_never().then(|| self.builder.apply((**call).clone(), &terminator.args, result))?;
        Some(Terminator::jump(terminator.targets[0], [result], terminator.loc))
    }

    /// The type that a metatype value is known to be.
    pub(super) fn exact_instance(&self, metatype: Value) -> Option<Ty> {
        let instance = self.builder.ty(metatype).metatype_instance()?;
        (self.is_exact(instance) || self.definition(metatype)?.op == Op::Metatype).then_some(instance)
    }

    /// Whether every value of the type has just that dynamic type.
    pub(super) fn is_exact(&self, ty: Ty) -> bool {
        let cx = self.builder.typing.cx;
        match *ty.kind() {
            TyKind::Nominal { decl, .. } if cx.is_class(decl) => {
                cx.decl(decl).has(DeclFlags::FINAL)
                    || self.level != Level::None && cx.direct_subclasses(decl).is_empty()
            }
            TyKind::Nominal { .. } | TyKind::Tuple(_) => true,
            _ => false,
        }
    }
}

fn direct((function, substitutions): (apus_sil::FunctionId, Substitutions)) -> Callee {
    Callee::Function(function, substitutions)
}
