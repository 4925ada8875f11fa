public struct CharacterSet: SetAlgebra, Hashable, Sendable, CustomStringConvertible {
  public typealias Element = Unicode.Scalar

  /// The ASCII members, which is all that most tests need.
  private var ascii: UInt128
  private var others: Rule

  /// Membership beyond ASCII.
  private indirect enum Rule {
    case ranges(RangeSet<UInt32>)
    case test((Unicode.Scalar) -> Bool)
    case not(Rule)
    case either(Rule, Rule)

    static var beyondASCII: Range<UInt32> { 0x80..<0x110000 }

    func contains(_ scalar: Unicode.Scalar) -> Bool {
      switch self {
      case .ranges(let set): return set.contains(scalar.value)
      case .test(let test): return test(scalar)
      case .not(let rule): return !rule.contains(scalar)
      case .either(let a, let b): return a.contains(scalar) || b.contains(scalar)
      }
    }

    var inverted: Rule {
      switch self {
      case .ranges(let set): return .ranges(RangeSet(Rule.beyondASCII).subtracting(set))
      case .not(let rule): return rule
      default: return .not(self)
      }
    }

    func union(_ other: Rule) -> Rule {
      switch (self, other) {
      case (.ranges(let a), .ranges(let b)): return .ranges(a.union(b))
      case (.ranges(let set), let rule), (let rule, .ranges(let set)):
        if set.isEmpty { return rule }
        if set == RangeSet(Rule.beyondASCII) { return .ranges(set) }
        // Keeps the rule shallow however many scalars are inserted one by one.
        if case .either(.ranges(let earlier), let rest) = rule { return .either(.ranges(earlier.union(set)), rest) }
        return .either(.ranges(set), rule)
      default: return .either(self, other)
      }
    }

    var members: RangeSet<UInt32> {
      if case .ranges(let set) = self { return set.subtracting(RangeSet(0xD800..<0xE000)) }
      return Rule.beyondASCII.indices { Unicode.Scalar($0).map(contains) ?? false }
    }
  }

  private init(ascii: UInt128, others: Rule) {
    self.ascii = ascii
    self.others = others
  }

  private init(_ ascii: String, orBeyond test: @escaping (Unicode.Scalar) -> Bool) {
    self.init(ascii: CharacterSet(charactersIn: ascii).ascii, others: .test(test))
  }

  private init(_ categories: Unicode.GeneralCategory...) {
    let test = { (scalar: Unicode.Scalar) in categories.contains(scalar.properties.generalCategory) }
    self.init(ascii: 0, others: .test(test))
    for value in UInt8(0)..<128 where test(Unicode.Scalar(value)) { ascii |= 1 << value }
  }

  private init(values: Range<UInt32>) {
    let bits: UInt128 = ~(UInt128.max << values.count) << values.lowerBound
    self.init(ascii: bits, others: .ranges(RangeSet(values.clamped(to: Rule.beyondASCII))))
  }

  public init() { self.init(values: 0..<0) }
  public init(charactersIn range: Range<Unicode.Scalar>) { self.init(values: range.lowerBound.value..<range.upperBound.value) }
  public init(charactersIn range: ClosedRange<Unicode.Scalar>) { self.init(values: range.lowerBound.value..<range.upperBound.value + 1) }

  public init(charactersIn string: String) {
    var bits: UInt128 = 0
    var set = RangeSet<UInt32>()
    for scalar in string.unicodeScalars {
      if scalar.isASCII { bits |= 1 << scalar.value } else { set.insert(contentsOf: scalar.value..<scalar.value + 1) }
    }
    self.init(ascii: bits, others: .ranges(set))
  }

  /// The Basic Multilingual Plane's bits, then for each other plane that has members its number and its bits.
  public init(bitmapRepresentation data: Data) {
    self.init()
    var rest = data
    var plane: UInt32 = 0
    var beyond = RangeSet<UInt32>()
    while true {
      for (offset, byte) in rest.prefix(8192).enumerated() where byte != 0 {
        for bit in 0..<8 where byte >> bit & 1 != 0 {
          let value = plane << 16 | UInt32(offset * 8 + bit)
          if value < 128 { ascii |= 1 << value } else { beyond.insert(contentsOf: value..<value + 1) }
        }
      }
      rest = rest.dropFirst(8192)
      guard let next = rest.popFirst(), next <= 16 else { break }
      plane = UInt32(next)
    }
    others = .ranges(beyond)
  }

  public var bitmapRepresentation: Data {
    var planes = [UInt32: [UInt8]](uniqueKeysWithValues: [(0, [UInt8](repeating: 0, count: 8192))])
    let low: [UInt32] = (0..<128).filter { (ascii >> $0) & 1 != 0 }
    for value in low + others.members.ranges.joined() {
      planes[value >> 16, default: [UInt8](repeating: 0, count: 8192)][Int(value & 0xFFFF) >> 3] |= 1 << (value & 7)
    }
    return Data(planes.sorted { $0.key < $1.key }.flatMap { plane, bits in plane == 0 ? bits : [UInt8(plane)] + bits })
  }

  public func hasMember(inPlane plane: UInt8) -> Bool {
    let first = UInt32(plane) << 16
    return (first..<first + 0x10000).contains { Unicode.Scalar($0).map(contains) ?? false }
  }

  public func isSuperset(of other: CharacterSet) -> Bool { other.isSubset(of: self) }
  public func contains(_ member: Unicode.Scalar) -> Bool { member.isASCII ? (ascii >> member.value) & 1 != 0 : others.contains(member) }
  public var inverted: CharacterSet { CharacterSet(ascii: ~ascii, others: others.inverted) }
  public var description: String { "<CharacterSet>" }
  public func union(_ other: CharacterSet) -> CharacterSet { CharacterSet(ascii: ascii | other.ascii, others: others.union(other.others)) }
  public func intersection(_ other: CharacterSet) -> CharacterSet { inverted.union(other.inverted).inverted }
  public func subtracting(_ other: CharacterSet) -> CharacterSet { inverted.union(other).inverted }
  public func symmetricDifference(_ other: CharacterSet) -> CharacterSet { subtracting(other).union(other.subtracting(self)) }
  public func isSubset(of other: CharacterSet) -> Bool { ascii & ~other.ascii == 0 && subtracting(other).isEmpty }
  public mutating func invert() { self = inverted }
  public mutating func formUnion(_ other: CharacterSet) { self = union(other) }
  public mutating func formIntersection(_ other: CharacterSet) { self = intersection(other) }
  public mutating func formSymmetricDifference(_ other: CharacterSet) { self = symmetricDifference(other) }
  public mutating func subtract(_ other: CharacterSet) { self = subtracting(other) }
  public mutating func insert(charactersIn string: String) { formUnion(CharacterSet(charactersIn: string)) }
  public mutating func insert(charactersIn range: Range<Unicode.Scalar>) { formUnion(CharacterSet(charactersIn: range)) }
  public mutating func insert(charactersIn range: ClosedRange<Unicode.Scalar>) { formUnion(CharacterSet(charactersIn: range)) }
  public mutating func remove(charactersIn string: String) { subtract(CharacterSet(charactersIn: string)) }
  public mutating func remove(charactersIn range: Range<Unicode.Scalar>) { subtract(CharacterSet(charactersIn: range)) }
  public mutating func remove(charactersIn range: ClosedRange<Unicode.Scalar>) { subtract(CharacterSet(charactersIn: range)) }

  @discardableResult public mutating func insert(_ member: Unicode.Scalar) -> (inserted: Bool, memberAfterInsert: Unicode.Scalar) {
    (update(with: member) == nil, member)
  }

  @discardableResult public mutating func update(with member: Unicode.Scalar) -> Unicode.Scalar? {
    if contains(member) { return member }
    insert(charactersIn: member...member)
    return nil
  }

  @discardableResult public mutating func remove(_ member: Unicode.Scalar) -> Unicode.Scalar? {
    guard contains(member) else { return nil }
    remove(charactersIn: member...member)
    return member
  }

  public static func == (lhs: CharacterSet, rhs: CharacterSet) -> Bool { lhs.ascii == rhs.ascii && lhs.others.members == rhs.others.members }
  public func hash(into hasher: inout Hasher) { hasher.combine(ascii) }

  public static let whitespaces = CharacterSet(charactersIn: " \t\u{A0}\u{1680}\u{202F}\u{205F}\u{3000}").union(CharacterSet(values: 0x2000..<0x200C))
  public static let newlines = CharacterSet(charactersIn: "\n\u{B}\u{C}\r\u{85}\u{2028}\u{2029}")
  public static let whitespacesAndNewlines = whitespaces.union(newlines)
  public static let controlCharacters = CharacterSet(.control, .format)
  public static let decimalDigits = CharacterSet(.decimalNumber)
  public static let lowercaseLetters = CharacterSet(.lowercaseLetter)
  public static let uppercaseLetters = CharacterSet(.uppercaseLetter, .titlecaseLetter)
  public static let capitalizedLetters = CharacterSet(.titlecaseLetter)
  public static let nonBaseCharacters = CharacterSet(.nonspacingMark, .spacingMark, .enclosingMark)
  public static let letters = CharacterSet(
    .uppercaseLetter, .lowercaseLetter, .titlecaseLetter, .modifierLetter, .otherLetter, .nonspacingMark, .spacingMark, .enclosingMark)
  public static let alphanumerics = letters.union(CharacterSet(.decimalNumber, .letterNumber, .otherNumber))
  public static let symbols = CharacterSet(.mathSymbol, .currencySymbol, .modifierSymbol, .otherSymbol)
  public static let illegalCharacters = CharacterSet(.unassigned)
  public static let decomposables = CharacterSet("") { !String($0).decomposedStringWithCanonicalMapping.unicodeScalars.elementsEqual([$0]) }
  public static let punctuationCharacters = CharacterSet(
    .connectorPunctuation, .dashPunctuation, .openPunctuation, .closePunctuation, .initialPunctuation, .finalPunctuation, .otherPunctuation)

  private static func url(_ extra: String) -> CharacterSet {
    CharacterSet(charactersIn: "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-._~!$&'()*+,;=" + extra)
  }

  public static let urlUserAllowed = url("")
  public static let urlPasswordAllowed = url("")
  public static let urlHostAllowed = url("")
  public static let urlPathAllowed = url("/:@")
  public static let urlQueryAllowed = url("/:@?")
  public static let urlFragmentAllowed = url("/:@?")
}
