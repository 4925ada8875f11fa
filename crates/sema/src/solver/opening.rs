//! When an existential argument is opened, so that a generic parameter stands for the type of its contents.

use apus_types::{ModuleId, Ty};

use super::candidates::Shape;
use super::constraint::Conversion;
use super::relate::without_optionals;
use super::system::System;
use super::tree::{Argument, NodeKind};

/// The generic parameter that a parameter has for its type, its payload or its instance type, unless another has too.
fn openable_parameter(shape: &Shape, position: usize) -> Option<Ty> {
    let params = shape.params?;
    let declared = without_optionals(params[position].ty);
    let generic = declared.metatype_instance().unwrap_or(declared);
    let is_alone = params.iter().enumerate().all(|(other, param)| other == position || param.ty != generic);
    (generic.depth() == 1 && shape.owns(generic) && is_alone).then_some(generic)
}

impl System<'_> {
    /// Whether an argument of this type must be opened to meet a requirement.
    pub fn is_openable(&self, ty: Ty) -> bool {
        ty.is_existential() && ![Ty::any_error(), Ty::any_object(), Ty::any()].contains(&ty)
    }

    pub fn opens(&self, shape: &Shape, position: usize, argument: &Argument) -> bool {
        let from = self.type_of(argument.value);
        let Some(generic) = from.is_existential().then(|| openable_parameter(shape, position)).flatten() else {
            return false;
        };
        let params = shape.params.unwrap_or_default();
        let is_metatype = from.metatype_instance().is_some();
        if is_metatype != (without_optionals(params[position].ty) != generic) {
            return false;
        }
        let conforms = |&protocol| !is_metatype && self.facts.conforms(self.vars.resolve(from), protocol);
        if argument.is_opened || !shape.protocols_of(generic).iter().all(conforms) {
            return true;
        }
        // Swift 6, in which the library is written, also opens what would fit as it is. The library's functions mean the
        // same either way, unless they take a type.
        let is_shared = (params.iter().enumerate())
            .any(|(other, param)| other != position && param.ty.contains(|part| part == generic));
        let result = without_optionals(shape.result);
        (self.facts.resolver.has_feature("ImplicitOpenExistentials") || self.facts.cx.module() == ModuleId::SWIFT)
            && (is_metatype || shape.id.module != ModuleId::SWIFT)
            && !is_shared
            && (result.root() == generic || !result.contains(|part| part == generic))
            && !matches!(self.tree[argument.value].kind, NodeKind::Coerce(..))
    }
}

/// How an argument is passed that may yet turn out to be an existential.
pub fn argument_conversion(shape: &Shape, position: usize) -> Conversion {
    let may_open = openable_parameter(shape, position).is_some_and(|generic| {
        !shape.protocols_of(generic).is_empty() && !shape.result.contains(|part| part == generic)
    });
    if may_open { Conversion::OpeningArgument } else { Conversion::Argument }
}
