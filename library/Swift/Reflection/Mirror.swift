public protocol CustomReflectable {
  var customMirror: Mirror { get }
}

/// A class whose mirror also stands for its subclasses.
public protocol CustomLeafReflectable: CustomReflectable {}

public protocol MirrorPath {}
extension Int: MirrorPath {}
extension String: MirrorPath {}

/// The parts of a value, for display.
public struct Mirror {
  public typealias Child = (label: String?, value: Any)
  public typealias Children = AnyCollection<Child>

  public enum DisplayStyle: Hashable, Sendable {
    case `struct`, `class`, `enum`, tuple, optional, collection, dictionary, `set`, foreignReference
  }

  public enum AncestorRepresentation {
    case generated
    case customized(() -> Mirror)
    case suppressed
  }

  public let subjectType: Any.Type
  public let displayStyle: DisplayStyle?
  internal let _children: [Child]
  internal let _superclassMirror: (() -> Mirror?)?

  public var children: Children { AnyCollection<Child>(_children) }
  public var superclassMirror: Mirror? { _superclassMirror?() }

  public init(reflecting subject: Any) {
    let stored = _Subject(subject)
    if stored.kind != _SubjectKind.optional, let custom = subject as? any CustomReflectable {
      self = custom.customMirror
    } else {
      self.init(_stored: stored)
    }
  }

  // Every program that prints reaches these two, through the library's own conformances, so they are kept small.

  @inline(never)
  internal init(_type type: Any.Type, children: [Child] = [], style: DisplayStyle? = nil) {
    subjectType = type
    displayStyle = style
    _children = children
    _superclassMirror = nil
  }

  @inline(never)
  internal init<S: Sequence>(_elements elements: S, style: DisplayStyle? = nil) {
    var children: [Child] = []
    for value in elements { children.append((label: nil, value: value)) }
    self.init(_type: S.self, children: children, style: style)
  }

  internal init(_stored subject: _Subject) {
    var children: [Child] = []
    while children.count < subject.count {
      let child = subject.child(children.count)
      let label: String? = child.label
      children.append((label: label, value: child.value))
    }
    _children = children
    subjectType = subject.kind == _SubjectKind.metatype ? type(of: subject.value) : subject.type
    _superclassMirror = { () -> Mirror? in Mirror._ancestor(of: subject) }
    switch subject.kind {
    case .structure: displayStyle = DisplayStyle.struct
    case .enumeration: displayStyle = DisplayStyle.enum
    case .optional: displayStyle = DisplayStyle.optional
    case .object: displayStyle = DisplayStyle.class
    case .tuple: displayStyle = DisplayStyle.tuple
    case .opaque, .metatype, .function: displayStyle = nil
    }
  }

  internal static func _ancestor(of subject: _Subject) -> Mirror? {
    guard let parent = subject.parent else { return nil }
    return Mirror(_stored: parent)
  }

  internal init<Subject>(_ subject: Subject, _children children: [Child], _ style: DisplayStyle?, _ ancestors: AncestorRepresentation) {
    subjectType = Subject.self
    displayStyle = style
    _children = children
    _superclassMirror = { () -> Mirror? in
      switch ancestors {
      case .suppressed: return nil
      case .customized(let make): return make()
      case .generated:
        var level = _Subject(subject)
        while level.type != Subject.self, let parent = level.parent { level = parent }
        return Mirror._ancestor(of: level)
      }
    }
  }

  public init<Subject, C: Collection>(
    _ subject: Subject, children: C, displayStyle: DisplayStyle? = nil, ancestorRepresentation: AncestorRepresentation = .generated
  ) where C.Element == Child {
    self.init(subject, _children: Array<Child>(children), displayStyle, ancestorRepresentation)
  }

  public init<Subject, C: Collection>(
    _ subject: Subject, unlabeledChildren: C, displayStyle: DisplayStyle? = nil,
    ancestorRepresentation: AncestorRepresentation = .generated
  ) {
    self.init(subject, _children: Mirror(_elements: unlabeledChildren)._children, displayStyle, ancestorRepresentation)
  }

  public init<Subject>(
    _ subject: Subject, children: KeyValuePairs<String, Any>, displayStyle: DisplayStyle? = nil,
    ancestorRepresentation: AncestorRepresentation = .generated
  ) {
    var labeled: [Child] = []
    for pair in children {
      let label: String? = pair.key
      labeled.append((label: label, value: pair.value))
    }
    self.init(subject, _children: labeled, displayStyle, ancestorRepresentation)
  }

  public func descendant(_ first: any MirrorPath, _ rest: any MirrorPath...) -> Any? {
    var found: Any? = _child(first)
    for step in rest {
      guard let parent = found else { return nil }
      found = Mirror(reflecting: parent)._child(step)
    }
    return found
  }

  internal func _child(_ step: any MirrorPath) -> Any? {
    let position: Int? = step as? Int
    let label: String? = step as? String
    for index in 0..<_children.count {
      if index == position || (label != nil && label == _children[index].label) { return .some(_children[index].value) }
    }
    return nil
  }
}

extension Mirror: CustomStringConvertible, CustomReflectable {
  public var description: String { "Mirror for \(_typeName(subjectType, qualified: false))" }
  public var customMirror: Mirror { Mirror(_type: Mirror.self) }
}
