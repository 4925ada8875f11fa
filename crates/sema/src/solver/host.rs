//! What the solver needs from the statement checker, and what the statement checker may ask of it.

use apus_diagnostics::{Diagnostics, Span};
use apus_resolve::{Resolver, Scope};
use apus_syntax::ast;
use apus_typed as typed;
use apus_types::{Context, DeclId, GenericSignature, Ty};
use ustr::Ustr;

/// The body around an expression.
pub trait Host: crate::packs::Expansions {
    fn cx(&self) -> &'static Context;
    fn diagnostics(&self) -> &'static Diagnostics;
    fn resolver(&self) -> &'static Resolver;
    fn scope(&self) -> Scope;
    /// The signature of the innermost declaration.
    fn signature(&self) -> GenericSignature;

    /// The local variable or parameter, `self` included, that a name refers to unless a nearer declaration hides it.
    fn lookup_local(&mut self, name: Ustr, span: Span) -> Option<typed::LocalId>;

    /// Whether a local's type is written `T!`.
    fn is_implicitly_unwrapped(&self, local: typed::LocalId) -> bool;
    fn add_local(&mut self, local: typed::Local) -> typed::LocalId;
    fn local(&mut self, id: typed::LocalId) -> &mut typed::Local;
    /// Runs `action` in a new scope, where `locals` are visible under their names.
    fn with_locals(&mut self, locals: &[typed::LocalId], action: &mut dyn FnMut(&mut dyn Host));

    /// Checks the statements of a closure whose parameters are already in scope, and gives them with the result type.
    ///
    /// This may be called several times for one closure, with different types and its diagnostics discarded.
    fn check_closure_body(&mut self, closure: &'static ast::Closure, context: BodyContext) -> (Vec<typed::Stmt>, Ty);
    /// Checks an `if` or `switch` used as a value. Its first branch fills in the variables of `expected`.
    fn check_branches(&mut self, statement: &'static ast::Stmt, expected: Ty) -> typed::Expr;
    /// Whether the innermost function or closure is asynchronous.
    fn is_async(&self) -> bool;
    /// The type of a default argument that helps to infer the generic parameters of its function.
    fn default_argument_type(&self, decl: DeclId, index: usize) -> Option<Ty>;
    /// Notes the extent of a `try`, `try?`, `try!` or `await`, which leave no mark of their own in the typed tree.
    fn mark_effect(&mut self, expr: &'static ast::Expr);
}

/// What the solver has settled about a closure.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct BodyContext {
    /// The first `return` fills in its variables. With no `return` of a value it is `()`.
    pub result: Ty,
    pub thrown: Ty,
    pub is_async: bool,
    pub builder: Option<Ty>,
}

/// An expression to check: source text, or code that the compiler makes up around it.
pub enum Term {
    Source(&'static ast::Expr),
    /// Already checked. `Metatype` nodes serve as the bases of static members and initializers.
    Typed(typed::Expr),
    /// `base.name`
    Member {
        base: Box<Term>,
        name: Ustr,
        span: Span,
    },
    /// `callee(label: argument, ...)`
    Call {
        callee: Box<Term>,
        arguments: Vec<(Option<Ustr>, Term)>,
        span: Span,
    },
    /// `left name right`
    Operator {
        name: Ustr,
        left: Box<Term>,
        right: Box<Term>,
        span: Span,
    },
    /// A literal whose type is still open.
    Literal(typed::Literal, Span),
    Array(Vec<Term>, Span),
    /// One element of this `repeat`, paired with the metatype of its count.
    PackElements(&'static ast::Expr),
}

/// What the surroundings require of an expression. A `Ty::var` in a type is a hole for the solver to fill.
#[derive(Clone, Copy)]
pub enum Expected {
    Anything,
    /// The result is converted to this type.
    Type(Ty, Purpose),
    /// Likewise, and each hole stands for a `some` type, with the existential that has the same constraints.
    Opaque(Ty, Purpose, apus_types::List<Ty>),
    /// The value of `if let`. The result is an optional, whose payload converts to this type if one is given.
    Optional(Option<Ty>),
    /// The subject of `for`: it conforms to `protocol`, and its `Element` converts to `element`.
    Sequence {
        protocol: DeclId,
        element: Option<Ty>,
    },
}

/// Why a type is expected, for the wording of errors.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Purpose {
    Initialization,
    Return,
    Condition,
    Throw,
    DefaultArgument,
    Pattern,
    Other,
}
