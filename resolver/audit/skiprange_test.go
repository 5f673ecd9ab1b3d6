package audit

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/blang/semver/v4"

	"github.com/bulkhead/bulkhead/catalog"
)

func TestWidenMergesWhatOverlaps(t *testing.T) {
	added := interval{low: semver.MustParse("2.0.0"), high: semver.MustParse("4.0.0"), highIsOpen: true}
	for skipRange, want := range map[string]string{
		"":                                 ">=2.0.0 <4.0.0",
		">=3.0.0 <4.0.0":                   ">=2.0.0 <4.0.0",
		">= 1.0.0 < 2.0.0":                 ">=1.0.0 <4.0.0",
		"<3.0.0":                           "<4.0.0",
		"3.1.0 || 0.1.0":                   ">=2.0.0 <4.0.0 || 0.1.0",
		">0.1.0 <=1.0.0 || >1.0.0 <=2.0.0": ">0.1.0 <4.0.0",
		">=1.0.0 <1.5.0":                   ">=2.0.0 <4.0.0 || >=1.0.0 <1.5.0",
		"3.x":                              ">=2.0.0 <4.0.0 || 3.x",
	} {
		if got := widen(skipRange, added); got != want {
			t.Errorf("%q: got %q, want %q", skipRange, got, want)
		}
	}
}

func TestWidenHoldsExactlyTheUnion(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(words ...string) string { return words[random.IntN(len(words))] }
	version := func() string { return fmt.Sprint(2*random.IntN(6), ".0.0") }
	for range 2000 {
		var alternatives []string
		for range 1 + random.IntN(3) {
			upper := pick("<", "<=") + version()
			alternatives = append(alternatives, pick(version(), upper, pick(">", ">=")+version()+" "+upper, ">="+version(), "2.x"))
		}
		before, low := strings.Join(alternatives, " || "), uint64(2*random.IntN(5))
		added := interval{low: semver.Version{Major: low}, high: semver.Version{Major: low + 2}, highIsOpen: true}
		want, wantErr := catalog.ParseRange(before + " || " + added.String())
		got, err := catalog.ParseRange(widen(before, added))
		if wantErr != nil || err != nil {
			t.Fatal(wantErr, err)
		}
		for major := range uint64(12) {
			if v := (semver.Version{Major: major}); got.Contains(v) != want.Contains(v) {
				t.Fatalf("%q and %q differ at %s", got, want, v)
			}
		}
	}
}
