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

/// Sets the value at `result` to a copy of the container at `value` with every element cast.
@_cdecl("apus_cast_container")
internal func _castContainer(_ result: Builtin.RawPointer, _ value: Builtin.RawPointer, _ from: Any.Type, _ to: Any.Type) -> Bool {
  let source = from as! any _CastContainer.Type
  return source._cast(value, to: to as! any _CastContainer.Type, into: result)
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
