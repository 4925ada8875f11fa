//! Chooses what to emit for each function of a module, and begins and ends those that have source.

use std::cell::{Cell, RefCell};

use apus_diagnostics::Span;
use apus_sil::{
    Attributes, Callee, Exit, Function, FunctionId, Inlining, Op, Origin, Signature, StoreMode, Typing, Value,
};
use apus_typed::{Body, ClosureIsolation, Expr, LocalId};
use apus_types::{
    BuiltinType, Callable, Context, DeclFlags, DeclId, Entry, FunctionType, GenericSignature, Substitutions, Ty, TyKind,
};

use super::cleanup::Managed;
use super::isolation::{Arrival, Executor, deinit_isolation, deinits};
use super::local::Binding;
use super::{Emitter, Family};
use crate::analysis::variables::Variables;
use crate::analysis::{exclusivity, script};
use crate::initialization::Tracked;
use crate::unit::Unit;

/// What a function is to its declaration. A closure or a local function has the default.
#[derive(Clone, Copy, Default)]
pub(super) struct Role<'a> {
    pub callable: Option<Callable>,
    pub self_local: Option<LocalId>,
    /// The `self` parameter, as it was passed.
    pub self_value: Option<Value>,
    /// In an initializer, `self`.
    pub built: Option<Tracked>,
    /// In an autoclosure that only reads stored properties of an initializer's `self`, that.
    pub stored_self: Option<LocalId>,
    pub implicit_super_init: Option<&'a Expr>,
    /// How many cleanups outlast the body: those of the parameters and `self`.
    pub depth: usize,
    pub executor: Executor,
    /// Present in an initializer that is isolated to the actor it builds.
    pub arrival: Option<Arrival>,
    /// Present in a closure.
    pub isolation: Option<ClosureIsolation>,
}

/// The function of an origin, with its closures and local functions.
pub(crate) fn origin(unit: &Unit<'_>, origin: Origin) -> Vec<Function> {
    let cx = unit.cx;
    let main = unit.module.main.as_ref().filter(|_| origin == Origin::Main);
    let main = main.map(|main| script::localize(cx, unit.module, main));
    let (body, decl) = match origin {
        Origin::Main => (main.as_ref(), None),
        Origin::Declared(callable) => (unit.body(callable), Some(callable.decl)),
        _ => (None, None),
    };
    let self_type = decl.map_or_else(Ty::void, |decl| cx.self_type(decl).without_dynamic_self());
    let family = Family {
        unit,
        origin,
        generics: decl.map(|decl| cx.generic_signature(decl)).unwrap_or_default(),
        variables: body.map(|body| Variables::new(cx, body)).unwrap_or_default(),
        dynamic_self: Ty::metatype(self_type),
        closure_count: Cell::new(0),
        opened_count: Cell::new(0),
        finished: RefCell::default(),
    };
    let span = body.map(|body| body.function.span).or(unit.span_of(origin)).unwrap_or(Span::NONE);
    if let Origin::Declared(callable @ Callable { decl, entry: Entry::Deinit }) = origin
        && let Some(isolation) = deinit_isolation(cx, decl)
    {
        family.closure_count.set(own_code(cx, callable).closure);
        family.define(origin.into(), apus_sil::signature(cx, callable), Attributes::default(), span, |emitter| {
            emitter.schedule_deinit(decl, isolation)
        });
    }
    match (origin, body) {
        (_, Some(body)) => family.define_written(body),
        (Origin::Declared(callable), None) => family.define_generated(callable, span),
        (Origin::Witness { conformer, slot }, None) => family.define_witness(conformer, slot, span),
        (Origin::Override { implementation, slot }, None) => family.define_override(implementation, slot, span),
        (Origin::GlobalInitializer(variable), None) => {
            family.define(origin.into(), Signature::procedure(), Attributes::default(), span, |emitter| {
                emitter.initialize_global(variable)
            });
        }
        (Origin::Main, None) => {}
    }
    let mut functions = family.finished.take();
    functions.sort_by_key(|function| (function.id.origin != origin, function.id.closure));
    functions
}

/// The function that has a callable's code. For an isolated deinitializer that is not its entry.
fn own_code(cx: &Context, callable: Callable) -> FunctionId {
    let is_scheduled = callable.entry == Entry::Deinit && deinit_isolation(cx, callable.decl).is_some();
    FunctionId { closure: is_scheduled.into(), ..callable.into() }
}

/// Whether C would call a function just as Swift does: it takes and returns nothing but numbers and pointers.
fn has_c_signature(cx: &Context, function: DeclId) -> bool {
    let typing = Typing::new(cx, cx.generic_signature(function));
    let is_scalar = |ty: Ty| {
        let ty = ty
            .optional_payload()
            .filter(|&pointer| typing.fields(pointer)[..] == [Ty::builtin(BuiltinType::RawPointer)])
            .unwrap_or(ty);
        typing.is_trivial(ty) && matches!(*typing.fields(ty), [field] if matches!(field.kind(), TyKind::Builtin(_)))
    };
    cx.decl(function).parent.is_none()
        && typing.generics.is_empty()
        && cx.interface_type(function).as_function().is_some_and(|ty| {
            !ty.throws()
                && !ty.is_async
                && ty.params.iter().all(|param| !param.is_inout() && is_scalar(param.ty))
                && (ty.result.is_void() || is_scalar(ty.result))
        })
}

fn attributes(cx: &Context, Callable { decl: id, entry }: Callable) -> Attributes {
    let decl = cx.decl(id);
    let inlining = match entry {
        Entry::DefaultArgument(_) | Entry::InitialValue => return Attributes::default(),
        _ if decl.has(DeclFlags::TRANSPARENT) => Inlining::Transparent,
        _ if decl.has(DeclFlags::INLINE_ALWAYS) => Inlining::Always,
        _ if decl.has(DeclFlags::INLINE_NEVER) => Inlining::Never,
        _ => Inlining::Default,
    };
    let semantics = decl.attribute("_semantics").and_then(|attribute| attribute.args.first().copied());
    let exported = decl.cdecl_name().or(decl.defined_symbol().filter(|_| has_c_signature(cx, id)));
    Attributes { inlining, c_name: decl.extern_name().or(exported), semantics, ..Attributes::default() }
}

impl<'a> Family<'a> {
    fn define_written(&'a self, body: &'a Body) {
        let (cx, function) = (self.unit.cx, &body.function);
        exclusivity::check(self.unit, body, &self.variables, self.generics);
        match self.origin {
            Origin::Declared(callable) => {
                self.define(
                    own_code(cx, callable),
                    apus_sil::signature(cx, callable),
                    attributes(cx, callable),
                    function.span,
                    |emitter| {
                        emitter.role.callable = Some(callable);
                        emitter.role.implicit_super_init = body.implicit_super_init.as_ref();
                        emitter.assume_executor(callable.decl);
                        emitter.function(function);
                    },
                );
            }
            _ => self.define(
                self.origin.into(),
                Signature::procedure(),
                Attributes::default(),
                function.span,
                |emitter| emitter.main(function),
            ),
        }
        for (&callable, &function) in &self.variables.local_functions {
            let mut signature = apus_sil::signature(cx, callable);
            let captures = self.capture_params(Typing::new(cx, signature.generics), function);
            let attributes = Attributes { captures: captures.len() as u32, ..attributes(cx, callable) };
            signature.params.extend(captures);
            self.define(callable.into(), signature, attributes, function.span, |emitter| {
                emitter.assume_executor(callable.decl);
                emitter.function(function);
            });
        }
    }

    fn define_generated(&'a self, callable: Callable, span: Span) {
        let cx = self.unit.cx;
        let (signature, mut attributes) = (apus_sil::signature(cx, callable), attributes(cx, callable));
        if let Some(definition) = cx.decl(callable.decl).extern_name().and_then(|symbol| cx.symbol_definition(symbol)) {
            return self.define(callable.into(), signature, Attributes::default(), span, |emitter| {
                emitter.stand_for(callable.decl, definition)
            });
        }
        if callable.entry == Entry::Body {
            let (loc, body) = (self.unit.loc(span), apus_sil::Body::default());
            return self.finished.borrow_mut().push(Function { id: callable.into(), signature, attributes, loc, body });
        }
        if cx.decl(callable.decl).implicit == Some(apus_types::Implicit::MemberwiseInit) {
            attributes.inlining = Inlining::Transparent;
        }
        self.define(own_code(cx, callable), signature, attributes, span, |emitter| {
            emitter.role.callable = Some(callable);
            match callable.entry {
                Entry::Allocate | Entry::Initialize => emitter.generated_initializer(callable),
                Entry::Deinit => {
                    emitter.role.self_value = emitter.b.body.params().last().copied();
                    emitter.finish();
                }
                _ => emitter.generated_accessor(callable),
            }
        });
    }

    /// Whether a local is `self` in an initializer.
    pub(super) fn is_built_self(&self, local: LocalId) -> bool {
        let Origin::Declared(callable @ Callable { entry: Entry::Allocate | Entry::Initialize, .. }) = self.origin
        else {
            return false;
        };
        self.unit.body(callable).is_some_and(|body| body.function.self_local == Some(local))
    }
}

impl<'a> Emitter<'a> {
    fn main(&mut self, function: &'a apus_typed::Function) {
        if !self.is_async_script(function) {
            return self.top_level_code(function);
        }
        let ty = FunctionType { is_async: true, ..FunctionType::new([], Ty::void()) };
        let task =
            self.define_closure(Signature::of_function(&ty, GenericSignature::EMPTY), 0, function.span, |task| {
                task.role.executor = task.main_actor().map_or(Executor::Inherited, Executor::GlobalActor);
                task.top_level_code(function);
            });
        let task = self.make_closure(task, Vec::new(), Ty::function(ty), false);
        self.call_library("_runAsyncMain", &[], vec![task]);
        self.finish();
    }

    fn top_level_code(&mut self, function: &'a apus_typed::Function) {
        let ((), handler) = self.catching(Ty::any_error(), |this| {
            for statement in &function.statements {
                this.statement(statement);
            }
        });
        self.abandon_values();
        self.finish();
        self.cleanups.truncate(0);
        let error = self.join(handler.block, Ty::any_error());
        let report =
            self.cx.library_decl("_errorInMain").map_or("_unexpectedError", |decl| self.cx.decl(decl).name.as_str());
        if self.cx.library_decl(report).is_some() {
            self.call_library(report, &[], vec![error]);
        }
    }

    /// Emits a function that has source: its prologue, its statements, and the end that they may fall off.
    pub(super) fn function(&mut self, function: &'a apus_typed::Function) {
        let (mut values, params) = (self.parameters(), self.signature.params.clone());
        let captures = self.family.variables.captures(function);
        for (local, value) in captures.iter().zip(values.split_off(values.len() - captures.len())) {
            self.bind_capture(*local, value.value);
        }
        for ((&local, &value), &param) in function.params.iter().zip(&values).zip(&params) {
            self.bind_parameter(local, value, param);
        }
        if let Some(callable) = self.role.callable {
            let base = values.get(function.params.len()).copied();
            self.role.self_value = base.map(|base| base.value);
            self.role.self_local = function.self_local;
            self.bind_dynamic_self();
            match (callable.entry, function.self_local, base) {
                (Entry::Allocate | Entry::Initialize, ..) => {
                    self.begin_initializer(callable, base, Some(function));
                    self.expect_arrival(callable.decl);
                }
                (Entry::Wrap, _, Some(base)) => self.begin_init_accessor(callable.decl, base.value),
                (_, Some(local), Some(base)) => self.bind_parameter(local, base, params[function.params.len()]),
                (_, Some(local), None) => {
                    let metatype = self.b.owned(Op::Metatype, &[], self.stored_type(local));
                    self.bind(local, metatype.into());
                }
                (_, None, _) => {}
            }
            self.return_cached_value();
        }
        self.role.isolation.into_iter().for_each(|isolation| self.enter_closure(isolation));
        self.role.depth = self.cleanups.len();
        function.statements.iter().for_each(|statement| self.statement(statement));
        self.at(function.end);
        self.finish();
    }

    fn bind_dynamic_self(&mut self) {
        let local = self.family.variables.dynamic_self();
        if !self.family.variables.usage(local).is_read {
            return;
        }
        let ty = self.lower(self.family.dynamic_self);
        let metatype = match self.role.self_value {
            Some(metatype) if self.b.ty(metatype).metatype_instance().is_some() => metatype,
            Some(object) => self.b.owned(Op::DynamicType, &[object], ty),
            None => self.b.owned(Op::Metatype, &[], ty),
        };
        self.bindings.insert(local, Binding::Value(metatype.into()));
    }

    /// Returns without a written value.
    pub(super) fn finish(&mut self) {
        if let Some(variable) = self.role.built {
            return self.finish_initializer(variable);
        }
        let result = self.signature.result;
        if !result.is_void() {
            // Nothing can call a function that takes an impossible value.
            if self.signature.params.iter().any(|param| self.is_uninhabited(param.ty)) {
                return self.unreachable();
            }
            let message = match result.is_never() {
                true => {
                    "this function returns 'Never', but does not call another that never returns on every path".into()
                }
                false => {
                    format!("missing return in a function that is expected to return '{}'", self.type_name(result))
                }
            };
            return self.dead_end(self.span, message);
        }
        let (Some(Callable { decl, entry: Entry::Deinit }), Some(object)) = (self.role.callable, self.role.self_value)
        else {
            return self.leave_without_value();
        };
        self.emit_cleanups(0..self.cleanups.len());
        self.destroy_instance(decl, object);
        let unit = self.b.unit();
        self.b.terminate(Exit::Return, &[unit], &[]);
    }

    pub(super) fn return_value(&mut self, value: Managed) {
        let value = self.scoped_result(|this| this.convert(value, this.signature.result));
        self.cache_value(value);
        self.leave(Exit::Return, value);
    }

    /// Runs the superclass's deinitializer, which may still call overrides, and then destroys the class's properties.
    fn destroy_instance(&mut self, deinit: DeclId, object: Value) {
        let cx = self.cx;
        let Some(class) = cx.parent_nominal(deinit).filter(|&class| cx.is_class(class)) else { return };
        if let Some(inherited) = deinits(cx, class).nth(1) {
            self.call_deinit(
                inherited,
                self.inherited_substitutions(deinit, cx.identity(self.signature.generics), inherited),
                object,
            );
        }
        for &property in cx.stored_properties(class) {
            if !self.b.typing.is_trivial(self.b.typing.property(self.b.ty(object), property)) {
                let address = self.b.property_addr(object, property);
                self.b.destroy_addr(address);
            }
        }
    }

    /// Runs a deinitializer here and now, even an isolated one.
    pub(super) fn call_deinit(&mut self, deinit: DeclId, substitutions: Substitutions, object: Value) {
        let callable = Callable::new(deinit, Entry::Deinit);
        let mut target = self.target(callable, substitutions, super::call::Dispatch::Static);
        target.callee = Callee::Function(own_code(self.cx, callable), substitutions);
        self.scoped(|this| _ = this.invoke(&target, Vec::new(), Some(object.into())));
    }

    fn initialize_global(&mut self, variable: DeclId) {
        let value = self.stored_initial_value(variable, self.cx.identity(self.cx.generic_signature(variable)));
        let (value, address) = (self.forward(value), self.global_address(variable));
        self.b.store(value, address, StoreMode::Initialize);
        self.finish();
    }
}
