package main

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/memsweep/memsweep/internal/cli"
	"github.com/memsweep/memsweep/sources"
	"github.com/memsweep/memsweep/sources/files"
	"github.com/memsweep/memsweep/sources/postgres"
)

// targets are the SOURCE arguments by kind. An address may hold a password and is never printed.
type targets struct {
	paths, addresses []string
	// found are the paths that --agents adds. Unlike those that were typed, they may be empty.
	found []string
}

func (t targets) allPaths() []string { return slices.Concat(t.paths, t.found) }

func sortTargets(args []string) targets {
	var t targets
	for _, arg := range args {
		if path, ok := sqlitePath(arg); ok {
			t.paths = append(t.paths, path)
		} else if !isAddress(arg) {
			t.paths = append(t.paths, arg)
		} else if !slices.Contains(t.addresses, arg) {
			t.addresses = append(t.addresses, arg)
		}
	}
	return t
}

// databaseURL takes its value for a path only if the file exists, since a path is printed.
func databaseURL(value string) targets {
	if _, ok := sqlitePath(value); ok || exists(value) {
		return sortTargets([]string{value})
	}
	return targets{addresses: []string{value}}
}

func isAddress(arg string) bool {
	return !exists(arg) && postgres.IsAddress(arg)
}

// refuseAddressesInFlags catches a flag that lacks its value and has taken the source instead.
// Errors print the values of flags, and a mistyped address may be beyond masking.
func refuseAddressesInFlags(command *cobra.Command, _ []string) (err error) {
	command.Flags().Visit(func(flag *pflag.Flag) {
		values := []string{flag.Value.String()}
		if list, ok := flag.Value.(pflag.SliceValue); ok {
			values = list.GetSlice()
		}
		if slices.ContainsFunc(values, isAddress) {
			err = fmt.Errorf("--%s is followed by a database address; give the flag its own value", flag.Name)
		}
	})
	return err
}

// sqlitePath reads the forms in which ORMs name a SQLite file: sqlite:///relative.db,
// sqlite:////absolute.db and file:./relative.db.
func sqlitePath(arg string) (string, bool) {
	for _, scheme := range []string{"sqlite:///", "sqlite+aiosqlite:///", "file:"} {
		if rest, ok := strings.CutPrefix(arg, scheme); ok && !exists(arg) {
			path, _, _ := strings.Cut(rest, "?")
			return path, exists(path)
		}
	}
	return "", false
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// open makes one source of all the paths, because that one reads each file once.
func (t targets) open(p *cli.Process) []sources.Source {
	var all []sources.Source
	for _, address := range t.addresses {
		all = append(all, postgres.New(address))
	}
	if paths := t.allPaths(); len(paths) > 0 {
		all = append(all, &files.Source{Paths: paths, Stores: t.paths, Stdin: p.Stdin, OpenSQLite: openSQLite})
	}
	return all
}
