//! The actor that each declaration is isolated to, written or inferred.

use apus_syntax::ast::{self, ModifierKind};
use apus_types::{DeclFlags, DeclId, DeclKind, Implicit, Isolation, Known};

use crate::{Resolver, Syntax};

impl Resolver {
    pub fn main_actor(&self) -> Option<DeclId> {
        self.cx.library_decl("MainActor")
    }

    /// Storage that cannot change, or that is copied along with a value, may be read from anywhere if its type allows.
    pub(crate) fn compute_isolation(&self, id: DeclId) -> Isolation {
        let (cx, isolation) = (self.cx, self.declared_isolation(id));
        let decl = cx.decl(id);
        let is_in_value =
            !decl.is_static() && cx.parent_nominal(id).is_some_and(|owner| cx.decl(owner).kind == DeclKind::Struct);
        let is_shareable = isolation.is_actor()
            && decl.kind == DeclKind::Var
            && decl.storage.is_plain()
            && (decl.storage.is_let || is_in_value)
            && self.is_sendable(cx.interface_type(id), cx.generic_signature(id));
        if is_shareable { Isolation::Inherited } else { isolation }
    }

    /// Where the code of a declaration of this module runs, its initial value included.
    pub fn declared_isolation(&self, id: DeclId) -> Isolation {
        let syntax = self.syntax(id);
        let Some(source) = syntax.decl() else {
            return match self.cx.decl(id).implicit {
                Some(
                    Implicit::InheritedInit(other)
                    | Implicit::WrapperStorage(other)
                    | Implicit::WrapperProjection(other),
                ) => self.cx.isolation(other),
                _ => Isolation::Inherited,
            };
        };
        if let Some(position) = syntax.params().iter().position(|param| param.specifiers.is_isolated) {
            return Isolation::Parameter(position as u16);
        }
        if let Some(actor) = self.global_actor(self.scope_around(id), &source.attributes) {
            return Isolation::Global(actor);
        }
        self.inferred_isolation(id, source).unwrap_or_else(|| self.isolation_without_actor(id, source))
    }

    fn inferred_isolation(&self, id: DeclId, source: &ast::Decl) -> Option<Isolation> {
        if source.has_modifier(ModifierKind::Nonisolated) || source.attribute("concurrent").is_some() {
            return None;
        }
        let decl = self.cx.decl(id);
        match decl.kind {
            kind if kind.has_members() => self.type_isolation(id),
            // A local function runs in the isolation of the code around it, which is what calls it.
            _ if decl.has(DeclFlags::LOCAL) => source.attribute("Sendable").is_none().then_some(Isolation::Inherited),
            DeclKind::Deinit if !source.has_modifier(ModifierKind::Isolated) => None,
            DeclKind::Func | DeclKind::Init | DeclKind::Deinit | DeclKind::Var | DeclKind::Subscript => {
                self.value_isolation(id)
            }
            _ => None,
        }
    }

    /// What belongs to no actor runs on its caller's, unless it is `async` and so can leave.
    fn isolation_without_actor(&self, id: DeclId, source: &ast::Decl) -> Isolation {
        let is_async = self.cx.decl(id).storage.is_async
            || matches!(self.syntax(id), Syntax::Func(_, func) if func.effects.is_async);
        let nonisolated = source.modifiers.iter().find(|modifier| modifier.kind == ModifierKind::Nonisolated);
        let is_nonsending = nonisolated.is_some_and(|modifier| modifier.detail.is_some())
            || self.has_feature("NonisolatedNonsendingByDefault");
        let leaves_caller = is_async && (!is_nonsending || source.attribute("concurrent").is_some());
        if leaves_caller { Isolation::Concurrent } else { Isolation::Inherited }
    }

    fn global_isolation(&self, decl: DeclId) -> Option<Isolation> {
        Some(self.cx.isolation(decl)).filter(|isolation| matches!(isolation, Isolation::Global(_)))
    }

    fn default_isolation(&self) -> Option<Isolation> {
        self.main_actor().filter(|_| self.has_feature("MainActorByDefault")).map(Isolation::Global)
    }

    fn is_actor_type(&self, nominal: DeclId) -> bool {
        let cx = self.cx;
        cx.decl(nominal).has(DeclFlags::ACTOR)
            || cx.is_protocol(nominal)
                && cx.try_known(Known::Actor).is_some_and(|actor| cx.protocol_implies(nominal, actor))
    }

    /// That of a type, protocol or extension.
    fn type_isolation(&self, id: DeclId) -> Option<Isolation> {
        let cx = self.cx;
        let nominal = cx.context_nominal(id).filter(|&nominal| !self.is_actor_type(nominal))?;
        let parent = if nominal == id { cx.superclass_decl(id) } else { Some(nominal) };
        // Circular inheritance among protocols is reported elsewhere.
        let protocols =
            self.stated_protocols(id).filter(|&protocol| nominal == id && !cx.protocol_implies(protocol, id));
        let is_sendable_by_protocol = || {
            self.stated_protocols(id)
                .any(|protocol| !cx.decl(protocol).has(DeclFlags::MARKER) && self.has_sendable_metatype(protocol))
        };
        let is_in_isolated_type = || {
            cx.parent_nominal(nominal)
                .is_none_or(|outer| outer.module != cx.module() || self.global_isolation(outer).is_some())
        };
        let inherited = parent.into_iter().chain(protocols).find_map(|other| self.global_isolation(other));
        inherited.or_else(|| {
            self.default_isolation().filter(|_| {
                parent.is_none_or(|parent| parent.module != cx.module())
                    && !is_sendable_by_protocol()
                    && is_in_isolated_type()
            })
        })
    }

    fn value_isolation(&self, id: DeclId) -> Option<Isolation> {
        let cx = self.cx;
        let decl = cx.decl(id);
        let (Some(context), Some(owner)) = (decl.parent, cx.parent_nominal(id)) else {
            let is_script_state = decl.has(DeclFlags::SCRIPT_VARIABLE) && self.is_strictly_concurrent();
            return if is_script_state { self.main_actor().map(Isolation::Global) } else { self.default_isolation() };
        };
        if let Some(overridden) = cx.overridden(id).filter(|_| decl.kind != DeclKind::Init) {
            return Some(cx.isolation(overridden));
        }
        if decl.name == "main" && decl.is_static() && cx.decl(owner).has(DeclFlags::MAIN) {
            return self.main_actor().map(Isolation::Global);
        }
        if cx.decl(context).has(DeclFlags::NONISOLATED) {
            return None;
        }
        let is_on_instance = self.is_actor_type(owner) && !decl.is_static() && decl.kind != DeclKind::Init;
        let protocols = self.stated_protocols(context).flat_map(|protocol| cx.protocol_closure(protocol));
        let mut satisfied = self.requirements_named_like(id, protocols.copied());
        self.global_isolation(context)
            .or(is_on_instance.then_some(Isolation::Instance))
            .or_else(|| satisfied.find_map(|requirement| self.global_isolation(requirement)))
    }
}
