package evidence

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Version is the format of the bundles that this release writes.
const Version = 1

// A bundle is a log with one event a line, and a head that repeats the count and the last hash.
// The chain shows an edit; only the head can show that whole lines were cut from the end.
const logExtension, headExtension = ".jsonl", ".head"

// hashMember ends each line. Its value is the SHA-256 of all the line's bytes before it.
const hashMember = `,"hash":"%x"}` + "\n"

const hashMemberSize = len(hashMember) - len("%x") + 2*sha256.Size

// line is an event as it is written, without its hash.
type line struct {
	Seq   int            `json:"seq"`
	Time  time.Time      `json:"ts"`
	Type  string         `json:"type"`
	JobID string         `json:"jobId"`
	Data  jsontext.Value `json:"data"`
	Prev  string         `json:"prev"`
}

// tip is the end of a chain.
type tip struct {
	Events int    `json:"events"`
	Hash   string `json:"hash"`
}

func origin() tip { return tip{Hash: strings.Repeat("0", 2*sha256.Size)} }

// marshal never gives fewer bytes than before, so the head can be overwritten in place.
func (t tip) marshal() []byte {
	return fmt.Appendf(nil, `{"events":%d,"hash":"%s"}`+"\n", t.Events, t.Hash)
}

func (t tip) next(hash [sha256.Size]byte) tip {
	return tip{Events: t.Events + 1, Hash: fmt.Sprintf("%x", hash)}
}

func (t tip) appendLine(dst []byte, job string, now time.Time, event Event) ([]byte, tip, error) {
	data, err := json.Marshal(event, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return nil, t, err
	}
	const frameSize = 512
	start := len(dst)
	dst = slices.Grow(dst, len(data)+frameSize)
	dst = fmt.Appendf(dst, `{"seq":%d,"ts":"%s","type":"%s","jobId":"%s","data":`, t.Events+1, now.UTC().Format(time.RFC3339Nano), event.Type(), job)
	dst = fmt.Appendf(append(dst, data...), `,"prev":"%s"`, t.Hash)
	hash := sha256.Sum256(dst[start:])
	return fmt.Appendf(dst, hashMember, hash), t.next(hash), nil
}

// follow reads a line, and reports whether it is unedited and the one that comes after t.
func (t tip) follow(text []byte, job string) (line, tip, bool) {
	var read line
	body := text[:max(len(text)-hashMemberSize, 0)]
	hash := sha256.Sum256(body)
	ok := bytes.Equal(text[len(body):], fmt.Appendf(nil, hashMember, hash)) && json.Unmarshal(text, &read) == nil &&
		read.Prev == t.Hash && read.Seq == t.Events+1 && read.JobID == job
	return read, t.next(hash), ok
}

func (l *line) event() (Event, error) {
	switch l.Type {
	case JobStart{}.Type():
		return unmarshal[JobStart](l.Data)
	case Redaction{}.Type():
		return unmarshal[Redaction](l.Data)
	case Rejection{}.Type():
		return unmarshal[Rejection](l.Data)
	case Result{}.Type():
		return unmarshal[Result](l.Data)
	case jobEnd{}.Type():
		return jobEnd{}, nil
	}
	return unknown{name: l.Type}, nil
}

func unmarshal[E Event](data []byte) (Event, error) {
	var event E
	err := json.Unmarshal(data, &event)
	return event, err
}
