package manifest

import (
	"strconv"
	"strings"
	"sync"

	"github.com/valuesls/valuesls/analysis/internal/kube"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/internal/lazyregexp"
)

// Output is the parsed text that one template gave. Most outlive many renders,
// so it remembers what has been worked out about it. It is safe for concurrent use.
type Output struct {
	// CRDs are the definitions among its objects.
	CRDs []*kube.CRD
	// HasCustom reports that it holds a custom resource.
	HasCustom bool

	documents []*document
}

// InvalidYAML is a document of the output that is not an object.
type InvalidYAML struct {
	Reason string
	Near   string // the lines of output around the error
}

type document struct {
	text         string
	object       values.Map // nil if it is invalid
	holdsCustom  bool
	invalid      *InvalidYAML
	crds         []*kube.CRD // that it defines. The object then lacks its spec.
	contents     func() *contents
	repeatedKeys func() []values.Path

	mu       sync.Mutex
	verdicts map[judge]kube.Verdict
}

// Parse reads the output of the template at path.
func Parse(path, text string) *Output { return (*Output)(nil).Reparse(path, text) }

// Reparse is like [Parse], and takes over the documents that are the same as in o, which may be nil.
// A template may print a hundred objects, of which a change reaches one.
func (o *Output) Reparse(path, text string) *Output {
	known := map[string]*document{}
	if o != nil {
		for _, d := range o.documents {
			known[d.text] = d
		}
	}
	parsed := &Output{}
	for _, text := range splitDocuments(text) {
		d := known[text]
		if d == nil {
			d = parseDocument(path, text)
		}
		if d != nil {
			parsed.documents, parsed.CRDs = append(parsed.documents, d), append(parsed.CRDs, d.crds...)
			parsed.HasCustom = parsed.HasCustom || d.holdsCustom
		}
	}
	return parsed
}

// parseDocument returns nil for a document without content.
func parseDocument(path, text string) *document {
	d := &document{text: text, crds: crdsIn(path, text)}
	if len(d.crds) > 0 {
		text = withoutSpec(text)
	}
	object, err := kube.Decode([]byte(text))
	switch {
	case err != nil:
		d.invalid = invalidYAML(text, err)
	case len(object) == 0:
		return nil
	case !values.Truthy(object["kind"]) || !values.Truthy(object["apiVersion"]):
		d.invalid = &InvalidYAML{Reason: "an object has no kind or apiVersion"}
	default:
		d.object, d.holdsCustom = object, kube.HoldsCustom(object)
		d.contents = sync.OnceValue(func() *contents { return indexContents(object) })
		d.repeatedKeys = sync.OnceValue(func() []values.Path { return repeatedKeysIn(text) })
	}
	return d
}

// ParsedSize estimates the memory that [Parse] takes for text.
func ParsedSize(text string) int {
	const perLine = 250
	if strings.Contains(text, "\nkind: CustomResourceDefinition") {
		return len(text) // a CRD stays text
	}
	return len(text) + perLine*strings.Count(text, "\n")
}

// splitDocuments cuts where Helm does, without its regular expression, which is slow on megabytes of CRDs.
func splitDocuments(text string) (documents []string) {
	for document := range strings.SplitSeq("\n"+strings.TrimSpace(text), "\n---") {
		if document = strings.TrimSpace(document); document != "" {
			documents = append(documents, document)
		}
	}
	return documents
}

var crdKind = lazyregexp.New(`kind["']?\s*:\s*["']?CustomResourceDefinition`)

func crdsIn(path, document string) []*kube.CRD {
	if !crdKind.MatchString(document) {
		return nil
	}
	return kube.ScanCRDs([]byte(document), path)
}

// withoutSpec spares parsing a CRD's schema. Values reach its metadata alone.
func withoutSpec(crd string) string {
	head, _, _ := strings.Cut(crd, "\nspec:")
	for _, key := range []string{"apiVersion:", "kind:", "metadata:"} {
		if !strings.Contains("\n"+head, "\n"+key) {
			return crd
		}
	}
	return head
}

// Whole returns the object with all its fields. That takes parsing for a CRD, which otherwise lacks its spec.
func (o Object) Whole() Object {
	if text := o.crdText(); text != "" {
		if whole, err := kube.Decode([]byte(text)); err == nil {
			o.Value = whole
		}
	}
	return o
}

// SameAs reports whether two objects are equal, and a CRD's spec is written alike. Either may be the zero value.
func (o Object) SameAs(other Object) bool {
	return values.Equal(o.Value, other.Value) && o.crdText() == other.crdText()
}

func (o Object) crdText() string {
	if o.Kind() != "CustomResourceDefinition" || o.Value["spec"] != nil || len(o.document.crds) == 0 {
		return ""
	}
	return o.document.text
}

var yamlError = lazyregexp.New(`line (\d+): (.*)`)

func invalidYAML(document string, err error) *InvalidYAML {
	match := yamlError.FindStringSubmatch(err.Error())
	if match == nil {
		return &InvalidYAML{Reason: "the output is not a map of fields"}
	}
	lines := strings.Split(document, "\n")
	line, _ := strconv.Atoi(match[1])
	// The reader's line can be off by one either way.
	from, to := min(max(line-2, 0), len(lines)), min(line+1, len(lines))
	return &InvalidYAML{Reason: match[2], Near: strings.Join(lines[from:to], "\n")}
}

// Validate has the objects judged now, so that several outputs can be judged at once.
func (o *Output) Validate(v *kube.Validator) {
	for _, d := range o.documents {
		if d.object != nil {
			d.validate(v)
		}
	}
}

// Each calls object or invalid for each document in turn. file is Helm's name for the template.
func (o *Output) Each(file string, v *kube.Validator, object func(Object), invalid func(*InvalidYAML)) {
	for _, d := range o.documents {
		if d.invalid != nil {
			invalid(d.invalid)
		} else {
			object(Object{File: file, Value: d.object, document: d, validator: v})
		}
	}
}
