package cli

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// flagError words a flag's error without the value, which may be a password that no rule knows.
// The error of a flag's own Set method must not quote the value either.
func flagError(command *cobra.Command, err error) error {
	var (
		unknown *pflag.NotExistError
		invalid *pflag.InvalidValueError
		missing *pflag.ValueRequiredError
		problem string
	)
	switch {
	case errors.As(err, &unknown) && unknown.GetSpecifiedShortnames() != "":
		problem = "unknown flag -" + unknown.GetSpecifiedName()
	case errors.As(err, &unknown):
		problem = "unknown flag --" + flagName(unknown.GetSpecifiedName())
	case errors.As(err, &missing):
		problem = fmt.Sprintf("--%s needs a value", missing.GetFlag().Name)
	case errors.As(err, &invalid):
		problem = fmt.Sprintf("invalid value for --%s: %s", invalid.GetFlag().Name, expectation(invalid))
	default:
		problem = "a flag is misspelled"
	}
	return fmt.Errorf("%s; see '%s --help'", problem, command.CommandPath())
}

// flagName cuts off whatever was typed onto the end of a flag's name.
func flagName(typed string) string {
	if end := strings.IndexFunc(typed, func(r rune) bool { return r != '-' && (r < 'a' || r > 'z') }); end >= 0 {
		return typed[:end] + "…"
	}
	return typed
}

func expectation(invalid *pflag.InvalidValueError) string {
	var number *strconv.NumError
	switch kind := invalid.GetFlag().Value.Type(); {
	case kind == "bool":
		return "it takes true or false"
	case kind == "duration":
		return "it takes a duration, such as 30s"
	case errors.As(invalid, &number):
		return "it takes a whole number"
	}
	return invalid.Unwrap().Error()
}

// unknownCommand replaces cobra's message, which quotes the argument.
func unknownCommand(command *cobra.Command) error {
	var names []string
	for _, sub := range command.Commands() {
		if sub.IsAvailableCommand() {
			names = append(names, sub.Name())
		}
	}
	if names == nil {
		return fmt.Errorf("unexpected argument; see '%s --help'", command.CommandPath())
	}
	return fmt.Errorf("unknown command; '%s' has %s", command.CommandPath(), strings.Join(names, ", "))
}
