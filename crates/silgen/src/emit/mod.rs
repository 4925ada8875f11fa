//! Emits the SIL of one function.

mod access;
mod accessors;
mod builtin;
mod call;
mod cleanup;
mod closure;
mod convert;
mod deinit;
mod entry;
mod expr;
mod initializer;
mod isolation;
mod literal;
mod local;
mod origin;
mod pattern;
mod place;
mod pointer;
mod stmt;
mod table;
mod thunk;
mod unwind;
mod wrapper;

use std::cell::{Cell, RefCell};

use apus_diagnostics::Span;
use apus_sil::analysis::Cfg;
use apus_sil::{Attributes, Block, BlockData, Builder, Function, FunctionId, Origin, Signature, Typing};
use apus_typed::{Expr, LocalId};
use apus_types::{Context, GenericSignature, Ty};
use cranelift_entity::EntitySet;
use rustc_hash::FxHashMap;

pub(crate) use origin::origin;

use crate::analysis::variables::Variables;
use crate::initialization::Tracker;
use crate::unit::Unit;
use cleanup::Cleanups;
use entry::Role;
use local::Binding;
use stmt::Targets;
use unwind::SharedExits;

/// What a function shares with the closures and local functions inside it.
struct Family<'a> {
    unit: &'a Unit<'a>,
    origin: Origin,
    /// The generic signature of the outermost function.
    generics: GenericSignature,
    variables: Variables<'a>,
    /// The metatype that `Variables::dynamic_self` stands for.
    dynamic_self: Ty,
    closure_count: Cell<u32>,
    opened_count: Cell<u32>,
    finished: RefCell<Vec<Function>>,
}

struct Emitter<'a> {
    cx: &'a Context,
    family: &'a Family<'a>,
    signature: Signature,
    role: Role<'a>,
    b: Builder<'a>,
    /// Where errors are reported.
    span: Span,
    bindings: FxHashMap<LocalId, Binding>,
    cleanups: Cleanups<'a>,
    exits: SharedExits,
    targets: Targets,
    tracker: Tracker,
    /// The innermost call or assignment being emitted. Its operands may be borrowed from variables it leaves alone.
    operation: Option<&'a Expr>,
    /// In the loop that fills an array from a table, the slot that points to the next constant.
    table_cursor: Option<apus_sil::Value>,
    /// Whether the pattern being matched binds nothing yet.
    only_tests: bool,
    /// Blocks that it is an error to reach.
    dead_ends: Vec<(Block, Span, String)>,
}

impl<'a> Family<'a> {
    /// Emits one function. Whatever path `emit` leaves open is unreachable.
    fn define(
        &'a self,
        id: FunctionId,
        signature: Signature,
        attributes: Attributes,
        span: Span,
        emit: impl FnOnce(&mut Emitter<'a>),
    ) {
        let (cx, loc) = (self.unit.cx, self.unit.loc(span));
        let mut emitter = Emitter {
            cx,
            family: self,
            b: Builder::new(Typing::new(cx, signature.generics), &signature.params, loc),
            signature,
            role: Role::default(),
            span,
            bindings: FxHashMap::default(),
            cleanups: Cleanups::default(),
            exits: SharedExits::default(),
            targets: Targets::default(),
            tracker: Tracker::default(),
            operation: None,
            table_cursor: None,
            only_tests: false,
            dead_ends: Vec::new(),
        };
        emit(&mut emitter);
        emitter.check_flow();
        let Emitter { signature, b: Builder { body, .. }, .. } = emitter;
        self.finished.borrow_mut().push(Function { id, signature, attributes, loc, body });
    }

    fn next_closure(&self) -> FunctionId {
        self.closure_count.set(self.closure_count.get() + 1);
        FunctionId { closure: self.closure_count.get(), ..self.origin.into() }
    }
}

impl Emitter<'_> {
    fn check_flow(&mut self) {
        let cfg = Cfg::new(&self.b.body);
        let mut reachable = EntitySet::<Block>::new();
        reachable.extend(cfg.order.iter().copied());
        for (_, span, message) in self.dead_ends.iter().filter(|(block, ..)| reachable.contains(*block)) {
            self.family.unit.diagnostics.error(*span, message);
        }
        for (_, block) in self.b.body.blocks.iter_mut().filter(|(block, _)| !reachable.contains(*block)) {
            *block = BlockData::default();
        }
        self.tracker.resolve(&mut self.b, &cfg, self.family.unit.diagnostics);
    }

    /// Ends the current path, and reports an error if anything leads here.
    fn dead_end(&mut self, span: Span, message: String) {
        self.dead_ends.push((self.b.block, span, message));
        self.unreachable();
    }

    fn unreachable(&mut self) {
        self.b.terminate(apus_sil::Exit::Unreachable, &[], &[]);
    }

    /// Gives what follows this source position.
    fn at(&mut self, span: Span) {
        if span != self.span && !span.is_none() {
            self.span = span;
            self.b.loc = self.family.unit.loc(span);
        }
    }

    fn error(&self, message: impl Into<String>) {
        self.family.unit.diagnostics.error(self.span, message);
    }

    fn lower(&self, ty: Ty) -> Ty {
        self.b.typing.lower(ty)
    }

    fn type_name(&self, ty: Ty) -> String {
        ty.display_in(self.cx, self.signature.generics).to_string()
    }
}
