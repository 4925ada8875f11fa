//! Which actor each closure runs on, and where code uses what belongs to another.

use apus_diagnostics::{Diagnostic, Span};
use apus_resolve::Resolver;
use apus_typed::visit::mutable::{self as visit, MutVisitor};
use apus_typed::{
    Body, Closure, ClosureIsolation, Expr, ExprKind, Function, Local, LocalId, Stmt, StmtKind, StorageRef,
};
use apus_types::{
    Callable, Context, DeclFlags, DeclId, DeclKind, Entry, FunctionIsolation, FunctionType, GenericSignature,
    Isolation, List, Ty,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Boundary, Domain, ISOLATED_FUNCTION, conformances, parameters};
use crate::build;
use crate::checks::Facts;
use crate::checks::captures::{captures, mutated_places};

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
    passing: Passing,
    /// The locals that are other names for an actor: captures and opened existentials.
    aliases: FxHashMap<LocalId, LocalId>,
    mutated: FxHashSet<Span>,
    boundaries: FxHashMap<Span, Boundary>,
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
    let (passing, aliases, mutated, boundaries) = Default::default();
    let placeholder = cx.library_decl("_currentIsolation");
    let mut walker = Walker {
        cx,
        resolver,
        locals: &body.locals,
        facts,
        here: top_level,
        passing,
        aliases,
        mutated,
        boundaries,
        placeholder,
    };
    if let Some(callable) = callable {
        walker.here = walker.entry(callable, &body.function);
    }
    walker.function(&mut body.function);
    walker.boundaries
}

/// Where a function value runs, as far as its text or its type shows.
fn domain_of(function: &Expr) -> Domain {
    match (&function.kind, function.ty.as_function().map(|ty| ty.isolation)) {
        (ExprKind::Closure(closure), _) => match closure.isolation {
            ClosureIsolation::Global(actor) => Domain::Global(actor),
            ClosureIsolation::Actor(actor)
                if !closure.function.params.contains(&actor) && closure.capture_list.is_empty() =>
            {
                Domain::Actor(actor)
            }
            _ => Domain::Nonisolated,
        },
        (_, Some(FunctionIsolation::Global(actor))) => Domain::Global(actor),
        (ExprKind::Convert(inner), _) => domain_of(inner),
        _ => Domain::Nonisolated,
    }
}

/// The access by which a function, perhaps converted since, was taken out of an `@isolated(any)` one.
fn unwrapped_function<'t>(cx: &Context, function: &'t Expr) -> Option<&'t StorageRef> {
    match &function.kind {
        ExprKind::Convert(inner) => unwrapped_function(cx, inner),
        ExprKind::Storage(storage) if cx.parent_nominal(storage.decl) == cx.library_decl(ISOLATED_FUNCTION) => {
            Some(storage)
        }
        _ => None,
    }
}

impl Walker<'_> {
    fn entry(&self, callable: Callable, function: &Function) -> Here {
        let (cx, decl) = (self.cx, self.cx.decl(callable.decl));
        let is_async = cx.is_async(callable.decl) && !matches!(callable.entry, Entry::DefaultArgument(_));
        let is_actor_initializer = decl.kind == DeclKind::Init
            && cx.parent_nominal(callable.decl).is_some_and(|owner| cx.decl(owner).has(DeclFlags::ACTOR));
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

    fn closure_domain(&self, closure: &Closure, ty: &FunctionType, passing: Passing, span: Span) -> Domain {
        if let ClosureIsolation::Global(actor) = closure.isolation {
            return Domain::Global(actor);
        }
        let leaves =
            (ty.is_sendable || passing.is_sending) && !passing.inherits_actor || self.facts.child_tasks.contains(&span);
        match (ty.isolation, ty.isolated_param(), self.here.domain) {
            (FunctionIsolation::Global(actor), ..) => Domain::Global(actor),
            (_, Some(index), _) => {
                closure.function.params.get(index).map_or(Domain::Nonisolated, |&param| Domain::Actor(param))
            }
            (FunctionIsolation::Caller, _, Domain::Nonisolated | Domain::Caller) => Domain::Caller,
            (FunctionIsolation::Caller, ..) if leaves => Domain::Caller,
            _ if leaves => Domain::Nonisolated,
            (.., Domain::Actor(actor)) if ty.is_async && ty.is_escaping => {
                let held = captures(self.cx, &closure.function)
                    .into_keys()
                    .find(|&local| self.original(local) == self.original(actor));
                held.map_or(Domain::Nonisolated, Domain::Actor)
            }
            (.., Domain::Caller) if ty.is_escaping => Domain::Nonisolated,
            (.., domain) => domain,
        }
    }

    fn closure(&mut self, closure: &mut Closure, ty: Ty, passing: Passing, span: Span) {
        for (local, value) in &mut closure.capture_list {
            self.expr(value);
            let original =
                self.actor_local(value).filter(|_| self.locals[local.index()].strength != apus_typed::Strength::Weak);
            self.aliases.extend(original.map(|original| (*local, original)));
        }
        let Some(ty) = ty.as_function() else { return };
        if let ClosureIsolation::Global(actor) = closure.isolation {
            self.check_conversion(actor, ty, passing, span);
        }
        let domain = self.closure_domain(closure, ty, passing, span);
        closure.isolation = match domain {
            Domain::Nonisolated => ClosureIsolation::Concurrent,
            Domain::Caller => ClosureIsolation::Inherited,
            Domain::Global(actor) => ClosureIsolation::Global(actor),
            Domain::Actor(actor) => ClosureIsolation::Actor(actor),
        };
        if matches!(domain, Domain::Global(_) | Domain::Actor(_)) && ty.isolated_param().is_none() {
            let is_same = matches!(domain, Domain::Actor(_)) || domain == self.here.domain;
            self.boundaries.insert(span, if is_same { Boundary::Stays } else { Boundary::Enters });
        }
        let unshared = self.here.unshared.filter(|_| !ty.is_escaping);
        self.within(
            Here { domain, is_async: ty.is_async, unshared, is_top_level: false, ..self.here },
            &mut closure.function,
        );
    }

    /// Notes how a call or an access relates to the current domain, and reports one that cannot be made from here.
    fn check_use(&mut self, expr: &Expr) {
        let cx = self.cx;
        let (decl, isolation, base, arguments) = match &expr.kind {
            ExprKind::Call(call) | ExprKind::Delegate { call, .. } => {
                (Some(call.callee), cx.isolation(call.callee), call.base.as_ref(), &call.arguments)
            }
            ExprKind::Storage(storage) if self.is_unshared(storage) => return,
            ExprKind::Storage(storage) => {
                (Some(storage.decl), cx.isolation(storage.decl), storage.base.as_ref(), &storage.indices)
            }
            ExprKind::Apply { function, arguments } => {
                match function.ty.as_function().map(|ty| (ty.isolation, ty.isolated_param())) {
                    Some((FunctionIsolation::Global(actor), _)) => (None, Isolation::Global(actor), None, arguments),
                    Some((_, Some(index))) => (None, Isolation::Parameter(index as u16), None, arguments),
                    _ if function.isolated_source(cx).is_some() => (None, Isolation::Instance, None, arguments),
                    _ => return,
                }
            }
            _ => return,
        };
        let is_same = match isolation {
            Isolation::Inherited => return,
            Isolation::Concurrent if matches!(self.here.domain, Domain::Nonisolated) => return,
            Isolation::Concurrent => return self.boundaries.extend([(expr.span, Boundary::Leaves)]),
            Isolation::Global(actor) => self.here.domain == Domain::Global(actor),
            Isolation::Instance => base.is_some_and(|base| self.is_current_actor(base)),
            Isolation::Parameter(index) => match arguments.get(usize::from(index)) {
                // With `#isolation` or `nil`, the callee is as isolated as any function that stays with its caller.
                Some(Expr { kind: ExprKind::EnumCase { .. } | ExprKind::DefaultArgument, .. }) | None => return,
                Some(actor) if self.is_current_actor(actor) => return,
                Some(_) => false,
            },
        };
        self.boundaries.insert(expr.span, if is_same { Boundary::Stays } else { Boundary::Enters });
        if !is_same {
            self.cross(expr, decl, isolation);
        }
    }

    /// A synchronous function may leave its global actor out of its type only if it can never be called off that actor.
    fn check_conversion(&self, actor: DeclId, to: &FunctionType, passing: Passing, span: Span) {
        let stays = self.here.domain == Domain::Global(actor) && !to.is_sendable && !passing.is_sending;
        let is_kept = to.is_async || passing.keeps_actor || to.isolation == FunctionIsolation::Global(actor);
        if !is_kept && !stays && self.resolver.is_strictly_concurrent() {
            self.resolver.diagnostics.error(
                span,
                format!("this conversion loses the function's global actor '{}'", self.cx.decl(actor).name),
            );
        }
    }

    /// An `async` function that leaves its global actor out of its type takes its arguments there.
    fn check_hop(&self, actor: DeclId, to: &FunctionType, span: Span) {
        let hops = to.is_async
            && to.isolation != FunctionIsolation::Global(actor)
            && self.here.domain != Domain::Global(actor)
            && self.resolver.is_strictly_concurrent();
        let mut sent = to.params.iter().filter(|param| hops && !param.is_sending);
        if let Some(param) = sent.find(|param| !self.resolver.is_sendable(param.ty, self.here.signature)) {
            let ty = param.ty.display_in(self.cx, self.here.signature);
            self.resolver.diagnostics.error(
                span,
                format!("this conversion sends the non-Sendable '{ty}' to '{}'", self.cx.decl(actor).name),
            );
        }
    }

    fn is_unshared(&self, storage: &StorageRef) -> bool {
        let base = storage.base.as_ref().and_then(|base| self.actor_local(base));
        base.is_some() && base == self.here.unshared && self.cx.decl(storage.decl).storage.is_stored
    }

    fn cross(&mut self, expr: &Expr, decl: Option<DeclId>, isolation: Isolation) {
        let cx = self.cx;
        let is_mutated = matches!(expr.kind, ExprKind::Storage(_)) && self.mutated.contains(&expr.span);
        if !is_mutated && (self.here.is_async || decl.is_some_and(|decl| cx.is_async(decl))) {
            self.facts.hops.insert(expr.span);
            return;
        }
        // Nothing crosses, so nothing more is said about it.
        self.boundaries.remove(&expr.span);
        let subject = decl.map_or("this function".into(), |decl| format!("'{}'", cx.decl(decl).full_name()));
        let owner = match isolation {
            Isolation::Global(actor) => format!("the global actor '{}'", cx.decl(actor).name),
            _ if matches!(self.here.domain, Domain::Actor(_)) => "another actor".into(),
            _ => "an actor".into(),
        };
        let fault = if is_mutated { "changed from outside it" } else { "used from synchronous code outside it" };
        let message = format!("{subject} is isolated to {owner}, so it cannot be {fault}");
        let owners =
            decl.into_iter().flat_map(|decl| [Some(decl), cx.decl(decl).parent, cx.parent_nominal(decl)]).flatten();
        match owners.into_iter().any(|owner| cx.decl(owner).has(DeclFlags::PRECONCURRENCY)) {
            false => self.resolver.diagnostics.error(expr.span, message),
            true if self.resolver.is_strictly_concurrent() => self.resolver.diagnostics.warning(expr.span, message),
            true => {}
        }
    }

    /// An error in the Swift 6 mode, and a warning before it.
    fn report_race(&self, span: Span, message: String) {
        let report = if self.resolver.is_strictly_concurrent() { Diagnostic::error } else { Diagnostic::warning };
        self.resolver.diagnostics.emit(report(span, message));
    }

    /// The rules for calls that suspend, and for calls in code that may.
    fn check_suspension(&self, expr: &Expr) {
        let (cx, ExprKind::Call(call)) = (self.cx, &expr.kind) else { return };
        if cx.decl(call.callee).has(DeclFlags::NOASYNC) && self.here.is_async && !self.here.is_top_level {
            self.report_race(
                expr.span,
                format!("'{}' is unavailable in 'async' code", cx.decl(call.callee).full_name()),
            );
        }
        for operand in call.base.iter().chain(&call.arguments) {
            let ExprKind::InOut(place) = &operand.kind else { continue };
            let root = mutated_places(cx, place).last();
            if let Some(ExprKind::Storage(storage)) = root.map(|root| &root.kind)
                && cx.is_async(call.callee)
                && cx.isolation(storage.decl).is_actor()
                && !cx.decl(storage.decl).has(DeclFlags::SCRIPT_VARIABLE)
            {
                let message = format!(
                    "'{}' is isolated to an actor, so an 'async' call cannot have it 'inout'",
                    cx.decl(storage.decl).name
                );
                self.resolver.diagnostics.error(operand.span, message);
            }
        }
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

    /// Makes `actor` that of an `@isolated(any)` function which is converted to another such type.
    fn take_actor_of(&self, source: &StorageRef, actor: &mut Expr) {
        let is_stored = |part: &Expr| match &part.kind {
            ExprKind::Storage(storage) => self.cx.decl(storage.decl).storage.is_plain(),
            kind => matches!(kind, ExprKind::Local(_) | ExprKind::Metatype),
        };
        let mut path = std::iter::successors(source.base.as_ref(), |part| match &part.kind {
            ExprKind::Storage(storage) => storage.base.as_ref(),
            _ => None,
        });
        let wrapper = self.cx.parent_nominal(source.decl).filter(|_| path.all(is_stored));
        match wrapper.and_then(|wrapper| self.cx.member_with_full_name(wrapper, "isolation")) {
            Some(decl) => actor.kind = ExprKind::Storage(Box::new(StorageRef { decl, ..source.clone() })),
            None => self
                .resolver
                .diagnostics
                .error(actor.span, "store this '@isolated(any)' function in a constant before converting it"),
        }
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
        if self.cx.module() != apus_types::ModuleId::SWIFT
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
            ExprKind::Call(call)
                if self
                    .cx
                    .decl(call.callee)
                    .parent
                    .is_some_and(|owner| self.cx.decl(owner).name == ISOLATED_FUNCTION) =>
            {
                let [actor, function] = &mut call.arguments[..] else { return };
                self.passing = Passing { keeps_actor: true, ..passing };
                self.expr(function);
                if let Some(source) = unwrapped_function(self.cx, function) {
                    self.take_actor_of(source, actor);
                } else if let Some(known) = self.known_isolation(domain_of(function), actor.ty, actor.span) {
                    *actor = known;
                }
                return;
            }
            ExprKind::Call(_) | ExprKind::Delegate { .. } | ExprKind::Apply { .. } => return self.call(expr),
            ExprKind::Convert(inner) => {
                if inner.isolated_source(self.cx).is_some()
                    && expr.ty.as_function().is_some_and(|to| !to.is_async)
                    && !passing.keeps_actor
                {
                    self.resolver.diagnostics.warning(expr.span, "this conversion drops the actor of an '@isolated(any)' function; convert it to an 'async' type");
                }
                if let (Some(FunctionIsolation::Global(actor)), Some(to)) =
                    (inner.ty.as_function().map(|from| from.isolation), expr.ty.as_function())
                {
                    self.check_conversion(actor, to, passing, expr.span);
                    self.check_hop(actor, to, expr.span);
                }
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
