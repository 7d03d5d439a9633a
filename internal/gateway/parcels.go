package gateway

import (
	"bytes"
	"context"
	"crypto/rand"
	"io"
	"net"
	"sync"

	"github.com/memsweep/memsweep/internal/gateway/wire"
)

const (
	// minParcel is the size from which a result goes around the SDK.
	minParcel    = 64 << 10
	ticketPrefix = `{"memsweep/parcel":"`
)

// parcels carry large results around the SDK, which would validate each once more on stdio and twice
// on HTTP, at about the cost of all else that the gateway does. The SDK sends a ticket in its place,
// and the transport swaps the two.
type parcels struct {
	mu       sync.Mutex
	byTicket map[string][]byte
}

// wrap returns what to give the SDK. A parcel is kept until ctx ends, as it does once a call is answered.
func (p *parcels) wrap(ctx context.Context, result []byte) []byte {
	if len(result) < minParcel {
		return result
	}
	ticket := ticketPrefix + rand.Text() + `"}`
	result = wire.OneLine(result)
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.byTicket == nil {
		p.byTicket = map[string][]byte{}
	}
	p.byTicket[ticket] = result
	context.AfterFunc(ctx, func() { p.take([]byte(ticket)) })
	return []byte(ticket)
}

func (p *parcels) take(ticket []byte) []byte {
	p.mu.Lock()
	defer p.mu.Unlock()
	result := p.byTicket[string(ticket)]
	delete(p.byTicket, string(ticket))
	return result
}

// write sends what the SDK has encoded, with its ticket, if it has one, swapped for the result.
func (p *parcels) write(w io.Writer, encoded []byte) error {
	pieces := net.Buffers{encoded}
	if start := bytes.LastIndex(encoded, []byte(ticketPrefix)); start >= 0 {
		end := start + bytes.IndexByte(encoded[start:], '}') + 1
		if result := p.take(encoded[start:end]); result != nil {
			pieces = net.Buffers{encoded[:start], result, encoded[end:]}
		}
	}
	_, err := pieces.WriteTo(w)
	return err
}
