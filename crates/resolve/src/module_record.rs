//! What a module tells its clients about itself: what it re-exports, and its package.

use apus_types::{Attribute, Context, Decl, DeclKind, ModuleId};
use smallvec::SmallVec;
use ustr::Ustr;

/// A module records what it re-exports, and its package, as attributes of an operator declaration with this name,
/// which no source can spell.
const RECORD: &str = "@module";
const EXPORTS: &str = "_exported";
const EXPORTED_NAMES: &str = "_exported_names";
const PACKAGE: &str = "package";

/// What the module being compiled imports with `@_exported`.
#[derive(Default)]
pub(crate) struct Exports {
    pub(crate) modules: Vec<Ustr>,
    /// In pairs: the name of a module, then that of one declaration in it.
    pub(crate) names: Vec<Ustr>,
}

pub(crate) fn record(cx: &Context, exports: Exports, package: Option<Ustr>) {
    if exports.modules.is_empty() && exports.names.is_empty() && package.is_none() {
        return;
    }
    let attributes = [(EXPORTS, exports.modules), (EXPORTED_NAMES, exports.names), (PACKAGE, Vec::from_iter(package))]
        .map(|(name, args)| Attribute { name: name.into(), args });
    cx.add_decl(Decl { attributes: attributes.into(), ..Decl::new(DeclKind::Operator, RECORD.into(), None) });
}

fn recorded(cx: &Context, module: ModuleId, attribute: &str) -> &'static [Ustr] {
    let record = cx.operators(RECORD.into()).iter().find(|record| record.module == module);
    record.and_then(|&record| cx.decl(record).attribute(attribute)).map_or(&[], |attribute| &attribute.args)
}

/// The [`Exports::names`] of an imported module.
pub(crate) fn exported_names(cx: &Context, module: ModuleId) -> &'static [Ustr] {
    recorded(cx, module, EXPORTED_NAMES)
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
