//! The declarations that a name may refer to, summarized for quick rejection.

use std::rc::Rc;

use apus_types::{
    Decl, DeclFlags, DeclId, DeclKind, Entry, Fixity, FunctionIsolation, FunctionParam, FunctionType, GenericSignature,
    Isolation, Ownership, Requirement, Ty,
};
use smallvec::SmallVec;
use ustr::Ustr;

use super::arguments::Parameters;
use super::facts::Facts;
use super::index::OverloadSet;
use super::score::Penalty;
use super::tree::Argument;

#[derive(Clone, Copy)]
pub struct Candidate {
    pub shape: &'static Shape,
    /// Found by `.name` in the payload of the optional that the context asks for.
    pub is_in_payload: bool,
    /// Its cost where an overload suits better: it mutates a constant, or is the wrong one of an `async` pair.
    pub handicap: Option<Penalty>,
}

impl Candidate {
    pub fn new(shape: &'static Shape) -> Self {
        Self { shape, is_in_payload: false, handicap: None }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Home {
    /// A global or a local.
    Free,
    Type,
    Protocol,
    ProtocolExtension,
}

/// What overload resolution needs to know about a declaration.
pub struct Shape {
    pub id: DeclId,
    pub decl: &'static Decl,
    pub ty: Ty,
    /// `None` for a variable or a case without a payload.
    pub params: Option<&'static [FunctionParam]>,
    pub result: Ty,
    pub home: Home,
    /// The type or protocol of a member.
    pub owner: Option<DeclId>,
    pub signature: GenericSignature,
    /// How many of the signature's parameters belong to the enclosing contexts.
    pub outer_params: usize,
    /// The requirements that do not follow from having found the declaration where it is.
    pub requirements: Vec<Requirement>,
    /// For each generic parameter, the protocols that it is said to conform to.
    protocols: Vec<SmallVec<[DeclId; 2]>>,
}

impl Shape {
    pub fn parameters(&self) -> Option<Parameters<'static>> {
        self.params.map(|types| Parameters { types, decls: &self.decl.params })
    }

    /// Whether it can be called with arguments of these labels.
    pub fn matches_labels(&self, arguments: &[Argument]) -> bool {
        self.parameters().is_some_and(|parameters| parameters.match_arguments(arguments).is_ok())
    }

    /// Whether the declaration has generic parameters of its own.
    pub fn is_generic(&self) -> bool {
        self.signature.params.len() > self.outer_params
    }

    pub fn is_in_protocol(&self) -> bool {
        matches!(self.home, Home::Protocol | Home::ProtocolExtension)
    }

    /// Whether the member is reached through a type rather than a value.
    pub fn is_static(&self) -> bool {
        is_static(self.decl)
    }

    /// Whether the member, used on `base`, is an instance method that is still to be given its `self`.
    pub fn is_curried_on(&self, base: Option<Ty>) -> bool {
        self.decl.kind == DeclKind::Func
            && !self.is_static()
            && base.is_some_and(|base| base.metatype_instance().is_some())
    }

    /// Whether all of its parameters have one type.
    pub fn is_symmetric(&self) -> bool {
        self.params.unwrap_or_default().windows(2).all(|pair| pair[0].ty == pair[1].ty)
    }

    pub fn is_async(&self) -> bool {
        self.params.is_some() && self.ty.as_function().is_some_and(|function| function.is_async)
    }

    pub fn is_penalized(&self) -> bool {
        self.decl.has(DeclFlags::DISFAVORED_OVERLOAD | DeclFlags::UNAVAILABLE)
    }

    pub fn is_read_only(&self) -> bool {
        self.decl.kind.is_storage() && !self.decl.storage.is_settable()
    }

    pub fn protocols_of(&self, param: Ty) -> &[DeclId] {
        self.signature.position_of(param).map_or(&[], |position| &self.protocols[position])
    }

    /// Whether this is one of the declaration's own generic parameters.
    pub fn owns(&self, param: Ty) -> bool {
        self.signature.position_of(param).is_some_and(|position| position >= self.outer_params)
    }
}

pub fn is_static(decl: &Decl) -> bool {
    decl.is_static() || matches!(decl.kind, DeclKind::Init | DeclKind::Case)
}

impl Facts {
    pub fn shape(&self, id: DeclId) -> &'static Shape {
        if let Some(shape) = self.cache.shapes.borrow().get(&id) {
            return shape;
        }
        let shape: &'static Shape = Box::leak(Box::new(self.summarize(id)));
        if !shape.ty.has_error() {
            self.cache.shapes.borrow_mut().insert(id, shape);
        }
        shape
    }

    fn summarize(&self, id: DeclId) -> Shape {
        let cx = self.cx;
        let (decl, ty, signature) = (cx.decl(id), cx.interface_type(id), cx.generic_signature(id));
        let function = ty.as_function().filter(|_| decl.kind != DeclKind::Var);
        let owner = cx.parent_nominal(id).filter(|_| !decl.has(DeclFlags::LOCAL));
        let home = match owner {
            None => Home::Free,
            Some(owner) if !cx.is_protocol(owner) => Home::Type,
            Some(_) if decl.parent == owner => Home::Protocol,
            Some(_) => Home::ProtocolExtension,
        };
        // An operator is found by its name alone, so nothing is known about its type.
        let context = if home == Home::Free { decl.parent } else { owner.filter(|_| decl.fixity.is_none()) };
        let given = context.map_or(GenericSignature::EMPTY, |context| cx.generic_signature(context));
        let is_needed = |requirement: &Requirement| {
            let is_own_protocol = *requirement == Requirement::Conforms(Ty::protocol_self(), owner.unwrap_or(id));
            is_own_protocol || !given.requirements.contains(requirement)
        };
        let protocols = signature.params.iter().map(|param| {
            let stated = signature.requirements.iter().filter_map(|requirement| match *requirement {
                Requirement::Conforms(subject, protocol) if subject == param.ty() => Some(protocol),
                _ => None,
            });
            stated.collect()
        });
        Shape {
            id,
            decl,
            ty,
            params: function.map(|function| function.params.as_slice()),
            result: function.map_or(ty, |function| function.result),
            home,
            owner,
            signature,
            outer_params: decl.parent.map_or(0, |parent| cx.generic_params(parent).params.len()),
            requirements: signature.requirements.into_iter().filter(is_needed).collect(),
            protocols: protocols.collect(),
        }
    }

    /// The type of a function that is named and not called, given its own.
    pub fn function_value(&self, shape: &Shape, function: FunctionType, base: Option<Ty>) -> FunctionType {
        let isolation = match self.cx.isolation(shape.id) {
            Isolation::Global(actor) => FunctionIsolation::Global(actor),
            Isolation::Inherited if function.is_async && !shape.decl.has(DeclFlags::LOCAL) => FunctionIsolation::Caller,
            _ => FunctionIsolation::None,
        };
        let is_sendable = if shape.decl.has(DeclFlags::LOCAL) {
            let written = self.resolver.syntax(shape.id).decl();
            written.is_some_and(|decl| decl.attributes.iter().any(|attribute| attribute.name.name == "Sendable"))
        } else {
            let captured = base.filter(|_| !shape.is_static());
            self.resolver.is_strictly_concurrent()
                && captured.is_none_or(|base| !base.has_var() && self.resolver.is_sendable(base, self.signature))
        };
        FunctionType { isolation, is_sendable, is_escaping: true, ..function }
    }

    /// The type of a method that is named on its type, given that of the method of one instance.
    pub fn unapplied_method(&self, base: Ty, applied: Ty) -> FunctionType {
        FunctionType {
            is_sendable: self.resolver.is_strictly_concurrent(),
            ..FunctionType::new([FunctionParam::new(base)], applied)
        }
    }

    /// Whether a method changes its base, or an operator its first operand.
    pub fn mutates(&self, shape: &Shape) -> bool {
        match shape.decl.fixity {
            Some(_) => shape.params.and_then(<[_]>::first).is_some_and(FunctionParam::is_inout),
            None => self.is_mutating(shape),
        }
    }

    pub fn is_mutating(&self, shape: &Shape) -> bool {
        shape.decl.kind == DeclKind::Func
            && !shape.is_static()
            && self.cx.self_ownership(shape.id, Entry::Body) == Ownership::InOut
    }

    pub fn candidates(&self, decls: &[DeclId]) -> Rc<[Candidate]> {
        decls.iter().map(|&decl| Candidate::new(self.shape(decl))).collect()
    }

    pub fn globals(&self, decls: &'static [DeclId]) -> Rc<OverloadSet> {
        if let Some(known) = self.cache.globals.borrow().get(&std::ptr::from_ref(decls)) {
            return known.clone();
        }
        let set = Rc::new(OverloadSet::new(self, decls));
        if !set.has_error() {
            self.cache.globals.borrow_mut().insert(decls, set.clone());
        }
        set
    }

    pub fn operators(&self, name: Ustr, fixity: Option<Fixity>) -> Rc<OverloadSet> {
        if let Some(known) = self.cache.operators.borrow().get(&(name, fixity)) {
            return known.clone();
        }
        let mut decls = self.resolver.lookup_operator(name).to_vec();
        decls.retain(|&decl| fixity.is_none() || self.cx.decl(decl).fixity == fixity);
        let candidates = Rc::new(OverloadSet::new(self, &decls));
        self.cache.operators.borrow_mut().insert((name, fixity), candidates.clone());
        candidates
    }
}
