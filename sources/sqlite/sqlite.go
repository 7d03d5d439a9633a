// Package sqlite reads every table of a SQLite database without changing or creating a file beside
// it, and without getting in the way of a live writer.
//
// It needs cgo. Built without it, every source fails with a sentence that says so.
//
// Closing any descriptor of a file drops all of a process's locks on it. While a database is being
// read, the caller must therefore not open it, its side files, or a second source on it.
package sqlite

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/memsweep/memsweep/sources"
)

const magic = "SQLite format 3\x00"

// HeaderSize is the number of leading bytes that [HasHeader] needs.
const HeaderSize = len(magic)

// maxWait is how long another program may keep a database locked before the scan gives up.
const maxWait = 5 * time.Second

type source struct {
	path    string
	maxWait time.Duration
}

// New returns the database file at path as a source. Nothing is opened until it is read.
func New(path string) sources.Source { return &source{path: path, maxWait: maxWait} }

// HasHeader reports whether head is the start of a SQLite database.
func HasHeader(head []byte) bool { return bytes.HasPrefix(head, []byte(magic)) }

// Claims reports whether the file at path is a database by its header or by its name. The name
// counts so that an empty or encrypted store fails, and does not pass as a clean plain file.
func Claims(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	switch strings.ToLower(filepath.Ext(path)) {
	case ".db", ".db3", ".sqlite", ".sqlite3", ".vscdb":
		return true
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	var head [HeaderSize]byte
	_, err = io.ReadFull(file, head[:])
	return err == nil && HasHeader(head[:])
}

// named returns the table of that name or, for the empty name, the source as a whole.
func (s *source) named(name string) *sources.Table {
	return &sources.Table{Kind: sources.SQLite, Source: s.path, Name: name}
}
