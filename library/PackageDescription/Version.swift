/// A semantic version.
public struct Version: Hashable, Comparable, Sendable, LosslessStringConvertible, ExpressibleByStringLiteral {
  public let major: Int
  public let minor: Int
  public let patch: Int
  public let prereleaseIdentifiers: [String]
  public let buildMetadataIdentifiers: [String]

  public init(_ major: Int, _ minor: Int, _ patch: Int, prereleaseIdentifiers: [String] = [], buildMetadataIdentifiers: [String] = []) {
    self.major = major
    self.minor = minor
    self.patch = patch
    self.prereleaseIdentifiers = prereleaseIdentifiers
    self.buildMetadataIdentifiers = buildMetadataIdentifiers
  }

  public init(_ version: Version) { self = version }

  public init?(_ text: String) {
    func identifiers(after mark: Character, in text: Substring) -> [String] {
      text.drop { $0 != mark }.dropFirst().split(separator: ".").map { String($0) }
    }
    let release = text.prefix { $0 != "+" }
    let numbers = release.prefix { $0 != "-" }.split(separator: ".", omittingEmptySubsequences: false)
    guard numbers.count == 3, let major = Int(numbers[0]), let minor = Int(numbers[1]), let patch = Int(numbers[2]) else {
      return nil
    }
    self.init(
      major, minor, patch, prereleaseIdentifiers: identifiers(after: "-", in: release),
      buildMetadataIdentifiers: identifiers(after: "+", in: text[...]))
  }

  public init(stringLiteral text: String) {
    guard let version = Version(text) else { fatalError("'\(text)' is not a semantic version such as '1.2.0'") }
    self = version
  }

  public var description: String {
    let prerelease = prereleaseIdentifiers.isEmpty ? "" : "-" + prereleaseIdentifiers.joined(separator: ".")
    let build = buildMetadataIdentifiers.isEmpty ? "" : "+" + buildMetadataIdentifiers.joined(separator: ".")
    return "\(major).\(minor).\(patch)\(prerelease)\(build)"
  }

  public static func == (left: Version, right: Version) -> Bool { !(left < right) && !(right < left) }

  public func hash(into hasher: inout Hasher) { hasher.combine([major, minor, patch]) }

  public static func < (left: Version, right: Version) -> Bool {
    let (first, second) = ((left.major, left.minor, left.patch), (right.major, right.minor, right.patch))
    if first != second { return first < second }
    if left.prereleaseIdentifiers.isEmpty || right.prereleaseIdentifiers.isEmpty { return !left.prereleaseIdentifiers.isEmpty }
    return left.prereleaseIdentifiers.lexicographicallyPrecedes(right.prereleaseIdentifiers) { first, second in
      switch (Int(first), Int(second)) {
      case let (first?, second?): first < second
      case (nil, nil): first < second
      case let (number, _): number != nil
      }
    }
  }
}

extension Range where Bound == Version {
  public static func upToNextMajor(from version: Version) -> Range<Version> { version..<Version(version.major + 1, 0, 0) }

  public static func upToNextMinor(from version: Version) -> Range<Version> {
    version..<Version(version.major, version.minor + 1, 0)
  }
}
