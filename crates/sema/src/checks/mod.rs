//! The rules that are checked on a finished typed tree.

pub mod captures;
mod constants;
mod effects;
pub mod exhaustiveness;
pub mod flow;
mod inlinable;
mod lifetimes;
mod marker_protocols;
mod mutability;
mod reentry;
mod script;
mod self_use;
mod suspicious;
pub mod throwing;
mod usage;

use apus_diagnostics::{Diagnostics, Span};
use apus_resolve::Scope;
use apus_syntax::ast;
use apus_typed::visit::{self, Visitor};
use apus_typed::{Body, Expr, Function, Local, LocalFunction, LocalId, Pattern, Stmt, StmtKind};
use apus_types::{Callable, GenericSignature};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::module::ModuleChecker;

/// Whose code a body is.
#[derive(Clone, Copy)]
pub enum Subject {
    TopLevel,
    Callable(Callable),
    /// Written by the compiler, so that no rule needs checking.
    Derived,
}

/// What the source says and the typed tree does not.
#[derive(Default)]
pub struct Facts {
    /// The `try` and `await` expressions, perhaps repeated.
    pub markers: Vec<&'static ast::Expr>,
    /// The locals of `let` and `var` declarations.
    pub declared: FxHashSet<LocalId>,
    /// Those of them that have no initial value.
    pub uninitialized: FxHashSet<LocalId>,
    /// The locals whose type is written `T!`.
    pub implicitly_unwrapped: FxHashSet<LocalId>,
    /// The parameters of `rethrows` functions.
    pub rethrown: Vec<throwing::Rethrown>,
    /// Whether the compiler wrote the body, although its declaration is in the source.
    pub is_generated: bool,
    /// The synchronous calls and accesses that need `await` because they are on another actor.
    pub hops: FxHashSet<Span>,
    /// The asynchronous calls that a statement makes without spelling them.
    pub implied_markers: FxHashMap<Span, Implied>,
    /// The closures made for `async let`.
    pub child_tasks: FxHashSet<Span>,
    /// The escaping closures that may use `self` without naming it.
    pub implicit_self: FxHashSet<Span>,
}

/// The markers that a made-up call counts as having.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Implied {
    Await,
    TryAwait,
}

/// A body, with all that the checks need to know about it.
#[derive(Clone, Copy)]
struct Checked<'a> {
    module: &'static ModuleChecker,
    scope: Scope,
    signature: GenericSignature,
    body: &'a Body,
    callable: Option<Callable>,
    facts: &'a Facts,
    /// Whether parts of the source are missing from the tree because of errors.
    is_partial: bool,
}

impl<'a> Checked<'a> {
    fn error(self, span: Span, message: impl Into<String>) {
        self.module.diagnostics.error(span, message);
    }

    fn warning(self, span: Span, message: impl Into<String>) {
        self.module.diagnostics.warning(span, message);
    }

    fn local(self, id: LocalId) -> &'a Local {
        &self.body.locals[id.index()]
    }
}

/// Returns whether the body is free of erroneous types.
pub fn check_body(
    module: &'static ModuleChecker,
    scope: Scope,
    body: &mut Body,
    subject: Subject,
    mut facts: Facts,
    has_errors: bool,
) -> bool {
    let mut finder = ErrorFinder(false);
    finder.function(&body.function);
    let callable = match subject {
        Subject::Derived => return !finder.0,
        _ if facts.is_generated => return !finder.0,
        Subject::TopLevel => None,
        Subject::Callable(callable) => Some(callable),
    };
    let syntax = callable.and_then(|callable| module.resolver.syntax(callable.decl).decl());
    if let Some(local) =
        body.function.self_local.filter(|_| syntax.is_some_and(|decl| decl.has_modifier(ast::ModifierKind::Borrowing)))
    {
        body.locals[local.index()].needs_explicit_copy = true;
    }
    crate::concurrency::check(module.resolver, scope, callable, body, &mut facts);
    let signature = module.resolver.signature(scope);
    let checked =
        Checked { module, scope, signature, body, callable, facts: &facts, is_partial: has_errors || finder.0 };
    effects::check(checked);
    self_use::check(checked);
    reentry::check(checked);
    script::check(checked);
    constants::check(checked);
    inlinable::check(checked);
    marker_protocols::check(checked);
    lifetimes::check(checked);
    let mutated = mutability::check(checked);
    if !checked.is_partial {
        usage::check(checked, &mutated);
    }
    !finder.0
}

pub fn pattern_has_error(pattern: &Pattern) -> bool {
    let mut finder = ErrorFinder(false);
    finder.pattern(pattern);
    finder.0
}

/// The local functions of a body, at any depth.
pub fn local_functions(body: &Function) -> Vec<&LocalFunction> {
    struct Finder<'t>(Vec<&'t LocalFunction>);
    impl<'t> Visitor<'t> for Finder<'t> {
        fn stmt(&mut self, stmt: &'t Stmt) {
            if let StmtKind::Function(local) = &stmt.kind {
                self.0.push(local);
            }
            visit::walk_stmt(self, stmt);
        }
    }
    let mut finder = Finder(Vec::new());
    finder.function(body);
    finder.0
}

/// Whether a closure is written as one, rather than made of an argument or of a reference to a function.
fn is_written_closure(diagnostics: &Diagnostics, span: Span) -> bool {
    let text = diagnostics.text(span);
    text.starts_with('{') && text.ends_with('}')
}

struct ErrorFinder(bool);

impl<'t> Visitor<'t> for ErrorFinder {
    fn expr(&mut self, expr: &'t Expr) {
        self.0 |= expr.ty.has_error();
        visit::walk_expr(self, expr);
    }

    fn pattern(&mut self, pattern: &'t Pattern) {
        self.0 |= pattern.ty.has_error();
        visit::walk_pattern(self, pattern);
    }
}
