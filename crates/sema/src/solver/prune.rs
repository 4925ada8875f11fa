//! Ruling out overloads by what is known of their arguments and result, without trying them.
//!
//! Outside the greedy pass, every test here errs towards keeping a candidate. It looks only at the outermost form of a
//! type.

use apus_types::{DeclFlags, DeclId, DeclKind, FunctionParam, Ty, TyKind};
use smallvec::SmallVec;

use super::arguments::parameter_positions;
use super::candidates::{Candidate, Shape};
use super::forms::{may_equal, without_optionals};
use super::literals::{LiteralKind, LiteralKinds};
use super::site::{Operand, Site};
use super::system::System;
use super::variables::as_var;

/// How well an argument suits a parameter, from worst to best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    Impossible,
    Possible,
    /// A literal that can have the parameter's type.
    Literal,
    /// A literal whose default type is the parameter's.
    DefaultLiteral,
    Exact,
}

/// How well a candidate suits a use.
#[derive(Clone, Copy)]
pub struct Suitability {
    pub worst: Fit,
    /// Higher is more promising.
    pub total: u32,
    pub uses_defaults: bool,
}

impl Fit {
    fn possible_if(is_possible: bool) -> Self {
        if is_possible { Self::Possible } else { Self::Impossible }
    }
}

fn may_be_void(ty: Ty) -> bool {
    ty.is_void() || ty.is_type_parameter() || as_var(ty).is_some()
}

impl System<'_> {
    /// `None` when the candidate cannot work.
    pub fn suitability(&self, site: &Site, candidate: Candidate) -> Option<Suitability> {
        let shape = candidate.shape;
        let mut found = Suitability { worst: Fit::Exact, total: 0, uses_defaults: false };
        let arguments = self.tree.arguments(site.node);
        let is_curried = shape.is_curried_on(site.written_base);
        let Some(parameters) = shape.parameters().filter(|_| !is_curried) else {
            let is_possible = match arguments {
                Some(arguments) if is_curried => matches!(arguments, [only] if only.label.is_none()),
                Some(_) => self.may_be_callable(shape.ty),
                None => is_curried || self.may_produce(site, shape),
            };
            found.worst = if arguments.is_some() || is_curried { Fit::Possible } else { Fit::Exact };
            return is_possible.then_some(found);
        };
        let operands = site.operands.as_deref().unwrap_or_default();
        let mut positions: SmallVec<[usize; 4]> = (0..operands.len()).collect();
        match arguments {
            Some(_) if site.is_operator && parameters.types.len() == operands.len() => {}
            Some(arguments) => {
                let matching = parameters.match_arguments(arguments).ok()?;
                found.uses_defaults = matching.iter().any(|arguments| arguments.is_empty());
                positions = parameter_positions(&matching).collect();
            }
            None if site.operands.is_some() && operands.len() == parameters.types.len() => {}
            None => {
                found.worst = Fit::Possible;
                let is_function = site.result.is_none_or(|ty| ty.as_function().is_some());
                return (is_function && (site.operands.is_none() || operands.len() == 1)).then_some(found);
            }
        }
        for (index, (&operand, position)) in operands.iter().zip(positions).enumerate() {
            let param = &parameters.types[position];
            let fit = match arguments.map(|arguments| self.tree.is_inout(arguments[index].value)) {
                Some(true) if !param.is_inout() => self.pointer_fit(param),
                Some(false) if param.is_inout() && !site.is_operator => Fit::Impossible,
                _ => self.fit(site, shape, operand, param),
            };
            if fit == Fit::Impossible {
                return None;
            }
            found.worst = found.worst.min(fit);
            found.total += fit as u32;
        }
        (arguments.is_none() || self.may_produce(site, shape)).then_some(found)
    }

    fn pointer_fit(&self, param: &FunctionParam) -> Fit {
        let ty = without_optionals(param.argument_type());
        Fit::possible_if(self.facts.pointer(ty).is_some() || ty.is_type_parameter())
    }

    fn may_be_callable(&self, ty: Ty) -> bool {
        let ty = without_optionals(ty);
        ty.nominal_decl().is_none()
            || self.facts.isolated_function(ty).is_some()
            || !self.facts.resolver.all_members(ty, "callAsFunction".into(), self.facts.signature).is_empty()
            || self.facts.is_marked(ty, DeclFlags::DYNAMIC_CALLABLE)
    }

    fn may_produce(&self, site: &Site, shape: &Shape) -> bool {
        let Some(expected) = site.result else { return true };
        if shape.decl.kind == DeclKind::Init || shape.decl.has(DeclFlags::IMPLICITLY_UNWRAPPED) {
            return true;
        }
        match shape.result.kind() {
            TyKind::Param { .. } if !expected.is_existential() => {
                self.facts.may_conform_to_all(expected, shape.protocols_of(shape.result))
            }
            _ if shape.result.is_variadic_list() => true,
            TyKind::Nominal { .. } | TyKind::Tuple(_) => may_equal(expected, shape.result),
            _ => true,
        }
    }

    /// A parameter's type as the base determines it, if it does.
    fn specialize(&self, site: &Site, shape: &Shape, ty: Ty) -> Option<Ty> {
        let base = site.base.filter(|base| !base.is_existential() && !shape.owns(ty.root()))?;
        let facts = &self.facts;
        let args = facts.cx.context_substitutions(base, shape.id, facts.signature)?;
        let specialized = facts.cx.substitute(ty, shape.signature, args, facts.signature);
        (as_var(specialized.root()).is_none() && !specialized.has_error()).then_some(specialized)
    }

    fn fit(&self, site: &Site, shape: &Shape, operand: Operand, param: &FunctionParam) -> Fit {
        let mut ty = param.argument_type();
        if ty.is_pack_expansion() || ty.is_variadic_list() {
            return Fit::Possible;
        }
        let mut is_concrete = !ty.has_param();
        if ty.is_type_parameter() {
            let Some(specialized) = self.specialize(site, shape, ty) else {
                return self.generic_fit(site, operand, shape.protocols_of(ty));
            };
            (ty, is_concrete) = (specialized, true);
        }
        if self.facts.isolated_function(without_optionals(ty)).is_some()
            || matches!(operand, Operand::Known(actual) if self.facts.isolated_function(actual).is_some())
        {
            return Fit::Possible;
        }
        let core = without_optionals(ty);
        let is_open = as_var(core).is_some() || !is_concrete && core.is_type_parameter();
        let is_possible = match operand {
            Operand::Known(actual) if is_concrete && actual == ty => return Fit::Exact,
            Operand::Arithmetic if is_concrete && self.facts.is_expressible_by(ty, LiteralKind::Integer) => {
                return Fit::Literal;
            }
            Operand::Unknown | Operand::Arithmetic => true,
            _ if is_open => true,
            Operand::Known(actual) if param.is_inout() => may_equal(actual, ty),
            Operand::Known(actual) => self.may_convert(site, actual, ty),
            Operand::Closure(count) => match core.as_function() {
                Some(function) => {
                    function.params.len() == count
                        || function.params.len() == 1 && (count > 1 || may_be_void(function.params[0].ty))
                }
                None => core.as_existential().is_some(),
            },
            Operand::KeyPath => {
                core.as_function().is_some()
                    || core.is_existential()
                    || self.facts.is_key_path(core)
                    || core == self.facts.any_hashable()
            }
            Operand::Literal(kinds) => return self.literal_fit(site, kinds, ty, is_concrete),
        };
        Fit::possible_if(is_possible)
    }

    /// The fit for a generic parameter of which only its protocols are known.
    fn generic_fit(&self, site: &Site, operand: Operand, protocols: &[DeclId]) -> Fit {
        let is_possible = match operand {
            Operand::Known(actual) if !actual.is_existential() => self.facts.may_conform_to_all(actual, protocols),
            // The greedy pass expects a literal to have its default type or that of the other operand.
            Operand::Literal(kinds) if site.is_operator && self.search.is_greedy() && site.is_anchored() => {
                let defaults =
                    kinds.iter().filter_map(LiteralKind::default_type).map(|known| self.facts.known_type(known));
                let others = site.operands.iter().flatten().filter_map(|other| match *other {
                    Operand::Known(ty) => Some(ty),
                    _ => None,
                });
                kinds.contains(LiteralKind::Nil)
                    || kinds.has_collection()
                    || others.chain(site.result).chain(defaults).any(|ty| self.facts.may_conform_to_all(ty, protocols))
            }
            Operand::Closure(_) => protocols.iter().all(|&protocol| !self.facts.excludes_wrappers(protocol)),
            _ => true,
        };
        Fit::possible_if(is_possible)
    }

    /// `ty` is concrete if no generic parameter in it is still to be inferred.
    fn literal_fit(&self, site: &Site, kinds: LiteralKinds, ty: Ty, is_concrete: bool) -> Fit {
        let expresses = |ty: Ty| kinds.iter().all(|kind| self.facts.is_expressible_by(ty, kind));
        if expresses(ty) {
            return match kinds.iter().next() {
                _ if !is_concrete || kinds.has_collection() || kinds.contains(LiteralKind::Nil) => Fit::Possible,
                Some(kind) if self.facts.is_default_type(ty, kind) => Fit::DefaultLiteral,
                _ => Fit::Literal,
            };
        }
        let core = without_optionals(ty);
        let is_wrapper = core.as_existential().is_some() || !site.is_operator && core == self.facts.any_hashable();
        let is_possible = core != ty && expresses(core)
            || is_wrapper
            || matches!(core.kind(), TyKind::Builtin(_))
            || self.facts.pointer(core).is_some() && kinds.iter().all(|kind| kind != LiteralKind::Integer);
        Fit::possible_if(is_possible)
    }

    fn may_convert(&self, site: &Site, from: Ty, to: Ty) -> bool {
        if let Some(payload) = to.optional_payload() {
            let from = from.optional_payload().unwrap_or(from);
            return as_var(from).is_some() || self.may_convert(site, from, payload);
        }
        match to.kind() {
            TyKind::Nominal { decl, .. } => {
                from.nominal_decl() == Some(*decl)
                    || self.facts.is_convertible_float(from) && self.facts.is_convertible_float(to)
                    || !self.facts.cx.decl(*decl).has(DeclFlags::FINAL) && self.facts.cx.is_class(*decl)
                    || matches!(from.kind(), TyKind::DynamicSelf(_))
                    || from.is_abstract() && self.facts.upcast(from, *decl).is_some()
                    || !site.is_operator && to == self.facts.any_hashable()
                    || (from.array_element().is_some()
                        || from == self.facts.string()
                        || self.facts.pointer(from).is_some())
                        && self.facts.pointer(to).is_some()
            }
            TyKind::Existential(existential) => {
                from.is_existential() || self.facts.may_conform_to_all(from, &existential.protocols)
            }
            TyKind::Metatype(_) | TyKind::ExistentialMetatype(_) => from.metatype_instance().is_some(),
            TyKind::Tuple(elements) => from.as_tuple().is_some_and(|own| own.len() == elements.len()),
            TyKind::Function(_) => from.as_function().is_some(),
            _ => true,
        }
    }
}
