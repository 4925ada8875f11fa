//! Matching the arguments of a call to parameters, by labels alone.

use std::ops::Range;

use apus_types::{FunctionParam, ParamDecl};
use smallvec::SmallVec;
use ustr::Ustr;

use super::forms::without_optionals;
use super::tree::Argument;

/// For each parameter, the positions of its arguments. They are empty for a default, and any number for a variadic.
pub type Matching = SmallVec<[Range<usize>; 4]>;

#[derive(Clone, Copy)]
pub enum Mismatch {
    /// The position of a parameter.
    Missing(usize),
    /// The position of an argument.
    Extra(usize),
    Label {
        argument: usize,
        param: usize,
    },
}

/// The parameters of a declaration or, with no `decls`, of a function value.
#[derive(Clone, Copy)]
pub struct Parameters<'a> {
    pub types: &'a [FunctionParam],
    pub decls: &'a [ParamDecl],
}

impl Parameters<'_> {
    pub fn label(&self, index: usize) -> Option<Ustr> {
        self.decls.get(index).and_then(|param| param.label)
    }

    pub fn is_omissible(&self, index: usize) -> bool {
        takes_many(&self.types[index]) || self.decls.get(index).is_some_and(|param| param.default.is_some())
    }

    /// Whether the first trailing closure belongs to this parameter. `next` is the closure after it.
    fn takes_trailing_closure(&self, index: usize, next: Option<&Argument>) -> bool {
        if !self.is_omissible(index) {
            return true;
        }
        let mut later =
            (index + 1..self.types.len()).take_while(|&at| next.is_none_or(|next| next.label != self.label(at)));
        without_optionals(self.types[index].argument_type()).as_function().is_some()
            && later.all(|at| self.is_omissible(at))
    }

    /// Before Swift 6, a lone trailing closure goes to a later parameter that it fits as well, or that alone takes as
    /// many arguments.
    fn yields_to_later(&self, index: usize, count: u16) -> bool {
        let closure =
            |at: usize| without_optionals(self.types[at].argument_type()).as_function().map(|f| (f.params, f.result));
        let takes = |at: usize| closure(at).is_some_and(|(params, _)| params.len() == usize::from(count));
        let is_tuple = match closure(index).map(|(params, _)| params.as_slice()) {
            Some([only]) => count > 1 && (only.ty.as_tuple().is_some() || only.ty.is_type_parameter()),
            _ => false,
        };
        self.is_omissible(index)
            && (index + 1..self.types.len())
                .any(|at| closure(at) == closure(index) || takes(at) && !takes(index) && !is_tuple)
    }

    /// Whether the parameter at `index` takes the argument at `next`, the first that no earlier parameter has taken.
    fn claims(&self, index: usize, arguments: &[Argument], next: usize) -> bool {
        let Some(argument) = arguments.get(next) else { return false };
        let is_first_trailing = argument.is_trailing && (next == 0 || !arguments[next - 1].is_trailing);
        if !is_first_trailing {
            return argument.label == self.label(index) || argument.is_opened;
        }
        let following = arguments.get(next + 1);
        self.takes_trailing_closure(index, following)
            && !argument.scans_backward.is_some_and(|count| following.is_none() && self.yields_to_later(index, count))
    }

    pub fn match_arguments(&self, arguments: &[Argument]) -> Result<Matching, Mismatch> {
        let mut matching = Matching::new();
        let mut next = 0;
        for (index, param) in self.types.iter().enumerate() {
            let start = next;
            if self.claims(index, arguments, next) {
                next += 1;
                while takes_many(param) && arguments.get(next).is_some_and(|a| a.label.is_none() && !a.is_trailing) {
                    next += 1;
                }
            } else if !self.is_omissible(index) {
                let is_mislabeled = next < arguments.len() && arguments.len() - next >= self.required_from(index);
                return Err(if is_mislabeled {
                    Mismatch::Label { argument: next, param: index }
                } else {
                    Mismatch::Missing(index)
                });
            }
            matching.push(start..next);
        }
        if next < arguments.len() { Err(Mismatch::Extra(next)) } else { Ok(matching) }
    }

    fn required_from(&self, index: usize) -> usize {
        (index..self.types.len()).filter(|&at| !self.is_omissible(at)).count()
    }
}

/// The position of each argument's parameter.
pub fn parameter_positions(matching: &Matching) -> impl Iterator<Item = usize> {
    matching.iter().enumerate().flat_map(|(param, arguments)| arguments.clone().map(move |_| param))
}

fn takes_many(param: &FunctionParam) -> bool {
    param.is_variadic || param.ty.is_pack_expansion() || param.ty.as_pack().is_some()
}
