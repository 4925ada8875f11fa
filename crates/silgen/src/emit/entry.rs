//! Begins and ends functions: those that have source, top-level code, and the initializers of globals.

use apus_sil::{Exit, Op, Signature, StoreMode, Value};
use apus_typed::{ClosureIsolation, Expr, LocalId};
use apus_types::{Callable, DeclId, Entry, FunctionType, GenericSignature, Ty};

use super::Emitter;
use super::cleanup::Managed;
use super::isolation::{Arrival, Executor};
use super::local::Binding;
use crate::analysis::awaits::is_async_script;
use crate::initialization::Tracked;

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

impl<'a> Emitter<'a> {
    pub(super) fn main(&mut self, function: &'a apus_typed::Function) {
        let main_actor = self.cx.library_decl("MainActor");
        if !is_async_script(self.cx, main_actor, function) {
            return self.top_level_code(function);
        }
        let ty = FunctionType { is_async: true, ..FunctionType::new([], Ty::void()) };
        let task =
            self.define_closure(Signature::of_function(&ty, GenericSignature::EMPTY), 0, function.span, |task| {
                task.role.executor = main_actor.map_or(Executor::Inherited, Executor::GlobalActor);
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

    pub(super) fn initialize_global(&mut self, variable: DeclId) {
        let value = self.stored_initial_value(variable, self.cx.identity(self.cx.generic_signature(variable)));
        let (value, address) = (self.forward(value), self.global_address(variable));
        self.b.store(value, address, StoreMode::Initialize);
        self.finish();
    }
}
