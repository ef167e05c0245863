// Package textfile replaces the text of a user's file and keeps the rest:
// its encoding, mode and owner, and the symbolic links that lead to it.
package textfile

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

// ErrChanged reports that a file no longer holds the text that was analysed.
var ErrChanged = errors.New("it changed while it was being checked")

// Decode returns the contents of a file as UTF-8. A byte order mark stays, as a character.
func Decode(data []byte) []byte {
	if text, err := encodingOf(data).NewDecoder().Bytes(data); err == nil {
		return text
	}
	return data
}

// Encode returns text in the encoding of original.
func Encode(text, original []byte) ([]byte, error) {
	enc := encodingOf(original)
	if again, err := enc.NewEncoder().Bytes(Decode(original)); err != nil || !bytes.Equal(again, original) {
		return nil, errors.New("it is not valid UTF-16, so rewriting it would lose characters")
	}
	return enc.NewEncoder().Bytes(text)
}

func encodingOf(data []byte) encoding.Encoding {
	switch {
	case bytes.HasPrefix(data, []byte{0xff, 0xfe}):
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case bytes.HasPrefix(data, []byte{0xfe, 0xff}):
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}
	return encoding.Nop
}

// Replace changes the text of path from before to after, in one step. On any error the file is as it was.
func Replace(path string, before, after []byte) error {
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	info, err := statWritable(path)
	if err != nil {
		return err
	}
	original, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if !bytes.Equal(Decode(original), before) {
		return ErrChanged
	}
	data, err := Encode(after, original)
	if err != nil {
		return err
	}
	temp, err := os.CreateTemp(filepath.Dir(path), ".valuesls-fix-")
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	if err := writeAndClose(temp, data, info); err != nil {
		return err
	}
	// Syncing can take long enough for an editor to save.
	if now, err := os.ReadFile(path); err != nil || !bytes.Equal(now, original) {
		return cmp.Or(err, ErrChanged)
	}
	return os.Rename(temp.Name(), path)
}

// statWritable returns an error for a read-only file, which a rename would replace regardless.
func statWritable(path string) (fs.FileInfo, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if info.Mode().Perm()&0o222 == 0 {
		return nil, errors.New("it is read-only")
	}
	f, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return nil, err
	}
	return info, f.Close()
}

// writeAndClose writes data to f, and gives f the owner and mode of like.
func writeAndClose(f *os.File, data []byte, like fs.FileInfo) error {
	_, err := f.Write(data)
	keepOwner(f, like)
	return cmp.Or(err, f.Chmod(like.Mode()), f.Sync(), f.Close())
}
