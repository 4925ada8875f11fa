//! The rewrites that [`crate::solver::rewrites`] asks for.

use ustr::ustr;

use super::Builder;
use crate::solver::host::Host;
use crate::solver::rewrites::{DYNAMIC_MEMBER, Rewrite};
use crate::solver::tree::{Argument, Literal, NodeId, NodeKind, Reference, Scope};

impl Builder {
    pub fn rewrite(&mut self, host: &mut dyn Host, node: NodeId, rewrite: Rewrite) {
        if let Rewrite::ExplicitBase(ty) = rewrite {
            return self.tree.name_implicit_base(node, ty);
        }
        let (span, is_mutated) = (self.tree[node].span, self.tree[node].is_mutated);
        let kind = match (self.tree.replace(node, NodeKind::Error), rewrite) {
            (
                NodeKind::Reference(member),
                Rewrite::MemberByName | Rewrite::MemberByKeyPath | Rewrite::ShadowedSubscript,
            ) => self.dynamic_member(host, *member, rewrite),
            (NodeKind::TupleElement(base, index), _) => {
                let name = ustr(&index.to_string());
                self.dynamic_member(host, Reference::new(Scope::Member(base), name, None, span), rewrite)
            }
            (NodeKind::Reference(mut callee), _) => {
                let arguments = callee.arguments.take().unwrap_or_default();
                let callee = self.tree.push(NodeKind::Reference(callee), span);
                self.dynamic_call(callee, &arguments, rewrite)
            }
            (NodeKind::Apply { callee, arguments }, _) => self.dynamic_call(callee, &arguments, rewrite),
            (kind, _) => kind,
        };
        self.tree.replace(node, kind);
        if is_mutated {
            self.tree.mark_mutated(node);
        }
    }

    fn dynamic_member(&mut self, host: &mut dyn Host, mut member: Reference, rewrite: Rewrite) -> NodeKind {
        let (name, span) = (member.name, member.span);
        let indices = member.arguments.take_if(|_| name == "subscript");
        let call = member.arguments.take();
        let value = match rewrite {
            Rewrite::MemberByName => self.tree.push(NodeKind::Literal(Literal::String(name.as_str().into())), span),
            _ => self.member_key_path(host, name, indices, span),
        };
        let arguments = Some(vec![Argument::labeled(Some(ustr(DYNAMIC_MEMBER)), value)]);
        let subscript = NodeKind::Reference(Box::new(Reference { name: ustr("subscript"), arguments, ..member }));
        match call {
            Some(arguments) => NodeKind::Apply { callee: self.tree.push(subscript, span), arguments },
            None => subscript,
        }
    }

    fn dynamic_call(&mut self, callee: NodeId, arguments: &[Argument], rewrite: Rewrite) -> NodeKind {
        let span = self.tree[callee].span;
        let (label, collection) = if rewrite == Rewrite::CallWithArguments {
            ("withArguments", NodeKind::Array(arguments.iter().map(|argument| argument.value).collect()))
        } else {
            let pair = |argument: &Argument| {
                let keyword = Literal::String(argument.label.unwrap_or_default().as_str().into());
                (self.tree.push(NodeKind::Literal(keyword), span), argument.value)
            };
            ("withKeywordArguments", NodeKind::Dictionary(arguments.iter().map(pair).collect()))
        };
        let argument = Argument::labeled(Some(ustr(label)), self.tree.push(collection, span));
        let (scope, name) = (Scope::Member(callee), ustr("dynamicallyCall"));
        NodeKind::Reference(Box::new(Reference::new(scope, name, Some(vec![argument]), span)))
    }
}
