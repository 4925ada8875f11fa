public struct Calendar: Hashable, Codable, Sendable, CustomStringConvertible, CustomDebugStringConvertible, CustomReflectable {
  /// Only `gregorian` and `iso8601` can be used.
  public enum Identifier: String, Codable, Sendable, CustomDebugStringConvertible {
    case gregorian, iso8601, bangla, buddhist, chinese, coptic, dangi, ethiopicAmeteAlem, ethiopicAmeteMihret, gujarati, hebrew, indian
    case islamic, islamicCivil, islamicTabular, islamicUmmAlQura, japanese, kannada, malayalam, marathi, odia, persian
    case republicOfChina, tamil, telugu, vietnamese, vikram

    public var debugDescription: String { rawValue }
  }

  public enum Component: Sendable {
    case era, year, month, day, hour, minute, second, weekday, weekdayOrdinal, quarter, weekOfMonth, weekOfYear, yearForWeekOfYear
    case nanosecond, calendar, timeZone, isLeapMonth, isRepeatedDay, dayOfYear

    static var numeric: [Component] {
      [.era, .year, .yearForWeekOfYear, .quarter, .month, .weekOfYear, .weekOfMonth, .weekdayOrdinal, .dayOfYear, .day, .weekday, .hour, .minute, .second, .nanosecond]
    }

    /// What one of this unit is made of.
    var size: (months: Int, days: Int, seconds: Int) {
      switch self {
      case .year, .yearForWeekOfYear: return (12, 0, 0)
      case .quarter: return (3, 0, 0)
      case .month: return (1, 0, 0)
      case .weekOfYear, .weekOfMonth, .weekdayOrdinal: return (0, 7, 0)
      case .day, .weekday, .dayOfYear: return (0, 1, 0)
      case .hour: return (0, 0, 3600)
      case .minute: return (0, 0, 60)
      case .second: return (0, 0, 1)
      default: return (0, 0, 0)
      }
    }

    var typicalSeconds: Double { self == .nanosecond ? 1e-9 : Double(size.months * 2_629_746 + size.days * 86400 + size.seconds) }
  }

  public let identifier: Identifier
  public var locale: Locale?
  public var timeZone: TimeZone
  public var firstWeekday: Int
  public var minimumDaysInFirstWeek: Int

  public init(identifier: Identifier) {
    if identifier != .gregorian && identifier != .iso8601 { unsupported("the \(identifier.rawValue) calendar") }
    self.identifier = identifier
    locale = Locale(identifier: "")
    timeZone = .current
    firstWeekday = identifier == .iso8601 ? 2 : 1
    minimumDaysInFirstWeek = identifier == .iso8601 ? 4 : 1
  }

  public static var current: Calendar { Locale.current.calendar }
  public static var autoupdatingCurrent: Calendar { current }
  public var description: String { "\(identifier.rawValue) (fixed)" }
  public var debugDescription: String { description }

  public var customMirror: Mirror {
    Mirror(self, children: ["identifier": identifier, "locale": locale as Any, "timeZone": timeZone, "firstWeekday": firstWeekday], displayStyle: .struct)
  }

  private var names: EnglishNames { EnglishNames(for: locale) }
  public var monthSymbols: [String] { names.months }
  public var shortMonthSymbols: [String] { names.months.abbreviated(to: 3) }
  public var veryShortMonthSymbols: [String] { names.months.abbreviated(to: 1) }
  public var standaloneMonthSymbols: [String] { monthSymbols }
  public var weekdaySymbols: [String] { names.weekdays }
  public var shortWeekdaySymbols: [String] { names.weekdays.abbreviated(to: 3) }
  public var veryShortWeekdaySymbols: [String] { names.weekdays.abbreviated(to: 1) }
  public var standaloneWeekdaySymbols: [String] { weekdaySymbols }
  public var amSymbol: String { names.halves[0] }
  public var pmSymbol: String { names.halves[1] }

  var weeks: WeekRule { WeekRule(firstWeekday: firstWeekday, minimumDays: minimumDaysInFirstWeek) }
  func civil(_ date: Date) -> CivilTime { CivilTime(date, in: timeZone) }
  func start(ofDay day: Int) -> Date { CivilTime(dayNumber: day).date(in: timeZone) }

  func value(of component: Component, in time: CivilTime) -> Int {
    switch component {
    case .era: return time.year > 0 ? 1 : 0
    case .year: return time.year > 0 ? time.year : 1 - time.year
    case .quarter: return (time.month + 2) / 3
    case .month: return time.month
    case .day: return time.day
    case .dayOfYear: return time.dayOfYear
    case .hour: return time.hour
    case .minute: return time.minute
    case .second: return time.second
    case .nanosecond: return Int(time.fraction * 1e9)
    case .weekday: return time.weekday
    case .weekdayOrdinal: return (time.day + 6) / 7
    case .weekOfMonth: return weeks.weekOfMonth(time)
    case .weekOfYear: return weeks.weekOfYear(time).week
    case .yearForWeekOfYear: return weeks.weekOfYear(time).year
    case .calendar, .timeZone, .isLeapMonth, .isRepeatedDay: return 0
    }
  }

  public func component(_ component: Component, from date: Date) -> Int { value(of: component, in: civil(date)) }

  public func dateComponents(_ components: Set<Component>, from date: Date) -> DateComponents {
    let time = civil(date)
    var result = DateComponents(calendar: components.contains(.calendar) ? self : nil, timeZone: components.contains(.timeZone) ? timeZone : nil)
    for component in components { result.setValue(value(of: component, in: time), for: component) }
    if components.contains(.month) || components.contains(.isLeapMonth) { result.isLeapMonth = false }
    return result
  }

  public func dateComponents(in zone: TimeZone, from date: Date) -> DateComponents {
    var calendar = self
    calendar.timeZone = zone
    return calendar.dateComponents(Set(Component.numeric + [.calendar, .timeZone]), from: date)
  }

  private func dayNumber(from parts: DateComponents) -> Int {
    let given = parts.year ?? parts.yearForWeekOfYear ?? 1
    let year = parts.era == 0 ? 1 - given : given
    let intoWeek = floorModulo((parts.weekday ?? firstWeekday) - firstWeekday, 7)
    let first = CivilTime.dayNumber(year: year, month: parts.month ?? 1, day: 1)
    if let day = parts.day { return CivilTime.dayNumber(year: year, month: parts.month ?? 1, day: day) }
    if let day = parts.dayOfYear { return CivilTime.dayNumber(year: year, month: 1, day: day) }
    if let ordinal = parts.weekdayOrdinal, let weekday = parts.weekday {
      let origin = ordinal < 0 ? CivilTime.dayNumber(year: year, month: (parts.month ?? 1) + 1, day: 8) : first
      return origin + floorModulo(weekday - CivilTime.weekday(of: origin), 7) + 7 * (ordinal - 1)
    }
    if let week = parts.weekOfYear { return weeks.firstWeek(ofYear: parts.yearForWeekOfYear ?? year) + 7 * (week - 1) + intoWeek }
    return parts.weekOfMonth.map { weeks.firstWeek(from: first) + 7 * ($0 - 1) + intoWeek } ?? first
  }

  public func date(from parts: DateComponents) -> Date? {
    guard parts.entries.allSatisfy({ $0.value.magnitude <= Int32.max }) else { return nil }
    var time = CivilTime(dayNumber: dayNumber(from: parts))
    (time.hour, time.minute, time.second) = (parts.hour ?? 0, parts.minute ?? 0, parts.second ?? 0)
    time.fraction = Double(parts.nanosecond ?? 0) / 1e9
    return time.date(in: parts.timeZone ?? timeZone)
  }

  public func date(_ date: Date, matchesComponents parts: DateComponents) -> Bool { mismatch(of: parts, in: civil(date)) == nil }

  /// The largest unit in which a time is not as wanted.
  func mismatch(of parts: DateComponents, in time: CivilTime) -> Component? {
    parts.entries.first { component, wanted in
      if component == .weekdayOrdinal && wanted < 0 { return (CivilTime.length(year: time.year, month: time.month) - time.day) / 7 != -wanted - 1 }
      return abs(value(of: component, in: time) - wanted) > (component == .nanosecond ? 500 : 0)
    }?.component
  }

  func adding(_ amount: Int, _ component: Component, to date: Date) -> Date {
    let (months, days, _) = component.size
    if months == 0 && days == 0 { return date + Double(amount) * component.typicalSeconds }
    if amount == 0 { return date }
    var time = civil(date)
    time.month += amount * months
    time.day = Swift.min(time.day, CivilTime.length(year: time.year, month: time.month))
    let moved = CivilTime(dayNumber: time.dayNumber + amount * days)
    (time.year, time.month, time.day) = (moved.year, moved.month, moved.day)
    return time.date(in: timeZone)
  }

  public func date(byAdding component: Component, value: Int, to date: Date, wrappingComponents: Bool = false) -> Date? {
    guard Component.numeric.contains(component), component == .nanosecond || component == .second || value.magnitude <= Int32.max else { return nil }
    let container: [Component: Component] = [.second: .minute, .minute: .hour, .hour: .day, .day: .month, .month: .year, .weekday: .weekOfYear, .dayOfYear: .year]
    guard wrappingComponents, let larger = container[component], let range = range(of: component, in: larger, for: date) else {
      return adding(value, component, to: date)
    }
    let place = floorModulo(self.component(component, from: date) - (component == .weekday ? firstWeekday : range.lowerBound), range.count)
    return adding(floorModulo(place + value, range.count) - place, component, to: date)
  }

  public func date(byAdding parts: DateComponents, to date: Date, wrappingComponents: Bool = false) -> Date? {
    parts.entries.reduce(date as Date?) { date, part in
      date.flatMap { self.date(byAdding: part.component, value: part.value, to: $0, wrappingComponents: wrappingComponents) }
    }
  }

  public func dateComponents(_ components: Set<Component>, from start: Date, to end: Date) -> DateComponents {
    var result = DateComponents()
    var reached = start
    let step = end < start ? -1 : 1
    for component in Component.numeric where components.contains(component) {
      var amount = 0
      if component.typicalSeconds > 0 { amount = Int(clamping: Int128(end.timeIntervalSince(reached) / component.typicalSeconds)) }
      if component.size.months + component.size.days > 0 {
        func overshoots(_ amount: Int) -> Bool { end.timeIntervalSince(adding(amount, component, to: reached)) * Double(step) < 0 }
        while !overshoots(amount + step) { amount += step }
        while overshoots(amount) { amount -= step }
      }
      result.setValue(amount, for: component)
      reached = adding(amount, component, to: reached)
    }
    return result
  }

  public func dateComponents(_ components: Set<Component>, from start: DateComponents, to end: DateComponents) -> DateComponents {
    guard let from = (start.calendar ?? self).date(from: start), let to = (end.calendar ?? self).date(from: end) else { return DateComponents() }
    return dateComponents(components, from: from, to: to)
  }

  public func dateInterval(of component: Component, for date: Date) -> DateInterval? {
    let time = civil(date)
    let (months, days, seconds) = component.size
    var first = time.dayNumber
    var next = first + 1
    if component == .yearForWeekOfYear {
      let year = weeks.weekOfYear(time).year
      (first, next) = (weeks.firstWeek(ofYear: year), weeks.firstWeek(ofYear: year + 1))
    } else if component == .era {
      let boundary = start(ofDay: CivilTime.dayNumber(year: 1, month: 1, day: 1))
      return DateInterval(start: time.year > 0 ? boundary : boundary - 0x1p42, duration: 0x1p42)
    } else if months > 0 {
      let month: Int = (time.month - 1) / months * months + 1
      (first, next) = (CivilTime.dayNumber(year: time.year, month: month, day: 1), CivilTime.dayNumber(year: time.year, month: month + months, day: 1))
    } else if component == .weekOfYear || component == .weekOfMonth {
      first = weeks.startOfWeek(containing: first)
      next = first + 7
    } else if days == 0 {
      if seconds == 0 { return component == .nanosecond ? DateInterval(start: date, duration: 1e-9) : nil }
      return DateInterval(start: Date(seconds: date.split.seconds - floorModulo(time.seconds, seconds)), duration: Double(seconds))
    }
    return DateInterval(start: start(ofDay: first), end: start(ofDay: next))
  }

  func unpack(_ found: DateInterval?, _ start: inout Date, _ interval: inout TimeInterval) -> Bool {
    if let found { (start, interval) = (found.start, found.duration) }
    return found != nil
  }

  public func dateInterval(of component: Component, start: inout Date, interval: inout TimeInterval, for date: Date) -> Bool {
    unpack(dateInterval(of: component, for: date), &start, &interval)
  }

  public func minimumRange(of component: Component) -> Range<Int>? {
    let ends: [Component: Int] = [.day: 29, .dayOfYear: 366, .weekdayOrdinal: 5, .weekOfMonth: 5, .weekOfYear: 53]
    return ends[component].map { 1..<$0 } ?? maximumRange(of: component)
  }

  public func maximumRange(of component: Component) -> Range<Int>? {
    let ranges: [Component: Range<Int>] = [
      .era: 0..<2, .year: 1..<144_684, .yearForWeekOfYear: 140_742..<144_684, .quarter: 1..<5, .month: 1..<13, .weekOfYear: 1..<54,
      .weekOfMonth: 1..<7, .weekdayOrdinal: 1..<6, .dayOfYear: 1..<367, .day: 1..<32, .weekday: 1..<8, .hour: 0..<24, .minute: 0..<60,
      .second: 0..<60, .nanosecond: 0..<1_000_000_000,
    ]
    return ranges[component]
  }

  public func range(of smaller: Component, in larger: Component, for date: Date) -> Range<Int>? {
    guard let whole = dateInterval(of: larger, for: date), larger == .era || smaller.typicalSeconds < larger.typicalSeconds else { return nil }
    if smaller.size.months + smaller.size.days == 0 || smaller == .weekday || larger == .era { return maximumRange(of: smaller) }
    let last = whole.end - 1
    if larger == .year || larger == .quarter, smaller == .day || smaller == .weekOfYear, let count = ordinality(of: smaller, in: larger, for: last) {
      return 1..<count + 1
    }
    let lower = component(smaller, from: whole.start)
    let upper = component(smaller, from: last)
    return lower <= upper ? lower..<upper + 1 : nil
  }

  public func ordinality(of smaller: Component, in larger: Component, for date: Date) -> Int? {
    guard let start = dateInterval(of: larger, for: date)?.start, larger == .era || smaller.typicalSeconds < larger.typicalSeconds else { return nil }
    if smaller == .weekOfYear || smaller == .weekOfMonth { return floorDivide(civil(date).dayNumber - weeks.firstWeek(from: civil(start).dayNumber), 7) + 1 }
    let unit: Component = smaller == .weekday && larger.size.months > 0 ? .weekdayOrdinal : smaller
    return dateComponents([unit], from: start, to: date).value(for: unit).map { $0 + 1 }
  }

  public func startOfDay(for date: Date) -> Date { start(ofDay: civil(date).dayNumber) }

  public func compare(_ a: Date, to b: Date, toGranularity component: Component) -> ComparisonResult {
    ComparisonResult(dateInterval(of: component, for: a)?.start ?? a, dateInterval(of: component, for: b)?.start ?? a)
  }

  public func isDate(_ a: Date, equalTo b: Date, toGranularity component: Component) -> Bool { compare(a, to: b, toGranularity: component) == .orderedSame }
  public func isDate(_ a: Date, inSameDayAs b: Date) -> Bool { civil(a).dayNumber == civil(b).dayNumber }
  public func isDateInToday(_ date: Date) -> Bool { isDate(date, inSameDayAs: Date()) }
  public func isDateInTomorrow(_ date: Date) -> Bool { civil(date).dayNumber == civil(Date()).dayNumber + 1 }
  public func isDateInYesterday(_ date: Date) -> Bool { civil(date).dayNumber == civil(Date()).dayNumber - 1 }
  public func isDateInWeekend(_ date: Date) -> Bool { civil(date).weekday % 6 == 1 }
}
