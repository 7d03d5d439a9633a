// Package wire reads and writes JSON-RPC without decoding what it carries, so that numbers, key
// order and escapes stay as their author wrote them.
package wire

import (
	"bytes"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/memsweep/memsweep/internal/jsonwalk"
)

// Node is a JSON value that is split into items only as far as it needs to be edited.
// Methods that only read accept nil, which stands for a missing member.
type Node struct {
	// Name is the key of an object's member, and Key is the same as written, with its quotes.
	Name string
	Key  []byte
	// Raw is the value as written, which must be valid. Once the node is split, Items count instead.
	Raw   []byte
	Items []*Node
	split bool
}

// AllLevels splits a value down to its leaves.
const AllLevels = -1

// Parse checks that doc is one JSON value.
func Parse(doc []byte) (*Node, error) {
	if !jsontext.Value(doc).IsValid(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)) {
		return nil, jsonwalk.ErrMalformed
	}
	return &Node{Raw: bytes.TrimSpace(doc)}, nil
}

func unquote(raw []byte) string {
	if len(raw) == 0 || raw[0] != '"' {
		return ""
	}
	raw = raw[1 : len(raw)-1]
	if bytes.IndexByte(raw, '\\') < 0 {
		return string(raw)
	}
	return string(jsonwalk.Unescape(nil, raw))
}

// Raw returns a node for valid JSON.
func Raw(json string) *Node { return &Node{Raw: []byte(json)} }

// String returns a node for the text. Invalid UTF-8 in it becomes U+FFFD.
func String(text string) *Node {
	raw, _ := jsontext.AppendQuote(nil, text)
	return &Node{Raw: raw}
}

// Object returns an object without members.
func Object() *Node { return &Node{Raw: []byte("{}"), split: true} }

// Array returns an array of the items.
func Array(items ...*Node) *Node { return &Node{Raw: []byte("[]"), Items: items, split: true} }

// Is reports whether the value opens with the byte: '{', '[' or '"'.
func (n *Node) Is(opening byte) bool { return n != nil && n.Raw[0] == opening }

// IsNull reports whether the value is missing or null.
func (n *Node) IsNull() bool { return n == nil || n.Raw[0] == 'n' }

// Text returns a string's text, or "" for any other value.
func (n *Node) Text() string {
	if n == nil {
		return ""
	}
	return unquote(n.Raw)
}

// Split returns the items of an object or array. If they are not split off yet, it goes so many
// levels deep.
func (n *Node) Split(levels int) []*Node {
	if !n.Is('{') && !n.Is('[') {
		return nil
	}
	if !n.split {
		n.Items, n.split = split(n.Raw, levels), true
	}
	return n.Items
}

// Replace gives the node another value, which must be valid JSON.
func (n *Node) Replace(raw []byte) { n.Raw, n.Items, n.split = raw, nil, false }

// Get returns an object's member. Of several with the name it takes the last, as most parsers do.
func (n *Node) Get(name string) *Node {
	if n.Is('{') {
		for _, item := range slices.Backward(n.Split(1)) {
			if item.Name == name {
				return item
			}
		}
	}
	return nil
}

// Set makes value a member of the object, and returns the object.
func (n *Node) Set(name string, value *Node) *Node {
	member := *value
	member.Name, member.Key = name, String(name).Raw
	if old := n.Get(name); old != nil {
		*old = member
	} else {
		n.Items = append(n.Items, &member)
	}
	return n
}

// Clone returns an object with the same members, which can be set and deleted without touching
// these. Any other value gives an empty object.
func (n *Node) Clone() *Node {
	clone := Object()
	if n.Is('{') {
		for _, item := range n.Split(1) {
			member := *item
			clone.Items = append(clone.Items, &member)
		}
	}
	return clone
}

// Delete removes an object's members of these names.
func (n *Node) Delete(names ...string) {
	if n.Is('{') {
		n.Items = slices.DeleteFunc(n.Split(1), func(item *Node) bool { return slices.Contains(names, item.Name) })
	}
}

// Bytes returns the value with its edits.
func (n *Node) Bytes() []byte {
	if n == nil {
		return nil
	}
	if !n.split {
		return n.Raw
	}
	return n.appendTo(make([]byte, 0, n.size()))
}

func (n *Node) size() int {
	if !n.split {
		return len(n.Raw)
	}
	size := len("{}")
	for _, item := range n.Items {
		size += len(item.Key) + len(":,") + item.size()
	}
	return size
}

func (n *Node) appendTo(dst []byte) []byte {
	if !n.split {
		return append(dst, n.Raw...)
	}
	dst = append(dst, n.Raw[0])
	for i, item := range n.Items {
		if i > 0 {
			dst = append(dst, ',')
		}
		if n.Is('{') {
			dst = append(append(dst, item.Key...), ':')
		}
		dst = item.appendTo(dst)
	}
	return append(dst, n.Raw[len(n.Raw)-1])
}
