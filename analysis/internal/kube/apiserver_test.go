package kube

import (
	"net/http"
	"net/url"
	"testing"

	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/valuesls/valuesls/analysis/internal/kubeversion"
	"github.com/valuesls/valuesls/analysis/internal/testenv"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

type apiServer struct {
	*testenv.APIServer
	version kubeversion.Minor
}

func startAPIServer(t *testing.T, program string) *apiServer {
	s := &apiServer{APIServer: testenv.StartAPIServer(t, program)}
	s.version, _ = kubeversion.Parse(s.Version)
	return s
}

func (s *apiServer) installCRD(t *testing.T, file string) {
	crd := mustDecode(t, string(readTestdata(t, file)))
	if answer := s.Send(t, http.MethodPost, "/apis/apiextensions.k8s.io/v1/customresourcedefinitions", testenv.JSON, crd); !answer.Accepted {
		t.Fatalf("creating the CRD: %s", answer.Message)
	}
	path := "/apis/" + textAt(crd, "spec", "group") + "/v1/" + textAt(crd, "spec", "names", "plural")
	testenv.Eventually(t, "the CRD is served", func() bool { return s.Send(t, http.MethodGet, path, testenv.JSON, nil).Accepted })
}

// collectionOf returns the URL path of the objects of a kind.
func collectionOf(obj values.Map) string {
	gvk := kindOf(obj)
	path := "/apis/" + gvk.GroupVersion().String()
	if gvk.Group == "" {
		path = "/api/v1"
	}
	if isNamespaced(gvk) {
		path += "/namespaces/default"
	}
	resource, _ := meta.UnsafeGuessKindToResource(gvk)
	return path + "/" + resource.Resource
}

func urlOf(obj values.Map) string {
	return collectionOf(obj) + "/" + url.PathEscape(textAt(obj, "metadata", "name"))
}

// create sends a new object, with the given query.
func (s *apiServer) create(t *testing.T, obj values.Map, serverSide bool, query string) testenv.Answer {
	t.Helper()
	if serverSide {
		return s.Send(t, http.MethodPatch, urlOf(obj)+"?fieldManager=helm&"+query, testenv.ApplyPatch, obj)
	}
	return s.Send(t, http.MethodPost, collectionOf(obj)+"?"+query, testenv.JSON, obj)
}

// dryRun asks whether the server would create obj.
func (s *apiServer) dryRun(t *testing.T, obj values.Map, serverSide bool) testenv.Answer {
	t.Helper()
	return s.create(t, obj, serverSide, "dryRun=All&fieldValidation=Warn")
}
