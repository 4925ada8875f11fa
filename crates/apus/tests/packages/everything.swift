// swift-tools-version:6.2
import PackageDescription
let package = Package(name: "Rich", defaultLocalization: "en", platforms: [.macOS(.v13), .iOS("16.1"), .custom("foo", versionString: "1")], pkgConfig: "top", providers: [.apt(["t"])],
 products: [.library(name: "A", type: .static, targets: ["A"]), .library(name: "A2", targets: ["A"]), .executable(name: "tool", targets: ["tool"]), .plugin(name: "P", targets: ["P"])],
 traits: [.trait(name: "Loud", description: "d", enabledTraits: []), .default(enabledTraits: ["Loud"])],
 dependencies: [.package(url: "https://example.invalid/a/Far.git", from: "1.0.0", traits: [.trait(name: "X", condition: .when(traits: ["Loud"]))]), .package(name: "N", path: "$WORLD/Loc"), .package(url: "$WORLD/Base", branch: "main"), .package(id: "a.b", exact: "1.0.0"), .package(url: "https://example.invalid/r", revision: "abc")],
 targets: [
  .target(name: "A", dependencies: ["C", .target(name: "S", condition: .when(platforms: [.linux])), .product(name: "Far", package: "Far", moduleAliases: ["Far": "Near"], condition: .when(traits: ["Loud"]))], exclude: ["x"], resources: [.copy("c"), .process("p", localization: .base), .process("q"), .embedInCode("e")], packageAccess: false,
   swiftSettings: [.define("D", .when(configuration: .debug)), .unsafeFlags(["-a"], .when(platforms: [.macOS])), .swiftLanguageMode(.v5), .enableUpcomingFeature("U"), .enableExperimentalFeature("E"), .defaultIsolation(MainActor.self), .strictMemorySafety(), .treatAllWarnings(as: .error), .treatWarning("W", as: .warning), .interoperabilityMode(.C)], linkerSettings: [.linkedLibrary("z"), .linkedFramework("F")], plugins: [.plugin(name: "P")]),
  .target(name: "C", path: "c", sources: ["a.c"], publicHeadersPath: "inc", cSettings: [.define("X", to: "1"), .headerSearchPath("h"), .enableWarning("all")]),
  .systemLibrary(name: "S", pkgConfig: "zlib", providers: [.apt(["z"]), .brew(["zz"])]),
  .executableTarget(name: "tool"), .testTarget(name: "T"),
  .binaryTarget(name: "B", url: "https://example.invalid/b.zip", checksum: "00"),
  .plugin(name: "P", capability: .buildTool()),
  .plugin(name: "Q", capability: .command(intent: .custom(verb: "v", description: "d"), permissions: [.writeToPackageDirectory(reason: "r"), .allowNetworkConnections(scope: .local(ports: [1]), reason: "n"), .allowNetworkConnections(scope: .docker, reason: "n")])),
  .plugin(name: "R", capability: .command(intent: .documentationGeneration())),
 ], swiftLanguageModes: [.v6, .v5], cLanguageStandard: .c11, cxxLanguageStandard: .cxx17)
