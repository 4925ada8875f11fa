//! Whether a use could tell two declarations of one name apart.

use apus_types::{Decl, DeclId, DeclKind, FunctionParam, FunctionType, GenericSignature};

use crate::Resolver;
use crate::signature::is_marker;

impl Resolver {
    /// Whether no use could tell two declarations apart.
    pub(super) fn repeats(&self, first: DeclId, second: DeclId) -> bool {
        self.have_same_name(first, second) && self.have_same_signature(first, second)
    }

    /// Whether two declarations are used with the same words.
    pub(crate) fn have_same_name(&self, first: DeclId, second: DeclId) -> bool {
        let (first, second) = (self.cx.decl(first), self.cx.decl(second));
        let is_static = |decl: &Decl| decl.is_static() || decl.kind == DeclKind::Case;
        first.name == second.name
            && is_static(first) == is_static(second)
            && first.fixity == second.fixity
            && first.labels().eq(second.labels())
    }

    /// The requirements of these protocols that a member might satisfy, going by its name alone.
    pub(crate) fn requirements_named_like(
        &self,
        member: DeclId,
        protocols: impl Iterator<Item = DeclId>,
    ) -> impl Iterator<Item = DeclId> {
        let (cx, name) = (self.cx, self.cx.decl(member).name);
        let named = protocols.flat_map(move |protocol| cx.members_named(protocol, name)).copied();
        named.filter(move |&other| cx.requirement_protocol(other).is_some() && self.have_same_name(member, other))
    }

    /// Whether overloading could not tell two declarations of the same name and context apart.
    pub(crate) fn have_same_signature(&self, first: DeclId, second: DeclId) -> bool {
        let cx = self.cx;
        if cx.generic_params(first).params.len() != cx.generic_params(second).params.len() {
            return false;
        }
        let is_overloadable = |decl: DeclId| !cx.decl(decl).kind.is_type() && cx.decl(decl).kind != DeclKind::Var;
        if is_overloadable(first) && is_overloadable(second) && self.differ_in_type(first, second) {
            return false;
        }
        let (first, second) = (cx.generic_signature(first), cx.generic_signature(second));
        let implies = |a: GenericSignature, b| cx.unsatisfied_requirement(b, cx.identity(a), a).is_none();
        let markers =
            |signature: GenericSignature| signature.requirements.into_iter().filter(|&r| is_marker(cx, r)).count();
        first == second || (implies(first, second) && implies(second, first) && markers(first) == markers(second))
    }

    /// A type that has an error is taken to differ, so that nothing more is reported.
    fn differ_in_type(&self, first: DeclId, second: DeclId) -> bool {
        let cx = self.cx;
        let (first_type, second_type) = (cx.interface_type(first), cx.interface_type(second));
        let key = |param: &FunctionParam| (param.ty, param.is_inout(), param.is_variadic, param.is_autoclosure);
        let differ = |(a, b): (&FunctionType, &FunctionType)| {
            !a.params.iter().map(key).eq(b.params.iter().map(key))
                || a.is_async != b.is_async
                || (a.result != b.result && cx.decl(first).kind != DeclKind::Init)
        };
        first_type.has_error() || first_type.as_function().zip(second_type.as_function()).is_some_and(differ)
    }

    /// Drops each imported declaration that one of this module repeats.
    pub(super) fn remove_shadowed_imports(&self, found: &mut Vec<DeclId>) {
        let cx = self.cx;
        let own: Vec<DeclId> = found.iter().copied().filter(|decl| decl.module == cx.module()).collect();
        let shadows = |own: DeclId, imported: DeclId| {
            cx.parent_nominal(own) == cx.parent_nominal(imported) && self.repeats(own, imported)
        };
        found.retain(|&decl| decl.module == cx.module() || !own.iter().any(|&own| shadows(own, decl)));
    }
}
