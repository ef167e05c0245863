package remote

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/valuesls/valuesls/internal/lazyregexp"
)

// defaultCatalog is datreeio/CRDs-catalog.
const defaultCatalog = "https://raw.githubusercontent.com/datreeio/CRDs-catalog/main"

// noCatalog is the setting that turns the catalogue off.
const noCatalog = "none"

const catalogLayout = "{{.Group}}/{{.ResourceKind}}_{{.ResourceAPIVersion}}.json"

var (
	catalogField = lazyregexp.New(`\{\{ *\.(\w+) *\}\}`)
	// A template chooses the kind, and must not thereby choose another address.
	wellFormedKind = lazyregexp.New(`^[a-z0-9-]+(\.[a-z0-9-]+)+/v\d[a-z0-9]*/[A-Za-z][A-Za-z0-9-]*$`)
)

// CatalogURL returns where a catalogue keeps the schema of a kind, or "" if it cannot have one. The catalogue
// is the URL of its top folder, or one with kubeconform's fields in it. An empty one is the default.
func CatalogURL(catalog, group, version, kind string) string {
	if catalog == noCatalog || !wellFormedKind.MatchString(group+"/"+version+"/"+kind) {
		return ""
	}
	if catalog = cmp.Or(catalog, defaultCatalog); !catalogField.MatchString(catalog) {
		catalog = strings.TrimSuffix(catalog, "/") + "/" + catalogLayout
	}
	firstLabel, _, _ := strings.Cut(group, ".")
	fields := map[string]string{
		"Group": group, "ResourceKind": strings.ToLower(kind), "ResourceAPIVersion": version, "KindSuffix": "-" + firstLabel + "-" + version,
	}
	return catalogField.ReplaceAllStringFunc(catalog, func(field string) string {
		return cmp.Or(fields[catalogField.FindStringSubmatch(field)[1]], field)
	})
}

// SchemaPath returns the file that holds a schema once it is downloaded, or "" if there is no cache.
func (c *Cache) SchemaPath(url string) string {
	if c.dir == "" {
		return ""
	}
	return filepath.Join(c.dir, schemaFile(url))
}

// IsAbsent reports whether a catalogue had nothing at url when it was last asked.
func (c *Cache) IsAbsent(url string) bool {
	_, err := os.Stat(filepath.Join(c.dir, absenceFile(url)))
	return c.dir != "" && err == nil
}

func absenceFile(url string) string { return strings.TrimSuffix(schemaFile(url), ".json") + ".absent" }

// catalogTime is short, since a firewall may drop the requests to a catalogue that the user never chose.
const catalogTime = 20 * time.Second

// FetchFromCatalog downloads the schema of a kind, and reports whether the cache lacked it as it is now.
// That the catalogue has none is no error.
func (c *Cache) FetchFromCatalog(ctx context.Context, url string) (isNew bool, err error) {
	limit := min(c.limits.time, catalogTime)
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	before, _ := c.Schema(url)
	err = c.fetchSchema(ctx, url)
	if _, isAbsent := errors.AsType[notFoundError](err); isAbsent {
		_, err = c.store(absenceFile(url), nil)
		return false, err
	}
	if err != nil {
		return false, fmt.Errorf("cannot download the schema %s: %w", redact(url), plainErrorWithin(ctx, limit, err))
	}
	now, _ := c.Schema(url)
	return !bytes.Equal(before, now), nil
}

// DescribeURL returns an address without its credentials.
func DescribeURL(url string) string { return redact(url) }
