//! Descriptors of declarations and of the shapes of existentials.

use std::mem::offset_of;

use apus_abi::{self as abi, ExistentialShape, ProtocolDescriptor, Role, TypeDescriptor};
use apus_lto::Reference;
use apus_machine::{Contents, Linkage, Value};
use apus_sil::Typing;
use apus_types::{DeclId, DeclKind, GenericSignature, Known, List, Requirement, TupleElement, Ty, TyKind};

use super::Scope;
use crate::declarations;
use crate::unit::{Demand, Record, Unit};

impl Unit<'_> {
    /// Notes that values of a type may exist, so that its conformances may be wanted.
    pub(super) fn reach(&mut self, nominal: DeclId) {
        if !self.records.reached.insert(nominal) {
            return;
        }
        if let Some(bridged) = self.cx.is_class(nominal).then(|| self.cx.library_decl("_Bridged")).flatten()
            && self.cx.nominal_conformance(nominal, bridged).is_some()
            && let Some(image) = self.records.image
        {
            let descriptor = self.protocol_descriptor(bridged);
            self.records.put(image, offset_of!(abi::Image, bridged), descriptor);
            self.demand(Demand::ContainerCast);
        }
        if self.cx.generic_signature(nominal).is_empty() {
            self.offer_conformances(nominal, None);
        } else {
            self.on_demand(Demand::Unspecialized(nominal), move |unit| unit.emit_unspecialized(nominal));
        }
    }

    /// All that the runtime needs to instantiate a generic type.
    fn emit_unspecialized(&mut self, nominal: DeclId) {
        let (typing, ty) = declarations::declared_type(self.cx, nominal);
        for part in self.field_types(typing, ty).into_iter().flatten().chain(declarations::superclass(typing, ty)) {
            self.note_instantiation(part);
        }
        self.offer_conformances(nominal, None);
        if self.cx.is_class(nominal) {
            let (descriptor, count) = (self.type_descriptor(nominal), self.vtable_slots(nominal).len());
            let name = format!("vtable of {}", self.cx.qualified_name(nominal));
            let vtable = self.open_record(&name, Record::with_tail::<()>(count));
            self.fill_vtable(ty, vtable, 0);
            self.fill_destroy(ty, descriptor, offset_of!(TypeDescriptor, destroy));
            self.records.put(descriptor, offset_of!(TypeDescriptor, vtable), vtable);
            self.records.put(descriptor, offset_of!(TypeDescriptor, vtable_count), self.module.word(count as u64));
        }
    }

    pub fn type_descriptor(&mut self, nominal: DeclId) -> Value {
        if let Some(&known) = self.records.descriptors.get(&nominal) {
            return known;
        }
        let name = format!("descriptor of {}", self.cx.qualified_name(nominal));
        let descriptor = self.open_record(&name, Record::of::<TypeDescriptor>());
        self.records.descriptors.insert(nominal, descriptor);
        self.later(move |unit| unit.define_descriptor(nominal, descriptor));
        descriptor
    }

    fn define_descriptor(&mut self, nominal: DeclId, descriptor: Value) {
        let (cx, module) = (self.cx, self.module);
        let (typing, ty) = declarations::declared_type(cx, nominal);
        let is_dependent = cx.decl(nominal).kind == DeclKind::Enum && self.layouts.is_dependent(cx, nominal);
        let fields = self.field_records(typing, ty, nominal);
        let parent = cx.parent_nominal(nominal).filter(|&parent| !cx.is_protocol(parent));
        let superclass =
            declarations::superclass(typing, ty).map(|superclass| self.pattern(superclass, Scope::of(typing.generics)));
        let values = [
            (offset_of!(TypeDescriptor, name), self.string(cx.decl(nominal).name)),
            (offset_of!(TypeDescriptor, module), self.string(cx.module_name(nominal.module))),
            (offset_of!(TypeDescriptor, parent), parent.map_or(module.null(), |parent| self.type_descriptor(parent))),
            (offset_of!(TypeDescriptor, fields), self.array(&fields)),
            (offset_of!(TypeDescriptor, field_count), module.int(32, fields.len() as u64)),
            (offset_of!(TypeDescriptor, parameter_count), module.int(16, typing.generics.params.len() as u64)),
            (offset_of!(TypeDescriptor, role), module.int(8, self.role(nominal) as u64)),
            (offset_of!(TypeDescriptor, is_dependent), module.int(8, is_dependent.into())),
            (offset_of!(TypeDescriptor, superclass), superclass.unwrap_or(module.null())),
        ];
        values.into_iter().for_each(|(offset, value)| self.records.put(descriptor, offset, value));
        if declarations::value_deinitializer(cx, nominal).is_some() {
            self.fill_destroy(ty, descriptor, offset_of!(TypeDescriptor, destroy));
        }
    }

    pub(super) fn role(&self, nominal: DeclId) -> Role {
        match nominal {
            DeclId::OPTIONAL => Role::Optional,
            DeclId::ARRAY | DeclId::DICTIONARY => Role::Container,
            _ if self.cx.is_known(nominal, Known::Set) => Role::Container,
            _ if self.cx.is_known(nominal, Known::AnyHashable) => Role::AnyHashable,
            _ if self.cx.decl(nominal).has(apus_types::DeclFlags::ACTOR) => Role::Actor,
            _ => Role::Ordinary,
        }
    }

    /// The type of each of a type's own stored properties, or the unboxed payload of each case.
    pub(super) fn field_types(&self, typing: Typing<'_>, ty: Ty) -> Vec<Option<Ty>> {
        let Some(enumeration) = ty.nominal_decl().filter(|&decl| self.cx.decl(decl).kind == DeclKind::Enum) else {
            return declarations::own_property_types(typing, ty).into_iter().map(Some).collect();
        };
        let payload = |&case: &DeclId| {
            let ty = typing.lower(self.cx.payload_type(ty, case, typing.generics)?);
            // Only reflection has tuples of one element, to show its label.
            Some(match &self.cx.decl(case).params[..] {
                [only] if only.label.is_some() => {
                    Ty::new(TyKind::Tuple(List::new(&[TupleElement { label: only.label, ty }])))
                }
                _ => ty,
            })
        };
        self.cx.enum_cases(enumeration).iter().map(payload).collect()
    }

    fn field_records(&mut self, typing: Typing<'_>, ty: Ty, nominal: DeclId) -> Vec<Contents> {
        let (cx, module) = (self.cx, self.module);
        let is_enum = cx.decl(nominal).kind == DeclKind::Enum;
        let members = if is_enum { cx.enum_cases(nominal) } else { cx.stored_properties(nominal) };
        let types = self.field_types(typing, ty);
        let field = |(&member, ty): (&DeclId, Option<Ty>)| {
            let mut record = Record::of::<abi::Field>();
            record.put(offset_of!(abi::Field, name), self.string(cx.decl(member).name));
            record.put(
                offset_of!(abi::Field, ty),
                ty.map_or(module.null(), |ty| self.pattern(ty, Scope::of(typing.generics))),
            );
            record.put(offset_of!(abi::Field, is_indirect), module.int(8, (is_enum && cx.is_indirect(member)).into()));
            record.finish()
        };
        members.iter().zip(types).map(field).collect()
    }

    pub fn protocol_descriptor(&mut self, protocol: DeclId) -> Value {
        if let Some(imported) = self.imported(Reference::Protocol(protocol)) {
            return imported;
        }
        if let Some(&known) = self.records.descriptors.get(&protocol) {
            return known;
        }
        let name = format!("descriptor of {}", self.cx.qualified_name(protocol));
        let mut record = Record::of::<ProtocolDescriptor>();
        record.put(offset_of!(ProtocolDescriptor, name), self.string(self.cx.decl(protocol).name));
        record.put(offset_of!(ProtocolDescriptor, module), self.string(self.cx.module_name(protocol.module)));
        let members: Vec<_> =
            self.cx.associated_types(protocol).iter().map(|&it| self.cx.decl(it).name.as_str()).collect();
        record.put(offset_of!(ProtocolDescriptor, associated_types), self.string(members.join(" ").into()));
        let descriptor = self.open_shared_record(Reference::Protocol(protocol), &name, record);
        self.records.descriptors.insert(protocol, descriptor);
        self.demand(Demand::Protocol(protocol));
        descriptor
    }

    pub(super) fn existential_shape(&mut self, ty: Ty) -> Value {
        let (cx, module, key) = (self.cx, self.module, ty.map_children(|_| Ty::void()));
        if let Some(&known) = self.records.shapes.get(&key) {
            return known;
        }
        let existential = ty.as_existential().expect("only an existential has a shape");
        let this = Ty::protocol_self();
        let conformances = existential.protocols.iter().map(|&protocol| Requirement::Conforms(this, protocol));
        let generics =
            existential.protocols.first().map(|&first| GenericSignature::of_protocol(first).extend([], conformances));
        let scope = Scope::of(generics.unwrap_or_default());
        let protocols: Vec<Value> =
            existential.protocols.iter().map(|&protocol| self.protocol_descriptor(protocol)).collect();
        let constraints: Vec<Value> =
            existential.constraints.iter().map(|it| self.pattern(Ty::member(this, it.name), scope)).collect();
        let representation = declarations::representation(Typing::new(cx, GenericSignature::EMPTY), ty);

        let mut record = Record::of::<ExistentialShape>();
        record.put(offset_of!(ExistentialShape, protocols), self.array(&protocols));
        record.put(offset_of!(ExistentialShape, constraints), self.array(&constraints));
        record.put(offset_of!(ExistentialShape, protocol_count), module.int(16, protocols.len() as u64));
        record.put(offset_of!(ExistentialShape, constraint_count), module.int(16, constraints.len() as u64));
        record.put(offset_of!(ExistentialShape, representation), module.int(8, representation as u64));
        record
            .put(offset_of!(ExistentialShape, has_superclass), module.int(8, existential.superclass.is_some().into()));
        let shape = module.add_global("shape", record.finish(), 8, Linkage::Internal, true);
        self.records.shapes.insert(key, shape);
        shape
    }
}
