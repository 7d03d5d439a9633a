// Command scan-secrets finds credentials in agents' memory stores, and never shows one.
package main

import (
	"github.com/spf13/cobra"

	"github.com/memsweep/memsweep/internal/cli"
)

func main() { cli.Main(newRootCommand) }

func newRootCommand(p *cli.Process) *cobra.Command {
	root := scanCommand(p)
	root.PersistentPreRunE = refuseAddressesInFlags
	root.AddCommand(renderCommand(p), planCommand(p), detectorsCommand(p))
	return root
}
