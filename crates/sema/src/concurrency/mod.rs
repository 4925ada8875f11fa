//! Actor isolation and data-race safety, worked out on the typed tree.
//!
//! [`isolation`] gives each closure its actor and finds the places where code crosses from one to another. Those need
//! `await`, and under strict checking [`sharing`] and [`regions`] verify what is passed across them.

mod isolation;
mod regions;
mod sharing;

use apus_diagnostics::Span;
use apus_resolve::{Resolver, Scope};
use apus_typed::visit::{self, Visitor};
use apus_typed::{Body, Call, Closure, Expr, ExprKind, LocalId, Pattern, PatternKind};
use apus_types::{Callable, Context, DeclId, Entry, FunctionParam, GenericSignature, List, Ownership};
use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use crate::checks::Facts;

pub use apus_typed::ISOLATED_FUNCTION;

/// Where a piece of code runs.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Domain {
    Nonisolated,
    /// On the actor of its caller, which only the run time knows.
    Caller,
    Global(DeclId),
    Actor(LocalId),
}

/// How a call or an access relates the domain of its user to that of what it uses.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Boundary {
    /// Both are on one actor.
    Stays,
    /// What is used is on an actor that its user is not on.
    Enters,
    /// An actor calls an asynchronous function that is not isolated.
    Leaves,
}

/// What the checks of one body share.
struct Surroundings<'a> {
    resolver: &'static Resolver,
    signature: GenericSignature,
    locals: &'a [apus_typed::Local],
    boundaries: &'a FxHashMap<Span, Boundary>,
}

pub fn check(
    resolver: &'static Resolver,
    scope: Scope,
    callable: Option<Callable>,
    body: &mut Body,
    facts: &mut Facts,
) {
    let boundaries = isolation::infer(resolver, callable, body, facts);
    if resolver.is_strictly_concurrent() {
        let around = Surroundings {
            resolver,
            signature: resolver.signature(scope),
            locals: &body.locals,
            boundaries: &boundaries,
        };
        sharing::check(&around, &body.function);
        regions::check(&around, callable, &body.function);
    }
}

/// `#isolation`, as a call that [`check`] replaces wherever the answer is known.
pub fn current_isolation(cx: &Context, span: Span) -> Option<Expr> {
    let callee = cx.library_decl("_currentIsolation")?;
    let call = Call { callee, substitutions: List::EMPTY, base: None, arguments: Vec::new() };
    Some(Expr::new(ExprKind::Call(Box::new(call)), cx.interface_type(callee).as_function()?.result, span))
}

pub fn is_async(cx: &Context, decl: DeclId) -> bool {
    let declared = cx.decl(decl);
    declared.storage.is_async
        || declared.kind != apus_types::DeclKind::Var
            && cx.interface_type(decl).as_function().is_some_and(|function| function.is_async)
}

/// The parameters of what a node calls or subscripts, one for each of its arguments.
fn parameters(cx: &Context, expr: &Expr) -> &'static [FunctionParam] {
    let callee = match &expr.kind {
        ExprKind::Call(call) | ExprKind::Delegate { call, .. } => cx.interface_type(call.callee),
        ExprKind::Storage(storage) if !storage.indices.is_empty() => cx.interface_type(storage.decl),
        ExprKind::Apply { function, .. } => function.ty,
        _ => return &[],
    };
    callee.as_function().map_or(&[], |function| function.params.as_slice())
}

/// The part of a place that is changed along with it.
fn mutated_base<'a>(cx: &Context, place: &'a Expr) -> Option<&'a Expr> {
    match &place.kind {
        ExprKind::Storage(storage) => {
            storage.base.as_ref().filter(|_| cx.self_ownership(storage.decl, Entry::Set) == Ownership::InOut)
        }
        ExprKind::TupleElement(base, _) | ExprKind::Force(base) | ExprKind::BindOptional(base) => Some(base),
        _ => None,
    }
}

/// The first use of a captured local, and whether any use changes it.
#[derive(Clone, Copy)]
struct Capture {
    span: Span,
    is_mutated: bool,
}

/// The locals that the body of a closure uses and does not declare. Those of its capture list are among them.
fn captures(cx: &Context, closure: &Closure) -> IndexMap<LocalId, Capture> {
    struct Finder<'a> {
        cx: &'a Context,
        used: IndexMap<LocalId, Capture>,
        declared: Vec<LocalId>,
    }

    impl<'t> Visitor<'t> for Finder<'_> {
        fn function(&mut self, function: &'t apus_typed::Function) {
            self.declared.extend(&function.params);
            visit::walk_function(self, function);
        }

        fn pattern(&mut self, pattern: &'t Pattern) {
            if let PatternKind::Bind(local) | PatternKind::Expression { subject: local, .. } = pattern.kind {
                self.declared.push(local);
            }
            visit::walk_pattern(self, pattern);
        }

        fn expr(&mut self, expr: &'t Expr) {
            visit::walk_expr(self, expr);
            match &expr.kind {
                ExprKind::Local(local) | ExprKind::Super(local) => {
                    self.used.entry(*local).or_insert(Capture { span: expr.span, is_mutated: false });
                }
                ExprKind::Open { local, .. } => self.declared.push(*local),
                ExprKind::Closure(inner) => self.declared.extend(inner.capture_list.iter().map(|(local, _)| local)),
                ExprKind::InOut(place) | ExprKind::Assign { target: place, .. } => {
                    let root = std::iter::successors(Some(&**place), |place| mutated_base(self.cx, place)).last();
                    if let Some(ExprKind::Local(local)) = root.map(|root| &root.kind) {
                        self.used.entry(*local).and_modify(|capture| capture.is_mutated = true);
                    }
                }
                _ => {}
            }
        }
    }

    let mut finder = Finder { cx, used: IndexMap::new(), declared: Vec::new() };
    finder.function(&closure.function);
    finder.declared.sort_unstable();
    finder.used.retain(|local, _| finder.declared.binary_search(local).is_err());
    finder.used
}

impl Surroundings<'_> {
    fn is_sendable(&self, ty: apus_types::Ty) -> bool {
        self.resolver.is_sendable(ty, self.signature)
    }

    fn show(&self, ty: apus_types::Ty) -> String {
        ty.display_in(self.resolver.cx, self.signature).to_string()
    }

    /// Runs `action` under the signature of a local function.
    fn inside(&self, decl: DeclId, action: impl FnOnce(&Surroundings)) {
        let signature = self.resolver.cx.generic_signature(decl);
        action(&Surroundings { signature, ..*self });
    }
}
