//! Local variables that are computed, lazy or observed. The last two are a getter and a setter over a hidden local.

use apus_syntax::ast::{self, AccessorKind, ModifierKind};
use apus_typed::{ClosureIsolation, Condition, Expr, ExprKind, Function, LocalId, LocalKind, Stmt};
use apus_types::{Callable, DeclId, Entry, FunctionParam, FunctionType, Ty};

use super::Checker;
use super::binding::is_let;
use crate::build::{self, assign, bind, give, plain_function};

impl Checker {
    pub(super) fn local_with_accessors(
        &mut self,
        decl: &'static ast::Decl,
        binding: &'static ast::PatternBinding,
        variable: DeclId,
        out: &mut Vec<Stmt>,
    ) {
        let (name, span) = (self.cx.decl(variable).name, self.cx.decl(variable).span);
        if is_let(decl) {
            self.error(span, "a variable that is lazy or has accessors must be declared with 'var'");
        }
        let is_lazy = decl.has_modifier(ModifierKind::Lazy);
        let is_observer =
            |accessor: &ast::Accessor| matches!(accessor.kind, AccessorKind::WillSet | AccessorKind::DidSet);
        if !is_lazy && !binding.accessors.iter().any(is_observer) {
            self.declare_alias(
                name,
                build::own_variable(self.cx, variable, None, self.cx.interface_type(variable), span),
            );
            return out.extend(self.local_functions(variable));
        }
        let (ty, value) = self.binding_type_and_value(decl, false, binding, None);
        self.cx.set_interface_type(variable, ty);
        let Some(value) = value else {
            return self.error(span, "a lazy or observed local variable needs an initial value");
        };
        let memory = self.new_local(name, if is_lazy { Ty::optional(ty) } else { ty }, LocalKind::Var, span.at_start());
        let getter = if is_lazy {
            out.push(bind(memory, build::nil(self.cx, Ty::optional(ty), span)));
            self.lazy_getter(memory, value)
        } else {
            out.push(bind(memory, value));
            vec![give(self.local_expr(memory, span))]
        };
        let setter = self.scoped(|checker| {
            // Its own observers reach the variable directly.
            if !is_lazy {
                checker.declare(memory);
            }
            checker.observed_setter(variable, checker.local_expr(memory, span), ty)
        });
        self.declare_alias(name, build::own_variable(self.cx, variable, None, ty, span));
        for (entry, function) in [(Entry::Get, plain_function(getter, span)), (Entry::Set, setter)] {
            out.push(build::local_function(Callable::new(variable, entry), function, span));
        }
    }

    /// The getter of a lazy variable.
    fn lazy_getter(&mut self, memory: LocalId, initial: Expr) -> Vec<Stmt> {
        let (ty, span) = (initial.ty, initial.span);
        let [stored, made] = [(); 2].map(|()| self.temporary(ty, LocalKind::Let, span));
        let pattern = build::some_pattern(self.cx, build::bind_pattern(stored, ty, span));
        let conditions = vec![Condition::Pattern { pattern, value: self.local_expr(memory, span) }];
        vec![
            build::if_then(conditions, vec![give(self.local_expr(stored, span))], span),
            bind(made, initial),
            assign(self.local_expr(memory, span), self.local_expr(made, span).converted(Ty::optional(ty))),
            give(self.local_expr(made, span)),
        ]
    }

    /// A setter that stores into `place`, between the calls of the variable's observers.
    pub(super) fn observed_setter(&mut self, variable: DeclId, place: Expr, ty: Ty) -> Function {
        let span = self.cx.decl(variable).span;
        let [new, old] = [(); 2].map(|()| self.temporary(ty, LocalKind::Let, span));
        let (before, after) =
            (self.observer_call(variable, Entry::WillSet, new), self.observer_call(variable, Entry::DidSet, old));

        // The memory of a lazy variable is an optional.
        let current = || {
            if place.ty == ty { place.clone() } else { Expr::new(ExprKind::Force(Box::new(place.clone())), ty, span) }
        };
        let save = after.is_some().then(|| bind(old, current()));
        let store = assign(place.clone(), self.local_expr(new, span).converted(place.ty));
        Function {
            params: vec![new],
            ..plain_function([save, before, Some(store), after].into_iter().flatten().collect(), span)
        }
    }

    fn observer_call(&mut self, variable: DeclId, entry: Entry, argument: LocalId) -> Option<Stmt> {
        let function = self.scoped(|checker| checker.callable(Callable::new(variable, entry)))?;
        let (span, argument) = (function.span.to(function.end), self.local_expr(argument, function.span));
        let ty = Ty::function(FunctionType {
            is_escaping: false,
            ..FunctionType::new([FunctionParam::new(argument.ty)], Ty::void())
        });
        let function = Box::new(build::closure(function, ClosureIsolation::Inherited, ty, span));
        Some(build::evaluate(Expr::new(ExprKind::Apply { function, arguments: vec![argument] }, Ty::void(), span)))
    }
}
