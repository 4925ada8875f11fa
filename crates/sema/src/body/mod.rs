//! Checks the statements and patterns of one body. Expressions go to the solver, which calls back for closures.

mod aliases;
mod binding;
mod block;
mod builder;
mod case_pattern;
mod closure;
mod concurrency;
mod condition;
mod default_argument;
mod do_catch;
mod entry;
mod function;
mod generated;
mod host;
mod initial_value;
mod jumps;
mod local_storage;
mod loops;
mod made_up;
mod names;
mod pattern;
mod results;
mod statement;
mod super_init;
mod switch;
mod tail;
mod unused_results;
mod wrapped_property;
mod wrappers;

use apus_diagnostics::{Diagnostic, Severity, Span};
use apus_resolve::Scope;
use apus_syntax::ast;
use apus_typed::{Body, Expr, ExprKind, Function, Label, Local, LocalId, LocalKind};
use apus_types::{Context, GenericSignature, Known, Ty};
use rustc_hash::FxHashMap;
use ustr::{Ustr, ustr};

use crate::checks::{self, Facts};
use crate::module::ModuleChecker;
use crate::solver::{self, Expected, Host, Purpose, Term};
use jumps::Target;
use names::{Meaning, Names};
use results::Results;
pub use wrappers::is_projected;

pub struct Checker {
    pub cx: &'static Context,
    pub signature: GenericSignature,
    module: &'static ModuleChecker,
    scope: Scope,
    locals: Vec<Local>,
    names: Names,
    frame: Frame,
    facts: Facts,
    /// What each local that only stands for an expression is replaced with.
    aliases: FxHashMap<LocalId, Expr>,
    next_label: u32,
    /// The counts of the `repeat`s around what is being checked.
    expansions: Vec<Ty>,
    errors_at_start: usize,
}

/// The state of the innermost function or closure.
struct Frame {
    kind: FrameKind,
    /// What `return` gives.
    results: Results,
    /// What the branches of the innermost `if` or `switch` expression give.
    produced: Option<Results>,
    /// What a `throw` here must throw.
    thrown: Ty,
    /// Set for a closure. A function's declaration says it.
    is_async: bool,
    /// The enclosing statements that matter to a jump, innermost last.
    targets: Vec<Target>,
    /// Whether a `return nil` came before the result type was known.
    has_open_nil: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum FrameKind {
    TopLevel,
    Function,
    Closure,
    Initializer { is_failable: bool },
    Coroutine { element: Ty, is_mutable: bool },
}

impl Frame {
    fn new(kind: FrameKind, results: Results, thrown: Ty) -> Frame {
        Frame { kind, results, produced: None, thrown, is_async: false, targets: Vec::new(), has_open_nil: false }
    }
}

impl Checker {
    pub fn new(module: &'static ModuleChecker, scope: Scope) -> Checker {
        Checker {
            cx: module.cx,
            errors_at_start: module.diagnostics.errors_on_this_thread(),
            signature: module.resolver.signature(scope),
            module,
            scope,
            locals: Vec::new(),
            names: Names::default(),
            frame: Frame::new(FrameKind::TopLevel, Results::of(Ty::void()), Ty::any_error()),
            facts: Facts::default(),
            aliases: FxHashMap::default(),
            next_label: 0,
            expansions: Vec::new(),
        }
    }

    /// Runs the checks on the typed tree, and gives the body unless it has errors.
    fn finish(
        mut self,
        mut function: Function,
        implicit_super_init: Option<Expr>,
        subject: checks::Subject,
    ) -> Option<Body> {
        self.supply_caller_locations(&mut function);
        aliases::replace_aliases(&mut function, &self.aliases);
        let mut body = Body { locals: self.locals, function, implicit_super_init };
        let has_errors = || self.module.diagnostics.errors_on_this_thread() > self.errors_at_start;
        let is_valid = checks::check_body(self.module, self.scope, &mut body, subject, self.facts, has_errors());
        (is_valid && !has_errors()).then_some(body)
    }

    fn error(&self, span: Span, message: impl Into<String>) {
        self.module.diagnostics.error(span, message);
    }

    fn warning(&self, span: Span, message: impl Into<String>) {
        self.module.diagnostics.warning(span, message);
    }

    fn emit_all(&self, held: Vec<Diagnostic>) {
        held.into_iter().for_each(|diagnostic| self.module.diagnostics.emit(diagnostic));
    }

    fn show(&self, ty: Ty) -> String {
        ty.display_in(self.cx, self.signature).to_string()
    }

    /// Runs a step that may well fail. Its diagnostics are kept only if `accept` holds and none is an error.
    fn speculate<T>(
        &mut self,
        within: Span,
        step: impl FnOnce(&mut Self) -> T,
        accept: impl FnOnce(&T) -> bool,
    ) -> Option<T> {
        let (result, held) = self.module.diagnostics.capture(within, || step(self));
        if any_is_error(&held) || !accept(&result) {
            return None;
        }
        self.emit_all(held);
        Some(result)
    }

    /// [`Self::speculate`], for an expression that must get a type.
    fn speculate_expr(&mut self, within: Span, step: impl FnOnce(&mut Self) -> Expr) -> Option<Expr> {
        self.speculate(within, step, |value| !value.ty.has_error())
    }

    pub fn check(&mut self, term: Term, expected: Expected) -> Expr {
        solver::check(self, term, expected)
    }

    fn expr(&mut self, expr: &'static ast::Expr) -> Expr {
        self.check(Term::Source(expr), Expected::Anything)
    }

    fn expr_as(&mut self, expr: &'static ast::Expr, ty: Ty, purpose: Purpose) -> Expr {
        self.check(Term::Source(expr), Expected::Type(ty, purpose))
    }

    fn boolean(&mut self, expr: &'static ast::Expr) -> Expr {
        self.expr_as(expr, self.cx.known_type(Known::Bool), Purpose::Condition)
    }

    /// A written type in which each omitted part is a distinct variable.
    fn open_type(&self, ty: &ast::TypeRepr) -> Ty {
        let mut holes = (0..).map(Ty::var);
        self.module.resolver.resolve_open_type(self.scope, ty, &mut || holes.next().unwrap_or(Ty::error()))
    }

    fn scoped<T>(&mut self, action: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.names.enter();
        let result = action(self);
        self.names.leave(outer);
        result
    }

    fn new_local(&mut self, name: Ustr, ty: Ty, kind: LocalKind, span: Span) -> LocalId {
        self.add_local(Local::new(name, ty, kind, span))
    }

    /// A local that no source text can name.
    pub fn temporary(&mut self, ty: Ty, kind: LocalKind, span: Span) -> LocalId {
        self.new_local(ustr("$temporary"), ty, kind, span)
    }

    fn declare(&mut self, local: LocalId) {
        self.names.declare(self.locals[local.index()].name, Meaning::Local(local));
    }

    pub fn local_expr(&self, local: LocalId, span: Span) -> Expr {
        Expr::new(ExprKind::Local(local), self.locals[local.index()].ty, span)
    }

    pub fn new_label(&mut self) -> Label {
        self.next_label += 1;
        Label(self.next_label)
    }

    fn with_frame<T>(&mut self, frame: Frame, action: impl FnOnce(&mut Self) -> T) -> (T, Frame) {
        let outer = std::mem::replace(&mut self.frame, frame);
        let result = action(self);
        (result, std::mem::replace(&mut self.frame, outer))
    }
}

fn any_is_error(held: &[Diagnostic]) -> bool {
    held.iter().any(|diagnostic| diagnostic.severity == Severity::Error)
}
