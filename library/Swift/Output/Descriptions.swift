public protocol CustomStringConvertible {
  var description: String { get }
}

public protocol CustomDebugStringConvertible {
  var debugDescription: String { get }
}

public protocol LosslessStringConvertible: CustomStringConvertible {
  init?(_ description: String)
}

public protocol TextOutputStream {
  mutating func write(_ string: String)
}

public protocol TextOutputStreamable {
  func write<Target: TextOutputStream>(to target: inout Target)
}

extension String {
  public init<Subject>(describing instance: Subject) {
    self.init()
    _describe(instance, into: &self, debug: false)
  }

  public init<Subject: CustomStringConvertible>(describing instance: Subject) { self = instance.description }

  public init<Subject: TextOutputStreamable>(describing instance: Subject) {
    self.init()
    instance.write(to: &self)
  }

  public init<Subject: CustomStringConvertible & TextOutputStreamable>(describing instance: Subject) { self = instance.description }

  public init<Subject>(reflecting subject: Subject) {
    self.init()
    _describe(subject, into: &self, debug: true)
  }
}

/// Appends what `print` or `debugPrint` shows for a value.
@inline(never)
internal func _describe(_ value: Any, into text: inout String, debug: Bool) {
  let subject = _Subject(value)
  if !debug && subject.type == String.self && subject.kind == _SubjectKind.structure {
    text.append(value as! String)
  } else if subject.kind == _SubjectKind.optional {
    // A cast would look through the optional.
    text.append(subject.count == 0 ? "nil" : "Optional(")
    if subject.count == 0 { return }
    _describe(subject.child(0).value, into: &text, debug: true)
    text.append(String(_ascii: 41))
  } else if debug, let custom = value as? any CustomDebugStringConvertible {
    text.append(custom.debugDescription)
  } else if debug, let custom = value as? any CustomStringConvertible {
    text.append(custom.description)
  } else if let streamable = value as? any TextOutputStreamable {
    streamable.write(to: &text)
  } else if let custom = value as? any CustomStringConvertible {
    text.append(custom.description)
  } else if let custom = value as? any CustomDebugStringConvertible {
    text.append(custom.debugDescription)
  } else if let custom = value as? any CustomReflectable {
    _describe(mirror: custom.customMirror, of: subject, into: &text, debug: debug)
  } else {
    _describeStructure(subject, into: &text, debug: debug)
  }
}

internal func _describe(mirror: Mirror, of subject: _Subject, into text: inout String, debug: Bool) {
  switch mirror.displayStyle {
  case .some(.struct): text.append(_typeName(mirror.subjectType, qualified: debug))
  case .some(.tuple): break
  case .some(.enum) where subject.kind == _SubjectKind.enumeration: return _describeStructure(subject, into: &text, debug: debug)
  default: return text.append(_typeName(mirror.subjectType, qualified: true))
  }
  text.append(String(_ascii: 40))
  var index = 0
  while index < mirror._children.count {
    _describeField(index, mirror._children[index].label ?? String(), mirror._children[index].value, into: &text)
    index &+= 1
  }
  text.append(String(_ascii: 41))
}

internal func _describeField(_ index: Int, _ label: String, _ value: Any, into text: inout String) {
  if index > 0 { text.append(", ") }
  // An unlabeled tuple element is called ".0".
  if !label.isEmpty && label._byte(0) != 46 {
    text.append(label)
    text.append(": ")
  }
  _describe(value, into: &text, debug: true)
}

internal func _describeStructure(_ subject: _Subject, into text: inout String, debug: Bool) {
  switch subject.kind {
  case .tuple:
    _describeFields(subject, into: &text)
  case .structure:
    text.append(_typeName(subject.type, qualified: debug))
    _describeFields(subject, into: &text)
  case .enumeration, .optional:
    if debug {
      text.append(_typeName(subject.type, qualified: true))
      text.append(String(_ascii: 46))
    }
    text.append(subject.caseName)
    if subject.count == 0 { return }
    let payload = _Subject(subject.child(0).value)
    let isBare: Bool = payload.kind != _SubjectKind.tuple
    if isBare { text.append(String(_ascii: 40)) }
    _describe(payload.value, into: &text, debug: true)
    if isBare { text.append(String(_ascii: 41)) }
  case .metatype:
    text.append(_typeName(subject.type, qualified: debug))
  case .function:
    text.append("(Function)")
  case .object, .opaque:
    text.append(_typeName(subject.type, qualified: true))
  }
}

internal func _describeFields(_ subject: _Subject, into text: inout String) {
  text.append(String(_ascii: 40))
  var index = 0
  while index < subject.count {
    let child = subject.child(index)
    _describeField(index, child.label, child.value, into: &text)
    index &+= 1
  }
  text.append(String(_ascii: 41))
}

/// The elements' debug descriptions, in brackets.
internal func _describeElements<S: Sequence>(_ elements: S) -> String {
  var text = String(_ascii: 91)
  var isFirst = true
  for element in elements {
    if !isFirst { text.append(", ") }
    isFirst = false
    _describe(element, into: &text, debug: true)
  }
  text.append(String(_ascii: 93))
  return text
}

internal func _describeAddress(_ address: UInt) -> String {
  let digits = address._text(radix: 16, uppercase: false)
  var text: String = "0x"
  text.append(String(repeating: String(_ascii: 48), count: 16 &- digits._end))
  text.append(digits)
  return text
}
