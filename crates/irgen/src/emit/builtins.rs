//! The machine operations that the library is written in.

use apus_abi::symbol;
use apus_machine::{Cast, FloatPredicate, IntPredicate, Intrinsic, Opcode, Type, Value};
use apus_sil::BuiltinOp;
use apus_types::Ty;
use smallvec::smallvec;

use super::{Access, Count, Emitter, Placement, Val, Values};
use crate::layout::Guard;

/// An operation on scalars that is one instruction.
enum Primitive {
    Binary(Opcode),
    Compare(IntPredicate),
    CompareFloats(FloatPredicate),
    Convert(Cast),
    Special(Intrinsic),
    /// With whether it is signed.
    Overflowing(Opcode, bool),
}

fn primitive(op: BuiltinOp) -> Option<Primitive> {
    use Primitive::{Binary, Compare, CompareFloats, Convert, Overflowing, Special};
    Some(match op {
        BuiltinOp::Add => Binary(Opcode::Add),
        BuiltinOp::Sub => Binary(Opcode::Sub),
        BuiltinOp::Mul => Binary(Opcode::Mul),
        BuiltinOp::Sdiv => Binary(Opcode::SDiv),
        BuiltinOp::Udiv => Binary(Opcode::UDiv),
        BuiltinOp::Srem => Binary(Opcode::SRem),
        BuiltinOp::Urem => Binary(Opcode::URem),
        BuiltinOp::And => Binary(Opcode::And),
        BuiltinOp::Or => Binary(Opcode::Or),
        BuiltinOp::Xor => Binary(Opcode::Xor),
        BuiltinOp::Shl => Binary(Opcode::Shl),
        BuiltinOp::Lshr => Binary(Opcode::LShr),
        BuiltinOp::Ashr => Binary(Opcode::AShr),
        BuiltinOp::Fadd => Binary(Opcode::FAdd),
        BuiltinOp::Fsub => Binary(Opcode::FSub),
        BuiltinOp::Fmul => Binary(Opcode::FMul),
        BuiltinOp::Fdiv => Binary(Opcode::FDiv),
        BuiltinOp::Frem => Binary(Opcode::FRem),
        BuiltinOp::SaddOverflow => Overflowing(Opcode::Add, true),
        BuiltinOp::UaddOverflow => Overflowing(Opcode::Add, false),
        BuiltinOp::SsubOverflow => Overflowing(Opcode::Sub, true),
        BuiltinOp::UsubOverflow => Overflowing(Opcode::Sub, false),
        BuiltinOp::SmulOverflow => Overflowing(Opcode::Mul, true),
        BuiltinOp::UmulOverflow => Overflowing(Opcode::Mul, false),
        BuiltinOp::Ctpop => Special(Intrinsic::CountOnes),
        BuiltinOp::Ctlz => Special(Intrinsic::LeadingZeros),
        BuiltinOp::Cttz => Special(Intrinsic::TrailingZeros),
        BuiltinOp::Fma => Special(Intrinsic::MultiplyAdd),
        BuiltinOp::Fneg => Special(Intrinsic::NegateFloat),
        BuiltinOp::MatchBytes => Special(Intrinsic::MatchBytes),
        BuiltinOp::TopBits => Special(Intrinsic::TopBits),
        BuiltinOp::Fabs => Special(Intrinsic::Absolute),
        BuiltinOp::Sqrt => Special(Intrinsic::SquareRoot),
        BuiltinOp::Floor => Special(Intrinsic::Floor),
        BuiltinOp::Ceil => Special(Intrinsic::Ceiling),
        BuiltinOp::Ftrunc => Special(Intrinsic::RoundTowardZero),
        BuiltinOp::Round => Special(Intrinsic::RoundAwayFromZero),
        BuiltinOp::RoundEven => Special(Intrinsic::RoundToEven),
        BuiltinOp::Eq => Compare(IntPredicate::Equal),
        BuiltinOp::Ne => Compare(IntPredicate::NotEqual),
        BuiltinOp::Slt => Compare(IntPredicate::Less),
        BuiltinOp::Sle => Compare(IntPredicate::LessOrEqual),
        BuiltinOp::Ult => Compare(IntPredicate::Below),
        BuiltinOp::Ule => Compare(IntPredicate::BelowOrEqual),
        BuiltinOp::Feq => CompareFloats(FloatPredicate::Equal),
        BuiltinOp::Flt => CompareFloats(FloatPredicate::Less),
        BuiltinOp::Fle => CompareFloats(FloatPredicate::LessOrEqual),
        BuiltinOp::Sitofp => Convert(Cast::SignedToFloat),
        BuiltinOp::Uitofp => Convert(Cast::UnsignedToFloat),
        BuiltinOp::Fptosi => Convert(Cast::FloatToSigned),
        BuiltinOp::Fptoui => Convert(Cast::FloatToUnsigned),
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
                    Some(stride) => self.b.index(stride, base, index),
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
            (BuiltinOp::Bswap, &[a]) if result.bits() > 8 => b.intrinsic(Intrinsic::SwapBytes, &[a]),
            (BuiltinOp::Expect, &[a, _]) if self.optimizes() && !a.is_constant() => {
                b.intrinsic(Intrinsic::Expect, operands)
            }
            (BuiltinOp::Bswap | BuiltinOp::Expect, _) => operands[0],
            (BuiltinOp::AssumeNonNegative, &[a]) => self.assume_non_negative(a),
            (BuiltinOp::SharingMarker, _) => b.reinterpret(self.module.word(1), result),
            (BuiltinOp::ReserveObject, &[size]) => self.reserve_object(size),
            (BuiltinOp::Zext, &[a]) => b.reinterpret(a, result),
            (BuiltinOp::Sext, &[a]) => b.resize(a, result, true),
            (BuiltinOp::Fpcast, &[a]) => b.cast(Cast::ResizeFloat, a, result),
            (BuiltinOp::Advance, &[pointer, bytes]) => b.advance_freely(pointer, bytes),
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
            Primitive::Convert(kind) => b.cast(kind, first, result),
            Primitive::Special(intrinsic) => b.intrinsic(intrinsic, operands),
            Primitive::Overflowing(opcode, is_signed) => {
                let pair = b.intrinsic(Intrinsic::Overflowing { opcode, is_signed }, operands);
                return smallvec![b.extract(pair, 0), b.extract(pair, 1)];
            }
        }]
    }

    /// A range on the load that gives the number serves LLVM better than an assumption about it.
    fn assume_non_negative(&self, number: Value) -> Value {
        if !self.optimizes() || number.is_constant() {
            return number;
        }
        if self.b.has_loaded(number) {
            self.module.set_range(number, 0, 1 << (number.ty().bits() - 1));
        } else {
            self.b.intrinsic(
                Intrinsic::Assume,
                &[self.b.compare(IntPredicate::GreaterOrEqual, number, number.ty().zero())],
            );
        }
        number
    }
}
