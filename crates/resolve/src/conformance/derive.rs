//! The declarations of the members that the compiler writes for Equatable, Hashable, Comparable, RawRepresentable and
//! CaseIterable. Nothing here asks for the type of a stored property, which might take checking an initializer that
//! uses one of these very members; `check` looks at those later.

use apus_types::{
    Access, Accessors, Conformance, Context, DeclFlags, DeclId, DeclKind, Fixity, FunctionParam, FunctionType,
    Implicit, Known, ModuleId, Ownership, ParamDecl, Ty,
};

use super::candidates::candidates;
use super::coding;
use super::matching::best_witnesses;
use crate::implicit::implicit_member;
use crate::relations::is_unconditional_member;

pub(super) fn declare_members(cx: &Context, nominal: DeclId) {
    if !matches!(cx.decl(nominal).kind, DeclKind::Struct | DeclKind::Enum) {
        return;
    }
    let derivations = [
        (Known::RawRepresentable, "rawValue", Implicit::RawValue),
        (Known::RawRepresentable, "init(rawValue:)", Implicit::InitRawValue),
        (Known::CaseIterable, "allCases", Implicit::AllCases),
        (Known::Equatable, "==(_:_:)", Implicit::Equals),
        (Known::Comparable, "<(_:_:)", Implicit::LessThan),
        (Known::Hashable, "hash(into:)", Implicit::HashInto),
    ];
    for (protocol, full_name, implicit) in derivations {
        if let Some(conformance) = cx.try_known(protocol).and_then(|protocol| cx.nominal_conformance(nominal, protocol))
            && can_derive(cx, conformance, implicit)
            && let Some(requirement) = cx.member_with_full_name(conformance.protocol, full_name)
            && !is_provided(cx, conformance, requirement, implicit)
        {
            declare(cx, conformance, requirement, implicit);
        }
    }
    coding::declare_key_members(cx, nominal);
}

pub(super) fn is_plain_enum(cx: &Context, nominal: DeclId) -> bool {
    cx.decl(nominal).kind == DeclKind::Enum
        && cx.enum_cases(nominal).iter().all(|&case| cx.decl(case).params.is_empty())
}

/// Whether a conformance is stated where all the storage of its type can be seen.
pub(super) fn is_in_file_of_type(cx: &Context, conformance: Conformance) -> bool {
    cx.decl(conformance.context).position.file == cx.decl(conformance.nominal).position.file
}

fn can_derive(cx: &Context, conformance: Conformance, implicit: Implicit) -> bool {
    let nominal = conformance.nominal;
    let in_same_file = is_in_file_of_type(cx, conformance);
    match implicit {
        Implicit::RawValue | Implicit::InitRawValue => cx.raw_type(nominal).is_some(),
        Implicit::AllCases => in_same_file && is_plain_enum(cx, nominal),
        Implicit::LessThan => in_same_file && cx.decl(nominal).kind == DeclKind::Enum && cx.raw_type(nominal).is_none(),
        _ => in_same_file || is_plain_enum(cx, nominal),
    }
}

fn is_provided(cx: &Context, conformance: Conformance, requirement: DeclId, implicit: Implicit) -> bool {
    let nominal = conformance.nominal;
    if matches!(implicit, Implicit::RawValue | Implicit::AllCases) {
        let signature = cx.generic_signature(conformance.context);
        let found = candidates(cx, cx.declared_type(nominal), requirement, signature);
        return found
            .into_iter()
            .any(|member| cx.parent_nominal(member) == Some(nominal) || is_unconditional_member(cx, member));
    }
    // Comparing or hashing cases directly gives what the library's defaults get by way of raw values, sooner.
    let has_derived_raw_value = cx
        .members_named(nominal, "rawValue".into())
        .iter()
        .any(|&member| cx.decl(member).implicit == Some(Implicit::RawValue));
    best_witnesses(cx, conformance, requirement).first().is_some_and(|witness| {
        let is_library_default =
            witness.decl.module == ModuleId::SWIFT && cx.parent_nominal(witness.decl) != Some(nominal);
        !(has_derived_raw_value && is_library_default)
    })
}

fn declare(cx: &Context, conformance: Conformance, requirement: DeclId, implicit: Implicit) {
    let required = cx.decl(requirement);
    let mut decl = implicit_member(cx, conformance.context, required.kind, required.name, implicit);
    decl.access = cx.decl(conformance.nominal).access.clamp(Access::FilePrivate, Access::Public);
    decl.flags = required.flags & (DeclFlags::STATIC | DeclFlags::FAILABLE);
    let base = cx.self_type(conformance.context);
    let raw_type = cx.raw_type(conformance.nominal).unwrap_or_else(Ty::error);
    let param = |label: Option<&str>, name: &str, ownership: Ownership| ParamDecl {
        label: label.map(Into::into),
        name: Some(name.into()),
        ownership,
        ..ParamDecl::default()
    };
    let ty = match implicit {
        Implicit::Equals | Implicit::LessThan => {
            decl.fixity = Some(Fixity::Infix);
            decl.params = vec![param(None, "lhs", Ownership::Borrowed), param(None, "rhs", Ownership::Borrowed)];
            Ty::function(FunctionType::new([FunctionParam::new(base); 2], cx.known_type(Known::Bool)))
        }
        Implicit::HashInto => {
            decl.params = vec![param(Some("into"), "hasher", Ownership::InOut)];
            let hasher =
                FunctionParam { ownership: Ownership::InOut, ..FunctionParam::new(cx.known_type(Known::Hasher)) };
            Ty::function(FunctionType::new([hasher], Ty::void()))
        }
        Implicit::InitRawValue => {
            decl.params = vec![param(Some("rawValue"), "rawValue", Ownership::Borrowed)];
            Ty::function(FunctionType::new([FunctionParam::new(raw_type)], Ty::optional(base)))
        }
        _ => {
            decl.storage.written = Accessors::GET;
            if implicit == Implicit::RawValue { raw_type } else { Ty::array(base) }
        }
    };
    cx.set_interface_type(cx.add_decl(decl), ty);
}

/// The stored properties or associated values that keep a derived member from being written, with their types.
pub(super) fn obstacles(cx: &Context, conformance: Conformance, witness: DeclId) -> Vec<(DeclId, Ty)> {
    if !matches!(cx.decl(witness).implicit, Some(Implicit::Equals | Implicit::LessThan | Implicit::HashInto)) {
        return Vec::new();
    }
    let signature = cx.generic_signature(conformance.context);
    let properties = cx.stored_properties(conformance.nominal).iter().filter(|&&p| !cx.decl(p).storage.is_lazy);
    let payloads = cx.enum_cases(conformance.nominal).iter().flat_map(|&case| {
        cx.interface_type(case).as_function().into_iter().flat_map(|f| f.params).map(move |param| (case, param.ty))
    });
    properties
        .map(|&property| (property, cx.interface_type(property)))
        .chain(payloads)
        .map(|(decl, ty)| (decl, cx.reduce(ty, signature)))
        .filter(|&(_, ty)| !cx.conforms(ty, conformance.protocol, signature))
        .collect()
}
