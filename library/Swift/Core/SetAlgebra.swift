public protocol SetAlgebra<Element>: Equatable, ExpressibleByArrayLiteral {
  associatedtype Element

  init()
  init<S: Sequence>(_ sequence: __owned S) where S.Element == Element
  var isEmpty: Bool { get }
  func contains(_ member: Element) -> Bool
  func union(_ other: __owned Self) -> Self
  func intersection(_ other: Self) -> Self
  func symmetricDifference(_ other: __owned Self) -> Self
  func subtracting(_ other: Self) -> Self
  func isSubset(of other: Self) -> Bool
  func isSuperset(of other: Self) -> Bool
  func isDisjoint(with other: Self) -> Bool
  @discardableResult mutating func insert(_ newMember: __owned Element) -> (inserted: Bool, memberAfterInsert: Element)
  @discardableResult mutating func remove(_ member: Element) -> Element?
  @discardableResult mutating func update(with newMember: __owned Element) -> Element?
  mutating func formUnion(_ other: __owned Self)
  mutating func formIntersection(_ other: Self)
  mutating func formSymmetricDifference(_ other: __owned Self)
  mutating func subtract(_ other: Self)
}

extension SetAlgebra {
  public init<S: Sequence>(_ sequence: __owned S) where S.Element == Element {
    self.init()
    for member in sequence { insert(member) }
  }

  public var isEmpty: Bool { self == Self() }
  public func subtracting(_ other: Self) -> Self { symmetricDifference(intersection(other)) }
  public mutating func subtract(_ other: Self) { formSymmetricDifference(intersection(other)) }
  public func isSubset(of other: Self) -> Bool { intersection(other) == self }
  public func isSuperset(of other: Self) -> Bool { other.isSubset(of: self) }
  public func isStrictSubset(of other: Self) -> Bool { self != other && isSubset(of: other) }
  public func isStrictSuperset(of other: Self) -> Bool { other.isStrictSubset(of: self) }
  public func isDisjoint(with other: Self) -> Bool { intersection(other).isEmpty }
}

extension SetAlgebra where Element == ArrayLiteralElement {
  public init(arrayLiteral: Element...) { self.init(arrayLiteral) }
}

public protocol OptionSet: SetAlgebra, RawRepresentable {
  associatedtype Element = Self
  init(rawValue: RawValue)
}

extension OptionSet {
  public func union(_ other: Self) -> Self {
    var result = self
    result.formUnion(other)
    return result
  }

  public func intersection(_ other: Self) -> Self {
    var result = self
    result.formIntersection(other)
    return result
  }

  public func symmetricDifference(_ other: Self) -> Self {
    var result = self
    result.formSymmetricDifference(other)
    return result
  }
}

extension OptionSet where Element == Self {
  public func contains(_ member: Self) -> Bool { isSuperset(of: member) }

  @discardableResult public mutating func insert(_ newMember: Self) -> (inserted: Bool, memberAfterInsert: Self) {
    let isNew = !isSuperset(of: newMember)
    formUnion(newMember)
    return (isNew, newMember)
  }

  @discardableResult public mutating func remove(_ member: Self) -> Self? {
    let shared = intersection(member)
    if shared.isEmpty { return nil }
    subtract(member)
    return shared
  }

  @discardableResult public mutating func update(with newMember: Self) -> Self? {
    let shared = intersection(newMember)
    formUnion(newMember)
    if shared.isEmpty { return nil }
    return shared
  }
}

extension OptionSet where RawValue: FixedWidthInteger {
  public init() { self.init(rawValue: RawValue.zero) }
  public mutating func formUnion(_ other: Self) { self = Self(rawValue: rawValue | other.rawValue) }
  public mutating func formIntersection(_ other: Self) { self = Self(rawValue: rawValue & other.rawValue) }
  public mutating func formSymmetricDifference(_ other: Self) { self = Self(rawValue: rawValue ^ other.rawValue) }
}
