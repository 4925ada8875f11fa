//! One pass over a translation unit, writing Swift for each declaration that Swift can express.

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

use clang::diagnostic::Severity;
use clang::{Clang, Entity, EntityKind, Index, TranslationUnit, Unsaved};
use rustc_hash::FxHashSet;

use crate::types::{Position, Types};
use crate::{Error, Module, Provided, Translation, enums, functions, macros, records, renames};

/// The bindings allow one instance of libclang at a time.
static LIBCLANG: Mutex<()> = Mutex::new(());

/// The Swift and the glue that are being written.
pub(crate) struct Output<'a> {
    pub(crate) module: &'a Module,
    pub(crate) swift: String,
    pub(crate) glue: String,
    pub(crate) properties: renames::Properties,
    /// Whether the module calls compiled code, which may care which thread it is on.
    pub(crate) has_external_functions: bool,
    provided: Provided<'a>,
    /// The names given out so far, each with whether it is a type's. C keeps tags apart from other names.
    declared: FxHashSet<(String, bool)>,
}

impl Output<'_> {
    pub(crate) fn line(&mut self, text: impl AsRef<str>) {
        self.swift.push_str(text.as_ref());
        self.swift.push('\n');
    }

    /// Whether `name` is this module's to declare, and has not been yet.
    pub(crate) fn claim(&mut self, name: &str, is_type: bool, entity: Entity) -> bool {
        !self.module.replaced.contains(&name)
            && !(self.provided)(name, entity.is_in_system_header())
            && self.declared.insert((name.to_owned(), is_type))
    }

    fn declares_type(&self, name: &str) -> bool {
        self.declared.contains(&(name.to_owned(), true))
    }

    /// Like `claim` for a variable or a constant, which in Swift cannot share its name with a type.
    pub(crate) fn claim_variable(&mut self, name: &str, entity: Entity) -> bool {
        !self.declares_type(name) && self.claim(name, false, entity)
    }

    pub(crate) fn constant(&mut self, name: &str, ty: &str, value: &str) {
        self.line(format!("@_transparent public var `{name}`: {ty} {{ {value} }}"));
    }
}

pub(crate) fn translate(module: &Module, arguments: &[String], provided: Provided) -> Result<Translation, Error> {
    let _exclusive = LIBCLANG.lock().unwrap_or_else(PoisonError::into_inner);
    let clang = Clang::new().map_err(|cause| {
        Error(format!("importing C needs libclang; install Debian's libclang1-22 and libclang-common-22-dev, or set LIBCLANG_PATH ({cause})"))
    })?;
    let index = Index::new(&clang, false, false);
    let unit = parse(&index, &module.source, arguments)?;
    let errors = unit.get_diagnostics().into_iter().filter(|diagnostic| diagnostic.get_severity() >= Severity::Error);
    let errors: Vec<String> = errors.map(|error| error.formatter().format()).collect();
    if !errors.is_empty() {
        return Err(Error(format!("cannot import the C module '{}':\n{}", module.name, errors.join("\n"))));
    }
    let entities = unit.get_entity().get_children();
    let mut out = Output {
        module,
        swift: String::new(),
        glue: String::new(),
        properties: renames::Properties::new(),
        has_external_functions: false,
        provided,
        declared: FxHashSet::default(),
    };
    declarations(&entities, &mut out);
    macros::translate(&index, &entities, arguments, &mut out)?;
    if out.has_external_functions && module.name != crate::GLIBC {
        // The runtime's `main_thread` looks for this section.
        out.glue +=
            "__attribute__((used, retain, section(\"apus_thread_observers\"))) static const char _apus_observer = 1;\n";
    }
    let includes = entities.iter().filter(|entity| entity.get_kind() == EntityKind::InclusionDirective);
    let headers: BTreeSet<_> = includes.filter_map(Entity::get_file).map(|file| file.get_path()).collect();
    Ok(Translation {
        swift: out.swift + &module.overlay,
        glue: (!out.glue.is_empty()).then(|| format!("{}\n{}", module.source, out.glue)),
        headers: headers.into_iter().collect(),
    })
}

pub(crate) fn parse<'i>(index: &'i Index, source: &str, arguments: &[String]) -> Result<TranslationUnit<'i>, Error> {
    const PATH: &str = "module-includes.c";
    let fixed = ["-xc", "-std=gnu11", "-ferror-limit=0", "-w", "-D__swift__=60200"];
    let arguments: Vec<&str> = fixed.into_iter().chain(arguments.iter().map(String::as_str)).collect();
    index
        .parser(PATH)
        .arguments(&arguments)
        .unsaved(&[Unsaved::new(PATH, source)])
        .detailed_preprocessing_record(true)
        .include_attributed_types(true)
        .parse()
        .map_err(|cause| Error(format!("libclang cannot read the headers with these arguments: {cause}")))
}

fn declarations(entities: &[Entity], out: &mut Output) {
    let mut types = Types::new(entities);
    types.find_definitions(entities, out.provided);
    let of_kind = |kind: EntityKind| entities.iter().copied().filter(move |entity| entity.get_kind() == kind);
    let function_names: FxHashSet<String> = of_kind(EntityKind::FunctionDecl).filter_map(|f| f.get_name()).collect();
    for (tag, name) in types.tags() {
        match tag.get_kind() {
            EntityKind::EnumDecl => enums::translate(tag, name, &types, out),
            _ => {
                if let Some(name) = name.filter(|name| out.claim(name, true, tag)) {
                    records::translate(tag, name, function_names.contains(name), &types, out);
                }
            }
        }
        name.and_then(|name| renames::rename_type(tag, name, out));
    }
    for alias in of_kind(EntityKind::TypedefDecl) {
        if let Some((name, ty)) = alias.get_name().zip(alias.get_type().and_then(|ty| types.import(ty)))
            && ty.text != format!("`{name}`")
            && out.claim(&name, true, alias)
        {
            out.line(format!("public typealias `{name}` = {}", ty.text));
        }
        alias
            .get_name()
            .filter(|name| out.declares_type(name))
            .and_then(|name| renames::rename_type(alias, &name, out));
    }
    // The last declaration of a function has the attributes and the symbol of all of them.
    for function in of_kind(EntityKind::FunctionDecl).rev() {
        functions::translate(function, &types, out);
    }
    for variable in of_kind(EntityKind::VarDecl) {
        translate_variable(variable, &types, out);
    }
    renames::declare_properties(out);
}

fn translate_variable(variable: Entity, types: &Types, out: &mut Output) -> Option<()> {
    let (name, c_type) = (variable.get_name()?, variable.get_type()?);
    let ty = types.import(c_type)?.spelled(Position::Outermost);
    if !out.claim_variable(&name, variable) {
        return None;
    }
    let address = format!("_apus_{}_{name}", out.module.name);
    out.glue += &format!("#undef {name}\nvoid *{address}(void) {{ return (void *)&{name}; }}\n");
    let stored = types.import(c_type)?.spelled(Position::Nested);
    out.line(format!("@_extern(c, \"{address}\") func {address}() -> Swift.UnsafeMutablePointer<{stored}>"));
    let is_constant = c_type.get_canonical_type().is_const_qualified();
    let accessors = match is_constant {
        true => format!("{address}().pointee"),
        false => format!("unsafeAddress {{ Swift.UnsafePointer({address}()) }} unsafeMutableAddress {{ {address}() }}"),
    };
    out.line(format!("public var `{name}`: {ty} {{ {accessors} }}"));
    renames::rename_variable(variable, &name, &ty, !is_constant, out)
}
