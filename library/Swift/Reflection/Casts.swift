/// Array, Set and Dictionary, which cast element by element.
internal protocol _CastContainer {
  static func _cast(_ value: Builtin.RawPointer, to type: any _CastContainer.Type, into result: Builtin.RawPointer) -> Bool
  static func _build<S: Sequence>(from elements: S, into result: Builtin.RawPointer) -> Bool
}

extension _CastContainer where Self: Sequence {
  static func _cast(_ value: Builtin.RawPointer, to type: any _CastContainer.Type, into result: Builtin.RawPointer) -> Bool {
    let elements: Self = Builtin.load(value)
    return type._build(from: elements, into: result)
  }
}

/// Sets the value at `result` to a copy of the container at `value` with every element cast, or else converts
/// from or to a `_Bridged` class.
@_cdecl("apus_cast_container")
internal func _castContainer(_ result: Builtin.RawPointer, _ value: Builtin.RawPointer, _ from: Any.Type, _ to: Any.Type) -> Bool {
  if let source = from as? any _CastContainer.Type, let target = to as? any _CastContainer.Type {
    return source._cast(value, to: target, into: result)
  }
  var copy: Any = ()
  _runtimeErase(Builtin.addressOf(&copy), value, from)
  var converted: Any? = nil
  if let object = copy as? any _Bridged {
    converted = object._bridged(toTypeOf: to)
  } else if let object = (to as! any _Bridged.Type)._bridging(copy) {
    converted = object
  }
  guard var answer = converted else { return false }
  defer { Builtin.fixLifetime(answer) }
  return _runtimeUnerase(result, Builtin.addressOf(&answer), to)
}

/// Replaces the `Any` at `any` with a copy of a value.
@_extern(c, "apus_erase") internal func _runtimeErase(_ any: Builtin.RawPointer, _ value: Builtin.RawPointer, _ type: Any.Type)
/// Copies the value of an `Any`, if it is of the type or a subclass.
@_extern(c, "apus_unerase") internal func _runtimeUnerase(_ result: Builtin.RawPointer, _ any: Builtin.RawPointer, _ type: Any.Type) -> Bool

extension _Bridged {
  internal func _bridged(toTypeOf type: Any.Type) -> Any? {
    func convert<T>(_ type: T.Type) -> Any? {
      guard let value = _bridged(to: type) else { return nil }
      return .some(value)
    }
    return convert(type)
  }
}

extension Array: _CastContainer {
  static func _build<S: Sequence>(from elements: S, into result: Builtin.RawPointer) -> Bool {
    var array: [Element] = []
    for element in elements {
      guard let cast = element as? Element else { return false }
      array.append(cast)
    }
    Builtin.initialize(result, array)
    return true
  }
}

extension Set: _CastContainer {
  static func _build<S: Sequence>(from elements: S, into result: Builtin.RawPointer) -> Bool {
    var set = Set<Element>()
    for element in elements {
      guard let cast = element as? Element else { return false }
      set.insert(cast)
    }
    Builtin.initialize(result, set)
    return true
  }
}

extension Dictionary: _CastContainer {
  static func _build<S: Sequence>(from elements: S, into result: Builtin.RawPointer) -> Bool {
    var dictionary = Dictionary<Key, Value>()
    for element in elements {
      guard let cast = element as? (key: Key, value: Value) else { return false }
      dictionary.updateValue(cast.value, forKey: cast.key)
    }
    Builtin.initialize(result, dictionary)
    return true
  }
}
