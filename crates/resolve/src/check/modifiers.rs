//! Where each modifier and attribute may stand.

use apus_syntax::ast::{self, AccessorKind, AttributeArguments, ModifierKind};
use apus_types::{DeclFlags, DeclId, DeclKind, Ty};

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
    let on_parameters = it.syntax.params().iter().flat_map(|param| &param.attributes);
    it.source.attributes.iter().chain(on_parameters).for_each(|attribute| check_attribute(it, attribute));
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

fn placement(it: &Checked, modifier: &ast::Modifier) -> Result<(), &'static str> {
    let require = |holds: bool, rule: &'static str| if holds { Ok(()) } else { Err(rule) };
    let kind = it.decl.kind;
    let is_in_class = it.owner() == Some(DeclKind::Class);
    let is_value = kind == DeclKind::Func || kind.is_storage();
    let is_method = kind == DeclKind::Func && it.owner().is_some() && !it.decl.is_static();
    match modifier.kind {
        ModifierKind::Private
        | ModifierKind::Fileprivate
        | ModifierKind::Internal
        | ModifierKind::Package
        | ModifierKind::Public
        | ModifierKind::Open => {
            require(!it.decl.has(DeclFlags::LOCAL), "cannot be used in a local scope")?;
            require(!it.is_requirement(), "cannot be used in a protocol, whose requirements have its own access")?;
            require(!matches!(kind, DeclKind::Case | DeclKind::Deinit), "cannot be used on this declaration")?;
            require(
                kind != DeclKind::Extension || it.syntax.inherited().is_empty(),
                "cannot be used on an extension that adds a conformance",
            )?;
            if modifier.detail.is_some() {
                require(
                    kind.is_storage() && it.decl.storage.is_settable(),
                    "with '(set)' needs something that can be set",
                )?;
                return require(
                    access_level(modifier.kind) <= Some(it.decl.access),
                    "gives the setter more access than the getter has",
                );
            }
            require(
                modifier.kind != ModifierKind::Open || kind == DeclKind::Class || (is_in_class && is_value),
                "applies only to classes and their overridable members",
            )
        }
        ModifierKind::Static => require(
            is_value && it.owner().is_some(),
            "applies only to the methods, properties and subscripts of a type",
        ),
        ModifierKind::Class => {
            require(is_value && is_in_class, "applies only to the members of a class; use 'static'")?;
            require(!it.decl.storage.is_stored, "cannot be used on a stored property; use 'static'")
        }
        ModifierKind::Final => {
            require(kind == DeclKind::Class || (is_in_class && is_value), "applies only to classes and their members")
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
            require(!is_in_class, "cannot be used in a class, whose methods may always change its properties")
        }
        ModifierKind::Borrowing | ModifierKind::Consuming | ModifierKind::LegacyConsuming => {
            require(is_method || kind.is_storage(), "applies only to instance methods and accessors")
        }
        ModifierKind::Lazy | ModifierKind::Weak | ModifierKind::Unowned => {
            require(kind == DeclKind::Var, "applies only to variables")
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

fn wrapper_fault(it: &Checked, attribute: &ast::Attribute) -> Option<&'static str> {
    let is_on_parameter = !it.source.attributes.iter().any(|own| std::ptr::eq(own, attribute));
    let excludes = |modifier: &ast::Modifier| {
        matches!(modifier.kind, ModifierKind::Lazy | ModifierKind::Weak | ModifierKind::Unowned)
    };
    let is_computed = |accessor: &ast::Accessor| !matches!(accessor.kind, AccessorKind::WillSet | AccessorKind::DidSet);
    Some(match &it.source.kind {
        _ if is_on_parameter => return None,
        ast::DeclKind::Var(var) if var.is_let => "a wrapped property must be a 'var'",
        ast::DeclKind::Var(var)
            if var.bindings.iter().any(|binding| !matches!(binding.pattern.kind, ast::PatternKind::Name(_))) =>
        {
            "a wrapper applies only to a single variable"
        }
        ast::DeclKind::Var(_) if it.owner().is_none() => "a global variable cannot have a wrapper",
        ast::DeclKind::Var(_) if it.is_requirement() => "a protocol requirement cannot have a wrapper",
        ast::DeclKind::Var(_) if it.syntax.accessors().iter().any(is_computed) => {
            "a computed property cannot have a wrapper"
        }
        ast::DeclKind::Var(_) if it.source.modifiers.iter().any(excludes) => {
            "a wrapped property cannot be lazy, weak or unowned"
        }
        ast::DeclKind::Var(_)
            if !it.decl.is_static() && matches!(it.container(), Some(DeclKind::Extension | DeclKind::Enum)) =>
        {
            "a wrapped property needs storage, which an extension or an enum cannot have"
        }
        ast::DeclKind::Var(_) => return None,
        _ => "a property wrapper applies only to a variable or a parameter",
    })
}

fn members(it: &Checked, name: &str) -> &'static [DeclId] {
    let base = if it.decl.kind.is_nominal() { it.cx.declared_type(it.id) } else { Ty::error() };
    it.resolver.all_members(base, name.into(), it.cx.generic_signature(it.id))
}

fn has_member(it: &Checked, name: &str) -> bool {
    !members(it, name).is_empty()
}

fn has_dynamic_member_subscript(it: &Checked) -> bool {
    members(it, "subscript")
        .iter()
        .any(|&member| it.cx.decl(member).labels().next().flatten().is_some_and(|label| label == "dynamicMember"))
}

fn check_attribute(it: &Checked, attribute: &ast::Attribute) {
    let name = attribute.name.name;
    let AttributeArguments::Custom { ty, .. } = &attribute.arguments else {
        let is_type = matches!(it.decl.kind, DeclKind::Struct | DeclKind::Enum | DeclKind::Class);
        let fault = match name.as_str() {
            "objc" | "objcMembers" | "IBAction" | "IBOutlet" | "NSManaged" | "NSCopying" => {
                "needs Objective-C, which this platform does not have"
            }
            "propertyWrapper" | "resultBuilder" if !is_type => "applies only to a struct, an enum or a class",
            "propertyWrapper" if !has_member(it, "wrappedValue") => "needs a property named 'wrappedValue'",
            "resultBuilder" if !has_member(it, "buildBlock") && !has_member(it, "buildPartialBlock") => {
                "needs a static method 'buildBlock'"
            }
            "dynamicMemberLookup" if !has_dynamic_member_subscript(it) => "needs a 'subscript(dynamicMember:)'",
            "dynamicCallable" if !has_member(it, "dynamicallyCall") => "needs a method 'dynamicallyCall'",
            "discardableResult" if !matches!(it.decl.kind, DeclKind::Func | DeclKind::Init) => {
                "applies only to functions"
            }
            "escaping" | "autoclosure" => "goes before the type of a parameter",
            "globalActor" if it.cx.members_named(it.id, "shared".into()).is_empty() => {
                "needs a static property named 'shared'"
            }
            _ => return,
        };
        return it.error_at(attribute.span, format!("'@{name}' {fault}"));
    };
    let named = it.resolver.referenced(it.resolver.scope_of(it.id), ty);
    let message = match named.first().map(|&decl| it.cx.decl(decl)) {
        Some(decl) if decl.has(DeclFlags::PROPERTY_WRAPPER) => match wrapper_fault(it, attribute) {
            Some(fault) => fault.to_owned(),
            None => return,
        },
        Some(decl) if decl.has(DeclFlags::RESULT_BUILDER) && !it.decl.kind.has_members() => return,
        Some(decl) if decl.has(DeclFlags::GLOBAL_ACTOR) => return,
        Some(_) => format!("'{name}' is not a property wrapper, a result builder or a global actor"),

        None => format!("unknown attribute '@{name}'"),
    };
    it.error_at(attribute.span, message);
}
