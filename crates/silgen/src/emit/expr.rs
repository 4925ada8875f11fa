//! Expressions.

use apus_sil::optional::SOME;
use apus_sil::{Block, Mode, Op, StoreMode, Value};
use apus_typed::{CastKind, Expr, ExprKind, LocalKind};
use apus_types::{BuiltinType, DeclId, Entry, Known, Ty, TyKind};

use super::Emitter;
use super::access::Intent;
use super::cleanup::{Destination, Managed};
use super::local::Binding;
use super::place::{Place, is_place};
use crate::analysis::variables::names_dynamic_self;
use crate::analysis::{is_non_escaping, unconverted};

/// The left side of an assignment, evaluated.
enum Assignee {
    Place(Place, apus_diagnostics::Span),
    Tuple(Vec<Assignee>),
    Discard,
}

impl<'a> Emitter<'a> {
    /// The value of an expression, owned or borrowed, which stays valid until the scope ends.
    pub(super) fn value(&mut self, expr: &'a Expr) -> Managed {
        let ty = self.lower(expr.ty);
        match &expr.kind {
            ExprKind::Literal(literal) => self.literal(literal, ty),
            ExprKind::Array(elements) => self.array(elements, ty),
            ExprKind::Tuple(elements) => {
                let parts = elements.iter().map(|element| self.kept(element)).collect();
                self.aggregate(parts, ty)
            }
            ExprKind::Metatype => self.metatype(expr, ty),
            ExprKind::Force(optional) if !is_place(optional) => {
                let optional = self.value(optional);
                self.at(expr.span.last_byte());
                self.force(optional)
            }
            ExprKind::Local(_)
            | ExprKind::Super(_)
            | ExprKind::Storage(_)
            | ExprKind::TupleElement(..)
            | ExprKind::Force(_) => self.read_expr(expr, ty),
            ExprKind::Call(call) => self.operation(expr, |this| this.call(expr, call)),
            ExprKind::Delegate { call, force } => self.operation(expr, |this| this.delegate(expr, call, *force)),
            ExprKind::Apply { function, arguments } => {
                self.operation(expr, |this| this.apply(expr, function, arguments))
            }
            ExprKind::Assign { target, value } => self.operation(expr, |this| this.assignment(target, value)),
            ExprKind::EnumCase { case, arguments } => {
                let arguments =
                    arguments.iter().map(|argument| self.case_argument(argument, *case, arguments, ty)).collect();
                self.enum_case(*case, arguments, ty)
            }
            ExprKind::Closure(closure) => self.closure(closure, ty),
            ExprKind::Ternary { condition, then, otherwise } => self.ternary(condition, then, otherwise, ty),
            ExprKind::Block(statements) => self.block_value(expr, statements, ty),
            ExprKind::Convert(function) if let Some(source) = self.hopping_source(function, ty) => {
                self.convert_isolated(source, ty)
            }
            ExprKind::Convert(operand) => {
                let value = self.kept(operand);
                self.convert_written(value, operand.ty, expr.ty)
            }
            ExprKind::Cast { kind, value, target } => {
                self.operation(expr, |this| this.cast(expr, *kind, value, *target))
            }
            ExprKind::Open { existential, local, body } => self.scoped_value(|this| {
                this.open(existential, *local);
                let value = this.value(body);
                this.convert(value, ty)
            }),
            ExprKind::TypeOf(operand) => self.operation(expr, |this| this.type_of(operand, ty)),
            ExprKind::BindOptional(optional) => {
                let optional = self.value(optional);
                self.bind_optional(optional)
            }
            ExprKind::OptionalChain(body) => self.optional_chain(body, ty),
            ExprKind::TryOptional(body) => self.try_optional(body, ty),
            ExprKind::TryForce(body) => self.try_force(expr, body),
            ExprKind::Consume(operand) if is_place(operand) => {
                let place = self.place(operand, Intent::Read);
                self.take(&place)
            }
            ExprKind::Consume(operand) => self.owned(operand),
            ExprKind::Copy(operand) => {
                let value = self.value(operand);
                self.ensure_owned(value)
            }
            ExprKind::AssumeEscaping(function) => {
                let function = self.value(function).value;
                self.b.convert(function, ty, Mode::Borrow).into()
            }
            ExprKind::Discard | ExprKind::DefaultArgument | ExprKind::InOut(_) | ExprKind::Pointer(_) => {
                panic!("an argument or an assignment's target is used as a value")
            }
        }
    }

    /// As `value`, for something that is put into another value: a noncopyable variable is consumed.
    pub(super) fn kept(&mut self, expr: &'a Expr) -> Managed {
        let is_moved = matches!(expr.kind, ExprKind::Local(local) if self.needs_explicit_copy(local));
        if let ExprKind::Local(local) = expr.kind
            && is_moved
            && self.local(local).kind == LocalKind::Let
        {
            self.at(expr.span);
            self.report_consumed_borrow(local, &format!("; write 'copy {}'", self.local(local).name));
        }
        if let ExprKind::BindOptional(optional) = &expr.kind
            && self.is_noncopyable(self.lower(expr.ty))
        {
            let optional = self.kept(optional);
            return self.bind_optional(optional);
        }
        if is_moved || (is_place(expr) && self.is_noncopyable(self.lower(expr.ty))) {
            let place = self.place(expr, Intent::Read);
            return self.take(&place);
        }
        self.value(expr)
    }

    pub(super) fn owned(&mut self, expr: &'a Expr) -> Managed {
        let value = self.kept(expr);
        self.ensure_owned(value)
    }

    pub(super) fn owned_as(&mut self, expr: &'a Expr, ty: Ty) -> Managed {
        let value = self.full_value(expr, ty);
        self.manage(value)
    }

    /// An owned value for the very next instructions to consume, with the expression's temporaries gone.
    pub(super) fn full_value(&mut self, expr: &'a Expr, ty: Ty) -> Value {
        self.scoped_result(|this| {
            let value = this.kept(expr);
            this.convert(value, ty)
        })
    }

    /// A value that only the current operation uses, which may therefore be borrowed from a variable.
    pub(super) fn operand(&mut self, expr: &'a Expr) -> Managed {
        let ty = self.lower(expr.ty);
        match &expr.kind {
            ExprKind::Convert(function) if self.hopping_source(function, ty).is_some() => self.value(expr),
            ExprKind::Convert(function) if is_non_escaping(expr) => {
                let function = self.operand(function);
                self.convert_function(function, ty, true)
            }
            ExprKind::Convert(operand) => {
                let value = self.operand(operand);
                self.convert_written(value, operand.ty, expr.ty)
            }
            _ if is_place(expr) => {
                let place = self.place(expr, Intent::Read);
                let value = self.read_operand(&place, ty);
                self.convert(value, ty)
            }
            _ => self.value(expr),
        }
    }

    fn read_expr(&mut self, expr: &'a Expr, ty: Ty) -> Managed {
        if self.is_noncopyable(ty) {
            let place = self.place(expr, Intent::Read);
            return self.borrow(&place);
        }
        let outer = self.operation.replace(expr);
        let value = self.scoped_or_lent(expr.ty, |this| {
            let place = this.place(expr, Intent::Read);
            this.read(&place)
        });
        self.operation = outer;
        self.convert(value, ty)
    }

    /// The `Builtin.Int1` of a `Bool` expression.
    pub(super) fn condition(&mut self, expr: &'a Expr) -> Value {
        let value = self.scoped_result(|this| this.value(expr));
        self.bit_of(value)
    }

    pub(super) fn bit_of(&mut self, boolean: Value) -> Value {
        if self.b.ty(boolean) == Ty::builtin(BuiltinType::Int1) { boolean } else { self.b.field(boolean, 0) }
    }

    fn metatype(&mut self, expr: &Expr, ty: Ty) -> Managed {
        match self.bindings.get(&self.family.variables.dynamic_self()) {
            Some(Binding::Value(metatype)) if names_dynamic_self(expr) => self.convert(*metatype, ty),
            _ => {
                let instance = ty.metatype_instance().expect("a type is a value of a metatype");
                let metatype = self.b.metatype(instance);
                self.convert(metatype.into(), ty)
            }
        }
    }

    fn type_of(&mut self, operand: &'a Expr, ty: Ty) -> Managed {
        // An initializer may ask for the type of `self` before there is one.
        if let (ExprKind::Local(local), Some(variable)) = (&operand.kind, self.role.built)
            && Some(*local) == self.role.self_local
        {
            let metatype = self.built_metatype(variable);
            return self.convert(metatype.into(), ty);
        }
        let value = self.operand(operand).value;
        self.b.owned(Op::DynamicType, &[value], ty).into()
    }

    fn assignment(&mut self, target: &'a Expr, value: &'a Expr) -> Managed {
        if self.assign_through_wrapper(target, value).is_some() {
            return self.b.unit().into();
        }
        let assignee = self.assignee(target);
        let value = match assignee {
            Assignee::Discard if !self.is_noncopyable(self.lower(value.ty)) => self.value(value),
            Assignee::Discard => self.kept(value),
            _ => self.owned_as(value, self.lower(value.ty)),
        };
        self.distribute(assignee, value);
        self.b.unit().into()
    }

    fn assignee(&mut self, target: &'a Expr) -> Assignee {
        match &target.kind {
            ExprKind::Discard => Assignee::Discard,
            ExprKind::Tuple(targets) => Assignee::Tuple(targets.iter().map(|target| self.assignee(target)).collect()),
            _ => Assignee::Place(self.place(target, Intent::Assign), target.span),
        }
    }

    fn distribute(&mut self, assignee: Assignee, value: Managed) {
        match assignee {
            Assignee::Discard => self.discard(value),
            Assignee::Place(place, span) => {
                self.at(span);
                self.assign(&place, value);
            }
            Assignee::Tuple(assignees) => {
                for (assignee, part) in assignees.into_iter().zip(self.parts(value)) {
                    self.distribute(assignee, part);
                }
            }
        }
    }

    fn case_argument(&mut self, argument: &'a Expr, case: DeclId, all: &[Expr], ty: Ty) -> Managed {
        if !matches!(argument.kind, ExprKind::DefaultArgument) {
            return self.kept(argument);
        }
        let index = all.iter().take_while(|&other| !std::ptr::eq(other, argument)).count();
        let callable = apus_types::Callable::new(case, Entry::DefaultArgument(index as u32));
        let substitutions = ty.as_nominal().map(|(_, arguments)| arguments).unwrap_or_default();
        let target = self.target(callable, substitutions, super::call::Dispatch::Static);
        self.invoke(&target, Vec::new(), None)
    }

    pub(super) fn case_index(&self, case: DeclId) -> u32 {
        let cases = self.cx.parent_nominal(case).map_or(&[][..], |parent| self.cx.enum_cases(parent));
        // Cases are numbered in source order.
        cases.binary_search(&case).expect("a case is among those of its enum") as u32
    }

    pub(super) fn enum_case(&mut self, case: DeclId, arguments: Vec<Managed>, ty: Ty) -> Managed {
        let index = self.case_index(case);
        let Some(stored) = self.b.typing.payload(ty, index) else {
            let value = self.b.make_enum(ty, index, None, Mode::Take);
            return self.manage(value);
        };
        let boxed = match *stored.kind() {
            TyKind::Box(content) => Some(content),
            _ => None,
        };
        let mut payload = match arguments[..] {
            [only] => self.convert(only, boxed.unwrap_or(stored)),
            _ => self.aggregate(arguments, boxed.unwrap_or(stored)),
        };
        if boxed.is_some() {
            let (content, cell) = (self.forward(payload), self.b.owned(Op::AllocBox, &[], stored));
            let address = self.b.project_box(cell);
            self.b.store(content, address, StoreMode::Initialize);
            payload = self.manage(cell);
        }
        self.make_enum(ty, index, payload)
    }

    fn ternary(&mut self, condition: &'a Expr, then: &'a Expr, otherwise: &'a Expr, ty: Ty) -> Managed {
        let condition = self.condition(condition);
        let (second, done) = (self.destination(), self.b.new_block());
        self.require(condition, true, second);
        let value = self.full_value(then, ty);
        self.b.jump(done, &[value]);
        self.b.block = second.block;
        let value = self.full_value(otherwise, ty);
        self.b.jump(done, &[value]);
        self.join(done, ty)
    }

    fn cast(&mut self, expr: &Expr, kind: CastKind, value: &'a Expr, target: Ty) -> Managed {
        let (value, target, ty) = (self.operand(value), self.with_exact_self(target), self.lower(expr.ty));
        self.at(expr.span);
        if kind == CastKind::Forced {
            let cast = self.forced_cast(value, target);
            return self.convert(cast, ty);
        }
        let cast = self.checked_cast(value.value, target);
        if kind == CastKind::Conditional {
            return self.convert(cast, ty);
        }
        let word = Ty::builtin(BuiltinType::Int64);
        let operands =
            [self.b.owned(Op::CaseIndex, &[cast.value], word), self.b.integer(SOME.into(), BuiltinType::Int64)];
        let types = apus_types::List::new(&[word]);
        let bit = self.b.builtin(apus_sil::BuiltinOp::Eq, types, &operands, Ty::builtin(BuiltinType::Int1));
        self.wrap_scalar(bit, ty).into()
    }

    fn forced_cast(&mut self, value: Managed, target: Ty) -> Managed {
        let from = self.b.ty(value.value);
        match target.optional_payload() {
            _ if from == target => value,
            // `nil` stays at the level at which it is written, even if the payload turns out to be optional too.
            Some(payload)
                if payload.is_abstract()
                    && from.optional_payload().is_some_and(|inner| inner.optional_payload().is_none()) =>
            {
                self.map_optional(value, target, |this, value| this.forced_cast(value, payload))
            }
            _ => {
                let cast = self.b.owned(Op::ForcedCast, &[value.value], target);
                self.manage(cast)
            }
        }
    }

    /// Lowers the target of a cast or a generic argument, where `Self` in a class is the dynamic class.
    pub(super) fn with_exact_self(&mut self, target: Ty) -> Ty {
        match (self.bindings.get(&self.family.variables.dynamic_self()), self.family.dynamic_self.metatype_instance()) {
            (Some(&Binding::Value(metatype)), Some(class))
                if target.has_dynamic_self()
                    && class.nominal_decl().is_some_and(|class| self.family.unit.may_have_subclasses(class)) =>
            {
                let subclass = self.open_class(metatype.value, class);
                self.lower(target.with_dynamic_self(subclass))
            }
            _ => self.lower(target),
        }
    }

    pub(super) fn checked_cast(&mut self, value: Value, target: Ty) -> Managed {
        let cast = self.b.owned(Op::CheckedCast, &[value], Ty::optional(target));
        self.manage(cast)
    }

    fn bind_optional(&mut self, optional: Managed) -> Managed {
        let failed = self.chain_failure();
        self.require_case(optional.value, SOME, failed);
        self.payload(optional, SOME)
    }

    /// Where to go when an optional in the innermost chain is `nil`.
    pub(super) fn chain_failure(&mut self) -> Block {
        let failure = *self.targets.chains.last().expect("an optional is bound inside a chain");
        self.edge_to(failure)
    }

    fn optional_chain(&mut self, body: &'a Expr, ty: Ty) -> Managed {
        let failure = self.destination();
        self.targets.chains.push(failure);
        let value = self.full_value(body, ty);
        self.targets.chains.pop();
        self.or_nil(value, failure, None)
    }

    /// Joins a value with the `nil` that stands for a failure, destroying the error that comes with it.
    fn or_nil(&mut self, value: Value, failure: Destination, error: Option<Ty>) -> Managed {
        let (done, ty) = (self.b.new_block(), self.b.ty(value));
        self.b.jump(done, &[value]);
        self.b.block = failure.block;
        if let Some(error) = error {
            let error = self.b.block_param(failure.block, error);
            self.b.destroy(error);
        }
        let none = self.none(ty);
        self.b.jump(done, &[none]);
        self.join(done, ty)
    }

    fn try_optional(&mut self, body: &'a Expr, ty: Ty) -> Managed {
        let (value, failure) = self.catching(Ty::any_error(), |this| this.full_value(body, ty));
        if !matches!(unconverted(body).kind, ExprKind::Delegate { .. }) {
            return self.or_nil(value, failure, Some(Ty::any_error()));
        }
        self.aside(failure.block, |this| {
            this.join(failure.block, Ty::any_error());
            this.fail();
        });
        value.into()
    }

    fn try_force(&mut self, expr: &Expr, body: &'a Expr) -> Managed {
        let ty = self.lower(body.ty);
        let (value, failure) = self.catching(Ty::any_error(), |this| this.full_value(body, ty));
        self.at(expr.span);
        self.aside(failure.block, |this| {
            let error = this.join(failure.block, Ty::any_error());
            this.call_known(Known::UnexpectedError, &[], vec![error]);
        });
        self.manage(value)
    }
}
