//! Makes the summary of the module being compiled, from its declarations and its unoptimized SIL.

use apus_sil::{Call, Callee, Function, Inlining, Inst, Module, Op, Origin, Typing, dispatch, function_name};
use apus_types::{Callable, Conformance, Context, DeclFlags, DeclId, DeclKind, Entry, ModuleId, Ty};
use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::summary::{Fact, FactId, Node, Summary, TableEntry};

/// `starts_threads` says whether a C function of the standard library, given its symbol, can start a thread.
pub fn summarize(cx: &Context, module: &Module, starts_threads: impl Fn(&str) -> bool) -> Summary {
    let mut builder = Builder { cx, facts: IndexMap::default(), summary: Summary::default() };
    for function in &module.functions {
        builder.add_function(function);
        if function.attributes.c_name.is_some_and(|name| cx.module() != ModuleId::SWIFT || starts_threads(&name)) {
            builder.imply(Fact::Function(function.id), [Fact::Threads]);
        }
    }
    for decl in cx.source_decls().filter(|&decl| cx.decl(decl).kind.has_members() && !cx.is_protocol(decl)) {
        if cx.decl(decl).kind != DeclKind::Extension {
            builder.add_type(decl);
        }
        cx.context_conformances(decl).for_each(|conformance| builder.add_conformance(conformance));
    }
    builder.finish()
}

type Facts = IndexSet<Fact, FxBuildHasher>;

struct Builder<'cx> {
    cx: &'cx Context,
    /// Each fact mentioned so far, with those that it implies.
    facts: IndexMap<Fact, Vec<FactId>, FxBuildHasher>,
    summary: Summary,
}

/// Adds a fact about each struct, enum and class in a type.
fn mention(facts: &mut Facts, ty: Ty, fact: impl Fn(DeclId) -> Fact) {
    // A type is a graph, which may be exponentially smaller than its tree.
    let mut seen = FxHashSet::default();
    ty.walk(&mut |part| {
        facts.extend(part.nominal_decl().map(&fact));
        part.depth() > 1 && seen.insert(part)
    });
}

impl Builder<'_> {
    fn id(&mut self, fact: Fact) -> FactId {
        let entry = self.facts.entry(fact);
        let id = FactId(entry.index() as u32);
        entry.or_default();
        id
    }

    fn imply(&mut self, fact: Fact, implied: impl IntoIterator<Item = Fact>) {
        let id = self.id(fact);
        let implied: Vec<FactId> =
            implied.into_iter().filter(|&other| other != fact).map(|other| self.id(other)).collect();
        self.facts[id.0 as usize].extend(implied);
    }

    fn add_function(&mut self, function: &Function) {
        let mut uses = Facts::default();
        for block in function.body.blocks.values() {
            block.insts.iter().for_each(|inst| self.add_instruction(function, inst, &mut uses));
            block.terminator.exit.call().into_iter().for_each(|call| add_call(call, &mut uses));
        }
        // Destroying a value runs a deinitializer that no instruction names.
        let types: IndexSet<Ty, FxBuildHasher> = function.body.values.values().map(|value| value.ty).collect();
        for &ty in &types {
            if ty
                .contains(|part| part.nominal_decl().is_some_and(|decl| self.cx.decl(decl).has(DeclFlags::NONCOPYABLE)))
            {
                mention(&mut uses, ty, Fact::Type);
            }
        }
        self.imply(Fact::Function(function.id), uses);

        let (id, signature) = (self.id(Fact::Function(function.id)), &function.signature);
        self.summary.defined.push(id);
        let has_body = !function.body.is_empty();
        let is_export = has_body && function.attributes.c_name.is_some();
        if is_export || function.id == Origin::Main.into() {
            self.summary.roots.push(id);
        }
        // The convention of an async function depends on its optimized body.
        let is_plain = function.id.closure == 0 && signature.generics.is_empty() && !signature.is_async;
        if is_export || (has_body && is_plain && function.attributes.inlining != Inlining::Transparent) {
            self.summary.linkable.push(id);
        }
    }

    fn add_instruction(&self, function: &Function, inst: &Inst, uses: &mut Facts) {
        let ty = |value| function.body.ty(value);
        match &inst.op {
            Op::Apply(call) | Op::BeginApply(call) => add_call(call, uses),
            Op::MakeClosure(closure) => {
                uses.insert(Fact::Function(closure.function));
                closure.substitutions.iter().for_each(|&argument| mention(uses, argument, Fact::Type));
            }
            Op::Once(initializer) => _ = uses.insert(Fact::Function(**initializer)),
            Op::Metatype => mention(uses, ty(inst.result()), Fact::Type),
            Op::AllocObject => {
                mention(uses, ty(inst.result()), Fact::Type);
                uses.extend(ty(inst.result()).nominal_decl().map(Fact::Instance));
            }
            Op::Erase | Op::DynamicType | Op::CheckedCast | Op::ForcedCast => {
                inst.args.iter().chain(&inst.results).for_each(|&value| mention(uses, ty(value), Fact::Type));
            }
            // Some of these make objects.
            Op::Builtin(_, types) => {
                types.iter().for_each(|&argument| mention(uses, argument, Fact::Type));
                let classes = types.iter().filter_map(|argument| argument.nominal_decl());
                uses.extend(classes.filter(|&decl| self.cx.is_class(decl)).map(Fact::Instance));
            }
            _ => {}
        }
    }

    fn add_type(&mut self, nominal: DeclId) {
        let cx = self.cx;
        let typing = Typing::new(cx, cx.generic_signature(nominal));
        let fields = cx.stored_properties(nominal).iter().map(|&property| cx.storage_type(property));
        let payloads = cx.enum_cases(nominal).iter().filter_map(|&case| cx.case_payload(case));
        let mut parts = Facts::default();
        fields
            .chain(payloads)
            .chain(cx.superclass(nominal))
            .for_each(|ty| mention(&mut parts, typing.lower(ty), Fact::Type));
        self.imply(Fact::Type(nominal), parts);

        let deinit = cx.children(nominal).iter().find(|&&member| cx.decl(member).kind == DeclKind::Deinit);
        let deinit = deinit.map(|&deinit| Fact::Function(Callable::new(deinit, Entry::Deinit).into()));
        if !cx.is_class(nominal) {
            return self.imply(Fact::Type(nominal), deinit);
        }
        self.imply(Fact::Instance(nominal), [Fact::Type(nominal), Fact::Subtype(nominal)].into_iter().chain(deinit));
        self.imply(Fact::Subtype(nominal), cx.superclass_decl(nominal).map(Fact::Subtype));
        for slot in cx.class_chain(nominal).flat_map(|class| cx.vtable_slots(class)) {
            let function = dispatch::vtable_entry(cx.vtable_implementation(nominal, slot), slot);
            let owner = if is_on_type(cx, slot) { Fact::Type(nominal) } else { Fact::Instance(nominal) };
            self.add_entry(owner, slot, Fact::Function(function));
        }
    }

    fn add_conformance(&mut self, Conformance { nominal, protocol, context }: Conformance) {
        let cx = self.cx;
        let typing = Typing::new(cx, cx.generic_signature(context));
        let mut associated = Facts::default();
        let witnesses =
            cx.associated_types(protocol).iter().filter_map(|&member| cx.type_witness(nominal, cx.decl(member).name));
        witnesses.for_each(|ty| mention(&mut associated, typing.lower(ty), Fact::Type));
        self.imply(Fact::Type(nominal), associated);
        for slot in cx.witness_slots(protocol) {
            let needs_object = cx.is_class(nominal) && !is_on_type(cx, slot);
            let owner = if needs_object { Fact::Subtype(nominal) } else { Fact::Type(nominal) };
            self.add_entry(owner, slot, Fact::Function(dispatch::witness_entry(nominal, slot)));
        }
    }

    fn add_entry(&mut self, owner: Fact, slot: Callable, function: Fact) {
        let entry = TableEntry { owner: self.id(owner), slot: self.id(Fact::Slot(slot)), function: self.id(function) };
        self.summary.entries.push(entry);
    }

    fn finish(self) -> Summary {
        let Builder { cx, facts, mut summary } = self;
        summary.module = cx.module_name(cx.module());
        for (fact, implied) in facts {
            summary.names += &match fact {
                Fact::Function(id) => function_name(cx, id),
                Fact::Slot(slot) => function_name(cx, slot.into()),
                Fact::Type(decl) | Fact::Instance(decl) | Fact::Subtype(decl) => cx.qualified_name(decl),
                Fact::Threads => String::new(),
            };
            summary.implied.extend(implied);
            summary.facts.push(Node {
                fact,
                name_end: summary.names.len() as u32,
                implied_end: summary.implied.len() as u32,
            });
        }
        summary
    }
}

/// Whether a slot is called on a metatype rather than on a value.
fn is_on_type(cx: &Context, slot: Callable) -> bool {
    slot.entry == Entry::Allocate || cx.decl(slot.decl).is_static()
}

fn add_call(call: &Call, uses: &mut Facts) {
    let (fact, substitutions) = match call.callee {
        Callee::Function(id, substitutions) => (Fact::Function(id), substitutions),
        Callee::Witness(slot, substitutions) | Callee::Method(slot, substitutions) => (Fact::Slot(slot), substitutions),
        Callee::Value => return,
    };
    uses.insert(fact);
    substitutions.iter().for_each(|&argument| mention(uses, argument, Fact::Type));
}
