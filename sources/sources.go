// Package sources is the contract between the readers of a store and the scanner.
//
// A source streams records, read-only, and accounts for everything: each table or file that it
// meets ends as read, skipped or failed. The drivers live in the leaf packages.
package sources

import (
	"context"
	"errors"
)

// MaxCell is the size in bytes of the largest value that is scanned as one piece.
// A source fails a table that holds a larger one, after delivering the table's other records.
const MaxCell = 128 << 20

// Source is one database, or one set of files.
type Source interface {
	// Read delivers everything to sink and returns when it is done or ctx ends. It has no error
	// result because whatever was not read, the source itself included, goes to [Sink.Fail].
	Read(ctx context.Context, sink Sink)
}

// Sink receives what a source holds. It is safe for concurrent use, and it masks every name, note
// and error before anyone sees them. Errors must still never quote scanned text or a password.
type Sink interface {
	// Workers is the number of batches that can be scanned at once.
	Workers() int
	// Expect adds to the estimated total of work. See [Batch.Progress] for the unit.
	Expect(bytes int64)
	// Excludes reports whether a file, or all that a folder holds, is left out by the owner's choice.
	Excludes(path string) bool
	// Begin opens a table. It returns nil, and accounts for the table itself, when the table is not
	// to be read: it was filtered out, belongs to another shard, or is only being listed.
	Begin(table *Table) Stream
	// Skip records a table that is left out by rule. The scan stays complete.
	Skip(table *Table, reason string)
	// Fail records a table, or with an empty Name a whole source, that could not be opened.
	// The error is one sentence with the cause and the next step.
	Fail(table *Table, err error)
	// Note tells the owner something that changes no verdict.
	Note(source, text string)
}

// Stream receives the records of one table.
type Stream interface {
	// Selection says which cells make up a record.
	Selection() Selection
	// Scan inspects a batch on the caller's goroutine and keeps no reference to it.
	// It is safe for concurrent use, and blocks while all workers are busy.
	Scan(batch *Batch)
	// Restart drops what was delivered so far. No Scan may be under way.
	Restart()
	// End closes the table: read if err is nil, else failed, with its findings kept.
	End(err error)
}

// ExcludedReason is the reason with which whatever [Sink.Excludes] names is skipped.
const ExcludedReason = "left out by --exclude"

// ErrWithdrawn makes [Stream.End] forget the table and its findings. A source
// withdraws a table whose definition changed under it, and then accounts for it anew.
var ErrWithdrawn = errors.New("withdrawn")

// Kind is the type of a source, as it goes into a finding's id.
type Kind string

// The kinds of source.
const (
	Postgres Kind = "postgres"
	SQLite   Kind = "sqlite"
	File     Kind = "file"
)

// Shape says what the records of a table are.
type Shape uint8

const (
	// Rows have one cell for each entry of the stream's [Selection]: database tables, CSV and TSV.
	Rows Shape = iota
	// Documents have one cell, which should be a JSON value: a line of JSON Lines, a whole JSON
	// file, or one element of a large one. The members of an object play the part of columns.
	Documents
	// Text has one cell, a piece of a plain file. The whole file counts as one record.
	Text
)

// Table describes a database table, a partition or a file.
type Table struct {
	Kind Kind
	// Source is the path of the file, or a Postgres address without the password.
	Source string
	// Name is empty for a file. Postgres names carry their schema unless it is public.
	Name  string
	Shape Shape
	// Parent names the partitioned table of which this is a leaf.
	Parent string
	// IndexOf names the table that this one copies, for the shadow tables of a full-text index:
	// the external content table if there is one, else the virtual table.
	IndexOf string
	// Columns is set for [Rows] only.
	Columns []Column
	// Bytes and Rows are estimates for listings; zero means unknown.
	Bytes, Rows int64
}

// Column describes a column of a table.
type Column struct {
	Name string
	// HoldsText is false where the type rules text out. Such a column is read only to locate a
	// finding or tell its state, and then arrives as its usual text form.
	HoldsText bool
	// Key is the column's position in the row's key, from 1, or 0 if it is no part of it.
	// A table without a primary key gets a last column for its rowid or ctid, with Key 1.
	Key int
	// Physical marks that rowid or ctid column, whose values the database may change.
	Physical bool
}

// Selection lists the cells of a row: first the columns, then the lookups.
type Selection struct {
	// Columns are indexes into [Table.Columns], ascending.
	Columns []int
	Lookups []Lookup
}

// Width is the number of cells in a row.
func (s Selection) Width() int { return len(s.Columns) + len(s.Lookups) }

// Lookup asks for the column Value of the row of Table whose column Key equals this row's column
// Via. A Via of "table.value" names an earlier lookup instead.
// A source that cannot follow it delivers a null cell.
type Lookup struct {
	Via, Table, Key, Value string
}
