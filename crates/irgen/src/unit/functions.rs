//! The machine functions for SIL functions, and the program's entry.

use std::mem::offset_of;
use std::rc::Rc;
use std::sync::Arc;

use apus_abi::{Entry, Image, symbol};
use apus_machine::{Attribute, Convention, Linkage, Position, Value};
use apus_sil::{self as sil, FunctionId, Inlining, Origin, function_name};
use apus_types::{GenericSignature, ModuleId};
use rustc_hash::FxHashMap;

use super::ledger::Emitted;
use super::linking::Home;
use super::{Demand, Unit};
use crate::body;
use crate::convention::Abi;
use crate::emit::{Emitter, Outputs};
use crate::layout::Layout;
use crate::options::Optimization;

pub struct Declared {
    pub pointer: Value,
    pub abi: Rc<Abi>,
    pub sil: Arc<sil::Function>,
}

#[derive(Default)]
pub struct Functions {
    declared: FxHashMap<FunctionId, Option<Rc<Declared>>>,
    /// Whether the program meets C code other than the runtime's, which might start a thread.
    pub(super) meets_foreign_code: bool,
}

impl Unit<'_> {
    /// Declares a function and queues its body. None when no module defines it.
    pub fn function(&mut self, id: FunctionId) -> Option<Rc<Declared>> {
        if let Some(known) = self.functions.declared.get(&id) {
            return known.clone();
        }
        let declared = self.program.function(id).map(|function| Rc::new(self.declare(function)));
        self.functions.declared.insert(id, declared.clone());
        if let Some((ledger, declared)) = self.ledger.as_mut().zip(declared.as_ref()) {
            let (sil, symbols, events) =
                (declared.sil.clone(), vec![self.module.name_of(declared.pointer)], Default::default());
            ledger.functions.insert(id, Emitted { sil, symbols, wanted_by: self.current, events, frame: None });
        }
        match declared.as_ref().map(|declared| self.home(&declared.sil)) {
            Some(Home::Elsewhere) => self.linking.note_call(id),
            _ => declared.clone().filter(|it| !it.sil.body.is_empty()).into_iter().for_each(|it| self.queue(it)),
        }
        declared
    }

    /// Makes this piece the one that has a function.
    pub fn define(&mut self, id: FunctionId) {
        let declared = self.function(id).expect("the function was found before");
        self.linking.note_definition(id);
        self.queue(declared);
    }

    fn queue(&mut self, declared: Rc<Declared>) {
        self.linking.note_source(&declared.sil);
        self.later(move |unit| {
            unit.current = Some(declared.sil.id);
            body::define(unit, &declared);
            unit.current = None;
        });
    }

    fn declare(&mut self, sil: Arc<sil::Function>) -> Declared {
        let (module, mut abi) = (self.module, Abi::declared(&self.layouts, self.cx, &sil.signature));
        let pointer = match sil.attributes.c_name {
            Some(name) => {
                abi = abi.for_c();
                let is_library =
                    matches!(sil.id.origin, Origin::Declared(callable) if callable.decl.module == ModuleId::SWIFT);
                self.functions.meets_foreign_code |= !is_library || symbol::STARTS_THREADS.contains(&name.as_str());
                // A module's object must not export its copy of a function of the library.
                let is_copy =
                    !sil.body.is_empty() && !self.linking.defines_records() && self.home(&sil) == Home::Private;
                let add =
                    || self.add_function(&name, &abi, if is_copy { Linkage::Internal } else { Linkage::External });
                module.function_named(&name).unwrap_or_else(add)
            }
            None => {
                // The prefix keeps these names apart from those of C.
                let name = format!("${}", function_name(self.cx, sil.id));
                let is_root = self.ledger.as_ref().is_some_and(|ledger| ledger.roots.contains(&sil.id));
                match self.home(&sil) {
                    Home::Private if !is_root => self.add_function(&name, &abi, Linkage::Internal),
                    _ => self.add_function(
                        &format!("{name} {}", apus_lto::function_suffix(sil.id)),
                        &abi,
                        Linkage::Hidden,
                    ),
                }
            }
        };
        if self.options.optimizes() {
            self.describe(pointer, &sil, &abi);
            // Only the user's code has positions.
            if self.options.is_own(sil.id) || sil.body.insts().any(|inst| inst.loc.file.is_some()) {
                module.mark_own(pointer);
            }
        }
        Declared { pointer, abi: Rc::new(abi), sil }
    }

    /// Tells LLVM's optimizer what Swift's rules promise of a function.
    fn describe(&self, pointer: Value, function: &sil::Function, abi: &Abi) {
        let add = |position, attribute| self.module.add_attribute(pointer, position, attribute);
        let signature = &function.signature;
        if signature.result.is_never() && signature.thrown.is_none() && !abi.is_async {
            add(Position::Function, Attribute::NoReturn);
            add(Position::Function, Attribute::Cold);
        }
        if abi.convention != Convention::Swift {
            return;
        }
        match function.attributes.inlining {
            Inlining::Default => {}
            Inlining::Never => add(Position::Function, Attribute::NoInline),
            Inlining::Always | Inlining::Transparent => add(Position::Function, Attribute::InlineHint),
        }
        if self.options.optimization == Optimization::Size {
            add(Position::Function, Attribute::OptimizeForSize);
        }
        // Captured variables are not exclusive.
        let own = signature.params.len() - function.attributes.captures as usize;
        let mut index = 0;
        for (number, (param, passing)) in signature.params.iter().zip(&abi.params).enumerate() {
            if number < own && param.convention == sil::Convention::Inout {
                add(Position::Parameter(index), Attribute::NoAlias);
            }
            index += passing.width();
        }
        if abi.result.is_indirect() {
            add(Position::Parameter(index + abi.hidden), Attribute::NoAlias);
        }
    }

    pub fn add_function(&self, name: &str, abi: &Abi, linkage: Linkage) -> Value {
        let function = self.module.add_function(name, abi.function_type(self.module), abi.convention, linkage).pointer;
        self.annotate(function, abi);
        function
    }

    /// Adds what its convention needs to a function or a call.
    pub fn annotate(&self, target: Value, abi: &Abi) {
        abi.annotate(self.module, target, |layout| self.is_signed(layout));
    }

    fn is_signed(&self, layout: Layout) -> bool {
        let signed = self.cx.library_decl("SignedInteger");
        signed.is_some_and(|signed| {
            layout.ty.is_concrete() && self.cx.conforms(layout.ty, signed, GenericSignature::EMPTY)
        })
    }

    pub(super) fn emit_roots(&mut self, image: Value) {
        for id in self.program.exports() {
            let Origin::Declared(callable) = id.origin else { continue };
            if callable.decl.module != ModuleId::SWIFT {
                self.function(id);
            } else if self.cx.decl(callable.decl).cdecl_name().is_some_and(|name| name == symbol::CAST_CONTAINER) {
                self.on_demand(Demand::ContainerCast, move |unit| {
                    if let Some(function) = unit.function(id) {
                        unit.records.put(image, offset_of!(Image, cast_container), function.pointer);
                    }
                });
            }
        }
        // A library starts the runtime from a constructor, to which the C library passes the same arguments.
        let main = self.function(Origin::Main.into());
        let (module, int) = (self.module, self.module.integer(32));
        let (name, linkage) =
            if main.is_some() { ("main", Linkage::External) } else { ("start library", Linkage::Internal) };
        let entry = module.add_function(name, int.function(&[int, module.pointer()]), Convention::C, linkage).pointer;
        module.mark_own(entry);
        if main.is_none() {
            module.add_constructor(entry);
        }
        Emitter::define(self, entry, GenericSignature::EMPTY, |e| {
            // A debugger starts in the file that has `main`.
            if let Some(main) = main.as_ref().filter(|_| e.unit.options.debug_info) {
                e.describe_code(name, main.sil.loc);
                // Its own frame is the one that backtraces name.
                module.add_attribute(main.pointer, Position::Function, Attribute::NoInline);
            }
            let count = e.b.resize(entry.parameter(0), module.integer(64), true);
            e.runtime(Entry::Start, &[image, count, entry.parameter(1)]);
            if e.unit.options.debug_info {
                e.runtime(Entry::UseDebugInfo, &[]);
            }
            if let Some(main) = main {
                e.call(main.pointer, &main.abi, &[], &[], Outputs::default());
            }
            e.b.return_values(&[int.zero()]);
        });
    }
}
