extension Calendar {
  public enum MatchingPolicy: Int, Codable, Sendable { case nextTime, nextTimePreservingSmallerComponents, previousTimePreservingSmallerComponents, strict }
  public enum RepeatedTimePolicy: Int, Codable, Sendable { case first, last }
  public enum SearchDirection: Sendable { case forward, backward }

  /// The first start of a unit that matches, beyond `date`. Whole units that cannot match are stepped over.
  private func exactMatch(beyond date: Date, _ wanted: DateComponents, _ direction: SearchDirection, within span: TimeInterval) -> Date? {
    var parts = wanted
    parts.nanosecond = nil
    let fraction = Double(wanted.nanosecond ?? 0) / 1e9
    guard let smallest = parts.entries.last?.component else { return nil }
    let unit: Component = smallest == .weekdayOrdinal ? .day : smallest
    var position = date
    while abs(position.timeIntervalSince(date)) <= span {
      let wrong = mismatch(of: parts, in: civil(position))
      guard let interval = dateInterval(of: wrong == .weekdayOrdinal || wrong == .weekOfMonth ? .day : wrong ?? unit, for: position) else { return nil }
      let candidate = interval.start + fraction
      if wrong == nil && (direction == .forward ? candidate > date : candidate < date) { return candidate }
      position = direction == .forward ? interval.end : interval.start - 1
    }
    return nil
  }

  /// What stands in for a match that does not exist, such as 31 April or a time skipped by daylight saving, before `limit`.
  private func substitute(after date: Date, before limit: Date, _ parts: DateComponents, _ policy: MatchingPolicy, origin: CivilTime) -> Date? {
    let keepsTime = policy != .nextTime
    func time(onDay day: Int, otherwise kept: CivilTime = CivilTime()) -> CivilTime {
      var time = CivilTime(dayNumber: day)
      (time.hour, time.minute, time.second) = (parts.hour ?? kept.hour, parts.minute ?? kept.minute, parts.second ?? kept.second)
      return time
    }

    var days = parts
    (days.hour, days.minute, days.second, days.nanosecond) = (nil, nil, nil, nil)
    var months = days
    (months.day, months.weekday, months.weekdayOrdinal) = (nil, nil, nil)
    for day in civil(date).dayNumber...civil(limit).dayNumber {
      let wanted = time(onDay: day)
      var found: Date?
      if parts.hour != nil && mismatch(of: days, in: wanted) == nil && civil(wanted.date(in: timeZone)).hour != wanted.hour {
        let moved = wanted.date(in: timeZone)
        found = policy == .previousTimePreservingSmallerComponents ? moved - 3600 : keepsTime ? moved : dateInterval(of: .hour, for: moved)?.start
      } else if (parts.day ?? 0) > wanted.day && wanted.day == CivilTime.length(year: wanted.year, month: wanted.month) && mismatch(of: months, in: wanted) == nil {
        let neighbour = policy == .previousTimePreservingSmallerComponents ? day : day + 1
        found = keepsTime ? time(onDay: neighbour, otherwise: origin).date(in: timeZone) : start(ofDay: neighbour)
      }
      if let found, date < found, found < limit { return found }
    }
    return nil
  }

  public func nextDate(
    after date: Date, matching parts: DateComponents, matchingPolicy: MatchingPolicy, repeatedTimePolicy: RepeatedTimePolicy = .first,
    direction: SearchDirection = .forward
  ) -> Date? {
    let isPossible = parts.entries.allSatisfy { $0.component.size.months == 12 || $0.component == .weekdayOrdinal || maximumRange(of: $0.component)!.contains($0.value) }
    guard isPossible else { return nil }
    let years: Double = parts.year == nil && parts.yearForWeekOfYear == nil ? 41 : 20_000
    var match = exactMatch(beyond: date, parts, direction, within: years * Component.year.typicalSeconds)
    if let first = match, parts.hour != nil, repeatedTimePolicy == .last, self.date(first + 3600, matchesComponents: parts) { match = first + 3600 }
    guard matchingPolicy != .strict else { return match }
    let horizon = 2 * Component.year.typicalSeconds
    if direction == .forward { return substitute(after: date, before: Swift.min(match ?? .distantFuture, date + horizon), parts, matchingPolicy, origin: civil(date)) ?? match }
    var from = Swift.max(match ?? .distantPast, date - horizon)
    while let later = substitute(after: from, before: date, parts, matchingPolicy, origin: civil(date)) { (match, from) = (later, later) }
    return match
  }

  public func dates(
    byMatching parts: DateComponents, startingAt start: Date, in range: Range<Date>? = nil, matchingPolicy: MatchingPolicy = .nextTime,
    repeatedTimePolicy: RepeatedTimePolicy = .first, direction: SearchDirection = .forward
  ) -> some Sequence<Date> {
    sequence(state: start) { (last: inout Date) -> Date? in
      let next = nextDate(after: last, matching: parts, matchingPolicy: matchingPolicy, repeatedTimePolicy: repeatedTimePolicy, direction: direction)
      guard let next, range?.contains(next) ?? true else { return nil }
      last = next
      return next
    }
  }

  public func enumerateDates(
    startingAfter start: Date, matching parts: DateComponents, matchingPolicy: MatchingPolicy, repeatedTimePolicy: RepeatedTimePolicy = .first,
    direction: SearchDirection = .forward, using body: (_ result: Date?, _ exactMatch: Bool, _ stop: inout Bool) -> Void
  ) {
    var stop = false
    for found in dates(byMatching: parts, startingAt: start, matchingPolicy: matchingPolicy, repeatedTimePolicy: repeatedTimePolicy, direction: direction) {
      body(found, date(found, matchesComponents: parts), &stop)
      if stop { return }
    }
  }

  public func dates(byAdding parts: DateComponents, startingAt start: Date, in range: Range<Date>? = nil, wrappingComponents: Bool = false) -> some Sequence<Date> {
    sequence(state: 0) { (steps: inout Int) -> Date? in
      steps += 1
      var total = parts
      for (component, value) in parts.entries { total.setValue(value * steps, for: component) }
      return date(byAdding: total, to: start, wrappingComponents: wrappingComponents).flatMap { range?.contains($0) ?? true ? $0 : nil }
    }
  }

  public func dates(
    byAdding component: Component, value: Int = 1, startingAt start: Date, in range: Range<Date>? = nil, wrappingComponents: Bool = false
  ) -> some Sequence<Date> {
    var parts = DateComponents()
    parts.setValue(value, for: component)
    return AnySequence(dates(byAdding: parts, startingAt: start, in: range, wrappingComponents: wrappingComponents))
  }

  public func date(bySetting component: Component, value: Int, of date: Date) -> Date? {
    if self.component(component, from: date) == value { return date }
    var parts = DateComponents()
    parts.setValue(value, for: component)
    return nextDate(after: date, matching: parts, matchingPolicy: .nextTime)
  }

  public func date(
    bySettingHour hour: Int, minute: Int, second: Int, of date: Date, matchingPolicy: MatchingPolicy = .nextTime,
    repeatedTimePolicy: RepeatedTimePolicy = .first, direction: SearchDirection = .forward
  ) -> Date? {
    let parts = DateComponents(hour: hour, minute: minute, second: second)
    return nextDate(after: startOfDay(for: date) - 0.5, matching: parts, matchingPolicy: matchingPolicy, repeatedTimePolicy: repeatedTimePolicy)
  }

  private func weekend(from saturday: Int) -> DateInterval { DateInterval(start: start(ofDay: saturday), end: start(ofDay: saturday + 2)) }
  private func lastSaturday(_ date: Date) -> Int { civil(date).dayNumber - civil(date).weekday % 7 }
  public func dateIntervalOfWeekend(containing date: Date) -> DateInterval? { isDateInWeekend(date) ? weekend(from: lastSaturday(date)) : nil }

  public func nextWeekend(startingAfter date: Date, direction: SearchDirection = .forward) -> DateInterval? {
    weekend(from: lastSaturday(date) + (direction == .forward ? 7 : isDateInWeekend(date) ? -7 : 0))
  }

  public func dateIntervalOfWeekend(containing date: Date, start: inout Date, interval: inout TimeInterval) -> Bool {
    unpack(dateIntervalOfWeekend(containing: date), &start, &interval)
  }

  public func nextWeekend(startingAfter date: Date, start: inout Date, interval: inout TimeInterval, direction: SearchDirection = .forward) -> Bool {
    unpack(nextWeekend(startingAfter: date, direction: direction), &start, &interval)
  }
}
