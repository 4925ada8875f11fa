//! Folds each instruction against the definitions of its operands, in one walk.
//!
//! ```text
//! %2 = aggregate %0, %1
//! %3 = field 1 %2              =>     return %1
//! return %3
//! ```

mod builtins;
mod calls;
mod casts;

use apus_sil::analysis::{Cfg, Position};
use apus_sil::{
    Block, Builder, BuiltinOp, Exit, Inst, LoadMode, Mode, Op, Ownership, StoreMode, Terminator, Value, Values,
};
use apus_types::{BuiltinType, Ty};
use cranelift_entity::{EntitySet, SecondaryMap};

use crate::Level;
use crate::support::{Replacements, is_constant_op};

struct Simplifier<'a, 'cx> {
    builder: &'a mut Builder<'cx>,
    level: Level,
    /// Where each value seen so far is defined in the rebuilt blocks.
    positions: SecondaryMap<Value, Option<Position>>,
    indexed: usize,
    /// The values computed from literals alone.
    constants: EntitySet<Value>,
    replacements: Replacements,
    changed: bool,
}

/// What becomes of an instruction.
enum Folded {
    Kept,
    Removed,
    Into(Value),
}

/// Says whether a call became direct.
pub fn simplify(builder: &mut Builder<'_>, level: Level) -> bool {
    let order = Cfg::reverse_postorder(&builder.body);
    let positions = SecondaryMap::with_capacity(builder.body.values.len());
    let mut simplifier = Simplifier {
        builder,
        level,
        positions,
        indexed: 0,
        constants: EntitySet::new(),
        replacements: Replacements::default(),
        changed: false,
    };
    for block in order {
        simplifier.block(block);
    }
    simplifier.changed
}

impl Simplifier<'_, '_> {
    fn block(&mut self, block: Block) {
        (self.builder.block, self.indexed) = (block, 0);
        let insts = std::mem::take(&mut self.builder.body.blocks[block].insts);
        self.builder.body.blocks[block].insts.reserve(insts.len());
        for mut inst in insts {
            self.replacements.rewrite(&mut inst.args);
            self.builder.loc = inst.loc;
            self.make_wrapping(&mut inst);
            self.note_constant(&inst);
            match self.fold(&mut inst) {
                Folded::Kept => self.builder.push(inst),
                Folded::Removed => {}
                Folded::Into(value) => {
                    self.replacements.insert(inst.result(), value);
                }
            }
            self.index_new_insts();
        }
        let mut terminator = self.builder.body.blocks[block].terminator.clone();
        self.replacements.rewrite(&mut terminator.args);
        self.builder.loc = terminator.loc;
        let folded = self.fold_terminator(&mut terminator);
        self.builder.body.blocks[block].terminator = folded.unwrap_or(terminator);
    }

    fn index_new_insts(&mut self) {
        let block = self.builder.block;
        let insts = &self.builder.body.blocks[block].insts;
        for (index, inst) in insts.iter().enumerate().skip(self.indexed) {
            inst.results.iter().for_each(|&result| self.positions[result] = Some(Position::new(block, index)));
        }
        self.indexed = insts.len();
    }

    /// No object can come of literals, so a string made of them needs no counting.
    fn note_constant(&mut self, inst: &Inst) {
        if is_constant_op(&inst.op)
            && inst.args.iter().all(|&arg| self.constants.contains(arg) || self.constant(arg).is_some())
        {
            if self.needs_owner(inst.result()) {
                return;
            }
            self.constants.insert(inst.result());
            self.builder.body.values[inst.result()].ownership = Ownership::Trivial;
        }
    }

    fn needs_owner(&self, value: Value) -> bool {
        !self.builder.is_trivial(value) && self.builder.typing.has_deinit(self.builder.ty(value))
    }

    fn definition(&self, value: Value) -> Option<&Inst> {
        self.positions[value]?.inst(&self.builder.body)
    }

    fn constant(&self, value: Value) -> Option<u128> {
        match self.definition(value)?.op {
            Op::Integer(bits) => Some(bits),
            _ => None,
        }
    }

    /// Whether the address stays valid without any object being alive.
    fn is_variable(&self, address: Value) -> bool {
        self.definition(address).is_none_or(|inst| match inst.op {
            Op::FieldAddr(_) => self.is_variable(inst.args[0]),
            _ => matches!(inst.op, Op::AllocStack | Op::GlobalAddr(_) | Op::PointerToAddress),
        })
    }

    /// What is at an address among the properties of a static object.
    fn static_property(&mut self, address: Value) -> Option<Value> {
        let Inst { op, args, .. } = self.definition(address)?;
        let (op, mut source) = (op.clone(), *args.first()?);
        if let Op::FieldAddr(index) = op {
            let whole = self.static_property(source)?;
            return Some(self.builder.field(whole, index));
        }
        let Op::PropertyAddr(property) = op else { return None };
        while let Inst { op: Op::Convert(_) | Op::Copy, args, .. } = self.definition(source)? {
            source = args[0];
        }
        let Inst { op: Op::Builtin(BuiltinOp::StaticObject, types), args, .. } = self.definition(source)? else {
            return None;
        };
        let properties = self.builder.typing.instance_properties(types[0].nominal_decl()?);
        Some(args[properties.iter().position(|&stored| stored == property)?])
    }

    fn known_case(&self, value: Value) -> Option<u32> {
        let inst = self.definition(value)?;
        match inst.op {
            Op::Enum(case, _) => Some(case),
            Op::Copy => self.known_case(inst.args[0]),
            _ => None,
        }
    }

    fn fold(&mut self, inst: &mut Inst) -> Folded {
        let is_trivial = |this: &Self| this.builder.is_trivial(inst.args[0]);
        let holds_trivial = |this: &Self, address| this.builder.typing.is_trivial(this.builder.ty(address));
        match inst.op {
            Op::Copy if is_trivial(self) => return Folded::Into(inst.args[0]),
            Op::Copy => return self.copy_parts(inst.args[0]).map_or(Folded::Kept, Folded::Into),
            Op::Destroy if is_trivial(self) => return Folded::Removed,
            Op::DestroyAddr if holds_trivial(self, inst.args[0]) => return Folded::Removed,
            Op::Store(StoreMode::Assign) if holds_trivial(self, inst.args[1]) => {
                inst.op = Op::Store(StoreMode::Initialize)
            }
            Op::Load(LoadMode::Copy | LoadMode::Borrow) if let Some(known) = self.static_property(inst.args[0]) => {
                return Folded::Into(known);
            }
            Op::Load(_) if self.builder.is_trivial(inst.result()) => inst.op = Op::Load(LoadMode::Copy),
            Op::FailIf(_) if self.level == Level::Unchecked || self.constant(inst.args[0]) == Some(0) => {
                return Folded::Removed;
            }
            Op::Destructure if is_trivial(self) => {
                for (index, &result) in (0..).zip(&inst.results) {
                    let field = self
                        .part(inst.args[0], Op::Field(index), result)
                        .unwrap_or_else(|| self.builder.field(inst.args[0], index));
                    self.replacements.insert(result, field);
                }
                return Folded::Removed;
            }
            Op::Field(_) | Op::Payload(..) | Op::Aggregate(_) | Op::Enum(..) | Op::Convert(_) => {
                return self.fold_rearrangement(inst);
            }
            Op::PointerToAddress => {
                let source = self
                    .definition(inst.args[0])
                    .filter(|source| source.op == Op::AddressToPointer)
                    .map(|source| source.args[0]);
                let is_same = |&address: &Value| {
                    self.builder.ty(address) == self.builder.ty(inst.result()) && self.is_variable(address)
                };
                return source.filter(is_same).map_or(Folded::Kept, Folded::Into);
            }
            Op::CaseIndex => {
                if let Some(case) = self.known_case(inst.args[0]) {
                    return Folded::Into(self.builder.integer(case.into(), BuiltinType::Int64));
                }
            }
            Op::AllocObject
                if inst
                    .args
                    .first()
                    .is_some_and(|&class| self.exact_instance(class) == Some(self.builder.ty(inst.result()))) =>
            {
                inst.args.clear();
            }
            Op::DynamicType if self.is_exact(self.builder.ty(inst.args[0])) || self.hides_existential(inst) => {
                return Folded::Into(self.builder.metatype(self.builder.ty(inst.args[0])));
            }
            Op::Builtin(op, types) => return self.fold_builtin(op, &types, inst).map_or(Folded::Kept, Folded::Into),
            Op::CheckedCast | Op::ForcedCast => return self.fold_cast(inst).map_or(Folded::Kept, Folded::Into),
            Op::Apply(ref mut call) | Op::BeginApply(ref mut call) => {
                self.changed |= self.make_direct(call, &mut inst.args)
            }
            _ => {}
        }
        Folded::Kept
    }

    /// Generic code that asks for the type of a `T` is not told what is inside when `T` is an existential.
    fn hides_existential(&self, dynamic_type: &Inst) -> bool {
        self.builder.ty(dynamic_type.args[0]).is_existential()
            && !self.builder.ty(dynamic_type.result()).is_existential()
    }

    /// Copies a borrowed wrapper part by part, so that each part can be moved alone.
    fn copy_parts(&mut self, whole: Value) -> Option<Value> {
        let Inst { op, args, .. } = self.definition(whole)?.clone();
        let op = match op {
            Op::Aggregate(Mode::Borrow) => Op::Aggregate(Mode::Take),
            Op::Enum(case, Mode::Borrow) => Op::Enum(case, Mode::Take),
            _ => return None,
        };
        let parts: Values =
            args.into_iter().map(|part| self.copy_parts(part).unwrap_or_else(|| self.builder.copy(part))).collect();
        Some(self.builder.owned(op, &parts, self.builder.ty(whole)))
    }

    fn fold_rearrangement(&mut self, inst: &mut Inst) -> Folded {
        let result = inst.result();
        if inst.args.iter().all(|&arg| self.builder.is_trivial(arg)) && !self.needs_owner(result) {
            self.builder.body.values[result].ownership = Ownership::Trivial;
        }
        let consumes = inst.op.consumes(0) && inst.args.first().is_some_and(|&arg| !self.builder.is_trivial(arg));
        let folded = match inst.op {
            Op::Convert(_) if self.builder.ty(inst.args[0]) == self.builder.ty(result) => Some(inst.args[0]),
            Op::Field(index) if let Some(known) = self.fold_checked(inst.args[0], index, result) => Some(known),
            Op::Field(_) | Op::Payload(..) if !consumes => self.part(inst.args[0], inst.op.clone(), result),
            _ => None,
        };
        folded.map_or(Folded::Kept, Folded::Into)
    }

    /// The operand that `whole` was made from and that `projection` would give back, if it can still be used.
    fn part(&self, whole: Value, projection: Op, result: Value) -> Option<Value> {
        let made = self.definition(whole)?;
        let (part, mode) = match (projection, &made.op) {
            (Op::Field(index), &Op::Aggregate(mode)) => (made.args[index as usize], mode),
            (Op::Payload(wanted, _), &Op::Enum(case, mode)) if wanted == case => (made.args[0], mode),
            _ => return None,
        };
        let needs_trivial = mode == Mode::Take || self.builder.is_trivial(result);
        (!needs_trivial || self.builder.is_trivial(part)).then_some(part)
    }

    fn fold_terminator(&mut self, terminator: &mut Terminator) -> Option<Terminator> {
        let target = match &mut terminator.exit {
            Exit::Branch => terminator.targets[usize::from(self.constant(terminator.args[0])? == 0)],
            Exit::SwitchEnum(_) => terminator.target_for_case(self.known_case(terminator.args[0])?)?,
            Exit::TryApply(call) => {
                self.changed |= self.make_direct(call, &mut terminator.args);
                return self.drop_error_edge(terminator);
            }
            Exit::Throw if self.builder.ty(terminator.args[0]) == Ty::never() => {
                return Some(Terminator::new(Exit::Unreachable, [], [], terminator.loc));
            }
            _ => return None,
        };
        Some(Terminator::jump(target, [], terminator.loc))
    }
}
