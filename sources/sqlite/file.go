//go:build cgo

package sqlite

import (
	"encoding/binary"
	"errors"
	"io"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

const magic = "SQLite format 3\x00"

// The bytes that SQLite locks, as its file format fixes them.
const (
	reservedByte = 1<<30 + 1
	sharedFirst  = 1<<30 + 2
	sharedSize   = 510
)

// The suffixes of a database's side files.
const (
	walSuffix     = "-wal"
	shmSuffix     = "-shm"
	journalSuffix = "-journal"
)

// file watches a database from outside SQLite. It stays open for as long as any connection does,
// because closing it would drop their locks.
type file struct {
	*os.File
	fd uintptr
}

func openFile(path string) (*file, error) {
	// Side files lie beside the target of a link.
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return nil, err
	}
	if path, err = filepath.Abs(path); err != nil {
		return nil, err
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, errNotRegular
	}
	opened, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	return &file{opened, opened.Fd()}, nil
}

// stamp differs after every commit: the header counts them, and a WAL grows. The time of the last
// write also shows the transactions that were rolled back or cut off.
type stamp struct {
	header                  [100]byte
	size, modified, walSize int64
	// journal is the rollback journal's header, which has a random part for each transaction.
	journal [28]byte
}

func (f *file) stamp() (stamp, error) {
	var s stamp
	if _, err := f.ReadAt(s.header[:], 0); err != nil && !errors.Is(err, io.EOF) {
		return s, err
	}
	info, err := f.Stat()
	if err != nil {
		return s, err
	}
	s.size, s.modified = info.Size(), info.ModTime().UnixNano()
	if wal, err := os.Stat(f.Name() + walSuffix); err == nil {
		s.walSize = wal.Size()
	}
	s.journal, _ = f.journalHeader() // hasHotJournal reports a journal that cannot be read.
	return s, nil
}

// unchangedSince reports whether no writer has touched the file since the stamp. The order
// matters: a writer that no longer holds its lock has already changed the stamp.
func (f *file) unchangedSince(then stamp) bool {
	if f.beingWritten() {
		return false
	}
	now, err := f.stamp()
	return err == nil && now == then
}

func (f *file) inUse() bool         { return f.wouldBlock(unix.F_WRLCK, sharedFirst, sharedSize) }
func (f *file) hasLiveWriter() bool { return f.wouldBlock(unix.F_RDLCK, reservedByte, 1) }

// beingWritten reports whether a writer may have changed some pages and not yet others. A writer
// locks the file before it syncs its journal, but writes no page until it has put the magic number
// into that journal. Under one that commits without a pause, this is the only time to read.
func (f *file) beingWritten() bool {
	if !f.wouldBlock(unix.F_RDLCK, sharedFirst, sharedSize) {
		return false
	}
	header, _ := f.journalHeader()
	magic, pageSize := header[0], [4]byte(header[24:])
	return magic != 0 || pageSize == [4]byte{}
}

// wouldBlock asks whether another process's lock is in the way of one, and takes none.
func (f *file) wouldBlock(kind int16, start, length int64) bool {
	lock := unix.Flock_t{Type: kind, Start: start, Len: length}
	return unix.FcntlFlock(f.fd, unix.F_GETLK, &lock) == nil && lock.Type != unix.F_UNLCK
}

// setSharedLock takes or drops the lock that every connection to a WAL database holds.
func (f *file) setSharedLock(kind int16) error {
	return unix.FcntlFlock(f.fd, unix.F_SETLK, &unix.Flock_t{Type: kind, Start: sharedFirst, Len: sharedSize})
}

func (f *file) wasReplaced() bool {
	opened, _ := f.Stat()
	named, _ := os.Stat(f.Name())
	return !os.SameFile(opened, named)
}

// hasSharedWAL reports whether both files of a WAL exist. One that may not be read is an error.
func (f *file) hasSharedWAL() (bool, error) {
	for _, suffix := range []string{walSuffix, shmSuffix} {
		if err := unix.Access(f.Name()+suffix, unix.R_OK); err != nil {
			return false, unlessMissing(err)
		}
	}
	return true, nil
}

// hasHotJournal reports whether a writer died and left a transaction half done.
func (f *file) hasHotJournal() (bool, error) {
	header, err := f.journalHeader()
	if f.hasLiveWriter() {
		return false, nil
	}
	return header[0] != 0, err
}

// journalHeader returns zeros where there is no journal.
func (f *file) journalHeader() (header [28]byte, err error) {
	journal, err := os.OpenFile(f.Name()+journalSuffix, os.O_RDONLY|unix.O_NONBLOCK, 0)
	if err != nil {
		return header, unlessMissing(err)
	}
	defer journal.Close()
	_, _ = journal.Read(header[:]) // An empty journal is as harmless as one that starts with zero.
	return header, nil
}

func unlessMissing(err error) error {
	if errors.Is(err, os.ErrNotExist) || errors.Is(err, unix.ENAMETOOLONG) {
		return nil
	}
	return err
}

func (s *stamp) usesWAL() bool { return s.header[19] == 2 || s.walSize > 0 }

// checkHeader must pass before SQLite sees the file: beside an empty one, it deletes the side files.
func (s *stamp) checkHeader() error {
	switch head := s.header[:min(s.size, int64(len(magic)))]; {
	case s.size == 0:
		return errEmpty
	case string(head) != magic[:len(head)]:
		return errForeign
	case s.size < int64(len(s.header)):
		return errTruncated
	}
	return nil
}

// checkSize finds the cuts that SQLite reads as zeros, with no error.
func (s *stamp) checkSize() error {
	pageSize := int64(binary.BigEndian.Uint16(s.header[16:]))
	if pageSize == 1 {
		pageSize = 1 << 16
	}
	if pageSize < 512 || pageSize&(pageSize-1) != 0 {
		return errForeign
	}
	// The count of pages holds only if the last writer vouched for it, and a WAL can hold the rest.
	counted := [4]byte(s.header[24:]) == [4]byte(s.header[92:])
	short := s.size < pageSize*int64(binary.BigEndian.Uint32(s.header[28:]))
	if ragged := s.size%pageSize != 0; ragged && (short || !counted) || short && counted && s.walSize == 0 {
		return errTruncated
	}
	return nil
}
