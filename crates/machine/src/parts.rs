//! Divides a program among objects that can be compiled at the same time. The division depends on the program alone.
//!
//! An optimizer only sees one part, so a function that is called from one place stays with its caller, and each part
//! has its own copy of the small functions that it calls and of the constants that have no identity.

use cranelift_entity::{EntitySet, SecondaryMap};

use crate::{Attribute, Contents, Definition, Global, Linkage, Op, Position, Program, Symbol, Value};

/// In instructions. LLVM seldom inlines more than these into several callers.
const LARGEST_COPY: usize = 100;
const LARGEST_HINTED_COPY: usize = 200;
/// The number of parts doubles each time that a program is four times as large as this, since copies cost time.
const SMALLEST_DIVIDED: usize = 5_000;

#[derive(Clone, Default)]
struct Vertex {
    size: usize,
    references: Vec<Symbol>,
    calls: usize,
    has_other_uses: bool,
}

type Graph = SecondaryMap<Symbol, Vertex>;

impl Program {
    fn graph(&self) -> Graph {
        let mut graph = Graph::with_capacity(self.globals.len());
        for (symbol, global) in &self.globals {
            let mut refer = |value: Value, is_call: bool| {
                if let Some((target, _)) = value.as_address() {
                    graph[symbol].references.push(target);
                    graph[target].calls += usize::from(is_call);
                    graph[target].has_other_uses |= !is_call;
                }
            };
            match &global.definition {
                Definition::Function(function) => {
                    let body = &function.body;
                    body.moved_values().for_each(|value| refer(value, false));
                    for (inst, instruction) in &body.instructions {
                        let operands = body.operands(inst);
                        let callee = matches!(instruction.op, Op::Call { .. }).then(|| operands.len() - 1);
                        operands.iter().enumerate().for_each(|(index, &value)| refer(value, callee == Some(index)));
                    }
                    graph[symbol].size = body.instructions.len();
                }
                Definition::Data(data) => {
                    if let Contents::Fields { fields, .. } = &data.contents {
                        fields.iter().for_each(|&(_, value)| refer(value, false));
                    }
                }
                Definition::Elsewhere | Definition::ThreadLocal => {}
            }
        }
        graph
    }

    /// The symbols that each part defines. The constructor is in the first.
    pub fn divide(&mut self) -> Vec<EntitySet<Symbol>> {
        let graph = self.graph();
        let mut copied = EntitySet::new();
        copied.extend(self.globals.keys().filter(|&symbol| is_copied(&self.globals[symbol], &graph[symbol])));
        self.constructor.into_iter().for_each(|constructor| _ = copied.remove(constructor));
        let total: usize = graph.values().map(|vertex| vertex.size).sum();
        let count = (total / SMALLEST_DIVIDED).checked_ilog(4).map_or(1, |doublings| 2 << doublings);
        let groups = self.groups(&graph, &copied, total / count);
        let share = groups.iter().map(|group| group.size).sum::<usize>().div_ceil(count).max(1);
        let (mut parts, mut done) = (vec![EntitySet::new(); count], 0);
        for (index, Group { members, size }) in groups.into_iter().enumerate() {
            let part = if index == 0 { 0 } else { ((done + size / 2) / share).min(count - 1) };
            parts[part].extend(members);
            done += size;
        }
        for part in &mut parts {
            let mut pending: Vec<Symbol> = part.iter().collect();
            while let Some(symbol) = pending.pop() {
                pending.extend(graph[symbol].references.iter().filter(|&&it| copied.contains(it) && part.insert(it)));
            }
            let foreign = part.iter().flat_map(|symbol| &graph[symbol].references).filter(|&&it| !part.contains(it));
            foreign.for_each(|&symbol| self.expose(symbol));
        }
        let mut later = parts.split_off(1);
        later.retain(|part| !part.is_empty());
        parts.extend(later);
        parts
    }

    /// What must stay together, in depth-first order from the exports, so that neighbours tend to call each other.
    fn groups(&self, graph: &Graph, copied: &EntitySet<Symbol>, largest: usize) -> Vec<Group> {
        let exports = self.globals.keys().filter(|&symbol| !self.globals[symbol].linkage.is_local());
        let mut starts: Vec<Symbol> = exports.rev().chain(self.constructor).collect();
        let (mut groups, mut seen) = (Vec::new(), EntitySet::new());
        while let Some(start) = starts.pop() {
            let (mut group, mut pending) = (Group::default(), vec![start]);
            while let Some(symbol) = pending.pop() {
                if !self.globals[symbol].is_defined() || !seen.insert(symbol) {
                    continue;
                }
                group.size += graph[symbol].size;
                group.members.extend((!copied.contains(symbol)).then_some(symbol));
                for &target in graph[symbol].references.iter().rev() {
                    let Vertex { size, calls, has_other_uses, .. } = graph[target];
                    let joins = calls == 1 && !has_other_uses && group.size + size <= largest;
                    if joins || copied.contains(target) { &mut pending } else { &mut starts }.push(target);
                }
            }
            groups.extend((!group.members.is_empty()).then_some(group));
        }
        groups
    }

    /// Lets these functions go in an object of their own, and all else in another.
    pub fn set_apart(&mut self, functions: &EntitySet<Symbol>) {
        let bodies = functions.iter().filter_map(|symbol| self.globals[symbol].function()).map(|it| &it.body);
        let used = bodies.flat_map(|body| body.used_values()).filter_map(Value::as_address).map(|(symbol, _)| symbol);
        used.chain(functions.iter()).collect::<Vec<_>>().into_iter().for_each(|symbol| self.expose(symbol));
    }

    /// Lets other objects refer to a symbol, by a name that no other program of the executable has.
    fn expose(&mut self, symbol: Symbol) {
        let global = &mut self.globals[symbol];
        if global.linkage.is_local() {
            let name = if global.name.is_empty() { &symbol.to_string() } else { &global.name };
            (global.name, global.linkage) = (format!("{name} in {}", self.name), Linkage::Hidden);
        }
    }
}

#[derive(Default)]
struct Group {
    members: Vec<Symbol>,
    size: usize,
}

fn is_copied(global: &Global, vertex: &Vertex) -> bool {
    match &global.definition {
        Definition::Data(data) => data.is_constant && global.linkage == Linkage::Private,
        Definition::Function(function) if global.linkage.is_local() && !vertex.has_other_uses => {
            let has = |attribute| function.attributes.contains(&(Position::Function, attribute));
            let largest = if has(Attribute::InlineHint) { LARGEST_HINTED_COPY } else { LARGEST_COPY };
            has(Attribute::AlwaysInline) || (vertex.size <= largest && !has(Attribute::NoInline))
        }
        _ => false,
    }
}
