//! The precedence groups of infix operators, from the module's own syntax and from its imports.

use std::cmp::Ordering;

use apus_diagnostics::Diagnostics;
use apus_syntax::ast::{self, DeclKind, SourceUnit};
use apus_types::{Associativity, Context, Detail, Fixity, PrecedenceGroup};
use rustc_hash::{FxHashMap, FxHashSet};
use ustr::{Ustr, ustr};

pub struct Precedences {
    cx: &'static Context,
    operators: FxHashMap<Ustr, Ustr>,
    groups: FxHashMap<Ustr, PrecedenceGroup>,
}

impl Precedences {
    pub fn new(cx: &'static Context, units: &[SourceUnit]) -> Precedences {
        let mut table = Precedences { cx, operators: FxHashMap::default(), groups: FxHashMap::default() };
        for decl in units.iter().flat_map(SourceUnit::decls) {
            match &decl.kind {
                DeclKind::Operator(operator) if operator.fixity == ast::Fixity::Infix => {
                    table
                        .operators
                        .insert(operator.name.name, operator.group.map_or_else(default_group, |group| group.name));
                }
                DeclKind::PrecedenceGroup(group) => {
                    _ = table.groups.insert(group.name.name, apus_resolve::precedence_group(group))
                }
                _ => {}
            }
        }
        table
    }

    pub fn check_declarations(&self, units: &[SourceUnit], diagnostics: &Diagnostics) {
        let require = |name: &ast::Ident| {
            if self.group(name.name).is_none() {
                diagnostics.error(name.span, format!("unknown precedence group '{}'", name.name));
            }
        };
        for decl in units.iter().flat_map(SourceUnit::decls) {
            match &decl.kind {
                DeclKind::Operator(ast::OperatorDecl { fixity: ast::Fixity::Infix, group: Some(group), .. }) => {
                    require(group)
                }
                DeclKind::Operator(ast::OperatorDecl { group: Some(group), .. }) => {
                    diagnostics.error(group.span, "only an infix operator has a precedence group");
                }
                DeclKind::PrecedenceGroup(group) => {
                    group.higher_than.iter().chain(&group.lower_than).for_each(require);
                    if let Some(lower) =
                        group.higher_than.iter().find(|lower| self.is_above(lower.name, group.name.name))
                    {
                        diagnostics.error(
                            lower.span,
                            format!("'{}' and '{}' are each higher than the other", group.name.name, lower.name),
                        );
                    }
                }
                _ => {}
            }
        }
    }

    pub fn group_of(&self, operator: Ustr) -> Option<Ustr> {
        self.operators.get(&operator).copied().or_else(|| {
            let mut declared = self.cx.operators(operator).iter().map(|&id| self.cx.decl(id));
            match declared.rfind(|decl| decl.fixity == Some(Fixity::Infix))?.detail {
                Detail::OperatorGroup(group) => Some(group),
                _ => Some(default_group()),
            }
        })
    }

    pub fn group(&self, name: Ustr) -> Option<&PrecedenceGroup> {
        self.groups.get(&name).or_else(|| match &self.cx.decl(self.cx.precedence_group(name)?).detail {
            Detail::PrecedenceGroup(group) => Some(group),
            _ => None,
        })
    }

    /// `Greater` if the left operator takes the operand between the two, `Equal` if their group does not associate.
    pub fn compare(&self, left: Ustr, right: Ustr) -> Option<Ordering> {
        if left == right {
            return Some(match self.group(left)?.associativity {
                Associativity::Left => Ordering::Greater,
                Associativity::Right => Ordering::Less,
                Associativity::None => Ordering::Equal,
            });
        }
        if self.is_above(left, right) {
            Some(Ordering::Greater)
        } else {
            self.is_above(right, left).then_some(Ordering::Less)
        }
    }

    /// Searches down from `high` along `higherThan` and up from `low` along `lowerThan`, until the two meet.
    fn is_above(&self, high: Ustr, low: Ustr) -> bool {
        let below = self.reachable(high, |group| &group.higher_than);
        !below.is_disjoint(&self.reachable(low, |group| &group.lower_than))
    }

    fn reachable(&self, from: Ustr, edges: impl Fn(&PrecedenceGroup) -> &[Ustr]) -> FxHashSet<Ustr> {
        let (mut seen, mut pending) = (FxHashSet::default(), vec![from]);
        while let Some(name) = pending.pop() {
            if seen.insert(name) {
                pending.extend(self.group(name).map(&edges).unwrap_or_default());
            }
        }
        seen
    }
}

fn default_group() -> Ustr {
    ustr("DefaultPrecedence")
}
