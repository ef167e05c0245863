package rpc

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strconv"

	"github.com/valuesls/valuesls/internal/lazyregexp"
)

// maxFrame bounds a message, far above the largest file that is checked.
const maxFrame = 128 << 20

var (
	errNoLength = errors.New("the message has no valid Content-Length header")
	errTooLarge = errors.New("the message is larger than " + strconv.Itoa(maxFrame>>20) + " MiB")

	// The header may follow other text on its line: what is left of a frame whose length was wrong.
	lengthHeader = lazyregexp.New(`(?i)content-length:[ \t]*([0-9]{1,18})[ \t]*\r?\n$`)
)

// readFrame returns the body of the next message. After errNoLength and errTooLarge, reading can go on.
func readFrame(in *bufio.Reader) ([]byte, error) {
	length, err := readHeader(in)
	if err != nil {
		return nil, err
	}
	if length > maxFrame {
		if _, err := io.CopyN(io.Discard, in, length); err != nil {
			return nil, err
		}
		return nil, errTooLarge
	}
	body := make([]byte, length)
	_, err = io.ReadFull(in, body)
	return body, err
}

func readHeader(in *bufio.Reader) (length int64, err error) {
	for started := false; ; {
		line, err := readLineEnd(in)
		switch {
		case err != nil:
			return 0, err
		case len(bytes.TrimSpace(line)) > 0:
			started = true
			if m := lengthHeader.FindSubmatch(line); m != nil {
				length, _ = strconv.ParseInt(string(m[1]), 10, 64) // 18 digits always fit
			}
		case length > 0:
			return length, nil
		case started:
			return 0, errNoLength
		}
	}
}

// readLineEnd reads a line of any length, and returns enough of its end to hold a header.
func readLineEnd(in *bufio.Reader) ([]byte, error) {
	const keep = 128
	var end []byte
	for {
		part, err := in.ReadSlice('\n')
		end = append(end, part...)
		end = end[max(0, len(end)-keep):]
		if !errors.Is(err, bufio.ErrBufferFull) {
			return end, err
		}
	}
}
