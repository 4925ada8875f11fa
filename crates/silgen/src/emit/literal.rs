//! Literals of numbers, text and arrays.

use apus_sil::{BuiltinOp, Mode, Op, StoreMode, Value};
use apus_typed::{Expr, Literal};
use apus_types::{BuiltinType, Callable, DeclKind, Entry, Known, List, Ty, TyKind, Witness};

use super::Emitter;
use super::call::Dispatch;
use super::cleanup::Managed;

impl<'a> Emitter<'a> {
    pub(super) fn literal(&mut self, literal: &Literal, ty: Ty) -> Managed {
        if let Some(scalar) = self.machine_type(ty).and_then(|machine| self.constant(literal, machine)) {
            return self.wrap_scalar(scalar, ty).into();
        }
        let (protocol, arguments) = match *literal {
            Literal::Integer(value) => {
                (Known::ExpressibleByBuiltinIntegerLiteral, vec![self.b.integer(value, BuiltinType::Int128)])
            }
            Literal::Float(value) => {
                (Known::ExpressibleByBuiltinFloatLiteral, vec![self.float(value, BuiltinType::Float64)])
            }
            Literal::Boolean(value) => {
                (Known::ExpressibleByBuiltinBooleanLiteral, vec![self.b.integer(value.into(), BuiltinType::Int1)])
            }
            Literal::UnicodeScalar(scalar) => {
                let value = self.b.integer(u32::from(scalar).into(), BuiltinType::Int32);
                (Known::ExpressibleByBuiltinUnicodeScalarLiteral, vec![value])
            }
            Literal::Grapheme(ref text) => (Known::ExpressibleByBuiltinExtendedGraphemeClusterLiteral, self.text(text)),
            Literal::String(ref text) => (Known::ExpressibleByBuiltinStringLiteral, self.text(text)),
        };
        let mut members = self.cx.children(self.cx.known(protocol)).iter().copied();
        let requirement = members.find(|&member| self.cx.decl(member).kind == DeclKind::Init);
        let required = Witness {
            decl: requirement.expect("a literal protocol has an initializer"),
            substitutions: List::new(&[ty]),
        };
        let Witness { decl, substitutions } =
            self.cx.resolve_witness(required.decl, required.substitutions, self.signature.generics).unwrap_or(required);
        let target = self.target(Callable::new(decl, Entry::Allocate), substitutions, Dispatch::Dynamic);
        let base = (target.signature.params.len() > arguments.len()).then(|| self.b.metatype(ty).into());
        self.invoke(&target, arguments.into_iter().map(Managed::from).collect(), base)
    }

    /// The builtin type that a type is, or has as its one stored property.
    fn machine_type(&self, ty: Ty) -> Option<BuiltinType> {
        let inner = match *self.b.typing.fields(ty) {
            [field] => field,
            _ => ty,
        };
        match *inner.kind() {
            TyKind::Builtin(builtin) => Some(builtin),
            _ => None,
        }
    }

    fn constant(&mut self, literal: &Literal, ty: BuiltinType) -> Option<Value> {
        let (is_integer, is_float) = (ty.integer_bits().is_some(), ty.float_bits().is_some());
        match *literal {
            Literal::Integer(value) if is_integer => Some(self.b.integer(value, ty)),
            Literal::Integer(value) if ty == BuiltinType::Float32 => Some(self.float((value as f32).into(), ty)),
            Literal::Integer(value) if is_float => Some(self.float(value as f64, ty)),
            Literal::Float(value) if is_float => Some(self.float(value, ty)),
            Literal::Boolean(value) if is_integer => Some(self.b.integer(value.into(), ty)),
            _ => None,
        }
    }

    fn float(&mut self, value: f64, ty: BuiltinType) -> Value {
        self.b.owned(Op::Float(value.to_bits()), &[], Ty::builtin(ty))
    }

    /// A builtin value as `ty`, which is its own type or a struct around it.
    pub(super) fn wrap_scalar(&mut self, scalar: Value, ty: Ty) -> Value {
        if self.b.ty(scalar) == ty { scalar } else { self.b.aggregate(ty, &[scalar], Mode::Take) }
    }

    /// The bytes, their count, whether they are ASCII, and the first sixteen as two words.
    fn text(&mut self, text: &str) -> Vec<Value> {
        let mut head = [0; 16];
        head.iter_mut().zip(text.bytes()).for_each(|(slot, byte)| *slot = byte);
        let head = i128::from_le_bytes(head);
        vec![
            self.b.owned(Op::Bytes(text.into()), &[], Ty::builtin(BuiltinType::RawPointer)),
            self.b.integer(text.len() as i128, BuiltinType::Int64),
            self.b.integer(text.is_ascii().into(), BuiltinType::Int1),
            self.b.integer(head, BuiltinType::Int64),
            self.b.integer(head >> 64, BuiltinType::Int64),
        ]
    }

    pub(super) fn array(&mut self, elements: &'a [Expr], ty: Ty) -> Managed {
        let element = ty.array_element().expect("an array literal has an array type");
        // No half-filled array exists while an element might throw.
        let values: Vec<Managed> = elements.iter().map(|expr| self.owned_as(expr, element)).collect();
        let count = self.b.integer(elements.len() as i128, BuiltinType::Int64);
        let pair = self.call_known(Known::AllocateUninitializedArray, &[element], vec![count.into()]);
        let pair = self.forward(pair);
        let parts = self.b.destructure(pair);
        let metatype = self.b.metatype(element);
        for (index, value) in values.into_iter().enumerate() {
            let operands = [parts[1], self.b.integer(index as i128, BuiltinType::Int64), metatype];
            let pointer = self.b.builtin(BuiltinOp::Element, List::new(&[element]), &operands, self.b.ty(parts[1]));
            let (address, value) = (self.pointee(pointer, element), self.forward(value));
            self.b.store(value, address, StoreMode::Initialize);
        }
        self.manage(parts[0])
    }
}
