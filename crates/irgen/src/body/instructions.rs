//! One arm for each SIL instruction.

use apus_abi::Entry;
use apus_machine::Value;
use apus_sil::{self as sil, BuiltinOp, Inst, LoadMode, Op, Ownership, StoreMode};
use apus_types::{Ty, TyKind};

use super::Translator;
use crate::declarations;
use crate::emit::{TAIL_OFFSET, Val};

impl Translator<'_, '_, '_> {
    pub(super) fn instruction(&mut self, inst: &Inst) {
        let args = &inst.args[..];
        match &inst.op {
            Op::FailIf(message) if self.e.is_checked() => {
                let condition = self.scalar(args[0]);
                self.e.trap_if(condition, *message);
            }
            Op::Destroy => self.e.destroy(&self.val(args[0]), self.body.ty(args[0])),
            Op::DestroyAddr => {
                let old = self.read(args[0]);
                self.e.destroy(&old, self.body.ty(args[0]));
            }
            Op::Destructure => {
                for (index, &result) in inst.results.iter().enumerate() {
                    let field = self.e.field(&self.val(args[0]), self.body.ty(args[0]), index);
                    self.bind(result, field);
                }
            }
            Op::Deallocate => self.deallocate(args[0]),
            Op::Once(initializer) => self.once(**initializer),
            Op::Store(mode) => self.store(args[0], args[1], *mode),
            Op::BeginAccess(kind) if self.e.is_checked() => {
                self.values[inst.result()] = Some(Val::Memory(self.e.begin_access(self.address(args[0]), *kind)));
            }
            Op::BeginAccess(_) => self.values[inst.result()] = Some(Val::Memory(self.e.module.null())),
            Op::EndAccess if self.e.is_checked() => self.e.end_access(self.address(args[0])),
            Op::CheckAccess(kind) if self.e.is_checked() => self.e.check_access(self.address(args[0]), *kind),
            Op::FailIf(_) | Op::EndAccess | Op::CheckAccess(_) => {}
            Op::BeginApply(call) => self.begin_apply(call, args, inst.results[0], inst.results[1]),
            Op::EndApply => self.end_apply(args[0]),
            _ => self.definition(inst),
        }
    }

    /// An instruction with one result.
    fn definition(&mut self, inst: &Inst) {
        let (result, args) = (inst.result(), &inst.args[..]);
        let ty = self.body.ty(result);
        if self.body.ownership(result) == Ownership::Address {
            let address = self.framed_variable(result).unwrap_or_else(|| self.place(&inst.op, args, ty));
            return self.bind(result, Val::Memory(address));
        }
        match self.projection(&inst.op, args, ty) {
            Some(val) if args.iter().any(|&arg| self.body.ownership(arg) != Ownership::Trivial) => {
                self.bind_borrowed(result, val)
            }
            Some(val) => self.bind(result, val),
            None => {
                let val = self.value(&inst.op, args, result);
                self.bind(result, val);
            }
        }
    }

    fn place(&mut self, op: &Op, args: &[sil::Value], ty: Ty) -> Value {
        match *op {
            Op::AllocStack => self.e.slot(ty),
            Op::Undefined => self.e.module.pointer().undefined(),
            Op::ProjectBox => {
                let cell = self.scalar(args[0]);
                self.e.b.offset(cell, TAIL_OFFSET)
            }
            Op::GlobalAddr(global) => {
                let layout = self.e.fixed(ty);
                let address = self.e.unit.global(global, layout);
                self.e.declare_global(global, address, ty);
                address
            }
            Op::FieldAddr(index) => self.e.field_address(self.address(args[0]), self.body.ty(args[0]), index as usize),
            Op::PayloadAddr(_) | Op::Convert(_) => self.address(args[0]),
            Op::PropertyAddr(property) => {
                let object = self.scalar(args[0]);
                self.e.property_address(object, self.body.ty(args[0]), property)
            }
            Op::PointerToAddress => self.scalar(args[0]),
            Op::OpenAddr => self.e.open(&self.val(args[0]), self.body.ty(args[0]), ty, true).address(),
            _ => panic!("{op:?} does not give an address"),
        }
    }

    /// The instructions whose results may share the memory of an operand.
    fn projection(&mut self, op: &Op, args: &[sil::Value], ty: Ty) -> Option<Val> {
        let source = || (self.val(args[0]), self.body.ty(args[0]));
        Some(match *op {
            Op::Aggregate(_) => self.e.aggregate(ty, &self.vals(args)),
            Op::Field(index) => {
                let (val, source) = source();
                self.e.field(&val, source, index as usize)
            }
            Op::Payload(case, _) => {
                let (val, source) = source();
                self.e.payload(&val, source, case)
            }
            Op::Open => {
                let (val, source) = source();
                self.e.open(&val, source, ty, false)
            }
            Op::Convert(_) => self.val(args[0]),
            Op::Load(LoadMode::Borrow) => self.read(args[0]),
            _ => return None,
        })
    }

    fn value(&mut self, op: &Op, args: &[sil::Value], result: sil::Value) -> Val {
        let ty = self.body.ty(result);
        let (operand, source) = match args.first() {
            Some(&first) => (self.val(first), self.body.ty(first)),
            None => (Val::Metatype(ty), ty),
        };
        let scalar = match op {
            Op::Integer(bits) => {
                let scalar = self.e.fixed(ty).scalars()[0];
                self.e.b.reinterpret(self.e.module.integer(128).constant(*bits), scalar.register_type(self.e.module))
            }
            Op::Float(bits) => {
                self.e.fixed(ty).scalars()[0].register_type(self.e.module).float_constant(f64::from_bits(*bits))
            }
            Op::Bytes(text) => self.e.unit.string(*text),
            Op::CaseIndex => {
                let access = self.access(args[0]);
                self.e.case_index(&operand, source, access)
            }
            Op::AllocBox => {
                let TyKind::Box(content) = *ty.kind() else { panic!("{result} is not a box") };
                self.e.allocate_box(content)
            }
            Op::AllocObject => self.e.allocate_instance(&operand, ty),
            Op::AddressToPointer => operand.address(),
            Op::Metatype => return Val::Metatype(ty.metatype_instance().expect("the result is a metatype")),
            Op::Undefined => return self.e.undefined(ty),
            Op::Builtin(op, types) => return self.builtin(*op, types, args, result),
            Op::Copy => return self.e.copy(&operand, ty),
            Op::Enum(case, _) => return self.e.make_enum(ty, *case, args.first().map(|_| &operand)),
            Op::Load(LoadMode::Copy) => {
                let val = self.read(args[0]);
                return self.e.copy(&val, ty);
            }
            Op::Load(_) => {
                let access = self.access(args[0]);
                return self.e.load(operand.address(), ty, access);
            }
            Op::Weaken => return self.e.weaken(&operand, ty),
            Op::Strengthen => return self.e.strengthen(&operand, source, ty),
            Op::Erase => return self.e.erase(&operand, source, ty),
            Op::DynamicType => return self.e.dynamic_type(&operand, source, ty),
            Op::CheckedCast => return self.e.checked_cast(&operand, source, ty),
            Op::ForcedCast => return self.e.forced_cast(&operand, source, ty),
            Op::MakeClosure(closure) => {
                let captures: Vec<_> = args.iter().map(|&arg| (self.val(arg), self.body.ty(arg))).collect();
                return self.e.make_closure(closure, &captures, ty);
            }
            Op::Apply(call) => {
                return match self.prepare(call, args) {
                    Some(call) => self.e.apply(&call, ty, None).0,
                    None => self.e.undefined(ty),
                };
            }
            _ => panic!("{op:?} does not give a value"),
        };
        Val::one(self.e.fixed(ty), scalar)
    }

    fn builtin(&mut self, op: BuiltinOp, types: &[Ty], args: &[sil::Value], result: sil::Value) -> Val {
        let ty = self.body.ty(result);
        let access = args.first().map(|&first| self.access(first)).unwrap_or_default();
        let val = self.e.builtin(op, types, &self.vals(args), ty, access);
        let makes_copy = op == BuiltinOp::Bitcast && self.body.ownership(result) == Ownership::Owned;
        if makes_copy { self.e.copy(&val, ty) } else { val }
    }

    /// The value at an address: in registers if it fits them, and otherwise where it is.
    fn read(&mut self, address: sil::Value) -> Val {
        match self.e.direct(self.body.ty(address)) {
            Some(layout) => {
                let access = self.access(address);
                Val::Scalars(layout, self.e.load_scalars(self.address(address), layout, access))
            }
            None => self.val(address),
        }
    }

    fn store(&mut self, value: sil::Value, address: sil::Value, mode: StoreMode) {
        let (ty, access, place) = (self.body.ty(address), self.access(address), self.address(address));
        let destroys = mode == StoreMode::Assign && !self.e.layout(ty).is_some_and(|layout| layout.abi.is_trivial);
        let old = destroys.then(|| self.e.load(place, ty, access));
        self.e.store(&self.val(value), ty, place, access);
        if let Some(old) = old {
            self.e.destroy(&old, ty);
        }
    }

    fn deallocate(&mut self, value: sil::Value) {
        let (cx, ty, object) = (self.e.unit.cx, self.body.ty(value), self.scalar(value));
        if declarations::is_class(cx, ty) && !declarations::is_final_class(cx, ty) {
            let class = self.e.metadata(ty);
            self.e.runtime(Entry::AbandonObject, &[object, class]);
        } else {
            self.e.runtime(Entry::FreeObject, &[object]);
        }
    }
}
