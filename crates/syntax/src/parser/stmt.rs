//! Statements.

use super::{Mode, Parsed, Parser};
use crate::ast::{
    Block, CaseItem, CatchClause, Condition, ConditionKind, DeclName, Expr, ExprKind, ForStmt, Ident, PatternKind,
    Stmt, StmtKind, SwitchCase,
};
use crate::lexer::TokenKind;

impl Parser<'_> {
    pub(super) fn top_level(&mut self) -> Vec<Stmt> {
        let mut items = Vec::new();
        loop {
            self.statement_items(&mut items);
            if self.at_end() {
                return items;
            }
            self.lost_declarations = true;
            self.error(self.here(), format!("extraneous '{}' at top level", self.token().text));
            self.bump();
        }
    }

    fn statement_items(&mut self, out: &mut Vec<Stmt>) {
        self.items(out, |_| false, Self::statement_item);
    }

    fn statement_item(&mut self, out: &mut Vec<Stmt>) -> Parsed<()> {
        let (start, is_global) = (self.here(), !self.mode.in_braces && self.at_decl());
        let result = self
            .directive(out, Self::statement_items)
            .and_then(|is_directive| if is_directive { Ok(()) } else { self.stmt().map(|stmt| out.push(stmt)) });
        if result.is_err() {
            self.lost_declarations |= is_global || self.at_end();
            out.push(Stmt { id: self.node_id(), span: start, label: None, kind: StmtKind::Error });
        }
        result
    }

    pub(super) fn statements(&mut self) -> Vec<Stmt> {
        let mut stmts = Vec::new();
        self.statement_items(&mut stmts);
        stmts
    }

    pub(super) fn block(&mut self, place: &str) -> Parsed<Block> {
        let start = self.here();
        let stmts = self.braced(place, |p| Ok(p.statements()))?;
        Ok(Block { span: self.since(start), stmts })
    }

    pub(super) fn stmt(&mut self) -> Parsed<Stmt> {
        let start = self.here();
        let label = if self.token().is_identifier() { self.label() } else { None };
        if label.is_some() && !matches!(self.token().text, "for" | "while" | "repeat" | "if" | "switch" | "do") {
            return self.fail(start, "labels are only valid on loops, 'if', 'switch' and 'do'");
        }
        let kind = match self.token().text {
            "if" | "guard" | "while" | "for" | "switch" | "do" | "defer" | "return" | "throw" | "break"
            | "continue" | "fallthrough" => self.keyword_stmt()?,
            "repeat" if self.peek().text == "{" => self.keyword_stmt()?,
            "yield" | "discard" if self.precedes_statement_operand() => self.keyword_stmt()?,
            "case" | "default" => {
                return self.fail(start, format!("'{}' can only appear inside a 'switch'", self.token().text));
            }
            _ if self.at_decl() => StmtKind::Decl(Box::new(self.decl()?)),
            _ => StmtKind::Expr(self.expr()?),
        };
        Ok(Stmt { id: self.node_id(), span: self.since(start), label, kind })
    }

    fn precedes_statement_operand(&self) -> bool {
        let next = self.peek();
        match next.text {
            _ if next.starts_line || !next.has_space_before => false,
            "&" => !self.lexer.after(next).has_space_before,
            "=" | "}" | "as" | "is" | "{" => false,
            _ => next.kind != TokenKind::Operator(crate::ast::Fixity::Infix),
        }
    }

    fn keyword_stmt(&mut self) -> Parsed<StmtKind> {
        Ok(match self.bump().text {
            "if" => self.if_stmt()?,
            "guard" => {
                let conditions = self.conditions()?;
                self.expect("else", "after the 'guard' condition")?;
                StmtKind::Guard { conditions, otherwise: self.block("after 'else'")? }
            }
            "while" => {
                StmtKind::While { conditions: self.conditions()?, body: self.block("after the 'while' condition")? }
            }
            "repeat" => {
                let body = self.block("after 'repeat'")?;
                self.expect("while", "after the body of 'repeat'")?;
                StmtKind::Repeat { body, condition: self.expr()? }
            }
            "for" => StmtKind::For(Box::new(self.for_stmt()?)),
            "switch" => {
                let subject = self.in_condition(Self::expr)?;
                StmtKind::Switch { subject, cases: self.braced("after the 'switch' subject", Self::switch_cases)? }
            }
            "do" => self.do_stmt()?,
            "defer" => StmtKind::Defer(self.block("after 'defer'")?),
            "return" => StmtKind::Return(if self.at_return_value() { Some(self.expr()?) } else { None }),
            "throw" => StmtKind::Throw(self.expr()?),
            "yield" => StmtKind::Yield(self.expr()?),
            "discard" => StmtKind::Discard(self.expr()?),
            "break" => StmtKind::Break(self.jump_label()),
            "continue" => StmtKind::Continue(self.jump_label()),
            _ => StmtKind::Fallthrough,
        })
    }

    fn jump_label(&mut self) -> Option<Ident> {
        (self.token().is_identifier() && !self.token().starts_line).then(|| self.bump_ident())
    }

    fn at_return_value(&self) -> bool {
        match self.token().text {
            ";" | "case" | "default" | "guard" | "while" | "for" | "do" | "defer" | "return" | "throw" | "break"
            | "continue" | "#error" | "#warning" => false,
            _ => !self.at_items_end() && !self.at_decl(),
        }
    }

    fn in_condition<T>(&mut self, rule: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.with_mode(Mode { in_condition: true, ..Mode::default() }, rule)
    }

    fn if_stmt(&mut self) -> Parsed<StmtKind> {
        let (conditions, then) = (self.conditions()?, self.block("after the 'if' condition")?);
        let otherwise = self.after("else", |p| {
            if !p.at("if") {
                return p.block("or 'if' after 'else'");
            }
            let chained = p.deeper(super::BRANCH_COST, Self::stmt)?;
            Ok(Block { span: chained.span, stmts: vec![chained] })
        })?;
        Ok(StmtKind::If { conditions, then, otherwise })
    }

    fn conditions(&mut self) -> Parsed<Vec<Condition>> {
        self.in_condition(|p| p.separated(Self::condition))
    }

    fn condition(&mut self) -> Parsed<Condition> {
        let start = self.here();
        let kind = match self.token().text {
            "#available" | "#unavailable" => {
                // The target has no versions, so only the `*` applies.
                let holds = self.bump().text == "#available";
                if self.builtin_arguments()?.is_empty() {
                    self.error(self.since(start), "expected a platform and its version, as in 'macOS 15'");
                }
                ConditionKind::Availability(holds)
            }
            "let" | "var" => self.optional_binding()?,
            "case" => {
                self.bump();
                let (pattern, ty) = (self.matching_pattern()?, self.after(":", Self::ty)?);
                self.expect("=", "and a value to match")?;
                ConditionKind::Case { pattern, ty, value: self.expr()? }
            }
            "{" if !matches!(self.after_group(self.token()).text, "(") => return self.expected("a condition"),
            _ => ConditionKind::Expr(self.expr()?),
        };
        Ok(Condition { span: self.since(start), kind })
    }

    fn optional_binding(&mut self) -> Parsed<ConditionKind> {
        let (pattern, ty) = (self.irrefutable_pattern()?, self.after(":", Self::ty)?);
        let value = match &pattern.kind {
            PatternKind::Binding { pattern, .. }
                if let (PatternKind::Name(base), false) = (&pattern.kind, self.at("=")) =>
            {
                Expr {
                    id: self.node_id(),
                    span: base.span,
                    kind: ExprKind::Name(DeclName { base: *base, labels: None }),
                }
            }
            _ => self.expect("=", "and a value to unwrap").and_then(|()| self.expr())?,
        };
        Ok(ConditionKind::OptionalBinding { pattern, ty, value })
    }

    fn for_stmt(&mut self) -> Parsed<ForStmt> {
        let (is_try, is_await) = (self.eat("try"), self.eat("await"));
        if self.at("unsafe") && !matches!(self.peek().text, "in" | ":") {
            self.bump();
        }
        let is_case = self.eat("case");
        let pattern = if is_case { self.in_condition(Self::matching_pattern)? } else { self.irrefutable_pattern()? };
        let ty = self.after(":", Self::ty)?;
        self.expect("in", "after the 'for' pattern")?;
        let sequence = self.in_condition(Self::expr)?;
        let filter = self.in_condition(|p| p.after("where", Self::expr))?;
        Ok(ForStmt {
            is_try,
            is_await,
            is_case,
            pattern,
            ty,
            sequence,
            filter,
            body: self.block("to start the loop's body")?,
        })
    }

    fn do_stmt(&mut self) -> Parsed<StmtKind> {
        let (throws, body) = (self.throws_clause()?, self.block("after 'do'")?);
        let mut catches = Vec::new();
        while self.at("catch") {
            let start = self.bump_ident().span;
            let items = if self.at("{") { Vec::new() } else { self.in_condition(|p| p.separated(Self::catch_item))? };
            catches.push(CatchClause {
                span: self.since(start),
                items,
                body: self.block("after the 'catch' pattern")?,
            });
        }
        Ok(StmtKind::Do { throws, body, catches })
    }

    /// `catch where condition` binds `error`, as a bare `catch` does.
    fn catch_item(&mut self) -> Parsed<CaseItem> {
        if !self.at("where") {
            return self.case_item();
        }
        let span = self.here().at_start();
        let name = self.finish_pattern(span, PatternKind::Name(Ident { name: "error".into(), span }));
        let pattern = self.finish_pattern(span, PatternKind::Binding { is_let: true, pattern: Box::new(name) });
        Ok(CaseItem { pattern, guard: self.after("where", Self::expr)? })
    }

    fn case_item(&mut self) -> Parsed<CaseItem> {
        Ok(CaseItem { pattern: self.matching_pattern()?, guard: self.after("where", Self::expr)? })
    }

    fn at_case_label(&mut self) -> bool {
        let token = if self.at("#if") { self.first_conditional_token() } else { self.token() };
        matches!(token.text, "case" | "default") || (token.text == "@" && self.lexer.after(token).text == "unknown")
    }

    fn switch_cases(&mut self) -> Parsed<Vec<SwitchCase>> {
        let mut cases = Vec::new();
        while !self.at_items_end() {
            if self.at("#if") {
                cases.extend(self.conditional(Self::switch_cases)?.into_iter().flatten());
            } else if !self.directive(&mut cases, |_, _| {})? {
                cases.push(self.switch_case()?);
            }
        }
        Ok(cases)
    }

    fn switch_case(&mut self) -> Parsed<SwitchCase> {
        let start = self.here();
        let is_unknown = self.attributes()?.iter().any(|attribute| attribute.name.name == "unknown");
        let items = if self.eat("default") {
            Vec::new()
        } else if self.eat("case") {
            self.separated(Self::case_item)?
        } else {
            return self.expected("'case' or 'default' before the statements of a 'switch'");
        };
        self.expect(":", "after the case label")?;
        let (span, body_start) = (self.since(start), self.here());
        if self.at_items_end() || self.at_case_label() {
            self.error(span, "a case in a 'switch' must have at least one statement; write 'break' to do nothing");
        }
        let mut stmts = Vec::new();
        self.items(&mut stmts, Self::at_case_label, Self::statement_item);
        Ok(SwitchCase { span, items, is_unknown, body: Block { span: self.since(body_start), stmts } })
    }
}
