//! Type checking of expressions.
//!
//! An expression goes through four steps:
//! 1. [`prepare`] looks up its names and yields a [`tree::Tree`].
//! 2. [`generate`] states its constraints. Each is decided at once if it can be, so most expressions end here.
//! 3. [`search`] guesses where propagation stops, in the order that [`decide`] gives, and [`rank`] picks the winner.
//! 4. [`apply`] builds the typed tree, or [`diagnose`] explains the failure.
//!
//! Scoring and ranking follow swiftc. The search runs in two passes: a greedy one, which commits to an overload that
//! matches its arguments exactly and to a variable's first bounds, and only if that fails a thorough one.
//!
//! There are no lvalue types. Mutability is checked afterwards, on the typed tree.

mod apply;
mod arguments;
mod bindings;
mod candidates;
mod closures;
mod constraint;
mod decide;
mod diagnose;
mod facts;
mod generate;
mod generics;
mod host;
mod literals;
mod overloads;
mod prepare;
mod prune;
mod rank;
mod relate;
mod score;
mod search;
mod system;
mod tree;
mod variables;

use apus_typed as typed;
use apus_types::Ty;

pub use host::{Expected, Host, Purpose, Term};

use apply::Applier;
use facts::Facts;
use prepare::Builder;
use score::{Penalty, Score};
use search::{Component, Solution};
use system::System;
use tree::{NodeId, NodeKind};

/// Checks an expression. After an error, reported now or earlier, the result has the error type.
pub fn check(host: &mut dyn Host, term: Term, expected: Expected) -> typed::Expr {
    let facts = Facts::new(host);
    let mut builder = Builder::new(facts);
    let root = builder.term(host, term);
    let Builder { mut tree, typed, .. } = builder;
    let span = tree[root].span;
    let failed = typed::Expr::new(typed::ExprKind::Discard, Ty::error(), span);
    if tree.has_error() || matches!(expected, Expected::Type(ty, _) | Expected::Optional(Some(ty)) if ty.has_error()) {
        return failed;
    }
    // Stands for the value after its conversion to what is expected.
    let converted = tree.push(NodeKind::Discard, span);
    let mut system = System::new(host, facts, &tree);
    let Some(solution) = solve(&mut system, root, converted, expected) else { return failed };
    let mut applier = Applier::new(system, &tree, typed, &solution);
    let value = applier.value_as(host, root, applier.type_of(converted));
    if applier.has_failed { failed } else { value }
}

fn solve(system: &mut System, root: NodeId, converted: NodeId, expected: Expected) -> Option<Solution> {
    let pass = |system: &mut System| {
        system.attempt(&Component::default(), None, Score::UNBOUNDED, |system| {
            system.generate_root(root, expected).map(|ty| system.set_type(converted, ty))
        })
    };
    let found = pass(system).or_else(|_| {
        system.search.become_thorough();
        pass(system)
    });
    let Some(solution) = found.ok().filter(|_| !system.search.is_exhausted()) else {
        system.report_failure(root);
        return None;
    };
    if let Some(node) = solution.ambiguity {
        system.report_ambiguity(node);
        return None;
    }
    let is_collection = matches!(system.tree[root].kind, NodeKind::Array(_) | NodeKind::Dictionary(_));
    if is_collection && matches!(expected, Expected::Anything) && !solution.score.is_milder_than(Penalty::LastResort) {
        let message = "a collection literal that is empty or has elements of different types needs its type written";
        system.host.diagnostics().error(system.tree[root].span, message);
        return None;
    }
    Some(solution)
}
