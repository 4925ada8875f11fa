//! Instructions and terminators. Each variant's comment gives its operands and results as `operands -> results`.

use apus_types::{Callable, DeclId, Substitutions, Ty};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use strum::IntoStaticStr;
use ustr::Ustr;

use crate::{Block, BuiltinOp, Convention, FunctionId, Loc, Param, Value, Values};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Inst {
    pub op: Op,
    pub args: Values,
    pub results: Values,
    pub loc: Loc,
}

impl Inst {
    pub fn new(
        op: Op,
        args: impl IntoIterator<Item = Value>,
        results: impl IntoIterator<Item = Value>,
        loc: Loc,
    ) -> Self {
        Self { op, args: args.into_iter().collect(), results: results.into_iter().collect(), loc }
    }

    pub fn result(&self) -> Value {
        self.results[0]
    }
}

/// How an instruction that rearranges a value treats its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Mode {
    /// Leaves them alive, and gives a borrowed result.
    Borrow,
    /// Consumes them, and gives an owned result.
    Take,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum LoadMode {
    Copy,
    /// Leaves the memory uninitialized.
    Take,
    /// The memory must stay unchanged until the last use of the result.
    Borrow,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum StoreMode {
    Initialize,
    /// Destroys the old value, after storing the new one.
    Assign,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum AccessKind {
    Read,
    Modify,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Callee {
    Function(FunctionId, Substitutions),
    /// A protocol requirement, with the arguments of its whole generic signature: `Self` first.
    Witness(Callable, Substitutions),
    /// A vtable slot of the last argument's class, with the arguments of the slot's own generic signature.
    Method(Callable, Substitutions),
    /// The function value that follows the arguments, borrowed.
    Value,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Call {
    pub callee: Callee,
    /// For each argument, whether the call consumes it.
    pub consumes: SmallVec<[bool; 16]>,
    /// Whether the call can suspend. Only set after optimization; until then the callee says so.
    pub is_async: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Closure {
    pub function: FunctionId,
    pub substitutions: Substitutions,
    /// A closure on the stack borrows its captures, which may be addresses. It is owned, but is only ever destroyed,
    /// before its captures are; copies of it cost nothing and die before it. Any other closure consumes its captures.
    pub on_stack: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Op {
    /// `-> builtin integer`: the bits, zero-extended.
    Integer(u128),
    /// `-> builtin float`: the bits of an `f64` that is rounded to the result's type.
    Float(u64),
    /// `-> raw pointer` to immortal bytes that a NUL follows.
    Bytes(Ustr),
    /// `-> metatype`, of the type its result names.
    Metatype,
    /// `-> any type`, trivially owned: stands for a value on a path that never runs or never looks at it.
    Undefined,
    /// `arguments -> result`, with the function's generic arguments. No operand is consumed but `forget`'s.
    Builtin(BuiltinOp, Substitutions),
    /// `Int1`: traps when it is set.
    FailIf(Ustr),

    /// `value or address`: gives it the name of a variable, for debuggers.
    Variable(Ustr),

    /// `value -> owned`
    Copy,
    /// `owned`
    Destroy,

    /// `fields -> struct or tuple`
    Aggregate(Mode),
    /// `struct or tuple -> borrowed field`, counted among the stored properties.
    Field(u32),
    /// `owned struct or tuple -> fields`
    Destructure,
    /// `[payload] -> enum`. Several associated values are a tuple, and an indirect payload is a box.
    Enum(u32, Mode),
    /// `enum -> payload` of the case it is known to hold.
    Payload(u32, Mode),
    /// `enum or its address -> Int64`: the position of its case in the declaration.
    CaseIndex,
    /// `value -> value` of another type with the same representation: a class to its superclass or a known subclass,
    /// a metatype likewise, a function type to one that throws or does not escape.
    Convert(Mode),

    /// `-> address` of uninitialized memory that lasts until the function returns or this runs again.
    AllocStack,
    /// `-> owned box`, uninitialized.
    AllocBox,
    /// `box -> address`
    ProjectBox,
    /// `[metatype] -> owned object`, uninitialized: of the operand's class, or else exactly of the result's.
    AllocObject,
    /// `owned box or object`: frees it, its contents being uninitialized. Of an object, only the properties that
    /// subclasses of its static class declare hold values, and they are destroyed.
    Deallocate,
    /// `-> address`
    GlobalAddr(DeclId),
    /// Runs a global's initializer unless it has run.
    Once(Box<FunctionId>),
    /// `address of a struct or tuple -> address`
    FieldAddr(u32),
    /// `address of an optional that holds a value -> address`
    PayloadAddr(u32),
    /// `object -> address` of a stored property that the object's static class or a superclass declares.
    PropertyAddr(DeclId),
    /// `raw pointer -> address`
    PointerToAddress,
    /// `address -> raw pointer`
    AddressToPointer,
    /// `address -> value`
    Load(LoadMode),
    /// `owned value, address`
    Store(StoreMode),
    /// `address`: destroys what is there.
    DestroyAddr,

    /// `address -> token`: traps on a conflict with an open access to a property or global, then opens this one.
    BeginAccess(AccessKind),
    /// `token`
    EndAccess,
    /// `address`: the check alone, for an access during which no other can begin.
    CheckAccess(AccessKind),

    /// `reference or optional one -> owned weak, unowned or unmanaged value`, borrowing its operand.
    Weaken,
    /// The reverse, giving an owned reference; traps when an unowned object is gone.
    Strengthen,

    /// `owned value -> owned existential`, or `metatype -> existential metatype`.
    Erase,
    /// `existential -> borrowed value`, or `existential metatype -> metatype`. Defines the opened type that its
    /// result names, so it dominates every mention of that type.
    Open,
    /// `address of an existential -> address` of its value, made unique. Defines the opened type likewise.
    OpenAddr,
    /// `value -> metatype` of its dynamic type; an existential gives an existential metatype.
    DynamicType,
    /// `value -> owned optional of the target`, borrowing its operand.
    CheckedCast,
    /// `value -> owned target`, borrowing its operand; traps on failure.
    ForcedCast,

    /// `captures -> function value`
    MakeClosure(Box<Closure>),
    /// `arguments -> result`. The callee may be one that throws, if it is known not to throw here.
    Apply(Box<Call>),
    /// `arguments -> yielded, token`: runs a coroutine up to its yield.
    BeginApply(Box<Call>),
    /// `token`: runs the rest of the coroutine, whether or not the caller is throwing.
    EndApply,
    /// `borrowed value or address`: exactly once on each path through a coroutine that returns.
    Yield,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Terminator {
    pub exit: Exit,
    pub args: Values,
    /// Only a jump's target and a `TryApply`'s have parameters.
    pub targets: SmallVec<[Block; 2]>,
    pub loc: Loc,
}

impl Terminator {
    pub fn new(
        exit: Exit,
        args: impl IntoIterator<Item = Value>,
        targets: impl IntoIterator<Item = Block>,
        loc: Loc,
    ) -> Self {
        Self { exit, args: args.into_iter().collect(), targets: targets.into_iter().collect(), loc }
    }

    pub fn jump(target: Block, args: impl IntoIterator<Item = Value>, loc: Loc) -> Self {
        Self::new(Exit::Jump, args, [target], loc)
    }

    pub fn consumes(&self, index: usize) -> bool {
        match &self.exit {
            Exit::Jump | Exit::Return | Exit::Throw => true,
            Exit::TryApply(call) => call.consumes(index),
            Exit::Branch | Exit::SwitchEnum(_) | Exit::Trap(_) | Exit::Unreachable => false,
        }
    }

    /// Where a `SwitchEnum` goes for `case`.
    pub fn target_for_case(&self, case: u32) -> Option<Block> {
        let Exit::SwitchEnum(cases) = &self.exit else { return None };
        self.targets.get(cases.iter().position(|&listed| listed == case).unwrap_or(cases.len())).copied()
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Exit {
    /// `owned arguments`
    Jump,
    /// `Int1`: to the first target when it is set, else to the second.
    Branch,
    /// `enum or its address`, not consumed: a target for each listed case, and perhaps one more for the rest.
    SwitchEnum(Vec<u32>),
    /// `arguments`: to the first target with the result or the second with the error. Nothing else leads to either.
    TryApply(Box<Call>),
    /// `owned result`
    Return,
    /// `owned error`
    Throw,
    Trap(Ustr),
    Unreachable,
}

impl Call {
    /// Arguments beyond the parameters are the captures of a local function, which it borrows, or the function value.
    pub fn new(callee: Callee, params: &[Param], args: &[Value]) -> Self {
        let is_owned = |index| params.get(index).is_some_and(|param: &Param| param.convention == Convention::Owned);
        let count = if matches!(callee, Callee::Function(..)) { args.len() } else { params.len() };
        Self { callee, is_async: false, consumes: (0..count).map(is_owned).collect() }
    }

    pub fn consumes(&self, index: usize) -> bool {
        self.consumes.get(index).is_some_and(|&consumed| consumed)
    }
}

impl Callee {
    fn map_types(&mut self, map: &mut impl FnMut(Ty) -> Ty) {
        match self {
            Self::Function(_, substitutions) | Self::Witness(_, substitutions) | Self::Method(_, substitutions) => {
                *substitutions = substitutions.map(map);
            }
            Self::Value => {}
        }
    }
}

impl Op {
    /// Whether the instruction ends the life of its operand at `index`, when that is owned.
    pub fn consumes(&self, index: usize) -> bool {
        match self {
            Self::Destroy | Self::Destructure | Self::Deallocate | Self::Erase => true,
            Self::Builtin(op, _) => *op == BuiltinOp::Forget,
            Self::Aggregate(mode) | Self::Enum(_, mode) | Self::Payload(_, mode) | Self::Convert(mode) => {
                *mode == Mode::Take
            }
            Self::Store(_) => index == 0,
            Self::MakeClosure(closure) => !closure.on_stack,
            Self::Apply(call) | Self::BeginApply(call) => call.consumes(index),
            _ => false,
        }
    }

    pub fn call(&self) -> Option<&Call> {
        match self {
            Self::Apply(call) | Self::BeginApply(call) => Some(call),
            _ => None,
        }
    }

    pub fn call_mut(&mut self) -> Option<&mut Call> {
        match self {
            Self::Apply(call) | Self::BeginApply(call) => Some(call),
            _ => None,
        }
    }

    /// Rewrites the types that the instruction names apart from those of its values.
    pub fn map_types(&mut self, map: &mut impl FnMut(Ty) -> Ty) {
        match self {
            Self::Builtin(_, substitutions) => *substitutions = substitutions.map(map),
            Self::MakeClosure(closure) => closure.substitutions = closure.substitutions.map(map),
            Self::Apply(call) | Self::BeginApply(call) => call.callee.map_types(map),
            _ => {}
        }
    }
}

impl Exit {
    pub fn call(&self) -> Option<&Call> {
        match self {
            Self::TryApply(call) => Some(call),
            _ => None,
        }
    }

    pub fn call_mut(&mut self) -> Option<&mut Call> {
        match self {
            Self::TryApply(call) => Some(call),
            _ => None,
        }
    }

    pub fn map_types(&mut self, map: &mut impl FnMut(Ty) -> Ty) {
        if let Self::TryApply(call) = self {
            call.callee.map_types(map);
        }
    }
}
