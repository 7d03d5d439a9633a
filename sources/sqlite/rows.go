//go:build cgo

package sqlite

// #include "pack.h"
// void memsweep_read_ahead(void *db);
import "C"

import (
	"database/sql/driver"
	"io"
	"reflect"
	"slices"
	"unsafe"

	"github.com/mattn/go-sqlite3"

	"github.com/memsweep/memsweep/sources"
)

const (
	// maxRow is the size of the largest row. It keeps a batch within its 32-bit offsets.
	maxRow = 4 * sources.MaxCell
	// maxCells ends a batch of very small values.
	maxCells = 8 << 10

	sqliteRow, sqliteDone = 100, 101
)

// rows is a statement of the driver whose rows go straight into batches. The driver's own way
// costs a cgo call for each row and an allocation for each value: several times SQLite's work.
type rows struct {
	stmt   driver.Stmt
	handle unsafe.Pointer
}

// start makes sql the connection's open statement.
func (c *conn) start(sql string) error {
	c.closeRows()
	stmt, err := c.driver.Prepare(sql)
	if err != nil {
		return err
	}
	c.rows = &rows{stmt, handle(reflect.ValueOf(stmt), "s")}
	return nil
}

// readAhead saves most of the system calls of a scan. It is only for unlocked connections, whose
// reads are void anyway once the file changes.
func (c *conn) readAhead() { C.memsweep_read_ahead(handle(reflect.ValueOf(c.driver), "db")) }

// handle returns a pointer that the driver does not export. Every test fails if a new version of
// the driver renames one.
func handle(owner reflect.Value, field string) unsafe.Pointer {
	return owner.Elem().FieldByName(field).UnsafePointer()
}

func (r *rows) close() { r.stmt.Close() }

// fill adds the first width columns of the next rows to the batch, until it has size bytes. It
// returns io.EOF after the last row. After nil, the statement stands on the last row that was added.
func (r *rows) fill(batch *sources.Batch, width, size int) error {
	const slack = 16 << 10
	batch.Data = slices.Grow(batch.Data, max(sources.BatchSize+slack-len(batch.Data), 1))
	batch.Cells = slices.Grow(batch.Cells, max(maxCells-len(batch.Cells), width))
	err := r.pack(batch, 0, 0, width, size)
	batch.Progress = int64(len(batch.Data))
	return err
}

// current returns count columns, from first on, of the row that the statement stands on.
func (r *rows) current(first, count int) (*sources.Batch, error) {
	row := &sources.Batch{Cells: make([]sources.Cell, 0, count)}
	return row, r.pack(row, 1, first, count, 0)
}

func (r *rows) pack(batch *sources.Batch, onRow C.int, first, width, full int) error {
	for ; ; onRow = 1 {
		data, cells := unsafe.SliceData(batch.Data), unsafe.SliceData(batch.Cells)
		result := C.memsweep_pack(r.handle, onRow, C.int(first), C.int(width),
			(*C.char)(unsafe.Pointer(data)), C.int64_t(len(batch.Data)), C.int64_t(cap(batch.Data)), C.int64_t(full),
			(*C.cell)(unsafe.Pointer(cells)), C.int64_t(len(batch.Cells)), C.int64_t(cap(batch.Cells)))
		batch.Data, batch.Cells = batch.Data[:result.size], batch.Cells[:result.cells]
		switch {
		case result.code == sqliteDone:
			return io.EOF
		case result.code != sqliteRow:
			return sqlite3.Error{Code: sqlite3.ErrNo(result.code) & 0xff}
		case result.needed == 0:
			return nil
		case result.needed > maxRow:
			return errLargeRow
		}
		batch.Data = slices.Grow(batch.Data, int(result.needed))
	}
}
