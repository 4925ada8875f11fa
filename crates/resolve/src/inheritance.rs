//! What an inheritance clause says: protocols, a superclass, a raw type.

use std::cell::RefCell;

use apus_syntax::ast::{RequirementKind, TypeRepr};
use apus_types::{DeclFlags, DeclId, DeclKind, Implicit, Known, Ty};
use rustc_hash::FxHashSet;
use ustr::Ustr;

use crate::Resolver;
use crate::references::Referenced;

thread_local! {
    /// The classes whose superclasses are being searched: finding a superclass by name may start another search.
    static CLIMBING: RefCell<Vec<DeclId>> = const { RefCell::new(Vec::new()) };
}

impl Resolver {
    /// Each type or protocol that an inheritance clause names, with the entry that names it.
    pub(crate) fn inherited_entries(&self, decl: DeclId) -> impl Iterator<Item = (&'static TypeRepr, DeclId)> + '_ {
        let syntax = self.syntax(decl);
        let refines_self = syntax.requirements().iter().filter(move |requirement| {
            self.cx.is_protocol(decl)
                && requirement.kind == RequirementKind::Conformance
                && requirement.left.simple_name().is_some_and(|name| name == "Self")
        });
        let entries = syntax.inherited().iter().chain(refines_self.map(|requirement| &requirement.right));
        entries.flat_map(move |entry| {
            self.referenced(self.scope_around(decl), entry).into_iter().map(move |named| (entry, named))
        })
    }

    pub(crate) fn stated_protocols(&self, decl: DeclId) -> impl Iterator<Item = DeclId> + '_ {
        self.inherited_entries(decl).map(|(_, named)| named).filter(|&named| self.cx.is_protocol(named))
    }

    pub(crate) fn compute_inherited_protocols(&self, decl: DeclId) -> Vec<DeclId> {
        let mut protocols = Vec::new();
        for protocol in self.stated_protocols(decl).chain(self.automatic_protocols(decl)) {
            if protocol != decl && !protocols.contains(&protocol) {
                protocols.push(protocol);
            }
        }
        protocols
    }

    /// What an enum or an actor conforms to unasked, apart from what its extensions state.
    fn automatic_protocols(&self, decl: DeclId) -> Vec<DeclId> {
        let cx = self.cx;
        if cx.decl(decl).kind != DeclKind::Enum && !cx.decl(decl).has(DeclFlags::ACTOR | DeclFlags::GLOBAL_ACTOR) {
            return Vec::new();
        }
        let cases = cx.enum_cases(decl);
        let is_simple = !cases.is_empty()
            && cases.iter().all(|&case| cx.decl(case).params.is_empty())
            && !cx.decl(decl).has(DeclFlags::NONCOPYABLE);
        let has_raw_type = cx.decl(decl).kind == DeclKind::Enum && self.raw_type_entry(decl).is_some();
        let candidates = [
            (is_simple, Known::Hashable),
            (has_raw_type, Known::RawRepresentable),
            (cx.decl(decl).has(DeclFlags::ACTOR), Known::Actor),
            (cx.decl(decl).has(DeclFlags::GLOBAL_ACTOR), Known::GlobalActor),
            (cx.decl(decl).implicit == Some(Implicit::CodingKeys), Known::CodingKey),
        ];
        let is_stated = |protocol: DeclId| {
            cx.extensions(decl).iter().any(|&extension| cx.inherited_protocols(extension).contains(&protocol))
        };
        let applicable = candidates.into_iter().filter(|&(applies, _)| applies);
        applicable.filter_map(|(_, known)| cx.try_known(known)).filter(|&protocol| !is_stated(protocol)).collect()
    }

    /// The class that a class, or a protocol, says it inherits from, even in a circle.
    pub(crate) fn superclass_entry(&self, decl: DeclId) -> Option<(&'static TypeRepr, DeclId)> {
        self.inherited_entries(decl).find(|&(_, named)| self.cx.is_class(named))
    }

    /// The member types of that name of a type or else its nearest superclass that has any, going by references alone.
    pub(crate) fn inheritable_member_types(&self, nominal: DeclId, name: Ustr) -> Referenced {
        let found: Referenced = self.declared_member_types(nominal, name).collect();
        if !found.is_empty() || !self.cx.is_class(nominal) || CLIMBING.with_borrow(|classes| classes.contains(&nominal))
        {
            return found;
        }
        CLIMBING.with_borrow_mut(|classes| classes.push(nominal));
        let superclass = if nominal.module == self.cx.module() {
            self.superclass_entry(nominal).map(|(_, superclass)| superclass)
        } else {
            self.cx.superclass_decl(nominal)
        };
        let found = superclass.map_or(found, |superclass| self.inheritable_member_types(superclass, name));
        CLIMBING.with_borrow_mut(Vec::pop);
        found
    }

    pub(crate) fn raw_type_entry(&self, decl: DeclId) -> Option<(&'static TypeRepr, DeclId)> {
        let is_enum = self.cx.decl(decl).kind == DeclKind::Enum;
        self.inherited_entries(decl).find(|&(_, named)| is_enum && !self.cx.is_protocol(named))
    }

    pub(crate) fn compute_superclass_decl(&self, class: DeclId) -> Option<DeclId> {
        let (entry, superclass) = self.superclass_entry(class)?;
        let mut seen = FxHashSet::default();
        let mut ancestor = Some(superclass);
        while let Some(current) = ancestor.filter(|&current| seen.insert(current)) {
            if current == class {
                self.diagnostics.error(entry.span, format!("'{}' inherits from itself", self.cx.decl(class).name));
                return None;
            }
            ancestor = self.superclass_entry(current).map(|(_, named)| named);
        }
        Some(superclass)
    }

    /// The type that one entry of an inheritance clause names; of a composition, its class.
    pub(crate) fn inherited_type(&self, decl: DeclId, entry: &TypeRepr) -> Ty {
        let ty = self.structural_lowering(decl).lower(entry);
        let ty = ty.as_existential().and_then(|existential| existential.superclass).unwrap_or(ty);
        self.cx.reduce(ty, self.cx.generic_signature(decl))
    }
}
