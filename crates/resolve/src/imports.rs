//! Which modules each file sees.
//!
//! Imports govern top-level names only. Members, conformances and operators of every loaded module are visible
//! everywhere, as they are in Swift.

use apus_diagnostics::{Diagnostics, FileId};
use apus_syntax::ast::{self, SourceUnit};
use apus_types::{Attribute, Context, Decl, DeclId, DeclKind, ModuleId};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use ustr::Ustr;

use crate::Resolver;

/// A module records what it re-exports, and its package, as attributes of an operator declaration with this name,
/// which no source can spell.
const RECORD: &str = "@module";
const EXPORTS: &str = "_exported";
const PACKAGE: &str = "package";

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
    testable: Vec<ModuleId>,
}

#[derive(Default)]
pub(crate) struct Imports {
    files: FxHashMap<FileId, FileImports>,
    /// What every file sees: the bridging header, and what any of them imports with `@_exported`.
    shared: Vec<ModuleId>,
    /// What any file imports with `@preconcurrency`.
    preconcurrency: Vec<ModuleId>,
}

fn recorded(cx: &Context, module: ModuleId, attribute: &str) -> &'static [Ustr] {
    let record = cx.operators(RECORD.into()).iter().find(|record| record.module == module);
    record.and_then(|&record| cx.decl(record).attribute(attribute)).map_or(&[], |attribute| &attribute.args)
}

/// Whether a module was compiled with the same `-package-name` as this one.
pub(crate) fn is_in_same_package(cx: &Context, module: ModuleId) -> bool {
    module == cx.module() || recorded(cx, module, PACKAGE) == recorded(cx, cx.module(), PACKAGE)
}

/// The module itself, then all that it re-exports.
pub(crate) fn with_reexports(cx: &Context, module: ModuleId) -> SmallVec<[ModuleId; 4]> {
    let mut all = smallvec::smallvec![module];
    let mut next = 0;
    while let Some(&current) = all.get(next) {
        for name in recorded(cx, current, EXPORTS) {
            let exported = ModuleId::from_name(name);
            if !all.contains(&exported) {
                all.push(exported);
            }
        }
        next += 1;
    }
    all
}

impl Imports {
    pub(crate) fn new(cx: &Context, diagnostics: &Diagnostics, units: &[SourceUnit]) -> Imports {
        let mut imports = Imports { shared: cx.module_named(BRIDGED).into_iter().collect(), ..Imports::default() };
        let mut exported = Vec::new();
        for unit in units {
            let file = imports.files.entry(unit.file).or_default();
            for decl in unit.decls() {
                let ast::DeclKind::Import(import @ ast::ImportDecl { path, .. }) = &decl.kind else { continue };
                let Some(name) = path.first() else { continue };
                let Some(module) = cx.module_named(&name.name) else {
                    diagnostics.error(name.span, format!("no such module '{}'", name.name));
                    continue;
                };
                file.add(cx, diagnostics, module, import);
                file.testable.extend(decl.attribute("testable").map(|_| module));
                imports
                    .preconcurrency
                    .extend(decl.attribute("preconcurrency").into_iter().flat_map(|_| with_reexports(cx, module)));
                if decl.attribute("_exported").is_some() {
                    imports.shared.push(module);
                    exported.push(name.name);
                }
            }
        }
        imports.shared = imports.shared.iter().flat_map(|&module| with_reexports(cx, module)).collect();
        let package: Vec<Ustr> = units.first().and_then(|unit| unit.options.package_name).into_iter().collect();
        if !exported.is_empty() || !package.is_empty() {
            let attributes =
                [(EXPORTS, exported), (PACKAGE, package)].map(|(name, args)| Attribute { name: name.into(), args });
            cx.add_decl(Decl { attributes: attributes.into(), ..Decl::new(DeclKind::Operator, RECORD.into(), None) });
        }
        imports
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
        file.modules
            .get(&decl.module)
            .copied()
            .or_else(|| self.shared.contains(&decl.module).then_some(Origin::Reexported))
    }

    /// Whether the file, or with `None` any file, sees the internal declarations of a module.
    pub(crate) fn is_testable(&self, module: ModuleId, file: Option<FileId>) -> bool {
        match file {
            Some(file) => self.files.get(&file).is_some_and(|file| file.testable.contains(&module)),
            None => module != ModuleId::SWIFT && self.files.values().any(|file| file.testable.contains(&module)),
        }
    }
}

impl Resolver {
    /// Whether some file imports the module with `@preconcurrency`, which excuses its types from being `Sendable`.
    pub fn is_preconcurrency_import(&self, module: ModuleId) -> bool {
        self.imports.preconcurrency.contains(&module)
    }
}

impl FileImports {
    fn add(&mut self, cx: &Context, diagnostics: &Diagnostics, module: ModuleId, import: &ast::ImportDecl) {
        let modules = with_reexports(cx, module);
        let Some(name) = import.path.last().filter(|_| import.kind.is_some()) else {
            modules.iter().for_each(|&exported| _ = self.modules.entry(exported).or_insert(Origin::Reexported));
            self.modules.insert(module, Origin::Imported);
            return;
        };
        if module != cx.module() && !cx.top_level(name.name).iter().any(|decl| modules.contains(&decl.module)) {
            diagnostics.error(name.span, format!("module '{}' declares no '{}'", cx.module_name(module), name.name));
        }
        self.named.extend(modules.into_iter().map(|module| (module, name.name)));
    }
}
