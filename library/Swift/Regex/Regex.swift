public protocol RegexComponent<RegexOutput> {
  associatedtype RegexOutput
  var regex: Regex<RegexOutput> { get }
}

public protocol CustomConsumingRegexComponent: RegexComponent {
  func consuming(
    _ input: String, startingAt index: String.Index, in bounds: Range<String.Index>
  ) throws -> (upperBound: String.Index, output: RegexOutput)?
}

extension CustomConsumingRegexComponent {
  /// An empty capture, which the component stretches over what it consumes.
  public var regex: Regex<RegexOutput> {
    var capture = _RegexCapture(name: nil, isOptional: false)
    capture.isHidden = true
    capture.mayReject = true
    capture._consumer = { (text: Substring, start: String.Index) throws -> (String.Index, Any)? in
      guard let found = try self.consuming(text.base, startingAt: start, in: text._bounds) else { return nil }
      return (found.upperBound, found.output)
    }
    var pattern = _RegexPattern("()", [capture])
    pattern.valueSource = 1
    return Regex<RegexOutput>(_pattern: pattern)
  }
}

public struct RegexRepetitionBehavior: Hashable, Sendable {
  internal let _option: _RegexOption?
  public static var eager: RegexRepetitionBehavior { RegexRepetitionBehavior(_option: nil) }
  public static var reluctant: RegexRepetitionBehavior { RegexRepetitionBehavior(_option: _RegexOption.reluctant) }
  public static var possessive: RegexRepetitionBehavior { RegexRepetitionBehavior(_option: _RegexOption.possessive) }
}

public struct RegexSemanticLevel: Hashable, Sendable {
  internal let _isScalar: Bool
  public static var graphemeCluster: RegexSemanticLevel { RegexSemanticLevel(_isScalar: false) }
  public static var unicodeScalar: RegexSemanticLevel { RegexSemanticLevel(_isScalar: true) }
}

public struct RegexWordBoundaryKind: Hashable, Sendable {
  internal let _isSimple: Bool
  public static var `default`: RegexWordBoundaryKind { RegexWordBoundaryKind(_isSimple: false) }
  public static var simple: RegexWordBoundaryKind { RegexWordBoundaryKind(_isSimple: true) }
}

/// Part of a regex: text that can stand in a sequence, and its captures.
public struct _RegexPattern {
  public var source: String
  public var captures: [_RegexCapture]
  /// The capture, counted from one, whose value is the pattern's own. Otherwise that is its text.
  public var valueSource: Int? = nil

  public init(_ source: String, _ captures: [_RegexCapture] = []) {
    self.source = source
    self.captures = captures
  }

  public init(verbatim text: String) { self.init("\\Q" + text.replacing("\\E", with: "\\E\\\\E\\Q") + "\\E") }
}

public struct Regex<Output>: RegexComponent {
  public typealias RegexOutput = Output
  internal let _program: _RegexProgram

  internal init(_program program: _RegexProgram) { _program = program }

  /// A literal, given the text between its slashes. The compiler has derived `Output` from it.
  public init(_literal pattern: String) {
    let options: UInt32 = pattern.utf8.contains(10) ? _RegexOption.extended.rawValue : 0
    _program = try! _RegexProgram(pattern, options: options).checked()
  }

  public init(_ pattern: String, as outputType: Output.Type = Output.self) throws {
    _program = try _RegexProgram(pattern, options: 0).checked()
    if !_isRegexOutput(outputType, for: _program.captures) {
      throw _RegexError(description: "the regex's captures do not have the type '\(outputType)'")
    }
  }

  public init?(_ regex: Regex<AnyRegexOutput>, as outputType: Output.Type = Output.self) {
    if !_isRegexOutput(outputType, for: regex._program.captures) { return nil }
    _program = regex._program
  }

  public init(verbatim text: String) {
    _program = _RegexProgram(text, options: _RegexOption.verbatim.rawValue)
    _precondition(_isRegexOutput(Output.self, for: _program.captures), "A verbatim regex has no captures")
  }

  public var regex: Regex<Output> { self }

  /// For RegexBuilder, which joins patterns as text.
  public init(_pattern pattern: _RegexPattern) {
    _program = _RegexProgram(pattern.source, options: 0, captures: [_RegexCapture(name: nil, isOptional: false)] + pattern.captures)
    _program.captures[0].source = pattern.valueSource
    _program.isComposed = true
  }

  public var _pattern: _RegexPattern {
    let captures = [_RegexCapture](_program.captures.dropFirst())
    let options: UInt32 = _program.options & ~_RegexOption.verbatim.rawValue
    var source = _program.source
    if options != _program.options { source = _RegexPattern(verbatim: source).source }
    // A last comment ends only at a newline.
    if options & _RegexOption.extended.rawValue != 0 { source += "\n" }
    var pattern = _RegexPattern(_program.isComposed && options == 0 ? source : "(?@\(options):\(source))", captures)
    pattern.valueSource = _program.captures[0].source
    return pattern
  }

  public func contains(captureNamed name: String) -> Bool {
    _program.captures.contains { (capture: _RegexCapture) -> Bool in capture.name == name }
  }

  @dynamicMemberLookup
  public struct Match {
    internal let _erased: AnyRegexOutput

    public var range: Range<String.Index> { _erased[0].range! }
    public var output: Output { _erased._values(as: Output.self) }
    public subscript<T>(dynamicMember keyPath: KeyPath<Output, T>) -> T { output[keyPath: keyPath] }

    /// Gives `.0` a meaning when there are no captures.
    @_disfavoredOverload
    public subscript(dynamicMember keyPath: KeyPath<(Output, _doNotUse: ()), Output>) -> Output { output }
  }

  internal func _match(_ text: Substring, _ extent: _RegexExtent) throws -> Match? {
    guard let output = try _RegexSearch(_program, in: text, extent).find(from: text.startIndex) else { return nil }
    return Match(_erased: output)
  }

  public func firstMatch(in text: String) throws -> Match? { try _match(text._substring, _RegexExtent.anywhere) }
  public func firstMatch(in text: Substring) throws -> Match? { try _match(text, _RegexExtent.anywhere) }
  public func prefixMatch(in text: String) throws -> Match? { try _match(text._substring, _RegexExtent.prefix) }
  public func prefixMatch(in text: Substring) throws -> Match? { try _match(text, _RegexExtent.prefix) }
  public func wholeMatch(in text: String) throws -> Match? { try _match(text._substring, _RegexExtent.whole) }
  public func wholeMatch(in text: Substring) throws -> Match? { try _match(text, _RegexExtent.whole) }

  /// For Foundation. Anchors and lookbehind see all of `bounds`. An anchored match starts at `start`.
  public func _firstMatch(in text: String, from start: String.Index, bounds: Range<String.Index>, anchored: Bool) -> Match? {
    let found: AnyRegexOutput? = try? _RegexSearch(_program, in: text[bounds], _RegexExtent.anywhere).find(from: start)
    guard let output = found, !anchored || output[0].range!.lowerBound == start else { return nil }
    return Match(_erased: output)
  }

  public var _captureNames: [String?] { _program.captures.map { (capture: _RegexCapture) -> String? in capture.name } }

  internal func _setting(_ option: _RegexOption, _ isOn: Bool) -> Regex<Output> {
    let options: UInt32 = isOn ? _program.options | option.rawValue : _program.options & ~option.rawValue
    if options == _program.options { return self }
    return Regex<Output>(_program: _RegexProgram(_program.source, options: options, captures: _program.captures))
  }

  public func ignoresCase(_ isOn: Bool = true) -> Regex<Output> { _setting(.ignoresCase, isOn) }
  public func dotMatchesNewlines(_ isOn: Bool = true) -> Regex<Output> { _setting(.dotMatchesNewlines, isOn) }
  public func anchorsMatchLineEndings(_ isOn: Bool = true) -> Regex<Output> { _setting(.multiline, isOn) }
  public func asciiOnlyDigits(_ isOn: Bool = true) -> Regex<Output> { _setting(.asciiDigits, isOn) }
  public func asciiOnlyWhitespace(_ isOn: Bool = true) -> Regex<Output> { _setting(.asciiSpaces, isOn) }
  public func asciiOnlyWordCharacters(_ isOn: Bool = true) -> Regex<Output> { _setting(.asciiWords, isOn) }
  public func asciiOnlyCharacterClasses(_ isOn: Bool = true) -> Regex<Output> { _setting(.asciiClasses, isOn) }
  public func matchingSemantics(_ level: RegexSemanticLevel) -> Regex<Output> { _setting(.scalars, level._isScalar) }
  public func wordBoundaryKind(_ kind: RegexWordBoundaryKind) -> Regex<Output> { _setting(.simpleBoundaries, kind._isSimple) }

  public func repetitionBehavior(_ behavior: RegexRepetitionBehavior) -> Regex<Output> {
    _setting(.reluctant, behavior._option == _RegexOption.reluctant)._setting(.possessive, behavior._option == _RegexOption.possessive)
  }
}

extension Regex where Output == AnyRegexOutput {
  public init(_ pattern: String) throws { try self.init(pattern, as: AnyRegexOutput.self) }
  public init<OtherOutput>(_ regex: Regex<OtherOutput>) { self.init(_program: regex._program) }
}

extension Regex.Match where Output == AnyRegexOutput {
  public init<OtherOutput>(_ match: Regex<OtherOutput>.Match) { self.init(_erased: match._erased) }
  public subscript(dynamicMember keyPath: KeyPath<(Substring, _doNotUse: ()), Substring>) -> Substring { _erased[0].substring! }
  public subscript(name: String) -> AnyRegexOutput.Element? { _erased[name] }
}
