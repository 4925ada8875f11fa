//! Declarations other than functions and storage.

use ustr::ustr;

use super::{Parsed, Parser};
use crate::ast::{
    AssociatedTypeDecl, Associativity, Decl, DeclKind, EnumElement, ExtensionDecl, Fixity, Generics, Ident, ImportDecl,
    Modifier, ModifierKind, NominalDecl, NominalKind, OperatorDecl, PrecedenceGroupDecl, TypeAliasDecl, TypeKind,
    TypeRepr,
};
use crate::lexer::TokenKind;
use crate::parser::function::ParamContext;

impl Parser<'_> {
    /// Whether a declaration starts here, among statements.
    pub(super) fn at_decl(&self) -> bool {
        let mut token = self.token();
        loop {
            match token.text {
                "@" | "#if" | "let" | "var" | "func" | "struct" | "class" | "enum" | "protocol" | "extension"
                | "import" | "typealias" | "associatedtype" | "subscript" | "init" | "deinit" | "operator"
                | "precedencegroup" | "private" | "fileprivate" | "internal" | "public" | "static" => {
                    return token.start == self.token().start || !matches!(token.text, "@" | "#if");
                }
                "actor" | "macro" => {
                    let next = self.lexer.after(token);
                    return next.is_identifier() && !next.starts_line;
                }
                _ => match self.modifier_at(token) {
                    Some((.., next)) => token = next,
                    None => return false,
                },
            }
        }
    }

    pub(super) fn decl(&mut self) -> Parsed<Decl> {
        let start = self.here();
        let mut attributes = self.attributes()?;
        let mut modifiers = self.modifiers();
        while self.at("@") {
            attributes.extend(self.attributes()?);
            modifiers.extend(self.modifiers());
        }
        let kind = match self.token().text {
            "let" | "var" => DeclKind::Var(self.var_decl()?),
            "func" | "init" | "deinit" => DeclKind::Func(self.func_decl()?),
            "subscript" => DeclKind::Subscript(self.subscript_decl()?),
            "macro" => DeclKind::Macro(self.macro_decl()?),
            "struct" => self.nominal(NominalKind::Struct)?,
            "class" => self.nominal(NominalKind::Class)?,
            "actor" => self.nominal(NominalKind::Actor)?,
            "enum" => self.nominal(NominalKind::Enum)?,
            "protocol" => self.nominal(NominalKind::Protocol)?,
            "extension" => self.extension()?,
            "case" => self.enum_case()?,
            "typealias" => self.type_alias()?,
            "associatedtype" => self.associated_type()?,
            "import" => self.import()?,
            "operator" => self.operator_decl(&modifiers)?,
            "precedencegroup" => self.precedence_group()?,
            _ if self.token().kind == TokenKind::PoundWord => DeclKind::MacroExpansion(self.macro_expansion()?),
            _ => return self.expected("a declaration"),
        };
        Ok(Decl { id: self.node_id(), span: self.since(start), attributes, modifiers, kind })
    }

    fn member_items(&mut self, out: &mut Vec<Decl>) {
        self.items(
            out,
            |_| false,
            |p, out| {
                if !p.directive(out, Self::member_items)? {
                    out.push(p.decl().inspect_err(|_| p.lost_declarations = true)?);
                }
                Ok(())
            },
        );
    }

    fn members(&mut self) -> Parsed<Vec<Decl>> {
        self.braced("before the members", |p| {
            let mut members = Vec::new();
            p.member_items(&mut members);
            Ok(members)
        })
    }

    fn inherited(&mut self) -> Parsed<Vec<TypeRepr>> {
        let entry = |p: &mut Self| {
            let span = p.here();
            if !p.eat("class") {
                return p.ty();
            }
            let name = Ident { name: ustr("AnyObject"), span };
            Ok(TypeRepr { span, kind: TypeKind::Named { base: None, name, arguments: Vec::new() } })
        };
        Ok(self.after(":", |p| p.separated(entry))?.unwrap_or_default())
    }

    fn nominal(&mut self, kind: NominalKind) -> Parsed<DeclKind> {
        self.bump();
        let name = self.identifier("a type name")?;
        let mut params = self.generic_params()?;
        let mut primary_associated_types = Vec::new();
        if kind == NominalKind::Protocol {
            primary_associated_types.extend(params.drain(..).map(|param| param.name));
        }
        let inherited = self.inherited()?;
        let generics = Generics { params, requirements: self.where_clause()? };
        Ok(DeclKind::Nominal(NominalDecl {
            kind,
            name,
            generics,
            primary_associated_types,
            inherited,
            members: self.members()?,
        }))
    }

    fn extension(&mut self) -> Parsed<DeclKind> {
        self.bump();
        let (extended, inherited) = (self.ty()?, self.inherited()?);
        let generics = Generics { params: Vec::new(), requirements: self.where_clause()? };
        Ok(DeclKind::Extension(ExtensionDecl { extended, inherited, generics, members: self.members()? }))
    }

    fn enum_case(&mut self) -> Parsed<DeclKind> {
        self.bump();
        let elements = self.separated(|p| {
            let name = p.identifier("a case name")?;
            let payload = if p.at_on_line("(") { Some(p.params(ParamContext::EnumCase)?) } else { None };
            let raw_value = p.after("=", Self::expr)?;
            Ok(EnumElement { id: p.node_id(), span: p.since(name.span), name, payload, raw_value })
        });
        elements.map(DeclKind::EnumCase)
    }

    fn type_alias(&mut self) -> Parsed<DeclKind> {
        self.bump();
        let (name, params) = (self.identifier("a type name")?, self.generic_params()?);
        self.expect("=", "in a type alias")?;
        let ty = self.ty()?;
        Ok(DeclKind::TypeAlias(TypeAliasDecl {
            name,
            generics: Generics { params, requirements: self.where_clause()? },
            ty,
        }))
    }

    fn associated_type(&mut self) -> Parsed<DeclKind> {
        self.bump();
        let (name, inherited, default) =
            (self.identifier("a type name")?, self.inherited()?, self.after("=", Self::ty)?);
        let generics = Generics { params: Vec::new(), requirements: self.where_clause()? };
        Ok(DeclKind::AssociatedType(AssociatedTypeDecl { name, inherited, default, generics }))
    }

    fn import(&mut self) -> Parsed<DeclKind> {
        self.bump();
        let has_kind = matches!(
            self.token().text,
            "typealias" | "struct" | "class" | "enum" | "protocol" | "let" | "var" | "func"
        );
        let kind = has_kind.then(|| self.bump_ident().name);
        let mut path = vec![self.identifier("a module name")?];
        while self.at_adjacent(".") || (has_kind && self.at_operator_prefix(".")) {
            self.resume_at(self.token().start + 1);
            path.push(if self.token().is_operator() {
                self.bump_ident()
            } else {
                self.identifier("a name to import")?
            });
        }
        Ok(DeclKind::Import(ImportDecl { kind, path }))
    }

    fn operator_decl(&mut self, modifiers: &[Modifier]) -> Parsed<DeclKind> {
        let fixity = match modifiers.last().map(|modifier| modifier.kind) {
            Some(ModifierKind::Prefix) => Fixity::Prefix,
            Some(ModifierKind::Infix) => Fixity::Infix,
            Some(ModifierKind::Postfix) => Fixity::Postfix,
            _ => return self.fail(self.here(), "operator must be declared as 'prefix', 'postfix', or 'infix'"),
        };
        self.bump();
        if !self.token().is_operator() {
            return self.expected("an operator");
        }
        let name = self.bump_ident();
        let group = self.after(":", |p| p.identifier("a precedence group"))?;
        Ok(DeclKind::Operator(OperatorDecl { fixity, name, group }))
    }

    fn precedence_group(&mut self) -> Parsed<DeclKind> {
        self.bump();
        let mut group = PrecedenceGroupDecl {
            name: self.identifier("a precedence group name")?,
            associativity: Associativity::None,
            is_assignment: false,
            higher_than: Vec::new(),
            lower_than: Vec::new(),
        };
        self.braced("after the precedence group name", |p| {
            while !p.at("}") {
                p.precedence_attribute(&mut group)?;
                p.eat(";");
            }
            Ok(())
        })?;
        Ok(DeclKind::PrecedenceGroup(group))
    }

    fn precedence_attribute(&mut self, group: &mut PrecedenceGroupDecl) -> Parsed<()> {
        let key = self.identifier("a precedence group attribute")?;
        self.expect(":", "after the attribute name")?;
        let groups = |p: &mut Self| p.separated(|p| p.identifier("a precedence group"));
        match key.name.as_str() {
            "higherThan" => group.higher_than = groups(self)?,
            "lowerThan" => group.lower_than = groups(self)?,
            "assignment" if self.at("true") || self.at("false") => group.is_assignment = self.bump().text == "true",
            "assignment" => return self.expected("'true' or 'false'"),
            "associativity" => {
                let Ok(associativity) = self.token().text.parse() else {
                    return self.expected("'left', 'right' or 'none'");
                };
                group.associativity = associativity;
                self.bump();
            }
            other => return self.fail(key.span, format!("'{other}' is not a precedence group attribute")),
        }
        Ok(())
    }
}
