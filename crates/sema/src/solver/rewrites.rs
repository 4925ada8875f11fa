//! What changes the shape of an expression according to a type: `@dynamicMemberLookup`, `@dynamicCallable`, and a
//! `.name` whose value is not of the type that has it.
//!
//! The tree is fixed while it is being solved, so the solver only notes where it could have used one of these. If it
//! finds no solution, the tree is rewritten there and solved again.

use apus_types::{DeclFlags, DeclId, Ty};
use ustr::{Ustr, ustr};

use super::facts::Facts;
use super::forms::without_metatype;
use super::tree::{Argument, NodeId};

/// The label of the subscripts that `@dynamicMemberLookup` calls.
pub const DYNAMIC_MEMBER: &str = "dynamicMember";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rewrite {
    /// `base.name` is `base[dynamicMember: "name"]`.
    MemberByName,
    /// `base.name` is `base[dynamicMember: \.name]`.
    MemberByKeyPath,
    /// Likewise for a subscript, though the base has one with the same labels. That is a last resort.
    ShadowedSubscript,
    /// `callee(a)` is `callee.dynamicallyCall(withArguments: [a])`.
    CallWithArguments,
    /// `callee(x: a)` is `callee.dynamicallyCall(withKeywordArguments: ["x": a])`.
    CallWithKeywords,
    /// `.name` is `T.name`, where a protocol has the member for `Self == T` and its value is of another type.
    ExplicitBase(Ty),
}

/// Which of the rewrites that were noted to make, one for each node, after a search that failed at `stopped_at`.
pub fn select_rewrites(mut rewrites: Vec<(NodeId, Rewrite)>, stopped_at: NodeId) -> Vec<(NodeId, Rewrite)> {
    // Of those that are a last resort, only the one that the search stopped at. Its arguments come before it.
    let nearest = rewrites.iter().copied().min_by_key(|&(node, _)| (node < stopped_at, node));
    rewrites.retain(|&(_, rewrite)| rewrite != Rewrite::ShadowedSubscript);
    if rewrites.is_empty() {
        rewrites.extend(nearest);
    }
    rewrites.sort_by_key(|&(node, _)| node);
    rewrites.dedup_by_key(|&mut (node, _)| node);
    rewrites
}

impl Facts {
    /// Whether the type, a superclass or a protocol of it has an attribute.
    pub fn is_marked(&self, ty: Ty, attribute: DeclFlags) -> bool {
        let classes = self.with_superclasses(ty).filter_map(Ty::nominal_decl);
        classes.chain(self.cx.protocols_of(ty, self.signature)).any(|decl| self.cx.decl(decl).has(attribute))
    }

    /// The types of the parameters of those members of a name that have just one, with this label.
    fn sole_params(&self, ty: Ty, name: &str, label: &str) -> Vec<(DeclId, Ty)> {
        let members = self.resolver.lookup_member(self.scope, ty, ustr(name)).into_iter();
        let members = members.filter(|&decl| self.cx.decl(decl).labels().eq([Some(ustr(label))]));
        members.filter_map(|decl| Some((decl, self.shape(decl).params?.first()?.ty))).collect()
    }

    /// How a member that `base` does not declare is reached, if it is.
    pub fn dynamic_member(&self, base: Ty, name: Ustr) -> Option<Rewrite> {
        let instance = without_metatype(base);
        if name == "init" || !self.is_marked(instance, DeclFlags::DYNAMIC_MEMBER_LOOKUP) {
            return None;
        }
        let (by_path, by_name): (Vec<_>, Vec<_>) = self
            .sole_params(instance, "subscript", DYNAMIC_MEMBER)
            .into_iter()
            .partition(|&(_, ty)| self.is_key_path(ty));
        let reaches = |&(decl, path): &(_, Ty)| {
            let args = self.cx.context_substitutions(instance, decl, self.signature).unwrap_or_default();
            path.as_nominal().and_then(|(_, path_args)| path_args.first().copied()).is_some_and(|root| {
                let root = self.cx.substitute_in(root, decl, args, self.signature);
                root.has_var()
                    || root.as_tuple().is_some()
                    || !self.resolver.all_members(root, name, self.signature).is_empty()
            })
        };
        if by_path.iter().any(reaches) || (!by_path.is_empty() && by_name.is_empty() && name != "subscript") {
            Some(Rewrite::MemberByKeyPath)
        } else {
            (!by_name.is_empty() && name != "subscript").then_some(Rewrite::MemberByName)
        }
    }

    pub fn dynamic_call(&self, callee: Ty, arguments: &[Argument]) -> Option<Rewrite> {
        if !self.is_marked(callee, DeclFlags::DYNAMIC_CALLABLE) {
            return None;
        }
        let is_positional = arguments.iter().all(|argument| argument.label.is_none())
            && !self.sole_params(callee, "dynamicallyCall", "withArguments").is_empty();
        Some(if is_positional { Rewrite::CallWithArguments } else { Rewrite::CallWithKeywords })
    }
}
