// flags: -swift-version 6

final class Buffer { func use() {} }
func send(_ buffer: sending Buffer) {}
func pair(_ first: sending Buffer, _ second: Buffer) {}
func mayFail() throws {}

func breaking(_ flag: Bool) {
  let buffer = Buffer()
  while flag { send(buffer); break } // error: used afterwards
  buffer.use()
}
func continuing(_ flag: Bool) {
  let buffer = Buffer()
  while true { if flag { send(buffer); continue }; return } // error: used afterwards
}
func throwing() {
  let buffer = Buffer()
  do { send(buffer); try mayFail() } catch { buffer.use() } // error: used afterwards
}
func falling(_ number: Int) {
  let buffer = Buffer()
  switch number {
  case 0: send(buffer); fallthrough // error: used afterwards
  default: buffer.use()
  }
}
func deferring() {
  let buffer = Buffer()
  defer { buffer.use() }
  send(buffer) // error: used afterwards
}
func capturing() {
  let buffer = Buffer()
  func local() { buffer.use() }
  send(buffer) // error: used afterwards
  local()
}
func child() async {
  let buffer = Buffer()
  async let done: Void = buffer.use() // error: used afterwards
  buffer.use()
  await done
}
func lent(_ buffer: inout sending Buffer) { send(buffer) } // error: used afterwards
func twice() { let buffer = Buffer(); pair(buffer, buffer) } // error: another argument
func counting() {
  var count = 0
  Task { print(count) } // error: changed afterwards
  count += 1
}
actor Starter {
  var count = 0
  init() {
    count = 1
    Task { await self.run() }
    count = 2 // error: may already be running
  }
  func run() {}
}
