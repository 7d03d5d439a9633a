package files

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/memsweep/memsweep/sources"
)

// walker lists the files of a source, and accounts for whatever else it meets.
type walker struct {
	*run
	visit func(entry)
	// roots holds the real paths of the named files and folders.
	roots map[string]bool
}

func (r *run) walk(ctx context.Context, visit func(entry)) {
	w := walker{run: r, visit: visit, roots: map[string]bool{}}
	type root struct{ path, real string }
	var roots []root
	for _, path := range r.Paths {
		resolved := path
		if path != Stdin {
			resolved = RealPath(path)
		}
		if !w.roots[resolved] {
			w.roots[resolved] = true
			roots = append(roots, root{path, resolved})
		}
	}
	stores := map[string]bool{}
	for _, path := range r.Stores {
		stores[path] = true
	}
	for _, root := range roots {
		w.named(ctx, entry{path: root.path, named: true, store: stores[root.path]}, root.real)
	}
	for _, path := range r.Found {
		w.met(path)
	}
}

// RealPath returns the absolute path without links or, if it leads nowhere, as far as it is known.
func RealPath(path string) string {
	if !filepath.IsAbs(path) {
		if folder, err := os.Getwd(); err == nil {
			path = folder + string(filepath.Separator) + path
		}
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}

func (w *walker) named(ctx context.Context, file entry, resolved string) {
	if file.path == Stdin {
		file.piped = true
		w.visit(file)
		return
	}
	info, err := os.Stat(file.path)
	// Cleaning gives a file one name in every report, unless ".." follows a link.
	if clean := filepath.Clean(file.path); err == nil && clean != file.path && clean != Stdin && RealPath(clean) == resolved {
		file.path = clean
	}
	switch {
	case err != nil:
		w.fail(file.path, err)
	case info.IsDir():
		w.folder(ctx, file.path, resolved)
	case info.Mode().IsRegular():
		file.size = info.Size()
		w.visit(file)
	case info.Mode()&fs.ModeNamedPipe != 0:
		file.piped = true
		w.visit(file)
	default:
		w.fail(file.path, errors.New("this is a device or a socket; name a file or a folder, or pipe the data to -"))
	}
}

func (w *walker) folder(ctx context.Context, folder, resolvedFolder string) {
	children, err := os.ReadDir(folder)
	if err != nil {
		w.fail(folder, err)
	}
	for _, child := range children {
		if ctx.Err() != nil {
			return
		}
		path, resolved := join(folder, child.Name()), join(resolvedFolder, child.Name())
		switch kind := child.Type(); {
		case w.roots[resolved]:
		case kind.IsDir() && w.sink.Excludes(path):
			w.skip(path, sources.ExcludedReason)
		case kind.IsDir() && child.Name() == "objects" && filepath.Base(folder) == ".git":
			w.skip(path, "Git history is not read")
		case kind.IsDir():
			w.folder(ctx, path, resolved)
		case kind&fs.ModeSymlink != 0:
			w.link(path, resolved)
		default:
			w.met(path)
		}
	}
}

// met deals with a file that the user did not name.
func (w *walker) met(path string) {
	switch info, err := os.Stat(path); {
	case err != nil:
		w.failListed(path, err)
	case !info.Mode().IsRegular():
		w.skip(path, "device, pipe or socket")
	default:
		w.visit(entry{path: path, size: info.Size()})
	}
}

func (w *walker) link(path, absolute string) {
	target, err := filepath.EvalSymlinks(absolute)
	if err != nil {
		w.skip(path, "link that leads nowhere")
		return
	}
	for !w.roots[target] {
		parent := filepath.Dir(target)
		if parent == target {
			w.skip(path, "link that leads outside the paths given; name it to have it read")
			return
		}
		target = parent
	}
	// The target is accounted for under its own name.
}

// join is like [filepath.Join] but leaves the folder as it is, and never returns [Stdin].
func join(folder, name string) string {
	switch {
	case folder == "." && name != Stdin:
		return name
	case os.IsPathSeparator(folder[len(folder)-1]):
		return folder + name
	}
	return folder + string(filepath.Separator) + name
}
