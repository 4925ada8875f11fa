// flags: -emit-silgen -parse-as-library
// Constants and unchanged variables are borrowed; only what is kept is copied.
final class Node { let name = Name() }
final class Name {}
func use(_ name: Name) {}

func borrows(_ node: Node, _ slot: inout Name?) {
  let name = node.name
  use(name)
  if case let kept? = slot { use(kept) } else { slot = name }
}
