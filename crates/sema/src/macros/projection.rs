//! The overloads that take the projected value of a wrapped parameter, as in `f($x: value)`.
//!
//! Each such spelling gets a copy of the function, whose parameter has the label `$x` and makes its wrapper with
//! `init(projectedValue:)`. The spellings are those that the module uses, and those that its own wrappers allow other
//! modules.

use apus_syntax::ast::{self, AttributeArguments, Decl, DeclKind, Expr, ExprKind, SourceUnit, Stmt, StmtKind};
use apus_syntax::visit::{self, Visitor, mutable};
use rustc_hash::FxHashSet;
use ustr::Ustr;

/// Each subset of a function's projected parameters is a copy, so only this many of them are considered.
const MAX_PROJECTED: usize = 6;

pub fn add_overloads(units: &mut [SourceUnit]) {
    if !units.iter().flat_map(SourceUnit::decls).any(has_custom_parameter) {
        return;
    }
    let mut labels = Labels(FxHashSet::default());
    units.iter().flat_map(|unit| &unit.items).for_each(|item| labels.visit_stmt(item));
    let wrappers = units.iter().flat_map(SourceUnit::decls).filter_map(projecting_wrapper).collect();
    for unit in units {
        let mut copier = Copier { labels: &labels.0, wrappers: &wrappers, node_count: &mut unit.node_count };
        let mut added = Vec::new();
        for item in &mut unit.items {
            if let StmtKind::Decl(decl) = &mut item.kind {
                let statement = |copy: Decl| Stmt {
                    id: copy.id,
                    span: copy.span,
                    label: None,
                    kind: StmtKind::Decl(Box::new(copy)),
                };
                added.extend(copier.overloads(decl).into_iter().map(statement));
            }
        }
        unit.items.extend(added);
    }
}

/// The name of a public type that has `init(projectedValue:)`.
fn projecting_wrapper(decl: &Decl) -> Option<Ustr> {
    let DeclKind::Nominal(nominal) = &decl.kind else { return None };
    let projects = |member: &Decl| match &member.kind {
        DeclKind::Func(func) if matches!(func.kind, ast::FuncKind::Init(_)) => {
            func.params.first().and_then(|param| param.label).is_some_and(|label| label.name == "projectedValue")
        }
        _ => false,
    };
    (decl.has_modifier(ast::ModifierKind::Public) && nominal.members.iter().any(projects)).then_some(nominal.name.name)
}

fn is_custom(param: &ast::Param) -> bool {
    param.attributes.iter().any(|attribute| matches!(attribute.arguments, AttributeArguments::Custom { .. }))
}

fn has_custom_parameter(decl: &Decl) -> bool {
    match &decl.kind {
        DeclKind::Func(func) => func.params.iter().any(is_custom),
        DeclKind::Nominal(ast::NominalDecl { members, .. })
        | DeclKind::Extension(ast::ExtensionDecl { members, .. }) => members.iter().any(has_custom_parameter),
        _ => false,
    }
}

/// The argument labels that start with `$`.
struct Labels(FxHashSet<Ustr>);

impl<'a> Visitor<'a> for Labels {
    fn visit_argument(&mut self, argument: &'a ast::Argument) {
        self.0.extend(argument.label.map(|label| label.name).filter(|label| label.starts_with('$')));
        self.visit_expr(&argument.value);
    }

    fn visit_expr(&mut self, expr: &'a Expr) {
        if let ExprKind::Name(name) | ExprKind::Member { name, .. } | ExprKind::ImplicitMember(name) = &expr.kind {
            self.0.extend(name.labels.iter().flatten().flatten().filter(|label| label.starts_with('$')));
        }
        visit::walk_expr(self, expr);
    }
}

struct Copier<'a> {
    labels: &'a FxHashSet<Ustr>,
    wrappers: &'a FxHashSet<Ustr>,
    node_count: &'a mut u32,
}

impl Copier<'_> {
    /// Adds the copies of a type's methods to it, or returns those of a function.
    fn overloads(&mut self, decl: &mut Decl) -> Vec<Decl> {
        let projected = match &mut decl.kind {
            DeclKind::Nominal(ast::NominalDecl { members, .. })
            | DeclKind::Extension(ast::ExtensionDecl { members, .. }) => {
                let added: Vec<_> = members.iter_mut().flat_map(|member| self.overloads(member)).collect();
                members.extend(added);
                return Vec::new();
            }
            DeclKind::Func(func) => self.projected_labels(func),
            _ => return Vec::new(),
        };
        let copy = |subset: usize| {
            let mut copy = decl.clone();
            mutable::Visitor::visit_decl(self, &mut copy);
            for (_, &(index, name)) in projected.iter().enumerate().filter(|(bit, _)| subset >> bit & 1 == 1) {
                if let DeclKind::Func(func) = &mut copy.kind {
                    let param = &mut func.params[index];
                    (param.label, param.default) = (Some(ast::Ident { name, ..param.name }), None);
                }
            }
            copy
        };
        (1..1 << projected.len()).map(copy).collect()
    }

    /// The position and the `$` label of each parameter that may be passed as a projected value.
    fn projected_labels(&self, func: &ast::FuncDecl) -> Vec<(usize, Ustr)> {
        let spelled = |(index, param): (usize, &ast::Param)| {
            let label = Ustr::from(&format!("${}", param.label?.name));
            let is_offered = param.attributes.first().is_some_and(|wrapper| self.wrappers.contains(&wrapper.name.name));
            (is_offered || self.labels.contains(&label)).then_some((index, label))
        };
        let wrapped = func.params.iter().enumerate().filter(|(_, param)| is_custom(param));
        wrapped.filter_map(spelled).take(MAX_PROJECTED).collect()
    }

    fn renumber(&mut self, id: &mut ast::NodeId) {
        id.index = *self.node_count;
        *self.node_count += 1;
    }
}

/// Declarations are found by the ids of their nodes, so a copy needs its own.
impl mutable::Visitor for Copier<'_> {
    fn visit_decl(&mut self, decl: &mut Decl) {
        self.renumber(&mut decl.id);
        mutable::walk_decl(self, decl);
    }

    fn visit_pattern(&mut self, pattern: &mut ast::Pattern) {
        self.renumber(&mut pattern.id);
        mutable::walk_pattern(self, pattern);
    }
}
