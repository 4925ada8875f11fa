//! Taking one expression through every stage.

use apus_syntax::ast;
use apus_typed as typed;
use apus_types::Ty;

use super::apply::Applier;
use super::facts::Facts;
use super::host::{Expected, Host, Term};
use super::prepare::Builder;
use super::rewrites::select_rewrites;
use super::score::Penalty;
use super::solution::Solution;
use super::system::System;
use super::tree::{NodeId, NodeKind, Tree};

/// Checks an expression. After an error, reported now or earlier, the result has the error type.
pub fn check(host: &mut dyn Host, term: Term, expected: Expected) -> typed::Expr {
    let facts = Facts::new(host);
    let mut builder = Builder::new(facts);
    let root = builder.term(host, term);
    let span = builder.tree[root].span;
    // Applying a solution gives these locals their types. Without one, their other uses should not be blamed.
    for &(variable, _) in &builder.tree.open_locals {
        host.local(builder.tree.local(variable)).ty = Ty::error();
    }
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
        let noted = match solution.or_else(|| system.solve_converting_floats(root, converted, expected)) {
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
        for (node, rewrite) in select_rewrites(noted, stopped_at) {
            builder.rewrite(host, node, rewrite);
        }
    }
}

/// Reports a solution that Swift refuses to pick.
fn is_acceptable(system: &System, root: NodeId, expected: Expected, solution: &Solution) -> bool {
    if let Some(node) = solution.ambiguity {
        system.report_ambiguity(node);
        return false;
    }
    if matches!(expected, Expected::Anything) && is_heterogeneous(system.tree, root, solution) {
        let message = "a collection literal that is empty or has elements of different types needs its type written";
        system.host.diagnostics().error(system.tree[root].span, message);
        return false;
    }
    true
}

/// Whether the node is a collection literal that has fallen back to `Any`.
fn is_heterogeneous(tree: &Tree, node: NodeId, solution: &Solution) -> bool {
    let elements: Vec<NodeId> = match &tree[node].kind {
        NodeKind::Array(elements) => elements.clone(),
        NodeKind::Dictionary(pairs) => pairs.iter().map(|&(_, value)| value).collect(),
        _ => return false,
    };
    let types = solution.types();
    !solution.score.is_milder_than(Penalty::LastResort)
        || types[&node].as_nominal().and_then(|(_, args)| args.last().copied()) == Some(Ty::any())
            && elements.iter().any(|&element| tree[element].is_arithmetic)
            && !elements.iter().any(|element| types[element] == Ty::any())
}

/// Checks the `repeat` of a `for` loop. Gives the value of the selected element, and the count.
pub fn check_pack_elements(host: &mut dyn Host, expansion: &'static ast::Expr) -> (typed::Expr, Ty) {
    let checked = check(host, Term::PackElements(expansion), Expected::Anything);
    match checked.kind {
        typed::ExprKind::Tuple(mut pair) if pair.len() == 2 => {
            let count = pair[1].ty.metatype_instance().unwrap_or(Ty::error());
            (pair.swap_remove(0), count)
        }
        _ => (checked, Ty::error()),
    }
}
