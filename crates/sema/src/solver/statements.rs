//! The statements of a closure, an `if` or a `switch`, which the host checks once the types around them are known.

use apus_diagnostics::{Diagnostic, Severity};
use apus_typed as typed;
use apus_types::{FunctionType, Ownership, Ty, TyFlags};

use super::constraint::{Kind, Outcome, Reason};
use super::forms::without_optionals;
use super::host::{BodyContext, Host};
use super::score::Penalty;
use super::solution::Record;
use super::system::System;
use super::tree::{Closure, NodeId, NodeKind, Tree};
use super::variables::as_var;

/// The statements of a closure, or an `if` or `switch`, as the host checked them for one choice of types.
pub struct CheckedStatements {
    node: NodeId,
    /// The types of the variables in scope.
    inputs: Vec<Ty>,
    context: BodyContext,
    /// The inputs, with the holes that the statements have filled.
    outputs: Vec<Ty>,
    pub result: Ty,
    pub statements: Vec<typed::Stmt>,
    pub diagnostics: Vec<Diagnostic>,
}

impl CheckedStatements {
    pub fn error_count(&self) -> usize {
        self.diagnostics.iter().filter(|diagnostic| diagnostic.severity == Severity::Error).count()
    }

    fn has_errors(&self) -> bool {
        self.result.has_error() || self.outputs.iter().any(|ty| ty.has_error()) || self.error_count() > 0
    }

    /// Whether checking again would give the same. It also would when asked for the result that was inferred.
    fn answers(&self, node: NodeId, inputs: &[Ty], context: BodyContext) -> bool {
        let fits = self.context == context
            || BodyContext { result: self.result, ..self.context } == context && !self.has_errors();
        self.node == node && self.inputs == inputs && fits
    }
}

impl System<'_> {
    /// The variables that must have types before a node's statements can be checked.
    pub fn statement_inputs(&self, node: NodeId) -> Vec<NodeId> {
        let mut variables = self.tree.inputs(node);
        variables.extend(self.tree.closure(node).into_iter().flat_map(|c| c.params.iter().map(|param| param.variable)));
        variables
    }

    /// The type that a node's statements produce, given the type of its [`Kind::Statements`].
    pub fn statement_result(&self, node: NodeId, ty: Ty) -> Ty {
        ty.as_function().filter(|_| self.tree.closure(node).is_some()).map_or(ty, |function| function.result)
    }

    /// Whether the node is a closure whose statements say nothing about its result, with no result builder to do so.
    pub fn returns_no_value(&self, node: NodeId, builder: Option<Ty>) -> bool {
        self.tree.closure(node).is_some_and(|closure| closure.never_returns_value) && builder.is_none()
    }

    pub fn are_statements_ready(&self, node: NodeId, builder: Option<Ty>) -> bool {
        let needs_result = self.returns_no_value(node, builder);
        let own = self.type_of(node);
        (!needs_result || self.vars.is_ground(self.statement_result(node, own)))
            && self.statement_inputs(node).into_iter().all(|input| self.vars.is_ground(self.types[input.index()]))
    }

    /// Has the host check a node's statements, unless it has with the same types.
    pub fn check_statements(&mut self, node: NodeId, ty: Ty, builder: Option<Ty>) -> Outcome {
        let (written_builder, builder) = (builder, builder.map(|builder| self.with_holes(builder)));
        let result = self.statement_result(node, ty);
        let expected = self.with_holes(result);
        if self.returns_no_value(node, builder) && !without_optionals(expected).is_void() {
            self.penalize(Penalty::FunctionConversion);
        }
        let thrown = ty.as_function().map_or(Ty::never(), |function| self.vars.resolve(function.thrown));
        let variables = self.statement_inputs(node);
        let inputs: Vec<Ty> = variables.iter().map(|v| self.with_holes(self.types[v.index()])).collect();
        let context = BodyContext {
            result: expected,
            thrown,
            is_async: ty.as_function().is_some_and(|function| function.is_async),
            builder,
        };
        let known = self.statements.iter().position(|checked| checked.answers(node, &inputs, context));
        let index = known.unwrap_or_else(|| self.check_anew(node, &variables, inputs, context));
        if self.statements[index].has_errors() {
            return Reason::Statements(index).at(node);
        }
        for (position, &variable) in variables.iter().enumerate() {
            let (given, inferred) = (self.statements[index].inputs[position], self.statements[index].outputs[position]);
            if inferred.has_var() {
                self.apply_default(variable)?;
                return self.suspend(node, Kind::Statements { ty, builder: written_builder });
            }
            if given != inferred {
                self.produce(variable, inferred, self.types[variable.index()])?;
            }
        }
        self.record(node, Record::Statements(index));
        self.produce(node, self.statements[index].result, result)
    }

    /// Gives the index of the outcome in [`System::statements`].
    fn check_anew(&mut self, node: NodeId, variables: &[NodeId], inputs: Vec<Ty>, context: BodyContext) -> usize {
        let tree = self.tree;
        let locals: Vec<_> = variables.iter().map(|&variable| tree.local(variable)).collect();
        for (&local, &ty) in locals.iter().zip(&inputs) {
            self.host.local(local).ty = ty;
        }
        if let (Some(closure), Some(function)) = (tree.closure(node), self.type_of(node).as_function()) {
            set_param_kinds(self.host, tree, closure, function);
        }
        let host = &mut *self.host;
        let ((statements, result), diagnostics) =
            host.diagnostics().capture(tree[node].span, || check_in_host(host, tree, node, &locals, context));
        let outputs = locals.iter().map(|&local| self.host.local(local).ty).collect();
        self.statements.push(CheckedStatements { node, inputs, outputs, context, result, statements, diagnostics });
        self.statements.len() - 1
    }

    /// Gives a default to a part of a parameter's type that the statements have left open.
    fn apply_default(&mut self, variable: NodeId) -> Outcome {
        let own = self.types[variable.index()];
        let default = self.frame.pending.iter().find_map(|constraint| match constraint.kind {
            Kind::Default { ty, default } if self.vars.free(ty).is_some_and(|var| self.vars.occurs(var, own)) => {
                Some((ty, default))
            }
            _ => None,
        });
        default.map_or(Reason::Uninferred.at(variable), |(ty, default)| self.equate(variable, ty, default))
    }

    /// The type with its free variables numbered from zero, as the host expects holes.
    fn with_holes(&self, ty: Ty) -> Ty {
        let mut holes = Vec::new();
        self.vars.resolve(ty).transform(TyFlags::VAR, &mut |part| {
            let var = as_var(part)?;
            if !holes.contains(&var) {
                holes.push(var);
            }
            holes.iter().position(|&hole| hole == var).map(|hole| Ty::var(hole as u32))
        })
    }
}

/// Makes each parameter's local as mutable as the closure's type says.
pub fn set_param_kinds(host: &mut dyn Host, tree: &Tree, closure: &Closure, function: &FunctionType) {
    for (written, param) in closure.params.iter().zip(function.params.iter()) {
        host.local(tree.local(written.variable)).kind = match param.ownership {
            Ownership::InOut if closure.params.len() == function.params.len() => typed::LocalKind::Inout,
            _ if written.ownership == Ownership::Owned => typed::LocalKind::Var,
            _ => typed::LocalKind::Let,
        };
    }
}

fn check_in_host(
    host: &mut dyn Host,
    tree: &Tree,
    node: NodeId,
    locals: &[typed::LocalId],
    context: BodyContext,
) -> (Vec<typed::Stmt>, Ty) {
    let mut checked = (Vec::new(), Ty::error());
    host.with_locals(locals, &mut |host| match &tree[node].kind {
        NodeKind::Branches(statement, _) => {
            let value = host.check_branches(statement, context.result);
            let ty = value.ty;
            checked = (vec![typed::Stmt::new(typed::StmtKind::Produce(value), statement.span)], ty);
        }
        NodeKind::Closure(closure) => {
            if let Some(source) = closure.source {
                checked = host.check_closure_body(source, context);
            }
        }
        _ => {}
    });
    checked
}
