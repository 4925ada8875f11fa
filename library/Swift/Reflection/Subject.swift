// `value` is the address of an `Any`. `type` says which class of an object's ancestry is meant.
@_extern(c, "apus_reflect_type") internal func _runtimeSubjectType(_ value: Builtin.RawPointer) -> Any.Type
@_extern(c, "apus_reflect_kind") internal func _runtimeSubjectKind(_ value: Builtin.RawPointer) -> UInt8
@_extern(c, "apus_reflect_count") internal func _runtimeChildCount(_ value: Builtin.RawPointer, _ type: Any.Type) -> Int
/// Replaces the `Any` at `child`, and appends to the string at `label`.
@_extern(c, "apus_reflect_child")
internal func _runtimeChild(
  _ value: Builtin.RawPointer, _ type: Any.Type, _ index: Int, _ child: Builtin.RawPointer, _ label: Builtin.RawPointer)
@_extern(c, "apus_reflect_case") internal func _runtimeAppendCase(_ target: Builtin.RawPointer, _ value: Builtin.RawPointer)
/// The type itself when it has no superclass.
@_extern(c, "apus_reflect_superclass") internal func _runtimeSuperclass(_ type: Any.Type) -> Any.Type
@_extern(c, "apus_string_append_type_name")
internal func _runtimeAppendTypeName(_ target: Builtin.RawPointer, _ type: Any.Type, _ qualified: Bool)

/// In the order of the runtime's `reflect.rs`.
internal enum _SubjectKind {
  case opaque, structure, enumeration, optional, object, tuple, metatype, function
}

/// The stored parts of a value, as the runtime sees them.
internal struct _Subject {
  var value: Any
  var kind: _SubjectKind
  /// The dynamic type. For a metatype, the type that it names.
  var type: Any.Type
  var count: Int

  init(_ value: Any) {
    var copy: Any = value
    let type: Any.Type = _runtimeSubjectType(Builtin.addressOf(&copy))
    self.kind = Builtin.bitcast(_runtimeSubjectKind(Builtin.addressOf(&copy)))
    self.type = type
    self.count = _runtimeChildCount(Builtin.addressOf(&copy), type)
    self.value = copy
  }

  func child(_ index: Int) -> (label: String, value: Any) {
    var copy: Any = value
    var child: Any = ()
    var label = String()
    _runtimeChild(Builtin.addressOf(&copy), type, index, Builtin.addressOf(&child), Builtin.addressOf(&label))
    Builtin.fixLifetime(copy)
    return (label: label, value: child)
  }

  var caseName: String {
    var copy: Any = value
    var name = String()
    _runtimeAppendCase(Builtin.addressOf(&name), Builtin.addressOf(&copy))
    Builtin.fixLifetime(copy)
    return name
  }

  /// The same object as an instance of the superclass.
  var parent: _Subject? {
    if kind != _SubjectKind.object || _runtimeSuperclass(type) == type { return nil }
    var parent = self
    parent.type = _runtimeSuperclass(type)
    let count = _runtimeChildCount(Builtin.addressOf(&parent.value), _runtimeSuperclass(type))
    parent.count = count
    return parent
  }
}

public func _typeName(_ type: Any.Type, qualified: Bool = true) -> String {
  var name = String()
  _runtimeAppendTypeName(Builtin.addressOf(&name), type, qualified)
  return name
}
