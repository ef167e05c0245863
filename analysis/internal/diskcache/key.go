package diskcache

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
)

// Entry is the place of one derived value. A nil Entry holds nothing.
type Entry struct {
	cache *Cache
	key   []byte
}

// Entry returns the place for a kind of value. inputs must give all that the value depends on.
func (c *Cache) Entry(kind string, inputs func(add func(...[]byte))) *Entry {
	if c == nil {
		return nil
	}
	hash := sha256.New()
	add := func(parts ...[]byte) {
		for _, part := range parts {
			hash.Write(binary.AppendUvarint(nil, uint64(len(part))))
			hash.Write(part)
		}
	}
	add(c.build, []byte(kind))
	inputs(add)
	return &Entry{c, hash.Sum(nil)}
}

// path does not give away the key.
func (e *Entry) path() string {
	name := sha256.Sum256(e.key)
	return filepath.Join(e.cache.dir, fmt.Sprintf("%02d", name[0]%buckets), hex.EncodeToString(name[:]))
}

func (e *Entry) cipher() cipher.AEAD {
	block, _ := aes.NewCipher(e.key) // neither fails for a key of this size
	aead, _ := cipher.NewGCMWithRandomNonce(block)
	return aead
}

// buildIDWithin is how far into an executable the linker puts its build ID, on every system.
const buildIDWithin = 32 << 10

// thisBuild tells the running executable from any other, whatever version they state.
// Its size and time count too, as a build may leave out the ID.
var thisBuild = sync.OnceValues(func() ([]byte, error) {
	path, err := os.Executable()
	if err != nil {
		return nil, err
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	hash := sha256.New()
	fmt.Fprintln(hash, info.Size(), info.ModTime().UnixNano())
	_, err = io.CopyN(hash, file, buildIDWithin)
	return hash.Sum(nil), err
})
