//! Lays out in the executable an array that is filled with constants as soon as it is made.
//!
//! ```text
//! %0 = builtin allocateWithTail
//! store 2, (count of %0); store 2, (capacity of %0)     =>     %0 = builtin staticObject 2, 2, %1, %2
//! store %1, (element 0); store %2, (element 1)
//! ```
//!
//! The static object is never unique, so a program that changes the array gets a copy first.

use apus_sil::analysis::{Definitions, Position};
use apus_sil::{Body, Builder, BuiltinOp, Inst, Op, StoreMode, Value};
use apus_types::DeclId;

use crate::support::{Edits, Uses, is_constant_op};

#[derive(Default)]
struct Filling {
    /// The last value stored in each.
    properties: Vec<(DeclId, Position, Value)>,
    elements: Vec<(u128, Value)>,
    /// The stores, and the instructions that compute their addresses.
    insts: Vec<Position>,
}

struct Finder<'a> {
    body: &'a Body,
    definitions: Definitions,
    uses: Uses,
}

pub fn freeze_literals(builder: &mut Builder<'_>) -> bool {
    let (cx, body) = (builder.typing.cx, &builder.body);
    let is_allocation = |inst: &&Inst| matches!(inst.op, Op::Builtin(BuiltinOp::AllocateWithTail, types) if types.iter().all(|ty| ty.is_concrete()));
    let allocations: Vec<&Inst> = body.insts().filter(is_allocation).collect();
    if allocations.is_empty() {
        return false;
    }
    let finder = Finder { body, definitions: Definitions::new(body), uses: Uses::new(body) };
    let mut edits = Edits::default();
    for allocation in allocations {
        let object = allocation.result();
        let (Op::Builtin(_, types), Some(class), Some(at)) =
            (&allocation.op, body.ty(object).nominal_decl(), finder.definitions.position(object))
        else {
            continue;
        };
        if let Some((operands, filling)) = finder.constant_contents(object, at, cx.stored_properties(class)) {
            filling.insts.into_iter().chain([at]).for_each(|at| edits.remove(at));
            edits.insert_before(
                at,
                Inst::new(Op::Builtin(BuiltinOp::StaticObject, *types), operands, [object], allocation.loc),
            );
        }
    }
    edits.apply(&mut builder.body)
}

impl Finder<'_> {
    /// The values of the properties and then of the elements.
    fn constant_contents(&self, object: Value, at: Position, properties: &[DeclId]) -> Option<(Vec<Value>, Filling)> {
        let mut filling = Filling::default();
        self.uses.of(object).iter().for_each(|used| self.sort_use(used.at, at, &mut filling));
        filling.elements.sort();
        let count = filling.elements.len() as u128;
        let is_full = count > 0 && (0..).zip(&filling.elements).all(|(index, element)| element.0 == index);
        if !is_full {
            return None;
        }

        // Each property is a count or a capacity. With room to spare, the library may go on filling it unchecked.
        let stored = |property: &DeclId| {
            filling.properties.iter().filter(|store| store.0 == *property).max_by_key(|store| store.1.index)
        };
        let counts = properties
            .iter()
            .map(|property| Some(stored(property)?.2).filter(|&value| self.integer(value) == Some(count)));
        let operands: Vec<Value> =
            counts.chain(filling.elements.iter().map(|element| Some(element.1))).collect::<Option<_>>()?;
        let is_ready = |operand| {
            self.definitions.position(operand).is_some_and(|made| made.block != at.block || made.index < at.index)
        };
        operands.iter().all(|&operand| is_ready(operand) && self.is_constant(operand)).then_some((operands, filling))
    }

    fn sort_use(&self, used: Position, allocation: Position, filling: &mut Filling) {
        let mut found = Filling::default();
        if self.only_initializes(used, None, &mut found).is_some()
            && found.insts.iter().all(|at| at.block == allocation.block)
        {
            filling.properties.extend(found.properties);
            filling.elements.extend(found.elements);
            filling.insts.extend(found.insts);
        }
    }

    /// Follows an address that is computed from the object. `source` is the instruction that chose the place.
    fn only_initializes(&self, at: Position, source: Option<&Inst>, found: &mut Filling) -> Option<()> {
        let inst = at.inst(self.body)?;
        found.insts.push(at);
        let source = match (&inst.op, source.map(|source| (&source.op, &source.args))) {
            (Op::Store(StoreMode::Initialize), Some((Op::PropertyAddr(property), _))) => {
                found.properties.push((*property, at, inst.args[0]));
                return Some(());
            }
            (Op::Store(StoreMode::Initialize), Some((_, args))) => {
                found.elements.push((self.integer(args[1])?, inst.args[0]));
                return Some(());
            }
            (Op::PropertyAddr(_) | Op::Builtin(BuiltinOp::Element, _), None) => Some(inst),
            (Op::Builtin(BuiltinOp::TailPointer, _), None) | (Op::PointerToAddress, Some(_)) => source,
            _ => return None,
        };
        self.uses.of(inst.result()).iter().try_for_each(|used| self.only_initializes(used.at, source, found))
    }

    /// The bits of a constant integer, bare or in its struct.
    fn integer(&self, value: Value) -> Option<u128> {
        match self.definitions.inst(self.body, value)? {
            Inst { op: Op::Integer(bits), .. } => Some(*bits),
            Inst { op: Op::Aggregate(_), args, .. } if args.len() == 1 => self.integer(args[0]),
            _ => None,
        }
    }

    /// Such a value refers to no object, so it needs no owner even where its type does.
    fn is_constant(&self, value: Value) -> bool {
        self.body.ownership(value) == apus_sil::Ownership::Trivial
            && self
                .definitions
                .inst(self.body, value)
                .is_some_and(|inst| is_constant_op(&inst.op) && inst.args.iter().all(|&arg| self.is_constant(arg)))
    }
}
