//! Committing a node to one declaration.

use apus_types::{DeclFlags, DeclKind, FunctionType, List, ModuleId, Ty};
use smallvec::SmallVec;

use super::arguments::Parameters;
use super::candidates::{Candidate, Home, Shape};
use super::constraint::{Kind, Outcome, Overload, Reason};
use super::forms::{without_metatype, without_optionals};
use super::score::Penalty;
use super::solution::{Choice, Record};
use super::system::System;
use super::tree::{NodeId, Scope};

/// A declaration as one use sees it.
pub struct Instance {
    pub shape: &'static Shape,
    pub args: SmallVec<[Ty; 4]>,
    /// The instance type of the base, once opened or looked through.
    pub base: Option<Ty>,
}

impl System<'_> {
    /// Commits the node to one declaration.
    pub fn choose(&mut self, node: NodeId, overload: &Overload, candidate: Candidate) -> Outcome {
        let shape = candidate.shape;
        let is_curried = shape.is_curried_on(overload.base);
        self.chosen[node.index()] = Some(shape);
        self.penalize_choice(node, candidate, is_curried);
        self.grant_access(node, |facts| facts.access(shape))?;
        // The root of a key path is a value like any other, even if it is a type or an existential.
        let is_any_value = self.facts.applies_key_path(shape);
        let mut base = overload.base.map(|base| self.vars.resolve(base));
        if candidate.is_in_payload {
            base = base.and_then(Ty::metatype_instance).map(|ty| Ty::metatype(without_optionals(ty)));
        }
        let contents = base.filter(|_| !is_any_value).and_then(|base| self.open_base(node, shape, base));
        let base = contents.or(base);
        let instance = self.instantiate(node, shape, if is_any_value { base } else { base.map(without_metatype) })?;
        let substitutions = List::new(&instance.args);
        self.record(node, Record::Choice(Choice { decl: shape.id, substitutions, base, route: overload.route }));

        let is_called = self.tree.arguments(node).is_some() && !is_curried;
        match shape.parameters().filter(|_| is_called) {
            Some(parameters) => self.call_declaration(node, &instance, parameters, contents),
            None => self.use_declaration(node, &instance, is_curried, contents),
        }
    }

    /// The contents of an existential base, if the member's type depends on them.
    fn open_base(&mut self, node: NodeId, shape: &Shape, base: Ty) -> Option<Ty> {
        let operand = self.tree.base(node).filter(|_| base.is_existential())?;
        let needs_contents =
            shape.is_in_protocol() || shape.decl.kind == DeclKind::Init || shape.result.has_dynamic_self();
        needs_contents.then(|| self.open_existential(operand, base))
    }

    /// A function or subscript that takes the node's arguments. `contents` are those of the base, if it was opened.
    fn call_declaration(
        &mut self,
        node: NodeId,
        instance: &Instance,
        parameters: Parameters,
        contents: Option<Ty>,
    ) -> Outcome {
        let shape = instance.shape;
        if let Some(contents) = contents
            && shape.id.module != ModuleId::SWIFT
            && !shape.signature.has_packs()
        {
            // No argument can be written for a parameter such as `KeyPath<Self, T>`.
            for param in parameters.types.iter().filter(|param| param.ty.nominal_decl().is_some()) {
                let ty = self.open_in(node, param.ty, instance)?;
                self.erase_contents(node, ty, [contents])?;
            }
        }
        let opened = self.pass_arguments(node, parameters, Some(instance))?;
        let own = self.types[node.index()];
        if self.tree.reference(node).is_some_and(|reference| matches!(reference.scope, Scope::Delegate { .. })) {
            return self.produce(node, Ty::void(), own);
        }
        let result = self.result_type(node, instance)?;
        let result = self.erase_contents(node, result, contents.into_iter().chain(opened))?;
        if shape.decl.has(DeclFlags::IMPLICITLY_UNWRAPPED) {
            self.require_unwrappable(node, result, own)
        } else {
            self.produce(node, result, own)
        }
    }

    /// Binds the generic parameters of a declaration: its context's to what the base says, the rest to variables.
    pub fn instantiate(&mut self, node: NodeId, shape: &'static Shape, base: Option<Ty>) -> Outcome<Instance> {
        let facts = self.facts;
        let mut args: SmallVec<[Ty; 4]> = SmallVec::new();
        if let Some(base) = base {
            let context = facts.cx.context_substitutions(base, shape.id, facts.signature);
            let Some(context) = context else { return Reason::NoMember(base).at(node) };
            for arg in context {
                args.push(self.without_open_members(node, arg)?);
            }
        } else if shape.home == Home::Free {
            let outer = &shape.signature.params[..shape.outer_params];
            args.extend(outer.iter().map(|param| facts.cx.reduce(param.argument(), facts.signature)));
        }
        while args.len() < shape.signature.params.len() {
            args.push(self.vars.fresh());
        }
        self.open_requirements(node, &shape.requirements, shape.signature, &args)?;
        if shape.is_generic() {
            self.default_thrown_types(node, shape, &args)?;
        }
        Ok(Instance { shape, args, base })
    }

    /// A type from a declaration, as one use of it sees it.
    pub fn open_in(&mut self, node: NodeId, ty: Ty, instance: &Instance) -> Outcome<Ty> {
        self.open(node, ty, instance.shape.signature, &instance.args)
    }

    /// A generic error type that no argument mentions is `Never`.
    fn default_thrown_types(&mut self, node: NodeId, shape: &Shape, args: &[Ty]) -> Outcome {
        let thrown =
            shape.params.unwrap_or_default().iter().filter_map(|param| param.ty.as_function()).map(|f| f.thrown);
        for position in thrown.filter_map(|thrown| shape.signature.position_of(thrown)) {
            self.require(node, Kind::Default { ty: args[position], default: Ty::never() })?;
        }
        Ok(())
    }

    fn penalize_choice(&mut self, node: NodeId, candidate: Candidate, is_curried: bool) {
        let shape = candidate.shape;
        let penalties = [
            (shape.decl.has(DeclFlags::UNAVAILABLE), Penalty::Unavailable),
            (self.tree[node].is_mutated && shape.is_read_only() && shape.is_in_protocol(), Penalty::LastResort),
            (is_curried || shape.decl.has(DeclFlags::DISFAVORED_OVERLOAD), Penalty::Disfavored),
            (candidate.is_in_payload, Penalty::MemberThroughOptional),
            (shape.decl.kind == DeclKind::Func && self.tree.arguments(node).is_none(), Penalty::UnappliedFunction),
        ];
        let applying = penalties.into_iter().filter_map(|(applies, penalty)| applies.then_some(penalty));
        applying.chain(candidate.handicap).for_each(|penalty| self.penalize(penalty));
    }

    fn result_type(&mut self, node: NodeId, instance: &Instance) -> Outcome<Ty> {
        let result = self.open_in(node, instance.shape.result, instance)?;
        Ok(result_for_base(instance.shape, result, instance.base.map(|base| self.tree.dynamic_self(node, base))))
    }

    /// A variable, or a function that is not being called.
    fn use_declaration(
        &mut self,
        node: NodeId,
        instance: &Instance,
        is_curried: bool,
        contents: Option<Ty>,
    ) -> Outcome {
        let shape = instance.shape;
        let mut ty = self.result_type(node, instance)?;
        if shape.params.is_some() {
            let function = self.open_in(node, shape.ty, instance)?;
            ty = function.as_function().map_or(function, |function| {
                Ty::function(self.facts.function_value(shape, FunctionType { result: ty, ..*function }, instance.base))
            });
        }
        if let Some(base) = instance.base.filter(|_| is_curried) {
            ty = Ty::function(self.facts.unapplied_method(base, ty));
        }
        let ty = self.erase_contents(node, ty, contents)?;
        if shape.params.is_some() || !shape.decl.has(DeclFlags::IMPLICITLY_UNWRAPPED) {
            return self.use_value(node, ty);
        }
        match self.tree.arguments(node) {
            Some(_) => self.require_call(node, ty.optional_payload().unwrap_or(ty)),
            None => self.require_unwrappable(node, ty, self.types[node.index()]),
        }
    }

    /// The node's name stands for a value, which the node may go on to call.
    pub fn use_value(&mut self, node: NodeId, ty: Ty) -> Outcome {
        match self.tree.arguments(node) {
            Some(_) => self.require_call(node, ty),
            None => self.produce(node, ty, self.types[node.index()]),
        }
    }
}

/// The result of a member for the base that it is used on, which may be a subclass of its own type.
pub fn result_for_base(shape: &Shape, result: Ty, base: Option<Ty>) -> Ty {
    match base {
        Some(base) if shape.decl.kind == DeclKind::Init => {
            if shape.decl.has(DeclFlags::FAILABLE) {
                Ty::optional(base)
            } else {
                base
            }
        }
        Some(base) if shape.result.has_dynamic_self() => result.with_dynamic_self(base),
        _ => result,
    }
}
