// Package unpack finds the secrets in a cell that holds its text in a binary form: MessagePack,
// SQLite's JSONB, gzip, zlib, zstd, hex, or any format that stores strings after their length.
//
// A decoder's result counts only if it accounts for every byte. Whatever none of them understands
// is inspected as it is, so a wrong guess at the format loses nothing.
package unpack

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/memsweep/memsweep/detectors"
	"github.com/memsweep/memsweep/internal/inspect"
	"github.com/memsweep/memsweep/sources"
)

const (
	// MaxSize is the number of bytes that one cell may decompress to, over all its layers.
	MaxSize = sources.MaxCell
	// MaxLayers is the number of packed forms that may lie inside one another.
	MaxLayers = 8
	// keptSize is the largest buffer that is kept for the next cell.
	keptSize = 4 << 20
)

// The limits that a cell can pass. Errors never quote the cell.
var (
	ErrTooLarge = fmt.Errorf("a value decompresses to more than %d MiB; export it and scan it as a file", MaxSize>>20)
	ErrTooDeep  = fmt.Errorf("a value is packed in more than %d layers; unpack it and scan it as a file", MaxLayers)
)

// Needed reports whether a cell must go to [Unpacker.Value], because its bytes may hide or distort
// a secret. It is quick, and false for plain text and for most numeric vectors.
func Needed(kind sources.CellKind, cell []byte) bool {
	// This much is inlined, and settles nearly all text.
	return len(cell) >= minString && (kind == sources.BlobCell || opensPacked[cell[0]]) && isPacked(kind, cell)
}

// opensPacked has the first bytes of compressed data and of JSON in hex.
var opensPacked = func() [256]bool {
	opens := [256]bool{0x1f: true, 0x78: true, 0x28: true, '7': true, '5': true}
	for i := range 16 {
		opens[skippableFrame+i] = true
	}
	return opens
}()

func isPacked(kind sources.CellKind, cell []byte) bool {
	if compression(cell) != uncompressed || isHexJSON(cell) {
		return true
	}
	return kind == sources.BlobCell && (opensUTF16(cell) || opensMessagePack(cell) || opensJSONB(cell) || mayHoldStrings(cell))
}

// Unpacker inspects packed cells. It reuses its memory, so it is not safe for concurrent use.
type Unpacker struct {
	inspector *inspect.Inspector
	inflater  inflater
	// buffers[:used] hold unpacked text that hits point into.
	buffers [][]byte
	used    int
	spans   []detectors.Span

	hits []inspect.Hit
	err  error
	// room is what is left of MaxSize for this cell.
	room int
}

// New returns an unpacker that looks for what the inspector does.
func New(inspector *inspect.Inspector) *Unpacker { return &Unpacker{inspector: inspector} }

// Value is [inspect.Inspector.Value] for a cell that may be packed. The hits are valid until the
// next call, and their Span and Secret lie in the unpacked form, not in the cell.
//
// An error says that part of the cell was not read. The hits that were found still stand.
func (u *Unpacker) Value(dst []inspect.Hit, field string, cell []byte) ([]inspect.Hit, error) {
	for i, buffer := range u.buffers[:u.used] {
		if cap(buffer) > keptSize/(i+1) {
			u.buffers[i] = nil
		}
	}
	u.hits, u.err, u.used, u.room = dst, nil, 0, MaxSize
	u.unpack(field, cell, 0)
	return u.hits, u.err
}

// unpack inspects a blob that lies inside the given number of layers.
func (u *Unpacker) unpack(field string, blob []byte, layers int) {
	switch {
	case !Needed(sources.BlobCell, blob):
		u.inspect(field, blob)
	case layers == MaxLayers:
		u.fail(ErrTooDeep)
		u.opaque(field, blob)
	case u.compressed(field, blob, layers), u.hex(field, blob, layers), u.structured(field, blob, layers), u.utf16(field, blob):
	default:
		u.opaque(field, blob)
	}
}

// structured inspects the blob as JSONB or MessagePack, if all of it is one or the other.
func (u *Unpacker) structured(field string, blob []byte, layers int) bool {
	doc := document{json: u.buffer()}
	// JSONB goes first: an object of plain ASCII is also a MessagePack array of small numbers.
	if !doc.fromJSONB(blob) && !doc.fromMessagePack(blob) {
		u.fail(doc.err)
		return false
	}
	first := len(u.hits)
	u.withBuffer(doc.json, func() { u.inspect(field, doc.json) })
	for _, inner := range doc.blobs {
		u.unpack(string(inner.path.Append([]byte(field))), inner.data, layers+1)
	}
	if doc.blurred {
		u.addMissed(field, blob, first)
	}
	return true
}

// addMissed adds the known formats in the raw bytes that the hits from first on do not cover.
func (u *Unpacker) addMissed(field string, blob []byte, first int) {
	decoded := len(u.hits)
	if u.hits = u.inspector.Text(u.hits, field, blob); len(u.hits) == decoded {
		return
	}
	// The start identifies a secret, since framing can lengthen its end and escapes can alter it.
	start := func(hit inspect.Hit) string {
		const length = 16
		whole := hit.Match.Whole(hit.Text)
		return string(whole[:min(len(whole), length)])
	}
	known := map[string]bool{}
	for _, hit := range u.hits[first:decoded] {
		known[start(hit)] = true
	}
	missed := slices.DeleteFunc(u.hits[decoded:], func(hit inspect.Hit) bool {
		return hit.Match.Tier != detectors.WritePath || known[start(hit)]
	})
	u.hits = u.hits[:decoded+len(missed)]
}

func (u *Unpacker) inspect(field string, value []byte) {
	hits, err := u.inspector.Value(u.hits, field, value)
	u.hits = hits
	u.fail(err)
}

func (u *Unpacker) fail(err error) { u.err = cmp.Or(u.err, err) }

// buffer returns empty memory that no hit points into.
func (u *Unpacker) buffer() []byte {
	if u.used == len(u.buffers) {
		u.buffers = append(u.buffers, nil)
	}
	return u.buffers[u.used][:0]
}

// withBuffer reserves the filled result of buffer during use, and after it if use found something.
func (u *Unpacker) withBuffer(filled []byte, use func()) {
	slot, found := u.used, len(u.hits)
	u.buffers[slot] = filled
	u.used++
	use()
	if len(u.hits) == found && cap(filled) <= keptSize {
		u.used = slot
	}
}
