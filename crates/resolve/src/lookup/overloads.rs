//! Whether a use could tell two declarations of one name apart.

use apus_types::{DeclFlags, DeclId, DeclKind, GenericSignature, Requirement};

use crate::Resolver;

impl Resolver {
    /// Whether no use could tell two declarations apart.
    pub(super) fn repeats(&self, first: DeclId, second: DeclId) -> bool {
        self.have_same_name(first, second) && self.have_same_signature(first, second)
    }

    /// Whether two declarations are used with the same words.
    pub(crate) fn have_same_name(&self, first: DeclId, second: DeclId) -> bool {
        let (first, second) = (self.cx.decl(first), self.cx.decl(second));
        let is_static = |decl: &apus_types::Decl| decl.is_static() || decl.kind == DeclKind::Case;
        first.name == second.name
            && is_static(first) == is_static(second)
            && first.fixity == second.fixity
            && first.labels().eq(second.labels())
    }

    /// Whether overloading could not tell two declarations of the same name and context apart.
    pub(crate) fn have_same_signature(&self, first: DeclId, second: DeclId) -> bool {
        let cx = self.cx;
        if cx.generic_params(first).params.len() != cx.generic_params(second).params.len() {
            return false;
        }
        let is_overloadable = |decl: DeclId| !cx.decl(decl).kind.is_type() && cx.decl(decl).kind != DeclKind::Var;
        if is_overloadable(first) && is_overloadable(second) {
            let types = (cx.interface_type(first), cx.interface_type(second));
            let differ = match (types.0.as_function(), types.1.as_function()) {
                (Some(a), Some(b)) => {
                    let key = |param: &apus_types::FunctionParam| {
                        (param.ty, param.is_inout(), param.is_variadic, param.is_autoclosure)
                    };
                    !a.params.iter().map(key).eq(b.params.iter().map(key))
                        || a.is_async != b.is_async
                        || (a.result != b.result && cx.decl(first).kind != DeclKind::Init)
                }
                _ => false,
            };
            if differ || types.0.has_error() {
                return false;
            }
        }
        let (first, second) = (cx.generic_signature(first), cx.generic_signature(second));
        let implies = |a: GenericSignature, b| cx.unsatisfied_requirement(b, cx.identity(a), a).is_none();
        let markers = |signature: GenericSignature| {
            let is_marker =
                |r: &&Requirement| matches!(r, Requirement::Conforms(_, p) if cx.decl(*p).has(DeclFlags::MARKER));
            signature.requirements.iter().filter(is_marker).count()
        };
        first == second || (implies(first, second) && implies(second, first) && markers(first) == markers(second))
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
