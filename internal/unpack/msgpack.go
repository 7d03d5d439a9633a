package unpack

import (
	"strconv"

	"github.com/memsweep/memsweep/detectors"
	"github.com/memsweep/memsweep/internal/jsonwalk"
	"github.com/memsweep/memsweep/sources"
)

type packKind uint8

const (
	packInvalid packKind = iota
	// packOther is nil, a boolean or a float: nothing that can hold text.
	packOther
	packUint
	packInt
	packString
	packBinary
	packExtension
	packArray
	packMap
)

// packItem is the head of a MessagePack value.
type packItem struct {
	kind packKind
	// number is the value of an integer, or the length of an array or map.
	number  uint64
	payload []byte
}

// packFormat decodes a value's first byte: width bytes of number follow it, or else the number is fixed.
func packFormat(c byte) (kind packKind, width int, fixed uint64) {
	switch {
	case c <= 0x7f:
		return packUint, 0, uint64(c)
	case c <= 0x8f:
		return packMap, 0, uint64(c & 0x0f)
	case c <= 0x9f:
		return packArray, 0, uint64(c & 0x0f)
	case c <= 0xbf:
		return packString, 0, uint64(c & 0x1f)
	case c == 0xc1:
		return packInvalid, 0, 0
	case c <= 0xc3:
		return packOther, 0, 0
	case c <= 0xc6:
		return packBinary, 1 << (c - 0xc4), 0
	case c <= 0xc9:
		return packExtension, 1 << (c - 0xc7), 0
	case c <= 0xcb:
		return packOther, 4 << (c - 0xca), 0
	case c <= 0xcf:
		return packUint, 1 << (c - 0xcc), 0
	case c <= 0xd3:
		return packInt, 1 << (c - 0xd0), 0
	case c <= 0xd8:
		return packExtension, 0, 1 << (c - 0xd4)
	case c <= 0xdb:
		return packString, 1 << (c - 0xd9), 0
	case c <= 0xdd:
		return packArray, 2 << (c - 0xdc), 0
	case c <= 0xdf:
		return packMap, 2 << (c - 0xde), 0
	}
	return packInt, 0, uint64(int8(c))
}

func readPackItem(data []byte) (item packItem, rest []byte) {
	if len(data) == 0 {
		return packItem{}, nil
	}
	kind, width, number := packFormat(data[0])
	if len(data) <= width {
		return packItem{}, nil
	}
	if width > 0 {
		number = bigEndian(data[1 : 1+width])
	}
	item, rest = packItem{kind: kind, number: number}, data[1+width:]
	switch kind {
	case packInt:
		if unused := 64 - 8*width; width > 0 {
			item.number = uint64(int64(number<<unused) >> unused)
		}
	case packString, packBinary, packExtension:
		start := uint64(0)
		if kind == packExtension {
			start = 1 // The extension's type.
		}
		if start+number > uint64(len(rest)) {
			return packItem{}, nil
		}
		item.payload, rest = rest[start:start+number], rest[start+number:]
	}
	return item, rest
}

func bigEndian(data []byte) (n uint64) {
	for _, c := range data {
		n = n<<8 | uint64(c)
	}
	return n
}

// opensMessagePack reports whether the blob starts a container, or is one string-like value.
func opensMessagePack(blob []byte) bool {
	item, rest := readPackItem(blob)
	if item.kind == packMap {
		key, _ := readPackItem(rest)
		return packUint <= key.kind && key.kind <= packBinary
	}
	return item.kind == packArray && item.number > 0 || item.kind >= packString && len(rest) == 0
}

func (d *document) fromMessagePack(blob []byte) bool {
	d.reset()
	rest, ok := d.addPacked(blob, 0)
	return ok && len(rest) == 0
}

func (d *document) readPacked(data []byte) (item packItem, rest []byte) {
	d.blurred = d.blurred || len(data) > 0 && detectors.IsRunByte(data[0])
	return readPackItem(data)
}

// addPacked converts the value that data starts with.
func (d *document) addPacked(data []byte, depth int) (rest []byte, ok bool) {
	item, rest := d.readPacked(data)
	switch item.kind {
	case packInvalid:
		return nil, false
	case packOther:
		d.json = append(d.json, "null"...)
	case packUint:
		d.json = strconv.AppendUint(d.json, item.number, 10)
	case packInt:
		d.json = strconv.AppendInt(d.json, int64(item.number), 10)
	case packString, packBinary:
		if item.kind == packBinary && !isText(item.payload) || Needed(sources.TextCell, item.payload) {
			d.addBlob(item.payload)
		} else {
			d.addString(item.payload)
		}
	case packExtension:
		return rest, d.allows(depth+1) && d.addExtension(item.payload, depth+1)
	case packArray:
		return d.addPackedArray(rest, item.number, depth+1)
	case packMap:
		return d.addPackedMap(rest, item.number, depth+1)
	}
	return rest, true
}

// addExtension converts the payload in place if it is MessagePack again, as LangGraph's objects are.
func (d *document) addExtension(payload []byte, depth int) bool {
	written, blobs, steps := len(d.json), len(d.blobs), len(d.path)
	if rest, ok := d.addPacked(payload, depth); !ok || len(rest) > 0 {
		d.json, d.blobs, d.path = d.json[:written], d.blobs[:blobs], d.path[:steps]
		d.addBlob(payload)
	}
	return d.err == nil
}

func (d *document) addPackedArray(data []byte, length uint64, depth int) (rest []byte, ok bool) {
	if length > uint64(len(data)) || !d.allows(depth) {
		return nil, false
	}
	// Some writers store bytes as an array of numbers, in which ASCII stands for itself.
	if length >= minString && isASCIIText(data[:length]) {
		d.addString(data[:length])
		d.blurred = true
		return data[length:], true
	}
	d.json = append(d.json, '[')
	for i := range int(length) {
		if i > 0 {
			d.json = append(d.json, ',')
		}
		d.path = append(d.path, jsonwalk.Step{Index: i})
		if data, ok = d.addPacked(data, depth); !ok {
			return nil, false
		}
		d.path = d.path[:len(d.path)-1]
	}
	d.json = append(d.json, ']')
	return data, true
}

func (d *document) addPackedMap(data []byte, length uint64, depth int) (rest []byte, ok bool) {
	if !d.allows(depth) {
		return nil, false
	}
	d.json = append(d.json, '{')
	for i := range length {
		if i > 0 {
			d.json = append(d.json, ',')
		}
		var key packItem
		switch key, data = d.readPacked(data); {
		case key.kind == packUint, key.kind == packInt:
			key.payload = strconv.AppendInt(nil, int64(key.number), 10)
		case key.kind == packString, key.kind == packBinary && isText(key.payload):
		default:
			return nil, false // JSON has no such keys.
		}
		d.addString(key.payload)
		d.json = append(d.json, ':')
		d.path = append(d.path, jsonwalk.Step{Key: key.payload, Index: -1})
		if data, ok = d.addPacked(data, depth); !ok {
			return nil, false
		}
		d.path = d.path[:len(d.path)-1]
	}
	d.json = append(d.json, '}')
	return data, true
}
