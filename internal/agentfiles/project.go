package agentfiles

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/memsweep/memsweep/sources"
	"github.com/memsweep/memsweep/sources/files"
)

// Project is the source of the agents' files under the working folder, and of all that they
// include. It reads nothing outside that folder. A file goes by its real path, and is read once.
type Project struct{}

// discovery is the state of one search.
type discovery struct {
	sink  sources.Sink
	root  string
	found []string
	// seen holds what has been dealt with, which ends cycles.
	seen map[visit]bool
}

// place is a file or folder as an agent names it, and where that really is. Both are absolute.
type place struct{ logical, real string }

func (p place) child(name string) place {
	return place{filepath.Join(p.logical, name), filepath.Join(p.real, name)}
}

// visit identifies a piece of work: what is done at a path.
type visit struct{ path, purpose string }

// reach says which files of a folder count.
type reach struct {
	all      bool
	markdown bool
	// names come from the project's settings.
	names []string
}

// Read implements [sources.Source].
func (Project) Read(ctx context.Context, sink sources.Sink) {
	d := &discovery{sink: sink, root: files.RealPath("."), seen: map[visit]bool{}}
	d.folder(ctx, place{d.root, d.root}, reach{all: isProjectPath(d.root + "/")})
	(&files.Source{Found: d.found}).Read(ctx, sink)
}

func (d *discovery) first(path, purpose string) bool {
	key := visit{path, purpose}
	seen := d.seen[key]
	d.seen[key] = true
	return !seen
}

func (d *discovery) folder(ctx context.Context, folder place, counts reach) {
	if ctx.Err() != nil || counts.all && !d.first(folder.real, "all") {
		return
	}
	if name := d.name(folder.real); name != "." && d.sink.Excludes(name) {
		d.skip(name, sources.ExcludedReason)
		return
	}
	children, err := os.ReadDir(folder.real)
	if err != nil && d.first(folder.real, "fail") {
		files.Fail(d.sink, d.name(folder.real), err)
	}
	workspace := folder.logical == d.root
	for _, child := range children {
		workspace = workspace || slices.Contains(workspaceFiles, child.Name())
		counts.names = append(slices.Clip(counts.names), d.configuredNames(folder, child.Name())...)
	}
	for _, child := range children {
		name, at := child.Name(), folder.child(child.Name())
		isLink := child.Type()&fs.ModeSymlink != 0
		if (child.IsDir() || isLink) && isDependencyFolder(name, counts.all) {
			d.sink.Excludes(d.name(at.real)) // A glob that names this folder is no mistake.
			continue
		}
		below := func() reach {
			return reach{counts.all || isProjectPath(at.logical+"/"), workspace && name == "memory", counts.names}
		}
		if child.IsDir() {
			d.folder(ctx, at, below())
			continue
		}
		wanted := counts.all || counts.markdown && hasSuffixFold(name, ".md") || isProjectPath(at.logical) ||
			slices.Contains(workspaceFiles, name) || slices.Contains(counts.names, name)
		switch {
		case isLink && (wanted || leadsToProjectPath(name)):
			d.link(ctx, at, wanted, below())
		case wanted:
			d.file(ctx, at)
		}
	}
}

// link follows a link to a file that is wanted, or to a folder that may hold some.
func (d *discovery) link(ctx context.Context, link place, wanted bool, counts reach) {
	target, err := filepath.EvalSymlinks(link.real)
	switch {
	case err != nil:
		d.skip(d.name(link.real), "link that leads nowhere")
	case !within(d.root, target):
		d.skip(d.name(link.real), "link that leads outside the checked folder")
	case !isFolder(target):
		if wanted {
			d.file(ctx, place{link.logical, target})
		}
	case within(target, link.real): // A cycle.
	case counts.all || d.first(target, "as "+filepath.Base(link.logical)):
		d.folder(ctx, place{link.logical, target}, counts)
	}
}

// file adds a file and what it includes.
func (d *discovery) file(ctx context.Context, file place) {
	name := d.name(file.real)
	if d.first(file.real, "read") {
		d.found = append(d.found, name)
	}
	if ctx.Err() == nil && !d.sink.Excludes(name) && d.first(file.real, "includes of "+file.logical) {
		d.followIncludes(ctx, file)
	}
}

func (d *discovery) skip(name, reason string) {
	if d.first(name, "skip") {
		d.sink.Skip(&sources.Table{Kind: sources.File, Source: name}, reason)
	}
}

// name returns a path as reports give it.
func (d *discovery) name(path string) string {
	name, err := filepath.Rel(d.root, path)
	switch {
	case err != nil:
		return path
	case name == files.Stdin:
		return "./" + name
	}
	return name
}

func within(folder, path string) bool {
	return path == folder || strings.HasPrefix(path, strings.TrimSuffix(folder, "/")+"/")
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
