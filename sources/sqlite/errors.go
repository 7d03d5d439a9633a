//go:build cgo

package sqlite

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/mattn/go-sqlite3"

	"github.com/memsweep/memsweep/sources"
)

var (
	errMissing    = errors.New("the file does not exist; check the path")
	errNotRegular = errors.New("this is not a regular file; name the database file itself")
	errDenied     = errors.New("the database or one of its side files may not be read; run the scan as a user who may")
	errEmpty      = errors.New("the file is empty; check that this is the store's real path")
	errForeign    = errors.New("the file is encrypted or not SQLite; scan a decrypted copy, or pipe it to standard input as plain data")
	errTruncated  = errors.New("the file is truncated, shorter than its header says; copy it again with sqlite3's .backup")
	errCorrupt    = errors.New("the database is corrupt; scan a copy made with sqlite3's .recover")
	errBusy       = errors.New("another program keeps the database locked or writes without a pause; let it finish, or scan a copy made with sqlite3's .backup")
	errHiddenWAL  = errors.New("a program has the database open, but its -wal and -shm files are not beside this path; scan it where that program keeps it")
	errReplaced   = errors.New("the file was replaced during the scan; scan again")
	errAltered    = errors.New("the table was altered or dropped during the scan; scan again")
	errRestless   = errors.New("the database changes too often to be read whole; scan a copy made with sqlite3's .backup")
	errLargeCell  = fmt.Errorf("a value is larger than %d MiB and was not read; export it and scan it as a file", sources.MaxCell>>20)
	errLargeRow   = fmt.Errorf("a row is larger than %d MiB; scan its columns apart with --column", maxRow>>20)

	// errChanged voids one read, and errRestart all that was read of a table. Both lead to a retry.
	errChanged = errors.New("the file changed")
	errRestart = errors.New("the rows moved")
)

func codeOf(err error) sqlite3.ErrNo {
	failure, _ := errors.AsType[sqlite3.Error](err)
	return failure.Code
}

// explain words an error for the owner. SQLite's own messages can quote the schema, so only the
// fixed text of their code is shown.
func explain(err error) error {
	switch code := codeOf(err); {
	case errors.Is(err, context.Canceled), errors.Is(err, context.DeadlineExceeded):
		return err
	case errors.Is(err, fs.ErrNotExist):
		return errMissing
	case errors.Is(err, fs.ErrPermission):
		return errDenied
	case code == sqlite3.ErrNotADB:
		return errForeign
	case code == sqlite3.ErrCorrupt:
		return errCorrupt
	case code != 0:
		return fmt.Errorf("SQLite cannot read it (%w); check it with sqlite3's PRAGMA integrity_check", code)
	}
	return err
}
