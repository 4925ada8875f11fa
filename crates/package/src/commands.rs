//! `build`, `run`, `test` and the subcommands of `package`.

use std::ffi::OsString;
use std::num::NonZero;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::time::Instant;

use crate::arguments::{Arguments, Configuration};
use crate::failure::{Failure, Outcome, fail};
use crate::graph::{Graph, ModuleId};
use crate::layout::Layout;
use crate::manifest::{self, Product, ProductKind, TargetKind};
use crate::plan::{Planner, TEST_RUNNER};
use crate::resolution::{self, Freedom, Package, Packages};
use crate::scheduler::Task;
use crate::traits::Environment;
use crate::workspace::{Workspace, print};
use crate::{describe, dump, init, scheduler, testing};

pub(crate) fn run(command: &str, arguments: &Arguments) -> Outcome<()> {
    let words: Vec<String> = arguments.words.iter().map(|word| word.to_string_lossy().into_owned()).collect();
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    let open = || Workspace::open(arguments);
    match (command, &*words) {
        _ if arguments.wants_help => print(include_str!("help.txt")),
        ("build", []) if arguments.shows_bin_path => {
            print(&format!("{}\n", open()?.products(arguments.configuration).display()))
        }
        ("build", []) => {
            let workspace = open()?;
            build(
                &workspace,
                &resolve(&workspace, arguments)?,
                arguments,
                arguments.product.as_deref(),
                arguments.builds_tests,
            )
        }
        ("run", _) => run_product(open()?, arguments, words.first().copied()),
        ("test", [] | ["list"]) => test(open()?, arguments, !words.is_empty()),
        ("package", []) => print(include_str!("help.txt")),
        ("package", ["init"]) => init::create(arguments),
        ("package", ["resolve"]) => resolve(&open()?, arguments).map(drop),
        ("package", ["update", names @ ..]) => {
            resolution::resolve(&open()?, &Freedom::Update(names.iter().map(|&name| name.to_owned()).collect()))
                .map(drop)
        }
        ("package", ["clean"]) => open()?.remove(&["debug", "release"]),
        ("package", ["reset"]) => open()?.remove(&["debug", "release", "manifests", "checkouts", "repositories"]),
        ("package", [subcommand @ ("describe" | "dump-package")]) => {
            let workspace = open()?;
            let package = Package {
                manifest: manifest::evaluate(&workspace, &workspace.root)?,
                folder: workspace.root.clone(),
                pin: None,
            };
            print(&match *subcommand {
                "describe" => describe::summary(&package, arguments.kind.as_deref())?,
                _ => dump::manifest(&package),
            })
        }
        _ => fail!("unknown command 'apus {command} {}'; see 'apus {command} --help'", words.join(" ")),
    }
}

fn resolve(workspace: &Workspace, arguments: &Arguments) -> Outcome<Packages> {
    resolution::resolve(workspace, if arguments.keeps_resolved_versions { &Freedom::None } else { &Freedom::Needed })
}

/// A package's products, and one more for each executable target that has none.
pub(crate) fn products(package: &Package) -> Vec<Product> {
    let mut products = package.manifest.products.clone();
    for target in &package.manifest.targets {
        let has_main_file = || Layout::of(package, target).is_ok_and(|layout| layout.has_main_file());
        let is_executable =
            target.kind == TargetKind::Executable || (target.kind == TargetKind::Regular && has_main_file());
        let covers =
            |product: &Product| product.kind == ProductKind::Executable && product.targets.contains(&target.name);
        if is_executable && !products.iter().any(covers) {
            products.push(Product {
                name: target.name.clone(),
                kind: ProductKind::Executable,
                targets: vec![target.name.clone()],
                linkage: None,
            });
        }
    }
    products
}

fn build(
    workspace: &Workspace,
    packages: &Packages,
    arguments: &Arguments,
    product: Option<&str>,
    with_tests: bool,
) -> Outcome<()> {
    let start = Instant::now();
    let tasks = plan(workspace, packages, arguments, product, with_tests)?;
    workspace.link_products(arguments.configuration)?;
    scheduler::run(workspace, &tasks, jobs(arguments))?;
    workspace.report(format_args!("Build complete! ({:.2?})", start.elapsed()));
    Ok(())
}

fn plan(
    workspace: &Workspace,
    packages: &Packages,
    arguments: &Arguments,
    product: Option<&str>,
    with_tests: bool,
) -> Outcome<Vec<Task>> {
    let mut graph = Graph::new(packages, Environment::new(packages, arguments.configuration, &arguments.traits)?);
    let mut wanted = Vec::new();
    for (position, product) in add_wanted(&mut graph, product, arguments.target.as_deref())? {
        wanted.push((graph.add_product(position, &product)?, product));
    }
    let tests = packages[0].manifest.targets.iter().filter(|target| with_tests && target.kind == TargetKind::Test);
    let tests: Vec<ModuleId> = tests.map(|target| graph.add(0, target)).collect::<Outcome<_>>()?;
    let mut planner = Planner::new(workspace, &graph, &arguments.flags)?;
    if !tests.is_empty() {
        planner.add_test_runner(&tests)?;
    }
    for (modules, product) in &wanted {
        if product.kind == ProductKind::Executable {
            planner.add_executable(&product.name, main_module(&graph, product, modules)?)?;
        } else if let Some(linkage) = &product.linkage {
            planner.add_library(&product.name, modules, linkage == "static")?;
        }
    }
    Ok(planner.tasks)
}

pub(crate) fn compiler_arguments(mut arguments: Arguments) -> Outcome<Vec<OsString>> {
    (arguments.configuration, arguments.flags.disables_thin_lto) = (Configuration::Release, true);
    let workspace = Workspace::open(&arguments)?;
    let packages = resolve(&workspace, &arguments)?;
    if arguments.product.is_none() && arguments.target.is_none() {
        let libraries = packages[0].manifest.targets.iter().filter(|target| target.kind == TargetKind::Regular);
        match (&*executable_names(&packages[0]), &*libraries.collect::<Vec<_>>()) {
            ([only], _) => arguments.product = Some(only.clone()),
            ([], [only]) => arguments.target = Some(only.name.clone()),
            _ => fail!("choose what to compile with --product or --target"),
        }
    }
    let mut tasks = plan(&workspace, &packages, &arguments, arguments.product.as_deref(), false)?;
    let Some(last) = tasks.pop() else { fail!("there is nothing to compile") };
    scheduler::run(&workspace, &tasks, jobs(&arguments))?;
    Ok(last.into_arguments())
}

fn executable_names(package: &Package) -> Vec<String> {
    let executables = products(package).into_iter().filter(|product| product.kind == ProductKind::Executable);
    executables.map(|product| product.name).collect()
}

/// Adds the targets that the command line asks for, and gives the products, each with the position of its package.
fn add_wanted(graph: &mut Graph, product: Option<&str>, target: Option<&str>) -> Outcome<Vec<(usize, Product)>> {
    let packages = graph.packages;
    let products_of =
        |position: usize| products(&packages[position]).into_iter().map(move |product| (position, product));
    if let Some(name) = product {
        return match (0..packages.len()).flat_map(products_of).find(|(_, product)| product.name == name) {
            Some(found) => Ok(vec![found]),
            None => fail!("there is no product named '{name}'"),
        };
    }
    let is_executable = |(_, product): &(usize, Product)| product.kind == ProductKind::Executable;
    if let Some(name) = target {
        let mut owners = packages.values().enumerate();
        let Some((position, target)) =
            owners.find_map(|(position, package)| Some((position, package.manifest.target(name)?)))
        else {
            fail!("there is no target named '{name}'");
        };
        graph.add(position, target)?;
        return Ok(products_of(position)
            .filter(is_executable)
            .filter(|(_, product)| product.targets.contains(&target.name))
            .collect());
    }
    for target in packages[0]
        .manifest
        .targets
        .iter()
        .filter(|target| matches!(target.kind, TargetKind::Regular | TargetKind::Executable))
    {
        graph.add(0, target)?;
    }
    Ok(products_of(0).filter(|wanted| is_executable(wanted) || wanted.1.linkage.is_some()).collect())
}

fn main_module(graph: &Graph, product: &Product, modules: &[ModuleId]) -> Outcome<ModuleId> {
    match *modules.iter().copied().filter(|&id| graph.module(id).is_executable()).collect::<Vec<_>>() {
        [only] => Ok(only),
        _ => fail!("the executable product '{}' needs exactly one executable target", product.name),
    }
}

fn jobs(arguments: &Arguments) -> usize {
    arguments.jobs.or_else(|| std::thread::available_parallelism().ok()).map_or(1, NonZero::get)
}

fn test(workspace: Workspace, arguments: &Arguments, lists: bool) -> Outcome<()> {
    let packages = resolve(&workspace, arguments)?;
    if packages[0].manifest.targets.iter().all(|target| target.kind != TargetKind::Test) {
        fail!("the package has no test targets");
    }
    if !arguments.skips_build {
        build(&workspace, &packages, arguments, None, true)?;
    }
    let (runner, root) = (workspace.products(arguments.configuration).join(TEST_RUNNER), workspace.root.clone());
    // A test may build this package itself.
    drop(workspace);
    testing::run(&runner, &root, &arguments.tests, lists, jobs(arguments))
}

fn run_product(workspace: Workspace, arguments: &Arguments, name: Option<&str>) -> Outcome<()> {
    let packages = resolve(&workspace, arguments)?;
    let own = executable_names(&packages[0]);
    let name = match (name, &*own) {
        (Some(name), _) if packages.values().flat_map(executable_names).any(|known| known == name) => name,
        (Some(name), _) => fail!("there is no executable product named '{name}'"),
        (None, [only]) => only,
        (None, []) => fail!("the package has no executable product"),
        (None, _) => fail!("the package has several executable products; name one of {}", own.join(", ")),
    };
    if !arguments.skips_build {
        build(&workspace, &packages, arguments, Some(name), false)?;
    }
    // The lock's file closes as the program takes this process's place.
    let program = workspace.products(arguments.configuration).join(name);
    Err(Failure::cannot("run", &program)(Command::new(&program).args(arguments.words.iter().skip(1)).exec()))
}
