package inspect

import (
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/memsweep/memsweep/detectors"
)

type allowEntry struct {
	detector, glob string
	regex          *regexp.Regexp
}

func allowEntries(settings []detectors.Allow) ([]allowEntry, error) {
	entries := make([]allowEntry, len(settings))
	for i, allow := range settings {
		var err error
		if entries[i], err = newAllowEntry(allow); err != nil {
			return nil, fmt.Errorf("secrets.allow[%d]: %w", i, err)
		}
	}
	return entries, nil
}

func newAllowEntry(allow detectors.Allow) (entry allowEntry, err error) {
	entry = allowEntry{detector: allow.Detector, glob: strings.TrimPrefix(allow.Path, "./")}
	switch {
	case allow.Detector == "" && allow.Regex == "" && allow.Path == "":
		return entry, errors.New("the entry would allow everything; give it a detector, a regex or a path")
	case !doublestar.ValidatePattern(entry.glob):
		return entry, errors.New("the path is not a valid glob")
	case allow.Regex == "":
		return entry, nil
	}
	if entry.regex, err = detectors.CompileRegex(allow.Regex); err == nil && entry.regex.MatchString("") {
		err = errors.New("the regex matches the empty string, so it would allow everything")
	}
	return entry, err
}

// Allowed reports whether an allow entry accepts the hit. The path is empty outside files.
func (in *Inspector) Allowed(hit *Hit, path string) bool {
	for _, entry := range in.allow {
		if (entry.detector == "" || entry.detector == hit.Match.Rule.Name) &&
			(entry.glob == "" || coversPath(entry.glob, path)) &&
			(entry.regex == nil || entry.regex.Match(hit.Match.Whole(hit.Text))) {
			return true
		}
	}
	return false
}

// coversPath matches a glob to a file's path or, if the glob has no slash, to its name.
func coversPath(glob, file string) bool {
	if file == "" {
		return false
	}
	file = path.Clean(filepath.ToSlash(file))
	switch {
	case !strings.Contains(glob, "/"):
		file = path.Base(file)
	case strings.HasSuffix(glob, "/"):
		glob += "**"
	}
	return doublestar.MatchUnvalidated(glob, file)
}
