//! Traversal in evaluation order. Override a method, and call the `walk_` function of the same name to go on inside.

/// Defines a visitor and its walks once for shared and for mutable references.
macro_rules! visitor {
    ($visitor:ident, $($lifetime:lifetime)?, $($mutable:ident)?) => {
        use crate::{Case, Condition, Expr, ExprKind, Function, Pattern, PatternKind, Stmt, StmtKind};

        pub trait $visitor<$($lifetime)?>: Sized {
            fn function(&mut self, function: &$($lifetime)? $($mutable)? Function) {
                walk_function(self, function);
            }
            fn stmt(&mut self, stmt: &$($lifetime)? $($mutable)? Stmt) {
                walk_stmt(self, stmt);
            }
            fn expr(&mut self, expr: &$($lifetime)? $($mutable)? Expr) {
                walk_expr(self, expr);
            }
            fn pattern(&mut self, pattern: &$($lifetime)? $($mutable)? Pattern) {
                walk_pattern(self, pattern);
            }
        }

        pub fn walk_function<$($lifetime)?>(
            v: &mut impl $visitor<$($lifetime)?>,
            function: &$($lifetime)? $($mutable)? Function,
        ) {
            walk_stmts(v, &$($mutable)? function.statements);
        }

        pub fn walk_stmts<$($lifetime)?>(
            v: &mut impl $visitor<$($lifetime)?>,
            stmts: &$($lifetime)? $($mutable)? [Stmt],
        ) {
            for stmt in stmts {
                v.stmt(stmt);
            }
        }

        fn walk_exprs<$($lifetime)?>(v: &mut impl $visitor<$($lifetime)?>, exprs: &$($lifetime)? $($mutable)? [Expr]) {
            for expr in exprs {
                v.expr(expr);
            }
        }

        fn walk_optional<$($lifetime)?>(
            v: &mut impl $visitor<$($lifetime)?>,
            expr: &$($lifetime)? $($mutable)? Option<Expr>,
        ) {
            if let Some(expr) = expr {
                v.expr(expr);
            }
        }

        pub fn walk_conditions<$($lifetime)?>(
            v: &mut impl $visitor<$($lifetime)?>,
            conditions: &$($lifetime)? $($mutable)? [Condition],
        ) {
            for condition in conditions {
                match condition {
                    Condition::Boolean(expr) => v.expr(expr),
                    Condition::Pattern { pattern, value } => {
                        v.expr(value);
                        v.pattern(pattern);
                    }
                }
            }
        }

        pub fn walk_cases<$($lifetime)?>(
            v: &mut impl $visitor<$($lifetime)?>,
            cases: &$($lifetime)? $($mutable)? [Case],
        ) {
            for case in cases {
                for item in &$($mutable)? case.items {
                    v.pattern(&$($mutable)? item.pattern);
                    walk_optional(v, &$($mutable)? item.guard);
                }
                walk_stmts(v, &$($mutable)? case.body);
            }
        }

        pub fn walk_stmt<$($lifetime)?>(v: &mut impl $visitor<$($lifetime)?>, stmt: &$($lifetime)? $($mutable)? Stmt) {
            match &$($mutable)? stmt.kind {
                StmtKind::Expr(expr) | StmtKind::Throw(expr) | StmtKind::Yield(expr) | StmtKind::Produce(expr) => {
                    v.expr(expr)
                }
                StmtKind::Binding { pattern, value } => {
                    walk_optional(v, value);
                    v.pattern(pattern);
                }
                StmtKind::Function(local) => v.function(&$($mutable)? local.function),
                StmtKind::Block(body) | StmtKind::Defer(body) => walk_stmts(v, body),
                StmtKind::Labeled { body, .. } => v.stmt(body),
                StmtKind::If { conditions, then, otherwise } => {
                    walk_conditions(v, conditions);
                    walk_stmts(v, then);
                    walk_stmts(v, otherwise);
                }
                StmtKind::Guard { conditions, otherwise: body } | StmtKind::While { conditions, body, .. } => {
                    walk_conditions(v, conditions);
                    walk_stmts(v, body);
                }
                StmtKind::Repeat { body, condition, .. } => {
                    walk_stmts(v, body);
                    v.expr(condition);
                }
                StmtKind::Switch { subject, cases, .. } => {
                    v.expr(subject);
                    walk_cases(v, cases);
                }
                StmtKind::DoCatch { body, catches, .. } => {
                    walk_stmts(v, body);
                    walk_cases(v, catches);
                }
                StmtKind::Return(value) => walk_optional(v, value),
                StmtKind::Break(_)
                | StmtKind::Continue(_)
                | StmtKind::Fallthrough
                | StmtKind::Fail
                | StmtKind::DiscardSelf => {}
            }
        }

        pub fn walk_expr<$($lifetime)?>(v: &mut impl $visitor<$($lifetime)?>, expr: &$($lifetime)? $($mutable)? Expr) {
            match &$($mutable)? expr.kind {
                ExprKind::Literal(_)
                | ExprKind::Metatype
                | ExprKind::Local(_)
                | ExprKind::Super(_)
                | ExprKind::Discard
                | ExprKind::DefaultArgument => {}
                ExprKind::Array(exprs) | ExprKind::Tuple(exprs) | ExprKind::EnumCase { arguments: exprs, .. } => {
                    walk_exprs(v, exprs)
                }
                ExprKind::Storage(storage) => {
                    walk_optional(v, &$($mutable)? storage.base);
                    walk_exprs(v, &$($mutable)? storage.indices);
                }
                ExprKind::Call(call) | ExprKind::Delegate { call, .. } => {
                    walk_optional(v, &$($mutable)? call.base);
                    walk_exprs(v, &$($mutable)? call.arguments);
                }
                ExprKind::Apply { function, arguments } => {
                    v.expr(function);
                    walk_exprs(v, arguments);
                }
                ExprKind::Closure(closure) => {
                    for (_, value) in &$($mutable)? closure.capture_list {
                        v.expr(value);
                    }
                    v.function(&$($mutable)? closure.function);
                }
                ExprKind::Assign { target: first, value: second }
                | ExprKind::Open { existential: first, body: second, .. } => {
                    v.expr(first);
                    v.expr(second);
                }
                ExprKind::Ternary { condition, then, otherwise } => {
                    v.expr(condition);
                    v.expr(then);
                    v.expr(otherwise);
                }
                ExprKind::Block(body) => walk_stmts(v, body),
                ExprKind::TupleElement(operand, _)
                | ExprKind::InOut(operand)
                | ExprKind::Pointer(operand)
                | ExprKind::Convert(operand)
                | ExprKind::Cast { value: operand, .. }
                | ExprKind::TypeOf(operand)
                | ExprKind::Force(operand)
                | ExprKind::BindOptional(operand)
                | ExprKind::OptionalChain(operand)
                | ExprKind::TryOptional(operand)
                | ExprKind::TryForce(operand)
                | ExprKind::Consume(operand)
                | ExprKind::Copy(operand)
                | ExprKind::AssumeEscaping(operand) => v.expr(operand),
            }
        }

        pub fn walk_pattern<$($lifetime)?>(
            v: &mut impl $visitor<$($lifetime)?>,
            pattern: &$($lifetime)? $($mutable)? Pattern,
        ) {
            match &$($mutable)? pattern.kind {
                PatternKind::Wildcard | PatternKind::Bind(_) | PatternKind::Global(_) | PatternKind::Boolean(_) => {}
                PatternKind::Tuple(patterns) | PatternKind::EnumCase { payload: patterns, .. } => {
                    for pattern in patterns {
                        v.pattern(pattern);
                    }
                }
                PatternKind::Cast(inner) => v.pattern(inner),
                PatternKind::Expression { test, .. } => v.expr(test),
            }
        }
    };
}

visitor!(Visitor, 't,);

/// The same traversal, able to change the tree.
pub mod mutable {
    visitor!(MutVisitor, , mut);
}
