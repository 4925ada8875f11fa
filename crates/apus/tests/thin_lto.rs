//! The steps of a build with thin link-time optimization, run as a build system would.

use std::fs;
use std::process::Command;

use tempfile::TempDir;

const ZOO: &str = r#"
public protocol Animal {
  func sound() -> String
  func secret() -> String
}
public struct Cat: Animal {
  public init() {}
  public func sound() -> String { "meow" }
  public func secret() -> String { "UNCALLED_REQUIREMENT_OF_A_LIVE_TYPE" }
}
public struct Dodo: Animal {
  public init() {}
  public func sound() -> String { "METHOD_OF_A_TYPE_THAT_NOBODY_MAKES" }
  public func secret() -> String { "" }
}
open class Keeper {
  public init() {}
  open func greeting() -> String { "hello" }
}
public var visits = 10
public let names = ["a", "b"].map { $0 + "!" }
public struct Cage<T> { public var items: [T]; public init(_ items: [T]) { self.items = items } }
@inline(never) public func chorus(_ animals: [any Animal], _ keeper: Keeper) -> String {
  visits += 1
  return keeper.greeting() + " " + animals.map { $0.sound() }.joined(separator: ",")
}
@inline(never) public func sample() -> Any { Cage([(count: 1, name: names[0])]) }
public func unused() -> String { "PUBLIC_FUNCTION_THAT_NOBODY_CALLS" }
"#;

const MAIN: &str = r#"
import Zoo
struct Dog: Animal {
  func sound() -> String { "woof" }
  func secret() -> String { "" }
}
final class Trainee: Keeper { override func greeting() -> String { "hi" } }
visits += 5
print(chorus([Cat(), Dog()], Trainee()), visits, names, sample() is Cage<(count: Int, name: String)>)
"#;

const OUTPUT: &str = "hi meow,woof 16 [\"a!\", \"b!\"] true\n";

struct Build(TempDir);

impl Build {
    /// The front end and the merge of the two modules.
    fn merged() -> Self {
        let build = Self(tempfile::tempdir().unwrap());
        build.write("Zoo.swift", ZOO.as_bytes());
        build.write("main.swift", MAIN.as_bytes());
        build.apusc("-emit-module -parse-as-library Zoo.swift -module-name Zoo");
        build.apusc("-emit-sib -parse-as-library Zoo.swift -module-name Zoo -emit-module-summary-path Zoo.summary");
        build.apusc(
            "-emit-sib main.swift -I . -module-name main -emit-module-summary-path main.summary -emit-dependencies",
        );
        build.apusc("-cross-module-opt main.summary Zoo.summary -o merged.summary");
        build
    }

    fn linked(self, zoo: &str, main: &str) -> Self {
        self.apusc(&format!("{zoo} -c Zoo.sib -I . -module-summary-path merged.summary -o Zoo.o"));
        self.apusc(&format!("{main} -c main.sib -I . -module-summary-path merged.summary -o main.o"));
        self.apusc("main.o Zoo.o -o app");
        self
    }

    fn write(&self, name: &str, bytes: &[u8]) {
        fs::write(self.0.path().join(name), bytes).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.0.path().join(name)).unwrap()
    }

    fn run(&self, program: &str, args: &str) -> Result<String, String> {
        let mut command = Command::new(self.0.path().join(program));
        let output = command.args(args.split_whitespace()).current_dir(&self.0).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
    }

    #[track_caller]
    fn apusc(&self, args: &str) -> String {
        self.run(env!("CARGO_BIN_EXE_apusc"), args).unwrap()
    }

    #[track_caller]
    fn refuses(&self, args: &str, message: &str) {
        let error = self.run(env!("CARGO_BIN_EXE_apusc"), args).unwrap_err();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn dead_code_goes_and_the_bytes_repeat() {
    let (first, second) = (Build::merged().linked("-O", "-O"), Build::merged().linked("-O", "-O"));
    assert_eq!(first.run("app", "").unwrap(), OUTPUT);
    let image = String::from_utf8_lossy(&first.read("app")).into_owned();
    for marker in ["UNCALLED_REQUIREMENT", "TYPE_THAT_NOBODY_MAKES", "PUBLIC_FUNCTION_THAT"] {
        assert!(!image.contains(marker), "{marker} is in the executable");
    }
    for name in ["Zoo.swiftmodule", "Zoo.sib", "main.sib", "main.summary", "merged.summary", "Zoo.o", "main.o", "app"] {
        assert!(first.read(name) == second.read(name), "{name} differs between two builds");
    }
}

#[test]
fn objects_of_different_levels_link() {
    assert_eq!(Build::merged().linked("-Onone", "-O").run("app", "").unwrap(), OUTPUT);
}

#[test]
fn the_merge_explains_itself() {
    let build = Build::merged();
    let why = build
        .apusc("-cross-module-opt Zoo.summary main.summary -why-live Dog.sound() -why-live unused -o again.summary");
    assert!(why.contains("fills slot Animal.sound() for type Dog\n"), "{why}");
    assert!(why.ends_with("function unused() is dead\n"), "{why}");
    assert_eq!(build.read("again.summary"), build.read("merged.summary"));
    assert!(build.apusc("-dump-module-summary Zoo.summary").contains("  uses slot Keeper.greeting()\n"));
    assert!(build.apusc("-dump-module-summary merged.summary").contains("  live Cat.sound()\n"));
    assert_eq!(build.read("main.d"), b"main.sib: main.swift ./Zoo.swiftmodule\n");
}

#[test]
fn unfit_inputs_are_refused() {
    let build = Build::merged();
    build.refuses("-cross-module-opt main.summary", "imports 'Zoo', whose summary is not given");
    build.refuses("-cross-module-opt Zoo.summary Zoo.summary", "two summaries are of module 'Zoo'");
    build.refuses("-c Zoo.sib -module-summary-path Zoo.summary", "it is not a merged summary of Apus");
    build.write("short.summary", &build.read("Zoo.summary")[..200]);
    build.refuses("-cross-module-opt main.summary short.summary", "truncated or damaged");
    build.apusc("-c Zoo.sib -module-summary-path merged.summary");
    build.refuses("Zoo.o -o app", "the object of module 'main' is not given");

    build.write("Zoo.swift", format!("{ZOO}\npublic func added() {{}}").as_bytes());
    build.apusc("-emit-sib -parse-as-library Zoo.swift -module-name Zoo -emit-module-summary-path Zoo.summary");
    build.refuses("-c main.sib -module-summary-path merged.summary", "the merged summary is stale: module 'Zoo'");
    build.refuses("-cross-module-opt main.summary Zoo.summary", "module 'main' is stale: 'Zoo' has changed");
}

#[test]
fn c_calls_a_static_and_a_shared_library() {
    let build = Build(tempfile::tempdir().unwrap());
    let library = r#"
      struct Pair<T> { var first, second: T }
      @_cdecl("width") public func width(_ n: Int32) -> Int32 { Int32("\(Pair(first: n, second: n))".count) }"#;
    build.write("Text.swift", library.as_bytes());
    build.write("use.c", b"int width(int);\nint main(void) { return width(7) != 32; }\n");
    for (flags, file) in [("-static", "libText.a"), ("-O", "./libText.so")] {
        build.apusc(&format!("-emit-library {flags} Text.swift -module-name Text"));
        let cc = Command::new("cc").args(["use.c", file, "-lm", "-o", "use"]).current_dir(&build.0).output().unwrap();
        assert!(cc.status.success(), "{}", String::from_utf8_lossy(&cc.stderr));
        assert_eq!(build.run("use", ""), Ok(String::new()));
    }
}
