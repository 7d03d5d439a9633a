// Package scancli is what scan-secrets and import-check share: flags, configuration, the run of a
// scan, and its outputs.
package scancli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/memsweep/memsweep/report"
)

// OutputFlags say where a report goes and what fails the run.
type OutputFlags struct {
	// Format and FailOn are empty unless they were given.
	Format, FailOn string
	Files          []string
	Quiet          bool
}

// NewOutputFlags adds the flags to a command.
func NewOutputFlags(command *cobra.Command) *OutputFlags {
	o := &OutputFlags{}
	var formats, thresholds []string
	for _, format := range report.Formats() {
		formats = append(formats, format.Name)
	}
	for _, threshold := range report.Thresholds() {
		thresholds = append(thresholds, string(threshold))
	}
	Choice(command, &o.Format, "format", "f", "`FORMAT` of stdout", formats)
	Choice(command, &o.FailOn, "fail-on", "", "weakest `TIER` that gives exit code 1", thresholds)
	command.Flags().StringArrayVarP(&o.Files, "output", "o", nil, "also write the report to `FILE` ("+extensions()+"); repeatable")
	command.Flags().BoolVarP(&o.Quiet, "quiet", "q", false, "print no progress and no notes")
	return o
}

// Flags are those of every command that scans.
type Flags struct {
	*OutputFlags
	Config  string
	Exclude []string
	PII     bool
}

// NewFlags adds the flags to a command.
func NewFlags(command *cobra.Command) *Flags {
	f := &Flags{OutputFlags: NewOutputFlags(command)}
	command.Flags().StringVar(&f.Config, "config", "", "read the configuration from `FILE` instead of .memsweep.yaml")
	command.Flags().StringArrayVar(&f.Exclude, "exclude", nil, "leave out what matches `GLOB`; repeatable")
	command.Flags().BoolVar(&f.PII, "pii", false, "look for personal data too")
	return f
}

// Choice adds a flag that takes one of a few words, the first of which is the default.
func Choice(command *cobra.Command, value *string, name, shorthand, usage string, words []string) {
	command.Flags().VarP(&choice{value, words}, name, shorthand, fmt.Sprintf("%s: %s (default), %s", usage, words[0], strings.Join(words[1:], ", ")))
	// This fails only for a flag that does not exist.
	_ = command.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp))
}

type choice struct {
	value *string
	words []string
}

func (c *choice) String() string { return *c.value }

func (c *choice) Type() string { return "string" }

func (c *choice) Set(word string) error {
	if *c.value = strings.ToLower(word); !slices.Contains(c.words, *c.value) {
		return fmt.Errorf("it takes one of %s", strings.Join(c.words, ", "))
	}
	return nil
}

func extensions() string {
	var all []string
	for _, format := range report.Formats() {
		if format.Extensions != nil {
			all = append(all, format.Extensions[0])
		}
	}
	slices.Sort(all)
	return strings.Join(all, ", ")
}
