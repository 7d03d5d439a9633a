// Command import-check looks for credentials in the files that AI agents load as instructions or
// memory, and gives the verdict that the guard would give when they are imported.
package main

import (
	"github.com/spf13/cobra"

	"github.com/memsweep/memsweep/internal/agentfiles"
	"github.com/memsweep/memsweep/internal/cli"
	"github.com/memsweep/memsweep/internal/cli/scancli"
	"github.com/memsweep/memsweep/sources"
	"github.com/memsweep/memsweep/sources/files"
)

func main() { cli.Main(newRootCommand) }

func newRootCommand(p *cli.Process) *cobra.Command {
	command := &cobra.Command{
		Use:   "import-check [flags] [PATH...]",
		Short: "Check agents' instruction files for credentials",
		Long: `Check agents' instruction files for credentials, before they are imported into memory.

With no PATH, it finds the instruction, memory, skill and MCP configuration files under the
working folder, and follows what they include. A PATH is a file, a folder or - for stdin.

Exit codes: 0 nothing reached --fail-on, 1 something did, 2 wrong usage or something was not read.`,
		Example: `  import-check
  import-check notes.md docs/
  import-check --fail-on loose -o import-check.sarif`,
		Args: cobra.ArbitraryArgs,
	}
	flags := scancli.NewFlags(command)
	command.RunE = func(command *cobra.Command, paths []string) error {
		job, err := flags.Prepare(p)
		if err != nil {
			return err
		}
		job.Stateless = true
		var source sources.Source = agentfiles.Project{}
		if len(paths) > 0 {
			source = &files.Source{Paths: paths, Stdin: p.Stdin}
		}
		return job.Run(command.Context(), paths, source)
	}
	return command
}
