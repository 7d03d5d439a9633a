package wire

import (
	"bytes"
	"iter"
)

// A message is validated once, as it arrives. The functions here only find the ends of its values,
// which is many times quicker than the decoder, and so must be given valid JSON.

// split returns the items of an object or array, split so many levels deep.
func split(container []byte, levels int) (nodes []*Node) {
	for key, value := range items(container) {
		node := &Node{Name: unquote(key), Key: key, Raw: value}
		if levels != 1 {
			node.Split(levels - 1)
		}
		nodes = append(nodes, node)
	}
	return nodes
}

// items yields the keys and values of an object, or nil and each element of an array.
func items(container []byte) iter.Seq2[[]byte, []byte] {
	return func(yield func(key, value []byte) bool) {
		if container[0] != '{' && container[0] != '[' {
			return
		}
		rest := container[1 : len(container)-1]
		next := func() (value []byte) {
			rest = bytes.TrimLeft(rest, " \t\r\n,:")
			size, _ := measure(rest)
			value, rest = rest[:size:size], rest[size:]
			return value
		}
		for value := next(); len(value) > 0; value = next() {
			var key []byte
			if container[0] == '{' {
				key, value = value, next()
			}
			if !yield(key, value) {
				return
			}
		}
	}
}

// CountValues returns about how many values valid JSON holds, at any depth.
func CountValues(doc []byte) int {
	_, values := measure(doc)
	return values
}

// measure returns the size of the value that text starts with, and about how many values it holds.
func measure(text []byte) (size, values int) {
	for depth := 0; size < len(text); size++ {
		switch text[size] {
		case '"':
			if size = closingQuote(text, size); depth == 0 {
				return size + 1, values
			}
		case '{', '[':
			depth, values = depth+1, values+1
		case '}', ']':
			if depth--; depth == 0 {
				return size + 1, values
			}
		case ',':
			if depth == 0 {
				return size, values
			}
			values++
		case ' ', '\t', '\r', '\n':
			if depth == 0 {
				return size, values
			}
		}
	}
	return size, values
}

func closingQuote(text []byte, at int) int {
	for {
		at += 1 + bytes.IndexByte(text[at+1:], '"')
		slashes := 0
		for text[at-1-slashes] == '\\' {
			slashes++
		}
		if slashes%2 == 0 {
			return at
		}
	}
}
