package gateway

import (
	"bytes"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"mime"
	"net/http"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/memsweep/memsweep/internal/gateway/wire"
	"github.com/memsweep/memsweep/internal/jsonwalk"
)

var (
	errNotBase64 = errors.New("it holds a blob that is not base64")
	errNotUTF8   = errors.New("it holds a text blob that is not in UTF-8 or UTF-16")
)

// addBinary lets images, audio and other binary data pass, and masks a blob that is really text.
// The declared type cannot decide that alone: servers call any file they do not know an octet stream.
func (m *masking) addBinary(member *wire.Node, mimeType string) error {
	m.binaries.add(member)
	if member.Name != "blob" || !m.secrets && !m.personal {
		return nil
	}
	content, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(member.Text(), "=\r\n"))
	if err != nil {
		return errNotBase64
	}
	declared := isTextType(mimeType)
	if !declared && !isTextType(http.DetectContentType(content)) && !utf8.Valid(content) {
		return nil
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(encoding.Nop.NewDecoder()), content)
	readable := err == nil && utf8.Valid(text)
	if declared && !readable {
		return errNotUTF8
	}
	m.parts = append(m.parts, &part{data, wire.String(string(text)).Raw, func(masked []byte, changed bool) error {
		if !changed {
			return nil
		}
		if !readable {
			return errNotUTF8 // It cannot be rewritten without damage, nor passed as it is.
		}
		member.Replace(wire.String(base64.StdEncoding.EncodeToString([]byte((&wire.Node{Raw: masked}).Text()))).Raw)
		return nil
	}})
	return nil
}

func isTextType(mimeType string) bool {
	mediaType, _, _ := mime.ParseMediaType(mimeType)
	switch mediaType[strings.LastIndexAny(mediaType, "/+-")+1:] {
	case "json", "jsonl", "ndjson", "xml", "yaml", "toml", "csv", "sql", "javascript", "sh":
		return true
	}
	return strings.HasPrefix(mediaType, "text/")
}

// binaries are the base64 members of a message. Structured content often repeats them. Such a
// copy must escape the detectors as the original does, and must change when the original does.
type binaries struct {
	members []*wire.Node
	// index finds a member by its base64 as it came.
	index map[string]int
	// ticket starts the text that stands in for a copy.
	ticket string
}

func (b *binaries) add(member *wire.Node) {
	if b.index == nil {
		b.index, b.ticket = map[string]int{}, strings.ToLower(rand.Text())+"x"
	}
	b.index[member.Text()] = len(b.members)
	b.members = append(b.members, member)
}

// setAside swaps each copy for a ticket, and returns the parts that had any.
func (b *binaries) setAside(parts []*part) map[*part]bool {
	if len(b.members) == 0 {
		return nil
	}
	copies := map[*part]bool{}
	for _, p := range parts {
		if p.shape != data {
			continue
		}
		swapped := replaceStrings(p.value, func(leaf *jsonwalk.Leaf) []byte {
			key := string(leaf.Path.LastKey())
			if i, ok := b.index[string(leaf.Text)]; ok && (key == "blob" || key == "data") {
				return []byte(b.ticket + strconv.Itoa(i))
			}
			return nil
		})
		if swapped != nil {
			p.value, copies[p] = swapped, true
		}
	}
	return copies
}

// putBack swaps each ticket for its member's base64, as masked.
func (b *binaries) putBack(value []byte) []byte {
	swapped := replaceStrings(value, func(leaf *jsonwalk.Leaf) []byte {
		number, ok := bytes.CutPrefix(leaf.Text, []byte(b.ticket))
		i, err := strconv.Atoi(string(number))
		if !ok || err != nil {
			return nil
		}
		return b.members[i].Raw[1 : len(b.members[i].Raw)-1]
	})
	if swapped == nil {
		return value
	}
	return swapped
}

// replaceStrings rewrites the strings of a document for which replace gives other contents.
// It returns nil if there are none.
func replaceStrings(doc []byte, replace func(*jsonwalk.Leaf) []byte) (out []byte) {
	done := 0
	// A document that cannot be walked is refused by the masking that follows.
	_ = jsonwalk.Walk(doc, func(leaf *jsonwalk.Leaf) bool {
		if leaf.Kind == jsonwalk.String {
			if contents := replace(leaf); contents != nil {
				out, done = append(append(out, doc[done:leaf.Start]...), contents...), leaf.Start+len(leaf.Raw)
			}
		}
		return true
	})
	if out == nil {
		return nil
	}
	return append(out, doc[done:]...)
}
