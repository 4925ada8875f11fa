//! `build`, `run`, `test` and the subcommands of `package`.

use std::num::NonZero;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::time::Instant;

use crate::arguments::Arguments;
use crate::failure::{Failure, Outcome, fail};
use crate::graph::{Graph, ModuleId};
use crate::layout::Layout;
use crate::manifest::{self, Product, ProductKind, TargetKind};
use crate::plan::{Planner, TEST_RUNNER};
use crate::resolution::{self, Freedom, Package, Packages};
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
    let mut graph = Graph::new(packages, Environment::new(packages, arguments.configuration, &arguments.traits)?);
    let mut executables = Vec::new();
    for (position, product) in add_wanted(&mut graph, product, arguments.target.as_deref())? {
        let modules = graph.add_product(position, &product)?;
        if product.kind == ProductKind::Executable {
            executables.push((main_module(&graph, &product, &modules)?, product.name));
        }
    }
    let tests = packages[0].manifest.targets.iter().filter(|target| with_tests && target.kind == TargetKind::Test);
    let tests: Vec<ModuleId> = tests.map(|target| graph.add(0, target)).collect::<Outcome<_>>()?;
    let mut planner = Planner::new(workspace, &graph, &arguments.flags)?;
    if !tests.is_empty() {
        planner.add_test_runner(&tests)?;
    }
    executables.iter().try_for_each(|(module, name)| planner.add_executable(name, *module))?;

    workspace.link_products(arguments.configuration)?;
    scheduler::run(workspace, &planner.tasks, jobs(arguments))?;
    workspace.report(format_args!("Build complete! ({:.2?})", start.elapsed()));
    Ok(())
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
    Ok(products_of(0).filter(is_executable).collect())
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
    let executables =
        |package| products(package).into_iter().filter(|p| p.kind == ProductKind::Executable).map(|p| p.name);
    let own: Vec<String> = executables(&packages[0]).collect();
    let name = match (name, &*own) {
        (Some(name), _) if packages.values().flat_map(executables).any(|known| known == name) => name,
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
