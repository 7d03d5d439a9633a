package guard

import "fmt"

// Note says why one item of a batch was left out.
type Note struct {
	// Index is the item's place in the batch.
	Index int
	// Err is an [*Error].
	Err error
}

func (n Note) String() string { return fmt.Sprintf("item %d skipped: %v", n.Index, n.Err) }

// Filter checks each item as the write that it stands for. It returns the accepted items in their
// order and a note for each of the others, so that one secret does not cost a whole batch.
func Filter[Item any](g *Guard, items []Item, write func(Item) Write) (accepted []Item, notes []Note) {
	for i, item := range items {
		if err := g.CheckWrite(write(item)); err != nil {
			notes = append(notes, Note{Index: i, Err: err})
			continue
		}
		accepted = append(accepted, item)
	}
	return accepted, notes
}
