package scanner

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/memsweep/memsweep/internal/stores"
	"github.com/memsweep/memsweep/sources"
)

// Shard is one of Count parts of a scan, from 1. The zero value is the whole.
type Shard struct{ Index, Count int }

var errShard = errors.New("--shard takes K/N with K from 1 to N, as in 2/4")

// ParseShard reads the form "K/N".
func ParseShard(text string) (Shard, error) {
	k, n, _ := strings.Cut(text, "/")
	index, indexErr := strconv.Atoi(k)
	count, countErr := strconv.Atoi(n)
	if indexErr != nil || countErr != nil || count == 0 {
		return Shard{}, errShard
	}
	shard := Shard{index, count}
	return shard, shard.check()
}

func (s Shard) check() error {
	if s != (Shard{}) && (s.Index < 1 || s.Index > s.Count) {
		return errShard
	}
	return nil
}

// owns reports whether the shard reads a table. Hosts and folders may differ between the machines
// of one scan, so only the table's or the file's own name counts.
func (s Shard) owns(table *sources.Table) bool {
	if s.Count <= 1 {
		return true
	}
	name := filepath.Base(table.Source)
	if table.Name != "" {
		name = stores.Family(table)
	}
	sum := sha256.Sum256([]byte(name))
	return binary.BigEndian.Uint64(sum[:])%uint64(s.Count) == uint64(s.Index-1)
}
