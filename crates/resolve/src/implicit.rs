//! The initializers and deinitializers that types get without declaring them.

use apus_syntax::ast::PatternKind;
use apus_types::{
    Access, Context, Decl, DeclFlags, DeclId, DeclKind, DefaultArgument, FunctionParam, FunctionType, Implicit,
    ParamDecl, Ty,
};
use rustc_hash::FxHashSet;
use ustr::Ustr;

use crate::type_syntax::starts_empty;
use crate::wrappers::written_property;
use crate::{Resolver, Syntax};

/// The attribute of every property that has an `init` accessor. Its arguments read `initializes a b accesses c`.
pub(crate) const STORAGE_RESTRICTIONS: &str = "storageRestrictions";

/// A member that the compiler writes, placed where its type or extension is.
pub(crate) fn implicit_member(cx: &Context, context: DeclId, kind: DeclKind, name: Ustr, implicit: Implicit) -> Decl {
    let Decl { span, position, .. } = *cx.decl(context);
    Decl { span, position, implicit: Some(implicit), ..Decl::new(kind, name, Some(context)) }
}

fn implicit_initializer(cx: &Context, nominal: DeclId, implicit: Implicit) -> Decl {
    implicit_member(cx, nominal, DeclKind::Init, "init".into(), implicit)
}

impl Resolver {
    /// Whether a stored variable has a value without any initializer's help: it has an initial value, or is `var x: T?`.
    pub fn is_default_initializable(&self, variable: DeclId) -> bool {
        let storage = self.cx.decl(variable).storage;
        let Syntax::Var(_, binding) = self.syntax(variable) else { return storage.has_initial_value };
        let is_optional = binding.ty.as_ref().is_some_and(starts_empty);
        binding.initializer.is_some()
            || (is_optional && !storage.is_let && matches!(binding.pattern.kind, PatternKind::Name(_)))
    }

    /// The initializers in a type's own braces, convenience ones aside.
    pub(crate) fn designated_initializers(&self, nominal: DeclId) -> impl Iterator<Item = DeclId> + '_ {
        self.cx.children(nominal).iter().copied().filter(|&member| {
            let decl = self.cx.decl(member);
            decl.kind == DeclKind::Init && !decl.has(DeclFlags::CONVENIENCE)
        })
    }

    /// Each stored property that an `init` accessor initializes, with the property that has the accessor.
    fn initialized_by_accessors(&self, nominal: DeclId) -> Vec<(Ustr, DeclId)> {
        let names = |member: DeclId| {
            let restrictions =
                self.cx.decl(member).attribute(STORAGE_RESTRICTIONS).into_iter().flat_map(|found| &found.args);
            let initialized =
                restrictions.skip_while(|word| *word != "initializes").skip(1).take_while(|word| *word != "accesses");
            initialized.map(move |&name| (name, member))
        };
        self.cx.children(nominal).iter().copied().flat_map(names).collect()
    }

    fn has_defaults_for_all(&self, nominal: DeclId) -> bool {
        let by_accessors = self.initialized_by_accessors(nominal);
        let is_set_by_accessor = |property: DeclId| {
            by_accessors
                .iter()
                .any(|&(name, computed)| name == self.cx.decl(property).name && self.is_default_initializable(computed))
        };
        self.cx
            .stored_properties(nominal)
            .iter()
            .all(|&property| self.is_default_initializable(property) || is_set_by_accessor(property))
    }

    /// The properties whose values a memberwise initializer takes, in order. For a wrapped property that is either the
    /// property itself or its storage. One with an `init` accessor replaces those that it initializes.
    pub(crate) fn memberwise_properties(&self, nominal: DeclId) -> impl Iterator<Item = DeclId> + '_ {
        let by_accessors = self.initialized_by_accessors(nominal);
        self.cx.children(nominal).iter().filter_map(move |&property| {
            let decl = self.cx.decl(property);
            let storage = decl.storage;
            match decl.implicit {
                _ if decl.is_static() || by_accessors.iter().any(|&(name, _)| name == decl.name) => None,
                _ if !storage.is_stored => decl.attribute(STORAGE_RESTRICTIONS).map(|_| property),
                Some(Implicit::WrapperStorage(wrapped)) if self.is_initialized_by_wrapped_value(wrapped) => {
                    Some(wrapped)
                }
                _ if storage.is_lazy || (storage.is_let && storage.has_initial_value) => None,
                _ => Some(property),
            }
        })
    }

    pub(crate) fn add_struct_initializers(&self, nominal: DeclId) {
        let cx = self.cx;
        if self.designated_initializers(nominal).next().is_some() {
            return;
        }
        let mut memberwise = implicit_initializer(cx, nominal, Implicit::MemberwiseInit);
        for property in self.memberwise_properties(nominal) {
            let decl = cx.decl(written_property(cx, property));
            memberwise.access = memberwise.access.min(decl.access);
            memberwise.params.push(ParamDecl {
                label: Some(decl.name),
                name: Some(decl.name),
                default: self.is_default_initializable(property).then_some(DefaultArgument::Property(property)),
                ..ParamDecl::default()
            });
        }
        if !memberwise.params.is_empty() {
            cx.add_decl(memberwise);
        }
        if self.has_defaults_for_all(nominal) {
            cx.add_decl(implicit_initializer(cx, nominal, Implicit::DefaultInit));
        }
    }

    /// Gives each class its implicit members, after its superclass has got them.
    pub(crate) fn complete_classes(&self) {
        let cx = self.cx;
        let mut done = FxHashSet::default();
        for class in cx.source_decls().filter(|&decl| cx.is_class(decl)).collect::<Vec<_>>() {
            let is_pending = |class: &DeclId| class.module == cx.module() && done.insert(*class);
            let pending: Vec<DeclId> = cx.class_chain(class).take_while(is_pending).collect();
            pending.into_iter().rev().for_each(|class| self.add_class_members(class));
        }
    }

    /// The superclass already has its own.
    fn add_class_members(&self, class: DeclId) {
        let cx = self.cx;
        if cx.members_named(class, "deinit".into()).is_empty() {
            cx.add_decl(implicit_member(cx, class, DeclKind::Deinit, "deinit".into(), Implicit::Deinit));
        }
        if self.designated_initializers(class).any(|init| cx.decl(init).implicit.is_none())
            || !self.has_defaults_for_all(class)
        {
            return;
        }
        let Some(superclass) = cx.superclass_decl(class) else {
            cx.add_decl(implicit_initializer(cx, class, Implicit::DefaultInit));
            return;
        };
        let convenience = cx.members_named(class, "init".into());
        for inherited in self.designated_initializers(superclass) {
            let is_visible = self.is_accessible(inherited, self.scope_of(class));
            if is_visible && !convenience.iter().any(|&own| self.matches_exactly(own, inherited)) {
                cx.add_decl(self.inherited_initializer(class, inherited));
            }
        }
    }

    fn inherited_initializer(&self, class: DeclId, inherited: DeclId) -> Decl {
        let original = self.cx.decl(inherited);
        let kept = DeclFlags::REQUIRED
            | DeclFlags::FAILABLE
            | DeclFlags::IMPLICITLY_UNWRAPPED
            | DeclFlags::RETHROWS
            | DeclFlags::DISCARDABLE_RESULT
            | DeclFlags::UNAVAILABLE
            | DeclFlags::DEPRECATED;
        let forward = |default| {
            if default == DefaultArgument::Expression { DefaultArgument::Inherited(inherited) } else { default }
        };
        let params =
            original.params.iter().map(|param| ParamDecl { default: param.default.map(forward), ..param.clone() });
        Decl {
            access: original.access.clamp(Access::FilePrivate, Access::Public),
            flags: (original.flags & kept) | DeclFlags::OVERRIDE,
            generic_params: original.generic_params.clone(),
            params: params.collect(),
            ..implicit_initializer(self.cx, class, Implicit::InheritedInit(inherited))
        }
    }

    pub(crate) fn implicit_type(&self, decl: DeclId, implicit: Implicit) -> Ty {
        let cx = self.cx;
        let instance = cx.self_type(decl);
        match implicit {
            Implicit::DefaultInit => Ty::function(FunctionType::new([], instance)),
            Implicit::Deinit => Ty::function(FunctionType::new([], Ty::void())),
            Implicit::MemberwiseInit => {
                let properties =
                    cx.parent_nominal(decl).into_iter().flat_map(|nominal| self.memberwise_properties(nominal));
                let params = properties.map(|property| {
                    let ty = cx.interface_type(property);
                    let builder = FunctionType { is_escaping: false, ..FunctionType::new([], ty) };
                    FunctionParam::new(if self.is_built_in_initializer(property) { Ty::function(builder) } else { ty })
                });
                Ty::function(FunctionType::new(params, instance))
            }
            Implicit::InheritedInit(inherited) => {
                let result = if cx.decl(decl).has(DeclFlags::FAILABLE) { Ty::optional(instance) } else { instance };
                let function = self.inherited_member_type(decl, inherited).and_then(Ty::as_function);
                function.map_or_else(Ty::error, |&function| Ty::function(FunctionType { result, ..function }))
            }
            Implicit::WrapperStorage(_) | Implicit::PatternValue(_) => self.inferred_type(decl),
            Implicit::WrapperProjection(wrapped) => self.projection_type(wrapped).unwrap_or_else(Ty::error),
            // Derived members are given their types when they are declared.
            _ => Ty::error(),
        }
    }
}
