/// The values of `apus_regex::options`.
internal enum _RegexOption: UInt32 {
  case ignoresCase = 1, dotMatchesNewlines = 2, multiline = 4, asciiDigits = 8, asciiSpaces = 16, asciiWords = 32
  case asciiClasses = 64, reluctant = 128, possessive = 256, simpleBoundaries = 512, scalars = 1024, extended = 2048
  case verbatim = 8192
}

internal enum _RegexExtent: Int {
  case anywhere, prefix, whole
}

internal struct _RegexError: Error, CustomStringConvertible {
  let description: String
}

public struct _RegexCapture {
  public var name: String?
  public var isOptional: Bool
  /// Whether a typed output leaves it out.
  public var isHidden: Bool = false
  /// How many captures later the one is whose value this one starts from, if it does not start from its text.
  public var source: Int? = nil
  /// Gives the capture's value, or nil to reject it.
  public var transform: ((Any) throws -> Any?)? = nil
  /// Whether it can be rejected, and so must be asked during the match.
  public var mayReject: Bool = false
  /// Matches from the start of some text, and gives its end and value.
  internal var _consumer: ((Substring, String.Index) throws -> (String.Index, Any)?)? = nil

  public init(name: String?, isOptional: Bool) {
    self.name = name
    self.isOptional = isOptional
  }
}

/// A pattern, compiled when it is first needed.
internal final class _RegexProgram {
  let source: String
  let options: UInt32
  /// Whether RegexBuilder made it, so that it can join others without a group of its own.
  var isComposed: Bool = false
  private let compiled = _Guarded<_RegexEngine?>(nil)
  /// The whole match comes first.
  var captures: [_RegexCapture]

  init(_ source: String, options: UInt32, captures: [_RegexCapture]) {
    self.source = source
    self.options = options
    self.captures = captures
  }

  convenience init(_ source: String, options: UInt32) {
    self.init(source, options: options, captures: [_RegexCapture(name: nil, isOptional: false)])
    let handle = engine.handle
    for index in 0..<_regexCaptureCount(handle) {
      var count = 0
      let start = _regexCaptureName(handle, index, Builtin.addressOf(&count))
      let name: String? = count == 0 ? nil : String(_repairing: start, count: count)
      captures.append(_RegexCapture(name: name, isOptional: _regexCaptureIsOptional(handle, index)))
    }
  }

  var engine: _RegexEngine {
    compiled.withLock { (engine: inout _RegexEngine?) -> _RegexEngine in
      engine = engine ?? _RegexEngine.compiled(self.source, options: self.options)
      return engine!
    }
  }

  func checked() throws -> _RegexProgram {
    var count = 0
    let start = _regexError(engine.handle, Builtin.addressOf(&count))
    if count > 0 { throw _RegexError(description: String(_repairing: start, count: count)) }
    return self
  }
}
