internal struct _Dumper {
  var text = String()
  var remaining: Int
  /// The number of each object that has been shown.
  var objects: [ObjectIdentifier: Int] = [:]

  /// Starts a line, unless the limit on items is reached.
  mutating func begin(_ mirror: Mirror, indent: Int, depth: Int) -> Bool {
    if remaining <= 0 { return false }
    remaining -= 1
    text.append(String(repeating: String(_ascii: 32), count: indent))
    let isLeaf: Bool = mirror._children.isEmpty
    text.append(isLeaf ? "- " : (depth <= 0 ? "▹ " : "▿ "))
    return true
  }

  mutating func dump(_ value: Any, name: String?, indent: Int, depth: Int) {
    let mirror = Mirror(reflecting: value)
    if !begin(mirror, indent: indent, depth: depth) { return }
    if let name = name { text.append("\(name): ") }
    summarize(value, mirror)
    let subject = _Subject(value)
    if subject.kind == _SubjectKind.object || subject.kind == _SubjectKind.metatype {
      let identity = subject.kind == _SubjectKind.object ? ObjectIdentifier(value as! AnyObject) : ObjectIdentifier(subject.type)
      let known: Int? = objects[identity]
      let number: Int = known ?? objects.count
      objects[identity] = number
      text.append(" #\(number)")
      if known != nil { return text.append(String(_ascii: 10)) }
    }
    dumpChildren(mirror, indent: indent, depth: depth)
  }

  mutating func dumpChildren(_ mirror: Mirror, indent: Int, depth: Int) {
    text.append(String(_ascii: 10))
    if depth <= 0 { return }
    if let parent = mirror.superclassMirror, begin(parent, indent: indent + 2, depth: depth - 1) {
      text.append("super: \(_typeName(parent.subjectType))")
      dumpChildren(parent, indent: indent + 2, depth: depth - 1)
    }
    for index in 0..<mirror._children.count {
      if remaining <= 0 {
        let left: Int = mirror._children.count - index
        let more: String = index > 0 ? " more" : ""
        let noun: String = left == 1 ? "child" : "children"
        text.append(String(repeating: String(_ascii: 32), count: indent + 4))
        return text.append("(\(left)\(more) \(noun))\n")
      }
      dump(mirror._children[index].value, name: mirror._children[index].label, indent: indent + 2, depth: depth - 1)
    }
  }

  mutating func summarize(_ value: Any, _ mirror: Mirror) {
    let count = mirror._children.count
    let plural: String = count == 1 ? "" : "s"
    let style: Mirror.DisplayStyle? = mirror.displayStyle
    let isCustom: Bool = value is any CustomDebugStringConvertible || value is any CustomStringConvertible
    if style == Mirror.DisplayStyle.tuple {
      text.append("(\(count) element\(plural))")
    } else if style == Mirror.DisplayStyle.collection {
      text.append("\(count) element\(plural)")
    } else if style == Mirror.DisplayStyle.dictionary {
      text.append("\(count) key/value pair\(plural)")
    } else if style == Mirror.DisplayStyle.set {
      text.append("\(count) member\(plural)")
    } else if isCustom || style == nil || value is any TextOutputStreamable {
      _describe(value, into: &text, debug: true)
    } else {
      text.append(_typeName(mirror.subjectType))
      if style == Mirror.DisplayStyle.enum { text.append(".\(_Subject(value).caseName)") }
    }
  }
}

@discardableResult
public func dump<T, Target: TextOutputStream>(
  _ value: T, to target: inout Target, name: String? = nil, indent: Int = 0, maxDepth: Int = Int.max, maxItems: Int = Int.max
) -> T {
  var dumper = _Dumper(remaining: maxItems)
  dumper.dump(value, name: name, indent: indent, depth: maxDepth)
  target.write(dumper.text)
  return value
}

@discardableResult
public func dump<T>(_ value: T, name: String? = nil, indent: Int = 0, maxDepth: Int = Int.max, maxItems: Int = Int.max) -> T {
  var output = _StandardOutput()
  return dump(value, to: &output, name: name, indent: indent, maxDepth: maxDepth, maxItems: maxItems)
}
