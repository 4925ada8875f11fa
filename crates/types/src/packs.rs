//! Parameter packs.
//!
//! Inside an expansion a pack parameter stands for one element. Anywhere else the whole pack is `Pack{repeat each T}`.

use smallvec::{SmallVec, smallvec};

use crate::{FunctionParam, FunctionType, GenericParamKind, GenericSignature, Requirement, TupleElement, Ty, TyKind};

impl Ty {
    pub fn as_pack(self) -> Option<&'static [Ty]> {
        match self.kind() {
            TyKind::Pack(elements) => Some(elements.as_slice()),
            _ => None,
        }
    }

    /// The pattern and count of an expansion.
    pub fn as_expansion(self) -> Option<(Ty, Ty)> {
        match *self.kind() {
            TyKind::PackExpansion { pattern, count } => Some((pattern, count)),
            _ => None,
        }
    }

    /// Whether this is a tuple, a pack or a function type that has an expansion among its own elements or parameters.
    pub fn is_variadic_list(self) -> bool {
        let mut found = false;
        if self.flags().contains(crate::TyFlags::PACK) {
            self.kind().for_each_child(|child| found |= child.is_pack_expansion());
        }
        found
    }

    /// The tuple that holds the values of a pack or an expansion. Any other type is unchanged.
    pub fn materialized(self) -> Ty {
        match self.kind() {
            TyKind::Pack(elements) => Ty::tuple(*elements),
            TyKind::PackExpansion { .. } => Ty::tuple([self]),
            _ => self,
        }
    }

    /// An element of a pack (the pattern, if that is an expansion), or any other type itself.
    pub fn pack_element(self, position: usize) -> Ty {
        let Some(elements) = self.as_pack() else { return self };
        let element = elements.get(position).copied().unwrap_or_else(Ty::error);
        element.as_expansion().map_or(element, |(pattern, _)| pattern)
    }

    /// For each element of a pack, the count of the expansion that it is, or `None` for a single type.
    pub fn pack_shape(self) -> Vec<Option<Ty>> {
        let Some(elements) = self.as_pack() else { return vec![Some(self)] };
        elements.iter().map(|element| element.as_expansion().map(|(_, count)| count)).collect()
    }

    /// Splices the packs among the elements of a tuple, a pack or a parameter list into it.
    pub fn with_packs_flattened(self) -> Ty {
        let spliced = |ty: Ty| -> SmallVec<[Ty; 4]> { ty.as_pack().map_or(smallvec![ty], Into::into) };
        match *self.kind() {
            TyKind::Pack(elements) => Ty::pack(elements.into_iter().flat_map(spliced)),
            TyKind::Tuple(elements) => Ty::labeled_tuple(
                elements.into_iter().flat_map(|e| spliced(e.ty).into_iter().map(move |ty| TupleElement { ty, ..e })),
            ),
            TyKind::Function(function) => {
                let params = function.params.into_iter();
                let params = params.flat_map(|p| spliced(p.ty).into_iter().map(move |ty| FunctionParam { ty, ..p }));
                Ty::function(FunctionType { params: params.collect(), ..function })
            }
            _ => self,
        }
    }
}

impl Requirement {
    /// What a requirement on packs says about their elements.
    pub fn per_element(self) -> Option<Vec<Requirement>> {
        let sides = [Some(self.subject()), self.constraint()].into_iter().flatten();
        let mut packs = sides.filter(|side| side.as_pack().is_some());
        let first = packs.next().filter(|_| !matches!(self, Requirement::SameShape(..)))?;
        let elements = (0..first.as_pack()?.len()).map(|position| self.map(|side| side.pack_element(position)));
        Some(packs.map(|other| Requirement::SameShape(first, other)).chain(elements).collect())
    }
}

impl GenericSignature {
    pub fn has_packs(self) -> bool {
        self.params.iter().any(|param| param.kind == GenericParamKind::Pack)
    }

    /// Whether a type is a pack parameter or a member of one.
    pub fn is_pack(self, ty: Ty) -> bool {
        self.position_of(ty.root()).is_some_and(|position| self.params[position].kind == GenericParamKind::Pack)
    }

    /// The pack parameters that a pattern ranges over: those outside any expansion nested in it.
    pub fn packs_in(self, pattern: Ty) -> Vec<Ty> {
        let mut packs = Vec::new();
        pattern.walk(&mut |part| {
            if part.depth() == 1 && self.is_pack(part) && !packs.contains(&part) {
                packs.push(part);
            }
            part.has_param() && !part.is_pack_expansion()
        });
        packs
    }

    /// The first pack parameter that must be as long as `pack`.
    pub fn shape_of(self, pack: Ty) -> Ty {
        let mut same = vec![pack];
        let mut next = 0;
        while let Some(&current) = same.get(next) {
            next += 1;
            for requirement in self.requirements {
                let (Requirement::SameShape(left, right) | Requirement::SameType(left, right)) = requirement else {
                    continue;
                };
                let mut related = [self.packs_in(left), self.packs_in(right)].concat();
                if related.contains(&current) {
                    related.retain(|other| !same.contains(other));
                    same.extend(related);
                }
            }
        }
        same.into_iter().min_by_key(|&pack| self.position_of(pack)).unwrap_or(pack)
    }
}
