//! Closures, whose bodies are entered only once their context is known.

use apus_diagnostics::{Diagnostic, Severity};
use apus_typed as typed;
use apus_types::{Convention, FunctionIsolation, FunctionParam, FunctionType, Ownership, Ty, TyFlags};

use super::constraint::{Constraint, Conversion, Derivation, Kind, Outcome, Reason};
use super::forms::{has_labels, without_optionals};
use super::host::{BodyContext, Host, Purpose};
use super::score::Penalty;
use super::system::{Record, System};
use super::tree::{Closure, ClosureBody, NodeId, NodeKind, Tree};
use super::variables::as_var;

/// The statements of a closure, or an `if` or `switch`, as the host checked them for one choice of types.
pub struct CheckedStatements {
    node: NodeId,
    /// The types of the variables in scope.
    inputs: Vec<Ty>,
    context: BodyContext,
    /// The same, with the holes that the statements have filled.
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
}

impl System<'_> {
    pub fn generate_closure(&mut self, node: NodeId, closure: &Closure) -> Outcome<Ty> {
        for capture in &closure.captures {
            let mut ty = self.generate(capture.value)?;
            if capture.is_weak {
                let payload = self.vars.fresh();
                self.derive(capture.value, ty, payload, Derivation::Flattened)?;
                ty = Ty::optional(payload);
            }
            self.set_type(capture.variable, ty);
        }
        let ty = self.vars.fresh();
        self.set_type(node, ty);
        if let Some(var) = as_var(ty) {
            self.vars.update(var, |info| info.closure = Some(node));
        }
        self.suspend(node, Kind::Closure).map(|()| ty)
    }

    /// Gives a closure its type, taking from `context` what it does not declare, and constrains its body.
    pub fn resolve_closure(&mut self, node: NodeId, context: Option<Ty>) -> Outcome {
        let Some(closure) = self.tree.closure(node) else { return Ok(()) };
        if closure.key_path.is_some() {
            return self.resolve_key_path(node, context);
        }
        let context = context.and_then(Ty::as_function);
        let builder = self.builder.take_if(|(closure, _)| *closure == node).map(|(_, builder)| builder);
        let params = self.closure_params(node, closure, context)?;
        let result = match (closure.result, context) {
            (Some(written), _) => self.open_holes(node, written)?,
            (None, Some(context)) => context.result,
            (None, None) => self.vars.fresh(),
        };
        let caught = context.map(|context| self.vars.shallow(context.thrown));
        let ty = Ty::function(FunctionType {
            params: params.into_iter().collect(),
            result,
            thrown: caught.filter(|&ty| !ty.is_never() && as_var(ty).is_none()).unwrap_or(closure.thrown),
            is_async: closure.is_async || context.is_some_and(|context| context.is_async),
            is_escaping: context.is_none_or(|context| context.is_escaping),
            convention: context.map_or(Convention::Swift, |context| context.convention),
            isolation: context
                .map(|context| context.isolation)
                .or(closure.global_actor.map(FunctionIsolation::Global))
                .unwrap_or_default(),
            is_sendable: closure.is_sendable || context.is_some_and(|context| context.is_sendable),
            has_sending_result: context.is_some_and(|context| context.has_sending_result),
        });
        let own = self.release_closure(node);
        self.equate(node, own, ty)?;
        match closure.body {
            ClosureBody::Expression { value, has_return: true } => {
                self.generate_as(value, result, Conversion::Contextual(Purpose::Return))
            }
            ClosureBody::Expression { value, .. } if builder.is_none() => {
                self.generate_as(value, result, Conversion::ImplicitResult)
            }
            _ => {
                if closure.never_returns_value && builder.is_none() {
                    self.require(
                        node,
                        Kind::Default { ty: without_optionals(self.vars.resolve(result)), default: Ty::void() },
                    )?;
                }
                self.suspend(node, Kind::Statements { ty, builder })
            }
        }
    }

    /// The variable for the type of a closure, which may now be bound.
    pub fn release_closure(&mut self, node: NodeId) -> Ty {
        let own = self.type_of(node);
        if let Some(var) = as_var(own) {
            self.vars.update(var, |info| info.closure = None);
        }
        own
    }

    fn closure_params(
        &mut self,
        node: NodeId,
        closure: &Closure,
        context: Option<&FunctionType>,
    ) -> Outcome<Vec<FunctionParam>> {
        let count = closure.params.len();
        let given = context.map_or(&[][..], |context| context.params.as_slice());
        let is_destructuring = given.len() == 1 && count != 1;
        let given: Vec<FunctionParam> = match given {
            [tuple] if is_destructuring => self.destructure(node, tuple.ty, count)?,
            _ if given.len() == count => given.to_vec(),
            _ if context.is_none() => (0..count).map(|_| FunctionParam::new(self.vars.fresh())).collect(),
            _ => return Reason::ClosureArity { expected: given.len() }.at(node),
        };
        let mut params = Vec::with_capacity(count);
        for (written, given) in closure.params.iter().zip(given) {
            let mut param = given;
            if let Some(ty) = written.ty {
                param.ty = self.open_holes(written.variable, ty)?;
                param.is_variadic = written.is_variadic;
                param.is_isolated |= written.is_isolated;
                if !given.is_inout() && self.vars.shallow(given.ty).as_function().is_some() {
                    self.equate(written.variable, param.ty, given.ty)?;
                }
            }
            if written.ownership != Ownership::Borrowed {
                param.ownership = written.ownership;
            }
            if is_destructuring {
                self.equate(written.variable, param.ty, given.ty)?;
            }
            self.set_type(written.variable, param.ty);
            params.push(param);
        }
        Ok(context.filter(|_| is_destructuring).map_or(params, |context| context.params.to_vec()))
    }

    /// The elements of the one tuple that a closure of several parameters receives.
    fn destructure(&mut self, node: NodeId, tuple: Ty, count: usize) -> Outcome<Vec<FunctionParam>> {
        let tuple = self.vars.shallow(tuple);
        if as_var(tuple).is_none() && tuple.as_tuple().is_none_or(|elements| elements.len() != count) {
            return Reason::ClosureArity { expected: tuple.as_tuple().map_or(1, <[_]>::len) }.at(node);
        }
        if count == 0 {
            self.penalize(Penalty::FunctionConversion);
        }
        let elements: Vec<Ty> = (0..count).map(|_| self.vars.fresh()).collect();
        let unlabeled = Ty::tuple(elements.iter().copied());
        let brings_labels = |constraint: &Constraint| match constraint.kind {
            Kind::Convert { from, to, .. } => self.vars.shallow(to) == tuple && has_labels(self.vars.shallow(from)),
            _ => false,
        };
        if as_var(tuple).is_some() && self.frame.pending.iter().any(brings_labels) {
            // The tuple keeps the labels of another argument if something needs them.
            self.convert(node, tuple, unlabeled, Conversion::Plain)?;
            for (index, &element) in elements.iter().enumerate() {
                self.derive(node, tuple, element, Derivation::TupleElement(index))?;
            }
        } else {
            self.equate(node, tuple, unlabeled)?;
        }
        Ok(elements.into_iter().map(FunctionParam::new).collect())
    }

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

    /// Has the host check a node's statements, unless it has with the same types.
    pub fn check_statements(&mut self, node: NodeId, ty: Ty, builder: Option<Ty>) -> Outcome {
        let (written_builder, builder) = (builder, builder.map(|builder| self.with_holes(builder)));
        let result = self.statement_result(node, ty);
        let expected = self.with_holes(result);
        if self.tree.closure(node).is_some_and(|closure| closure.never_returns_value)
            && builder.is_none()
            && !without_optionals(expected).is_void()
        {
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
        let known = self.statements.iter().position(|checked| {
            let fits = checked.context == context
                || BodyContext { result: checked.result, ..checked.context } == context && !checked.has_errors();
            checked.node == node && checked.inputs == inputs && fits
        });
        let index = known.unwrap_or(self.statements.len());
        if known.is_none() {
            for (&variable, &ty) in variables.iter().zip(&inputs) {
                self.host.local(self.tree.local(variable)).ty = ty;
            }
            self.mark_inout_params(node);
            let (tree, host) = (self.tree, &mut *self.host);
            let locals: Vec<_> = variables.iter().map(|&variable| tree.local(variable)).collect();
            let ((statements, result), diagnostics) =
                host.diagnostics().capture(tree[node].span, || check_in_host(host, tree, node, &locals, context));
            let outputs = locals.iter().map(|&local| self.host.local(local).ty).collect();
            self.statements.push(CheckedStatements { node, inputs, outputs, context, result, statements, diagnostics });
        }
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

    fn mark_inout_params(&mut self, node: NodeId) {
        if let (Some(closure), Some(function)) = (self.tree.closure(node), self.type_of(node).as_function()) {
            set_param_kinds(self.host, self.tree, closure, function);
        }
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
