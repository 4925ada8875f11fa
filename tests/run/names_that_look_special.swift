// Nothing is decided by how a name is spelled.
struct NSError: Error {}
struct Other: Error {}
func fail() throws { throw Other() }
func filter() throws { do { try fail() } catch is NSError { print("ours") } }
do { try filter() } catch { print("passed on", error) }

typealias Failure = any Error
let handled = { do { try fail() } catch let error as Failure { print("caught", error) } }
handled()

func one() async -> Int { 1 }
func later() async -> Int { async let deferred = one(); return await deferred }
print(await later())

typealias Count = Int
struct Row<let width: Swift.Int, let height: Count> { var area: Int { width * height } }
print(Row<2, 3>().area)

enum Fault: Error { case first, second }
let choosy = { do { throw Fault.second as any Error } catch Fault.first as any Error { print("first") } }
do { try choosy() } catch { print("passed on", error) }

final class Quoted { var size = 3; func getter() -> () -> Int { { `self`.size } } }
print(Quoted().getter()())
