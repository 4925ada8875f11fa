/// What one step of a key path is called, which is all that comparing and printing need.
public struct _KeyPathStep: Hashable {
  /// As written: `.name`, `.0`, `.subscript(_:)`, `?` or `!`.
  let spelling: String
  let indices: [AnyHashable]

  public init(_ spelling: String, _ indices: [AnyHashable]) {
    self.spelling = spelling
    self.indices = indices
  }
}

public protocol _AppendKeyPath {}

public class AnyKeyPath: Hashable, CustomDebugStringConvertible, _AppendKeyPath, @unchecked Sendable {
  /// A function, so that making a key path does not pay for the list.
  final let _steps: () -> [_KeyPathStep]
  /// Where the value lies in the root, if only stored properties of structs and tuples lead to it; otherwise negative.
  final let _offset: Int

  init(_steps: @escaping () -> [_KeyPathStep], offset: Int) {
    self._steps = _steps
    _offset = offset
  }

  class var _types: (root: Any.Type, value: Any.Type) { Builtin.unreachable() }
  public static var rootType: Any.Type { _types.root }
  public static var valueType: Any.Type { _types.value }

  func _read(anyRoot root: Any) -> Any? { Builtin.unreachable() }
  func _append(erased tail: AnyKeyPath) -> AnyKeyPath? { Builtin.unreachable() }
  /// `head` followed by this path, if `Middle` is this path's root.
  func _follow<Start, Middle>(_ head: KeyPath<Start, Middle>) -> AnyKeyPath? { Builtin.unreachable() }

  public static func == (lhs: AnyKeyPath, rhs: AnyKeyPath) -> Bool {
    lhs === rhs || (type(of: lhs) == type(of: rhs) && lhs._steps() == rhs._steps())
  }

  public final func hash(into hasher: inout Hasher) { hasher.combine(_steps()) }

  public final var debugDescription: String {
    var text = "\\\(type(of: self).rootType)"
    let steps = _steps()
    for step in steps { text += step.spelling }
    return steps.isEmpty ? "\(text).self" : text
  }
}

public class PartialKeyPath<Root>: AnyKeyPath, @unchecked Sendable {
  func _read(erasing root: Root) -> Any { Builtin.unreachable() }
}

public class KeyPath<Root, Value>: PartialKeyPath<Root>, @unchecked Sendable {
  final let _get: (Root) -> Value

  init(_steps: @escaping () -> [_KeyPathStep], offset: Int, get: @escaping (Root) -> Value) {
    _get = get
    super.init(_steps: _steps, offset: offset)
  }

  override class var _types: (root: Any.Type, value: Any.Type) { (Root.self, Value.self) }
  override func _read(erasing root: Root) -> Any { _get(root) }
  override func _append(erased tail: AnyKeyPath) -> AnyKeyPath? { tail._follow(self) }

  override func _read(anyRoot root: Any) -> Any? {
    guard let root = root as? Root else { return nil }
    return .some(_read(erasing: root))
  }

  override func _follow<Start, Middle>(_ head: KeyPath<Start, Middle>) -> AnyKeyPath? {
    guard let head = head as? KeyPath<Start, Root> else { return nil }
    return _join(to: head)
  }

  /// `head` followed by this path, as the most capable kind of key path that the two allow.
  final func _join<Start>(to head: KeyPath<Start, Root>) -> KeyPath<Start, Value> {
    let steps: () -> [_KeyPathStep] = { head._steps() + self._steps() }
    let offset: Int = head._offset < 0 || _offset < 0 ? -1 : head._offset + _offset
    let get: (Start) -> Value = { (start: Start) -> Value in self._get(head._get(start)) }
    if let tail = self as? ReferenceWritableKeyPath<Root, Value> {
      return _makeReferenceWritableKeyPath(steps, get) { (start: Start, value: Value) in tail._store(head._get(start), value) }
    }
    guard let tail = self as? WritableKeyPath<Root, Value>, let front = head as? WritableKeyPath<Start, Root> else {
      return KeyPath<Start, Value>(_steps: steps, offset: offset, get: get)
    }
    let set: (inout Start, Value) -> Void = { (start: inout Start, value: Value) in
      var middle = front._get(start)
      tail._set(&middle, value)
      front._set(&start, middle)
    }
    guard front is ReferenceWritableKeyPath<Start, Root> else {
      return WritableKeyPath<Start, Value>(_steps: steps, offset: offset, get: get, set: set)
    }
    return _makeReferenceWritableKeyPath(steps, get) { (start: Start, value: Value) in
      var copy = start
      set(&copy, value)
    }
  }
}

public class WritableKeyPath<Root, Value>: KeyPath<Root, Value>, @unchecked Sendable {
  final let _set: (inout Root, Value) -> Void

  init(_steps: @escaping () -> [_KeyPathStep], offset: Int, get: @escaping (Root) -> Value, set: @escaping (inout Root, Value) -> Void) {
    _set = set
    super.init(_steps: _steps, offset: offset, get: get)
  }
}

public class ReferenceWritableKeyPath<Root, Value>: WritableKeyPath<Root, Value>, @unchecked Sendable {
  /// The setter changes an object, never the root itself.
  final func _store(_ root: Root, _ value: Value) {
    var copy = root
    _set(&copy, value)
  }
}

// A literal is a call of one of these. `address` is given when the path has an offset.

public func _makeKeyPath<Root, Value>(
  _ steps: @escaping () -> [_KeyPathStep], _ get: @escaping (Root) -> Value, _ address: ((inout Root) -> Builtin.RawPointer)?
) -> KeyPath<Root, Value> {
  KeyPath<Root, Value>(_steps: steps, offset: _offset(from: address), get: get)
}

public func _makeWritableKeyPath<Root, Value>(
  _ steps: @escaping () -> [_KeyPathStep], _ get: @escaping (Root) -> Value, _ set: @escaping (inout Root, Value) -> Void,
  _ address: ((inout Root) -> Builtin.RawPointer)?
) -> WritableKeyPath<Root, Value> {
  WritableKeyPath<Root, Value>(_steps: steps, offset: _offset(from: address), get: get, set: set)
}

public func _makeReferenceWritableKeyPath<Root, Value>(
  _ steps: @escaping () -> [_KeyPathStep], _ get: @escaping (Root) -> Value, _ set: @escaping (Root, Value) -> Void
) -> ReferenceWritableKeyPath<Root, Value> {
  ReferenceWritableKeyPath<Root, Value>(_steps: steps, offset: -1, get: get, set: { (root: inout Root, value: Value) in set(root, value) })
}

private func _offset<Root>(from address: ((inout Root) -> Builtin.RawPointer)?) -> Int {
  guard let address else { return -1 }
  // The function only does arithmetic on the root's address, so any address will do.
  // With no check in that arithmetic, the optimizer can make the key path a constant.
  let start = MemoryLayout<Root>.alignment._value
  let root = UnsafeMutablePointer<Root>(_rawValue: Builtin.bitcast(start))
  let end: Builtin.Word = Builtin.bitcast(address(&root.pointee))
  return Int(_value: Builtin.sub(end, start))
}

/// Every type conforms: this is where the type checker finds `root[keyPath: path]`.
@_marker public protocol _KeyPathRoot {}

extension _KeyPathRoot {
  public subscript(keyPath path: AnyKeyPath) -> Any? { path._read(anyRoot: self) }
  public subscript(keyPath path: PartialKeyPath<Self>) -> Any { path._read(erasing: self) }
  public subscript<Value>(keyPath path: KeyPath<Self, Value>) -> Value { path._get(self) }

  public subscript<Value>(keyPath path: WritableKeyPath<Self, Value>) -> Value {
    get { path._get(self) }
    set { path._set(&self, newValue) }
    _modify {
      // A stored value moves out and back, so that a collection there stays unique.
      let offset = path._offset
      var value: Value = offset < 0 ? path._get(self) : Builtin.take(Builtin.advance(Builtin.addressOf(&self), offset._value))
      yield &value
      if offset < 0 { path._set(&self, value) } else { Builtin.initialize(Builtin.advance(Builtin.addressOf(&self), offset._value), value) }
    }
  }

  public subscript<Value>(keyPath path: ReferenceWritableKeyPath<Self, Value>) -> Value {
    get { path._get(self) }
    nonmutating set { path._store(self, newValue) }
  }
}

extension _AppendKeyPath where Self == AnyKeyPath {
  public func appending(path: AnyKeyPath) -> AnyKeyPath? { _appending(path) }
}

extension _AppendKeyPath {
  private func _appending<Result: AnyObject>(_ path: AnyKeyPath) -> Result? {
    let head: AnyKeyPath = Builtin.bitcast(self)
    return head._append(erased: path) as? Result
  }

  public func appending<Root>(path: AnyKeyPath) -> PartialKeyPath<Root>? where Self == PartialKeyPath<Root> { _appending(path) }

  public func appending<Root, Middle, Value>(path: KeyPath<Middle, Value>) -> KeyPath<Root, Value>?
  where Self == PartialKeyPath<Root> { _appending(path) }

  public func appending<Root, Middle, Value>(path: ReferenceWritableKeyPath<Middle, Value>) -> ReferenceWritableKeyPath<Root, Value>?
  where Self == PartialKeyPath<Root> { _appending(path) }

  public func appending<Root, Middle, Value>(path: KeyPath<Middle, Value>) -> KeyPath<Root, Value>
  where Self: KeyPath<Root, Middle> { Builtin.bitcast(path._join(to: self)) }

  public func appending<Root, Middle, Value>(path: ReferenceWritableKeyPath<Middle, Value>) -> ReferenceWritableKeyPath<Root, Value>
  where Self == KeyPath<Root, Middle> { Builtin.bitcast(path._join(to: self)) }

  public func appending<Root, Middle, Value>(path: WritableKeyPath<Middle, Value>) -> WritableKeyPath<Root, Value>
  where Self == WritableKeyPath<Root, Middle> { Builtin.bitcast(path._join(to: self)) }

  public func appending<Root, Middle, Value>(path: ReferenceWritableKeyPath<Middle, Value>) -> ReferenceWritableKeyPath<Root, Value>
  where Self == WritableKeyPath<Root, Middle> { Builtin.bitcast(path._join(to: self)) }

  public func appending<Root, Middle, Value>(path: WritableKeyPath<Middle, Value>) -> ReferenceWritableKeyPath<Root, Value>
  where Self == ReferenceWritableKeyPath<Root, Middle> { Builtin.bitcast(path._join(to: self)) }
}

extension MemoryLayout {
  public static func offset(of key: PartialKeyPath<T>) -> Int? { key._offset < 0 ? nil : key._offset }
}

extension _Pointer {
  func _field<Result: _Pointer>(_ path: AnyKeyPath) -> Result? {
    if path._offset < 0 { return nil }
    return Result(_rawValue: Builtin.advance(_rawValue, path._offset._value))
  }
}

extension UnsafePointer {
  public func pointer<Property>(to property: KeyPath<Pointee, Property>) -> UnsafePointer<Property>? { _field(property) }
}

extension UnsafeMutablePointer {
  public func pointer<Property>(to property: KeyPath<Pointee, Property>) -> UnsafePointer<Property>? { _field(property) }
  public func pointer<Property>(to property: WritableKeyPath<Pointee, Property>) -> UnsafeMutablePointer<Property>? { _field(property) }
}
