package redact

import "math/bits"

// Marks are a word with a bit for each byte of a block. A subtraction moves all of them on at once.

// follow moves marks on by a byte, and keeps them for the next block.
func follow(last *uint64, marks uint64) uint64 {
	moved := marks<<1 | *last>>63
	*last = marks
	return moved
}

// carry is 1 where a mark has left the last block without reaching a stop.
type carry uint64

// fill clears the nearest of the stops from each mark on, and sets the bits on the way to it.
// No two marks may share a stop.
func (c *carry) fill(marks, stops uint64) uint64 {
	filled, borrow := bits.Sub64(stops, marks, uint64(*c))
	*c = carry(borrow)
	return filled
}

// reach returns the nearest of the stops from each mark on.
func (c *carry) reach(marks, stops uint64) uint64 {
	return (marks | ^c.fill(marks&^stops, stops)) & stops
}
