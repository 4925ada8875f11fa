//! How each instruction moves references.

use std::sync::Arc;

use apus_sil::analysis::{Definitions, Position};
use apus_sil::{
    Block, Body, BuiltinOp, Callee, Closure, Exit, Function, FunctionId, Inst, Loc, Op, Program, Typing, Value,
};
use apus_types::{Callable, DeclId, DeclKind, Entry, Ty, TyKind};
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use super::graph::{Edge, Graph, Node};
use super::summary::Draft;
use super::{Escape, Hop, How, Site};
use crate::Optimizer;
use crate::deinits::has_written_deinit;
use crate::support::{Uses, may_hold_pointer, rough_size, tail_length};

const HEADER_BYTES: u32 = 16;
/// For arrays of unknown length, whose size is checked when they are made.
const TAIL_SLOT_BYTES: u32 = 256;
/// What an existential holds without a box.
const INLINE_BYTES: u32 = 24;

struct Flows<'a, 'cx> {
    optimizer: &'a mut Optimizer<'cx>,
    body: &'a Body,
    typing: Typing<'cx>,
    definitions: Definitions,
    uses: Uses,
    graph: Graph,
    nodes: SecondaryMap<Value, Option<Node>>,
    outputs: [Node; 2],
    sites: Vec<Site>,
    cyclic_calls: Vec<(FunctionId, Vec<Node>, Loc)>,
    properties: FxHashMap<DeclId, Loc>,
    loc: Loc,
}

pub fn analyze(optimizer: &mut Optimizer<'_>, function: &Arc<Function>) -> Draft {
    let (body, mut graph) = (&function.body, Graph::default());
    let (typing, outputs) = (Typing::new(optimizer.cx, function.signature.generics), [graph.add(), graph.add()]);
    let (uses, nodes, loc) = (Uses::new(body), SecondaryMap::new(), function.loc);
    let mut flows = Flows {
        optimizer,
        body,
        typing,
        definitions: Definitions::new(body),
        uses,
        graph,
        nodes,
        outputs,
        sites: Vec::new(),
        cyclic_calls: Vec::new(),
        properties: FxHashMap::default(),
        loc,
    };
    for (block, data) in &body.blocks {
        for (index, inst) in data.insts.iter().enumerate() {
            flows.loc = inst.loc;
            flows.inst(Position::new(block, index), inst);
        }
        flows.terminator(block);
    }
    let roots = body.params().iter().map(|&param| flows.node(param)).chain(outputs).collect();
    let Flows { graph, sites, cyclic_calls, properties, .. } = flows;
    Draft { function: function.clone(), graph, roots, sites, cyclic_calls, properties }
}

impl Flows<'_, '_> {
    /// A value that can hold no reference gets a set of its own each time, so that it unites nothing.
    fn node(&mut self, value: Value) -> Node {
        if let Some(known) = self.nodes[value] {
            return known;
        }
        let (node, ty) = (self.graph.add(), self.body.ty(value));
        self.nodes[value] = (!self.typing.is_trivial(ty) || may_hold_pointer(self.typing, ty)).then_some(node);
        node
    }

    fn same(&mut self, value: Value, node: Node) {
        let own = self.node(value);
        self.graph.unite(own, node);
    }

    /// Says that `part` is what `whole` has along `path`.
    fn inside(&mut self, whole: Value, path: &[Edge], part: Value) {
        let (start, own) = (self.node(whole), self.node(part));
        if self.nodes[part].is_some() {
            let end = path.iter().fold(start, |node, &edge| self.graph.follow(node, edge));
            self.graph.unite(own, end);
        }
    }

    fn escape(&mut self, values: &[Value], how: How) {
        for &value in values {
            let node = self.node(value);
            self.graph.mark(node, Escape::new(how, self.loc));
        }
    }

    fn escaping_node(&mut self, how: How) -> Node {
        let node = self.graph.add();
        self.graph.mark(node, Escape::new(how, self.loc));
        node
    }

    fn site(&mut self, at: Position, result: Value, contents: impl Iterator<Item = Ty>) {
        let bytes = contents
            .map(|ty| ty.is_concrete().then(|| rough_size(self.typing, ty)))
            .try_fold(HEADER_BYTES, |sum, size| sum.checked_add(size?));
        self.sized_site(at, result, bytes);
    }

    fn sized_site(&mut self, at: Position, result: Value, bytes: Option<u32>) {
        let node = self.node(result);
        self.sites.push(Site { at, in_callee: None, bytes, loc: self.loc, is_in_loop: false, node });
    }

    fn inst(&mut self, at: Position, inst: &Inst) {
        let (args, results, body) = (&inst.args[..], &inst.results[..], self.body);
        match &inst.op {
            Op::Integer(_)
            | Op::Float(_)
            | Op::Bytes(_)
            | Op::Metatype
            | Op::Undefined
            | Op::FailIf(_)
            | Op::CaseIndex => {}
            Op::Destroy
            | Op::DestroyAddr
            | Op::Deallocate
            | Op::AllocStack
            | Op::Once(_)
            | Op::DynamicType
            | Op::EndApply => {}
            Op::BeginAccess(_) | Op::EndAccess | Op::CheckAccess(_) => {}
            Op::Copy | Op::Convert(_) | Op::Load(_) => self.inside(args[0], &[], results[0]),
            Op::Store(_) => self.inside(args[1], &[], args[0]),
            Op::Aggregate(_) => {
                (0..).zip(args).for_each(|(index, &part)| self.inside(results[0], &[Edge::Part(index)], part));
                self.run_deinit(results[0]);
            }
            Op::Destructure => {
                (0..).zip(results).for_each(|(index, &part)| self.inside(args[0], &[Edge::Part(index)], part))
            }
            Op::Enum(case, _) => {
                args.iter().for_each(|&part| self.inside(results[0], &[Edge::Part(*case)], part));
                self.run_deinit(results[0]);
            }
            Op::Field(index) | Op::FieldAddr(index) | Op::Payload(index, _) | Op::PayloadAddr(index) => {
                self.inside(args[0], &[Edge::Part(*index)], results[0]);
            }
            Op::PropertyAddr(property) => {
                self.properties.insert(*property, self.loc);
                self.inside(args[0], &[Edge::Property(*property)], results[0]);
            }
            Op::ProjectBox | Op::PointerToAddress | Op::Open | Op::OpenAddr => {
                self.inside(args[0], &[Edge::Contents], results[0])
            }
            Op::AddressToPointer => self.inside(results[0], &[Edge::Contents], args[0]),
            Op::GlobalAddr(global) => self.escape(results, How::Global(*global)),
            Op::Weaken | Op::Strengthen => {
                [args, results].into_iter().for_each(|values| self.escape(values, How::Weak))
            }
            Op::AllocBox => {
                let TyKind::Box(content) = *body.ty(results[0]).kind() else { return };
                self.site(at, results[0], [content].into_iter());
            }
            Op::AllocObject if args.is_empty() => self.object(at, results[0]),
            Op::Erase => self.erase(at, args[0], results[0]),
            Op::CheckedCast
                if self.is_class(body.ty(args[0]))
                    && body.ty(results[0]).optional_payload().is_some_and(|to| self.is_class(to)) =>
            {
                self.inside(results[0], &[Edge::Part(1)], args[0]);
            }
            Op::Builtin(op, _) => self.builtin(at, *op, inst),
            Op::MakeClosure(closure) => self.closure(at, closure, inst),
            Op::Apply(call) | Op::BeginApply(call) => {
                let outputs = [self.node(results[0]), self.graph.add()];
                self.call(at, call.callee, args, outputs);
            }
            Op::Yield => self.same(args[0], self.outputs[0]),
            _ => [args, results].into_iter().for_each(|values| self.escape(values, How::Opaque)),
        }
    }

    fn is_class(&self, ty: Ty) -> bool {
        ty.nominal_decl().is_some_and(|decl| self.typing.cx.is_class(decl))
    }

    fn builtin(&mut self, at: Position, op: BuiltinOp, inst: &Inst) {
        let (args, results) = (&inst.args[..], &inst.results[..]);
        match op {
            BuiltinOp::Advance | BuiltinOp::Element => self.inside(args[0], &[], results[0]),
            BuiltinOp::TailPointer => self.inside(args[0], &[Edge::Tail], results[0]),
            BuiltinOp::LoadUnaligned => self.inside(args[0], &[Edge::Contents], results[0]),
            BuiltinOp::StoreUnaligned => self.inside(args[0], &[Edge::Contents], args[1]),
            BuiltinOp::Memcpy | BuiltinOp::Memmove => {
                let [to, from] = [args[0], args[1]]
                    .map(|pointer| self.node(pointer))
                    .map(|node| self.graph.follow(node, Edge::Contents));
                self.graph.unite(to, from);
            }
            BuiltinOp::AllocateWithTail => {
                let known = tail_length(self.body, &self.definitions, inst).and_then(|(element, count)| {
                    rough_size(self.typing, element).checked_mul(count)?.checked_add(2 * HEADER_BYTES)
                });
                self.sized_site(at, results[0], Some(known.unwrap_or(TAIL_SLOT_BYTES)));
                self.run_deinit(results[0]);
            }
            BuiltinOp::SharingMarker => self.sized_site(at, results[0], None),
            BuiltinOp::Eq | BuiltinOp::Ne | BuiltinOp::Ult | BuiltinOp::Ule | BuiltinOp::Slt | BuiltinOp::Sle => {}
            BuiltinOp::StaticObject
            | BuiltinOp::IsUnique
            | BuiltinOp::FixLifetime
            | BuiltinOp::EmptyStorage
            | BuiltinOp::Memset
            | BuiltinOp::MatchBytes
            | BuiltinOp::TopBits => {}
            BuiltinOp::Bitcast if self.is_only_compared(results[0]) => {}
            _ => [args, results].into_iter().for_each(|values| self.escape(values, How::Opaque)),
        }
    }

    fn is_only_compared(&self, value: Value) -> bool {
        self.uses
            .of(value)
            .iter()
            .all(|used| matches!(used.op(self.body), Some(Op::Builtin(BuiltinOp::Eq | BuiltinOp::Ne, _))))
    }

    fn object(&mut self, at: Position, object: Value) {
        let (typing, ty) = (self.typing, self.body.ty(object));
        let Some(class) = ty.nominal_decl().filter(|&class| !typing.cx.decl(class).has(apus_types::DeclFlags::ACTOR))
        else {
            return self.escape(&[object], How::Opaque);
        };
        let properties = typing.cx.class_chain(class).flat_map(|class| typing.cx.stored_properties(class));
        self.site(at, object, properties.map(|&property| typing.property(ty, property)));
        self.run_deinit(object);
    }

    /// Whoever destroys a value runs its deinitializer, so that is accounted for where the value is made.
    fn run_deinit(&mut self, value: Value) {
        let cx = self.typing.cx;
        let Some((nominal, arguments)) = self.body.ty(value).as_nominal() else { return };
        let has_deinit = match cx.is_class(nominal) {
            true => cx.class_chain(nominal).any(|owner| has_written_deinit(cx, owner)),
            false => self.typing.has_deinit(self.body.ty(value)),
        };
        if !has_deinit {
            return;
        }
        let Some(&deinit) = cx.children(nominal).iter().find(|&&member| cx.decl(member).kind == DeclKind::Deinit)
        else {
            return self.escape(&[value], How::Opaque);
        };
        let deinit = FunctionId::from(Callable::new(deinit, Entry::Deinit));
        let (params, outputs) = ([self.node(value)], [self.graph.add(), self.graph.add()]);
        let deinit = self.optimizer.specialize(deinit, arguments).unwrap_or(deinit);
        self.invoke(None, deinit, &params, outputs);
    }

    fn erase(&mut self, at: Position, value: Value, existential: Value) {
        self.inside(existential, &[Edge::Contents], value);
        let ty = self.body.ty(value);
        if ty.is_concrete()
            && rough_size(self.typing, ty) > INLINE_BYTES
            && self.body.ty(existential) != Ty::any_error()
        {
            self.site(at, existential, [ty].into_iter());
        }
    }

    /// What a closure does with its captures is accounted for where it is made, since calls do not know its code.
    fn closure(&mut self, at: Position, closure: &Closure, inst: &Inst) {
        (0..).zip(&inst.args).for_each(|(index, &capture)| self.inside(inst.result(), &[Edge::Part(index)], capture));
        if inst.args.is_empty() {
            return;
        }
        if !closure.on_stack {
            let body = self.body;
            self.site(at, inst.result(), inst.args.iter().map(|&capture| body.ty(capture)));
        }
        let own = self.body.ty(inst.result()).as_function().map_or(0, |function| function.params.len());
        let outside = self.escaping_node(How::DynamicCall);
        let captures: Vec<Node> = inst.args.iter().map(|&capture| self.node(capture)).collect();
        self.invoke(None, closure.function, &[vec![outside; own], captures].concat(), [outside; 2]);
    }

    fn terminator(&mut self, block: Block) {
        let (body, data) = (self.body, &self.body.blocks[block]);
        let terminator = &data.terminator;
        self.loc = terminator.loc;
        match &terminator.exit {
            Exit::Jump => terminator
                .args
                .iter()
                .zip(&body.blocks[terminator.targets[0]].params)
                .for_each(|(&arg, &param)| self.inside(param, &[], arg)),
            Exit::Return => self.same(terminator.args[0], self.outputs[0]),
            Exit::Throw => self.same(terminator.args[0], self.outputs[1]),
            Exit::TryApply(call) => {
                let outputs = [0, 1].map(|index| self.node(body.blocks[terminator.targets[index]].params[0]));
                self.call(Position::new(block, data.insts.len()), call.callee, &terminator.args, outputs);
            }
            Exit::Branch | Exit::SwitchEnum(_) | Exit::Trap(_) | Exit::Unreachable => {}
        }
    }

    fn call(&mut self, at: Position, callee: Callee, args: &[Value], outputs: [Node; 2]) {
        let params: Vec<Node> = args.iter().map(|&arg| self.node(arg)).collect();
        if let Callee::Function(function, _) = callee {
            return self.invoke(Some(at), function, &params, outputs);
        }
        match self.optimizer.knowledge.targets_of(callee).map(<[_]>::to_vec) {
            Some(targets) => targets.into_iter().for_each(|target| self.invoke(None, target, &params, outputs)),
            None => {
                let passed = &params[..params.len() - usize::from(callee == Callee::Value)];
                passed
                    .iter()
                    .chain(&outputs)
                    .for_each(|&node| self.graph.mark(node, Escape::new(How::DynamicCall, self.loc)));
            }
        }
    }

    /// `at` is given for a direct call, through which the callee's objects can be placed.
    fn invoke(&mut self, at: Option<Position>, callee: FunctionId, params: &[Node], outputs: [Node; 2]) {
        let ours = params.iter().chain(&outputs).copied();
        let summary = self.optimizer.escapes(callee);
        if self.optimizer.escapes.cycles.is_open(callee) {
            return self.cyclic_calls.push((callee, ours.collect(), self.loc));
        }
        let Some(summary) = summary.filter(|summary| summary.roots.len() == params.len() + outputs.len()) else {
            return ours.for_each(|node| self.graph.mark(node, Escape::new(How::Call(callee), self.loc)));
        };
        let images: FxHashMap<Node, Node> = summary.interface.iter().map(|&node| (node, self.graph.add())).collect();
        let image = |node| images[&summary.graph.find(node)];
        for &node in &summary.interface {
            if let Some(escape) = summary.graph.escape(node) {
                let seen_from_here = match escape.loc.file {
                    Some(_) => escape.after(Hop::PassedTo(callee), self.loc),
                    None => Escape::new(escape.how, self.loc),
                };
                self.graph.mark(image(node), seen_from_here);
                continue;
            }
            for &(edge, target) in summary.graph.edges(node) {
                let ours = self.graph.follow(image(node), edge);
                self.graph.unite(ours, image(target));
            }
        }
        ours.zip(&summary.roots).for_each(|(passed, &theirs)| self.graph.unite(passed, image(theirs)));
        for (at, (index, site)) in at.into_iter().cycle().zip(summary.handed_out.iter().enumerate()) {
            let loc = if site.loc.file.is_some() { site.loc } else { self.loc };
            self.sites.push(Site { at, in_callee: Some(index), loc, node: image(site.node), ..*site });
        }
    }
}
