package completion

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

// A candidate is a key with what decides its rank.
type candidate struct {
	Item
	reads      keyReads
	isKnown    bool // to the chart or Kubernetes, and not just set by other files
	isRequired bool
	score      float64
}

// ranked puts the required keys first and the deprecated ones last. Keys of equal score stay in their order.
func ranked(candidates []candidate) []Item {
	group := func(c candidate) int {
		switch {
		case c.Deprecated:
			return 1
		case c.isRequired:
			return -1
		}
		return 0
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Or(group(a)-group(b), cmp.Compare(b.score, a.score)) })
	items := make([]Item, len(candidates))
	for i, c := range candidates {
		items[i] = c.Item
	}
	return items
}

// The weights of the evidence. A count is weighed by its logarithm, so the first few files matter most.
const (
	setHereWeight   = 4
	similarWeight   = 1
	namesakeWeight  = 1
	usualWeight     = 2
	knownWeight     = 1
	shownWeight     = 1    // the chart's values.yaml has the key, if only in a comment
	readWeight      = 0.25 // for the templates that read it
	conditionWeight = 1    // it switches a subchart on
)

// usualKeys are what most overrides set, whatever the chart: those of `helm create`, and the everyday fields of Kubernetes.
var usualKeys = strings.Fields(`
	enabled create name type image repository tag replicaCount replicas resources service ingress persistence size storageClass
	config env extraEnv annotations labels podAnnotations nodeSelector tolerations affinity serviceAccount existingSecret
	host hosts path paths pathType className ingressClassName tls secretName port ports targetPort containerPort
	limits requests cpu memory value valueFrom secretKeyRef key operator effect values matchLabels mountPath readOnly
	configMap secret emptyDir persistentVolumeClaim command args httpGet runAsUser runAsGroup runAsNonRoot fsGroup`)

func weigh(count int) float64 { return math.Log2(1 + float64(count)) }

// weight is the part of a key's score that comes from other files.
func (e evidence) weight(key string) float64 {
	return setHereWeight*weigh(e.here[key]) + similarWeight*weigh(e.similar[key]) + namesakeWeight*weigh(e.namesakes[key])
}

// score says how likely a key is wanted.
func (r Request) score(c candidate, seen evidence) float64 {
	score := seen.weight(c.Label) + readWeight*weigh(c.reads.count)
	if slices.Contains(usualKeys, c.Label) {
		score += usualWeight
	}
	if c.isKnown {
		score += knownWeight
	}
	if _, hasDefault := r.Default(c.Path); hasDefault || r.Commented(c.Path) != nil {
		score += shownWeight
	}
	if c.reads.isCondition {
		score += conditionWeight
	}
	return score
}
