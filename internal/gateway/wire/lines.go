package wire

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// Lines reads messages from a stdio stream. Unlike the SDK's reader it goes on after a bad one.
type Lines struct{ reader *bufio.Reader }

// NewLines reads from r.
func NewLines(r io.Reader) *Lines { return &Lines{bufio.NewReaderSize(r, 64<<10)} }

// Next returns the next message. Any error but a [*BadMessage] ends the stream.
func (l *Lines) Next() (jsonrpc.Message, error) {
	for {
		line, err := ReadLine(l.reader, MaxMessage)
		if len(bytes.TrimSpace(line)) > 0 {
			return Decode(bytes.TrimPrefix(line, []byte("\ufeff")))
		}
		if err != nil {
			return nil, err
		}
	}
}

// ReadLine returns a copy of the next line. One that is longer than limit is skipped in bounded
// memory, and gives a [*BadMessage].
func ReadLine(reader *bufio.Reader, limit int) ([]byte, error) {
	var pieces [][]byte
	for size := 0; ; {
		piece, err := reader.ReadSlice('\n')
		if size += len(piece); size > limit && len(pieces) > 2 {
			pieces = [][]byte{pieces[0], pieces[len(pieces)-1]}
		}
		if errors.Is(err, bufio.ErrBufferFull) {
			pieces = append(pieces, bytes.Clone(piece))
			continue
		}
		line := bytes.Join(append(pieces, piece), nil)
		if size > limit {
			return nil, TooLarge(line, line)
		}
		return line, err
	}
}
