public var NSNotFound: Int { Int.max }

public struct _NSRange: Hashable, Sendable, CustomStringConvertible {
  public var location: Int
  public var length: Int

  public init() { self.init(location: 0, length: 0) }

  public init(location: Int, length: Int) {
    self.location = location
    self.length = length
  }

  public init<R: RangeExpression>(_ range: R) where R.Bound == Int {
    let bounds = range.relative(to: 0..<Int.max)
    self.init(location: bounds.lowerBound, length: bounds.count)
  }

  public init<R: RangeExpression, S: StringProtocol>(_ range: R, in text: S) where R.Bound == String.Index {
    let bounds = range.relative(to: text)
    let units = text.utf16
    self.init(location: units.distance(from: units.startIndex, to: bounds.lowerBound), length: units.distance(from: bounds.lowerBound, to: bounds.upperBound))
  }

  public var lowerBound: Int { location }
  public var upperBound: Int { location + length }
  public var description: String { "{\(location), \(length)}" }
  public func contains(_ index: Int) -> Bool { index >= location && index - location < length }

  public func union(_ other: NSRange) -> NSRange { NSRange(min(location, other.location)..<max(upperBound, other.upperBound)) }

  public func intersection(_ other: NSRange) -> NSRange? {
    contains(other.location) || other.contains(location) ? NSRange(max(location, other.location)..<min(upperBound, other.upperBound)) : nil
  }
}

public typealias NSRange = _NSRange

public func NSMakeRange(_ location: Int, _ length: Int) -> NSRange { NSRange(location: location, length: length) }
public func NSEqualRanges(_ a: NSRange, _ b: NSRange) -> Bool { a == b }
public func NSUnionRange(_ a: NSRange, _ b: NSRange) -> NSRange { a.union(b) }
public func NSIntersectionRange(_ a: NSRange, _ b: NSRange) -> NSRange { a.intersection(b) ?? NSRange() }
public func NSStringFromRange(_ range: NSRange) -> String { range.description }
public func NSMaxRange(_ range: NSRange) -> Int { range.upperBound }
public func NSLocationInRange(_ index: Int, _ range: NSRange) -> Bool { range.contains(index) }

extension Range where Bound == Int {
  public init?(_ range: NSRange) {
    if range.location == NSNotFound { return nil }
    self = range.lowerBound..<range.upperBound
  }
}

extension Range where Bound == String.Index {
  public init?<S: StringProtocol>(_ range: NSRange, in text: S) {
    let units = text.utf16
    guard range.location != NSNotFound, range.location >= 0, range.length >= 0,
      let lower = units.index(units.startIndex, offsetBy: range.location, limitedBy: units.endIndex),
      let upper = units.index(lower, offsetBy: range.length, limitedBy: units.endIndex)
    else { return nil }
    self = lower..<upper
  }
}

extension String {
  func part(_ range: NSRange) -> Substring {
    guard let bounds = Range(range, in: self) else { fatalError("The range \(range) is outside a string of length \(utf16.count)") }
    return whole.part(bounds)
  }
}
