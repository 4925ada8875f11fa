//! Parameter packs. The variable of a pack parameter is bound to a `Pack`, once something says how long it is. Until
//! then a list that expands it is a variable too, tied to it by a [`Kind::Expand`].

use apus_types::{FunctionType, GenericSignature, Requirement, Substitutions, Ty, TyKind};
use smallvec::SmallVec;

use super::choose::Instance;
use super::constraint::{Conversion, Derivation, Kind, Outcome, Reason};
use super::system::System;
use super::tree::{Argument, ExpansionPlace, NodeId};
use super::variables::as_var;

/// The pattern and count of the values of a pack, or of a tuple of nothing else.
pub fn expansion_of(ty: Ty) -> Option<(Ty, Ty)> {
    match ty.as_tuple() {
        Some([only]) => only.ty.as_expansion(),
        _ => ty.as_expansion(),
    }
}

/// The elements of a pack, the parameters of a function, or else the type as a tuple.
fn list_elements(ty: Ty, like: Ty) -> Vec<Ty> {
    match (ty.kind(), like.kind()) {
        (TyKind::Pack(elements), _) => elements.to_vec(),
        (TyKind::Function(function), TyKind::Function(_)) => function.params.iter().map(|param| param.ty).collect(),
        (TyKind::Tuple(elements), _) => elements.iter().map(|element| element.ty).collect(),
        _ => vec![ty],
    }
}

/// Where the packs that an expansion repeats are among the generic parameters.
fn pack_positions(pattern: Ty, count: Ty, signature: GenericSignature) -> impl Iterator<Item = usize> {
    std::iter::once(count).chain(signature.packs_in(pattern)).filter_map(move |pack| signature.position_of(pack))
}

impl System<'_> {
    pub fn generate_expansion(&mut self, pattern: NodeId, shape: NodeId, place: ExpansionPlace) -> Outcome<Ty> {
        let (operand, count) = (self.generate(shape)?, self.vars.fresh());
        self.derive(shape, operand, count, Derivation::PackCount)?;
        let pattern = self.generate(pattern)?;
        Ok(match place {
            ExpansionPlace::List => Ty::expansion(pattern, count),
            ExpansionPlace::Statement => Ty::void(),
            ExpansionPlace::ForLoop => Ty::tuple([pattern, Ty::metatype(count)]),
        })
    }

    /// The argument for the count of an expansion in a declaration's type, if its length is known.
    fn known_pack(&self, expansion: Ty, signature: GenericSignature, args: &[Ty]) -> Option<&'static [Ty]> {
        let (pattern, count) = expansion.as_expansion()?;
        pack_positions(pattern, count, signature).find_map(|position| self.vars.shallow(args[position]).as_pack())
    }

    /// The pack that an expansion becomes when its packs have the shape of `slots`, which this requires of them.
    fn open_expansion(
        &mut self,
        node: NodeId,
        expansion: Ty,
        slots: &[Ty],
        signature: GenericSignature,
        args: &[Ty],
    ) -> Outcome<Ty> {
        let Some((pattern, count)) = expansion.as_expansion() else { return Ok(expansion) };
        let counts: Vec<Option<Ty>> =
            slots.iter().map(|&slot| self.vars.shallow(slot).as_expansion().map(|(_, count)| count)).collect();
        let repeated = |element: Ty, count: Option<Ty>| count.map_or(element, |count| Ty::expansion(element, count));
        let mut packs: SmallVec<[(usize, Ty); 2]> = SmallVec::new();
        for position in pack_positions(pattern, count, signature) {
            let pack = Ty::pack(counts.iter().map(|&count| repeated(self.vars.fresh(), count)));
            self.equate(node, args[position], pack)?;
            packs.push((position, pack));
        }
        let mut elements = Vec::with_capacity(counts.len());
        for (index, &count) in counts.iter().enumerate() {
            let mut args: SmallVec<[Ty; 4]> = args.into();
            packs.iter().for_each(|&(position, pack)| args[position] = pack.pack_element(index));
            elements.push(repeated(self.open(node, pattern, signature, &args)?, count));
        }
        Ok(Ty::pack(elements))
    }

    /// A function gives its parameters to a function type of unknown arity, and converts to the rest.
    pub fn with_effects_of(&mut self, template: &FunctionType, function: Ty) -> Ty {
        let Some(&FunctionType { params, .. }) = function.as_function() else { return function };
        let thrown = if template.thrown.has_param() { self.vars.fresh() } else { template.thrown };
        Ty::function(FunctionType { params, result: self.vars.fresh(), thrown, ..*template })
    }

    /// Opens a tuple, pack or function type that has expansions among its elements.
    pub fn open_list(&mut self, node: NodeId, template: Ty, signature: GenericSignature, args: &[Ty]) -> Outcome<Ty> {
        let result = self.vars.fresh();
        self.expand(node, template, signature, Substitutions::new(args), result)?;
        Ok(self.vars.shallow(result))
    }

    pub fn expand(
        &mut self,
        node: NodeId,
        template: Ty,
        signature: GenericSignature,
        args: Substitutions,
        result: Ty,
    ) -> Outcome {
        let elements = list_elements(template, template);
        let width = |element: Ty| {
            if element.is_pack_expansion() {
                self.known_pack(element, signature, &args).map(<[Ty]>::len)
            } else {
                Some(1)
            }
        };
        let widths: Vec<Option<usize>> = elements.iter().map(|&element| width(element)).collect();
        if let Some(unknown) = widths.iter().position(Option::is_none) {
            // The one expansion of unknown length takes what the other elements leave.
            let actual = self.vars.shallow(result);
            let (before, after) = (
                widths[..unknown].iter().copied().sum::<Option<usize>>(),
                widths[unknown + 1..].iter().copied().sum::<Option<usize>>(),
            );
            let (Some(before), Some(after), None) = (before, after, as_var(actual)) else {
                return self.suspend(node, Kind::Expand { template, signature, args, result });
            };
            let actual = list_elements(actual, template);
            let Some(slots) = actual.len().checked_sub(after).and_then(|end| actual.get(before..end)) else {
                return Reason::NotEqual(result, template).at(node);
            };
            self.open_expansion(node, elements[unknown], slots, signature, &args)?;
        }
        let mut outcome = Ok(());
        let opened = template.map_children(|child| {
            let opened = match self.known_pack(child, signature, &args) {
                Some(slots) => self.open_expansion(node, child, slots, signature, &args),
                None => self.open(node, child, signature, &args),
            };
            outcome = outcome.and(opened.map(|_| ()));
            opened.unwrap_or(child)
        });
        outcome?;
        self.equate(node, result, opened.with_packs_flattened())
    }

    /// States a requirement on packs for each of their elements. False if it is an ordinary one.
    pub fn open_pack_requirement(
        &mut self,
        node: NodeId,
        requirement: Requirement,
        signature: GenericSignature,
        args: &[Ty],
    ) -> Outcome<bool> {
        let sides = Ty::tuple([requirement.subject(), requirement.constraint().unwrap_or(Ty::void())]);
        let Some(&count) = signature.packs_in(sides).first() else { return Ok(false) };
        let each = |ty: Ty| Ty::pack([Ty::expansion(ty, count)]);
        match requirement {
            Requirement::Conforms(subject, protocol) => {
                let pack = self.open_list(node, each(subject), signature, args)?;
                self.conform(node, pack, protocol)?;
            }
            Requirement::SameType(left, right) => {
                let left = self.open_list(node, each(left), signature, args)?;
                let right = self.open_list(node, each(right), signature, args)?;
                self.equate(node, left, right)?;
            }
            // Class bounds are checked when the solution is applied.
            Requirement::SameShape(..) | Requirement::Superclass(..) | Requirement::AnyObject(_) => {
                self.open_list(node, each(sides), signature, args)?;
            }
        }
        Ok(true)
    }

    /// Relates the arguments for one `repeat` parameter to it.
    pub fn pass_pack(
        &mut self,
        node: NodeId,
        expansion: Ty,
        arguments: &[Argument],
        callee: Option<&Instance>,
    ) -> Outcome {
        let slots: Vec<Ty> = arguments.iter().map(|argument| self.type_of(argument.value)).collect();
        let pack = match callee {
            Some(callee) => self.open_expansion(node, expansion, &slots, callee.shape.signature, &callee.args)?,
            None => Ty::pack([expansion]),
        };
        let elements = pack.as_pack().filter(|elements| elements.len() == slots.len());
        let Some(elements) = elements else { return Reason::NotEqual(Ty::pack(slots), pack).at(node) };
        for ((argument, from), &to) in arguments.iter().zip(slots).zip(elements) {
            match (from.as_expansion(), to.as_expansion()) {
                (Some((from, own)), Some((to, count))) => {
                    self.equate(argument.value, own, count)?;
                    self.convert(argument.value, from, to, Conversion::Argument)?;
                }
                _ => self.convert(argument.value, from, to, Conversion::Argument)?,
            }
        }
        Ok(())
    }
}
