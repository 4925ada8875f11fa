//! The machine operations that the library is written in.

use apus_abi::symbol;
use apus_sil::BuiltinOp;
use apus_types::Ty;
use smallvec::smallvec;

use super::{Access, Count, Emitter, Placement, Val, Values};
use crate::layout::Guard;
use crate::llvm::{FloatPredicate, IntPredicate, Opcode, Type, Value};

/// An operation on scalars that is one LLVM instruction or intrinsic.
enum Primitive {
    Binary(Opcode),
    Compare(IntPredicate),
    CompareFloats(FloatPredicate),
    Cast(Opcode),
    Intrinsic(&'static str),
    /// An intrinsic that counts bits, and is told that zero is a valid operand.
    CountZeros(&'static str),
    Overflowing(&'static str),
}

fn primitive(op: BuiltinOp) -> Option<Primitive> {
    use Primitive::{Binary, Cast, Compare, CompareFloats, CountZeros, Intrinsic, Overflowing};
    Some(match op {
        BuiltinOp::Add => Binary(Opcode::LLVMAdd),
        BuiltinOp::Sub => Binary(Opcode::LLVMSub),
        BuiltinOp::Mul => Binary(Opcode::LLVMMul),
        BuiltinOp::Sdiv => Binary(Opcode::LLVMSDiv),
        BuiltinOp::Udiv => Binary(Opcode::LLVMUDiv),
        BuiltinOp::Srem => Binary(Opcode::LLVMSRem),
        BuiltinOp::Urem => Binary(Opcode::LLVMURem),
        BuiltinOp::And => Binary(Opcode::LLVMAnd),
        BuiltinOp::Or => Binary(Opcode::LLVMOr),
        BuiltinOp::Xor => Binary(Opcode::LLVMXor),
        BuiltinOp::Shl => Binary(Opcode::LLVMShl),
        BuiltinOp::Lshr => Binary(Opcode::LLVMLShr),
        BuiltinOp::Ashr => Binary(Opcode::LLVMAShr),
        BuiltinOp::Fadd => Binary(Opcode::LLVMFAdd),
        BuiltinOp::Fsub => Binary(Opcode::LLVMFSub),
        BuiltinOp::Fmul => Binary(Opcode::LLVMFMul),
        BuiltinOp::Fdiv => Binary(Opcode::LLVMFDiv),
        BuiltinOp::Frem => Binary(Opcode::LLVMFRem),
        BuiltinOp::SaddOverflow => Overflowing("llvm.sadd.with.overflow"),
        BuiltinOp::UaddOverflow => Overflowing("llvm.uadd.with.overflow"),
        BuiltinOp::SsubOverflow => Overflowing("llvm.ssub.with.overflow"),
        BuiltinOp::UsubOverflow => Overflowing("llvm.usub.with.overflow"),
        BuiltinOp::SmulOverflow => Overflowing("llvm.smul.with.overflow"),
        BuiltinOp::UmulOverflow => Overflowing("llvm.umul.with.overflow"),
        BuiltinOp::Ctpop => Intrinsic("llvm.ctpop"),
        BuiltinOp::Ctlz => CountZeros("llvm.ctlz"),
        BuiltinOp::Cttz => CountZeros("llvm.cttz"),
        BuiltinOp::Fma => Intrinsic("llvm.fma"),
        BuiltinOp::Fabs => Intrinsic("llvm.fabs"),
        BuiltinOp::Sqrt => Intrinsic("llvm.sqrt"),
        BuiltinOp::Floor => Intrinsic("llvm.floor"),
        BuiltinOp::Ceil => Intrinsic("llvm.ceil"),
        BuiltinOp::Ftrunc => Intrinsic("llvm.trunc"),
        BuiltinOp::Round => Intrinsic("llvm.round"),
        BuiltinOp::RoundEven => Intrinsic("llvm.roundeven"),
        BuiltinOp::Eq => Compare(IntPredicate::LLVMIntEQ),
        BuiltinOp::Ne => Compare(IntPredicate::LLVMIntNE),
        BuiltinOp::Slt => Compare(IntPredicate::LLVMIntSLT),
        BuiltinOp::Sle => Compare(IntPredicate::LLVMIntSLE),
        BuiltinOp::Ult => Compare(IntPredicate::LLVMIntULT),
        BuiltinOp::Ule => Compare(IntPredicate::LLVMIntULE),
        BuiltinOp::Feq => CompareFloats(FloatPredicate::LLVMRealOEQ),
        BuiltinOp::Flt => CompareFloats(FloatPredicate::LLVMRealOLT),
        BuiltinOp::Fle => CompareFloats(FloatPredicate::LLVMRealOLE),
        BuiltinOp::Sitofp => Cast(Opcode::LLVMSIToFP),
        BuiltinOp::Uitofp => Cast(Opcode::LLVMUIToFP),
        BuiltinOp::Fptosi => Cast(Opcode::LLVMFPToSI),
        BuiltinOp::Fptoui => Cast(Opcode::LLVMFPToUI),
        _ => return None,
    })
}

impl Emitter<'_, '_> {
    /// `types` are the operation's generic arguments, and `access` describes its first operand if that is an address.
    pub fn builtin(&mut self, op: BuiltinOp, types: &[Ty], args: &[Val], result: Ty, access: Access) -> Val {
        let unaligned = Access { tag: None, is_unaligned: true };
        let scalars = match op {
            BuiltinOp::Bitcast => return self.bitcast(&args[0], result),
            BuiltinOp::LoadUnaligned => {
                let address = self.first(&args[0]);
                return self.load(address, result, unaligned);
            }
            BuiltinOp::StoreUnaligned => {
                let address = self.first(&args[0]);
                self.store(&args[1], types[0], address, unaligned);
                Values::new()
            }
            BuiltinOp::Forget | BuiltinOp::FixLifetime => Values::new(),
            BuiltinOp::SelectPackElement => {
                self.select_pack_element(types[0], &args[1]);
                Values::new()
            }
            BuiltinOp::IsUnique => smallvec![self.is_unique(args[0].address(), types[0], access)],
            BuiltinOp::ConfineNext | BuiltinOp::PlaceNext => {
                self.stack.placement = match args {
                    [slot, capacity] => Placement::Slot { address: self.first(slot), capacity: self.first(capacity) },
                    _ => Placement::Confined,
                };
                Values::new()
            }
            BuiltinOp::AllocateWithTail | BuiltinOp::EmptyStorage | BuiltinOp::StaticObject => {
                let object = match op {
                    BuiltinOp::EmptyStorage => self.empty_storage(),
                    BuiltinOp::StaticObject => self.literal_object(types, args),
                    _ => self.allocate_with_tail(types, args),
                };
                let reference = self.fixed(Ty::builtin(apus_types::BuiltinType::NativeObject));
                return self.bitcast(&Val::one(reference, object), result);
            }
            _ => match self.typed_operation(op, types, args) {
                Some(value) => smallvec![value],
                None => {
                    let operands: Values = args.iter().map(|val| self.first(val)).collect();
                    let register = self.fixed(result).scalars().first().map(|scalar| scalar.register_type(self.module));
                    self.scalar_operation(op, &operands, register.unwrap_or(self.module.void()))
                }
            },
        };
        Val::Scalars(self.fixed(result), scalars)
    }

    fn bitcast(&mut self, val: &Val, ty: Ty) -> Val {
        match self.direct(ty) {
            Some(layout) if !matches!(val, Val::Memory(_)) => Val::Scalars(layout, self.scalars(val, layout)),
            _ => {
                let address = self.spill(val);
                self.load(address, ty, Access { tag: None, is_unaligned: true })
            }
        }
    }

    fn empty_storage(&mut self) -> Value {
        let object = self.unit.runtime_global(symbol::EMPTY_STORAGE);
        self.count_object(Count::Retain, object, Guard::None);
        object
    }

    fn tail_offset(&mut self, types: &[Ty]) -> Value {
        let size = self.instance_size(types[0]);
        self.offset_after(size, types[1])
    }

    fn allocate_with_tail(&mut self, types: &[Ty], args: &[Val]) -> Value {
        let (metadata, bytes, offset) = (self.first(&args[0]), self.first(&args[1]), self.tail_offset(types));
        self.allocate(metadata, self.b.add(offset, bytes))
    }

    /// The operations that look at their generic arguments.
    fn typed_operation(&mut self, op: BuiltinOp, types: &[Ty], args: &[Val]) -> Option<Value> {
        Some(match op {
            BuiltinOp::SizeOf => self.size_of(types[0]),
            BuiltinOp::StrideOf => self.stride_of(types[0]),
            BuiltinOp::AlignOf => self.alignment_of(types[0]),
            BuiltinOp::IsTrivial => self.is_trivial(types[0]),
            BuiltinOp::IntegerArgument => self.integer_argument(types[0]),
            BuiltinOp::SelectedPackElement => self.selected_pack_element(types[0]),
            BuiltinOp::AddressOfBorrowed => self.spill(&args[0]),
            BuiltinOp::IsSameType => {
                let (a, b) = (self.first(&args[0]), self.first(&args[1]));
                self.b.equal(a, b)
            }
            BuiltinOp::Element => {
                let (base, index, stride) = (self.first(&args[0]), self.first(&args[1]), self.stride_of(types[0]));
                match stride.as_integer() {
                    Some(stride) => self.b.index(self.module.integer(8).array(stride), base, index),
                    None => self.b.advance(base, self.b.mul(index, stride)),
                }
            }
            BuiltinOp::TailPointer => {
                let (object, offset) = (self.first(&args[0]), self.tail_offset(types));
                self.b.advance(object, offset)
            }
            _ => return None,
        })
    }

    fn scalar_operation(&mut self, op: BuiltinOp, operands: &[Value], result: Type) -> Values {
        if let Some(primitive) = primitive(op) {
            return self.primitive(primitive, operands, result);
        }
        let b = &self.b;
        let value = match (op, operands) {
            (BuiltinOp::IsDebugBuild, _) => self.module.int(1, (!self.optimizes()).into()),
            (BuiltinOp::IsUncheckedBuild, _) => self.module.int(1, (!self.is_checked()).into()),
            (BuiltinOp::Bswap, &[a]) if result.bits() > 8 => b.intrinsic("llvm.bswap", &[result], &[a]),
            (BuiltinOp::Expect, &[a, _]) if self.optimizes() && !a.is_constant() => {
                b.intrinsic("llvm.expect", &[result], operands)
            }
            (BuiltinOp::Bswap | BuiltinOp::Expect, _) => operands[0],
            (BuiltinOp::AssumeNonNegative, &[a]) => self.assume_non_negative(a),
            (BuiltinOp::SharingMarker, _) => b.reinterpret(self.module.word(1), result),
            (BuiltinOp::ReserveObject, &[size]) => self.reserve_object(size),
            (BuiltinOp::Fneg, &[a]) => b.negate_float(a),
            (BuiltinOp::Zext, &[a]) => b.reinterpret(a, result),
            (BuiltinOp::Sext, &[a]) => b.resize(a, result, true),
            (BuiltinOp::Fpcast, &[a]) => b.resize_float(a, result),
            (BuiltinOp::Advance, &[pointer, bytes]) => b.advance_freely(pointer, bytes),
            (BuiltinOp::MatchBytes, &[pointer, byte]) => self.byte_mask(pointer, IntPredicate::LLVMIntEQ, byte),
            (BuiltinOp::TopBits, &[pointer]) => {
                self.byte_mask(pointer, IntPredicate::LLVMIntSLT, self.module.int(8, 0))
            }
            (BuiltinOp::Memcpy, &[destination, source, bytes]) => b.copy_bytes(destination, source, bytes, 1),
            (BuiltinOp::Memmove, &[destination, source, bytes]) => b.move_bytes(destination, source, bytes),
            (BuiltinOp::Memset, &[destination, byte, bytes]) => b.fill_bytes(destination, byte, bytes),
            _ => panic!("the operation {op:?} has the wrong operands"),
        };
        if result == self.module.void() { Values::new() } else { smallvec![value] }
    }

    fn primitive(&self, primitive: Primitive, operands: &[Value], result: Type) -> Values {
        let (b, first) = (&self.b, operands[0]);
        smallvec![match primitive {
            Primitive::Binary(opcode) => b.binary(opcode, first, operands[1]),
            Primitive::Compare(predicate) => b.compare(predicate, first, operands[1]),
            Primitive::CompareFloats(predicate) => b.compare_floats(predicate, first, operands[1]),
            Primitive::Cast(opcode) => b.cast(opcode, first, result),
            Primitive::Intrinsic(name) => b.intrinsic(name, &[result], operands),
            Primitive::CountZeros(name) => b.intrinsic(name, &[result], &[first, self.module.int(1, 0)]),
            Primitive::Overflowing(name) => {
                let pair = b.intrinsic(name, &[result], operands);
                return smallvec![b.extract(pair, 0), b.extract(pair, 1)];
            }
        }]
    }

    /// A range on the load that gives the number serves LLVM better than an assumption about it.
    fn assume_non_negative(&self, number: Value) -> Value {
        if !self.optimizes() || number.is_constant() {
            return number;
        }
        if number.is_load_in(self.b.block()) {
            self.module.set_range(number, 0, 1 << (number.ty().bits() - 1));
        } else {
            self.b.intrinsic(
                "llvm.assume",
                &[],
                &[self.b.compare(IntPredicate::LLVMIntSGE, number, number.ty().zero())],
            );
        }
        number
    }

    /// A bit for each of 16 bytes that compares with `byte` as `predicate` says.
    fn byte_mask(&self, pointer: Value, predicate: IntPredicate, byte: Value) -> Value {
        let bytes = self.b.load(self.module.integer(8).vector(16), pointer, 1);
        let matches = self.b.compare(predicate, bytes, self.b.splat(byte, 16));
        self.b.cast(Opcode::LLVMBitCast, matches, self.module.integer(16))
    }
}
