// Package policy reads the one YAML file that configures all three commands.
//
// Errors name the file and the line. They never quote a value, since a policy can hold tokens.
package policy

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/memsweep/memsweep/detectors"
	"github.com/memsweep/memsweep/redact"
)

const (
	// DefaultFile is what the scanners look for in the working folder.
	DefaultFile = ".memsweep.yaml"
	// Version is the newest format that this release reads.
	Version = 1
	// MaxSize is the largest policy, in bytes.
	MaxSize = 1 << 20
)

// Policy is a checked configuration. The zero value is the default.
type Policy struct {
	// Path is the file, and Digest the SHA-256 of its bytes in hex. Both are empty for the default.
	Path   string `yaml:"-"`
	Digest string `yaml:"-"`

	Version int               `yaml:"version"`
	Secrets Secrets           `yaml:"secrets"`
	Servers map[string]Server `yaml:"servers"`
	Data    Data              `yaml:"data"`
}

// Secrets configures the secret detectors and the content guard.
type Secrets struct {
	detectors.Settings `yaml:",inline"`
	ExceptTools        []string `yaml:"exceptTools"`
}

// Data holds the rules for personal data.
type Data struct {
	// Redact is nil when the context guard is off.
	Redact *Redact `yaml:"redact"`
}

// Redact configures the context guard.
type Redact struct {
	redact.Config `yaml:",inline"`
	Agents        []string  `yaml:"agents"`
	Tools         []string  `yaml:"tools"`
	ExceptTools   []string  `yaml:"exceptTools"`
	RestoreTo     []Restore `yaml:"restoreTo"`
}

// Restore is an entry of restoreTo. In the file, a plain string is short for {tool: string}.
type Restore struct {
	Tool         string `yaml:"tool"`
	redact.Grant `yaml:",inline"`
}

// Discover loads the named file or, given no name, [DefaultFile] if there is one.
func Discover(path string) (*Policy, error) {
	if path != "" {
		return Load(path)
	}
	if _, err := os.Lstat(DefaultFile); errors.Is(err, fs.ErrNotExist) {
		return &Policy{}, nil
	}
	return Load(DefaultFile)
}

// Load reads and checks a file.
func Load(path string) (*Policy, error) {
	data, err := Read(path)
	if err != nil {
		return nil, err
	}
	return Parse(path, data)
}

// Read returns the bytes of a file of at most [MaxSize].
func Read(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the policy: %w", err)
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, MaxSize+1))
	if err != nil {
		return nil, fmt.Errorf("cannot read the policy: %w", err)
	}
	if len(data) > MaxSize {
		return nil, fmt.Errorf("%s is larger than %d MiB, the limit for a policy; check that it is the right file", path, MaxSize>>20)
	}
	return data, nil
}

// Parse checks the bytes of the file at path. They are UTF-8, or UTF-16 with a byte order mark.
func Parse(path string, data []byte) (*Policy, error) {
	digest := sha256.Sum256(data)
	p := &Policy{Path: path, Digest: hex.EncodeToString(digest[:])}
	lines, err := decode(data, p)
	if err == nil {
		err = p.validate(lines)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return p, nil
}

// PIIRules returns the rules for personal data: those of data.redact, or else the default ones.
func (p *Policy) PIIRules() ([]detectors.Rule, error) {
	if p.Data.Redact == nil {
		return redact.Config{}.Rules()
	}
	return p.Data.Redact.Rules()
}
