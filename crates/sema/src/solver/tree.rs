//! An expression with its names looked up, ready to be solved any number of times.

use std::borrow::Cow;

use apus_diagnostics::Span;
use apus_syntax::ast;
use apus_typed as typed;
use apus_types::{DeclId, Fixity, Ownership, Ty};
use ustr::Ustr;

const ARITHMETIC: [&str; 11] = ["+", "-", "*", "/", "%", "&", "|", "^", "~", "<<", ">>"];

/// Operands have lower numbers than the nodes that use them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub struct NodeId(u32);

impl NodeId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Default)]
pub struct Tree {
    nodes: Vec<Node>,
    variables: Vec<NodeId>,
    /// The greatest [`Node::chain_length`] among its nodes.
    pub chain_length: u32,
    /// The parameters of enclosing closures whose types still have holes, which this expression must fill.
    pub open_locals: Vec<(NodeId, Ty)>,
}

pub struct Node {
    pub kind: NodeKind,
    pub span: Span,
    /// Whether the expression is assigned to or passed `inout`, itself or through one of its members.
    pub is_mutated: bool,
    /// Whether the expression is arithmetic on number literals alone.
    pub is_arithmetic: bool,
    /// How many operators, calls and members lead from here to the furthest operand.
    pub chain_length: u32,
}

pub enum NodeKind {
    Literal(Literal),
    Interpolation(&'static [ast::StringSegment]),
    Array(Vec<NodeId>),
    Dictionary(Vec<(NodeId, NodeId)>),
    Tuple(Vec<Argument>),
    /// An index into the expressions that were handed over already checked, and its type.
    Typed(usize, Ty),
    Local(typed::LocalId, Ty),
    /// `own` is the type of `self`.
    Super {
        local: typed::LocalId,
        ty: Ty,
        own: Ty,
    },
    /// A parameter or capture of a closure in this tree, whose type is being inferred.
    Variable(typed::LocalId),
    /// A use of a [`NodeKind::Variable`].
    Use(NodeId),
    /// A type, perhaps with holes, as a value.
    Type(Ty),
    /// The type on which the `.name` of an [`NodeKind::ImplicitChain`] is looked up.
    ImplicitBase,
    ImplicitChain {
        base: NodeId,
        chain: NodeId,
    },
    Discard,
    Reference(Box<Reference>),
    TupleElement(NodeId, usize),
    /// A call of something that is not a name.
    Apply {
        callee: NodeId,
        arguments: Vec<Argument>,
    },
    Closure(Box<Closure>),
    /// An `if` or `switch`, and the variables that it uses.
    Branches(&'static ast::Stmt, Vec<NodeId>),
    InOut(NodeId),
    Assign {
        target: NodeId,
        value: NodeId,
    },
    Ternary {
        condition: NodeId,
        then: NodeId,
        otherwise: NodeId,
    },
    Coerce(NodeId, Ty),
    Cast(typed::CastKind, NodeId, Ty),
    Force(NodeId),
    BindOptional(NodeId),
    OptionalChain(NodeId),
    TryOptional(NodeId),
    TryForce(NodeId),
    Consume(NodeId),
    Copy(NodeId),
    TypeOf(NodeId),
    AssumeEscaping(NodeId),
    /// `repeat pattern`. `shape` is a copy of a pack that the pattern mentions, which gives the count.
    Expansion {
        pattern: NodeId,
        shape: NodeId,
        place: ExpansionPlace,
    },
    /// `each values`
    Each(NodeId),
    /// Has been reported.
    Error,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ExpansionPlace {
    /// Among arguments or the elements of a tuple.
    List,
    Statement,
    ForLoop,
}

#[derive(Clone)]
pub enum Literal {
    Integer {
        magnitude: u128,
        is_negative: bool,
    },
    /// A floating-point literal, or an integer too large for `Integer`. The text is empty if it was not written.
    Digits {
        value: f64,
        text: Ustr,
        is_integer: bool,
    },
    Boolean(bool),
    String(Box<str>),
    Nil,
}

/// A name that may be overloaded: a function, variable, member, subscript, initializer or operator.
pub struct Reference {
    pub scope: Scope,
    pub name: Ustr,
    /// Those of a compound name such as `f(a:b:)`.
    pub labels: Option<&'static [Option<Ustr>]>,
    pub arguments: Option<Vec<Argument>>,
    /// Where the name is.
    pub span: Span,
    /// For a component of a key path: a node whose type says what the component allows.
    pub access: Option<NodeId>,
}

impl Reference {
    pub fn new(scope: Scope, name: Ustr, arguments: Option<Vec<Argument>>, span: Span) -> Self {
        Self { scope, name, labels: None, arguments, span, access: None }
    }

    pub fn is_subscript(&self) -> bool {
        self.name == "subscript"
    }
}

/// Where a name is looked up.
pub enum Scope {
    /// A borrowed list is one that lookup keeps, so its index can be kept too.
    Decls(Cow<'static, [DeclId]>),
    Member(NodeId),
    /// `self.init` or `super.init`.
    Delegate {
        base: NodeId,
        is_forced: bool,
    },
    /// Without a fixity, an operator used as a value.
    Operator(Option<Fixity>),
}

#[derive(Clone, Copy)]
pub struct Argument {
    pub label: Option<Ustr>,
    pub value: NodeId,
    pub is_trailing: bool,
    /// For a trailing closure that follows the rule from before Swift 6: how many parameters it has.
    pub scans_backward: Option<u16>,
    /// The operand of `_openExistential`, which is opened whatever the parameter's label and requirements.
    pub is_opened: bool,
}

impl Argument {
    pub fn unlabeled(value: NodeId) -> Self {
        Self { label: None, value, is_trailing: false, scans_backward: None, is_opened: false }
    }

    pub fn labeled(label: Option<Ustr>, value: NodeId) -> Self {
        Self { label, ..Self::unlabeled(value) }
    }
}

pub struct Closure {
    pub params: Vec<ClosureParam>,
    pub captures: Vec<Capture>,
    pub result: Option<Ty>,
    /// `Never` when the closure does not throw.
    pub thrown: Ty,
    pub is_async: bool,
    pub is_sendable: bool,
    pub global_actor: Option<DeclId>,
    pub body: ClosureBody,
    pub source: Option<&'static ast::Closure>,
    pub key_path: Option<KeyPath>,
    /// Its statements say nothing about its result type.
    pub never_returns_value: bool,
    /// The variables of enclosing closures that the body uses.
    pub outer: Vec<NodeId>,
}

#[derive(Default)]
pub struct KeyPath {
    pub components: Vec<NodeId>,
    /// The [`Reference::access`] of each component that has one.
    pub accesses: Vec<NodeId>,
    /// Whether it has a `?`.
    pub is_chained: bool,
}

pub struct ClosureParam {
    pub variable: NodeId,
    pub ty: Option<Ty>,
    pub ownership: Ownership,
    pub is_variadic: bool,
    pub is_isolated: bool,
}

pub struct Capture {
    pub variable: NodeId,
    pub value: NodeId,
    pub is_weak: bool,
}

#[derive(Clone, Copy)]
pub enum ClosureBody {
    Expression { value: NodeId, has_return: bool },
    Statements,
}

impl Closure {
    /// The variables that the closure itself introduces.
    pub fn variables(&self) -> impl Iterator<Item = NodeId> {
        self.captures.iter().map(|capture| capture.variable).chain(self.params.iter().map(|param| param.variable))
    }
}

impl Tree {
    pub fn push(&mut self, kind: NodeKind, span: Span) -> NodeId {
        let is_arithmetic = match &kind {
            NodeKind::Literal(literal) => matches!(literal, Literal::Integer { .. } | Literal::Digits { .. }),
            NodeKind::Reference(reference) => {
                matches!(reference.scope, Scope::Operator(Some(_)))
                    && ARITHMETIC.contains(&reference.name.as_str())
                    && reference.arguments.iter().flatten().all(|operand| self[operand.value].is_arithmetic)
            }
            _ => false,
        };
        let id = NodeId(self.nodes.len() as u32);
        if matches!(kind, NodeKind::Variable(_)) {
            self.variables.push(id);
        }
        self.nodes.push(Node { kind, span, is_mutated: false, is_arithmetic, chain_length: 0 });
        let operands =
            self.arguments(id).unwrap_or_default().iter().map(|argument| argument.value).chain(self.base(id));
        let length = operands.map(|operand| self[operand].chain_length + 1).max().unwrap_or(0);
        self.nodes[id.index()].chain_length = length;
        self.chain_length = self.chain_length.max(length);
        id
    }

    pub fn replace(&mut self, id: NodeId, kind: NodeKind) -> NodeKind {
        std::mem::replace(&mut self.nodes[id.index()].kind, kind)
    }

    fn ids_from(&self, first: u32) -> impl Iterator<Item = NodeId> {
        (first..self.nodes.len() as u32).map(NodeId)
    }

    pub fn variables(&self) -> impl Iterator<Item = NodeId> {
        self.variables.iter().copied()
    }

    /// The variables that are used in a node's text and declared outside it.
    pub fn free_variables(&self, id: NodeId) -> Vec<NodeId> {
        let span = self[id].span;
        let inside = self.ids_from(0).filter(|&other| span.contains(self[other].span));
        let used = inside.flat_map(|other| match self[other].kind {
            NodeKind::Use(variable) => vec![variable],
            _ => self.inputs(other),
        });
        used.filter(|&variable| !span.contains(self[variable].span)).collect()
    }

    /// What `Self` is in a member of a class that the node refers to, given the type in which it was found.
    pub fn dynamic_self(&self, id: NodeId, base: Ty) -> Ty {
        match self.base(id).map(|base| &self[base].kind) {
            Some(NodeKind::Super { own, .. }) if !own.has_error() => own.metatype_instance().unwrap_or(*own),
            _ => base,
        }
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn has_closure(&self) -> bool {
        self.nodes.iter().any(|node| matches!(node.kind, NodeKind::Closure(_)))
    }

    pub fn has_error(&self) -> bool {
        self.nodes.iter().any(|node| match node.kind {
            NodeKind::Error => true,
            NodeKind::Typed(_, ty)
            | NodeKind::Local(_, ty)
            | NodeKind::Type(ty)
            | NodeKind::Coerce(_, ty)
            | NodeKind::Cast(_, _, ty) => ty.has_error(),
            _ => false,
        })
    }

    pub fn mark_mutated(&mut self, id: NodeId) {
        self.nodes[id.index()].is_mutated = true;
        let parts = match &self[id].kind {
            NodeKind::Reference(reference) => match reference.scope {
                Scope::Member(base) => vec![base],
                _ => return,
            },
            NodeKind::TupleElement(base, _) | NodeKind::Force(base) | NodeKind::BindOptional(base) => vec![*base],
            NodeKind::Tuple(elements) => elements.iter().map(|element| element.value).collect(),
            _ => return,
        };
        parts.into_iter().for_each(|part| self.mark_mutated(part));
    }

    /// Makes the chain that ends at `end` start at a type of its own, and not at that of its value.
    pub fn name_implicit_base(&mut self, end: NodeId, ty: Ty) {
        for index in end.index()..self.nodes.len() {
            if let NodeKind::ImplicitChain { base, chain } = self.nodes[index].kind
                && chain == end
            {
                self.nodes[index].kind = NodeKind::Coerce(chain, Ty::var(0));
                self.nodes[base.index()].kind = NodeKind::Type(ty);
            }
        }
    }

    /// Makes a name into a call, if the node is a name.
    pub fn call_with(&mut self, id: NodeId, argument: Argument) -> bool {
        let NodeKind::Reference(reference) = &mut self.nodes[id.index()].kind else { return false };
        if reference.arguments.is_some() {
            return false;
        }
        reference.arguments = Some(vec![argument]);
        true
    }

    /// Takes note of a `!` after `self.init(...)`, if that is what the node is.
    pub fn force_delegation(&mut self, id: NodeId) -> bool {
        let NodeKind::Reference(reference) = &mut self.nodes[id.index()].kind else { return false };
        let Scope::Delegate { is_forced, .. } = &mut reference.scope else { return false };
        *is_forced = true;
        true
    }

    pub fn reference(&self, id: NodeId) -> Option<&Reference> {
        match &self[id].kind {
            NodeKind::Reference(reference) => Some(reference),
            _ => None,
        }
    }

    pub fn closure(&self, id: NodeId) -> Option<&Closure> {
        match &self[id].kind {
            NodeKind::Closure(closure) => Some(closure),
            _ => None,
        }
    }

    pub fn key_path(&self, id: NodeId) -> Option<&KeyPath> {
        self.closure(id)?.key_path.as_ref()
    }

    /// Where a node's name is, or the whole node if it has none.
    pub fn name_span(&self, id: NodeId) -> Span {
        self.reference(id).map_or(self[id].span, |reference| reference.span)
    }

    /// The arguments of a call or a subscript.
    pub fn arguments(&self, id: NodeId) -> Option<&[Argument]> {
        match &self[id].kind {
            NodeKind::Reference(reference) => reference.arguments.as_deref(),
            NodeKind::Apply { arguments, .. } => Some(arguments),
            _ => None,
        }
    }

    pub fn is_operator(&self, id: NodeId) -> bool {
        self.reference(id).is_some_and(|reference| matches!(reference.scope, Scope::Operator(_)))
    }

    /// The closure of which a variable is a parameter, and its position there.
    pub fn parameter(&self, variable: NodeId) -> Option<(NodeId, usize, &ClosureParam)> {
        self.ids_from(variable.0).find_map(|id| {
            let mut params = self.closure(id)?.params.iter().enumerate();
            params.find(|(_, param)| param.variable == variable).map(|(position, param)| (id, position, param))
        })
    }

    /// The innermost closure whose single expression contains a node.
    pub fn closure_around(&self, id: NodeId) -> Option<NodeId> {
        self.ids_from(id.0 + 1).find(|&other| self.closure(other).is_some() && self[other].span.contains(self[id].span))
    }

    /// The operator of which a node is an operand.
    pub fn operator_of(&self, id: NodeId) -> Option<NodeId> {
        let takes = |&other: &NodeId| {
            self.is_operator(other)
                && self.arguments(other).unwrap_or_default().iter().any(|operand| operand.value == id)
        };
        self.ids_from(id.0).find(takes)
    }

    /// The base of a member, or the callee of a call of a value.
    pub fn base(&self, id: NodeId) -> Option<NodeId> {
        match &self[id].kind {
            NodeKind::Reference(reference) => match reference.scope {
                Scope::Member(base) | Scope::Delegate { base, .. } => Some(base),
                Scope::Decls(_) | Scope::Operator(_) => None,
            },
            NodeKind::Apply { callee, .. } => Some(*callee),
            _ => None,
        }
    }

    /// A node, its base, the base of that, and so on.
    pub fn chain(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(id), |&link| self.base(link))
    }

    pub fn is_implicit_member(&self, id: NodeId) -> bool {
        self.reference(id).is_some()
            && self.base(id).is_some_and(|base| matches!(self[base].kind, NodeKind::ImplicitBase))
    }

    pub fn is_inout(&self, id: NodeId) -> bool {
        matches!(self[id].kind, NodeKind::InOut(_))
    }

    /// The local of a [`NodeKind::Variable`].
    pub fn local(&self, id: NodeId) -> typed::LocalId {
        match self[id].kind {
            NodeKind::Variable(local) => local,
            _ => unreachable!("only variables have locals"),
        }
    }

    /// The variables whose types a closure's body, or an `if` or `switch`, takes from outside.
    pub fn inputs(&self, id: NodeId) -> Vec<NodeId> {
        match &self[id].kind {
            NodeKind::Closure(closure) => {
                closure.outer.iter().copied().chain(closure.captures.iter().map(|capture| capture.variable)).collect()
            }
            NodeKind::Branches(_, outer) => outer.clone(),
            _ => Vec::new(),
        }
    }
}

impl std::ops::Index<NodeId> for Tree {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id.index()]
    }
}
