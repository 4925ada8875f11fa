//! Actor isolation and data-race safety, worked out on the typed tree.
//!
//! [`isolation`] gives each closure its actor and finds the places where code crosses from one to another. Those need
//! `await`, and under strict checking [`sharing`] and [`regions`] verify what is passed across them.

mod conformances;
mod initializers;
mod isolation;
mod regions;
mod sharing;

use apus_diagnostics::Span;
use apus_resolve::{Resolver, Scope};
use apus_typed::{Body, Call, Expr, ExprKind, Local, LocalId};
use apus_types::{Callable, Context, DeclFlags, DeclId, FunctionParam, GenericSignature, List, Ty};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::checks::Facts;
use crate::checks::throwing::Throwing;

/// The library function whose call stands for `#isolation`.
const CURRENT_ISOLATION: &str = "_currentIsolation";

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
    locals: &'a [Local],
    boundaries: &'a FxHashMap<Span, Boundary>,
    /// The closures made for `async let`.
    child_tasks: &'a FxHashSet<Span>,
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
            child_tasks: &facts.child_tasks,
        };
        sharing::check(&around, &body.function);
        regions::check(&around, callable, &body.function);
        if let Some(callable) = callable {
            initializers::check(&around, callable, &body.function);
        }
    }
}

/// `#isolation`, as a call that [`check`] replaces wherever the answer is known.
pub fn current_isolation(cx: &Context, span: Span) -> Option<Expr> {
    let callee = cx.library_decl(CURRENT_ISOLATION)?;
    let call = Call { callee, substitutions: List::EMPTY, base: None, arguments: Vec::new() };
    Some(Expr::new(ExprKind::Call(Box::new(call)), cx.interface_type(callee).as_function()?.result, span))
}

fn is_member_of_actor(cx: &Context, decl: DeclId) -> bool {
    cx.parent_nominal(decl).is_some_and(|owner| cx.decl(owner).has(DeclFlags::ACTOR))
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

impl Surroundings<'_> {
    fn is_sendable(&self, ty: Ty) -> bool {
        self.resolver.is_sendable(ty, self.signature)
    }

    /// Whether a local may be used from any domain: its type allows that, or it is `nonisolated(unsafe)`.
    fn is_free(&self, local: LocalId) -> bool {
        self.is_sendable(self.locals[local.index()].ty) || self.is_unchecked(local)
    }

    fn is_unchecked(&self, local: LocalId) -> bool {
        self.resolver.is_unchecked_local(self.locals[local.index()].span)
    }

    fn throwing(&self) -> Throwing<'static> {
        Throwing::new(self.resolver.cx, self.signature)
    }

    fn show(&self, ty: Ty) -> String {
        ty.display_in(self.resolver.cx, self.signature).to_string()
    }

    /// Runs `action` under the signature of a local function.
    fn inside(&self, decl: DeclId, action: impl FnOnce(&Surroundings)) {
        let signature = self.resolver.cx.generic_signature(decl);
        action(&Surroundings { signature, ..*self });
    }
}
