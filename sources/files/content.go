package files

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"syscall"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A compressed file may grow to expansionAllowance plus expansionRatio times its own size.
const (
	expansionAllowance = 1 << 30
	expansionRatio     = 100
	maxLayers          = 3
	maxZstdWindow      = 128 << 20
)

var errExpansion = errors.New("it decompresses to more than 1 GiB plus 100 times its size; decompress it yourself and scan the result")

// content is an open file. As a reader it gives the bytes as they are stored, and counts them.
type content struct {
	stored         io.Reader
	read, reported int64
	compressed     bool
	closers        []func()
}

func (r *run) open(ctx context.Context, file entry) (*content, error) {
	if file.piped {
		return r.openPipe(ctx, file.path), nil
	}
	// Without O_NONBLOCK, a file that became a pipe since it was listed would hang the scan.
	opened, err := os.OpenFile(file.path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	return &content{stored: opened, closers: []func(){func() { opened.Close() }}}, nil
}

// openPipe reads on a goroutine of its own, because nothing can interrupt a wait for the writer.
func (r *run) openPipe(ctx context.Context, path string) *content {
	reader, writer := io.Pipe()
	relay := func() error {
		from := r.Stdin
		if path != Stdin {
			pipe, err := os.Open(path)
			if err != nil {
				return err
			}
			defer pipe.Close()
			from = pipe
		}
		_, err := io.CopyBuffer(writer, struct{ io.Reader }{from}, make([]byte, pieceSize))
		return err
	}
	go func() { writer.CloseWithError(relay()) }()
	stop := context.AfterFunc(ctx, func() { writer.CloseWithError(ctx.Err()) })
	return &content{stored: reader, closers: []func(){func() { stop(); reader.Close() }}}
}

func (c *content) Read(p []byte) (int, error) {
	n, err := c.stored.Read(p)
	c.read += int64(n)
	return n, err
}

// progress returns the number of stored bytes that were read since the last call.
func (c *content) progress() int64 {
	n := c.read - c.reported
	c.reported = c.read
	return n
}

func (c *content) close() {
	for _, release := range c.closers {
		release()
	}
}

// decodeInto sets the window to the start of the file's text, decompressed and in UTF-8.
func (c *content) decodeInto(in *window) error {
	in.reset(c)
	for layers := 0; ; layers++ {
		head := in.load(sampleSize)
		if len(head) == 0 && !errors.Is(in.end, io.EOF) {
			return in.end
		}
		decompress := c.decompressor(head)
		switch {
		case decompress == nil:
			// The decoder copies every byte, so it is spared files that cannot start with a mark.
			if len(head) > 0 && head[0] >= 0xef {
				in.reset(transform.NewReader(in.detach(), unicode.BOMOverride(transform.Nop)))
				in.load(sampleSize)
			}
			return nil
		case layers == maxLayers:
			return fmt.Errorf("it is compressed more than %d times over; decompress it yourself and scan the result", maxLayers)
		}
		plain, err := decompress(in.detach())
		if err != nil {
			return damaged(err)
		}
		c.compressed = true
		in.reset(&expansion{from: plain, file: c})
	}
}

func (c *content) decompressor(head []byte) func(io.Reader) (io.Reader, error) {
	switch {
	case bytes.HasPrefix(head, []byte("\x1f\x8b\x08")):
		return func(r io.Reader) (io.Reader, error) { return gzip.NewReader(r) }
	case bytes.HasPrefix(head, []byte("\x28\xb5\x2f\xfd")),
		len(head) > 3 && head[0]&0xf0 == 0x50 && string(head[1:4]) == "\x2a\x4d\x18": // A skippable frame.
		return func(r io.Reader) (io.Reader, error) {
			decoder, err := zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow))
			if err == nil {
				c.closers = append(c.closers, decoder.Close)
			}
			return decoder, err
		}
	}
	return nil
}

// expansion holds a decompressor to the limit.
type expansion struct {
	from     io.Reader
	file     *content
	produced int64
}

func (e *expansion) Read(p []byte) (int, error) {
	if e.produced > expansionAllowance+expansionRatio*e.file.read {
		return 0, errExpansion
	}
	n, err := e.from.Read(p)
	e.produced += int64(n)
	if err != nil && !errors.Is(err, io.EOF) {
		err = damaged(err)
	}
	return n, err
}

var errDamaged = errors.New("its compressed data is damaged or cut short; get a whole copy and scan that")

// damaged words a decompressor's own error. Those of the layers below it pass.
func damaged(err error) error {
	_, isSystem := errors.AsType[*fs.PathError](err)
	switch {
	case isSystem, errors.Is(err, errExpansion), errors.Is(err, context.Canceled):
		return err
	case errors.Is(err, zstd.ErrWindowSizeExceeded), errors.Is(err, zstd.ErrDecoderSizeExceeded):
		return fmt.Errorf("it needs a zstd window of more than %d MiB; decompress it yourself and scan the result", maxZstdWindow>>20)
	}
	return errDamaged
}

// explain turns an error of the system into a cause and a next step. The report names the path.
func explain(err error) error {
	system, ok := errors.AsType[*fs.PathError](err)
	switch {
	case !ok:
		return err
	case errors.Is(err, fs.ErrNotExist):
		return errors.New("no such file or folder; check the path")
	case errors.Is(err, fs.ErrPermission):
		return errors.New("permission denied; run as a user who may read it, or leave it out with --exclude")
	}
	return fmt.Errorf("%w; check the path and try again", system.Err)
}
