//! Literals of numbers, text and arrays.

use apus_sil::{BuiltinOp, Mode, Op, StoreMode, Value};
use apus_typed::{Expr, Literal};
use apus_types::{BuiltinType, Callable, DeclKind, Entry, Known, List, Ty, TyKind, Witness};

use super::Emitter;
use super::call::Dispatch;
use super::cleanup::Managed;

/// One builtin value of those that a literal is made from.
#[derive(Clone, Copy)]
pub(super) enum Constant<'a> {
    Integer(i128, BuiltinType),
    Float(f64, BuiltinType),
    Bytes(&'a str),
}

/// The bytes, their count, whether they are ASCII, and the first sixteen as two words.
fn text_constants(text: &str) -> Vec<Constant<'_>> {
    let mut head = [0; 16];
    head.iter_mut().zip(text.bytes()).for_each(|(slot, byte)| *slot = byte);
    let head = i128::from_le_bytes(head);
    vec![
        Constant::Bytes(text),
        Constant::Integer(text.len() as i128, BuiltinType::Int64),
        Constant::Integer(text.is_ascii().into(), BuiltinType::Int1),
        Constant::Integer(head, BuiltinType::Int64),
        Constant::Integer(head >> 64, BuiltinType::Int64),
    ]
}

/// A literal as a machine value, if it can be one of that type.
fn scalar_constant(literal: &Literal, ty: BuiltinType) -> Option<Constant<'static>> {
    let (is_integer, is_float) = (ty.integer_bits().is_some(), ty.float_bits().is_some());
    match *literal {
        Literal::Integer(value) if is_integer => Some(Constant::Integer(value, ty)),
        Literal::Integer(value) if ty == BuiltinType::Float32 => Some(Constant::Float((value as f32).into(), ty)),
        // A wider type holds integers that a double would round.
        Literal::Integer(value) if is_float && ty.float_bits() <= Some(64) => Some(Constant::Float(value as f64, ty)),
        Literal::Float(value) if is_float => Some(Constant::Float(value, ty)),
        Literal::Boolean(value) if is_integer => Some(Constant::Integer(value.into(), ty)),
        _ => None,
    }
}

impl<'a> Emitter<'a> {
    /// What a literal is made from, and the protocol whose initializer takes that, unless it is the value itself.
    pub(super) fn constants<'l>(&self, literal: &'l Literal, ty: Ty) -> (Option<Known>, Vec<Constant<'l>>) {
        if let Some(scalar) = self.machine_type(ty).and_then(|machine| scalar_constant(literal, machine)) {
            return (None, vec![scalar]);
        }
        let (protocol, constants) = match *literal {
            Literal::Integer(value) => {
                (Known::ExpressibleByBuiltinIntegerLiteral, vec![Constant::Integer(value, BuiltinType::Int128)])
            }
            Literal::Float(value) => {
                (Known::ExpressibleByBuiltinFloatLiteral, vec![Constant::Float(value, BuiltinType::Float64)])
            }
            Literal::Boolean(value) => {
                (Known::ExpressibleByBuiltinBooleanLiteral, vec![Constant::Integer(value.into(), BuiltinType::Int1)])
            }
            Literal::UnicodeScalar(scalar) => (
                Known::ExpressibleByBuiltinUnicodeScalarLiteral,
                vec![Constant::Integer(u32::from(scalar).into(), BuiltinType::Int32)],
            ),
            Literal::Grapheme(ref text) => {
                (Known::ExpressibleByBuiltinExtendedGraphemeClusterLiteral, text_constants(text))
            }
            Literal::String(ref text) => (Known::ExpressibleByBuiltinStringLiteral, text_constants(text)),
        };
        (Some(protocol), constants)
    }

    pub(super) fn literal(&mut self, literal: &Literal, ty: Ty) -> Managed {
        let (protocol, constants) = self.constants(literal, ty);
        let arguments: Vec<Value> = constants.into_iter().map(|constant| self.constant(constant)).collect();
        let Some(protocol) = protocol else { return self.wrap_scalar(arguments[0], ty).into() };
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

    fn constant(&mut self, constant: Constant<'_>) -> Value {
        match constant {
            _ if let Some(cursor) = self.table_cursor => self.read_constant(cursor, constant),
            Constant::Integer(value, ty) => self.b.integer(value, ty),
            Constant::Float(value, ty) => self.b.owned(Op::Float(value.to_bits()), &[], Ty::builtin(ty)),
            Constant::Bytes(text) => self.b.owned(Op::Bytes(text.into()), &[], Ty::builtin(BuiltinType::RawPointer)),
        }
    }

    /// A builtin value as `ty`, which is its own type or a struct around it.
    pub(super) fn wrap_scalar(&mut self, scalar: Value, ty: Ty) -> Value {
        if self.b.ty(scalar) == ty { scalar } else { self.b.aggregate(ty, &[scalar], Mode::Take) }
    }

    pub(super) fn array(&mut self, elements: &'a [Expr], ty: Ty) -> Managed {
        let element = ty.array_element().expect("an array literal has an array type");
        if let Some(table) = self.tabulate(elements) {
            return self.array_from_table(&table, element);
        }
        // No half-filled array exists while an element might throw.
        let values: Vec<Managed> = elements.iter().map(|expr| self.owned_as(expr, element)).collect();
        let (array, start) = self.allocate_array(element, elements.len());
        for (index, value) in values.into_iter().enumerate() {
            let (index, value) = (self.b.integer(index as i128, BuiltinType::Int64), self.forward(value));
            self.initialize_element(start, index, value);
        }
        self.manage(array)
    }

    /// An owned array whose elements are yet to be stored, and the pointer to the first.
    pub(super) fn allocate_array(&mut self, element: Ty, count: usize) -> (Value, Value) {
        let count = self.b.integer(count as i128, BuiltinType::Int64);
        let pair = self.call_known(Known::AllocateUninitializedArray, &[element], vec![count.into()]);
        let pair = self.forward(pair);
        let parts = self.b.destructure(pair);
        (parts[0], parts[1])
    }

    pub(super) fn initialize_element(&mut self, start: Value, index: Value, value: Value) {
        let element = self.b.ty(value);
        let operands = [start, index, self.b.metatype(element)];
        let pointer = self.b.builtin(BuiltinOp::Element, List::new(&[element]), &operands, self.b.ty(start));
        let address = self.pointee(pointer, element);
        self.b.store(value, address, StoreMode::Initialize);
    }
}
