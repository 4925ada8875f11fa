// flags: -O -emit-sil
// only: subject
final class Shelf { var names: [String] = [] }
@inline(never) func length(_ names: [String]) -> Int { names.count }
func subject(_ shelf: Shelf) -> Int { length(shelf.names) }
