//! Whether the cases of a `switch` cover every value of its subject.
//!
//! The patterns form a matrix, with a row for each case and a column for each part of the value that is still to be
//! looked at. The first column is split by constructor, and the rest is searched for each; a search that runs out of
//! rows has found a value that nothing matches. Guarded cases, expression patterns and failable casts cover nothing.

use apus_typed::{Case, ExprKind, Pattern, PatternKind};
use apus_types::{Context, DeclFlags, DeclId, DeclKind, GenericSignature, Known, Ty};
use rustc_hash::FxHashMap;

/// How many missing values are listed.
const MAX_MISSING: usize = 8;
/// The problem is exponential at worst, so the number of rows visited is bounded.
const MAX_STEPS: usize = 20_000_000;

pub enum Coverage {
    Complete,
    /// Some of the values that are not matched, as patterns.
    Missing(Vec<String>),
    TooComplex,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Constructor {
    Tuple,
    Case(DeclId),
    Boolean(bool),
}

/// `None` is a wildcard. The first column is last.
type Row<'p> = Vec<Option<&'p Pattern>>;

pub fn coverage(cx: &Context, signature: GenericSignature, subject: Ty, cases: &[Case]) -> Coverage {
    let unguarded = cases.iter().flat_map(|case| &case.items).filter(|item| item.guard.is_none());
    let mut search = Search { cx, signature, steps: 0 };
    let missing = search.missing(unguarded.map(|item| vec![Some(&item.pattern)]).collect(), vec![subject]);
    if search.steps > MAX_STEPS {
        Coverage::TooComplex
    } else if missing.is_empty() {
        Coverage::Complete
    } else {
        Coverage::Missing(missing.into_iter().flatten().collect())
    }
}

/// Whether a pattern matches everything, whatever the cases of the enums involved.
pub fn is_irrefutable(pattern: &Pattern) -> bool {
    match &pattern.kind {
        PatternKind::Wildcard | PatternKind::Bind(_) | PatternKind::Global(_) => true,
        PatternKind::Tuple(elements) => elements.iter().all(is_irrefutable),
        PatternKind::Cast(inner) => (inner.ty == pattern.ty || inner.ty == Ty::any()) && is_irrefutable(inner),
        PatternKind::EnumCase { .. } | PatternKind::Boolean(_) | PatternKind::Expression { .. } => false,
    }
}

/// Whether no value of the type can exist.
pub fn is_uninhabited(cx: &Context, ty: Ty) -> bool {
    match ty.as_tuple() {
        Some(elements) => elements.iter().any(|element| is_uninhabited(cx, element.ty)),
        None => {
            ty.nominal_decl().is_some_and(|decl| cx.decl(decl).kind == DeclKind::Enum && cx.enum_cases(decl).is_empty())
        }
    }
}

/// Whether `to` is a class or an existential that every value of `from` belongs to.
pub fn always_casts(cx: &Context, from: Ty, to: Ty, signature: GenericSignature) -> bool {
    let is_bound = to.as_existential().is_some() || to.nominal_decl().is_some_and(|decl| cx.is_class(decl));
    is_bound && cx.bound_requirements(from, to).into_iter().all(|bound| cx.satisfies(bound, signature))
}

struct Search<'a> {
    cx: &'a Context,
    signature: GenericSignature,
    steps: usize,
}

impl Search<'_> {
    /// Unmatched values, each with one text for each column.
    fn missing(&mut self, mut rows: Vec<Row<'_>>, mut columns: Vec<Ty>) -> Vec<Vec<String>> {
        self.steps += rows.len() + 1;
        let is_covered = rows.iter().any(|row| row.iter().flatten().all(|pattern| is_irrefutable(pattern)));
        if is_covered
            || self.steps > MAX_STEPS
            || columns.iter().any(|&ty| ty.has_error() || is_uninhabited(self.cx, ty))
        {
            return Vec::new();
        }
        let Some(ty) = columns.pop() else { return vec![Vec::new()] };
        let heads: Vec<_> =
            rows.iter_mut().map(|row| row.pop().flatten().and_then(|head| self.simplified(head))).collect();
        let is_whole_subject = columns.is_empty() && rows.is_empty() && self.steps == 1;
        let splits = is_whole_subject || heads.iter().flatten().any(|head| constructor(self.cx, head).is_some());
        let constructors = if splits { self.constructors(ty) } else { Vec::new() };
        if constructors.is_empty() {
            let rest = rows.into_iter().zip(&heads).filter(|(_, head)| head.is_none()).map(|(row, _)| row).collect();
            let mut missing = self.missing(rest, columns);
            missing.iter_mut().for_each(|value| value.push("_".to_owned()));
            return missing;
        }
        self.missing_of_each(constructors, &rows, &heads, &columns)
    }

    /// The unmatched values that each constructor makes. `heads` is the column that was taken off `rows` and `columns`.
    fn missing_of_each<'p>(
        &mut self,
        constructors: Vec<(Constructor, Vec<Ty>)>,
        rows: &[Row<'p>],
        heads: &[Option<&'p Pattern>],
        columns: &[Ty],
    ) -> Vec<Vec<String>> {
        let (cx, mut missing) = (self.cx, Vec::new());
        let (mut named, mut wildcards) = (FxHashMap::<Constructor, Vec<usize>>::default(), Vec::new());
        for (index, head) in heads.iter().enumerate() {
            match head.map(|head| constructor(cx, head)) {
                None => wildcards.push(index),
                Some(found) => found.into_iter().for_each(|found| named.entry(found).or_default().push(index)),
            }
        }
        for (wanted, parts) in constructors {
            let candidates =
                named.get(&wanted).into_iter().flatten().chain(&wildcards).map(|&index| (&rows[index], heads[index]));
            let specialized = candidates.filter_map(|(row, head)| {
                Some(row.iter().copied().chain(arguments(cx, head, wanted, parts.len())?.into_iter().rev()).collect())
            });
            let inner_columns = columns.iter().chain(parts.iter().rev()).copied().collect();
            for mut value in self.missing(specialized.collect(), inner_columns) {
                let texts: Vec<_> = value.drain(columns.len()..).rev().collect();
                value.push(self.describe(wanted, &texts));
                missing.push(value);
            }
            if missing.len() >= MAX_MISSING {
                missing.truncate(MAX_MISSING);
                break;
            }
        }
        missing
    }

    /// `None` for a pattern that matches everything.
    fn simplified<'p>(&self, pattern: &'p Pattern) -> Option<&'p Pattern> {
        match &pattern.kind {
            PatternKind::Cast(inner) if inner.ty == pattern.ty => self.simplified(inner),
            PatternKind::Cast(inner)
                if is_irrefutable(inner) && always_casts(self.cx, pattern.ty, inner.ty, self.signature) =>
            {
                None
            }
            _ => Some(pattern).filter(|pattern| !is_irrefutable(pattern)),
        }
    }

    /// Every way to make a value of the type, with the types of its parts. Empty if they cannot be listed.
    fn constructors(&self, ty: Ty) -> Vec<(Constructor, Vec<Ty>)> {
        if let Some(elements) = ty.as_tuple() {
            return vec![(Constructor::Tuple, elements.iter().map(|element| element.ty).collect())];
        }
        match ty.nominal_decl() {
            Some(decl) if self.cx.is_known(decl, Known::Bool) => {
                [true, false].map(|value| (Constructor::Boolean(value), Vec::new())).into()
            }
            Some(decl) if self.cx.decl(decl).kind == DeclKind::Enum => {
                let available =
                    self.cx.enum_cases(decl).iter().filter(|&&case| !self.cx.decl(case).has(DeclFlags::UNAVAILABLE));
                available
                    .map(|&case| (Constructor::Case(case), payload_types(self.cx, ty, case, self.signature)))
                    .collect()
            }
            Some(decl) if is_c_enum(self.cx, decl) => {
                let cases =
                    self.cx.children(decl).iter().filter(|&&member| {
                        self.cx.decl(member).kind == DeclKind::Var && self.cx.decl(member).is_static()
                    });
                cases.map(|&case| (Constructor::Case(case), Vec::new())).collect()
            }
            _ => Vec::new(),
        }
    }

    fn describe(&self, constructor: Constructor, parts: &[String]) -> String {
        match constructor {
            Constructor::Boolean(value) => value.to_string(),
            Constructor::Tuple => format!("({})", parts.join(", ")),
            Constructor::Case(case) if parts.is_empty() => format!(".{}", self.cx.decl(case).name),
            Constructor::Case(case) => format!(".{}({})", self.cx.decl(case).name, parts.join(", ")),
        }
    }
}

/// The type of each associated value of a case of the enum type `ty`.
pub fn payload_types(cx: &Context, ty: Ty, case: DeclId, signature: GenericSignature) -> Vec<Ty> {
    let count = cx.decl(case).params.len();
    match cx.payload_type(ty, case, signature) {
        Some(payload) if count == 1 => vec![payload],
        Some(payload) if let Some(elements) = payload.as_tuple() => elements.iter().map(|element| element.ty).collect(),
        _ => vec![Ty::error(); count],
    }
}

/// An imported enum is a struct, since it may hold any value. Its cases are static properties.
fn is_c_enum(cx: &Context, nominal: DeclId) -> bool {
    cx.library_decl("_CEnum").is_some_and(|protocol| cx.nominal_conformance(nominal, protocol).is_some())
}

fn constructor(cx: &Context, pattern: &Pattern) -> Option<Constructor> {
    match pattern.kind {
        PatternKind::Expression { ref test, .. }
            if let ExprKind::Call(call) = &test.kind
                && let ExprKind::Storage(case) = &call.arguments.first()?.kind =>
        {
            cx.decl(case.decl)
                .parent
                .filter(|&owner| pattern.ty.nominal_decl() == Some(owner) && is_c_enum(cx, owner))
                .map(|_| Constructor::Case(case.decl))
        }
        PatternKind::Tuple(_) => Some(Constructor::Tuple),
        PatternKind::EnumCase { case, .. } => Some(Constructor::Case(case)),
        PatternKind::Boolean(value) => Some(Constructor::Boolean(value)),
        _ => None,
    }
}

/// The patterns for the parts of a value made by `wanted`, if `head` can match one.
fn arguments<'p>(cx: &Context, head: Option<&'p Pattern>, wanted: Constructor, count: usize) -> Option<Row<'p>> {
    let Some(head) = head else { return Some(vec![None; count]) };
    if constructor(cx, head) != Some(wanted) {
        return None;
    }
    match &head.kind {
        PatternKind::Tuple(parts) | PatternKind::EnumCase { payload: parts, .. } => match &parts[..] {
            _ if parts.len() == count => Some(parts.iter().map(Some).collect()),
            [whole] if !is_irrefutable(whole) => arguments(cx, Some(whole), Constructor::Tuple, count),
            _ => Some(vec![None; count]),
        },
        _ => Some(Vec::new()),
    }
}
