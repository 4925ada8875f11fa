//! Witness tables and vtables, and the adaptors that let a function be called by its slot's convention.

use std::mem::offset_of;
use std::rc::Rc;

use apus_abi::{self as abi, Entry, RequirementKind, WORD, WitnessTable};
use apus_lto::Reference;
use apus_machine::{Contents, Value};
use apus_sil::{self as sil, FunctionId, Typing, dispatch, function_name};
use apus_types::{Callable, Conformance, ConformanceRef, DeclId, GenericSignature, Requirement, Substitutions, Ty};

use super::Scope;
use crate::convention::{Abi, Passing};
use crate::declarations;
use crate::emit::{Emitter, Incoming, Prepared, Values};
use crate::unit::{Demand, Helper, Record, Unit};

pub struct Slot {
    /// The protocol or class that introduces it.
    pub owner: DeclId,
    pub index: usize,
    pub abi: Rc<Abi>,
    receiver: Receiver,
}

/// Where an entry finds the metadata of `Self`, which holds the generic arguments of its type.
#[derive(Clone, Copy)]
enum Receiver {
    FirstHidden,
    /// The last argument, an object or a metatype.
    Argument(Ty),
}

/// The function that fills a slot.
struct Filler {
    function: FunctionId,
    /// The type whose generic parameters the function's begin with.
    owner: DeclId,
    /// The arguments of those, if they are always the same.
    arguments: Option<Substitutions>,
}

impl Filler {
    /// `ty` is `owner` or inherits from it.
    fn new(unit: &Unit<'_>, function: FunctionId, owner: DeclId, ty: Ty) -> Filler {
        let typing = Typing::new(unit.cx, GenericSignature::EMPTY);
        let exact =
            ty.is_concrete().then(|| unit.cx.upcast(ty, owner, typing.generics)).flatten().map(|ty| typing.lower(ty));
        let arguments =
            exact.filter(|&ty| unit.is_specialized(ty)).and_then(Ty::as_nominal).map(|(_, arguments)| arguments);
        Filler { function, owner, arguments }
    }
}

impl Unit<'_> {
    /// The slots of a class, those of its root class first.
    pub(super) fn vtable_slots(&self, class: DeclId) -> Vec<Callable> {
        let chain: Vec<DeclId> = self.cx.class_chain(class).collect();
        chain.into_iter().rev().flat_map(|class| self.cx.vtable_slots(class)).collect()
    }

    /// Notes that a slot is called, so that every table fills it.
    pub fn call_slot(&mut self, slot: Callable) -> Rc<Slot> {
        if let Some(known) = self.records.slots.get(&slot) {
            return known.clone();
        }
        let cx = self.cx;
        let owner = cx.parent_nominal(slot.decl).expect("a slot belongs to a protocol or class");
        let signature = sil::signature(cx, slot);
        let mut abi = Abi::declared(&self.layouts, cx, &signature);
        let (slots, receiver) = if cx.is_protocol(owner) {
            (cx.witness_slots(owner), Receiver::FirstHidden)
        } else {
            abi.hidden -= cx.generic_signature(owner).params.len();
            (self.vtable_slots(owner), Receiver::Argument(signature.params.last().expect("a method takes self").ty))
        };
        let index = slots.iter().position(|&listed| listed == slot).expect("the table has the slot");
        let called = Rc::new(Slot { owner, index, abi: Rc::new(abi), receiver });
        self.records.slots.insert(slot, called.clone());
        self.demand(Demand::Slot(slot));
        called
    }

    fn fill_slot(
        &mut self,
        table: Value,
        start: usize,
        slot: Callable,
        filler: impl FnOnce(&Unit<'_>) -> Filler + 'static,
    ) {
        self.on_demand(Demand::Slot(slot), move |unit| {
            let (called, filler) = (unit.call_slot(slot), filler(unit));
            unit.program.expect(filler.function);
            unit.later(move |unit| {
                let entry = unit.entry(filler, Some(slot), &called.abi, called.receiver);
                unit.records.put(table, start + called.index * WORD, entry);
            });
        });
    }

    pub(super) fn fill_vtable(&mut self, class: Ty, table: Value, start: usize) {
        let decl = class.nominal_decl().expect("a class is nominal");
        for slot in self.vtable_slots(decl) {
            self.fill_slot(table, start, slot, move |unit| {
                let implementation = unit.cx.vtable_implementation(decl, slot);
                let owner = unit.cx.parent_nominal(implementation.decl).expect("a method belongs to a class");
                Filler::new(unit, dispatch::vtable_entry(implementation, slot), owner, class)
            });
        }
    }

    /// The function that the runtime calls to destroy an object, or a noncopyable value given its metadata.
    pub(super) fn fill_destroy(&mut self, ty: Ty, record: Value, offset: usize) {
        let cx = self.cx;
        let nominal = ty.nominal_decl().expect("only a nominal type has a deinitializer");
        let Some(deinitializer) = declarations::deinitializer(cx, nominal) else { return };
        let (typing, declared) = declarations::declared_type(cx, nominal);
        // With no result and only pointers as arguments, Swift's convention is C's.
        let (abi, receiver) = if cx.is_class(nominal) {
            let this = Passing::of(self.layouts.of(typing, declared));
            (Abi::procedure(&self.layouts, typing, vec![this]), Receiver::Argument(declared))
        } else {
            (Abi { hidden: 1, ..Abi::procedure(&self.layouts, typing, vec![Passing::ADDRESS]) }, Receiver::FirstHidden)
        };
        let entry = self.entry(Filler::new(self, deinitializer.into(), nominal, ty), None, &abi, receiver);
        self.records.put(record, offset, entry);
    }

    /// A function with the convention `outer` that does what the filler's does.
    fn entry(&mut self, filler: Filler, slot: Option<Callable>, outer: &Abi, receiver: Receiver) -> Value {
        let first_own = usize::from(matches!(receiver, Receiver::FirstHidden));
        let own = outer.hidden - first_own;
        let arguments = filler.arguments.filter(|_| own == 0);
        let id = arguments
            .and_then(|arguments| self.program.specialize(filler.function, arguments))
            .unwrap_or(filler.function);
        let function = self.function(id);
        self.ledger.iter_mut().for_each(|ledger| _ = ledger.table_entries.insert((slot, id)));
        if let Some(function) = function.as_ref().filter(|function| first_own == 0 && *function.abi == *outer) {
            return function.pointer;
        }
        let cx = self.cx;
        let name = || format!("entry of {}", function_name(cx, id));
        self.adaptor(Helper::TableEntry(id, outer.clone()), name, outer, GenericSignature::EMPTY, |e, incoming| {
            let Some(function) = function else {
                e.trap_missing(id);
                return e.b.unreachable();
            };
            e.describe_entry(&function.sil);
            let mut hidden = e.type_arguments(&incoming, receiver, filler.owner, function.abi.hidden - own);
            hidden.extend_from_slice(&incoming.hidden[first_own..]);
            let call = Prepared { pointer: function.pointer, abi: function.abi.clone(), args: incoming.args, hidden };
            e.forward(outer, incoming.outputs, &call);
        })
    }

    /// Emits each of a type's tables if its protocol is used. `specialized` is the only use of the type they serve.
    pub(super) fn offer_conformances(&mut self, nominal: DeclId, specialized: Option<Ty>) {
        for &conformance in self.cx.conformances(nominal) {
            self.on_demand(Demand::Protocol(conformance.protocol), move |unit| {
                if specialized.is_none_or(|ty| unit.cx.conforms(ty, conformance.protocol, GenericSignature::EMPTY)) {
                    unit.witness_table(conformance, specialized);
                }
            });
        }
    }

    /// The table of a conformance, unless only the runtime can tell which it is.
    pub fn static_table(&mut self, typing: Typing<'_>, ty: Ty, protocol: DeclId) -> Option<Value> {
        let ConformanceRef::Concrete { conformance, args } = self.cx.conformance(ty, protocol, typing.generics)? else {
            return None;
        };
        let conformer = self.canonical(typing.lower(Ty::nominal(conformance.nominal, &args)));
        Some(self.witness_table(conformance, self.is_specialized(conformer).then_some(conformer)))
    }

    pub fn witness_table(&mut self, conformance: Conformance, specialized: Option<Ty>) -> Value {
        let reference = Reference::Table(conformance, specialized);
        if let Some(imported) = self.imported(reference) {
            return imported;
        }
        if let Some(&known) = self.records.witness_tables.get(&(conformance, specialized)) {
            return known;
        }
        let (cx, Conformance { nominal, protocol, .. }) = (self.cx, conformance);
        let conformer = specialized.unwrap_or_else(|| declarations::declared_type(cx, nominal).1);
        let slots = cx.witness_slots(protocol);
        let name =
            format!("table of {}: {}", conformer.display_in(cx, cx.generic_signature(nominal)), cx.decl(protocol).name);
        let table = self.open_shared_record(reference, &name, Record::with_tail::<WitnessTable>(slots.len()));
        self.records.witness_tables.insert((conformance, specialized), table);

        let requirements = if specialized.is_some() { Vec::new() } else { self.conditions(conformance) };
        let values = [
            (offset_of!(WitnessTable, protocol), self.protocol_descriptor(protocol)),
            (offset_of!(WitnessTable, descriptor), self.type_descriptor(nominal)),
            (
                offset_of!(WitnessTable, specialized_for),
                specialized.map_or(self.module.null(), |ty| self.static_metadata(ty)),
            ),
            (offset_of!(WitnessTable, associated_types), self.associated_types(conformance, specialized, &name)),
            (offset_of!(WitnessTable, requirements), self.array(&requirements)),
            (offset_of!(WitnessTable, requirement_count), self.module.word(requirements.len() as u64)),
        ];
        values.into_iter().for_each(|(offset, value)| self.records.put(table, offset, value));
        for slot in slots {
            self.fill_slot(table, offset_of!(WitnessTable, slots), slot, move |unit| {
                Filler::new(unit, dispatch::witness_entry(nominal, slot), nominal, conformer)
            });
        }
        table
    }

    fn associated_types(&mut self, conformance: Conformance, specialized: Option<Ty>, table: &str) -> Value {
        let members = self.cx.associated_types(conformance.protocol);
        if members.is_empty() {
            return self.module.null();
        }
        let list = self.open_record(&format!("types in {table}"), Record::with_tail::<()>(members.len()));
        for (index, &member) in members.iter().enumerate() {
            self.on_demand(Demand::AssociatedType(member), move |unit| {
                let cx = unit.cx;
                let generics = if specialized.is_some() {
                    GenericSignature::EMPTY
                } else {
                    cx.generic_signature(conformance.context)
                };
                let conformer = specialized.unwrap_or_else(|| Ty::nominal(conformance.nominal, &cx.identity(generics)));
                let ty = Typing::new(cx, generics).lower(cx.member_type(conformer, cx.decl(member).name, generics));
                unit.note_instantiation(ty);
                let pattern = unit.pattern(ty, Scope::of(generics));
                unit.records.put(list, index * WORD, pattern);
            });
        }
        list
    }

    /// The `abi::Requirement`s of a conditional conformance.
    fn conditions(&mut self, conformance: Conformance) -> Vec<Contents> {
        let (cx, module) = (self.cx, self.module);
        let scope = Scope::of(cx.generic_signature(conformance.context));
        let condition = |requirement: Requirement| {
            let mut pattern = |ty| {
                self.note_instantiation(ty);
                self.pattern(ty, scope)
            };
            let packs = cx.generic_params(conformance.context).packs_in(requirement.subject());
            let subject = pattern(
                packs.first().map_or(requirement.subject(), |&count| Ty::expansion(requirement.subject(), count)),
            );
            let (kind, constraint) = match requirement {
                Requirement::Conforms(_, protocol) if declarations::is_marker(cx, protocol) => return None,
                Requirement::Conforms(_, protocol) => {
                    (RequirementKind::Conformance, self.protocol_descriptor(protocol))
                }
                Requirement::SameType(_, other) => (RequirementKind::SameType, pattern(other)),
                Requirement::Superclass(_, class) => (RequirementKind::Superclass, pattern(class)),
                Requirement::AnyObject(_) => (RequirementKind::AnyObject, module.null()),
                Requirement::SameShape(..) => return None,
            };
            let mut record = Record::of::<abi::Requirement>();
            record.put(offset_of!(abi::Requirement, subject), subject);
            record.put(offset_of!(abi::Requirement, constraint), constraint);
            record.put(offset_of!(abi::Requirement, kind), module.int(8, kind as u64));
            Some(record.finish())
        };
        cx.extension_requirements(conformance.context).into_iter().filter_map(condition).collect()
    }
}

impl Emitter<'_, '_> {
    /// The `count` generic arguments of `owner`, as the receiver has them.
    fn type_arguments(&mut self, incoming: &Incoming, receiver: Receiver, owner: DeclId, count: usize) -> Values {
        if count == 0 {
            return Values::new();
        }
        let mut metadata = match receiver {
            Receiver::FirstHidden => incoming.hidden[0],
            Receiver::Argument(ty) => self.receiver_class(incoming.args.last().expect("a method takes self"), ty),
        };
        let cx = self.unit.cx;
        if cx.is_class(owner) && !cx.decl(owner).has(apus_types::DeclFlags::FINAL) {
            let descriptor = self.unit.type_descriptor(owner);
            metadata = self.runtime(Entry::Ancestor, &[metadata, descriptor]);
        }
        self.generic_arguments(metadata, count)
    }
}
