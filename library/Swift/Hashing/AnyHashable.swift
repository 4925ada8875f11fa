extension Hashable {
  internal func _isEqual(to other: any Hashable) -> Bool {
    guard let same = other as? Self else { return false }
    return self == same
  }
}

/// A type that is erased as some other value.
public protocol _HasCustomAnyHashableRepresentation {
  func _toCustomAnyHashable() -> AnyHashable?
}

/// A hashable value of any type. Casts rely on its having just this one field.
public struct AnyHashable {
  internal let _box: any Hashable

  public init<H: Hashable>(_ base: H) {
    if Bool(_value: Builtin.isSameType(H.self, AnyHashable.self)) {
      let erased: AnyHashable = Builtin.bitcast(base)
      _box = erased._box
    } else if let custom = (base as? any _HasCustomAnyHashableRepresentation)?._toCustomAnyHashable() {
      _box = custom._box
    } else {
      _box = base
    }
  }

  public var base: Any { _box }
}

extension AnyHashable: Hashable {
  internal var _canonical: any Hashable {
    guard let number = _box as? any _ErasedNumber else { return _box }
    return number._canonical
  }

  public static func == (lhs: AnyHashable, rhs: AnyHashable) -> Bool {
    let left: any Hashable = lhs._canonical
    let right: any Hashable = rhs._canonical
    // Subclasses compare as their common ancestor; other values only within one type.
    let subject = _Subject(left)
    if subject.kind == _SubjectKind.object { return left._isEqual(to: right) || right._isEqual(to: left) }
    return subject.type == _Subject(right).type && left._isEqual(to: right)
  }

  public func hash(into hasher: inout Hasher) { _canonical.hash(into: &hasher) }
}

/// A number that equals the same number of another type, once both are erased.
internal protocol _ErasedNumber {
  var _canonical: any Hashable { get }
}

extension _ErasedNumber where Self: BinaryInteger {
  var _canonical: any Hashable {
    if Self.isSigned || Int64(truncatingIfNeeded: self) >= 0 { return Int64(truncatingIfNeeded: self) }
    return UInt64(truncatingIfNeeded: self)
  }
}

extension Double: _ErasedNumber {
  var _canonical: any Hashable {
    if let whole = Int64(exactly: self) { return whole }
    if let whole = UInt64(exactly: self) { return whole }
    return self
  }
}

extension Float: _ErasedNumber {
  var _canonical: any Hashable { Double(self)._canonical }
}

extension Int: _ErasedNumber {}
extension Int8: _ErasedNumber {}
extension Int16: _ErasedNumber {}
extension Int32: _ErasedNumber {}
extension Int64: _ErasedNumber {}
extension UInt: _ErasedNumber {}
extension UInt8: _ErasedNumber {}
extension UInt16: _ErasedNumber {}
extension UInt32: _ErasedNumber {}
extension UInt64: _ErasedNumber {}

extension AnyHashable: CustomStringConvertible, CustomDebugStringConvertible {
  public var description: String { String(describing: base) }
  public var debugDescription: String { "AnyHashable(\(String(reflecting: base)))" }
}

extension Set where Element == AnyHashable {
  @discardableResult
  public mutating func insert<Concrete: Hashable>(_ newMember: Concrete) -> (inserted: Bool, memberAfterInsert: Concrete) {
    let outcome: (inserted: Bool, memberAfterInsert: AnyHashable) = insert(AnyHashable(newMember))
    return (inserted: outcome.inserted, memberAfterInsert: outcome.memberAfterInsert.base as? Concrete ?? newMember)
  }

  @discardableResult
  public mutating func update<Concrete: Hashable>(with newMember: Concrete) -> Concrete? {
    guard let old: AnyHashable = update(with: AnyHashable(newMember)) else { return nil }
    return old.base as? Concrete ?? newMember
  }

  @discardableResult
  public mutating func remove<Concrete: Hashable>(_ member: Concrete) -> Concrete? {
    guard let old: AnyHashable = remove(AnyHashable(member)) else { return nil }
    return old.base as? Concrete ?? member
  }
}
