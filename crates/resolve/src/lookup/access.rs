//! Access control.

use apus_types::{Access, DeclFlags, DeclId};

use crate::module_record::is_in_same_package;
use crate::{Resolver, Scope};

/// The extent of the source from which a declaration can be named, given what encloses it. Narrower ones come first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub(crate) enum AccessScope {
    /// One type or body; the number is smaller the deeper that is nested.
    Declaration(isize),
    File,
    Module,
    Package,
    Everywhere,
}

impl AccessScope {
    /// That of an access level at the top of a file.
    pub(crate) fn of_level(access: Access) -> Self {
        match access {
            Access::Private | Access::FilePrivate => Self::File,
            Access::Internal => Self::Module,
            Access::Package => Self::Package,
            Access::Public | Access::Open => Self::Everywhere,
        }
    }
}

impl Resolver {
    pub fn is_accessible(&self, decl: DeclId, scope: Scope) -> bool {
        self.permits(self.cx.decl(decl).access, decl, scope) && self.missing_import(decl, scope.file).is_none()
    }

    /// Whether `scope` may write to a variable or subscript, if anyone may.
    pub fn is_setter_accessible(&self, decl: DeclId, scope: Scope) -> bool {
        let declaration = self.cx.decl(decl);
        self.permits(declaration.storage.setter_access.unwrap_or(declaration.access), decl, scope)
    }

    /// Whether any part of the module being compiled could name the declaration.
    pub(crate) fn is_visible_in_module(&self, decl: DeclId) -> bool {
        let access = self.cx.decl(decl).access;
        decl.module == self.cx.module()
            || access >= Access::Public
            || (access == Access::Package && is_in_same_package(self.cx, decl.module))
            || (access >= Access::Internal && self.imports.is_testable_in_any_file(decl.module))
    }

    /// Whether `scope` may subclass a class or override a member, as far as access goes.
    pub(crate) fn is_open_to(&self, decl: DeclId, scope: Scope) -> bool {
        decl.module == self.cx.module()
            || matches!(self.cx.decl(decl).access, Access::Open)
            || self.imports.is_testable(decl.module, scope.file)
    }

    fn permits(&self, access: Access, decl: DeclId, scope: Scope) -> bool {
        let cx = self.cx;
        match access {
            Access::Open | Access::Public => true,
            Access::Package => is_in_same_package(cx, decl.module) || self.imports.is_testable(decl.module, scope.file),
            _ if decl.module != cx.module() => {
                access == Access::Internal && self.imports.is_testable(decl.module, scope.file)
            }
            Access::Internal => true,
            _ if self.span(decl).file != scope.file => false,
            Access::FilePrivate => true,
            Access::Private => cx.parent_nominal(decl).is_none_or(|owner| self.is_inside(scope, owner)),
        }
    }

    pub(crate) fn access_scope(&self, decl: DeclId) -> AccessScope {
        let cx = self.cx;
        let declaration = cx.decl(decl);
        let innermost = || {
            let outward = |&outer: &DeclId| cx.parent_nominal(outer).or(cx.decl(outer).parent);
            AccessScope::Declaration(-(std::iter::successors(Some(decl), outward).count() as isize))
        };
        let own = match declaration.access {
            _ if declaration.has(DeclFlags::LOCAL) => innermost(),
            Access::Private => innermost(),
            access => AccessScope::of_level(access),
        };
        cx.parent_nominal(decl).map_or(own, |owner| own.min(self.access_scope(owner)))
    }
}
