package files

import (
	"bytes"
	"encoding/binary"
	"io"
	"math/bits"
	"unicode/utf8"

	"github.com/memsweep/memsweep/sources"
)

// maxRecord is the size up to which a line, a JSON value or a CSV row is scanned as one record.
// A larger one is scanned in parts.
const maxRecord = 16 << 20

// position is a place in a file, from 1. Columns count code points.
type position struct{ line, column int }

// after returns the position that follows text.
func (p position) after(text []byte) position {
	if lines := bytes.Count(text, []byte{'\n'}); lines > 0 {
		p, text = position{p.line + lines, 1}, text[bytes.LastIndexByte(text, '\n')+1:]
	}
	p.column += runeCount(text)
	return p
}

// runeCount is [utf8.RuneCount], eight bytes at a time: all the text of a one-line file passes here.
func runeCount(text []byte) int {
	if !utf8.Valid(text) {
		return utf8.RuneCount(text)
	}
	const topBits = 0x8080808080808080
	n := len(text)
	for ; len(text) >= 8; text = text[8:] {
		word := binary.LittleEndian.Uint64(text)
		n -= bits.OnesCount64(word &^ (word << 1) & topBits)
	}
	for _, c := range text {
		if !utf8.RuneStart(c) {
			n--
		}
	}
	return n
}

func (p position) place() sources.Place { return sources.Place{Line: p.line, Column: p.column} }

// window holds the part of a text that has been read but not yet consumed.
type window struct {
	from   io.Reader
	buffer []byte
	start  int
	spares spares
	// at is the position of the first byte.
	at position
	// end is nil while there is more to read, and then io.EOF or what went wrong.
	end error
}

func (w *window) reset(from io.Reader) {
	*w = window{from: from, buffer: w.buffer[:0], spares: w.spares, at: position{1, 1}}
}

func (w *window) bytes() []byte { return w.buffer[w.start:] }

// more reports whether the text goes on after the window.
func (w *window) more() bool { return w.end == nil }

// load reads until the window holds size bytes or the rest of the text, and returns the window.
func (w *window) load(size int) []byte {
	if len(w.bytes()) >= size || !w.more() {
		return w.bytes()
	}
	if w.start > 0 {
		w.buffer, w.start = append(w.buffer[:0], w.bytes()...), 0
	}
	w.buffer = w.spares.grow(w.buffer, size+utf8.UTFMax)
	for len(w.buffer) < size && w.more() {
		var n int // The spare room lets a reader that keeps characters whole make progress.
		n, w.end = w.from.Read(w.buffer[len(w.buffer) : size+utf8.UTFMax])
		w.buffer = w.buffer[:len(w.buffer)+n]
	}
	return w.buffer
}

// peek returns the next bytes for a reader that consumes them: whole characters, up to limit.
func (w *window) peek(limit int) []byte {
	if len(w.bytes()) <= utf8.UTFMax {
		w.load(sources.BatchSize)
	}
	text := w.bytes()
	if len(text) <= limit && !w.more() {
		return text
	}
	// A character that is consumed in two parts would count as several columns.
	return text[:runeStart(text, min(len(text)-1, limit))]
}

// widen doubles the window for a record that goes on after it, and reports false if it cannot.
func (w *window) widen() bool {
	size := len(w.bytes())
	if !w.more() || size >= maxRecord {
		return false
	}
	w.load(min(max(2*size, sources.BatchSize), maxRecord))
	return true
}

// skip consumes n bytes.
func (w *window) skip(n int) {
	w.at = w.at.after(w.bytes()[:n])
	w.start += n
}

// give makes the first size bytes the data of an empty batch, and consumes the first n of them.
// It leaves the position to the caller. As a rule the batch gets the buffer itself, not a copy.
func (w *window) give(batch *sources.Batch, size, n int) {
	text := w.bytes()
	if w.start > 0 || len(text)-n > size {
		batch.Data = append(w.spares.grow(batch.Data, size), text[:size]...)
		w.start += n
		return
	}
	w.buffer, batch.Data = append(batch.Data, text[n:]...), text[:size]
}

// drained returns how the text ended once all of it is consumed, and nil before.
func (w *window) drained() error {
	if len(w.bytes()) > 0 {
		return nil
	}
	return w.end
}

// detach returns a reader of the rest of the text, so that the window can be reset.
func (w *window) detach() io.Reader {
	rest := w.from
	if !w.more() {
		rest = endedReader{w.end}
	}
	return io.MultiReader(bytes.NewReader(bytes.Clone(w.bytes())), rest)
}

type endedReader struct{ err error }

func (r endedReader) Read([]byte) (int, error) { return 0, r.err }

// line returns a window on the rest of the current line, which is consumed as that one is read.
func (w *window) line() *window { return &window{from: &lineReader{in: w}, at: w.at} }

type lineReader struct{ in *window }

func (l *lineReader) Read(p []byte) (int, error) {
	text := l.in.peek(len(p))
	if end := bytes.IndexByte(text, '\n'); end >= 0 {
		l.in.skip(end + 1)
		return copy(p, text[:end]), io.EOF
	}
	l.in.skip(len(text))
	return copy(p, text), l.in.drained()
}
