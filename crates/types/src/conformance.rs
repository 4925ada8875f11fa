//! Finding conformances and their witnesses, and checking requirements.

use ustr::Ustr;

use crate::file::{Records, Section};
use crate::memo::{Memo, Nesting, mark_provisional};
use crate::{
    Conformance, ConformanceRef, Context, DeclFlags, DeclId, DeclKind, GenericParam, GenericSignature, Known, List,
    Requirement, Substitutions, Ty, TyFlags, TyKind, Witness,
};

#[derive(Default)]
pub(crate) struct ConformanceCaches {
    tables: Memo<DeclId, &'static [Conformance]>,
    associated: Memo<(DeclId, Ustr), Option<Conformance>>,
    conditions: Memo<DeclId, List<Requirement>>,
    conforms: Memo<(Ty, DeclId, GenericSignature), bool>,
    type_witnesses: Memo<(DeclId, Ustr), Ty>,
    value_witnesses: Memo<(Conformance, DeclId), Option<Witness>>,
}

impl ConformanceCaches {
    pub(crate) fn forget(&self, nominal: DeclId) {
        if self.tables.get(&nominal).is_some() {
            self.forget_all();
        }
    }

    pub(crate) fn forget_all(&self) {
        self.tables.clear();
        self.associated.clear();
        self.conforms.clear();
    }
}

impl Context {
    /// The conformances that a struct, enum or class states or implies, apart from those of its superclass.
    pub fn conformances(&self, nominal: DeclId) -> &'static [Conformance] {
        self.conformances.tables.get_or(nominal, || self.build_conformance_table(nominal).leak())
    }

    /// Within a module a stated conformance beats an implied one, and an unconditional context implies first.
    /// An earlier module wins, unless it only says that a marker such as `Sendable` is unavailable.
    fn build_conformance_table(&self, nominal: DeclId) -> Vec<Conformance> {
        let mut table: Vec<Conformance> = Vec::new();
        if self.is_protocol(nominal) {
            return table;
        }
        let superclass = self.superclass_decl(nominal);
        let mut add = |protocol: DeclId, context: DeclId| {
            let is_denial = |context: DeclId| {
                self.decl(protocol).has(DeclFlags::MARKER) && self.decl(context).has(DeclFlags::UNAVAILABLE)
            };
            table.retain(|known| {
                known.protocol != protocol || known.context.module == context.module || !is_denial(known.context)
            });
            let is_inherited = superclass.is_some_and(|class| self.nominal_conformance(class, protocol).is_some());
            if !is_inherited && table.iter().all(|known| known.protocol != protocol) {
                table.push(Conformance { nominal, protocol, context });
            }
        };
        let mut contexts: Vec<DeclId> = [nominal].iter().chain(self.extensions(nominal)).copied().collect();
        for contexts in contexts.chunk_by_mut(|a, b| a.module == b.module) {
            contexts.sort_by_key(|&context| self.decl(context).has(DeclFlags::CONSTRAINED));
            let stated = || contexts.iter().flat_map(|&c| self.inherited_protocols(c).into_iter().map(move |p| (p, c)));
            stated().for_each(|(protocol, context)| add(protocol, context));
            // The least refined protocols imply first: their conditions are the weakest.
            let mut implying: Vec<(DeclId, DeclId)> = stated().collect();
            implying.sort_by_key(|&(protocol, context)| {
                (self.decl(context).has(DeclFlags::CONSTRAINED), self.protocol_closure(protocol).len())
            });
            for (protocol, context) in implying {
                self.protocol_closure(protocol).iter().for_each(|&implied| add(implied, context));
            }
        }
        table
    }

    /// The conformances that belong to one type declaration or extension.
    pub fn context_conformances(&self, context: DeclId) -> impl Iterator<Item = Conformance> + use<> {
        let table = self.context_nominal(context).map_or(&[][..], |nominal| self.conformances(nominal));
        table.iter().copied().filter(move |conformance| conformance.context == context)
    }

    /// The conformance of a nominal type or of one of its superclasses.
    pub fn nominal_conformance(&self, nominal: DeclId, protocol: DeclId) -> Option<Conformance> {
        self.class_chain(nominal).flat_map(|class| self.conformances(class)).find(|c| c.protocol == protocol).copied()
    }

    /// The first of a type's own conformances whose protocol declares an associated type of that name.
    pub fn associated_conformance(&self, nominal: DeclId, name: Ustr) -> Option<Conformance> {
        self.conformances.associated.get_or((nominal, name), || {
            self.conformances(nominal).iter().find(|c| self.own_associated_type(c.protocol, name).is_some()).copied()
        })
    }

    /// Why a reduced type would conform. Conditional requirements are not checked; `conforms` does that.
    pub fn conformance(&self, ty: Ty, protocol: DeclId, signature: GenericSignature) -> Option<ConformanceRef> {
        if self.decl(protocol).has(DeclFlags::MARKER) {
            // Only copyability is checked: any type satisfies the other markers.
            let holds = !self.is_known(protocol, Known::Copyable) || self.is_copyable(ty, signature);
            return holds.then_some(ConformanceRef::Builtin);
        }
        match *ty.kind() {
            TyKind::Nominal { decl, .. } => {
                let conformance = self.nominal_conformance(decl, protocol)?;
                let (_, args) = self.upcast(ty, conformance.nominal, signature)?.as_nominal()?;
                Some(ConformanceRef::Concrete { conformance, args })
            }
            TyKind::Error => Some(ConformanceRef::Builtin),
            TyKind::Existential(_) => {
                (protocol == DeclId::ERROR && ty == Ty::any_error()).then_some(ConformanceRef::Builtin)
            }
            TyKind::DynamicSelf(class) => self.conformance(class, protocol, signature),
            _ if ty.is_abstract() => {
                let bounds = self.abstract_bounds(ty, signature);
                let inherited = bounds.superclass.and_then(|class| self.conformance(class, protocol, signature));
                inherited.or_else(|| bounds.protocols.contains(&protocol).then_some(ConformanceRef::Abstract))
            }
            _ => None,
        }
    }

    /// What the signature of an extension adds to that of the type it extends.
    pub fn extension_requirements(&self, context: DeclId) -> List<Requirement> {
        if self.decl(context).kind != DeclKind::Extension {
            return List::EMPTY;
        }
        self.conformances.conditions.get_or(context, || {
            let base =
                self.extended_nominal(context).map(|nominal| self.generic_signature(nominal)).unwrap_or_default();
            let requirements = self.generic_signature(context).requirements.into_iter();
            requirements.filter(|requirement| !base.requirements.contains(requirement)).collect()
        })
    }

    /// What must hold for a conformance to apply to its nominal type with the arguments `args`.
    pub fn conditional_requirements(
        &self,
        conformance: Conformance,
        args: Substitutions,
        signature: GenericSignature,
    ) -> Vec<Requirement> {
        let conditions = self.extension_requirements(conformance.context).into_iter();
        conditions
            .map(|r| self.substitute_requirement(r, self.generic_params(conformance.nominal), args, signature))
            .collect()
    }

    /// Whether a reduced type conforms, conditions included. A solver variable is assumed to.
    pub fn conforms(&self, ty: Ty, protocol: DeclId, signature: GenericSignature) -> bool {
        let compute = || match *ty.root().kind() {
            TyKind::Var(_) => true,
            _ if ty.is_pending() => true,
            TyKind::Pack(elements) => elements.iter().all(|&element| self.conforms(element, protocol, signature)),
            TyKind::PackExpansion { pattern, .. } => self.conforms(pattern, protocol, signature),
            _ => match self.conformance(ty, protocol, signature) {
                Some(ConformanceRef::Concrete { conformance, args }) => Nesting::enter().is_some_and(|_nesting| {
                    let conditions = self.conditional_requirements(conformance, args, signature);
                    conditions.into_iter().all(|condition| self.satisfies(condition, signature))
                }),
                found => found.is_some(),
            },
        };
        if ty.has_var() {
            return compute();
        }
        let relevant = if ty.has_param() { signature } else { GenericSignature::EMPTY };
        self.conformances.conforms.get_or((ty, protocol, relevant), compute)
    }

    /// Whether a requirement on reduced types holds. One that turns on a variable or an error is assumed to.
    pub fn satisfies(&self, requirement: Requirement, signature: GenericSignature) -> bool {
        let is_unknown = |ty: Ty| ty.flags().intersects(TyFlags::VAR | TyFlags::ERROR | TyFlags::PENDING);
        if let Some(parts) = requirement.per_element() {
            return parts.into_iter().all(|part| self.satisfies(part, signature));
        }
        match requirement {
            Requirement::Conforms(ty, protocol) => self.conforms(ty, protocol, signature),
            _ if is_unknown(requirement.subject()) || requirement.constraint().is_some_and(is_unknown) => true,
            Requirement::SameType(left, right) => left == right,
            Requirement::Superclass(ty, class) => !ty.is_existential() && self.is_subclass(ty, class, signature),
            // An existential that carries witness tables is more than a reference.
            Requirement::AnyObject(ty) => {
                ty == Ty::any_object() || (!ty.is_existential() && self.is_class_bound(ty, signature))
            }
            Requirement::SameShape(left, right) => left.pack_shape() == right.pack_shape(),
        }
    }

    /// The first requirement of `required` that the substitutions do not meet, substituted.
    pub fn unsatisfied_requirement(
        &self,
        required: GenericSignature,
        substitutions: Substitutions,
        signature: GenericSignature,
    ) -> Option<Requirement> {
        let requirements = required.requirements.into_iter();
        requirements
            .map(|requirement| self.substitute_requirement(requirement, required, substitutions, signature))
            .find(|&requirement| !self.satisfies(requirement, signature))
    }

    /// The associated type of that name of a type's own conformances, in terms of its generic parameters.
    /// All the associated types of one name have the same witness.
    pub fn type_witness(&self, nominal: DeclId, name: Ustr) -> Option<Ty> {
        if let Some(witness) = self.conformances.type_witnesses.get(&(nominal, name)) {
            return Some(witness);
        }
        let witness = match self.module_file(self.associated_conformance(nominal, name)?.context.module) {
            Some(file) => file.read(Section::TypeWitness, &(nominal, name)),
            None => self.provider.get()?.type_witness(nominal, name),
        };
        if witness?.has_pending() {
            mark_provisional();
            return witness;
        }
        Some(self.conformances.type_witnesses.insert((nominal, name), witness?))
    }

    /// What satisfies a requirement declared in `conformance.protocol`. `None` after an error.
    pub fn value_witness(&self, conformance: Conformance, requirement: DeclId) -> Option<Witness> {
        self.conformances.value_witnesses.get_or((conformance, requirement), || {
            match self.module_file(conformance.context.module) {
                Some(file) => file.read(Section::ValueWitness, &(conformance.nominal, requirement)),
                None => self.provider.get()?.value_witness(conformance, requirement),
            }
        })
    }

    /// The generic context of a witness thunk: that of the conformance, then the requirement's own parameters.
    pub fn witness_signature(&self, conformance: Conformance, requirement: DeclId) -> GenericSignature {
        let outer = self.generic_signature(conformance.context);
        let required = self.generic_signature(requirement);
        let own = required.params.iter().skip(1).map(|&param| GenericParam { depth: outer.next_depth(), ..param });
        let unconstrained = outer.extend(own, []);
        let arguments: Substitutions = [self.declared_type(conformance.nominal)]
            .into_iter()
            .chain(unconstrained.params.iter().skip(outer.params.len()).map(GenericParam::argument))
            .collect();
        let inherited = self.generic_signature(conformance.protocol).requirements;
        let own = required.requirements.into_iter().filter(|requirement| !inherited.contains(requirement));
        unconstrained.extend([], own.map(|r| self.substitute_requirement(r, required, arguments, unconstrained)))
    }

    /// The arguments of a requirement, `Self` first, as its thunk sees them: in terms of `witness_signature`.
    pub fn requirement_substitutions(&self, conformance: Conformance, requirement: DeclId) -> Substitutions {
        let signature = self.witness_signature(conformance, requirement);
        let own = signature.params.iter().skip(self.generic_params(conformance.nominal).params.len());
        let arguments = [self.declared_type(conformance.nominal)].into_iter().chain(own.map(GenericParam::argument));
        arguments.map(|argument| self.reduce(argument, signature)).collect()
    }

    /// The witness that a use of a requirement reaches, if `Self`, the first substitution, has a concrete conformance.
    /// A witness in a protocol extension gets that very `Self`, even when the conformance is a superclass's.
    pub fn resolve_witness(
        &self,
        requirement: DeclId,
        substitutions: Substitutions,
        signature: GenericSignature,
    ) -> Option<Witness> {
        let (&base, own) = substitutions.split_first()?;
        let protocol = self.requirement_protocol(requirement)?;
        let ConformanceRef::Concrete { conformance, args } = self.conformance(base, protocol, signature)? else {
            return None;
        };
        let witness = self.value_witness(conformance, requirement)?;
        let from = self.witness_signature(conformance, requirement);
        let arguments = args.iter().chain(own).copied().collect();
        let mut resolved = self.substitute_all(witness.substitutions, from, arguments, signature).to_vec();
        if self.parent_nominal(witness.decl).is_some_and(|parent| self.is_protocol(parent)) {
            resolved[0] = base;
        }
        Some(Witness { decl: witness.decl, substitutions: List::new(&resolved) })
    }

    /// The conformances to `@rethrows` protocols in a declaration's signature.
    pub fn rethrowing_conformances(&self, decl: DeclId) -> impl Iterator<Item = (Ty, DeclId)> + '_ {
        self.generic_signature(decl).requirements.into_iter().filter_map(|requirement| match requirement {
            Requirement::Conforms(subject, protocol) if self.decl(protocol).attribute("rethrows").is_some() => {
                Some((subject, protocol))
            }
            _ => None,
        })
    }

    /// What a `rethrows` function with no function parameters throws, if all those conformances have one `Failure`.
    pub fn rethrown_failure(&self, decl: DeclId) -> Option<Ty> {
        let function = self.interface_type(decl).as_function().filter(|_| self.decl(decl).has(DeclFlags::RETHROWS))?;
        let mut failures = self.rethrowing_conformances(decl).map(|(subject, protocol)| {
            let name = self.decl(self.associated_type_named(protocol, "Failure".into())?).name;
            Some(self.member_type(subject, name, self.generic_signature(decl)))
        });
        let first = failures.next()??;
        (failures.all(|other| other == Some(first))
            && function.params.iter().all(|param| param.ty.as_function().is_none()))
        .then_some(first)
    }

    /// The functions, initializers, properties and subscripts that a protocol itself requires.
    pub fn value_requirements(&self, protocol: DeclId) -> impl Iterator<Item = DeclId> + '_ {
        self.children(protocol).iter().copied().filter(|&member| !self.decl(member).kind.is_type())
    }

    /// Computes and writes the witnesses of the conformances of one type declaration or extension.
    pub(crate) fn write_witnesses(&self, context: DeclId, writer: &mut Records) {
        for conformance in self.context_conformances(context) {
            let nominal = conformance.nominal;
            for name in self.associated_types(conformance.protocol).iter().map(|&decl| self.decl(decl).name) {
                if self.associated_conformance(nominal, name) == Some(conformance)
                    && let Some(witness) = self.type_witness(nominal, name)
                {
                    writer.write(Section::TypeWitness, &(nominal, name), &witness);
                }
            }
            for requirement in self.value_requirements(conformance.protocol) {
                if let Some(witness) = self.value_witness(conformance, requirement) {
                    writer.write(Section::ValueWitness, &(nominal, requirement), &witness);
                }
            }
        }
    }
}
