package scancli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/memsweep/memsweep/internal/cli"
	"github.com/memsweep/memsweep/internal/inspect"
	"github.com/memsweep/memsweep/internal/policy"
	"github.com/memsweep/memsweep/report"
)

// Configure loads the named configuration, or else the working folder's, and makes the process
// mask its messages by it.
func Configure(p *cli.Process, path string, pii bool) (*policy.Policy, *inspect.Inspector, error) {
	config, err := policy.Discover(path)
	if err != nil {
		return nil, nil, err
	}
	scope := inspect.Scope{Loose: true}
	if pii {
		if scope.Extra, err = config.PIIRules(); err != nil {
			return nil, nil, fmt.Errorf("%s: %w", config.Path, err)
		}
	}
	inspector, err := inspect.New(config.Secrets.Settings, scope)
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", config.Path, err)
	}
	p.MaskWith(inspector.Mask)
	return config, inspector, nil
}

// LoadReport reads the JSON report at path, or on stdin for "-".
func LoadReport(p *cli.Process, path string, masker report.Masker) (*report.Report, error) {
	input := p.Stdin
	if path != "-" {
		file, err := os.Open(path)
		if cause := (*fs.PathError)(nil); errors.As(err, &cause) {
			return nil, fmt.Errorf("cannot read the report %s: %w; check the path", path, cause.Err)
		}
		defer file.Close()
		input = file
	}
	r, err := report.Load(input, masker)
	if err != nil {
		return nil, fmt.Errorf("cannot read the report %s: %w", path, err)
	}
	return r, nil
}
