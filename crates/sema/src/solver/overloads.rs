//! Finding members, narrowing overload sets, and committing to one declaration.

use std::rc::Rc;

use apus_types::{
    DeclFlags, DeclKind, FunctionParam, FunctionType, Known, List, ModuleId, Ownership, Requirement, Ty, TyFlags,
    TyKind,
};
use smallvec::SmallVec;
use ustr::{Ustr, ustr};

use super::arguments::Parameters;
use super::candidates::{Candidate, Home, Shape, is_static};
use super::constraint::{Conversion, Kind, Outcome, Overload, Reason};
use super::dynamic::Rewrite;
use super::key_paths::Access;
use super::score::Penalty;
use super::search::MAX_SIMILAR_OVERLOADS;
use super::system::{Choice, Record, System};
use super::tree::{NodeId, Scope};
use super::variables::as_var;

/// A declaration as one use sees it.
pub struct Instance {
    pub shape: &'static Shape,
    pub args: SmallVec<[Ty; 4]>,
    /// The instance type of the base, once opened or looked through.
    pub base: Option<Ty>,
}

impl System<'_> {
    pub fn require_member(&mut self, node: NodeId, base: Ty) -> Outcome {
        let base = self.vars.resolve(base);
        if as_var(base.metatype_instance().unwrap_or(base)).is_some() {
            return self.suspend(node, Kind::Member { base });
        }
        let Some(reference) = self.tree.reference(node) else { return Ok(()) };
        self.chosen[node.index()] = None;
        if let Some(element) =
            base.as_tuple().into_iter().flatten().find(|element| element.label == Some(reference.name))
        {
            self.grant_access(node, |_| Access::Value)?;
            return self.use_value(node, element.ty, false);
        }
        if let Some(path) = self.applied_key_path(node, base) {
            return self.apply_key_path(node, base, path);
        }
        let mut candidates = self.members(base, reference.name, false);
        if let Some(instance) = base.metatype_instance().filter(|_| self.tree.is_implicit_member(node)) {
            let payload = super::relate::without_optionals(instance);
            if as_var(payload).is_some() && candidates.is_empty() {
                return self.suspend(node, Kind::Member { base });
            }
            if payload != instance && as_var(payload).is_none() {
                candidates.extend(self.members(Ty::metatype(payload), reference.name, true));
            }
            candidates.retain(|candidate| candidate.shape.is_static());
        }
        if let TyKind::Metatype(instance) = *base.kind()
            && candidates.is_empty()
            && self.facts.has_member_type(instance, reference.name)
        {
            let name = apus_syntax::ast::Ident { name: reference.name, span: reference.span };
            let ty = match instance.has_var() {
                true => self.associated(node, instance, reference.name)?,
                false => self.open_holes(
                    node,
                    self.facts.resolver.resolve_member_type(
                        self.facts.scope,
                        instance,
                        name,
                        &[],
                        &mut super::prepare::holes(),
                    ),
                )?,
            };
            self.record(node, Record::MemberType(ty));
            return self.use_value(node, Ty::metatype(ty), false);
        }
        if let Some((nominal, args)) =
            base.metatype_instance().and_then(Ty::as_nominal).filter(|_| candidates.is_empty())
            && let Some(position) =
                super::prepare::find_integer(&self.facts.cx.generic_params(nominal).params, reference.name)
        {
            self.record(node, Record::MemberType(args[position]));
            return self.use_value(node, self.facts.known_type(Known::Int), false);
        }
        let is_dynamic_subscript = reference
            .arguments
            .iter()
            .flatten()
            .any(|argument| argument.label.is_some_and(|label| label == "dynamicMember"));
        // A subscript may be that of a key path's root even if the type has some of its own.
        let is_plain_subscript = reference.name == "subscript" && !is_dynamic_subscript;
        let is_for_lookup = |candidate: &Candidate| candidate.shape.decl.labels().eq([Some(ustr("dynamicMember"))]);
        let is_missing = candidates.is_empty() || (is_plain_subscript && candidates.iter().all(is_for_lookup));
        if (is_missing || is_plain_subscript) && !is_dynamic_subscript {
            let arguments = reference.arguments.as_deref().unwrap_or_default();
            let fits = |it: &Candidate| it.shape.parameters().is_some_and(|own| own.match_arguments(arguments).is_ok());
            let rewrite = self.facts.dynamic_member(base, reference.name);
            let rewrite = rewrite
                .map(|it| if !is_missing && candidates.iter().any(fits) { Rewrite::ShadowedSubscript } else { it });
            self.rewrites.extend(rewrite.map(|rewrite| (node, rewrite)));
        }
        if is_missing {
            return Reason::NoMember(base).at(node);
        }
        self.mark_unusable_mutators(node, &mut candidates);
        self.require_one_of(node, Some(base), candidates.into(), false)
    }

    /// The members of a value, which may be a type.
    pub fn members(&self, base: Ty, name: Ustr, is_in_payload: bool) -> Vec<Candidate> {
        let facts = &self.facts;
        let instance = base.metatype_instance();
        if matches!(base.kind(), TyKind::Metatype(instance) if instance.is_existential()) {
            return Vec::new();
        }
        let mut decls = facts.resolver.lookup_member(facts.scope, instance.unwrap_or(base), name);
        decls.retain(|&decl| !facts.cx.decl(decl).kind.is_type());

        decls.retain(|&decl| {
            let decl = facts.cx.decl(decl);
            if instance.is_some() { is_static(decl) || decl.kind == DeclKind::Func } else { !is_static(decl) }
        });
        decls.into_iter().map(|decl| Candidate { shape: facts.shape(decl), is_in_payload, handicap: None }).collect()
    }

    pub fn require_one_of(
        &mut self,
        node: NodeId,
        base: Option<Ty>,
        mut candidates: Rc<[Candidate]>,
        is_indirect: bool,
    ) -> Outcome {
        if let Some(labels) = self.tree.reference(node).and_then(|reference| reference.labels).filter(|_| !is_indirect)
        {
            candidates =
                candidates.iter().copied().filter(|c| c.shape.decl.labels().eq(labels.iter().copied())).collect();
        }
        if candidates.iter().any(|candidate| candidate.shape.ty.has_error()) && !self.tree.is_operator(node) {
            return Reason::AlreadyReported.at(node);
        }
        if candidates.len() > 1
            && !self.tree.is_operator(node)
            && candidates.iter().any(|candidate| candidate.shape.is_async())
        {
            candidates = self.suiting_context(node, &candidates);
        }
        let needs_sendable = |&Candidate { shape, .. }: &Candidate| {
            let is_sendable = |it: &Requirement| matches!(*it, Requirement::Conforms(_, protocol) if self.facts.cx.is_known(protocol, Known::Sendable));
            shape.id.module != ModuleId::SWIFT && shape.requirements.iter().any(is_sendable)
        };
        self.weighs_sendable |= candidates.len() > 1 && candidates.iter().any(needs_sendable);
        // The library's overload sets are not those that swiftc counts.
        let is_plain_generic = |&Candidate { shape, .. }: &Candidate| {
            shape.is_generic()
                && !shape.is_penalized()
                && shape.id.module != ModuleId::SWIFT
                && shape.params.is_some_and(|params| {
                    params
                        .iter()
                        .all(|param| super::relate::without_optionals(param.ty) == param.ty && param.ty != Ty::any())
                })
        };
        let is_generic_pair = candidates.len() == 2 && candidates.iter().all(is_plain_generic);
        self.require_overload(node, Overload { base, candidates, is_indirect, is_generic_pair, pruned_at: 0 })
    }

    /// Of two overloads that differ only in being `async`, favors the one that the surrounding code is. In asynchronous
    /// code, those whose closure parameters differ in that too are left to the closure.
    fn suiting_context(&self, node: NodeId, candidates: &[Candidate]) -> Rc<[Candidate]> {
        let closure = self.tree.closure_around(node).and_then(|closure| self.type_of(closure).as_function());
        let is_async = closure.map_or(self.host.is_async(), |function| function.is_async);
        let is_twin = |a: &Shape, b: &Shape| {
            a.is_async() != b.is_async()
                && a.decl.labels().eq(b.decl.labels())
                && a.params.is_some_and(|params| {
                    params.iter().zip(b.params.unwrap_or_default()).all(|(x, y)| {
                        self.facts.may_equal(x.ty, y.ty)
                            && (!is_async
                                || x.ty.as_function().map(|f| f.is_async) == y.ty.as_function().map(|f| f.is_async))
                    })
                })
        };
        let suits = |candidate: &Candidate| {
            candidate.shape.is_async() == is_async
                || !candidates.iter().any(|other| is_twin(candidate.shape, other.shape))
        };
        let handicap =
            |candidate: &Candidate| candidate.handicap.or((!suits(candidate)).then_some(Penalty::WrongEffect));
        candidates.iter().map(|candidate| Candidate { handicap: handicap(candidate), ..*candidate }).collect()
    }

    pub fn require_overload(&mut self, node: NodeId, mut overload: Overload) -> Outcome {
        if let [only] = *overload.candidates {
            return self.choose(node, &overload, only);
        }
        let site = self.describe_use(node, &overload);
        let digest = site.digest();
        if digest == overload.pruned_at {
            return self.suspend(node, Kind::Overload(overload));
        }
        let mut viable: SmallVec<[Candidate; 8]> = SmallVec::new();
        let mut favored: SmallVec<[Candidate; 2]> = SmallVec::new();
        for &candidate in overload.candidates.iter() {
            let Some(suitability) = self.suitability(&site, candidate) else { continue };
            if site.is_operator && !self.facts.resolver.is_accessible(candidate.shape.id, self.facts.scope) {
                continue;
            }
            viable.push(candidate);
            if self.search.is_greedy() && self.is_favored(&site, candidate, suitability) {
                favored.push(candidate);
            }
        }
        // A conditional member keeps a plain one from being the clear choice, but may yet turn out not to apply.
        if matches!(*favored, [only] if !site.is_operator && !only.shape.requirements.is_empty()) {
            favored.clear();
        }
        if favored.is_empty() && viable.len() > 1 && self.search.is_greedy() {
            favored
                .extend(self.homogeneous_operator(&site, &viable).or_else(|| self.collection_operator(&site, &viable)));
        }
        match (&*viable, &*favored) {
            ([], _) => match self.only_match_by_labels(node, &overload) {
                // Trying it gives a more precise reason.
                Some(only) => self.choose(node, &overload, only),
                None => Reason::NoOverload { base: overload.base, is_indirect: overload.is_indirect }.at(node),
            },
            (&[only], _) | (_, &[only]) => self.choose(node, &overload, only),
            _ => {
                if viable.len() < overload.candidates.len() {
                    overload.candidates = viable.as_slice().into();
                }
                overload.pruned_at = digest;
                self.suspend(node, Kind::Overload(overload))
            }
        }
    }

    fn only_match_by_labels(&self, node: NodeId, overload: &Overload) -> Option<Candidate> {
        let arguments = self.tree.arguments(node).filter(|_| !self.tree.is_operator(node))?;
        let matching = overload.candidates.iter().filter(|candidate| {
            candidate.shape.parameters().is_some_and(|parameters| parameters.match_arguments(arguments).is_ok())
        });
        let matching: Vec<_> = matching.copied().collect();
        let is_few = |first: &Candidate| {
            matching.len() == 1 || matching.len() <= MAX_SIMILAR_OVERLOADS && first.shape.decl.kind == DeclKind::Func
        };
        matching.first().copied().filter(is_few)
    }

    /// Binds the generic parameters of a declaration: those of its context to what the base says, the rest to variables.
    pub fn instantiate(&mut self, node: NodeId, shape: &'static Shape, base: Option<Ty>) -> Outcome<Instance> {
        let facts = self.facts;
        let mut args: SmallVec<[Ty; 4]> = SmallVec::new();
        if let Some(base) = base {
            let context = facts.cx.context_substitutions(base, shape.id, facts.signature);
            let Some(context) = context else { return Reason::NoMember(base).at(node) };
            for arg in context {
                args.push(self.without_open_members(node, arg)?);
            }
        } else if shape.home == Home::Free {
            let outer = &shape.signature.params[..shape.outer_params];
            args.extend(outer.iter().map(|param| facts.cx.reduce(param.argument(), facts.signature)));
        }
        while args.len() < shape.signature.params.len() {
            args.push(self.vars.fresh());
        }
        self.open_requirements(node, &shape.requirements, shape.signature, &args)?;
        if shape.is_generic() {
            self.default_thrown_types(node, shape, &args)?;
        }
        Ok(Instance { shape, args, base })
    }

    /// A generic error type that no argument mentions is `Never`.
    fn default_thrown_types(&mut self, node: NodeId, shape: &Shape, args: &[Ty]) -> Outcome {
        let thrown =
            shape.params.unwrap_or_default().iter().filter_map(|param| param.ty.as_function()).map(|f| f.thrown);
        for position in thrown.filter_map(|thrown| shape.signature.position_of(thrown)) {
            self.require(node, Kind::Default { ty: args[position], default: Ty::never() })?;
        }
        Ok(())
    }

    /// Commits the node to one declaration.
    pub fn choose(&mut self, node: NodeId, overload: &Overload, candidate: Candidate) -> Outcome {
        let shape = candidate.shape;
        let is_curried = shape.is_curried_on(overload.base);
        self.chosen[node.index()] = Some(shape);
        self.penalize_choice(node, candidate, is_curried);
        self.grant_access(node, |facts| facts.access(shape))?;
        // The root of a key path is a value like any other, even if it is a type or an existential.
        let is_any_value = shape.decl.kind == DeclKind::Subscript
            && shape.is_in_protocol()
            && shape.owner == self.facts.key_path_root();
        let mut opened: SmallVec<[Ty; 1]> = SmallVec::new();
        let mut base = overload.base.map(|base| self.vars.resolve(base));
        if candidate.is_in_payload {
            base = base.and_then(Ty::metatype_instance).map(|ty| Ty::metatype(super::relate::without_optionals(ty)));
        }
        if let (Some(existential), Some(operand)) = (base.filter(|base| base.is_existential()), self.tree.base(node))
            && (shape.is_in_protocol() || shape.decl.kind == DeclKind::Init || shape.result.has_dynamic_self())
            && !is_any_value
        {
            opened.push(self.open_existential(operand, existential));
            base = opened.first().copied();
        }
        let instance = self.instantiate(
            node,
            shape,
            base.map(|base| base.metatype_instance().filter(|_| !is_any_value).unwrap_or(base)),
        )?;
        let substitutions = List::new(&instance.args);
        self.record(
            node,
            Record::Choice(Choice { decl: shape.id, substitutions, base, is_indirect: overload.is_indirect }),
        );

        let is_called = self.tree.arguments(node).is_some() && !is_curried;
        let Some(parameters) = shape.parameters().filter(|_| is_called) else {
            return self.use_declaration(node, &instance, is_curried, &opened);
        };
        if !opened.is_empty() && shape.id.module != ModuleId::SWIFT && !shape.signature.has_packs() {
            // No argument can be written for a parameter such as `KeyPath<Self, T>`.
            for param in parameters.types.iter().filter(|param| param.ty.nominal_decl().is_some()) {
                let ty = self.open(node, param.ty, shape.signature, &instance.args)?;
                self.close(node, ty, &opened)?;
            }
        }
        opened.extend(self.pass_arguments(node, parameters, Some(&instance))?);
        let own = self.types[node.index()];
        if self.tree.reference(node).is_some_and(|reference| matches!(reference.scope, Scope::Delegate { .. })) {
            return self.produce(node, Ty::void(), own);
        }
        let result = self.result_type(node, &instance)?;
        let result = self.close(node, result, &opened)?;
        match shape.decl.has(DeclFlags::IMPLICITLY_UNWRAPPED) {
            true => self.require_unwrappable(node, result, own),
            false => self.produce(node, result, own),
        }
    }

    fn penalize_choice(&mut self, node: NodeId, candidate: Candidate, is_curried: bool) {
        let shape = candidate.shape;
        let penalties = [
            (shape.decl.has(DeclFlags::UNAVAILABLE), Penalty::Unavailable),
            (self.tree[node].is_mutated && shape.is_read_only() && shape.is_in_protocol(), Penalty::LastResort),
            (is_curried || shape.decl.has(DeclFlags::DISFAVORED_OVERLOAD), Penalty::Disfavored),
            (candidate.is_in_payload, Penalty::MemberThroughOptional),
            (shape.decl.kind == DeclKind::Func && self.tree.arguments(node).is_none(), Penalty::UnappliedFunction),
        ];
        let applying = penalties.into_iter().filter_map(|(applies, penalty)| applies.then_some(penalty));
        applying.chain(candidate.handicap).for_each(|penalty| self.penalize(penalty));
    }

    fn result_type(&mut self, node: NodeId, instance: &Instance) -> Outcome<Ty> {
        let result = self.open(node, instance.shape.result, instance.shape.signature, &instance.args)?;
        Ok(result_for_base(instance.shape, result, instance.base.map(|base| self.tree.dynamic_self(node, base))))
    }

    /// Erases the contents of the existentials that were opened for a node from the type of its value.
    fn close(&mut self, node: NodeId, ty: Ty, opened: &[Ty]) -> Outcome<Ty> {
        opened.iter().try_fold(ty, |ty, &opened| {
            let erased = self.facts.erase_opened(self.vars.resolve(ty), opened);
            erased.map_or(Reason::Unerasable(ty).at(node), Ok)
        })
    }

    /// A variable, or a function that is not being called.
    fn use_declaration(&mut self, node: NodeId, instance: &Instance, is_curried: bool, opened: &[Ty]) -> Outcome {
        let shape = instance.shape;
        let mut ty = self.result_type(node, instance)?;
        if shape.params.is_some() {
            let function = self.open(node, shape.ty, shape.signature, &instance.args)?;
            ty = function.as_function().map_or(function, |function| {
                Ty::function(self.facts.function_value(shape, FunctionType { result: ty, ..*function }, instance.base))
            });
        }
        if let Some(base) = instance.base.filter(|_| is_curried) {
            ty = Ty::function(self.facts.unapplied_method(base, ty));
        }
        let ty = self.close(node, ty, opened)?;
        self.use_value(node, ty, shape.params.is_none() && shape.decl.has(DeclFlags::IMPLICITLY_UNWRAPPED))
    }

    /// The node's name stands for a value, which the node may go on to call.
    fn use_value(&mut self, node: NodeId, ty: Ty, is_unwrappable: bool) -> Outcome {
        let own = self.types[node.index()];
        match self.tree.arguments(node) {
            Some(_) => self.require_call(node, ty.optional_payload().filter(|_| is_unwrappable).unwrap_or(ty)),
            None if is_unwrappable => self.require_unwrappable(node, ty, own),
            None => self.produce(node, ty, own),
        }
    }

    /// The node calls a function value, a type, or a value with `callAsFunction`.
    pub fn require_call(&mut self, node: NodeId, callee: Ty) -> Outcome {
        if let Some(closure) = self.vars.free(callee).and_then(|var| self.vars.info(var).closure) {
            let context = self.inout_context(node, closure);
            self.resolve_closure(closure, context)?;
        }
        let callee = self.vars.resolve(callee);
        let callee = self.facts.isolated_function(callee).unwrap_or(callee);
        if let Some(function) = callee.as_function() {
            self.pass_arguments(node, Parameters { types: &function.params, decls: &[] }, None)?;
            return self.produce(node, function.result, self.types[node.index()]);
        }
        if as_var(callee.metatype_instance().unwrap_or(callee)).is_some() {
            return self.suspend(node, Kind::Apply { callee });
        }
        let name = if callee.metatype_instance().is_some() { "init" } else { "callAsFunction" };
        let candidates = self.members(callee, ustr(name), false);
        if candidates.is_empty() {
            let rewrite = self.facts.dynamic_call(callee, self.tree.arguments(node).unwrap_or_default());
            self.rewrites.extend(rewrite.map(|rewrite| (node, rewrite)));
            return Reason::NotCallable(callee).at(node);
        }
        self.require_one_of(node, Some(callee), candidates.into(), true)
    }

    /// For a closure that is called on the spot with `&place`: a function type that says which parameters are `inout`.
    fn inout_context(&mut self, call: NodeId, closure: NodeId) -> Option<Ty> {
        let (tree, arguments) = (self.tree, self.tree.arguments(call)?);
        if tree.closure(closure)?.params.len() != arguments.len()
            || !arguments.iter().any(|argument| tree.is_inout(argument.value))
        {
            return None;
        }
        let param = |argument: &super::tree::Argument| FunctionParam {
            ownership: if tree.is_inout(argument.value) { Ownership::InOut } else { Ownership::Borrowed },
            ..FunctionParam::new(self.vars.fresh())
        };
        let params: Vec<_> = arguments.iter().map(param).collect();
        Some(Ty::function(FunctionType::new(params, self.vars.fresh())))
    }

    /// Relates each argument to its parameter. Gives the contents of the existentials that this opens.
    fn pass_arguments(
        &mut self,
        node: NodeId,
        parameters: Parameters,
        callee: Option<&Instance>,
    ) -> Outcome<SmallVec<[Ty; 1]>> {
        let arguments = self.tree.arguments(node).unwrap_or_default();
        let Ok(matching) = parameters.match_arguments(arguments) else {
            let function = || Ty::function(FunctionType::new(parameters.types.iter().copied(), Ty::void()));
            return Reason::Arguments(callee.map(|callee| callee.shape.id).ok_or_else(function)).at(node);
        };
        let is_operator = self.tree.is_operator(node);
        let mut opened: SmallVec<[Ty; 1]> = SmallVec::new();
        // Closures go last, so that their bodies see what the other arguments tell.
        let mut closures: SmallVec<[(NodeId, usize, Ty, Conversion); 2]> = SmallVec::new();
        for (position, (param, range)) in parameters.types.iter().zip(matching).enumerate() {
            if param.ty.is_pack_expansion() {
                self.pass_pack(node, param.ty, &arguments[range], callee)?;
                continue;
            }
            if range.is_empty() {
                if let Some(callee) =
                    callee.filter(|callee| param.ty.has_param() && !callee.args.is_empty() && !param.is_variadic)
                    && let Some(default) = self.host.default_argument_type(callee.shape.id, position)
                {
                    let declared = self.open(node, param.argument_type(), callee.shape.signature, &callee.args)?;
                    self.equate(node, declared, default)?;
                }
                continue;
            }
            let declared = param.argument_type();
            let to = callee.map_or(Ok(declared), |c| self.open(node, declared, c.shape.signature, &c.args))?;
            let to = callee
                .and_then(|callee| callee.base)
                .filter(|_| declared.has_dynamic_self())
                .map_or(to, |base| to.with_dynamic_self(base));
            for written in &arguments[range] {
                let argument = written.value;
                let mut from = self.type_of(argument);
                let mut how = if is_operator { Conversion::Operand } else { Conversion::Argument };
                if let Some(callee) = callee.filter(|callee| callee.shape.is_generic()) {
                    if self.opens(callee.shape, position, written) {
                        from = self.open_existential(argument, from);
                        opened.push(from);
                    } else if !is_operator {
                        how = super::opening::argument_conversion(callee.shape, position);
                    }
                }
                let mut to = to;
                if callee.is_some_and(|callee| callee.shape.decl.attribute("_extern").is_some()) {
                    how = Conversion::CArgument;
                    if self.tree.is_inout(argument) {
                        to = self.c_parameter_for(from, true, to);
                    }
                }
                match (param.is_inout(), self.tree.is_inout(argument)) {
                    (true, false) if !is_operator => return Reason::MissingInOut(to).at(argument),
                    (true, _) => self.produce(argument, from, to)?,
                    (false, true) => self.convert_inout(argument, from, to)?,
                    (false, false) if self.tree.closure(argument).is_some() => {
                        if param.is_autoclosure {
                            self.penalize(Penalty::ValueToPointer);
                        }
                        closures.push((argument, position, to, how))
                    }
                    (false, false) => self.convert(argument, from, to, how)?,
                }
            }
        }
        for (closure, position, to, how) in closures {
            self.builder = None;
            if let Some(callee) = callee
                && let Some(builder) = self.facts.resolver.parameter_result_builder(callee.shape.id, position)
            {
                self.builder = Some((closure, self.open(node, builder, callee.shape.signature, &callee.args)?));
            }
            let contents =
                callee.and_then(|callee| callee.base).filter(|base| matches!(base.kind(), TyKind::Opened { .. }));
            let to = opened.iter().copied().chain(contents).fold(to, |to, opened| self.taking_existentials(to, opened));
            self.convert(closure, self.type_of(closure), to, how)?;
        }
        Ok(opened)
    }

    /// A closure that is handed the contents of an opened existential receives them as an existential again.
    fn taking_existentials(&self, closure: Ty, opened: Ty) -> Ty {
        let Some(function) = self.vars.resolve(closure).as_function() else { return closure };
        let erase = |param: FunctionParam| {
            let erased = self.facts.erase_opened(param.ty, opened).filter(|_| !param.is_inout());
            FunctionParam { ty: erased.unwrap_or(param.ty), ..param }
        };
        Ty::function(FunctionType { params: function.params.map(erase), ..*function })
    }
}

/// The result of a member for the base that it is used on, which may be a subclass of its own type.
pub fn result_for_base(shape: &Shape, result: Ty, base: Option<Ty>) -> Ty {
    match base {
        Some(base) if shape.decl.kind == DeclKind::Init => {
            if shape.decl.has(DeclFlags::FAILABLE) {
                Ty::optional(base)
            } else {
                base
            }
        }
        Some(base) if shape.result.flags().contains(TyFlags::DYNAMIC_SELF) => result.with_dynamic_self(base),
        _ => result,
    }
}
