//! The constraints of each kind of expression.

use std::borrow::Cow;

use apus_typed::CastKind;
use apus_types::{DeclId, List, TupleElement, Ty};
use ustr::ustr;

use super::constraint::{Conversion, Derivation, Kind, Outcome, Reason, Route};
use super::host::{Expected, Purpose};
use super::literals::LiteralKind;
use super::passes::{LONG_CHAIN, Pass};
use super::solution::Record;
use super::system::System;
use super::tree::{Argument, NodeId, NodeKind, Reference, Scope};
use super::variables::as_var;

impl System<'_> {
    /// Constrains a whole expression, and gives the type that it is to be converted to.
    pub fn generate_root(&mut self, root: NodeId, expected: Expected) -> Outcome<Ty> {
        for &(variable, ty) in &self.tree.open_locals {
            let ty = self.open_holes(variable, ty)?;
            self.set_type(variable, ty);
        }
        let ty = self.generate(root)?;
        match expected {
            Expected::Anything => Ok(ty),
            Expected::Type(target, purpose) => {
                let target = self.open_holes(root, target)?;
                self.convert(root, ty, target, Conversion::Contextual(purpose))?;
                Ok(target)
            }
            Expected::Opaque(target, purpose, bounds) => {
                let target = self.open_opaque(root, target, bounds)?;
                self.convert(root, ty, target, Conversion::Contextual(purpose))?;
                Ok(target)
            }
            Expected::Optional(None) => self.payload(root, ty).map(|_| ty),
            Expected::Optional(Some(payload)) => {
                let target = Ty::optional(self.open_holes(root, payload)?);
                self.convert(root, ty, target, Conversion::Contextual(Purpose::Initialization))?;
                Ok(target)
            }
            Expected::Sequence { protocol, element } => {
                if self.vars.shallow(ty).is_existential() {
                    return Ok(ty);
                }
                self.conform(root, ty, protocol)?;
                if let Some(element) = element {
                    let target = self.open_holes(root, element)?;
                    let element = self.associated(root, ty, ustr("Element"))?;
                    self.convert(root, element, target, Conversion::Contextual(Purpose::Pattern))?;
                }
                Ok(ty)
            }
        }
    }

    /// Gives each hole of `target` a variable that meets the constraints of the existential at its place in `bounds`.
    fn open_opaque(&mut self, root: NodeId, target: Ty, bounds: List<Ty>) -> Outcome<Ty> {
        // In one tuple, the holes get the same variables alone as they do in the target.
        let holes = (0..bounds.len() as u32).map(Ty::var);
        let opened = self.open_holes(root, Ty::tuple(holes.chain([target])))?;
        let opened: Vec<Ty> = opened.as_tuple().into_iter().flatten().map(|element| element.ty).collect();
        for (&hole, bound) in opened.iter().zip(bounds) {
            bound.as_existential().map_or(Ok(()), |bound| self.erase(root, hole, bound))?;
        }
        Ok(opened[bounds.len()])
    }

    pub fn generate(&mut self, node: NodeId) -> Outcome<Ty> {
        let tree = self.tree;
        let ty = match &tree[node].kind {
            NodeKind::Reference(reference) => return self.generate_reference(node, reference),
            NodeKind::Apply { callee, .. } => return self.generate_apply(node, *callee),
            NodeKind::Closure(closure) => return self.generate_closure(node, closure),
            NodeKind::Literal(literal) => self.literal(node, LiteralKind::of(literal))?,
            NodeKind::Interpolation(_) => self.literal(node, LiteralKind::Interpolation)?,
            NodeKind::Array(elements) => self.generate_array(node, elements)?,
            NodeKind::Dictionary(pairs) => self.generate_dictionary(node, pairs)?,
            NodeKind::Tuple(elements) => self.generate_tuple(elements)?,
            NodeKind::Local(local, declared) if self.host.is_implicitly_unwrapped(*local) => {
                let ty = self.vars.fresh();
                self.require_unwrappable(node, *declared, ty)?;
                ty
            }
            NodeKind::Typed(_, ty) | NodeKind::Local(_, ty) | NodeKind::Super { ty, .. } => *ty,
            NodeKind::Use(variable) => self.types[variable.index()],
            NodeKind::Type(ty) => Ty::metatype(self.open_holes(node, *ty)?),
            NodeKind::ImplicitBase => Ty::metatype(self.vars.fresh()),
            NodeKind::ImplicitChain { base, chain } => self.generate_implicit_chain(*base, *chain)?,
            NodeKind::Discard | NodeKind::Variable(_) => self.vars.fresh(),
            NodeKind::Branches(..) => {
                let ty = self.vars.fresh();
                self.suspend(node, Kind::Statements { ty, builder: None })?;
                ty
            }
            NodeKind::TupleElement(base, index) => self.derived(node, *base, Derivation::TupleElement(*index))?,
            NodeKind::TypeOf(operand) => self.derived(node, *operand, Derivation::TypeOf)?,
            NodeKind::AssumeEscaping(operand) => self.derived(node, *operand, Derivation::Escaping)?,
            NodeKind::OptionalChain(operand) | NodeKind::TryOptional(operand) => {
                Ty::optional(self.derived(node, *operand, Derivation::Flattened)?)
            }
            NodeKind::InOut(operand)
            | NodeKind::TryForce(operand)
            | NodeKind::Consume(operand)
            | NodeKind::Copy(operand) => self.generate(*operand)?,
            NodeKind::Force(operand) | NodeKind::BindOptional(operand) => {
                let optional = self.generate(*operand)?;
                self.payload(node, optional)?
            }
            NodeKind::Assign { target, value } => self.generate_assignment(*target, *value)?,
            NodeKind::Ternary { condition, then, otherwise } => {
                self.generate_ternary(*condition, [*then, *otherwise])?
            }
            NodeKind::Coerce(operand, ty) => self.generate_coercion(node, *operand, *ty)?,
            NodeKind::Cast(kind, operand, target) => self.generate_cast(node, *kind, *operand, *target)?,
            NodeKind::Each(values) => self.derived(node, *values, Derivation::PackPattern)?,
            NodeKind::Expansion { pattern, shape, place } => self.generate_expansion(*pattern, *shape, *place)?,
            NodeKind::Error => return Reason::AlreadyReported.at(node),
        };
        self.set_type(node, ty);
        Ok(ty)
    }

    pub fn generate_as(&mut self, node: NodeId, to: Ty, how: Conversion) -> Outcome {
        let from = self.generate(node)?;
        self.convert(node, from, to, how)
    }

    fn generate_reference(&mut self, node: NodeId, reference: &Reference) -> Outcome<Ty> {
        let base = self.tree.base(node).map(|base| self.generate_operand(base)).transpose()?;
        let result = self.generate_arguments(node)?;
        let first = reference.arguments.iter().flatten().next().map(|first| self.type_of(first.value));
        let first = first.filter(|&ty| !self.facts.is_convertible_float(ty));
        match (&reference.scope, base) {
            (Scope::Decls(Cow::Borrowed(decls)), _) => {
                self.require_one_of(node, None, self.facts.globals(decls).taking(first), Route::Named)?
            }
            (Scope::Decls(decls), _) => self.require_one_of(node, None, self.facts.candidates(decls), Route::Named)?,
            (Scope::Operator(fixity), _) => {
                let candidates =
                    self.operator_candidates(node, self.facts.operators(reference.name, *fixity).taking(first));
                self.require_one_of(node, None, candidates, Route::Named)?;
            }
            (Scope::Delegate { .. }, Some(base)) => self.require_member(node, Ty::metatype(base))?,
            (_, base) => self.require_member(node, base.unwrap_or(Ty::error()))?,
        }
        Ok(result)
    }

    fn generate_apply(&mut self, node: NodeId, callee: NodeId) -> Outcome<Ty> {
        let callee = self.generate(callee)?;
        let result = self.generate_arguments(node)?;
        self.require_call(node, callee)?;
        Ok(result)
    }

    /// The chain has the type in which its `.name` is looked up, and its value must convert to that.
    fn generate_implicit_chain(&mut self, base: NodeId, chain: NodeId) -> Outcome<Ty> {
        let value = self.generate(chain)?;
        let ty = self.types[base.index()].metatype_instance().unwrap_or(value);
        self.require(chain, Kind::Derived { operand: ty, result: value, rule: Derivation::Receives })?;
        Ok(ty)
    }

    fn generate_operand(&mut self, node: NodeId) -> Outcome<Ty> {
        let start = self.frame.pending.len();
        let ty = self.generate(node)?;
        if self.search.pass == Pass::Piecewise
            && self.tree[node].chain_length >= LONG_CHAIN
            && !self.tree[node].is_arithmetic
        {
            self.solve_ahead(node, start)?;
        }
        Ok(ty)
    }

    /// Constrains the arguments of a node, and gives it a variable for its result.
    fn generate_arguments(&mut self, node: NodeId) -> Outcome<Ty> {
        for argument in self.tree.arguments(node).unwrap_or_default() {
            self.generate_operand(argument.value)?;
        }
        let result = self.vars.fresh();
        self.set_type(node, result);
        Ok(result)
    }

    fn generate_array(&mut self, node: NodeId, elements: &[NodeId]) -> Outcome<Ty> {
        let ty = self.literal(node, LiteralKind::Array)?;
        self.generate_elements(node, ty, "ArrayLiteralElement", Ty::any(), elements.iter().copied())?;
        Ok(ty)
    }

    fn generate_dictionary(&mut self, node: NodeId, pairs: &[(NodeId, NodeId)]) -> Outcome<Ty> {
        let ty = self.literal(node, LiteralKind::Dictionary)?;
        self.generate_elements(node, ty, "Key", self.facts.any_hashable(), pairs.iter().map(|&(key, _)| key))?;
        self.generate_elements(node, ty, "Value", Ty::any(), pairs.iter().map(|&(_, value)| value))?;
        Ok(ty)
    }

    fn generate_elements(
        &mut self,
        node: NodeId,
        collection: Ty,
        name: &str,
        default: Ty,
        mut elements: impl Iterator<Item = NodeId>,
    ) -> Outcome {
        let ty = self.associated(node, collection, ustr(name))?;
        self.require(node, Kind::Default { ty, default })?;
        elements.try_for_each(|element| self.generate_as(element, ty, Conversion::Join))
    }

    fn generate_tuple(&mut self, elements: &[Argument]) -> Outcome<Ty> {
        let element = |element: &Argument| Ok(TupleElement { label: element.label, ty: self.generate(element.value)? });
        Ok(Ty::labeled_tuple(elements.iter().map(element).collect::<Outcome<Vec<_>>>()?))
    }

    fn generate_assignment(&mut self, target: NodeId, value: NodeId) -> Outcome<Ty> {
        let (to, from) = (self.generate(target)?, self.generate(value)?);
        match self.tree[target].kind {
            NodeKind::Discard => self.equate(value, to, from)?,
            _ => self.convert(value, from, to, Conversion::Assignment)?,
        }
        Ok(Ty::void())
    }

    fn generate_ternary(&mut self, condition: NodeId, branches: [NodeId; 2]) -> Outcome<Ty> {
        self.generate_as(condition, self.facts.bool(), Conversion::Contextual(Purpose::Condition))?;
        let ty = self.vars.fresh();
        branches.into_iter().try_for_each(|branch| self.generate_as(branch, ty, Conversion::Join))?;
        Ok(ty)
    }

    fn generate_coercion(&mut self, node: NodeId, operand: NodeId, written: Ty) -> Outcome<Ty> {
        let ty = self.open_holes(node, written)?;
        self.generate_as(operand, ty, Conversion::Coercion)?;
        Ok(ty)
    }

    fn generate_cast(&mut self, node: NodeId, kind: CastKind, operand: NodeId, target: Ty) -> Outcome<Ty> {
        let from = self.generate(operand)?;
        let target = self.open_holes(node, target)?;
        if target.has_var() {
            self.record(node, Record::NamedType(target));
            self.convert(node, target, from, Conversion::Plain)?;
        }
        Ok(match kind {
            CastKind::Is => self.facts.bool(),
            CastKind::Conditional => Ty::optional(target),
            CastKind::Forced => target,
        })
    }

    fn literal(&mut self, node: NodeId, kind: LiteralKind) -> Outcome<Ty> {
        let ty = self.vars.fresh();
        self.require_literal(node, ty, kind).map(|()| ty)
    }

    fn derived(&mut self, node: NodeId, operand: NodeId, rule: Derivation) -> Outcome<Ty> {
        let operand = self.generate(operand)?;
        let result = self.vars.fresh();
        self.derive(node, operand, result, rule).map(|()| result)
    }

    /// Requires a type to be optional, and gives what it wraps.
    fn payload(&mut self, node: NodeId, optional: Ty) -> Outcome<Ty> {
        let optional = self.vars.shallow(optional);
        match optional.as_nominal() {
            Some((DeclId::OPTIONAL, args)) => Ok(args[0]),
            _ if as_var(optional).is_some() => {
                let payload = self.vars.fresh();
                self.equate(node, optional, Ty::optional(payload)).map(|()| payload)
            }
            _ => Reason::NotOptional(optional).at(node),
        }
    }
}
