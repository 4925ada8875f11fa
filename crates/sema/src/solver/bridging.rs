//! Foundation's conversions: `as` to and from its classes, and between `Double` and `CGFloat`.

use apus_types::{DeclId, Known, Ty};

use super::facts::Facts;

impl Facts {
    pub fn find_cg_float(&self) -> Option<Ty> {
        let mut decls = self.cx.top_level("CGFloat".into()).iter();
        decls
            .find(|decl| self.cx.module_name(decl.module).starts_with("Foundation"))
            .map(|&decl| Ty::nominal(decl, &[]))
    }

    pub fn is_convertible_float(&self, ty: Ty) -> bool {
        self.cg_float.is_some_and(|cg_float| ty == cg_float || ty == self.known_type(Known::Double))
    }

    /// Whether `as` between these types is a forced cast: between a class that is bridged and a value of another kind,
    /// or from any value to the object that boxes it.
    pub fn is_bridging(&self, from: Ty, to: Ty) -> bool {
        if to.optional_payload().unwrap_or(to) == Ty::any_object() {
            let value = from.optional_payload().filter(|_| to != Ty::any_object()).unwrap_or(from);
            return !self.is_class_bound(value);
        }
        let is_bridged = |ty: Ty| {
            ty.nominal_decl().is_some()
                && self.cx.library_decl("_Bridged").is_some_and(|protocol| self.may_conform(ty, protocol))
        };
        let is_value = |ty: Ty| {
            ty.nominal_decl().is_some_and(|decl| !self.cx.is_class(decl) && decl != DeclId::OPTIONAL)
                && ty != self.any_hashable()
        };
        is_bridged(to) && (is_value(from) || self.is_opaque_error(from)) || is_bridged(from) && is_value(to)
    }

    fn is_opaque_error(&self, ty: Ty) -> bool {
        (ty.is_existential() || ty.is_abstract()) && self.may_conform(self.contents(ty), DeclId::ERROR)
    }

    /// The class that `as` first makes of an error, when only that class has the protocols or superclass `to`.
    pub fn error_class_for(&self, from: Ty, to: Ty) -> Option<Ty> {
        let is_subtype =
            |ty: Ty| self.cx.bound_requirements(ty, to).into_iter().all(|it| self.cx.satisfies(it, self.signature));
        let is_error = |ty: Ty| self.conforms(ty, DeclId::ERROR);
        let (value, is_supertype) = (self.contents(from), to.as_existential().is_some() || self.is_class_bound(to));
        if !is_supertype || from.has_var() || to.has_var() || !is_error(value) || is_subtype(value) {
            return None;
        }
        let classes = self.cx.conformers(self.cx.library_decl("_Bridged")?).into_iter();
        classes.map(|class| self.cx.declared_type(class)).find(|&class| is_error(class) && is_subtype(class))
    }
}
