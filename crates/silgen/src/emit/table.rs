//! Long array literals, and so dictionary literals, as data and a loop.
//!
//! Elements that differ only in their literals have one *form*. The code of each form is emitted once, and takes its
//! constants from a table. For each element the table has the number of its form, then those constants.
//!
//! The table is text. A number takes six bits a byte, lowest first, and bit 6 says that more follow. A string is its
//! length, its bytes and a NUL. `library/Swift/Arrays/LiteralTable.swift` reads them.

use std::mem::{Discriminant, discriminant};

use apus_sil::{Block, BuiltinOp, Op, Value};
use apus_typed::{Expr, ExprKind, Literal};
use apus_types::{BuiltinType, DeclFlags, DeclId, List, ModuleId, Substitutions, Ty};
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::Emitter;
use super::cleanup::Managed;
use super::literal::Constant;

/// With fewer nodes than this, code for each element is cheap, and lets the optimizer lay the array out in advance.
const FEWEST_NODES: usize = 2048;
/// How many times the code must shrink for a table to be worth its cost at run time.
const LEAST_SAVING: usize = 4;

/// One node of an element, without the value of a literal.
#[derive(PartialEq, Eq, Hash)]
struct Node {
    kind: Discriminant<ExprKind>,
    ty: Ty,
    literal: Option<Discriminant<Literal>>,
    used: Option<(DeclId, Substitutions)>,
    operands: usize,
}

pub(super) struct Table<'a> {
    /// The first element of each form.
    forms: Vec<&'a Expr>,
    count: usize,
    text: String,
}

fn push_number(text: &mut String, mut number: u64) {
    while number >= 64 {
        text.push(char::from(number as u8 & 63 | 64));
        number >>= 6;
    }
    text.push(char::from(number as u8));
}

fn push_constant(text: &mut String, constant: Constant<'_>) {
    match constant {
        Constant::Integer(value, BuiltinType::Int128) => {
            [value, value >> 64].into_iter().for_each(|word| push_number(text, word as u64))
        }
        Constant::Integer(value, _) => push_number(text, value as u64),
        Constant::Float(value, _) => push_number(text, value.to_bits()),
        Constant::Bytes(bytes) => {
            push_number(text, bytes.len() as u64);
            text.extend([bytes, "\0"]);
        }
    }
}

impl<'a> Emitter<'a> {
    /// `None` unless the elements are many, mostly alike, and evaluated from start to end without a branch.
    pub(super) fn tabulate(&self, elements: &'a [Expr]) -> Option<Table<'a>> {
        if self.table_cursor.is_some() || elements.len() < LEAST_SAVING {
            return None;
        }
        let mut forms = IndexMap::<Vec<Node>, &'a Expr, FxBuildHasher>::default();
        let (mut text, mut constants, mut nodes) = (String::new(), String::new(), 0);
        for element in elements {
            let mut form = Vec::new();
            self.describe(element, &mut form, &mut constants)?;
            nodes += form.len();
            let entry = forms.entry(form);
            push_number(&mut text, entry.index() as u64);
            entry.or_insert(element);
            text.extend(constants.drain(..));
        }
        let is_worthwhile = nodes >= FEWEST_NODES && forms.keys().map(Vec::len).sum::<usize>() * LEAST_SAVING <= nodes;
        is_worthwhile.then(|| Table { forms: forms.into_values().collect(), count: elements.len(), text })
    }

    /// Adds the nodes and the constants of an expression, in the order of evaluation.
    fn describe(&self, expr: &Expr, form: &mut Vec<Node>, constants: &mut String) -> Option<()> {
        let mut node = Node { kind: discriminant(&expr.kind), ty: expr.ty, literal: None, used: None, operands: 0 };
        let (base, operands): (Option<&Expr>, &[Expr]) = match &expr.kind {
            ExprKind::Literal(literal) => {
                self.constants(literal, self.lower(expr.ty))
                    .1
                    .into_iter()
                    .for_each(|constant| push_constant(constants, constant));
                node.literal = Some(discriminant(literal));
                (None, &[])
            }
            ExprKind::Metatype | ExprKind::DefaultArgument => (None, &[]),
            ExprKind::Convert(operand) => (Some(operand), &[]),
            ExprKind::Tuple(parts) => (None, parts),
            // A long array has a table of its own.
            ExprKind::Array(parts) if parts.len() < FEWEST_NODES => (None, parts),
            ExprKind::EnumCase { case, arguments } => {
                node.used = Some((*case, List::EMPTY));
                (None, arguments)
            }
            ExprKind::Call(call) if self.can_share_call(call.callee) => {
                node.used = Some((call.callee, call.substitutions));
                (call.base.as_ref(), &call.arguments)
            }
            ExprKind::Storage(storage)
                if self.cx.decl(storage.decl).is_static()
                    && storage.indices.is_empty()
                    && self.cx.getter_thrown(storage.decl).is_never() =>
            {
                node.used = Some((storage.decl, storage.substitutions));
                (storage.base.as_ref(), &[])
            }
            _ => return None,
        };
        form.push(Node { operands: operands.len(), ..node });
        base.into_iter().chain(operands).try_for_each(|operand| self.describe(operand, form, constants))
    }

    /// A call must not throw. A trap in the library reports where it was called, so of that only literals will do.
    fn can_share_call(&self, callee: DeclId) -> bool {
        let decl = self.cx.decl(callee);
        let takes_literal = decl.labels().next().flatten().is_some_and(|label| label.ends_with("Literal"));
        (callee.module != ModuleId::SWIFT || takes_literal)
            && !decl.has(DeclFlags::BUILTIN)
            && self.cx.interface_type(callee).as_function().is_some_and(|function| !function.throws())
    }

    pub(super) fn array_from_table(&mut self, table: &Table<'a>, element: Ty) -> Managed {
        let text = self.b.owned(Op::Bytes(table.text.as_str().into()), &[], Ty::builtin(BuiltinType::RawPointer));
        let cursor = self.temporary(text.into());
        let (array, start) = self.allocate_array(element, table.count);
        let [header, made, done] = [(); 3].map(|()| self.b.new_block());
        let first = self.b.integer(0, BuiltinType::Int64);
        self.b.jump(header, &[first]);

        let index = self.join(header, self.b.ty(first)).value;
        let form = self.read_word(cursor);
        self.table_cursor = Some(cursor);
        self.emit_forms(&table.forms, 0, form, element, made);
        self.table_cursor = None;

        self.b.block = made;
        let value = self.b.block_param(made, element);
        self.initialize_element(start, index, value);
        let (one, again) = (self.b.integer(1, BuiltinType::Int64), self.b.new_block());
        let next = self.operate(BuiltinOp::Add, index, one);
        self.branch_below(next, table.count, again, done);
        self.b.block = again;
        self.b.jump(header, &[next]);
        self.b.block = done;
        self.manage(array)
    }

    /// Finds the form of that number by bisection, and goes to `made` with its value. `first` is that of `forms[0]`.
    fn emit_forms(&mut self, forms: &[&'a Expr], first: usize, number: Value, ty: Ty, made: Block) {
        if let [form] = forms {
            let value = self.full_value(form, ty);
            return self.b.jump(made, &[value]);
        }
        let (lower, upper) = forms.split_at(forms.len() / 2);
        let (below, above) = (self.b.new_block(), self.b.new_block());
        self.branch_below(number, first + lower.len(), below, above);
        for (block, forms, first) in [(below, lower, first), (above, upper, first + lower.len())] {
            self.b.block = block;
            self.emit_forms(forms, first, number, ty, made);
        }
    }

    fn branch_below(&mut self, word: Value, limit: usize, below: Block, otherwise: Block) {
        let operands = [word, self.b.integer(limit as i128, BuiltinType::Int64)];
        let is_below =
            self.b.builtin(BuiltinOp::Ult, List::new(&[self.b.ty(word)]), &operands, Ty::builtin(BuiltinType::Int1));
        self.b.branch(is_below, below, otherwise);
    }

    fn operate(&mut self, op: BuiltinOp, left: Value, right: Value) -> Value {
        self.b.builtin(op, List::new(&[self.b.ty(left)]), &[left, right], self.b.ty(left))
    }

    fn resize(&mut self, op: BuiltinOp, value: Value, to: BuiltinType) -> Value {
        let (from, to) = (self.b.ty(value), Ty::builtin(to));
        if from == to { value } else { self.b.builtin(op, List::new(&[from, to]), &[value], to) }
    }

    fn read_word(&mut self, cursor: Value) -> Value {
        self.call_library("_readTableWord", &[], vec![cursor.into()]).value
    }

    /// The next constant of the table, which is of the same kind as `like`.
    pub(super) fn read_constant(&mut self, cursor: Value, like: Constant<'_>) -> Value {
        match like {
            Constant::Bytes(_) => self.call_library("_readTableBytes", &[], vec![cursor.into()]).value,
            Constant::Integer(_, ty @ BuiltinType::Int128) => {
                let [low, high] = [(); 2].map(|()| {
                    let word = self.read_word(cursor);
                    self.resize(BuiltinOp::Zext, word, ty)
                });
                let width = self.b.integer(64, ty);
                let high = self.operate(BuiltinOp::Shl, high, width);
                self.operate(BuiltinOp::Or, low, high)
            }
            Constant::Integer(_, ty) => {
                let word = self.read_word(cursor);
                self.resize(BuiltinOp::Sext, word, ty)
            }
            Constant::Float(_, ty) => {
                let word = self.read_word(cursor);
                let double = self.resize(BuiltinOp::Bitcast, word, BuiltinType::Float64);
                self.resize(BuiltinOp::Fpcast, double, ty)
            }
        }
    }
}
