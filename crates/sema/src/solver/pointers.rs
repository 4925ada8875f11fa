//! The arguments that become pointers: other pointers, arrays, strings and `&place`.

use apus_types::{Known, ModuleId, Ty};

use super::constraint::{Kind, Outcome, Reason};
use super::facts::Pointer;
use super::forms::without_optionals;
use super::score::Penalty;
use super::system::System;
use super::tree::NodeId;
use super::variables::as_var;

/// What is passed to a C function.
#[derive(Clone, Copy)]
pub enum CArgument {
    Value(Ty),
    /// `&place`, with the type of the place.
    InOut(Ty),
}

impl System<'_> {
    pub fn convert_to_pointer(&mut self, node: NodeId, from: Ty, to: Ty, pointer: Pointer) -> Outcome {
        self.penalize(Penalty::ValueToPointer);
        let pointee = match (self.facts.pointer(from), from.array_element()) {
            (Some(source), _) if source.is_mutable || !pointer.is_mutable => source.pointee,
            (None, Some(element)) if !pointer.is_mutable => Some(element),
            (None, None) if !pointer.is_mutable && from == self.facts.string() => {
                let [signed, unsigned] = self.facts.bytes();
                let wants_unsigned = pointer.pointee.is_some_and(|ty| self.vars.shallow(ty) == unsigned);
                Some(if wants_unsigned { unsigned } else { signed })
            }
            _ => return Reason::NotEqual(from, to).at(node),
        };
        match (pointee, pointer.pointee) {
            (_, None) => Ok(()),
            (Some(from), Some(to)) => self.equate(node, from, to),
            (None, Some(_)) => Reason::NotEqual(from, to).at(node),
        }
    }

    /// `&place` as a pointer to it, or to its elements.
    pub fn convert_inout(&mut self, node: NodeId, place: Ty, to: Ty) -> Outcome {
        let (place, to) = (self.vars.shallow(place), without_optionals(self.vars.resolve(to)));
        if as_var(place).is_some() || as_var(to).is_some() {
            return self.suspend(node, Kind::InOutToPointer { place, to });
        }
        let Some(pointer) = self.facts.pointer(to) else {
            return Reason::NeedlessInOut(to).at(node);
        };
        self.penalize(Penalty::ValueToPointer);
        let Some(pointee) = pointer.pointee else { return Ok(()) };
        let is_whole_array = pointee == self.vars.resolve(place);
        self.produce(node, place.array_element().filter(|_| !is_whole_array).unwrap_or(place), pointee)
    }

    /// The type that an argument must fit for a parameter of a C function: the parameter's, or else a raw pointer.
    ///
    /// C functions take any pointer for one to bytes, and a pointer to integers for one to those of the other
    /// signedness (SE-0324).
    pub fn c_parameter_for(&mut self, passed: CArgument, parameter: Ty) -> Ty {
        let (CArgument::Value(argument) | CArgument::InOut(argument)) = passed;
        let (facts, argument) = (self.facts, self.vars.resolve(argument));
        let Some(target) = facts.pointer(without_optionals(parameter)) else { return parameter };
        let Some(wanted) = target.pointee else { return parameter };
        let given = match (facts.pointer(without_optionals(argument)), argument.array_element()) {
            (_, Some(element)) => Some(element),
            _ if matches!(passed, CArgument::InOut(_)) => Some(argument),
            (Some(source), _) => source.pointee,
            _ => return parameter,
        };
        if given.is_some_and(|given| given == wanted || given.has_var()) {
            return parameter;
        }
        if !facts.bytes().contains(&wanted) && !given.is_some_and(|given| self.differ_in_sign(given, wanted)) {
            return parameter;
        }
        self.penalize(Penalty::ValueToPointer);
        let raw =
            facts.known_type(if target.is_mutable { Known::UnsafeMutableRawPointer } else { Known::UnsafeRawPointer });
        if parameter.optional_payload().is_some() { Ty::optional(raw) } else { raw }
    }

    fn differ_in_sign(&self, one: Ty, other: Ty) -> bool {
        let name = |ty: Ty| {
            let decl = ty.nominal_decl().filter(|decl| decl.module == ModuleId::SWIFT)?;
            Some(self.facts.cx.decl(decl).name.as_str().trim_start_matches('U')).filter(|name| name.starts_with("Int"))
        };
        name(one).is_some() && name(one) == name(other)
    }
}
