package probe

import (
	"context"
	"path"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"k8s.io/client-go/kubernetes/scheme"

	"github.com/valuesls/valuesls/analysis/internal/kube"
	"github.com/valuesls/valuesls/analysis/internal/render"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Object is a rendered Kubernetes object.
type Object struct {
	File  string // Helm's name for its template
	Value values.Map

	contents func() *contents
}

// Kind returns the object's kind.
func (o Object) Kind() string {
	kind, _ := o.Value["kind"].(string)
	return kind
}

// Name returns the object's name, or "".
func (o Object) Name() string {
	name, _ := values.Get(o.Value, values.Keys("metadata", "name"))
	text, _ := name.(string)
	return text
}

// Garbled is output that is not a manifest.
type Garbled struct {
	Reason string
	Near   string // the lines of output around the fault
}

// output is one file's rendered text, parsed.
type output struct {
	manifests []*manifest
	crds      []*kube.CRD
	custom    bool // an object may be of a kind that a CRD defines
}

type manifest struct {
	object   values.Map
	contents func() *contents
	garbled  *Garbled

	mu        sync.Mutex
	validated bool
	crd       *kube.CRD
	faults    []values.Violation
}

func parseOutput(origin, text string) *output {
	o := &output{}
	for _, document := range splitDocuments(text) {
		if strings.Contains(document, "CustomResourceDefinition") {
			if crds := kube.ScanCRDs([]byte(document), origin); len(crds) > 0 {
				o.crds = append(o.crds, crds...)
				document = withoutSpec(document)
			}
		}
		object, err := kube.Decode([]byte(document))
		switch {
		case err != nil:
			o.manifests = append(o.manifests, &manifest{garbled: garbled(document, err)})
		case len(object) == 0:
		case !values.Truthy(object["kind"]) || !values.Truthy(object["apiVersion"]):
			o.manifests = append(o.manifests, &manifest{garbled: &Garbled{Reason: "an object has no kind or apiVersion"}})
		default:
			o.custom = o.custom || Object{Value: object}.Custom()
			o.manifests = append(o.manifests, &manifest{object: object, contents: sync.OnceValue(func() *contents { return indexContents(object) })})
		}
	}
	return o
}

// Custom reports whether a CRD may define the object's kind. The group of a CRD has a dot.
func (o Object) Custom() bool {
	apiVersion, _ := o.Value["apiVersion"].(string)
	return strings.Contains(apiVersion, ".") && !scheme.Scheme.IsGroupRegistered(path.Dir(apiVersion)) && o.Kind() != "CustomResourceDefinition"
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

var yamlError = regexp.MustCompile(`line (\d+): (.*)`)

func garbled(document string, err error) *Garbled {
	match := yamlError.FindStringSubmatch(err.Error())
	if match == nil {
		return &Garbled{Reason: "the output is not a map of fields"}
	}
	lines := strings.Split(document, "\n")
	line, _ := strconv.Atoi(match[1])
	// The reader's line can be off by one either way.
	return &Garbled{Reason: match[2], Near: strings.Join(lines[min(max(line-2, 0), len(lines)):min(line+1, len(lines))], "\n")}
}

func (m *manifest) validate(v *kube.Validator) (*kube.CRD, []values.Violation) {
	if m.object == nil || render.IsTestHook(m.object) {
		return nil, nil
	}
	crd := v.CRDFor(m.object)
	m.mu.Lock()
	defer m.mu.Unlock()
	if !m.validated || m.crd != crd {
		verdict, _ := v.Validate(context.Background(), m.object) // the verdict is shared, so no caller may cancel it
		m.validated, m.crd, m.faults = true, crd, verdict.Violations
	}
	return crd, m.faults
}
