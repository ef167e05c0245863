package yamldoc

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestDocs(t *testing.T) {
	for _, c := range []struct {
		name, text string
		docs       map[string]string
		commented  table
	}{
		{"helm-docs", `
## Section
# @schema
# type: integer
# @schema
# -- (int) How many run.
# At least one.
# @default -- the number of zones
replicas: 1
# image.tag -- The version.

image:
  tag: "" # @schema type:string
`, map[string]string{"replicas": "How many run.\nAt least one.\n\nDefault: the number of zones", "image.tag": "The version."}, table{}},
		{"Bitnami", `
## @section Images
## The image
## @param image.tag [default: latest] The version
## @param image.labels Labels to add
## e.g:
## labels:
##   team: web
##
image:
  tag: ""
  labels: {}
`, map[string]string{"image": "The image", "image.tag": "The version", "image.labels": "Labels to add"}, table{}},
		{"plain", `
# valuesls: chart=.
##########
# Server #
##########
# Where it listens.
# ref: https://example.com
port: 80
host: "" # The name.
list:
  - name: a
    # Its weight.
    weight: 1
`, map[string]string{"port": "Where it listens.\nref: https://example.com", "host": "The name.", "list[0].weight": "Its weight."}, table{}},
		{"commented out", `
resources: {}
  # limits:
  #   cpu: 100m
service:
  # The nodePort to ask for.
  # nodePort: 30080
  type: ClusterIP
labels: {}
# team: web

# Example:
# disk: ssd
selector: {}

# hosts:
# - a.example.com
`, map[string]string{"service.nodePort": "The nodePort to ask for."}, table{
			"resources": table{"limits": table{"cpu": "100m"}}, "service": table{"nodePort": 30080.0},
			"labels": table{"team": "web"}, "hosts": list{"a.example.com"},
		}},
	} {
		t.Run(c.name, func(t *testing.T) {
			if diff := cmp.Diff(Docs{c.docs, c.commented}, Parse([]byte(c.text)).Docs()); diff != "" {
				t.Error(diff)
			}
		})
	}
}
