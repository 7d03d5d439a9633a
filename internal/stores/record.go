package stores

import (
	"bytes"

	"github.com/memsweep/memsweep/internal/wildcard"
	"github.com/memsweep/memsweep/sources"
)

// Record holds a value for each of a [View]'s names. Null, and what was not read, is nil.
type Record [][]byte

// Fill sets the record to one row of a batch. The record has room for the selection's lookups.
func (r Record) Fill(batch *sources.Batch, row []sources.Cell, selection sources.Selection) {
	for i, cell := range row {
		column := len(r) - len(row) + i
		if i < len(selection.Columns) {
			column = selection.Columns[i]
		}
		if r[column] = batch.Bytes(cell); cell.Kind == sources.NullCell {
			r[column] = nil
		}
	}
}

// ref is a layout's reference to a value, resolved against the names. Its column is -1 if absent.
type ref struct {
	column         int
	member, prefix string
}

type check struct {
	ref
	glob string
}

type place struct {
	column int
	where  *check
}

func (r ref) of(record Record) []byte {
	switch {
	case r.column < 0:
		return nil
	case r.member != "":
		return Member(record[r.column], r.member)
	case r.prefix != "":
		rest, ok := bytes.CutPrefix(record[r.column], []byte(r.prefix))
		if !ok {
			return nil
		}
		part, _, _ := bytes.Cut(rest, []byte(":"))
		return part
	}
	return record[r.column]
}

func (p place) holds(record Record) bool { return p.where == nil || p.where.holds(record) }

func (c *check) holds(record Record) bool {
	value := c.of(record)
	if c.glob != "" {
		return wildcard.Match(c.glob, string(value))
	}
	// Exports spell null and false in many ways.
	for _, unset := range [...]string{"", "0", "0.0", "f", "false", "null", "none", "nan", "nat", `\N`} {
		if bytes.EqualFold(bytes.TrimSpace(value), []byte(unset)) {
			return false
		}
	}
	return true
}
