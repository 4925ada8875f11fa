//! Which modules each file sees.
//!
//! Imports govern top-level names, global operator functions and `@_spi` declarations. Conformances of every loaded
//! module are visible everywhere, as they are in Swift, and so are members without `MemberImportVisibility`.

use apus_diagnostics::{Diagnostics, FileId};
use apus_syntax::ast::{self, SourceUnit};
use apus_types::{Access, Context, DeclId, ModuleId};
use rustc_hash::FxHashMap;
use ustr::Ustr;

use crate::Resolver;
use crate::collect::access_level;
use crate::module_record::{self, Exports, exported_names, with_reexports};

/// The module of a bridging header, which needs no import.
const BRIDGED: &str = "__ObjC";

/// Where a top-level declaration comes from. One from a later source hides one from an earlier.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Origin {
    Library,
    Reexported,
    Imported,
    /// `import struct Module.Name`
    Named,
    Own,
}

#[derive(Default)]
struct FileImports {
    modules: FxHashMap<ModuleId, Origin>,
    named: Vec<(ModuleId, Ustr)>,
    /// The single declarations that its modules, or the other files, re-export.
    reexported: Vec<(ModuleId, Ustr)>,
    testable: Vec<ModuleId>,
    /// The `@_spi` groups.
    groups: Vec<(ModuleId, Ustr)>,
    /// The widest access level with which each module is imported.
    access: FxHashMap<ModuleId, Access>,
}

#[derive(Default)]
pub(crate) struct Imports {
    files: FxHashMap<FileId, FileImports>,
    /// What every file sees: the bridging header, and what any of them imports with `@_exported`.
    shared: Vec<ModuleId>,
    /// What any file imports with `@preconcurrency`.
    preconcurrency: Vec<ModuleId>,
    /// Whether what a module adds to another's type needs an import.
    hides_members: bool,
}

impl Imports {
    pub(crate) fn new(cx: &Context, diagnostics: &Diagnostics, units: &[SourceUnit]) -> Imports {
        let mut imports = Imports {
            shared: cx.module_named(BRIDGED).into_iter().collect(),
            hides_members: units.iter().any(|unit| unit.options.has_feature("MemberImportVisibility")),
            ..Imports::default()
        };
        let mut exports = Exports::default();
        for unit in units {
            imports.add_file(cx, diagnostics, unit, &mut exports);
        }
        imports.shared = imports.shared.iter().flat_map(|&module| with_reexports(cx, module)).collect();
        for file in imports.files.values_mut() {
            file.add_reexported(cx, &imports.shared, &exports);
        }
        module_record::record(cx, exports, units.first().and_then(|unit| unit.options.package_name));
        imports
    }

    fn add_file(&mut self, cx: &Context, diagnostics: &Diagnostics, unit: &SourceUnit, exports: &mut Exports) {
        let file = self.files.entry(unit.file).or_default();
        for decl in unit.decls() {
            let ast::DeclKind::Import(import) = &decl.kind else { continue };
            let Some(name) = import.path.first() else { continue };
            let Some(module) = cx.module_named(&name.name) else {
                diagnostics.error(name.span, format!("no such module '{}'", name.name));
                continue;
            };
            file.add_names(cx, diagnostics, module, import);
            file.add_privileges(cx, module, decl, import_level(decl, unit));
            if decl.attribute("preconcurrency").is_some() {
                self.preconcurrency.extend(with_reexports(cx, module));
            }
            if decl.attribute("_exported").is_none() {
                continue;
            }
            if let Some(only) = single_name(import) {
                exports.names.extend([name.name, only.name]);
            } else {
                self.shared.push(module);
                exports.modules.push(name.name);
            }
        }
    }

    /// `None` if the file does not import the top-level declaration.
    pub(crate) fn origin(&self, cx: &Context, decl: DeclId, file: FileId) -> Option<Origin> {
        if decl.module == cx.module() {
            return Some(Origin::Own);
        }
        let file = self.files.get(&file)?;
        if file.named.contains(&(decl.module, cx.decl(decl).name)) {
            return Some(Origin::Named);
        }
        if decl.module == ModuleId::SWIFT {
            return Some(Origin::Library);
        }
        let is_reexported =
            || self.shared.contains(&decl.module) || file.reexported.contains(&(decl.module, cx.decl(decl).name));
        file.modules.get(&decl.module).copied().or_else(|| is_reexported().then_some(Origin::Reexported))
    }

    /// Whether the file sees the internal declarations of a module.
    pub(crate) fn is_testable(&self, module: ModuleId, file: FileId) -> bool {
        self.files.get(&file).is_some_and(|file| file.testable.contains(&module))
    }

    pub(crate) fn is_testable_in_any_file(&self, module: ModuleId) -> bool {
        module != ModuleId::SWIFT && self.files.values().any(|file| file.testable.contains(&module))
    }
}

impl Resolver {
    /// Whether some file imports the module with `@preconcurrency`, which excuses its types from being `Sendable`.
    pub(crate) fn is_preconcurrency_import(&self, module: ModuleId) -> bool {
        self.imports.preconcurrency.contains(&module)
    }

    /// How far the declarations of a file may expose one that it imports.
    pub(crate) fn import_access(&self, decl: DeclId, file: FileId) -> Access {
        let is_everywhere = decl.module == ModuleId::SWIFT
            || decl.module == self.cx.module()
            || self.imports.shared.contains(&decl.module);
        let imports = self.imports.files.get(&file).filter(|_| !is_everywhere);
        imports.and_then(|imports| imports.access.get(&decl.module).copied()).unwrap_or(Access::Public)
    }

    /// The `@_spi` groups of a declaration and of those around it.
    fn spi_groups(&self, decl: DeclId) -> impl Iterator<Item = Ustr> + '_ {
        let outward = |&inner: &DeclId| self.cx.extended_nominal(inner).or(self.cx.decl(inner).parent);
        let attributes = std::iter::successors(Some(decl), outward).flat_map(|outer| &self.cx.decl(outer).attributes);
        attributes.filter(|attribute| attribute.name == "_spi").flat_map(|attribute| attribute.args.iter().copied())
    }

    pub(crate) fn is_spi(&self, decl: DeclId) -> bool {
        self.spi_groups(decl).next().is_some()
    }

    /// The import that a file lacks for using a declaration of another module, whatever its access level.
    pub fn missing_import(&self, id: DeclId, file: FileId) -> Option<String> {
        let (cx, decl) = (self.cx, self.cx.decl(id));
        if id.module == ModuleId::SWIFT || id.module == cx.module() {
            return None;
        }
        let imports = self.imports.files.get(&file)?;
        if let Some(group) = self.spi_groups(id).next()
            && !self.spi_groups(id).any(|group| imports.groups.contains(&(id.module, group)))
        {
            return Some(format!("@_spi({group}) import {}", cx.module_name(id.module)));
        }
        let needs_import = match cx.parent_nominal(id) {
            Some(owner) => owner.module != id.module && self.imports.hides_members,
            None => decl.fixity.is_some(),
        };
        let is_imported = imports.access.contains_key(&id.module) || self.imports.shared.contains(&id.module);
        (needs_import && !is_imported).then(|| format!("import {}", cx.module_name(id.module)))
    }
}

fn import_level(import: &ast::Decl, unit: &SourceUnit) -> Access {
    let is_hidden =
        import.attribute("_implementationOnly").is_some() || unit.options.has_feature("InternalImportsByDefault");
    let written = import.modifiers.iter().find_map(|modifier| access_level(modifier.kind));
    written.unwrap_or(if is_hidden { Access::Internal } else { Access::Public })
}

/// `Name` of `import struct Module.Name`.
fn single_name(import: &ast::ImportDecl) -> Option<&ast::Ident> {
    import.path.last().filter(|_| import.kind.is_some())
}

impl FileImports {
    /// What the attributes and the access level of an import let the file use and expose.
    fn add_privileges(&mut self, cx: &Context, module: ModuleId, import: &ast::Decl, level: Access) {
        if import.attribute("testable").is_some() {
            self.testable.push(module);
        }
        let groups = import
            .attributes
            .iter()
            .filter(|attribute| attribute.name.name == "_spi")
            .flat_map(ast::Attribute::builtin_arguments);
        for module in with_reexports(cx, module) {
            self.groups.extend(groups.clone().map(|group| (module, group.value.as_str().into())));
            let widest = self.access.entry(module).or_insert(level);
            *widest = level.max(*widest);
        }
    }

    fn add_names(&mut self, cx: &Context, diagnostics: &Diagnostics, module: ModuleId, import: &ast::ImportDecl) {
        let modules = with_reexports(cx, module);
        let Some(name) = single_name(import) else {
            for exported in modules {
                self.modules.entry(exported).or_insert(Origin::Reexported);
            }
            self.modules.insert(module, Origin::Imported);
            return;
        };
        if module != cx.module() && !cx.top_level(name.name).iter().any(|decl| modules.contains(&decl.module)) {
            diagnostics.error(name.span, format!("module '{}' declares no '{}'", cx.module_name(module), name.name));
        }
        self.named.extend(modules.into_iter().map(|module| (module, name.name)));
    }

    fn add_reexported(&mut self, cx: &Context, shared: &[ModuleId], own: &Exports) {
        let imported = self.modules.keys().chain(shared).map(|&module| exported_names(cx, module));
        for &[module, name] in imported.chain([&own.names[..]]).flat_map(|names| names.as_chunks().0) {
            let modules = with_reexports(cx, ModuleId::from_name(&module));
            self.reexported.extend(modules.into_iter().map(|module| (module, name)));
        }
    }
}
