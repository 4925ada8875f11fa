//! Finds every piece of code in a module and checks them in parallel.

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind};

use apus_diagnostics::{Diagnostic, Diagnostics, FileId, Span};
use apus_resolve::{Inference, Resolver, Scope, Syntax};
use apus_syntax::ast::{self, SourceUnit};
use apus_typed::{Body, Module, PatternPart};
use apus_types::{Callable, Context, Decl, DeclFlags, DeclId, DeclKind, DefaultArgument, Entry, Implicit, Ty};
use parking_lot::Mutex;
use rayon::prelude::{IntoParallelIterator, ParallelIterator};
use rustc_hash::FxHashMap;

use crate::body::{Checker, is_projected};
use crate::macros::Attached;
use crate::{Reuse, derive};

pub struct ModuleChecker {
    pub cx: &'static Context,
    pub diagnostics: &'static Diagnostics,
    pub resolver: &'static Resolver,
    pub attached_macros: Attached,
    /// The hidden variable that holds the value of each global or member `let (a, b) = value`.
    pub pattern_values: FxHashMap<ast::NodeId, DeclId>,
    /// The initial values that were already checked to find the types of their variables.
    initial_values: Mutex<FxHashMap<DeclId, Option<Body>>>,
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
            module.guarded(property, |checker| {
                ty = checker.wrapper_variable_type(property, variable);
                None
            });
            return ty;
        }
        let body = module.guarded(variable, |checker| checker.initial_value(variable, &mut ty));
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

    fn pattern_part(&self, property: DeclId) -> Option<PatternPart> {
        let Syntax::Var(_, binding) = self.resolver.syntax(property) else { return None };
        let whole = *self.pattern_values.get(&binding.id).filter(|&&whole| !self.cx.decl(whole).storage.is_stored)?;
        let (mut pattern, mut path) = (&binding.pattern, Vec::new());
        while let ast::PatternKind::Tuple(elements) = &pattern.kind {
            let index = self.element_binding(elements, property)?;
            path.push(index as u32);
            pattern = &elements[index].pattern;
        }
        Some(PatternPart { whole, path })
    }

    /// The element of a tuple pattern that declares a variable.
    pub fn element_binding(&self, elements: &[ast::TuplePatternElement], variable: DeclId) -> Option<usize> {
        elements.iter().position(|element| {
            element.pattern.declared_names().iter().any(|&(id, _)| self.resolver.decl_at(id) == Some(variable))
        })
    }

    /// The type that a parameter must have for a call to use its default, if that is narrower than the declared one.
    pub fn default_argument_type(&'static self, decl: DeclId, index: usize) -> Option<Ty> {
        thread_local! {
            /// A default value may call the function that it belongs to.
            static ACTIVE: RefCell<Vec<(DeclId, usize)>> = const { RefCell::new(Vec::new()) };
        }
        let param = self.cx.interface_type(decl).as_function()?.params.get(index)?;
        let key = (decl, index);
        if decl.module != self.cx.module() {
            return self.cx.default_argument_type(decl, index);
        }
        if self.is_nested(decl) || !param.ty.has_param() || ACTIVE.with_borrow(|active| active.contains(&key)) {
            return None;
        }
        if let Some(&known) = self.default_types.lock().get(&key) {
            return known;
        }
        ACTIVE.with_borrow_mut(|active| active.push(key));
        let ty = Checker::new(self, self.resolver.scope_of(decl)).specific_default_type(decl, index);
        ACTIVE.with_borrow_mut(Vec::pop);
        *self.default_types.lock().entry(key).or_insert(ty)
    }

    /// Keeps for other modules what checking the default arguments has found.
    fn record_default_argument_types(&self) {
        let found = self.default_types.lock();
        for (&(decl, _), _) in found.iter().filter(|(_, ty)| ty.is_some()) {
            let types: Vec<_> = (0..self.cx.decl(decl).params.len())
                .map(|index| found.get(&(decl, index)).copied().flatten())
                .collect();
            self.cx.set_default_argument_types(decl, &types);
        }
    }

    /// Whether a declaration is checked as part of the body around it.
    fn is_nested(&self, decl: DeclId) -> bool {
        self.cx.decl(decl).has(DeclFlags::LOCAL)
    }

    fn main(&'static self, units: &'static [SourceUnit], main_file: Option<FileId>) -> Option<Body> {
        let mut marked = self.cx.source_decls().filter(|&decl| self.cx.decl(decl).has(DeclFlags::MAIN));
        let main_type = marked.next();
        for other in marked {
            self.diagnostics.error(self.cx.decl(other).span, "only one type in a module can be marked '@main'");
        }
        for unit in units.iter().filter(|unit| Some(unit.file) != main_file || main_type.is_some()) {
            for statement in unit.items.iter().filter(|item| item.as_decl().is_none()) {
                let error =
                    Diagnostic::error(statement.span, "statements are not allowed at the top level of this file");
                self.diagnostics.emit(match main_type {
                    Some(main) => error.with_note(self.cx.decl(main).span, "the program starts at this '@main' type"),
                    None => error.with_note(Span::NONE, "top-level code belongs in 'main.swift'"),
                });
            }
        }
        if let Some(main_type) = main_type {
            return self.guarded(main_type, |checker| checker.main_call(main_type));
        }
        let unit = units.iter().find(|unit| Some(unit.file) == main_file)?;
        let (span, scope) = (Span::new(unit.file, 0, 0), Scope { file: unit.file, decl: None });
        self.catching(span, || "top-level code".to_owned(), || Checker::new(self, scope).top_level(&unit.items, span))
    }

    /// The pieces of code of a declaration that the type checker provides.
    pub fn callables(&self, id: DeclId) -> Vec<Callable> {
        let decl = self.cx.decl(id);
        let mut entries: Vec<Entry> = match self.resolver.syntax(id) {
            _ if let Some(property) = self.wrapped_property(id) => self.wrapper_entries(property, id),
            Syntax::Func(_, func) => func.body.iter().map(|_| self.function_entry(id)).collect(),
            Syntax::Subscript(_, subscript) => accessor_entries(&subscript.accessors).collect(),
            Syntax::Var(_, binding) => {
                accessor_entries(&binding.accessors).chain(self.storage_entries(id).iter().copied()).collect()
            }
            Syntax::Case(..) => Vec::new(),
            _ if matches!(decl.implicit, Some(Implicit::PatternValue(_))) => vec![Entry::InitialValue],

            _ => return derive::entry(self.cx, id).map(|entry| Callable::new(id, entry)).into_iter().collect(),
        };
        let defaults =
            decl.params.iter().zip(0..).filter(|(param, _)| param.default == Some(DefaultArgument::Expression));
        entries.extend(defaults.map(|(_, index)| Entry::DefaultArgument(index)));
        entries.into_iter().map(|entry| Callable::new(id, entry)).collect()
    }

    /// `x`, for any of the variables `x`, `_x` and `$x` of a wrapped property.
    pub fn wrapped_property(&self, id: DeclId) -> Option<DeclId> {
        let decl = self.cx.decl(id);
        match decl.implicit {
            Some(Implicit::WrapperStorage(property) | Implicit::WrapperProjection(property)) => Some(property),
            _ => (decl.kind == DeclKind::Var
                && !self.resolver.wrappers(id).is_empty()
                && self.resolver.wrapper_storage(id).is_some())
            .then_some(id),
        }
    }

    /// Whether a property has a wrapper or an `init` accessor.
    pub fn initializes_other_storage(&self, id: DeclId) -> bool {
        self.wrapped_property(id) == Some(id)
            || accessor_entries(self.resolver.syntax(id).accessors()).any(|entry| entry == Entry::Wrap)
    }

    fn wrapper_entries(&self, property: DeclId, id: DeclId) -> Vec<Entry> {
        let storage = self.cx.decl(id).storage;
        let takes_value = self.resolver.is_initialized_by_wrapped_value(property);
        let has_written_value =
            matches!(self.resolver.syntax(id), Syntax::Var(_, binding) if binding.initializer.is_some());
        let entries = if storage.is_stored {
            vec![(Entry::InitialValue, storage.has_initial_value), (Entry::Wrap, takes_value)]
        } else {
            vec![
                (Entry::Get, true),
                (Entry::Set, storage.is_settable()),
                (Entry::InitialValue, id == property && has_written_value),
            ]
        };
        entries.into_iter().filter_map(|(entry, exists)| exists.then_some(entry)).collect()
    }

    fn function_entry(&self, id: DeclId) -> Entry {
        let decl = self.cx.decl(id);
        let in_class = self.cx.parent_nominal(id).is_some_and(|nominal| self.cx.is_class(nominal));
        match decl.kind {
            DeclKind::Init if in_class && !decl.has(DeclFlags::CONVENIENCE) => Entry::Initialize,
            DeclKind::Init => Entry::Allocate,
            DeclKind::Deinit => Entry::Deinit,
            _ => Entry::Body,
        }
    }

    fn storage_entries(&self, variable: DeclId) -> &'static [Entry] {
        let decl = self.cx.decl(variable);
        match decl.storage {
            storage if storage.is_lazy => &[Entry::Get],
            _ if decl.storage.has_initial_value && self.initializes_other_storage(variable) => &[Entry::InitialValue],
            storage if !storage.is_stored || decl.has(DeclFlags::SCRIPT_VARIABLE | DeclFlags::LOCAL) => &[],
            _ if decl.storage.has_initial_value => &[Entry::InitialValue],
            _ => &[],
        }
    }

    fn body(&'static self, callable: Callable) -> Option<Body> {
        let is_lazy_getter = callable.entry == Entry::Get && self.cx.decl(callable.decl).storage.is_lazy;
        if callable.entry != Entry::InitialValue && !is_lazy_getter {
            return self.guarded(callable.decl, |checker| checker.body(callable));
        }
        let mut ty = self.cx.interface_type(callable.decl);
        let checked = self.initial_values.lock().remove(&callable.decl);
        checked.unwrap_or_else(|| self.guarded(callable.decl, |checker| checker.initial_value(callable.decl, &mut ty)))
    }

    fn guarded(&'static self, decl: DeclId, check: impl FnOnce(Checker) -> Option<Body>) -> Option<Body> {
        let name = || format!("'{}'", self.cx.qualified_name(decl));
        self.catching(self.cx.decl(decl).span, name, || check(Checker::new(self, self.resolver.scope_of(decl))))
    }

    /// Confines a fault of the compiler to one body.
    fn catching(&self, span: Span, name: impl Fn() -> String, check: impl FnOnce() -> Option<Body>) -> Option<Body> {
        catch_unwind(AssertUnwindSafe(check)).unwrap_or_else(|panic| {
            self.diagnostics.error(
                span,
                format!("internal error while checking {}: {}", name(), apus_diagnostics::cause_of(&*panic)),
            );
            None
        })
    }
}

/// The value of a pattern is computed once for all its variables. That of globals is stored, since each is initialized
/// on first use; that of instance properties is taken apart by the initializer that computes it.
fn declare_pattern_values(cx: &Context, resolver: &Resolver) -> FxHashMap<ast::NodeId, DeclId> {
    let mut values = FxHashMap::default();
    for id in cx.source_decls().collect::<Vec<_>>() {
        let decl = cx.decl(id);
        if let Syntax::Var(_, binding @ ast::PatternBinding { initializer: Some(_), .. }) = resolver.syntax(id)
            && matches!(binding.pattern.kind, ast::PatternKind::Tuple(_))
            && (decl.parent.is_none() || !decl.has(DeclFlags::LOCAL))
            && !decl.has(DeclFlags::SCRIPT_VARIABLE)
        {
            let (name, implicit) = (format!("({}, ...)", decl.name).into(), Some(Implicit::PatternValue(id)));
            let mut whole = Decl { name, implicit, ..decl.clone() };
            if decl.parent.is_some() && !decl.is_static() {
                whole.storage = Default::default();
                whole.flags |= DeclFlags::FINAL;
            }
            values.entry(binding.id).or_insert_with(|| cx.add_decl(whole));
        }
    }
    values
}

pub fn accessor_entry(kind: ast::AccessorKind) -> Entry {
    match kind {
        ast::AccessorKind::Get => Entry::Get,
        ast::AccessorKind::Set => Entry::Set,
        ast::AccessorKind::Read => Entry::Read,
        ast::AccessorKind::Modify => Entry::Modify,
        ast::AccessorKind::Address => Entry::Address,
        ast::AccessorKind::MutableAddress => Entry::MutableAddress,
        ast::AccessorKind::WillSet => Entry::WillSet,
        ast::AccessorKind::DidSet => Entry::DidSet,
        ast::AccessorKind::Init => Entry::Wrap,
    }
}

fn accessor_entries(accessors: &[ast::Accessor]) -> impl Iterator<Item = Entry> {
    accessors.iter().filter(|accessor| accessor.body.is_some()).map(|accessor| accessor_entry(accessor.kind))
}
