//! The modules of one compilation, their declarations, and the indexes by which names are found.

use std::sync::OnceLock;

use parking_lot::{Mutex, RwLock};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use ustr::Ustr;

use crate::conformance::ConformanceCaches;
use crate::file::Section;
use crate::generics::GenericCaches;
use crate::known::KnownDecls;
use crate::members::MemberCaches;
use crate::memo::Memo;
use crate::numbering::{Numberer, Numbering};
use crate::queries::Facts;
use crate::{Decl, DeclFlags, DeclId, DeclKind, ModuleFile, ModuleId, Provider};

/// Everything known about the module being compiled and those it imports. Shared between threads.
pub struct Context {
    name: Ustr,
    id: ModuleId,
    /// By number. Some numbers may be unused.
    decls: boxcar::Vec<OnceLock<&'static Slot>>,
    /// The numbers, in the order of declaration.
    order: boxcar::Vec<u32>,
    numberer: Mutex<Option<Numberer>>,
    pub(crate) index: RwLock<FxHashMap<IndexKey, Vec<DeclId>>>,
    /// The entries of every module's index, joined.
    merged: Memo<IndexKey, &'static [DeclId]>,
    imports: boxcar::Vec<Import>,
    pub(crate) provider: OnceLock<&'static dyn Provider>,
    pub(crate) known: KnownDecls,
    pub(crate) members: MemberCaches,
    pub(crate) generics: GenericCaches,
    pub(crate) conformances: ConformanceCaches,
}

struct Import {
    file: &'static ModuleFile,
    decls: Box<[OnceLock<&'static Slot>]>,
}

pub(crate) struct Slot {
    decl: Decl,
    pub(crate) facts: Facts,
}

impl Slot {
    fn leak(decl: Decl) -> &'static Slot {
        Box::leak(Box::new(Slot { decl, facts: Facts::default() }))
    }
}

/// Names a list of declarations to which any module may contribute.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) enum IndexKey {
    TopLevel(Ustr),
    Members(DeclId, Ustr),
    Children(DeclId),
    Extensions(DeclId),
    OperatorFunctions(Ustr),
    Operators(Ustr),
    PrecedenceGroups(Ustr),
    Symbols(Ustr),
    /// By the base name of the requirement.
    Implementations(Ustr),
    /// Only in module files, like `Conformers`: they are derived from a finished module.
    Subclasses(DeclId),
    Conformers(DeclId),
}

impl Context {
    /// A context for compiling the module `name`.
    pub fn new(name: &str) -> &'static Context {
        let id = ModuleId::from_name(name);
        let reserved = if id == ModuleId::SWIFT { DeclId::RESERVED.len() } else { 0 };
        Box::leak(Box::new(Context {
            name: name.into(),
            id,
            decls: (0..reserved).map(|_| OnceLock::new()).collect(),
            order: boxcar::Vec::new(),
            numberer: Mutex::default(),
            index: RwLock::default(),
            merged: Memo::default(),
            imports: boxcar::Vec::new(),
            provider: OnceLock::new(),
            known: KnownDecls::default(),
            members: MemberCaches::default(),
            generics: GenericCaches::default(),
            conformances: ConformanceCaches::default(),
        }))
    }

    /// Makes a module's declarations visible. Import modules before those that depend on them.
    pub fn import(&self, file: &'static ModuleFile) {
        if self.module_file(file.id()).is_none() {
            self.imports.push(Import { file, decls: (0..file.decl_count()).map(|_| OnceLock::new()).collect() });
            self.merged.clear();
            self.conformances.forget_all();
        }
    }

    /// Sets who answers queries about the module being compiled. Only the first call has an effect.
    pub fn set_provider(&self, provider: &'static dyn Provider) {
        self.provider.get_or_init(|| provider);
    }

    /// The module being compiled.
    pub fn module(&self) -> ModuleId {
        self.id
    }

    pub fn imports(&self) -> impl Iterator<Item = &'static ModuleFile> + '_ {
        self.imports.iter().map(|(_, import)| import.file)
    }

    /// `None` for the module being compiled.
    pub fn module_file(&self, module: ModuleId) -> Option<&'static ModuleFile> {
        self.imports().find(|file| file.id() == module)
    }

    pub fn module_name(&self, module: ModuleId) -> Ustr {
        self.module_file(module).map_or(self.name, ModuleFile::name)
    }

    pub fn module_named(&self, name: &str) -> Option<ModuleId> {
        let id = ModuleId::from_name(name);
        // swiftc's library is several modules, all of which every file imports.
        let part_of_library = matches!(name, "_Concurrency" | "_StringProcessing").then_some(ModuleId::SWIFT);
        part_of_library.or((self.module_name(id) == name).then_some(id))
    }

    pub fn decl(&self, id: DeclId) -> &'static Decl {
        &self.slot(id).decl
    }

    pub(crate) fn slot(&self, id: DeclId) -> &'static Slot {
        if id.module == self.id {
            return self.decls[id.index as usize].get().unwrap_or_else(|| {
                panic!("the standard library does not declare '{}'", DeclId::RESERVED[id.index as usize].0)
            });
        }
        let import = self.imports.iter().find(|(_, import)| import.file.id() == id.module);
        let (_, import) = import.expect("a declaration's module is imported");
        import.decls[id.index as usize].get_or_init(|| {
            Slot::leak(import.file.read(Section::Decl, &id.index).expect("a module file has all its declarations"))
        })
    }

    /// The declarations of the module being compiled, local and implicit ones included.
    pub fn source_decls(&self) -> impl Iterator<Item = DeclId> + '_ {
        self.order.iter().map(|(_, &index)| DeclId { module: self.id, index })
    }

    /// Has declarations keep their numbers from an earlier build. Call before any is added.
    pub fn continue_numbering(&self, previous: Numbering) {
        (0..previous.limit).for_each(|_| _ = self.decls.push(OnceLock::new()));
        *self.numberer.lock() = Some(Numberer::new(previous));
    }

    /// For the next build to continue. Call once, after all declarations are added.
    pub fn finish_numbering(&self) -> Numbering {
        self.numberer.lock().take().map(|numberer| numberer.current).unwrap_or_default()
    }

    pub(crate) fn source_decl_count(&self) -> usize {
        self.decls.count()
    }

    /// Adds a declaration to the module being compiled, after its parent, and makes it visible to lookup.
    /// Numbers follow the order of the calls, so they are made from one thread.
    pub fn add_decl(&self, decl: Decl) -> DeclId {
        let slot = Slot::leak(decl);
        let decl = &slot.decl;
        let reserved = DeclId::RESERVED.iter().position(|&(name, kind)| {
            self.id == ModuleId::SWIFT && decl.parent.is_none() && decl.kind == kind && decl.name == name
        });
        let wanted = reserved.or_else(|| Some(self.numberer.lock().as_mut()?.number(decl) as usize));
        let vacant = wanted.filter(|&index| self.decls.get(index).is_some_and(|cell| cell.set(slot).is_ok()));
        let id = DeclId { module: self.id, index: vacant.unwrap_or_else(|| self.decls.push(slot.into())) as u32 };
        self.order.push(id.index);
        if decl.has(DeclFlags::LOCAL) {
            return id;
        }
        match (decl.kind, decl.parent) {
            (DeclKind::Extension, _) => {}
            (DeclKind::Operator, _) => self.add_to_index(IndexKey::Operators(decl.name), id),
            (DeclKind::PrecedenceGroup, _) => self.add_to_index(IndexKey::PrecedenceGroups(decl.name), id),
            (_, None) => self.add_to_index(IndexKey::TopLevel(decl.name), id),
            (_, Some(parent)) => {
                self.add_to_index(IndexKey::Children(parent), id);
                if let Some(nominal) = self.context_nominal(parent) {
                    self.add_to_index(IndexKey::Members(nominal, decl.name), id);
                }
            }
        }
        if let Some(requirement) = decl.attribute("_implements").and_then(|attribute| attribute.args.get(1)) {
            let base = requirement.split_once('(').map_or(requirement.as_str(), |(base, _)| base);
            self.add_to_index(IndexKey::Implementations(base.into()), id);
        }
        if let Some(symbol) = decl.defined_symbol() {
            self.add_to_index(IndexKey::Symbols(symbol), id);
        }
        if decl.kind == DeclKind::Func && decl.fixity.is_some() {
            self.add_to_index(IndexKey::OperatorFunctions(decl.name), id);
        }
        id
    }

    /// Records what an extension extends, which makes its members and conformances visible.
    pub fn bind_extension(&self, extension: DeclId, nominal: DeclId) {
        if self.slot(extension).facts.extended.set(Some(nominal)).is_err() {
            return;
        }
        self.add_to_index(IndexKey::Extensions(nominal), extension);
        for &member in self.children(extension) {
            self.add_to_index(IndexKey::Members(nominal, self.decl(member).name), member);
        }
        self.conformances.forget(nominal);
    }

    fn add_to_index(&self, key: IndexKey, decl: DeclId) {
        self.index.write().entry(key).or_default().push(decl);
        self.merged.remove(&key);
    }

    /// Those of imported modules first, in the order of import.
    pub(crate) fn indexed(&self, key: IndexKey) -> &'static [DeclId] {
        self.merged.get_or(key, || {
            let imported = self.imports().filter_map(|file| file.read::<_, Vec<DeclId>>(Section::Index, &key));
            let mut all: Vec<DeclId> = imported.flatten().collect();
            all.extend(self.index.read().get(&key).into_iter().flatten());
            all.leak()
        })
    }

    /// The top-level types, functions and variables of that name in every module, whatever their access.
    pub fn top_level(&self, name: Ustr) -> &'static [DeclId] {
        self.indexed(IndexKey::TopLevel(name))
    }

    /// The members of that name of a type or protocol and its extensions, whatever their access. Nothing inherited.
    pub fn members_named(&self, nominal: DeclId, name: Ustr) -> &'static [DeclId] {
        self.indexed(IndexKey::Members(nominal, name))
    }

    /// The members in the braces of one type or extension, in order.
    pub fn children(&self, context: DeclId) -> &'static [DeclId] {
        self.indexed(IndexKey::Children(context))
    }

    pub fn extensions(&self, nominal: DeclId) -> &'static [DeclId] {
        self.indexed(IndexKey::Extensions(nominal))
    }

    /// Every function, global or member, that implements an operator of that name.
    pub fn operator_functions(&self, name: Ustr) -> &'static [DeclId] {
        self.indexed(IndexKey::OperatorFunctions(name))
    }

    /// The `operator` declarations of that name, of any fixity.
    pub fn operators(&self, name: Ustr) -> &'static [DeclId] {
        self.indexed(IndexKey::Operators(name))
    }

    /// The members of any type that say with `@_implements` that they stand for a requirement of another name.
    pub fn implementations(&self, requirement: DeclId) -> impl Iterator<Item = DeclId> + '_ {
        let required = self.decl(requirement);
        let is_meant = move |&member: &DeclId| {
            self.decl(member).attribute("_implements").is_some_and(|attribute| {
                let protocol = attribute.args[0].rsplit('.').next();
                required.parent.is_some_and(|parent| protocol == Some(self.decl(parent).name.as_str()))
                    && (attribute.args[1] == required.name || attribute.args[1] == required.full_name())
            })
        };
        self.indexed(IndexKey::Implementations(required.name)).iter().copied().filter(is_meant)
    }

    /// The function whose `@_silgen_name` defines a symbol.
    pub fn symbol_definition(&self, symbol: Ustr) -> Option<DeclId> {
        self.indexed(IndexKey::Symbols(symbol)).first().copied()
    }

    /// The latest declaration of a precedence group.
    pub fn precedence_group(&self, name: Ustr) -> Option<DeclId> {
        self.indexed(IndexKey::PrecedenceGroups(name)).last().copied()
    }
}
