package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// readStdin returns standard input if args ask for it, and otherwise nil.
func (w *workspaceFlags) readStdin(ctx context.Context, args []string) ([]byte, error) {
	switch asked := slices.Contains(args, "-"); {
	case !asked && w.stdinName == "":
		return nil, nil
	case !asked || len(args) > 1:
		return nil, errors.New("to read standard input, give - as the only path")
	case w.stdinName == "":
		return nil, errors.New("the path - needs --stdin-filename, which decides the chart")
	case slices.Contains(w.values, "-"):
		return nil, errors.New("standard input cannot be both the path and a -f file")
	}
	return readStream(ctx, "-")
}

// valuesFiles resolves the -f files. As in Helm, one may be "-" or a pipe, such as <(sops -d ...).
// Those can be read only once, so their text is returned, under a made-up path.
func (w *workspaceFlags) valuesFiles(ctx context.Context) (paths []string, piped map[string][]byte, err error) {
	piped = map[string][]byte{}
	for i, name := range w.values {
		var path string
		if name == "-" || isPipe(name) {
			if path, err = filepath.Abs(fmt.Sprintf("(piped %d).yaml", i+1)); err == nil {
				piped[path], err = readStream(ctx, name)
			}
		} else {
			path, err = resolvePath(name)
		}
		if err != nil {
			return nil, nil, err
		}
		paths = append(paths, path)
	}
	return paths, piped, nil
}

func isPipe(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode()&fs.ModeNamedPipe != 0
}

// maxStreamSize only bounds memory: the analysis has its own, lower, limit and explains it.
const maxStreamSize = 256 << 20

// readStream reads a pipe, or standard input for "-", to its end or until ctx ends.
func readStream(ctx context.Context, name string) ([]byte, error) {
	var data []byte
	done := make(chan error, 1)
	go func() {
		f, err := os.Stdin, error(nil)
		if name != "-" {
			f, err = os.Open(name)
		}
		if err == nil {
			data, err = io.ReadAll(io.LimitReader(f, maxStreamSize))
			_ = f.Close()
		}
		done <- err
	}()
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case err := <-done:
		if err == nil && len(data) == maxStreamSize {
			err = fmt.Errorf("it is larger than the limit of %d MiB", maxStreamSize>>20)
		}
		if err != nil {
			return nil, fmt.Errorf("cannot read %s: %w", name, withoutPath(err))
		}
		return data, nil
	}
}
