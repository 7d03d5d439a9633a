// Package signing signs policies and verifies them, in minisign's format. It is apart from package
// policy so that the scanners link no signature code.
package signing

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"aead.dev/minisign"
	"github.com/google/renameio/v2"

	"github.com/memsweep/memsweep/internal/policy"
)

// Extension is added to a policy's name to name its signature.
const Extension = ".minisig"

// Signature is what a verified signature says.
type Signature struct {
	KeyID string
	// Signed and Expires are zero where the trusted comment does not state them.
	Signed, Expires time.Time
}

// Sign checks the policy at path and writes its signature beside it. A zero expires means never.
func Sign(path string, key minisign.PrivateKey, now, expires time.Time) error {
	data, err := policy.Read(path)
	if err != nil {
		return err
	}
	if _, err := policy.Parse(path, data); err != nil {
		return err
	}
	// The comment is laid out as minisign's own, and the name is escaped so that it adds no field.
	name := strings.Trim(strconv.Quote(filepath.Base(path)), `"`)
	comment := fmt.Sprintf("timestamp:%d\tfile:%s\thashed", now.Unix(), name)
	if !expires.IsZero() {
		comment += fmt.Sprintf("\texpires:%d", expires.Unix())
	}
	hashed := minisign.NewReader(bytes.NewReader(data))
	if _, err := io.Copy(io.Discard, hashed); err != nil {
		return err
	}
	signature := hashed.SignWithComments(key, comment, "signature of a memsweep policy")
	return renameio.WriteFile(path+Extension, signature, 0o600)
}

// Load reads the policy at path once, verifies those bytes and only then parses them. The public
// key is a file, or the key itself in base64.
func Load(path, publicKey string) (*policy.Policy, Signature, error) {
	key, err := readPublicKey(publicKey)
	if err != nil {
		return nil, Signature{}, err
	}
	data, err := policy.Read(path)
	if err != nil {
		return nil, Signature{}, err
	}
	signature, err := verify(path, data, key)
	if err != nil {
		return nil, Signature{}, fmt.Errorf("%s %w; review it, then run: mcp-guard policy sign %s", path, err, path)
	}
	p, err := policy.Parse(path, data)
	return p, signature, err
}

func verify(path string, data []byte, key minisign.PublicKey) (Signature, error) {
	text, err := readText(path + Extension)
	if errors.Is(err, fs.ErrNotExist) {
		return Signature{}, errors.New("is not signed")
	}
	if err != nil {
		return Signature{}, fmt.Errorf("has a signature that cannot be read (%w)", err)
	}
	var parsed minisign.Signature
	switch {
	case parsed.UnmarshalText(text) != nil:
		return Signature{}, errors.New("has a signature that is not in minisign's format")
	case parsed.KeyID != key.ID():
		return Signature{}, fmt.Errorf("was signed by another key (%s, not %s)", keyID(parsed.KeyID), keyID(key.ID()))
	case !minisign.Verify(key, data, text):
		return Signature{}, errors.New("or its signature was altered after signing (a change of line endings counts)")
	}
	signature := Signature{
		KeyID:   keyID(key.ID()),
		Signed:  stated(parsed.TrustedComment, "timestamp:"),
		Expires: stated(parsed.TrustedComment, "expires:"),
	}
	if !signature.Expires.IsZero() && time.Now().After(signature.Expires) {
		return Signature{}, fmt.Errorf("has a signature that expired at %s", signature.Expires.Format(time.RFC3339))
	}
	return signature, nil
}

// stated returns the time that follows a label in a trusted comment.
func stated(comment, label string) time.Time {
	for field := range strings.SplitSeq(comment, "\t") {
		digits, labelled := strings.CutPrefix(field, label)
		if seconds, err := strconv.ParseInt(digits, 10, 64); labelled && err == nil {
			return time.Unix(seconds, 0).UTC()
		}
	}
	return time.Time{}
}
