//! Calling a value, and relating the arguments of any call to its parameters.

use apus_types::{FunctionParam, FunctionType, Ownership, Ty, TyKind};
use smallvec::SmallVec;
use ustr::ustr;

use super::arguments::Parameters;
use super::choose::Instance;
use super::constraint::{Callee, Conversion, Kind, Outcome, Reason, Route};
use super::forms::without_metatype;
use super::score::Penalty;
use super::system::System;
use super::tree::{Argument, NodeId};
use super::variables::as_var;

impl System<'_> {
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
        if as_var(without_metatype(callee)).is_some() {
            return self.suspend(node, Kind::Apply { callee });
        }
        let name = if callee.metatype_instance().is_some() { "init" } else { "callAsFunction" };
        let candidates = self.members(callee, ustr(name), false);
        if candidates.is_empty() {
            let rewrite = self.facts.dynamic_call(callee, self.tree.arguments(node).unwrap_or_default());
            self.rewrites.extend(rewrite.map(|rewrite| (node, rewrite)));
            return Reason::NotCallable(callee).at(node);
        }
        self.require_one_of(node, Some(callee), candidates.into(), Route::Called)
    }

    /// For a closure that is called on the spot with `&place`: a function type that says which parameters are `inout`.
    fn inout_context(&mut self, call: NodeId, closure: NodeId) -> Option<Ty> {
        let (tree, arguments) = (self.tree, self.tree.arguments(call)?);
        if tree.closure(closure)?.params.len() != arguments.len()
            || !arguments.iter().any(|argument| tree.is_inout(argument.value))
        {
            return None;
        }
        let param = |argument: &Argument| FunctionParam {
            ownership: if tree.is_inout(argument.value) { Ownership::InOut } else { Ownership::Borrowed },
            ..FunctionParam::new(self.vars.fresh())
        };
        let params: Vec<_> = arguments.iter().map(param).collect();
        Some(Ty::function(FunctionType::new(params, self.vars.fresh())))
    }

    /// Relates each argument to its parameter. Gives the contents of the existentials that this opens.
    pub fn pass_arguments(
        &mut self,
        node: NodeId,
        parameters: Parameters,
        callee: Option<&Instance>,
    ) -> Outcome<SmallVec<[Ty; 1]>> {
        let arguments = self.tree.arguments(node).unwrap_or_default();
        let Ok(matching) = parameters.match_arguments(arguments) else {
            let function = || Ty::function(FunctionType::new(parameters.types.iter().copied(), Ty::void()));
            let callee = callee.map_or_else(|| Callee::Value(function()), |callee| Callee::Decl(callee.shape.id));
            return Reason::Arguments(callee).at(node);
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
                            self.penalize(Penalty::CLOSURE_IN_AUTOCLOSURE);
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
}
