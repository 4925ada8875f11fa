// flags: -dump-ast -parse-as-library
// Conversions, optional chains and literals are explicit in the typed tree.
final class Link { var next: Link?; var value = 0 }
func second(of link: Link?) -> Any {
  link?.next?.value = 1
  if let next = link?.next { return next.value }
  return false
}
