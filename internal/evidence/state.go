package evidence

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/renameio/v2"
	"golang.org/x/sys/unix"
)

const (
	stateFile    = "state.json"
	lockFile     = "state.lock"
	stateVersion = 1
)

// A reservation costs two disk syncs, so numbers come in blocks that double. A crash loses the
// rest of a block, which only leaves a gap.
const firstBlock, largestBlock = 1000, 128_000

// state is what the processes that share a folder agree on.
type state struct {
	Version int `json:"version"`
	// Counters has the highest placeholder number that may be in use, by kind.
	Counters map[string]uint64 `json:"counters"`
	// Policies has the newest signing time seen, in Unix seconds, by a digest of key and path.
	Policies map[string]int64 `json:"policies"`
}

// block is a reserved range of numbers, of which those above used and up to last are free.
type block struct{ used, last, size uint64 }

// Next returns a placeholder number that this folder has never issued for the kind.
func (s *Store) Next(kind string) (uint64, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	current := s.blocks[kind]
	if current == nil || current.used == current.last {
		next := &block{size: firstBlock}
		if current != nil {
			next.size = min(2*current.size, largestBlock)
		}
		err := s.update(func(shared *state) error {
			next.used = shared.Counters[kind]
			if current != nil {
				next.used = max(next.used, current.last) // The file may have been removed meanwhile.
			}
			next.last = next.used + next.size
			shared.Counters[kind] = next.last
			return nil
		})
		if err != nil {
			return 0, fmt.Errorf("cannot reserve placeholder numbers: %w", err)
		}
		current, s.blocks[kind] = next, next
	}
	current.used++
	return current.used, nil
}

// Close gives back the numbers that were not used, so that the next start leaves no gap.
func (s *Store) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.blocks) == 0 {
		return nil
	}
	return s.update(func(shared *state) error {
		for kind, reserved := range s.blocks {
			if shared.Counters[kind] == reserved.last {
				shared.Counters[kind] = reserved.used
			}
			reserved.last = reserved.used
		}
		return nil
	})
}

// AdmitPolicy refuses a rollback: a policy signed earlier than one that has already run from the
// same path under the same key.
func (s *Store) AdmitPolicy(path, keyID string, signed time.Time) error {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	id := fmt.Sprintf("%x", sha256.Sum256([]byte(keyID+"\n"+absolute)))
	return s.update(func(shared *state) error {
		if newest, seen := shared.Policies[id]; seen && signed.Unix() < newest {
			return fmt.Errorf("%s is older than the policy signed at %s that has already run; to go back to it, run: mcp-guard policy sign %s",
				path, time.Unix(newest, 0).UTC().Format(time.RFC3339), path)
		}
		shared.Policies[id] = signed.Unix()
		return nil
	})
}

// update changes the state under the folder's lock. On return the change would survive a power cut.
func (s *Store) update(change func(*state) error) error {
	lock, err := os.OpenFile(filepath.Join(s.dir, lockFile), os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return err
	}
	defer lock.Close()
	for err = unix.EINTR; errors.Is(err, unix.EINTR); {
		err = unix.Flock(int(lock.Fd()), unix.LOCK_EX)
	}
	if err != nil {
		return fmt.Errorf("lock %s: %w", lock.Name(), err)
	}
	path := filepath.Join(s.dir, stateFile)
	shared, before, err := readState(path)
	if err != nil {
		return err
	}
	if err := change(shared); err != nil {
		return err
	}
	after, err := json.Marshal(shared, json.Deterministic(true), jsontext.Multiline(true))
	if err != nil || bytes.Equal(before, after) {
		return err
	}
	if err := renameio.WriteFile(path, after, 0o600, renameio.WithTempDir(s.dir)); err != nil {
		return err
	}
	folder, err := os.Open(s.dir)
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}

func readState(path string) (*state, []byte, error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return &state{Version: stateVersion, Counters: map[string]uint64{}, Policies: map[string]int64{}}, nil, nil
	}
	if err != nil {
		return nil, nil, err
	}
	var shared state
	err = json.Unmarshal(data, &shared)
	switch {
	case shared.Version > stateVersion:
		return nil, nil, fmt.Errorf("%s was written by a newer memsweep", path)
	case err != nil || shared.Counters == nil || shared.Policies == nil:
		return nil, nil, fmt.Errorf("%s is damaged, and without it an old placeholder could name another person", path)
	}
	return &shared, data, nil
}
