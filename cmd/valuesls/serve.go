package main

import (
	"context"
	"errors"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/valuesls/valuesls/cmd/valuesls/internal/startup"
	"github.com/valuesls/valuesls/server"
)

func serveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:               "serve",
		Short:             "Run the language server on standard input and output",
		Long:              "Speak the Language Server Protocol on standard input and output. Your editor\nruns this command.",
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              action(serve),
	}
	cmd.Flags().Bool("stdio", false, "changes nothing; many editors pass it")
	return cmd
}

func serve(ctx context.Context, _ []string) error {
	startup.TuneForServer()
	conn := stdio{os.Stdin, os.Stdout}
	os.Stdout = os.Stderr // a library's stray print must not break the protocol
	err := server.Serve(ctx, conn, server.Options{Version: version()})
	if err != nil && !errors.Is(err, context.Canceled) {
		printErrors(err.Error())
		return exitCode(1) // as LSP asks of a session that ends without a shutdown
	}
	return nil
}

type stdio struct {
	io.ReadCloser
	io.Writer
}
