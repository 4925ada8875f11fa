@_builtin public func type<T, Metatype>(of value: T) -> Metatype

@_builtin public func withoutActuallyEscaping<Closure, Result>(
  _ closure: Closure, do body: (Closure) throws -> Result
) rethrows -> Result

@_builtin public func _openExistential<Existential, Contained, Result>(
  _ existential: Existential, do body: (Contained) throws -> Result
) rethrows -> Result

public enum MemoryLayout<T: ~Copyable & ~Escapable> {
  @_transparent public static var size: Int { Int(_value: Builtin.sizeOf(T.self)) }
  @_transparent public static var stride: Int { Int(_value: Builtin.strideOf(T.self)) }
  @_transparent public static var alignment: Int { Int(_value: Builtin.alignOf(T.self)) }

  public static func size(ofValue value: borrowing T) -> Int { size }
  public static func stride(ofValue value: borrowing T) -> Int { stride }
  public static func alignment(ofValue value: borrowing T) -> Int { alignment }
}

@_transparent public func _isPOD<T: ~Copyable & ~Escapable>(_ type: T.Type) -> Bool { Bool(_value: Builtin.isTrivial(type)) }

@_transparent public func unsafeBitCast<T, U>(_ value: T, to type: U.Type) -> U {
  Builtin.failIf(Builtin.ne(Builtin.sizeOf(T.self), Builtin.sizeOf(U.self)), "Can't unsafeBitCast between types of different sizes")
  return Builtin.bitcast(value)
}

@_transparent public func unsafeDowncast<T: AnyObject>(_ object: AnyObject, to type: T.Type) -> T {
  Builtin.bitcast(object)
}

public func swap<T: ~Copyable>(_ a: inout T, _ b: inout T) {
  let saved = consume a
  a = consume b
  b = saved
}

public func exchange<T: ~Copyable>(_ item: inout T, with newValue: consuming T) -> T {
  let old = consume item
  item = newValue
  return old
}

@_transparent public func _fixLifetime<T: ~Copyable & ~Escapable>(_ value: borrowing T) { Builtin.fixLifetime(value) }
@_transparent public func extendLifetime<T: ~Copyable & ~Escapable>(_ value: borrowing T) { Builtin.fixLifetime(value) }

public func withExtendedLifetime<T: ~Copyable & ~Escapable, Result: ~Copyable, Failure: Error>(_ value: borrowing T, _ body: () throws(Failure) -> Result) throws(Failure) -> Result {
  defer { Builtin.fixLifetime(value) }
  return try body()
}

public func withExtendedLifetime<T: ~Copyable & ~Escapable, Result: ~Copyable, Failure: Error>(_ value: borrowing T, _ body: (borrowing T) throws(Failure) -> Result) throws(Failure) -> Result {
  defer { Builtin.fixLifetime(value) }
  return try body(value)
}

public func min<T: Comparable>(_ x: T, _ y: T) -> T { y < x ? y : x }
public func max<T: Comparable>(_ x: T, _ y: T) -> T { y >= x ? y : x }

public func min<T: Comparable>(_ x: T, _ y: T, _ z: T, _ rest: T...) -> T {
  var least = min(min(x, y), z)
  for value in rest { least = min(least, value) }
  return least
}

public func max<T: Comparable>(_ x: T, _ y: T, _ z: T, _ rest: T...) -> T {
  var greatest = max(max(x, y), z)
  for value in rest { greatest = max(greatest, value) }
  return greatest
}
