//! Only what is mutable is assigned to, passed `inout` or used by a mutating member.

use apus_diagnostics::{Diagnostic, Span};
use apus_typed::visit::{self, Visitor};
use apus_typed::{Call, Expr, ExprKind, Function, LocalId, LocalKind, StorageRef};
use apus_types::{DeclFlags, DeclKind, Entry, Ownership};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Checked;

/// Returns the locals that are mutated.
pub(super) fn check(checked: Checked<'_>) -> FxHashSet<LocalId> {
    let mut walker = Walker { checked, mutated: FxHashSet::default(), opened: FxHashMap::default(), nesting: 0 };
    visit::walk_function(&mut walker, &checked.body.function);
    walker.mutated
}

struct Walker<'a> {
    checked: Checked<'a>,
    mutated: FxHashSet<LocalId>,
    /// The existential whose contents each opened local stands for.
    opened: FxHashMap<LocalId, &'a Expr>,
    /// How many closures and local functions are around the node.
    nesting: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Write {
    /// A plain assignment may initialize a constant; whether it is the first is a matter of control flow.
    Assign,
    /// A change that needs the old value.
    Modify,
}

/// Why a place cannot be changed.
struct Immutable {
    reason: String,
    advice: Option<(Span, &'static str)>,
}

fn immutable(reason: String) -> Result<(), Immutable> {
    Err(Immutable { reason, advice: None })
}

const USE_VAR: &str = "change 'let' to 'var' to make it mutable";

impl<'a> Walker<'a> {
    fn require(&mut self, place: &'a Expr, write: Write, action: impl FnOnce() -> String) {
        if let Err(Immutable { reason, advice }) = self.place(place, write) {
            let mut error = Diagnostic::error(place.span, format!("cannot {}: {reason}", action()));
            if let Some((span, advice)) = advice.filter(|(span, _)| !span.is_none()) {
                error = error.with_note(span, advice);
            }
            self.checked.module.diagnostics.emit(error);
        }
    }

    /// The base of a method and the operands of an operator are passed `inout` without a written `&`.
    fn call(&mut self, call: &'a Call) {
        let callee = self.checked.module.cx.decl(call.callee);
        let is_operator = callee.fixity.is_some();
        let base = call.base.iter().map(|base| (base, true));
        for (part, is_implicit) in base.chain(call.arguments.iter().map(|argument| (argument, is_operator))) {
            match &part.kind {
                ExprKind::InOut(place) if is_implicit => {
                    let what = if is_operator { "operator" } else { "method" };
                    self.require(place, Write::Modify, || format!("use the mutating {what} '{}'", callee.name));
                    self.expr(place);
                }
                _ => self.expr(part),
            }
        }
    }

    fn place(&mut self, place: &'a Expr, write: Write) -> Result<(), Immutable> {
        match &place.kind {
            _ if place.ty.has_error() => Ok(()),
            ExprKind::Discard => Ok(()),
            ExprKind::Local(local) | ExprKind::Super(local) => self.local(*local, write),
            ExprKind::Storage(reference) => self.storage(reference, write),
            ExprKind::TupleElement(base, _) => self.place(base, write),
            ExprKind::Force(base) | ExprKind::BindOptional(base) => self.place(base, Write::Modify),
            ExprKind::Tuple(elements) => elements.iter().try_for_each(|element| self.place(element, write)),
            ExprKind::Open { existential, local, body } => {
                self.opened.insert(*local, existential);
                self.place(body, Write::Modify)
            }
            ExprKind::Call(_) | ExprKind::Apply { .. } => immutable("the result of a call is immutable".to_owned()),
            ExprKind::Literal(_) | ExprKind::Array(_) => immutable("literals are immutable".to_owned()),
            ExprKind::Convert(inner) if matches!(inner.kind, ExprKind::Local(_) | ExprKind::Storage(_)) => {
                let ty = inner.ty.display_in(self.checked.module.cx, self.checked.signature);
                immutable(format!("its type is '{ty}', and a converted value is immutable"))
            }
            _ => immutable("this value is immutable".to_owned()),
        }
    }

    fn local(&mut self, id: LocalId, write: Write) -> Result<(), Immutable> {
        if let Some(&existential) = self.opened.get(&id) {
            return self.place(existential, Write::Modify);
        }
        self.mutated.insert(id);
        let (local, facts) = (self.checked.local(id), self.checked.facts);
        if local.kind != LocalKind::Let || (write == Write::Assign && facts.uninitialized.contains(&id)) {
            return Ok(());
        }
        if local.name == "self" {
            let is_method = self.checked.callable.is_some_and(|callable| callable.entry == Entry::Body);
            let is_value = !self.checked.module.cx.is_class_bound(local.ty, self.checked.signature)
                && local.ty.metatype_instance().is_none();
            let advice =
                (is_method && is_value).then_some((local.span, "mark the method 'mutating' to make 'self' mutable"));
            return Err(Immutable { reason: "'self' is immutable".to_owned(), advice });
        }
        let advice = facts.declared.contains(&id).then_some((local.span, USE_VAR));
        Err(Immutable { reason: format!("'{}' is a 'let' constant", local.name), advice })
    }

    fn storage(&mut self, reference: &'a StorageRef, write: Write) -> Result<(), Immutable> {
        let module = self.checked.module;
        let decl = module.cx.decl(reference.decl);
        let name =
            || if decl.kind == DeclKind::Subscript { "the subscript".to_owned() } else { format!("'{}'", decl.name) };
        if decl.storage.is_let {
            if write == Write::Assign && self.initializes(reference) {
                return Ok(());
            }
            return Err(Immutable {
                reason: format!("{} is a 'let' constant", name()),
                advice: Some((decl.span, USE_VAR)),
            });
        }
        // In an initializer, assigning to such a property may be what initializes its storage.
        if write == Write::Assign
            && self.is_own_in_initializer(reference)
            && module.initializes_other_storage(reference.decl)
        {
            return Ok(());
        }
        if !decl.storage.is_settable() {
            return immutable(format!("{} is get-only", name()));
        }
        if decl.storage.is_setter_unavailable && module.wrapped_property(reference.decl).is_none() {
            return immutable(format!("the setter of {} is unavailable", name()));
        }
        if !module.resolver.is_setter_accessible(reference.decl, self.checked.scope) {
            return immutable(format!("the setter of {} is inaccessible", name()));
        }
        match &reference.base {
            Some(base) if module.cx.self_ownership(reference.decl, Entry::Set) == Ownership::InOut => {
                self.place(base, Write::Modify)
            }
            _ => Ok(()),
        }
    }

    /// Whether an assignment here could be the one that gives a `let` its value.
    fn initializes(&self, reference: &StorageRef) -> bool {
        let decl = self.checked.module.cx.decl(reference.decl);
        let in_script = self.checked.callable.is_none() && self.nesting == 0 && decl.has(DeclFlags::SCRIPT_VARIABLE);
        !decl.storage.has_initial_value && (in_script || self.is_own_in_initializer(reference))
    }

    fn is_own_in_initializer(&self, reference: &StorageRef) -> bool {
        let cx = self.checked.module.cx;
        let Some(callable) = self.checked.callable.filter(|_| self.nesting == 0) else { return false };
        let is_on_self = reference.base.as_ref().is_some_and(
            |base| matches!(base.kind, ExprKind::Local(local) if Some(local) == self.checked.body.function.self_local),
        );
        let is_initializer = matches!(callable.entry, Entry::Initialize | Entry::Allocate | Entry::Wrap)
            && !cx.decl(callable.decl).has(DeclFlags::CONVENIENCE);
        is_on_self && is_initializer && cx.parent_nominal(callable.decl) == cx.parent_nominal(reference.decl)
    }
}

impl<'a> Visitor<'a> for Walker<'a> {
    fn function(&mut self, function: &'a Function) {
        self.nesting += 1;
        visit::walk_function(self, function);
        self.nesting -= 1;
    }

    fn expr(&mut self, expr: &'a Expr) {
        let cx = self.checked.module.cx;
        match &expr.kind {
            ExprKind::Open { existential, local, .. } => _ = self.opened.insert(*local, existential),
            ExprKind::Assign { target, .. } => self.require(target, Write::Assign, || "assign to this".to_owned()),
            ExprKind::InOut(place) => self.require(place, Write::Modify, || "pass this as 'inout'".to_owned()),
            ExprKind::Storage(reference) if cx.self_ownership(reference.decl, Entry::Get) == Ownership::InOut => {
                if let Some(base) = &reference.base {
                    self.require(base, Write::Modify, || {
                        format!("use the mutating getter of '{}'", cx.decl(reference.decl).name)
                    });
                }
            }
            ExprKind::Call(call) => return self.call(call),
            _ => {}
        }
        visit::walk_expr(self, expr);
    }
}
