//! Opening an existential, so that a generic parameter stands for the type of its contents, and erasing that again.

use apus_typed as typed;
use apus_types::{
    AssociatedConstraint, DeclId, Existential, FunctionParam, FunctionType, ModuleId, Ty, TyFlags, TyKind,
};
use ustr::ustr;

use super::candidates::Shape;
use super::constraint::{Conversion, Outcome, Reason};
use super::facts::Facts;
use super::forms::{without_metatype, without_optionals};
use super::solution::Record;
use super::system::System;
use super::tree::{Argument, NodeId, NodeKind};

/// The generic parameter that a parameter has for its type, its payload or its instance type, unless another has too.
fn openable_parameter(shape: &Shape, position: usize) -> Option<Ty> {
    let params = shape.params?;
    let declared = without_optionals(params[position].ty);
    let generic = without_metatype(declared);
    let is_alone = params.iter().enumerate().all(|(other, param)| other == position || param.ty != generic);
    (generic.depth() == 1 && shape.owns(generic) && is_alone).then_some(generic)
}

/// Whether an argument of this type must be opened to meet a requirement.
pub fn is_openable(ty: Ty) -> bool {
    ty.is_existential() && ![Ty::any_error(), Ty::any_object(), Ty::any()].contains(&ty)
}

impl System<'_> {
    /// Whether the argument for the parameter at `position` is an existential that is opened for it.
    pub fn opens(&self, shape: &Shape, position: usize, argument: &Argument) -> bool {
        let from = self.type_of(argument.value);
        if !from.is_existential() {
            return false;
        }
        let Some(generic) = openable_parameter(shape, position) else { return false };
        let params = shape.params.unwrap_or_default();
        let is_metatype = from.metatype_instance().is_some();
        if is_metatype != (without_optionals(params[position].ty) != generic) {
            return false;
        }
        let conforms = |&protocol| !is_metatype && self.facts.conforms(self.vars.resolve(from), protocol);
        if argument.is_opened || !shape.protocols_of(generic).iter().all(conforms) {
            return true;
        }
        // Swift 6, in which the library is written, also opens what would fit as it is. The library's functions mean
        // the same either way, unless they take a type.
        let is_shared = (params.iter().enumerate())
            .any(|(other, param)| other != position && param.ty.contains(|part| part == generic));
        let result = without_optionals(shape.result);
        (self.facts.resolver.has_feature("ImplicitOpenExistentials") || self.facts.cx.module() == ModuleId::SWIFT)
            && (is_metatype || shape.id.module != ModuleId::SWIFT)
            && !is_shared
            && (result.root() == generic || !result.contains(|part| part == generic))
            && !matches!(self.tree[argument.value].kind, NodeKind::Coerce(..))
    }

    /// The type of the contents of an existential operand, or their metatype.
    pub fn open_existential(&mut self, operand: NodeId, existential: Ty) -> Ty {
        let span = self.tree[operand].span;
        let local = *self.opened.entry(operand).or_insert_with(|| {
            self.host.add_local(typed::Local::new(ustr("$opened"), Ty::error(), typed::LocalKind::Var, span))
        });
        let opened = opened_type(local, self.vars.resolve(existential));
        self.record(operand, Record::Opened(opened));
        opened
    }

    /// Erases the contents of the existentials that were opened for a node from the type of its value.
    pub fn erase_contents(&mut self, node: NodeId, ty: Ty, opened: impl IntoIterator<Item = Ty>) -> Outcome<Ty> {
        opened.into_iter().try_fold(ty, |ty, opened| {
            let erased = self.facts.erase_opened(self.vars.resolve(ty), opened);
            erased.map_or(Reason::Unerasable.at(node), Ok)
        })
    }

    /// A closure that is handed the contents of an opened existential receives them as an existential again.
    pub fn taking_existentials(&self, closure: Ty, opened: Ty) -> Ty {
        let Some(function) = self.vars.resolve(closure).as_function() else { return closure };
        let erase = |param: FunctionParam| {
            let erased = self.facts.erase_opened(param.ty, opened).filter(|_| !param.is_inout());
            FunctionParam { ty: erased.unwrap_or(param.ty), ..param }
        };
        Ty::function(FunctionType { params: function.params.map(erase), ..*function })
    }
}

/// How an argument is passed that may yet turn out to be an existential.
pub fn argument_conversion(shape: &Shape, position: usize) -> Conversion {
    let may_open = openable_parameter(shape, position).is_some_and(|generic| {
        !shape.protocols_of(generic).is_empty() && !shape.result.contains(|part| part == generic)
    });
    if may_open { Conversion::OpeningArgument } else { Conversion::Argument }
}

fn opened_type(local: typed::LocalId, existential: Ty) -> Ty {
    match *existential.kind() {
        TyKind::ExistentialMetatype(instance) => Ty::metatype(opened_type(local, instance)),
        _ => Ty::new(TyKind::Opened { id: local.0, existential }),
    }
}

impl Facts {
    /// For an existential, a type that stands for whatever it holds, to ask questions of.
    pub fn contents(&self, ty: Ty) -> Ty {
        if ty.as_existential().is_some() { Ty::new(TyKind::Opened { id: u32::MAX, existential: ty }) } else { ty }
    }

    /// The nearest supertype that does not mention `opened`, which may be a metatype. `None` if there is none.
    pub fn erase_opened(&self, ty: Ty, opened: Ty) -> Option<Ty> {
        let opened = std::iter::successors(Some(opened), |ty| ty.metatype_instance()).last()?;
        let mentions = |ty: Ty| ty.flags().contains(TyFlags::OPENED) && ty.contains(|part| part == opened);
        if !mentions(ty) {
            return Some(ty);
        }
        let mut is_covariant = true;
        let mut erase_children = |ty: Ty| {
            ty.map_children(|child| {
                let erased = self.erase_opened(child, opened);
                is_covariant &= erased.is_some();
                erased.unwrap_or(child)
            })
        };
        let erased = match *ty.kind() {
            _ if ty.root() == opened => self.cx.upper_bound(ty, self.signature),
            TyKind::Opaque { .. } => self.without_constraints_on(self.cx.upper_bound(ty, self.signature), &mentions),
            TyKind::Metatype(instance) => {
                let erased = self.erase_opened(instance, opened)?;
                if erased.is_existential() { Ty::existential_metatype(erased) } else { Ty::metatype(erased) }
            }
            TyKind::Existential(_) => self.without_constraints_on(ty, &mentions),
            TyKind::Function(function) if !function.params.iter().any(|param| mentions(param.ty)) => erase_children(ty),
            TyKind::Tuple(_) | TyKind::Nominal { decl: DeclId::OPTIONAL | DeclId::ARRAY | DeclId::DICTIONARY, .. } => {
                erase_children(ty)
            }
            _ => return None,
        };
        is_covariant.then_some(erased)
    }

    fn without_constraints_on(&self, ty: Ty, mentions: &dyn Fn(Ty) -> bool) -> Ty {
        let Some(existential) = ty.as_existential() else { return ty };
        let kept =
            existential.constraints.into_iter().filter(|constraint: &AssociatedConstraint| !mentions(constraint.ty));
        self.cx.existential(Existential { constraints: kept.collect(), ..*existential })
    }
}
