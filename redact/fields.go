package redact

import (
	"strings"
	"unicode"

	"github.com/memsweep/memsweep/detectors/pii"
	"github.com/memsweep/memsweep/internal/wildcard"
)

// fields is the checked form of [Config.Fields].
type fields struct {
	personal bool
	globs    []string
}

// field is what a key or a column's name says of the values under it.
type field struct {
	// kind is set if they are masked. It is an index into the call's kinds, from 1.
	kind uint16
	// reference says that they are order numbers or the like.
	reference bool
}

func (f *fields) covers(name string) bool {
	return f.personal && isPersonal(name) || len(f.globs) > 0 && wildcard.Any(f.globs, unify(name))
}

// concerns reports whether there is a name, and it gives its values a [field].
func (f *fields) concerns(name []byte) bool {
	return name != nil && (pii.IsReference(name) || f.covers(string(name)))
}

// classifier judges the names of one call, and remembers them since every row repeats them.
type classifier struct {
	fields *fields
	seen   map[string]*judgedName
	last   *judgedName
	kinds  []string
}

type judgedName struct {
	name string
	field
	// next came after it last time. Rows repeat their keys in order, which spares the look-up.
	next *judgedName
}

func (c *classifier) classify(name []byte) field {
	previous := c.last
	if previous != nil && previous.next != nil && previous.next.name == string(name) {
		c.last = previous.next
	} else if c.last = c.lookUp(name); previous != nil {
		previous.next = c.last
	}
	return c.last.field
}

func (c *classifier) lookUp(name []byte) *judgedName {
	const mostRemembered = 4096
	if found := c.seen[string(name)]; found != nil {
		return found
	}
	found := &judgedName{name: string(name), field: field{reference: pii.IsReference(name)}}
	if c.fields.covers(found.name) {
		found.kind = c.index(keyKind(found.name))
	}
	if c.seen == nil || len(c.seen) == mostRemembered {
		c.seen = map[string]*judgedName{}
	}
	c.seen[found.name] = found
	return found
}

func (c *classifier) index(kind string) uint16 {
	if len(c.kinds) >= maxKinds {
		kind = otherKind
	}
	for i, known := range c.kinds {
		if known == kind {
			return uint16(i + 1)
		}
	}
	c.kinds = append(c.kinds, kind)
	return uint16(len(c.kinds))
}

// keyKind keeps a key that may itself be an address or a number out of its placeholders' name.
func keyKind(key string) string {
	const mostDigits = 2
	digits := 0
	for _, r := range key {
		if unicode.IsDigit(r) {
			digits++
		}
	}
	if digits > mostDigits || strings.ContainsAny(key, "@＠") {
		return otherKind
	}
	return kindOf(key)
}
