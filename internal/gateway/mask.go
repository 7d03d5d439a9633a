package gateway

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/memsweep/memsweep/internal/evidence"
	"github.com/memsweep/memsweep/internal/gateway/wire"
	"github.com/memsweep/memsweep/internal/jsonwalk"
	"github.com/memsweep/memsweep/redact"
)

// masking is one message on its way to a client. Its parts are masked together, so that a name
// found under a field in one is also masked in the others.
type masking struct {
	*scope
	parts    []*part
	binaries binaries
	// counts has the placeholders by kind, and found the secrets by detector.
	counts, found map[string]int
}

// part is one JSON value of a message.
type part struct {
	shape shape
	value []byte
	// put writes the value back. It is called for every part, changed or not.
	put func(masked []byte, changed bool) error
}

// mask rewrites the node in place. After an error, nothing of it may be passed on.
func (sc *scope) mask(node *wire.Node, as shape) (*masking, error) {
	m := &masking{scope: sc}
	err := m.collect(node, as, 0)
	if err == nil {
		err = m.apply()
	}
	if err != nil {
		return nil, fmt.Errorf("the answer of server %s was withheld: %w", sc.server.Name(), err)
	}
	return m, nil
}

// collect finds the parts of a node.
func (m *masking) collect(node *wire.Node, as shape, depth int) error {
	container := node.Is('{') || node.Is('[')
	switch {
	case depth > jsonwalk.MaxDepth:
		return jsonwalk.ErrTooDeep
	case as == unknown:
		m.addUnder(node.Key, node, func(masked *wire.Node) { *node = *masked })
	case as == data && node.Name == "values":
		m.addUnder(wire.String(m.valuesOf).Raw, node, func(masked *wire.Node) { node.Replace(masked.Raw) })
	case as == uri && node.Is('"'):
		m.addURI(node)
	case as == definition && container:
		for _, item := range node.Split(wire.AllLevels) {
			m.addKey(item)
			if err := m.collect(item, definition, depth+1); err != nil {
				return err
			}
		}
	case as == definition, as == prose && !container:
		if node.Is('"') {
			m.add(node, as)
		}
	case as == eachData:
		for _, item := range node.Split(1) {
			m.add(item, data)
		}
	case as < resultShape || !container:
		m.add(node, data)
	case node.Is('['):
		for _, item := range node.Split(blockDepth) {
			if err := m.collect(item, as, depth+1); err != nil {
				return err
			}
		}
	default:
		return m.collectMembers(node, as, depth)
	}
	return nil
}

func (m *masking) collectMembers(object *wire.Node, as shape, depth int) error {
	binary, err := binaryMember(object, as)
	if err != nil {
		return err
	}
	object.Items = slices.DeleteFunc(object.Split(1), func(member *wire.Node) bool { return memberShape(as, member.Name) == dropped })
	for _, member := range object.Items {
		if as == metaShape && isReserved(member.Name) {
			m.addKey(member)
		}
		if member == binary {
			err = m.addBinary(member, object.Get("mimeType").Text())
		} else {
			err = m.collect(member, memberShape(as, member.Name), depth+1)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (m *masking) add(node *wire.Node, as shape) {
	node.Replace(node.Raw)
	m.parts = append(m.parts, &part{as, node.Raw, func(masked []byte, _ bool) error {
		node.Replace(masked)
		return nil
	}})
}

func (m *masking) addKey(member *wire.Node) {
	if member.Key != nil {
		m.parts = append(m.parts, &part{definition, member.Key, func(masked []byte, _ bool) error {
			member.Key = masked
			return nil
		}})
	}
}

// addUnder masks a value as the one member of an object, so that fields see the key.
func (m *masking) addUnder(key []byte, value *wire.Node, put func(masked *wire.Node)) {
	alone := slices.Concat([]byte("{"), key, []byte(":"), value.Raw, []byte("}"))
	m.parts = append(m.parts, &part{data, alone, func(masked []byte, changed bool) error {
		if !changed {
			return nil
		}
		object, err := wire.Parse(masked)
		if err == nil {
			put(object.Split(1)[0])
		}
		return err
	}})
}

// apply masks secrets first, so that none enters the vault, from where it could be restored.
func (m *masking) apply() error {
	copies := m.binaries.setAside(m.parts)
	masked := make([]redact.Part, len(m.parts))
	for i, p := range m.parts {
		masked[i] = redact.Part{Data: p.value, JSON: true, NoFields: p.shape != data, NoKnown: p.shape == definition}
		if m.secrets {
			if err := m.conceal(&masked[i].Data); err != nil {
				return err
			}
		}
		if m.vault != nil && !m.personal {
			masked[i].Data = redact.Defuse(masked[i].Data)
		}
	}
	if m.personal {
		var err error
		if m.counts, err = m.vault.MaskAll(masked); err != nil {
			return err
		}
	}
	for i, p := range m.parts {
		changed := !bytes.Equal(p.value, masked[i].Data)
		p.value = masked[i].Data
		if !copies[p] {
			if err := p.put(p.value, changed); err != nil {
				return err
			}
		}
	}
	for p := range copies {
		if err := p.put(m.binaries.putBack(p.value), true); err != nil {
			return err
		}
	}
	return nil
}

func (m *masking) conceal(value *[]byte) error {
	concealed, found, err := m.guard.Conceal(*value)
	if err != nil || len(found) == 0 {
		return err
	}
	if !jsonwalk.Looks(*value) {
		concealed = wire.String(string(concealed)).Raw // A user's pattern matched a bare number.
	}
	if m.found == nil {
		m.found = map[string]int{}
	}
	for detector, count := range found {
		m.found[detector] += count
	}
	*value = concealed
	return nil
}

// events returns the evidence of what was masked. A nil masking has none.
func (m *masking) events() []evidence.Event {
	if m == nil || len(m.counts)+len(m.found) == 0 {
		return nil
	}
	return []evidence.Event{evidence.Redaction{Tool: m.label, Counts: m.counts, Secrets: m.found}}
}
