package report

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"hash"
)

// Fingerprint is the first 96 bits of an HMAC-SHA256. Without the key it confirms no guess.
// Baselines store fingerprints, so the way in which they are made must never change.
type Fingerprint [12]byte

func (f Fingerprint) String() string { return hex.EncodeToString(f[:]) }

// repeat derives the id of the nth finding that has this one.
func (f Fingerprint) repeat(n uint32) Fingerprint {
	sum := sha256.Sum256(binary.BigEndian.AppendUint32(f[:], n))
	return Fingerprint(sum[:len(f)])
}

// Key makes fingerprints. It is immutable and safe for concurrent use.
type Key struct{ secret []byte }

// NewKey returns the key for a secret of any length.
func NewKey(secret string) *Key { return &Key{[]byte(secret)} }

// RandomKey returns a key that no other run has.
func RandomKey() *Key { return NewKey(rand.Text()) }

// ID names the key in a report.
func (k *Key) ID() string { return k.Fingerprinter().Of("key id").String() }

// Fingerprinter returns a fingerprinter for one goroutine.
func (k *Key) Fingerprinter() *Fingerprinter {
	return &Fingerprinter{mac: hmac.New(sha256.New, k.secret)}
}

// Fingerprinter computes fingerprints without allocating. It is not safe for concurrent use.
type Fingerprinter struct {
	mac     hash.Hash
	message []byte
}

// The first byte of a message keeps the uses of a key apart.
const (
	secretDomain = 's'
	idDomain     = 'i'
	partsDomain  = 'p'
)

// Secret returns the [Finding.Secret] of a value.
func (p *Fingerprinter) Secret(value []byte) Fingerprint {
	p.message = append(append(p.message[:0], secretDomain), value...)
	return p.sum()
}

// Identity is all that goes into a finding's id. It holds unmasked text.
type Identity struct {
	// SourceKind is the kind of source, not its name, so that a database may move.
	SourceKind string
	// Table is the table's name or the file's path.
	Table string
	// RowKey is empty where the record has no key that lasts: a ctid, rowid or line number moves.
	RowKey          []byte
	Field, Detector string
	Secret          Fingerprint
}

// ID returns the [Finding.ID] of an identity. [Report.Finish] tells equal identities apart.
func (p *Fingerprinter) ID(of *Identity) Fingerprint {
	m := append(p.message[:0], idDomain)
	m = appendPart(appendPart(appendPart(m, of.SourceKind), of.Table), of.RowKey)
	p.message = append(appendPart(appendPart(m, of.Field), of.Detector), of.Secret[:]...)
	return p.sum()
}

// Of returns the fingerprint of a list of strings.
func (p *Fingerprinter) Of(parts ...string) Fingerprint {
	p.message = append(p.message[:0], partsDomain)
	for _, part := range parts {
		p.message = appendPart(p.message, part)
	}
	return p.sum()
}

func (p *Fingerprinter) sum() Fingerprint {
	p.mac.Reset()
	p.mac.Write(p.message)
	p.message = p.mac.Sum(p.message[:0])
	return Fingerprint(p.message)
}

func appendPart[T string | []byte](message []byte, part T) []byte {
	return append(binary.AppendUvarint(message, uint64(len(part))), part...)
}
