//! Calling a value, and relating the arguments of any call to its parameters.

use apus_types::{FunctionParam, FunctionType, Ownership, Ty, TyKind};
use smallvec::SmallVec;
use ustr::ustr;

use super::arguments::Parameters;
use super::candidates::Shape;
use super::choose::Instance;
use super::constraint::{Callee, Conversion, Kind, Outcome, Reason, Route};
use super::forms::without_metatype;
use super::opening::argument_conversion;
use super::pointers::CArgument;
use super::score::Penalty;
use super::system::System;
use super::tree::{Argument, NodeId};
use super::variables::as_var;

/// One argument on its way to a parameter.
#[derive(Clone, Copy)]
struct Passing {
    argument: NodeId,
    /// That of the parameter.
    position: usize,
    from: Ty,
    to: Ty,
    how: Conversion,
}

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
        let candidates = self.members(callee, ustr(name));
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
        let how = if is_operator { Conversion::Operand } else { Conversion::Argument };
        let mut opened = SmallVec::new();
        // Closures go last, so that their bodies see what the other arguments tell.
        let mut closures: SmallVec<[Passing; 2]> = SmallVec::new();
        for (position, (param, range)) in parameters.types.iter().zip(matching).enumerate() {
            if param.ty.is_pack_expansion() {
                self.pass_pack(node, param.ty, &arguments[range], callee)?;
                continue;
            }
            if range.is_empty() {
                self.infer_from_default(node, param, position, callee)?;
                continue;
            }
            let to = self.parameter_type(node, param, callee)?;
            for written in &arguments[range] {
                let argument = written.value;
                let mut passing = Passing { argument, position, from: self.type_of(argument), to, how };
                opened.extend(callee.and_then(|callee| self.adapt_to_callee(&mut passing, written, callee.shape)));
                let Passing { from, to, how, .. } = passing;
                match (param.is_inout(), self.tree.is_inout(argument)) {
                    (true, false) if !is_operator => return Reason::MissingInOut(to).at(argument),
                    (true, _) => self.produce(argument, from, to)?,
                    (false, true) => self.convert_inout(argument, from, to)?,
                    (false, false) if self.tree.closure(argument).is_none() => self.convert(argument, from, to, how)?,
                    (false, false) => {
                        if param.is_autoclosure {
                            self.penalize(Penalty::CLOSURE_IN_AUTOCLOSURE);
                        }
                        closures.push(passing);
                    }
                }
            }
        }
        closures.into_iter().try_for_each(|closure| self.pass_closure(node, closure, callee, &opened))?;
        Ok(opened)
    }

    /// The default of a parameter that is left out may say what a generic parameter is.
    fn infer_from_default(
        &mut self,
        node: NodeId,
        param: &FunctionParam,
        position: usize,
        callee: Option<&Instance>,
    ) -> Outcome {
        if let Some(callee) = callee
            && param.ty.has_param()
            && !callee.args.is_empty()
            && !param.is_variadic
            && let Some(default) = self.host.default_argument_type(callee.shape.id, position)
        {
            let declared = self.open_in(node, param.argument_type(), callee)?;
            self.equate(node, declared, default)?;
        }
        Ok(())
    }

    /// The type that each argument for a parameter converts to.
    fn parameter_type(&mut self, node: NodeId, param: &FunctionParam, callee: Option<&Instance>) -> Outcome<Ty> {
        let declared = param.argument_type();
        let Some(callee) = callee else { return Ok(declared) };
        let ty = self.open_in(node, declared, callee)?;
        Ok(callee.base.filter(|_| declared.has_dynamic_self()).map_or(ty, |base| ty.with_dynamic_self(base)))
    }

    /// Applies the rules for generic functions and for C functions. Gives the argument's contents if it is opened.
    fn adapt_to_callee(&mut self, passing: &mut Passing, written: &Argument, callee: &Shape) -> Option<Ty> {
        let mut contents = None;
        if callee.is_generic() {
            if self.opens(callee, passing.position, written) {
                passing.from = self.open_existential(passing.argument, passing.from);
                contents = Some(passing.from);
            } else if passing.how != Conversion::Operand {
                passing.how = argument_conversion(callee, passing.position);
            }
        }
        if callee.decl.attribute("_extern").is_some() {
            passing.how = Conversion::CArgument;
            if self.tree.is_inout(passing.argument) {
                passing.to = self.c_parameter_for(CArgument::InOut(passing.from), passing.to);
            }
        }
        contents
    }

    /// `opened` are the contents of the other arguments.
    fn pass_closure(&mut self, node: NodeId, passing: Passing, callee: Option<&Instance>, opened: &[Ty]) -> Outcome {
        let Passing { argument: closure, position, to, how, .. } = passing;
        self.builder = None;
        if let Some(callee) = callee
            && let Some(builder) = self.facts.resolver.parameter_result_builder(callee.shape.id, position)
        {
            self.builder = Some((closure, self.open_in(node, builder, callee)?));
        }
        let base = callee.and_then(|callee| callee.base).filter(|base| matches!(base.kind(), TyKind::Opened { .. }));
        let to = opened.iter().copied().chain(base).fold(to, |to, contents| self.taking_existentials(to, contents));
        self.convert(closure, self.type_of(closure), to, how)
    }
}
