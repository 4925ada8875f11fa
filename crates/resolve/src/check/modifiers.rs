//! Where each modifier may stand.

use apus_syntax::ast::{self, ModifierKind};
use apus_types::{Access, DeclFlags, DeclKind};

use super::Checked;
use crate::collect::access_level;

pub(super) fn check(it: &Checked) {
    for (position, modifier) in it.source.modifiers.iter().enumerate() {
        let word: &str = modifier.kind.into();
        let clashes = |earlier: &&ast::Modifier| {
            let is_set = |modifier: &ast::Modifier| modifier.detail.is_some_and(|detail| detail == "set");
            is_set(earlier) == is_set(modifier) && group(earlier.kind) == group(modifier.kind)
        };
        if let Some(earlier) = it.source.modifiers[..position].iter().find(clashes) {
            it.error_at(modifier.span, format!("'{word}' cannot follow '{}'", <&str>::from(earlier.kind)));
        } else if let Err(rule) = placement(it, modifier) {
            it.error_at(modifier.span, format!("'{word}' {rule}"));
        }
    }
    it.syntax.accessors().iter().for_each(|accessor| check_accessor(it, accessor));
}

fn check_accessor(it: &Checked, accessor: &ast::Accessor) {
    let is_mutating = |modifier: &&ast::Modifier| modifier.kind == ModifierKind::Mutating;
    let has_value_self = !it.decl.is_static() && it.owner().is_some_and(|owner| owner != DeclKind::Class);
    if let Some(modifier) = accessor.modifiers.iter().find(is_mutating).filter(|_| !has_value_self) {
        it.error_at(
            modifier.span,
            "'mutating' applies only to the instance members of a struct, an enum or a protocol",
        );
    }
}

/// Modifiers that exclude one another have the same group.
fn group(modifier: ModifierKind) -> ModifierKind {
    match modifier {
        _ if access_level(modifier).is_some() => ModifierKind::Internal,
        ModifierKind::Class => ModifierKind::Static,
        ModifierKind::Unowned => ModifierKind::Weak,
        ModifierKind::Postfix | ModifierKind::Infix => ModifierKind::Prefix,
        ModifierKind::Nonmutating
        | ModifierKind::Borrowing
        | ModifierKind::Consuming
        | ModifierKind::LegacyConsuming => ModifierKind::Mutating,
        _ => modifier,
    }
}

/// The error is the rule that is broken, worded to follow the modifier.
type Verdict = Result<(), &'static str>;

fn require(holds: bool, rule: &'static str) -> Verdict {
    if holds { Ok(()) } else { Err(rule) }
}

fn placement(it: &Checked, modifier: &ast::Modifier) -> Verdict {
    let kind = it.decl.kind;
    let is_in_class = it.owner() == Some(DeclKind::Class);
    let is_method = kind == DeclKind::Func && it.owner().is_some() && !it.decl.is_static();
    match modifier.kind {
        ModifierKind::Private
        | ModifierKind::Fileprivate
        | ModifierKind::Internal
        | ModifierKind::Package
        | ModifierKind::Public
        | ModifierKind::Open => access_placement(it, modifier),
        ModifierKind::Static => require(
            is_function_or_storage(kind) && it.owner().is_some(),
            "applies only to the methods, properties and subscripts of a type",
        ),
        ModifierKind::Class => {
            require(
                is_function_or_storage(kind) && is_in_class,
                "applies only to the members of a class; use 'static'",
            )?;
            require(!it.decl.storage.is_stored, "cannot be used on a stored property; use 'static'")
        }
        ModifierKind::Final => {
            require(is_class_or_its_member(it), "applies only to classes and their members")?;
            require(!it.source.has_modifier(ModifierKind::Static), "is implied by 'static'")
        }
        ModifierKind::Override => require(is_in_class || it.is_requirement(), "applies only to the members of a class"),
        ModifierKind::Required => require(
            kind == DeclKind::Init && it.container() == Some(DeclKind::Class),
            "applies only to an initializer in the declaration of a class",
        ),
        ModifierKind::Convenience => {
            require(kind == DeclKind::Init && is_in_class, "applies only to the initializers of a class")
        }
        ModifierKind::Indirect if kind == DeclKind::Case => {
            require(!it.decl.params.is_empty(), "needs a case with associated values")
        }
        ModifierKind::Indirect => require(kind == DeclKind::Enum, "applies only to enums and their cases"),
        ModifierKind::Mutating | ModifierKind::Nonmutating => {
            require(is_method, "applies only to instance methods and accessors")?;
            let is_class_bound = it.parent_has(DeclFlags::CLASS_BOUND);
            require(
                !is_in_class && !is_class_bound,
                "cannot be used in a class, whose methods may always change its properties",
            )
        }
        ModifierKind::Borrowing | ModifierKind::Consuming | ModifierKind::LegacyConsuming => {
            require(is_method || kind.is_storage(), "applies only to instance methods and accessors")
        }
        ModifierKind::Lazy | ModifierKind::Weak | ModifierKind::Unowned => {
            require(kind == DeclKind::Var, "applies only to variables")?;
            require(!it.is_requirement(), "cannot be used on a protocol requirement")
        }
        ModifierKind::Prefix | ModifierKind::Postfix | ModifierKind::Infix => {
            require(it.decl.fixity.is_some(), "applies only to operators")
        }
        ModifierKind::Optional => Err("needs Objective-C, which this platform does not have"),
        ModifierKind::Async => Err("applies only to a local 'let'"),
        ModifierKind::Isolated => require(kind == DeclKind::Deinit, "applies only to parameters and deinitializers"),
        ModifierKind::Distributed => Err("is not supported yet"),
        ModifierKind::Dynamic | ModifierKind::Nonisolated | ModifierKind::Const => Ok(()),
    }
}

fn access_placement(it: &Checked, modifier: &ast::Modifier) -> Verdict {
    let (decl, kind) = (it.decl, it.decl.kind);
    require(!decl.has(DeclFlags::LOCAL), "cannot be used in a local scope")?;
    require(!it.is_requirement(), "cannot be used in a protocol, whose requirements have its own access")?;
    require(!matches!(kind, DeclKind::Case | DeclKind::Deinit), "cannot be used on this declaration")?;
    let adds_conformance = kind == DeclKind::Extension && !it.syntax.inherited().is_empty();
    require(!adds_conformance, "cannot be used on an extension that adds a conformance")?;
    if modifier.detail.is_some() {
        require(kind.is_storage() && decl.storage.is_settable(), "with '(set)' needs something that can be set")?;
        let is_within_getter = access_level(modifier.kind) <= Some(decl.access);
        return require(is_within_getter, "gives the setter more access than the getter has");
    }
    let is_open = modifier.kind == ModifierKind::Open;
    let is_final_class = kind == DeclKind::Class && decl.has(DeclFlags::FINAL);
    require(!is_open || !is_final_class, "cannot be used on a final class; use 'public'")?;
    let extended = it.cx.extended_nominal(it.id).map_or(Access::Open, |extended| it.cx.decl(extended).access);
    require(decl.access <= extended.max(Access::FilePrivate), "gives the extension more access than its type has")?;
    require(!is_open || is_class_or_its_member(it), "applies only to classes and their overridable members")
}

fn is_function_or_storage(kind: DeclKind) -> bool {
    kind == DeclKind::Func || kind.is_storage()
}

fn is_class_or_its_member(it: &Checked) -> bool {
    it.decl.kind == DeclKind::Class || (it.owner() == Some(DeclKind::Class) && is_function_or_storage(it.decl.kind))
}
