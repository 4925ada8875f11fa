//! The Swift spelling of C types.

use clang::{Entity, EntityKind, Nullability, Type, TypeKind};
use rustc_hash::FxHashMap;

use crate::Provided;
use crate::records::passes_bytes;

/// Arrays become tuples, up to this length.
const LONGEST_TUPLE: usize = 4096;

pub(crate) struct Imported {
    /// Without the optional that a pointer may need.
    pub(crate) text: String,
    /// `None` unless this is a pointer.
    nullability: Option<Nullability>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Position {
    /// The whole type of a parameter, a result, a field or a variable, where `T!` is allowed.
    Outermost,
    Nested,
}

impl Imported {
    fn value(text: impl Into<String>) -> Imported {
        Imported { text: text.into(), nullability: None }
    }

    pub(crate) fn spelled(&self, position: Position) -> String {
        let mark = match self.nullability {
            None | Some(Nullability::NonNull) => return self.text.clone(),
            Some(Nullability::Unspecified) if position == Position::Outermost => '!',
            Some(_) => '?',
        };
        if self.text.starts_with('@') { format!("({}){mark}", self.text) } else { format!("{}{mark}", self.text) }
    }
}

/// The definitions of structs, unions and enums, and their Swift names.
pub(crate) struct Types<'tu> {
    /// In source order. An enum that only lists constants has no name.
    tags: Vec<(Entity<'tu>, Option<String>)>,
    positions: FxHashMap<Entity<'tu>, usize>,
    /// Records that are only declared here, but that an imported module defines.
    defined_elsewhere: FxHashMap<Entity<'tu>, String>,
}

impl<'tu> Types<'tu> {
    pub(crate) fn new(entities: &[Entity<'tu>]) -> Self {
        let mut types =
            Types { tags: Vec::new(), positions: FxHashMap::default(), defined_elsewhere: FxHashMap::default() };
        entities.iter().for_each(|&entity| types.add(entity, None));
        types
    }

    pub(crate) fn find_definitions(&mut self, entities: &[Entity<'tu>], provided: Provided) {
        for entity in
            entities.iter().filter(|it| matches!(it.get_kind(), EntityKind::StructDecl | EntityKind::UnionDecl))
        {
            let name = entity.get_name().filter(|name| entity.get_definition().is_none() && provided(name, false));
            self.defined_elsewhere.extend(name.map(|name| (entity.get_canonical_entity(), name)));
        }
    }

    /// `fallback` names a record that has neither a tag nor a typedef.
    fn add(&mut self, entity: Entity<'tu>, fallback: Option<String>) {
        let is_record = matches!(entity.get_kind(), EntityKind::StructDecl | EntityKind::UnionDecl);
        let is_tag = is_record || entity.get_kind() == EntityKind::EnumDecl;
        if !is_tag || !entity.is_definition() || self.positions.contains_key(&entity) {
            return;
        }
        let has_layout = entity.get_type().is_some_and(|ty| ty.get_alignof().is_ok_and(|alignment| alignment <= 16));
        let name = if entity.is_anonymous() { fallback.filter(|_| is_record) } else { entity.get_name() };
        self.positions.insert(entity, self.tags.len());
        self.tags.push((entity, name.clone().filter(|_| has_layout)));
        for (position, child) in entity.get_children().into_iter().enumerate().filter(|_| is_record) {
            self.add(child, name.as_ref().map(|name| format!("{name}__Unnamed{position}")));
        }
    }

    pub(crate) fn tags(&self) -> impl Iterator<Item = (Entity<'tu>, Option<&str>)> {
        self.tags.iter().map(|(entity, name)| (*entity, name.as_deref()))
    }

    fn tag_name(&self, ty: Type<'tu>) -> Option<&str> {
        let declaration = ty.get_declaration()?;
        match declaration.get_definition() {
            Some(definition) => self.tags[*self.positions.get(&definition)?].1.as_deref(),
            None => self.defined_elsewhere.get(&declaration.get_canonical_entity()).map(String::as_str),
        }
    }

    /// `None` for what Swift cannot express, such as a complex number or an incomplete struct.
    pub(crate) fn import(&self, ty: Type<'tu>) -> Option<Imported> {
        let (bare, nullability) = match desugar(ty) {
            Ok(plain) => plain,
            Err(name) => return Some(Imported::value(format!("Swift.{name}"))),
        };
        Some(match bare.get_kind() {
            TypeKind::Pointer => self.pointer(bare.get_pointee_type()?, false, nullability),
            TypeKind::Record => Imported::value(format!("`{}`", self.tag_name(bare)?)),
            TypeKind::Enum => match self.tag_name(bare) {
                Some(name) => Imported::value(format!("`{name}`")),
                None => self.import(bare.get_declaration()?.get_enum_underlying_type()?)?,
            },
            TypeKind::ConstantArray => {
                let count = bare.get_size().filter(|count| (1..=LONGEST_TUPLE).contains(count))?;
                let element = self.import(bare.get_element_type()?)?.spelled(Position::Nested);
                if element.len() * count > 64 * LONGEST_TUPLE {
                    return None;
                }
                Imported::value(format!("({})", vec![element; count].join(", ")))
            }
            kind => Imported::value(format!("Swift.{}", scalar(kind)?)),
        })
    }

    /// An array or a function is passed as a pointer.
    pub(crate) fn import_parameter(&self, ty: Type<'tu>) -> Option<Imported> {
        let Ok((bare, nullability)) = desugar(ty) else { return self.import(ty) };
        match bare.get_kind() {
            TypeKind::ConstantArray | TypeKind::IncompleteArray | TypeKind::VariableArray => {
                Some(self.pointer(bare.get_element_type()?, ty.get_canonical_type().is_const_qualified(), nullability))
            }
            TypeKind::FunctionPrototype | TypeKind::FunctionNoPrototype => Some(self.pointer(bare, false, nullability)),
            _ => self.import(ty),
        }
    }

    fn pointer(&self, pointee: Type<'tu>, is_const: bool, nullability: Nullability) -> Imported {
        let canonical = pointee.get_canonical_type();
        let kind = if is_const || canonical.is_const_qualified() { "Unsafe" } else { "UnsafeMutable" };
        let text = match canonical.get_kind() {
            TypeKind::Void => Some(format!("Swift.{kind}RawPointer")),
            TypeKind::FunctionPrototype | TypeKind::FunctionNoPrototype => self.function(pointee),
            _ => self
                .import(pointee)
                .map(|pointee| format!("Swift.{kind}Pointer<{}>", pointee.spelled(Position::Nested))),
        };
        Imported { text: text.unwrap_or_else(|| "Swift.OpaquePointer".to_owned()), nullability: Some(nullability) }
    }

    fn function(&self, ty: Type<'tu>) -> Option<String> {
        if is_variadic(ty) || passes_bytes(ty) {
            return None;
        }
        let params = ty.get_argument_types().unwrap_or_default().into_iter();
        let params = params.map(|param| Some(self.import_parameter(param)?.spelled(Position::Nested)));
        let result = self.import(ty.get_result_type()?)?.spelled(Position::Nested);
        Some(format!("@convention(c) ({}) -> {result}", params.collect::<Option<Vec<_>>>()?.join(", ")))
    }
}

/// `f()` without a prototype is taken to have no parameters.
pub(crate) fn is_variadic(function: Type) -> bool {
    function.get_canonical_type().get_kind() == TypeKind::FunctionPrototype && function.is_variadic()
}

/// Looks through typedefs and attributes. The error is the Swift type of a typedef that has one of its own.
fn desugar(mut ty: Type) -> Result<(Type, Nullability), &'static str> {
    let mut nullability = None;
    loop {
        nullability = nullability.or(ty.get_nullability());
        let name = ty.get_typedef_name().unwrap_or_else(|| ty.get_display_name());
        if let Some(swift) = standard_typedef(name.trim_start_matches("const ")) {
            return Err(swift);
        }
        let inner = match ty.get_kind() {
            TypeKind::Typedef => ty.get_declaration().and_then(|alias| alias.get_typedef_underlying_type()),
            TypeKind::Elaborated => ty.get_elaborated_type(),
            TypeKind::Attributed => ty.get_modified_type(),
            TypeKind::Unexposed | TypeKind::Auto => Some(ty.get_canonical_type()),
            _ => None,
        };
        match inner.filter(|&inner| inner != ty) {
            Some(inner) => ty = inner,
            None => return Ok((ty, nullability.unwrap_or(Nullability::Unspecified))),
        }
    }
}

fn standard_typedef(name: &str) -> Option<&'static str> {
    Some(match name {
        "size_t" | "__size_t" | "rsize_t" => "Int",
        "int64_t" => "Int64",
        "uint64_t" | "u_int64_t" => "UInt64",
        "va_list" | "__gnuc_va_list" | "__builtin_va_list" => "CVaListPointer",
        _ => return None,
    })
}

fn scalar(kind: TypeKind) -> Option<&'static str> {
    Some(match kind {
        TypeKind::Void => "Void",
        TypeKind::Bool => "Bool",
        TypeKind::CharS | TypeKind::SChar => "Int8",
        TypeKind::CharU | TypeKind::UChar => "UInt8",
        TypeKind::Short => "Int16",
        TypeKind::UShort => "UInt16",
        TypeKind::Int => "Int32",
        TypeKind::UInt => "UInt32",
        TypeKind::Long => "Int",
        TypeKind::ULong => "UInt",
        TypeKind::LongLong => "Int64",
        TypeKind::ULongLong => "UInt64",
        TypeKind::Float16 => "Float16",
        TypeKind::Float => "Float",
        TypeKind::Double => "Double",
        TypeKind::LongDouble => "Float80",
        _ => return None,
    })
}
