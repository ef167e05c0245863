package source

import (
	"bytes"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

// decode returns data as UTF-8. It converts the UTF-16 that PowerShell writes
// and that Helm reads, and keeps the byte order mark as a character.
func decode(data []byte) []byte {
	if enc := utf16Of(data); enc != nil {
		if text, err := enc.NewDecoder().Bytes(data); err == nil {
			return text
		}
	}
	return data
}

func utf16Of(data []byte) encoding.Encoding {
	switch {
	case bytes.HasPrefix(data, []byte{0xff, 0xfe}):
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case bytes.HasPrefix(data, []byte{0xfe, 0xff}):
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}
	return nil
}
