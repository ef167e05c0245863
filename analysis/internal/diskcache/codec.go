package diskcache

import "encoding/binary"

// Codec writes values, or reads them back. One function describes a type for both directions, by passing
// the address of each field. Unlike gob, it takes unexported fields, and keeps shared and cyclic pointers.
// The format is that of one build.
type Codec struct {
	Reading bool

	data    []byte
	err     error
	texts   []string       // that have been read
	numbers map[string]int // of the texts that have been written
}

// Fail gives up the entry.
func (c *Codec) Fail(err error) { c.err = err }

type integer interface {
	~int | ~int32 | ~int64 | ~uint8 | ~uint16 | ~uint64
}

// Int codes a number.
func Int[T integer](c *Codec, n *T) {
	if !c.Reading {
		c.data = binary.AppendUvarint(c.data, uint64(*n))
		return
	}
	read, size := binary.Uvarint(c.data)
	if size <= 0 {
		panic("the entry ends too soon")
	}
	*n, c.data = T(read), c.data[size:]
}

// Number writes n and returns it, or returns the one that it reads.
func (c *Codec) Number(n int) int {
	Int(c, &n)
	return n
}

// Bools codes up to 63 flags.
func (c *Codec) Bools(flags ...*bool) {
	bits := 0
	for i, flag := range flags {
		if *flag {
			bits |= 1 << i
		}
	}
	if bits = c.Number(bits); c.Reading {
		for i, flag := range flags {
			*flag = bits&(1<<i) != 0
		}
	}
}

// Bytes codes data. What it reads keeps the whole entry in memory.
func (c *Codec) Bytes(data *[]byte) {
	if size := c.Number(len(*data)); c.Reading {
		*data, c.data = c.data[:size:size], c.data[size:]
	} else {
		c.data = append(c.data, *data...)
	}
}

// Text codes a string. One that is repeated is held once.
func Text[T ~string](c *Codec, text *T) {
	if c.Reading {
		n := c.Number(0)
		if n == len(c.texts) {
			var data []byte
			c.Bytes(&data)
			c.texts = append(c.texts, string(data))
		}
		*text = T(c.texts[n])
		return
	}
	if n, known := c.numbers[string(*text)]; known {
		c.Number(n)
		return
	}
	if c.numbers == nil {
		c.numbers = map[string]int{}
	}
	c.numbers[string(*text)] = c.Number(len(c.numbers))
	c.Bytes(new([]byte(*text)))
}

// Texts codes a list of strings.
func (c *Codec) Texts(texts *[]string) { Slice(c, texts, func(text *string) { Text(c, text) }) }

// length codes that of a slice or map. It returns -1 for nil.
func (c *Codec) length(n int, isNil bool) int {
	if isNil {
		n = -1
	}
	return c.Number(n+1) - 1
}

// Slice codes a slice, whose items code describes.
func Slice[S ~[]T, T any](c *Codec, items *S, code func(*T)) {
	if n := c.length(len(*items), *items == nil); c.Reading && n >= 0 {
		*items = make(S, n)
	}
	for i := range *items {
		code(&(*items)[i])
	}
}

// Map codes a map, whose values code describes.
func Map[K ~string, V any](c *Codec, table *map[K]V, code func(*V)) {
	n := c.length(len(*table), *table == nil)
	if !c.Reading {
		for key, value := range *table {
			Text(c, &key)
			code(&value)
		}
		return
	}
	if n >= 0 {
		*table = make(map[K]V, n)
	}
	for range n {
		var (
			key   K
			value V
		)
		Text(c, &key)
		code(&value)
		(*table)[key] = value
	}
}

// Owned codes a pointer that is not nil, and the only one to its value.
func Owned[T any](c *Codec, p **T, code func(*T)) {
	if c.Reading {
		*p = new(T)
	}
	code(*p)
}

// Shared numbers the values of a type that several pointers may lead to. The zero value is ready for one entry.
type Shared[T any] struct {
	all     []*T
	numbers map[*T]int
}

// Add numbers a value that both the writer and the reader have, and add in the same order.
func (s *Shared[T]) Add(p *T) {
	if s.numbers == nil {
		s.numbers = map[*T]int{}
	}
	s.all = append(s.all, p)
	s.numbers[p] = len(s.all)
}

// Code codes a pointer, which may be nil, and its value if that is new.
func (s *Shared[T]) Code(c *Codec, p **T, code func(*T)) {
	next := len(s.all) + 1
	if c.Reading {
		n := c.Number(0)
		if n == next {
			s.all = append(s.all, new(T))
			code(s.all[n-1])
		}
		if n > 0 {
			*p = s.all[n-1]
		}
		return
	}
	if n := s.numbers[*p]; n > 0 || *p == nil {
		c.Number(n)
		return
	}
	c.Number(next)
	s.Add(*p)
	code(*p)
}
