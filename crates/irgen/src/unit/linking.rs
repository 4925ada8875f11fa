//! A program in several objects: one with the code of each module or piece, and one with the records that they share.

use std::rc::Rc;
use std::sync::Arc;

use apus_lto::Reference;
use apus_machine::{Linkage, Value};
use apus_sil::{self as sil, Exit, FunctionId, Inlining, Op, Terminator, Typing};
use apus_types::GenericSignature;
use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::{Declared, Helper, Record, Unit};
use crate::body;
use crate::convention::Abi;
use crate::options::{Options, Share};
use crate::pieces::{Group, Joints};
use crate::records::Scope;

/// In SIL instructions. LLVM may inline a smaller function of another module, if it has the body.
const LARGEST_COPIED: usize = 200;

/// Which object has the code of a function.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Home {
    /// Each that needs it.
    Private,
    Here,
    Elsewhere,
}

#[derive(Default)]
pub struct Linking {
    /// In a module's object: what it refers to so far, with the declaration of each that has a symbol.
    imports: Option<IndexMap<Reference, Option<Value>, FxBuildHasher>>,
    /// In the object of records: what others refer to, and the globals made for that.
    wanted: FxHashSet<Reference>,
    exports: FxHashSet<Value>,
    own: FxHashSet<FunctionId>,
    pub others_may_start_threads: bool,
    piece: Option<Piece>,
}

/// What a piece has done so far. It leaves every function to the assembly, and exports every record.
#[derive(Default)]
struct Piece {
    called: Vec<FunctionId>,
    defined: IndexSet<FunctionId, FxBuildHasher>,
    sources: IndexSet<FunctionId, FxBuildHasher>,
    provided: IndexSet<Reference, FxBuildHasher>,
    /// How many calls and imports the assembly knows of.
    reported: (usize, usize),
}

impl Linking {
    pub fn new(options: &Options) -> Linking {
        let linking = match options.split.as_ref().map(|split| &split.share) {
            None => Linking::default(),
            Some(Share::Code(own)) => {
                Linking { imports: Some(IndexMap::default()), own: own.iter().copied().collect(), ..Linking::default() }
            }
            Some(Share::Records(wanted)) => Linking { wanted: wanted.iter().copied().collect(), ..Linking::default() },
        };
        Linking { others_may_start_threads: options.split.as_ref().is_some_and(|it| it.may_start_threads), ..linking }
    }

    pub fn piece(has_records: bool) -> Linking {
        let imports = (!has_records).then(IndexMap::default);
        Linking { imports, others_may_start_threads: true, piece: Some(Piece::default()), ..Linking::default() }
    }

    pub(super) fn note_call(&mut self, id: FunctionId) {
        self.piece.iter_mut().for_each(|piece| piece.called.push(id));
    }

    pub(super) fn note_definition(&mut self, id: FunctionId) {
        self.piece.iter_mut().for_each(|piece| _ = piece.defined.insert(id));
    }

    /// Notes that the object depends on a function's body.
    pub fn note_source(&mut self, function: &sil::Function) {
        if let Some(piece) = &mut self.piece {
            piece.sources.extend(function.attributes.inlined.iter().chain([&function.id]));
        }
    }

    /// The functions and records that a piece has come to refer to since it was last asked.
    pub fn take_news(&mut self) -> (Vec<FunctionId>, Vec<Reference>) {
        let Some(piece) = &mut self.piece else { return Default::default() };
        let (calls, imports) = piece.reported;
        let references: Vec<_> = self.imports.iter().flat_map(|all| all[imports..].keys().copied()).collect();
        piece.reported = (piece.called.len(), imports + references.len());
        (piece.called[calls..].to_vec(), references)
    }

    /// Those of a finished piece, and the functions that it was made from.
    pub fn joints(&mut self, group: Group) -> (Joints, Vec<FunctionId>) {
        let Piece { mut called, defined, sources, provided, .. } = self.piece.take().unwrap_or_default();
        called.retain(|id| !defined.contains(id));
        let references = self.references().into_iter().chain(provided).collect();
        (Joints { group, defined: Vec::from_iter(defined), called, references }, Vec::from_iter(sources))
    }

    pub fn is_piece(&self) -> bool {
        self.piece.is_some()
    }

    pub fn defines_records(&self) -> bool {
        self.imports.is_none()
    }

    /// Says whether it is new.
    pub fn note(&mut self, reference: Reference) -> bool {
        match (&mut self.imports, &mut self.piece) {
            (Some(imports), _) => !imports.contains_key(&reference) && imports.insert(reference, None).is_none(),
            (None, Some(piece)) => piece.provided.insert(reference),
            (None, None) => true,
        }
    }

    pub fn linkage(&self, record: Value) -> Linkage {
        if self.exports.contains(&record) { Linkage::Hidden } else { Linkage::Internal }
    }

    pub fn references(&self) -> Vec<Reference> {
        self.imports.iter().flat_map(|imports| imports.keys().copied()).collect()
    }
}

impl Unit<'_> {
    pub(super) fn home(&self, function: &sil::Function) -> Home {
        let is_worth_copying = self.options.optimizes()
            && !self.linking.defines_records()
            && function.attributes.c_name.is_none()
            && function.attributes.inlining != Inlining::Never
            && function.body.insts().nth(LARGEST_COPIED).is_none();
        match &self.options.split {
            _ if self.linking.is_piece() => Home::Elsewhere,
            Some(_) if self.linking.own.contains(&function.id) => Home::Here,
            Some(split) if split.linked.contains(&function.id) && !is_worth_copying => Home::Elsewhere,
            _ => Home::Private,
        }
    }

    /// The address of a record, if another object defines it.
    pub fn imported(&mut self, reference: Reference) -> Option<Value> {
        let declared = self.linking.imports.as_mut()?.entry(reference).or_default();
        Some(*declared.get_or_insert_with(|| self.module.declare_global(&reference.symbol())))
    }

    /// `open_record`, under the symbol that other objects know if they refer to it.
    pub fn open_shared_record(&mut self, reference: Reference, name: &str, record: Record) -> Value {
        if !self.linking.is_piece() && !self.linking.wanted.contains(&reference) {
            return self.open_record(name, record);
        }
        self.linking.note(reference);
        let global = self.open_record(&reference.symbol(), record);
        self.linking.exports.insert(global);
        global
    }

    /// Starts on what other objects expect of this one.
    pub(super) fn emit_share(&mut self) {
        match self.options.split.as_ref().map(|split| &split.share) {
            None => {}
            Some(Share::Code(own)) => own.iter().for_each(|&id| _ = self.function(id)),
            Some(Share::Records(wanted)) => wanted.iter().for_each(|&reference| self.provide(reference)),
        }
    }

    pub fn provide(&mut self, reference: Reference) {
        if !self.linking.note(reference) {
            return;
        }
        match reference {
            Reference::Demand(demand) => self.demand(demand),
            Reference::Metadata(ty) => _ = self.static_metadata(ty),
            Reference::Pattern { ty, parameters, generics } => {
                self.export_pattern(reference, ty, Scope::new(&parameters, generics))
            }
            Reference::Protocol(protocol) => _ = self.protocol_descriptor(protocol),
            Reference::Table(conformance, specialized) => _ = self.witness_table(conformance, specialized),
            Reference::Variable(variable, ty) => {
                let layout = self.layouts.of(Typing::new(self.cx, GenericSignature::EMPTY), ty);
                self.global(variable, layout.expect("a global has a fixed layout"));
            }
            Reference::OnceToken(initializer) => _ = self.once_token(initializer),
            Reference::StaticInitializer(initializer) => self.initialize_statically(initializer),
        }
    }

    /// Translating a use of the initializer is what gives its variables their values.
    fn initialize_statically(&mut self, initializer: FunctionId) {
        let (signature, loc) = (sil::Signature::procedure(), sil::Loc::default());
        let mut builder = sil::Builder::new(Typing::new(self.cx, signature.generics), &[], loc);
        builder.effect(Op::Once(Box::new(initializer)), &[]);
        builder.body.blocks[sil::Body::ENTRY].terminator = Terminator::new(Exit::Unreachable, [], [], loc);

        let abi = Abi::declared(&self.layouts, self.cx, &signature);
        let pointer = self.add_function("initial values", &abi, Linkage::Internal);
        let function = sil::Function {
            id: initializer,
            signature,
            attributes: sil::Attributes::default(),
            loc,
            body: builder.body,
        };
        body::define(self, &Declared { pointer, abi: Rc::new(abi), sil: Arc::new(function) });
        assert!(self.records.static_initializers[&initializer], "two objects disagree on whether a global is constant");
    }

    /// Keeps all objects agreed on which globals start with their values.
    pub(super) fn finish_share(&mut self) {
        let finished = self.records.static_initializers.iter().filter(|&(_, &is_static)| is_static);
        let tokens: Vec<_> = finished.filter_map(|(&id, _)| self.known_helper(&Helper::OnceToken(id))).collect();
        tokens.into_iter().for_each(|token| self.records.put(token, 0, self.module.word(1)));
    }
}
