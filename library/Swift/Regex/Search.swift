/// Searches of one text with one program.
internal final class _RegexSearch {
  private let program: _RegexProgram
  private let text: Substring
  private let extent: _RegexExtent
  private let engine: _RegexEngine
  private let subject: _RegexSubject
  private let isReviewed: Bool
  /// The values made during a search, by capture and bounds, since backtracking may return to any of them.
  private var reviewed: [[Int]: Any] = [:]
  private var latest: [Int: Any] = [:]
  private var failure: (any Error)? = nil

  init(_ program: _RegexProgram, in text: Substring, _ extent: _RegexExtent) {
    self.program = program
    self.text = text
    self.extent = extent
    engine = program.engine
    subject = engine.subject(text)
    isReviewed = program.captures.contains { (capture: _RegexCapture) -> Bool in capture.mayReject }
  }

  /// The first match from an index on.
  func find(from start: String.Index) throws -> AnyRegexOutput? {
    let review: _RegexReview = { (search: UnsafeRawPointer, capture: Int, start: Int, end: Int) -> Int in
      Unmanaged<_RegexSearch>.fromOpaque(search).takeUnretainedValue().review(capture, start, end)
    }
    let origin = subject.text._start
    var bounds = [Int](repeating: 0, count: 2 * program.captures.count)
    let status: Int = bounds.withUnsafeMutableBufferPointer { (buffer: inout UnsafeMutableBufferPointer<Int>) -> Int in
      _regexMatch(
        engine.handle, subject.handle, text._start - origin, start._offset - origin, extent.rawValue,
        isReviewed ? review : nil, UnsafeRawPointer(Unmanaged.passUnretained(self).toOpaque()), buffer._first._rawValue)
    }
    defer { reviewed = [:] }
    if let error = failure.take() { throw error }
    if status < 0 { _ = try program.checked() }
    if status < 0 { throw _RegexError(description: "the regex is too complex to match") }
    return status == 0 ? nil : try output(bounds)
  }

  private func slice(_ start: Int, _ end: Int) -> Substring {
    Substring(text._base, _from: subject.text._start + start, to: subject.text._start + end)
  }

  /// A capture's value, given those inside it. Nil rejects the capture.
  private func value(of index: Int, _ captured: Substring, inner values: [Int: Any]) throws -> Any? {
    let capture = program.captures[index]
    var input: Any = captured
    if let distance = capture.source { input = values[index + distance]! }
    guard let transform = capture.transform else { return .some(input) }
    return try transform(input)
  }

  private func review(_ index: Int, _ start: Int, _ end: Int) -> Int {
    let capture = program.captures[index]
    if capture.source == nil && capture.transform == nil && !capture.mayReject { return end }
    var end = end
    do {
      if let consumer = capture._consumer {
        guard let (upper, value) = try consumer(text, slice(start, start).startIndex) else { return -1 }
        end = upper._offset - subject.text._start
        _precondition(start <= end && upper <= text.endIndex, "A regex component consumed text outside its bounds")
        latest[index] = .some(value)
      } else {
        guard let value = try value(of: index, slice(start, end), inner: latest) else { return -1 }
        latest[index] = .some(value)
      }
    } catch {
      failure = error
      return -2
    }
    reviewed[[index, start, end]] = latest[index]
    return end
  }

  private func output(_ bounds: [Int]) throws -> AnyRegexOutput {
    var output = AnyRegexOutput(_text: subject.text, _bounds: bounds, _captures: program.captures)
    for (index, capture) in program.captures.enumerated().reversed() where bounds[2 * index] >= 0 {
      let (start, end) = (bounds[2 * index], bounds[2 * index + 1])
      if isReviewed && index > 0 {
        output._transformed[index] = reviewed[[index, start, end]]
      } else if capture.source != nil || capture.transform != nil {
        output._transformed[index] = try value(of: index, slice(start, end), inner: output._transformed)
      }
    }
    return output
  }
}
