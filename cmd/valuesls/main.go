// Valuesls checks Helm values, from the command line or as a language server.
//
// Run "valuesls help" for its commands.
//
// Each command has a file of its name, such as check.go. The other files are shared:
//   - main.go chooses the exit status, interrupt.go handles signals, and root.go assembles the commands.
//   - flags.go defines the flags that several commands take, and input.go reads standard input and pipes.
//   - invocation.go opens the workspace and finds the files to work on. workspace.go chooses its folders.
//   - archive.go tells whether a named archive is the chart to check, and since.go finds the files that a change reaches.
//   - arguments.go repeats the arguments, for advice that names another command.
//   - fixall.go applies fixes to many files until none is left.
//
// Package internal/report formats the results, and internal/startup does what must come before main.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"strings"

	"github.com/valuesls/valuesls/analysis"
	"github.com/valuesls/valuesls/cmd/valuesls/internal/terminal"
)

// An exitCode is an error that ends the program without a further message.
type exitCode int

const (
	exitFindings exitCode = 1
	exitFailure  exitCode = 2
)

func (e exitCode) Error() string { return fmt.Sprint("exit status ", int(e)) }

func main() {
	err := run()
	if code, ok := errors.AsType[exitCode](err); ok {
		os.Exit(int(code))
	}
	if errors.Is(err, context.Canceled) {
		err = errors.New("interrupted")
	}
	if err != nil {
		printErrors(strings.Split(err.Error(), "\n")...)
		os.Exit(int(exitFailure))
	}
}

func run() error {
	log.SetOutput(io.Discard) // Helm warns there, and may repeat a secret
	// Every first diagnostic waits for a worker to start, so a worker skips cobra's set-up.
	if len(os.Args) == 2 && os.Args[1] == "worker" {
		return analysis.RunWorker(os.Stdin, os.Stdout)
	}
	cmd, err := rootCommand().ExecuteContextC(interruptible())
	if isUsageError(err) {
		printErrors(strings.Join(strings.Fields(err.Error()), " "))
		fmt.Fprintf(os.Stderr, "Run '%s --help' for usage.\n", cmd.CommandPath())
		return exitFailure
	}
	return err
}

// printErrors prints each reason for a failure on standard error.
func printErrors(reasons ...string) {
	for _, reason := range reasons {
		fmt.Fprintln(os.Stderr, "valuesls:", terminal.Escape(reason))
	}
}

// output writes a command's result. A write error, such as a full disk, fails the command.
func output(text string) error {
	if _, err := os.Stdout.WriteString(text); err != nil {
		return fmt.Errorf("cannot write the output: %w", withoutPath(err))
	}
	return nil
}

// withoutPath strips the operation and absolute path from a file system error.
func withoutPath(err error) error {
	if e, ok := errors.AsType[*os.PathError](err); ok {
		return e.Err
	}
	if e, ok := errors.AsType[*os.LinkError](err); ok {
		return e.Err
	}
	return err
}
