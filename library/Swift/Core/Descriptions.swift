extension Bool: LosslessStringConvertible {
  public var description: String { self ? "true" : "false" }

  public init?(_ description: String) {
    guard description == true.description || description == false.description else { return nil }
    self = description == true.description
  }
}

extension Optional: CustomDebugStringConvertible {
  public var debugDescription: String {
    guard let value = self else { return "nil" }
    return "Optional(\(String(reflecting: value)))"
  }
}

extension ObjectIdentifier: CustomDebugStringConvertible {
  public var debugDescription: String { "ObjectIdentifier(\(_describeAddress(_address)))" }
}

extension Range: CustomStringConvertible, CustomDebugStringConvertible {
  public var description: String { "\(lowerBound)..<\(upperBound)" }
  public var debugDescription: String { "Range(\(String(reflecting: lowerBound))..<\(String(reflecting: upperBound)))" }
}

extension ClosedRange: CustomStringConvertible, CustomDebugStringConvertible {
  public var description: String { "\(lowerBound)...\(upperBound)" }
  public var debugDescription: String { "ClosedRange(\(String(reflecting: lowerBound))...\(String(reflecting: upperBound)))" }
}

extension CollectionOfOne: CustomDebugStringConvertible {
  public var debugDescription: String { "CollectionOfOne(\(String(reflecting: _element)))" }
}

extension KeyValuePairs: CustomStringConvertible, CustomDebugStringConvertible {
  public var debugDescription: String { description }

  public var description: String {
    var text = ""
    for (key, value) in _pairs {
      text += text.isEmpty ? "[" : ", "
      text += "\(String(reflecting: key)): \(String(reflecting: value))"
    }
    return text.isEmpty ? "[:]" : "\(text)]"
  }
}

extension CollectionOfOne: CustomReflectable {
  public var customMirror: Mirror { Mirror(self, children: ["element": _element]) }
}

extension StrideTo: CustomReflectable {
  public var customMirror: Mirror { Mirror(self, children: ["from": _cursor.start, "to": _cursor.end, "by": _cursor.stride]) }
}

extension StrideThrough: CustomReflectable {
  public var customMirror: Mirror { Mirror(self, children: ["from": _cursor.start, "through": _cursor.end, "by": _cursor.stride]) }
}
