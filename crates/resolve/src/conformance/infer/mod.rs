//! Associated type inference.
//!
//! While a type's inference runs, each associated type that it has not spelled out reads as a *pending* type, the
//! unresolved member itself, so the types of members that mention them can be resolved without a cycle. The search
//! then binds one name at a time, taking the strongest evidence first, and backtracks if the whole does not hold.

mod choices;
mod gather;
mod readings;
mod search;

use apus_types::{Context, DeclId, GenericSignature, Requirement, Ty, TyKind};
use ustr::Ustr;

#[derive(Clone, Default)]
pub(super) struct Bindings(Vec<(Ustr, Ty)>);

impl Bindings {
    pub(super) fn get(&self, name: Ustr) -> Option<Ty> {
        self.0.iter().find(|(bound, _)| *bound == name).map(|&(_, ty)| ty)
    }

    pub(super) fn has_pending(&self) -> bool {
        self.0.iter().any(|(_, ty)| ty.has_pending())
    }
}

/// Infers every associated type of `nominal` that has no stated witness. Those that cannot be are left out.
pub(super) fn infer(cx: &Context, nominal: DeclId) -> Bindings {
    let conformances = cx.conformances(nominal).iter().filter(|conformance| conformance.context.module == cx.module());
    let mut inference = Inference {
        cx,
        nominal,
        base: cx.declared_type(nominal),
        reduced_bases: Vec::new(),
        unknowns: Vec::new(),
        constraints: Vec::new(),
        uses: Vec::new(),
    };
    conformances.clone().for_each(|&conformance| inference.add_unknowns(conformance));
    conformances.for_each(|&conformance| inference.gather(conformance));
    let solution = inference.search();
    let resolved =
        solution.0.iter().map(|&(name, ty)| (name, inference.resolve(ty, &solution, inference.signature_of(name))));
    Bindings(resolved.filter(|&(_, ty)| inference.unknowns_in(ty).is_empty()).collect())
}

/// The problem for one type.
struct Inference<'a> {
    cx: &'a Context,
    nominal: DeclId,
    base: Ty,
    /// `base` as each conditional conformance spells it.
    reduced_bases: Vec<Ty>,
    unknowns: Vec<Ustr>,
    /// What the protocols require of the unknowns, each with the signature of its conformance.
    constraints: Vec<(Requirement, GenericSignature)>,
    uses: Vec<Use>,
}

/// A value requirement whose type mentions an unknown. Generic parameters of its own, or a candidate's, are variables.
struct Use {
    ty: Ty,
    thrown: Ty,
    signature: GenericSignature,
    candidates: Vec<Candidate>,
}

/// A member that might be the witness of a [`Use`].
struct Candidate {
    decl: DeclId,
    ty: Ty,
    thrown: Ty,
    /// The requirements of its extension.
    conditions: Vec<Requirement>,
}

impl Inference<'_> {
    fn signature_of(&self, name: Ustr) -> GenericSignature {
        let conformance = self.cx.associated_conformance(self.nominal, name);
        self.cx.generic_signature(conformance.map_or(self.nominal, |conformance| conformance.context))
    }

    fn as_unknown(&self, ty: Ty) -> Option<Ustr> {
        match *ty.kind() {
            TyKind::Member { base, name } if base == self.base || self.reduced_bases.contains(&base) => Some(name),
            _ => None,
        }
    }

    fn unknowns_in(&self, ty: Ty) -> Vec<Ustr> {
        let mut names = Vec::new();
        ty.walk(&mut |part| {
            names.extend(self.as_unknown(part));
            part.has_pending()
        });
        names
    }
}
