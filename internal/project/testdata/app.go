// This program is built as a module of its own.
package main

import (
	"fmt"
	"log"
	"os"

	"github.com/memsweep/memsweep/detectors"
	"github.com/memsweep/memsweep/guard"
	"github.com/memsweep/memsweep/redact"
)

func main() {
	g, err := guard.New(detectors.Settings{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(g.CheckWrite(guard.Write{Content: os.Args[1]}))

	redactor, err := redact.New(redact.Config{})
	if err != nil {
		log.Fatal(err)
	}
	masked, _, err := redactor.NewVault(nil).Mask([]byte(os.Args[1]))
	fmt.Println(string(masked), err)
}
