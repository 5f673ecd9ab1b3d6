package catalog_test

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/bulkhead/bulkhead/catalog"
)

const (
	someModes = `"installModes":[{"type":"OwnNamespace","supported":true},{"type":"MultiNamespace","supported":false},{"type":"AllNamespaces","supported":true}]`
	inlineCSV = `{"kind":"ClusterServiceVersion","spec":{"minKubeVersion":"1.30.0",` + someModes + `}}`
)

func TestInstallModes(t *testing.T) {
	const both = "[AllNamespaces OwnNamespace] true"
	for name, c := range map[string]struct {
		spec catalog.BundleSpec
		want string
	}{
		"unknown":  {catalog.BundleSpec{}, "[] false"},
		"metadata": {bundle("1.0.0", property("olm.csv.metadata", "{"+someModes+"}")), both},
		"object":   {bundle("1.0.0", property("olm.bundle.object", `{"data":"`+base64.StdEncoding.EncodeToString([]byte(inlineCSV))+`"}`)), both},
		"manifest": {catalog.BundleSpec{Manifests: [][]byte{[]byte("kind: ClusterServiceVersion\nspec: {installModes: [{type: OwnNamespace, supported: yes}]}")}}, "[OwnNamespace] true"},
		"given":    {catalog.BundleSpec{InstallModes: []catalog.InstallMode{catalog.InstallModeSingleNamespace}, Manifests: [][]byte{[]byte(inlineCSV)}}, "[SingleNamespace] true"},
		"none":     {bundle("1.0.0", property("olm.csv.metadata", `{"installModes":[{"type":"OwnNamespace"}]}`)), "[] true"},
		"unlisted": {bundle("1.0.0", property("olm.csv.metadata", `{"minKubeVersion":"1.30.0"}`)), "[] false"},
		"salvaged": {bundle("1.0.0", property("olm.csv.metadata", `{"keywords":1,`+someModes+"}")), both},
	} {
		if got := fmt.Sprint(catalog.NewBundle(c.spec, catalog.Limits{}).InstallModes()); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestRelatedImages(t *testing.T) {
	c := sound()
	c.bundles[1].RelatedImages, c.bundles[2].RelatedImages = []string{}, []string{"b.example/b:1", "", "Not An Image", "b.example/b:1"}
	s := c.build(0)
	var got []string
	for _, b := range s.Package("p").Bundles() {
		images, known := b.RelatedImages()
		got = append(got, fmt.Sprintf("%q %t %v", images, known, b.Err()))
	}
	if diff := cmp.Diff([]string{"[] false <nil>", "[] true <nil>", `["Not An Image" "b.example/b:1"] true <nil>`}, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	if p := s.Problems(); len(p) != 1 || p[0].Reason != catalog.ProblemInvalidRelatedImage || !p[0].Harmless || !p[0].Rejected || p[0].Bundle != "3.0.0" {
		t.Errorf("the problems are %+v", p)
	}
}

func TestDigestCoversWhatIsKept(t *testing.T) {
	seen := map[string]string{sound().build(0).Digest(): "nothing"}
	for name, edit := range map[string]func(*catalog.BundleSpec){
		"no related images": func(b *catalog.BundleSpec) { b.RelatedImages = []string{} },
		"a related image":   func(b *catalog.BundleSpec) { b.RelatedImages = []string{"a.example/a:1"} },
		"another":           func(b *catalog.BundleSpec) { b.RelatedImages = []string{"a.example/a:2"} },
		"no modes":          func(b *catalog.BundleSpec) { b.InstallModes = []catalog.InstallMode{} },
		"a mode":            func(b *catalog.BundleSpec) { b.InstallModes = []catalog.InstallMode{catalog.InstallModeOwnNamespace} },
		"minKubeVersion":    func(b *catalog.BundleSpec) { b.MinKubeVersion = "1.30.0" },
	} {
		c := sound()
		edit(&c.bundles[0])
		digest := c.build(0).Digest()
		if other, ok := seen[digest]; ok {
			t.Errorf("%s has the digest of %s", name, other)
		}
		seen[digest] = name
	}
}

func TestEntries(t *testing.T) {
	c := sound()
	c.entry(2).Skips, c.entry(2).SkipRange, c.entry(1).SkipRange = []string{"1.0.0", "0.1.0"}, "<3.0.0", "nonsense"
	want := []catalog.EntrySpec{
		{Name: "3.0.0", Replaces: "2.0.0", Skips: []string{"0.1.0", "1.0.0"}, SkipRange: "<3.0.0"},
		{Name: "2.0.0", Replaces: "1.0.0"}, {Name: "1.0.0", Replaces: "0.9.0"},
	}
	if diff := cmp.Diff(want, c.build(0).Package("p").DefaultChannel().Entries()); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

// describable builds the sound catalog with a source that fails to describe 3.0.0, and records what it is asked for.
func describable(asked *[]string) *catalog.Snapshot {
	b := catalog.Builder{Describe: func(_ context.Context, bundles []*catalog.Bundle) (specs []catalog.BundleSpec, err error) {
		for _, b := range bundles {
			*asked = append(*asked, b.Name())
			if b.Name() == "3.0.0" {
				err = errors.New("unreachable")
				continue
			}
			specs = append(specs, catalog.BundleSpec{Package: "p", Name: b.Name(), Manifests: [][]byte{[]byte(inlineCSV)}, RelatedImages: []string{"a.example/a:1"}})
		}
		return specs, err
	}}
	c := sound()
	b.AddPackage(c.packages[0])
	b.AddChannel(c.channels[0])
	for _, spec := range c.bundles {
		b.AddBundle(spec)
	}
	return b.Build()
}

func TestDescribe(t *testing.T) {
	var asked []string
	s := describable(&asked)
	bundles, foreign := s.Package("p").Bundles(), describable(nil).Package("p").Bundle("2.0.0")
	var callers sync.WaitGroup
	for range 4 {
		callers.Go(func() {
			_, err := s.Describe(t.Context(), bundles[0], bundles[0], foreign, nil)
			modes, _ := bundles[0].InstallModes()
			images, _ := bundles[0].RelatedImages()
			if err != nil || len(modes) != 2 || len(images) != 1 || bundles[0].MinKubeVersion() != "1.30.0" {
				t.Errorf("described as %v and %v, with error %v", modes, images, err)
			}
		})
	}
	callers.Wait()
	for _, want := range []bool{true, false} {
		if learned, err := s.Describe(t.Context(), bundles...); learned != want || err == nil {
			t.Errorf("learned %t with error %v", learned, err)
		}
	}
	slices.Sort(asked)
	if diff := cmp.Diff([]string{"1.0.0", "2.0.0", "3.0.0"}, asked); diff != "" {
		t.Errorf("the source was asked for (-want +got):\n%s", diff)
	}
	if s.Digest() != describable(nil).Digest() {
		t.Error("describing changed the digest")
	}
	plain := sound().build(0)
	if learned, err := plain.Describe(t.Context(), plain.Package("p").Bundles()...); learned || err != nil {
		t.Errorf("with no more to say, it learned %t with error %v", learned, err)
	}
}
