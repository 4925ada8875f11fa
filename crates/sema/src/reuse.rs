//! Which bodies need no checking, because what an earlier build made of them still holds.

use apus_diagnostics::{FileId, SourceFile};
use apus_types::{Callable, DeclFlags, DeclKind, Entry};
use rustc_hash::FxHashSet;

use crate::macros::discovery::REGISTER_TESTS;
use crate::module::ModuleChecker;

pub struct Reuse<'a> {
    pub unchanged: Vec<FileId>,
    pub has_sil: &'a (dyn Fn(Callable) -> bool + Sync),
    /// Asked once every fact about the declarations is known. If they differ, all bodies are checked after all.
    pub has_same_interface: &'a (dyn Fn() -> bool + Sync),
}

impl Reuse<'_> {
    /// The bodies that can be reused, and the rest.
    pub(crate) fn divide(&self, module: &ModuleChecker, callables: Vec<Callable>) -> (Vec<Callable>, Vec<Callable>) {
        let cx = module.cx;
        // Where a script's variable lives depends on every use of it, and the list of tests on every file.
        let variables = cx.source_decls().map(|id| cx.decl(id)).filter(|decl| decl.has(DeclFlags::SCRIPT_VARIABLE));
        let names: FxHashSet<_> = variables.map(|decl| words(decl.name.as_str()).next()).collect();
        let may_name_one = |text| names.contains(&None) || words(text).any(|word| names.contains(&Some(word)));
        let stands_alone = |file: &'static SourceFile| {
            !file.text.contains(REGISTER_TESTS) && (names.is_empty() || !may_name_one(&file.text))
        };
        let mut files: FxHashSet<FileId> = self.unchanged.iter().copied().collect();
        files.retain(|&file| module.diagnostics.file(file).is_some_and(stands_alone));
        for id in cx.source_decls().filter(|&id| cx.decl(id).has(DeclFlags::LOCAL)) {
            // Only the body around it knows the type of such a declaration.
            if cx.decl(id).kind == DeclKind::Var || cx.interface_type(id).has_opaque() {
                files.remove(&cx.decl(id).span.file);
            }
        }
        let tells_more = |Callable { decl, entry }| match entry {
            // Whether it uses the old value decides what the setter does.
            Entry::DidSet => true,
            Entry::DefaultArgument(_) => cx.interface_type(decl).has_param(),
            _ => cx.interface_type(decl).has_opaque(),
        };
        callables
            .into_iter()
            .partition(|&it| files.contains(&cx.decl(it.decl).span.file) && !tells_more(it) && (self.has_sil)(it))
    }
}

/// The runs of ASCII letters and digits. A text that has a name has each of that name's runs.
fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|it: char| !it.is_ascii_alphanumeric()).filter(|word| !word.is_empty())
}
