package agentfiles

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/memsweep/memsweep/sources/files"
)

// maxIncluder is the size of the largest file whose includes are followed.
const maxIncluder = 64 << 20

var errIncluderSize = fmt.Errorf("it is larger than %d MiB, so its includes were not followed; name the files to check", maxIncluder>>20)

func (d *discovery) followIncludes(ctx context.Context, file place) {
	parse := parserFor(file.logical)
	if parse == nil {
		return
	}
	text, err := readText(file.real)
	// Any other fault is reported when the file itself is read.
	if errors.Is(err, errIncluderSize) {
		files.Fail(d.sink, d.name(file.real), err)
	}
	// Agents differ on what a path is relative to.
	bases := []string{filepath.Dir(file.logical), filepath.Dir(file.real), d.projectOf(file.logical)}
	followed := map[include]bool{}
	for _, include := range parse(text) {
		if !followed[include] && ctx.Err() == nil {
			followed[include] = true
			d.follow(ctx, file, bases, include)
		}
	}
}

func (d *discovery) follow(ctx context.Context, from place, bases []string, include include) {
	outside, found := "", false
	for _, spelling := range include.spellings() {
		for i, base := range bases {
			// The project's folder is a fallback, unless it is the only base that the syntax has.
			if isProject := i == len(bases)-1; isProject && found && !include.fromProject {
				break
			}
			path := filepath.Join(base, spelling)
			if filepath.IsAbs(spelling) {
				path = files.RealPath(spelling)
			}
			switch {
			case strings.HasPrefix(spelling, "~/"):
				outside = spelling
			case within(d.root, path):
				found = d.include(ctx, path, include) || found
			case filepath.IsAbs(spelling):
				outside = spelling
			case i == 0:
				outside = d.name(path)
			}
		}
		if found {
			return
		}
	}
	switch source := d.name(from.real); {
	case outside != "":
		d.skip(outside, "included by "+source+", but outside the checked folder")
	case strings.HasPrefix(include.path, "./") || strings.HasPrefix(include.path, "../"):
		if d.first(source, "note "+include.path) {
			d.sink.Note(source, "includes "+include.path+", which does not exist")
		}
	}
}

// include adds what lies at a path inside the checked folder, and reports whether there is anything.
func (d *discovery) include(ctx context.Context, path string, include include) bool {
	if include.glob && strings.ContainsAny(include.path, "*?[{") {
		// A malformed pattern matches nothing, for the agent too.
		matches, _ := doublestar.Glob(os.DirFS(d.root), d.name(path), doublestar.WithNoFollow(), doublestar.WithFilesOnly())
		include.glob = false
		for _, match := range matches {
			if !inDependency(match) || inDependency(include.path) {
				d.include(ctx, filepath.Join(d.root, match), include)
			}
		}
		return len(matches) > 0
	}
	target, err := filepath.EvalSymlinks(path)
	switch {
	case errors.Is(err, fs.ErrPermission):
		if d.first(path, "fail") {
			files.Fail(d.sink, d.name(path), err)
		}
	case err != nil:
		return false
	case !within(d.root, target):
		d.skip(d.name(path), "link that leads outside the checked folder")
	case !isFolder(target):
		// With the folder resolved, a link to a parent cannot make ever longer names for one file.
		d.file(ctx, place{filepath.Join(files.RealPath(filepath.Dir(path)), filepath.Base(path)), target})
	case include.folder:
		d.folder(ctx, place{path, target}, reach{all: true})
	}
	return true
}

func inDependency(path string) bool {
	for name := range strings.SplitSeq(path, "/") {
		if isDependencyFolder(name, false) {
			return true
		}
	}
	return false
}

// projectOf returns the folder that holds the dot-folder in which a file lies, or else the root.
func (d *discovery) projectOf(path string) string {
	for folder := filepath.Dir(path); len(folder) > len(d.root); folder = filepath.Dir(folder) {
		if strings.HasPrefix(filepath.Base(folder), ".") {
			return filepath.Dir(folder)
		}
	}
	return d.root
}

// configuredNames returns the file names that the settings in a folder's child make agents read.
func (d *discovery) configuredNames(folder place, child string) []string {
	var names []string
	for _, setting := range nameSettings {
		if setting.folder != child {
			continue
		}
		if path := files.RealPath(filepath.Join(folder.real, child, setting.file)); within(d.root, path) {
			text, _ := readText(path) // The file is read again for its own sake, and fails then.
			names = append(names, settingValues(text, setting.key)...)
		}
	}
	return names
}

// readText returns the text of a regular file, and nothing for any other.
func readText(path string) (string, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil || !info.Mode().IsRegular():
		return "", err
	case info.Size() > maxIncluder:
		return "", errIncluderSize
	}
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return "", err
	}
	defer file.Close()
	text, err := io.ReadAll(transform.NewReader(file, unicode.BOMOverride(transform.Nop)))
	return string(text), err
}
