package catalog

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

// longChannel has versions that mostly rise, and edges of every kind near each entry.
func longChannel(r *rand.Rand) (*Package, *Channel) {
	const size = 2 * longestScanned
	version := func(i int) string {
		i = max(i, 0)
		return fmt.Sprintf("%d.%d.%d%s", i/60, i/6%10, i/2%3, []string{"-rc.1", ""}[i%2])
	}
	var builder Builder
	channel := ChannelSpec{Package: "p", Name: "stable"}
	for i := range size {
		near := func() string { return version(i + 2 - r.IntN(20)) }
		wild := fmt.Sprintf("%d.%d.x", i/60, r.IntN(10))
		ranges := []string{
			">=" + near() + " <" + near(), "> " + near() + " <= " + near(), near() + " || " + near(), "<" + near(), ">" + near(),
			"!=" + near(), wild, "<=" + wild, ">" + wild + " <" + near(), fmt.Sprintf("%d.x", i/60), "", "", "", "",
		}
		entry := EntrySpec{Name: fmt.Sprint("v", i), Replaces: fmt.Sprint("v", i-1), SkipRange: ranges[r.IntN(len(ranges))]}
		if r.IntN(10) == 0 {
			entry.Skips = []string{fmt.Sprint("v", i-1-r.IntN(30))}
		}
		channel.Entries = append(channel.Entries, entry)
		builder.AddBundle(BundleSpec{Package: "p", Name: entry.Name, Version: version(i + r.IntN(3)), Image: "example.com/p"})
	}
	builder.AddChannel(channel)
	builder.AddPackage(PackageSpec{Name: "p", DefaultChannel: "stable"})
	p := builder.Build().Package("p")
	return p, p.Channel("stable")
}

func TestIndexedChannelAgreesWithAScan(t *testing.T) {
	for seed := range uint64(10) {
		p, c := longChannel(rand.New(rand.NewPCG(seed, 0)))
		if c.Err() != nil || c.indexed() == nil {
			t.Fatalf("seed %d: the channel has no index, or the error %v", seed, c.Err())
		}
		strangers := []*Bundle{NewBundle(BundleSpec{Name: "v-1"}, Limits{}), NewBundle(BundleSpec{Name: "other", Version: "1.3.7"}, Limits{})}
		for _, installed := range slices.Concat(p.Bundles(), strangers) {
			var want []*Bundle
			for i := 0; i < len(c.order) && c.order[i] != installed; i++ {
				if c.entries[i].covers(installed) {
					want = append(want, c.order[i])
				}
			}
			if got := c.AppendSuccessors(nil, installed); !slices.Equal(got, want) {
				t.Fatalf("seed %d: %s has %d successors, want %d", seed, installed.name, len(got), len(want))
			}
			if best := append(want, nil)[0]; c.BestSuccessor(installed) != best {
				t.Fatalf("seed %d: %s has the wrong best successor", seed, installed.name)
			}
			if c.Bundle(installed.name) != p.Bundle(installed.name) {
				t.Fatalf("seed %d: the channel gives the wrong bundle for %s", seed, installed.name)
			}
		}
	}
}

func TestRangeBounds(t *testing.T) {
	const most = 1<<64 - 1
	open := triple{most, most, most}
	for source, want := range map[string][2]triple{
		">=1.4.0 <1.5.2":        {{1, 4, 0}, {1, 5, 2}},
		"2.0.0-rc.1 || 1.0.0":   {{1, 0, 0}, {2, 0, 0}},
		"<1.5.2":                {{}, {1, 5, 2}},
		"> 1.5.2":               {{1, 5, 2}, open},
		"1.4.x":                 {{1, 4, 0}, open},
		">=1.0.0 <2.0.0 !1.5.0": {{1, 0, 0}, {2, 0, 0}},
	} {
		r, err := ParseRange(source)
		if low, high := r.bounds(); err != nil || [2]triple{low, high} != want {
			t.Errorf("%q: got %v to %v with error %v, want %v", source, low, high, err, want)
		}
	}
}
