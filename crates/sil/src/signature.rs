//! The signatures of declared code.

use apus_types::{
    Callable, Context, DeclFlags, DeclId, DeclKind, Entry, FunctionType, GenericSignature, Implicit, Substitutions, Ty,
};

use crate::{Convention, Param, Signature, Typing};

/// The signature of one entry of a declaration, without the captures of a local function.
///
/// A setter or observer takes the value first, then any indices. Initializers, setters and enum cases own their
/// arguments. The static members and initializers of a class or protocol take its metatype as `self`; those of a
/// struct or enum take no `self`. `Initialize` takes the object, owned, and returns it.
pub fn signature(cx: &Context, Callable { decl: id, entry }: Callable) -> Signature {
    let decl = cx.decl(id);
    let typing = Typing::new(cx, cx.generic_signature(id));
    let mut signature = Signature {
        generics: typing.generics,
        params: Vec::new(),
        result: Ty::void(),
        thrown: None,
        yields: None,
        is_async: decl.storage.is_async,
    };
    let mut value = Ty::void();
    if entry != Entry::Deinit {
        value = typing.lower(cx.interface_type(id));
        if let Some(function) = value.as_function().filter(|_| decl.kind != DeclKind::Var) {
            signature = Signature::of_function(function, typing.generics);
            value = function.result;
        } else if decl.storage.throws {
            signature.thrown = Some(typing.lower(cx.getter_thrown(id))).filter(|thrown| !thrown.is_never());
        }
    }
    let value_as = |convention| Param { ty: value, convention };
    signature.result = Ty::void();
    match entry {
        Entry::Body | Entry::Get | Entry::Allocate | Entry::Initialize => signature.result = value,
        Entry::Set => signature.params.insert(0, value_as(Convention::Owned)),
        Entry::WillSet | Entry::DidSet => signature.params.insert(0, value_as(Convention::Borrowed)),
        Entry::Read => signature.yields = Some(value_as(Convention::Borrowed)),
        Entry::Modify => signature.yields = Some(value_as(Convention::Inout)),
        Entry::Address => signature.result = pointer_to(cx, "UnsafePointer", value),
        Entry::MutableAddress => signature.result = pointer_to(cx, "UnsafeMutablePointer", value),
        Entry::Deinit => {}
        // An `init` accessor.
        Entry::Wrap if decl.implicit.is_none() => signature.params.push(value_as(Convention::Owned)),
        Entry::Wrap => {
            if let Some(Implicit::WrapperStorage(property)) = decl.implicit {
                signature
                    .params
                    .push(Param { ty: typing.lower(cx.interface_type(property)), convention: Convention::Owned });
            }
            return Signature { result: value, ..signature };
        }
        Entry::DefaultArgument(index) => {
            return Signature {
                result: signature.params[index as usize].ty,
                is_async: false,
                params: Vec::new(),
                thrown: None,
                ..signature
            };
        }
        Entry::InitialValue => return Signature { result: value, ..signature },
    }
    if matches!(decl.kind, DeclKind::Init | DeclKind::Case) {
        for (index, param) in signature.params.iter_mut().enumerate() {
            let can_be_kept = param.ty.as_function().is_none_or(|function| function.is_escaping);
            if param.convention == Convention::Borrowed && can_be_kept && decl.consumes_param(index) {
                param.convention = Convention::Owned;
            }
        }
    }
    signature.params.extend(self_param(typing, id, entry));
    signature
}

fn self_param(typing: Typing<'_>, id: DeclId, entry: Entry) -> Option<Param> {
    let cx = typing.cx;
    let decl = cx.decl(id);
    let nominal = cx.parent_nominal(id).filter(|_| decl.kind != DeclKind::Case)?;
    let ty = typing.lower(cx.self_type(id));
    if decl.has(DeclFlags::STATIC) || entry == Entry::Allocate {
        let is_dynamic = cx.is_class(nominal) || cx.is_protocol(nominal);
        return is_dynamic.then(|| Param { ty: Ty::metatype(ty), convention: Convention::Borrowed });
    }
    let convention = match entry {
        Entry::Initialize => Convention::Owned,
        Entry::Wrap if !cx.is_class(nominal) => Convention::Inout,
        _ => cx.self_ownership(id, entry).into(),
    };
    Some(Param { ty, convention })
}

fn pointer_to(cx: &Context, pointer: &str, pointee: Ty) -> Ty {
    cx.library_decl(pointer).map_or_else(Ty::error, |pointer| Ty::nominal(pointer, &[pointee]))
}

impl From<apus_types::Ownership> for Convention {
    fn from(ownership: apus_types::Ownership) -> Self {
        match ownership {
            apus_types::Ownership::Borrowed => Self::Borrowed,
            apus_types::Ownership::Owned => Self::Owned,
            apus_types::Ownership::InOut => Self::Inout,
        }
    }
}

impl Signature {
    /// Takes nothing, returns `()` and has no effects in its type.
    pub fn procedure() -> Self {
        Self {
            generics: GenericSignature::EMPTY,
            params: Vec::new(),
            result: Ty::void(),
            thrown: None,
            yields: None,
            is_async: false,
        }
    }

    /// How a value of a function type is called. The arguments for an expansion travel as one tuple.
    pub fn of_function(function: &FunctionType, generics: GenericSignature) -> Self {
        let params = function
            .params
            .iter()
            .map(|param| Param { ty: param.ty.materialized(), convention: param.ownership.into() })
            .collect();
        Self {
            generics,
            params,
            result: function.result,
            thrown: function.throws().then_some(function.thrown),
            yields: None,
            is_async: function.is_async,
        }
    }

    /// The signature as a caller with these generic arguments sees it.
    pub fn substitute(&self, typing: Typing<'_>, substitutions: Substitutions) -> Self {
        let ty = |ty| typing.substitute(ty, self.generics, substitutions);
        let param = |param: Param| Param { ty: ty(param.ty), ..param };
        Self {
            generics: typing.generics,
            params: self.params.iter().copied().map(param).collect(),
            result: ty(self.result),
            thrown: self.thrown.map(ty).filter(|thrown| !thrown.is_never()),
            yields: self.yields.map(param),
            is_async: self.is_async,
        }
    }
}
