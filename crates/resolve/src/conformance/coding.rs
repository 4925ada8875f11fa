//! The declarations that the compiler adds for Encodable, Decodable and CodingKey.

use apus_types::{
    Access, Accessors, Conformance, Context, Decl, DeclFlags, DeclId, DeclKind, FunctionParam, FunctionType, Implicit,
    Known, ParamDecl, Ty,
};
use ustr::{Ustr, ustr};

use super::derive::{self, is_in_file_of_type, is_plain_enum};
use super::matching::best_witnesses;
use crate::implicit::implicit_member;
use crate::wrappers::written_property;

/// Declares `init(from:)`, `encode(to:)` and the key types that they use.
pub(super) fn declare_members(cx: &Context, nominal: DeclId) {
    let mut needs_keys = false;
    for (protocol, name, implicit) in
        [(Known::Decodable, "init(from:)", Implicit::Decode), (Known::Encodable, "encode(to:)", Implicit::Encode)]
    {
        let Some((conformance, requirement)) = unmet_requirement(cx, nominal, protocol, name) else { continue };
        // A class gets a designated initializer, which an extension cannot hold.
        let can_hold = conformance.context == nominal || !cx.is_class(nominal) || implicit == Implicit::Encode;
        if can_hold && is_in_file_of_type(cx, conformance) {
            declare_witness(cx, conformance, requirement, implicit);
            needs_keys = true;
        }
    }
    if needs_keys {
        declare_key_types(cx, nominal);
    }
}

/// Declares what an enum without payloads needs to be a `CodingKey`.
pub(super) fn declare_key_members(cx: &Context, nominal: DeclId) {
    if !is_plain_enum(cx, nominal) {
        return;
    }
    let members = [
        ("stringValue", Implicit::KeyString),
        ("intValue", Implicit::KeyInt),
        ("init(stringValue:)", Implicit::InitKeyString),
        ("init(intValue:)", Implicit::InitKeyInt),
    ];
    for (name, implicit) in members {
        if let Some((conformance, requirement)) = unmet_requirement(cx, nominal, Known::CodingKey, name) {
            declare_witness(cx, conformance, requirement, implicit);
        }
    }
}

/// A requirement of one of the type's own conformances that nothing satisfies.
fn unmet_requirement(cx: &Context, nominal: DeclId, protocol: Known, name: &str) -> Option<(Conformance, DeclId)> {
    let conformance =
        cx.nominal_conformance(nominal, cx.try_known(protocol)?).filter(|found| found.nominal == nominal)?;
    let requirement = cx.member_with_full_name(conformance.protocol, name)?;
    best_witnesses(cx, conformance, requirement).is_empty().then_some((conformance, requirement))
}

fn declare_witness(cx: &Context, conformance: Conformance, requirement: DeclId, implicit: Implicit) {
    let (required, owner) = (cx.decl(requirement), cx.decl(conformance.nominal));
    let widest = if implicit == Implicit::Encode { Access::Open } else { Access::Public };
    let mut decl = implicit_member(cx, conformance.context, required.kind, required.name, implicit);
    decl.access = owner.access.clamp(Access::FilePrivate, widest);
    decl.flags = required.flags & DeclFlags::FAILABLE;
    decl.flags.set(DeclFlags::REQUIRED, implicit == Implicit::Decode && owner.kind == DeclKind::Class);
    decl.params = required.labels().map(|label| ParamDecl { label, name: label, ..ParamDecl::default() }).collect();
    let (mut ty, instance) = (cx.interface_type(requirement), cx.self_type(conformance.context));
    match ty.as_function() {
        Some(function) if required.kind == DeclKind::Init => {
            let result = if decl.has(DeclFlags::FAILABLE) { Ty::optional(instance) } else { instance };
            let params = function.params.iter().map(|param| FunctionParam::new(param.ty)).collect();
            ty = Ty::function(FunctionType { result, params, ..*function });
        }
        Some(_) => {}
        None => decl.storage.written = Accessors::GET,
    }
    cx.set_interface_type(cx.add_decl(decl), ty);
}

fn declare_key_types(cx: &Context, nominal: DeclId) {
    if cx.decl(nominal).kind != DeclKind::Enum {
        return declare_key_type(cx, nominal, ustr("CodingKeys"), coded_properties(cx, nominal).map(|(key, _)| key));
    }
    let cases = cx.enum_cases(nominal);
    declare_key_type(cx, nominal, ustr("CodingKeys"), cases.iter().map(|&case| cx.decl(case).name));
    for &case in cases {
        declare_key_type(cx, nominal, case_keys_name(cx, case), payload_keys(cx, case));
    }
}

fn declare_key_type(cx: &Context, nominal: DeclId, name: Ustr, keys: impl Iterator<Item = Ustr>) {
    if !cx.members_named(nominal, name).is_empty() {
        return;
    }
    let keys_decl = implicit_member(cx, nominal, DeclKind::Enum, name, Implicit::CodingKeys);
    let enumeration = cx.add_decl(Decl { access: Access::Private, ..keys_decl });
    for key in keys {
        let case = Decl {
            access: Access::Internal,
            ..implicit_member(cx, enumeration, DeclKind::Case, key, Implicit::CodingKeys)
        };
        cx.set_interface_type(cx.add_decl(case), cx.declared_type(enumeration));
    }
    derive::declare_members(cx, enumeration);
}

/// The stored properties that are coded, each with the name of its key.
pub fn coded_properties(cx: &Context, nominal: DeclId) -> impl Iterator<Item = (Ustr, DeclId)> {
    let coded = cx.stored_properties(nominal).iter().filter(|&&property| !cx.decl(property).storage.is_lazy);
    coded.map(|&property| (cx.decl(written_property(cx, property)).name, property))
}

/// The name of the key of each associated value of a case.
pub fn payload_keys(cx: &Context, case: DeclId) -> impl Iterator<Item = Ustr> {
    cx.decl(case).labels().enumerate().map(|(index, label)| label.unwrap_or_else(|| ustr(&format!("_{index}"))))
}

/// `LoadCodingKeys` for the case `load`.
pub fn case_keys_name(cx: &Context, case: DeclId) -> Ustr {
    let mut letters = cx.decl(case).name.as_str().chars();
    ustr(&format!("{}{}CodingKeys", letters.next().unwrap_or('_').to_uppercase(), letters.as_str()))
}
