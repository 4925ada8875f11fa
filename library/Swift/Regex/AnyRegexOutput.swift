/// The number of a tuple's elements, or -1 for any other type.
@_extern(c, "apus_tuple_count") internal func _runtimeTupleCount(_ type: Any.Type) -> Int
/// Returns an element's type, and appends its label to the string at `label`.
@_extern(c, "apus_tuple_element") internal func _runtimeTupleElement(_ type: Any.Type, _ index: Int, _ label: Builtin.RawPointer) -> Any.Type
@_extern(c, "apus_cast")
internal func _runtimeCast(_ result: Builtin.RawPointer, _ value: Builtin.RawPointer, _ from: Any.Type, _ to: Any.Type) -> Bool
@_extern(c, "apus_field_offset") internal func _runtimeFieldOffset(_ type: Any.Type, _ index: Int) -> Int

/// Whether a match with these captures can be given as a `type`.
internal func _isRegexOutput(_ type: Any.Type, for captures: [_RegexCapture]) -> Bool {
  if type == AnyRegexOutput.self { return true }
  if captures.count == 1 { return type == Substring.self }
  if _runtimeTupleCount(type) != captures.count { return false }
  for index in 0..<captures.count {
    var label = String()
    let element: Any.Type = _runtimeTupleElement(type, index, Builtin.addressOf(&label))
    if element != captures[index].type || (!label.isEmpty && label != captures[index].name) { return false }
  }
  return true
}

extension _RegexCapture {
  var type: Any.Type {
    if isOptional { return Optional<Substring>.self }
    return Substring.self
  }
}

/// A match and its captures, without their static types.
public struct AnyRegexOutput: RandomAccessCollection {
  public typealias Index = Int
  public typealias Indices = Range<Int>

  public struct Element {
    internal let _capture: _RegexCapture
    public let substring: Substring?
    internal var _transformed: Any? = nil

    public var name: String? { _capture.name }
    public var type: Any.Type { _capture.type }

    public var range: Range<String.Index>? {
      guard let text = substring else { return nil }
      return String.Index(_offset: text._start)..<String.Index(_offset: text._end)
    }

    public var value: Any? {
      guard let text = substring, _transformed == nil else { return _transformed }
      return text
    }
  }

  internal let _text: Substring
  internal let _offsets: [Int]
  internal let _captures: [_RegexCapture]
  internal var _transformed: [Int: Any] = [:]

  internal init(_text text: Substring, _bounds bounds: [Int], _captures captures: [_RegexCapture]) {
    _text = text
    _offsets = bounds
    _captures = captures
  }

  public init<Output>(_ match: Regex<Output>.Match) { self = match._erased }
  public var startIndex: Int { 0 }
  public var endIndex: Int { _captures.count }

  public subscript(position: Int) -> Element {
    let capture = _captures[position]
    let start = _offsets[2 * position]
    if start < 0 { return Element(_capture: capture, substring: nil) }
    let text = Substring(_text._base, _from: _text._start + start, to: _text._start + _offsets[2 * position + 1])
    return Element(_capture: capture, substring: text, _transformed: _transformed[position])
  }

  public subscript(name: String) -> Element? { first { (element: Element) -> Bool in element.name == name } }

  public func extractValues<Output>(as outputType: Output.Type = Output.self) -> Output? {
    if !_isRegexOutput(outputType, for: _captures) { return nil }
    return .some(_values(as: outputType))
  }

  internal func _values<Output>(as outputType: Output.Type) -> Output {
    if Bool(_value: Builtin.isSameType(Output.self, AnyRegexOutput.self)) { return Builtin.bitcast(self) }
    if _runtimeTupleCount(outputType) < 0 || _captures[0].source != nil { return self[0].value as! Output }
    let result = UnsafeMutablePointer<Output>.allocate(capacity: 1)
    defer { result.deallocate() }
    var position = 0
    for element in self where !element._capture.isHidden {
      var label = String()
      let type: Any.Type = _runtimeTupleElement(outputType, position, Builtin.addressOf(&label))
      let place = Builtin.advance(result._rawValue, _runtimeFieldOffset(outputType, position)._value)
      var value: Any? = element.value
      let fits = _runtimeCast(place, Builtin.addressOf(&value), Optional<Any>.self, type)
      Builtin.fixLifetime(value)
      _precondition(fits, "A capture that must match did not")
      position += 1
    }
    return result.move()
  }
}
