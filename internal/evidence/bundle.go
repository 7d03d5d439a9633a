package evidence

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"
)

// Bundle is the evidence of one running job.
type Bundle struct {
	id string

	mu        sync.Mutex
	log, head *os.File
	tip       tip
	size      int64
	closed    bool
}

// Start opens the bundle of a new job.
func (s *Store) Start(start JobStart) (*Bundle, error) {
	const randomLetters = 6
	b := &Bundle{tip: origin()}
	b.id = strings.Replace(time.Now().UTC().Format("20060102-150405.000-"), ".", "-", 1) + strings.ToLower(rand.Text()[:randomLetters])
	create := func(extension string) (*os.File, error) {
		return os.OpenFile(filepath.Join(s.dir, b.id+extension), os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	}
	var err error
	if b.head, err = create(headExtension); err != nil {
		return nil, writeError(err)
	}
	if b.log, err = create(logExtension); err != nil {
		return nil, errors.Join(writeError(err), discard(b.head))
	}
	start.Version = Version
	if err := b.Append(start); err != nil {
		return nil, errors.Join(err, discard(b.head), discard(b.log))
	}
	return b, nil
}

// ID returns the job's name. Names sort by the time of their start.
func (b *Bundle) ID() string { return b.id }

// Append records all of the events or none. They outlive a crash of the process at once, and a
// power cut from [Bundle.Close] on.
func (b *Bundle) Append(events ...Event) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.append(events...)
}

// Close records the end of the job. Further calls do nothing.
func (b *Bundle) Close() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.closed {
		return nil
	}
	b.closed = true
	return errors.Join(b.append(jobEnd{}), b.log.Sync(), b.head.Sync(), b.log.Close(), b.head.Close())
}

func (b *Bundle) append(events ...Event) error {
	var lines []byte
	var err error
	next, now := b.tip, time.Now()
	for _, event := range events {
		if lines, next, err = next.appendLine(lines, b.id, now, event); err != nil {
			return writeError(err)
		}
	}
	if err := checkLinked(b.log); err != nil {
		return writeError(err)
	}
	// The head follows the log, so a crash between the two leaves it behind and never ahead.
	if _, err = b.log.WriteAt(lines, b.size); err == nil {
		_, err = b.head.WriteAt(next.marshal(), 0)
	}
	if err != nil {
		_ = b.log.Truncate(b.size) // Should this fail too, verification reports the torn line.
		return writeError(err)
	}
	b.tip, b.size = next, b.size+int64(len(lines))
	return nil
}

// checkLinked notices a deleted file, to which writes would succeed and be lost.
func checkLinked(file *os.File) error {
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if stat, ok := info.Sys().(*syscall.Stat_t); ok && stat.Nlink == 0 {
		return fmt.Errorf("%s was removed", file.Name())
	}
	return nil
}

func discard(file *os.File) error { return errors.Join(file.Close(), os.Remove(file.Name())) }

func writeError(cause error) error { return fmt.Errorf("cannot write the evidence: %w", cause) }
