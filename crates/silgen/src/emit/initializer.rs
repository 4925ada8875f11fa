//! Initializers: building `self`, delegating, failing, and those that the compiler provides.

use apus_sil::optional::SOME;
use apus_sil::{Exit, LoadMode, Op, StoreMode, Value};
use apus_typed::visit::{self, Visitor};
use apus_typed::{Call, Expr, ExprKind, Function};
use apus_types::{Callable, DeclId, DeclKind, Entry, Implicit, Substitutions, Ty};

use super::Emitter;
use super::call::Dispatch;
use super::cleanup::{Cleanup, Managed};
use super::local::{Binding, Memory};
use super::place::Root;
use crate::initialization::{Action, Element, Shape, Tracked, Variable};

/// Whether an initializer calls another.
fn delegates(function: &Function) -> bool {
    struct Search(bool);
    impl<'t> Visitor<'t> for Search {
        fn expr(&mut self, expr: &'t Expr) {
            self.0 |= matches!(expr.kind, ExprKind::Delegate { .. });
            visit::walk_expr(self, expr);
        }
    }
    let mut search = Search(false);
    search.function(function);
    search.0
}

impl<'a> Emitter<'a> {
    /// Makes room for `self`, and gives the properties that have initial values those values.
    pub(super) fn begin_initializer(&mut self, callable: Callable, base: Option<Managed>, function: Option<&Function>) {
        let cx = self.cx;
        let nominal = cx.parent_nominal(callable.decl).expect("an initializer is a member");
        let address = self.b.alloc_stack(self.lower(cx.self_type(callable.decl)));
        let (shape, properties) = match cx.stored_properties(nominal) {
            properties if callable.entry == Entry::Initialize => (Shape::Object(properties), properties),
            properties if cx.decl(nominal).kind == DeclKind::Struct && !function.is_some_and(delegates) => {
                (Shape::Fields, properties)
            }
            _ => (Shape::Whole, &[][..]),
        };
        let variable = self.track_self(nominal, address, shape);
        if let (Shape::Object(_), Some(object)) = (shape, base) {
            let object = self.forward(object);
            self.b.store(object, address, StoreMode::Initialize);
            let inherited = self.tracker.variable(variable).inherited();
            let first = inherited + usize::from(cx.superclass_decl(nominal).is_some());
            self.tracker.note(&self.b, variable, first..inherited + 2, Action::Fill, self.span);
        }
        self.cleanups.push(Cleanup::Release(variable));
        self.role.built = Some(variable);

        let (depth, mut tuple) = (self.cleanups.len(), None);
        for (index, &property) in
            properties.iter().enumerate().filter(|(_, property)| has_initial_value(cx, **property))
        {
            let substitutions = self.type_arguments(self.b.ty(address));
            let value = self.property_initial_value(property, substitutions, &mut tuple);
            let value = self.forward(value);
            let field = self.tracker.variable(variable).address_of(&mut self.b, &[index as u32]);
            self.b.store(value, field, StoreMode::Initialize);
            self.tracker.note(
                &self.b,
                variable,
                self.tracker.variable(variable).within(&[index as u32]),
                Action::Fill,
                self.span,
            );
        }
        self.close_scope(depth);
        let is_memberwise = cx.decl(callable.decl).implicit == Some(Implicit::MemberwiseInit);
        for &property in cx.children(nominal).iter().filter(|_| shape != Shape::Whole && !is_memberwise) {
            if self.has_init_accessor(property)
                && self.family.unit.has_body(Callable::new(property, Entry::InitialValue))
            {
                let substitutions = self.type_arguments(self.b.ty(address));
                self.scoped(|this| {
                    let value = this.initial_value(property, substitutions);
                    this.initialize_computed(variable, property, substitutions, value);
                });
            }
        }
    }

    /// Binds `self` to memory that holds nothing yet.
    pub(super) fn track_self(&mut self, nominal: DeclId, address: Value, shape: Shape) -> Tracked {
        let (properties, others) = match shape {
            Shape::Object(properties) => (properties, 2),
            Shape::Fields => (self.cx.stored_properties(nominal), 0),
            _ => (&[][..], 1),
        };
        let name = "self".into();
        let divide = |(index, &property): (u32, &DeclId)| {
            let (decl, ty) = (self.cx.decl(property), self.b.typing.property(self.b.ty(address), property));
            Element {
                name: format!("self.{}", decl.name).as_str().into(),
                is_let: decl.storage.is_let,
                path: vec![index],
            }
            .divide(ty)
        };
        let other = |index: u32| Element {
            name,
            is_let: false,
            path: if shape == Shape::Whole { Vec::new() } else { vec![properties.len() as u32 + index] },
        };
        let elements = (0..).zip(properties).flat_map(divide).chain((0..others).map(other)).collect();
        let variable = self
            .tracker
            .declare(&self.b, Variable { address, shape, name, span: self.span, is_being_built: true, elements });
        if let Some(local) = self.role.self_local {
            self.set_binding(local, Binding::Memory(Memory { tracked: Some(variable), ..Memory::at(address) }));
        }
        variable
    }

    fn type_arguments(&self, ty: Ty) -> Substitutions {
        ty.as_nominal().map(|(_, arguments)| arguments).unwrap_or_default()
    }

    /// The written initial value of a variable, or `nil`.
    pub(super) fn initial_value(&mut self, variable: DeclId, substitutions: Substitutions) -> Managed {
        let callable = Callable::new(variable, Entry::InitialValue);
        if self.cx.decl(variable).storage.has_initial_value || self.family.unit.has_body(callable) {
            let target = self.target(callable, substitutions, Dispatch::Static);
            return self.invoke(&target, Vec::new(), None);
        }
        let ty = self.b.typing.substitute(
            self.cx.interface_type(variable),
            self.cx.generic_signature(variable),
            substitutions,
        );
        self.empty_value(variable, ty)
    }

    fn empty_value(&mut self, variable: DeclId, ty: Ty) -> Managed {
        if let Some(elements) = ty.as_tuple() {
            let parts = elements.iter().map(|element| self.empty_value(variable, element.ty)).collect();
            return self.aggregate(parts, ty);
        }
        if ty.optional_payload().is_none() {
            self.error(format!("'{}' needs an initial value", self.cx.decl(variable).name));
            return self.b.undefined(ty).into();
        }
        self.none(ty).into()
    }

    /// What a variable's memory starts with.
    pub(super) fn stored_initial_value(&mut self, variable: DeclId, substitutions: Substitutions) -> Managed {
        let stored = self.storage_type(variable, substitutions);
        if self.cx.decl(variable).storage.is_lazy {
            return self.none(stored).into();
        }
        let value = self.initial_value(variable, substitutions);
        self.for_storage(value, stored)
    }

    /// What an instance property's memory starts with. `tuple` keeps the value of the latest tuple pattern, for the
    /// rest of its properties.
    fn property_initial_value(
        &mut self,
        property: DeclId,
        substitutions: Substitutions,
        tuple: &mut Option<(DeclId, Value)>,
    ) -> Managed {
        let Some(part) = self.family.unit.pattern_part(property) else {
            let value = self.scoped_result(|this| this.stored_initial_value(property, substitutions));
            return self.manage(value);
        };
        let whole = match *tuple {
            Some((known, whole)) if known == part.whole => whole,
            _ => self.initial_value(part.whole, substitutions).value,
        };
        *tuple = Some((part.whole, whole));
        let value = part.path.iter().fold(whole, |value, &index| self.b.field(value, index));
        self.for_storage(value.into(), self.storage_type(property, substitutions))
    }

    fn storage_type(&self, variable: DeclId, substitutions: Substitutions) -> Ty {
        self.b.typing.substitute(self.cx.storage_type(variable), self.cx.generic_signature(variable), substitutions)
    }

    pub(super) fn finish_initializer(&mut self, variable: Tracked) {
        let span = self.span;
        // The body's cleanups come first, and must not run again if `super.init` fails.
        self.emit_cleanups(self.role.depth..self.cleanups.len());
        let finished = self.cleanups.truncate(self.role.depth);
        if let Some(call) = self.role.implicit_super_init {
            self.scoped(|this| _ = this.value(call));
        }
        self.at(span);
        self.note_all(variable, Action::Return);
        self.note_all(variable, Action::Clear);
        self.scoped(|this| {
            let value = this.b.load(this.tracker.variable(variable).address, LoadMode::Take);
            let value = this.manage(value);
            this.return_value(value);
        });
        finished.into_iter().for_each(|cleanup| self.cleanups.push(cleanup));
    }

    /// Returns `nil` from a failable initializer.
    pub(super) fn fail(&mut self) {
        if !self.role.callable.is_some_and(|callable| self.cx.decl(callable.decl).has(apus_types::DeclFlags::FAILABLE))
        {
            return self.dead_end(
                self.span,
                "an initializer that cannot fail cannot delegate to one that can; use '!'".into(),
            );
        }
        let none = self.none(self.signature.result);
        self.leave(Exit::Return, none);
    }

    /// The type of the `self` that an initializer is building.
    pub(super) fn built_metatype(&mut self, variable: Tracked) -> Value {
        let Variable { address, shape, .. } = *self.tracker.variable(variable);
        let ty = self.b.ty(address);
        if let Shape::Object(_) = shape {
            let object = self.b.load(address, LoadMode::Borrow);
            return self.b.owned(Op::DynamicType, &[object], Ty::metatype(ty));
        }
        self.role.self_value.unwrap_or_else(|| self.b.metatype(ty))
    }

    pub(super) fn delegate(&mut self, expr: &'a Expr, call: &'a Call, force: bool) -> Managed {
        let substitutions = call.substitutions.map(|ty| self.lower(ty));
        let arguments = self.call_arguments(expr, call, substitutions);
        let is_super = call.base.as_ref().is_some_and(|base| matches!(base.kind, ExprKind::Super(_)));
        match self.role.built {
            Some(variable) if is_super == matches!(self.tracker.variable(variable).shape, Shape::Object(_)) => {
                self.call_initializer(variable, call.callee, substitutions, arguments, force);
            }
            Some(_) if is_super => {
                self.dead_end(expr.span, "only a designated initializer can call 'super.init'".into())
            }
            Some(_) => self
                .dead_end(expr.span, "a designated initializer cannot call 'self.init'; mark it 'convenience'".into()),
            None => self.error("an initializer can only be delegated to from the body of another"),
        }
        self.b.unit().into()
    }

    fn call_initializer(
        &mut self,
        variable: Tracked,
        callee: DeclId,
        substitutions: Substitutions,
        arguments: Vec<Managed>,
        force: bool,
    ) {
        let Variable { address, shape, .. } = *self.tracker.variable(variable);
        let (target, base) = if let Shape::Object(_) = shape {
            let count = self.tracker.variable(variable).inherited();
            self.tracker.note(&self.b, variable, 0..count, Action::PassToSuper, self.span);
            self.tracker.note(&self.b, variable, count..count + 1, Action::Delegate, self.span);
            self.note_all(variable, Action::Clear);
            let object = self.b.load(address, LoadMode::Take);
            (
                self.target(Callable::new(callee, Entry::Initialize), substitutions, Dispatch::Static),
                self.manage(object),
            )
        } else {
            let target = self.target(Callable::new(callee, Entry::Allocate), substitutions, Dispatch::Dynamic);
            (target, self.built_metatype(variable).into())
        };
        let mut result = self.invoke(&target, arguments, Some(base));
        if self.cx.decl(callee).has(apus_types::DeclFlags::FAILABLE) {
            let caller_can_fail = self.signature.result != self.b.ty(address);
            if force || (!caller_can_fail && self.cx.decl(callee).has(apus_types::DeclFlags::IMPLICITLY_UNWRAPPED)) {
                self.trap_if_nil(result.value);
            } else {
                let failed = self.b.new_block();
                self.require_case(result.value, SOME, failed);
                self.aside(failed, Self::fail);
            }
            result = self.payload(result, SOME);
        }
        let result = self.convert(result, self.b.ty(address));
        let result = self.forward(result);
        if shape == Shape::Whole && self.cx.is_class_bound(self.b.ty(address), self.signature.generics) {
            self.note_all(variable, Action::Delegate);
        }
        self.note_all(variable, if shape == Shape::Whole { Action::Assign } else { Action::Fill });
        self.b.store(result, address, StoreMode::Initialize);
    }

    pub(super) fn generated_initializer(&mut self, callable: Callable) {
        let (cx, decl) = (self.cx, callable.decl);
        let (ty, identity) = (self.lower(cx.self_type(decl)), cx.identity(self.signature.generics));
        let mut arguments = self.parameters();
        let Some(nominal) = ty.nominal_decl() else { return };
        if !cx.is_class(nominal) && cx.children(nominal).iter().any(|&member| self.has_init_accessor(member)) {
            return self.build_in_steps(callable, nominal, arguments);
        }
        if !cx.is_class(nominal) {
            return self.build_memberwise(decl, nominal, &arguments, ty);
        }
        let base = arguments.pop();
        if callable.entry == Entry::Allocate {
            // A subclass that inherits an initializer has a declaration of its own for it, so the class is exact.
            let object = self.b.owned(Op::AllocObject, &[], ty);
            let object = self.manage(object);
            let target = self.target(Callable::new(decl, Entry::Initialize), identity, Dispatch::Static);
            let result = self.invoke(&target, arguments, Some(object));
            return self.return_value(result);
        }
        self.begin_initializer(callable, base, None);
        self.role.depth = self.cleanups.len();
        let inherited = match cx.decl(decl).implicit {
            Some(Implicit::InheritedInit(inherited)) => Some(inherited),
            _ => cx.superclass_decl(nominal).and_then(|superclass| cx.member_with_full_name(superclass, "init()")),
        };
        if let (Some(inherited), Some(variable)) = (inherited, self.role.built) {
            let substitutions = self.inherited_substitutions(decl, identity, inherited);
            self.scoped(|this| this.call_initializer(variable, inherited, substitutions, arguments, false));
        }
        self.finish();
    }

    /// A memberwise or default initializer of a struct that has `init` accessors.
    fn build_in_steps(&mut self, initializer: Callable, nominal: DeclId, arguments: Vec<Managed>) {
        self.begin_initializer(initializer, None, None);
        self.role.depth = self.cleanups.len();
        let Some(variable) = self.role.built else { return };
        let address = self.tracker.variable(variable).address;
        let substitutions = self.type_arguments(self.b.ty(address));
        for (param, value) in self.cx.decl(initializer.decl).params.iter().zip(arguments) {
            let mut members = self.cx.children(nominal).iter().copied();
            let Some(property) = members.find(|&member| {
                self.cx.decl(member).kind == DeclKind::Var && Some(self.cx.decl(member).name) == param.label
            }) else {
                continue;
            };
            self.scoped(|this| {
                if !this.cx.decl(property).storage.is_stored {
                    return this.initialize_computed(variable, property, substitutions, value);
                }
                let root = Root::Memory(Memory { tracked: Some(variable), ..Memory::at(address) }, None);
                let place = this.memory_place(root.into(), property, substitutions);
                this.assign(&place, value);
            });
        }
        self.finish();
    }

    fn build_memberwise(&mut self, initializer: DeclId, nominal: DeclId, arguments: &[Managed], ty: Ty) {
        let params = &self.cx.decl(initializer).params;
        let (mut fields, mut tuple) = (Vec::new(), None);
        for (&property, &stored) in self.cx.stored_properties(nominal).iter().zip(self.b.typing.fields(ty).iter()) {
            let wrapped = match self.cx.decl(property).implicit {
                Some(Implicit::WrapperStorage(wrapped)) => Some(wrapped),
                _ => None,
            };
            let name = self.cx.decl(wrapped.unwrap_or(property)).name;
            let field = match params.iter().position(|param| param.label == Some(name)) {
                Some(index) if wrapped.is_some() && self.b.ty(arguments[index].value) != stored => {
                    self.wrap(property, self.type_arguments(ty), arguments[index])
                }
                // A result builder's property is given as the closure that builds it.
                Some(index)
                    if self
                        .b
                        .ty(arguments[index].value)
                        .as_function()
                        .is_some_and(|builder| builder.result == stored) =>
                {
                    self.invoke(&self.value_target(arguments[index].value), Vec::new(), None)
                }
                Some(index) => self.for_storage(arguments[index], stored),
                None => self.property_initial_value(property, self.type_arguments(ty), &mut tuple),
            };
            fields.push(field);
        }
        let fields: Vec<Value> = fields.into_iter().map(|field| self.forward(field)).collect();
        let value = self.b.aggregate(ty, &fields, apus_sil::Mode::Take);
        let value = self.manage(value);
        self.return_value(value);
    }
}

/// Whether every initializer starts a stored property with a value.
fn has_initial_value(cx: &apus_types::Context, property: DeclId) -> bool {
    let storage = cx.decl(property).storage;
    storage.has_initial_value || storage.is_lazy || (!storage.is_let && can_be_empty(cx.interface_type(property)))
}

fn can_be_empty(ty: Ty) -> bool {
    ty.as_tuple().map_or(ty.optional_payload().is_some(), |elements| elements.iter().all(|it| can_be_empty(it.ty)))
}
