//! Which types may be shared between isolation domains.
//!
//! `Sendable` is a marker protocol, so it plays no part in type checking proper. It is asked about afterwards.

use apus_types::{
    Access, DeclFlags, DeclId, DeclKind, FunctionIsolation, GenericSignature, Isolation, Known, ModuleId, Requirement,
    Substitutions, Ty, TyKind,
};

use crate::Resolver;

/// Nesting beyond this can only come from a recursive type, whose other parts decide.
const MAX_DEPTH: usize = 16;

/// Whether types are `Sendable` under one signature.
struct Question<'a> {
    resolver: &'a Resolver,
    sendable: DeclId,
    signature: GenericSignature,
    /// The types whose parts are being looked at.
    open: Vec<Ty>,
}

impl Resolver {
    pub fn is_sendable(&self, ty: Ty, signature: GenericSignature) -> bool {
        self.is_sendable_within(ty, signature, &[])
    }

    fn is_sendable_within(&self, ty: Ty, signature: GenericSignature, open: &[Ty]) -> bool {
        let Some(sendable) = self.cx.try_known(Known::Sendable) else { return true };
        Question { resolver: self, sendable, signature, open: open.to_vec() }.holds_for(ty)
    }

    /// Whether the types that conform to a protocol may be used, as such, from any isolation domain.
    pub fn has_sendable_metatype(&self, protocol: DeclId) -> bool {
        self.cx.library_decl("SendableMetatype").is_some_and(|marker| self.cx.protocol_implies(protocol, marker))
    }

    /// Why generic arguments do not meet a requirement of a marker protocol, which type checking proper takes on trust.
    pub fn unmet_marker(&self, decl: DeclId, arguments: Substitutions, signature: GenericSignature) -> Option<String> {
        let cx = self.cx;
        cx.generic_signature(decl).requirements.into_iter().find_map(|requirement| {
            let Requirement::Conforms(subject, protocol) = requirement else { return None };
            if !cx.decl(protocol).has(DeclFlags::MARKER) {
                return None;
            }
            let argument = || cx.substitute_in(subject, decl, arguments, signature);
            let is_met = match cx.as_known(protocol)? {
                Known::Sendable => {
                    !self.is_strictly_concurrent()
                        || cx.decl(decl).has(DeclFlags::PRECONCURRENCY)
                        || self.is_sendable(argument(), signature)
                }
                Known::BitwiseCopyable => {
                    cx.module() == ModuleId::SWIFT || cx.is_bitwise_copyable(argument(), signature)
                }
                _ => true,
            };
            (!is_met).then(|| {
                format!(
                    "'{}' requires that '{}' be '{}'",
                    cx.decl(decl).full_name(),
                    argument().display_in(cx, signature),
                    cx.decl(protocol).name
                )
            })
        })
    }

    /// The stored properties of a type, or its cases that have payloads, each with the type that it holds.
    pub(crate) fn stored_parts(&self, nominal: DeclId) -> impl Iterator<Item = (DeclId, Ty)> + '_ {
        let cx = self.cx;
        let is_enum = cx.decl(nominal).kind == DeclKind::Enum;
        let parts = if is_enum { cx.enum_cases(nominal) } else { cx.stored_properties(nominal) };
        parts.iter().filter_map(move |&part| {
            Some((part, if is_enum { cx.case_payload(part)? } else { cx.interface_type(part) }))
        })
    }
}

impl Question<'_> {
    fn holds_for(&mut self, ty: Ty) -> bool {
        let cx = self.resolver.cx;
        match *ty.kind() {
            TyKind::Nominal { decl, .. } if self.resolver.is_preconcurrency_import(decl.module) => true,
            TyKind::Nominal { .. } if self.open.len() > MAX_DEPTH || self.open.contains(&ty) => true,
            TyKind::Nominal { decl, args } => {
                self.open.push(ty);
                let holds = self.holds_for_nominal(ty, decl, args);
                self.open.pop();
                holds
            }
            TyKind::Function(function) => {
                function.is_sendable || matches!(function.isolation, FunctionIsolation::Global(_))
            }
            TyKind::Tuple(elements) => elements.iter().all(|element| self.holds_for(element.ty)),
            TyKind::Pack(elements) => elements.iter().all(|&element| self.holds_for(element)),
            TyKind::PackExpansion { pattern: inner, .. } | TyKind::DynamicSelf(inner) => self.holds_for(inner),
            _ if ty.is_abstract() || ty.as_existential().is_some() => {
                let is_isolated = |protocol: DeclId| matches!(cx.isolation(protocol), Isolation::Global(_));
                cx.protocols_of(ty, self.signature)
                    .into_iter()
                    .any(|protocol| protocol == self.sendable || is_isolated(protocol))
                    || cx.superclass_of(ty, self.signature).is_some_and(|class| self.holds_for(class))
            }
            _ => true,
        }
    }

    fn holds_for_nominal(&mut self, ty: Ty, id: DeclId, args: Substitutions) -> bool {
        let (cx, signature) = (self.resolver.cx, self.signature);
        let decl = cx.decl(id);
        if decl.has(DeclFlags::ACTOR) || matches!(cx.isolation(id), Isolation::Global(_)) {
            return true;
        }
        if let Some(conformance) = cx.nominal_conformance(id, self.sendable) {
            let args =
                cx.upcast(ty, conformance.nominal, signature).and_then(Ty::as_nominal).map_or(args, |(_, args)| args);
            let is_met = |condition| match condition {
                Requirement::Conforms(subject, protocol) if protocol == self.sendable => self.holds_for(subject),
                _ => cx.satisfies(condition, signature),
            };
            return !cx.decl(conformance.context).has(DeclFlags::UNAVAILABLE)
                && cx.conditional_requirements(conformance, args, signature).into_iter().all(is_met);
        }
        match decl.kind {
            DeclKind::Class => false,
            // Unless they say otherwise, the library's values keep what they share private, so only what they hold matters.
            _ if id.module == ModuleId::SWIFT => args.iter().all(|&arg| self.holds_for(arg)),
            _ if decl.access >= Access::Public && decl.attribute("frozen").is_none() => false,
            // The conformance that is implied is never a conditional one.
            _ if ty != cx.declared_type(id) && !args.is_empty() => {
                self.resolver.is_sendable_within(cx.declared_type(id), cx.generic_signature(id), &self.open)
            }
            _ => self
                .resolver
                .stored_parts(id)
                .all(|(_, part)| self.holds_for(cx.substitute_in(part, id, args, signature))),
        }
    }
}
