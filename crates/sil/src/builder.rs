//! Appends instructions to a body, working out the types and ownership of their results.
//!
//! Copying or destroying a trivial value emits nothing, so callers need not ask.

use apus_types::{BuiltinType, DeclId, Substitutions, Ty, TyKind};
use ustr::Ustr;

use crate::{
    Block, Body, BuiltinOp, Call, Exit, Inst, LoadMode, Loc, Mode, Op, Ownership, Param, StoreMode, Terminator, Typing,
    Value, Values,
};

pub struct Builder<'cx> {
    pub typing: Typing<'cx>,
    pub body: Body,
    /// Where instructions go. After a terminator this is a fresh block that nothing reaches.
    pub block: Block,
    /// The position that new instructions get.
    pub loc: Loc,
}

impl<'cx> Builder<'cx> {
    /// Starts in an entry block with these parameters, which `body.params()` gives.
    pub fn new(typing: Typing<'cx>, params: &[Param], loc: Loc) -> Self {
        let mut body = Body::default();
        let block = body.new_block();
        body.blocks[block].params =
            params.iter().map(|&param| body.new_value(param.ty, typing.ownership_of(param))).collect();
        Self { typing, body, block, loc }
    }

    pub fn ty(&self, value: Value) -> Ty {
        self.body.ty(value)
    }

    pub fn is_trivial(&self, value: Value) -> bool {
        self.body.ownership(value) == Ownership::Trivial
    }

    pub fn new_block(&mut self) -> Block {
        self.body.new_block()
    }

    /// Adds an owned parameter.
    pub fn block_param(&mut self, block: Block, ty: Ty) -> Value {
        let param = self.value(ty, Ownership::Owned);
        self.body.blocks[block].params.push(param);
        param
    }

    /// A value for an instruction to define; trivial if its type is.
    pub fn value(&mut self, ty: Ty, ownership: Ownership) -> Value {
        self.body.new_value(ty, self.typing.ownership(ty, ownership))
    }

    pub fn push(&mut self, inst: Inst) {
        self.body.blocks[self.block].insts.push(inst);
    }

    /// Any instruction with no result.
    pub fn effect(&mut self, op: Op, args: &[Value]) {
        self.push(Inst::new(op, args.iter().copied(), [], self.loc));
    }

    /// Any instruction with one result.
    pub fn emit(&mut self, op: Op, args: &[Value], ty: Ty, ownership: Ownership) -> Value {
        let result = self.value(ty, ownership);
        self.push(Inst::new(op, args.iter().copied(), [result], self.loc));
        result
    }

    /// Any instruction whose result is owned, or trivial if its type is.
    pub fn owned(&mut self, op: Op, args: &[Value], ty: Ty) -> Value {
        self.emit(op, args, ty, Ownership::Owned)
    }

    /// Any instruction whose result is the address of a `ty`.
    pub fn address(&mut self, op: Op, args: &[Value], ty: Ty) -> Value {
        self.emit(op, args, ty, Ownership::Address)
    }

    fn rearrange(&mut self, op: Op, mode: Mode, args: &[Value], ty: Ty) -> Value {
        // A value with a deinitializer has that to run, whatever it is made of.
        let ownership = match mode {
            _ if !(mode == Mode::Take && self.typing.has_deinit(ty))
                && args.iter().all(|&arg| self.is_trivial(arg)) =>
            {
                Ownership::Trivial
            }
            Mode::Borrow => Ownership::Borrowed,
            Mode::Take => Ownership::Owned,
        };
        self.emit(op, args, ty, ownership)
    }

    /// Keeps as many low bits of `value` as the type has.
    pub fn integer(&mut self, value: i128, ty: BuiltinType) -> Value {
        let bits = value as u128 & u128::MAX >> (128 - ty.integer_bits().unwrap_or(64));
        self.owned(Op::Integer(bits), &[], Ty::builtin(ty))
    }

    pub fn unit(&mut self) -> Value {
        self.aggregate(Ty::void(), &[], Mode::Take)
    }

    pub fn undefined(&mut self, ty: Ty) -> Value {
        self.emit(Op::Undefined, &[], ty, Ownership::Trivial)
    }

    pub fn metatype(&mut self, instance: Ty) -> Value {
        self.owned(Op::Metatype, &[], Ty::metatype(instance))
    }

    pub fn builtin(&mut self, op: BuiltinOp, types: Substitutions, args: &[Value], result: Ty) -> Value {
        self.owned(Op::Builtin(op, types), args, result)
    }

    pub fn copy(&mut self, value: Value) -> Value {
        if self.is_trivial(value) { value } else { self.owned(Op::Copy, &[value], self.ty(value)) }
    }

    pub fn destroy(&mut self, value: Value) {
        if !self.is_trivial(value) {
            self.effect(Op::Destroy, &[value]);
        }
    }

    pub fn aggregate(&mut self, ty: Ty, fields: &[Value], mode: Mode) -> Value {
        self.rearrange(Op::Aggregate(mode), mode, fields, ty)
    }

    pub fn field(&mut self, aggregate: Value, index: u32) -> Value {
        let ty = self.typing.fields(self.ty(aggregate))[index as usize];
        self.rearrange(Op::Field(index), Mode::Borrow, &[aggregate], ty)
    }

    pub fn destructure(&mut self, aggregate: Value) -> Values {
        let ownership = if self.is_trivial(aggregate) { Ownership::Trivial } else { Ownership::Owned };
        let fields: Values =
            self.typing.fields(self.ty(aggregate)).iter().map(|&ty| self.value(ty, ownership)).collect();
        self.push(Inst::new(Op::Destructure, [aggregate], fields.clone(), self.loc));
        fields
    }

    pub fn make_enum(&mut self, ty: Ty, case: u32, payload: Option<Value>, mode: Mode) -> Value {
        self.rearrange(Op::Enum(case, mode), mode, payload.as_slice(), ty)
    }

    pub fn payload(&mut self, value: Value, case: u32, mode: Mode) -> Value {
        let ty = self.typing.payload(self.ty(value), case).expect("the case has a payload");
        self.rearrange(Op::Payload(case, mode), mode, &[value], ty)
    }

    pub fn convert(&mut self, value: Value, ty: Ty, mode: Mode) -> Value {
        self.rearrange(Op::Convert(mode), mode, &[value], ty)
    }

    pub fn alloc_stack(&mut self, ty: Ty) -> Value {
        self.address(Op::AllocStack, &[], ty)
    }

    pub fn project_box(&mut self, boxed: Value) -> Value {
        let TyKind::Box(content) = *self.ty(boxed).kind() else { panic!("{boxed} is not a box") };
        self.address(Op::ProjectBox, &[boxed], content)
    }

    pub fn field_addr(&mut self, aggregate: Value, index: u32) -> Value {
        let ty = self.typing.fields(self.ty(aggregate))[index as usize];
        self.address(Op::FieldAddr(index), &[aggregate], ty)
    }

    pub fn property_addr(&mut self, object: Value, property: DeclId) -> Value {
        let ty = self.typing.property(self.ty(object), property);
        self.address(Op::PropertyAddr(property), &[object], ty)
    }

    pub fn load(&mut self, address: Value, mode: LoadMode) -> Value {
        let ownership = if mode == LoadMode::Borrow { Ownership::Borrowed } else { Ownership::Owned };
        self.emit(Op::Load(mode), &[address], self.ty(address), ownership)
    }

    pub fn store(&mut self, value: Value, address: Value, mode: StoreMode) {
        self.effect(Op::Store(mode), &[value, address]);
    }

    pub fn destroy_addr(&mut self, address: Value) {
        if !self.typing.is_trivial(self.ty(address)) {
            self.effect(Op::DestroyAddr, &[address]);
        }
    }

    pub fn apply(&mut self, call: Call, args: &[Value], result: Ty) -> Value {
        self.owned(Op::Apply(Box::new(call)), args, result)
    }

    /// Carries on in the normal successor. Gives the result, the error block and the error.
    pub fn try_apply(&mut self, call: Call, args: &[Value], result: Ty, thrown: Ty) -> (Value, Block, Value) {
        let (normal, failed) = (self.new_block(), self.new_block());
        let (result, error) = (self.block_param(normal, result), self.block_param(failed, thrown));
        self.set_terminator(Exit::TryApply(Box::new(call)), args, &[normal, failed]);
        self.block = normal;
        (result, failed, error)
    }

    /// Gives the yielded value or address, and the token for `Op::EndApply`.
    pub fn begin_apply(&mut self, call: Call, args: &[Value], yields: Param) -> (Value, Value) {
        let yielded = self.body.new_value(yields.ty, self.typing.ownership_of(yields));
        let token = self.value(Ty::void(), Ownership::Trivial);
        self.push(Inst::new(Op::BeginApply(Box::new(call)), args.iter().copied(), [yielded, token], self.loc));
        (yielded, token)
    }

    /// Ends the current block and stays in it: the caller moves on by setting `block`.
    pub fn set_terminator(&mut self, exit: Exit, args: &[Value], targets: &[Block]) {
        self.body.blocks[self.block].terminator =
            Terminator::new(exit, args.iter().copied(), targets.iter().copied(), self.loc);
    }

    pub fn terminate(&mut self, exit: Exit, args: &[Value], targets: &[Block]) {
        self.set_terminator(exit, args, targets);
        self.block = self.new_block();
    }

    pub fn jump(&mut self, target: Block, args: &[Value]) {
        self.terminate(Exit::Jump, args, &[target]);
    }

    pub fn branch(&mut self, condition: Value, if_set: Block, if_clear: Block) {
        self.terminate(Exit::Branch, &[condition], &[if_set, if_clear]);
    }

    pub fn trap(&mut self, message: impl Into<Ustr>) {
        self.terminate(Exit::Trap(message.into()), &[], &[]);
    }
}
