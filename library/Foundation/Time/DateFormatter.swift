/// The words of dates. Asking for those of another language stops the program.
struct EnglishNames {
  init(for locale: Locale?) { locale?.requireEnglish() }

  var months: [String] { ["January", "February", "March", "April", "May", "June", "July", "August", "September", "October", "November", "December"] }
  var weekdays: [String] { ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"] }
  var halves: [String] { ["AM", "PM"] }
  var eras: [String] { ["BC", "AD"] }
}

extension Array where Element == String {
  func abbreviated(to length: Int) -> [String] { map { String($0.prefix(length)) } }
}

/// A date pattern of Unicode Technical Standard 35.
struct DatePattern {
  private enum Piece {
    case text(String)
    case field(Character, width: Int)

    var isNumber: Bool {
      guard case .field(let letter, let width) = self else { return false }
      return "yYudDFHhKkmsSwW".contains(letter) || ("MLQqec".contains(letter) && width < 3)
    }
  }

  private var pieces = [Piece]()
  private let calendar: Calendar

  init(_ pattern: String, calendar: Calendar) {
    self.calendar = calendar
    var rest = pattern[...]
    var isQuoted = false
    while let character = rest.popFirst() {
      if character == "'" {
        if rest.first == "'" { pieces.append(.text(String(rest.removeFirst()))) } else { isQuoted.toggle() }
      } else if isQuoted || !(character.isASCII && character.isLetter) {
        pieces.append(.text(String(character)))
      } else {
        let repeats = rest.prefix { $0 == character }.count
        rest.removeFirst(repeats)
        pieces.append(.field(character, width: repeats + 1))
      }
    }
  }

  private static let components: [Character: Calendar.Component] = [
    "G": .era, "y": .year, "u": .year, "Y": .yearForWeekOfYear, "Q": .quarter, "q": .quarter, "M": .month, "L": .month, "w": .weekOfYear,
    "W": .weekOfMonth, "d": .day, "D": .dayOfYear, "F": .weekdayOrdinal, "E": .weekday, "e": .weekday, "c": .weekday, "H": .hour, "h": .hour,
    "K": .hour, "k": .hour, "m": .minute, "s": .second,
  ]

  /// The names of a field's values, and the value of the first.
  private func names(_ letter: Character, width: Int) -> (list: [String], first: Int)? {
    guard "aGE".contains(letter) || ("MLQqec".contains(letter) && width >= 3) else { return nil }
    let names = EnglishNames(for: calendar.locale)
    let length = width == 4 ? Int.max : width == 5 ? 1 : width == 6 ? 2 : 3
    switch letter {
    case "a": return (names.halves, 0)
    case "G": return (width == 4 ? ["Before Christ", "Anno Domini"] : names.eras.abbreviated(to: length), 0)
    case "Q", "q": return (width == 4 ? ["1st", "2nd", "3rd", "4th"].map { $0 + " quarter" } : ["Q1", "Q2", "Q3", "Q4"], 1)
    case "M", "L": return (names.months.abbreviated(to: length), 1)
    default: return (names.weekdays.abbreviated(to: length), 1)
    }
  }

  private func zoneText(_ letter: Character, width: Int, at date: Date) -> String {
    let offset = calendar.timeZone.secondsFromGMT(for: date)
    switch (letter, width) {
    case ("X", _) where offset == 0, ("Z", 5) where offset == 0: return "Z"
    case ("X", 1), ("x", 1): return String(offsetText(offset, separator: "").prefix(offset % 3600 == 0 ? 3 : 5))
    case ("X", _), ("x", _): return offsetText(offset, separator: width % 2 == 1 ? ":" : "")
    case ("Z", 5): return offsetText(offset, separator: ":")
    case ("Z", ...3): return offsetText(offset, separator: "")
    case ("V", 2): return calendar.timeZone.identifier
    case ("z", ...3) where calendar.locale?.region == .unitedStates:
      return calendar.timeZone.americanAbbreviation(for: date) ?? calendar.timeZone.abbreviation(for: date)!
    case ("z", ...3), ("O", 1): return calendar.timeZone.abbreviation(for: date)!
    case ("Z", 4), ("O", 4): return offset == 0 ? "GMT" : "GMT" + offsetText(offset, separator: ":")
    default: unsupported("the field '\(String(repeating: letter, count: width))' in a date format")
    }
  }

  func format(_ exact: Date) -> String {
    let (seconds, fraction) = exact.split
    let milliseconds = Int((fraction * 1000).rounded())
    let date = Date(seconds: seconds + milliseconds / 1000)
    let time = calendar.civil(date)
    return pieces.map { piece -> String in
      guard case .field(let letter, let width) = piece else {
        if case .text(let text) = piece { return text }
        return ""
      }
      if letter == "S" { return padded(milliseconds % 1000, 3).padding(toLength: width, withPad: "0", startingAt: 0) }
      guard let value = letter == "a" ? time.hour / 12 : DatePattern.components[letter].map({ calendar.value(of: $0, in: time) }) else {
        return zoneText(letter, width: width, at: date)
      }
      if let (list, first) = names(letter, width: width) { return list[value - first] }
      switch letter {
      case "y" where width == 2, "Y" where width == 2: return padded(value % 100)
      case "h": return padded((value + 11) % 12 + 1, width)
      case "K": return padded(value % 12, width)
      case "k": return padded((value + 23) % 24 + 1, width)
      case "e", "c": return padded(floorModulo(value - calendar.firstWeekday, 7) + 1, width)
      default: return padded(value, width)
      }
    }.joined()
  }

  private func takeZone(from rest: inout ArraySlice<UInt8>) -> TimeZone? {
    if let offset = rest.takeOffset() { return TimeZone(secondsFromGMT: offset) }
    let name = String(decoding: rest.prefix { ($0 | 32) &- 97 < 26 || $0 == UInt8(ascii: "/") || $0 == UInt8(ascii: "_") }, as: UTF8.self)
    rest.removeFirst(name.utf8.count)
    let hours = ["EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7]
    return hours[name].flatMap { TimeZone(secondsFromGMT: $0 * 3600) } ?? TimeZone(identifier: name)
  }

  func parse(_ text: String, defaults: DateComponents, isLenient: Bool) -> Date? {
    var rest = ArraySlice(text.utf8)
    var parts = DateComponents()
    var half: Int?
    var isTwelveHour = false
    for (position, piece) in pieces.enumerated() {
      rest = rest.drop { $0 == 32 }
      guard case .field(let letter, let width) = piece else {
        if case .text(let text) = piece, !text.allSatisfy({ $0.isWhitespace }), !rest.take(text) { return nil }
        _ = rest.take("\u{202F}")
        continue
      }
      // A number with another right after it can only end where its width says.
      let limit = position + 1 < pieces.count && pieces[position + 1].isNumber ? width : 9
      var value: Int?
      if let (list, first) = names(letter, width: width) {
        let choices = names(letter, width: 4)!.list + list
        value = choices.firstIndex { rest.take($0) }.map { $0 % list.count + first }
      } else if letter == "S" {
        value = rest.takeFraction(digits: limit).map { Int($0 * 1000 + 1e-6) * 1_000_000 }
      } else if piece.isNumber {
        let before = rest.count
        value = rest.takeNumber(digits: limit)
        if "yY".contains(letter), width == 2, before - rest.count == 2, let short = value { value = short + (short < 50 ? 2000 : 1900) }
      } else {
        guard let zone = takeZone(from: &rest) else { return nil }
        parts.timeZone = zone
        continue
      }
      guard var value else { return nil }
      if letter == "h" || letter == "K" {
        guard value <= 12 || isLenient else { return nil }
        isTwelveHour = true
        value %= 12
      }
      if letter == "k" && value == 24 { value = 0 }
      if letter == "a" { half = value } else { parts.setValue(value, for: DatePattern.components[letter] ?? .nanosecond) }
    }
    guard rest.allSatisfy({ $0 == 32 }) else { return nil }
    if half == 1 && (isTwelveHour || parts.hour == nil) { parts.hour = (parts.hour ?? 0) + 12 }
    return resolve(parts, defaults: defaults, isLenient: isLenient)
  }

  private func resolve(_ given: DateComponents, defaults: DateComponents, isLenient: Bool) -> Date? {
    var parts = given
    if parts.day != nil { (parts.weekday, parts.quarter, parts.weekOfYear) = (nil, nil, nil) }
    let isByWeek = parts.weekOfYear != nil || parts.dayOfYear != nil || parts.weekOfMonth != nil
    if !isByWeek, let year = parts.yearForWeekOfYear.take() { parts.year = parts.year ?? year }
    for (component, value) in defaults.entries where parts.value(for: component) == nil {
      if isByWeek && (component == .month || component == .day || (component == .year && parts.yearForWeekOfYear != nil)) { continue }
      parts.setValue(value, for: component)
    }
    if !isByWeek { parts.weekday = nil }
    let time = CivilTime(year: parts.year ?? 2000, month: parts.month ?? 1, day: parts.day ?? 1, hour: parts.hour ?? 0, minute: parts.minute ?? 0, second: parts.second ?? 0)
    return isLenient || time.isValid ? calendar.date(from: parts) : nil
  }
}

open class Formatter: NSObject {
  open func string(for object: Any?) -> String? { nil }
}

open class DateFormatter: Formatter, @unchecked Sendable {
  public enum Style: UInt, Sendable { case none, short, medium, long, full }

  private var customFormat: String?
  private var customZone: TimeZone?
  open var locale: Locale! = .current
  open var calendar: Calendar! = .current
  open var dateStyle = Style.none
  open var timeStyle = Style.none
  open var isLenient = false
  open var defaultDate: Date?

  public override init() {}

  open var timeZone: TimeZone! {
    get { customZone ?? .current }
    set { customZone = newValue }
  }

  open var dateFormat: String! {
    get {
      if let customFormat { return customFormat }
      if dateStyle == .none && timeStyle == .none { return "" }
      if let locale, locale.region != .unitedStates && locale.identifier != "en" { unsupported("date styles for the locale \(locale.identifier)") }
      let date = ["", "M/d/yy", "MMM d, y", "MMMM d, y", "EEEE, MMMM d, y"][Int(dateStyle.rawValue)]
      let time = ["", "h:mm\u{202F}a", "h:mm:ss\u{202F}a", "h:mm:ss\u{202F}a z", "h:mm:ss\u{202F}a zzzz"][Int(timeStyle.rawValue)]
      return date.isEmpty || time.isEmpty ? date + time : date + (dateStyle == .short ? ", " : " 'at' ") + time
    }
    set { customFormat = newValue }
  }

  private var workingCalendar: Calendar {
    var calendar = calendar ?? .current
    calendar.timeZone = timeZone
    calendar.locale = locale
    return calendar
  }

  open var monthSymbols: [String]! { workingCalendar.monthSymbols }
  open var shortMonthSymbols: [String]! { workingCalendar.shortMonthSymbols }
  open var weekdaySymbols: [String]! { workingCalendar.weekdaySymbols }
  open var shortWeekdaySymbols: [String]! { workingCalendar.shortWeekdaySymbols }
  open func string(from date: Date) -> String { DatePattern(dateFormat, calendar: workingCalendar).format(date) }
  open override func string(for object: Any?) -> String? { (object as? Date).map { string(from: $0) } }

  open func date(from text: String) -> Date? {
    let calendar = workingCalendar
    let defaults = defaultDate.map { calendar.dateComponents([.year, .month, .day, .hour, .minute, .second], from: $0) }
    return DatePattern(dateFormat, calendar: calendar).parse(text, defaults: defaults ?? DateComponents(year: 2000), isLenient: isLenient)
  }
}

open class ISO8601DateFormatter: Formatter, @unchecked Sendable {
  public struct Options: OptionSet, Sendable {
    public let rawValue: UInt

    public init(rawValue: UInt) { self.rawValue = rawValue }
    public static let withYear = Options(rawValue: 1)
    public static let withMonth = Options(rawValue: 2)
    public static let withWeekOfYear = Options(rawValue: 4)
    public static let withDay = Options(rawValue: 16)
    public static let withTime = Options(rawValue: 32)
    public static let withTimeZone = Options(rawValue: 64)
    public static let withSpaceBetweenDateAndTime = Options(rawValue: 128)
    public static let withDashSeparatorInDate = Options(rawValue: 256)
    public static let withColonSeparatorInTime = Options(rawValue: 512)
    public static let withColonSeparatorInTimeZone = Options(rawValue: 1024)
    public static let withFractionalSeconds = Options(rawValue: 2048)
    public static let withFullDate: Options = [.withYear, .withMonth, .withDay, .withDashSeparatorInDate]
    public static let withFullTime: Options = [.withTime, .withColonSeparatorInTime, .withTimeZone, .withColonSeparatorInTimeZone]
    public static let withInternetDateTime: Options = [.withFullDate, .withFullTime]
  }

  open var formatOptions = Options.withInternetDateTime
  open var timeZone: TimeZone! = .gmt

  public override init() {}

  private var layout: ISO8601Layout { ISO8601Layout(options: formatOptions, zone: timeZone ?? .gmt) }
  open func string(from date: Date) -> String { layout.format(date + 0.0005) }
  open func date(from text: String) -> Date? { layout.parse(text, isFractionOptional: false)?.date }
  open override func string(for object: Any?) -> String? { (object as? Date).map { string(from: $0) } }

  open class func string(from date: Date, timeZone: TimeZone, formatOptions: Options = []) -> String {
    ISO8601Layout(options: formatOptions, zone: timeZone).format(date + 0.0005)
  }
}
