// Package evidence keeps what the gateway did: a hash-chained bundle for each job, and the little
// state that must outlive a process. It holds counts, masked text and numbers, never a real value.
//
// Several processes may share a folder. Every type is safe for concurrent use.
package evidence

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
)

// Store is an evidence folder, open for writing.
type Store struct {
	dir string

	mu sync.Mutex
	// blocks has the placeholder numbers that this process has reserved, by kind.
	blocks map[string]*block
}

// DefaultDir returns memsweep/evidence in $XDG_STATE_HOME, or else in ~/.local/state.
func DefaultDir() (string, error) {
	state := os.Getenv("XDG_STATE_HOME")
	if !filepath.IsAbs(state) {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", errors.New("there is no home folder to keep the evidence in; name a folder with --evidence")
		}
		state = filepath.Join(home, ".local", "state")
	}
	return filepath.Join(state, "memsweep", "evidence"), nil
}

// Open makes the folder if need be, and checks that it can be written and its state read.
func Open(dir string) (*Store, error) {
	store := &Store{dir: dir, blocks: map[string]*block{}}
	err := os.MkdirAll(dir, 0o700)
	if err == nil {
		err = store.update(func(*state) error { return nil })
	}
	if err != nil {
		return nil, fmt.Errorf("cannot keep evidence: %w; repair the folder, or name another with --evidence", err)
	}
	return store, nil
}
