// A noncopyable value is destroyed once, by its last owner, even when all that it holds is trivial.
struct Ticket: ~Copyable {
  let number: Int
  consuming func tear() -> Int { let kept = number; discard self; return kept }
  deinit { print("void", number) }
}
enum Slot: ~Copyable { case empty, held(Ticket), note(String) }
struct Wallet: ~Copyable { var first: Ticket, second: Ticket? }
func spend(_ ticket: consuming Ticket) { print("spend", ticket.number) }
func label(_ text: String) -> Slot { .note(text) }

func run(_ flag: Bool) {
  _ = Ticket(number: 0)
  let maybe = Ticket(number: 1)
  if flag { spend(maybe) } else { print(maybe.tear()) }
  var wallet = Wallet(first: Ticket(number: 2), second: Ticket(number: 3))
  wallet.first = Ticket(number: 4)
  wallet.second = nil
  var slot = label("note")
  slot = .held(wallet.first)
  switch consume slot {
  case .held(let ticket) where flag: spend(ticket)
  case .held(let ticket): print("kept", ticket.tear())
  case .empty: print("nothing")
  case .note(let text): print(text)
  }
  let shared = Ticket(number: 5)
  let readers = [{ shared.number }]
  print(readers[0]())
}
run(true)
run(false)
