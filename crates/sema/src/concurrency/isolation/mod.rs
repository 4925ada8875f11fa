//! Which actor each piece of code runs on, and where it uses what belongs to another.
//!
//! The walk records each closure's actor in the tree, and returns the boundary of each use that involves an actor.
//! Blind spot: two actors are known to be the same only as one local, a capture of it, or a global actor's `shared`.

mod closures;
mod conversions;
mod uses;

use apus_diagnostics::{Diagnostic, Span};
use apus_resolve::Resolver;
use apus_typed::visit::mutable::{self as visit, MutVisitor};
use apus_typed::{Body, Expr, ExprKind, Function, Local, LocalId, Stmt, StmtKind, StorageRef};
use apus_types::{
    Callable, Context, DeclFlags, DeclId, DeclKind, Entry, GenericSignature, Isolation, List, ModuleId, Ty,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Boundary, CURRENT_ISOLATION, Domain, conformances, is_member_of_actor, parameters};
use crate::build;
use crate::checks::Facts;
use crate::checks::captures::mutated_places;
use conversions::makes_isolated_function;

/// The innermost function or closure.
#[derive(Clone, Copy)]
struct Here {
    domain: Domain,
    is_async: bool,
    /// Top-level code is asynchronous only if it awaits.
    is_top_level: bool,
    signature: GenericSignature,
    /// In an initializer or a deinitializer, the `self` whose stored properties nobody else can reach.
    unshared: Option<LocalId>,
}

/// What the parameter for which a closure is passed says about it.
#[derive(Clone, Copy, Default)]
struct Passing {
    is_sending: bool,
    inherits_actor: bool,
    /// The type is `@isolated(any)`.
    keeps_actor: bool,
}

struct Walker<'a> {
    cx: &'static Context,
    resolver: &'static Resolver,
    locals: &'a [Local],
    facts: &'a mut Facts,
    here: Here,
    /// Set for the next expression that is visited.
    passing: Passing,
    /// The locals that are other names for an actor: captures and opened existentials.
    aliases: FxHashMap<LocalId, LocalId>,
    /// The accesses to properties and subscripts that write.
    mutated: FxHashSet<Span>,
    boundaries: FxHashMap<Span, Boundary>,
    /// What is called for `#isolation`.
    placeholder: Option<DeclId>,
}

pub(super) fn infer(
    resolver: &'static Resolver,
    callable: Option<Callable>,
    body: &mut Body,
    facts: &mut Facts,
) -> FxHashMap<Span, Boundary> {
    let cx = resolver.cx;
    let top_level = Here {
        domain: resolver.main_actor().map_or(Domain::Nonisolated, Domain::Global),
        is_async: true,
        is_top_level: true,
        signature: GenericSignature::EMPTY,
        unshared: None,
    };
    let mut walker = Walker {
        cx,
        resolver,
        locals: &body.locals,
        facts,
        here: top_level,
        passing: Passing::default(),
        aliases: FxHashMap::default(),
        mutated: FxHashSet::default(),
        boundaries: FxHashMap::default(),
        placeholder: cx.library_decl(CURRENT_ISOLATION),
    };
    if let Some(callable) = callable {
        walker.here = walker.entry(callable, &body.function);
    }
    walker.function(&mut body.function);
    walker.boundaries
}

impl Walker<'_> {
    fn entry(&self, callable: Callable, function: &Function) -> Here {
        let (cx, decl) = (self.cx, self.cx.decl(callable.decl));
        let is_async = cx.is_async(callable.decl) && !matches!(callable.entry, Entry::DefaultArgument(_));
        let is_actor_initializer = decl.kind == DeclKind::Init && is_member_of_actor(cx, callable.decl);
        let actor = |local: Option<LocalId>| local.map_or(Domain::Nonisolated, Domain::Actor);
        let domain = match self.resolver.declared_isolation(callable.decl) {
            Isolation::Global(actor) => Domain::Global(actor),
            Isolation::Instance => actor(function.self_local),
            // An accessor's new value comes before the indices.
            Isolation::Parameter(index) => {
                actor(function.params.iter().rev().nth(decl.params.len() - 1 - usize::from(index)).copied())
            }
            _ if is_actor_initializer && is_async && !decl.has(DeclFlags::NONISOLATED) => actor(function.self_local),
            Isolation::Inherited if decl.has(DeclFlags::LOCAL) && !decl.has(DeclFlags::NONISOLATED) => self.here.domain,
            Isolation::Inherited if is_async => Domain::Caller,
            Isolation::Inherited | Isolation::Concurrent => Domain::Nonisolated,
        };
        Here {
            domain,
            is_async,
            is_top_level: false,
            signature: cx.generic_signature(callable.decl),
            unshared: function.self_local.filter(|_| matches!(decl.kind, DeclKind::Init | DeclKind::Deinit)),
        }
    }

    fn within(&mut self, inner: Here, function: &mut Function) {
        let outer = std::mem::replace(&mut self.here, inner);
        self.function(function);
        self.here = outer;
    }

    /// The local that an expression for an actor comes down to.
    fn actor_local(&self, expr: &Expr) -> Option<LocalId> {
        match &expr.kind {
            ExprKind::Local(local) | ExprKind::Super(local) => Some(self.original(*local)),
            ExprKind::Convert(inner) | ExprKind::Force(inner) | ExprKind::BindOptional(inner) => {
                self.actor_local(inner)
            }
            _ => None,
        }
    }

    fn original(&self, local: LocalId) -> LocalId {
        self.aliases.get(&local).copied().unwrap_or(local)
    }

    fn is_current_actor(&self, actor: &Expr) -> bool {
        match (&actor.kind, self.here.domain) {
            (ExprKind::Call(call), _) => Some(call.callee) == self.placeholder,
            (ExprKind::Convert(inner), _) => self.is_current_actor(inner),
            (ExprKind::Storage(shared), Domain::Global(global)) => {
                self.cx.decl(shared.decl).name == "shared" && self.cx.parent_nominal(shared.decl) == Some(global)
            }
            (_, Domain::Actor(current)) => self.actor_local(actor) == Some(self.original(current)),
            _ => false,
        }
    }

    /// An error in the Swift 6 mode, and a warning before it.
    fn report_race(&self, span: Span, message: String) {
        let report = if self.resolver.is_strictly_concurrent() { Diagnostic::error } else { Diagnostic::warning };
        self.resolver.diagnostics.emit(report(span, message));
    }

    /// The value of `#isolation` in a domain, unless only the run time can tell.
    fn known_isolation(&self, domain: Domain, ty: Ty, span: Span) -> Option<Expr> {
        let cx = self.cx;
        let actor = match domain {
            Domain::Caller => return None,
            Domain::Nonisolated => return Some(build::nil(cx, ty, span)),
            Domain::Actor(actor) => Expr::new(ExprKind::Local(actor), self.locals[actor.index()].ty, span),
            Domain::Global(global) => {
                let decl = *cx.members_named(global, "shared".into()).first()?;
                let base = Some(build::metatype(cx.declared_type(global), span));
                let shared = StorageRef { decl, substitutions: List::EMPTY, base, indices: Vec::new() };
                Expr::new(ExprKind::Storage(Box::new(shared)), cx.interface_type(decl), span)
            }
        };
        Some(actor.converted(ty))
    }

    fn call(&mut self, expr: &mut Expr) {
        let params = parameters(self.cx, expr);
        let (first, decls, arguments) = match &mut expr.kind {
            ExprKind::Call(call) | ExprKind::Delegate { call, .. } => {
                (call.base.as_mut(), &self.cx.decl(call.callee).params[..], &mut call.arguments)
            }
            ExprKind::Apply { function, arguments } => (Some(&mut **function), &[][..], arguments),
            _ => return,
        };
        first.into_iter().for_each(|first| self.expr(first));
        for (index, argument) in arguments.iter_mut().enumerate() {
            self.passing = Passing {
                keeps_actor: false,
                is_sending: params.get(index).is_some_and(|param| param.is_sending),
                inherits_actor: decls.get(index).is_some_and(|param| param.inherits_actor),
            };
            if self.passing.inherits_actor {
                self.facts.implicit_self.insert(argument.span);
            }
            self.expr(argument);
        }
    }
}

impl MutVisitor for Walker<'_> {
    fn stmt(&mut self, stmt: &mut Stmt) {
        match &mut stmt.kind {
            StmtKind::Function(local) => self.within(self.entry(local.callable, &local.function), &mut local.function),
            _ => visit::walk_stmt(self, stmt),
        }
    }

    fn expr(&mut self, expr: &mut Expr) {
        let passing = std::mem::take(&mut self.passing);
        self.check_use(expr);
        self.check_suspension(expr);
        if self.cx.module() != ModuleId::SWIFT
            && let Some(fault) = conformances::fault(self.resolver, expr, self.here.domain, self.here.signature)
        {
            self.report_race(expr.span, fault);
        }
        match &mut expr.kind {
            ExprKind::Closure(closure) => return self.closure(closure, expr.ty, passing, expr.span),
            ExprKind::Call(call) if Some(call.callee) == self.placeholder => {
                if let Some(known) = self.known_isolation(self.here.domain, expr.ty, expr.span) {
                    *expr = known;
                }
                return;
            }
            ExprKind::Call(call) if makes_isolated_function(self.cx, call) => {
                return self.isolated_function(call, passing);
            }
            ExprKind::Call(_) | ExprKind::Delegate { .. } | ExprKind::Apply { .. } => return self.call(expr),
            ExprKind::Convert(inner) => {
                self.check_conversion(inner, expr.ty, passing, expr.span);
                self.passing = passing;
            }
            ExprKind::Open { existential, local, .. } => {
                let original = self.actor_local(existential);
                self.aliases.extend(original.map(|original| (*local, original)));
            }
            ExprKind::InOut(place) | ExprKind::Assign { target: place, .. } => {
                let places = mutated_places(self.cx, place);
                self.mutated
                    .extend(places.filter(|place| matches!(place.kind, ExprKind::Storage(_))).map(|place| place.span));
            }
            _ => {}
        }
        visit::walk_expr(self, expr);
    }
}
