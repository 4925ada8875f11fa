public struct Bool: Sendable, _ExpressibleByBuiltinBooleanLiteral, ExpressibleByBooleanLiteral {
  public typealias BooleanLiteralType = Bool

  var _value: Builtin.Int1

  @_transparent init(_value: Builtin.Int1) { self._value = _value }
  @_transparent public init(_builtinBooleanLiteral value: Builtin.Int1) { _value = value }
  @_transparent public init(booleanLiteral value: Bool) { self = value }
  @_transparent public init(_ value: Bool) { self = value }
  @_transparent public init() { self = false }

  @_transparent public mutating func toggle() { self = !self }

  @_transparent public static prefix func ! (operand: Bool) -> Bool {
    let ones: Bool = true
    return Bool(_value: Builtin.xor(operand._value, ones._value))
  }

  @_transparent public static func && (lhs: Bool, rhs: @autoclosure () throws -> Bool) rethrows -> Bool {
    if lhs { return try rhs() }
    return false
  }

  @_transparent public static func || (lhs: Bool, rhs: @autoclosure () throws -> Bool) rethrows -> Bool {
    if lhs { return true }
    return try rhs()
  }
}

extension Bool: Hashable {
  @_transparent public static func == (lhs: Bool, rhs: Bool) -> Bool {
    Bool(_value: Builtin.eq(lhs._value, rhs._value))
  }

  public func hash(into hasher: inout Hasher) { hasher._combine(UInt64(_value: Builtin.zext(_value))) }
}

@_transparent public func _fastPath(_ condition: Bool) -> Bool {
  let expected: Bool = true
  return Bool(_value: Builtin.expect(condition._value, expected._value))
}

@_transparent public func _slowPath(_ condition: Bool) -> Bool {
  let expected: Bool = false
  return Bool(_value: Builtin.expect(condition._value, expected._value))
}
