//! The commands that build a graph of modules.
//!
//! A Swift library becomes a module file, which holds its SIL, and a C target becomes objects and a module map. A debug
//! executable is compiled against those in one command; a release one of several modules goes through `thin_lto`.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::arguments::{Configuration, ExtraFlags};
use crate::failure::{Failure, Outcome, fail};
use crate::graph::{Graph, Module, ModuleId};
use crate::layout::{inside, is_cxx};
use crate::manifest::{TargetKind, Tool};
use crate::scheduler::Task;
use crate::thin_lto::{self, Unit};
use crate::workspace::{self, Workspace};
use crate::{resources, settings, testing};

/// The executable that holds all the tests of the root package.
pub(crate) const TEST_RUNNER: &str = "PackageTests.xctest";

/// What a module gives to those that depend on it.
#[derive(Default)]
struct Interface {
    /// For compiling against its headers.
    c_flags: Vec<String>,
    module_map: Option<PathBuf>,
    /// Its module file, or its headers and module map.
    files: Vec<PathBuf>,
    /// In a build with thin LTO.
    unit: Option<Unit>,
    objects: Vec<PathBuf>,
    linker_flags: Vec<String>,
}

pub(crate) struct Planner<'a> {
    workspace: &'a Workspace,
    graph: &'a Graph<'a>,
    extra: &'a ExtraFlags,
    products: PathBuf,
    interfaces: BTreeMap<ModuleId, Interface>,
    pub(crate) tasks: Vec<Task>,
}

impl<'a> Planner<'a> {
    /// Plans every module of the graph, except an executable that `add_executable` will compile in one command.
    pub(crate) fn new(workspace: &'a Workspace, graph: &'a Graph<'a>, extra: &'a ExtraFlags) -> Outcome<Self> {
        let products = workspace.products(graph.environment.configuration);
        let mut planner = Planner { workspace, graph, extra, products, interfaces: BTreeMap::new(), tasks: Vec::new() };
        let is_tested = |id| {
            graph.modules.values().any(|user| user.target.kind == TargetKind::Test && user.dependencies.contains(&id))
        };
        for (id, module) in graph.modules.values().enumerate() {
            let mut interface = match module.target.kind {
                TargetKind::System => system_library(module)?,
                _ if !module.is_swift() => planner.c_target(module)?,
                _ if module.is_executable()
                    && !is_tested(ModuleId(id))
                    && !planner.imported(module).any(|other| other.unit.is_some()) =>
                {
                    Interface::default()
                }
                _ => planner.swift_module(module)?,
            };
            interface.linker_flags.extend(settings::linker_flags(module, &graph.environment)?);
            planner.interfaces.insert(ModuleId(id), interface);
        }
        Ok(planner)
    }

    /// Where a module's own files go. Only those that depend on it look there.
    fn folder(&self, module: &Module) -> PathBuf {
        self.products.join(format!("{}.build", module.name))
    }

    /// Those of the libraries that a module depends on. A test may import an executable written in Swift too.
    fn imported<'s>(&'s self, module: &'s Module) -> impl DoubleEndedIterator<Item = &'s Interface> {
        let is_imported =
            |other: &Module| !other.is_executable() || (other.is_swift() && module.target.kind == TargetKind::Test);
        module.dependencies.iter().filter(move |&&id| is_imported(self.graph.module(id))).map(|id| &self.interfaces[id])
    }

    /// Lets a Swift command import modules.
    fn add_imports<'s>(
        &self,
        task: &mut Task,
        imported: impl Iterator<Item = &'s Interface>,
        mut c_flags: Vec<String>,
    ) {
        for interface in imported {
            task.reads(&interface.files);
            c_flags.extend(interface.module_map.iter().map(|map| format!("-fmodule-map-file={}", map.display())));
            c_flags.extend(interface.c_flags.iter().cloned());
            if interface.module_map.is_none() {
                task.flags(
                    interface
                        .files
                        .iter()
                        .filter_map(|file| file.parent())
                        .flat_map(|folder| [Path::new("-I"), folder]),
                );
            }
        }
        task.flags(c_flags.iter().chain(&self.extra.c).flat_map(|flag| ["-Xcc", flag])).flags(self.code_flags());
    }

    /// For every command that generates code.
    fn code_flags(&self) -> Vec<OsString> {
        let cache = ["-build-cache".into(), self.products.join(".code").into()];
        cache.into_iter().chain(self.extra.swift.iter().map(OsString::from)).collect()
    }

    fn add_linked(&self, task: &mut Task, linked: &[&Interface]) {
        linked.iter().flat_map(|interface| &interface.objects).for_each(|object| _ = task.input(object));
        task.flags(linked.iter().flat_map(|interface| &interface.linker_flags))
            .flags(&self.extra.linker)
            .flags(["-lm"]);
    }

    fn swift_task(&self, module: &Module, description: String, output: PathBuf) -> Outcome<Task> {
        let environment = &self.graph.environment;
        let mut task = Task::new(description, &self.workspace.compiler, output);
        module.layout.swift.iter().for_each(|source| _ = task.input(source));
        let accessors = resources::prepare(module, &self.products)?;
        let registration = (module.target.kind == TargetKind::Test).then_some(testing::REGISTRATION);
        for (name, text) in
            [("resource_accessors.swift", accessors.as_deref()), ("test_registration.swift", registration)]
        {
            let Some(text) = text else { continue };
            let path = self.folder(module).join("Generated").join(name);
            workspace::write(&path, text.as_bytes())?;
            task.input(&path);
        }
        let has_tests = self.graph.modules.values().any(|module| module.target.kind == TargetKind::Test);
        let is_testable = has_tests || environment.configuration == Configuration::Debug;
        task.flags(settings::swift_flags(module, environment)?).flags(is_testable.then_some("-enable-testing"));
        self.add_imports(&mut task, self.imported(module), settings::c_flags(module, environment, Tool::C)?);
        Ok(task)
    }

    /// Plans the front end of a Swift module.
    fn swift_module(&mut self, module: &Module) -> Outcome<Interface> {
        let environment = &self.graph.environment;
        let named = |folder: &str, extension: &str| {
            self.folder(module).join(folder).join(format!("{}.{extension}", module.name))
        };
        let (file, description) = (named("Module", "swiftmodule"), format!("Compiling {}", module.name));
        let (mut task, unit);
        if environment.configuration == Configuration::Release && !self.extra.disables_thin_lto {
            let (sil, summary) = (named("", "sib"), named("", "summary"));
            task = self.swift_task(module, description, sil.clone())?;
            task.flags(["-emit-sib"]).output("-emit-module-path", &file).output("-emit-module-summary-path", &summary);
            let levels = settings::swift_flags(module, environment)?.into_iter().filter(|flag| flag.starts_with("-O"));
            let flags = levels.map(OsString::from).chain(self.code_flags()).collect();
            unit = Some(Unit { name: module.name.clone(), sil, summary, flags });
        } else {
            (task, unit) = (self.swift_task(module, description, file.clone())?, None);
            task.flags(["-emit-module"]);
        }
        let is_script = module.is_executable() && !starts_at_main_type(module)?;
        task.flags((!is_script).then_some("-parse-as-library")).lists_dependencies();
        self.tasks.push(task);
        Ok(Interface { files: vec![file], unit, ..Interface::default() })
    }

    fn c_target(&mut self, module: &Module) -> Outcome<Interface> {
        let (environment, manifest) = (&self.graph.environment, &module.package.manifest);
        let include = inside(
            module.package,
            &module.layout.folder,
            module.target.public_headers_path.as_deref().unwrap_or("include"),
        )?;
        let map = self.module_map(module, &include)?;
        let mut interface = Interface {
            c_flags: vec![format!("-I{}", include.display())],
            files: module.layout.others.iter().cloned().chain([map.clone()]).collect(),
            module_map: Some(map),
            ..Interface::default()
        };
        for source in &module.layout.c {
            let relative = source.strip_prefix(&module.package.folder).unwrap_or(source);
            let object = self.folder(module).join(relative).with_added_extension("o");
            let (compiler, standard) = if is_cxx(source) {
                ("c++", &manifest.cxx_language_standard)
            } else {
                ("cc", &manifest.c_language_standard)
            };
            let mut task = Task::new(format!("Compiling {}", relative.display()), Path::new(compiler), object.clone());
            task.input(source).reads(&interface.files).flags([
                "-c",
                "-fPIC",
                "-ffunction-sections",
                "-fdata-sections",
                "-DSWIFT_PACKAGE=1",
            ]);
            task.flags(match environment.configuration {
                Configuration::Debug => &["-O0", "-g", "-DDEBUG=1"][..],
                Configuration::Release => &["-O2"],
            });
            // Packages are written for clang, whose nullability keywords and attributes GCC may lack.
            task.flags(["-Wno-attributes", "-D_Nonnull=", "-D_Nullable=", "-D_Null_unspecified="])
                .flags(module.package.pin.is_some().then_some("-w"));
            task.flags(standard.iter().map(|standard| format!("-std={standard}"))).flags(&interface.c_flags);
            task.flags(settings::c_flags(module, environment, Tool::C)?);
            if is_cxx(source) {
                task.flags(settings::c_flags(module, environment, Tool::Cxx)?);
                interface.linker_flags = vec!["-lstdc++".to_owned()];
            }
            for imported in self.imported(module).filter(|imported| imported.module_map.is_some()) {
                task.flags(&imported.c_flags).reads(&imported.files);
            }
            task.flags(&self.extra.c);
            self.tasks.push(task);
            interface.objects.push(object);
        }
        Ok(interface)
    }

    /// The target's own, or one that covers the header named after it, or else all its public headers.
    fn module_map(&self, module: &Module, include: &Path) -> Outcome<PathBuf> {
        let own = include.join("module.modulemap");
        if own.is_file() {
            return Ok(own);
        }
        let (name, header) = (&module.name, format!("{}.h", module.target.name));
        let umbrella = [include.join(&header), include.join(&module.target.name).join(&header)]
            .into_iter()
            .find(|path| path.is_file());
        let contents = match umbrella {
            Some(header) => format!("umbrella header \"{}\"", header.display()),
            None if include.is_dir() => format!("umbrella \"{}\"", include.display()),
            None => String::new(),
        };
        let path = self.folder(module).join("module.modulemap");
        workspace::write(&path, format!("module {name} {{\n  {contents}\n  export *\n}}\n").as_bytes())?;
        Ok(path)
    }

    pub(crate) fn add_executable(&mut self, name: &str, id: ModuleId) -> Outcome<()> {
        let (module, output) = (self.graph.module(id), self.products.join(name));
        let interfaces = &self.interfaces;
        let dependencies = module.dependencies.iter().rev().filter(|&&other| !self.graph.module(other).is_executable());
        let linked: Vec<&Interface> = [&id].into_iter().chain(dependencies).map(|id| &interfaces[id]).collect();
        let units: Vec<&Unit> = linked.iter().filter_map(|interface| interface.unit.as_ref()).collect();
        let mut task = if interfaces[&id].unit.is_some() {
            let (compiler, folder) = (&self.workspace.compiler, self.products.join(format!("{name}.product")));
            let mut task = Task::new(format!("Linking {name}"), compiler, output);
            task.flags(self.code_flags());
            thin_lto::add_tasks(compiler, name, &folder, &units, &mut self.tasks)
                .iter()
                .for_each(|object| _ = task.input(object));
            task
        } else if module.is_swift() {
            let mut task = self.swift_task(module, format!("Compiling and linking {name}"), output)?;
            task.flags(starts_at_main_type(module)?.then_some("-parse-as-library"));
            task
        } else {
            Task::new(format!("Linking {name}"), Path::new("cc"), output)
        };
        self.add_linked(&mut task, &linked);
        self.tasks.push(task);
        Ok(())
    }

    /// A product that asks to be static or dynamic: a library of its modules' `@_cdecl` functions.
    pub(crate) fn add_library(&mut self, name: &str, modules: &[ModuleId], is_static: bool) -> Outcome<()> {
        let file = format!("lib{name}.{}", if is_static { "a" } else { "so" });
        let imported = modules.iter().map(|&id| self.graph.module(id)).filter(|module| module.is_swift());
        let source: String = imported.map(|module| format!("import {}\n", module.name)).collect();
        self.add_linking(&file, &file, &source, modules)?
            .flags(["-emit-library"])
            .flags(is_static.then_some("-static"));
        Ok(())
    }

    pub(crate) fn add_test_runner(&mut self, tests: &[ModuleId]) -> Outcome<()> {
        let names: Vec<&str> = tests.iter().map(|&id| self.graph.module(id).name.as_str()).collect();
        self.add_linking(TEST_RUNNER, "the tests", &testing::main_source(&names), tests).map(drop)
    }

    /// Compiles a generated file together with these modules and all that they depend on.
    fn add_linking(&mut self, file: &str, subject: &str, source: &str, roots: &[ModuleId]) -> Outcome<&mut Task> {
        let (graph, main) = (self.graph, self.products.join(format!("{file}.build/main.swift")));
        workspace::write(&main, source.as_bytes())?;
        let mut task = Task::new(format!("Linking {subject}"), &self.workspace.compiler, self.products.join(file));
        task.input(&main).flags(["-module-name", "PackageProduct"]);
        task.flags([if graph.environment.configuration == Configuration::Release { "-O" } else { "-g" }]);
        let reached: BTreeSet<ModuleId> =
            roots.iter().flat_map(|&id| graph.module(id).dependencies.iter().copied().chain([id])).collect();
        let is_linked = |&&id: &&ModuleId| graph.module(id).is_swift() || !graph.module(id).is_executable();
        let linked: Vec<&Interface> = reached.iter().rev().filter(is_linked).map(|id| &self.interfaces[id]).collect();
        self.add_imports(&mut task, linked.iter().rev().copied(), Vec::new());
        self.add_linked(&mut task, &linked);
        Ok(self.tasks.push_mut(task))
    }
}

/// A lone file is a script unless it has an `@main` type.
fn starts_at_main_type(module: &Module) -> Outcome<bool> {
    match &*module.layout.swift {
        _ if module.layout.has_main_file() => Ok(false),
        [only] => {
            let source = std::fs::read(only).map_err(Failure::cannot("read", only))?;
            Ok(String::from_utf8_lossy(&source).lines().any(|line| line.trim_start().starts_with("@main")))
        }
        _ => Ok(true),
    }
}

fn system_library(module: &Module) -> Outcome<Interface> {
    let map = module.layout.folder.join("module.modulemap");
    if !map.is_file() {
        fail!("the system library '{}' needs the file '{}'", module.target.name, map.display());
    }
    let c_flags = settings::pkg_config(module, "--cflags", &["-I", "-D"]);
    Ok(Interface { c_flags, module_map: Some(map), files: module.layout.others.clone(), ..Interface::default() })
}
