//! What closures and local functions capture, which closures escape, and so where each variable must live.
//!
//! A closure stays on the stack when it is written as a non-escaping argument, is called at once, or is bound to a
//! constant that is itself only used in those ways. Blind spot: it never follows a closure into a callee.

use std::collections::BTreeSet;

use apus_typed::visit::{self, Visitor};
use apus_typed::{
    Body, ClosureIsolation, Expr, ExprKind, Function, Local, LocalId, Pattern, PatternKind, Stmt, StmtKind,
};
use apus_types::{Callable, Context, DeclFlags, DeclId};
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::mutation::{changed_locals, place_roots};
use super::{is_non_escaping, operands, unconverted};

#[derive(Clone, Copy, Default)]
pub(crate) struct Usage {
    pub is_read: bool,
    pub is_changed: bool,
    /// Declared with no value.
    pub is_deferred: bool,
    /// Named by `consume`.
    pub is_consumed: bool,
    /// Captured by a closure that escapes.
    pub escapes: bool,
    /// Captured by code that can run where it is not written, so any call might change it.
    pub is_shared: bool,
}

/// A function of the body: the outermost one, a closure or a local function.
#[derive(Default)]
struct Node {
    /// A copied expression declares the same local in each function that has it.
    declared: FxHashSet<LocalId>,
    captures: BTreeSet<LocalId>,
    closures: Vec<usize>,
    local_callees: Vec<DeclId>,
    is_on_stack: bool,
    is_named: bool,
}

#[derive(Default)]
pub(crate) struct Variables<'a> {
    pub locals: &'a [Local],
    pub local_functions: IndexMap<Callable, &'a Function, FxBuildHasher>,
    usage: Vec<Usage>,
    nodes: Vec<Node>,
    node_of: FxHashMap<*const Function, usize>,
}

impl<'a> Variables<'a> {
    pub fn new(cx: &Context, body: &'a Body) -> Self {
        let count = body.locals.len() + 1;
        let variables = Self { locals: &body.locals, usage: vec![Usage::default(); count], ..Self::default() };
        let mut walk =
            Walk { cx, variables, current: 0, named_closures: FxHashMap::default(), escaping_uses: Vec::new() };
        walk.function(&body.function);
        body.implicit_super_init.iter().for_each(|call| walk.expr(call));
        walk.close_captures();
        walk.mark_escapes();
        walk.variables
    }

    /// Stands for the metatype of `Self` in a class, which closures capture without `self`.
    pub fn dynamic_self(&self) -> LocalId {
        LocalId(self.locals.len() as u32)
    }

    pub fn usage(&self, local: LocalId) -> Usage {
        self.usage.get(local.index()).copied().unwrap_or_default()
    }

    fn node(&self, function: &Function) -> &Node {
        &self.nodes[self.node_of[&std::ptr::from_ref(function)]]
    }

    pub fn captures(&self, function: &Function) -> Vec<LocalId> {
        self.node(function).captures.iter().copied().collect()
    }

    pub fn is_on_stack(&self, closure: &Function) -> bool {
        self.node(closure).is_on_stack
    }

    /// Whether a closure is the value of a constant, which counts as escaping in the language's rules.
    pub fn is_named(&self, closure: &Function) -> bool {
        self.node(closure).is_named
    }

    fn node_index(&mut self, function: &Function) -> usize {
        *self.node_of.entry(function).or_insert_with(|| {
            self.nodes.push(Node::default());
            self.nodes.len() - 1
        })
    }
}

struct Walk<'a, 'cx> {
    cx: &'cx Context,
    variables: Variables<'a>,
    current: usize,

    /// The closure of each `let f = { ... }`.
    named_closures: FxHashMap<LocalId, usize>,
    /// Locals that are used other than by calling them or passing them as non-escaping.
    escaping_uses: Vec<LocalId>,
}

impl<'a> Walk<'a, '_> {
    fn declare(&mut self, local: LocalId) {
        self.variables.nodes[self.current].declared.insert(local);
    }

    fn mention(&mut self, local: LocalId) {
        self.variables.usage[local.index()].is_read = true;
        self.variables.nodes[self.current].captures.insert(local);
    }

    fn refer_to(&mut self, decl: DeclId) {
        if self.cx.decl(decl).has(DeclFlags::LOCAL) {
            self.variables.nodes[self.current].local_callees.push(decl);
        }
    }

    fn keep_on_stack(&mut self, closure: &Function) -> usize {
        let node = self.variables.node_index(closure);
        self.variables.nodes[node].is_on_stack = true;
        node
    }

    /// Visits a function value that is only called while the enclosing call lasts.
    fn contained(&mut self, function: &'a Expr) {
        match &unconverted(function).kind {
            ExprKind::Local(local) => return self.mention(*local),
            ExprKind::Closure(closure) => _ = self.keep_on_stack(&closure.function),
            _ => {}
        }
        self.expr(function);
    }

    fn close_captures(&mut self) {
        let Variables { nodes, local_functions, node_of, .. } = &mut self.variables;
        let mut entries = FxHashMap::<DeclId, Vec<usize>>::default();
        for (callable, &function) in &*local_functions {
            entries.entry(callable.decl).or_default().push(node_of[&std::ptr::from_ref(function)]);
        }
        nodes[0].captures.clear();
        for node in nodes.iter_mut() {
            node.captures.retain(|local| !node.declared.contains(local));
        }
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for index in (1..nodes.len()).rev() {
                let callees = nodes[index].local_callees.iter().filter_map(|decl| entries.get(decl)).flatten();
                let needed = callees.chain(&nodes[index].closures).flat_map(|&other| &nodes[other].captures);
                let needed: Vec<LocalId> =
                    needed.copied().filter(|local| !nodes[index].declared.contains(local)).collect();
                for local in needed {
                    changed |= nodes[index].captures.insert(local);
                }
            }
        }
    }

    fn mark_escapes(&mut self) {
        let Variables { nodes, usage, local_functions, node_of, .. } = &mut self.variables;
        let closures = nodes.iter().flat_map(|node| &node.closures).copied();
        let mut pending: Vec<usize> = closures.filter(|&closure| !nodes[closure].is_on_stack).collect();
        pending.extend(self.escaping_uses.iter().filter_map(|local| self.named_closures.remove(local)));
        while let Some(closure) = pending.pop() {
            nodes[closure].is_on_stack = false;
            for local in &nodes[closure].captures {
                usage[local.index()].escapes = true;
                usage[local.index()].is_shared = true;
                pending.extend(self.named_closures.remove(local));
            }
        }
        let named = local_functions.values().map(|&function| node_of[&std::ptr::from_ref(function)]);
        for node in named.chain(self.named_closures.values().copied()) {
            nodes[node].captures.iter().for_each(|local| usage[local.index()].is_shared = true);
        }
    }
}

impl<'a> Visitor<'a> for Walk<'a, '_> {
    fn function(&mut self, function: &'a Function) {
        let node = self.variables.node_index(function);
        let outer = std::mem::replace(&mut self.current, node);
        function.params.iter().chain(&function.self_local).for_each(|&local| self.declare(local));
        visit::walk_function(self, function);
        self.current = outer;
    }

    fn stmt(&mut self, stmt: &'a Stmt) {
        match &stmt.kind {
            StmtKind::Function(local) => _ = self.variables.local_functions.insert(local.callable, &local.function),
            StmtKind::Binding { pattern, value: None } => {
                for local in bound_locals(pattern) {
                    self.variables.usage[local.index()].is_deferred = true;
                }
            }
            StmtKind::Binding { pattern: Pattern { kind: PatternKind::Bind(local), .. }, value: Some(value) } => {
                if let ExprKind::Closure(closure) = &value.kind
                    && self.variables.locals[local.index()].kind == apus_typed::LocalKind::Let
                {
                    let node = self.keep_on_stack(&closure.function);
                    self.variables.nodes[node].is_named = true;
                    self.named_closures.insert(*local, node);
                }
            }
            _ => {}
        }
        visit::walk_stmt(self, stmt);
    }

    fn pattern(&mut self, pattern: &'a Pattern) {
        if let PatternKind::Bind(local) | PatternKind::Expression { subject: local, .. } = pattern.kind {
            self.declare(local);
        }
        visit::walk_pattern(self, pattern);
    }

    fn expr(&mut self, expr: &'a Expr) {
        changed_locals(self.cx, expr, &mut |local| self.variables.usage[local.index()].is_changed = true);
        match &expr.kind {
            ExprKind::Local(local) | ExprKind::Super(local) => {
                self.mention(*local);
                if expr.ty.as_function().is_some() {
                    self.escaping_uses.push(*local);
                }
            }
            ExprKind::Metatype if names_dynamic_self(expr) => self.mention(self.variables.dynamic_self()),
            ExprKind::Cast { target, .. } if target.has_dynamic_self() => self.mention(self.variables.dynamic_self()),
            ExprKind::Call(call) => {
                self.refer_to(call.callee);
                if call.substitutions.iter().any(|ty| ty.has_dynamic_self()) {
                    self.mention(self.variables.dynamic_self());
                }
            }
            ExprKind::Storage(storage) => self.refer_to(storage.decl),
            ExprKind::Consume(operand) => {
                place_roots(self.cx, operand, &mut |local| self.variables.usage[local.index()].is_consumed = true);
            }
            ExprKind::Closure(closure) => {
                closure.capture_list.iter().for_each(|&(local, _)| self.declare(local));
                let node = self.variables.node_index(&closure.function);
                self.variables.nodes[self.current].closures.push(node);
                if let ClosureIsolation::Actor(actor) = closure.isolation
                    && expr.ty.as_function().is_some_and(|ty| ty.is_async)
                {
                    self.variables.nodes[node].captures.insert(actor);
                }
            }
            ExprKind::Open { existential, local, .. } => {
                self.declare(*local);
                visit::walk_expr(self, expr);
                if self.variables.usage[local.index()].is_changed {
                    place_roots(self.cx, existential, &mut |root| self.variables.usage[root.index()].is_changed = true);
                }
                return;
            }
            _ => {}
        }
        if operands(expr).next().is_none() {
            return visit::walk_expr(self, expr);
        }
        for (position, operand) in operands(expr).enumerate() {
            let is_callee = position == 0 && matches!(expr.kind, ExprKind::Apply { .. });
            if is_callee || is_non_escaping(operand) { self.contained(operand) } else { self.expr(operand) }
        }
    }
}

/// Whether a metatype expression is `Self.self` in a class.
pub(crate) fn names_dynamic_self(expr: &Expr) -> bool {
    expr.ty.metatype_instance().is_some_and(|ty| matches!(ty.kind(), apus_types::TyKind::DynamicSelf(_)))
}

/// The variables that a pattern declares, in order.
pub(crate) fn bound_locals(pattern: &Pattern) -> Vec<LocalId> {
    match &pattern.kind {
        PatternKind::Bind(local) => vec![*local],
        PatternKind::Tuple(parts) | PatternKind::EnumCase { payload: parts, .. } => {
            parts.iter().flat_map(bound_locals).collect()
        }
        PatternKind::Cast(inner) => bound_locals(inner),
        _ => Vec::new(),
    }
}
