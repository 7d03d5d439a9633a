package gateway

import (
	"errors"
	"sync"
	"time"
)

const maxSessionsPerCaller = 1000

var (
	errNoSession       = errors.New("the session has ended or is not this caller's; open a new one")
	errTooManySessions = errors.New("the caller has too many sessions; end some, or wait for them to expire")
)

// seatKey names an HTTP session. As it holds the caller, a session id is of no use to another.
// The id is empty for the caller's requests under the revision that has no sessions.
type seatKey struct{ caller, id string }

// seat is an HTTP session with its expiry.
type seat struct {
	*session
	key seatKey
	// The mutex of seats guards these.
	busy      int
	idleSince time.Time
	expiry    *time.Timer
}

// connected reports whether the client has opened the session and not ended it.
func (s *seat) connected() bool {
	for range s.front.Sessions() {
		return true
	}
	return false
}

// seats are the open HTTP sessions.
type seats struct {
	gateway   *Gateway
	mu        sync.Mutex
	taken     map[seatKey]*seat
	perCaller map[string]int
}

// take finds a session or, if it may, opens it. The session does not expire before leave.
func (t *seats) take(key seatKey, mayOpen bool) (*seat, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	s := t.taken[key]
	switch {
	case s != nil:
	case !mayOpen:
		return nil, errNoSession
	case t.perCaller[key.caller] >= maxSessionsPerCaller:
		return nil, errTooManySessions
	default:
		s = &seat{session: t.gateway.newSession(key.caller, key.id), key: key}
		s.expiry = time.AfterFunc(t.gateway.options.SessionTimeout, func() { t.expire(s) })
		t.taken[key] = s
		t.perCaller[key.caller]++
	}
	s.busy++
	return s, nil
}

func (t *seats) leave(s *seat) {
	t.mu.Lock()
	defer t.mu.Unlock()
	s.busy--
	if t.taken[s.key] == s {
		s.idleSince = time.Now()
		s.expiry.Reset(t.gateway.options.SessionTimeout)
	}
}

func (t *seats) expire(s *seat) {
	t.removeIf(s, func() bool { return s.busy == 0 && time.Since(s.idleSince) >= t.gateway.options.SessionTimeout })
}

func (t *seats) remove(s *seat) { t.removeIf(s, func() bool { return true }) }

func (t *seats) removeIf(s *seat, due func() bool) {
	t.mu.Lock()
	removed := t.taken[s.key] == s && due()
	if removed {
		delete(t.taken, s.key)
		t.perCaller[s.key.caller]--
		s.expiry.Stop()
	}
	t.mu.Unlock()
	if removed {
		s.close()
	}
}
