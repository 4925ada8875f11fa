//! Finding types by name. No generic signature is needed, so this also serves to build one.

use apus_diagnostics::Span;
use apus_syntax::ast::Ident;
use apus_types::{DeclId, DeclKind, ModuleId, Ty};
use smallvec::SmallVec;
use ustr::Ustr;

use super::cached;
use crate::{Resolver, Scope};

pub(crate) enum TypeName {
    Param(Ty),
    /// A local or top-level type.
    Free(DeclId),
    /// Found in this enclosing type or extension. Constrained extensions may each declare one.
    Member(DeclId, SmallVec<[DeclId; 2]>),
}

/// Which members of the enclosing types a search sees.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reach {
    /// Their own and their superclasses', which is all that is known while inheritance is being worked out.
    Declared,
    /// Those of their protocols too.
    Inherited,
}

/// Member types of one name, best first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum MemberRank {
    OfConcreteType,
    AssociatedType,
    ProtocolAlias,
}

impl Resolver {
    pub(crate) fn find_type(&self, scope: Scope, name: Ident, reach: Reach) -> Option<TypeName> {
        let cx = self.cx;
        let local = self.sources.locals_at(name.name, name.span).find(|local| cx.decl(local.decl).kind.is_type());
        for outer in self.enclosing(scope) {
            if local.is_some_and(|local| self.encloses(outer, local.block)) {
                break;
            }
            if let Some(param) = self.own_generic_param(outer, name.name) {
                return Some(TypeName::Param(param));
            }
            let Some(nominal) = cx.context_nominal(outer) else { continue };
            let mut candidates: SmallVec<_> = match reach {
                Reach::Declared => self.inheritable_member_types(nominal, name.name),
                // What a class inherits is not known while its inheritance clause is read.
                Reach::Inherited if cx.is_class(outer) && self.is_in_inheritance_clause(outer, name.span) => {
                    self.declared_member_types(outer, name.name).collect()
                }
                Reach::Inherited => self.member_types(outer, name.name).into(),
            };
            candidates.retain(|&mut candidate| self.is_accessible(candidate, scope));
            let Some(&best) = candidates.first() else { continue };
            let gives_way = reach == Reach::Inherited
                && !cx.is_protocol(nominal)
                && self.yields_to_declared_type(best, outer, name)
                && self.find_type(scope, name, Reach::Declared).is_some();
            if !gives_way {
                return Some(TypeName::Member(outer, candidates));
            }
        }
        local.map(|local| local.decl).or_else(|| self.global_type(scope, name)).map(TypeName::Free)
    }

    fn is_in_inheritance_clause(&self, decl: DeclId, span: Span) -> bool {
        self.syntax(decl).inherited().iter().any(|entry| entry.span.contains(span))
    }

    /// Whether `member` is an associated type that, as seen in `context`, does not hide an outer type of its name.
    fn yields_to_declared_type(&self, member: DeclId, context: DeclId, name: Ident) -> bool {
        let Some(protocol) = self.cx.requirement_protocol(member) else { return false };
        // Asynchronous sequences gained `Failure` after many had used the name for something of their own.
        if name.name == "Failure" && protocol.module == ModuleId::SWIFT {
            return true;
        }
        // A type's `where` clause is read before its conformances are.
        self.cx.decl(context).kind.is_nominal()
            && self.syntax(context).requirements().iter().any(|requirement| requirement.span.contains(name.span))
    }

    fn global_type(&self, scope: Scope, name: Ident) -> Option<DeclId> {
        let (cx, rivals) = (self.cx, self.rival_types(scope, name.name));
        let &[ref others @ .., best] = &rivals[..] else { return None };
        if let Some(other) = others.first() {
            if let Some(settled) = self.caches.settled_types.get(&name.span) {
                return Some(*settled);
            }
            let (first, second) = (cx.module_name(other.module), cx.module_name(best.module));
            let message = format!("'{0}' is ambiguous; write '{first}.{0}' or '{second}.{0}'", name.name);
            self.diagnostics.error(name.span, message);
        }
        Some(best)
    }

    /// The top-level types of that name that nothing hides. Several come from different imports.
    fn rival_types(&self, scope: Scope, name: Ustr) -> SmallVec<[DeclId; 2]> {
        let cx = self.cx;
        let types = self.visible_globals(scope, name).filter(|&(decl, _)| cx.decl(decl).kind.is_type());
        let Some((best, origin)) = types.clone().max_by_key(|&(_, origin)| origin) else { return SmallVec::new() };
        let is_rival = |&(other, from): &(DeclId, _)| {
            from == origin && other.module != best.module && cx.interface_type(other) != cx.interface_type(best)
        };
        types.filter(is_rival).map(|(other, _)| other).chain([best]).collect()
    }

    /// In an expression, a name that several imports have means the only one of those types that suits its use.
    pub fn settle_type(&self, scope: Scope, name: Ident, suits: impl Fn(Ty) -> bool) {
        let mut rivals = self.rival_types(scope, name.name);
        if rivals.len() > 1 {
            rivals.retain(|&mut decl| suits(self.cx.interface_type(decl)));
            if let [only] = rivals[..] {
                self.caches.settled_types.insert(name.span, only);
            }
        }
    }

    pub(crate) fn type_in_module(&self, scope: Scope, module: ModuleId, name: Ustr) -> Option<DeclId> {
        self.lookup_in_module(scope, module, name).into_iter().find(|&decl| self.cx.decl(decl).kind.is_type())
    }

    pub(crate) fn declared_member_types(&self, nominal: DeclId, name: Ustr) -> impl Iterator<Item = DeclId> + '_ {
        self.cx.members_named(nominal, name).iter().copied().filter(|&member| self.cx.decl(member).kind.is_type())
    }

    /// The member types of that name seen in a type or extension, best first.
    pub(crate) fn member_types(&self, context: DeclId, name: Ustr) -> &'static [DeclId] {
        let cx = self.cx;
        let Some(nominal) = cx.context_nominal(context) else { return &[] };
        let has_self_bounds = cx.is_protocol(nominal) && context.module == cx.module();
        cached(&self.caches.member_types, (if has_self_bounds { context } else { nominal }, name), || {
            if has_self_bounds {
                self.member_types_of_bounds(&self.declared_bounds(self.scope_of(context), Ty::protocol_self()), name)
            } else {
                self.member_types_of_bounds(&[nominal], name)
            }
        })
    }

    /// The member types of that name of whatever is, inherits or conforms to each of `bounds`, best first: those of
    /// concrete types, then one associated type, then the aliases of protocols.
    pub(crate) fn member_types_of_bounds(&self, bounds: &[DeclId], name: Ustr) -> Vec<DeclId> {
        let cx = self.cx;
        let mut owners: Vec<DeclId> = Vec::new();
        for &bound in bounds {
            if cx.is_protocol(bound) {
                owners.extend(cx.protocol_closure(bound));
            } else {
                owners.extend(cx.class_chain(bound));
                owners.extend(cx.class_chain(bound).flat_map(|class| cx.conformances(class)).map(|c| c.protocol));
            }
        }
        let rank = |&member: &DeclId| match cx.decl(member).kind {
            _ if !cx.parent_nominal(member).is_some_and(|owner| cx.is_protocol(owner)) => MemberRank::OfConcreteType,
            DeclKind::AssociatedType => MemberRank::AssociatedType,
            _ => MemberRank::ProtocolAlias,
        };
        let mut found: Vec<DeclId> = owners.iter().flat_map(|&owner| self.declared_member_types(owner, name)).collect();
        found.sort_by_key(rank);
        if let Some(associated) = found.iter().position(|member| rank(member) == MemberRank::AssociatedType) {
            found.truncate(associated + 1);
        }
        found
    }
}
