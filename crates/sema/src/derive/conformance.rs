//! `==`, `<`, `hash(into:)`, `rawValue`, `init(rawValue:)` and `allCases`.

use apus_diagnostics::Span;
use apus_typed::{
    Case, CaseItem, Condition, Expr, ExprKind, Function, Literal, LocalId, LocalKind, Pattern, PatternKind, Stmt,
    StmtKind, StorageRef,
};
use apus_types::{Callable, Context, DeclId, DeclKind, Entry, Implicit, Known, RawValue, Ty};

use crate::body::Checker;
use crate::build::{
    assign, bind_pattern, boolean, error_expr, evaluate, give, if_then, in_out, metatype, own_variable,
};
use crate::checks::exhaustiveness::payload_types;
use crate::solver::{Expected, Purpose, Term};

/// The entry to derive for an implicit declaration, if that is the type checker's job.
pub fn entry(cx: &Context, decl: DeclId) -> Option<Entry> {
    match cx.decl(decl).implicit? {
        Implicit::Equals | Implicit::LessThan | Implicit::HashInto | Implicit::Encode => Some(Entry::Body),
        Implicit::RawValue | Implicit::AllCases | Implicit::KeyString | Implicit::KeyInt => Some(Entry::Get),
        Implicit::Decode if cx.is_class(cx.parent_nominal(decl)?) => Some(Entry::Initialize),
        Implicit::InitRawValue | Implicit::Decode | Implicit::InitKeyString | Implicit::InitKeyInt => {
            Some(Entry::Allocate)
        }
        _ => None,
    }
}

pub fn function(checker: &mut Checker, callable: Callable) -> Option<Function> {
    let cx = checker.cx;
    let (decl, ty) = (cx.decl(callable.decl), cx.interface_type(callable.decl));
    let (span, self_local) = (decl.span, checker.declare_self(callable)?);
    let declared =
        ty.as_function().filter(|_| decl.kind != DeclKind::Var).map_or(&[][..], |function| function.params.as_slice());
    let params: Vec<_> = declared
        .iter()
        .map(|param| {
            checker.temporary(param.ty, if param.is_inout() { LocalKind::Inout } else { LocalKind::Let }, span)
        })
        .collect();
    let (nominal, self_type) = (cx.parent_nominal(callable.decl)?, cx.self_type(callable.decl));
    let mut deriver = Deriver { checker, cx, nominal, self_type, span };
    let statements = match decl.implicit? {
        Implicit::Equals => deriver.comparison(params[0], params[1], Relation::Equal),
        Implicit::LessThan => deriver.comparison(params[0], params[1], Relation::Less),
        Implicit::HashInto => deriver.hash(self_local, params[0]),
        Implicit::RawValue => deriver.raw_value(self_local, ty),
        Implicit::InitRawValue => deriver.init_raw_value(self_local, params[0]),
        Implicit::AllCases => {
            let cases = deriver.cases().iter().map(|&case| deriver.case_value(case)).collect();
            vec![give(Expr::new(ExprKind::Array(cases), ty, span))]
        }
        _ => {
            let source = super::coding::source(checker, callable.decl)?;
            checker.generated_statements(callable.decl, &params, &source)
        }
    };
    Some(Function { self_local: Some(self_local), params, statements, span, end: span })
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Relation {
    Equal,
    Less,
}

struct Deriver<'a> {
    checker: &'a mut Checker,
    cx: &'static Context,
    nominal: DeclId,
    self_type: Ty,
    span: Span,
}

impl Deriver<'_> {
    fn is_enum(&self) -> bool {
        self.cx.decl(self.nominal).kind == DeclKind::Enum
    }

    fn cases(&self) -> &'static [DeclId] {
        self.cx.enum_cases(self.nominal)
    }

    fn local(&self, local: LocalId) -> Expr {
        self.checker.local_expr(local, self.span)
    }

    fn stmt(&self, kind: StmtKind) -> Stmt {
        Stmt::new(kind, self.span)
    }

    fn case_value(&self, case: DeclId) -> Expr {
        Expr::new(ExprKind::EnumCase { case, arguments: Vec::new() }, self.self_type, self.span)
    }

    fn fields(&self, value: LocalId) -> Vec<Expr> {
        let field = |&decl: &DeclId| {
            let signature = self.checker.signature;
            let substitutions = self.cx.context_substitutions(self.self_type, decl, signature).unwrap_or_default();
            let reference = StorageRef { decl, substitutions, base: Some(self.local(value)), indices: Vec::new() };
            Expr::new(
                ExprKind::Storage(Box::new(reference)),
                self.cx.substituted_type(decl, substitutions, signature),
                self.span,
            )
        };
        self.cx
            .stored_properties(self.nominal)
            .iter()
            .filter(|&&decl| !self.cx.decl(decl).storage.is_lazy)
            .map(field)
            .collect()
    }

    /// A pattern for a case, and the associated values that it binds.
    fn destructure(&mut self, case: DeclId) -> (Pattern, Vec<Expr>) {
        let types = payload_types(self.cx, self.self_type, case, self.checker.signature);
        let locals: Vec<_> = types.iter().map(|&ty| self.checker.temporary(ty, LocalKind::Let, self.span)).collect();
        let payload = locals.iter().zip(types).map(|(&local, ty)| bind_pattern(local, ty, self.span)).collect();
        let pattern = Pattern::new(PatternKind::EnumCase { case, payload }, self.self_type, self.span);
        (pattern, locals.into_iter().map(|local| self.local(local)).collect())
    }

    /// A `switch` whose bodies come from each case's index and associated values.
    fn switch(&mut self, subject: LocalId, mut body: impl FnMut(&mut Self, usize, Vec<Expr>) -> Vec<Stmt>) -> Stmt {
        let cases = self.cases().iter().enumerate().map(|(index, &case)| {
            let (pattern, values) = self.destructure(case);
            Case { items: vec![CaseItem { pattern, guard: None }], body: body(self, index, values) }
        });
        let (cases, label) = (cases.collect(), self.checker.new_label());
        self.stmt(StmtKind::Switch { label, subject: self.local(subject), cases })
    }

    fn integer(&self, value: usize) -> Expr {
        Expr::new(ExprKind::Literal(Literal::Integer(value as i128)), self.cx.known_type(Known::Int), self.span)
    }

    /// The position of a value's case.
    fn ordinal(&mut self, value: LocalId) -> Expr {
        let switch =
            self.switch(value, |deriver, index, _| vec![deriver.stmt(StmtKind::Produce(deriver.integer(index)))]);
        Expr::new(ExprKind::Block(vec![switch]), self.cx.known_type(Known::Int), self.span)
    }

    fn compare(&self, left: Expr, right: Expr, relation: Relation) -> Expr {
        let (protocol, name) = match relation {
            Relation::Equal => (Known::Equatable, "==(_:_:)"),
            Relation::Less => (Known::Comparable, "<(_:_:)"),
        };
        self.checker.requirement_call(protocol, name, metatype(left.ty, self.span), vec![left, right])
    }

    /// Decides by the first pair of values that differ.
    fn compare_in_turn(&self, left: Vec<Expr>, right: Vec<Expr>, relation: Relation) -> Vec<Stmt> {
        let guards = left.into_iter().zip(right).map(|(left, right)| {
            let verdict = match relation {
                Relation::Equal => boolean(self.cx, false, self.span),
                Relation::Less => self.compare(left.clone(), right.clone(), relation),
            };
            self.stmt(StmtKind::Guard {
                conditions: vec![Condition::Boolean(self.compare(left, right, Relation::Equal))],
                otherwise: vec![give(verdict)],
            })
        });
        guards.chain([give(boolean(self.cx, relation == Relation::Equal, self.span))]).collect()
    }

    fn comparison(&mut self, left: LocalId, right: LocalId, relation: Relation) -> Vec<Stmt> {
        if !self.is_enum() {
            return self.compare_in_turn(self.fields(left), self.fields(right), relation);
        }
        let mut statements = Vec::new();
        for &case in self.cases().iter().filter(|&&case| !self.cx.decl(case).params.is_empty()) {
            let [(left_pattern, left_values), (right_pattern, right_values)] = [(); 2].map(|()| self.destructure(case));
            let conditions = [(left_pattern, left), (right_pattern, right)];
            let conditions =
                conditions.map(|(pattern, value)| Condition::Pattern { pattern, value: self.local(value) }).into();
            let then = self.compare_in_turn(left_values, right_values, relation);
            statements.push(if_then(conditions, then, self.span));
        }
        let (left, right) = (self.ordinal(left), self.ordinal(right));
        statements.push(give(self.compare(left, right, relation)));
        statements
    }

    fn feed(&self, values: impl IntoIterator<Item = Expr>, hasher: LocalId) -> Vec<Stmt> {
        let call = |value| {
            self.checker.requirement_call(Known::Hashable, "hash(into:)", value, vec![in_out(self.local(hasher))])
        };
        values.into_iter().map(call).map(evaluate).collect()
    }

    fn hash(&mut self, value: LocalId, hasher: LocalId) -> Vec<Stmt> {
        // The older way to conform is to write `hashValue` alone.
        let mut written = self.cx.members_named(self.nominal, "hashValue".into()).iter().copied();
        if let Some(property) =
            written.find(|&member| self.cx.decl(member).kind == DeclKind::Var && !self.cx.decl(member).is_static())
        {
            let base = Some(self.local(value));
            return self
                .feed([own_variable(self.cx, property, base, self.cx.interface_type(property), self.span)], hasher);
        }
        if !self.is_enum() {
            return self.feed(self.fields(value), hasher);
        }
        let ordinal = self.ordinal(value);
        let mut statements = self.feed([ordinal], hasher);
        if self.cases().iter().any(|&case| !self.cx.decl(case).params.is_empty()) {
            statements.push(self.switch(value, |deriver, _, values| deriver.feed(values, hasher)));
        }
        statements
    }

    fn raw_literal(&mut self, case: DeclId, ty: Ty) -> Expr {
        let decl = self.cx.decl(case);
        let literal = match decl.raw_value() {
            Some(RawValue::Integer(value)) => Literal::Integer(value),
            Some(RawValue::Float(value)) => Literal::Float(value),
            Some(RawValue::Bool(value)) => Literal::Boolean(value),
            Some(RawValue::String(text)) => Literal::String(text.as_str().into()),
            None => return error_expr(decl.span),
        };
        self.checker.check(Term::Literal(literal, decl.span), Expected::Type(ty, Purpose::Initialization))
    }

    fn raw_value(&mut self, value: LocalId, ty: Ty) -> Vec<Stmt> {
        vec![self.switch(value, |deriver, index, _| vec![give(deriver.raw_literal(deriver.cases()[index], ty))])]
    }

    fn init_raw_value(&mut self, self_local: LocalId, raw: LocalId) -> Vec<Stmt> {
        let mut statements = Vec::new();
        for &case in self.cases() {
            let literal = self.raw_literal(case, self.local(raw).ty);
            let conditions = vec![Condition::Boolean(self.compare(self.local(raw), literal, Relation::Equal))];
            let then = vec![assign(self.local(self_local), self.case_value(case)), self.stmt(StmtKind::Return(None))];
            statements.push(if_then(conditions, then, self.span));
        }
        statements.push(self.stmt(StmtKind::Fail));
        statements
    }
}
