//! Adds instructions. Operations on constants fold, and add nothing.

use std::cell::{Cell, RefCell};
use std::cmp;
use std::rc::Rc;

use smallvec::SmallVec;

use crate::fold::fold;
use crate::{
    Block, Body, Callee, Cast, FloatPredicate, Inst, IntPredicate, Intrinsic, Module, Node, Op, Opcode, Program,
    Symbol, Type, Value,
};

const BIT: Type = Type::Integer(1);

pub struct Builder {
    program: Rc<RefCell<Program>>,
    block: Cell<Option<Block>>,
    /// The instruction that new ones go before, if they do not go at the block's end.
    before: Cell<Option<Inst>>,
    position: Cell<Option<Node>>,
}

fn instruction(value: Value) -> (Symbol, Inst) {
    let Value::Result(_, function, inst) = value else { panic!("the value is not an instruction") };
    (function, inst)
}

impl Builder {
    pub fn new(module: &Module) -> Builder {
        let (block, before, position) = Default::default();
        Builder { program: module.program.clone(), block, before, position }
    }

    fn with_body<T>(&self, function: Symbol, action: impl FnOnce(&mut Body) -> T) -> T {
        action(&mut self.program.borrow_mut().function_mut(function).body)
    }

    fn emit(&self, op: Op, ty: Type, operands: &[Value]) -> Value {
        fold(op, ty, operands).unwrap_or_else(|| {
            let Block { function, label } = self.block();
            self.with_body(function, |body| {
                let inst = body.insert(label, self.before.get(), op, ty, operands);
                body.instructions[inst].position = self.position.get().into();
                Value::Result(ty, function, inst)
            })
        })
    }

    pub fn block(&self) -> Block {
        self.block.get().expect("the builder is in a block")
    }

    pub fn is_terminated(&self) -> bool {
        self.with_body(self.block().function, |body| body.is_terminated(self.block().label))
    }

    /// Whether a load in the current block gives the value.
    pub fn has_loaded(&self, value: Value) -> bool {
        let Value::Result(_, function, inst) = value else { return false };
        self.with_body(function, |body| {
            let instruction = &body.instructions[inst];
            matches!(instruction.op, Op::Load { .. }) && instruction.block == self.block().label
        })
    }

    /// Continues at the end of `block`.
    pub fn enter(&self, block: Block) {
        self.block.set(Some(block));
        self.before.set(None);
    }

    pub fn enter_before(&self, value: Value) {
        let (function, inst) = instruction(value);
        self.with_body(function, |body| {
            self.block.set(Some(Block { function, label: body.instructions[inst].block }));
            self.position.set(body.instructions[inst].position.expand());
        });
        self.before.set(Some(inst));
    }

    /// Makes an instruction stand for a value that is defined before it.
    pub fn replace(&self, old: Value, new: Value) {
        let (function, inst) = instruction(old);
        self.with_body(function, |body| body.replace(inst, new));
    }

    pub fn set_position(&self, position: Option<Node>) {
        self.position.set(position);
    }

    /// A new block of the current function.
    pub fn next_block(&self) -> Block {
        let function = self.block().function;
        Block { function, label: self.with_body(function, Body::add_block) }
    }

    pub fn binary(&self, opcode: Opcode, a: Value, b: Value) -> Value {
        self.emit(Op::Binary(opcode), a.ty(), &[a, b])
    }

    pub fn add(&self, a: Value, b: Value) -> Value {
        if b.is_zero() { a } else { self.binary(Opcode::Add, a, b) }
    }

    pub fn sub(&self, a: Value, b: Value) -> Value {
        if b.is_zero() { a } else { self.binary(Opcode::Sub, a, b) }
    }

    pub fn mul(&self, a: Value, b: Value) -> Value {
        self.binary(Opcode::Mul, a, b)
    }

    pub fn and(&self, a: Value, b: Value) -> Value {
        self.binary(Opcode::And, a, b)
    }

    pub fn or(&self, a: Value, b: Value) -> Value {
        match (a.is_zero(), b.is_zero()) {
            (true, _) => b,
            (_, true) => a,
            _ => self.binary(Opcode::Or, a, b),
        }
    }

    pub fn not(&self, value: Value) -> Value {
        self.binary(Opcode::Xor, value, value.ty().constant(u128::MAX))
    }

    pub fn shift_left(&self, value: Value, bits: u64) -> Value {
        if bits == 0 { value } else { self.binary(Opcode::Shl, value, value.ty().constant(bits.into())) }
    }

    pub fn shift_right(&self, value: Value, bits: u64) -> Value {
        if bits == 0 { value } else { self.binary(Opcode::LShr, value, value.ty().constant(bits.into())) }
    }

    pub fn compare(&self, predicate: IntPredicate, a: Value, b: Value) -> Value {
        self.emit(Op::Compare(predicate), BIT, &[a, b])
    }

    pub fn equal(&self, a: Value, b: Value) -> Value {
        self.compare(IntPredicate::Equal, a, b)
    }

    pub fn is_zero(&self, value: Value) -> Value {
        self.equal(value, value.ty().zero())
    }

    pub fn is_nonzero(&self, value: Value) -> Value {
        self.compare(IntPredicate::NotEqual, value, value.ty().zero())
    }

    /// Whether `a` is less than `b`, without signs.
    pub fn below(&self, a: Value, b: Value) -> Value {
        self.compare(IntPredicate::Below, a, b)
    }

    pub fn compare_floats(&self, predicate: FloatPredicate, a: Value, b: Value) -> Value {
        self.emit(Op::CompareFloats(predicate), BIT, &[a, b])
    }

    pub fn select(&self, condition: Value, then: Value, otherwise: Value) -> Value {
        self.emit(Op::Select, then.ty(), &[condition, then, otherwise])
    }

    pub fn cast(&self, kind: Cast, value: Value, ty: Type) -> Value {
        if value.ty() == ty { value } else { self.emit(Op::Cast(kind), ty, &[value]) }
    }

    pub fn resize(&self, value: Value, ty: Type, signed: bool) -> Value {
        let kind = match ty.bits().cmp(&value.ty().bits()) {
            cmp::Ordering::Less => Cast::Truncate,
            cmp::Ordering::Equal => Cast::Bits,
            cmp::Ordering::Greater if signed => Cast::SignExtend,
            cmp::Ordering::Greater => Cast::ZeroExtend,
        };
        self.cast(kind, value, ty)
    }

    /// The bits of one scalar as another, truncated or extended with zeros.
    pub fn reinterpret(&self, value: Value, ty: Type) -> Value {
        if value.ty() == ty {
            return value;
        }
        let [from, to] = [value.ty(), ty].map(|ty| Type::Integer(ty.bits() as u16));
        self.cast(Cast::Bits, self.resize(self.cast(Cast::Bits, value, from), to, false), ty)
    }

    /// The address `bytes` past `base`, within the same allocation.
    pub fn offset(&self, base: Value, bytes: u64) -> Value {
        self.advance(base, Value::Bits(Type::Integer(64), bytes))
    }

    pub fn advance(&self, base: Value, bytes: Value) -> Value {
        self.index(1, base, bytes)
    }

    pub fn index(&self, stride: u64, base: Value, index: Value) -> Value {
        if index.is_zero() {
            base
        } else {
            self.emit(Op::Index { stride, in_bounds: true }, Type::Pointer, &[base, index])
        }
    }

    /// Like [`Builder::advance`], for an address that may leave its allocation.
    pub fn advance_freely(&self, base: Value, bytes: Value) -> Value {
        self.emit(Op::Index { stride: 1, in_bounds: false }, Type::Pointer, &[base, bytes])
    }

    /// Stack memory. The builder must be in the entry block.
    pub fn allocate(&self, size: u64, alignment: u64) -> Value {
        self.emit(Op::Slot { size, alignment: alignment as u32 }, Type::Pointer, &[])
    }

    pub fn allocate_bytes(&self, count: Value, alignment: u64) -> Value {
        self.emit(Op::DynamicSlot { alignment: alignment as u32 }, Type::Pointer, &[count])
    }

    pub fn load(&self, ty: Type, address: Value, alignment: u64) -> Value {
        self.emit(Op::Load { alignment: alignment as u32 }, ty, &[address])
    }

    pub fn store(&self, value: Value, address: Value, alignment: u64) -> Value {
        self.emit(Op::Store { alignment: alignment as u32 }, Type::Void, &[value, address])
    }

    pub fn copy_bytes(&self, destination: Value, source: Value, count: Value, alignment: u64) -> Value {
        self.emit(Op::CopyBytes { alignment: alignment as u32 }, Type::Void, &[destination, source, count])
    }

    pub fn move_bytes(&self, destination: Value, source: Value, count: Value) -> Value {
        self.emit(Op::MoveBytes, Type::Void, &[destination, source, count])
    }

    pub fn fill_bytes(&self, destination: Value, byte: Value, count: Value) -> Value {
        self.emit(Op::FillBytes, Type::Void, &[destination, byte, count])
    }

    pub fn extract(&self, several: Value, index: usize) -> Value {
        let (function, inst) = instruction(several);
        let ty = self.with_body(function, |body| body.results(inst)[index]);
        self.emit(Op::Extract(index as u32), ty, &[several])
    }

    pub fn phi(&self, ty: Type) -> Value {
        self.emit(Op::Phi, ty, &[])
    }

    pub fn add_incoming(&self, phi: Value, value: Value, from: Block) {
        self.with_body(from.function, |body| body.add_move(from.label, instruction(phi).1, value));
    }

    fn emit_call(&self, Callee { pointer, ty, convention }: Callee, arguments: &[Value], is_tail: bool) -> Value {
        assert_eq!(arguments.len(), ty.parameters().len(), "a call has the wrong number of arguments");
        let operands: SmallVec<[Value; 12]> = arguments.iter().copied().chain([pointer]).collect();
        self.emit(Op::Call { signature: ty, convention, is_tail }, ty.result(), &operands)
    }

    pub fn call(&self, callee: Callee, arguments: &[Value]) -> Value {
        self.emit_call(callee, arguments, false)
    }

    /// Leaves the current function for another, neither of which returns anything.
    pub fn tail_call(&self, callee: Callee, arguments: &[Value]) {
        self.emit_call(callee, arguments, true);
        self.return_values(&[]);
    }

    pub fn intrinsic(&self, intrinsic: Intrinsic, operands: &[Value]) -> Value {
        let ty = match intrinsic {
            Intrinsic::Overflowing { .. } => Type::Several,
            Intrinsic::MatchBytes | Intrinsic::TopBits => Type::Integer(16),
            Intrinsic::Assume | Intrinsic::StartLifetime => Type::Void,
            _ => operands[0].ty(),
        };
        self.emit(Op::Intrinsic(intrinsic), ty, operands)
    }

    fn terminate(&self, op: Op, operands: &[Value], targets: impl IntoIterator<Item = Block>) -> Value {
        let Block { function, label } = self.block();
        self.with_body(function, |body| body.set_targets(label, targets.into_iter().map(|target| target.label)));
        self.emit(op, Type::Void, operands)
    }

    pub fn jump(&self, target: Block) {
        self.terminate(Op::Jump, &[], [target]);
    }

    pub fn branch(&self, condition: Value, then: Block, otherwise: Block) -> Value {
        self.terminate(Op::Branch, &[condition], [then, otherwise])
    }

    pub fn switch(&self, value: Value, cases: &[(Value, Block)], default: Block) {
        let operands: Vec<Value> = [value].into_iter().chain(cases.iter().map(|case| case.0)).collect();
        self.terminate(Op::Switch, &operands, cases.iter().map(|case| case.1).chain([default]));
    }

    pub fn return_values(&self, values: &[Value]) {
        self.terminate(Op::Return, values, []);
    }

    pub fn unreachable(&self) {
        self.terminate(Op::Unreachable, &[], []);
    }
}
