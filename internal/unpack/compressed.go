package unpack

import (
	"bytes"
	"errors"
	"io"
	"slices"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
)

// ErrDamaged says that a value is compressed, and that not all of it could be restored.
var ErrDamaged = errors.New("a compressed value is damaged or needs a dictionary; check it with the program that wrote it")

type format uint8

const (
	uncompressed format = iota
	gzipFormat
	zlibFormat
	zstdFormat
)

// skippableFrame is the first of the sixteen bytes that can open a frame that zstd skips.
const skippableFrame = 0x50

// compression names the format that the blob starts like. Where damage is an error, the test is
// strict enough that millions of random vectors do not pass it.
func compression(blob []byte) format {
	if len(blob) < minString {
		return uncompressed
	}
	switch blob[0] {
	case 0x1f:
		const lastOS, unknownOS = 19, 255
		if blob[1] == 0x8b && blob[2] == 8 && blob[3] < 0x20 && len(blob) > 9 && (blob[9] <= lastOS || blob[9] == unknownOS) {
			return gzipFormat
		}
	case 0x78:
		if blob[1] == 0x01 || blob[1] == 0x5e || blob[1] == 0x9c || blob[1] == 0xda {
			return zlibFormat
		}
	case 0x28:
		if string(blob[1:4]) == "\xb5\x2f\xfd" {
			return zstdFormat
		}
	default: // A skippable frame, with which parallel compressors start.
		if blob[0]&0xf0 == skippableFrame && string(blob[1:4]) == "\x2a\x4d\x18" {
			return zstdFormat
		}
	}
	return uncompressed
}

// compressed inspects what the blob decompresses to, and the bytes that are stored beside that.
func (u *Unpacker) compressed(field string, blob []byte, layers int) bool {
	format := compression(blob)
	if format == uncompressed {
		return false
	}
	text, beside, err := u.inflater.inflate(u.buffer(), blob, format, u.room)
	if u.room -= len(text); errors.Is(err, ErrTooLarge) {
		u.room = 0
	}
	// Two bytes are all that marks zlib, so a stream that fails was most likely never one.
	if errors.Is(err, ErrDamaged) && format == zlibFormat && (len(text) < 8*minString || !isText(text)) {
		return false
	}
	if u.fail(err); errors.Is(err, ErrDamaged) && len(text) == 0 {
		return false
	}
	u.withBuffer(text, func() { u.unpack(field, text, layers+1) })
	for _, extra := range beside {
		u.unpack(field, extra, layers+1)
	}
	return true
}

// inflater keeps its decoders, which are costly to make.
type inflater struct {
	input bytes.Reader
	gzip  gzip.Reader
	zlib  io.ReadCloser
	zstd  *zstd.Decoder
}

// inflate appends about room bytes at most to dst. It also returns the parts of the blob that
// hold something else: names, comments, and whatever follows the stream.
func (f *inflater) inflate(dst, blob []byte, format format, room int) (text []byte, beside [][]byte, err error) {
	for err == nil && compression(blob) == format {
		var extra []byte
		switch format {
		case gzipFormat:
			dst, extra, blob, err = f.gzipMember(dst, blob, room)
		case zlibFormat:
			dst, blob, err = f.zlibStream(dst, blob, room)
		default:
			dst, extra, blob, err = f.zstdFrame(dst, blob, room)
		}
		if len(extra) > 0 {
			beside = append(beside, extra)
		}
	}
	if len(blob) > 0 && !errors.Is(err, ErrTooLarge) {
		beside = append(beside, blob)
	}
	return dst, beside, err
}

func (f *inflater) unread(blob []byte) []byte { return blob[len(blob)-f.input.Len():] }

func (f *inflater) gzipMember(dst, blob []byte, room int) (text, header, rest []byte, err error) {
	const fixedHeader = 10
	text, err = f.decode(dst, blob, room, func() (io.Reader, error) {
		if err := f.gzip.Reset(&f.input); err != nil {
			return nil, err
		}
		header = blob[fixedHeader : len(blob)-f.input.Len()]
		f.gzip.Multistream(false)
		return &f.gzip, nil
	})
	return text, header, f.unread(blob), err
}

func (f *inflater) zlibStream(dst, blob []byte, room int) (text, rest []byte, err error) {
	text, err = f.decode(dst, blob, room, func() (_ io.Reader, err error) {
		if resetter, ok := f.zlib.(zlib.Resetter); ok {
			return f.zlib, resetter.Reset(&f.input, nil)
		}
		f.zlib, err = zlib.NewReader(&f.input)
		return f.zlib, err
	})
	return text, f.unread(blob), err
}

func (f *inflater) zstdFrame(dst, blob []byte, room int) (text, skipped, rest []byte, err error) {
	var header zstd.Header
	if header.Decode(blob) != nil {
		return dst, nil, nil, ErrDamaged
	}
	size := zstdFrameSize(blob, &header)
	if header.Skippable {
		return dst, blob[header.HeaderSize:size], blob[size:], nil
	}
	if header.FrameContentSize > uint64(room) {
		return dst, nil, nil, ErrTooLarge
	}
	if f.zstd == nil {
		// One goroutine means none of the decoder's own, so it needs no closing.
		f.zstd, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(MaxSize))
		if err != nil {
			return dst, nil, nil, err
		}
	}
	text, err = f.decode(dst, blob[:size], room, func() (io.Reader, error) { return f.zstd, f.zstd.Reset(&f.input) })
	return text, nil, blob[size:], err
}

// zstdFrameSize finds the end of the first frame, which the decoder does not tell.
func zstdFrameSize(blob []byte, header *zstd.Header) int {
	const blockHeader, checksum, repeatedByte = 3, 4, 1
	end := header.HeaderSize + int(header.SkippableSize)
	for last := header.Skippable; !last; {
		if end+blockHeader > len(blob) {
			return len(blob)
		}
		block := int(blob[end]) | int(blob[end+1])<<8 | int(blob[end+2])<<16
		size := block >> 3
		if block>>1&3 == repeatedByte {
			size = 1
		}
		end, last = end+blockHeader+size, block&1 == 1
	}
	if header.HasCheckSum {
		end += checksum
	}
	return min(end, len(blob))
}

// decode appends one stream, for which open starts a decoder on f.input. A large stream is first
// measured, so that a bomb takes little memory and an honest value no more than its size.
func (f *inflater) decode(dst, stream []byte, room int, open func() (io.Reader, error)) ([]byte, error) {
	start := len(dst)
	for limit := min(room, start+keptSize); ; limit = room {
		f.input.Reset(stream)
		decoder, err := open()
		if err != nil {
			return dst, ErrDamaged
		}
		if dst, err = readUpTo(dst, decoder, limit); len(dst) <= limit || limit == room {
			return dst, err
		}
		more, _ := io.CopyN(io.Discard, decoder, int64(room+1-len(dst))) // Damage shows again when it is read.
		size := len(dst) + int(more)
		if size > room {
			return dst, ErrTooLarge
		}
		dst = slices.Grow(dst[:start], size+1-start)
	}
}

// readUpTo appends what the decoder yields, and fails once dst is longer than room.
func readUpTo(dst []byte, decoder io.Reader, room int) ([]byte, error) {
	for len(dst) <= room {
		if len(dst) == cap(dst) {
			dst = slices.Grow(dst, min(len(dst)+4096, room+1-len(dst)))
		}
		n, err := decoder.Read(dst[len(dst):min(cap(dst), room+1)])
		dst = dst[:len(dst)+n]
		switch {
		case len(dst) > room:
		case errors.Is(err, io.EOF):
			return dst, nil
		case errors.Is(err, zstd.ErrWindowSizeExceeded), errors.Is(err, zstd.ErrDecoderSizeExceeded):
			return dst, ErrTooLarge
		case err != nil:
			return dst, ErrDamaged
		}
	}
	return dst, ErrTooLarge
}
