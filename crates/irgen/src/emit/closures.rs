//! Function values: a pointer to a constant record of entries, and a context.
//!
//! The general entry takes every argument by address, so it serves any caller. Optimized closures whose types have
//! fixed layouts also have a register entry, and their general entry is a shared one that calls it. A context holds
//! the metadata of the closure's generic arguments, then its captures. A lone captured reference is its own context.

use std::mem::offset_of;
use std::rc::Rc;

use apus_abi::{Object, WORD};
use apus_machine::{Convention, Linkage, Value};
use apus_sil::{self as sil, Closure, Param};
use apus_types::{FunctionParam, FunctionType, GenericSignature, Ty};
use smallvec::smallvec;

use super::packs::has_expansion;
use super::{Access, Count, Emitter, Incoming, Prepared, TAIL_OFFSET, Val, Values};
use crate::convention::Abi;

use crate::layout::{Counting, Guard};
use crate::unit::ledger::Event;
use crate::unit::{Declared, Helper, Record};

#[repr(C)]
pub struct ClosureEntries {
    general: usize,
    /// May be null.
    register: usize,
}

fn captures(function: &sil::Function) -> &[Param] {
    let params = &function.signature.params;
    &params[params.len() - function.attributes.captures as usize..]
}

fn is_address(param: &Param) -> bool {
    param.convention == sil::Convention::Inout
}

impl Emitter<'_, '_> {
    /// `values` are the captures, each with its type as this function sees it.
    pub fn make_closure(&mut self, closure: &Closure, values: &[(Val, Ty)], ty: Ty) -> Val {
        let Some(function) = self.unit.function(closure.function) else {
            self.trap_missing(closure.function);
            return self.undefined(ty);
        };
        let function_type = ty.as_function().expect("a closure has a function type");
        if function_type.convention == apus_types::Convention::C {
            return Val::one(self.fixed(ty), self.c_entry(&function, closure, function_type.is_async));
        }
        let entries = self.entries(&function, function_type);
        let context = if self.is_own_context(&function.sil) {
            let object = self.first(&values[0].0);
            if closure.on_stack {
                self.count_object(Count::Retain, object, Guard::None);
            }
            object
        } else if values.is_empty() && closure.substitutions.is_empty() {
            self.module.null()
        } else {
            self.make_context(&function, closure, values)
        };
        Val::Scalars(self.fixed(ty), smallvec![entries, context])
    }

    fn is_own_context(&self, function: &sil::Function) -> bool {
        let is_reference = |capture: &Param| {
            let layout = self.layout(capture.ty).filter(|layout| layout.size() == WORD as u64);
            layout.is_some_and(|layout| layout.counting == Counting::Strong { offset: 0, guard: Guard::None })
        };
        function.signature.generics.is_empty()
            && matches!(captures(function), [only] if !is_address(only) && is_reference(only))
    }

    /// The offset of each capture in a context, and then the context's size.
    fn context_offsets(&mut self, function: &sil::Function, types: &[Ty]) -> Values {
        let word = Ty::metatype(Ty::void());
        let mut size = self.module.word(TAIL_OFFSET + (function.signature.generics.params.len() * WORD) as u64);
        let mut offsets = Values::new();
        for (capture, &ty) in captures(function).iter().zip(types) {
            let stored = if is_address(capture) { word } else { ty };
            let (offset, own) = (self.offset_after(size, stored), self.size_of(stored));
            offsets.push(offset);
            size = self.b.add(offset, own);
        }
        offsets.push(size);
        offsets
    }

    fn make_context(&mut self, function: &Declared, closure: &Closure, values: &[(Val, Ty)]) -> Value {
        let types: Vec<Ty> = values.iter().map(|&(_, ty)| ty).collect();
        let offsets = self.context_offsets(&function.sil, &types);
        let size = offsets[values.len()];
        let context = if closure.on_stack {
            let slot = self.dynamic_slot(size);
            self.set_counts(slot, Object::IMMORTAL_COUNTS);
            slot
        } else {
            let metadata = self.context_metadata(function);
            self.allocate(metadata, size)
        };
        for (index, metadata) in self.metadata_list(&closure.substitutions).into_iter().enumerate() {
            self.store_word(metadata, context, TAIL_OFFSET as usize + index * WORD);
        }
        for ((capture, (val, ty)), offset) in captures(&function.sil).iter().zip(values).zip(offsets) {
            let address = self.b.advance(context, offset);
            if is_address(capture) {
                self.store_word(val.address(), address, 0);
            } else {
                self.store(val, *ty, address, Access::default());
            }
        }
        context
    }

    /// The generic arguments and captures in a context. The current function has the closure's generic signature.
    fn unpack(&mut self, function: &sil::Function, context: Value) -> (Values, Vec<Val>) {
        if self.is_own_context(function) {
            return (Values::new(), vec![Val::one(self.fixed(captures(function)[0].ty), context)]);
        }
        let count = function.signature.generics.params.len();
        let generics: Values =
            (0..count).map(|index| self.load_pointer(context, TAIL_OFFSET as usize + index * WORD)).collect();
        self.bind_generics(&generics);
        let types: Vec<Ty> = captures(function).iter().map(|capture| capture.ty).collect();
        let offsets = self.context_offsets(function, &types);
        let read = |(capture, offset): (&Param, Value)| {
            let address = self.b.advance(context, offset);
            Val::Memory(if is_address(capture) { self.load_pointer(address, 0) } else { address })
        };
        (generics, captures(function).iter().zip(offsets).map(read).collect())
    }

    fn context_metadata(&mut self, function: &Declared) -> Value {
        let (cx, sil) = (self.unit.cx, &function.sil);
        let typing = sil::Typing::new(cx, sil.signature.generics);
        let is_owned = |capture: &Param| !is_address(capture) && !typing.is_trivial(capture.ty);
        let destroy = captures(sil).iter().any(is_owned).then(|| {
            let name = || format!("destroy context of {}", apus_sil::function_name(cx, sil.id));
            self.destructor(Helper::DestroyContext(sil.id), name, typing.generics, |e, context| {
                for (capture, val) in captures(sil).iter().zip(e.unpack(sil, context).1) {
                    if is_owned(capture) {
                        e.destroy(&val, capture.ty);
                    }
                }
            })
        });
        self.unit.cell_metadata(destroy)
    }

    fn entries(&mut self, function: &Declared, ty: &FunctionType) -> Value {
        let (cx, id) = (self.unit.cx, function.sil.id);
        let register = self.register_abi(ty);
        let abi = register.clone().unwrap_or_else(|| Abi::general_entry(ty.is_async));
        let key = Helper::ClosureEntries(id, abi.clone());
        if let Some(entries) = self.unit.known_helper(&key) {
            return entries;
        }
        let name = || format!("entry of {}", apus_sil::function_name(cx, id));
        let params = ty.params;
        let helper = Helper::ClosureEntry(id, abi.clone());
        let entry = self.unit.adaptor(helper, name, &abi, function.sil.signature.generics, |e, incoming| {
            e.describe_entry(&function.sil);
            let (hidden, captured) = e.unpack(&function.sil, incoming.hidden[0]);
            let mut args = match register {
                Some(_) => incoming.args,
                None if has_expansion(&params) => e.gather_arguments(incoming.args[0].address(), &params),
                None => e.general_arguments(&incoming, params.len()),
            };
            for (capture, val) in captures(&function.sil).iter().zip(captured) {
                args.push(if capture.convention == sil::Convention::Owned { e.copy(&val, capture.ty) } else { val });
            }
            let call = Prepared { pointer: function.pointer, abi: function.abi.clone(), args, hidden };
            e.forward(&abi, incoming.outputs, &call);
        });
        let mut record = Record::of::<ClosureEntries>();
        match register {
            Some(register) => {
                record.put(offset_of!(ClosureEntries, general), self.general_to_register(register));
                record.put(offset_of!(ClosureEntries, register), entry);
            }
            None => record.put(offset_of!(ClosureEntries, general), entry),
        }
        let entries = self.module.add_global("entries", record.finish(), 8, Linkage::Private, true);
        self.unit.remember_helper(key, entries);
        entries
    }

    fn register_abi(&self, ty: &FunctionType) -> Option<Abi> {
        // Going from registers to the general entry takes memory, which an async entry has nowhere to keep.
        (self.optimizes() && !ty.is_async).then(|| Abi::register_entry(&self.unit.layouts, self.typing, ty)).flatten()
    }

    fn general_arguments(&self, incoming: &Incoming, count: usize) -> Vec<Val> {
        (0..count).map(|index| Val::Memory(self.load_pointer(incoming.args[0].address(), index * WORD))).collect()
    }

    fn general_to_register(&mut self, register: Abi) -> Value {
        let (helper, general) = (Helper::GeneralToRegister(register.clone()), Abi::general_entry(false));
        self.unit.adaptor(
            helper,
            || "general entry".into(),
            &general,
            GenericSignature::EMPTY,
            |e, incoming| {
                let args = e.general_arguments(&incoming, register.params.len());
                let pointer = e.invariant(e.load_pointer(incoming.hidden[1], offset_of!(ClosureEntries, register)));
                let call = Prepared { pointer, abi: Rc::new(register), args, hidden: incoming.hidden };
                e.forward(&general, incoming.outputs, &call);
            },
        )
    }

    fn register_to_general(&mut self, register: &Abi) -> Value {
        let helper = Helper::RegisterToGeneral(register.clone());
        self.unit.adaptor(
            helper,
            || "register entry".into(),
            register,
            GenericSignature::EMPTY,
            |e, incoming| {
                let call = e.prepare_general(incoming.hidden, &incoming.args, &[], false);
                e.forward(register, incoming.outputs, &call);
            },
        )
    }

    fn prepare_general(&mut self, hidden: Values, args: &[Val], params: &[FunctionParam], is_async: bool) -> Prepared {
        let addresses: Values = args.iter().map(|val| self.spill(val)).collect();
        let list = if has_expansion(params) {
            self.spread_arguments(&addresses, params)
        } else {
            self.pointer_array(&addresses)
        };
        let args = vec![Val::Memory(list)];
        let pointer = self.invariant(self.load_pointer(hidden[1], offset_of!(ClosureEntries, general)));
        Prepared { pointer, abi: Rc::new(Abi::general_entry(is_async)), args, hidden }
    }

    pub(super) fn prepare_value(&mut self, function: &Val, ty: Ty, args: Vec<Val>) -> Prepared {
        let ty = ty.as_function().expect("the callee is a function");
        let entries = self.word_at(function, 0);
        if !entries.is_constant() {
            self.note(Event::DynamicCall);
        }
        if ty.convention == apus_types::Convention::C {
            let abi = Abi::register_entry(&self.unit.layouts, self.typing, ty).expect("C types have fixed layouts");
            return Prepared { pointer: entries, abi: Rc::new(abi.for_pointer()), args, hidden: Values::new() };
        }
        let hidden = smallvec![self.word_at(function, WORD as u64), entries];
        let Some(register) = self.register_abi(ty) else {
            return self.prepare_general(hidden, &args, &ty.params, ty.is_async);
        };
        let own = self.invariant(self.load_pointer(entries, offset_of!(ClosureEntries, register)));
        let fallback = self.register_to_general(&register);
        Prepared { pointer: self.b.select(self.b.is_zero(own), fallback, own), abi: Rc::new(register), args, hidden }
    }

    /// A C function pointer for a function that captures nothing.
    fn c_entry(&mut self, function: &Declared, closure: &Closure, is_async: bool) -> Value {
        if function.abi.convention == Convention::C && !is_async {
            return function.pointer;
        }
        assert!(captures(&function.sil).is_empty(), "a C function pointer cannot capture anything");
        let (cx, abi) = (self.unit.cx, Abi::clone(&function.abi));
        let abi = if is_async { abi.awaited() } else { abi }.for_pointer();
        let name = || format!("C entry of {}", apus_sil::function_name(cx, closure.function));
        self.unit.adaptor(Helper::CEntry(closure.function), name, &abi, GenericSignature::EMPTY, |e, incoming| {
            // Such a closure may sit in a generic function, but cannot use its generic arguments.
            let hidden = smallvec![e.module.null(); function.abi.hidden];
            let call = Prepared { pointer: function.pointer, abi: function.abi.clone(), args: incoming.args, hidden };
            e.forward(&abi, incoming.outputs, &call);
        })
    }
}
