//! Lists of types, in which packs may be expanded, and the arguments of generic parameters of every kind.

use apus_syntax::ast::{Ident, TypeKind, TypeRepr};
use apus_types::{GenericParam, GenericParamKind, Requirement, Ty, TyKind};

use super::Lowering;

impl Lowering<'_> {
    fn param_kind(&self, ty: Ty) -> Option<GenericParamKind> {
        let params = self.generic_params();
        params.position_of(ty).map(|position| params.params[position].kind)
    }

    /// An element of a tuple, a parameter or a generic argument: where `repeat` may stand.
    pub(super) fn list_element(&mut self, repr: &TypeRepr) -> Ty {
        let TypeKind::PackExpansion(pattern) = &repr.kind else { return self.lower(repr) };
        let pattern = self.lower(pattern);
        let packs = self.generic_params().packs_in(pattern);
        match packs.split_first() {
            Some((&count, others)) => {
                if let Some(inferred) = &mut self.inferred {
                    inferred.extend(others.iter().map(|&other| Requirement::SameShape(count, other)));
                }
                Ty::expansion(pattern, count)
            }
            None if pattern.has_error() => pattern,
            None => self.error(repr.span, "what follows 'repeat' must mention a pack with 'each'"),
        }
    }

    /// `each T`
    pub(super) fn pack_element(&mut self, pack: &TypeRepr) -> Ty {
        match self.lower(pack) {
            ty if ty.has_error() || self.param_kind(ty.root()) == Some(GenericParamKind::Pack) => ty,
            ty => self.error(pack.span, format!("'each' applies only to a pack, not to '{}'", self.text(ty))),
        }
    }

    /// One argument for each parameter. A pack takes all that the others leave. `None` after an error.
    pub(super) fn generic_arguments(
        &mut self,
        params: &[GenericParam],
        name: Ident,
        written: &[TypeRepr],
    ) -> Option<Vec<Ty>> {
        let has_pack = params.iter().any(|param| param.kind == GenericParamKind::Pack);
        let fixed = params.len() - usize::from(has_pack);
        if written.len() < fixed || (written.len() > fixed && !has_pack) {
            self.wrong_argument_count(name, fixed, written.len());
            return None;
        }
        let mut rest = written;
        let mut arguments = Vec::with_capacity(params.len());
        for param in params {
            let count = if param.kind == GenericParamKind::Pack { written.len() - fixed } else { 1 };
            let taken = rest.split_off(..count)?;
            arguments.push(match param.kind {
                GenericParamKind::Pack => Ty::pack(taken.iter().map(|element| self.list_element(element))),
                kind => self.scalar_argument(&taken[0], kind),
            });
        }
        Some(arguments)
    }

    pub(super) fn scalar_argument(&mut self, repr: &TypeRepr, expected: GenericParamKind) -> Ty {
        let ty = self.type_or_integer(repr);
        let is_integer =
            matches!(ty.kind(), TyKind::Integer(_)) || self.param_kind(ty) == Some(GenericParamKind::Integer);
        match (expected == GenericParamKind::Integer, is_integer) {
            _ if ty.has_error() || matches!(ty.kind(), TyKind::Var(_)) => ty,
            (true, false) => self.error(repr.span, format!("expected an integer, found the type '{}'", self.text(ty))),
            (false, true) => self.error(repr.span, format!("expected a type, found the integer '{}'", self.text(ty))),
            _ => ty,
        }
    }

    pub(super) fn type_or_integer(&mut self, repr: &TypeRepr) -> Ty {
        let TypeKind::Integer(value) = repr.kind else { return self.lower(repr) };
        match i64::try_from(value) {
            Ok(value) => Ty::new(TyKind::Integer(value)),
            Err(_) => self.error(repr.span, "this integer does not fit in an 'Int'"),
        }
    }
}
