package terminal

import (
	"os"

	"golang.org/x/sys/windows"
)

// enableANSI makes a Windows console interpret ANSI sequences.
func enableANSI(f *os.File) bool {
	var mode uint32
	console := windows.Handle(f.Fd())
	return windows.GetConsoleMode(console, &mode) == nil &&
		windows.SetConsoleMode(console, mode|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING) == nil
}
