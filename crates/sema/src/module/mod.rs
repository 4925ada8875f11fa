//! Finds every piece of code in a module and checks them in parallel.

mod callables;
mod default_types;
mod entry_point;
mod pattern_values;

use std::panic::{AssertUnwindSafe, catch_unwind};

use apus_diagnostics::{Diagnostics, FileId, Span};
use apus_resolve::{Inference, Resolver, Syntax};
use apus_syntax::ast::{self, SourceUnit};
use apus_typed::{Body, Module};
use apus_types::{Callable, Context, DeclFlags, DeclId, Entry, Ty};
use parking_lot::Mutex;
use rayon::prelude::{IntoParallelIterator, ParallelIterator};
use rustc_hash::FxHashMap;

use crate::Reuse;
use crate::body::{Checker, is_projected};
use crate::macros::Attached;
pub use callables::accessor_entry;
use pattern_values::declare_pattern_values;

pub struct ModuleChecker {
    pub cx: &'static Context,
    pub diagnostics: &'static Diagnostics,
    pub resolver: &'static Resolver,
    pub attached_macros: Attached,
    /// The hidden variable that holds the value of each global or member `let (a, b) = value`.
    pub pattern_values: FxHashMap<ast::NodeId, DeclId>,
    /// The initial values that were already checked to find the types of their variables.
    initial_values: Mutex<FxHashMap<DeclId, Option<Body>>>,
    /// By function and position of the parameter.
    default_types: Mutex<FxHashMap<(DeclId, usize), Option<Ty>>>,
}

/// Lets the resolver ask for the types of variables.
struct VariableTypes(&'static ModuleChecker);

impl Inference for VariableTypes {
    fn variable_type(&self, variable: DeclId) -> Ty {
        let module = self.0;
        let mut ty = Ty::error();
        let has_own_value =
            module.cx.decl(variable).storage.is_stored && module.cx.decl(variable).storage.has_initial_value;
        if let Some(property) = module.wrapped_property(variable).filter(|_| !has_own_value) {
            module.with_checker(property, |checker| {
                ty = checker.wrapper_variable_type(property, variable);
                None
            });
            return ty;
        }
        let body = module.with_checker(variable, |checker| checker.initial_value(variable, &mut ty));
        module.initial_values.lock().entry(variable).or_insert(body);
        ty
    }
}

impl ModuleChecker {
    pub fn new(
        cx: &'static Context,
        diagnostics: &'static Diagnostics,
        resolver: &'static Resolver,
        attached_macros: Attached,
    ) -> &'static Self {
        let module = Box::leak(Box::new(ModuleChecker {
            cx,
            diagnostics,
            resolver,
            attached_macros,
            pattern_values: declare_pattern_values(cx, resolver),
            initial_values: Mutex::default(),
            default_types: Mutex::default(),
        }));
        resolver.set_inference(Box::leak(Box::new(VariableTypes(module))));
        module
    }

    pub fn check(
        &'static self,
        units: &'static [SourceUnit],
        main_file: Option<FileId>,
        reuse: Option<Reuse<'_>>,
    ) -> Module {
        for decl in self.cx.source_decls() {
            if let Syntax::Func(_, func) = self.resolver.syntax(decl)
                && func.params.iter().any(is_projected)
            {
                Checker::new(self, self.resolver.scope_of(decl)).retype_projected_params(decl, func);
            }
        }
        // Top-level code comes first, because the types of its variables may depend on what its `guard`s bind.
        let main = self.main(units, main_file);
        self.resolver.check_declarations();
        let callables: Vec<_> = self
            .cx
            .source_decls()
            .filter(|&decl| !self.is_nested(decl))
            .flat_map(|decl| self.callables(decl))
            .collect();
        let check = |callables: Vec<Callable>| -> Vec<_> {
            callables.into_par_iter().filter_map(|callable| Some((callable, self.body(callable)?))).collect()
        };
        let (mut reused, changed) = match &reuse {
            Some(reuse) => reuse.divide(self, callables),
            None => (Vec::new(), callables),
        };
        let mut bodies = check(changed);
        self.record_default_argument_types();
        if reuse.is_some_and(|reuse| self.diagnostics.has_errors() || !(reuse.has_same_interface)()) {
            bodies.extend(check(std::mem::take(&mut reused)));
        }
        let pattern_parts = self.cx.source_decls().filter_map(|id| Some((id, self.pattern_part(id)?))).collect();
        Module { bodies, reused, main, pattern_parts }
    }

    /// Whether a declaration is checked as part of the body around it.
    fn is_nested(&self, decl: DeclId) -> bool {
        self.cx.decl(decl).has(DeclFlags::LOCAL)
    }

    fn body(&'static self, callable: Callable) -> Option<Body> {
        let is_lazy_getter = callable.entry == Entry::Get && self.cx.decl(callable.decl).storage.is_lazy;
        if callable.entry != Entry::InitialValue && !is_lazy_getter {
            return self.with_checker(callable.decl, |checker| checker.body(callable));
        }
        let mut ty = self.cx.interface_type(callable.decl);
        let checked = self.initial_values.lock().remove(&callable.decl);
        checked.unwrap_or_else(|| {
            self.with_checker(callable.decl, |checker| checker.initial_value(callable.decl, &mut ty))
        })
    }

    /// Runs `check` on a new checker in the scope of `decl`.
    fn with_checker(&'static self, decl: DeclId, check: impl FnOnce(Checker) -> Option<Body>) -> Option<Body> {
        let name = || format!("'{}'", self.cx.qualified_name(decl));
        self.confining_panics(self.cx.decl(decl).span, name, || check(Checker::new(self, self.resolver.scope_of(decl))))
    }

    /// Confines a fault of the compiler to one body.
    fn confining_panics(
        &self,
        span: Span,
        name: impl Fn() -> String,
        check: impl FnOnce() -> Option<Body>,
    ) -> Option<Body> {
        catch_unwind(AssertUnwindSafe(check)).unwrap_or_else(|panic| {
            self.diagnostics.error(
                span,
                format!("internal error while checking {}: {}", name(), apus_diagnostics::cause_of(&*panic)),
            );
            None
        })
    }
}
