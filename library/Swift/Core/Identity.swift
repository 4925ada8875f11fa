public typealias AnyClass = AnyObject.Type

public struct ObjectIdentifier: Sendable, Hashable, Comparable {
  let _address: UInt

  public init(_ object: AnyObject) { _address = Builtin.bitcast(object) }
  public init(_ type: Any.Type) { _address = Builtin.bitcast(type) }

  public static func == (lhs: ObjectIdentifier, rhs: ObjectIdentifier) -> Bool { lhs._address == rhs._address }
  public static func < (lhs: ObjectIdentifier, rhs: ObjectIdentifier) -> Bool { lhs._address < rhs._address }
  public func hash(into hasher: inout Hasher) { _address.hash(into: &hasher) }
}

extension UInt {
  public init(bitPattern identifier: ObjectIdentifier) { self = identifier._address }
}

extension Int {
  public init(bitPattern identifier: ObjectIdentifier) { _value = identifier._address._value }
}

public func === (lhs: AnyObject?, rhs: AnyObject?) -> Bool {
  let left: UInt = Builtin.bitcast(lhs)
  let right: UInt = Builtin.bitcast(rhs)
  return left == right
}

public func !== (lhs: AnyObject?, rhs: AnyObject?) -> Bool { !(lhs === rhs) }

public func == (lhs: Any.Type?, rhs: Any.Type?) -> Bool {
  let left: UInt = Builtin.bitcast(lhs)
  let right: UInt = Builtin.bitcast(rhs)
  return left == right
}

public func != (lhs: Any.Type?, rhs: Any.Type?) -> Bool { !(lhs == rhs) }

@_transparent public func isKnownUniquelyReferenced<T: AnyObject>(_ object: inout T) -> Bool {
  Bool(_value: Builtin.isUnique(&object))
}

@_transparent public func isKnownUniquelyReferenced<T: AnyObject>(_ object: inout T?) -> Bool {
  Bool(_value: Builtin.isUnique(&object))
}
