//! What is known of the module as a whole, and which functions it needs.

use apus_diagnostics::{Diagnostics, Span};
use apus_sil::{FunctionId, Loc, Origin};
use apus_typed::{Body, Module, PatternPart};
use apus_types::{Access, Accessors, Callable, Context, DeclFlags, DeclId, DeclKind, Entry, Implicit};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::Options;

pub(crate) struct Unit<'a> {
    pub cx: &'a Context,
    pub diagnostics: &'a Diagnostics,
    pub options: Options,
    pub module: &'a Module,
    bodies: FxHashMap<Callable, &'a Body>,
    reused: FxHashSet<Callable>,
    pattern_parts: FxHashMap<DeclId, &'a PatternPart>,
    overridden: FxHashSet<DeclId>,
    superclasses: FxHashSet<DeclId>,
}

type Origins = IndexSet<Origin, FxBuildHasher>;

impl<'a> Unit<'a> {
    pub fn new(cx: &'a Context, module: &'a Module, diagnostics: &'a Diagnostics, options: Options) -> Self {
        let bodies = module.bodies.iter().map(|(callable, body)| (*callable, body)).collect();
        let overridden = cx.source_decls().filter_map(|decl| cx.overridden(decl)).collect();
        let superclasses = cx.source_decls().filter_map(|decl| cx.superclass_decl(decl)).collect();
        let pattern_parts = module.pattern_parts.iter().map(|(property, part)| (*property, part)).collect();
        let reused = module.reused.iter().copied().collect();
        Self { cx, diagnostics, options, module, bodies, reused, pattern_parts, overridden, superclasses }
    }

    pub fn body(&self, callable: Callable) -> Option<&'a Body> {
        self.bodies.get(&callable).copied()
    }

    pub fn has_body(&self, callable: Callable) -> bool {
        self.bodies.contains_key(&callable) || self.reused.contains(&callable)
    }

    pub fn pattern_part(&self, property: DeclId) -> Option<&'a PatternPart> {
        self.pattern_parts.get(&property).copied()
    }

    /// Whether a use of a member must go through a witness table or a vtable.
    pub fn is_dispatched(&self, member: DeclId) -> bool {
        let is_settled =
            member.module == self.cx.module() && !self.is_open(member) && !self.overridden.contains(&member);
        self.cx.requirement_protocol(member).is_some() || (!is_settled && self.cx.is_overridable(member))
    }

    /// Whether another module may subclass a class, or override a member. Initializers follow their class.
    fn is_open(&self, id: DeclId) -> bool {
        let decl = self.cx.decl(id);
        match decl.parent {
            Some(class) if decl.kind == DeclKind::Init => self.is_open(class),
            _ => {
                decl.access == Access::Open
                    || (self.options.is_testable && decl.access >= Access::Internal && !decl.has(DeclFlags::FINAL))
            }
        }
    }

    /// Whether the slot for reading a property or subscript is a coroutine, as it is when the value cannot be copied.
    pub fn lends_through_table(&self, storage: DeclId) -> bool {
        let read = Callable::new(storage, Entry::Read);
        match self.cx.requirement_protocol(storage) {
            Some(_) => self.cx.is_lent(storage),
            None => self.cx.vtable_slot(read).is_some(),
        }
    }

    pub fn may_have_subclasses(&self, class: DeclId) -> bool {
        (self.cx.is_class(class) && self.is_open(class)) || self.superclasses.contains(&class)
    }

    pub fn loc(&self, span: Span) -> Loc {
        let location = if self.options.is_library { None } else { self.diagnostics.location(span) };
        location.map_or_else(Loc::default, |at| Loc { file: Some(at.path.into()), line: at.line, column: at.column })
    }

    pub fn span_of(&self, origin: Origin) -> Option<Span> {
        let Some(decl) = FunctionId::from(origin).decl() else {
            return self.module.main.as_ref().map(|body| body.function.span);
        };
        self.cx.ancestors(decl).map(|decl| self.cx.decl(decl).span).find(|span| !span.is_none())
    }

    /// Everything to emit: what has a body, then what follows from the declarations.
    pub fn origins(&self) -> Vec<Origin> {
        let mut origins = Origins::default();
        origins.extend(self.module.main.as_ref().map(|_| Origin::Main));
        origins.extend(self.module.bodies.iter().map(|&(callable, _)| Origin::Declared(callable)));
        for decl in self.cx.source_decls() {
            if self.cx.decl(decl).kind.has_members() {
                self.add_witnesses(decl, &mut origins);
            } else if self.cx.requirement_protocol(decl).is_none() && !self.cx.decl(decl).has(DeclFlags::LOCAL) {
                self.add_generated(decl, &mut origins);
            }
        }
        let is_reused =
            |origin: &Origin| matches!(origin, Origin::Declared(callable) if self.reused.contains(callable));
        origins.into_iter().filter(|origin| !is_reused(origin)).collect()
    }

    fn add_witnesses(&self, context: DeclId, origins: &mut Origins) {
        for conformance in self.cx.context_conformances(context) {
            let slots = self.cx.witness_slots(conformance.protocol).into_iter();
            let met = slots.filter(|slot| self.cx.value_witness(conformance, slot.decl).is_some());
            origins.extend(met.map(|slot| Origin::Witness { conformer: conformance.nominal, slot }));
        }
    }

    fn add_generated(&self, id: DeclId, origins: &mut Origins) {
        let (cx, decl) = (self.cx, self.cx.decl(id));
        if decl.kind.is_type() || cx.interface_type(id).has_error() {
            return;
        }
        let mut add = |entry| _ = origins.insert(Origin::Declared(Callable::new(id, entry)));
        let in_class = cx.parent_nominal(id).is_some_and(|nominal| cx.is_class(nominal));
        match (decl.kind, decl.implicit) {
            (DeclKind::Func, _) if decl.extern_name().is_some() => add(Entry::Body),
            (DeclKind::Deinit, Some(_)) => add(Entry::Deinit),
            (DeclKind::Init, Some(Implicit::MemberwiseInit | Implicit::DefaultInit | Implicit::InheritedInit(_))) => {
                add(Entry::Allocate);
                if in_class {
                    add(Entry::Initialize);
                }
            }
            (DeclKind::Init, _) if in_class && !decl.has(DeclFlags::CONVENIENCE) => add(Entry::Allocate),
            (DeclKind::Var, _) if decl.storage.has_observers() || decl.storage.is_lazy => {
                add(Entry::Set);
                add(Entry::Modify);
                if !decl.storage.is_stored {
                    add(if self.lends_through_table(id) { Entry::Read } else { Entry::Get });
                }
            }
            _ => {}
        }
        if decl.kind == DeclKind::Var && is_global(cx, id) && !decl.has(DeclFlags::SCRIPT_VARIABLE) {
            origins.insert(Origin::GlobalInitializer(id));
        }
        if in_class {
            self.add_vtable_entries(id, origins);
        }
    }

    fn add_vtable_entries(&self, member: DeclId, origins: &mut Origins) {
        let written = self.cx.decl(member).storage.written;
        let accessors = [
            (Entry::Get, Accessors::GET),
            (Entry::Read, Accessors::READ),
            (Entry::Set, Accessors::SET),
            (Entry::Modify, Accessors::MODIFY),
        ];
        let unwritten = |entry| accessors.iter().any(|&(known, flag)| known == entry && !written.contains(flag));
        for entry in [Entry::Body, Entry::Allocate, Entry::Get, Entry::Read, Entry::Set, Entry::Modify] {
            let implementation = Callable::new(member, entry);
            let is_missing = matches!(entry, Entry::Set | Entry::Modify) && !self.cx.decl(member).storage.is_settable();
            if is_missing {
                continue;
            }
            let chain = std::iter::successors(Some(member), |&decl| self.cx.overridden(decl));
            for slot in chain.filter_map(|decl| self.cx.vtable_slot(Callable::new(decl, entry))) {
                if slot != implementation {
                    origins.insert(Origin::Override { implementation, slot });
                } else if unwritten(entry) {
                    origins.insert(Origin::Declared(slot));
                }
            }
        }
    }
}

/// Whether a variable has memory of its own outside any instance.
pub(crate) fn is_global(cx: &Context, variable: DeclId) -> bool {
    let decl = cx.decl(variable);
    decl.storage.is_stored && (decl.is_static() || cx.parent_nominal(variable).is_none())
}
