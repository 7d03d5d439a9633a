package unpack

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"io"
	"slices"
	"sync"

	"github.com/klauspost/compress/zstd"
	"github.com/tinylib/msgp/msgp"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func compress[W io.WriteCloser](open func(io.Writer) W, data []byte) []byte {
	var out bytes.Buffer
	w := open(&out)
	must(w.Write(data))
	must(0, w.Close())
	return out.Bytes()
}

func gzipped(data []byte) []byte { return compress(gzip.NewWriter, data) }
func zlibbed(data []byte) []byte { return compress(zlib.NewWriter, data) }

var zstdEncoder = sync.OnceValue(func() *zstd.Encoder { return must(zstd.NewWriter(nil)) })

func zstded(data []byte) []byte { return zstdEncoder().EncodeAll(data, nil) }

func packed(value any) []byte { return must(msgp.AppendIntf(nil, value)) }

func extension(payload []byte) *msgp.RawExtension { return &msgp.RawExtension{Type: 5, Data: payload} }

func jsonbElement(kind byte, payload ...[]byte) []byte {
	body := slices.Concat(payload...)
	switch {
	case len(body) < jsonbSizeFollows:
		return append([]byte{byte(len(body))<<4 | kind}, body...)
	case len(body) < 1<<8:
		return append([]byte{0xc0 | kind, byte(len(body))}, body...)
	}
	return append(binary.BigEndian.AppendUint16([]byte{0xd0 | kind}, uint16(len(body))), body...)
}

func protobufField(number byte, payload ...[]byte) []byte {
	body := slices.Concat(payload...)
	return append(binary.AppendUvarint([]byte{number<<3 | 2}, uint64(len(body))), body...)
}

func cborText(text []byte) []byte {
	switch {
	case len(text) < 24:
		return append([]byte{0x60 | byte(len(text))}, text...)
	case len(text) < 1<<8:
		return append([]byte{0x78, byte(len(text))}, text...)
	}
	return append(binary.BigEndian.AppendUint16([]byte{0x79}, uint16(len(text))), text...)
}

var neighbour = []byte("a neighbouring string that is 48 characters long")

// forms store a text so that, where the format allows it, letters or digits touch both its ends.
var forms = map[string]func(text []byte) []byte{
	"gzip": gzipped,
	"zlib": zlibbed,
	"zstd": zstded,
	"hex": func(text []byte) []byte {
		return hex.AppendEncode(nil, must(json.Marshal(map[string]string{"text": string(text)})))
	},
	"MessagePack":        func(text []byte) []byte { return packed([]any{string(text), int('A')}) },
	"MessagePack binary": func(text []byte) []byte { return packed([]any{text, int('A')}) },
	"MessagePack key":    func(text []byte) []byte { return packed(map[string]any{string(text): int('A')}) },
	"MessagePack, cut":   func(text []byte) []byte { return packed([]any{string(text), int('A'), nil})[1:] },
	"JSONB": func(text []byte) []byte {
		return jsonbElement(jsonbArray, jsonbElement(jsonbTextRaw, text), jsonbElement(jsonbText, []byte("abc")))
	},
	"pickle 2": func(text []byte) []byte {
		return slices.Concat(binary.LittleEndian.AppendUint32([]byte("\x80\x02]q\x00X"), uint32(len(text))), text, []byte("q\x01a."))
	},
	"pickle 4": func(text []byte) []byte {
		head := []byte{0x8c, byte(len(text))}
		if len(text) > 255 {
			head = binary.LittleEndian.AppendUint32([]byte("X"), uint32(len(text)))
		}
		return slices.Concat([]byte("\x80\x04]\x94"), head, text, []byte("\x94a."))
	},
	"protobuf": func(text []byte) []byte {
		return slices.Concat([]byte{8, 1}, protobufField(2, text), []byte("0\x01"))
	},
	"protobuf, all printable": func(text []byte) []byte {
		return slices.Concat(protobufField(1, neighbour), protobufField(6, text), protobufField(9, neighbour))
	},
	"protobuf, nested": func(text []byte) []byte {
		return slices.Concat([]byte{8, 1}, protobufField(2, neighbour), protobufField(6, protobufField(6, text), []byte("0A")), protobufField(9, neighbour))
	},
	"CBOR": func(text []byte) []byte {
		return slices.Concat([]byte{0xa2}, cborText([]byte("content")), cborText(text), cborText([]byte("other")), cborText(neighbour))
	},
}
