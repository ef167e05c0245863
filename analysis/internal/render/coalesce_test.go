package render

import (
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"testing"

	"github.com/google/go-cmp/cmp"
	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/valuesls/valuesls/analysis/internal/values"
)

// randomValues draws from few keys, so that layers, subcharts and globals often meet.
func randomValues(random *rand.Rand, depth int) values.Map {
	table := values.Map{}
	for _, key := range []string{"a", "b", "global", "db", "cache"} {
		switch draw := random.IntN(20); {
		case draw < 8:
		case draw < 16 && depth > 0:
			table[key] = randomValues(random, depth-1)
		case key == "a", key == "b", draw == 19:
			table[key] = []any{nil, nil, 1.0, "text", false, []any{values.Map{"a": nil}}}[random.IntN(6)]
		}
	}
	return table
}

func randomChart(random *rand.Rand, name string, depth int) *chart.Chart {
	c := &chart.Chart{Metadata: &chart.Metadata{Name: name}, Values: randomValues(random, 3)}
	for _, sub := range []string{"db", "cache"} {
		if depth > 0 && random.IntN(3) > 0 {
			c.AddDependency(randomChart(random, sub, depth-1))
		}
	}
	return c
}

func TestCoalescingEqualsHelms(t *testing.T) {
	defer log.SetOutput(log.Writer())
	log.SetOutput(io.Discard)
	const seeds = 3000
	refused := 0
	for seed := range uint64(seeds) {
		random := rand.New(rand.NewPCG(seed, 0))
		c, user := randomChart(random, "top", 2), randomValues(random, 4)
		inputs := func() (all []values.Map) {
			eachChart(c, func(c *chart.Chart) { all = append(all, values.Clone(c.Values)) })
			return append(all, values.Clone(user))
		}
		before := inputs()
		want, wantErr := chartutil.CoalesceValues(c, user)
		got, err := helm3{}.coalesce(c, user)
		if fmt.Sprint(err) != fmt.Sprint(wantErr) {
			t.Fatalf("seed %d: the error is %v, and Helm's is %v", seed, err, wantErr)
		}
		if err != nil {
			refused++
		} else if diff := cmp.Diff(values.Map(want), got); diff != "" {
			t.Fatalf("seed %d (-Helm +ours):\n%s", seed, diff)
		}
		if diff := cmp.Diff(before, inputs()); diff != "" {
			t.Fatalf("seed %d: the inputs were changed:\n%s", seed, diff)
		}
	}
	if refused == 0 || refused > seeds/2 {
		t.Errorf("Helm refused %d of %d, so one of the outcomes is hardly tested", refused, seeds)
	}
}
