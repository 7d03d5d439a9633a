package wire

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// Lines reads messages from a stdio stream. Unlike the SDK's reader it goes on after a bad one.
type Lines struct {
	reader *bufio.Reader
	buffer []byte
}

// maxBuffer is the most memory that is kept from one line to the next.
const maxBuffer = 8 << 20

// NewLines reads from r.
func NewLines(r io.Reader) *Lines { return &Lines{reader: bufio.NewReaderSize(r, 64<<10)} }

// Next returns the next message. Any error but a [*BadMessage] ends the stream.
func (l *Lines) Next() (jsonrpc.Message, error) {
	for {
		line, err := ReadLine(l.buffer, l.reader, MaxMessage)
		if l.buffer = nil; cap(line) <= maxBuffer {
			l.buffer, line = line, bytes.Clone(line)
		}
		if len(bytes.TrimSpace(line)) > 0 {
			return Decode(bytes.TrimPrefix(line, []byte("\ufeff")))
		}
		if err != nil {
			return nil, err
		}
	}
}

// ReadLine reads the next line into the memory of buffer, which may be nil. A line that is longer
// than limit is skipped in bounded memory, and gives a [*BadMessage].
func ReadLine(buffer []byte, reader *bufio.Reader, limit int) ([]byte, error) {
	line := buffer[:0]
	for size := 0; ; {
		piece, err := reader.ReadSlice('\n')
		if size += len(piece); size > limit && len(line) > 2*edge {
			line = append(line[:edge], line[len(line)-edge:]...)
		}
		if len(line)+len(piece) > cap(line) {
			line = slices.Grow(line, max(len(piece), min(len(line), limit-len(line)))) // Append alone grows by quarters.
		}
		line = append(line, piece...)
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
		case size > limit:
			return nil, TooLarge(line, line)
		default:
			return line, err
		}
	}
}
