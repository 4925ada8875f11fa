//! Finds the type that a command line names. Access control does not hide any.

use apus_types::{Context, DeclId, DeclKind, GenericSignature, TupleElement, Ty};

use crate::Outcome;

const DEEPEST: usize = 64;

struct Reader<'a> {
    cx: &'a Context,
    rest: &'a str,
    depth: usize,
}

pub fn resolve(cx: &Context, written: &str) -> Outcome<Ty> {
    let mut reader = Reader { cx, rest: written, depth: 0 };
    let ty = reader.ty()?;
    if reader.rest.trim().is_empty() { Ok(ty) } else { Err(reader.expected("the end of the type")) }
}

impl<'a> Reader<'a> {
    fn expected(&self, what: &str) -> String {
        format!("--layout expected {what} at '{}'", self.rest.trim())
    }

    fn eat(&mut self, token: &str) -> bool {
        self.rest.trim_start().strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn close(&mut self, token: &str) -> Outcome<()> {
        if self.eat(token) { Ok(()) } else { Err(self.expected(&format!("'{token}'"))) }
    }

    fn name(&mut self) -> &'a str {
        let start = self.rest.trim_start();
        let end = start.find(|it: char| it != '_' && !it.is_alphanumeric()).unwrap_or(start.len());
        self.rest = &start[end..];
        &start[..end]
    }

    fn ty(&mut self) -> Outcome<Ty> {
        self.depth += 1;
        if self.depth > DEEPEST {
            return Err(format!("--layout takes types that nest at most {DEEPEST} deep"));
        }
        self.eat("any ");
        let mut ty = if self.eat("[") {
            let element = self.ty()?;
            let ty = if self.eat(":") { Ty::dictionary(element, self.ty()?) } else { Ty::array(element) };
            self.close("]").map(|()| ty)?
        } else if self.eat("(") {
            match &self.list(")")?[..] {
                [only] => only.ty,
                elements => Ty::labeled_tuple(elements.iter().copied()),
            }
        } else {
            self.path()?
        };
        while self.eat("?") {
            ty = Ty::optional(ty);
        }
        self.depth -= 1;
        Ok(ty)
    }

    fn list(&mut self, end: &str) -> Outcome<Vec<TupleElement>> {
        let mut elements = Vec::new();
        while !self.eat(end) {
            if !elements.is_empty() {
                self.close(",")?;
            }
            let (start, name) = (self.rest, self.name());
            let label = self.eat(":").then(|| name.into());
            self.rest = if label.is_some() { self.rest } else { start };
            elements.push(TupleElement { label, ty: self.ty()? });
        }
        Ok(elements)
    }

    /// `Outer<A>.Inner<B>`
    fn path(&mut self) -> Outcome<Ty> {
        let (cx, mut outer, mut arguments) = (self.cx, None, Vec::new());
        loop {
            let name = self.name();
            match name {
                "" => return Err(self.expected("a type")),
                "Any" => return Ok(Ty::any()),
                "AnyObject" => return Ok(Ty::any_object()),
                _ => {}
            }
            let decl = self.declaration(outer, name)?;
            if self.eat("<") {
                arguments.extend(self.list(">")?.into_iter().map(|element| element.ty));
            }
            if !self.eat(".") {
                return if cx.is_protocol(decl) { Ok(Ty::protocol(decl)) } else { self.apply(decl, &arguments) };
            }
            outer = Some(decl);
        }
    }

    /// The program's own types come first. One that is nested or local may go by its last name.
    fn declaration(&self, outer: Option<DeclId>, name: &str) -> Outcome<DeclId> {
        let cx = self.cx;
        let listed = outer.map_or_else(|| cx.top_level(name.into()), |outer| cx.members_named(outer, name.into()));
        let own = cx.source_decls().filter(|&decl| outer.is_none() && cx.decl(decl).name == name);
        let types = listed.iter().rev().copied().chain(own).filter(|&decl| {
            cx.decl(decl).kind.is_nominal() || matches!(cx.decl(decl).kind, DeclKind::TypeAlias | DeclKind::Protocol)
        });
        types.min_by_key(|decl| decl.module != cx.module()).ok_or_else(|| format!("there is no type named '{name}'"))
    }

    fn apply(&self, decl: DeclId, arguments: &[Ty]) -> Outcome<Ty> {
        let (cx, signature) = (self.cx, self.cx.generic_signature(decl));
        let name = cx.qualified_name(decl);
        if signature.params.len() != arguments.len() {
            let parameters: Vec<&str> = signature.params.iter().map(|param| param.name.as_str()).collect();
            return Err(match parameters.is_empty() {
                true => format!("'{name}' takes no generic arguments"),
                false => format!("the layout of '{name}' needs a type for each of <{}>", parameters.join(", ")),
            });
        }
        let (substitutions, empty) = (apus_types::Substitutions::new(arguments), GenericSignature::EMPTY);
        if cx.unsatisfied_requirement(signature, substitutions, empty).is_some() {
            return Err(format!("the generic arguments of '{name}' do not meet its requirements"));
        }
        Ok(match cx.decl(decl).kind {
            DeclKind::TypeAlias => cx.substituted_type(decl, substitutions, empty),
            _ => Ty::nominal(decl, arguments),
        })
    }
}
