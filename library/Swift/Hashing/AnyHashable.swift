extension Hashable {
  internal func _isEqual(to other: any Hashable) -> Bool {
    guard let same = other as? Self else { return false }
    return self == same
  }
}

/// A hashable value of any type. Casts rely on its having just this one field.
public struct AnyHashable {
  internal let _box: any Hashable

  public init<H: Hashable>(_ base: H) {
    if Bool(_value: Builtin.isSameType(H.self, AnyHashable.self)) {
      let erased: AnyHashable = Builtin.bitcast(base)
      _box = erased._box
    } else {
      _box = base
    }
  }

  public var base: Any { _box }
}

extension AnyHashable: Hashable {
  public static func == (lhs: AnyHashable, rhs: AnyHashable) -> Bool {
    // Subclasses compare as their common ancestor; other values only within one type.
    let left = _Subject(lhs._box)
    if left.kind == _SubjectKind.object { return lhs._box._isEqual(to: rhs._box) || rhs._box._isEqual(to: lhs._box) }
    return left.type == _Subject(rhs._box).type && lhs._box._isEqual(to: rhs._box)
  }

  public func hash(into hasher: inout Hasher) { _box.hash(into: &hasher) }
}

extension AnyHashable: CustomStringConvertible, CustomDebugStringConvertible {
  public var description: String { String(describing: base) }
  public var debugDescription: String { "AnyHashable(\(String(reflecting: base)))" }
}
