//! A key path object is a call of the library, with closures that read and write the whole path.

use apus_diagnostics::Span;
use apus_typed::{self as typed, Expr, ExprKind, LocalId, Stmt, StmtKind};
use apus_types::{DeclId, FunctionParam, FunctionType, Known, List, Ownership, ReferenceOwnership, Ty};
use ustr::ustr;

use super::closures::make_closure;
use super::{Applier, call_expr, label_position, metatype, temporary};
use crate::build::in_out;
use crate::solver::constraint::Route;
use crate::solver::host::Host;
use crate::solver::tree::{Closure, ClosureBody, KeyPath, NodeId, NodeKind};

impl Applier<'_> {
    pub(super) fn key_path(&mut self, host: &mut dyn Host, node: NodeId, closure: &Closure, path: &KeyPath) -> Expr {
        let cx = self.facts.cx;
        let (ty, span) = (self.type_of(node), self.tree[node].span);
        let (Some((class, args)), ClosureBody::Expression { value, .. }) = (ty.as_nominal(), closure.body) else {
            unreachable!("a key path that is not a function is an instance of a class");
        };
        let mut statements = Vec::new();
        for capture in &closure.captures {
            let (local, ty) = (self.tree.local(capture.variable), self.type_of(capture.variable));
            host.local(local).ty = ty;
            let pattern = typed::Pattern::new(typed::PatternKind::Bind(local), ty, span);
            statements.push(Stmt::new(
                StmtKind::Binding { pattern, value: Some(self.value_as(host, capture.value, ty)) },
                span,
            ));
        }
        let root = closure.params[0].variable;
        let (param, read) = self.follow(host, root, value, Ownership::Borrowed);
        let is_stored = self.is_stored_in_root(&read);
        let read = read.converted(args[1]);
        let getter =
            make_closure(FunctionType::new([FunctionParam::new(args[0])], args[1]), Vec::new(), vec![param], read);
        let mut arguments = vec![self.steps(host, path, span), getter];
        let maker = match cx.as_known(class) {
            Some(Known::WritableKeyPath) => {
                arguments.push(self.setter(host, root, value, Ownership::InOut));
                "_makeWritableKeyPath"
            }
            Some(Known::ReferenceWritableKeyPath) => {
                arguments.push(self.setter(host, root, value, Ownership::Borrowed));
                "_makeReferenceWritableKeyPath"
            }
            _ => "_makeKeyPath",
        };
        let maker = self.library(maker);
        let signature = cx.substituted_type(maker, args, self.facts.signature);
        if let Some(param) = signature.as_function().and_then(|function| function.params.get(arguments.len())) {
            let address =
                if is_stored { self.address(host, root, value).converted(param.ty) } else { self.nil(param.ty, span) };
            arguments.push(address);
        }
        let call = typed::Call { callee: maker, substitutions: args, base: None, arguments };
        statements.push(Stmt::new(StmtKind::Produce(call_expr(call, ty, span)), span));
        Expr::new(ExprKind::Block(statements), ty, span)
    }

    fn library(&self, name: &str) -> DeclId {
        self.facts.cx.library_decl(name).unwrap_or_else(|| panic!("the standard library does not declare '{name}'"))
    }

    /// The path from a new parameter.
    fn follow(&mut self, host: &mut dyn Host, root: NodeId, value: NodeId, ownership: Ownership) -> (LocalId, Expr) {
        let kind = if ownership == Ownership::InOut { typed::LocalKind::Inout } else { typed::LocalKind::Let };
        let (param, _) = temporary(host, self.type_of(root), kind, self.tree[root].span);
        self.renamed.insert(root, param);
        (param, self.value(host, value))
    }

    fn setter(&mut self, host: &mut dyn Host, root: NodeId, value: NodeId, ownership: Ownership) -> Expr {
        let (param, target) = self.follow(host, root, value, ownership);
        let span = target.span;
        let (new, value) = temporary(host, target.ty, typed::LocalKind::Let, span);
        let params =
            [FunctionParam { ownership, ..FunctionParam::new(self.type_of(root)) }, FunctionParam::new(target.ty)];
        let assignment =
            Expr::new(ExprKind::Assign { target: Box::new(target), value: Box::new(value) }, Ty::void(), span);
        make_closure(FunctionType::new(params, Ty::void()), Vec::new(), vec![param, new], assignment)
    }

    /// Whether a place is at a fixed offset in the root, and may be written there.
    fn is_stored_in_root(&self, place: &Expr) -> bool {
        let cx = self.facts.cx;
        match &place.kind {
            ExprKind::Local(_) => true,
            ExprKind::TupleElement(tuple, _) => self.is_stored_in_root(tuple),
            ExprKind::Storage(storage) => storage.base.as_ref().is_some_and(|base| {
                let stored = cx.decl(storage.decl).storage;
                stored.is_plain()
                    && stored.is_settable()
                    && stored.reference == ReferenceOwnership::Strong
                    && self.facts.is_setter_accessible(storage.decl)
                    && base.ty.nominal_decl().is_some_and(|decl| !cx.is_class(decl))
                    && self.is_stored_in_root(base)
            }),
            _ => false,
        }
    }

    fn address(&mut self, host: &mut dyn Host, root: NodeId, value: NodeId) -> Expr {
        let (cx, builtin) = (self.facts.cx, self.library("Builtin"));
        let (param, place) = self.follow(host, root, value, Ownership::InOut);
        let (callee, span) = (cx.members_named(builtin, ustr("addressOf"))[0], place.span);
        let base = Some(metatype(cx.declared_type(builtin), span));
        let call = typed::Call { callee, substitutions: List::new(&[place.ty]), base, arguments: vec![in_out(place)] };
        let pointer = call_expr(call, self.facts.shape(callee).result, span);
        let root = FunctionParam { ownership: Ownership::InOut, ..FunctionParam::new(self.type_of(root)) };
        make_closure(FunctionType::new([root], pointer.ty), Vec::new(), vec![param], pointer)
    }

    /// A closure that lists the components, by which key paths are compared and printed.
    fn steps(&mut self, host: &mut dyn Host, path: &KeyPath, span: Span) -> Expr {
        let (facts, step) = (self.facts, self.library("_KeyPathStep"));
        let (ty, callee) = (facts.cx.declared_type(step), facts.cx.members_named(step, ustr("init"))[0]);
        let mut steps = Vec::new();
        for &component in &path.components {
            let spelling = self.spelling(component);
            let mut indices = Vec::new();
            for index in self.tree.arguments(component).unwrap_or_default() {
                let ty = self.type_of(index.value);
                if !facts.conforms(ty, facts.cx.known(Known::Hashable)) {
                    let message =
                        format!("a subscript index of type '{}' in a key path must be Hashable", facts.display(ty));
                    self.error(host, self.tree[index.value].span, message);
                }
                indices.push(self.value_as(host, index.value, facts.any_hashable()));
            }
            let arguments = vec![
                Expr::new(ExprKind::Literal(typed::Literal::String(spelling.into())), facts.string(), span),
                Expr::new(ExprKind::Array(indices), Ty::array(facts.any_hashable()), span),
            ];
            let call = typed::Call { callee, substitutions: List::EMPTY, base: Some(metatype(ty, span)), arguments };
            steps.push(call_expr(call, ty, span));
        }
        let steps = Expr::new(ExprKind::Array(steps), Ty::array(ty), span);
        make_closure(FunctionType::new([], steps.ty), Vec::new(), Vec::new(), steps)
    }

    fn spelling(&self, component: NodeId) -> String {
        match (&self.tree[component].kind, self.choices.get(&(component, Route::Named))) {
            (_, Some(choice)) => format!(".{}", self.facts.cx.decl(choice.decl).full_name()),
            (NodeKind::Reference(element), None) => {
                let index =
                    self.tree.base(component).map_or(0, |tuple| label_position(self.type_of(tuple), element.name));
                format!(".{index}")
            }
            (NodeKind::TupleElement(_, index), _) => format!(".{index}"),
            (NodeKind::Force(_), _) => "!".into(),
            _ => "?".into(),
        }
    }
}
