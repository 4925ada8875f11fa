//! Associated type inference.
//!
//! While a type's inference runs, each associated type that it has not spelled out reads as a *pending* type, the
//! unresolved member itself, so the types of members that mention them can be resolved without a cycle. The search
//! then binds one name at a time, taking the strongest evidence first, and backtracks if the whole does not hold.

use apus_types::{
    Conformance, Context, DeclId, DeclKind, FunctionType, GenericSignature, Known, ModuleId, Requirement,
    Substitutions, Ty, TyFlags, TyKind,
};
use ustr::Ustr;

use super::candidates::{candidates, is_in_protocol_extension, matched_type};
use super::unify::unify;

/// How many complete assignments are tried before the first is taken, for `check` to explain.
const ATTEMPTS: u32 = 64;

#[derive(Clone, Default)]
pub(super) struct Bindings(Vec<(Ustr, Ty)>);

impl Bindings {
    pub(super) fn get(&self, name: Ustr) -> Option<Ty> {
        self.0.iter().find(|(bound, _)| *bound == name).map(|&(_, ty)| ty)
    }

    pub(super) fn has_pending(&self) -> bool {
        self.0.iter().any(|(_, ty)| ty.has_pending())
    }
}

/// The witness that the source gives outright: a member type, or an enum's raw type.
pub(super) fn stated_witness(cx: &Context, nominal: DeclId, name: Ustr) -> Option<Ty> {
    let base = cx.declared_type(nominal);
    let Conformance { context, protocol, .. } = cx.associated_conformance(nominal, name)?;
    let named = cx
        .implementations(cx.own_associated_type(protocol, name)?)
        .filter(|&member| cx.parent_nominal(member) == Some(nominal));
    let members: Vec<DeclId> =
        named.chain(cx.class_chain(nominal).flat_map(|class| member_types(cx, class, name))).collect();
    let applies = |member: DeclId| {
        let Some(parent) = cx.decl(member).parent.filter(|&parent| parent != context) else { return true };
        let signature = cx.generic_signature(context);
        let conditions = cx.extension_requirements(parent).into_iter();
        conditions.map(|r| r.map(|ty| cx.reduce(ty, signature))).all(|r| cx.satisfies(r, signature))
    };
    let chosen = if members.len() > 1 { members.iter().find(|&&member| applies(member)) } else { None };
    if let Some(&member) = chosen.or(members.first()) {
        let args = cx.context_substitutions(base, member, GenericSignature::EMPTY)?;
        return Some(cx.substituted_type(member, args, GenericSignature::EMPTY));
    }
    // Elsewhere a member may say that the associated type is not the parameter of the same name.
    let param = own_parameter(cx, nominal, name).filter(|_| context.module == ModuleId::SWIFT);
    param.or_else(|| (name == "RawValue").then(|| cx.raw_type(nominal)).flatten())
}

fn own_parameter(cx: &Context, nominal: DeclId, name: Ustr) -> Option<Ty> {
    let params = cx.generic_params(nominal).params.as_slice();
    let own = &params[params.len() - cx.decl(nominal).generic_params.len()..];
    own.iter().find(|param| param.name == name).map(|param| param.ty())
}

fn member_types(cx: &Context, owner: DeclId, name: Ustr) -> impl Iterator<Item = DeclId> + '_ {
    cx.members_named(owner, name).iter().copied().filter(|&member| {
        let decl = cx.decl(member);
        decl.kind.is_type() && decl.kind != DeclKind::AssociatedType && decl.generic_params.is_empty()
    })
}

/// Infers every associated type of `nominal` that has no stated witness. Those that cannot be are left out.
pub(super) fn infer(cx: &Context, nominal: DeclId) -> Bindings {
    let conformances = cx.conformances(nominal).iter().filter(|conformance| conformance.context.module == cx.module());
    let mut inference = Inference {
        cx,
        nominal,
        base: cx.declared_type(nominal),
        reduced_bases: Vec::new(),
        unknowns: Vec::new(),
        constraints: Vec::new(),
        uses: Vec::new(),
    };
    for &conformance in conformances.clone() {
        for name in cx.associated_types(conformance.protocol).iter().map(|&decl| cx.decl(decl).name) {
            let is_inherited = cx.superclass_decl(nominal).is_some_and(|class| {
                cx.class_chain(class).any(|class| cx.associated_conformance(class, name).is_some())
            });
            if cx.associated_conformance(nominal, name) == Some(conformance)
                && !is_inherited
                && stated_witness(cx, nominal, name).is_none()
            {
                inference.unknowns.push(name);
            }
        }
    }
    conformances.for_each(|&conformance| inference.gather(conformance));
    let mut search = Search { first: None, attempts: 0 };
    let solution = inference.solve(Bindings::default(), false, &mut search).or(search.first).unwrap_or_default();
    let resolved =
        solution.0.iter().map(|&(name, ty)| (name, inference.resolve(ty, &solution, inference.signature_of(name))));
    Bindings(resolved.filter(|&(_, ty)| inference.unknowns_in(ty).is_empty()).collect())
}

struct Inference<'a> {
    cx: &'a Context,
    nominal: DeclId,
    base: Ty,
    /// `base` as each conditional conformance spells it.
    reduced_bases: Vec<Ty>,
    unknowns: Vec<Ustr>,
    /// What the protocols require of the unknowns, each with the signature of its conformance.
    constraints: Vec<(Requirement, GenericSignature)>,
    uses: Vec<Use>,
}

/// A value requirement whose type mentions an unknown. Generic parameters of its own, or a candidate's, are variables.
struct Use {
    ty: Ty,
    thrown: Ty,
    signature: GenericSignature,
    candidates: Vec<Candidate>,
}

struct Candidate {
    decl: DeclId,
    ty: Ty,
    thrown: Ty,
    /// The requirements of its extension.
    conditions: Vec<Requirement>,
}

struct Search {
    first: Option<Bindings>,
    attempts: u32,
}

/// Where a possible witness comes from, strongest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Evidence {
    SameType,
    OwnMember,
    OwnParameter,
    ProtocolAlias,
    ProtocolExtension,
    /// A member writes the name, and a type around it has one of that name.
    Written,
    Default,
    OuterScope,
    Equation,
}

struct Choice {
    name: Ustr,
    ty: Ty,
    evidence: Evidence,
    /// How many requirements have this as their only reading, then how many allow it.
    votes: (u32, u32),
}

impl Inference<'_> {
    fn signature_of(&self, name: Ustr) -> GenericSignature {
        let conformance = self.cx.associated_conformance(self.nominal, name);
        self.cx.generic_signature(conformance.map_or(self.nominal, |conformance| conformance.context))
    }

    fn as_unknown(&self, ty: Ty) -> Option<Ustr> {
        match *ty.kind() {
            TyKind::Member { base, name } if base == self.base || self.reduced_bases.contains(&base) => Some(name),
            _ => None,
        }
    }

    fn unknowns_in(&self, ty: Ty) -> Vec<Ustr> {
        let mut names = Vec::new();
        ty.walk(&mut |part| {
            names.extend(self.as_unknown(part));
            part.has_pending()
        });
        names
    }

    /// Whether a type in terms of a protocol's `Self` mentions an unknown. Asking this first keeps the inference from
    /// resolving anything that it does not need.
    fn mentions_unknown(&self, ty: Ty) -> bool {
        ty.contains(|part| {
            matches!(*part.kind(), TyKind::Member { base, name } if base == Ty::protocol_self() && self.unknowns.contains(&name))
        })
    }

    /// `outer`, then a variable for each of the declaration's own generic parameters.
    fn opened(&self, decl: DeclId, outer: Substitutions) -> Substitutions {
        outer.into_iter().chain((0..self.cx.decl(decl).generic_params.len() as u32).map(Ty::var)).collect()
    }

    fn gather(&mut self, conformance: Conformance) {
        let cx = self.cx;
        let signature = cx.generic_signature(conformance.context);
        let base = cx.reduce(self.base, signature);
        if base != self.base {
            self.reduced_bases.push(base);
        }
        let outer = Substitutions::new(&[base]);
        for requirement in cx.requirement_signature(conformance.protocol) {
            if self.mentions_unknown(requirement.subject())
                || requirement.constraint().is_some_and(|ty| self.mentions_unknown(ty))
            {
                let requirement = requirement.map(|ty| cx.substitute_in(ty, conformance.protocol, outer, signature));
                self.constraints.push((requirement, signature));
            }
        }
        for requirement in cx.value_requirements(conformance.protocol) {
            if self.mentions_unknown(cx.interface_type(requirement))
                || self.mentions_unknown(cx.getter_thrown(requirement))
            {
                let ty = cx.substituted_type(requirement, self.opened(requirement, outer), signature);
                let found = candidates(cx, self.base, requirement, signature).into_iter();
                let candidates = found.filter_map(|decl| self.candidate(decl, signature)).collect();
                self.uses.push(Use {
                    ty: matched_type(cx.decl(requirement), ty),
                    thrown: self.thrown_type(requirement, ty, outer, signature),
                    signature,
                    candidates,
                });
            }
        }
    }

    /// What a member of the substituted type `ty` throws.
    fn thrown_type(&self, decl: DeclId, ty: Ty, outer: Substitutions, signature: GenericSignature) -> Ty {
        match ty.as_function().filter(|_| self.cx.decl(decl).kind != DeclKind::Var) {
            Some(_) if let Some(failure) = self.cx.rethrown_failure(decl) => {
                self.cx.substitute_in(failure, decl, self.opened(decl, outer), signature)
            }
            Some(function) => function.thrown,
            None => self.cx.substitute_in(self.cx.getter_thrown(decl), decl, outer, signature),
        }
    }

    fn candidate(&self, decl: DeclId, signature: GenericSignature) -> Option<Candidate> {
        let cx = self.cx;
        let parent = cx.decl(decl).parent;
        let outer = match parent {
            Some(_) => cx.context_substitutions(self.base, decl, signature)?,
            None => Substitutions::EMPTY,
        };
        let conditions = parent.map(|parent| cx.extension_requirements(parent)).unwrap_or_default().into_iter();
        let conditions: Vec<Requirement> =
            conditions.map(|r| r.map(|ty| cx.substitute_in(ty, decl, outer, signature))).collect();
        if !conditions.iter().all(|&condition| self.holds(condition, &Bindings::default(), signature)) {
            return None;
        }
        let ty = cx.substituted_type(decl, self.opened(decl, outer), signature);
        (!ty.has_error()).then(|| Candidate {
            decl,
            ty: matched_type(cx.decl(decl), ty),
            thrown: self.thrown_type(decl, ty, outer, signature),
            conditions,
        })
    }

    /// Replaces the unknowns that are bound. Resolving a member can bring up further ones, hence the repetition.
    fn resolve(&self, mut ty: Ty, bindings: &Bindings, signature: GenericSignature) -> Ty {
        for _ in 0..=self.unknowns.len() {
            let next = self.cx.replace(ty, TyFlags::PENDING, signature, &mut |part| {
                let TyKind::Member { base, name } = *part.kind() else { return None };
                let (_, args) = base.as_nominal().filter(|&(decl, _)| decl == self.nominal)?;
                Some(
                    bindings
                        .get(name)
                        .map_or(part, |bound| self.cx.substitute_in(bound, self.nominal, args, signature)),
                )
            });
            if next == std::mem::replace(&mut ty, next) {
                break;
            }
        }
        self.cx.reduce(ty, signature)
    }

    fn holds(&self, requirement: Requirement, bindings: &Bindings, signature: GenericSignature) -> bool {
        match requirement.map(|ty| self.resolve(ty, bindings, signature)) {
            Requirement::SameType(left, right) => self.equate(left, right, &mut Vec::new()),
            requirement => self.cx.satisfies(requirement, signature),
        }
    }

    /// Matches two resolved types, adding to `found` what that implies about the unknowns.
    fn equate(&self, left: Ty, right: Ty, found: &mut Vec<(Ustr, Ty)>) -> bool {
        unify(left, right, &mut |left, right| {
            for (unknown, ty) in [(left, right), (right, left)] {
                if let Some(name) = self.as_unknown(unknown).filter(|name| !self.unknowns_in(ty).contains(name))
                    && !ty.has_var()
                {
                    found.push((name, as_escaping(ty)));
                }
            }
            let is_open = |ty: Ty| ty.is_pending() || matches!(ty.root().kind(), TyKind::Var(_));
            (is_open(left) || is_open(right)).then_some(true)
        })
    }

    /// What taking a candidate as the witness would bind, if it is possible at all.
    fn reading(&self, of: &Use, candidate: &Candidate, bindings: &Bindings) -> Option<Vec<(Ustr, Ty)>> {
        let resolve = |ty: Ty| self.resolve(ty, bindings, of.signature);
        let wanted = resolve(of.ty);
        let mut found = Vec::new();
        if !self.equate(wanted, resolve(candidate.ty), &mut found) {
            return None;
        }
        // A witness may throw less than is required, so this is evidence but never an obstacle.
        let thrown = resolve(of.thrown);
        self.equate(thrown, resolve(candidate.thrown), &mut found);
        for &condition in &candidate.conditions {
            let possible = match condition.map(resolve) {
                Requirement::SameType(left, right) => self.equate(left, right, &mut found),
                condition => self.cx.satisfies(condition, of.signature),
            };
            if !possible {
                return None;
            }
        }
        let mentioned = self.unknowns_in(Ty::tuple([wanted, thrown]));
        found.retain(|(name, _)| mentioned.contains(name));
        // One member that does not throw leaves room for another that does.
        found.retain(|&(_, ty)| !(ty.is_never() && thrown.is_pending() && self.is_thrown_elsewhere(of)));
        found.retain(|&(_, ty)| !(ty == Ty::any_error() && thrown.is_pending() && self.yields_to_typed_throw(of)));
        let agree = |&(name, ty): &(Ustr, Ty)| {
            found.iter().all(|&(other, also)| other != name || self.equate(ty, also, &mut Vec::new()))
        };
        found.iter().all(|binding| agree(binding) && self.admits(binding.0, binding.1, bindings)).then_some(found)
    }

    /// Whether an own member for another requirement with the same thrown type does throw.
    fn is_thrown_elsewhere(&self, of: &Use) -> bool {
        let candidates = self.uses.iter().filter(|other| other.thrown == of.thrown).flat_map(|other| &other.candidates);
        candidates
            .into_iter()
            .any(|c| !c.thrown.is_never() && !c.thrown.is_pending() && !is_in_protocol_extension(self.cx, c.decl))
    }

    /// Whether a requirement can do with its default, where an own member for another says exactly what is thrown.
    fn yields_to_typed_throw(&self, of: &Use) -> bool {
        let is_default = |candidate: &Candidate| is_in_protocol_extension(self.cx, candidate.decl);
        let is_typed = |it: &Candidate| !is_default(it) && !it.thrown.is_never() && it.thrown != Ty::any_error();
        let mut others = self.uses.iter().filter(|other| other.thrown == of.thrown).flat_map(|other| &other.candidates);
        of.candidates.iter().any(is_default) && others.any(is_typed)
    }

    /// Whether a type meets the constraints that are directly on an associated type.
    fn admits(&self, name: Ustr, ty: Ty, bindings: &Bindings) -> bool {
        let on_name = self.constraints.iter().filter(|(requirement, _)| {
            !matches!(requirement, Requirement::SameType(..)) && self.as_unknown(requirement.subject()) == Some(name)
        });
        on_name.into_iter().all(|&(requirement, signature)| {
            self.holds(
                requirement.map(|part| if self.as_unknown(part) == Some(name) { ty } else { part }),
                bindings,
                signature,
            )
        })
    }

    /// Every possible binding of an unbound name, best first.
    fn choices(&self, bindings: &Bindings) -> Vec<Choice> {
        let mut choices: Vec<Choice> = Vec::new();
        let mut add = |name: Ustr, ty: Ty, evidence: Evidence, is_only: bool| {
            let position = choices.iter().position(|c| (c.name, c.ty, c.evidence) == (name, ty, evidence));
            let position = position.unwrap_or_else(|| {
                choices.push(Choice { name, ty, evidence, votes: (0, 0) });
                choices.len() - 1
            });
            choices[position].votes.0 += u32::from(is_only);
            choices[position].votes.1 += 1;
        };
        for &(requirement, signature) in &self.constraints {
            if let Requirement::SameType(left, right) = requirement.map(|ty| self.resolve(ty, bindings, signature)) {
                let mut found = Vec::new();
                self.equate(left, right, &mut found);
                for (name, ty) in found.into_iter().filter(|(_, ty)| !ty.has_error()) {
                    // An equation between two unknowns is no evidence until one of them is known. Nor is one that
                    // only holds for some of the type's arguments.
                    let [here, always] = [signature, self.signature_of(name)].map(|it| self.cx.reduce(self.base, it));
                    add(
                        name,
                        self.in_general(name, ty, signature),
                        if ty.has_pending() || here != always { Evidence::Equation } else { Evidence::SameType },
                        false,
                    );
                }
            }
        }
        for of in self.uses.iter().filter(|of| {
            self.unknowns_in(Ty::tuple([of.ty, of.thrown])).iter().any(|&name| bindings.get(name).is_none())
        }) {
            let readings = of.candidates.iter().filter_map(|c| Some((c.decl, self.reading(of, c, bindings)?)));
            let (mut defaults, mut own): (Vec<_>, Vec<_>) =
                readings.partition(|&(decl, _)| is_in_protocol_extension(self.cx, decl));
            // A more generic member matches anything, so it tells little.
            let generality = |&(decl, _): &(DeclId, _)| self.cx.decl(decl).generic_params.len();
            let least = own.iter().map(generality).min();
            own.retain(|reading| Some(generality(reading)) == least);
            for (name, ty) in own.iter().flat_map(|(_, found)| found.iter().copied()) {
                add(name, self.in_general(name, ty, of.signature), Evidence::OwnMember, own.len() == 1);
            }
            defaults.retain(|(_, found)| !found.is_empty());
            // On a tie, a default that applies whatever the associated types are comes first.
            let assumes_unknown =
                |candidate: &Candidate| candidate.conditions.iter().any(|condition| condition.subject().has_pending());
            defaults.sort_by_key(|&(decl, _)| {
                of.candidates.iter().any(|candidate| candidate.decl == decl && assumes_unknown(candidate))
            });
            // The library's defaults are ranked by how often they mention a type; a program's get one vote each.
            defaults.iter_mut().filter(|(decl, _)| decl.module != ModuleId::SWIFT).for_each(|(_, found)| found.dedup());
            for (decl, found) in &defaults {
                let is_best = !defaults.iter().any(|&(other, _)| self.is_more_refined(other, *decl));
                found.iter().for_each(|&(name, ty)| add(name, ty, Evidence::ProtocolExtension, is_best));
            }
        }
        for &name in self.unknowns.iter().filter(|&&name| bindings.get(name).is_none()) {
            for (ty, evidence) in self.fallbacks(name, bindings) {
                let ty = self.resolve(ty, bindings, self.signature_of(name));
                if !self.unknowns_in(ty).contains(&name) {
                    add(name, ty, evidence, false);
                }
            }
        }
        choices.retain(|choice| self.unknowns.contains(&choice.name) && bindings.get(choice.name).is_none());
        choices.sort_by_key(|choice| (choice.evidence, choice.ty.is_pending(), std::cmp::Reverse(choice.votes)));
        choices
    }

    /// The generic parameter of that name, if `ty` is only what a conditional conformance fixes it to.
    fn in_general(&self, name: Ustr, ty: Ty, signature: GenericSignature) -> Ty {
        own_parameter(self.cx, self.nominal, name).filter(|&param| self.cx.reduce(param, signature) == ty).unwrap_or(ty)
    }

    /// Whether one member of a protocol extension is in an extension of a more refined protocol than another.
    fn is_more_refined(&self, member: DeclId, other: DeclId) -> bool {
        let protocols = self.cx.parent_nominal(member).zip(self.cx.parent_nominal(other));
        protocols.is_some_and(|(protocol, base)| protocol != base && self.cx.protocol_implies(protocol, base))
    }

    /// What a name can be when no member says: an alias or default in a protocol, or a type in an outer scope.
    fn fallbacks(&self, name: Ustr, bindings: &Bindings) -> Vec<(Ty, Evidence)> {
        let cx = self.cx;
        let signature = self.signature_of(name);
        let outer = Substitutions::new(&[self.base]);
        let mut protocols = cx.protocols_of(self.base, signature);
        protocols.sort_by_key(|&protocol| std::cmp::Reverse(cx.protocol_closure(protocol).len()));
        let mut found = Vec::new();
        for protocol in protocols {
            let substitute = |ty: Ty| cx.substitute_in(ty, protocol, outer, signature);
            for alias in member_types(cx, protocol, name) {
                let conditions =
                    cx.decl(alias).parent.map(|parent| cx.extension_requirements(parent)).unwrap_or_default();
                if conditions.iter().all(|r| self.holds(r.map(substitute), bindings, signature)) {
                    found.push((substitute(cx.interface_type(alias)), Evidence::ProtocolAlias));
                }
            }
            let Some(associated) = cx.own_associated_type(protocol, name) else { continue };
            let derived = cx.is_known(protocol, Known::CaseIterable).then(|| Ty::array(Ty::protocol_self()));
            found.extend(cx.default_type(associated).or(derived).map(|ty| (substitute(ty), Evidence::Default)));
        }
        let is_written = |candidate: &Candidate| {
            !is_in_protocol_extension(cx, candidate.decl)
                && self.unknowns_in(Ty::tuple([candidate.ty, candidate.thrown])).contains(&name)
        };
        if self.uses.iter().flat_map(|of| &of.candidates).any(is_written) {
            found.extend(self.outer_type(name).map(|ty| (ty, Evidence::Written)));
        }
        found.extend(own_parameter(cx, self.nominal, name).map(|param| (param, Evidence::OwnParameter)));
        let params = cx.generic_params(self.nominal).params;
        found.extend(params.iter().rfind(|param| param.name == name).map(|param| (param.ty(), Evidence::OuterScope)));
        found
    }

    /// What a member that writes the name means by it, if not the associated type: `next() -> Element?` in an
    /// iterator nested in a sequence.
    fn outer_type(&self, name: Ustr) -> Option<Ty> {
        let cx = self.cx;
        let mut enclosing = std::iter::successors(cx.parent_nominal(self.nominal), |&outer| cx.parent_nominal(outer));
        let member = enclosing.find_map(|outer| {
            let param = || cx.generic_params(outer).params.iter().rfind(|p| p.name == name).map(|param| param.ty());
            (member_types(cx, outer, name).next().map(|member| cx.interface_type(member)))
                .or_else(param)
                .or_else(|| cx.concrete_member_type(cx.declared_type(outer), name, GenericSignature::EMPTY))
        });
        let global = cx
            .top_level(name)
            .iter()
            .rfind(|&&decl| cx.decl(decl).kind.is_type() && cx.decl(decl).generic_params.is_empty());
        member.or_else(|| global.map(|&decl| cx.interface_type(decl)))
    }

    fn solve(&self, bindings: Bindings, had_alternative: bool, search: &mut Search) -> Option<Bindings> {
        let choices = if bindings.0.len() == self.unknowns.len() { Vec::new() } else { self.choices(&bindings) };
        let Some(best) = choices.first() else {
            search.attempts += 1;
            if !had_alternative || self.is_solution(&bindings) {
                return Some(bindings);
            }
            search.first.get_or_insert(bindings);
            return None;
        };
        let mut types: Vec<Ty> = Vec::new();
        for choice in choices.iter().filter(|choice| choice.name == best.name) {
            if !types.contains(&choice.ty) && (types.is_empty() || best.evidence != Evidence::SameType) {
                types.push(choice.ty);
            }
        }
        let mut attempt = |ty: Ty| {
            let mut next = bindings.clone();
            next.0.push((best.name, ty));
            (search.attempts < ATTEMPTS).then(|| self.solve(next, had_alternative || types.len() > 1, search)).flatten()
        };
        let (chosen, solution) = types.iter().find_map(|&ty| Some((ty, attempt(ty)?)))?;
        // Nothing decides between overloads that each make a whole conformance, so the name stays unbound.
        let is_tied = |choice: &Choice| {
            choice.evidence == Evidence::OwnMember
                && choice.votes == best.votes
                && best.votes.0 == 0
                && !choice.ty.has_pending()
        };
        let is_open = bindings.0.is_empty() && self.unknowns.len() == 1 && choices.iter().all(is_tied);
        let is_ambiguous =
            is_open && types.iter().skip_while(|&&ty| ty != chosen).skip(1).any(|&ty| attempt(ty).is_some());
        Some(if is_ambiguous { bindings } else { solution })
    }

    fn is_solution(&self, bindings: &Bindings) -> bool {
        let has_witness =
            |of: &Use| of.candidates.iter().any(|candidate| self.reading(of, candidate, bindings).is_some());
        bindings.0.len() == self.unknowns.len()
            && self.constraints.iter().all(|&(requirement, signature)| self.holds(requirement, bindings, signature))
            && self.uses.iter().all(|of| of.candidates.is_empty() || has_witness(of))
    }
}

/// A closure parameter's type as it is anywhere else.
fn as_escaping(ty: Ty) -> Ty {
    ty.as_function().map_or(ty, |function| Ty::function(FunctionType { is_escaping: true, ..*function }))
}
