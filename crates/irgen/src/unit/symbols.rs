//! Symbols that are made once and shared: the runtime's, small generated functions, strings, variables and sites.

use std::mem::offset_of;

use apus_abi::{self as abi, Effect, Entry, Site};
use apus_lto::Reference;
use apus_machine::{AliasTag, Attribute, Callee, Contents, Convention, Linkage, Position, Signature, Value};
use apus_sil::{FunctionId, Loc};
use apus_types::{DeclId, GenericSignature, Ty};
use rustc_hash::FxHashMap;
use ustr::Ustr;

use super::{Record, Unit};
use crate::convention::Abi;
use crate::emit::{Count, Emitter, Incoming};
use crate::layout::{Guard, Layout};

/// Identifies a generated function or constant. A `usize` is the address of a layout.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Helper {
    CountValue(Count, usize),
    DestroyBox(usize),
    DestroyContext(FunctionId),
    CellMetadata(Option<Value>),
    ClosureEntry(FunctionId, Abi),
    ClosureEntries(FunctionId, Abi),
    GeneralToRegister(Abi),
    RegisterToGeneral(Abi),
    CEntry(FunctionId),
    TableEntry(FunctionId, Abi),
    Instantiate(usize),
    AllocateFrame,
    ReleaseFrame,
    String(Ustr),
    Site(Option<Ustr>, Loc),
    Variable(DeclId),
    OnceToken(FunctionId),
}

/// Kinds of memory that never overlap, except that `Data` covers variables, boxes and elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Region {
    Data,
    Variable(DeclId),
    Boxes,
    Elements(Ty),
    /// The first word of an object.
    Class,
    Counts,
    /// The allocator's lists, and the flag that tells of threads.
    Thread,
    Site,
    Accesses,
    Once,
    /// The homes of values in the frame of a function that suspends.
    Frame,
    TaskStack,
}

#[derive(Default)]
pub struct Symbols {
    helpers: FxHashMap<Helper, Value>,
    runtime: FxHashMap<Entry, Callee>,
    counters: Vec<(Count, Guard, Callee)>,
    alias_tags: FxHashMap<Region, AliasTag>,
}

impl Unit<'_> {
    pub fn known_helper(&self, helper: &Helper) -> Option<Value> {
        self.symbols.helpers.get(helper).copied()
    }

    pub fn remember_helper(&mut self, helper: Helper, value: Value) {
        self.symbols.helpers.insert(helper, value);
    }

    fn shared(&mut self, helper: Helper, make: impl FnOnce(&mut Self) -> Value) -> Value {
        self.known_helper(&helper).unwrap_or_else(|| {
            let value = make(self);
            self.remember_helper(helper, value);
            value
        })
    }

    /// A function of scalars, defined by `body` when it is first wanted.
    pub fn helper(&mut self, helper: Helper, ty: Signature, body: impl FnOnce(&mut Emitter<'_, '_>)) -> Callee {
        let convention = Convention::C;
        let pointer = self.shared(helper.clone(), |unit| {
            let pointer = unit.module.add_function(&format!("{helper:?}"), ty, convention, Linkage::Internal).pointer;
            Emitter::define(unit, pointer, GenericSignature::EMPTY, body);
            pointer
        });
        Callee { pointer, ty, convention }
    }

    /// A function of Swift values, defined by `body` when it is first wanted.
    pub fn adaptor(
        &mut self,
        helper: Helper,
        name: impl FnOnce() -> String,
        abi: &Abi,
        generics: GenericSignature,
        body: impl FnOnce(&mut Emitter<'_, '_>, Incoming),
    ) -> Value {
        self.shared(helper, |unit| {
            let pointer = unit.add_function(&name(), abi, Linkage::Internal);
            Emitter::define(unit, pointer, generics, |e| body(e, e.incoming(abi)));
            pointer
        })
    }

    pub fn runtime(&mut self, entry: Entry) -> Callee {
        let module = self.module;
        *self.symbols.runtime.entry(entry).or_insert_with(|| {
            let signature = entry.signature();
            let lower = |scalar: &abi::Scalar| match scalar {
                abi::Scalar::Void => module.void(),
                abi::Scalar::Pointer => module.pointer(),
                abi::Scalar::Word => module.integer(64),
                abi::Scalar::Bool => module.integer(1),
            };
            let ty = lower(&signature.result).function(&signature.parameters.iter().map(lower).collect::<Vec<_>>());
            if let Some(pointer) = module.function_named(signature.symbol) {
                return Callee { pointer, ty, convention: Convention::C };
            }
            let callee = module.add_function(signature.symbol, ty, Convention::C, Linkage::Hidden);
            let add = |position, attribute| module.add_attribute(callee.pointer, position, attribute);
            for (index, _) in
                signature.parameters.iter().enumerate().filter(|(_, scalar)| **scalar == abi::Scalar::Bool)
            {
                add(Position::Parameter(index), Attribute::ZeroExtend);
            }
            match signature.effect {
                Effect::Any => {}
                Effect::Pure => add(Position::Function, Attribute::Pure),
                Effect::Allocates => {
                    [Attribute::NoAlias, Attribute::NonNull].into_iter().for_each(|it| add(Position::Result, it))
                }
                Effect::Traps => {
                    [Attribute::NoReturn, Attribute::Cold].into_iter().for_each(|it| add(Position::Function, it))
                }
            }
            callee
        })
    }

    pub fn runtime_global(&self, name: &str) -> Value {
        self.module.global_named(name).unwrap_or_else(|| self.module.declare_global(name))
    }

    /// The inline retain or release. Its body waits until it is known whether the program can have threads.
    pub fn counter(&mut self, count: Count, guard: Guard) -> Callee {
        if let Some(&(.., known)) = self.symbols.counters.iter().find(|known| (known.0, known.1) == (count, guard)) {
            return known;
        }
        let module = self.module;
        let ty = module.void().function(&[module.pointer()]);
        let callee = module.add_function(&format!("{count:?}({guard:?})"), ty, Convention::C, Linkage::Internal);
        module.add_attribute(callee.pointer, Position::Function, Attribute::AlwaysInline);
        self.symbols.counters.push((count, guard, callee));
        callee
    }

    pub(super) fn define_counters(&mut self) {
        let may_start_threads = self.functions.meets_foreign_code || self.linking.others_may_start_threads;
        for (count, guard, callee) in std::mem::take(&mut self.symbols.counters) {
            Emitter::define(self, callee.pointer, GenericSignature::EMPTY, |e| {
                e.define_counter(count, guard, may_start_threads)
            });
        }
    }

    pub fn known_alias_tag(&self, region: Region) -> Option<AliasTag> {
        self.symbols.alias_tags.get(&region).copied()
    }

    /// None when nothing will look at it.
    pub fn alias_tag(&mut self, region: Region) -> Option<AliasTag> {
        let number = self.symbols.alias_tags.len();
        let make = || match region {
            Region::Variable(variable) => {
                self.module.alias_tag(&["Data", &format!("{} {number}", self.cx.decl(variable).name)])
            }
            Region::Elements(_) => self.module.alias_tag(&["Data", &format!("Elements {number}")]),
            Region::Boxes => self.module.alias_tag(&["Data", "Boxes"]),
            _ => self.module.alias_tag(&[&format!("{region:?}")]),
        };
        self.options.optimizes().then(|| *self.symbols.alias_tags.entry(region).or_insert_with(make))
    }

    /// The only copy of some bytes, which a NUL follows.
    pub fn string(&mut self, text: Ustr) -> Value {
        self.shared(Helper::String(text), |unit| {
            unit.module.add_global("", Contents::Bytes([text.as_bytes(), &[0]].concat()), 1, Linkage::Private, true)
        })
    }

    pub fn constant(&self, contents: Contents) -> Value {
        self.module.add_global("", contents, 8, Linkage::Private, true)
    }

    /// The address of constants in a row, or null for none.
    pub fn array(&self, elements: &[impl Into<Contents> + Clone]) -> Value {
        if elements.is_empty() { self.module.null() } else { self.constant(Contents::row(elements)) }
    }

    pub fn site(&mut self, message: Option<Ustr>, loc: Loc) -> Value {
        if message.is_none() && loc.file.is_none() {
            return self.module.null();
        }
        let loc = if loc.file.is_some() { loc } else { Loc::default() };
        self.shared(Helper::Site(message, loc), |unit| {
            let mut record = Record::of::<Site>();
            for (text, offset) in [(message, offset_of!(Site, message)), (loc.file, offset_of!(Site, file))] {
                record.put(offset, text.map_or(unit.module.null(), |text| unit.string(text)));
            }
            record.put(offset_of!(Site, line), unit.module.int(32, loc.line.into()));
            record.put(offset_of!(Site, column), unit.module.int(32, loc.column.into()));
            unit.constant(record.finish())
        })
    }

    /// Metadata for a box or closure context, of which the runtime reads only the function that destroys it.
    pub fn cell_metadata(&mut self, destroy: Option<Value>) -> Value {
        self.shared(Helper::CellMetadata(destroy), |unit| unit.constant(destroy.unwrap_or(unit.module.null()).into()))
    }

    pub fn global(&mut self, variable: DeclId, layout: Layout) -> Value {
        self.shared(Helper::Variable(variable), |unit| {
            let reference = Reference::Variable(variable, layout.ty);
            let record = Record::sized(layout.abi.size.max(1), layout.alignment()).writable();
            let name = format!("${}", unit.cx.qualified_name(variable));
            unit.imported(reference).unwrap_or_else(|| unit.open_shared_record(reference, &name, record))
        })
    }

    pub fn once_token(&mut self, initializer: FunctionId) -> Value {
        self.shared(Helper::OnceToken(initializer), |unit| {
            let reference = Reference::OnceToken(initializer);
            unit.imported(reference)
                .unwrap_or_else(|| unit.open_shared_record(reference, "once", Record::of::<u64>().writable()))
        })
    }
}
