public struct Dictionary<Key: Hashable, Value> {
  public typealias Element = (key: Key, value: Value)
  public typealias SubSequence = Slice<Dictionary<Key, Value>>

  internal var _table: _HashTable<Key, Value>

  @inline(__always) internal init(_table table: _HashTable<Key, Value>) { _table = table }
  @inline(__always) public init() { _table = _HashTable<Key, Value>() }

  public init<S: Sequence>(uniqueKeysWithValues keysAndValues: S) where S.Element == (Key, Value) {
    self.init(minimumCapacity: keysAndValues.underestimatedCount)
    for pair in keysAndValues {
      let place = _table.locate(pair.0)
      if place.bucket >= 0 { _fail("Fatal error", "Duplicate values for key: '\(pair.0)'", "", 0) }
      _table.insert(pair.0, pair.1, place.hash)
    }
  }

  public init<S: Sequence>(_ keysAndValues: S, uniquingKeysWith combine: (Value, Value) throws -> Value) rethrows
  where S.Element == (Key, Value) {
    self.init()
    for pair in keysAndValues { try _merge(pair.0, pair.1, combine) }
  }

  public init<S: Sequence>(grouping values: S, by keyForValue: (S.Element) throws -> Key) rethrows where Value == [S.Element] {
    self.init()
    for value in values {
      let key: Key = try keyForValue(value)
      self[key, default: []].append(value)
    }
  }

  public subscript(key: Key) -> Value? {
    get {
      let bucket = _table.find(key)
      if bucket < 0 { return nil }
      return .some(_table.entry(bucket).pointee.value)
    }
    @inline(__always) set {
      if let value = newValue { updateValue(value, forKey: key) } else { removeValue(forKey: key) }
    }
    _modify {
      let place = _table.locate(key)
      var value: Value? = nil
      if place.bucket >= 0 {
        let old: Value = Builtin.take(_valueAddress(place.bucket))
        value = .some(old)
      }
      yield &value
      _finishModifying(key, value, place.bucket, place.hash)
    }
  }

  @inline(__always)
  internal func _valueAddress(_ bucket: Int) -> Builtin.RawPointer { Builtin.addressOf(&_table.entry(bucket).pointee.value) }

  /// Stores or removes a value. If the key has a bucket, its old value has been moved out.
  @inline(__always)
  internal mutating func _finishModifying(_ key: Key, _ value: __owned Value?, _ bucket: Int, _ hash: Int) {
    if let value = value {
      if bucket >= 0 { Builtin.initialize(_valueAddress(bucket), value) } else { _table.insert(key, value, hash) }
    } else if bucket >= 0 {
      _table.buckets.vacate(bucket)
      let _: Key = Builtin.take(_table.entry(bucket)._rawValue)
    }
  }

  public subscript(key: Key, default defaultValue: @autoclosure () -> Value) -> Value {
    @inline(__always) get {
      let bucket = _table.find(key)
      if bucket < 0 { return defaultValue() }
      return _table.entry(bucket).pointee.value
    }
    set { updateValue(newValue, forKey: key) }
    _modify {
      let place = _table.locate(key)
      var bucket = place.bucket
      if bucket < 0 {
        let value: Value = defaultValue()
        bucket = _table.insert(key, value, place.hash)
      }
      yield &_table.entry(bucket).pointee.value
    }
  }

  public func index(forKey key: Key) -> Index? { keys.firstIndex(of: key) }

  @discardableResult
  public mutating func updateValue(_ value: __owned Value, forKey key: Key) -> Value? {
    let place = _table.locate(key)
    if place.bucket < 0 {
      _table.insert(key, value, place.hash)
      return nil
    }
    let old: Value = Builtin.take(_valueAddress(place.bucket))
    Builtin.initialize(_valueAddress(place.bucket), value)
    return .some(old)
  }

  @discardableResult
  public mutating func removeValue(forKey key: Key) -> Value? {
    let bucket = _table.find(key)
    if bucket < 0 { return nil }
    return .some(_table.remove(bucket).value)
  }

  @discardableResult
  public mutating func remove(at index: Index) -> Element {
    _table.check(index._bucket)
    let entry = _table.remove(index._bucket)
    return (key: entry.key, value: entry.value)
  }

  public mutating func popFirst() -> Element? {
    if isEmpty { return nil }
    let entry = _table.removeFirst()
    return (key: entry.key, value: entry.value)
  }

  public func mapValues<T>(_ transform: (Value) throws -> T) rethrows -> Dictionary<Key, T> {
    Dictionary<Key, T>(_table: try _table.mapValues(transform))
  }

  public func compactMapValues<T>(_ transform: (Value) throws -> T?) rethrows -> Dictionary<Key, T> {
    var result = Dictionary<Key, T>()
    for element in self {
      if let value = try transform(element.value) { result.updateValue(value, forKey: element.key) }
    }
    return result
  }

  public func filter(_ isIncluded: (Element) throws -> Bool) rethrows -> Dictionary<Key, Value> {
    Dictionary<Key, Value>(_table: try _table.filter { try isIncluded((key: $0.pointee.key, value: $0.pointee.value)) })
  }

  internal mutating func _merge(_ key: Key, _ value: Value, _ combine: (Value, Value) throws -> Value) rethrows {
    let place = _table.locate(key)
    if place.bucket < 0 {
      _table.insert(key, value, place.hash)
    } else {
      let entry = _table.entry(place.bucket)
      entry.pointee.value = try combine(entry.pointee.value, value)
    }
  }

  public mutating func merge<S: Sequence>(_ other: S, uniquingKeysWith combine: (Value, Value) throws -> Value) rethrows
  where S.Element == (Key, Value) {
    for pair in other { try _merge(pair.0, pair.1, combine) }
  }

  public mutating func merge(_ other: Dictionary<Key, Value>, uniquingKeysWith combine: (Value, Value) throws -> Value) rethrows {
    for element in other { try _merge(element.key, element.value, combine) }
  }

  public func merging<S: Sequence>(_ other: S, uniquingKeysWith combine: (Value, Value) throws -> Value) rethrows
    -> Dictionary<Key, Value> where S.Element == (Key, Value)
  {
    var result = self
    try result.merge(other, uniquingKeysWith: combine)
    return result
  }

  public func merging(_ other: Dictionary<Key, Value>, uniquingKeysWith combine: (Value, Value) throws -> Value) rethrows
    -> Dictionary<Key, Value>
  {
    var result = self
    try result.merge(other, uniquingKeysWith: combine)
    return result
  }

  public struct Keys {
    public typealias Element = Key
    public typealias Index = Dictionary<Key, Value>.Index
    internal let _table: _HashTable<Key, Value>
  }

  public struct Values {
    public typealias Element = Value
    public typealias Index = Dictionary<Key, Value>.Index
    internal var _table: _HashTable<Key, Value>
  }

  public var keys: Keys { Keys(_table: _table) }

  public var values: Values {
    get { Values(_table: _table) }
    _modify {
      var values = Values(_table: _table)
      _table = _HashTable<Key, Value>()
      yield &values
      _table = values._table
    }
  }
}

public typealias DictionaryIndex<Key: Hashable, Value> = Dictionary<Key, Value>.Index
public typealias DictionaryIterator<Key: Hashable, Value> = Dictionary<Key, Value>.Iterator

extension Dictionary: @unchecked Sendable where Key: Sendable, Value: Sendable {}

extension Dictionary: ExpressibleByDictionaryLiteral {
  public init(dictionaryLiteral elements: (Key, Value)...) {
    self.init(minimumCapacity: elements.count)
    for pair in elements {
      let place = _table.locate(pair.0)
      _precondition(place.bucket < 0, "Dictionary literal contains duplicate keys")
      _table.insert(pair.0, pair.1, place.hash)
    }
  }
}

extension Dictionary: Equatable where Value: Equatable {
  public static func == (lhs: Dictionary<Key, Value>, rhs: Dictionary<Key, Value>) -> Bool {
    if lhs.count != rhs.count { return false }
    if lhs._table.storage === rhs._table.storage { return true }
    for element in lhs {
      let bucket = rhs._table.find(element.key)
      if bucket < 0 || rhs._table.entry(bucket).pointee.value != element.value { return false }
    }
    return true
  }
}

extension Dictionary: Hashable where Value: Hashable {
  public func hash(into hasher: inout Hasher) {
    _table.hashEntries(into: &hasher) { (value: Value, single: inout Hasher) -> Void in value.hash(into: &single) }
  }
}

extension Dictionary: CustomStringConvertible, CustomDebugStringConvertible {
  public var description: String {
    if isEmpty { return "[:]" }
    var text = String()
    for element in self {
      text.append(text.isEmpty ? "[" : ", ")
      _describe(element.key, into: &text, debug: true)
      text.append(": ")
      _describe(element.value, into: &text, debug: true)
    }
    text.append(String(_ascii: 93))
    return text
  }

  public var debugDescription: String { description }
}

extension Dictionary.Keys: Equatable, CustomStringConvertible, CustomDebugStringConvertible {
  public static func == (lhs: Dictionary<Key, Value>.Keys, rhs: Dictionary<Key, Value>.Keys) -> Bool {
    if lhs.count != rhs.count { return false }
    for key in lhs {
      if !rhs.contains(key) { return false }
    }
    return true
  }

  public var description: String { _describeElements(self) }
  public var debugDescription: String { "Dictionary.Keys(\(description))" }
}

extension Dictionary.Values: MutableCollection, CustomStringConvertible, CustomDebugStringConvertible {
  public var description: String { _describeElements(self) }
  public var debugDescription: String { "Dictionary.Values(\(description))" }
}

public func _dictionaryUpcast<K: Hashable, V, K2: Hashable, V2>(_ source: Dictionary<K, V>) -> Dictionary<K2, V2> {
  var result = Dictionary<K2, V2>(minimumCapacity: source.count)
  for element in source { result.updateValue(element.value as! V2, forKey: element.key as! K2) }
  return result
}
