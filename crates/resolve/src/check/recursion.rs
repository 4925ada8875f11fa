//! Value types that contain themselves, and so have no size.

use apus_types::{Context, DeclId, DeclKind, GenericSignature, Ty, TyKind};
use rustc_hash::FxHashSet;

use super::Checked;

/// Types nested deeper than this are part of another type's endless expansion, which is reported there.
const DEPTH_LIMIT: usize = 64;

pub(super) fn check(it: &Checked) {
    let cx = it.cx;
    if !matches!(it.decl.kind, DeclKind::Struct | DeclKind::Enum) {
        return;
    }
    let signature = it.signature();
    let mut seen = FxHashSet::default();
    for (member, ty) in inline_members(cx, cx.declared_type(it.id), signature) {
        let mut pending = vec![ty];
        while let Some(ty) = pending.pop() {
            match *ty.kind() {
                TyKind::Nominal { decl, .. } if decl == it.id => return report(it, member),
                _ if ty.depth() > DEPTH_LIMIT || !seen.insert(ty) => {}
                TyKind::Nominal { decl, args } if decl.module == cx.module() || !args.is_empty() => {
                    pending.extend(inline_members(cx, ty, signature).into_iter().map(|(_, ty)| ty));
                }
                TyKind::Tuple(elements) => pending.extend(elements.iter().map(|element| element.ty)),
                _ => {}
            }
        }
    }
}

fn report(it: &Checked, member: DeclId) {
    let fault = format!("'{}' contains itself, so it would be infinitely large", it.decl.name);
    match it.decl.kind {
        DeclKind::Enum => it.error_with_note(format!("{fault}; mark it 'indirect'"), member, "through this"),
        _ => it.error_at(it.cx.decl(member).span, format!("{fault}; use a class or an array")),
    }
}

/// The properties or payloads that are stored in a value of a nominal type.
fn inline_members(cx: &Context, ty: Ty, signature: GenericSignature) -> Vec<(DeclId, Ty)> {
    let Some(nominal) = ty.nominal_decl().filter(|&nominal| !cx.is_class(nominal)) else { return Vec::new() };
    let fields =
        cx.stored_properties(nominal).iter().map(|&property| (property, cx.field_type(ty, property, signature)));
    let direct = cx.enum_cases(nominal).iter().filter(|&&case| !cx.is_indirect(case));
    fields.chain(direct.filter_map(|&case| Some((case, cx.payload_type(ty, case, signature)?)))).collect()
}
