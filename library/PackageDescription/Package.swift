/// The configuration of a package. The last one that a manifest creates is the one that is built.
public final class Package {
  public var name: String
  public var defaultLocalization: LanguageTag?
  public var platforms: [SupportedPlatform]?
  public var pkgConfig: String?
  public var providers: [SystemPackageProvider]?
  public var products: [Product]
  public var traits: Set<Trait>
  public var dependencies: [Dependency]
  public var targets: [Target]
  public var swiftLanguageModes: [SwiftLanguageMode]?
  public var cLanguageStandard: CLanguageStandard?
  public var cxxLanguageStandard: CXXLanguageStandard?

  public var swiftLanguageVersions: [SwiftVersion]? {
    get { swiftLanguageModes }
    set { swiftLanguageModes = newValue }
  }

  public init(
    name: String,
    defaultLocalization: LanguageTag? = nil,
    platforms: [SupportedPlatform]? = nil,
    pkgConfig: String? = nil,
    providers: [SystemPackageProvider]? = nil,
    products: [Product] = [],
    traits: Set<Trait> = [],
    dependencies: [Dependency] = [],
    targets: [Target] = [],
    swiftLanguageModes: [SwiftLanguageMode]? = nil,
    swiftLanguageVersions: [SwiftVersion]? = nil,
    cLanguageStandard: CLanguageStandard? = nil,
    cxxLanguageStandard: CXXLanguageStandard? = nil
  ) {
    self.name = name
    self.defaultLocalization = defaultLocalization
    self.platforms = platforms
    self.pkgConfig = pkgConfig
    self.providers = providers
    self.products = products
    self.traits = traits
    self.dependencies = dependencies
    self.targets = targets
    self.swiftLanguageModes = swiftLanguageModes ?? swiftLanguageVersions
    self.cLanguageStandard = cLanguageStandard
    self.cxxLanguageStandard = cxxLanguageStandard
    reportAtExit(self)
  }

  var json: JSON {
    .object([
      ("name", name), ("platforms", platforms?.map(\.json)), ("products", products.map(\.json)),
      ("traits", traits.sorted { $0.name < $1.name }.map(\.json)), ("dependencies", dependencies.map(\.json)),
      ("targets", targets.map(\.json)), ("swiftLanguageVersions", swiftLanguageModes?.map(\.description)),
      ("cLanguageStandard", cLanguageStandard?.rawValue), ("cxxLanguageStandard", cxxLanguageStandard?.rawValue),
      ("pkgConfig", pkgConfig), ("providers", providers?.map(\.json)),
    ])
  }
}

/// What a package offers to others.
public class Product {
  public let name: String
  let kind: String
  let targetNames: [String]

  init(name: String, kind: String, targets: [String]) {
    self.name = name
    self.kind = kind
    targetNames = targets
  }

  public final class Library: Product {
    public enum LibraryType: String { case `static`, dynamic }

    public let type: LibraryType?
    public var targets: [String] { targetNames }

    init(name: String, type: LibraryType?, targets: [String]) {
      self.type = type
      super.init(name: name, kind: "library", targets: targets)
    }
  }

  public final class Executable: Product {
    public var targets: [String] { targetNames }
  }

  public final class Plugin: Product {
    public var targets: [String] { targetNames }
  }

  public static func library(name: String, type: Library.LibraryType? = nil, targets: [String]) -> Product {
    Library(name: name, type: type, targets: targets)
  }

  public static func executable(name: String, targets: [String]) -> Product {
    Executable(name: name, kind: "executable", targets: targets)
  }

  public static func plugin(name: String, targets: [String]) -> Product {
    Plugin(name: name, kind: "plugin", targets: targets)
  }

  var json: JSON { .object([("name", name), ("type", kind), ("targets", targetNames), ("linkage", (self as? Library)?.type?.rawValue)]) }
}

/// An optional feature of a package. An enabled one is also a condition for `#if`.
public struct Trait: Hashable, ExpressibleByStringLiteral, Sendable {
  public var name: String
  public var description: String?
  public var enabledTraits: Set<String>

  public init(name: String, description: String? = nil, enabledTraits: Set<String> = []) {
    self.name = name
    self.description = description
    self.enabledTraits = enabledTraits
  }

  public init(stringLiteral value: String) { self.init(name: value) }

  public static func trait(name: String, description: String? = nil, enabledTraits: Set<String> = []) -> Trait {
    Trait(name: name, description: description, enabledTraits: enabledTraits)
  }

  public static func `default`(enabledTraits: Set<String>) -> Trait {
    Trait(name: "default", description: "The default traits of this package.", enabledTraits: enabledTraits)
  }

  var json: JSON { .object([("name", name), ("description", description), ("enabledTraits", enabledTraits.sorted())]) }
}

public struct LanguageTag: Hashable, RawRepresentable, ExpressibleByStringLiteral, CustomStringConvertible, Sendable {
  public let rawValue: String

  public init(_ tag: String) { rawValue = tag }
  public init?(rawValue: String) { self.init(rawValue) }
  public init(stringLiteral value: String) { self.init(value) }

  public var description: String { rawValue }
}

/// The system package that provides a system library.
public enum SystemPackageProvider: Sendable {
  case brewItem([String])
  case aptItem([String])
  case yumItem([String])
  case nugetItem([String])

  public static func brew(_ packages: [String]) -> SystemPackageProvider { .brewItem(packages) }
  public static func apt(_ packages: [String]) -> SystemPackageProvider { .aptItem(packages) }
  public static func yum(_ packages: [String]) -> SystemPackageProvider { .yumItem(packages) }
  public static func nuget(_ packages: [String]) -> SystemPackageProvider { .nugetItem(packages) }

  var json: JSON {
    switch self {
    case .brewItem(let packages): .object([("brew", [packages])])
    case .aptItem(let packages): .object([("apt", [packages])])
    case .yumItem(let packages): .object([("yum", [packages])])
    case .nugetItem(let packages): .object([("nuget", [packages])])
    }
  }
}

public typealias SwiftVersion = SwiftLanguageMode

public enum SwiftLanguageMode: CustomStringConvertible, ExpressibleByIntegerLiteral, Sendable {
  case v3, v4, v4_2, v5, v6
  case version(String)

  /// As tools version 4.0 spells it.
  public init(integerLiteral major: Int) { self = .version(major.description) }

  public var description: String {
    switch self {
    case .v3: "3"
    case .v4: "4"
    case .v4_2: "4.2"
    case .v5: "5"
    case .v6: "6"
    case .version(let text): text
    }
  }
}

public enum CLanguageStandard: String, Sendable {
  case c89, c90, c99, c11, c17, c18, c2x, gnu89, gnu90, gnu99, gnu11, gnu17, gnu18, gnu2x
  case iso9899_1990 = "iso9899:1990"
  case iso9899_199409 = "iso9899:199409"
  case iso9899_1999 = "iso9899:1999"
  case iso9899_2011 = "iso9899:2011"
  case iso9899_2017 = "iso9899:2017"
  case iso9899_2018 = "iso9899:2018"
}

public enum CXXLanguageStandard: String, Sendable {
  case cxx98 = "c++98", cxx03 = "c++03", cxx11 = "c++11", cxx14 = "c++14"
  case cxx17 = "c++17", cxx1z = "c++1z", cxx20 = "c++20", cxx2b = "c++2b"
  case gnucxx98 = "gnu++98", gnucxx03 = "gnu++03", gnucxx11 = "gnu++11", gnucxx14 = "gnu++14"
  case gnucxx17 = "gnu++17", gnucxx1z = "gnu++1z", gnucxx20 = "gnu++20", gnucxx2b = "gnu++2b"
}
