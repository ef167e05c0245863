package worker

import (
	"bufio"
	"bytes"
	"encoding/gob"
	"io"

	"github.com/valuesls/valuesls/analysis/internal/charts"
	"github.com/valuesls/valuesls/analysis/internal/gotemplate"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/render"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Each request gets one response.
type request struct {
	// Template is that of a deploy tool. If it is set, nothing else is.
	Template *gotemplate.Job

	Chart    uint64
	Prepared *render.Prepared // sent when the worker asks for it
	Job      render.Job
	Values   packedValue
	// IncludedByValues names the definitions that templates within the values or the defaults include.
	IncludedByValues []string
}

type response struct {
	NeedsChart bool
	Result     render.Result
	Template   gotemplate.Result
}

// A header is a request without the text of any file. The texts follow it as they are, since gob would copy a chart's megabytes several times.
type header struct {
	Request request
	// Defaults describes those of the job. It is nil if they are the same as in the last job.
	Defaults *fileHeader
	// Files describes those of the chart and each subchart, in the order of [charts.Bundle.Walk].
	Files [][]fileHeader
}

type fileHeader struct {
	Name string
	Size int
	// Values spares the worker parsing a values.yaml again.
	Values *packedValue
}

func headerOf(name string, text []byte) fileHeader {
	h := fileHeader{Name: name, Size: len(text)}
	if name == valuesFile {
		if parsed, err := charts.ReadDefaults(text, release.Helm3); err == nil {
			h.Values = new(pack(parsed))
		}
	}
	return h
}

const valuesFile = "values.yaml"

// A stream is one end of the pipes between a workspace and a worker. One goroutine may read while another writes.
type stream struct {
	in      *bufio.Reader
	out     *bufio.Writer
	decoder *gob.Decoder
	encoder *gob.Encoder

	defaults []byte // of the last job
}

// pipeSize is what a pipe holds on Linux.
const pipeSize = 64 << 10

func newStream(in io.Reader, out io.Writer) *stream {
	s := &stream{in: bufio.NewReaderSize(in, pipeSize), out: bufio.NewWriterSize(out, pipeSize)}
	s.decoder, s.encoder = gob.NewDecoder(s.in), gob.NewEncoder(s.out)
	return s
}

// send writes a message, and then the texts.
func (s *stream) send(message any, texts ...[]byte) error {
	if err := s.encoder.Encode(message); err != nil {
		return err
	}
	for _, text := range texts {
		_, _ = s.out.Write(text) // Flush returns the error
	}
	return s.out.Flush()
}

// sendRequest takes the files out of r.Prepared.
func (s *stream) sendRequest(r request) error {
	h, texts := header{Request: r}, [][]byte{}
	h.Request.Job.Defaults = nil
	if r.Template == nil && !bytes.Equal(r.Job.Defaults, s.defaults) {
		s.defaults = r.Job.Defaults
		h.Defaults, texts = new(headerOf(valuesFile, s.defaults)), append(texts, s.defaults)
	}
	if r.Prepared != nil {
		r.Prepared.Bundle.Walk(func(b *charts.Bundle) {
			var files []fileHeader
			for name, text := range b.Files {
				files, texts = append(files, headerOf(name, text)), append(texts, text)
			}
			h.Files, b.Files = append(h.Files, files), nil
		})
	}
	return s.send(h, texts...)
}

func (s *stream) receiveRequest() (r request, err error) {
	var h header
	if err = s.decoder.Decode(&h); err != nil {
		return r, err
	}
	read := func(file fileHeader) []byte {
		text := make([]byte, file.Size)
		if err == nil {
			_, err = io.ReadFull(s.in, text)
		}
		if err == nil && file.Values != nil {
			charts.RememberDefaults(text, file.Values.unpack().(values.Map))
		}
		return text
	}
	if h.Defaults != nil {
		s.defaults = read(*h.Defaults)
	}
	r = h.Request
	r.Job.Defaults = s.defaults
	if r.Prepared != nil {
		r.Prepared.Bundle.Walk(func(b *charts.Bundle) {
			b.Files = map[string][]byte{}
			for _, file := range shift(&h.Files) {
				b.Files[file.Name] = read(file)
			}
		})
	}
	return r, err
}

func (s *stream) receiveResponse() (reply response, err error) {
	err = s.decoder.Decode(&reply)
	return reply, err
}
