public struct Set<Element: Hashable> {
  public typealias SubSequence = Slice<Set<Element>>

  internal var _table: _HashTable<Element, Void>

  @inline(__always) public init() { _table = _HashTable<Element, Void>() }

  public init<Source: Sequence>(_ sequence: Source) where Source.Element == Element {
    if Bool(_value: Builtin.isSameType(Source.self, Set<Element>.self)) {
      self = Builtin.bitcast(sequence)
    } else {
      var result = Set<Element>(minimumCapacity: sequence.underestimatedCount)
      result.formUnion(sequence)
      self = result
    }
  }

  @discardableResult
  public mutating func insert(_ newMember: __owned Element) -> (inserted: Bool, memberAfterInsert: Element) {
    let place = _table.locate(newMember)
    if place.bucket >= 0 { return (inserted: false, memberAfterInsert: _table.entry(place.bucket).pointee.key) }
    _table.insert(newMember, (), place.hash)
    return (inserted: true, memberAfterInsert: newMember)
  }

  @discardableResult
  public mutating func update(with newMember: __owned Element) -> Element? {
    let place = _table.locate(newMember)
    if place.bucket < 0 {
      _table.insert(newMember, (), place.hash)
      return nil
    }
    let old: Element = _table.entry(place.bucket).pointee.key
    _table.entry(place.bucket).pointee.key = newMember
    return .some(old)
  }

  @discardableResult
  public mutating func remove(_ member: Element) -> Element? {
    let bucket = _table.find(member)
    if bucket < 0 { return nil }
    return .some(_table.remove(bucket).key)
  }

  @discardableResult
  public mutating func remove(at position: Index) -> Element {
    _table.check(position._bucket)
    return _table.remove(position._bucket).key
  }

  @discardableResult
  public mutating func removeFirst() -> Element {
    _precondition(!isEmpty, "Can't removeFirst from an empty Set")
    return _table.removeFirst().key
  }

  public mutating func popFirst() -> Element? {
    if isEmpty { return nil }
    return .some(_table.removeFirst().key)
  }

  public func filter(_ isIncluded: (Element) throws -> Bool) rethrows -> Set<Element> {
    var result = Set<Element>()
    result._table = try _table.filter { try isIncluded($0.pointee.key) }
    return result
  }
}

public typealias SetIndex<Element: Hashable> = Set<Element>.Index
public typealias SetIterator<Element: Hashable> = Set<Element>.Iterator

extension Set: @unchecked Sendable where Element: Sendable {}

// Operations with any sequence.
extension Set {
  public mutating func formUnion<S: Sequence>(_ other: S) where S.Element == Element {
    for member in other { insert(member) }
  }

  public mutating func subtract<S: Sequence>(_ other: S) where S.Element == Element {
    for member in other { remove(member) }
  }

  public mutating func formIntersection<S: Sequence>(_ other: S) where S.Element == Element { self = intersection(other) }

  public mutating func formSymmetricDifference<S: Sequence>(_ other: S) where S.Element == Element {
    for member in Set<Element>(other) {
      let bucket = _table.find(member)
      if bucket < 0 { insert(member) } else { _ = _table.remove(bucket) }
    }
  }

  public func union<S: Sequence>(_ other: S) -> Set<Element> where S.Element == Element {
    var result = self
    result.formUnion(other)
    return result
  }

  public func subtracting<S: Sequence>(_ other: S) -> Set<Element> where S.Element == Element {
    var result = self
    result.subtract(other)
    return result
  }

  public func intersection<S: Sequence>(_ other: S) -> Set<Element> where S.Element == Element { _members(in: other) }

  public func symmetricDifference<S: Sequence>(_ other: S) -> Set<Element> where S.Element == Element {
    var result = self
    result.formSymmetricDifference(other)
    return result
  }

  public func isSuperset<S: Sequence>(of other: S) -> Bool where S.Element == Element { _containsAll(other) }
  public func isDisjoint<S: Sequence>(with other: S) -> Bool where S.Element == Element { _containsNone(other) }
  public func isSubset<S: Sequence>(of other: S) -> Bool where S.Element == Element { _members(in: other).count == count }
  public func isStrictSubset<S: Sequence>(of other: S) -> Bool where S.Element == Element { isStrictSubset(of: Set<Element>(other)) }

  public func isStrictSuperset<S: Sequence>(of other: S) -> Bool where S.Element == Element {
    isStrictSuperset(of: Set<Element>(other))
  }

  internal func _members<S: Sequence>(in other: S) -> Set<Element> where S.Element == Element {
    var result = Set<Element>()
    for member in other {
      let bucket = _table.find(member)
      if bucket >= 0 { result.insert(_table.entry(bucket).pointee.key) }
    }
    return result
  }

  internal func _containsAll<S: Sequence>(_ other: S) -> Bool where S.Element == Element {
    for member in other {
      if !contains(member) { return false }
    }
    return true
  }

  internal func _containsNone<S: Sequence>(_ other: S) -> Bool where S.Element == Element {
    for member in other {
      if contains(member) { return false }
    }
    return true
  }
}

// Operations with another set, which walk the smaller one where they can.
extension Set: SetAlgebra {
  public typealias ArrayLiteralElement = Element

  public init(arrayLiteral elements: Element...) { self.init(elements) }

  public func intersection(_ other: Set<Element>) -> Set<Element> {
    if other.count < count { return _members(in: other) }
    return filter { (member: Element) -> Bool in other.contains(member) }
  }

  public mutating func subtract(_ other: Set<Element>) {
    if count &* 4 < other.count {
      self = filter { (member: Element) -> Bool in !other.contains(member) }
    } else {
      for member in other { remove(member) }
    }
  }

  public func subtracting(_ other: Set<Element>) -> Set<Element> {
    var result = self
    result.subtract(other)
    return result
  }

  public func isSubset(of other: Set<Element>) -> Bool { count <= other.count && other._containsAll(self) }
  public func isSuperset(of other: Set<Element>) -> Bool { other.isSubset(of: self) }
  public func isStrictSubset(of other: Set<Element>) -> Bool { count < other.count && other._containsAll(self) }
  public func isStrictSuperset(of other: Set<Element>) -> Bool { other.isStrictSubset(of: self) }
  public func isDisjoint(with other: Set<Element>) -> Bool { count < other.count ? other._containsNone(self) : _containsNone(other) }
}

extension Set: Hashable {
  public static func == (lhs: Set<Element>, rhs: Set<Element>) -> Bool {
    lhs.count == rhs.count && (lhs._table.storage === rhs._table.storage || lhs._containsAll(rhs))
  }

  public func hash(into hasher: inout Hasher) {
    _table.hashEntries(into: &hasher) { (value: Void, single: inout Hasher) -> Void in }
  }
}

extension Set: CustomStringConvertible, CustomDebugStringConvertible {
  public var description: String { _describeElements(self) }
  public var debugDescription: String { "Set(\(description))" }
}

public func _setUpcast<A: Hashable, B: Hashable>(_ source: Set<A>) -> Set<B> {
  var result = Set<B>(minimumCapacity: source.count)
  for member in source { result.insert(member as! B) }
  return result
}
