//! Type checking of expressions.
//!
//! An expression goes through four steps:
//! 1. [`prepare`] looks up its names and yields a [`tree::Tree`].
//! 2. [`generate`] states its constraints. Each is decided at once if it can be, so most expressions end here.
//! 3. [`search`] guesses where propagation stops, in the order that [`decide`] gives, and [`rank`] picks the winner.
//! 4. [`apply`] builds the typed tree, or [`diagnose`] explains the failure.
//!
//! Scoring and ranking follow swiftc. The search runs in [passes](search::Pass): a greedy one, which commits to an
//! overload that matches its arguments exactly and to a variable's first bounds, and only if that fails a thorough one.
//!
//! There are no lvalue types. Mutability is checked afterwards, on the typed tree.

mod apply;
mod arguments;
mod bindings;
mod blame;
mod bounds;
mod branch;
mod bridging;
mod calls;
mod candidates;
mod choose;
mod closures;
mod components;
mod constraint;
mod convert;
mod decide;
mod derive;
mod diagnose;
mod dynamic;
mod facts;
mod favor;
mod forms;
mod generate;
mod generics;
mod host;
mod index;
mod key_paths;
mod literals;
mod localize;
mod members;
mod mutability;
mod opening;
mod overloads;
mod packs;
mod passes;
mod pointers;
mod prepare;
mod prune;
mod rank;
mod score;
mod search;
mod site;
mod solution;
mod specialization;
mod statements;
mod system;
mod tree;
mod unify;
mod variables;

use apus_typed as typed;
use apus_types::Ty;

pub use host::{BodyContext, Expected, Host, Purpose, Term};

pub use forms::without_optionals;
pub use packs::check_pack_elements;

use apply::Applier;
use dynamic::Rewrite;
use facts::Facts;
use prepare::Builder;
use score::Penalty;
use solution::Solution;
use system::System;
use tree::{NodeId, NodeKind};

/// Checks an expression. After an error, reported now or earlier, the result has the error type.
pub fn check(host: &mut dyn Host, term: Term, expected: Expected) -> typed::Expr {
    let facts = Facts::new(host);
    let mut builder = Builder::new(facts);
    let root = builder.term(host, term);
    let span = builder.tree[root].span;
    // Applying a solution gives them their types. Without one, their other uses should not be blamed.
    builder
        .tree
        .open_locals
        .iter()
        .for_each(|&(variable, _)| host.local(builder.tree.local(variable)).ty = Ty::error());
    let failed = typed::Expr::new(typed::ExprKind::Discard, Ty::error(), span);
    if builder.tree.has_error()
        || matches!(expected, Expected::Type(ty, _) | Expected::Optional(Some(ty)) if ty.has_error())
    {
        return failed;
    }
    // Stands for the value after its conversion to what is expected.
    let converted = builder.tree.push(NodeKind::Discard, span);
    loop {
        let mut system = System::new(host, facts, &builder.tree);
        let solution = system.solve_expression(root, Some(converted), expected);
        let stopped_at = system.search.failure.as_ref().map_or(root, |known| known.failure.node);
        let mut rewrites = match solution.or_else(|| system.solve_converting_floats(root, converted, expected)) {
            Some(solution) if is_acceptable(&system, root, expected, &solution) => {
                let mut applier = Applier::new(system, &builder.tree, builder.typed, &solution);
                let value = applier.value_as(host, root, applier.type_of(converted));
                return if applier.has_failed { failed } else { value };
            }
            Some(_) => return failed,
            None if system.rewrites.is_empty() => {
                system.report_failure(root);
                return failed;
            }
            None => system.rewrites,
        };
        // Of those that are a last resort, only the one that the search stopped at. Its arguments come before it.
        let nearest = rewrites.iter().copied().min_by_key(|&(node, _)| (node < stopped_at, node));
        rewrites.retain(|&(_, rewrite)| rewrite != Rewrite::ShadowedSubscript);
        rewrites.extend(nearest.filter(|_| rewrites.is_empty()));
        rewrites.sort_by_key(|&(node, _)| node);
        rewrites.dedup_by_key(|&mut (node, _)| node);
        rewrites.into_iter().for_each(|(node, rewrite)| builder.rewrite(host, node, rewrite));
    }
}

/// Reports a solution that Swift refuses to pick.
fn is_acceptable(system: &System, root: NodeId, expected: Expected, solution: &Solution) -> bool {
    if let Some(node) = solution.ambiguity {
        system.report_ambiguity(node);
        return false;
    }
    let is_heterogeneous = || {
        let is_any = |ty: Ty| ty == Ty::any();
        let elements: Vec<NodeId> = match &system.tree[root].kind {
            NodeKind::Array(elements) => elements.clone(),
            NodeKind::Dictionary(pairs) => pairs.iter().map(|pair| pair.1).collect(),
            _ => return false,
        };
        let types = solution.types();
        !solution.score.is_milder_than(Penalty::LastResort)
            || types[&root].as_nominal().and_then(|(_, args)| args.last().copied()).is_some_and(is_any)
                && elements.iter().any(|&element| system.tree[element].is_arithmetic)
                && !elements.iter().any(|element| is_any(types[element]))
    };
    if matches!(expected, Expected::Anything) && is_heterogeneous() {
        let message = "a collection literal that is empty or has elements of different types needs its type written";
        system.host.diagnostics().error(system.tree[root].span, message);
        return false;
    }
    true
}
