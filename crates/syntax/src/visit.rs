//! Walks over the syntax tree in source order: [`Visitor`] reads it and [`mutable::Visitor`] edits it.
//! An overridden method calls the matching `walk_` function to go on into the node's children.

macro_rules! define_visitor {
    ([$($lt:lifetime)?] $node:lifetime $(, $m:tt)?) => {
        use crate::ast::{
            Accessor, Argument, Attribute, AttributeArguments, Block, CaseItem, Condition, ConditionKind, Decl, DeclKind,
            Effects, Expr, ExprKind, Generics, InfixOperator, KeyPathComponentKind, MacroExpansion, Param, Pattern,
            PatternKind, Stmt, StmtKind, StringSegment, Throws, TypeRepr,
        };

        pub trait Visitor<$($lt)?>: Sized {
            fn visit_decl(&mut self, decl: &$($lt)? $($m)? Decl) { walk_decl(self, decl) }
            fn visit_param(&mut self, param: &$($lt)? $($m)? Param) { walk_param(self, param) }
            fn visit_accessor(&mut self, accessor: &$($lt)? $($m)? Accessor) { walk_accessor(self, accessor) }
            fn visit_block(&mut self, block: &$($lt)? $($m)? Block) { walk_block(self, block) }
            fn visit_stmt(&mut self, stmt: &$($lt)? $($m)? Stmt) { walk_stmt(self, stmt) }
            fn visit_pattern(&mut self, pattern: &$($lt)? $($m)? Pattern) { walk_pattern(self, pattern) }
            fn visit_argument(&mut self, argument: &$($lt)? $($m)? Argument) { self.visit_expr(& $($m)? argument.value) }
            fn visit_expr(&mut self, expr: &$($lt)? $($m)? Expr) { walk_expr(self, expr) }
            /// Called for each outermost type.
            fn visit_type(&mut self, _ty: &$($lt)? $($m)? TypeRepr) {}
        }

        pub fn walk_decl<$node>(v: &mut impl Visitor<$($lt)?>, decl: &$node $($m)? Decl) {
            attributes(v, & $($m)? decl.attributes);
            match & $($m)? decl.kind {
                DeclKind::Var(var) => {
                    for binding in & $($m)? var.bindings {
                        v.visit_pattern(& $($m)? binding.pattern);
                        types(v, & $($m)? binding.ty);
                        exprs(v, & $($m)? binding.initializer);
                        for accessor in & $($m)? binding.accessors { v.visit_accessor(accessor) }
                    }
                }
                DeclKind::Func(func) => {
                    generics(v, & $($m)? func.generics);
                    for param in & $($m)? func.params { v.visit_param(param) }
                    effects(v, & $($m)? func.effects);
                    types(v, & $($m)? func.result);
                    if let Some(body) = & $($m)? func.body { v.visit_block(body) }
                }
                DeclKind::Subscript(subscript) => {
                    generics(v, & $($m)? subscript.generics);
                    for param in & $($m)? subscript.params { v.visit_param(param) }
                    v.visit_type(& $($m)? subscript.result);
                    for accessor in & $($m)? subscript.accessors { v.visit_accessor(accessor) }
                }
                DeclKind::Nominal(nominal) => {
                    generics(v, & $($m)? nominal.generics);
                    types(v, & $($m)? nominal.inherited);
                    for member in & $($m)? nominal.members { v.visit_decl(member) }
                }
                DeclKind::Extension(extension) => {
                    v.visit_type(& $($m)? extension.extended);
                    types(v, & $($m)? extension.inherited);
                    generics(v, & $($m)? extension.generics);
                    for member in & $($m)? extension.members { v.visit_decl(member) }
                }
                DeclKind::EnumCase(elements) => {
                    for element in elements {
                        for param in (& $($m)? element.payload).into_iter().flatten() { v.visit_param(param) }
                        exprs(v, & $($m)? element.raw_value);
                    }
                }
                DeclKind::TypeAlias(alias) => {
                    generics(v, & $($m)? alias.generics);
                    v.visit_type(& $($m)? alias.ty);
                }
                DeclKind::AssociatedType(associated) => {
                    types(v, & $($m)? associated.inherited);
                    types(v, & $($m)? associated.default);
                    generics(v, & $($m)? associated.generics);
                }
                DeclKind::Macro(decl) => {
                    generics(v, & $($m)? decl.generics);
                    for param in & $($m)? decl.params { v.visit_param(param) }
                    types(v, & $($m)? decl.result);
                    exprs(v, & $($m)? decl.definition);
                }
                DeclKind::MacroExpansion(expansion) => macro_expansion(v, expansion),
                DeclKind::Import(_) | DeclKind::Operator(_) | DeclKind::PrecedenceGroup(_)  => {}
            }
        }

        pub fn walk_param<$node>(v: &mut impl Visitor<$($lt)?>, param: &$node $($m)? Param) {
            attributes(v, & $($m)? param.attributes);
            v.visit_type(& $($m)? param.ty);
            exprs(v, & $($m)? param.default);
        }

        pub fn walk_accessor<$node>(v: &mut impl Visitor<$($lt)?>, accessor: &$node $($m)? Accessor) {
            effects(v, & $($m)? accessor.effects);
            if let Some(body) = & $($m)? accessor.body { v.visit_block(body) }
        }

        pub fn walk_block<$node>(v: &mut impl Visitor<$($lt)?>, block: &$node $($m)? Block) {
            for stmt in & $($m)? block.stmts { v.visit_stmt(stmt) }
        }

        pub fn walk_stmt<$node>(v: &mut impl Visitor<$($lt)?>, stmt: &$node $($m)? Stmt) {
            match & $($m)? stmt.kind {
                StmtKind::Expr(expr) | StmtKind::Throw(expr) | StmtKind::Yield(expr) | StmtKind::Discard(expr) => v.visit_expr(expr),
                StmtKind::Return(value) => exprs(v, value),
                StmtKind::Decl(decl) => v.visit_decl(decl),
                StmtKind::If { conditions: list, then, otherwise } => {
                    conditions(v, list);
                    v.visit_block(then);
                    if let Some(otherwise) = otherwise { v.visit_block(otherwise) }
                }
                StmtKind::Guard { conditions: list, otherwise: body } | StmtKind::While { conditions: list, body } => {
                    conditions(v, list);
                    v.visit_block(body);
                }
                StmtKind::Repeat { body, condition } => {
                    v.visit_block(body);
                    v.visit_expr(condition);
                }
                StmtKind::For(stmt) => {
                    v.visit_pattern(& $($m)? stmt.pattern);
                    types(v, & $($m)? stmt.ty);
                    v.visit_expr(& $($m)? stmt.sequence);
                    exprs(v, & $($m)? stmt.filter);
                    v.visit_block(& $($m)? stmt.body);
                }
                StmtKind::Switch { subject, cases } => {
                    v.visit_expr(subject);
                    for case in cases { clause(v, & $($m)? case.items, & $($m)? case.body) }
                }
                StmtKind::Do { throws, body, catches } => {
                    if let Throws::Typed(ty) = throws { v.visit_type(ty) }
                    v.visit_block(body);
                    for catch in catches { clause(v, & $($m)? catch.items, & $($m)? catch.body) }
                }
                StmtKind::Defer(body) => v.visit_block(body),
                StmtKind::Break(_) | StmtKind::Continue(_) | StmtKind::Fallthrough | StmtKind::Error => {}
            }
        }

        pub fn walk_pattern<$node>(v: &mut impl Visitor<$($lt)?>, pattern: &$node $($m)? Pattern) {
            match & $($m)? pattern.kind {
                PatternKind::Binding { pattern, .. } => v.visit_pattern(pattern),
                PatternKind::Tuple(elements) => for element in elements { v.visit_pattern(& $($m)? element.pattern) },
                PatternKind::Is(ty) => v.visit_type(ty),
                PatternKind::Expr(expr) => v.visit_expr(expr),
                PatternKind::Wildcard | PatternKind::Name(_) => {}
            }
        }

        pub fn walk_expr<$node>(v: &mut impl Visitor<$($lt)?>, expr: &$node $($m)? Expr) {
            match & $($m)? expr.kind {
                ExprKind::Integer { .. } | ExprKind::Float { .. } | ExprKind::Bool(_) | ExprKind::Nil | ExprKind::String(_)
                | ExprKind::Regex(_) | ExprKind::Magic(_) | ExprKind::Name(_) | ExprKind::Super | ExprKind::Discard
                | ExprKind::ImplicitMember(_) | ExprKind::Error => {}
                ExprKind::Member { base: inner, .. } | ExprKind::TupleIndex { base: inner, .. } | ExprKind::DotSelf(inner)
                | ExprKind::Paren(inner) | ExprKind::ForceUnwrap(inner) | ExprKind::BindOptional(inner)
                | ExprKind::OptionalChain(inner) | ExprKind::InOut(inner) | ExprKind::Prefix { operand: inner, .. }
                | ExprKind::Postfix { operand: inner, .. } | ExprKind::Try { operand: inner, .. } | ExprKind::Await(inner)
                | ExprKind::Unsafe(inner) | ExprKind::Consume(inner) | ExprKind::Copy(inner) | ExprKind::PackExpansion(inner)
                | ExprKind::PackElement(inner) => v.visit_expr(inner),
                ExprKind::Interpolation(segments) => {
                    for segment in segments {
                        if let StringSegment::Interpolated { arguments: list, .. } = segment { arguments(v, list) }
                    }
                }
                ExprKind::Array(elements) => exprs(v, elements),
                ExprKind::Dictionary(pairs) => for (key, value) in pairs { exprs(v, [key, value]) },
                ExprKind::Specialize { base, arguments } => {
                    v.visit_expr(base);
                    types(v, arguments);
                }
                ExprKind::Type(ty) => v.visit_type(ty),
                ExprKind::Tuple(list) => arguments(v, list),
                ExprKind::Call { callee: base, arguments: list } | ExprKind::Subscript { base, arguments: list } => {
                    v.visit_expr(base);
                    arguments(v, list);
                }
                ExprKind::Closure(closure) => {
                    for capture in & $($m)? closure.captures { v.visit_expr(& $($m)? capture.value) }
                    for param in (& $($m)? closure.params).into_iter().flatten() { types(v, & $($m)? param.ty) }
                    effects(v, & $($m)? closure.effects);
                    types(v, & $($m)? closure.result);
                    v.visit_block(& $($m)? closure.body);
                }
                ExprKind::KeyPath(path) => {
                    types(v, & $($m)? path.root);
                    for component in & $($m)? path.components {
                        if let KeyPathComponentKind::Subscript(list) = & $($m)? component.kind { arguments(v, list) }
                    }
                }
                ExprKind::Macro(expansion) => macro_expansion(v, expansion),
                ExprKind::Sequence { first, rest } => {
                    v.visit_expr(first);
                    for item in rest {
                        match & $($m)? item.operator {
                            InfixOperator::Ternary(then) => v.visit_expr(then),
                            InfixOperator::Cast(_, ty) => v.visit_type(ty),
                            InfixOperator::Named(_) | InfixOperator::Assign | InfixOperator::Arrow(_) => {}
                        }
                        exprs(v, & $($m)? item.operand);
                    }
                }
                ExprKind::Binary { left, right, .. } | ExprKind::Assign { target: left, value: right } => {
                    v.visit_expr(left);
                    v.visit_expr(right);
                }
                ExprKind::Ternary { condition, then, otherwise } => for part in [condition, then, otherwise] { v.visit_expr(part) },
                ExprKind::Cast { operand, ty, .. } => {
                    v.visit_expr(operand);
                    v.visit_type(ty);
                }
                ExprKind::Statement(stmt) => v.visit_stmt(stmt),
                ExprKind::Pattern(pattern) => v.visit_pattern(pattern),
            }
        }

        fn exprs<$node>(v: &mut impl Visitor<$($lt)?>, list: impl IntoIterator<Item = &$node $($m)? Expr>) {
            list.into_iter().for_each(|expr| v.visit_expr(expr));
        }

        fn types<$node>(v: &mut impl Visitor<$($lt)?>, list: impl IntoIterator<Item = &$node $($m)? TypeRepr>) {
            list.into_iter().for_each(|ty| v.visit_type(ty));
        }

        fn arguments<$node>(v: &mut impl Visitor<$($lt)?>, list: &$node $($m)? [Argument]) {
            for argument in list { v.visit_argument(argument) }
        }

        fn attributes<$node>(v: &mut impl Visitor<$($lt)?>, list: &$node $($m)? [Attribute]) {
            for attribute in list {
                if let AttributeArguments::Custom { arguments: Some(list), .. } = & $($m)? attribute.arguments { arguments(v, list) }
            }
        }

        fn effects<$node>(v: &mut impl Visitor<$($lt)?>, effects: &$node $($m)? Effects) {
            if let Throws::Typed(ty) = & $($m)? effects.throws { v.visit_type(ty) }
        }

        fn generics<$node>(v: &mut impl Visitor<$($lt)?>, generics: &$node $($m)? Generics) {
            for param in & $($m)? generics.params { types(v, & $($m)? param.bound) }
            for requirement in & $($m)? generics.requirements { types(v, [& $($m)? requirement.left, & $($m)? requirement.right]) }
        }

        fn macro_expansion<$node>(v: &mut impl Visitor<$($lt)?>, expansion: &$node $($m)? MacroExpansion) {
            types(v, & $($m)? expansion.generic_arguments);
            arguments(v, & $($m)? expansion.arguments);
        }

        fn conditions<$node>(v: &mut impl Visitor<$($lt)?>, list: &$node $($m)? [Condition]) {
            for condition in list {
                match & $($m)? condition.kind {
                    ConditionKind::Expr(expr) => v.visit_expr(expr),
                    ConditionKind::OptionalBinding { pattern, ty, value } | ConditionKind::Case { pattern, ty, value } => {
                        v.visit_pattern(pattern);
                        types(v, ty);
                        v.visit_expr(value);
                    }
                    ConditionKind::Availability(_) => {}
                }
            }
        }

        fn clause<$node>(v: &mut impl Visitor<$($lt)?>, items: &$node $($m)? [CaseItem], body: &$node $($m)? Block) {
            for item in items {
                v.visit_pattern(& $($m)? item.pattern);
                exprs(v, & $($m)? item.guard);
            }
            v.visit_block(body);
        }
    };
}

define_visitor!(['a] 'a);

pub mod mutable {
    define_visitor!([] 'a, mut);
}
