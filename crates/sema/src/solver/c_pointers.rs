//! The further pointers that a C function takes (SE-0324): any pointer for one to bytes, and a pointer to integers for
//! one to those of the other signedness.

use apus_types::{Known, Ty};

use super::relate::without_optionals;
use super::score::Penalty;
use super::system::System;

impl System<'_> {
    /// The type that an argument must fit for a parameter of a C function: the parameter's, or else a raw pointer.
    pub fn c_parameter_for(&mut self, argument: Ty, is_inout: bool, parameter: Ty) -> Ty {
        let (facts, argument) = (self.facts, self.vars.resolve(argument));
        let Some(target) = facts.pointer(without_optionals(parameter)) else { return parameter };
        let Some(wanted) = target.pointee else { return parameter };
        let given = match (facts.pointer(without_optionals(argument)), argument.array_element()) {
            (_, Some(element)) => Some(element),
            _ if is_inout => Some(argument),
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
            let decl = ty.nominal_decl().filter(|decl| decl.module == apus_types::ModuleId::SWIFT)?;
            Some(self.facts.cx.decl(decl).name.as_str().trim_start_matches('U')).filter(|name| name.starts_with("Int"))
        };
        name(one).is_some() && name(one) == name(other)
    }
}
